"""The `abnfc` command: flags and printing only."""

import importlib
from typing import Any

import click

from abnfc._version import __version__
from abnfc.cli import process
from abnfc.cli.help_pages import JOBS, PAGES, CommandWithExample


def _command(name: str) -> click.Command:
    """A command's module is imported only when it is used, which keeps the start quick."""
    module = importlib.import_module(f"abnfc.cli.commands.{name}")
    return CommandWithExample(module.command, PAGES[name])


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(PAGES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in PAGES else None

    def format_commands(
        self, ctx: click.Context, formatter: click.HelpFormatter
    ) -> None:
        width = max(map(len, PAGES))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    (name.ljust(width), _command(name).get_short_help_str(limit=200))
                    for name in names
                )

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
    """Turn an ABNF grammar (RFC 5234, RFC 7405) into a validator, a parser and test data.

    GRAMMAR is one or more grammar files, documents (RFC text or XML, Markdown, HTML,
    Bikeshed, reStructuredText, AsciiDoc), RFCs by number such as rfc3986, or protocol
    profiles such as http. "abnfc COMMAND --help" shows an example of each command.

    Exit status: 0 yes, 1 no, 2 could not decide or could not run.
    """
    from abnfc.cli import settings_file

    ctx.default_map = settings_file.default_map(ctx)
