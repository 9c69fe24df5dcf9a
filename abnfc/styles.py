"""How abnfc's own tools steer a module's generator.

`generator` makes a module's `Generator` and gives it a style of the tool's own, built on the
one that the options chose. The protocols describe templates/runtime/styles.py and choices.py.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from inspect import signature
from typing import Any, Protocol

Calls = Iterator[object]


class NamedRule(Protocol):
    key: str


class ChoicePoint(Protocol):
    rule: NamedRule
    kind: str
    number: int  # within its rule
    branches: Sequence["Branch"]
    usable: list["Branch"]
    length: int
    low: int
    high: int | None
    produce: Callable[["Draw"], Calls | None]
    points: Mapping[int, "ChoicePoint"]  # of a rule's entry
    draw_whole: object  # None unless the rule has a constraint

    def __hash__(self) -> int: ...


class Branch(Protocol):
    point: ChoicePoint
    number: int
    weight: float
    length: int
    extra: int
    parts: Sequence[ChoicePoint]


class Draw(Protocol):
    start: ChoicePoint
    room: int
    route: Mapping[ChoicePoint, Branch]

    def insert(self, text: str, entry: ChoicePoint) -> None: ...


class Style(Protocol):
    top: int

    def random(self) -> float: ...
    def stretches(self, last: float) -> Iterable[float]: ...
    def branch(self, branches: list[Branch]) -> Branch: ...
    def extra_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int: ...
    def char(self, specs: tuple[str, ...]) -> str: ...
    def pick_by(self, odds: Sequence[float], items: Sequence[Branch]) -> Branch: ...
    def weighed(self, loop: ChoicePoint, rounds: int) -> int: ...
    def spelling(self, text: str) -> str: ...


class Restyled:
    """A style that leaves to another whatever a subclass does not decide."""

    def __init__(self, base: Style) -> None:
        self.base = base

    def __getattr__(self, name: str) -> Any:
        return getattr(self.base, name)


def generator(
    module: Any,
    seed: Any = 0,
    *,
    _restyle: Callable[[Style], Any] | None = None,
    _own_branches_only: bool = False,
    _uncounted: Collection[str] = (),
    **options: Any,
) -> Any:
    """The module's `Generator` with these options, in the style that `_restyle` builds.

    If that style has a method `expand(entry, draw)`, it is called in place of each rule's
    function. With `_own_branches_only`, coverage of a rule leaves out the rules it calls.
    Coverage also leaves out the rules whose keys are `_uncounted`.
    """
    if _restyle and "_restyle" in signature(module.Generator).parameters:
        made = module.Generator(seed, _restyle=_restyle, **options)  # from abnfc 0.2
    else:
        made = module.Generator(seed, **options)
        # A module from abnfc 0.1 has no styles, and is left as it is.
        if _restyle and hasattr(made, "_settings"):
            _set_style(made, _restyle)
    if _own_branches_only:
        made._coverage._finished = _FinishedOrForeign(made._coverage)
    if _uncounted:
        entries = (made._entry(key) for key in _uncounted)
        made._coverage._finished.update(p for e in entries for p in e.points.values())
    return made


def _set_style(made: Any, restyle: Callable[[Style], Any]) -> None:
    settings = made._settings
    style = restyle(settings.style)
    if expand := getattr(style, "expand", None):
        settings = settings._replace(entries=_ExpandedEntries(settings.entries, expand))
    # Shortcuts would pass the style by.
    made._settings = settings._replace(style=style, shortcuts=None)


class _ExpandedEntries(dict[object, ChoicePoint]):
    """Copies of the entries to the rules, which call `expand` for the rule's function."""

    def __init__(
        self,
        entries: Mapping[object, ChoicePoint],
        expand: Callable[[ChoicePoint, Draw], Calls | None],
    ) -> None:
        self.entries, self.expand = entries, expand

    def __missing__(self, function: object) -> ChoicePoint:
        self[function] = entry = copy(self.entries[function])
        entry.produce = partial(self.expand, self.entries[function])
        return entry


class _FinishedOrForeign(set[ChoicePoint]):
    """The points that coverage passes over, with those of other rules than its start."""

    def __init__(self, coverage: Any) -> None:
        self.coverage = coverage

    def __contains__(self, point: Any) -> bool:
        is_foreign = point.rule is not self.coverage._start.rule
        return is_foreign or super().__contains__(point)
