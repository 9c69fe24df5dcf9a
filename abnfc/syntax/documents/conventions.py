"""What the sentences of a document say about the notation of its rules."""

import re
from collections.abc import Iterable

from abnfc.syntax.documents.pages import Line
from abnfc.syntax.source import Conventions, Notation

_CITES_ABNF = re.compile(r"(?:RFC ?|\[)(?:5234|4234|2234)\b|Syntax Specifications")
_CITES: dict[Notation, re.Pattern[str]] = {
    "RFC 2616": re.compile(r"RFC[ -]?(?:2616|2068|1945)\b"),
    "RFC 822": re.compile(r"RFC[ -]?#?822\b"),
}
_TAKES_HTTP_NOTATION = re.compile(
    r"implied (?:\*LWS|linear white)"
    r"|BNF\b[^.]{0,60}\b(?:in|of|as) \[?(?:RFC ?(?:2616|2068)|HTTP/1\.1)"
)
_FORBIDS_SPACE = re.compile(
    r"(?:LWS\)?|[Ww]hite ?space) (?:MUST NOT|must not|is not allowed)"
    r"|MUST NOT (?:\w+ ){0,3}(?:LWS|white ?space)"
)


def by_section(lines: list[Line], sections: Iterable[str]) -> dict[str, Conventions]:
    """The conventions of each of these sections."""
    text = _flowed(lines)
    basis: Notation | None = None
    if not _CITES_ABNF.search(text):
        basis = next((name for name in _CITES if _CITES[name].search(text)), None)
    whole = Conventions(basis, bool(_TAKES_HTTP_NOTATION.search(text)))
    own: dict[str, list[Line]] = {section: [] for section in sections}
    for line in lines:
        if line.section in own:
            own[line.section].append(line)
    return {
        section: whole._replace(ban=_ban(_flowed(part)))
        for section, part in own.items()
    }


def _ban(text: str) -> frozenset[str]:
    sentences = filter(_FORBIDS_SPACE.search, re.split(r"\. |\n", text))
    return frozenset(re.findall(r"[\w-]+", " ".join(sentences).lower()))


def _flowed(lines: list[Line]) -> str:
    """Each paragraph on one line."""
    return " ".join(line.text.strip() or "\n" for line in lines)
