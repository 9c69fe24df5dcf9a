"""The parts of a Bikeshed source, which is HTML with Markdown in it."""

from collections.abc import Iterator

from abnfc.syntax.documents import html
from abnfc.syntax.documents.parts import File, Part


def parts(file: File) -> Iterator[Part]:
    return html.Reader(is_bikeshed=True, has_markdown=True).parts(file)
