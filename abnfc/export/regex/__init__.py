"""One exact regular expression for a rule that has no recursion."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError

from abnfc._showing import printable
from abnfc.export.exactness import NoExport, context_free_rules
from abnfc.export.regex.backtracking import hazard
from abnfc.export.regex.dialects import DIALECTS, RegexDialect
from abnfc.export.regex.pattern_graph import PatternPiece, Pieces
from abnfc.grammar.model import Grammar
from abnfc.grammar.pruning import call_order

MAX_LENGTH = 1_000_000


@dataclass(frozen=True)
class Regex:
    pattern: str
    warning: str | None


def regex(
    grammar: Grammar,
    key: str,
    dialect: RegexDialect = DIALECTS["python"],
    groups: Iterable[str] = (),
) -> Regex:
    """A pattern that accepts what the rule does. `groups` names the rules to capture."""
    grammar = context_free_rules(grammar, [key])
    pieces = Pieces(dialect, _group_names(grammar, groups, dialect))
    for each in _acyclic_order(grammar):
        pieces.add(grammar.rules[each])
    whole = pieces.of_rule[key]
    _check_limits(whole, dialect)
    pattern = "".join(whole.written()).join(dialect.anchors)
    return Regex(pattern, hazard(whole) if dialect.backtracks else None)


def _acyclic_order(grammar: Grammar) -> list[str]:
    try:
        return list(call_order(grammar).static_order())
    except CycleError as error:
        names = [grammar.rules[each].name for each in reversed(error.args[1])]
        if len(names) > 20:
            names[10:-5] = [f"({len(names) - 15:,} more)"]
        raise NoExport(
            f"it is recursive: {' -> '.join(names)}; use --max-nesting or --avoid"
        ) from None


def _group_names(
    grammar: Grammar, names: Iterable[str], dialect: RegexDialect
) -> dict[str, str]:
    """By the key of each rule to capture, the name of its group."""
    groups = {}
    for name in names:
        if not dialect.named_group:
            raise NoExport("this dialect has no groups that capture")
        if not (rule := grammar.find(name)):
            raise NoExport(f"--groups: it uses no rule named {printable(name)}")
        groups[rule.key] = re.sub(r"\W", "_", name)
    for group in groups.values():
        if (first := re.sub(r"_\d+$", "", group)) != group and first in groups.values():
            raise NoExport(f"--groups: {group} could also name a later use of {first}")
    return groups


def _check_limits(whole: PatternPiece, dialect: RegexDialect) -> None:
    if whole.size > MAX_LENGTH:
        raise NoExport(f"it is too large: the limit is {MAX_LENGTH:,} characters")
    if whole.depth > dialect.max_nesting:
        raise NoExport(f"its groups nest too deep: the limit is {dialect.max_nesting}")
    if dialect.max_unrolled and whole.unrolled > dialect.max_unrolled:
        raise NoExport(
            "it is too large with its counts written out, as the engine holds it:"
            f" the limit is {dialect.max_unrolled:,} characters"
        )
