"""What the reader of each markup language finds in a file, in reading order."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from abnfc.diagnostics import Span
from abnfc.documents.instructions import Instruction
from abnfc.documents.pages import Line
from abnfc.documents.sections import Doubt
from abnfc.syntax.excerpts import Excerpt, Run


@dataclass(frozen=True)
class File:
    """A document, or a file that it includes."""

    name: str
    text: str
    included_at: int = 0  # the document's own line that brings this file in

    @cached_property
    def rows(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def row_offsets(self) -> list[int]:
        return [0, *accumulate(len(row) + 1 for row in self.rows)]

    def span(self, number: int, column: int = 1, width: int = 1) -> Span:
        row = self.rows[min(number, len(self.rows)) - 1]
        return Span(self.name, number, column, width, row)

    def span_at(self, offset: int, width: int = 1) -> Span:
        number = bisect_right(self.row_offsets, offset)
        return self.span(number, offset - self.row_offsets[number - 1] + 1, width)

    def row_span(self, number: int) -> Span:
        return Line(number, self.rows[number - 1]).span(self.name)

    def line(self, runs: Sequence[Run]) -> Line:
        """The line that these runs make, without white space at its end."""
        start = next((run for run in runs if run.text), runs[0]).start
        text = "".join(run.text for run in runs).rstrip()
        if text and (self.included_at or text != start.text.rstrip()):
            text = Excerpt.of(runs).cut(0, len(text))
        return Line(self.included_at or start.line, text)

    def row(self, number: int) -> Line:
        return self.line([Run(self.rows[number - 1], self.span(number))])

    def within_row(self, number: int, text: str) -> Line:
        """What a parser left of a row when it took off a list's or a quote's margin."""
        code = text.strip()
        at = self.rows[number - 1].rfind(code)
        if at < 0:  # it has expanded a tab
            at = max(self.rows[number - 1].find(code.split()[0]), 0)
        indent = Run(text[: len(text) - len(text.lstrip())], self.span(number))
        return self.line([indent, Run(code, self.span(number, at + 1))])


Reader = Callable[[File], Iterable["Part"]]
Selection = Callable[[list[str]], Iterable[int]]  # from rows to the indexes to keep


class Include(NamedTuple):
    """A file to include: as lines of code within code, and elsewhere through `reader`."""

    target: str
    span: Span
    reader: Reader | None = None
    selection: Selection | None = None
    from_root: bool = False  # relative to the document, not to the file that has it
    obstacle: str = ""  # why it cannot be followed
    matches: slice | None = None  # if the target is a pattern: which files to take


class Code(NamedTuple):
    lines: Sequence[Line | Include]
    language: str
    is_whole: bool = True  # false if one of its includes could not be read


class Comment(NamedTuple):
    """Text that is not published. Each of its lines may be an instruction."""

    text: str  # without the comment's delimiters
    first_row: int

    @property
    def rows(self) -> range:
        return range(self.first_row, self.first_row + self.text.count("\n") + 1)


class Cell(NamedTuple):
    span: Span
    codes: list[str]  # the texts in it that are set as code


class FirstColumn(NamedTuple):
    """A table, as the first cell of each row below its header."""

    cells: list[Cell]


class Paragraph(NamedTuple):
    """Running text, which may introduce the code after it."""

    text: str
    lines: Sequence[Line] = ()  # if it could be code that has lost its markup


class Heading(NamedTuple):
    level: int  # from 1
    title: str = ""
    is_numbered: bool = True
    is_appendix: bool = False
    label: str = ""  # if the markup gives one


class SectionEnd(NamedTuple):
    level: int


Part = (
    Code
    | Comment
    | Doubt
    | FirstColumn
    | Heading
    | Include
    | Instruction
    | Paragraph
    | SectionEnd
)


class Listing:
    """Gathers code that a parser gives a run of text at a time."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.done: list[Line | Include] = []
        self.runs: list[Run] = []

    def add(self, run: Run) -> None:
        """Add text. A line feed in it ends a line of code, but not a row of the file."""
        *whole, rest = run.text.split("\n")
        for text in whole:
            self.done.append(self.file.line([*self.runs, Run(text, run.start)]))
            self.runs = []
        if rest:
            self.runs.append(Run(rest, run.start))

    def include(self, include: Include) -> None:
        self.lines().append(include)

    def lines(self) -> list[Line | Include]:
        """The lines so far, without the blank ones at the end."""
        if self.runs:
            self.done.append(self.file.line(self.runs))
            self.runs = []
        while self.done and isinstance(last := self.done[-1], Line) and not last.text:
            self.done.pop()
        return self.done
