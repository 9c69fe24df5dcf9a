"""Find the grammar text in what a user names."""

from collections.abc import Sequence

from abnfc.diagnostics import Span, refusal
from abnfc.documents import bundled_grammars, text_files
from abnfc.documents.file_kinds import document_format
from abnfc.documents.line_folding import unfolded
from abnfc.syntax.source import Block, Dialect, Source, numbered_lines


def read_file(
    argument: str, sections: Sequence[str] = (), follow: bool = False
) -> Source:
    """A grammar file, a document, the name of a bundled grammar, or `-`."""
    return read_text(
        text_files.name_of(argument), file_text(argument), sections, follow
    )


def file_text(argument: str) -> str:
    """All the text of what `read_file` reads."""
    standard = bundled_grammars.find(argument)
    try:
        return text_files.text_of(str(standard.path) if standard else argument)
    except OSError as failure:
        message = f"cannot read it: {failure.strerror}"
        if argument.lower().startswith("rfc") and "." not in argument:
            message += (
                f"; the bundled grammars are {', '.join(bundled_grammars.names())}"
            )
        raise refusal(Span(argument), message) from None


def read_text(
    name: str, text: str, sections: Sequence[str] = (), follow: bool = False
) -> Source:
    """The grammar in the text of a grammar file or a document.

    With `follow`, a document's includes are opened, and rules are read as published.
    """
    text_files.check_size(name, len(text))
    text = text_files.normalized(text)
    dialect = Dialect.AS_PUBLISHED if follow else Dialect.ABNF
    # The readers of documents are slow to import, and a plain grammar needs none.
    if (form := document_format(name, text)) == "text":
        from abnfc.documents.plain import plain_rules

        if plain_rules.is_document(text):
            return plain_rules.read(name, text, dialect).source(name, sections, dialect)
    elif form:
        from abnfc.documents.markup import includes, markup_rules

        assembly = includes.OpeningAssembly if follow else includes.Assembly
        found = markup_rules.read(assembly(name, text), form, dialect)
        return found.source(name, sections, dialect)
    lines = numbered_lines(text)
    whole = [(lines[index][0], line) for index, line in unfolded(name, lines)]
    return Source(name, [Block(whole)], dialect=dialect)
