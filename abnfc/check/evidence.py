"""What one document says about where a name comes from, sorted by how near it stands."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from abnfc._showing import some
from abnfc.check.reading import Reading
from abnfc.rfcs.citations import NOTATION
from abnfc.rfcs.claims import Claim, Kind
from abnfc.syntax import tree

_WORDING = {
    Kind.NAMED: "{} names it and cites {}",
    Kind.REMARK: "{} on the rule cites {}",
    Kind.BLANKET: "{} takes the undefined names from {}",
    Kind.MENTION: "{} mentions it along with {}",
    Kind.GENERAL: "{} about the grammar cites {}",
}


class Lead(NamedTuple):
    """One piece of evidence: the name comes from one of these RFCs."""

    numbers: Sequence[int]
    reason: str
    line: int = 0
    is_firm: bool = False  # so that nothing weaker counts while its RFCs are missing


class Leads(NamedTuple):
    """By where they stand, as seen from the use of a name."""

    in_rule: list[Lead]
    in_section: list[Lead]
    far: list[Lead]

    @property
    def near(self) -> list[Lead]:
        return self.in_rule + self.in_section


def rfcs(numbers: Iterable[int]) -> str:
    return some([f"rfc{number}" for number in numbers]) or "a document that is no RFC"


class Evidence:
    def __init__(self, reading: Reading) -> None:
        self.reading, document = reading, reading.document
        self._claims: dict[tuple[Kind, str], list[Claim]] = {}
        for claim in reading.claims:
            self._claims.setdefault((claim.kind, claim.name), []).append(claim)
        # What a document replaces is not where its names come from.
        unfit = {reading.number, *NOTATION, *document.obsoletes}
        cited = dict.fromkeys([*document.updates, *reading.citations.cited()])
        self.cited = [number for number in cited if number not in unfit]
        informative = reading.citations.informative
        self.normative = [number for number in self.cited if number not in informative]
        self.updated = [
            Lead([number], f"the document updates rfc{number}", is_firm=True)
            for number in document.updates
        ]

    def leads(self, kind: Kind, use: tree.Name) -> Leads:
        rule_line = self.reading.rule_line(use.span)
        section = self.reading.section(use.span)
        leads = Leads([], [], [])
        for claim in self._about(kind, use.name):
            if rule_line and claim.rule_line == rule_line:
                tier = leads.in_rule
            elif claim.section == section:
                tier = leads.in_section
            else:
                tier = leads.far
            who = "a comment" if claim.is_comment else "a sentence"
            reason = _WORDING[kind].format(who, rfcs(claim.numbers))
            is_firm = kind in (Kind.REMARK, Kind.BLANKET)
            tier.append(Lead(claim.numbers, reason, claim.line, is_firm))
        return leads

    def remarks_on_other_uses(self, use: tree.Name) -> list[Lead]:
        """An author cites a name's source at one use, and means it for the next too."""
        uses, section = self.reading.uses.get(
            use.name.lower(), ()
        ), self.reading.section(use.span)
        rules = {self.reading.rule_line(each.span) for each in uses} - {0}
        wording = "a comment at another use of it cites {}"
        return [
            Lead(claim.numbers, wording.format(rfcs(claim.numbers)), claim.line)
            for claim in self._about(Kind.REMARK, "")
            if claim.rule_line in rules and claim.section == section
        ]

    def numbers(self, kind: Kind, name: str = "") -> list[int]:
        """The RFCs of all such claims, wherever they stand."""
        claims = self._about(kind, name)
        return list(dict.fromkeys(n for claim in claims for n in claim.numbers))

    def _about(self, kind: Kind, name: str) -> list[Claim]:
        has_name = kind in (Kind.NAMED, Kind.MENTION)
        return self._claims.get((kind, name.lower() if has_name else ""), [])

    def unread_definition(self, name: str) -> tuple[int, bool]:
        """The line of a definition that was not read, or 0; and if rules are near it."""
        head = re.compile(rf"\s*<?{re.escape(name)}>?\s+:{{0,2}}=(?:\s|$)")
        read = {n for block in self.reading.whole.source.blocks for n, _ in block.lines}
        lines = self.reading.citations.lines
        for line in lines:
            if name in line.text and line.number not in read and head.match(line.text):
                sections = {each.section for each in lines if each.number in read}
                return line.number, line.section in sections
        return 0, False
