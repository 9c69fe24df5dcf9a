"""The text of a file, within the limit of size."""

import sys
import zlib
from functools import lru_cache
from typing import BinaryIO

from abnfc._resources import MAX_FILE_SIZE
from abnfc.diagnostics import Span, refusal

STDIN = "-"
TEXT = "<grammar>"  # the name of a grammar that a program gives as a string


def name_of(path: str) -> str:
    """What messages call the file."""
    return "<stdin>" if path == STDIN else path


def text_of(path: str) -> str:
    """`-` is standard input, and a `.gz` file is unpacked. Raises `OSError`."""
    name, data = name_of(path), bytes_of(path)
    check_size(name, len(data))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as failure:
        *before, last = (failure.object[: failure.start] + b".").splitlines()
        message = f"the file is not UTF-8 (byte 0x{failure.object[failure.start]:02X}): save it as UTF-8"
        raise refusal(Span(name, len(before) + 1, len(last)), message) from None


def normalized(text: str) -> str:
    """The text without a byte-order mark, and with LF as its only line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise refusal(Span(name), f"too large: the limit is {MAX_FILE_SIZE >> 20} MB")


def bytes_of(path: str) -> bytes:
    if path == STDIN:
        return _drained(sys.stdin.buffer)
    if not path.lower().endswith(".gz"):
        with open(path, "rb") as file:
            return file.read(MAX_FILE_SIZE + 1)
    import gzip

    try:
        with gzip.open(path) as packed:
            return packed.read(MAX_FILE_SIZE + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as failure:
        raise refusal(Span(path), f"cannot unpack it: {failure}") from None


@lru_cache(maxsize=1)
def _drained(stream: BinaryIO) -> bytes:
    """A pipe gives its bytes once, and a grammar may be asked for again."""
    return stream.read(MAX_FILE_SIZE + 1)
