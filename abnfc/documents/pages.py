"""The lines of an RFC's text: without page headers and footers, and with sections."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from abnfc.diagnostics import Span
from abnfc.documents import line_shapes
from abnfc.syntax.excerpts import Excerpt, Run, excerpt, located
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
_OLD_FOOTER = re.compile(r"[^;=]{0,80}\s{3}- (?:\d+|[ivx]+) -(?:\s{3}[^;=]*)?$")
_FILE_NAME = re.compile(r'\s*file\s+"[^"]*"', re.IGNORECASE)
_MARKER = re.compile(
    r'(?<!")(?://\s?)?<CODE (?:BEGINS|ENDS)>(?:\s*file\s+"[^"]*")?\s*', re.IGNORECASE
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
        return line_shapes.indent(self.text)

    def span(self, file: str) -> Span:
        width = len(self.text.strip())
        column = len(self.text) - len(self.text.lstrip()) + 1
        return located(Span(file, self.number, column, width, self.text, self.section))

    def prefixed(self, file: str, prefix: str) -> "Line":
        """This line with `prefix` before its first word."""
        start = len(self.text) - len(self.text.lstrip())
        return self.edited(file, start, start, prefix)

    def edited(self, file: str, start: int, end: int, text: str = "") -> "Line":
        """Replace the columns from `start` to `end`. Messages still show the original."""
        whole = excerpt(file, self.number, self.text)
        before, after = whole.cut(0, start), whole.cut(end, len(whole))
        line = Excerpt.of([*before.runs, Run(text, whole.place(start)), *after.runs])
        return self._replace(text=line.cut(0, len(line.rstrip())))


def lines(text: str) -> list[Line]:
    found: list[Line] = []
    section, after_break = "", True
    for number, line, opens_page in _unpaginated(text):
        label = (
            _heading(line, section) if line and (after_break or opens_page) else None
        )
        section = label or section
        found.append(Line(number, line, section, opens_page, bool(label)))
        after_break = bool(label) or not line
    return found


def without_markers(file: str, lines: list[Line]) -> list[Line]:
    """Drop `<CODE BEGINS>`, the file name that follows it, and `<CODE ENDS>`."""
    kept, may_name_file = [], False
    for line in lines:
        if may_name_file and (name := _FILE_NAME.fullmatch(line.text)):
            line = line.edited(file, *name.span())
        may_name_file = may_name_file and not line.text
        if "<" in line.text:
            for marker in reversed(list(islice(_MARKER.finditer(line.text), 2))):
                line = line.edited(file, *marker.span())
                may_name_file = not line.text
        kept.append(line)
    return kept


def _unpaginated(text: str) -> list[tuple[int, str, bool]]:
    """Each line with its number, and whether it opens a page."""
    kept: list[tuple[int, str, bool]] = []
    running = _running_titles(text)
    turning = had_header = False
    for number, raw in numbered_lines(text):
        line = raw.replace("\f", "").rstrip()
        is_footer = "[Page " in line and bool(FOOTER.match(line))
        if is_footer or "\f" in raw:
            while kept and (not kept[-1][1] or _OLD_FOOTER.match(kept[-1][1])):
                kept.pop()
            turning, had_header = True, False
        if is_footer or turning and not line:
            continue
        if turning and not had_header and _is_header(line, running):
            had_header = True
            continue
        kept.append((number, line, turning))
        turning = False
    return kept


def _running_titles(text: str) -> set[str]:
    """The lines that open many pages."""
    pages = text.split("\f")[1:]
    firsts = Counter(page.lstrip().partition("\n")[0].strip() for page in pages)
    return {line for line in firsts if firsts[line] > max(len(pages) // 3, 2)}


def _is_header(line: str, running: set[str]) -> bool:
    line = line.strip()[:200]
    is_like_one = line in running or bool(_HEADER.match(line))
    return is_like_one and line[0] != ";" and not line_shapes.HEAD.match(line)


def _heading(line: str, current: str) -> str | None:
    match = _HEADING.match(line.lstrip())
    if not match or _CONTENTS_ENTRY.search(line[-10:]):
        return None
    label, indent = match[1] or match[2], line_shapes.indent(line)
    # Most headings are at the margin. Elsewhere, a number may be a list's.
    if not indent:
        return label
    if match[1] and indent > 6 and not line.endswith("."):
        return label if current else None
    return label if "." in label and label in _successors(current) else None


def _successors(label: str) -> Iterator[str]:
    yield f"{label}.1"
    while "." in label:
        label, _, last = label.rpartition(".")
        yield f"{label}.{int(last) + 1}"
