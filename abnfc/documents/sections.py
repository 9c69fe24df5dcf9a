"""What was found in a document, and the part of it that `--section` asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from abnfc.diagnostics import Diagnostic, GrammarError, Span, error, warning
from abnfc.syntax.source import Block

_MAX_NOTES = 5


class Doubt(NamedTuple):
    span: Span
    message: str
    code: str = "left-out"  # of its warning


class Yielding(NamedTuple):
    """A block that is left out if one of its rivals is read."""

    block: Block
    rivals: list[Block]
    doubt: Doubt


@dataclass
class Found:
    blocks: list[Block] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    sections: set[str] = field(default_factory=set)  # with rules or without
    yielding: list[Yielding] = field(default_factory=list)

    def warnings(self) -> list[Diagnostic]:
        doubts = sorted(self.doubts, key=lambda doubt: doubt.span.line)
        return [warning(d.span, d.message, code=d.code) for d in doubts]

    def notes(self) -> list[tuple[Span, str]]:
        """The first doubts, to explain why no rules were found."""
        return [(d.span, d.message) for d in self.doubts[:_MAX_NOTES]]


class Numbering:
    """Labels by position: 1, 1.1, 2 in the body and A, A.1, B in the back."""

    def __init__(self) -> None:
        self.in_back = False
        self.counts: dict[tuple[str, bool], int] = {}

    def next(self, parent: str) -> str:
        key = parent, self.in_back and not parent
        count = self.counts[key] = self.counts.get(key, 0) + 1
        if parent:
            return f"{parent}.{count}"
        return _letters(count) if self.in_back else str(count)


def _letters(count: int) -> str:
    before, last = divmod(count - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def label(spelling: str) -> str:
    """ "Appendix a", "Section 3.2." and "section-3.2" as "A" and "3.2"."""
    words = r"^(?:(?:section|appendix|annex|\xa7)[\s.-]*)+"
    return re.sub(words, "", spelling.strip().lower()).rstrip(".").upper()


def select(file: str, found: Found, wanted: Sequence[str]) -> Found:
    return _settled(_in_sections(file, found, wanted) if wanted else found)


def _settled(found: Found) -> Found:
    read = {id(block) for block in found.blocks}
    beaten = {
        id(each.block): each.doubt
        for each in found.yielding
        if id(each.block) in read and any(id(rival) in read for rival in each.rivals)
    }
    blocks = [block for block in found.blocks if id(block) not in beaten]
    return replace(found, blocks=blocks, doubts=[*found.doubts, *beaten.values()])


def _in_sections(file: str, found: Found, wanted: Sequence[str]) -> Found:
    labels = [label(each) for each in wanted]
    if errors := [
        error(
            Span(file),
            _missing(found, each),
            *Found(doubts=_doubts(found, [each])).notes(),
        )
        for each in labels
        if not any(_within(block.section, [each]) for block in found.blocks)
    ]:
        raise GrammarError(errors)
    blocks = [block for block in found.blocks if _within(block.section, labels)]
    return replace(found, blocks=blocks, doubts=_doubts(found, labels))


def _within(section: str, labels: list[str]) -> bool:
    return any(each and f"{section}.".startswith(f"{each}.") for each in labels)


def _doubts(found: Found, labels: list[str]) -> list[Doubt]:
    return [doubt for doubt in found.doubts if _within(doubt.span.section, labels)]


def _missing(found: Found, wanted: str) -> str:
    exists = any(_within(section, [wanted]) for section in found.sections)
    message = (
        f"section {wanted} has no rules" if exists else f"there is no section {wanted}"
    )
    if others := dict.fromkeys(b.section for b in found.blocks if b.section):
        return f"{message}; the sections with rules are {', '.join(others)}"
    return f"{message}; no numbered section has rules"
