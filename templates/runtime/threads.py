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
_FREE_THREADS = 64  # a step is charged for those beyond this
_STEPS_PER_THREAD = 8
_UNSPILLED_STEPS = 100  # for the memory of deep stacks that cannot be spilled

_MATCHED = _Stack(0, None, None, 0)  # the one thread after the end of the text


class _Origin(NamedTuple):
    """Which thread of the step before a thread came from, and the marks on the way."""

    thread: int
    marks: _Marks  # the last one first, as they are read backwards


# For each thread after a step, its origins, the preferred one first. None if each thread
# keeps its number and passes no mark.
_Origins = list[list[_Origin]] | None
# For each class and for the end of the text, (next row, origins), or None if the step is
# not learned or is a slow one; then the `_Threads`. Bare for speed, as `_Row` is.
_TreeRow = list[Any]


class _Threads:
    """A state: a stack for each derivation, the preferred one first."""

    __slots__ = ("loops", "restored", "row", "slow_steps", "stacks", "view")

    def __init__(self, stacks: tuple[_Stack, ...], view: _View, width: int) -> None:
        self.stacks, self.view = stacks, view
        self.row: _TreeRow = [*[None] * width, self]
        self.loops = b""  # classes that are known to change nothing and pass no mark
        self.slow_steps: dict[int, _TreeStep] = {}
        self.restored: dict[_Stack, _Threads] = {}

    def unlink(self) -> None:
        self.row[:-1] = [None] * (len(self.row) - 1)
        self.slow_steps.clear()
        self.restored.clear()


class _TreeStep(NamedTuple):
    after: _Threads | None  # None if the spilled stack has to be put back first
    origins: _Origins = None
    charge: int = 0
    spilled: _Stack | None = None


class _TreeAutomaton:
    """Its tables are part of the automaton's cache."""

    def __init__(self, automaton: _Automaton) -> None:
        self.automaton, self.cache = automaton, automaton.cache
        self.alphabet = automaton.grammar.alphabet
        self.end_of_text = self.alphabet.size  # a class of its own
        self.options = _Options(automaton.grammar, self.cache)
        self.paths = _Paths(self.options)
        self.stacks = _Stacks(self.paths)
        self._starts: dict[tuple[_Rule, _View], _Threads] = self.cache.table()
        self._states: dict[tuple[_Stack, ...], _Threads] = self.cache.table(
            _Threads.unlink
        )

    def start(self, rule: _Rule, view: _View) -> _Threads:
        if threads := self._starts.get((rule, view)):
            return threads
        bottom = self.stacks.bottom(1 << self.end_of_text, view)
        stack = self.stacks.pushed(bottom, [_Push(0, _Item(rule))], view)
        return self.cache.keep(self._starts, (rule, view), self._state((stack,), view))

    def _state(self, stacks: tuple[_Stack, ...], view: _View) -> _Threads:
        if threads := self._states.get(stacks):
            return threads
        threads = _Threads(stacks, view, self.end_of_text + 1)
        parts = len(stacks) + len(threads.row) // 8
        return self.cache.keep(self._states, stacks, threads, parts)

    def restored(self, threads: _Threads, spilled: _Stack) -> _Threads:
        """The threads with their spilled part put back."""
        view = threads.view
        stacks = [self.stacks.moved(s, None, spilled, view) for s in threads.stacks]
        return self.cache.keep(threads.restored, spilled, self._state((*stacks,), view))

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
        view = threads.view
        stacks, step = self._settled(tuple(arrivals), list(arrivals.values()), view)
        step = step._replace(after=self._state(stacks, view))
        members = self.automaton.members(alike) if alike >> cls & 1 else []
        self._store(threads, step, [cls, *members])
        return self.cache.keep(threads.slow_steps, cls, step, 4 * len(stacks))

    def _settled(
        self, stacks: tuple[_Stack, ...], origins: list[list[_Origin]], view: _View
    ) -> tuple[tuple[_Stack, ...], _TreeStep]:
        """The stacks without what is spilled, and all of the step but its state."""
        if not 0 < len(stacks) <= _MAX_THREADS:
            raise _NeedsSearch
        is_quiet = all(ways == [(n, ())] for n, ways in enumerate(origins))
        charge = _STEPS_PER_THREAD * max(len(stacks) - _FREE_THREADS, 0)
        if spilled := _part_to_spill(stacks):
            bottom = self.stacks.bottom(spilled.first | self._spilled_bit, view)
            stacks = tuple(self.stacks.moved(s, spilled, bottom, view) for s in stacks)
        elif any(max(stack.depth, stack.closes) > 100 for stack in stacks):
            charge += _UNSPILLED_STEPS
        return stacks, _TreeStep(None, None if is_quiet else origins, charge, spilled)

    def _store(self, threads: _Threads, step: _TreeStep, classes: list[int]) -> None:
        """Put a step in the row, unless it is a slow one."""
        if step.after and not step.charge and not step.spilled:
            entry = step.after.row, step.origins
            for cls in classes:
                threads.row[cls] = entry
            if (
                step.after is threads
                and not step.origins
                and max(classes, default=0) < 256
            ):
                threads.loops += bytes(classes)

    @property
    def _spilled_bit(self) -> int:
        """In the `first` of a bottom, it tells a spilled stack from the real bottom."""
        return 2 << self.end_of_text

    def _arrivals(
        self, threads: _Threads, cls: int
    ) -> tuple[dict[_Stack, list[_Origin]] | None, int]:
        """The stacks after a character, with their origins; and the classes that act alike.

        There are none yet if a thread goes on in the spilled stack.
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
                    arrivals.setdefault(stack, []).append(_Origin(number, marks[::-1]))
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
