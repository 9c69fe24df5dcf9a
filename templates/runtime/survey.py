"""The survey: dry runs of the _generate_* functions, which find the graph of choices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from .choices import _Branch, _ChoicePoint, _Specs

# The entry to each rule, by its _generate_* function.
_RuleEntries = dict[object, _ChoicePoint]


def _scalar_ranges(specs: _Specs, top: int) -> list[range]:
    """The code points up to `top`, without surrogates."""
    ranges = (
        range(max(low, ord(spec[0])), min(high, top, ord(spec[-1])) + 1)
        for spec in specs
        for low, high in ((0, 0xD7FF), (0xE000, 0x10FFFF))
    )
    return [each for each in ranges if each]


def _survey(entry: _ChoicePoint, entries: _RuleEntries, top: int) -> None:
    """Fill in a rule's choice points, by running its function once for each branch."""
    runs = [_DryRun(entry, {}, entry.branches[0], top)]
    while runs:
        run = runs.pop()
        for callee in entry.produce(run) or ():
            run.current.parts.append(entries[callee])
        runs += run.later_runs


class _DryRun:
    """A `_Chooser` that follows a script to one branch, and records what is new from there.

    Beyond the script it takes first branches, and plans a later run for each other one.
    """

    def __init__(
        self, entry: _ChoicePoint, script: dict[int, int], goal: _Branch, top: int
    ) -> None:
        self.entry, self.script, self.goal, self.top = entry, script, goal, top
        self.later_runs: list[_DryRun] = []
        self.discard = _Branch(entry, 0)  # takes what is already on record
        self.current = self.discard if script else goal

    def _meet(
        self, kind: Literal["alternation", "option", "loop"], number: int
    ) -> _ChoicePoint:
        """The point with this number. A new one has no branches yet."""
        if number not in self.entry.points:
            self.entry.points[number] = _ChoicePoint(kind, self.entry.rule, number)
        self.current.parts.append(point := self.entry.points[number])
        return point

    def _take(self, point: _ChoicePoint, of: int) -> int:
        is_new = not point.branches
        if is_new:
            point.branches = [_Branch(point, number) for number in range(of)]
            for other in point.branches[1:]:
                script = {**self.script, point.number: other.number}
                self.later_runs.append(_DryRun(self.entry, script, other, self.top))
        branch = point.branches[self.script.get(point.number, 0)]
        self.current = branch if is_new or branch is self.goal else self.discard
        return branch.number

    def branch(self, number: int, of: int) -> int:
        return self._take(self._meet("alternation", number), of)

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))], any_case)

    def option(self, number: int) -> bool:
        return self._take(self._meet("option", number), 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterator[None]:
        loop, outer = self._meet("loop", number), self.current
        self.current = self.discard
        if not loop.branches:
            loop.low, loop.high = low, high
            self.current = _Branch(loop, 1, rounds=max(low, 1))
            loop.branches = [self.current] if low else [_Branch(loop, 0), self.current]
        yield None
        self.current = outer

    def text(self, text: str, any_case: bool = False) -> None:
        self.current.texts.append(text)
        self.current.varies_case |= any_case
        if ord(max(text)) > self.top:
            self.unknown("a character that is not an octet")

    def char(self, *specs: str) -> None:
        self.current.chars.append(specs)
        if not _scalar_ranges(specs, self.top):
            self.unknown("a character that is not an octet")

    def unknown(self, what: str) -> None:
        self.current.obstacle = f"{what} in rule {self.entry.rule.name}"
