"""The oracle, a subject's answer, and the case that puts the two side by side.

An input is always a `str`. In a run on octets, each character stands for one octet.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from abnfc._showing import printable
from abnfc.protocols import Module, Node
from abnfc.testgen.semantics import Semantics, Specification

Verdict = Literal["accepted", "rejected", "undecided", "crashed", "timed-out"]
Kind = Literal[
    "crashed",
    "timed-out",
    "valid-refused",
    "invalid-accepted",
    "wrong-field",
    "subjects-differ",
]

TITLES: dict[Kind, str] = {
    "crashed": "crashed",
    "timed-out": "timed out",
    "valid-refused": "valid but refused",
    "invalid-accepted": "invalid but accepted",
    "wrong-field": "wrong field",
    "subjects-differ": "subjects differ",
}

_CACHED_ANSWERS, _MAX_CACHED_LENGTH = 8192, 2048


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
    """What a subject made of one input."""

    verdict: Verdict
    detail: str = ""
    cause: str = ""  # the part of the detail that does not vary with the input
    differences: tuple[Difference, ...] = ()  # from the fields of the semantics
    # The fields that it reported, if any, as names with their values in JSON.
    fields: tuple[tuple[str, str], ...] | None = None


class Dispute(NamedTuple):
    """A difference between subjects that the oracle cannot settle."""

    field: str | None  # None if it is the verdicts that differ
    camps: tuple[int, ...]  # subjects that answer alike have the same number


@dataclass(frozen=True)
class FuzzCase:
    """One input with every subject's answer. One of the subjects is being judged."""

    text: str
    valid: bool | None  # None if the oracle cannot decide, or if `tolerated`
    answers: tuple[Answer, ...]
    tolerated: bool = False  # the standard allows either answer
    subject: int = 0

    def of(self, subject: int) -> "FuzzCase":
        return self if subject == self.subject else replace(self, subject=subject)

    @property
    def answer(self) -> Answer:
        return self.answers[self.subject]

    @cached_property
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
            case "accepted", _ if self.dispute:
                # No subject is to blame, so file it once, under the first that accepts.
                first = [each.verdict for each in self.answers].index("accepted")
                return "subjects-differ" if first == self.subject else None
        return None

    @property
    def cause(self) -> str | Dispute | None:
        return self.dispute if self.kind == "subjects-differ" else self.answer.cause

    @cached_property
    def right_subjects(self) -> frozenset[int]:
        """The numbers of the subjects that answer as the oracle does."""
        right = {True: "accepted", False: "rejected", None: None}[self.valid]
        return frozenset(
            number
            for number, answer in enumerate(self.answers)
            if answer.verdict == right and not answer.differences
        )

    @property
    def agreed(self) -> bool:
        return self.subject in self.right_subjects

    @cached_property
    def dispute(self) -> Dispute | None:
        if len(self.answers) == 1 or any(each.differences for each in self.answers):
            return None
        verdicts = [each.verdict for each in self.answers]
        is_open = self.valid is None and not self.tolerated
        if is_open and "accepted" in verdicts and "rejected" in verdicts:
            return Dispute(None, tuple(map(verdicts.index, verdicts)))
        reports = [
            dict(each.fields) for each in self.answers if each.fields is not None
        ]
        for name in sorted({name for report in reports for name in report}):
            values = [report.get(name) for report in reports]
            if len(set(values)) > 1:
                return Dispute(name, tuple(map(values.index, values)))
        return None

    @property
    def subjects_differ(self) -> bool:
        """A subject that cannot decide differs from nobody."""
        decided = [each for each in self.answers if each.verdict != "undecided"]
        distinct = {(each.verdict, each.differences) for each in decided}
        return len(distinct) > 1 or bool(self.dispute)

    def cures(self, other: "FuzzCase") -> bool:
        """Whether this valid input is free of the trouble that the other has."""
        taken = self.kind == "wrong-field" and other.kind == "valid-refused"
        return self.agreed or taken

    def repeats(self, other: "FuzzCase") -> bool:
        """Whether the subject fails in the same way, and no other subject starts to."""
        return (self.valid, self.kind, self.cause) == (
            other.valid,
            other.kind,
            other.cause,
        ) and self.right_subjects >= other.right_subjects


class Oracle:
    """One rule of a module or a `Specification`. Its methods give None for undecided.

    It must also work with modules that were vendored from the first release.
    """

    def __init__(
        self, module: Module | Specification, rule: str, octets: bool = False
    ) -> None:
        if not isinstance(module, Specification):
            module = Specification(module, Semantics())
        self.specification: Specification = module
        self.rule, self.octets = rule, octets
        # Shrinking asks about the same texts again, and once for each subject.
        self._cached_call = lru_cache(_CACHED_ANSWERS)(self._fresh_call)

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

    def matches_after(self, start: str) -> Callable[[str], bool]:
        """Like `matches`, for many texts that go on from `start`, which is read only once."""
        module = self.specification.module
        if not hasattr(module, "Matcher"):
            return lambda rest: self.matches(start + rest)
        matcher = module.Matcher(self.rule)

        def matches(rest: str) -> bool:
            with suppress(module.Undecided):
                (copy := matcher.copy()).feed(self.native(rest))
                return copy.complete
            return False

        with suppress(module.Undecided):
            matcher.feed(self.native(start))
            return matches
        return lambda rest: False

    def mismatch(self, text: str) -> Any:
        """The module's `Mismatch`, a `Violation`, or None."""
        return self._call(self.specification.explain, text)

    def tree(self, text: str) -> Node[str] | None:
        """The tree of a text that the grammar takes, even if it fails a check."""
        with suppress(self.specification.Undecided):
            if self.matches(text):
                return self.specification.tree(self.rule, text)
        return None

    def fields(self, text: str) -> dict[str, object]:
        """The fields that a subject should report. An invalid text has none."""
        if not self.specification.semantics.fields or not self.verdict(text):
            return {}
        return self._call(self.specification.fields, text) or {}

    def _call(self, function: Callable[[str, str | bytes], Any], text: str) -> Any:
        is_short = len(text) <= _MAX_CACHED_LENGTH
        return (self._cached_call if is_short else self._fresh_call)(function, text)

    def _fresh_call(
        self, function: Callable[[str, str | bytes], Any], text: str
    ) -> Any:
        try:
            return function(self.rule, self.native(text))
        except self.specification.Undecided:
            return None


def one_line(text: str, width: int = 200) -> str:
    """A subject's words, short and safe for a terminal."""
    return printable(text if len(text) <= width else text[:width] + "...")
