"""Styles: how each decision is made, out of those that the limits leave open."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from math import floor
from random import Random
from typing import TypeVar

from .choices import _Branch, _ChoicePoint, _Specs
from .survey import _scalar_ranges

_T = TypeVar("_T")

_STRETCHES = 64
_STRETCH_STEP = 1.25


@cache
def _edge_pool(specs: _Specs, top: int) -> list[tuple[int, float]]:
    """Ranges, as (first, size), that favour the ends and the low code points."""
    pool = []
    for codes in _scalar_ranges(specs, top):
        pool += [codes[:1], codes[-1:], codes, codes]
        pool += [codes[:32], codes[:32], codes[:96], codes[:4096]]
    return [(codes.start, float(len(codes))) for codes in pool]


class _Style:
    """The wild style: even odds for branches, and the ends of ranges and counts.

    Styles use only `Random.random`, whose sequence is the same on every Python, and take
    a smaller number for a simpler choice.
    """

    def __init__(self, random: Random, top: int) -> None:
        self.random, self.top = random.random, top

    def pick(self, items: Sequence[_T]) -> _T:
        return items[floor(self.random() * len(items))]

    def pick_by(self, odds: Sequence[float], items: Sequence[_T]) -> _T:
        rest = self.random() * sum(odds)
        for share, item in zip(odds, items, strict=True):
            rest -= share
            if rest < 0:
                return item
        return items[-1]

    def weighed(self, loop: _ChoicePoint, rounds: int) -> int:
        """`rounds` times the loop's weight, rounded up or down by chance."""
        weight = loop.branches[-1].weight
        return rounds if weight == 1 else floor(rounds * weight + self.random())

    def stretches(self, last: float) -> Iterable[float]:
        """The factors by which to stretch draws until a string has the wanted size.

        `last` is the factor that worked for the previous string.
        """
        stretch = max(last / _STRETCH_STEP, 1)
        for _ in range(_STRETCHES):
            yield stretch
            stretch *= _STRETCH_STEP

    def branch(self, branches: list[_Branch]) -> _Branch:
        return branches[floor(self.random() * len(branches))]

    def shortest(self, point: _ChoicePoint) -> _Branch:
        """The branch for a string that has to end soon."""
        return point.usable[0]

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        """How many rounds to make beyond the minimum. There is room for `most`."""
        extra = floor(self.random() * (spread + 1.5))
        if extra <= spread:
            return extra
        # The remaining chance goes to the loop's maximum, if there is room for it.
        if spread and loop.high is not None and loop.high - loop.low <= most:
            return most
        return spread

    def char(self, specs: _Specs) -> str:
        pool, random = _edge_pool(specs, self.top), self.random
        first, size = pool[floor(random() * len(pool))]
        return chr(first + floor(random() * size))

    def spelling(self, text: str) -> str:
        """Spell a case-insensitive string as written, mixed, or with all ASCII swapped."""
        how = self.random()
        if how <= 0.4:
            return text
        odds = 1 if how > 0.8 else 0.5
        return "".join(
            [c.swapcase() if self.random() < odds and c.isascii() else c for c in text]
        )


class _WeightedStyle(_Style):
    """The wild style, with the `weights` option."""

    def odds(self, branch: _Branch) -> float:
        return branch.weight

    def branch(self, branches: list[_Branch]) -> _Branch:
        return self.pick_by([self.odds(branch) for branch in branches], branches)

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        return self.weighed(loop, super().extra_rounds(loop, spread, most))
