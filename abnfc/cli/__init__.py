"""The `abnfc` command: flags and printing only."""

import importlib
from typing import Any

import click

from abnfc._version import __version__
from abnfc.cli import process

# Each is `command` in the module of that name, imported only when it is used.
_COMMANDS = (
    "build",
    "check",
    "test",
    "fmt",
    "rules",
    "origins",
    "match",
    "gen",
    "suite",
    "parse",
    "fuzz",
    "compare",
    "export",
    "regex",
    "diagram",
    "extract",
    "list",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(
            f"abnfc.cli.commands.{cmd_name}"
        ).command
        return command

    def main(self, *args: Any, **settings: Any) -> Any:
        process.prepare_streams()
        # Or click would replace `--input '*'` with the names of files.
        settings["windows_expand_args"] = False
        with (
            process.unwinding_on("SIGTERM"),
            process.unwinding_on("SIGHUP"),
            process.plain_warnings(),
        ):
            return super().main(*args, **settings)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with process.failures_exit_2():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with process.failures_exit_2():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", message="abnfc %(version)s")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Compile ABNF (RFC 5234, RFC 7405) to a standalone Python testing oracle.

    GRAMMAR is one or more grammar files, documents (RFC text or XML, Markdown, HTML,
    Bikeshed, reStructuredText, AsciiDoc) or RFCs by number, such as rfc3986.

    Exit status: 0 yes, 1 no, 2 could not decide or could not run.
    """
    from abnfc.cli import settings_file

    ctx.default_map = settings_file.default_map(ctx)
