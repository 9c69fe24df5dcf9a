"""Places in a grammar's text, and messages about them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from abnfc._showing import masked, some

_CONTEXT = 100  # characters of a long line to show on each side of the caret

# The kinds of warning. Users name them in their CI, so none is renamed or removed.
CODES = (
    "bare-concatenation",
    "condition",
    "covered-alternative",
    "defined-again",
    "doubtful-line",
    "errata",
    "faulty-rule",
    "hidden-match",
    "http-list",
    "instruction",
    "left-out",
    "letter-case",
    "markup",
    "matches-nothing",
    "missing-rfc",
    "name-case",
    "nested-repetition",
    "no-table",
    "non-standard",
    "not-included",
    "other-rfc",
    "other-runtime",
    "redefined",
    "repaired",
    "shadows-core",
    "two-definitions",
    "undefined",
    "unmarked",
    "unreachable",
    "unreferenced",
)

# A code that was split off another one. To ignore the older code ignores both.
_OLDER_CODES = {"http-list": "non-standard", "markup": "left-out"}

# The warnings that rules may be missing or misread, which every command shows.
UNREAD = frozenset({"condition", "markup", "missing-rfc", "not-included", "unmarked"})

# Warnings at a rule's name that a sound grammar can have by the dozen.
_FOLDED = {
    "defined-again": "rules are defined again, identically",
    "unreachable": "rules are unreachable from the start",
    "unreferenced": "unreferenced rules",
}
_MAX_UNFOLDED = 3


class Span(NamedTuple):
    file: str
    line: int = 0  # from 1; 0 is the file as a whole
    column: int = 0
    width: int = 1
    text: str = ""  # the whole line
    section: str = ""  # of a document

    @property
    def marked(self) -> str:
        """The text above the caret."""
        return self.text[self.column - 1 :][: self.width]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. `str()` shows it with its line and a caret."""

    severity: Literal["error", "warning"]
    message: str
    _span: Span
    _notes: tuple[tuple[Span, str], ...] = ()
    code: str = ""  # a warning's kind, such as "unreferenced"; it never changes

    @property
    def file(self) -> str:
        return self._span.file

    @property
    def line(self) -> int:
        """From 1; 0 if it is about the file as a whole."""
        return self._span.line

    @property
    def column(self) -> int:
        return self._span.column

    def __str__(self) -> str:
        notes = (_shown(span, f"note: {note}") for span, note in self._notes)
        return "\n".join(
            [_shown(self._span, f"{self.severity}: {self.message}"), *notes]
        )


class GrammarError(Exception):
    """The grammar cannot be used; `diagnostics` holds every reason."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(
    span: Span, message: str, *notes: tuple[Span, str], code: str = ""
) -> Diagnostic:
    return Diagnostic("error", message, span, notes, code)


def warning(
    span: Span, message: str, *notes: tuple[Span, str], code: str = ""
) -> Diagnostic:
    """`code` is one of `CODES`."""
    return Diagnostic("warning", message, span, notes, code)


def refusal(span: Span, message: str) -> GrammarError:
    return GrammarError([error(span, message)])


def codes_that_ignore(code: str) -> set[str]:
    return {code, _OLDER_CODES.get(code, code)}


def in_order(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Each once, by line; files come in the order of their first diagnostics."""
    distinct = dict.fromkeys(diagnostics)
    files = {file: n for n, file in enumerate(dict.fromkeys(d.file for d in distinct))}
    return tuple(sorted(distinct, key=lambda d: (files[d.file], d.line, d.column)))


def folded(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Merge a file's many warnings of one harmless kind into one line."""
    groups: dict[object, list[Diagnostic]] = {}
    for each in (diagnostics := list(diagnostics)):
        if each.severity == "warning" and each.code in _FOLDED:
            groups.setdefault((each.file, each.code), []).append(each)
    lines = {
        each: line
        for group in groups.values()
        if len(group) > _MAX_UNFOLDED
        for line in [_as_one(group)]
        for each in group
    }
    return list(dict.fromkeys(lines.get(each, each) for each in diagnostics))


def _as_one(group: list[Diagnostic]) -> Diagnostic:
    first = group[0]
    names = [each._span.marked for each in group]
    message = f"{len(group):,} {_FOLDED[first.code]}: {some(names)}"
    return warning(first._span._replace(text=""), message, code=first.code)


def with_code(diagnostic: Diagnostic) -> str:
    """As `str()`, with the code by which a warning can be ignored."""
    if diagnostic.severity == "warning":
        message = f"{diagnostic.message} [{diagnostic.code}]"
        return str(replace(diagnostic, message=message))
    return str(diagnostic)


def as_record(diagnostic: Diagnostic) -> dict[str, Any]:
    """The diagnostic as a JSON object, with None for what is not known."""

    def located(span: Span, message: str) -> dict[str, Any]:
        return {
            "file": span.file,
            "line": span.line or None,
            "column": span.column or None,
            "end_column": span.column + span.width - 1 if span.column else None,
            "message": message,
        }

    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code or None,
        **located(diagnostic._span, diagnostic.message),
        "notes": [located(*note) for note in diagnostic._notes],
    }


def _shown(span: Span, message: str) -> str:
    heading = masked(f"{span}: {message}")
    if not span.text:
        return heading
    at = span.column - 1
    before = "..." * (at > _CONTEXT) + span.text[max(at - _CONTEXT, 0) : at]
    after = span.text[at : at + _CONTEXT] + "..." * (len(span.text) > at + _CONTEXT)
    caret = " " * len(before) + "^" * max(min(span.width, len(after)), 1)
    return f"{heading}\n  {masked(before + after).rstrip()}\n  {caret}"
