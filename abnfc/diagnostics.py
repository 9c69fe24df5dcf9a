"""Places in a grammar's text, and messages about them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

_CONTEXT = 100  # characters of a long line to show on each side of the caret


class Span(NamedTuple):
    file: str
    line: int = 0  # from 1; 0 is the file as a whole
    column: int = 0
    width: int = 1
    text: str = ""  # the whole line
    section: str = ""  # of a document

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
    """`code` is one of those in docs/checking.md."""
    return Diagnostic("warning", message, span, notes, code)


def refusal(span: Span, message: str) -> GrammarError:
    return GrammarError([error(span, message)])


def _printable(text: str) -> str:
    """Control characters from a file must not reach a terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def _shown(span: Span, message: str) -> str:
    heading = _printable(f"{span}: {message}")
    if not span.text:
        return heading
    at = span.column - 1
    before = "..." * (at > _CONTEXT) + span.text[max(at - _CONTEXT, 0) : at]
    after = span.text[at : at + _CONTEXT] + "..." * (len(span.text) > at + _CONTEXT)
    caret = " " * len(before) + "^" * max(min(span.width, len(after)), 1)
    return f"{heading}\n  {_printable(before + after).rstrip()}\n  {caret}"
