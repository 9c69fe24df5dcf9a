"""The lines of an RFC's text: without page headers and footers, and with sections."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abnfc.diagnostics import Span
from abnfc.syntax.documents import looks
from abnfc.syntax.excerpts import located
from abnfc.syntax.source import FOOTER, numbered_lines

_HEADER = re.compile(
    r"RFC:? ?\d+\s\s|internet[ -]draft\b|draft-\S+\s\s|.*\S\s\s+(?:\d\d? )?[a-z]+,? \d{4}$",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"""
      (?:Appendix|APPENDIX|Annex|ANNEX) \s+ ( (?:[A-Z]|[IVX]+|\d{1,2}) (?:\.\d{1,3})* )
      (?: [.:]?$ | [.:]?\s )
    | ( \d{1,2} (?:\.\d{1,3})* | [A-Z] (?:\.\d{1,3})+ | [A-Z](?=\.) ) \.? \s+ [^\s=/]
    """,
    re.VERBOSE,
)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?\.|\s\s) {0,3}\d{1,3}$")


class Line(NamedTuple):
    number: int
    text: str
    section: str = ""
    opens_page: bool = False  # so it may or may not open a paragraph
    is_heading: bool = False

    @property
    def indent(self) -> int:
        return looks.indent(self.text)

    def span(self, file: str) -> Span:
        width = len(self.text.strip())
        column = len(self.text) - len(self.text.lstrip()) + 1
        return located(Span(file, self.number, column, width, self.text, self.section))


def lines(text: str) -> list[Line]:
    return list(_in_sections(_unpaginated(text)))


def _unpaginated(text: str) -> list[Line]:
    kept: list[Line] = []
    turning = had_header = False
    for number, raw in numbered_lines(text):
        line = raw.replace("\f", "").rstrip()
        is_footer = bool(FOOTER.match(line))
        if is_footer or "\f" in raw:
            turning, had_header = True, False
            while kept and not kept[-1].text:
                kept.pop()
        if is_footer or turning and not line:
            continue
        if turning and not had_header and _is_header(line):
            had_header = True
            continue
        kept.append(Line(number, line, opens_page=turning))
        turning = False
    return kept


def _is_header(line: str) -> bool:
    line = line.strip()[:200]
    return bool(_HEADER.match(line)) and line[0] != ";" and not looks.HEAD.match(line)


def _in_sections(lines: list[Line]) -> Iterator[Line]:
    section, after_break = "", True
    for line in lines:
        label = _heading(line, section) if after_break or line.opens_page else None
        section = label or section
        yield line._replace(section=section, is_heading=bool(label))
        after_break = bool(label) or not line.text


def _heading(line: Line, current: str) -> str | None:
    match = _HEADING.match(line.text.lstrip())
    if not match or _CONTENTS_ENTRY.search(line.text[-10:]):
        return None
    label = match[1] or match[2]
    # Most headings are at the margin. Elsewhere, a number may be a list's.
    if not line.indent:
        return label
    if match[1] and line.indent > 6 and not line.text.endswith("."):
        return label if current else None
    return label if "." in label and label in _successors(current) else None


def _successors(label: str) -> Iterator[str]:
    yield f"{label}.1"
    while "." in label:
        label, _, last = label.rpartition(".")
        yield f"{label}.{int(last) + 1}"
