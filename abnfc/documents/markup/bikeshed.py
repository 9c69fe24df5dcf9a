"""The parts of a Bikeshed source, which is HTML with Markdown in it."""

from collections.abc import Iterator

from abnfc.documents.markup import html
from abnfc.documents.markup.document_parts import File, Part


def parts(file: File) -> Iterator[Part]:
    return html.HtmlReader(is_bikeshed=True, has_markdown=True).parts(file)
