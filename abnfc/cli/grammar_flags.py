"""The flags of every command that reads a grammar."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import IO, Any

import click

from abnfc.options import DEFAULTS, FLAGS, Options
from abnfc.rfcs import download_progress


class Failure(click.ClickException):
    """The command could not decide, or could not run."""

    exit_code = 2

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(f"error: {self.message}", err=True)


grammar_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="GRAMMAR..."
)

SHARED = [name for name, flag in FLAGS.items() if flag.help]


def grammar_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags for reading a grammar, and pass their values as one `options`."""

    @wraps(command)
    def gathered(**values: Any) -> None:
        options = Options(**{name: values.pop(name) for name in SHARED})
        download_progress.set(_shown)
        command(options=options, **values)

    result: Callable[..., None] = gathered
    for name in reversed(SHARED):
        flag = FLAGS[name]
        result = click.option(flag.spelling, name, help=flag.help, **settings(name))(
            result
        )
    return result


def settings(name: str) -> dict[str, Any]:
    """What click needs to know of the flag for this field of `Options`."""
    flag, default = FLAGS[name], DEFAULTS[name]
    if flag.choices:
        choice = click.Choice(flag.choices)
        return {"type": choice, "default": default, "show_default": True}
    if isinstance(default, bool):
        return {"is_flag": True}
    return {"multiple": True, "metavar": flag.metavar}


def _shown(pieces: Iterable[bytes], label: str) -> Iterator[bytes]:
    """A moving bar on a terminal; elsewhere only the label."""
    with click.progressbar(pieces, label=label, file=sys.stderr) as bar:
        yield from bar
