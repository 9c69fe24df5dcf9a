"""What is to be exported, as each format's planner receives it."""

from collections.abc import Iterable
from dataclasses import dataclass

from abnfc._showing import counted
from abnfc.grammar.avoided_rules import avoiding
from abnfc.grammar.model import Grammar
from abnfc.grammar.nesting_limit import with_max_nesting
from abnfc.grammar.tables import Table
from abnfc.link import CheckedGrammar


@dataclass(frozen=True)
class ExportJob:
    grammar: Grammar
    keys: tuple[str, ...]  # of the rules that were asked for
    about: tuple[str, ...] = ()  # lines: the source, how to regenerate, the notices
    octets: bool = False  # whether input is octets rather than UTF-8
    package: str = "main"  # for Go
    file_stem: str = ""  # of the output, if it is a file
    table: Table | None = None  # for a validator, if the caller has made it already


def narrowed(
    checked: CheckedGrammar, avoid: Iterable[str], max_nesting: int | None
) -> Grammar:
    """What the start rules reach after `--avoid` and `--max-nesting`."""
    grammar = avoiding(checked.grammar, avoid, checked.start)
    if max_nesting is None:
        return grammar
    return with_max_nesting(grammar, max_nesting, checked.start)


def nesting_note(max_nesting: int) -> str:
    levels = counted(max_nesting, "level")
    return f"recursion is followed only {levels} deep, so deeper texts are rejected"
