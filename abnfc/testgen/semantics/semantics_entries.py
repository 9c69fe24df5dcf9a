"""The entries of semantics files, each with the place where it is written."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from abnfc._showing import printable
from abnfc.protocols import Node


class SemanticsError(ValueError):
    """A semantics file is faulty. The message starts with its name and line."""


@dataclass(frozen=True)
class EntryPlace:
    file: str
    line: int | None = None
    bundled: bool = False

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def error(self, message: str) -> SemanticsError:
        return SemanticsError(printable(f"{self}: {message}"))

    def blamed(self, doing: str, error: BaseException) -> SemanticsError:
        """The error, at the last line of this file that it passed through."""
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename == self.file
        ]
        said = f"{type(error).__name__}: {error}".removesuffix(": ")
        place = EntryPlace(self.file, lines[-1]) if lines else self
        return place.error(f"{doing} raised {said}")

    @contextmanager
    def running(self, doing: str, *passed: type[Exception]) -> Iterator[None]:
        """Around the file's own code. Exceptions in `passed` are not its fault."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if isinstance(error, (SemanticsError, *passed)):
                raise
            raise self.blamed(doing, error) from error


@dataclass(frozen=True)
class SemanticsEntry:
    rule: str
    origin: EntryPlace


@dataclass(frozen=True)
class Values(SemanticsEntry):
    """How to generate a rule: from `strings`, or else by calling `function`."""

    strings: tuple[str, ...] = ()
    function: Callable[..., object] | None = None
    arguments: int = 0  # how many of (random, generate) the function takes

    @property
    def composed(self) -> bool:
        """Whether they are put together from other rules' texts."""
        return self.arguments == 2


@dataclass(frozen=True)
class Check(SemanticsEntry):
    function: Callable[..., object]
    arguments: int  # how many of (node, root) it takes

    def passes(self, node: Node[str], root: Node[str]) -> bool:
        try:
            return bool(self.function(*(node, root)[: self.arguments]))
        except (Exception, SystemExit) as error:
            doing = f"on {node.text[:60]!r}, the check of {self.rule}"
            raise self.origin.blamed(doing, error) from error


@dataclass(frozen=True)
class Field(SemanticsEntry):
    get: Callable[[Any], object]  # from what the subject returned
    read: Callable[[str], object]  # from the rule's text


@dataclass(frozen=True)
class Tolerance(SemanticsEntry):
    """What the standard lets a parser mend in an invalid text, if it chooses to."""

    function: Callable[[str], object]

    def mended(self, text: str) -> str:
        doing = f"on {text[:60]!r}, the function for {self.rule}"
        with self.origin.running(doing):
            mended = self.function(text)
        if not isinstance(mended, str):
            raise self.origin.error(f"{doing} returned {mended!r}, not a string")
        return mended


@dataclass(frozen=True)
class Semantics:
    values: tuple[Values, ...] = ()
    checks: tuple[Check, ...] = ()
    fields: tuple[Field, ...] = ()
    tolerances: tuple[Tolerance, ...] = ()

    @property
    def entries(self) -> tuple[SemanticsEntry, ...]:
        return *self.values, *self.checks, *self.fields, *self.tolerances

    def __bool__(self) -> bool:
        return bool(self.entries)

    def __or__(self, later: "Semantics") -> "Semantics":
        """All checks hold; a rule's later values and field replace its earlier ones."""
        values = {each.rule.lower(): each for each in self.values + later.values}
        fields = {each.rule.lower(): each for each in self.fields + later.fields}
        checks = self.checks + later.checks
        tolerances = self.tolerances + later.tolerances
        return Semantics((*values.values(),), checks, (*fields.values(),), tolerances)

    def without(self, rules: set[str]) -> "Semantics":
        return Semantics(
            tuple(each for each in self.values if each.rule not in rules),
            tuple(each for each in self.checks if each.rule not in rules),
            tuple(each for each in self.fields if each.rule not in rules),
            tuple(each for each in self.tolerances if each.rule not in rules),
        )
