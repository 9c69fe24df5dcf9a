"""Threads for a rule with constraints: each thread has a slot, which holds its context.

A state knows only which of its threads share a slot. Where an event is possible, the run
asks its contexts, and their answers choose among the steps that have been learned.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from .automaton import _Automaton
from .events import _EVENTS, _Events, _first_event
from .items import _Frontier
from .paths import _Marks, _NeedsSearch, _View
from .stacks import _Stack
from .threads import (
    _MATCHED,
    _MAX_THREADS,
    _numbered_histories,
    _Origin,
    _Threads,
    _TreeAutomaton,
    _TreeStep,
)

_MAX_EVENTS = 48  # between two characters; more are a sign of a loop that reads nothing


class _Way(NamedTuple):
    """How a thread can take a character, if its context allows the events before it."""

    thread: int
    events: _Events
    marks: _Marks
    stack: _Stack


# A way so far: its events, marks and stack, and whether it has taken the character.
_PartWay = tuple[_Events, _Marks, _Stack, bool]


class _Fork(NamedTuple):
    """All that a state may do on a character."""

    ways: list[_Way]
    questions: list[tuple[int, _Events]]  # each slot and events that a way depends on
    # The step for each tuple of answers. An answer is the new slot for a question, or -1
    # if the context refuses its events. Under `ignoring`, one more answer for each old
    # slot lists its new slots if the character is ignored.
    steps: dict[tuple[Any, ...], _TreeStep]
    # The step and the new contexts, for contexts that hold nothing but an `ignoring`.
    gap_steps: dict[object, tuple[_TreeStep, Any]]


class _SlottedThreads(_Threads):
    __slots__ = ("forks", "loops", "slot_count", "slots")

    def __init__(
        self,
        stacks: tuple[_Stack, ...],
        histories: tuple[int, ...],
        slots: tuple[int, ...],
        view: _View,
        width: int,
    ) -> None:
        super().__init__(stacks, histories, view, width)
        self.slots, self.slot_count = slots, max(slots) + 1
        self.forks: dict[int, _Fork] = {}
        self.loops = b""  # the classes that are known to change nothing

    def unlink(self) -> None:
        super().unlink()
        self.forks.clear()


class _SlottedAutomaton(_TreeAutomaton):
    def __init__(self, automaton: _Automaton) -> None:
        super().__init__(automaton)
        self.first_event = _first_event(self.alphabet)
        self.can_ignore = False  # whether the grammar has an `ignoring`
        self.any_character = self.end_of_text + 1  # a class that stands for all others

    def _state(
        self,
        stacks: tuple[_Stack, ...],
        histories: tuple[int, ...],
        view: _View,
        slots: tuple[int, ...] = (0,),
    ) -> _Threads:
        key = stacks, histories, slots
        threads: _Threads = self._states.get(key) or self.cache.keep(
            self._states,
            key,
            _SlottedThreads(stacks, histories, slots, view, self.alphabet.size),
            3 * len(stacks) + self.alphabet.size // 8,
        )
        return threads

    def _with_stacks(self, threads: Any, stacks: tuple[_Stack, ...]) -> _Threads:
        return self._state(stacks, threads.histories, threads.view, threads.slots)

    def fork(self, threads: _SlottedThreads, cls: int) -> _Fork | None:
        """Work out and store a fork, and the row's step too if no event can matter.

        Returns None if the spilled part has to be put back first.
        """
        if threads.slow_steps.get(cls):
            return None
        if self.cache.size > self.cache.limit:
            self.cache.clear()
        mask = self.alphabet.everything if cls == self.any_character else 1 << cls
        ways, alike = self._ways(threads, mask)
        if ways is None:
            self.cache.keep(threads.slow_steps, cls, _TreeStep(None))
            return None
        questions = [(threads.slots[way.thread], way.events) for way in ways]
        fork = _Fork(ways, list(dict.fromkeys(questions)), {}, {})
        is_plain = all(_is_foreseen(way.events) for way in ways if way.events)
        if is_plain and cls < self.end_of_text:
            self._learn_plain(threads, [way for way in ways if not way.events], alike)
        return self.cache.keep(threads.forks, cls, fork, 8 * len(ways))

    def _learn_plain(
        self, threads: _SlottedThreads, ways: list[_Way], alike: int
    ) -> None:
        if ways:
            step = self._step(threads, [(w, threads.slots[w.thread]) for w in ways])
            is_loop = step.after is threads and not step.origins
            if self._store(threads, step, alike) and is_loop:
                members = self.automaton.members(alike)
                threads.loops += bytes([cls for cls in members if cls < 256])

    def _ways(
        self, threads: _SlottedThreads, mask: int
    ) -> tuple[list[_Way] | None, int]:
        """The ways to take a character of `mask`, best first; and the classes alike.

        The ways are None if the spilled part has to be put back first.
        """
        view, most, alike, found = threads.view, threads.view.ways, -1, []
        leads_on = mask | -1 << self.first_event
        seen: dict[object, list[_Marks]] = {}
        for number, start in enumerate(threads.stacks):
            if not start.first & leads_on:  # as for most threads
                alike &= ~start.first
                continue
            if view.every_way:
                seen.clear()
            todo: list[_PartWay] = [((), (), start, False)]
            while todo:
                events, marks, stack, has_read = way = todo.pop()
                if not has_read and not stack.first & leads_on:
                    alike &= ~stack.first
                    continue
                key = threads.slots[number], events, stack, has_read
                earlier = seen.setdefault(key, [])
                if len(earlier) == most or marks in earlier:
                    continue
                earlier.append(marks)
                if len(events) > _MAX_EVENTS or len(seen) > 10 * _MAX_THREADS:
                    raise _NeedsSearch
                if has_read:
                    found.append(_Way(number, events, marks, stack))
                elif not stack.below and stack.first & self._spilled_bit:
                    return None, 0
                else:
                    alike &= self._follow(way, mask, view, todo)
        return found, alike

    def _follow(
        self, way: _PartWay, mask: int, view: _View, todo: list[_PartWay]
    ) -> int:
        """Add the ways through the top of the stack. Returns the classes that act alike."""
        events, marks, stack, _ = way
        marks += (None,) * stack.closes
        if not (stack.item and stack.below):
            todo.append((events, marks, _MATCHED, True))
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
            todo.append((passed, marks + more, after, bool(classes & mask)))
        return alike

    def answered(
        self, threads: _SlottedThreads, fork: _Fork, answers: tuple[Any, ...]
    ) -> _TreeStep:
        """Work out and store the step that a fork takes, given the contexts' answers."""
        new_slots = dict(zip(fork.questions, answers, strict=False))
        in_gaps = answers[len(fork.questions) :]
        ways: list[tuple[_Way, int]] = []
        for number, slot in enumerate(threads.slots if in_gaps else ()):
            standing = _Way(number, (), (), threads.stacks[number])
            ways += [(standing, new) for new in in_gaps[slot]]
        for way in fork.ways:
            new = new_slots[threads.slots[way.thread], way.events]
            if new >= 0:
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
                arrivals.setdefault((stack, slot), []).append((number, marks[::-1]))
        histories, origins = _numbered_histories(threads, list(arrivals.values()))
        stacks, slots = zip(*arrivals, strict=True)
        stacks, charge, spilled = self._settled(stacks, view)
        after = self._state(stacks, histories, view, slots)
        return _TreeStep(after, origins, charge, spilled)


def _is_foreseen(events: _Events) -> bool:
    """Whether the events leave an open measured stretch. A run stops there in any case."""
    for event in events:
        if event.measured:
            return event.measured < 0
    return False
