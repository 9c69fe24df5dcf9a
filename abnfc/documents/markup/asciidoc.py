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
from abnfc.documents.markup import block_languages, table_columns
from abnfc.documents.markup.document_parts import (
    Code,
    Comment,
    File,
    Heading,
    Include,
    Paragraph,
    Part,
)
from abnfc.documents.markup.includes import line_ranges
from abnfc.documents.pages import Line
from abnfc.documents.sections import MARKUP, Doubt

_ATTRIBUTE = re.compile(r":(!?)(\w[\w-]*)(!?):(?:\s+(.*))?")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\s\[]*)\[(.*)\]")
_INCLUDE = re.compile(r"include::([^\[]+)\[(.*)\]")
_SETTING = re.compile(r"""\b([\w-]+)=(?:"([^"]*)"|'([^']*)'|([^,]*))""")
_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(\S.*)")
_UNDERLINES = "=-~^+"  # of the older, two-line headings
_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```(?!`).*")
_COMPOUND = re.compile(r"--|\+|={4,}|\*{4,}|_{4,}|[|!]={3,}|(?:[\d.+*<^>]*a)?\|")
# A block's `[...]` line, which may stand at the start of a table's cell.
_STYLE = re.compile(r"(?:(?:\|.{0,200}?)?[\d.+*<^>]{0,9}a?\| *)?\[(.*)\]")
_BLOCK_TITLE = re.compile(r"\.[^\s.].*|\[\[.*\]\]")
_CALLOUTS = re.compile(r"(?:(?://|#|;;|--) ?)?(?:<(?:\d{1,3}|\.)> ?){1,9}$")
_TAG = re.compile(r"\b(tag|end)::([^\s\[]{1,100})\[\]")
_SUBSTITUTES = re.compile(r"(?<![\w-])(?:attributes|a|normal)\b")
# Substitutions that take `*`, `_` or `<<` in code for markup.
_REWRITES = re.compile(r"(?<![\w-])(?:quotes|q|macros|m|replacements|r|normal)\b")
_REFERENCE = re.compile(r"(?<!\\)\{([\w-]+)\}")
_CODE_STYLES = ("source", "listing", "literal")
_UNNUMBERED = ("preface", "abstract", "colophon", "dedication", "bibliography", "index")


class _Row(NamedTuple):
    number: int
    text: str


class _Rows(Iterator[_Row]):
    """Reads ahead only on request, because an attribute can hide the rows after it."""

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
    substitutions: str = ""  # the value of `subs`
    columns: int = 0  # of a table, if they are given
    has_header: bool = False


def parts(file: File) -> Iterator[Part]:
    return _AsciiDocReader().parts(file)


@dataclass
class _AsciiDocReader:
    attributes: dict[str, str] = field(default_factory=dict)
    # What `shown` and `code_line` come across, until `parts` passes it on.
    remarks: list[Comment | Doubt] = field(default_factory=list)
    level_offset: int = 0  # added to the level of each heading
    expansion: int = 0  # characters that attributes have stood for
    in_table: bool = False

    def parts(self, file: File) -> Iterator[Part]:
        rows, style = _Rows(self.shown(file)), _BlockStyle()
        for row in chain(rows, [_Row(0, "")]):
            yield from self.remarks
            self.remarks.clear()
            if _is_aside(row.text):
                yield from _comments([row])
                continue
            if setting := _ATTRIBUTE.fullmatch(row.text):
                self.set(file, setting)
            elif given := _STYLE.fullmatch(row.text):
                style = _restyled(style, given[1])
            else:
                yield from self.block(file, row, rows, style)
                style = _BlockStyle()

    def block(
        self, file: File, first: _Row, rows: _Rows, style: _BlockStyle
    ) -> Iterator[Part]:
        """Read the block that starts at `first`. Of a compound block, read only that row."""
        text = first.text
        is_opaque = style.name in (*_CODE_STYLES, "comment", "pass")
        if _VERBATIM.fullmatch(text) or is_opaque and text == "--":
            yield from self.delimited(file, first, rows, style)
        elif _COMPOUND.fullmatch(text):
            if text.startswith("|==="):
                self.in_table = not self.in_table
                if self.in_table:
                    yield table_columns.of_asciidoc(
                        file, first.number, style.columns, style.has_header
                    )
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
            yield from self.code(file, _indented(first, rows), style)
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
            yield Doubt(file.row_span(first.number), message, MARKUP)
        if is_fence:
            style = _BlockStyle("source", first.text[3:].strip() or style.language)
        if closer[0] == "/" or style.name == "comment":
            yield from (Comment(row.text, row.number) for row in content)
        elif closer[0] != "+" and style.name != "pass":
            yield from self.code(file, content, style)

    def paragraph(
        self, file: File, first: _Row, rows: _Rows, style: _BlockStyle
    ) -> Iterator[Part]:
        content = [first]
        is_code = style.name in _CODE_STYLES
        while rows.peek() not in ("", "+") and (
            is_code or not _starts_block(rows.peek())
        ):
            content.append(next(rows))
        if style.name == "comment":
            yield from (Comment(row.text, row.number) for row in content)
        elif is_code:
            yield from self.code(file, content, style)
        elif style.name != "pass":
            shown = [row for row in content if not row.text.startswith("//")]
            text = " ".join(row.text for row in shown)
            yield Paragraph(text, [file.row(r.number) for r in shown if "=" in text])
            yield from _comments(content)

    def code(
        self, file: File, content: list[_Row], style: _BlockStyle
    ) -> Iterator[Part]:
        lines = [
            self.include(file, row) or self.code_line(file, row, style)
            for row in content
        ]
        default = ""
        if style.name == "source":
            default = self.attributes.get("source-language", "")
        elif style.name not in _CODE_STYLES:  # a diagram, or [abnf]
            default = style.name
        code = Code(lines, style.language or default)
        if block_languages.is_abnf(code.language):
            yield from _unhandled(file, code, style)
        yield code

    def code_line(self, file: File, row: _Row, style: _BlockStyle) -> Line:
        """A line of code without its callouts, which would be read as prose values."""
        callouts = _CALLOUTS.search(row.text)
        text = row.text[: callouts.start() if callouts else None]
        text = (
            self.substituted(file, text)
            if _SUBSTITUTES.search(style.substitutions)
            else text
        )
        return file.within_row(row.number, text)

    def substituted(self, file: File, text: str) -> str:
        def value(reference: re.Match[str]) -> str:
            found = self.attributes.get(reference[1].lower(), reference[0])
            self.expansion += len(found)
            text_files.check_size(file.name, self.expansion)
            return found

        return _REFERENCE.sub(value, text)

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

    def set(self, file: File, setting: re.Match[str]) -> None:
        name, value = setting[2].lower(), setting[4] or ""
        if setting[1] or setting[3]:
            self.attributes.pop(name, None)
        elif name == "leveloffset":
            self.shift(value)
        else:
            self.attributes[name] = self.substituted(file, value)[:1000]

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
                else:
                    self.remarks.append(Comment("", number))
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
        self.remarks.append(Doubt(file.row_span(number), message, "condition"))

    def holds(self, condition: re.Match[str]) -> bool:
        names = re.split("[,+]", condition[2].lower())
        are_set = [name in self.attributes for name in names]
        is_defined = all(are_set) if "+" in condition[2] else any(are_set)
        return is_defined == (condition[1] == "ifdef")


def _comments(rows: list[_Row]) -> Iterator[Comment]:
    return (Comment(r.text[2:], r.number) for r in rows if r.text.startswith("//"))


def _unhandled(file: File, code: Code, style: _BlockStyle) -> Iterator[Doubt]:
    """Warn of the first line that the block's `subs` may publish as another text."""
    patterns = []
    if _REWRITES.search(style.substitutions):
        patterns.append(r"([*_#`]).*\1|<<|\w:\S{0,200}\[|\((?:C|R|TM)\)|\.\.\.|--")
    if _SUBSTITUTES.search(style.substitutions):
        patterns.append(_REFERENCE.pattern)  # to an attribute that is set elsewhere
    for line in code.lines if patterns else ():
        if isinstance(line, Line) and re.search("|".join(patterns), line.text):
            message = (
                "this line was read as it stands, but the block's subs may change it"
            )
            yield Doubt(line.span(file.name), message, MARKUP)
            return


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
    """Add to `style` what a line such as `[source#id%linenums,abnf]` says."""
    first, second, *_ = (each.strip(" \"'") for each in f"{text},".split(","))
    name = "" if "=" in first else re.split("[#.%]", first)[0]
    settings = _settings(text)
    language = settings.get("language") or ("" if "=" in second else second)
    return _BlockStyle(
        name or style.name or "source" * bool(language),
        language or style.language,
        style.is_numbered and "unnumbered" not in text,
        settings.get("subs", style.substitutions),
        _column_count(settings["cols"]) if "cols" in settings else style.columns,
        style.has_header or bool(re.search(r"\bheader\b", text)),
    )


def _column_count(columns: str) -> int:
    """Three for each of "3", "3*" and "1,2*m"."""
    if re.fullmatch(r"\d{1,3}", columns):
        return int(columns)
    repeats = (re.match(r"\s*(\d{1,3})\*", each) for each in re.split("[,;]", columns))
    return sum(int(found[1]) if found else 1 for found in repeats)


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
