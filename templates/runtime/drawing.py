"""Drawing: the choices that the generate_* functions ask for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .registry import _BY_FUNCTION, _Rule
from .survey import _pool, _Site, _Way

if TYPE_CHECKING:
    from .generator import Generator


class CannotGenerate(Exception):
    """No string can be made for the rule with these options."""


class _Draw:
    """One string in the making. A smaller random number makes a simpler choice.

    `room` is how much longer the string may get than the least that is already certain.
    A choice that does not fit, or is made too deep, falls to the witness.
    """

    def __init__(self, owner: Generator, rule: _Rule, boost: float = 1) -> None:
        self.owner, self.rule, self.random = owner, rule, owner._random.random
        self.out: list[str] = []
        self.taken: set[_Way] = set()
        self.route: dict[_Site, _Way] = {}  # choices that coverage has made in advance
        self.sites = owner._plan[rule].inner
        self.room = owner._aim - owner._plan[rule].length
        self.depth, self.steps = int(owner._depth * boost), 0
        self.spread = int(owner._spread * boost)
        self.eagerness = 1 - 1 / boost  # how often to prefer a branch that nests

    def run(self) -> str:
        plan, given = self.owner._plan, self.owner._overrides
        stack: list[tuple[Iterator[Any], dict[int, _Site]]] = []
        calls: Iterator[Any] = iter(())
        rule: _Rule | None = self.rule
        self.spend(0, 0)
        while rule or stack:
            if not rule:
                calls, self.sites = stack.pop()
                self.depth += 1
            elif rule in given:
                self.out.append(given[rule]())
                self.spend(1, len(self.out[-1]))
            else:
                stack.append((calls, self.sites))
                self.sites, self.depth = plan[rule].inner, self.depth - 1
                calls = self.calls(rule)
                self.steps += 1
                if not self.steps & 1023:
                    self.spend(0, 0)
            rule = _BY_FUNCTION.get(next(calls, None))
        self.spend(0, 0)
        return "".join(self.out)

    def calls(self, rule: _Rule) -> Iterator[Any]:
        return rule.produce(self) or iter(())

    def spend(self, steps: int, length: int) -> None:
        owner, self.steps, self.room = (
            self.owner,
            self.steps + steps,
            self.room - length,
        )
        if owner._aim - self.room > owner._max_length:
            limit = f"max_output_len = {owner._max_length:,} characters"
        elif self.steps > owner._max_steps:
            limit = f"max_steps = {owner._max_steps:,} steps"
        else:
            if self.steps > min(64 * owner._aim + 1024, owner._max_steps // 4):
                self.depth = -1 << 62  # much work for little text: wind up
            return
        raise CannotGenerate(f"cannot generate {self.rule.name} within {limit}")

    def branch(self, number: int, of: int) -> int:
        site = self.sites[number]
        ways = site.usable
        if self.eagerness and site.nesting and self.random() < self.eagerness:
            ways = site.nesting
        way = (
            ways[int(self.random() * len(ways))] if self.depth >= 0 else site.usable[0]
        )
        if self.owner._coverage:
            new = (w for w in site.usable if w not in self.owner._covered)
            way = next((w for w in new if w not in self.taken), way)
        if self.route and site in self.route:
            way = self.route.pop(site)
        elif way.length - site.length > self.room:
            way = site.usable[0]
        self.room -= way.length - site.length
        self.taken.add(way)
        return way.number

    def option(self, number: int) -> bool:
        return self.branch(number, 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[int]:
        site, more = self.sites[number], 0
        body = site.ways[-1]
        each = body.length // body.times
        if self.depth >= 0 and self.room > 0 and body in site.usable:
            more = int(self.random() * (self.spread + 1.5))  # the half is for `high`
            fits = self.room // max(each, 1)
            if high is not None and more > self.spread > 0 and high - low <= fits:
                more = high - low
            else:
                more = min(
                    more, self.spread, fits, more if high is None else high - low
                )
        if self.route and self.route.pop(site, None) is body:
            more = max(more, 1 - low)
        self.spend(low + more, more * each)
        return range(low + more)

    def text(self, text: str, any_case: bool = False) -> None:
        if any_case and not self.owner._preserve_case and (how := self.random()) > 0.4:
            odds = 1 if how > 0.8 else 0.5
            text = "".join([c.swapcase() if self.random() < odds else c for c in text])
        self.out.append(text)

    def char(self, *specs: str) -> None:
        pool = _pool(specs, self.owner._top)
        first, count = pool[int(self.random() * len(pool))]
        self.out.append(chr(first + int(self.random() * count)))

    def unknown(self, what: str) -> None:
        raise CannotGenerate(f"cannot generate {what}")
