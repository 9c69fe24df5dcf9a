"""Grammar text that remembers its place in a file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from abnfc.diagnostics import Diagnostic


class Block(NamedTuple):
    """Lines that hold whole rules: all of a grammar file, or a piece of a document."""

    lines: Sequence[tuple[int, str]]  # each with its number in the file
    margin: int = 0  # columns of indentation that belong to the document
    section: str = ""  # such as "3.2" or "A"


class Source(NamedTuple):
    file: str
    blocks: Sequence[Block]
    is_document: bool = False
    warnings: Sequence[Diagnostic] = ()


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Unlike `splitlines`, this takes a form feed for no line ending."""
    return list(enumerate(re.split(r"\r\n|\r|\n", text), 1))


def plain(file: str, text: str) -> Source:
    return Source(file, [Block(numbered_lines(text))])
