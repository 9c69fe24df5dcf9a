"""What the commands that run one rule share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, NoReturn, TypeVar

import click

from abnfc.cli.compiled_cache import cached
from abnfc.cli.grammar_flags import Failure
from abnfc.compile.module_object import instance
from abnfc.compile.module_parts import ALL, Parts
from abnfc.options import Options
from abnfc.protocols import Module

_Command = TypeVar("_Command", bound=Callable[..., Any])

rule_option = click.option(
    "--rule", required=True, metavar="RULE", help="The rule to use."
)


def count_option(
    flag: str, help: str, **settings: Any
) -> Callable[[_Command], _Command]:
    return click.option(
        flag,
        type=click.IntRange(0),
        metavar="N",
        show_default=True,
        help=help,
        **settings,
    )


def _together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


# Passes `max_steps` and `max_depth`.
limit_options = _together(
    count_option("--max-steps", "Give up after this much work; 0 is no limit."),
    count_option("--max-depth", "Give up on deeper nesting; 0 is no limit."),
)

# Passes `given`, `file` and `octets` too.
input_options = _together(
    click.option("--input", "given", metavar="TEXT", help="The input itself."),
    click.option("--file", metavar="FILE", help="A file of input; - is stdin."),
    click.option(
        "--bytes",
        "octets",
        is_flag=True,
        help="Take the input as octets, not as UTF-8.",
    ),
    limit_options,
)

avoid_option = click.option(
    "--avoid",
    multiple=True,
    metavar="GLOB",
    help="Let these rules match nothing, such as a catch-all or 'obs-*'.",
)


def chosen(**values: int | None) -> dict[str, int]:
    """The flags that were given; the module has the defaults."""
    return {name: value for name, value in values.items() if value is not None}


def load_rule(
    paths: tuple[str, ...], rule: str, options: Options, parts: Parts = ALL
) -> Module:
    """The module of one rule and what it reaches."""
    return instance(cached(paths, replace(options, start=(rule,)), parts=parts))


@contextmanager
def undecided_fails(oracle: Module) -> Iterator[None]:
    try:
        yield
    except oracle.Undecided as error:
        raise Failure("\n".join([f"undecided: {error}", *_hints()])) from None


def exit_rejected(mismatch: object, notes: Iterable[str] = ()) -> NoReturn:
    """Say where the input was rejected, and what may explain it."""
    for line in chain([f"rejected at {mismatch}"], notes, _hints()):
        click.echo(line, err=True)
    sys.exit(1)


def _hints() -> list[str]:
    from abnfc.documents.bundled_grammars import profile_hint

    hint = profile_hint(click.get_current_context().params.get("paths", ()))
    return [hint] if hint else []
