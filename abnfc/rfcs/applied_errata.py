"""The RFC Editor's errata: apply those that are asked for, and point out the others."""

import gzip
import json
from collections.abc import Sequence, Set
from functools import cached_property

from abnfc.diagnostics import Diagnostic, GrammarError, Span, refusal, warning
from abnfc.rfcs import MAX_ERRATA_SIZE
from abnfc.rfcs.erratum_effects import Correction, Erratum, corrected
from abnfc.rfcs.library import ERRATA, Library, number_of
from abnfc.rfcs.provenance import Document
from abnfc.syntax.tree import Definition

VERIFIED = "verified"


class Corrector:
    def __init__(self, library: Library, wanted: Sequence[str]) -> None:
        self.library = library
        self.applies_verified = any(each.lower() == VERIFIED for each in wanted)
        self.ids = [e.lstrip("0") for e in wanted if e.lower() != VERIFIED]
        self.path = ""
        self.warnings: list[Diagnostic] = []

    @cached_property
    def errata(self) -> list[Erratum]:
        """All known errata. A missing list is an error only if an erratum is wanted."""
        if odd := [each for each in self.ids if not each.isdigit()]:
            message = f"{odd[0]!r} is neither an erratum's number nor '{VERIFIED}'"
            raise refusal(Span("--errata"), message)
        self.path = self.library.errata() or ""
        if not self.path and (self.ids or self.applies_verified):
            raise refusal(Span(ERRATA), f"it is not at hand: {self.library.cure()}")
        found = _read(self.path) if self.path else []
        if _lacking(self.ids, found) and (path := self.library.errata(afresh=True)):
            self.path, found = path, _read(path)
        if lacking := _lacking(self.ids, found):
            raise refusal(Span(self.path), f"there is no erratum {lacking[0]} in it")
        return found

    def asked_for(self) -> list[Erratum]:
        """The errata that the user has named by their numbers."""
        return [each for each in self.errata if each.id in self.ids] if self.ids else []

    def corrected(
        self, rfc: int | None, definitions: list[Definition]
    ) -> tuple[list[Definition], list[Document]]:
        """An RFC's rules with the wanted errata, and those errata that changed them."""
        if not (self.ids or self.applies_verified):
            return definitions, []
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
    ) -> list[Correction]:
        """The verified errata that are not applied, and would change one of `names`."""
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

    def _of(self, rfc: int | None) -> list[Erratum]:
        errata = [each for each in self.errata if each.rfc == rfc]
        return sorted(errata, key=lambda each: (len(each.id), each.id))


def _read(path: str) -> list[Erratum]:
    try:
        with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
            data = file.read(MAX_ERRATA_SIZE + 1)
        if len(data) > MAX_ERRATA_SIZE:
            limit = MAX_ERRATA_SIZE >> 20
            raise refusal(Span(path), f"too large: the limit is {limit} MB")
        return [
            Erratum(
                str(each["errata_id"]),
                number_of(each["doc-id"]) or 0,
                str(each["errata_status_code"]),
                str(each.get("orig_text") or ""),
                str(each.get("correct_text") or ""),
            )
            for each in json.loads(data)
        ]
    except OSError as failure:
        message = f"cannot read it: {failure.strerror or failure}"
    except (ValueError, KeyError, TypeError, EOFError, RecursionError):
        message = "this is not the RFC Editor's list of errata"
    raise refusal(Span(path), message)


def _lacking(ids: list[str], errata: list[Erratum]) -> list[str]:
    known = {each.id for each in errata}
    return [each for each in ids if each not in known]
