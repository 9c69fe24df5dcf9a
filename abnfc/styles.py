"""The typed view that tools have of a generator's styles, in templates/runtime/styles.py.

A tool steers a module's `Generator` by passing `_restyle=`, a function that builds its own
style on the one that the options chose.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
