"""Count what real inputs do at each choice of a grammar."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from abnfc.check.model import Alternation, Call, Chars, Grammar, Ranges
from abnfc.compile.generators import choice_numbers
from abnfc.tools.derivation import Piece, Tree, derive

# A longer value is put together again from its parts.
_MAX_VALUE = 1000


class Choice(NamedTuple):
    rule: str
    number: int


@dataclass(frozen=True)
class Habits:
    """Each list has an item for every time that it was seen."""

    # The number of the branch that was taken, or of the rounds that were made.
    outcomes: dict[Choice, list[int]] = field(default_factory=dict)
    chars: dict[Ranges, list[str]] = field(default_factory=dict)
    values: dict[str, list[str]] = field(default_factory=dict)  # by rule


def learn(
    grammar: Grammar, start: str, trees: Mapping[str, Tree], shunned: set[str]
) -> Habits:
    """From the tree of each sample. No value holds a rule whose key is in `shunned`."""
    numbers = cache(lambda key: choice_numbers(grammar.rules[key].body))
    habits = Habits()
    for text, tree in trees.items():
        pieces = list(derive(grammar, start, text, tree).walk())
        for piece in pieces:
            if isinstance(piece.expr, Chars):
                habits.chars.setdefault(piece.expr.ranges, []).append(text[piece.start])
            elif piece.node is None and piece.path in numbers(piece.rule.key):
                choice = Choice(piece.rule.key, numbers(piece.rule.key)[piece.path])
                habits.outcomes.setdefault(choice, []).append(_outcome(piece))
        _add_values(habits, text, pieces, shunned)
    return habits


def _outcome(piece: Piece) -> int:
    if isinstance(piece.expr, Alternation):
        return piece.parts[0].path[-1]
    return len(piece.parts)


def _add_values(
    habits: Habits, text: str, pieces: list[Piece], shunned: set[str]
) -> None:
    """A value that is the whole sample would only give the sample back."""
    tainted: set[Piece] = set()
    whole = len(text.strip())
    for piece in reversed(pieces):
        key = piece.expr.key if isinstance(piece.expr, Call) else None
        if key in shunned or not tainted.isdisjoint(piece.parts):
            tainted.add(piece)
        elif key and piece.end - piece.start < min(whole, _MAX_VALUE):
            habits.values.setdefault(key, []).append(text[piece.start : piece.end])
