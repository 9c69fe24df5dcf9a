"""Drawing: the choices that the generate_* functions ask for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from math import floor
from typing import Any

from .compiled import _GRAMMAR
from .rules import _Rule
from .survey import _pool, _Site, _Way

_Calls = Iterator[Callable[..., Any]]


class CannotGenerate(Exception):
    """No string can be made for the rule with these options."""


class _Draw:
    """One string in the making. A smaller random number makes a simpler choice.

    `room` is how much longer the string may get than the least that is already certain.
    A choice that does not fit, or is made too deep, falls to the witness.
    """

    def __init__(self, owner: Any, rule: _Rule, boost: float = 1) -> None:
        self.owner, self.rule, self.random = owner, rule, owner._random.random
        self.out: list[str] = []
        self.taken: set[_Way] = set()
        self.route: dict[_Site, _Way] = {}  # choices that coverage has made in advance
        self.sites = owner._plan[rule].inner
        self.room = owner._aim - (least := owner._plan[rule].length)
        self.depth, self.steps = int(owner._depth * boost), 0
        # Without this, a rule that calls itself often would always fill all the room.
        scale = owner._size or owner._depth + owner._spread + least // 8
        self.patience = min(1024 + 64 * scale, owner._max_steps // 4)
        self.covered = owner._covered if owner._coverage else None
        self.spread = int(owner._spread * boost)
        self.eagerness = 1 - 1 / boost  # how often to prefer a branch that nests

    def run(self, enter: Callable[[_Rule], Iterator[Any]] | None = None) -> str:
        entries, given = self.owner._plan, self.owner._overrides
        stack: list[tuple[Iterator[Any], dict[int, _Site]]] = []
        calls: Iterator[Any] = iter([self.rule.produce])
        self.spend(0, 0)
        while True:
            for callee in calls:
                rule = _GRAMMAR.by_function[callee]
                sites, self.sites = self.sites, entries[rule].inner
                self.depth, self.steps = self.depth - 1, self.steps + 1
                if given and rule in given:
                    self.out.append(given[rule]())
                    self.spend(0, len(self.out[-1]))
                elif inner := (
                    enter(rule) if enter else rule.produce and rule.produce(self)
                ):
                    stack.append((calls, sites))
                    calls = inner
                    if self.steps > self.patience:
                        self.spend(0, 0)
                    break
                self.sites, self.depth = sites, self.depth + 1
            else:
                if not stack:
                    self.spend(0, 0)
                    return "".join(self.out)
                (calls, self.sites), self.depth = stack.pop(), self.depth + 1

    def spend(self, steps: int, length: int) -> None:
        owner = self.owner
        self.steps, self.room = self.steps + steps, self.room - length
        if owner._aim - self.room > owner._max_length:
            limit = f"max_output_len = {owner._max_length:,} characters"
        elif self.steps > owner._max_steps:
            limit = f"max_steps = {owner._max_steps:,} steps"
        else:
            if self.steps > self.patience:  # much work for little text: wind up
                self.depth = -1 << 62
            return
        raise CannotGenerate(f"cannot generate {self.rule.name} within {limit}")

    def branch(self, number: int, of: int) -> int:
        site = self.sites[number]
        ways = site.usable
        if self.eagerness and site.nesting and self.random() < self.eagerness:
            ways = site.nesting
        way = ways[floor(self.random() * len(ways))]
        if self.depth < 0 or way.extra > self.room:
            way = site.usable[0]
        if self.covered is not None:
            new = (
                w for w in site.usable if w not in self.covered and w not in self.taken
            )
            fitting = next((w for w in new if w.extra <= self.room), way)
            way = self.route.pop(site, fitting)
        self.taken.add(way)
        self.room -= way.extra
        return int(way.number)

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))], any_case)

    def option(self, number: int) -> bool:
        return self.branch(number, 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[int]:
        site, more = self.sites[number], 0
        each = site.each
        if each is not None and self.depth >= 0 and self.room > 0:
            spread, most = self.spread, self.room // (each or 1)
            more = floor(self.random() * (spread + 1.5))  # the half is for `high`
            if high is not None and high - low <= most:
                most = high - low
                more = most if more > spread > 0 else more if more <= spread else 0
            elif more > spread:
                more = spread
            more = min(more, most)
        if self.route and self.route.pop(site, None) is site.ways[-1]:
            more = max(more, 1 - low)
        self.room -= more * (each or 0)
        self.steps += low + more
        if self.steps > self.patience:
            self.spend(0, 0)
        return range(low + more)

    def text(self, text: str, any_case: bool = False) -> None:
        if any_case and not self.owner._preserve_case and (how := self.random()) > 0.4:
            odds = 1 if how > 0.8 else 0.5
            text = "".join([c.swapcase() if self.random() < odds else c for c in text])
        self.out.append(text)

    def char(self, *specs: str) -> None:
        pool = _pool(specs, self.owner._top)
        first, count = pool[floor(self.random() * len(pool))]
        self.out.append(chr(first + floor(self.random() * count)))

    def unknown(self, what: str) -> None:
        raise CannotGenerate(f"cannot generate {what}")
