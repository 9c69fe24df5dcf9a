"""What an emitted module offers, for type checkers. docs/reference/module.md says what it means."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar, overload

_Text = str | bytes | bytearray | memoryview
_TextOut = TypeVar("_TextOut", str, bytes, covariant=True)


class Mismatch(Protocol):
    @property
    def rule(self) -> str: ...
    @property
    def offset(self) -> int: ...
    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...
    @property
    def expected(self) -> tuple[str, ...]: ...
    @property
    def found(self) -> str | None: ...
    @property
    def excerpt(self) -> str: ...


class Node(Protocol[_TextOut]):
    @property
    def rule(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def text(self) -> _TextOut: ...
    @property
    def children(self) -> "Sequence[Node[_TextOut]]": ...
    def find(self, rule: str) -> "Node[_TextOut] | None": ...
    def find_all(self, rule: str) -> "Sequence[Node[_TextOut]]": ...
    def __getitem__(self, rule: str) -> "Node[_TextOut]": ...
    def transform(
        self, functions: Mapping[str, Callable[[Any, list[Any]], Any]]
    ) -> Any: ...


class Matcher(Protocol):
    def feed(self, piece: _Text) -> None: ...
    @property
    def complete(self) -> bool: ...
    @property
    def can_continue(self) -> bool: ...
    @property
    def ends(self) -> set[int]: ...
    @property
    def mismatch(self) -> Mismatch | None: ...
    def explain(self) -> Mismatch | None: ...
    def copy(self) -> "Matcher": ...


class Generator(Protocol):
    def generate(self, rule: str) -> str: ...
    def near_miss(self, rule: str) -> str: ...
    def uncovered(self, rule: str) -> int: ...


_MakeMatcher = Callable[..., Matcher]
_MakeGenerator = Callable[..., Generator]


class Module(Protocol):
    """A module with all its parts, vendored or in memory."""

    @property
    def RULES(self) -> tuple[str, ...]: ...
    @property
    def Undecided(self) -> type[Any]: ...
    @property
    def ParseError(self) -> type[Any]: ...
    @property
    def CannotGenerate(self) -> type[Exception]: ...
    @property
    def Matcher(self) -> _MakeMatcher: ...
    @property
    def Generator(self) -> _MakeGenerator: ...
    def accepts(
        self, rule: str, text: _Text, *, max_steps: int = ..., max_depth: int = ...
    ) -> bool: ...
    def end_positions(
        self,
        rule: str,
        text: _Text,
        start: int = ...,
        *,
        max_steps: int = ...,
        max_depth: int = ...,
    ) -> set[int]: ...
    def explain(
        self, rule: str, text: _Text, *, max_steps: int = ..., max_depth: int = ...
    ) -> Mismatch | None: ...
    def is_ambiguous(
        self, rule: str, text: _Text, *, max_steps: int = ..., max_depth: int = ...
    ) -> bool: ...
    @overload
    def parse(
        self,
        rule: str,
        text: str,
        *,
        keep: Iterable[str] | None = ...,
        max_steps: int = ...,
        max_depth: int = ...,
    ) -> Node[str]: ...
    @overload
    def parse(
        self,
        rule: str,
        text: bytes | bytearray | memoryview,
        *,
        keep: Iterable[str] | None = ...,
        max_steps: int = ...,
        max_depth: int = ...,
    ) -> Node[bytes]: ...
    @overload
    def captures(
        self,
        rule: str,
        text: str,
        names: Iterable[str],
        *,
        max_steps: int = ...,
        max_depth: int = ...,
    ) -> dict[str, str | None]: ...
    @overload
    def captures(
        self,
        rule: str,
        text: bytes | bytearray | memoryview,
        names: Iterable[str],
        *,
        max_steps: int = ...,
        max_depth: int = ...,
    ) -> dict[str, bytes | None]: ...


class LoadedModule(Module, Protocol):
    """What `abnfc.load` gives. Only the grammar knows its `match_*` and `generate_*`."""

    def __getattr__(self, name: str) -> Any: ...
