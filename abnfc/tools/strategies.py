"""Let Hypothesis make a generator's choices, so that it can shrink them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import log
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits, punctuation
from typing import Any
from zlib import crc32

from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import SearchStrategy

from abnfc.styles import Branch, ChoicePoint, Draw, Restyled, Style

# Hypothesis discards an example with too many choices, and refuses too deep a span.
_MAX_CHOICES, _MAX_SPANS = 1000, 50
_FRACTIONS = 1 << 24  # enough to tell all code points apart
_EVEN = 256  # Hypothesis draws integers evenly up to here, and seldom above
_SIMPLEST = digits + ascii_lowercase + ascii_uppercase + punctuation + " "
_SURROGATES = range(0xD800, 0xE000)


class Choices(Random):
    """One integer for each choice. Past the limit, one more seeds all the rest."""

    def __init__(self, data: ConjectureData) -> None:
        super().__init__(0)
        self.data, self._made = data, 0
        self._rest: Random | None = None

    def below(self, count: int) -> int:
        if count == 1:
            return 0
        if self._made < _MAX_CHOICES:
            self._made += 1
            return self.data.draw_integer(0, count - 1)
        self._rest = self._rest or Random(self.data.draw_integer(0, _FRACTIONS - 1))
        return self._rest.randrange(count)

    def random(self) -> float:
        fine, coarse = divmod(self.below(_FRACTIONS), _EVEN)
        return coarse / _EVEN + fine / _FRACTIONS

    def getrandbits(self, k: int, /) -> int:
        return self.below(1 << k)

    def draw(self, strategy: SearchStrategy[Any]) -> Any:
        return self.data.draw(strategy)


class SpannedStyle(Restyled):
    """Marks the choices of each rule as a span, which Hypothesis can move or drop whole."""

    def __init__(self, choices: Choices, size: int | None, base: Style) -> None:
        super().__init__(base)
        self.choices, self.size, self.depth = choices, size, 0

    def expand(self, entry: ChoicePoint, draw: Draw) -> Iterator[object]:
        self.depth += 1
        if is_marked := self.depth <= _MAX_SPANS:
            self.choices.data.start_span(crc32(entry.rule.key.encode()))
        yield from entry.produce(draw) or ()
        if is_marked:
            self.choices.data.stop_span()
        self.depth -= 1

    def stretches(self, last: float) -> Iterable[float]:
        """One try, so a size is the most: Hypothesis needs small examples too."""
        return [1.5 ** self.choices.below(1 + int(log(self.size or 1, 1.5)))]


class ShrinkingStyle(SpannedStyle):
    """The wild style, with integers that count from the simplest outcome."""

    def branch(self, branches: list[Branch]) -> Branch:
        return branches[self.choices.below(len(branches))]

    def extra_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int:
        to_the_end = loop.high is not None and 0 < spread < loop.high - loop.low == most
        extra = self.choices.below(min(spread, most) + 1 + to_the_end)
        return most if extra > spread else extra

    def char(self, specs: tuple[str, ...]) -> str:
        """The simplest and likeliest characters come first, and then all."""
        likeliest, ranges = _ordered(specs, self.base.top)
        size = sum(map(len, ranges))
        index = self.choices.below(len(likeliest) + size * (size > len(likeliest)))
        if index < len(likeliest):
            return likeliest[index]
        index -= len(likeliest)
        for codes in ranges:
            if index < len(codes):
                break
            index -= len(codes)
        return chr(codes[index])

    def spelling(self, text: str) -> str:
        """As written, all swapped, or mixed."""
        how = self.choices.below(3)
        swaps = [how == 1 or how == 2 and self.choices.below(2) for _ in text]
        return "".join(
            c.swapcase() if s else c for c, s in zip(text, swaps, strict=True)
        )


@cache
def _ordered(specs: tuple[str, ...], top: int) -> tuple[str, Sequence[range]]:
    """The ASCII characters, simplest first, and the ends of the ranges; and the ranges."""
    ranges = [
        codes
        for spec in specs
        for low, stop in ((0, _SURROGATES.start), (_SURROGATES.stop, 0x110000))
        if (
            codes := range(
                max(low, ord(spec[0])), min(stop, top + 1, ord(spec[-1]) + 1)
            )
        )
    ]
    ends = [code for codes in ranges for code in (codes[0], codes[-1])]
    order = dict.fromkeys([*map(ord, _SIMPLEST), *range(0x80), *ends])
    members = (code for code in order if any(code in codes for codes in ranges))
    return "".join(map(chr, members)), ranges
