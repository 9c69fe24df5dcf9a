"""The kinds of evidence for which RFC a name comes from, best first.

To add a kind, add an entry to `RANKING`. `name_binder` goes down that table.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple, Protocol

from abnfc.grammar.core_rules import CORE
from abnfc.infer.citation_wording import is_distinctive
from abnfc.infer.citations import NOTATION
from abnfc.infer.document_text import DocumentText
from abnfc.infer.source_claims import Claim, ClaimKind
from abnfc.syntax import tree

_RULE_HEAD = re.compile(r"\s*<?([A-Za-z][\w-]*)>?\s+:{0,2}=(?:\s|$)")
# An informative reference may share a name or two with the document by chance.
_MIN_INFORMATIVE_NAMES = 3


class RfcRule(NamedTuple):
    key: str  # such as rfc7230.token
    name: str  # as its RFC spells it
    number: int | None  # of that RFC
    has_base: bool  # it is written with `=`, and not only with `=/`
    is_defined: bool  # its base is more than a pointer to another RFC
    is_added: bool  # only the RFC's patch has a rule of this name


class RfcRules(Protocol):
    """The rules of the RFCs that are at hand."""

    def is_at_hand(self, number: int) -> bool: ...

    def updated_by(self, number: int) -> Sequence[int]:
        """The RFCs that this one says it updates."""

    def may_define(self, number: int, name: str) -> bool:
        """A quick look at the RFC's text, without reading its rules."""

    def defined(self, number: int, name: str) -> RfcRule | None:
        """The RFC's own rule of that name."""

    def borrowed(self, number: int, name: str) -> RfcRule | None:
        """The rule that the RFC itself takes from a third one."""

    def agree(self, first: RfcRule, other: RfcRule) -> bool:
        """Whether two rules, and all that they use, are written alike."""


class Lead(NamedTuple):
    """One piece of evidence: the name comes from one of these RFCs."""

    numbers: Sequence[int]
    line: int = 0
    subject: str = ""  # for the reason that is shown: "a comment", or another name
    is_modified: bool = False  # the text goes on, "as modified by" some other RFC


class Place(Enum):
    """Where a claim stands, as seen from the use of a name."""

    RULE = auto()
    SECTION = auto()
    ELSEWHERE = auto()


class Evidence:
    """Finds the leads in one document."""

    def __init__(self, text: DocumentText, rules: RfcRules) -> None:
        self.text, self.rules, document = text, rules, text.document
        # A document does not take its names from the RFCs that it replaces.
        self.unfit = {document.number, *NOTATION, *document.obsoletes}
        cited = dict.fromkeys([*document.updates, *text.citations.cited()])
        self.cited = [number for number in cited if number not in self.unfit]
        self.normative = [n for n in self.cited if n not in text.citations.informative]
        self._claims: dict[tuple[ClaimKind, str], list[Claim]] = {}
        self._on_rules: dict[tuple[ClaimKind, str, int], list[Claim]] = {}
        self._leads: dict[tuple[ClaimKind, str, str, Place], list[Lead]] = {}
        for claim in text.claims:
            self._claims.setdefault((claim.kind, claim.name), []).append(claim)
            if claim.rule_line:
                key = claim.kind, claim.name, claim.rule_line
                self._on_rules.setdefault(key, []).append(claim)

    def claimed(self, kind: ClaimKind, place: Place, use: tree.Name) -> list[Lead]:
        name = use.name.lower() if kind in (ClaimKind.NAMED, ClaimKind.MENTION) else ""
        if place is Place.RULE:
            line = self.text.rule_line(use.span)
            return _leads(self._on_rules.get((kind, name, line), ()))
        section = self.text.section(use.span)
        key = kind, name, section, place
        if key not in self._leads:
            self._leads[key] = _leads(
                claim
                for claim in self._claims.get((kind, name), ())
                if (claim.section == section) == (place is Place.SECTION)
            )
        return self._leads[key]

    def unread_definition(self, use: tree.Name) -> list[Lead]:
        line = self._unread_definitions.get(use.name)
        return [Lead((), line)] if line else []

    def remarks_on_other_uses(self, use: tree.Name) -> list[Lead]:
        """An author cites a name's source at one use, and means it for the next too."""
        name, section = use.name.lower(), self.text.section(use.span)
        key = ClaimKind.REMARK, name, section, Place.SECTION
        if key not in self._leads:
            self._leads[key] = [
                lead
                for other in self.text.uses.get(name, ())
                if self.text.section(other.span) == section
                for lead in self.claimed(ClaimKind.REMARK, Place.RULE, other)
            ]
        return self._leads[key]

    def updated(self, use: tree.Name) -> list[Lead]:
        return [Lead([number]) for number in self.text.document.updates]

    def suppliers_in_section(self, use: tree.Name) -> list[Lead]:
        return _others(self._suppliers.get(self.text.section(use.span), {}), use)

    def suppliers(self, use: tree.Name) -> list[Lead]:
        return _others(self._suppliers.get(None, {}), use)

    def related(self, use: tree.Name) -> list[Lead]:
        """The RFCs that the grammar as a whole builds on."""
        numbers = {*self.text.document.updates, *self._suppliers.get(None, {})}
        numbers.update(self._all_claimed(ClaimKind.BLANKET, ""))
        numbers.update(self._cited_nearby(use))
        return [Lead([number]) for number in self.cited if number in numbers]

    def normative_references(self, use: tree.Name) -> list[Lead]:
        """If the section is about some other RFC, a plain word may match by chance."""
        is_by_chance = not is_distinctive(use.name) and self._cited_nearby(use)
        return [] if is_by_chance else [Lead(self.normative)]

    def _cited_nearby(self, use: tree.Name) -> list[int]:
        return [
            number
            for kind in (ClaimKind.MENTION, ClaimKind.GENERAL)
            for lead in self.claimed(kind, Place.SECTION, use)
            for number in lead.numbers
        ]

    def _all_claimed(self, kind: ClaimKind, name: str) -> list[int]:
        claims = self._claims.get((kind, name), ())
        return list(dict.fromkeys(n for claim in claims for n in claim.numbers))

    @cached_property
    def _suppliers(self) -> dict[str | None, dict[int, list[tree.Name]]]:
        """For each section, and under None for all: the names that each RFC supplies."""
        found: dict[str | None, dict[int, list[tree.Name]]] = {}
        for number, use in self._certain_sources():
            for section in self.text.section(use.span), None:
                names = found.setdefault(section, {}).setdefault(number, [])
                # Two are enough, since one of them differs from any name in question.
                if len(names) < 2 and use not in names:
                    names.append(use)
        return found

    def _certain_sources(self) -> Iterator[tuple[int, tree.Name]]:
        """The uses of names whose RFC is plain without weighing, each with that RFC."""
        file = self.text.source.file  # what a patch or an erratum says is no evidence
        for definition in self.text.definitions:
            match definition.branches:
                case [tree.Prose(text=prose)] if definition.span.file == file:
                    key = definition.name.lower()
                    for number in self.text.citations.numbers(prose):
                        if number in self.cited and self.rules.may_define(number, key):
                            yield number, tree.Name(definition.span, definition.name)
        own = {d.name.lower() for d in self.text.definitions if not d.incremental}
        sole_definers = {
            key: numbers[0]
            for key, uses in self.text.uses.items()
            if key not in own and key not in CORE
            if len(numbers := self._definers(uses[0].name)) == 1
        }
        counts = Counter(sole_definers.values())
        for key, number in sole_definers.items():
            is_meant = number in self.normative or self._all_claimed(
                ClaimKind.NAMED, key
            )
            if is_meant or counts[number] >= _MIN_INFORMATIVE_NAMES:
                yield from ((number, use) for use in self.text.uses[key])

    def _definers(self, name: str) -> list[int]:
        """The RFCs that define it, among those cited for it or, for a rare name, all."""
        key = name.lower()
        claimed = self._all_claimed(ClaimKind.NAMED, key)
        numbers = claimed or (self.cited if is_distinctive(name) else [])
        numbers = [n for n in numbers if self.rules.may_define(n, key)]
        if len(numbers) > 1 or name.isupper() and not claimed:
            numbers = [
                number
                for number in numbers
                if number not in self.unfit
                if (rule := self.rules.defined(number, name))
                if rule.has_base and not rule.is_added
                if claimed or is_spelt_alike(name, rule.name)
            ]
        return numbers

    @cached_property
    def _unread_definitions(self) -> dict[str, int]:
        """The lines that stand among the rules and look like one, but were not read."""
        read = {n for block in self.text.whole.source.blocks for n, _ in block.lines}
        lines = self.text.citations.lines
        sections = {line.section for line in lines if line.number in read}
        return {
            head[1]: line.number
            for line in reversed(lines)
            if "=" in line.text and line.number not in read and line.section in sections
            if (head := _RULE_HEAD.match(line.text))
        }


def is_spelt_alike(name: str, other: str) -> bool:
    """Names ignore case, but `PORT` is poor evidence for another document's `port`."""
    return name == other or not (name.isalpha() or name.isupper())


def _leads(claims: Iterable[Claim]) -> list[Lead]:
    """One lead for all the claims that say the same."""
    leads: dict[tuple[tuple[int, ...], bool], Lead] = {}
    for claim in claims:
        subject = "a comment" if claim.is_comment else "a sentence"
        lead = Lead(claim.numbers, claim.line, subject, claim.is_modified)
        leads.setdefault((claim.numbers, claim.is_modified), lead)
    return list(leads.values())


def _others(supplied: dict[int, list[tree.Name]], use: tree.Name) -> list[Lead]:
    leads = []
    for number, names in supplied.items():
        others = [each for each in names if each.name.lower() != use.name.lower()]
        leads += [Lead([number], each.span.line, each.name) for each in others[:1]]
    return leads


class Weight(IntEnum):
    # All that is known is that the document cites the RFC.
    REFERENCE = auto()
    HINT = auto()
    # While the RFC is not at hand, weaker evidence is not consulted.
    FIRM = auto()
    # The text says outright where the name comes from. If that RFC lacks the name,
    # the citation is false, and only firm evidence can overrule it.
    STATED = auto()


class EvidenceKind(NamedTuple):
    weight: Weight
    reason: str  # what `abnfc origins` shows, with the lead's {subject} and {rfcs}
    leads: Callable[[Evidence, tree.Name], list[Lead]]
    is_second_hop: bool = False  # the RFC does not define the name, but borrows it too


def _claimed(
    kind: ClaimKind, place: Place
) -> Callable[[Evidence, tree.Name], list[Lead]]:
    return lambda evidence, use: evidence.claimed(kind, place, use)


_NAMED = "{subject} names it and cites {rfcs}"
_MENTION = "{subject} mentions it along with {rfcs}"
_BLANKET = "{subject} takes the undefined names from {rfcs}"
_SUPPLIER = "{rfcs} also supplies {subject}"

# fmt: off
RANKING = (
    EvidenceKind(Weight.STATED, _NAMED, _claimed(ClaimKind.NAMED, Place.RULE)),
    EvidenceKind(Weight.STATED, _NAMED, _claimed(ClaimKind.NAMED, Place.SECTION)),
    EvidenceKind(Weight.HINT, _MENTION, _claimed(ClaimKind.MENTION, Place.RULE)),
    EvidenceKind(Weight.STATED, _NAMED, _claimed(ClaimKind.NAMED, Place.ELSEWHERE)),
    EvidenceKind(Weight.STATED, "the document seems to define it here, but not in ABNF",
                 Evidence.unread_definition),
    EvidenceKind(Weight.FIRM, "{subject} on the rule cites {rfcs}",
                 _claimed(ClaimKind.REMARK, Place.RULE)),
    EvidenceKind(Weight.FIRM, _BLANKET, _claimed(ClaimKind.BLANKET, Place.RULE)),
    EvidenceKind(Weight.FIRM, _BLANKET, _claimed(ClaimKind.BLANKET, Place.SECTION)),
    EvidenceKind(Weight.HINT, _MENTION, _claimed(ClaimKind.MENTION, Place.SECTION)),
    EvidenceKind(Weight.HINT, "a comment at another use of it cites {rfcs}",
                 Evidence.remarks_on_other_uses),
    EvidenceKind(Weight.FIRM, _BLANKET, _claimed(ClaimKind.BLANKET, Place.ELSEWHERE)),
    EvidenceKind(Weight.HINT, _SUPPLIER, Evidence.suppliers_in_section),
    EvidenceKind(Weight.HINT, "{subject} about the grammar cites {rfcs}",
                 _claimed(ClaimKind.GENERAL, Place.SECTION)),
    EvidenceKind(Weight.FIRM, "the document updates {rfcs}", Evidence.updated),
    EvidenceKind(Weight.HINT, _SUPPLIER, Evidence.suppliers),
    EvidenceKind(Weight.HINT, _MENTION, _claimed(ClaimKind.MENTION, Place.ELSEWHERE)),
    EvidenceKind(Weight.REFERENCE, "the cited {rfcs} takes it from there",
                 Evidence.related, is_second_hop=True),
    EvidenceKind(Weight.REFERENCE,
                 "of the normative references at hand, no other defines it otherwise",
                 Evidence.normative_references),
)
# fmt: on
