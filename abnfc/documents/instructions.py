"""The comments in which an author instructs abnfc, such as `abnfc: valid date`."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from textwrap import dedent
from typing import NamedTuple

from abnfc.diagnostics import CODES, Span
from abnfc.documents.pages import Line
from abnfc.documents.sections import Doubt
from abnfc.syntax.source import MarkedExample

_RULE = r"[A-Za-z_][\w.-]*"
# A reason in parentheses may follow an instruction.
_ADDRESSED = re.compile(r"[\s!*;-]*([a-z]{4,6})\s?(:?)\s*([^(]*)(?:\(.*)?", re.I)
_CLAIM = re.compile(rf"(valid|invalid)\s+(each\s+)?(?!each$)({_RULE})", re.I)
_IGNORE = re.compile(r"ignore\s+([\w-]+(?:[\s,]+[\w-]+)*)", re.I)
_MISSPELT_NAMES = {"abnf", "abfnc", "anbfc", "abncf", "abnc", "abfc", "banfc", "abnfcc"}
_ANYWHERE = re.compile(
    r"(?:^[^\w`]*|^[^`]*(?:<!--|: # )\W{0,9})abnfc\s?::?\s*(?:valid|invalid|ignore)\b",
    re.I,
)
_FORMS = "write 'abnfc: valid RULE', 'abnfc: invalid each RULE' or 'abnfc: ignore CODE'"


class ExampleMark(NamedTuple):
    """`abnfc: valid RULE`, `abnfc: invalid each RULE` and the like."""

    span: Span
    rule: str
    is_valid: bool
    is_each: bool

    def example(self, text: str, span: Span) -> MarkedExample:
        return MarkedExample(self.rule, text, self.is_valid, span, self.span)

    def examples(self, file: str, lines: Sequence[Line]) -> list[MarkedExample]:
        """The example that the lines make, or one for each line, without their margin."""
        written = [line for line in lines if line.text.strip()]
        text = dedent("\n".join(line.text for line in lines)).strip("\n")
        texts = list(filter(None, text.split("\n"))) if self.is_each else [text]
        pairs = zip(texts, written, strict=False)
        return [self.example(text, line.span(file)) for text, line in pairs]


class IgnoreMark(NamedTuple):
    """`abnfc: ignore CODE`."""

    span: Span
    codes: tuple[str, ...]


Instruction = ExampleMark | IgnoreMark


def instruction(comment: str, span: Span) -> Instruction | Doubt | None:
    """What a line of a comment asks for, a warning if it is mistyped, or None."""
    if not (addressed := _ADDRESSED.match(comment)):
        return None
    name, colon, words = addressed[1].lower(), addressed[2], addressed[3].strip()
    if (name, colon) == ("abnfc", ":"):
        return _understood(words, span)
    is_near = name == "abnfc" or name in _MISSPELT_NAMES
    if is_near and not isinstance(_understood(words, span), Doubt):
        return unheeded(span, "an instruction starts with 'abnfc:'")
    return None


def _understood(words: str, span: Span) -> Instruction | Doubt:
    if claim := _CLAIM.fullmatch(words):
        return ExampleMark(span, claim[3], claim[1].lower() == "valid", bool(claim[2]))
    if not (ignore := _IGNORE.fullmatch(words)):
        return unheeded(span, _FORMS)
    codes = tuple(re.split(r"[\s,]+", ignore[1].lower()))
    if unknown := next((code for code in codes if code not in CODES), None):
        from difflib import get_close_matches

        close = get_close_matches(unknown[:100], CODES, n=1)
        hint = f"; did you mean {close[0]}?" if close else ""
        return unheeded(span, f"no warning has the code {unknown[:100]}{hint}")
    return IgnoreMark(span, codes)


def unheeded(span: Span, why: str) -> Doubt:
    return Doubt(span, f"this instruction has no effect: {why}", "instruction")


def misplaced(
    file: str, rows: Iterable[str], heard: Container[int], cure: str
) -> Iterator[Doubt]:
    """Warn of the instructions that stand outside the rows with the numbers in `heard`."""
    for number, row in enumerate(rows, 1):
        if "abnfc" in row.lower() and number not in heard and _ANYWHERE.match(row):
            yield unheeded(Line(number, row).span(file), cure)
