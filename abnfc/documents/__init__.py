"""The grammar in a document: an RFC's plain text, or one of the markup languages."""

import importlib
from collections.abc import Sequence
from typing import NamedTuple

from abnfc.diagnostics import GrammarError, Span, error
from abnfc.documents import sections
from abnfc.documents.file_kinds import Format
from abnfc.documents.markup import marked_blocks, section_numbers
from abnfc.documents.markup.assembly import NOT_INCLUDED, Assembly
from abnfc.documents.markup.document_parts import File, Reader
from abnfc.documents.plain import plain_rules
from abnfc.documents.sections import Found
from abnfc.syntax.source import Source


class _Markup(NamedTuple):
    module: str  # imported when it is needed, as some parsers are slow to load
    cure: str  # for a block that is not marked as ABNF
    title_level: int = 0  # the deepest heading that may be the title


_MARKUP: dict[Format, _Markup] = {
    "xml": _Markup("rfcxml", 'its element does not have type="abnf"'),
    "markdown": _Markup("markdown", "it is not in a fence marked abnf", 6),
    "html": _Markup("html", 'it is not in a <pre class="abnf">', 1),
    "bikeshed": _Markup("bikeshed", "it is not in a <pre highlight=abnf>", 1),
    "rst": _Markup("rst", "it is not in a code-block:: abnf", 6),
    "asciidoc": _Markup("asciidoc", "it is not in a [source,abnf] block"),
}


def read(
    file: str, text: str, form: Format, wanted: Sequence[str], follow: bool = False
) -> Source | None:
    """None for a text file that holds only a grammar."""
    included: list[str] = []
    if markup := _MARKUP.get(form):
        document = File(file, text)
        assembly = Assembly(document, follow)
        parts = list(assembly.parts(_reader(markup)(document)))
        labelled = section_numbers.in_sections(parts, markup.title_level)
        found = marked_blocks.rules_in(file, labelled, markup.cure, follow)
        included = list(assembly.includes.read)
    elif plain_rules.is_document(text):
        found = plain_rules.read(file, text, follow)
    else:
        return None
    found = sections.select(file, found, wanted)
    if not found.blocks:
        raise _no_rules(file, found)
    return Source(file, found.blocks, True, found.warnings(), included)


def included_files(document: File, form: Format) -> list[File]:
    """All that a document includes, code in other languages too."""
    if form not in _MARKUP:
        return []
    assembly = Assembly(document, follow=True, all_code=True)
    list(assembly.parts(_reader(_MARKUP[form])(document)))
    return list(assembly.includes.read.values())


def _reader(markup: _Markup) -> Reader:
    module = importlib.import_module(f"{__name__}.markup.{markup.module}")
    reader: Reader = module.parts
    return reader


def _no_rules(file: str, found: Found) -> GrammarError:
    """A document that was not read whole is not known to be empty."""
    is_whole = all(each.code != NOT_INCLUDED for each in found.warnings())
    message = "found no ABNF rules in this document"
    code = "no-rules" if is_whole else NOT_INCLUDED
    return GrammarError([error(Span(file), message, *found.notes(), code=code)])
