"""Find a repetition on which a backtracking matcher takes exponential time.

If some rounds of a repetition can match one text in two ways, they match n copies of
it in 2^n ways, and `re` tries them all before it fails. Such a text is found by walking
two paths through the repetition in step.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import product

from abnfc.export.regex.pattern_graph import PatternPiece
from abnfc.grammar.characters import Partition

MANY_ROUNDS = 20  # 2^20 ways take a noticeable time; so does a bounded repetition
_WIDE = 64  # a count with more leeway than this is taken as unbounded
_MAX_STEPS = 1_000_000
# This set makes "!" and "a" begin classes, so that a warning can show visible samples.
_VISIBLE = [((0x21, 0x60),)]

# A position says what is left to match in this round of the repetition. It is a number
# that stands for a piece, how many of the piece's parts or rounds are done, and the
# position that follows the piece.
_ROUND_END = 0
_Moves = dict[int, Counter[int]]  # by set of characters, the ways to each position
_Pair = tuple[int, int, bool]  # two positions, and whether the paths have parted


class _GaveUp(Exception):
    pass


def hazard(pattern: PatternPiece) -> str | None:
    """A warning if some repetition is ambiguous, or too large to tell."""
    pieces, seen = [pattern], {pattern}
    for piece in pieces:
        pieces += (new := [p for p in dict.fromkeys(piece.parts) if p not in seen])
        seen.update(new)
    loops = [
        piece
        for piece in pieces
        if piece.kind == "repeat" and (piece.high or MANY_ROUNDS) >= MANY_ROUNDS
    ]
    paths = _Paths(pieces)
    # Inner repetitions first, so that the one to blame is named.
    for loop in sorted(loops, key=lambda loop: loop.size):
        try:
            text = paths.ambiguous_text(loop.parts[0])
        except _GaveUp:
            return (
                "the pattern may backtrack exponentially:"
                f" a repetition in rule {loop.rule} is too large to analyse"
            )
        if text:
            return (
                "the pattern can backtrack exponentially: a repetition in rule"
                f" {loop.rule} matches {json.dumps(text)} in two ways, so each further"
                " copy of that text doubles the time that a failing match takes"
            )
    return None


class _Paths:
    def __init__(self, pieces: list[PatternPiece]) -> None:
        partition = Partition([*_VISIBLE, *(piece.ranges for piece in pieces)])
        self.starts = partition.starts
        self.masks = {piece: partition.mask(piece.ranges) for piece in pieces}
        self.positions = [(pieces[0], 0, _ROUND_END)]
        self.numbers: dict[tuple[PatternPiece, int, int], int] = {}
        self.steps = 0

    def sample(self, mask: int) -> str:
        chars = [chr(code) for bit, code in enumerate(self.starts) if mask >> bit & 1]
        return max(chars, key=lambda c: ("a" <= c <= "z", "!" <= c <= "~"))

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MAX_STEPS:
            raise _GaveUp

    def position(self, piece: PatternPiece, done: int, then: int) -> int:
        if piece.kind == "sequence":
            if done == len(piece.parts):
                return then
        elif piece.high is None or piece.high - piece.low > _WIDE:
            done = min(done, piece.low)
        elif done == piece.high:
            return then
        if (key := (piece, done, then)) not in self.numbers:
            self.numbers[key] = len(self.positions)
            self.positions.append(key)
        return self.numbers[key]

    def enter(
        self, moves: _Moves, piece: PatternPiece, done: int, then: int, ways: int
    ) -> int:
        """Add to `moves` each way of reading the next character of `piece`.

        Returns in how many ways the piece can end without reading one.
        """
        todo = [(piece, done, then, ways)]
        for each, start, after, count in todo:
            self.spend(1)
            if each.kind == "set":
                moves.setdefault(self.masks[each], Counter())[after] += count
            elif each.kind == "choice":
                todo += [(part, 0, after, count) for part in each.parts]
            elif each.kind == "repeat":
                onward = self.position(each, start + 1, after)
                todo.append((each.parts[0], 0, onward, count))
            else:
                for index in range(start, len(each.parts)):
                    part = each.parts[index]
                    todo.append((part, 0, self.position(each, index + 1, after), count))
                    if not (count := min(count * part.empties, 2)):
                        break
        if piece.kind == "repeat":  # `re` allows one round that reads nothing, the last
            return min(ways * (done >= piece.low) * (1 + piece.parts[0].empties), 2)
        for index in range(done, len(piece.parts)):
            if not (ways := min(ways * piece.parts[index].empties, 2)):
                break
        return ways

    def moves(self, body: PatternPiece, at: int) -> tuple[_Moves, int]:
        """Where a character can lead, and in how many ways the round can end here."""
        moves: _Moves = {}
        ways = 1
        while ways and at != _ROUND_END:
            piece, done, at = self.positions[at]
            ways = self.enter(moves, piece, done, at, ways)
        if ways:
            self.enter(moves, body, 0, _ROUND_END, ways)
        return moves, ways

    def onward(self, a: _Moves, b: _Moves, parted: bool) -> Iterator[tuple[int, _Pair]]:
        self.spend(len(a) * len(b))
        for one, other in product(a, b):
            if shared := one & other:
                self.spend(len(a[one]) * len(b[other]))
                for x, y in product(a[one], b[other]):
                    forks = parted or one != other or x != y or a[one][x] > 1
                    yield shared, (min(x, y), max(x, y), forks)

    def ambiguous_text(self, body: PatternPiece) -> str | None:
        """A shortest text that rounds of `body` match in two ways."""
        known: dict[int, tuple[_Moves, int]] = {}
        queue: list[_Pair] = [(_ROUND_END, _ROUND_END, False)]
        came: dict[_Pair, tuple[int, _Pair] | None] = {queue[0]: None}
        for pair in queue:
            for at in {*pair[:2]}.difference(known):
                known[at] = self.moves(body, at)
            (a, a_ends), (b, b_ends) = known[pair[0]], known[pair[1]]
            if a_ends and b_ends and (pair[2] or a_ends > 1):
                masks = []
                while step := came[pair]:
                    mask, pair = step
                    masks.append(mask)
                return "".join(map(self.sample, reversed(masks)))
            for mask, after in self.onward(a, b, pair[2]):
                if after not in came:
                    came[after] = mask, pair
                    queue.append(after)
        return None
