"""The parts of reStructuredText, with the directives that Sphinx adds.

docutils finds the blocks. It runs no directive, so it opens no file and no URL.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states
from docutils.statemachine import StringList

from abnfc.diagnostics import Span, refusal
from abnfc.documents import line_shapes
from abnfc.documents.markup import block_languages, sphinx_directives, table_columns
from abnfc.documents.markup.document_parts import (
    Cell,
    Code,
    Comment,
    File,
    FirstColumn,
    Heading,
    Include,
    Paragraph,
    Part,
)
from abnfc.documents.pages import Line
from abnfc.documents.sections import MARKUP, Doubt

MAX_DEPTH = 40
MAX_LINES = 100_000  # docutils copies the rest of the file at each list and directive
_DIRECTIVE = re.compile(r"\.\. +(\S+?) ?::(.*)")
_OPAQUE = ("raw", "math", "csv-table", "productionlist", "toctree", "graphviz")
_CONDITIONS = ("only", "ifconfig")
_INLINE_MARKUP = re.compile(r"(?<!\w)([*`|])\S.*\1|\\")
_LIST_ROW = re.compile(r"[*+-] +[*+-](?: |$)")
_MISTYPED = re.compile(r"\s*\.\. *(?:code|code-block|sourcecode)[ :]*abnf", re.I)


class _Title(NamedTuple):
    text: str
    style: object  # of its adornment


class _Literal(NamedTuple):
    """Code that is in the language of the last `highlight` directive."""

    lines: list[Line | Include]


class _Directive(NamedTuple):
    name: str
    argument: str
    options: dict[str, str]
    span: Span
    lines: list[Line | Include]


_Found = _Title | _Literal | _Directive | Comment | Doubt | FirstColumn | Paragraph


def parts(file: File) -> Iterator[Part]:
    return _RstReader().parts(file)


@dataclass
class _RstReader:
    """Keeps the heading styles and the default language across included files."""

    styles: list[object] = field(default_factory=list)
    language: str = ""

    def parts(self, file: File) -> Iterator[Part]:
        for found in _parsed(file):
            match found:
                case _Title():
                    if found.style not in self.styles:
                        self.styles.append(found.style)
                    yield Heading(self.styles.index(found.style) + 1, found.text)
                case _Literal():
                    yield Code(found.lines, self.language)
                case _Directive(name="highlight"):
                    self.language = found.argument
                case _Directive(name="include" | "literalinclude"):
                    # A file in <> comes with docutils, and only names characters.
                    if not found.argument.startswith("<"):
                        yield sphinx_directives.included(
                            found.name,
                            found.argument,
                            found.options,
                            found.span,
                            self.parts,
                            self.language,
                        )
                case _Directive():
                    classes = found.options.get("class", "").split()
                    default = "abnf" if "abnf" in classes else self.language
                    code = Code(found.lines, found.argument or default)
                    if found.name == "parsed-literal":
                        yield from _inline_markup(file, code)
                    yield code
                case _:
                    yield found


def _inline_markup(file: File, code: Code) -> Iterator[Doubt]:
    """In a `parsed-literal`, `*a*` is published as an a in italics."""
    for line in code.lines if block_languages.is_abnf(code.language) else ():
        if isinstance(line, Line) and _INLINE_MARKUP.search(line.text):
            message = "this line was read as it stands, but a parsed-literal has markup"
            yield Doubt(line.span(file.name), message, MARKUP)
            return


def _is_deeper(row: str, than: str) -> bool:
    return bool(row) and line_shapes.indent(row) > line_shapes.indent(than)


def _parsed(file: File) -> list[_Found]:
    if len(file.rows) > MAX_LINES:
        message = f"too long: the limit for reStructuredText is {MAX_LINES:,} lines"
        raise refusal(Span(file.name), message)
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # never
    settings.abnfc = findings = SimpleNamespace(file=file, found=[], depth=0)
    rows = [re.sub("[\v\f]", " ", row).expandtabs().rstrip() for row in file.rows]
    machine = states.RSTStateMachine(_STATES, "Body")
    machine.run(rows, utils.new_document(file.name, settings))
    return list(findings.found)


class _Noting:
    """Mixed into each state of docutils' parser, to note what it comes across."""

    nested_sm_cache: list[object] = []  # not shared with other users of docutils
    state_machine: Any
    document: Any

    def __init__(self, state_machine: Any, debug: bool = False) -> None:
        self.base.__init__(state_machine, debug)
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    @property
    def base(self) -> Any:
        """The state as docutils has it."""
        return super()

    @property
    def findings(self) -> Any:
        return self.document.settings.abnfc

    @property
    def span(self) -> Span:
        file: File = self.findings.file
        return file.row_span(min(self.state_machine.abs_line_number(), len(file.rows)))

    def nested_parse(self, *arguments: Any, **keywords: Any) -> Any:
        self.findings.depth += 1
        if self.findings.depth > MAX_DEPTH:
            raise refusal(self.span, f"blocks nest too deep: the limit is {MAX_DEPTH}")
        offset = self.base.nested_parse(*arguments, **keywords)
        self.findings.depth -= 1
        return offset

    def section(self, title: str, source: str, style: object, *_: object) -> None:
        self.findings.found.append(_Title(title.strip(), style))

    def inline_text(self, text: str, number: int) -> tuple[list[object], list[object]]:
        rows = text.split("\n") if "=" in text else []
        self.findings.found.append(
            Paragraph(" ".join(text.split()), self.lines(number, rows))
        )
        return [nodes.Text(text)], []

    def literal_block(self) -> Any:
        rows, _, offset, _ = self.state_machine.get_indented()
        if not any(rows):
            return self.base.quoted_literal_block()
        self.findings.found.append(_Literal(list(self.lines(offset + 1, rows))))
        return []

    def malformed_table(self, block: StringList, *more: Any, **keywords: Any) -> Any:
        if any("::" in row for row in block):
            message = "this table is malformed, so the code in it was left out"
            self.findings.found.append(Doubt(self.span, message, MARKUP))
        return self.base.malformed_table(block, *more, **keywords)

    def comment(self, match: re.Match[str]) -> Any:
        if _MISTYPED.match(match.string):
            message = "this is a comment, and was left out: a directive has ':: '"
            self.findings.found.append(Doubt(self.span, message, MARKUP))
        first = self.span.line
        found, is_finished = self.base.comment(match)
        # A comment's text may start in the row after its dots.
        first += not match.string[match.end() :].strip()
        if text := found[0].astext():
            self.findings.found.append(Comment(text, first))
        return found, is_finished

    def build_table(self, table: Any, first: int, *more: Any, **keywords: Any) -> Any:
        """A cell is None if it is merged, or else ends with its offset and its rows."""
        _widths, _header, body = table
        cells = [self.cell(first + row[0][2], row[0][3]) for row in body if row[0]]
        self.findings.found.append(FirstColumn(cells))
        return self.base.build_table(table, first, *more, **keywords)

    def list_table(self, first: int, rows: Any, header_rows: str) -> FirstColumn:
        numbered = (
            (n, row) for n, row in enumerate(rows, first) if _LIST_ROW.match(row)
        )
        cells = [self.cell(number, [row]) for number, row in numbered]
        return FirstColumn(cells[int(header_rows) if header_rows.isdecimal() else 0 :])

    def cell(self, number: int, rows: Any) -> Cell:
        file: File = self.findings.file
        codes = table_columns.code_spans("\n".join(rows))
        return Cell(file.row_span(min(number, len(file.rows))), codes)

    def run_directive(self, *_: object) -> tuple[list[object], bool]:
        return self.unknown_directive()

    def unknown_directive(self, *_: object) -> tuple[list[object], bool]:
        span, head = self.span, _DIRECTIVE.match(self.state_machine.line)
        rows, _indent, offset, is_finished = (
            self.state_machine.get_first_known_indented(0, strip_top=False)
        )
        name, argument = (head[1].lower(), head[2].strip()) if head else ("raw", "")
        options, start = {}, 1
        while start < len(rows) and (
            option := sphinx_directives.OPTION.match(rows[start])
        ):
            options[option[1]] = option[2].strip()
            start += 1
            while start < len(rows) and _is_deeper(rows[start], than=option[0]):
                start += 1  # the rest of a long caption
        if name in ("list-table", "csv-table"):
            body = rows[start:] if name == "list-table" else []
            header_rows = options.get("header-rows", "")[:9]
            table = self.list_table(offset + start + 1, body, header_rows)
            self.findings.found.append(table)
        elif name in _CONDITIONS and any("abnf" in row.lower() for row in rows[1:]):
            message = "this condition is not worked out, and was taken to hold"
            self.findings.found.append(Doubt(span, message, "condition"))
        if name in (*sphinx_directives.CODE, "highlight", "include", "literalinclude"):
            lines = self.lines(offset + start + 1, rows[start:])
            self.findings.found.append(
                _Directive(name, argument, options, span, [*lines])
            )
        elif name not in _OPAQUE:
            self.nested_parse(rows[start:], offset + start, nodes.container())
        return [], is_finished

    def lines(self, first: int, rows: Any) -> list[Line]:
        file: File = self.findings.file
        numbered = zip(range(first, len(file.rows) + 1), rows, strict=False)
        return [file.within_row(number, row) for number, row in numbered]


_STATES: list[Any] = [type(s.__name__, (_Noting, s), {}) for s in states.state_classes]
