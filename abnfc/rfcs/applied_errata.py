"""Apply the errata that are asked for, and tell which others would change the rules."""

from collections.abc import Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING

from abnfc.diagnostics import Diagnostic, GrammarError, Span, refusal, warning
from abnfc.rfcs.library import ERRATA, Library
from abnfc.rfcs.provenance import Document
from abnfc.syntax.tree import Definition

if TYPE_CHECKING:
    from abnfc.rfcs.errata import Erratum
    from abnfc.rfcs.erratum_effects import Correction

VERIFIED = "verified"


class Corrector:
    def __init__(self, library: Library, wanted: Sequence[str]) -> None:
        self.library = library
        self.applies_verified = any(each.lower() == VERIFIED for each in wanted)
        self.ids = [e.lstrip("0") for e in wanted if e.lower() != VERIFIED]
        self.path = ""
        self.warnings: list[Diagnostic] = []

    @cached_property
    def errata(self) -> "list[Erratum]":
        """All known errata. A missing list is an error only if an erratum is wanted."""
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
        """The errata that the user has named by their numbers."""
        return [each for each in self.errata if each.id in self.ids] if self.ids else []

    def corrected(
        self, rfc: int | None, definitions: list[Definition]
    ) -> tuple[list[Definition], list[Document]]:
        """An RFC's rules with the wanted errata, and those errata that changed them."""
        if not (self.ids or self.applies_verified):
            return definitions, []
        from abnfc.rfcs.erratum_effects import corrected

        applied = []
        for each in self._of(rfc):
            is_wanted = (
                each.id in self.ids or self.applies_verified and each.is_verified
            )
            if is_wanted and (correction := corrected(definitions, each)):
                definitions = correction.definitions
                applied.append(Document(self.path, each.corrected, title=each.title))
        return definitions, applied

    def not_applied(
        self,
        rfc: int | None,
        definitions: list[Definition],
        applied: Sequence[Document],
        names: Set[str],
    ) -> "list[Correction]":
        """The verified errata that are not applied, and would change one of `names`."""
        from abnfc.rfcs.erratum_effects import corrected

        try:
            errata = [] if self.warnings else self._of(rfc)
        except GrammarError as failure:  # the grammar is no worse for an unusable list
            why = failure.diagnostics[0]
            message = f"the errata were not checked: {why.message}"
            self.warnings.append(warning(Span(why.file), message, code="errata"))
            return []
        done = {each.title for each in applied}
        verified = (e for e in errata if e.is_verified and e.title not in done)
        found = (corrected(definitions, each) for each in verified)
        return [c for c in found if c and not names.isdisjoint(map(str.lower, c.names))]

    def _of(self, rfc: int | None) -> "list[Erratum]":
        errata = [each for each in self.errata if each.rfc == rfc]
        return sorted(errata, key=lambda each: (len(each.id), each.id))


def _lacking(ids: list[str], errata: "list[Erratum]") -> list[str]:
    known = {each.id for each in errata}
    return [each for each in ids if each not in known]
