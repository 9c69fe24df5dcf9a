"""A progress bar for long jobs, on a terminal only."""

import sys
from collections.abc import Iterator

import click


def progress(items: list[str], label: str) -> Iterator[str]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(items, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield from bar
