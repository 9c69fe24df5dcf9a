"""What the commands that run one rule share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import click

from abnfc.cli.cache import Code, cached
from abnfc.cli.inputs import read_input as read_input
from abnfc.cli.options import Failure
from abnfc.compile.instance import instance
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


def input_options(command: _Command) -> _Command:
    """Passes `given`, `file`, `octets`, `max_steps` and `max_depth`."""
    for option in reversed(
        [
            click.option("--input", "given", metavar="TEXT", help="The input itself."),
            click.option("--file", metavar="FILE", help="A file of input; - is stdin."),
            click.option(
                "--bytes",
                "octets",
                is_flag=True,
                help="Take the input as octets, not as UTF-8.",
            ),
            count_option("--max-steps", "Give up after this much work; 0 is no limit."),
            count_option("--max-depth", "Give up on deeper nesting; 0 is no limit."),
        ]
    ):
        command = option(command)
    return command


def chosen(**values: int | None) -> dict[str, int]:
    """The flags that were given; the module has the defaults."""
    return {name: value for name, value in values.items() if value is not None}


def load_rule(paths: tuple[str, ...], rule: str, options: Options) -> Module:
    """The module of one rule and what it reaches."""
    options = replace(options, start=(rule,))

    def compiled() -> Code:
        from abnfc.check import check_files
        from abnfc.compile import module

        return module.code(check_files(paths, options).narrowed)

    return instance(cached(paths, options, compiled))


@contextmanager
def undecided_fails(oracle: Module) -> Iterator[None]:
    try:
        yield
    except oracle.Undecided as error:
        raise Failure(f"undecided: {error}") from None
