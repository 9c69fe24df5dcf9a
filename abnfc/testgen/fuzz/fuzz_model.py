"""What the parts of the fuzzer pass to each other.

An input is always a `str`. In a run on octets, each character stands for one.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from abnfc._showing import printable
from abnfc.protocols import Module, Node
from abnfc.testgen.semantics import Semantics, Specification

Kind = Literal[
    "crashed", "timed-out", "valid-refused", "invalid-accepted", "wrong-field"
]

TITLES: dict[Kind, str] = {
    "crashed": "crashed",
    "timed-out": "timed out",
    "valid-refused": "valid but refused",
    "invalid-accepted": "invalid but accepted",
    "wrong-field": "wrong field",
}


class FuzzError(Exception):
    """The run cannot be made, or shows too little to pass."""


class Difference(NamedTuple):
    """A field that the subject got wrong. The values are written out for people."""

    rule: str
    expected: str
    found: str
    manner: str  # how they differ, whatever the input: "lost", "letter case", ...


@dataclass(frozen=True)
class Answer:
    """What the subject made of one input."""

    verdict: Literal["accepted", "rejected", "undecided", "crashed", "timed-out"]
    detail: str = ""
    cause: str = ""  # the part of the detail that does not vary with the input
    differences: tuple[Difference, ...] = ()


# Answers come in order and on demand; closing the generator ends work in flight.
Subject = Callable[[Sequence[str]], Generator[Answer, None, None]]


@dataclass(frozen=True)
class FuzzCase:
    text: str
    valid: bool | None  # None if the oracle cannot decide
    answer: Answer

    @property
    def kind(self) -> Kind | None:
        match self.answer.verdict, self.valid:
            case "crashed", _:
                return "crashed"
            case "timed-out", _:
                return "timed-out"
            case "rejected", True:
                return "valid-refused"
            case "accepted", False:
                return "invalid-accepted"
            case "accepted", True if self.answer.differences:
                return "wrong-field"
        return None

    @property
    def agreed(self) -> bool:
        return not self.kind and (self.answer.verdict, self.valid) in (
            ("accepted", True),
            ("rejected", False),
        )

    def cures(self, other: "FuzzCase") -> bool:
        """Whether this valid input is free of the trouble that the other has."""
        taken = self.kind == "wrong-field" and other.kind == "valid-refused"
        return self.agreed or taken

    def repeats(self, other: "FuzzCase") -> bool:
        """Whether both sides answer as they do for the other."""
        return (self.valid, self.kind, self.answer.cause) == (
            other.valid,
            other.kind,
            other.answer.cause,
        )


class Oracle:
    """One rule of a module or a `Specification`. What it cannot decide is None.

    It uses only public names, and only those that every release has emitted.
    """

    def __init__(
        self, module: Module | Specification, rule: str, octets: bool = False
    ) -> None:
        if not isinstance(module, Specification):
            module = Specification(module, Semantics())
        self.specification: Specification = module
        self.rule, self.octets = rule, octets

    def native(self, text: str) -> str | bytes:
        return text.encode("latin-1") if self.octets else text

    def encode(self, text: str) -> bytes:
        return text.encode("latin-1" if self.octets else "utf-8")

    def verdict(self, text: str) -> bool | None:
        """What a subject must answer. None too if the standard allows either."""
        valid: bool | None = self._call(self.specification.accepts, text)
        return (
            None if valid is False and self.is_tolerated(text) is not False else valid
        )

    def is_tolerated(self, text: str) -> bool | None:
        tolerated: bool | None = self._call(self.specification.tolerates, text)
        return tolerated

    def matches(self, text: str) -> bool:
        """Whether the grammar alone takes it."""
        return bool(self._call(self.specification.module.accepts, text))

    def mismatch(self, text: str) -> Any:
        """The module's `Mismatch`, a `Violation`, or None."""
        return self._call(self.specification.explain, text)

    def tree(self, text: str) -> Node[str] | None:
        """Of any text that the grammar takes, even one that fails a check."""
        with suppress(self.specification.Undecided):
            if self.matches(text):
                return self.specification.tree(self.rule, text)
        return None

    def fields(self, text: str) -> dict[str, object]:
        """What the subject should make of it; nothing unless it is valid."""
        if not self.specification.semantics.fields or not self.verdict(text):
            return {}
        return self._call(self.specification.fields, text) or {}

    def _call(self, function: Callable[[str, str | bytes], Any], text: str) -> Any:
        try:
            return function(self.rule, self.native(text))
        except self.specification.Undecided:
            return None


def one_line(text: str, width: int = 200) -> str:
    """A subject's words, short and safe for a terminal."""
    return printable(text if len(text) <= width else text[:width] + "...")
