"""Let Hypothesis make a generator's choices, so that it can shrink them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from math import log
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits, punctuation
from typing import Any
from zlib import crc32

from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import SearchStrategy

from abnfc.styles import Branch, ChoicePoint, Draw, Restyled, Style
from abnfc.testgen.shortest_ways import Way, shortest_ways

# Hypothesis discards an example with too many choices, and refuses too deep a span.
_MAX_CHOICES, _MAX_SPANS = 1000, 50
_FRACTIONS = 1 << 24  # enough to tell all code points apart
_EVEN = 256  # Hypothesis draws integers evenly up to here, and seldom above
_SIMPLEST = digits + ascii_lowercase + ascii_uppercase + punctuation + " "
_RULE_LABEL = crc32(b"abnfc rule")  # only spans with one label replace each other
# Tags lie above all other choices, so that the two are not confused when spans move.
_TAGS = range(_FRACTIONS, _FRACTIONS + (1 << 20))
_SURROGATES = range(0xD800, 0xE000)


class Choices(Random):
    """Asks Hypothesis for one integer a choice. Past the limit, one seed gives the rest."""

    def __init__(self, data: ConjectureData) -> None:
        super().__init__(0)
        self.data, self._made = data, 0
        self._rest: Random | None = None
        self.is_muted = False  # whether to give 0 without asking

    @property
    def has_room(self) -> bool:
        return self._made < _MAX_CHOICES

    def tag(self, own: int) -> int:
        """A rule's own tag, unless Hypothesis has moved another here."""
        self._made += 1
        return self.data.draw_integer(
            _TAGS[0], _TAGS[-1], weights={own: 0.99}, shrink_towards=own
        )

    def below(self, size: int) -> int:
        if size == 1 or self.is_muted:
            return 0
        if self.has_room:
            self._made += 1
            return self.data.draw_integer(0, size - 1)
        self._rest = self._rest or Random(self.data.draw_integer(0, _FRACTIONS - 1))
        return self._rest.randrange(size)

    def random(self) -> float:
        fine, coarse = divmod(self.below(_FRACTIONS), _EVEN)
        return coarse / _EVEN + fine / _FRACTIONS

    def getrandbits(self, k: int, /) -> int:
        return self.below(1 << k)

    def draw(self, strategy: SearchStrategy[Any]) -> Any:
        return self.data.draw(strategy)


class SpannedStyle(Restyled):
    """Marks the choices of each rule as a span, which Hypothesis can move or drop whole.

    A span begins with its rule's tag. Hypothesis shrinks by putting a span in the place of
    one around it. The outer rule then finds the tag of an inner one, and takes the shortest
    way there, with no choices of its own. So `a://host/?%00` becomes `a:%00` in one move.
    """

    def __init__(self, choices: Choices, size: int | None, base: Style) -> None:
        super().__init__(base)
        self.choices, self.size, self.depth = choices, size, 0
        self.goal: ChoicePoint | None = None  # the inner rule, while on the way to it
        self.way: dict[ChoicePoint, Branch] = {}

    def expand(self, entry: ChoicePoint, draw: Draw) -> Iterator[object]:
        choices, was_muted = self.choices, self.choices.is_muted
        is_marked = not was_muted and self.depth < _MAX_SPANS and choices.has_room
        if entry is self.goal:
            self.goal, self.way, choices.is_muted = None, {}, False
        elif is_marked and self.depth and not entry.length:
            # Such rules are mostly white space, and Hypothesis tries only a few moves.
            choices.data.start_span(_tag(entry))
        elif is_marked:
            choices.data.start_span(_RULE_LABEL)
            if (tag := choices.tag(_tag(entry))) != _tag(entry):
                self._head_for(entry, tag)
        self.depth += 1
        yield from entry.produce(draw) or ()
        self.depth -= 1
        if is_marked:
            choices.data.stop_span()
            self.goal, self.way = None, {}
        choices.is_muted = was_muted

    def _head_for(self, entry: ChoicePoint, tag: int) -> None:
        if found := _ways_by_tag(entry).get(tag):
            self.goal, self.way = found[0], found[1].choices()
            self.choices.is_muted = True

    def branch(self, branches: list[Branch]) -> Branch:
        if not self.choices.is_muted:
            return self.free_branch(branches)
        point = branches[0].point
        return self.way.pop(point, point.usable[0])

    def extra_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int:
        if not self.choices.is_muted:
            return self.free_rounds(loop, spread, most)
        return int(self.way.pop(loop, None) is not None and not loop.low)

    def free_branch(self, branches: list[Branch]) -> Branch:
        return self.base.branch(branches)

    def free_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int:
        return self.base.extra_rounds(loop, spread, most)

    def stretches(self, last: float) -> Iterable[float]:
        """Only one try, since Hypothesis needs small examples too. So `size` is a maximum."""
        return [1.5 ** self.choices.below(1 + int(log(self.size or 1, 1.5)))]


class ShrinkingStyle(SpannedStyle):
    """The wild style, with integers that count from the simplest outcome."""

    def free_branch(self, branches: list[Branch]) -> Branch:
        return branches[self.choices.below(len(branches))]

    def free_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int:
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
            c.swapcase() if s and c.isascii() else c
            for c, s in zip(text, swaps, strict=True)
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


def _tag(entry: ChoicePoint) -> int:
    return _TAGS[crc32(entry.rule.key.encode()) % len(_TAGS)]


@lru_cache(maxsize=256)
def _ways_by_tag(start: ChoicePoint) -> dict[int, tuple[ChoicePoint, Way]]:
    return {
        _tag(goal): (goal, way) for goal, way in shortest_ways(start.usable).items()
    }
