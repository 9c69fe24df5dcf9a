"""Decide which RFC a name comes from, by going down the ranking of evidence.

A wrong choice makes an oracle that is silently wrong. So if rules that differ have
equal support, none of them is chosen.
"""

from collections.abc import Iterable
from typing import NamedTuple

from abnfc._showing import some
from abnfc.documents import bundled_grammars
from abnfc.infer.citation_wording import is_distinctive
from abnfc.infer.document_text import DocumentText
from abnfc.infer.ranked_evidence import (
    RANKING,
    Evidence,
    EvidenceKind,
    Lead,
    RfcRule,
    RfcRules,
    Weight,
    is_spelt_alike,
)
from abnfc.syntax import tree


class Binding(NamedTuple):
    """Where a name comes from, or why that is not known."""

    rule: RfcRule | None = None
    reason: str = ""
    line: int = 0  # of the evidence
    rivals: tuple[RfcRule, ...] = ()  # rules that could be meant
    missing: tuple[int, ...] = ()  # RFCs that it may come from, and are not at hand
    needs_missing: bool = False  # one of the missing RFCs surely defines it
    is_modified: bool = False  # the text means the rule "as modified by" another RFC


def rfcs(numbers: Iterable[int]) -> str:
    return some([f"rfc{number}" for number in numbers]) or "a document that is no RFC"


class NameBinder:
    """Binds the names that one document uses and does not define."""

    def __init__(self, text: DocumentText, rules: RfcRules) -> None:
        self.text, self.rules = text, rules
        self.evidence = Evidence(text, rules)

    def bind(self, use: tree.Name, least: Weight = Weight.REFERENCE) -> Binding:
        """Evidence that weighs less than `least` is not consulted."""
        if not self._is_mere_word(use):
            return self._weighed(use, least)
        # The "space" of a description is not another RFC's rule SPACE.
        binding = self._weighed(use, max(least, Weight.HINT))
        return binding if binding.rule and binding.rule.name == use.name else Binding()

    def _weighed(self, use: tree.Name, least: Weight) -> Binding:
        tie = None  # the rivals that the best evidence so far supports equally
        false = None  # a citation of an RFC that does not define the name
        for kind in RANKING:
            leads = kind.leads(self.evidence, use) if kind.weight >= least else []
            found = self._supported(use, kind, leads)
            if tie:  # weaker evidence can only choose among the rivals
                found = {r: each for r, each in found.items() if r in tie.rivals}
            if found:
                tie = self._settle(use, found)
                if tie.rule:
                    return _despite(tie, false)
            elif tie or not leads:
                continue
            elif blocked := self._blocked(kind, leads):
                return false or blocked
            elif kind.weight is Weight.STATED and not false:
                false = self._false_citation(use, kind, leads[0])
                least = max(least, Weight.FIRM if leads[0].numbers else Weight.STATED)
        return false or tie or self._unexplained(use, least)

    def pointed_at(self, use: tree.Name, prose: str) -> Binding:
        """The rule of that name in the RFC that a prose value cites."""
        numbers = self.text.citations.numbers(prose) or bundled_grammars.cited_as(prose)
        lead = Lead(numbers, use.span.line)
        kind = EvidenceKind(Weight.STATED, "the prose cites {rfcs}", lambda *_: [lead])
        if missing := self._missing(numbers):
            return _binding(kind, lead)._replace(missing=missing)
        if found := self._supported(use, kind, [lead]):
            return self._settle(use, found)
        unbound = _binding(kind, lead)
        lacks = f", which does not define {use.name}" if numbers else ""
        return unbound._replace(reason=unbound.reason + lacks)

    def best_claim(self, use: tree.Name) -> Binding | None:
        """The best firm evidence in the text. No RFC is opened: all count as missing."""
        for kind in (each for each in RANKING if each.weight >= Weight.FIRM):
            for lead in kind.leads(self.evidence, use):
                if lead.numbers and lead.line:
                    return _binding(kind, lead)._replace(missing=(*lead.numbers,))
        return None

    def _is_mere_word(self, use: tree.Name) -> bool:
        """Whether it is only a word of a prose value, and so may not be a rule's name."""
        key = use.name.lower()
        if key in self.text.uses or use.span.marked.strip("<> ").lower() == key:
            return False
        return all(each.name.lower() != key for each in self.text.definitions)

    def _supported(
        self, use: tree.Name, kind: EvidenceKind, leads: list[Lead]
    ) -> dict[RfcRule, Binding]:
        """The rules that the leads point to, each with the binding that would choose it."""
        found: dict[RfcRule, Binding] = {}
        for lead in leads:
            for rule in self._rules_for(use.name, kind, lead):
                if rule not in found or lead.is_modified:
                    found[rule] = _binding(kind, lead)._replace(rule=rule)
        return found

    def _rules_for(self, name: str, kind: EvidenceKind, lead: Lead) -> list[RfcRule]:
        numbers = [n for n in lead.numbers if n != self.text.document.number]
        borrowed = filter(None, (self.rules.borrowed(n, name) for n in numbers))
        if kind.is_second_hop:
            return list(borrowed)
        if kind.weight is Weight.STATED:
            named = [rule for n in numbers if (rule := self.rules.defined(n, name))]
            return [r for r in named if r.is_defined] or named or list(borrowed)
        defined = self._defined(name, numbers, is_cited=kind.weight is Weight.FIRM)
        if kind.weight is Weight.REFERENCE:
            return [rule for rule in defined if is_spelt_alike(name, rule.name)]
        return defined

    def _defined(
        self, name: str, numbers: Iterable[int], is_cited: bool = False
    ) -> list[RfcRule]:
        """A rule that a patch has added counts only if its RFC is cited for the name."""
        return [
            rule
            for number in numbers
            if number not in self.text.document.obsoletes
            if self.rules.may_define(number, name)
            if (rule := self.rules.defined(number, name))
            if rule.has_base and (is_cited or not rule.is_added)
        ]

    def _settle(self, use: tree.Name, found: dict[RfcRule, Binding]) -> Binding:
        """One rule, if the candidates agree; otherwise they are rivals."""
        updated = {
            n for r in found if r.number for n in self.rules.updated_by(r.number)
        }
        rules = [rule for rule in found if rule.number not in updated] or list(found)
        if is_distinctive(use.name) or use.name.islower():
            rules = [rule for rule in rules if rule.name == use.name] or rules
        first, *others = sorted(rules, key=lambda rule: not rule.is_defined)
        if all(self.rules.agree(first, other) for other in others):
            return found[first]
        reason = "the cited RFCs define it differently"
        return Binding(None, reason, found[first].line, (first, *others))

    def _blocked(self, kind: EvidenceKind, leads: list[Lead]) -> Binding | None:
        """If firm evidence points to an RFC that is not at hand, the name stays unbound."""
        for lead in leads if kind.weight >= Weight.FIRM else ():
            missing = self._missing(lead.numbers)
            is_stated = kind.weight is Weight.STATED
            if missing and (is_stated or len(missing) == len(lead.numbers)):
                unbound = _binding(kind, lead)
                return unbound._replace(missing=missing, needs_missing=is_stated)
        return None

    def _false_citation(
        self, use: tree.Name, kind: EvidenceKind, lead: Lead
    ) -> Binding:
        unbound = _binding(kind, lead)
        if not lead.numbers:
            return unbound
        return unbound._replace(
            reason=f"{unbound.reason}, which does not define it",
            rivals=tuple(self._defined(use.name, self.evidence.cited)),
        )

    def _unexplained(self, use: tree.Name, least: Weight) -> Binding:
        if least > Weight.REFERENCE:
            return Binding()
        cited = self.evidence.cited
        missing = self._missing(cited)
        if missing and len(missing) == len(cited):
            reason = "the RFCs that it may come from are not at hand"
            return Binding(None, reason, missing=missing, needs_missing=True)
        if rivals := self._defined(use.name, cited):
            return Binding(None, "nothing says where it comes from", rivals=(*rivals,))
        if missing:
            reason = f"no cited RFC at hand defines it (--fetch would get {len(missing)} more)"
            return Binding(None, reason)
        return Binding(None, "no cited RFC defines it")

    def _missing(self, numbers: Iterable[int]) -> tuple[int, ...]:
        return tuple(n for n in numbers if not self.rules.is_at_hand(n))


def _binding(kind: EvidenceKind, lead: Lead) -> Binding:
    reason = kind.reason.format(subject=lead.subject, rfcs=rfcs(lead.numbers))
    return Binding(None, reason, lead.line, is_modified=lead.is_modified)


def _despite(chosen: Binding, false: Binding | None) -> Binding:
    if not false:
        return chosen
    reason = f"{chosen.reason}, though at line {false.line} {false.reason}"
    return chosen._replace(reason=reason)
