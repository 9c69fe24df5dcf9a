"""The fast way to a tree: forwards to leave a trail, then backwards along one thread."""

from __future__ import annotations

from collections.abc import Sequence

from .alphabet import _CHUNK, _Text
from .errors import _Budget
from .nodes import _CELLS, _STEPS_PER_NODE, _Label, _Table
from .paths import _NeedsSearch, _View
from .rules import _Rule
from .stacks import _Stack
from .threads import _Origin, _Origins, _Threads, _TreeAutomaton, _TreeRow, _TreeStep

# The offset and the origins of each step that passed a mark or renumbered a thread. After
# the last there is one thread, which has matched the whole text.
_Trail = list[tuple[int, list[list[_Origin]]]]
_STEPS_PER_RECORD = 8
_SEARCH_STEPS = 150  # roughly what a character would cost in a search


def _trail(
    automaton: _TreeAutomaton, rule: _Rule, text: _Text, view: _View, budget: _Budget
) -> _Trail:
    """Raises `_NeedsSearch` if the text is rejected, or is beyond the automaton."""
    classify = automaton.alphabet.classify
    row, trail, slow = (
        automaton.start(rule, view).row,
        _Trail(),
        _SlowSteps(automaton, budget),
    )
    for start in range(0, len(text) + 1, _CHUNK):
        classes, records = classify(text[start : start + _CHUNK]), len(trail)
        for offset, cls in enumerate(classes, start):
            row, origins = row[cls] or slow.take(row[-1], cls, offset)
            if origins:
                trail.append((offset, origins))
        budget.spend(len(classes) + _STEPS_PER_RECORD * (len(trail) - records))
    cls = automaton.end_of_text
    _, origins = row[cls] or slow.take(row[-1], cls, len(text))
    if origins:
        trail.append((len(text), origins))
    return trail


def _follow_rows(
    row: _TreeRow, classes: Sequence[int], start: int, trail: _Trail
) -> tuple[_TreeRow, int]:
    """Take steps for as long as the rows hold them. Returns the row and offset reached."""
    loops = row[-1].loops
    if loops and type(classes) is bytes and not classes.translate(None, loops):
        return row, start + len(classes)
    offset = start
    try:
        for offset, cls in enumerate(classes, start):
            row, origins = row[cls]
            if origins:
                trail.append((offset, origins))
    except TypeError:  # there is None in place of a step
        return row, offset
    return row, start + len(classes)


class _SlowSteps:
    """The part of a run that a row cannot do: learning, spilling and paying."""

    __slots__ = ("automaton", "budget", "charged", "spilled")

    def __init__(self, automaton: _TreeAutomaton, budget: _Budget) -> None:
        self.automaton, self.budget, self.charged = automaton, budget, 0
        self.spilled: list[_Stack] = []

    def take(
        self, threads: _Threads, cls: int, offset: int
    ) -> tuple[_TreeRow, _Origins]:
        while True:
            step = threads.slow_steps.get(cls) or self.automaton.learn(threads, cls)
            if step.after:
                break
            outer = self.spilled.pop()
            threads = threads.restored.get(outer) or self.automaton.restored(
                threads, outer
            )
        return self.taken(step, offset)

    def taken(self, step: _TreeStep, offset: int) -> tuple[_TreeRow, _Origins]:
        assert step.after
        if step.charge:
            self.budget.spend(step.charge)
            self.charged += step.charge
            if self.charged > _SEARCH_STEPS * (offset + 1000):
                raise _NeedsSearch
        if step.spilled:
            self.spilled.append(step.spilled)
        return step.after.row, step.origins


def _table_from_trail(trail: _Trail, root: _Label, end: int, budget: _Budget) -> _Table:
    """The preferred tree. The trail is used up."""
    most = _CELLS * (budget.limit - budget.spent) // _STEPS_PER_NODE
    table: _Table = []  # built from its end
    closed: list[tuple[int, int]] = []  # for each node begun, its end and its last cell
    thread = 0
    while trail:
        offset, origins = trail.pop()
        thread, marks = origins[thread][0]
        for label in marks:
            if label is None:
                closed.append((offset, len(table)))
            else:
                stop, last = closed.pop()
                table += (len(table) - last + _CELLS, stop, offset, label)
        if len(table) > most:
            raise budget.exhausted()
    table += (len(table) + _CELLS, end, 0, root)
    table.reverse()
    return table


def _has_two_trees(trail: _Trail) -> bool:
    """Whether threads that lead to a match passed different marks at some step."""
    threads = {0}
    for _, origins in reversed(trail):
        ways = [way for thread in threads for way in origins[thread]]
        if any(way.marks != ways[0].marks for way in ways):
            return True
        threads = {way.thread for way in ways}
    return False
