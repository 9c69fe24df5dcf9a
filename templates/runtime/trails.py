"""The fast way to a tree: run forwards and leave a trail, then follow it backwards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .alphabet import _Text
from .errors import _Budget
from .nodes import _CELLS, _STEPS_PER_NODE, _Label, _Table
from .paths import _NeedsSearch, _View
from .rules import _Rule
from .stacks import _Stack
from .threads import _MAX_PLAIN_DEPTH, _TreeAutomaton, _TreeStep

# Two cells, an offset and `_Origins`, for each step that changed the histories. After the
# last step there is one history, which has matched the whole text.
_Trail = list[Any]
_STEPS_PER_CELL = 4
_SEARCH_STEPS = 150  # roughly what a character would cost in a search


class _Run:
    """One run of the threads over a text, which may come in pieces.

    Its methods raise `_NeedsSearch` if the threads cannot find the tree.
    """

    __slots__ = (
        "automaton",
        "budget",
        "charged",
        "deep_steps",
        "length",
        "row",
        "spilled",
        "trail",
    )

    def __init__(
        self, automaton: _TreeAutomaton, rule: _Rule, view: _View, budget: _Budget
    ) -> None:
        self.automaton, self.budget = automaton, budget
        self.row = automaton.start(rule, view).row
        self.length = 0  # of the text that it has taken
        self.charged = 0  # for slow steps
        self.deep_steps = 0  # steps that spilled a stack or were charged for
        self.spilled: list[_Stack] = []
        self.trail: _Trail = []

    def read(self, piece: _Text, classes: Sequence[int], start: int = 0) -> int:
        """Take as much of `piece[start:]` as can be taken. Returns the offset reached."""
        rest: Any = iter(classes)
        rest.__setstate__(start)
        shift, cells, end = self.length - start, len(self.trail), len(classes)
        while left := self._follow_rows(rest, shift + end - 1):
            if not self._take(classes[end - left], shift + end - left):
                break
        self._pay(end - left - start, cells)
        return end - left

    def finish(self) -> bool:
        """End the text here. False if it cannot end here."""
        return self._take(self.automaton.end_of_text, self.length)

    def can_end(self) -> bool:
        return self._expects(1 << self.automaton.end_of_text)

    def may_continue(self) -> bool:
        """False only if no character at all could come next."""
        return self._expects(self.automaton.alphabet.everything)

    def may_be_deeper(self, max_depth: int) -> bool:
        """Whether a cursor has to check the depth. A character nests one level at most."""
        most = 2 * _MAX_PLAIN_DEPTH * (self.deep_steps + 1)
        return 0 < max_depth <= most and max_depth <= self.length

    def _expects(self, classes: int) -> bool:
        return any(stack.first & classes for stack in self.row[-1].stacks)

    def _pay(self, characters: int, cells_before: int) -> None:
        self.length += characters
        self.budget.spend(
            characters + _STEPS_PER_CELL * (len(self.trail) - cells_before)
        )

    def _follow_rows(self, rest: Any, last_offset: int) -> int:
        """Take the classes of an iterator until a row lacks a step. Returns how many
        were not taken.
        """
        row, trail, left = self.row, self.trail, rest.__length_hint__
        for cls in rest:
            row, origins = row[cls]
            if origins is not None:
                if not origins:
                    self.row = row
                    return int(left() + 1)
                trail.append(last_offset - left())
                trail.append(origins)
        self.row = row
        return 0

    def _take(self, cls: int, offset: int) -> bool:
        """Take a step that the row does not hold. False if the class cannot come."""
        automaton = self.automaton
        while True:
            threads = self.row[-1]
            step = threads.slow_steps.get(cls) or automaton.learn(threads, cls)
            if step.after:
                break
            outer = self.spilled.pop()
            self.row = automaton.restored(threads, outer).row
        if not step.after.stacks:
            return False
        self._apply(step, offset)
        return True

    def _apply(self, step: _TreeStep, offset: int) -> None:
        after, origins, charge, spilled = step
        assert after
        self.row = after.row
        if origins:
            self.trail += offset, origins
        if spilled:
            self.deep_steps += 1
            self.spilled.append(spilled)
        if charge:
            self.deep_steps += 1
            self.budget.spend(charge)
            self.charged += charge
            if self.charged > _SEARCH_STEPS * (offset + 1000):
                raise _NeedsSearch

    def table(self, root: _Label) -> _Table:
        """The preferred tree, once the run has finished."""
        budget = self.budget
        most = _CELLS * (budget.limit - budget.spent) // _STEPS_PER_NODE
        table: _Table = []  # built from its end
        # The innermost unfinished node: its end in text and in table, and the next one.
        unfinished: Any = None
        history, size, cells = 0, 0, reversed(self.trail)
        for origins in cells:
            offset = next(cells)
            history, marks = origins[history][0]
            for label in marks:
                if label is None:
                    unfinished = offset, size, unfinished
                else:
                    end, size_at_end, unfinished = unfinished
                    size += _CELLS
                    table.append(size - size_at_end)
                    table.append(end)
                    table.append(offset)
                    table.append(label)
            if size > most:
                raise budget.exhausted()
        table += size + _CELLS, self.length, 0, root
        table.reverse()
        return table

    def has_two_trees(self) -> bool:
        """Whether histories that lead to a match passed different marks at some step."""
        histories = {0}
        for origins in self.trail[::-2]:
            ways = [way for history in histories for way in origins[history]]
            if any(marks != ways[0][1] for _, marks in ways):
                return True
            histories = {history for history, _ in ways}
        return False
