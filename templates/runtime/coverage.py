"""Coverage: which branches no string has taken yet, and the way to the nearest one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from .choices import _MAX_COST, _Branch, _ChoicePoint


class _Approach(NamedTuple):
    """A branch, and the branches that lead to it from the start rule."""

    branch: _Branch
    before: _Approach | None


class _Coverage:
    """Keeps its search for the latest start rule, so covering that rule takes linear time.

    Routes prefer branches of at most `max_length`.
    """

    def __init__(self, max_length: int) -> None:
        self.max_length = max_length
        self.taken: set[_Branch] = set()
        self._finished: set[_ChoicePoint] = set()  # every branch below these is taken
        self._start: _ChoicePoint | None = None
        self._routes: Iterator[_Approach] = iter(())
        self._nearest: _Approach | None = None
        self._untaken: set[_Branch] | None = None

    def record(self, branches: set[_Branch]) -> None:
        self.taken |= branches
        if self._untaken:
            self._untaken -= branches

    def untaken(self, start: _ChoicePoint) -> int:
        self._turn_to(start)
        if self._untaken is None:
            reached = (route.branch for route in self._reach(start))
            self._untaken = set(filter(self._is_wanted, reached))
        if not self._untaken:
            self._finish(start)
        return len(self._untaken)

    def route(self, start: _ChoicePoint) -> dict[_ChoicePoint, _Branch]:
        """The choices that lead to the nearest untaken branch, if there is one."""
        self._turn_to(start)
        if not (self._nearest and self._is_wanted(self._nearest.branch)):
            wanted = (route for route in self._routes if self._is_wanted(route.branch))
            self._nearest = next(wanted, None)
        if not self._nearest:
            self._finish(start)
        choices, route = {}, self._nearest
        while route:
            choices[route.branch.point] = route.branch
            route = route.before
        return choices

    def _is_wanted(self, branch: _Branch) -> bool:
        counts = branch.point.kind in ("alternation", "option")
        return counts and branch not in self.taken

    def _turn_to(self, start: _ChoicePoint) -> None:
        if start is not self._start:
            self._start, self._nearest, self._untaken = start, None, None
            self._routes = chain(
                self._reach(start, self.max_length), self._reach(start)
            )

    def _finish(self, start: _ChoicePoint) -> None:
        self._finished.update([route.branch.point for route in self._reach(start)])

    def _reach(
        self, start: _ChoicePoint, longest: int = _MAX_COST
    ) -> Iterator[_Approach]:
        """The usable branches outside finished points, nearest first."""
        todo: list[tuple[_ChoicePoint, _Approach | None]] = [(start, None)]
        seen = {start}
        for point, before in todo:
            if point in self._finished:
                continue
            for branch in point.usable:
                if branch.length <= longest:
                    yield (route := _Approach(branch, before))
                    todo += [(p, route) for p in branch.parts if p not in seen]
                    seen.update(branch.parts)
