"""Put a document together from its own parts and those of the files that it includes."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from abnfc._resources import MAX_FILE_SIZE
from abnfc.diagnostics import GrammarError, refusal
from abnfc.documents import line_folding, text_files
from abnfc.documents.instructions import ExampleMark, instruction
from abnfc.documents.markup import block_languages, missed_markup
from abnfc.documents.markup.document_parts import (
    Code,
    Comment,
    File,
    Include,
    Part,
    Reader,
    Selection,
)
from abnfc.documents.pages import Line
from abnfc.documents.sections import NOT_INCLUDED, Doubt

MAX_DEPTH = 16
MAX_COUNT = 2000
_URL = re.compile(r"[A-Za-z][\w+.-]+:|[/\\]{2}")
_NOT_READ = "what this includes was not read; if it has rules, pass --follow"


class Unavailable(GrammarError):
    """One file cannot be included, though others may be."""


class Assembly:
    """Opens no other file: each include that could hold rules becomes a warning."""

    def __init__(self, name: str, text: str) -> None:
        self.document = File(name, text)
        self.open = [self.document]  # each includes the next
        self.read: dict[str, File] = {}  # the included files, by path
        self.all_code = False  # whether to keep code in other languages too
        self.is_example_next = False  # so the next code is kept, in any language
        self.comment_form = ""  # how this markup writes an instruction, for messages

    def parts(self, reader: Reader) -> Iterator[Part]:
        """The parts of the open file.

        Includes are resolved, code is unfolded, and comments become instructions.
        """
        file, found = self.open[-1], []
        for part in reader(file):
            found.append(part)
            if isinstance(part, Code):
                yield from self._code(part)
            elif isinstance(part, Comment):
                yield from self._instructions(file, part)
            elif not isinstance(part, Include):
                yield part
            elif not part.reader or block_languages.of_file(part.target):
                yield from self._code(Code([part], ""))
            else:
                yield from self._included_markup(part)
        yield from missed_markup.missed(file, found, self.comment_form)

    def _instructions(self, file: File, comment: Comment) -> Iterator[Part]:
        for number, text in zip(comment.rows, comment.text.split("\n"), strict=True):
            if given := instruction(text, file.row_span(min(number, len(file.rows)))):
                self.is_example_next |= isinstance(given, ExampleMark)
                yield given

    def _included_markup(self, include: Include) -> Iterator[Part]:
        yield Doubt(include.span, _NOT_READ, NOT_INCLUDED)

    def _included_code(self, include: Include, is_abnf: bool) -> list[Line] | Doubt:
        return Doubt(include.span, _NOT_READ, NOT_INCLUDED)

    def _code(self, code: Code) -> Iterator[Part]:
        language = _language(code)
        is_abnf = block_languages.is_abnf(language)
        is_wanted, self.is_example_next = self.all_code or self.is_example_next, False
        if not (is_abnf or is_wanted or block_languages.is_unmarked(language)):
            yield Code([], language)
            return
        is_whole = True
        lines: list[Line] = []
        for item in self._unfolded(code.lines):
            if isinstance(item, Line):
                lines.append(item)
            elif isinstance(found := self._included_code(item, is_abnf), Doubt):
                is_whole = False
                yield found
            else:
                lines += found
        yield Code(lines, language, is_whole)

    def _unfolded(self, items: Sequence[Line | Include]) -> Iterator[Line | Include]:
        numbered = [item[:2] if isinstance(item, Line) else (0, "-") for item in items]
        for index, text in line_folding.unfolded(self.open[-1].name, numbered):
            item = items[index]
            yield item._replace(text=text) if isinstance(item, Line) else item


class OpeningAssembly(Assembly):
    """Reads the included files that are in the document's own folder or below it."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(name, text)
        self.folder = os.path.dirname(name)
        self.root = Path(os.path.realpath(self.folder))
        self.count, self.size = 0, len(text)

    def _included_markup(self, include: Include) -> Iterator[Part]:
        assert include.reader
        for each in self._expanded(include):
            with self._opened(each):
                yield from self.parts(include.reader)

    def _included_code(self, include: Include, is_abnf: bool) -> list[Line] | Doubt:
        try:
            return self._lines(include)
        except Unavailable as failure:
            if is_abnf:
                raise
            return Doubt(include.span, failure.diagnostics[0].message, NOT_INCLUDED)

    def _lines(self, include: Include) -> list[Line]:
        """The lines of an included file of code. Its reader finds only its includes."""
        if include.matches:
            return [row for e in self._expanded(include) for row in self._lines(e)]
        lines: list[Line] = []
        with self._opened(include) as (file, numbers):
            found = include.reader(file) if include.reader else ()
            inner = {p.span.line: p for p in found if isinstance(p, Include)}
            for item in self._unfolded([inner.get(n) or file.row(n) for n in numbers]):
                lines += [item] if isinstance(item, Line) else self._lines(item)
        return lines

    def _expanded(self, include: Include) -> list[Include]:
        """One include for each file that a pattern names, in the order of their names."""
        if not include.matches:
            return [include]
        self._path(include)  # which refuses a pattern outside the document's folder
        names = sorted(glob.glob(include.target, root_dir=self.root))[include.matches]
        if not names:
            raise _unavailable(include, "no file matches this pattern")
        return [include._replace(target=name, matches=None) for name in names]

    @contextmanager
    def _opened(self, include: Include) -> Iterator[tuple[File, list[int]]]:
        """The file and the numbers of the rows asked for. Its other rows are blanked."""
        path = self._path(include)
        self.count += 1
        self._check_limits(include, path)
        text = text_files.normalized(self._text(include, path))
        self.size += len(text)
        if self.size > MAX_FILE_SIZE:
            limit = f"the limit for a document with its includes is {MAX_FILE_SIZE >> 20} MB"
            raise refusal(include.span, f"too large: {limit}")
        anchor = self.open[-1].included_at or include.span.line
        file = self.read[path] = File(path, text, anchor)
        numbers = list(range(1, len(file.rows) + 1))
        if include.selection:
            kept = set(include.selection(file.rows))
            if not kept:
                raise _unavailable(include, "it has no such lines")
            rows = (row if i in kept else "" for i, row in enumerate(file.rows))
            file = replace(file, text="\n".join(rows))
            numbers = [number for number in numbers if number - 1 in kept]
        self.open.append(file)
        try:
            yield file, numbers
        finally:
            self.open.pop()

    def _path(self, include: Include) -> str:
        if _URL.match(include.target):
            raise _unavailable(include, "a URL is never read")
        if self.open[0].name == text_files.TEXT:
            raise _unavailable(include, "a grammar that is given as text has no folder")
        if include.obstacle:
            raise _unavailable(include, include.obstacle)
        if not include.target.isprintable():
            raise _unavailable(include, "that is not a file's name")
        beside = os.path.dirname(self.open[-1].name)
        path = os.path.join(
            self.folder if include.from_root else beside, include.target
        )
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise _unavailable(include, "it is outside the document's folder")
        return path

    def _check_limits(self, include: Include, path: str) -> None:
        if os.path.realpath(path) in (os.path.realpath(f.name) for f in self.open):
            raise _unavailable(include, "it would include itself")
        if len(self.open) > MAX_DEPTH:
            message = f"includes nest too deep: the limit is {MAX_DEPTH}"
            raise refusal(include.span, message)
        if self.count > MAX_COUNT:
            raise refusal(include.span, f"too many includes: the limit is {MAX_COUNT}")

    def _text(self, include: Include, path: str) -> str:
        if os.path.exists(path) and not os.path.isfile(path):
            raise _unavailable(include, "it is not a regular file")
        try:
            return text_files.text_of(
                os.path.join(".", path) if path == text_files.STDIN else path
            )
        except OSError as failure:
            raise _unavailable(include, str(failure.strerror)) from None
        except GrammarError as failure:
            raise Unavailable(failure.diagnostics) from None


def _language(code: Code) -> str:
    """A block without a mark takes its language from the file that it includes."""
    if block_languages.is_unmarked(code.language):
        for item in code.lines:
            if isinstance(item, Include) and block_languages.of_file(item.target):
                return block_languages.of_file(item.target)
    return code.language


def _unavailable(include: Include, reason: str) -> Unavailable:
    message = f"cannot include {include.target[:200]}: {reason}"
    return Unavailable(refusal(include.span, message).diagnostics)


def line_ranges(ranges: str) -> Selection:
    """Rows by number, as in "1,3-5,9-" or "1;3..5;9..-1"."""
    bounds = [
        (int(low or 1), int(high or MAX_FILE_SIZE) if dots else int(low))
        for each in re.split("[,;]", ranges.replace("..-1", "..").replace(" ", ""))
        if each and (found := re.fullmatch(r"(\d{0,9})(\.\.|-)?(\d{0,9})", each))
        for low, dots, high in [found.groups()]
    ]

    def selection(rows: list[str]) -> Iterator[int]:
        done = 0
        for low, high in sorted(bounds):
            yield from range(max(low - 1, done), min(high, len(rows)))
            done = max(done, high)

    return selection
