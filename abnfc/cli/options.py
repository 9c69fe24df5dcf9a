"""The flags of every command that reads a grammar."""

from collections.abc import Callable
from functools import wraps
from typing import IO, Any

import click

from abnfc.options import Options


class Failure(click.ClickException):
    """The command could not decide, or could not run."""

    exit_code = 2

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(f"error: {self.message}", err=True)


grammar_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="GRAMMAR..."
)

_FLAGS = [
    click.option(
        "--strict", is_flag=True, help="Take only RFC 5234 and RFC 7405 notation."
    ),
    click.option(
        "--import",
        "imports",
        multiple=True,
        metavar="GRAMMAR",
        help="Supply undefined names and prose references.",
    ),
    click.option(
        "--override",
        "overrides",
        multiple=True,
        metavar="FILE",
        help="Replace rules with those of this file.",
    ),
    click.option(
        "--allow-undefined", is_flag=True, help="Take an undefined rule as an unknown."
    ),
    click.option(
        "--lists",
        type=click.Choice(["sender", "recipient"]),
        default="sender",
        show_default=True,
        help="Which form of HTTP's # lists.",
    ),
    click.option(
        "--section",
        "sections",
        multiple=True,
        metavar="N",
        help="Read only this section of a document.",
    ),
]


def grammar_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes them as one `options`."""

    @wraps(command)
    def gathered(**values: Any) -> None:
        names = "strict", "imports", "overrides", "allow_undefined", "lists", "sections"
        options = Options(**{name: values.pop(name) for name in names})
        command(options=options, **values)

    result: Callable[..., None] = gathered
    for flag in reversed(_FLAGS):
        result = flag(result)
    return result
