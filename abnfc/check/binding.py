"""Weigh the evidence on which RFC a name comes from.

A wrong choice makes an oracle that is silently wrong, so where rules that differ have
equal support, none is chosen.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from abnfc._showing import some
from abnfc.check.core import CORE
from abnfc.check.loading import Loader
from abnfc.check.namespace import Entry
from abnfc.check.reading import Reading
from abnfc.rfcs.citations import NOTATION
from abnfc.rfcs.claims import Claim, Kind, is_distinctive
from abnfc.syntax import bundled, tree
from abnfc.syntax.spacing import colon_end


class Choice(NamedTuple):
    """Where a name comes from, or why that is not known."""

    entry: Entry | None = None
    reason: str = ""
    line: int = 0  # of the evidence
    rivals: tuple[Entry, ...] = ()  # rules that could be meant
    missing: tuple[int, ...] = ()  # RFCs that it may come from, and are not at hand
    needs_missing: bool = False  # there is no doubt that one of those has it


class Lead(NamedTuple):
    """One piece of evidence: the name comes from one of these RFCs."""

    numbers: Sequence[int]
    reason: str
    line: int = 0
    is_firm: bool = False  # so that nothing weaker counts while its RFCs are missing


class Names(Protocol):
    """What weighing needs from the resolver."""

    def agree(self, first: Entry, other: Entry) -> bool: ...
    def borrowed_by(self, reading: Reading, name: str) -> Entry | None: ...


_DIFFER = "the cited RFCs define it differently"
_WORDING = {
    Kind.NAMED: "{} names it and cites {}",
    Kind.REMARK: "{} on the rule cites {}",
    Kind.BLANKET: "{} takes the undefined names from {}",
    Kind.MENTION: "{} mentions it along with {}",
    Kind.GENERAL: "{} about the grammar cites {}",
}


def rfcs(numbers: Iterable[int]) -> str:
    return some([f"rfc{number}" for number in numbers]) or "a document that is no RFC"


class Binder:
    """Binds the names that one document uses and does not define."""

    def __init__(self, reading: Reading, loader: Loader, names: Names) -> None:
        self.reading, self.loader, self.names = reading, loader, names
        self.document, self.citations = reading.document, reading.citations
        self.claims: dict[tuple[Kind, str], list[Claim]] = {}
        for claim in reading.claims:
            self.claims.setdefault((claim.kind, claim.name), []).append(claim)
        # What a document replaces is not where its names come from.
        unfit = {reading.number, *NOTATION, *self.document.obsoletes}
        cited = dict.fromkeys([*self.document.updates, *self.citations.cited()])
        self.cited = [number for number in cited if number not in unfit]
        self._suppliers: list[tuple[int, tree.Name]] | None = None

    def bind(self, use: tree.Name) -> Choice:
        stated = self.stated(use)
        if stated and stated.reason != _DIFFER:
            return stated
        if not stated and (line := self.unread_definition(use.name)):
            reason = "the document seems to define it here, but not in ABNF"
            return Choice(None, reason, line)
        return self.weigh(use, self.hints(use), stated or Choice())

    def pointed_at(self, use: tree.Name, prose: str) -> Choice:
        """The rule of that name in the RFC that a prose value cites."""
        numbers = self.citations.numbers(prose) or bundled.cited_as(prose)
        lead = Lead(numbers, f"the prose cites {rfcs(numbers)}", use.span.line)
        if missing := self.missing(numbers):
            return Choice(None, lead.reason, lead.line, missing=missing)
        if found := [(lead, entry) for entry in self.given(lead, use.name)]:
            return self.settle(use, found)
        lack = f", which does not define {use.name}" if numbers else ""
        return Choice(None, lead.reason + lack, lead.line)

    def instead_of(self, own: Entry, use: tree.Name) -> Choice | None:
        """Another RFC's rule, if a comment at this use says that `own` is not meant."""
        key, ours = use.name.lower(), {*self.document.updates, *self.document.obsoletes}
        if self.reading.rule_line(own.head.span) == self.reading.rule_line(use.span):
            return None
        for lead in self.by_distance(Kind.NAMED, key, use)[0]:
            found = [(lead, entry) for entry in self.defining(lead.numbers, use)]
            if found and ours.isdisjoint(lead.numbers):
                choice = self.settle(use, found)
                if choice.entry and not self.names.agree(own, choice.entry):
                    return choice
        return None

    def stated(self, use: tree.Name) -> Choice | None:
        """By the comments and sentences that name it, if there are any."""
        key = use.name.lower()
        tiers = [tier for tier in self.by_distance(Kind.NAMED, key, use) if tier]
        for leads in tiers:
            found = [
                (lead, entry) for lead in leads for entry in self.given(lead, use.name)
            ]
            if found:
                return self.settle(use, found)
            numbers = [number for lead in leads for number in lead.numbers]
            if missing := self.missing(numbers):
                lead = leads[0]
                return Choice(None, lead.reason, lead.line, (), missing, True)
        if not tiers:
            return None
        lead = tiers[0][0]
        reason = lead.reason + ", which does not define it" * bool(lead.numbers)
        rivals = tuple(self.defining(self.cited, use)) if lead.numbers else ()
        return Choice(None, reason, lead.line, rivals)

    def given(self, lead: Lead, name: str) -> list[Entry]:
        """What the RFCs define by that name, or else what they borrow by it."""
        key = name.lower()
        numbers = [n for n in lead.numbers if n != self.reading.number]
        readings = list(filter(None, (self.loader.cited(n, key) for n in numbers)))
        entries = list(filter(None, (_rule(each, name) for each in readings)))
        entries = [each for each in entries if not self.is_own(each)]
        borrowed = (self.names.borrowed_by(reading, key) for reading in readings)
        return (
            [e for e in entries if e.bases] or entries or list(filter(None, borrowed))
        )

    def is_own(self, entry: Entry) -> bool:
        return entry.home is self.reading.space and not entry.is_defined

    def by_distance(self, kind: Kind, key: str, use: tree.Name) -> list[list[Lead]]:
        """The claims in the rule, in its section, and elsewhere."""
        rule_line, section = self.reading.rule_line(use.span), self.reading.section(
            use.span
        )
        tiers: list[list[Lead]] = [[], [], []]
        for claim in self.claims.get((kind, key), ()):
            in_rule = rule_line and claim.rule_line == rule_line
            who = "a comment" if claim.is_comment else "a sentence"
            reason = _WORDING[kind].format(who, rfcs(claim.numbers))
            tier = tiers[0 if in_rule else 1 if claim.section == section else 2]
            is_firm = kind in (Kind.REMARK, Kind.BLANKET)
            tier.append(Lead(claim.numbers, reason, claim.line, is_firm))
        return tiers

    def hints(self, use: tree.Name) -> Iterator[list[Lead]]:
        """The weaker evidence, best first."""
        key, section = use.name.lower(), self.reading.section(use.span)
        yield self.by_distance(Kind.REMARK, "", use)[0]
        blanket = self.by_distance(Kind.BLANKET, "", use)
        mentions = self.by_distance(Kind.MENTION, key, use)
        general = self.by_distance(Kind.GENERAL, "", use)
        yield blanket[0] + blanket[1]
        yield mentions[0] + mentions[1]
        yield blanket[2]
        suppliers = [
            (n, other) for n, other in self.suppliers() if other.name.lower() != key
        ]
        near = [s for s in suppliers if self.reading.section(s[1].span) == section]
        yield _supplying(near)
        yield general[1]
        updated = self.document.updates
        yield [
            Lead([n], f"the document updates rfc{n}", 0, True) for n in updated
        ] + _supplying(suppliers)
        yield mentions[2]

    def weigh(
        self, use: tree.Name, tiers: Iterable[list[Lead]], best: Choice
    ) -> Choice:
        """Each tier narrows the rivals that the better ones left."""
        for leads in tiers:
            found = self.supported(use, leads, best.rivals)
            if found and (best := self.settle(use, found)).entry:
                return best
            for lead in leads if not best.rivals else ():
                if lead.is_firm and self.is_blind(lead.numbers):
                    missing = self.missing(lead.numbers)
                    return Choice(None, lead.reason, lead.line, missing=missing)
        return self.by_references(use, best)

    def supported(
        self, use: tree.Name, leads: list[Lead], among: tuple[Entry, ...]
    ) -> list[tuple[Lead, Entry]]:
        return [
            (lead, entry)
            for lead in leads
            for entry in self.defining(lead.numbers, use)
            if not among or entry in among
        ]

    def by_references(self, use: tree.Name, best: Choice) -> Choice:
        """The last resort: no more is known than that the document cites an RFC."""
        missing = self.missing(self.cited)
        if missing and not any(map(self.loader.library.rfc, self.cited)):
            reason = "the RFCs that it may come from are not at hand"
            return Choice(None, reason, 0, best.rivals, missing, True)
        normative = [n for n in self.cited if n not in self.citations.informative]
        alone = (
            "of the {} RFCs"
            + " at hand" * bool(missing)
            + ", no other defines it otherwise"
        )
        leads = [Lead(normative, alone.format("normatively cited"))]
        if best.rivals or is_distinctive(use.name):
            leads.append(Lead(self.cited, alone.format("cited")))
        if normative == self.cited:
            leads = [Lead(self.cited, alone.format("cited"))]
        for lead in leads:
            found = [
                pair
                for pair in self.supported(use, [lead], best.rivals)
                if _is_spelled_alike(use.name, pair[1].head.name)
            ]
            if found and (best := self.settle(use, found)).entry:
                return best
        if best.rivals:
            return best
        found = list(self.second_hop(use, normative))
        if found and (best := self.settle(use, found)).entry:
            return best
        if rivals := best.rivals or tuple(self.defining(self.cited, use)):
            return Choice(None, "nothing says where it comes from", rivals=rivals)
        return Choice(None, "no cited RFC" + " at hand" * bool(missing) + " defines it")

    def second_hop(
        self, use: tree.Name, normative: list[int]
    ) -> Iterator[tuple[Lead, Entry]]:
        """A cited RFC may use the name too, and know where it comes from."""
        key = use.name.lower()
        close = {*self.document.updates, *(number for number, _ in self.suppliers())}
        close.update(
            n for c in self.claims.get((Kind.BLANKET, ""), ()) for n in c.numbers
        )
        for number in self.cited:
            is_fit = number in close or number in normative and is_distinctive(use.name)
            if is_fit and self.loader.may_mention(number, key):
                reading = self.loader.cited(number)
                if reading and (entry := self.names.borrowed_by(reading, key)):
                    yield Lead(
                        [number], f"the cited rfc{number} takes it from there"
                    ), entry

    def suppliers(self) -> list[tuple[int, tree.Name]]:
        """The RFCs that other names surely come from, each with a use of such a name."""
        if self._suppliers is None:
            self._suppliers = []
            self._suppliers = list(self.find_suppliers())
        return self._suppliers

    def find_suppliers(self) -> Iterator[tuple[int, tree.Name]]:
        for definition in self.reading.definitions:
            match definition.branches:
                case [tree.Prose(text=text)]:
                    key = definition.name.lower()
                    for number in self.citations.numbers(text):
                        if number in self.cited and self.loader.may_define(number, key):
                            yield number, tree.Name(definition.span, definition.name)
        defined = {
            d.name.lower() for d in self.reading.definitions if not d.incremental
        }
        for key, uses in self.reading.uses.items():
            if key in defined or key in CORE:
                continue
            claims = self.claims.get((Kind.NAMED, key), ())
            numbers = {number for claim in claims for number in claim.numbers}
            if numbers or is_distinctive(uses[0].name):
                definers = [
                    n for n in numbers or self.cited if self.loader.may_define(n, key)
                ]
                if len(definers) > 1:
                    definers = [n for n in definers if self.defining([n], uses[0])]
                if len(definers) == 1:
                    yield from ((definers[0], use) for use in uses)

    def defining(self, numbers: Iterable[int], use: tree.Name) -> list[Entry]:
        key, found = use.name.lower(), []
        for number in numbers:
            is_fit = (
                number != self.reading.number and number not in self.document.obsoletes
            )
            if is_fit and self.loader.may_define(number, key):
                reading = self.loader.cited(number)
                entry = _rule(reading, use.name) if reading else None
                if entry and entry.bases and not self.is_own(entry):
                    found.append(entry)
        return list(dict.fromkeys(found))

    def settle(self, use: tree.Name, found: list[tuple[Lead, Entry]]) -> Choice:
        """The rule that is meant, if the candidates come to one."""
        leads = {entry: lead for lead, entry in reversed(found)}
        entries = [
            entry for entry in reversed(leads) if not self.is_updated(entry, leads)
        ]
        entries = entries or list(leads)
        spelled = [entry for entry in entries if entry.head.name == use.name]
        if is_distinctive(use.name) or use.name.islower():
            entries = spelled or entries
        entries.sort(key=lambda entry: not entry.is_defined)
        lead = leads[entries[0]]
        if all(self.names.agree(entries[0], other) for other in entries[1:]):
            return Choice(entries[0], lead.reason, lead.line)
        return Choice(None, _DIFFER, lead.line, (*entries,))

    def is_updated(self, entry: Entry, others: Iterable[Entry]) -> bool:
        """Whether another candidate's RFC says that it updates this one's."""
        number = self.loader.reading_at(entry.head.span).number
        readings = (self.loader.reading_at(other.head.span) for other in others)
        return any(number in each.document.updates for each in readings)

    def missing(self, numbers: Iterable[int]) -> tuple[int, ...]:
        return tuple(n for n in dict.fromkeys(numbers) if not self.loader.is_at_hand(n))

    def is_blind(self, numbers: Sequence[int]) -> bool:
        return bool(numbers) and len(self.missing(numbers)) == len(numbers)

    def unread_definition(self, name: str) -> int:
        """The line, if the document has a definition of its own that was not read."""
        head = re.compile(rf"\s*<?{re.escape(name)}>?\s+:{{0,2}}=(?:\s|$)")
        read = {n for block in self.reading.whole.source.blocks for n, _ in block.lines}
        lines = (each for each in self.citations.lines if name in each.text)
        return next(
            (n for n, text, *_ in lines if n not in read and head.match(text)), 0
        )


def _rule(reading: Reading, name: str) -> Entry | None:
    """Older RFCs write `absoluteURI` for `absolute-URI`, and their `Host` is not `host`."""
    entries = reading.space.entries
    spellings = (
        name,
        name.replace("-", ""),
        name.replace("-", "_"),
        name.replace("_", "-"),
    )
    entry = next(filter(None, (entries.get(each.lower()) for each in spellings)), None)
    if entry and name.islower() and entry.head.name.istitle():
        is_field = any(map(colon_end, entry.head.branches))
        return entries.get(f"{name}-2") if is_field and name.isalpha() else entry
    return entry


def _supplying(suppliers: list[tuple[int, tree.Name]]) -> list[Lead]:
    first = dict(reversed(suppliers))
    return [
        Lead([number], f"rfc{number} also supplies {use.name}", use.span.line)
        for number, use in reversed(first.items())
    ]


def _is_spelled_alike(name: str, other: str) -> bool:
    """Names ignore case, but `PORT` is poor evidence for another document's `port`."""
    return name == other or not name.isalpha()
