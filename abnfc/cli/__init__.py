"""The `abnfc` command: flags and printing only."""

import importlib
import os
import sys
from typing import Any

import click

from abnfc._version import __version__
from abnfc.diagnostics import GrammarError

# Each is `command` in the module of that name, imported only when it is used.
_COMMANDS = (
    "build",
    "check",
    "rules",
    "match",
    "gen",
    "parse",
    "fuzz",
    "compare",
    "regex",
    "diagram",
    "extract",
    "list",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(
            f"abnfc.cli.{cmd_name}"
        ).command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Exit 1 means "no", so whatever stops a command has to leave with 2."""
        try:
            return super().invoke(ctx)
        except GrammarError as error:
            click.echo(error, err=True)
        except BrokenPipeError:
            # The reader has gone; keep Python from complaining again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            click.echo(f"error: {where}{error.strerror or error}", err=True)
        except MemoryError:
            click.echo("error: out of memory", err=True)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
        ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", message="abnfc %(version)s")
def main() -> None:
    """Compile ABNF (RFC 5234, RFC 7405) to a standalone Python testing oracle.

    GRAMMAR is one or more grammar files, documents (RFC text, RFC XML, Markdown) or
    names of bundled grammars, such as rfc3986.

    Exit status: 0 yes, 1 no, 2 could not decide or could not run.
    """
