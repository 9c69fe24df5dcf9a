"""Frames: the places that a called rule may have reached, apart from its caller."""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from .alphabet import _classes_in
from .cache import _Cache
from .items import _Frontier, _InUnknown, _Item, _Items, _Unknown
from .rules import _END, _Grammar, _Rule

# The unknowns that a run lets stand for any text. The others stand for none.
_Allowed = frozenset[_Unknown] | None
_NO_UNKNOWNS: _Allowed = frozenset()
_ALL_UNKNOWNS: _Allowed = None

# What a frame is charged, in steps, so that `max_steps` bounds time and memory.
_FREE_COUNTERS = 16
_STEPS_PER_COUNTER = 24
_HIGH_COUNT = 10_000  # each round makes a frame, so rounds beyond this are charged
_STEPS_AT_HIGH_COUNT = 480

_MANY_EDGES = 256  # a frame with more gets an index
_FEW_CLASSES = 8  # an edge with no more is listed in the index under each


class _Goal:
    """A called rule, together with the rules that it calls before reading anything.

    The inner rules need no stack: when one of them ends, `callers` says where to go on. This takes
    care of left recursion, and of long chains of operator rules.
    """

    __slots__ = ("allowed", "callers", "rule", "start")
    start: _Frame

    def __init__(self, rule: _Rule, allowed: _Allowed) -> None:
        self.rule, self.allowed = rule, allowed
        self.callers: dict[_Rule, list[_Item]] = {}

    def allows(self, unknown: _Unknown) -> bool:
        return self.allowed is None or unknown in self.allowed


class _Edge(NamedTuple):
    """A way to take a character of `classes`: by itself, or as the first of a call."""

    classes: int
    callee: _Goal | None
    then: _Item
    goal: _Goal  # the goal that `then` belongs to


class _Frame:
    """The ways in which a goal can go on, and whether it can end here."""

    __slots__ = ("edges", "ends", "first", "outcomes", "weight")

    def __init__(self, edges: frozenset[_Edge], ends: bool) -> None:
        self.edges, self.ends = edges, ends
        self.outcomes: dict[int, _Outcome] = {}  # by class
        self.first = 0  # the classes that it can take
        counts: list[int] = []
        for edge in edges:
            self.first |= edge.classes
            if edge.then.counters:
                counts += [counter.done for counter in edge.then.counters]
        # The steps to charge for it. Only counters make frames grow, or multiply, with
        # the input.
        self.weight = 1
        if counts:
            self.weight += _STEPS_PER_COUNTER * max(len(counts) - _FREE_COUNTERS, 0)
            self.weight += _STEPS_AT_HIGH_COUNT if max(counts) > _HIGH_COUNT else 0

    def unknowns(self) -> Iterable[_Unknown]:
        """The unknowns that could take the next character."""
        for edge in self.edges:
            if edge.callee:
                yield from edge.callee.start.unknowns()
            elif isinstance(edge.then.place, _InUnknown):
                yield edge.then.place.unknown


class _Outcome(NamedTuple):
    """What becomes of a frame on a character."""

    alike: int  # the classes for which this is the outcome
    onward: _Frame | None
    calls: list[tuple[_Frame, _Frame]]  # a callee's frame, and its caller's


class _EdgeIndex:
    """The edges of a wide frame by class, so that a new step need not look at them all."""

    def __init__(self, edges: Iterable[_Edge]) -> None:
        self.by_class: dict[int, list[_Edge]] = {}
        self.listed = 0  # the classes in `by_class`
        self.broad: list[_Edge] = []  # the edges that take too many classes to list
        for edge in edges:
            if edge.classes.bit_count() > _FEW_CLASSES:
                self.broad.append(edge)
                continue
            self.listed |= edge.classes
            for cls in _classes_in(edge.classes):
                self.by_class.setdefault(cls, []).append(edge)


_DONE = _Frame(frozenset(), True)


class _Frames:
    """Makes each frame once, and works out each of its outcomes once for all callers."""

    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        self.cache, self.items = cache, _Items(grammar, cache)
        self._closures: dict[tuple[_Item, _Goal], _Frame] = cache.table()
        self._unions: dict[tuple[_Frame, _Frame], _Frame] = cache.table()
        self._differences: dict[tuple[_Frame, _Frame], _Frame] = cache.table()
        self._indexes: dict[_Frame, _EdgeIndex] = cache.table()
        self._loops: dict[_Frame, bool] = cache.table()
        self._frames: dict[object, _Frame] = cache.table(lambda f: f.outcomes.clear())
        self._goals: dict[tuple[_Rule, _Allowed], _Goal] = cache.table(self._keep_goal)

    def _keep_goal(self, goal: _Goal) -> None:
        """Put a goal back after the cache was dropped.

        Edges are equal only if they have the same goal object. An open `Matcher` still has
        old edges, and would keep each derivation twice if new ones differed from them. The
        goals that allow only some unknowns serve a single call, so they may go.
        """
        if not goal.allowed:
            self._goals[goal.rule, goal.allowed] = goal
            self._frames[goal.start.edges, goal.start.ends] = goal.start

    def goal(self, rule: _Rule, allowed: _Allowed) -> _Goal:
        if goal := self._goals.get((rule, allowed)):
            return goal
        goal = _Goal(rule, allowed)
        goal.start = self._opening(goal)
        return self.cache.keep(self._goals, (rule, allowed), goal, len(goal.callers))

    def _opening(self, goal: _Goal) -> _Frame:
        """All that a goal can do before it has read anything. Fills in its `callers`."""
        items, edges = self.items, []
        waiting: dict[_Rule, list[_Item]] = {}
        ended: set[_Rule] = set()
        todo, seen = [_Item(goal.rule)], set()
        while todo:
            if (item := todo.pop()) in seen:
                continue
            seen.add(item)
            if item.place == _END:
                ended.add(item.rule)
                todo += waiting.get(item.rule, ())
                continue
            for move in items.moves(item):
                then, callee = move.then, move.callee
                if move.classes:
                    edges.append(_Edge(move.classes, None, then, goal))
                elif callee:
                    goal.callers.setdefault(callee, []).append(then.after_reading())
                    waiting.setdefault(callee, []).append(then)
                    todo.append(then if callee in ended else _Item(callee))
                elif not move.unknown or goal.allows(move.unknown):
                    todo.append(then)
        return self._frame(frozenset(edges), goal.rule in ended)

    def _closure(self, start: _Item, goal: _Goal) -> _Frame:
        """All that can follow an item, once its goal has read something."""
        if (resumed := _resumed(start, goal)) is not start:
            frame = self._closures.get((resumed, goal)) or self._closure(resumed, goal)
            return self.cache.keep(self._closures, (start, goal), frame)
        items, edges, ends = self.items, [], False
        todo, seen = [start], set()
        while todo:
            if (item := todo.pop()) in seen:
                continue
            seen.add(item)
            if item.place == _END:
                ends = ends or item.rule is goal.rule
                todo += goal.callers.get(item.rule, ())
                continue
            for move in items.moves(item):
                then = move.then
                if move.classes:
                    edges.append(_Edge(move.classes, None, then, goal))
                elif move.callee:
                    callee = self.goal(move.callee, goal.allowed)
                    if first := callee.start.first:
                        edges.append(_Edge(first, callee, then.after_reading(), goal))
                    if callee.start.ends:
                        todo.append(then)
                elif not move.unknown or goal.allows(move.unknown):
                    todo.append(then)
        frame = self._frame(frozenset(edges), ends)
        return self.cache.keep(self._closures, (start, goal), frame)

    def _frame(self, edges: frozenset[_Edge], ends: bool) -> _Frame:
        if ends and not edges:
            return _DONE
        if frame := self._frames.get((edges, ends)):
            return frame
        counted = [edge for edge in edges if edge.then.counters]
        covered = _covered(counted) if len(counted) > 1 else None
        frame = self._frame(edges - covered, ends) if covered else _Frame(edges, ends)
        return self.cache.keep(self._frames, (edges, ends), frame, 4 + 2 * len(edges))

    def _after(self, edges: list[_Edge]) -> _Frame:
        """The frame that follows when these edges have been taken."""
        frames = [
            self._closures.get((then, goal)) or self._closure(then, goal)
            for _, _, then, goal in edges
        ]
        if len(frames) == 1:
            return frames[0]
        union = frames[0].edges.union(*[frame.edges for frame in frames])
        return self._frame(union, any(frame.ends for frame in frames))

    def union(self, a: _Frame, b: _Frame) -> _Frame:
        if a is b:
            return b
        return self._unions.get((a, b)) or self.cache.keep(
            self._unions, (a, b), self._frame(a.edges | b.edges, a.ends or b.ends)
        )

    def difference(self, a: _Frame, b: _Frame) -> _Frame:
        """`a` without the edges of `b`. It ends if `a` does."""
        return self._differences.get((a, b)) or self.cache.keep(
            self._differences, (a, b), self._frame(a.edges - b.edges, a.ends)
        )

    def is_loop(self, frame: _Frame) -> bool:
        """Whether the frame can start again wherever it can end, as `*R` can."""
        if (known := self._loops.get(frame)) is not None:
            return known
        return self.cache.keep(self._loops, frame, self._restarts(frame))

    def _restarts(self, frame: _Frame) -> bool:
        """Follow every edge; each frame that can end must have the first one's edges."""
        todo, seen = list(frame.edges), set(frame.edges)
        for edge in todo:
            if edge.then.counters:
                return False
            after = self._after([edge])
            onward = after.edges
            if after.ends and not onward >= frame.edges:
                if not edge.callee:
                    return False
                onward |= edge.callee.start.edges  # then it is up to the callee
            todo += onward - seen
            seen |= onward
        return True

    def outcome(self, frame: _Frame, cls: int) -> _Outcome:
        find = self._by_index if len(frame.edges) > _MANY_EDGES else self._by_scan
        return self.cache.keep(frame.outcomes, cls, find(frame, cls))

    def _by_scan(self, frame: _Frame, cls: int) -> _Outcome:
        for known in tuple(frame.outcomes.values()):
            if known.alike >> cls & 1:
                return known
        return self._new_outcome(frame.edges, cls, -1)

    def _by_index(self, frame: _Frame, cls: int) -> _Outcome:
        index = self._indexes.get(frame) or self.cache.keep(
            self._indexes, frame, _EdgeIndex(frame.edges), len(frame.edges)
        )
        if listed := index.by_class.get(cls):
            return self._new_outcome(listed + index.broad, cls, 1 << cls)
        return self._new_outcome(index.broad, cls, ~index.listed)

    def _new_outcome(self, edges: Iterable[_Edge], cls: int, alike: int) -> _Outcome:
        """`alike` has the classes for which no edge outside `edges` makes a difference."""
        bit = 1 << cls
        taken: list[_Edge] = []
        entered: dict[_Frame, list[_Edge]] = {}
        for edge in edges:
            if not edge.classes & bit:
                alike &= ~edge.classes
            elif not edge.callee:
                alike &= edge.classes
                taken.append(edge)
            else:
                start = edge.callee.start
                inner = start.outcomes.get(cls) or self.outcome(start, cls)
                alike &= inner.alike
                if inner.onward is _DONE:
                    taken.append(edge)
                elif inner.onward:
                    entered.setdefault(inner.onward, []).append(edge)
        onward, calls = self._after(taken) if taken else None, []
        for callee, calling in entered.items():
            waiting = self._after(calling)
            if waiting is _DONE:  # a tail call needs no stack
                onward = self.union(onward, callee) if onward else callee
            else:
                calls.append((callee, waiting))
        return _Outcome(alike, onward, calls)


def _resumed(item: _Item, goal: _Goal) -> _Item:
    """Pass the ends of rules that have one caller. All the branches of a wide alternation
    then come to the same item, and share its closure.
    """
    while item.place == _END and item.rule is not goal.rule:
        callers = goal.callers.get(item.rule, ())
        if len(callers) != 1:
            break
        (item,) = callers
    return item


def _covered(edges: list[_Edge]) -> set[_Edge]:
    """The edges that can be dropped, because another is the same with better counts."""
    frontier = _Frontier()
    rated = [(*edge.then.shape_and_costs(), edge) for edge in edges]
    return {
        edge
        for shape, costs, edge in sorted(rated, key=itemgetter(1))
        if not frontier.admits((shape, edge.classes, edge.callee, edge.goal), costs)
    }
