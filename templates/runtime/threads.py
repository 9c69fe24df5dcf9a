"""Threads: all live derivations in order of preference, as an automaton for trees."""

from __future__ import annotations

from typing import Any, NamedTuple

from .automaton import _Automaton
from .items import _Frontier, _Item
from .options import _Options
from .paths import _Marks, _NeedsSearch, _Paths, _Push, _View
from .rules import _Rule
from .stacks import _part_to_spill, _Stack, _Stacks

_MAX_THREADS = 2000
_FREE_THREADS = 256  # a step is charged for those beyond this
_STEPS_PER_THREAD = 8
_MAX_PLAIN_DEPTH = 100  # a step to a deeper stack that cannot be spilled is charged
_UNSPILLED_STEPS = 100

_MATCHED = _Stack(0, None, None, 0)  # the one thread after the end of the text
_NO_STEP: list[Any] = []

# A thread's history is all the marks that it has passed. Threads with the same history
# share its number, so a step that passes no mark seldom has anything to record.
#
# An origin is the number of a history before a step, and the marks that the step adds to
# it, last one first. It is a bare tuple for speed.
_Origin = tuple[int, _Marks]
# For each history after a step, its origins, the preferred one first. None if each history
# keeps its number and gets no mark.
_Origins = list[list[_Origin]] | None
# For each class, the pair (next row, origins); then the `_Threads`. Where a step is slow
# or not yet learned, the pair is this same row and an empty list.
_TreeRow = list[Any]


class _Threads:
    """A state: a stack and a history for each derivation, the preferred one first."""

    __slots__ = ("histories", "restored", "row", "slow_steps", "stacks", "view")

    def __init__(
        self,
        stacks: tuple[_Stack, ...],
        histories: tuple[int, ...],
        view: _View,
        width: int,
    ) -> None:
        self.stacks, self.histories, self.view = stacks, histories, view
        self.row: _TreeRow = []
        self.row += [*[(self.row, _NO_STEP)] * width, self]
        self.slow_steps: dict[int, _TreeStep] = {}
        self.restored: dict[_Stack, _Threads] = {}

    def unlink(self) -> None:
        self.row[:-1] = [(self.row, _NO_STEP)] * (len(self.row) - 1)
        self.slow_steps.clear()
        self.restored.clear()


class _TreeStep(NamedTuple):
    after: _Threads | None  # None if the spilled stack has to be put back first
    origins: _Origins = None
    charge: int = 0
    spilled: _Stack | None = None


class _TreeAutomaton:
    """Learns the steps between states of threads, and keeps them in the shared cache."""

    def __init__(self, automaton: _Automaton) -> None:
        self.automaton, self.cache = automaton, automaton.cache
        self.alphabet = automaton.grammar.alphabet
        self.end_of_text = self.alphabet.size  # a class of its own
        self.options = _Options(automaton.grammar, self.cache)
        self.paths = _Paths(self.options)
        self.stacks = _Stacks(self.paths)
        self._starts: dict[tuple[_Rule, _View], _Threads] = self.cache.table()
        self._states: dict[object, Any] = self.cache.table(lambda each: each.unlink())

    def start(self, rule: _Rule, view: _View) -> _Threads:
        if threads := self._starts.get((rule, view)):
            return threads
        bottom = self.stacks.bottom(1 << self.end_of_text, view)
        stack = self.stacks.pushed(bottom, [_Push(0, _Item(rule))], view)
        threads = self._state((stack,), (0,), view)
        return self.cache.keep(self._starts, (rule, view), threads)

    def _state(
        self, stacks: tuple[_Stack, ...], histories: tuple[int, ...], view: _View
    ) -> _Threads:
        key = stacks, histories
        threads: _Threads = self._states.get(key) or self.cache.keep(
            self._states,
            key,
            _Threads(stacks, histories, view, self.alphabet.size),
            2 * len(stacks) + self.alphabet.size // 8,
        )
        return threads

    def restored(self, threads: _Threads, spilled: _Stack) -> _Threads:
        """The threads with their spilled part put back."""
        if known := threads.restored.get(spilled):
            return known
        view = threads.view
        stacks = [self.stacks.moved(s, None, spilled, view) for s in threads.stacks]
        whole = self._with_stacks(threads, tuple(stacks))
        return self.cache.keep(threads.restored, spilled, whole)

    def _with_stacks(self, threads: Any, stacks: tuple[_Stack, ...]) -> _Threads:
        return self._state(stacks, threads.histories, threads.view)

    def learn(self, threads: _Threads, cls: int) -> _TreeStep:
        """Work out a step and store it: in the row, unless it is a slow one."""
        if self.cache.size > self.cache.limit:
            self.cache.clear()
        arrivals, alike = self._arrivals(threads, cls)
        if arrivals is None:
            return self.cache.keep(threads.slow_steps, cls, _TreeStep(None))
        if len(arrivals) > 1 and not threads.view.every_way:
            # A thread can never be preferred if an earlier one can do all that it can.
            admits = _Frontier().admits
            arrivals = {
                s: ways for s, ways in arrivals.items() if admits(s.shape, s.costs)
            }
        histories, origins = _numbered_histories(threads, list(arrivals.values()))
        stacks, charge, spilled = self._settled(tuple(arrivals), threads.view)
        after = self._state(stacks, histories, threads.view)
        step = _TreeStep(after, origins, charge, spilled)
        if stacks and cls != self.end_of_text:
            self._store(threads, step, alike | 1 << cls)
        return self.cache.keep(threads.slow_steps, cls, step, 4 * len(stacks))

    def _settled(
        self, stacks: tuple[_Stack, ...], view: _View
    ) -> tuple[tuple[_Stack, ...], int, _Stack | None]:
        """The stacks without their spilled part, the steps to charge, and that part."""
        if len(stacks) > _MAX_THREADS:
            raise _NeedsSearch
        charge = _STEPS_PER_THREAD * max(len(stacks) - _FREE_THREADS, 0)
        if spilled := _part_to_spill(stacks) if stacks else None:
            bottom = self.stacks.bottom(spilled.first | self._spilled_bit, view)
            stacks = tuple(self.stacks.moved(s, spilled, bottom, view) for s in stacks)
        elif any(
            s.depth > _MAX_PLAIN_DEPTH or s.closes > _MAX_PLAIN_DEPTH for s in stacks
        ):
            charge += _UNSPILLED_STEPS
        return stacks, charge, spilled

    def _store(self, threads: _Threads, step: _TreeStep, classes: int) -> bool:
        """Put a step in the row. False if it is a slow one, which a row cannot hold."""
        if not step.after or step.charge or step.spilled:
            return False
        row, entry = threads.row, (step.after.row, step.origins)
        for cls in self.automaton.members(classes):
            row[cls] = entry
        return True

    @property
    def _spilled_bit(self) -> int:
        """In the `first` of a bottom, it tells a spilled stack from the real bottom."""
        return 2 << self.end_of_text

    def _arrivals(
        self, threads: _Threads, cls: int
    ) -> tuple[dict[_Stack, list[_Origin]] | None, int]:
        """The stacks after a character, and the classes that lead to the same stacks.

        Each stack comes with the threads that lead to it, and their marks. The stacks are
        None if the spilled part has to be put back first.
        """
        view, most, bit, alike = threads.view, threads.view.ways, 1 << cls, -1
        arrivals: dict[_Stack, list[_Origin]] = {}
        seen: dict[tuple[_Stack, bool], list[_Marks]] = {}
        for number, start in enumerate(threads.stacks):
            if view.every_way:
                seen.clear()
            todo: list[tuple[_Stack, bool, _Marks]] = [(start, False, ())]
            while todo:
                stack, has_read, marks = todo.pop()
                if not has_read and not stack.first & bit:
                    alike &= ~stack.first
                    continue
                ways = seen.setdefault((stack, has_read), [])
                if len(ways) == most or marks in ways:
                    continue
                ways.append(marks)
                if has_read:
                    arrivals.setdefault(stack, []).append((number, marks[::-1]))
                    continue
                if not stack.below and stack.first & self._spilled_bit:
                    return None, 0
                marks += (None,) * stack.closes
                if not (stack.item and stack.below):
                    todo.append((_MATCHED, True, marks))
                    alike = 0
                    continue
                for classes, more, pushes in reversed(self.paths.at(stack.item, view)):
                    if not classes:
                        todo.append((stack.below, False, marks + more))
                    elif classes & bit:
                        alike &= classes
                        after = self.stacks.pushed(stack.below, pushes, view)
                        todo.append((after, True, marks + more))
                    else:
                        alike &= ~classes
        return arrivals, alike


def _numbered_histories(
    threads: _Threads, arrivals: list[list[_Origin]]
) -> tuple[tuple[int, ...], _Origins]:
    """The history of each thread after a step, and the origins of those histories.

    `arrivals` has the old threads that lead to each new one, with their marks. When
    rival trees are wanted, each thread has a history of its own.
    """
    if threads.view.every_way:
        histories, origins = tuple(range(len(arrivals))), arrivals
    else:
        numbers: dict[_Origin, int] = {}
        old = threads.histories
        sources = [(old[thread], marks) for ((thread, marks),) in arrivals]
        histories = tuple([numbers.setdefault(each, len(numbers)) for each in sources])
        origins = [[source] for source in numbers]
    is_quiet = all(ways == [(number, ())] for number, ways in enumerate(origins))
    return histories, None if is_quiet else origins
