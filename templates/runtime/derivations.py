"""Derivations, as a search leaves them: how to compare them, and to lay one out."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .errors import _Budget
from .nodes import _CELLS, _SIZE, _STEPS_PER_NODE, _Label, _Table
from .rules import _Rule


class _Derivation:
    """The options taken within one call, as a linked list with the newest first.

    An option `reads` characters, calls `callee`, or with neither ends the rule. A call's
    own derivation is `inner`; that of a tail call may follow in the same list instead.
    """

    __slots__ = ("before", "callee", "inner", "length", "rank", "reads", "rivals")

    def __init__(
        self,
        before: _Derivation | None = None,
        rank: float = 0,
        reads: int = 0,
        callee: _Rule | None = None,
        inner: _Derivation | None = None,
    ) -> None:
        self.before, self.reads, self.callee, self.inner = before, reads, callee, inner
        self.rank = rank  # among the options that there were; lower is preferred
        self.length: int = before.length + 1 if before else 0
        self.rivals: list[_Derivation] | None = None  # later ways to the same point

    def ways(self) -> list[_Derivation]:
        return [self, *(self.rivals or ())]

    def remade(
        self, before: _Derivation | None, inner: _Derivation | None
    ) -> _Derivation:
        return _Derivation(before, self.rank, self.reads, self.callee, inner)


def _since_parting(
    a: _Derivation, b: _Derivation, budget: _Budget
) -> tuple[list[_Derivation], list[_Derivation]]:
    """The options that `a` and `b` each took after their common start, newest first."""
    ours, theirs = [], []
    while a is not b:
        if a.length >= b.length and a.before:
            ours.append(a)
            a = a.before
        elif b.before:
            theirs.append(b)
            b = b.before
        else:
            break
    budget.spend(1 + len(ours) + len(theirs))
    return ours, theirs


class _Ranking:
    """Of two derivations, the better takes the earlier option where they first differ."""

    def __init__(self, budget: _Budget) -> None:
        self.budget = budget
        self._compared: dict[tuple[_Derivation, _Derivation], bool] = {}
        # The best way to each point, or None while that is being worked out.
        self._best: dict[_Derivation, _Derivation | None] = {}

    def best(self, found: _Derivation) -> _Derivation:
        """The best derivation that `found` and the rivals of its parts make up."""
        todo = [(found, False)]
        while todo:
            point, is_ready = todo.pop()
            if is_ready:
                self._best[point] = self._best_way(point) or point
            elif not point.before:  # a rival of the start can only be a cycle
                self._best[point] = point
            elif point not in self._best:
                self._best[point] = None
                todo.append((point, True))
                for way in point.ways():
                    todo += [(part, False) for part in (way.before, way.inner) if part]
        return self._best[found] or found

    def _best_way(self, point: _Derivation) -> _Derivation | None:
        """The best way to a point. A way through an unsettled point is a cycle, so skip it."""
        choice = None
        for way in point.ways():
            before = way.before and self._best[way.before]
            inner = way.inner and self._best[way.inner]
            if before and (inner or not way.inner):
                way = way.remade(before, inner)
                if not choice or self._is_better(way, choice):
                    choice = way
        return choice

    def _is_better(self, a: _Derivation, b: _Derivation) -> bool:
        ours, theirs = _since_parting(a, b, self.budget)
        pairs, answer = [], None
        while answer is None:
            if not ours or not theirs:
                answer = bool(theirs)
                break
            a, b = ours[-1], theirs[-1]
            if a.rank != b.rank or not a.inner or not b.inner:
                answer = a.rank < b.rank
            elif (answer := self._compared.get((a.inner, b.inner))) is None:
                pairs.append((a.inner, b.inner))
                self.budget.spend(_STEPS_PER_NODE)
                ours, theirs = _since_parting(a.inner, b.inner, self.budget)
        self._compared.update(dict.fromkeys(pairs, answer))
        return answer


class _Route(NamedTuple):
    """How a point was reached from the top: as part of `parent`, and so on upwards."""

    parent: _Derivation
    is_inner: bool
    above: _Route | None


def _rival(found: _Derivation, budget: _Budget) -> _Derivation | None:
    """A derivation whose tree differs from that of `found`, if there is one."""
    todo: list[tuple[_Derivation, _Route | None]] = [(found, None)]
    seen = {found}
    for point, route in todo:
        for way in point.ways():
            ours, theirs = _since_parting(point, way, budget)
            if [o.inner for o in ours if o.callee] != [
                o.inner for o in theirs if o.callee
            ]:
                return _put_in_place(way, route)
            for part, is_inner in (way.before, False), (way.inner, True):
                if part and part not in seen:
                    seen.add(part)
                    todo.append((part, _Route(way, is_inner, route)))
    return None


def _put_in_place(part: _Derivation, route: _Route | None) -> _Derivation:
    while route:
        parent, is_inner, route = route
        if is_inner:
            part = parent.remade(parent.before, part)
        else:
            part = parent.remade(part, parent.inner)
    return part


class _Span(NamedTuple):
    rule: _Rule
    start: int
    end: int


def _table_from_derivation(
    rule: _Rule,
    derivation: _Derivation,
    label: Callable[[_Rule], _Label],
    kept: frozenset[_Rule] | None,
    budget: _Budget,
) -> _Table:
    """Lay out a tree. Of nested nodes with the same rule and text, keep the innermost."""
    spans, stops = _calls(rule, derivation, budget)
    latest: dict[_Span, int] = {}
    innermost = list(range(len(spans)))
    for number in reversed(range(len(spans))):
        same = latest.get(spans[number], len(spans))
        if same < stops[number]:
            innermost[number] = innermost[same]
        latest[spans[number]] = number
    table: _Table = []
    opened: list[tuple[int, int, int | None]] = []  # its stop, where to go on, its cell
    number = 0
    while number < len(spans):
        chosen, cell = innermost[number], None
        span = spans[chosen]
        if not number or kept is None or span.rule in kept:
            cell = len(table)
            table += (label(span.rule), span.start, span.end, _CELLS)
        opened.append((stops[chosen], stops[number], cell))
        number = chosen + 1
        while opened and opened[-1][0] == number:
            _, number, cell = opened.pop()
            if cell is not None:
                table[cell + _SIZE] = len(table) - cell
    return table


def _calls(
    rule: _Rule, derivation: _Derivation, budget: _Budget
) -> tuple[list[_Span], list[int]]:
    """Each call in reading order, and the number of the first call that is not within it."""
    spans: list[_Span] = []
    stops: list[int] = []
    todo: list[_Derivation | None] = [_Derivation(callee=rule, inner=derivation)]
    opened: list[int] = []
    offset = 0
    while todo:
        option = todo.pop()
        if option is None:  # ends a call
            number = opened.pop()
            spans[number] = _Span(spans[number].rule, spans[number].start, offset)
            stops[number] = len(spans)
        elif not option.callee:
            offset += option.reads
        else:
            budget.spend(3 * _STEPS_PER_NODE)
            opened.append(len(spans))
            spans.append(_Span(option.callee, offset, offset))
            stops.append(0)
            options, inner = [], option.inner
            while inner:
                options.append(inner)
                is_tail_call = inner.callee and not inner.inner
                if is_tail_call or not inner.before:
                    todo.append(None)
                inner = inner.before
            todo += options
    return spans, stops
