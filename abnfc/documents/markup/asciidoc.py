"""The parts of AsciiDoc, as Asciidoctor reads it.

Python has no settled parser for it that gives lines. Its blocks begin and end on lines
of their own, which is all that has to be read here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from abnfc.documents import line_shapes, text_files
from abnfc.documents.markup.document_parts import (
    Code,
    File,
    Heading,
    Include,
    Paragraph,
    Part,
)
from abnfc.documents.markup.includes import line_ranges
from abnfc.documents.pages import Line
from abnfc.documents.sections import Doubt

_ATTRIBUTE = re.compile(r":(!?)(\w[\w-]*)(!?):(?:\s+(.*))?")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\s\[]*)\[(.*)\]")
_INCLUDE = re.compile(r"include::([^\[]+)\[(.*)\]")
_SETTING = re.compile(r"""\b([\w-]+)=(?:"([^"]*)"|'([^']*)'|([^,]*))""")
_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(\S.*)")
_UNDERLINES = "=-~^+"  # of the older, two-line headings
_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```(?!`).*")
_COMPOUND = re.compile(r"--|\+|={4,}|\*{4,}|_{4,}|[|!]={3,}|(?:[\d.+*<^>]*a)?\|")
# It may open the cell of a table.
_STYLE = re.compile(r"(?:(?:\|.{0,200}?)?[\d.+*<^>]{0,9}a?\| *)?\[(.*)\]")
_BLOCK_TITLE = re.compile(r"\.[^\s.].*|\[\[.*\]\]")
_CALLOUTS = re.compile(r"(?:(?://|#|;;|--) ?)?(?:<(?:\d{1,3}|\.)> ?){1,9}$")
_TAG = re.compile(r"\b(tag|end)::([^\s\[]{1,100})\[\]")
_SUBSTITUTES = re.compile(r"(?<![\w-])(?:attributes|a|normal)\b")
_CODE_STYLES = ("source", "listing", "literal")
_UNNUMBERED = ("preface", "abstract", "colophon", "dedication", "bibliography", "index")


class _Row(NamedTuple):
    number: int
    text: str


class _Rows(Iterator[_Row]):
    """It looks ahead only when asked, as an attribute decides the rows after it."""

    def __init__(self, rows: Iterator[_Row]) -> None:
        self.rows = rows
        self.ahead: list[_Row] = []

    def __next__(self) -> _Row:
        return self.ahead.pop() if self.ahead else next(self.rows)

    def peek(self) -> str:
        """The next row's text; empty at the end."""
        self.ahead = self.ahead or list(islice(self.rows, 1))
        return self.ahead[0].text if self.ahead else ""


class _BlockStyle(NamedTuple):
    """What the `[...]` lines above a block say."""

    name: str = ""
    language: str = ""
    is_numbered: bool = True
    substitutes: bool = False  # attributes, as in {name}


def parts(file: File) -> Iterator[Part]:
    return _AsciiDocReader().parts(file)


@dataclass
class _AsciiDocReader:
    attributes: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    level_offset: int = 0  # added to the level of each heading
    expansion: int = 0  # characters that attributes have stood for

    def parts(self, file: File) -> Iterator[Part]:
        rows, style = _Rows(self.shown(file)), _BlockStyle()
        for row in chain(rows, [_Row(0, "")]):
            yield from self.doubts
            self.doubts.clear()
            if _is_aside(row.text):
                continue
            if setting := _ATTRIBUTE.fullmatch(row.text):
                self.set(setting)
            elif given := _STYLE.fullmatch(row.text):
                style = _restyled(style, given[1])
            else:
                yield from self.block(file, row, rows, style)
                style = _BlockStyle()

    def block(
        self, file: File, first: _Row, rows: _Rows, style: _BlockStyle
    ) -> Iterator[Part]:
        """The block that starts at `first`. One that holds others is only entered."""
        text = first.text
        is_opaque = style.name in (*_CODE_STYLES, "comment", "pass")
        if _VERBATIM.fullmatch(text) or is_opaque and text == "--":
            yield from self.delimited(file, first, rows, style)
        elif _COMPOUND.fullmatch(text):
            return
        elif not is_opaque and (include := self.include(file, first)):
            outer = self.level_offset
            self.shift(_settings(text[:-1]).get("leveloffset", ""))
            yield include._replace(reader=self.parts)
            self.level_offset = outer
        elif heading := _HEADING.fullmatch(text):
            yield from _heading(
                len(heading[1]) - 1 + self.level_offset, heading[2], style
            )
        elif not is_opaque and _underlines(rows.peek(), text):
            level = _UNDERLINES.index(next(rows).text[0])
            yield from _heading(level + self.level_offset, text, style)
        elif text[0].isspace() and not style.name:
            yield self.code(file, _indented(first, rows), style)
        else:
            yield from self.paragraph(file, first, rows, style)

    def delimited(
        self, file: File, first: _Row, rows: _Rows, style: _BlockStyle
    ) -> Iterator[Part]:
        is_fence = first.text.startswith("`")
        closer = "```" if is_fence else first.text
        content = []
        for row in rows:
            if row.text == closer:
                break
            content.append(row)
        else:
            message = "this block is never closed, so it takes the rest of the file"
            yield Doubt(file.row_span(first.number), message)
        if is_fence:
            style = _BlockStyle("source", first.text[3:].strip() or style.language)
        if closer[0] not in "/+" and style.name not in ("comment", "pass"):
            yield self.code(file, content, style)

    def paragraph(
        self, file: File, first: _Row, rows: _Rows, style: _BlockStyle
    ) -> Iterator[Part]:
        content = [first]
        is_code = style.name in _CODE_STYLES
        while rows.peek() not in ("", "+") and (
            is_code or not _starts_block(rows.peek())
        ):
            content.append(next(rows))
        if style.name in ("comment", "pass"):
            return
        if is_code:
            yield self.code(file, content, style)
        else:
            shown = [row for row in content if not row.text.startswith("//")]
            text = " ".join(row.text for row in shown)
            yield Paragraph(text, [file.row(r.number) for r in shown if "=" in text])

    def code(self, file: File, content: list[_Row], style: _BlockStyle) -> Code:
        lines = [
            self.include(file, row) or self.code_line(file, row, style)
            for row in content
        ]
        default = self.attributes.get("source-language", "")
        if style.name not in ("", *_CODE_STYLES):  # a diagram, or [abnf]
            return Code(lines, style.language or style.name)
        return Code(lines, style.language or default * (style.name == "source"))

    def code_line(self, file: File, row: _Row, style: _BlockStyle) -> Line:
        """Without callouts, which would be read as prose values."""
        callouts = _CALLOUTS.search(row.text)
        text = row.text[: callouts.start() if callouts else None]
        text = self.substituted(file, text) if style.substitutes else text
        return file.within_row(row.number, text)

    def substituted(self, file: File, text: str) -> str:
        def value(reference: re.Match[str]) -> str:
            found = self.attributes.get(reference[1], reference[0])
            self.expansion += len(found)
            text_files.check_size(file.name, self.expansion)
            return found

        return re.sub(r"(?<!\\)\{([\w-]+)\}", value, text)

    def include(self, file: File, row: _Row) -> Include | None:
        if not (found := _INCLUDE.fullmatch(row.text)):
            return None
        include = Include(self.substituted(file, found[1]), file.row_span(row.number))
        settings = _settings(found[2])
        if "lines" in settings:
            return include._replace(selection=line_ranges(settings["lines"]))
        if tags := settings.get("tag") or settings.get("tags"):
            return include._replace(selection=partial(_tagged, re.split("[,;]", tags)))
        return include

    def set(self, setting: re.Match[str]) -> None:
        if setting[1] or setting[3]:
            self.attributes.pop(setting[2], None)
        elif setting[2] == "leveloffset":
            self.shift(setting[4] or "")
        else:
            self.attributes[setting[2]] = (setting[4] or "")[:1000]

    def shift(self, offset: str) -> None:
        if re.fullmatch(r"[+-]\d", offset):
            self.level_offset += int(offset)
        elif re.fullmatch(r"\d", offset):
            self.level_offset = int(offset)

    def shown(self, file: File) -> Iterator[_Row]:
        """The rows that no `ifdef` hides, going by the document's own attributes."""
        holds = [True]  # for each open condition, with those around it
        for number, text in enumerate(map(str.rstrip, file.rows), 1):
            if not (found := _CONDITION.fullmatch(text)):
                if holds[-1]:
                    yield _Row(number, text)
                elif line_shapes.HEAD.match(text) and line_shapes.has_abnf(
                    line_shapes.code(text)
                ):
                    message = "left out, as the condition around it does not hold"
                    self.doubt(file, number, message)
            elif found[1] == "endif":
                holds[max(len(holds) - 1, 1) :] = []
            elif found[1] == "ifeval":
                message = "this condition is not worked out, and was taken to hold"
                self.doubt(file, number, message)
                holds.append(holds[-1])
            elif not found[3]:
                holds.append(holds[-1] and self.holds(found))
            elif holds[-1] and self.holds(found):
                yield _Row(number, found[3])

    def doubt(self, file: File, number: int, message: str) -> None:
        self.doubts.append(Doubt(file.row_span(number), message, "condition"))

    def holds(self, condition: re.Match[str]) -> bool:
        are_set = [name in self.attributes for name in re.split("[,+]", condition[2])]
        is_defined = all(are_set) if "+" in condition[2] else any(are_set)
        return is_defined == (condition[1] == "ifdef")


def _is_aside(text: str) -> bool:
    """Whether the row may stand between a block and its `[...]`."""
    is_comment = text.startswith("//") and not _VERBATIM.fullmatch(text)
    return not text or is_comment or bool(_BLOCK_TITLE.fullmatch(text))


def _indented(first: _Row, rows: _Rows) -> list[_Row]:
    """Literal paragraphs that follow one another, as a rule may have a blank line."""
    content = [first]
    while rows.peek()[:1].isspace() or content[-1].text:
        if _starts_block(rows.peek()) or not (row := next(rows, None)):
            break
        content.append(row)
    return content


def _starts_block(text: str) -> bool:
    return any(p.fullmatch(text) for p in (_STYLE, _VERBATIM, _COMPOUND, _INCLUDE))


def _underlines(line: str, title: str) -> bool:
    is_title = title[0].isalnum() and abs(len(line) - len(title)) < 2
    return is_title and len(line) > 1 and len(set(line)) == 1 and line[0] in _UNDERLINES


def _settings(text: str) -> dict[str, str]:
    return {name: "".join(values) for name, *values in _SETTING.findall(text)}


def _restyled(style: _BlockStyle, text: str) -> _BlockStyle:
    """With what a line such as `[source#id%linenums,abnf]` adds."""
    first, second, *_ = (each.strip(" \"'") for each in f"{text},".split(","))
    name = "" if "=" in first else re.split("[#.%]", first)[0]
    language = _settings(text).get("language") or ("" if "=" in second else second)
    return _BlockStyle(
        name or style.name or "source" * bool(language),
        language or style.language,
        style.is_numbered and "unnumbered" not in text,
        style.substitutes or bool(_SUBSTITUTES.search(_settings(text).get("subs", ""))),
    )


def _heading(level: int, title: str, style: _BlockStyle) -> Iterator[Heading]:
    """Level 0 is the document's title, or a part's."""
    if level > 0 and style.name not in ("discrete", "float"):
        is_numbered = style.is_numbered and style.name not in _UNNUMBERED
        yield Heading(level, title, is_numbered, style.name == "appendix")


def _tagged(wanted: list[str], rows: list[str]) -> Iterator[int]:
    """The rows of the regions that are asked for. `!name` leaves one out."""
    is_outside_kept = "**" in wanted or all(name[:1] == "!" for name in wanted)
    kept = [is_outside_kept]  # for each open region
    for index, row in enumerate(rows):
        if not (mark := _TAG.search(row)):
            yield from [index] * kept[-1]
        elif mark[1] == "end":
            kept[max(len(kept) - 1, 1) :] = []
        elif mark[2] in wanted or f"!{mark[2]}" in wanted:
            kept.append(mark[2] in wanted)
        else:
            kept.append("*" in wanted or kept[-1] and "!*" not in wanted)
