"""What was found in a document, and the part of it that `--section` asks for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from abnfc.diagnostics import GrammarError, Span, error, warning
from abnfc.documents.pages import Line
from abnfc.syntax.excerpts import excerpt
from abnfc.syntax.source import Block, Dialect, MarkedExample, Source

MARKUP = "markup"
NOT_INCLUDED = "not-included"
_MAX_NOTES = 5


class Doubt(NamedTuple):
    """A warning about what was read or left out."""

    span: Span
    message: str
    code: str = "left-out"


class Aside(NamedTuple):
    """A rule that a document only shows, such as an example.

    It is left out if the definition that the document means is read too.
    """

    block: Block
    meant_in: set[str]  # the sections that have that definition
    doubt: Doubt


@dataclass
class Found:
    blocks: list[Block] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    sections: set[str] = field(default_factory=set)  # with rules or without
    asides: list[Aside] = field(default_factory=list)
    included: list[str] = field(default_factory=list)  # the files that were opened
    # These three are described in `Source`.
    examples: list[MarkedExample] = field(default_factory=list)
    ignored: set[tuple[str, str, int]] = field(default_factory=set)
    unmarked: dict[str, Span] = field(default_factory=dict)

    def ignore(self, code: str, file: str, lines: Iterable[Line]) -> None:
        """Leave out the warnings with this code that point into these lines."""
        for line in lines:
            for _, start in excerpt(file, line.number, line.text).runs:
                self.ignored.add((code, start.file, start.line))

    def source(
        self,
        file: str,
        sections: Sequence[str],
        dialect: Dialect,
        may_be_empty: bool = False,
    ) -> Source:
        """The rules of these sections or, if none is named, of the whole document."""
        labels = [label(each) for each in sections]
        self._check_sections(file, labels)
        asides = [
            each
            for each in self.asides
            if _within(each.block.section, labels)
            and any(_within(section, labels) for section in each.meant_in)
        ]
        left_out = {id(each.block) for each in asides}
        blocks = [
            block
            for block in self.blocks
            if _within(block.section, labels) and id(block) not in left_out
        ]
        doubts = [*self._doubts(labels), *(each.doubt for each in asides)]
        source = Source(
            file,
            blocks,
            True,
            included=self.included,
            dialect=dialect,
            examples=[e for e in self.examples if _within(e.span.section, labels)],
            ignored=self.ignored,
            unmarked=self.unmarked,
        )
        doubts = [each for each in doubts if not source.ignores(each.code, each.span)]
        if not blocks:
            doubts = _without_rules(file, doubts, may_be_empty)
        doubts.sort(key=lambda doubt: doubt.span.line)
        warnings = [warning(d.span, d.message, code=d.code) for d in doubts]
        return source._replace(warnings=warnings)

    def _check_sections(self, file: str, labels: list[str]) -> None:
        if errors := [
            error(Span(file), self._missing(each), *_notes(self._doubts([each])))
            for each in labels
            if not any(_within(block.section, [each]) for block in self.blocks)
        ]:
            raise GrammarError(errors)

    def _doubts(self, labels: list[str]) -> list[Doubt]:
        """Markup that was not understood may hide rules of any section."""
        return [
            each
            for each in self.doubts
            if each.code == MARKUP or _within(each.span.section, labels)
        ]

    def _missing(self, wanted: str) -> str:
        if any(_within(section, [wanted]) for section in self.sections):
            message = f"section {wanted} has no rules"
        else:
            message = f"there is no section {wanted}"
        if others := dict.fromkeys(b.section for b in self.blocks if b.section):
            return f"{message}; the sections with rules are {', '.join(others)}"
        return f"{message}; no numbered section has rules"


def label(spelling: str) -> str:
    """Read "Appendix a" as "A", and "Section 3.2." or "section-3.2" as "3.2"."""
    words = r"^(?:(?:section|appendix|annex|\xa7)[\s.-]*)+"
    return re.sub(words, "", spelling.strip().lower()).rstrip(".").upper()


def _within(section: str, labels: list[str]) -> bool:
    """Whether it is one of the labelled sections or a part of one. No labels mean all."""
    return not labels or any(e and f"{section}.".startswith(f"{e}.") for e in labels)


def _without_rules(file: str, doubts: list[Doubt], may_be_empty: bool) -> list[Doubt]:
    """Refuse a document that has no rules, or give the doubts that still matter."""
    # A document that was not read whole is not known to be empty.
    is_whole = all(each.code != NOT_INCLUDED for each in doubts)
    if is_whole and may_be_empty:
        return [d for d in doubts if d.code in (MARKUP, "condition", "instruction")]
    code = "no-rules" if is_whole else NOT_INCLUDED
    message = "found no ABNF rules in this document"
    raise GrammarError([error(Span(file), message, *_notes(doubts), code=code)])


def _notes(doubts: list[Doubt]) -> list[tuple[Span, str]]:
    """The first doubts, which may explain why no rules were found."""
    return [(each.span, each.message) for each in doubts[:_MAX_NOTES]]
