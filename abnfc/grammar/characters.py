"""Sets of characters, and the classes into which they cut the code points."""

from bisect import bisect_right
from collections.abc import Iterable

from abnfc.grammar.model import MAX_CODE_POINT, Chars, Expr, Ranges, Text

SURROGATES = range(0xD800, 0xE000)


def is_surrogate(expr: Expr) -> bool:
    """Whether a terminal has no scalar value, although a `str` could hold it."""
    match expr:
        case Chars(ranges):
            return all(low >= 0xD800 and high <= 0xDFFF for low, high in ranges)
        case Text(value):
            return any("\ud800" <= char <= "\udfff" for char in value)
    return False


def without_surrogates(leaf: Expr) -> Expr:
    """A set of characters with only its scalar values; any other leaf as it is."""
    if not isinstance(leaf, Chars):
        return leaf
    below = [(low, min(high, SURROGATES.start - 1)) for low, high in leaf.ranges]
    above = [(max(low, SURROGATES.stop), high) for low, high in leaf.ranges]
    return Chars(tuple(r for r in below + above if r[0] <= r[1]), leaf.label)


class Partition:
    """The code points, cut into stretches wherever one of some sets begins or ends.

    Stretches that lie in the same sets are one class, named by its first code point.
    """

    def __init__(self, sets: Iterable[Ranges]) -> None:
        flips = {0: 0}  # at each edge, one bit for each set that begins or ends there
        for number, ranges in enumerate(dict.fromkeys(sets)):
            for low, high in ranges:
                for edge in low, high + 1:
                    flips[edge] = flips.get(edge, 0) ^ 1 << number
        self.starts = [edge for edge in sorted(flips) if edge <= MAX_CODE_POINT]
        self.classes: list[int] = []  # of each stretch
        first_within: dict[int, int] = {}
        within = 0
        for start in self.starts:
            within ^= flips[start]
            self.classes.append(first_within.setdefault(within, start))

    def stretch(self, code_point: int) -> int:
        """The number of the stretch that holds it."""
        return bisect_right(self.starts, code_point) - 1

    def mask(self, ranges: Ranges) -> int:
        """One of the sets, as one bit for each of its stretches."""
        return sum(
            (2 << self.stretch(high)) - (1 << self.stretch(low)) for low, high in ranges
        )
