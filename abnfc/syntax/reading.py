"""Find the grammar text in what a user names."""

from collections.abc import Sequence

from abnfc._resources import MAX_FILE_SIZE
from abnfc.diagnostics import Span, refusal
from abnfc.syntax import bundled
from abnfc.syntax.source import Source, document_format, plain


def read_file(argument: str, sections: Sequence[str] = ()) -> Source:
    """A grammar file, a document or the name of a bundled grammar."""
    standard = bundled.find(argument)
    try:
        with open(standard.path if standard else argument, "rb") as file:
            data = file.read(MAX_FILE_SIZE + 1)
    except OSError as failure:
        message = f"cannot read it: {failure.strerror}"
        if argument.lower().startswith("rfc") and "." not in argument:
            message += f"; the bundled grammars are {', '.join(bundled.names())}"
        raise refusal(Span(argument), message) from None
    _check_size(argument, len(data))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as failure:
        *before, last = (failure.object[: failure.start] + b".").splitlines()
        message = f"the file is not UTF-8 (byte 0x{failure.object[failure.start]:02X}): save it as UTF-8"
        raise refusal(Span(argument, len(before) + 1, len(last)), message) from None
    return read_text(argument, text, sections)


def read_text(name: str, text: str, sections: Sequence[str] = ()) -> Source:
    _check_size(name, len(text))
    text = text.removeprefix("\ufeff")
    if form := document_format(name, text):
        from abnfc.syntax import documents

        return documents.read(name, text, form, sections) or plain(name, text)
    return plain(name, text)


def _check_size(name: str, size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise refusal(Span(name), f"too large: the limit is {MAX_FILE_SIZE >> 20} MB")
