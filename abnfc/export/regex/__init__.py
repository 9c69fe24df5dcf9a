"""One exact regular expression for a rule that has no recursion."""

from dataclasses import dataclass
from graphlib import CycleError

from abnfc._showing import some
from abnfc.export.regex.backtracking import hazard
from abnfc.export.regex.pattern_graph import Pieces
from abnfc.grammar.model import Grammar
from abnfc.grammar.pruning import call_order, pruned, unknowns

MAX_LENGTH = 1_000_000
MAX_NESTING = 200  # `re` compiles by recursion, with two frames for each group
MAX_COUNT = 2**32 - 2  # the most that `re` takes


class NoPattern(Exception):
    """The rule has no exact pattern, or none within the limits."""


@dataclass(frozen=True)
class Regex:
    pattern: str
    warning: str | None


def regex(grammar: Grammar, key: str) -> Regex:
    """A pattern for `re.fullmatch`, without flags, that accepts what the rule does."""
    grammar = pruned(grammar, key)
    try:
        order = list(call_order(grammar).static_order())
    except CycleError as error:
        names = [grammar.rules[each].name for each in reversed(error.args[1])]
        if len(names) > 20:
            names[10:-5] = [f"({len(names) - 15:,} more)"]
        raise NoPattern(f"it is recursive: {' -> '.join(names)}") from None
    if found := unknowns(grammar):
        raise NoPattern(
            f"it depends on {some(found)}, which the grammar leaves"
            " open; supply a definition with --import or --override"
        )
    pieces = Pieces()
    for each in order:
        pieces.add(grammar.rules[each])
    whole = pieces.of_rule[key]
    if whole.size > MAX_LENGTH:
        raise NoPattern(f"it is too large: the limit is {MAX_LENGTH:,} characters")
    if whole.depth > MAX_NESTING:
        raise NoPattern(f"its groups nest too deep: the limit is {MAX_NESTING}")
    for piece in pieces.made.values():
        if max(piece.low, piece.high or 0) > MAX_COUNT:
            raise NoPattern(
                f"a count in rule {piece.rule} is too large: the limit is {MAX_COUNT:,}"
            )
    return Regex("".join(whole.written()), hazard(whole))
