"""Find the grammar text in what a user names."""

from collections.abc import Sequence

from abnfc.diagnostics import Span, refusal
from abnfc.documents import bundled_grammars, text_files
from abnfc.documents.file_kinds import document_format
from abnfc.documents.line_folding import unfolded
from abnfc.syntax.source import Block, Source, numbered_lines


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
    text_files.check_size(name, len(text))
    text = text_files.normalized(text)
    if form := document_format(name, text):
        from abnfc import documents

        if source := documents.read(name, text, form, sections, follow):
            return source
    lines = numbered_lines(text)
    whole = [(lines[index][0], line) for index, line in unfolded(name, lines)]
    return Source(name, [Block(whole)])
