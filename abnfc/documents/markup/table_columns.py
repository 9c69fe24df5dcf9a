"""The code in the first column of a table, where an author may list examples."""

import re
from collections.abc import Iterator, Sequence
from html import unescape

from abnfc.diagnostics import Span
from abnfc.documents.markup.document_parts import Cell, File, FirstColumn
from abnfc.documents.markup.html_tags import Event

CODE_ELEMENTS = ("code", "tt", "samp", "kbd", "spanx")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,9})(?!`)(.{1,2000}?)(?<!`)\1(?!`)", re.DOTALL)
_RULER = re.compile(r"[ |+:]*[-=][ |+:=-]*")
_FIRST_CELL = re.compile(r"\s*\|?((?:`[^`]*`|\\.|[^|])*)")
_ASCIIDOC_BAR = re.compile(r"(?<!\\)\|")
_ASCIIDOC_MERGE = re.compile(r"(?:^|\s)[\d.]{1,9}[+*][<^>.a-z]{0,5}\|")
_ASCIIDOC_LITERAL = re.compile(r"\A(?:\+{1,3}|pass:\[)(.*?)(?:\+{1,3}|\])\Z")


def code_spans(text: str) -> list[str]:
    """The texts between backticks, as in Markdown, reStructuredText and AsciiDoc."""
    found = (match[2].replace("\n", " ") for match in _CODE_SPAN.finditer(text))
    return [code[1:-1] if code[0] == code[-1] == " " else code for code in found]


def of_markdown(file: File, first: int, paragraph: str) -> FirstColumn | None:
    """The table that a paragraph is, if any. In kramdown, it needs no header."""
    rows = list(enumerate(paragraph.split("\n"), first))
    rulers = {number for number, row in rows if _RULER.fullmatch(row)}
    body = [(number, row) for number, row in rows if number not in rulers]
    if not all("|" in row for _, row in body) or not (rulers or paragraph[0] == "|"):
        return None
    header_end = min(
        (n for n in rulers if body and body[0][0] < n < body[-1][0]), default=0
    )
    cells = []
    for number, row in body:
        if number > header_end and (cell := _FIRST_CELL.match(row)):
            codes = code_spans(cell[1].replace("\\|", "|"))
            cells.append(Cell(file.row_span(number), codes))
    return FirstColumn(cells)


def of_asciidoc(file: File, first: int, columns: int, has_header: bool) -> FirstColumn:
    """The table that opens in row `first`. If `columns` is 0, its first line tells."""
    rows = []
    for number in range(first + 1, len(file.rows) + 1):
        if (row := file.rows[number - 1].rstrip()).startswith("|==="):
            break
        if not row.startswith("//"):
            rows.append((number, row))
    if any(_ASCIIDOC_MERGE.search(row) for _, row in rows):
        return FirstColumn([])  # with merged cells, the first column is hard to tell
    texts = [(n, text) for n, row in rows for text in _ASCIIDOC_BAR.split(row)[1:]]
    columns = columns or sum(number == texts[0][0] for number, _ in texts) or 1
    has_header |= [bool(row) for _, row in rows[:2]] == [True, False]
    cells = []
    for number, text in texts[columns * has_header :: columns]:
        spans = code_spans(text.replace("\\|", "|"))
        codes = [_ASCIIDOC_LITERAL.sub(r"\1", code) for code in spans]
        cells.append(Cell(file.row_span(number), codes))
    return FirstColumn(cells)


def of_html(file: File, events: Sequence[Event], start: int) -> FirstColumn:
    """The table whose start tag is `events[start]`."""
    cells = []
    for opening, *content in _first_cells(events, start + 1):
        codes = list(_html_codes(file, content))
        if codes or opening.name == "td":  # else it is a header
            cells.append(Cell(_place(file, opening), codes))
    return FirstColumn(cells)


def _place(file: File, event: Event) -> Span:
    return file.row_span(file.span_at(event.start).line)


def _first_cells(events: Sequence[Event], start: int) -> list[list[Event]]:
    """The events of each first cell outside `<thead>`. End tags may be left out."""
    cells: list[list[Event]] = []
    column, in_header = 0, False
    for index in range(start, len(events)):
        event = events[index]
        if event.name == "table":
            break
        if event.name in ("thead", "tbody"):
            in_header = (event.name, event.kind) == ("thead", "start")
        if event.name == "tr" or in_header:
            column = 0
        elif event.name in ("td", "th") and event.kind != "end":
            column += 1
            cells += [[event]] * (column == 1)
        elif column == 1:
            cells[-1].append(event)
    return cells


def _html_codes(file: File, content: list[Event]) -> Iterator[str]:
    code: str | None = None  # the text so far of the open element
    for event in content:
        text = file.text[event.start : event.end]
        if event.name in CODE_ELEMENTS:
            yield from [] if code is None else [code]
            code = "" if event.kind == "start" else None
        elif event.kind == "text" and code is not None:
            code += unescape(text)
        elif event.kind == "text":
            yield from code_spans(text)
