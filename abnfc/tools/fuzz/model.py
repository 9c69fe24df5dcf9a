"""What the parts of the fuzzer pass to each other.

An input is always a `str`. In a run on octets, each character stands for one.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

from abnfc._showing import printable

Kind = Literal["crashed", "timed-out", "valid-refused", "invalid-accepted"]

TITLES: dict[Kind, str] = {
    "crashed": "crashed",
    "timed-out": "timed out",
    "valid-refused": "valid but refused",
    "invalid-accepted": "invalid but accepted",
}


class FuzzError(Exception):
    """The run cannot be made, or compared nothing."""


@dataclass(frozen=True)
class Answer:
    """What the subject made of one input."""

    verdict: Literal["accepted", "rejected", "undecided", "crashed", "timed-out"]
    detail: str = ""
    cause: str = ""  # the part of the detail that does not vary with the input


# Answers come in order and on demand; closing the generator ends work in flight.
Subject = Callable[[Sequence[str]], Generator[Answer, None, None]]


@dataclass(frozen=True)
class Case:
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
        return None

    @property
    def agreed(self) -> bool:
        return (self.answer.verdict, self.valid) in (
            ("accepted", True),
            ("rejected", False),
        )

    def repeats(self, other: "Case") -> bool:
        """Whether both sides answer as they do for the other."""
        return (self.valid, self.kind, self.answer.cause) == (
            other.valid,
            other.kind,
            other.answer.cause,
        )


@dataclass(frozen=True)
class Oracle:
    module: ModuleType
    rule: str
    octets: bool = False

    def native(self, text: str) -> str | bytes:
        return text.encode("latin-1") if self.octets else text

    def encode(self, text: str) -> bytes:
        return text.encode("latin-1" if self.octets else "utf-8")

    def verdict(self, text: str) -> bool | None:
        valid: bool | None = self._call("accepts", text)
        return valid

    def mismatch(self, text: str) -> Any:
        return self._call("explain", text)

    def tree(self, text: str) -> Any:
        return self._call("parse", text) if self.verdict(text) else None

    def _call(self, function: str, text: str) -> Any:
        try:
            return getattr(self.module, function)(self.rule, self.native(text))
        except self.module.Undecided:
            return None


def one_line(text: str, width: int = 200) -> str:
    """A subject's words, short and safe for a terminal."""
    return printable(text if len(text) <= width else text[:width] + "...")
