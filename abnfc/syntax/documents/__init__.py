"""The grammar in an RFC's plain text, in RFC XML or in Markdown."""

import re
from collections.abc import Sequence

from abnfc.diagnostics import GrammarError, Span, error
from abnfc.syntax.documents import plaintext, sections
from abnfc.syntax.source import Format, Source

_WANTED = {
    "text": "",
    "xml": ': only <sourcecode> and <artwork> with type="abnf" are read',
    "markdown": ": only code fences marked abnf are read",
}
_MAX_NOTES = 5


def read(file: str, text: str, form: Format, wanted: Sequence[str]) -> Source | None:
    """None for a text file that holds only a grammar."""
    text = re.sub("\r\n?", "\n", text)
    if form == "xml":
        from abnfc.syntax.documents import rfcxml

        found = rfcxml.read(file, text)
    elif form == "markdown":
        from abnfc.syntax.documents import markdown

        found = markdown.read(file, text)
    elif plaintext.is_document(text):
        found = plaintext.read(file, text)
    else:
        return None
    found = sections.select(file, found, wanted)
    if not found.blocks:
        message = f"found no ABNF rules in this document{_WANTED[form]}"
        raise GrammarError([error(Span(file), message, *found.doubts[:_MAX_NOTES])])
    return Source(file, found.blocks, True, found.warnings())
