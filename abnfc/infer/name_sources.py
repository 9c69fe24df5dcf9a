"""Weigh the evidence on which RFC a name comes from.

A wrong choice makes an oracle that is silently wrong, so where rules that differ have
equal support, none is chosen.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, Protocol

from abnfc.documents import bundled_grammars
from abnfc.grammar.core_rules import CORE
from abnfc.infer.citation_wording import is_distinctive
from abnfc.infer.source_claims import ClaimKind
from abnfc.infer.source_evidence import Evidence, Lead, rfcs
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.loader import Loader
from abnfc.link.namespace import Entry, restates
from abnfc.syntax import tree

_FIELD = re.compile(r"[A-Z][\w-]+:")
_DIFFER = "the cited RFCs define it differently"

_Candidates = list[tuple[Lead, Entry]]


class NameSource(NamedTuple):
    """Where a name comes from, or why that is not known."""

    entry: Entry | None = None
    reason: str = ""
    line: int = 0  # of the evidence
    rivals: tuple[Entry, ...] = ()  # rules that could be meant
    missing: tuple[int, ...] = ()  # RFCs that it may come from, and are not at hand
    needs_missing: bool = False  # there is no doubt that one of those has it
    amended_by: GrammarFile | None = None  # the RFC whose changes to it are meant too


class Names(Protocol):
    """What weighing needs from the resolver."""

    def agree(self, first: Entry, other: Entry) -> bool: ...
    def borrowed_by(self, reading: GrammarFile, name: str) -> Entry | None: ...
    def is_set_of_characters(self, entry: Entry) -> bool: ...


class Binder:
    """Binds the names that one document uses and does not define."""

    def __init__(self, reading: GrammarFile, loader: Loader, names: Names) -> None:
        self.reading, self.loader, self.names = reading, loader, names
        self.document, self.citations = reading.document, reading.citations
        self.evidence = Evidence(reading)
        self.cited = self.evidence.cited
        self._suppliers: list[tuple[int, tree.Name]] | None = None

    def bind(self, use: tree.Name) -> NameSource:
        if stated := self.stated(use):
            if stated.reason == _DIFFER:
                return self.weigh(use, stated)
            # Words about something else can look like a claim, and then it is false.
            is_false = stated.rivals and not stated.missing
            if is_false and (other := self.said_at_large(use)):
                doubt = f", though at line {stated.line} {stated.reason}"
                return other._replace(reason=other.reason + doubt)
            return (
                stated if stated.entry or stated.missing else self.hinted(use, stated)
            )
        if use.name not in self.evidence.unread_definitions:
            return self.weigh(use, NameSource())
        line, is_among_rules = self.evidence.unread_definitions[use.name]
        if not is_among_rules and (other := self.said_at_large(use)):
            return other
        return NameSource(
            None, "the document seems to define it here, but not in ABNF", line
        )

    def pointed_at(self, use: tree.Name, prose: str) -> NameSource:
        """The rule of that name in the RFC that a prose value cites."""
        numbers = self.citations.numbers(prose) or bundled_grammars.cited_as(prose)
        lead = Lead(numbers, f"the prose cites {rfcs(numbers)}", use.span.line)
        if missing := self.missing(numbers):
            return NameSource(None, lead.reason, lead.line, missing=missing)
        if found := [(lead, entry) for entry in self.given(lead, use.name)]:
            return self.settle(use, found)
        if not numbers:
            return NameSource(None, lead.reason, lead.line)
        reason = f"{lead.reason}, which does not define {use.name}"
        is_placeholder = use.name.lower() in self.reading.space.entries
        if is_placeholder and (other := self.said_at_large(use)):
            return other._replace(reason=f"{other.reason}, though {reason}")
        return NameSource(None, reason, lead.line)

    def hinted(self, use: tree.Name, false: NameSource) -> NameSource:
        """A false citation is often right for the RFC's earlier version."""
        numbers = self.evidence.numbers(ClaimKind.NAMED, use.name)
        return false._replace(rivals=false.rivals or self.earlier(numbers, use))

    def earlier(self, numbers: Iterable[int], use: tree.Name) -> tuple[Entry, ...]:
        """The rules of that name in the RFCs that these replace."""
        documents = filter(None, map(self.loader.library.rfc, numbers))
        return tuple(self.defining((n for d in documents for n in d.obsoletes), use))

    def instead_of(self, own: Entry, use: tree.Name) -> NameSource | None:
        """Another RFC's rule, if a comment at this use says that `own` is not meant."""
        ours = {*self.document.updates, *self.document.obsoletes}
        if self.reading.rule_line(own.head.span) == self.reading.rule_line(use.span):
            return None
        for lead in self.evidence.leads(ClaimKind.NAMED, use).in_rule:
            found = self.supported(use, [lead])
            if found and ours.isdisjoint(lead.numbers):
                choice = self.settle(use, found)
                if choice.entry and not self.names.agree(own, choice.entry):
                    return choice
        return None

    def stated(self, use: tree.Name) -> NameSource | None:
        """By the comments and sentences that name it, if there are any."""
        named = self.evidence.leads(ClaimKind.NAMED, use)
        tiers = [tier for tier in named if tier]
        if named.far and not named.near:
            # What is said far off may be about a namesake.
            at_use = self.evidence.leads(ClaimKind.MENTION, use).in_rule
            if found := self.supported(use, at_use):
                return self.settle(use, found)
        for leads in tiers:
            found = [(ld, entry) for ld in leads for entry in self.given(ld, use.name)]
            if found:
                return self.settle(use, found)
            if missing := self.missing(n for lead in leads for n in lead.numbers):
                return NameSource(
                    None, leads[0].reason, leads[0].line, (), missing, True
                )
        if not tiers:
            return None
        lead = tiers[0][0]
        reason = lead.reason + ", which does not define it" * bool(lead.numbers)
        rivals = tuple(self.defining(self.cited, use)) if lead.numbers else ()
        unbound = NameSource(None, reason, lead.line, rivals)
        return self.amended(use, lead, rivals) or unbound

    def amended(
        self, use: tree.Name, lead: Lead, rivals: tuple[Entry, ...]
    ) -> NameSource | None:
        """A rule may be cited by the RFC that changes its parts, as RFC 1123 does a date's."""
        cited = self.loader.cited(lead.numbers[0]) if len(lead.numbers) == 1 else None
        if not cited or not cited.is_published:
            return None
        changed = cited.space.entries.keys() - CORE.keys()
        sources = {*cited.document.updates, *cited.citations.cited()}
        lead = lead._replace(reason=f"{lead.reason}, which amends a part of it")
        found = [
            (lead, entry)
            for entry in rivals
            if self.loader.reading_at(entry.head.span).number in sources
            and not changed.isdisjoint(entry.parts)
        ]
        choice = self.settle(use, found) if found else NameSource()
        return choice._replace(amended_by=cited) if choice.entry else None

    def said_at_large(self, use: tree.Name) -> NameSource | None:
        """By what is said of all the undefined names, if that decides."""
        blanket = self.evidence.leads(ClaimKind.BLANKET, use)
        for leads in blanket.near, blanket.far, self.evidence.updated:
            if found := self.supported(use, leads):
                choice = self.settle(use, found)
                return choice if choice.entry else None
        return None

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

    def hints(self, use: tree.Name) -> Iterator[list[Lead]]:
        """The weaker evidence, best first."""
        blanket = self.evidence.leads(ClaimKind.BLANKET, use)
        mentions = self.evidence.leads(ClaimKind.MENTION, use)
        yield self.evidence.leads(ClaimKind.REMARK, use).in_rule
        yield blanket.near
        yield mentions.near
        yield self.evidence.remarks_on_other_uses(use)
        yield blanket.far
        key, section = use.name.lower(), self.reading.section(use.span)
        suppliers = [s for s in self.suppliers() if s[1].name.lower() != key]
        near = [s for s in suppliers if self.reading.section(s[1].span) == section]
        yield _supplying(near)
        yield self.evidence.leads(ClaimKind.GENERAL, use).in_section
        yield self.evidence.updated + _supplying(suppliers)
        yield mentions.far

    def weigh(self, use: tree.Name, best: NameSource) -> NameSource:
        """Each tier narrows the rivals that the better ones left."""
        for leads in self.hints(use):
            found = self.supported(use, leads, best.rivals)
            if found and (best := self.settle(use, found)).entry:
                return best
            for lead in leads if not best.rivals else ():
                if lead.is_firm and self.is_blind(lead.numbers):
                    missing = self.missing(lead.numbers)
                    return NameSource(None, lead.reason, lead.line, missing=missing)
        return best if self.is_mere_word(use) else self.by_references(use, best)

    def is_mere_word(self, use: tree.Name) -> bool:
        """One of the words of some prose, which need not be the name of any rule."""
        key = use.name.lower()
        is_known = key in self.reading.uses or key in self.reading.space.entries
        return not is_known and use.span.marked.strip("<> ").lower() != key

    def supported(
        self, use: tree.Name, leads: list[Lead], among: tuple[Entry, ...] = ()
    ) -> _Candidates:
        return [
            (lead, entry)
            for lead in leads
            for entry in self.defining(lead.numbers, use)
            if not among or entry in among
        ]

    def by_references(self, use: tree.Name, best: NameSource) -> NameSource:
        """The last resort: no more is known than that the document cites an RFC."""
        missing = self.missing(self.cited)
        if missing and not any(map(self.loader.library.rfc, self.cited)):
            reason = "the RFCs that it may come from are not at hand"
            return NameSource(None, reason, 0, best.rivals, missing, True)
        at_hand = " at hand" * bool(missing)
        for found in self.last_candidates(use, at_hand, bool(best.rivals)):
            found = [
                pair for pair in found if not best.rivals or pair[1] in best.rivals
            ]
            if found and (best := self.settle(use, found)).entry:
                return best
        rivals = best.rivals or tuple(self.defining(self.cited, use))
        originals = self.copied_from(use, rivals)
        if originals and (copied := self.settle(use, originals)).entry:
            return copied
        if best.rivals:
            return best
        if rivals:
            return NameSource(None, "nothing says where it comes from", rivals=rivals)
        if choice := self.dropped(use):
            return choice
        can_fetch = missing and not self.loader.library.fetch
        cure = f" (--fetch would get {len(missing)} more)" if can_fetch else ""
        return NameSource(None, f"no cited RFC{at_hand} defines it{cure}")

    def copied_from(self, use: tree.Name, rivals: tuple[Entry, ...]) -> _Candidates:
        """The rivals whose RFC also has the rule that uses the name, word for word."""
        line, found = self.reading.rule_line(use.span), []
        users = [each for each in self.reading.definitions if each.span.line == line]
        for user, rival in product(users, rivals):
            twin = rival.home.entries.get(user.name.lower())
            is_telling = len(set(tree.names_in(user))) > 1
            if twin and is_telling and restates(twin.head, user):
                reason = f"the rule {user.name} is a copy of {rival.home.origin}'s"
                found.append((Lead([], reason, line), rival))
        return found

    def dropped(self, use: tree.Name) -> NameSource | None:
        """The RFC that supplies all names has lost this one since its earlier version.

        Only a set of characters, such as `alphanum`, is sure to mean the same still.
        """
        for lead in self.evidence.leads(ClaimKind.BLANKET, use).near:
            if rivals := self.earlier(lead.numbers, use):
                reason = f"{lead.reason}, which has it only in an earlier version"
                if rivals[1:] or not self.names.is_set_of_characters(rivals[0]):
                    return NameSource(None, reason, lead.line, rivals)
                return NameSource(rivals[0], reason, lead.line)
        return None

    def last_candidates(
        self, use: tree.Name, at_hand: str, has_rivals: bool
    ) -> Iterator[_Candidates]:
        """Best first. A plain word, such as `token`, needs more than a rare name does."""
        close = {*self.document.updates, *(number for number, _ in self.suppliers())}
        close.update(self.evidence.numbers(ClaimKind.BLANKET))
        nearby = {
            number
            for kind in (ClaimKind.MENTION, ClaimKind.GENERAL)
            for lead in self.evidence.leads(kind, use).near
            for number in lead.numbers
        }
        close |= nearby
        yield self.second_hop(use, [n for n in self.cited if n in close])
        is_rare, normative = is_distinctive(use.name), self.evidence.normative
        scopes = {"normatively cited": normative}
        if is_rare or has_rivals:
            scopes["cited"] = self.cited
        elif nearby:
            return  # its section is about another grammar, so a namesake is by chance
        for which, numbers in scopes.items():
            reason = f"of the {which} RFCs{at_hand}, no other defines it otherwise"
            found = self.supported(use, [Lead(numbers, reason)])
            yield [f for f in found if _is_spelled_alike(use.name, f[1].head.name)]
        if is_rare:
            yield self.second_hop(use, normative)

    def second_hop(self, use: tree.Name, numbers: list[int]) -> _Candidates:
        """A cited RFC may use the name too, and know where it comes from."""
        key, found = use.name.lower(), []
        for number in numbers:
            reading = self.loader.may_mention(number, key) and self.loader.cited(number)
            if reading and (entry := self.names.borrowed_by(reading, key)):
                lead = Lead([number], f"the cited rfc{number} takes it from there")
                found.append((lead, entry))
        return found

    def suppliers(self) -> list[tuple[int, tree.Name]]:
        """The RFCs that other names surely come from, each with a use of such a name."""
        if self._suppliers is None:
            self._suppliers = []
            # Two names for each RFC and section leave one to speak for any other name.
            kept: dict[tuple[int, str], dict[str, tuple[int, tree.Name]]] = {}
            for number, use in self.find_suppliers():
                names = kept.setdefault((number, self.reading.section(use.span)), {})
                if len(names) < 2:
                    names.setdefault(use.name.lower(), (number, use))
            self._suppliers = [
                each for names in kept.values() for each in names.values()
            ]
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
            numbers = self.evidence.numbers(ClaimKind.NAMED, key)
            if numbers or is_distinctive(uses[0].name):
                definers = [
                    n for n in numbers or self.cited if self.loader.may_define(n, key)
                ]
                name = uses[0].name
                if len(definers) > 1 or name.isupper() and not numbers:
                    definers = [
                        number
                        for number in definers
                        for entry in self.defining([number], uses[0])
                        if numbers or _is_spelled_alike(name, entry.head.name)
                    ]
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
                # Its `domain` and `label` are meant only where the text says so.
                if not reading or reading.is_classic:
                    continue
                entry = _rule(reading, use.name)
                if entry and entry.bases and not self.is_own(entry):
                    found.append(entry)
        return list(dict.fromkeys(found))

    def settle(self, use: tree.Name, found: _Candidates) -> NameSource:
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
            return NameSource(entries[0], lead.reason, lead.line)
        return NameSource(None, _DIFFER, lead.line, (*entries,))

    def is_updated(self, entry: Entry, others: Iterable[Entry]) -> bool:
        """Whether another candidate's RFC says that it updates this one's."""
        number = self.loader.reading_at(entry.head.span).number
        readings = (self.loader.reading_at(other.head.span) for other in others)
        return any(number in each.document.updates for each in readings)

    def missing(self, numbers: Iterable[int]) -> tuple[int, ...]:
        return tuple(n for n in dict.fromkeys(numbers) if not self.loader.is_at_hand(n))

    def is_blind(self, numbers: Sequence[int]) -> bool:
        return bool(numbers) and len(self.missing(numbers)) == len(numbers)


def _rule(reading: GrammarFile, name: str) -> Entry | None:
    """Older RFCs write `absoluteURI` for `absolute-URI`, and their `Host` is not `host`."""
    entries = reading.space.entries
    spellings = (
        name,
        name.replace("-", ""),
        name.replace("-", "_"),
        name.replace("_", "-"),
    )
    entry = next(filter(None, (entries.get(each.lower()) for each in spellings)), None)
    if entry and name.isalpha() and name.islower() and entry.head.name.istitle():
        is_field = any(map(_is_field, entry.head.branches))
        return entries.get(f"{name}-2") if is_field else entry
    return entry


def _is_field(branch: tree.Node) -> bool:
    """Whether it starts with a word and a colon, whatever white space may lie between."""
    strings = [n.value for n in tree.walk(branch) if isinstance(n, tree.String)]
    is_sequence = isinstance(branch, tree.Sequence)
    return is_sequence and bool(_FIELD.match("".join(strings[:3])))


def _supplying(suppliers: list[tuple[int, tree.Name]]) -> list[Lead]:
    first = dict(reversed(suppliers))
    return [
        Lead([number], f"rfc{number} also supplies {use.name}", use.span.line)
        for number, use in reversed(first.items())
    ]


def _is_spelled_alike(name: str, other: str) -> bool:
    """Names ignore case, but `PORT` is poor evidence for another document's `port`."""
    return name == other or not (name.isalpha() or name.isupper())
