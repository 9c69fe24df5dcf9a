"""Find the grammar text in what a user names."""

from collections.abc import Sequence

from abnfc.diagnostics import Span, refusal
from abnfc.syntax import bundled, files
from abnfc.syntax.folding import unfolded
from abnfc.syntax.formats import document_format
from abnfc.syntax.source import Block, Source, numbered_lines


def read_file(
    argument: str, sections: Sequence[str] = (), follow: bool = False
) -> Source:
    """A grammar file, a document, the name of a bundled grammar, or `-`."""
    return read_text(files.name_of(argument), file_text(argument), sections, follow)


def file_text(argument: str) -> str:
    """All the text of what `read_file` reads."""
    standard = bundled.find(argument)
    try:
        return files.text_of(str(standard.path) if standard else argument)
    except OSError as failure:
        message = f"cannot read it: {failure.strerror}"
        if argument.lower().startswith("rfc") and "." not in argument:
            message += f"; the bundled grammars are {', '.join(bundled.names())}"
        raise refusal(Span(argument), message) from None


def read_text(
    name: str, text: str, sections: Sequence[str] = (), follow: bool = False
) -> Source:
    files.check_size(name, len(text))
    text = files.normalized(text)
    if form := document_format(name, text):
        from abnfc.syntax import documents

        if source := documents.read(name, text, form, sections, follow):
            return source
    lines = numbered_lines(text)
    whole = [(lines[index][0], line) for index, line in unfolded(name, lines)]
    return Source(name, [Block(whole)])
