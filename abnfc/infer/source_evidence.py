"""What one document says about where a name comes from, sorted by how near it stands."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from abnfc._showing import some
from abnfc.infer.citations import NOTATION
from abnfc.infer.source_claims import Claim, ClaimKind
from abnfc.link.grammar_file import GrammarFile
from abnfc.syntax import tree

_Subject = tuple[
    ClaimKind, str
]  # with a name in lower case, if claims of the kind have one

_HEAD = re.compile(r"\s*<?([A-Za-z][\w-]*)>?\s+:{0,2}=(?:\s|$)")
_WORDING = {
    ClaimKind.NAMED: "{} names it and cites {}",
    ClaimKind.REMARK: "{} on the rule cites {}",
    ClaimKind.BLANKET: "{} takes the undefined names from {}",
    ClaimKind.MENTION: "{} mentions it along with {}",
    ClaimKind.GENERAL: "{} about the grammar cites {}",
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
    def __init__(self, reading: GrammarFile) -> None:
        self.reading, document = reading, reading.document
        self._claims: dict[_Subject, list[Claim]] = {}
        self._on_rules: dict[tuple[_Subject, int], list[Claim]] = {}  # by their lines
        for claim in reading.claims:
            subject = claim.kind, claim.name
            self._claims.setdefault(subject, []).append(claim)
            if claim.rule_line:
                self._on_rules.setdefault((subject, claim.rule_line), []).append(claim)
        self._by_section: dict[tuple[_Subject, str], tuple[list[Lead], list[Lead]]] = {}
        self._remarks: dict[tuple[str, str], list[Lead]] = {}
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

    def leads(self, kind: ClaimKind, use: tree.Name) -> Leads:
        subject, section = _subject(kind, use.name), self.reading.section(use.span)
        if (subject, section) not in self._by_section:
            claims = self._claims.get(subject, [])
            self._by_section[subject, section] = (
                _leads(each for each in claims if each.section == section),
                _leads(each for each in claims if each.section != section),
            )
        in_rule = self._on_rules.get((subject, self.reading.rule_line(use.span)), [])
        return Leads(_leads(in_rule), *self._by_section[subject, section])

    def remarks_on_other_uses(self, use: tree.Name) -> list[Lead]:
        """An author cites a name's source at one use, and means it for the next too."""
        key, section = use.name.lower(), self.reading.section(use.span)
        if (key, section) not in self._remarks:
            rules = (
                self.reading.rule_line(u.span) for u in self.reading.uses.get(key, ())
            )
            claims = (
                claim
                for line in rules
                for claim in self._on_rules.get(((ClaimKind.REMARK, ""), line), ())
                if claim.section == section
            )
            wording = "a comment at another use of it cites {}"
            self._remarks[key, section] = [
                Lead(each.numbers, wording.format(rfcs(each.numbers)), each.line)
                for each in _leads(claims)
            ]
        return self._remarks[key, section]

    def numbers(self, kind: ClaimKind, name: str = "") -> list[int]:
        """The RFCs of all such claims, wherever they stand."""
        claims = self._claims.get(_subject(kind, name), [])
        return list(dict.fromkeys(n for claim in claims for n in claim.numbers))

    @cached_property
    def unread_definitions(self) -> dict[str, tuple[int, bool]]:
        """For each name, the line of one that was not read, and if rules are near it."""
        read = {n for block in self.reading.whole.source.blocks for n, _ in block.lines}
        lines = self.reading.citations.lines
        sections = {line.section for line in lines if line.number in read}
        return {
            head[1]: (line.number, line.section in sections)
            for line in reversed(lines)
            if "=" in line.text and line.number not in read
            if (head := _HEAD.match(line.text))
        }


def _subject(kind: ClaimKind, name: str) -> _Subject:
    return kind, name.lower() if kind in (ClaimKind.NAMED, ClaimKind.MENTION) else ""


def _leads(claims: Iterable[Claim]) -> list[Lead]:
    """Of claims that cite the same RFCs, the first stands for all."""
    leads: dict[tuple[int, ...], Lead] = {}
    for claim in claims:
        if claim.numbers not in leads:
            who = "a comment" if claim.is_comment else "a sentence"
            reason = _WORDING[claim.kind].format(who, rfcs(claim.numbers))
            is_firm = claim.kind in (ClaimKind.REMARK, ClaimKind.BLANKET)
            leads[claim.numbers] = Lead(claim.numbers, reason, claim.line, is_firm)
    return list(leads.values())
