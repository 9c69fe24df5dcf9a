"""Apply each instruction in a document's comments to the block that follows it."""

from collections.abc import Iterable, Iterator

from abnfc.documents import pages
from abnfc.documents.instructions import ExampleMark, IgnoreMark, unheeded
from abnfc.documents.markup import block_languages
from abnfc.documents.markup.document_parts import (
    Code,
    FirstColumn,
    Heading,
    Paragraph,
    Part,
    SectionEnd,
)
from abnfc.documents.pages import Line
from abnfc.documents.sections import NOT_INCLUDED, Doubt, Found

_NO_BLOCK = "no code block follows it in this section"


class MarkedBlocks:
    """Adds the examples and the ignored warnings to `found`."""

    def __init__(self, file: str, found: Found) -> None:
        self.file, self.found = file, found
        # The instructions that wait for their block.
        self.example_marks: list[ExampleMark] = []
        self.ignore_marks: list[IgnoreMark] = []
        self.ignored_codes: set[str] = set()  # of all the ignore marks
        self.is_ignore_used = False  # if only for a paragraph or an include

    def rest(self, parts: Iterable[tuple[Part, str]]) -> Iterator[tuple[Part, str]]:
        """The parts that are not examples, each with its section."""
        for part, section in parts:
            match part:
                case ExampleMark():
                    span = part.span._replace(section=section)
                    self.example_marks.append(part._replace(span=span))
                case IgnoreMark():
                    span = part.span._replace(section=section)
                    self.ignore_marks.append(part._replace(span=span))
                    self.ignored_codes.update(part.codes)
                    self.is_ignore_used = False
                case FirstColumn():
                    self.take_table(part, section)
                case Code():
                    if not self.take_code(part, section):
                        yield part, section
                case Paragraph():
                    self.ignore(part.lines)
                    yield part, section
                case Doubt():
                    self.ignore_doubt(part)
                    yield part, section
                case Heading() | SectionEnd():
                    self.give_up()
                    yield part, section
        self.give_up()

    def take_code(self, code: Code, section: str) -> bool:
        """Apply the waiting instructions. True if the block is an example."""
        lines = [e._replace(section=section) for e in code.lines if isinstance(e, Line)]
        self.ignore(lines)
        self.ignore_marks, self.ignored_codes = [], set()
        if block_languages.is_abnf(code.language):
            self.refuse("the next block is marked as ABNF, so it is no example")
        elif not code.is_whole:
            self.refuse("the example is in a file that was not read")
        marks, self.example_marks = self.example_marks, []
        for mark in marks:
            found = mark.examples(self.file, pages.without_markers(self.file, lines))
            self.found.examples += found
            if not found:
                self.found.doubts.append(unheeded(mark.span, "the next block is empty"))
        return bool(marks)

    def take_table(self, column: FirstColumn, section: str) -> None:
        if any(not mark.is_each for mark in self.example_marks):
            self.refuse("a table follows it; to test its rows, write 'each' too")
        elif not any(cell.codes for cell in column.cells):
            self.refuse("abnfc finds no code in the first column of the next table")
        for mark in self.example_marks:
            for span, codes in column.cells:
                span = span._replace(section=section)
                self.found.examples += [mark.example(code, span) for code in codes]
                if not codes:
                    message = "this row is not tested: its first cell has no code"
                    self.found.doubts.append(Doubt(span, message, "instruction"))
        self.example_marks = []

    def ignore(self, lines: Iterable[Line]) -> None:
        if self.ignore_marks and (lines := list(lines)):
            for code in self.ignored_codes:
                self.found.ignore(code, self.file, lines)
            self.is_ignore_used = True

    def ignore_doubt(self, doubt: Doubt) -> None:
        if doubt.code in self.ignored_codes:
            self.found.ignored.add((doubt.code, doubt.span.file, doubt.span.line))
            self.is_ignore_used = True

    def refuse(self, why: str) -> None:
        self.found.doubts += [unheeded(mark.span, why) for mark in self.example_marks]
        self.example_marks = []

    def give_up(self) -> None:
        """An instruction does not reach into the next section."""
        self.refuse(_NO_BLOCK)
        # With --follow, the include that a mark is meant for leaves no trace.
        if not self.is_ignore_used and NOT_INCLUDED not in self.ignored_codes:
            self.found.doubts += [
                unheeded(m.span, _NO_BLOCK) for m in self.ignore_marks
            ]
        self.ignore_marks, self.ignored_codes = [], set()
