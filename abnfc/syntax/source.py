"""Grammar text that remembers its place in a file."""

import re
from collections.abc import Mapping, Sequence, Set
from enum import Enum, auto
from typing import Literal, NamedTuple

from abnfc.diagnostics import Diagnostic, Span, codes_that_ignore

FOOTER = re.compile(r"[^;=\n]{0,150}\[Page (?:\d+|[ivx]+)\][ \t\f]*\r?$")
RFC_TEXT = re.compile(
    rf"^(?:Request for Comments: |Status of [Tt]his Memo|Internet-Draft  |{FOOTER.pattern})",
    re.MULTILINE,
)


Notation = Literal["RFC 822", "RFC 2616"]  # those before ABNF


class Conventions(NamedTuple):
    """What the sentences of a document say about its notation."""

    basis: Notation | None = None  # what it builds on, if not on ABNF
    is_abnf_only: bool = False  # it cites ABNF, and no RFC with an older notation
    implies_space: bool = False  # it says that all its rules imply white space
    # The words of the sentences in this section that forbid white space somewhere.
    ban: frozenset[str] = frozenset()
    has_own_ban: bool = False  # the comments of this rule have such a sentence


class Block(NamedTuple):
    """Lines that hold whole rules: all of a grammar file, or a piece of a document."""

    lines: Sequence[tuple[int, str]]  # each with its number in the file
    margin: int = 0  # columns of indentation that belong to the document
    section: str = ""  # such as "3.2" or "A"
    conventions: Conventions = Conventions()


class Dialect(Enum):
    """How the text of rules is read."""

    ABNF = auto()  # RFC 5234, with the liberties that grammar files commonly take
    AS_PUBLISHED = auto()  # also the older notations, and typos with one meaning


class MarkedExample(NamedTuple):
    """A text that a comment such as `abnfc: valid date` declares to be an example."""

    rule: str
    text: str  # its lines are joined by LF, and the last has no line end
    is_valid: bool
    span: Span
    marked_at: Span


class Source(NamedTuple):
    file: str
    blocks: Sequence[Block]
    is_document: bool = False
    warnings: Sequence[Diagnostic] = ()
    included: Sequence[str] = ()  # the other files that were read for it
    dialect: Dialect = Dialect.ABNF
    examples: Sequence[MarkedExample] = ()
    # From `abnfc: ignore`: a warning's code, a file, and a line in that file.
    ignored: Set[tuple[str, str, int]] = frozenset()
    # The names, in lower case, that are defined in unmarked blocks which were not read.
    unmarked: Mapping[str, Span] = {}

    def ignores(self, code: str, span: Span) -> bool:
        """Whether a comment asks to leave out a warning of this kind at this place."""
        codes = codes_that_ignore(code)
        return any((each, span.file, span.line) in self.ignored for each in codes)


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Unlike `splitlines`, this does not end a line at a form feed."""
    return list(enumerate(re.split(r"\r\n|\r|\n", text), 1))


def plain(file: str, text: str, dialect: Dialect = Dialect.ABNF) -> Source:
    return Source(file, [Block(numbered_lines(text))], dialect=dialect)
