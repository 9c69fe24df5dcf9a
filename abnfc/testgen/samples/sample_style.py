"""A generator's style that mostly does as the samples did."""

from collections import Counter
from collections.abc import Sequence
from math import floor
from typing import TypeVar

from abnfc.styles import Branch, Calls, ChoicePoint, Draw, Restyled, Style
from abnfc.testgen.samples.choice_counts import (
    ChoiceCounts,
    Context,
    Contexts,
    CountedChoice,
)

_T = TypeVar("_T")

# How often a choice is left to the base style, so that what no sample has can appear.
_NOVELTY = 0.03
# How often a rule gives one of its values whole: at least, and at most.
_LEAST_REUSE, _MOST_REUSE = 0.5, 0.95


class LearnedStyle(Restyled):
    def __init__(self, learned: ChoiceCounts, base: Style) -> None:
        super().__init__(base)
        self.learned = learned
        self.counts = {
            choice: Counter(seen) for choice, seen in learned.outcomes.items()
        }
        self.reuse = {key: _reuse(values) for key, values in learned.values.items()}
        self.draw: Draw | None = None
        self.around = Contexts()  # of the rule that is being drawn

    def _any_of(self, seen: Sequence[_T]) -> _T:
        return seen[floor(self.base.random() * len(seen))]

    def _follows_samples(self) -> bool:
        return self.base.random() >= _NOVELTY

    def expand(self, entry: ChoicePoint, draw: Draw) -> Calls:
        if draw is not self.draw:
            self.draw, self.around = draw, Contexts()
        outer = self.around
        self.around = outer.enter(entry.rule.key)
        # A route has to be followed to its branch, for coverage to keep its promise.
        value = None if draw.route else self._value(entry.rule.key, self.around.own)
        if value is not None and len(value) - entry.length <= draw.room:
            draw.insert(value, entry)
        else:
            yield from entry.produce(draw) or ()
        self.around = outer

    def _value(self, key: str, context: Context) -> str | None:
        """By chance, a text that a sample has for the rule; from the same context if it can."""
        place = context if context in self.reuse else key
        if self.base.random() < max(self.reuse.get(place, 0), self.reuse.get(key, 0)):
            return self._any_of(self.learned.values[place])
        return None

    def branch(self, branches: list[Branch]) -> Branch:
        point = branches[0].point
        counts = self.counts.get(CountedChoice(point.rule.key, point.number), Counter())
        # A weight also counts for a branch that no sample takes.
        odds = [
            b.weight * (counts[b.number] or _NOVELTY * counts.total() * (b.weight > 1))
            for b in branches
        ]
        if any(odds) and self._follows_samples():
            return self.base.pick_by(odds, branches)
        return self.base.branch(branches)

    def extra_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int:
        seen = self.learned.outcomes.get(CountedChoice(loop.rule.key, loop.number))
        if seen and spread and self._follows_samples():
            return self.base.weighed(loop, max(self._any_of(seen) - loop.low, 0))
        return self.base.extra_rounds(loop, spread, most)

    def char(self, specs: tuple[str, ...]) -> str:
        seen = self.learned.chars.get(tuple((ord(s[0]), ord(s[-1])) for s in specs))
        return (
            self._any_of(seen)
            if seen and self._follows_samples()
            else self.base.char(specs)
        )

    def spelling(self, text: str) -> str:
        return text if self._follows_samples() else self.base.spelling(text)


def _reuse(values: list[str]) -> float:
    """By Good and Turing, the share of values seen once is the chance of a new one."""
    if max(map(len, values)) <= 1:
        return 0  # the rule's own choices do as well, and heed the weights
    once = sum(count == 1 for count in Counter(values).values())
    return min(max(1 - once / len(values), _LEAST_REUSE), _MOST_REUSE)
