"""The text to match, exactly as it is: UTF-8, or with `octets` the bytes themselves."""

import codecs
import os
from collections.abc import Iterator

import click

from abnfc.cli.grammar_flags import Failure
from abnfc.options import Options

_PIECE = 1 << 16


def check_stdin(file: str | None, paths: tuple[str, ...], options: Options) -> None:
    """If a grammar used up standard input, an empty input would get the verdict."""
    if file == "-" and "-" in (*paths, *options.imports, *options.overrides):
        raise click.UsageError("a grammar and --file cannot both be standard input")


def read_input(given: str | None, file: str | None, octets: bool) -> str | bytes:
    pieces = _pieces(given, file)
    return b"".join(pieces) if octets else "".join(_decoded(pieces))


def stream_input(
    file: str | None, octets: bool, given: str | None = None
) -> Iterator[str] | Iterator[bytes]:
    """Yield the input in pieces as it arrives. There is at least one piece."""
    pieces = _pieces(given, file)
    return pieces if octets else _decoded(pieces)


def _pieces(given: str | None, file: str | None) -> Iterator[bytes]:
    """The last piece is empty, which tells a decoder that the input has ended."""
    if given is not None:
        yield os.fsencode(given)
    else:
        with click.open_file(file or "-", "rb") as stream:
            while piece := stream.read1(_PIECE):  # type: ignore[attr-defined]
                yield piece
    yield b""


def _decoded(pieces: Iterator[bytes]) -> Iterator[str]:
    decoder, length = codecs.getincrementaldecoder("utf-8")(), 0
    for piece in pieces:
        length += len(piece)
        try:
            yield decoder.decode(piece, final=not piece)
        except UnicodeDecodeError as error:
            offset = length - len(error.object) + error.start
            raise Failure(
                f"the input is not UTF-8 (at byte {offset}); to match octets, pass --bytes"
            ) from None
