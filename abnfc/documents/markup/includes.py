"""Read the files that a document includes, from its own folder or below."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from abnfc._resources import MAX_FILE_SIZE
from abnfc.diagnostics import GrammarError, refusal
from abnfc.documents import text_files
from abnfc.documents.markup.document_parts import File, Include, Selection

MAX_DEPTH = 16
MAX_COUNT = 2000
_URL = re.compile(r"[A-Za-z][\w+.-]+:|[/\\]{2}")


class Unavailable(GrammarError):
    """One file cannot be included, though others may be."""


class Includes:
    """The files of one document, and the limits that they share."""

    def __init__(self, document: File) -> None:
        self.folder = os.path.dirname(document.name)
        self.root = Path(os.path.realpath(self.folder))
        self.open = [document]  # each includes the next
        self.read: dict[str, File] = {}
        self.tried: list[str] = []
        self.size = len(document.text)

    @contextmanager
    def opened(self, include: Include) -> Iterator[tuple[File, list[int]]]:
        """The file, with rows blank that were not asked for, and the others' numbers."""
        path = self._path(include)
        self.tried.append(path)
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
        if len(self.tried) > MAX_COUNT:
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
