"""The choices by which a generator reaches a rule with the least text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from abnfc.engine import has_constraints
from abnfc.styles import Branch, Calls, ChoicePoint, Draw, Restyled, Style
from abnfc.testgen.semantics import Specification

_TEXTS_PER_WAY = 3


class Way(NamedTuple):
    """A branch, and the branches that lead to it."""

    branch: Branch
    before: "Way | None"

    def choices(self) -> dict[ChoicePoint, Branch]:
        choices = {}
        way: Way | None = self
        while way:
            choices[way.branch.point] = way.branch
            way = way.before
        return choices


def shortest_ways(first: Iterable[Branch]) -> dict[ChoicePoint, Way]:
    """The way to the entry of each rule that can be reached from one of these branches."""
    heap: list[tuple[int, int, ChoicePoint, Way]] = []
    ways: dict[ChoicePoint, Way] = {}
    order = count()

    def go_on(length: int, branches: Iterable[Branch], before: Way | None) -> None:
        for branch in branches:
            way = Way(branch, before)
            for part in branch.parts:
                heappush(heap, (length + branch.extra, next(order), part, way))

    go_on(0, first, None)
    while heap:
        length, _, point, way = heappop(heap)
        if point not in ways:
            ways[point] = way
            go_on(length, point.usable, way)
    return {point: way for point, way in ways.items() if point.kind == "entry"}


def shortest_with_constraints(
    oracle: Specification, rule: str, seed: int | str, options: Mapping[str, Any]
) -> list[str]:
    """Short, plain texts that use each constraint, from each alternative of the rule.

    Random texts seldom have a chunked body, say, and nothing else that a parser may refuse.
    `options` are those of a `Generator`.
    """
    if not has_constraints(oracle.module):
        return []
    routes = _Routes()
    own = {"style": "plain", "depth": 0, "coverage": False, "size": None}
    generator = oracle.Generator(seed, **{**options, **own, "_restyle": routes.style})
    texts = []
    while not routes.are_used_up:
        routes.is_due = True
        with suppress(oracle.CannotGenerate):
            texts.append(generator.generate(rule))
        if routes.is_due:  # the rule is overridden, or has no strings
            break
    return list(dict.fromkeys(texts))


class _Routes:
    """Gives the next route to the first draw after `is_due` is set."""

    def __init__(self) -> None:
        self.is_due = self.are_used_up = False
        self._rest: Iterator[dict[ChoicePoint, Branch]] | None = None

    def style(self, base: Style) -> Restyled:
        style = Restyled(base)
        vars(style)["expand"] = self._expand
        return style

    def _expand(self, entry: ChoicePoint, draw: Draw) -> Calls | None:
        if self.is_due:
            self._rest = self._rest or _routes_to_constraints(entry)
            route = next(self._rest, None)
            draw.route, self.is_due, self.are_used_up = (
                route or {},
                False,
                route is None,
            )
        return entry.produce(draw)


def _routes_to_constraints(start: ChoicePoint) -> Iterator[dict[ChoicePoint, Branch]]:
    tops = (part for part in start.usable[0].parts if part.kind == "alternation")
    for first in start.usable, *([branch] for top in tops for branch in top.usable):
        for goal, way in shortest_ways(first).items():
            if goal.draw_whole:
                # Each loop makes a round, so that there is something to count.
                loops = (p for p in goal.points.values() if p.kind == "loop")
                rounds = {
                    p: p.branches[-1] for p in loops if p.branches[-1] in p.usable
                }
                yield from (way.choices() | rounds for _ in range(_TEXTS_PER_WAY))
