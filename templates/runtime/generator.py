"""The generator: its options, and the draws that make one string or one near miss."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from random import Random
from typing import Literal, TypedDict
from warnings import warn

from .choices import _Branch, _ChoicePoint
from .compiled import _GRAMMAR
from .coverage import _Coverage
from .draw import CannotGenerate, _Draw, _Settings
from .errors import _MAX_STEPS, _NO_LIMIT, Undecided
from .near_misses import _mutated, _NotedDraw
from .plain import _OBSOLETE, _PlainStyle
from .plan import _plan_for, _Restrictions, _rules_like, _why_unusable
from .rules import _Rule
from .shortcuts import _shortcuts_for
from .styles import _Style, _WeightedStyle
from .verdicts import accepts

_Override = Iterable[str] | Callable[[Random], str] | Callable[[], str]

_USUAL_LENGTH = 4096  # what strings keep under, if there is no size
_MAX_WEIGHT = 1_000_000
_STRINGS_PER_MISS = 200
_MUTATIONS_PER_STRING = 8


class _GeneratorOptions(TypedDict, total=False):
    """The keywords of `Generator`, for the generate_* functions."""

    coverage: bool
    depth: int
    spread: int
    size: int | None
    style: Literal["wild", "plain"]
    weights: Mapping[str, float] | None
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
    depth: rules that are nested deeper than this take their shortest form.
    spread: how many repeats to consider beyond the minimum.
    size: the length to aim at.
    style: "wild" favours edge cases; "plain" gives short words and no obs-* rules.
    weights: by glob of rules, how many times as likely a choice that needs one is.
    preserve_case: keep the letter case of quoted strings as written.
    avoid: globs of rules to keep out of.
    overrides: by rule, the strings to use, or a function (of a `Random`) to call.
    octets: use no character above %xFF, so that `.encode("latin-1")` gives bytes.
    max_output_len, max_steps: limits for one string; 0 turns one off.
    """

    def __init__(
        self,
        seed: int | str | Random | None = 0,
        *,
        coverage: bool = False,
        depth: int = 16,
        spread: int = 3,
        size: int | None = None,
        style: Literal["wild", "plain"] = "wild",
        weights: Mapping[str, float] | None = None,
        preserve_case: bool = False,
        avoid: Iterable[str] = (),
        overrides: Mapping[str, _Override] | None = None,
        octets: bool = False,
        max_output_len: int = 1 << 20,
        max_steps: int = 1 << 24,
    ) -> None:
        if min(depth, spread, size or 0, max_output_len, max_steps) < 0:
            raise ValueError("depth, spread, size and limits cannot be negative")
        if style not in ("wild", "plain"):
            raise ValueError(f'the style must be "wild" or "plain", not {style!r}')
        random = seed if isinstance(seed, Random) else Random(seed)
        top = 0xFF if octets else 0x10FFFF
        sources = {
            (rule := _GRAMMAR.named(name)): _override(rule, values, random, top)
            for name, values in (overrides or {}).items()
        }
        shunned = [(glob, 0.0) for glob in _OBSOLETE if style == "plain"]
        restrictions = _Restrictions(
            _avoided(avoid), (*shunned, *_weights(weights)), frozenset(sources), top
        )
        plan = _plan_for(_GRAMMAR, restrictions)
        if style == "plain":
            chosen: _Style = _PlainStyle(random, top, plan)
        else:
            chosen = (_WeightedStyle if weights else _Style)(random, top)
        max_length = max_output_len or _NO_LIMIT
        target_length = max(_USUAL_LENGTH, 4 * spread) if size is None else size
        is_usual = style == "wild" and not (coverage or size or weights)
        self._coverage = _Coverage(max_length)
        self._settings = _Settings(
            entries=plan.entries,
            style=chosen,
            overrides={rule.produce: source for rule, source in sources.items()},
            coverage=self._coverage if coverage else None,
            taken_before=self._coverage.taken,
            shortcuts=_shortcuts_for(plan, not preserve_case) if is_usual else None,
            depth=depth,
            spread=spread,
            size=size,
            vary_case=not preserve_case,
            target_length=min(target_length, max_length),
            max_length=max_length,
            max_steps=max_steps or _NO_LIMIT,
            draw_whole=plan.draw_whole,
        )
        self._starts: dict[str, _ChoicePoint] = {}  # usable entries, by name as given
        self._stretches: dict[_ChoicePoint, float] = {}  # by start rule, for `size`
        self._literals: dict[str, None] = {}  # met so far, to be put in wrong places

    def generate(self, rule: str) -> str:
        """A string that the rule accepts. May raise `CannotGenerate`."""
        settings = self._settings
        start = self._starts.get(rule) or self._usable_entry(rule)
        route = settings.coverage.route(start) if settings.coverage else None
        if settings.size:
            text, draw = self._sized(start, route)
        else:
            draw = _Draw(settings, start, 1, route)
            text = draw.run()
        self._coverage.record(draw.taken)
        return text

    def near_miss(self, rule: str) -> str:
        """A string close to a valid one that the rule definitely rejects."""
        settings, start = self._settings, self._usable_entry(rule)
        for _ in range(_STRINGS_PER_MISS):
            draw = _NotedDraw(settings, start, self._literals)
            mutated = _mutated(draw, _GRAMMAR.alphabet.samples)
            for text in islice(mutated, _MUTATIONS_PER_STRING):
                if len(text) > settings.max_length or not _is_text(
                    text, settings.style.top
                ):
                    continue
                # Another string costs less than a long search in an ambiguous rule.
                verdict = _verdict(start.rule, text, (1 << 18) + 256 * len(text))
                if verdict is False:
                    return text
                if verdict is None and len(text) > 100:
                    break
        raise CannotGenerate(
            f"cannot generate a near miss of {start.rule.name}: no mutation of"
            f" {_STRINGS_PER_MISS} strings was rejected, so it may accept everything"
        )

    def uncovered(self, rule: str) -> int:
        """How many branches that the rule can reach no string has taken yet."""
        return self._coverage.untaken(self._entry(rule))

    def _entry(self, rule: str) -> _ChoicePoint:
        return self._settings.entries[_GRAMMAR.named(rule).produce]

    def _usable_entry(self, rule: str) -> _ChoicePoint:
        entry = self._entry(rule)
        if not entry.usable:
            why = _why_unusable(entry)
            raise CannotGenerate(f"cannot generate {entry.rule.name}: {why}")
        self._starts[rule] = entry
        return entry

    def _sized(
        self, start: _ChoicePoint, route: Mapping[_ChoicePoint, _Branch] | None
    ) -> tuple[str, _Draw]:
        """Stretch more and more until a string nears the size; else give the longest."""
        longest: tuple[str, _Draw] | None = None
        for stretch in self._settings.style.stretches(self._stretches.get(start, 1)):
            draw = _Draw(self._settings, start, stretch, route)
            text = draw.run()
            if not longest or len(text) > len(longest[0]):
                longest = text, draw
            if len(text) >= 0.9 * self._settings.target_length:
                self._stretches[start] = stretch
                break
        assert longest
        return longest


def _avoided(avoid: Iterable[str]) -> tuple[str, ...]:
    globs = (avoid,) if isinstance(avoid, str) else tuple(avoid)
    for glob in globs:
        if not _rules_like(_GRAMMAR, glob):
            # With stacklevel=1, Python shows the warning once for all callers.
            warn(f"nothing to avoid: {glob!r} matches no rule in use", stacklevel=1)
    return globs


def _weights(weights: Mapping[str, float] | None) -> list[tuple[str, float]]:
    pairs = list((weights or {}).items())
    for glob, weight in pairs:
        if not _rules_like(_GRAMMAR, glob):
            raise ValueError(f"nothing to weigh: {glob!r} matches no rule in use")
        if not 0 <= weight <= _MAX_WEIGHT:
            raise ValueError(f"the weight of {glob} must be from 0 to {_MAX_WEIGHT:,}")
    return pairs


def _override(
    rule: _Rule, values: _Override, random: Random, top: int
) -> Callable[[], str]:
    """A source of the rule's strings, each of which is checked against the rule."""

    def checked(value: object) -> str:
        is_text = isinstance(value, str) and _is_text(value, top)
        if is_text and _verdict(rule, str(value)) is not False:
            return str(value)
        raise ValueError(f"override {value!r} does not match rule {rule.name}")

    if callable(values):
        from inspect import signature  # slow to import, and seldom needed

        function: Callable[..., str] = values
        arguments = [random] if signature(function).parameters else []
        return lambda: checked(function(*arguments))
    if isinstance(values, (set, frozenset)):
        values = sorted(values)  # a set's own order changes from run to run
    strings = [checked(v) for v in ([values] if isinstance(values, str) else values)]
    if not strings:
        raise ValueError(f"the override of rule {rule.name} has no strings")
    return lambda: strings[int(random.random() * len(strings))]


def _is_text(text: str, top: int) -> bool:
    return not any(ord(c) > top or "\ud800" <= c <= "\udfff" for c in text)


def _verdict(rule: _Rule, text: str, max_steps: int = _MAX_STEPS) -> bool | None:
    try:
        return accepts(rule.key, text, max_steps=max_steps)
    except Undecided:
        return None
