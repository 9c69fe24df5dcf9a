"""Count what real inputs do at each choice of a grammar."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from abnfc.compile.generator_functions import choice_numbers
from abnfc.grammar.analysis import constraints, recalled
from abnfc.grammar.model import Alternation, Call, Chars, Grammar, Ignoring, Ranges
from abnfc.testgen.abnf_derivation import MatchedPiece, Tree, derive

# A longer value is put together again from its parts.
_MAX_VALUE = 1000
_LEVELS = 3  # of a context


class CountedChoice(NamedTuple):
    rule: str
    number: int


# Where a rule stands: its key and how many namesakes come before it among its siblings,
# and the same for the rules around it. It tells the first header's name from the second's.
Context = tuple[tuple[str, int], ...]


class Contexts:
    """Gives the contexts of the rules that one rule calls, in their order."""

    def __init__(self, own: Context = ()) -> None:
        self.own, self._before = own, Counter[str]()

    def enter(self, key: str) -> "Contexts":
        self._before[key] += 1
        return Contexts(((key, self._before[key] - 1), *self.own[: _LEVELS - 1]))


@dataclass(frozen=True)
class ChoiceCounts:
    """What the samples did. A list has an item for every time that something was seen."""

    # The number of the branch that was taken, or of the rounds that were made.
    outcomes: dict[CountedChoice, list[int]] = field(default_factory=dict)
    chars: dict[Ranges, list[str]] = field(default_factory=dict)
    # By rule, and by context.
    values: dict[str | Context, list[str]] = field(default_factory=dict)


def learn(
    grammar: Grammar, start: str, trees: Mapping[str, Tree], shunned: set[str]
) -> ChoiceCounts:
    """From the tree of each sample. No value holds a rule whose key is in `shunned`."""
    # A generator has to draw the parts that a constraint ties together, so that it knows
    # where they are. The rule that is referred to may still have a value of its own.
    tying = [(r.key, c) for r, c in constraints(grammar) if not isinstance(c, Ignoring)]
    shunned = shunned | {key for key, _ in tying}
    referred = {key for _, constraint in tying for key in recalled(constraint)}
    numbers = cache(lambda key: choice_numbers(grammar.rules[key].body))
    counts = ChoiceCounts()
    for text, tree in trees.items():
        pieces = list(derive(grammar, start, text, tree).walk())
        for piece in pieces:
            if isinstance(piece.expr, Chars):
                counts.chars.setdefault(piece.expr.ranges, []).append(text[piece.start])
            elif piece.node is None and piece.path in numbers(piece.rule.key):
                number = numbers(piece.rule.key)[piece.path]
                choice = CountedChoice(piece.rule.key, number)
                counts.outcomes.setdefault(choice, []).append(_outcome(piece))
        _add_values(counts, text, pieces, shunned, referred)
    return counts


def _outcome(piece: MatchedPiece) -> int:
    if isinstance(piece.expr, Alternation):
        return piece.parts[0].path[-1]
    return len(piece.parts)


def _add_values(
    counts: ChoiceCounts,
    text: str,
    pieces: list[MatchedPiece],
    shunned: set[str],
    referred: set[str],
) -> None:
    """Note each rule's text, unless it is the whole sample or holds a rule to keep out."""
    tainted: set[MatchedPiece] = set()
    whole, contexts = len(text.strip()), _contexts(pieces[0])
    for piece in reversed(pieces):
        key = piece.expr.key if isinstance(piece.expr, Call) else None
        is_unchecked = key and not piece.parts  # its rule's body did not fit the node
        if is_unchecked or key in shunned or not tainted.isdisjoint(piece.parts):
            tainted.add(piece)
        elif key and piece.end - piece.start < min(whole, _MAX_VALUE):
            for place in key, contexts[piece]:
                counts.values.setdefault(place, []).append(
                    text[piece.start : piece.end]
                )
        if key in referred:
            tainted.add(piece)


def _contexts(root: MatchedPiece) -> dict[MatchedPiece, Context]:
    """The context of each call of a rule."""
    found, todo = {}, [(root, Contexts())]
    while todo:
        piece, around = todo.pop()
        if isinstance(piece.expr, Call):
            around = around.enter(piece.expr.key)
            found[piece] = around.own
        todo += [(part, around) for part in reversed(piece.parts)]
    return found
