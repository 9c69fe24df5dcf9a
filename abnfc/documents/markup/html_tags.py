"""HTML as a row of tags and texts, each with its place in the file."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate
from typing import Literal, NamedTuple

from abnfc.diagnostics import refusal
from abnfc.documents.markup.document_parts import File
from abnfc.syntax.excerpts import Run

Attributes = Sequence[tuple[str, str | None]]
Kind = Literal["start", "end", "empty", "text", "cdata", "other"]
# This also matches a line feed, because a run may not cross rows.
_REFERENCE = re.compile(r"\n|&#?\w{1,32};?")
# This also matches Bikeshed's links, as in [=name=] or [=scope/name|shown=].
_SHORTHAND = re.compile(
    rf"{_REFERENCE.pattern}|\[=(?:[\w /-]*[/|])?(?P<shown>[\w-]+)=\]"
)


class Event(NamedTuple):
    kind: Kind
    start: int  # offsets in the file
    end: int
    name: str = ""
    attributes: dict[str, str] = {}

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").lower().split()


def events(file: File, text: str, offset: int = 0) -> list[Event]:
    """The events of `text`, which stands at `offset` in the file."""
    parser = _TagParser(text, offset)
    try:
        parser.feed(text)
    except AssertionError as failure:  # how html.parser refuses a declaration
        raise refusal(file.span_at(parser.place), f"not HTML: {failure}") from None
    rest = text[parser.place - offset :]
    if rest.startswith("<") and rest[1:].strip():
        raise refusal(file.span_at(parser.place), "this has no end")
    parser.close()
    ends = [event.start for event in parser.found[1:]] + [offset + len(text)]
    return [e._replace(end=end) for e, end in zip(parser.found, ends, strict=False)]


class _TagParser(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "xmp", "textarea")  # type: ignore[misc]

    def __init__(self, text: str, offset: int) -> None:
        super().__init__()
        lengths = (len(row) + 1 for row in text.split("\n"))
        self.row_offsets = list(accumulate(lengths, initial=offset))
        self.found: list[Event] = []

    @property
    def place(self) -> int:
        number, column = self.getpos()
        return self.row_offsets[number - 1] + column

    def note(self, kind: Kind, name: str = "", attrs: Attributes = ()) -> None:
        attributes = {key: value or "" for key, value in attrs}
        self.found.append(Event(kind, self.place, 0, name, attributes))

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        self.note("start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: Attributes) -> None:
        self.note("empty", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self.note("end", tag)

    def handle_data(self, data: str) -> None:
        if not self.found or self.found[-1].kind != "text":
            self.note("text")

    def unknown_decl(self, data: str) -> None:
        self.note("cdata" if data.startswith("CDATA[") else "other")

    def handle_comment(self, data: str) -> None:
        self.note("other")

    def handle_decl(self, decl: str) -> None:
        self.note("other")

    def handle_pi(self, data: str) -> None:
        self.note("other")


def verbatim(file: File, start: int, end: int) -> Iterator[Run]:
    for row in re.finditer(".+\n?|\n", file.text[start:end]):
        yield Run(row[0], file.span_at(start + row.start()))


def decoded(file: File, start: int, end: int, shorthands: bool) -> Iterator[Run]:
    """Text with its character references replaced."""
    pattern = _SHORTHAND if shorthands else _REFERENCE
    for found in pattern.finditer(file.text, start, end):
        yield Run(file.text[start : found.start()], file.span_at(start))
        group = found.lastgroup or 0
        yield Run(unescape(found[group]), file.span_at(found.start(group)))
        start = found.end()
    yield Run(file.text[start:end], file.span_at(start))
