"""Apply errata to an RFC's rules, and tell which ones would change them."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from abnfc.check.namespace import restates
from abnfc.check.reading import Reading
from abnfc.diagnostics import Diagnostic, GrammarError, Span, refusal, warning
from abnfc.rfcs.library import ERRATA, Library
from abnfc.rfcs.provenance import Document
from abnfc.syntax import printer, tree

if TYPE_CHECKING:
    from abnfc.rfcs.errata import Erratum

VERIFIED = "verified"
_TOKEN = re.compile(r'"[^"\n]*"|<[^<>]*>|;.*|=/|[\w%.*#-]+|\S')


class Correction(NamedTuple):
    erratum: "Erratum"
    definitions: list[tree.Definition]  # all of the RFC's, corrected
    names: list[str]  # of those that changed


class Corrector:
    def __init__(self, library: Library, wanted: Sequence[str]) -> None:
        self.library = library
        self.applies_verified = any(each.lower() == VERIFIED for each in wanted)
        self.ids = [e.lstrip("0") for e in wanted if e.lower() != VERIFIED]
        self.path = ""
        self.warnings: list[Diagnostic] = []

    @cached_property
    def errata(self) -> "list[Erratum]":
        """All that are known; none if there is no list and none is asked for."""
        from abnfc.rfcs import errata

        if odd := [each for each in self.ids if not each.isdigit()]:
            message = f"{odd[0]!r} is neither an erratum's number nor '{VERIFIED}'"
            raise refusal(Span("--errata"), message)
        self.path = self.library.errata() or ""
        if not self.path and (self.ids or self.applies_verified):
            raise refusal(Span(ERRATA), f"it is not at hand: {self.library.cure()}")
        found = errata.read(self.path) if self.path else []
        if _lacking(self.ids, found) and (path := self.library.errata(afresh=True)):
            self.path, found = path, errata.read(path)
        if lacking := _lacking(self.ids, found):
            raise refusal(Span(self.path), f"there is no erratum {lacking[0]} in it")
        return found

    def asked_for(self) -> "list[Erratum]":
        """Those that are named by their numbers."""
        return [each for each in self.errata if each.id in self.ids] if self.ids else []

    def correct(self, reading: Reading) -> None:
        if not (self.ids or self.applies_verified):
            return
        for erratum in self._of(reading):
            is_wanted = self.applies_verified and erratum.is_verified
            if not is_wanted and erratum.id not in self.ids:
                continue
            if correction := corrected(reading.definitions, erratum):
                reading.definitions = correction.definitions
                text, title = erratum.corrected, erratum.title
                reading.applied.append(Document(self.path, text, title=title))

    def pending(self, reading: Reading, names: Set[str]) -> list[Correction]:
        """The verified errata that would change its rules of these names."""
        try:
            errata = [] if self.warnings else self._of(reading)
        except GrammarError as failure:  # the grammar is no worse for an unusable list
            why = failure.diagnostics[0]
            message = f"the errata were not checked: {why.message}"
            self.warnings.append(warning(Span(why.file), message, code="errata"))
            return []
        done = {each.title for each in reading.applied}
        verified = (
            each for each in errata if each.is_verified and each.title not in done
        )
        found = (corrected(reading.definitions, each) for each in verified)
        return [c for c in found if c and not names.isdisjoint(map(str.lower, c.names))]

    def _of(self, reading: Reading) -> "list[Erratum]":
        errata = [each for each in self.errata if each.rfc == reading.number]
        return sorted(errata, key=lambda each: (len(each.id), each.id))


def _lacking(ids: list[str], errata: "list[Erratum]") -> list[str]:
    known = {each.id for each in errata}
    return [each for each in ids if each not in known]


def corrected(
    definitions: list[tree.Definition], erratum: "Erratum"
) -> Correction | None:
    """None if the erratum changes no rule."""
    from abnfc.rfcs.errata import rules_in

    quoted = rules_in(erratum.title, erratum.original)
    offered = [d for d in rules_in(erratum.title, erratum.corrected) if not d.errors]
    result = _patched(definitions, erratum)
    if result is None:
        result = list(definitions)
        for new in offered:
            _replace(result, new, [old for old in quoted if _is_named(old, new.name)])
        _add_what_is_used(result, offered)
    before = set(map(id, definitions))
    changed = [each.name for each in result if id(each) not in before]
    return Correction(erratum, result, [*dict.fromkeys(changed)]) if changed else None


def _is_named(definition: tree.Definition, name: str) -> bool:
    return definition.name.lower() == name.lower()


def _is_same(first: tree.Definition, other: tree.Definition) -> bool:
    return first.incremental == other.incremental and restates(first, other)


def _replace(
    definitions: list[tree.Definition],
    new: tree.Definition,
    quoted: list[tree.Definition],
) -> None:
    namesakes = [each for each in definitions if _is_named(each, new.name)]
    if any(_is_same(each, new) for each in quoted):
        return  # it is only quoted, for context
    meant = [each for each in namesakes if any(_is_same(each, old) for old in quoted)]
    if not meant:
        meant = [each for each in namesakes if each.incremental == new.incremental]
        # Where the erratum quotes only a part of a rule, it corrects only that part.
        if quoted and meant and 0 < _size(quoted[0]) < _size(meant[0]) - 1:
            return
    for index, each in enumerate(definitions):
        if any(each is old for old in meant) and not _is_same(each, new):
            definitions[index] = new


def _size(definition: tree.Definition) -> int:
    return sum(1 for branch in definition.branches for _ in tree.walk(branch))


def _add_what_is_used(
    definitions: list[tree.Definition], offered: list[tree.Definition]
) -> None:
    defined = {each.name.lower() for each in definitions}
    new = {each.name.lower(): each for each in offered}
    for each in definitions:  # which grows
        for node in (node for branch in each.branches for node in tree.walk(branch)):
            key = node.name.lower() if isinstance(node, tree.Name) else ""
            if key in new and key not in defined:
                defined.add(key)
                definitions.append(new[key])


def _patched(
    definitions: list[tree.Definition], erratum: "Erratum"
) -> list[tree.Definition] | None:
    """For an erratum that quotes a part of one rule: that part, replaced."""
    from abnfc.rfcs.errata import rules_in

    old, new = _tokens(erratum.original), _tokens(erratum.corrected)
    if len(old) < 3 or not new or len({"=", "=/"}.intersection(new[2:])):
        return None
    part, patched = _joined(old).lower(), {}
    for index, each in enumerate(definitions):
        text = _joined(
            _tokens(printer.rule(each.name, each.branches, each.incremental))
        )
        if text.lower().count(part) == 1 and len(part) < len(text):
            at = text.lower().index(part)
            text = text[:at] + _joined(new) + text[at + len(part) :]
            match rules_in(erratum.title, text):
                case [rule] if not rule.errors and not _is_same(rule, each):
                    patched[index] = replace(rule, rewritten=True)
    if len({rule.name.lower() for rule in patched.values()}) != 1:
        return None
    return [patched.get(index, each) for index, each in enumerate(definitions)]


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith(";")]


def _joined(tokens: list[str]) -> str:
    """With a space on each side of each token, but for a count before its element."""
    spaced = (t if re.fullmatch(r"[\d*#]+", t) else f"{t} " for t in tokens)
    return " " + "".join(spaced)
