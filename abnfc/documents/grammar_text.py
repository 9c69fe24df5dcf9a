"""Find the grammar text in what a user names."""

from collections.abc import Sequence

from abnfc.diagnostics import Span, refusal
from abnfc.documents import abnf_comments, bundled_grammars, instructions, text_files
from abnfc.documents.file_kinds import document_format
from abnfc.documents.line_folding import unfolded
from abnfc.documents.sections import Found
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
    name: str,
    text: str,
    sections: Sequence[str] = (),
    follow: bool = False,
    *,
    unmarked: bool = False,
    may_be_empty: bool = False,
) -> Source:
    """The grammar in the text of a grammar file or a document.

    With `follow`, a document's includes are opened, and rules are read as published.
    With `unmarked`, blocks that only look like ABNF are read along with marked ones.
    """
    text_files.check_size(name, len(text))
    text = text_files.normalized(text)
    dialect = Dialect.AS_PUBLISHED if follow else Dialect.ABNF
    found = None
    # The readers of documents are slow to import, and a plain grammar needs none.
    if (form := document_format(name, text)) == "text":
        found = _in_plain_text(name, text, dialect)
    elif form:
        from abnfc.documents.markup import includes, markup_rules

        assembly = includes.OpeningAssembly if follow else includes.Assembly
        found = markup_rules.read(assembly(name, text), form, dialect, unmarked)
    if not found:
        return _grammar_file(name, text, dialect)
    abnf_comments.carry_out(found, name, dialect)
    return found.source(name, sections, dialect, may_be_empty)


def _in_plain_text(name: str, text: str, dialect: Dialect) -> Found | None:
    """None if the text is a grammar and not a document."""
    from abnfc.documents.plain import plain_rules

    if not plain_rules.is_document(text):
        return None
    found = plain_rules.read(name, text, dialect)
    heard = {number for block in found.blocks for number, _ in block.lines}
    cure = "in plain text, it has to be a comment within a rule"
    found.doubts += instructions.misplaced(name, text.split("\n"), heard, cure)
    return found


def _grammar_file(name: str, text: str, dialect: Dialect) -> Source:
    lines = numbered_lines(text)
    whole = [(lines[index][0], line) for index, line in unfolded(name, lines)]
    found = Found([Block(whole)])
    abnf_comments.carry_out(found, name, dialect)
    return found.source(name, (), dialect)._replace(is_document=False)
