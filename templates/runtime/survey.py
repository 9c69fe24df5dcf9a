"""The survey: a dry run of the generate_* functions, to learn where each choice leads."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from heapq import heappop, heappush
from typing import Any

from .compiled import _GRAMMAR
from .rules import _Rule


class _Way:
    """One outcome of a choice, and what follows up to the end of its rule or loop."""

    def __init__(self, site: _Site, number: int, times: int = 1) -> None:
        self.site, self.number, self.times = site, number, times
        self.length = 0  # the least; until `_settle`, only its own characters
        self.extra = 0  # how much longer that is than the site's shortest way
        self.parts: list[_Site] = []
        self.obstacle = ""
        self.nests = True  # whether it can lead into recursion


class _Site:
    """A rule, or a point in one where the generator makes a choice."""

    def __init__(self, is_unit: bool = False) -> None:
        self.is_unit = is_unit  # whether its ways count for coverage
        self.ways: list[_Way] = []
        self.usable: list[_Way] = []  # the witness first: following it always ends
        self.nesting: list[_Way] = []
        self.length = 0
        self.each: int | None = None  # the least length of a round, if one can be had
        self.inner: dict[int, _Site] = {}  # a rule's choices, by number


@cache
def _pool(specs: tuple[str, ...], top: int) -> list[tuple[int, int]]:
    """(First, count) ranges of scalar values to draw from, favouring the ends."""
    pool = []
    for spec in specs:
        for low, high in (0, min(top, 0xD7FF)), (0xE000, top):
            low, high = max(low, ord(spec[0])), min(high, ord(spec[-1]))
            if (size := high - low + 1) > 0:
                pool += [(low, 1), (high, 1), (low, size), (low, size)]
                pool += [(low, min(size, most)) for most in (32, 32, 96, 4096)]
    return pool


class _Survey:
    """Stands in for `_Draw`, and runs a rule's function once for each of its branches."""

    def __init__(self, rule: _Rule, plan: dict[_Rule, _Site], top: int) -> None:
        self.rule, self.top, self.sites = rule, top, plan[rule].inner
        self.todo: list[tuple[dict[int, int], _Way]] = [({}, plan[rule].ways[0])]
        self.spare = _Way(plan[rule], 0)  # takes what is already on record
        while self.todo:
            self.script, self.fresh = self.todo.pop()
            self.way = self.spare if self.script else self.fresh
            produce: Any = rule.produce
            for callee in produce(self) or ():
                self.way.parts.append(plan[_GRAMMAR.by_function[callee]])

    def _site(self, number: int, is_unit: bool) -> tuple[_Site, bool]:
        is_new = number not in self.sites
        site = self.sites.setdefault(number, _Site(is_unit))
        self.way.parts.append(site)
        return site, is_new

    def branch(self, number: int, of: int) -> int:
        site, is_new = self._site(number, True)
        if is_new:
            site.ways = [_Way(site, n) for n in range(of)]
            self.todo += [({**self.script, number: w.number}, w) for w in site.ways[1:]]
        way = site.ways[self.script.get(number, 0)]
        self.way = way if is_new or way is self.fresh else self.spare
        return way.number

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))])

    def option(self, number: int) -> bool:
        return self.branch(number, 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterator[int]:
        site, is_new = self._site(number, False)
        if is_new:
            site.ways = [_Way(site, 0)] * (low == 0) + [_Way(site, 1, max(low, 1))]
        outer, self.way = self.way, site.ways[-1] if is_new else self.spare
        yield 0
        self.way = outer

    def text(self, text: str, any_case: bool = False) -> None:
        self.way.length += len(text)
        if ord(max(text)) > self.top:
            self.unknown("a character that is not an octet")

    def char(self, *specs: str) -> None:
        self.text(chr(_pool(specs, 0x10FFFF)[0][0]))

    def unknown(self, what: str) -> None:
        self.way.obstacle = f"{what} in rule {self.rule.name}"


def _settle(sites: list[_Site]) -> None:
    """Find least lengths, shortest first, so that no witness leads back to itself."""
    ways = [way for site in sites for way in site.ways if not way.obstacle]
    users: dict[_Site, list[int]] = {site: [] for site in sites}
    for index, way in enumerate(ways):
        for part in way.parts:
            users[part].append(index)
    missing = [len(way.parts) for way in ways]
    ready = sorted((w.length * w.times, i) for i, w in enumerate(ways) if not w.parts)
    while ready:
        length, index = heappop(ready)
        way, site = ways[index], ways[index].site
        way.length = length
        site.usable.append(way)
        way.extra = length - site.usable[0].length
        site.each = length // way.times if way.number else site.each
        if len(site.usable) == 1:
            site.length = length
            for index in users[site]:
                missing[index] -= 1
                ways[index].length += length
                if not missing[index]:
                    total = ways[index].length * ways[index].times
                    heappush(ready, (min(total, 1 << 64), index))
    # Peel off whatever cannot lead into recursion.
    missing, flat = [len(way.parts) for way in ways], [w for w in ways if not w.parts]
    left = {site: len(site.usable) for site in sites}
    for way in flat:
        way.nests, left[way.site] = False, left[way.site] - 1
        for index in () if left[way.site] else users[way.site]:
            missing[index] -= 1
            flat += [ways[index]] * (not missing[index])
    for site in sites:
        site.nesting = [way for way in site.usable if way.nests]


@lru_cache(maxsize=16)
def _plan(
    avoid: tuple[str, ...], given: frozenset[_Rule], top: int
) -> dict[_Rule, _Site]:
    plan = {rule: _Site() for rule in _GRAMMAR.rules}
    for rule, site in plan.items():
        site.ways = [_Way(site, 0)]
        names = rule.key, rule.name.lower()
        if any(fnmatchcase(name, glob.lower()) for glob in avoid for name in names):
            site.ways[0].obstacle = f"the avoided rule {rule.name}"
        elif rule not in given:
            _Survey(rule, plan, top)
    _settle(
        [site for entry in plan.values() for site in (entry, *entry.inner.values())]
    )
    return plan


def _reach(entry: _Site, longest: float = 1 << 64) -> Iterator[tuple[_Way, Any]]:
    """The usable ways from a rule, nearest first, each with a linked list of its route."""
    todo: list[tuple[_Site, Any]] = [(entry, None)]
    seen = {entry}
    for site, route in todo:
        for way in site.usable:
            if way.length <= longest:
                yield way, (onward := (way, route))
                todo += [(part, onward) for part in way.parts if part not in seen]
                seen.update(way.parts)


def _obstacle(entry: _Site) -> str:
    """Why a rule has no usable way."""
    todo, seen = [entry], {entry}
    for site in todo:
        for way in site.ways:
            if way.obstacle:
                return f"it needs {way.obstacle}"
            todo += [part for part in way.parts if not part.usable and part not in seen]
            seen.update(way.parts)
    return "it matches nothing"
