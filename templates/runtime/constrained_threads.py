"""Threads for a rule with constraints: each thread has a slot, which holds its context.

A state knows only which of its threads share a slot. Where an event is possible, the run
asks its contexts, and their answers choose among the steps that have been learned.
"""

from __future__ import annotations

from typing import NamedTuple

from .automaton import _Automaton
from .events import _EVENTS, _Event, _first_event
from .items import _Frontier
from .paths import _Marks, _NeedsSearch, _View
from .stacks import _Stack
from .threads import (
    _MATCHED,
    _MAX_THREADS,
    _Origin,
    _Threads,
    _TreeAutomaton,
    _TreeStep,
)

_MAX_EVENTS = 48  # between two characters; more are a sign of a loop that reads nothing

_Events = tuple[_Event, ...]


class _Way(NamedTuple):
    """How a thread can take a character, if its context allows the events before it."""

    thread: int
    events: _Events
    marks: _Marks
    stack: _Stack


class _Fork(NamedTuple):
    """All that a state may do on a character."""

    ways: list[_Way]
    questions: list[tuple[int, _Events]]  # each slot and events that a way depends on
    # By the answers. These are the new slot for each question, or -1 if its events are
    # not allowed; and then, for each old slot, the new slots if the character is ignored.
    steps: dict[tuple[object, ...], _TreeStep]


class _SlottedThreads(_Threads):
    __slots__ = ("forks", "slots")

    def __init__(
        self,
        stacks: tuple[_Stack, ...],
        slots: tuple[int, ...],
        view: _View,
        width: int,
    ) -> None:
        super().__init__(stacks, view, width)
        self.slots = slots
        self.forks: dict[int, _Fork | None] = {}  # None: put back what was spilled

    def unlink(self) -> None:
        super().unlink()
        self.forks.clear()


class _SlottedAutomaton(_TreeAutomaton):
    def __init__(self, automaton: _Automaton) -> None:
        super().__init__(automaton)
        self.first_event = _first_event(self.alphabet)
        self.can_ignore = False  # whether the grammar has an `ignoring`
        self.any_character = self._spilled_bit.bit_length() - 1  # a class for a probe
        self._slotted: dict[object, _SlottedThreads] = self.cache.table(
            _SlottedThreads.unlink
        )

    def _state(
        self, stacks: tuple[_Stack, ...], view: _View, slots: tuple[int, ...] = (0,)
    ) -> _SlottedThreads:
        if threads := self._slotted.get((stacks, slots)):
            return threads
        threads = _SlottedThreads(stacks, slots, view, self.end_of_text + 1)
        parts = len(stacks) + len(threads.row) // 8
        return self.cache.keep(self._slotted, (stacks, slots), threads, parts)

    def put_back(self, threads: _SlottedThreads, spilled: _Stack) -> _SlottedThreads:
        view = threads.view
        stacks = [self.stacks.moved(s, None, spilled, view) for s in threads.stacks]
        return self._state(tuple(stacks), view, threads.slots)

    def fork(self, threads: _SlottedThreads, cls: int) -> _Fork | None:
        """Work out and store a fork, and the row's step too if no event can matter."""
        if self.cache.size > self.cache.limit:
            self.cache.clear()
        mask = self.alphabet.everything if cls == self.any_character else 1 << cls
        ways, alike = self._ways(threads, mask)
        if ways is None:
            return self.cache.keep(threads.forks, cls, None)
        questions = [(threads.slots[way.thread], way.events) for way in ways]
        fork = _Fork(ways, list(dict.fromkeys(questions)), {})
        is_plain = all(_is_foreseen(way.events) for way in ways if way.events)
        if is_plain and cls < self.end_of_text:
            self._learn_plain(threads, [way for way in ways if not way.events], alike)
        return self.cache.keep(threads.forks, cls, fork, 8 * len(ways))

    def _learn_plain(
        self, threads: _SlottedThreads, ways: list[_Way], alike: int
    ) -> None:
        if ways:
            step = self._step(threads, [(w, threads.slots[w.thread]) for w in ways])
            self._store(threads, step, self.automaton.members(alike))

    def _ways(
        self, threads: _SlottedThreads, mask: int
    ) -> tuple[list[_Way] | None, int]:
        """The ways to take a character of `mask`, best first; and the classes alike.

        There are none yet if a thread goes on in the spilled stack.
        """
        view, alike, found = threads.view, -1, []
        leads_on = mask | -1 << self.first_event
        seen: dict[object, list[_Marks]] = {}
        for number, start in enumerate(threads.stacks):
            if view.every_way:
                seen.clear()
            todo = [(_Way(number, (), (), start), False)]
            while todo:
                way, has_read = todo.pop()
                _, events, marks, stack = way
                if not has_read and not stack.first & leads_on:
                    alike &= ~stack.first
                    continue
                key = threads.slots[number], events, stack, has_read
                earlier = seen.setdefault(key, [])
                if len(earlier) == view.ways or marks in earlier:
                    continue
                earlier.append(marks)
                if len(events) > _MAX_EVENTS or len(seen) > 10 * _MAX_THREADS:
                    raise _NeedsSearch
                if has_read:
                    found.append(way)
                elif not stack.below and stack.first & self._spilled_bit:
                    return None, 0
                else:
                    alike &= self._follow(way, mask, view, todo)
        return found, alike

    def _follow(
        self, way: _Way, mask: int, view: _View, todo: list[tuple[_Way, bool]]
    ) -> int:
        """Add the ways through the top of the stack. Returns the classes that act alike."""
        number, events, marks, stack = way
        marks += (None,) * stack.closes
        if not (stack.item and stack.below):
            todo.append((_Way(number, events, marks, _MATCHED), True))
            return 0
        alike = -1
        for classes, more, pushes in reversed(self.paths.at(stack.item, view)):
            passed, after = events, stack.below
            if event_bit := classes >> self.first_event:
                passed += (_EVENTS[event_bit.bit_length() - 1],)
            elif classes & mask:
                alike &= classes
            elif classes:
                alike &= ~classes
                continue
            after = self.stacks.pushed(after, pushes, view)
            todo.append(
                (_Way(number, passed, marks + more, after), bool(classes & mask))
            )
        return alike

    def answered(
        self, threads: _SlottedThreads, fork: _Fork, answers: tuple[object, ...]
    ) -> _TreeStep:
        """Work out and store the step that a fork takes, given the contexts' answers."""
        new_slots = dict(zip(fork.questions, answers, strict=False))
        in_gaps = answers[len(fork.questions) :]
        ways: list[tuple[_Way, int]] = []
        for number, slot in enumerate(threads.slots if in_gaps else ()):
            standing = _Way(number, (), (), threads.stacks[number])
            ways += [(standing, new) for new in in_gaps[slot]]  # type: ignore[attr-defined]
        for way in fork.ways:
            new = new_slots[threads.slots[way.thread], way.events]
            if isinstance(new, int) and new >= 0:
                ways.append((way, new))
        ways.sort(key=lambda pair: pair[0].thread)
        step = self._step(threads, ways)
        return self.cache.keep(fork.steps, answers, step, 4 * len(ways))

    def _step(
        self, threads: _SlottedThreads, ways: list[tuple[_Way, int]]
    ) -> _TreeStep:
        """The step along these ways, each given with its new slot."""
        view, admits = threads.view, _Frontier().admits
        arrivals: dict[tuple[_Stack, int], list[_Origin]] = {}
        for (number, _, marks, stack), slot in ways:
            if view.every_way or admits((stack.shape, slot), stack.costs):
                origin = _Origin(number, marks[::-1])
                arrivals.setdefault((stack, slot), []).append(origin)
        stacks, slots = zip(*arrivals, strict=True)
        stacks, step = self._settled(stacks, list(arrivals.values()), view)
        return step._replace(after=self._state(stacks, view, slots))


def _is_foreseen(events: _Events) -> bool:
    """Whether they leave a measured stretch that was open, where a run stops anyway."""
    for event in events:
        if event.measured:
            return event.measured < 0
    return False
