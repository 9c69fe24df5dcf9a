"""The general way to a tree: depth first, in order of preference, each call made once."""

from __future__ import annotations

from typing import NamedTuple

from .alphabet import _Text
from .automaton import _Automaton
from .derivations import _Derivation, _Ranking, _rival
from .errors import _Budget
from .frames import _ALL_UNKNOWNS, _NO_UNKNOWNS
from .items import _Item
from .options import _Options
from .rules import _END, _Rule

_STEPS_PER_TASK = 40  # for its time, and for the memory that it leaves in use


class _Option(NamedTuple):
    rank: int
    callee: _Rule | None
    then: _Item | None  # None ends the rule
    classes: int = 0  # those that it reads


class _Invocation:
    """A rule called at one offset."""

    __slots__ = ("below", "callers", "height", "is_done", "results")

    def __init__(self, tasks: list[_Task]) -> None:
        self.callers: list[_Task] = []
        self.results: list[tuple[int, _Derivation]] = []  # each with its end
        self.height, self.below = len(tasks), tasks[-1] if tasks else None
        self.is_done = False

    def has_options_left(self, tasks: list[_Task]) -> bool:
        """Whether any task that this call put on the stack is still there."""
        if self.is_done or len(tasks) < self.height:
            return False
        return not self.height or tasks[self.height - 1] is self.below


class _Task:
    """An option to take at an offset; for a call that has ended, with its derivation."""

    __slots__ = ("before", "inner", "invocation", "offset", "option")

    def __init__(
        self,
        option: _Option,
        invocation: _Invocation,
        before: _Derivation,
        offset: int,
        inner: _Derivation | None = None,
    ) -> None:
        self.option, self.invocation, self.before = option, invocation, before
        self.offset, self.inner = offset, inner


_Point = tuple[_Item | None, _Invocation, int]


class _Search:
    """One search of one text, which the rule is known to accept.

    The first derivation is the preferred one, unless an invocation is needed again while
    it has options left, as in left recursion. Then, or for `every_way`, the search goes
    on to find all of them.
    """

    def __init__(
        self,
        automaton: _Automaton,
        options: _Options,
        text: _Text,
        budget: _Budget,
        *,
        lenient: bool = False,
        every_way: bool = False,
    ) -> None:
        self.automaton, self.options, self.budget = automaton, options, budget
        self.lenient, self.every_way = lenient, every_way
        alphabet = automaton.grammar.alphabet
        self.classes = [*alphabet.classify(text), alphabet.size]
        self.end = len(text)
        self.always_viable = 0  # the classes of events, which read no character
        self.is_exhaustive = every_way
        self.root: _Invocation | None = None
        self.tasks: list[_Task] = []
        self.invocations: dict[tuple[_Rule, int], _Invocation] = {}
        self.reached: dict[_Point, _Derivation] = {}
        self.viable: dict[tuple[_Item, int], list[_Option]] = {}

    def preferred(self, rule: _Rule) -> _Derivation:
        found = self._first(rule)
        return _Ranking(self.budget).best(found) if self.is_exhaustive else found

    def two(self, rule: _Rule) -> tuple[_Derivation, _Derivation] | None:
        """Derivations with different trees. Needs `every_way`."""
        found = self._first(rule)
        other = _rival(found, self.budget)
        return (found, other) if other else None

    def _first(self, rule: _Rule) -> _Derivation:
        goal = None, self._invoke(rule, 0, None), self.end
        while self.tasks and (self.is_exhaustive or goal not in self.reached):
            self._take(self.tasks.pop())
        self.tasks.clear()
        found = self.reached[goal]
        self.reached.clear()
        self.invocations.clear()
        return found

    def _take(self, task: _Task) -> None:
        rank, callee, then, classes = task.option
        offset, inner = task.offset, task.inner
        if classes:
            self._read(task)
        elif inner or not callee:
            way = _Derivation(task.before, rank, 0, callee, inner)
            self._reach(then, task.invocation, offset, way)
        elif then and then.place == _END and not self.every_way:
            # A tail call is part of its caller, which keeps right recursion linear.
            way = _Derivation(task.before, rank, 0, callee)
            self._reach(_Item(callee), task.invocation, offset, way)
        elif known := self.invocations.get((callee, offset)):
            self.is_exhaustive |= known.has_options_left(self.tasks)
            known.callers.append(task)
            for end, result in reversed(known.results):
                self._resume(task, end, result)
        else:
            self._invoke(callee, offset, task)

    def _read(self, task: _Task) -> None:
        way = _Derivation(task.before, task.option.rank, 1)
        self._reach(task.option.then, task.invocation, task.offset + 1, way)

    def _invoke(self, rule: _Rule, offset: int, caller: _Task | None) -> _Invocation:
        invocation = self.invocations[rule, offset] = _Invocation(self.tasks)
        if caller:
            invocation.callers.append(caller)
        else:
            self.root = invocation
        self._reach(_Item(rule), invocation, offset, _Derivation())
        return invocation

    def _reach(
        self, item: _Item | None, invocation: _Invocation, offset: int, way: _Derivation
    ) -> None:
        """Come to an item, or with None to the end of the invocation's rule."""
        if not self._is_first((item, invocation, offset), way):
            return
        if item:
            options = self._viable(item, self.classes[offset])
            self.budget.spend(_STEPS_PER_TASK * len(options))
            for option in options:
                self.tasks.append(_Task(option, invocation, way, offset))
        else:
            invocation.results.append((offset, way))
            invocation.is_done |= len(self.tasks) == invocation.height
            for caller in invocation.callers:
                self._resume(caller, offset, way)

    def _is_first(self, point: _Point, way: _Derivation) -> bool:
        """Note a way to a point. A later way becomes a rival of the first."""
        first = self.reached.setdefault(point, way)
        if first is not way:
            first.rivals = first.rivals or []
            first.rivals.append(way)
        return first is way

    def _resume(self, caller: _Task, end: int, inner: _Derivation) -> None:
        self.budget.spend(_STEPS_PER_TASK)
        option = caller.option
        if end != caller.offset and option.then and option.then.idle:
            option = option._replace(then=option.then.after_reading())
        self.tasks.append(_Task(option, caller.invocation, caller.before, end, inner))

    def _viable(self, item: _Item, cls: int) -> list[_Option]:
        """The options that can go on before this class, the preferred one last."""
        if (options := self.viable.get((item, cls))) is not None:
            return options
        allowed, options = _ALL_UNKNOWNS if self.lenient else _NO_UNKNOWNS, []
        viable = 1 << cls | self.always_viable
        for rank, move in enumerate(self.options.at(item, self.lenient)):
            if move.callee:
                start = self.automaton.states.frames.goal(move.callee, allowed).start
                if start.ends or start.first & viable:
                    options.append(_Option(rank, move.callee, move.then))
            elif not move.classes:
                options.append(_Option(rank, None, None))
            elif move.classes & viable:
                options.append(_Option(rank, None, move.then, move.classes))
        options.reverse()
        self.viable[item, cls] = options
        return options
