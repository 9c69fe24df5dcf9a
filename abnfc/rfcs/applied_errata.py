"""Apply the errata that are asked for, and tell which others would change the rules."""

from collections.abc import Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING

from abnfc.diagnostics import Diagnostic, GrammarError, Span, refusal, warning
from abnfc.link.grammar_file import GrammarFile
from abnfc.rfcs.library import ERRATA, Library
from abnfc.rfcs.provenance import Document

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

    def correct(self, reading: GrammarFile) -> None:
        if not (self.ids or self.applies_verified):
            return
        from abnfc.rfcs.erratum_effects import corrected

        for erratum in self._of(reading):
            is_wanted = self.applies_verified and erratum.is_verified
            if not is_wanted and erratum.id not in self.ids:
                continue
            if correction := corrected(reading.definitions, erratum):
                reading.definitions = correction.definitions
                text, title = erratum.corrected, erratum.title
                reading.applied.append(Document(self.path, text, title=title))

    def pending(self, reading: GrammarFile, names: Set[str]) -> "list[Correction]":
        """The verified errata that would change its rules of these names."""
        from abnfc.rfcs.erratum_effects import corrected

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

    def _of(self, reading: GrammarFile) -> "list[Erratum]":
        errata = [each for each in self.errata if each.rfc == reading.number]
        return sorted(errata, key=lambda each: (len(each.id), each.id))


def _lacking(ids: list[str], errata: "list[Erratum]") -> list[str]:
    known = {each.id for each in errata}
    return [each for each in ids if each not in known]
