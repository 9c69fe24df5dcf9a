"""The --semantics flag. What it needs is imported only when it is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import click

from abnfc.cli.grammar_flags import Failure
from abnfc.options import Options
from abnfc.protocols import Module

semantics_option = click.option(
    "--semantics",
    multiple=True,
    metavar="FILE",
    help="What the standard says in words: a Python file, or a name such as rfc3339.",
)


def with_semantics(
    module: Module,
    semantics: tuple[str, ...],
    paths: tuple[str, ...],
    rule: str,
    options: Options,
) -> Any:
    """A `Specification` to use in place of the module; without the flag, the module.

    From here to the end of the command, a fault in a semantics file is a `Failure`.
    """
    if not semantics:
        return module
    from abnfc.testgen.semantics import specify

    def all_rules() -> list[str]:
        from abnfc.grammar.core_rules import CORE
        from abnfc.link import check_files

        spaces = [check_files(paths, replace(options, start=(rule,))).main]
        for space in spaces:
            spaces += [each for each in space.imports if each not in spaces]
        entries = [entry for space in spaces for entry in space.entries.values()]
        return [*CORE, *(n for each in entries for n in (each.key, each.head.name))]

    click.get_current_context().with_resource(_faults_fail())
    return specify(module, semantics, all_rules)


@contextmanager
def _faults_fail() -> Iterator[None]:
    from abnfc.testgen.semantics import SemanticsError

    try:
        yield
    except SemanticsError as error:
        raise Failure(str(error)) from None
