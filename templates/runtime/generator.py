"""The generator."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import chain, islice
from random import Random
from typing import Any, TypedDict

from .compiled import _GRAMMAR
from .drawing import CannotGenerate, _Draw
from .errors import _MAX_STEPS, Undecided
from .rules import _Rule
from .slips import _Slip
from .survey import _obstacle, _plan, _reach, _Site, _Way
from .verdicts import accepts

_Override = Iterable[str] | Callable[[Random], str] | Callable[[], str]


class _GeneratorOptions(TypedDict, total=False):
    coverage: bool
    depth: int
    spread: int
    size: int | None
    preserve_case: bool
    avoid: Iterable[str]
    overrides: Mapping[str, _Override] | None
    octets: bool
    max_output_len: int
    max_steps: int


class Generator:
    """Makes strings that match a rule. The same seed and options give the same strings.

    seed: a number, None for a fresh one, or a `random.Random` to draw from.
    coverage: while a branch is untaken, each string takes at least one.
    depth: below this many nested rules, finish by the shortest way.
    spread: how many repeats to consider beyond the minimum.
    size: the length to aim at.
    preserve_case: keep the letter case of quoted strings as written.
    avoid: globs of rules to keep out of.
    overrides: by rule, the strings to use, or a function (of a `Random`) to call.
    octets: use no character above %xFF, so that `.encode("latin-1")` gives bytes.
    max_output_len, max_steps: limits for one string; 0 turns one off.
    """

    def __init__(
        self,
        seed: int | Random | None = 0,
        *,
        coverage: bool = False,
        depth: int = 16,
        spread: int = 3,
        size: int | None = None,
        preserve_case: bool = False,
        avoid: Iterable[str] = (),
        overrides: Mapping[str, _Override] | None = None,
        octets: bool = False,
        max_output_len: int = 1 << 20,
        max_steps: int = 1 << 24,
    ) -> None:
        if min(depth, spread, size or 0, max_output_len, max_steps) < 0:
            raise ValueError("depth, spread, size and limits cannot be negative")
        self._random = seed if isinstance(seed, Random) else Random(seed)
        self._coverage, self._preserve_case = coverage, preserve_case
        self._depth, self._spread, self._size = depth, spread, size
        self._max_length, self._max_steps = (
            max_output_len or 1 << 62,
            max_steps or 1 << 62,
        )
        self._aim = min(
            max(4096, 4 * spread) if size is None else size, self._max_length
        )
        self._top = 0xFF if octets else 0x10FFFF
        self._overrides = {
            (rule := _GRAMMAR.named(name)): self._override(rule, values)
            for name, values in (overrides or {}).items()
        }
        avoid = (avoid,) if isinstance(avoid, str) else tuple(avoid)
        self._plan = _plan(avoid, frozenset(self._overrides), self._top)
        self._covered: set[_Way] = set()
        self._complete: set[_Site] = set()
        self._boosts: dict[_Rule, float] = {}
        self._literals: dict[str, None] = {}

    def _override(self, rule: _Rule, values: Any) -> Callable[[], str]:
        def checked(value: object) -> str:
            is_text = isinstance(value, str) and self._is_text(value)
            if is_text and self._verdict(rule, str(value)) is not False:
                return str(value)
            raise ValueError(f"override {value!r} does not match rule {rule.name}")

        if callable(values):
            from inspect import signature

            arguments = [self._random] if signature(values).parameters else []
            return lambda: checked(values(*arguments))
        values = sorted(values) if isinstance(values, (set, frozenset)) else values
        strings = [
            checked(v) for v in ([values] if isinstance(values, str) else values)
        ]
        if not strings:
            raise ValueError(f"the override of rule {rule.name} has no strings")
        return lambda: strings[int(self._random.random() * len(strings))]

    def _is_text(self, text: str) -> bool:
        return not any(ord(c) > self._top or "\ud800" <= c <= "\udfff" for c in text)

    def _verdict(self, rule: _Rule, text: str, steps: int = _MAX_STEPS) -> bool | None:
        with suppress(Undecided):
            return accepts(rule.key, text, max_steps=steps)
        return None

    def _usable(self, name: str) -> _Rule:
        rule = _GRAMMAR.named(name)
        if not (entry := self._plan[rule]).usable:
            raise CannotGenerate(f"cannot generate {rule.name}: {_obstacle(entry)}")
        return rule

    def _route(self, entry: _Site) -> dict[_Site, _Way]:
        """The choices that lead to the nearest untaken branch, one that fits if any."""
        if self._coverage and entry not in self._complete:
            for way, route in chain(_reach(entry, self._max_length), _reach(entry)):
                if way.site.is_unit and way not in self._covered:
                    choices = {}
                    while route:
                        way, route = route
                        choices[way.site] = way
                    return choices
            self._complete.update(way.site for way, _ in _reach(entry))
        return {}

    def generate(self, rule: str) -> str:
        """A string that the rule accepts. May raise `CannotGenerate`."""
        start = self._usable(rule)
        route = self._route(self._plan[start])
        # For a size, try ever more expansive settings and keep the longest string.
        best: tuple[str, _Draw] | None = None
        boost = max(self._boosts.get(start, 1) / 1.25, 1)
        for _ in range(64 if self._size else 1):
            draw = _Draw(self, start, boost)
            draw.route = dict(route)
            text = draw.run()
            if not best or len(text) > len(best[0]):
                best = text, draw
            if len(text) >= 0.9 * self._aim:
                self._boosts[start] = boost if self._size else 1
                break
            boost *= 1.25
        assert best
        self._covered |= best[1].taken
        return best[0]

    def near_miss(self, rule: str) -> str:
        """A string close to a valid one that the rule definitely rejects."""
        start = self._usable(rule)
        for _ in range(200):
            for text in islice(_Slip(self, start).variants(), 8):
                if len(text) <= self._max_length and self._is_text(text):
                    # Another try costs less than a long search in an ambiguous rule.
                    verdict = self._verdict(start, text, (1 << 18) + 256 * len(text))
                    if verdict is False:
                        return text
                    if verdict is None and len(text) > 100:
                        break
        why = "no slip in 200 strings was rejected, so it may accept everything"
        raise CannotGenerate(f"cannot generate a near miss of {start.name}: {why}")

    def uncovered(self, rule: str) -> int:
        """How many branches that the rule can reach no string has taken yet."""
        entry = self._plan[_GRAMMAR.named(rule)]
        ways = () if entry in self._complete else _reach(entry)
        return len({way for way, _ in ways if way.site.is_unit} - self._covered)
