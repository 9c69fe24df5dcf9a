"""A grammar that has been read and linked, and what there is to say about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from abnfc._showing import some
from abnfc.diagnostics import UNREAD, Diagnostic, GrammarError, Span, in_order, warning
from abnfc.documents.grammar_text import file_text
from abnfc.grammar.analysis import reachable, reaching_unknowns, uses
from abnfc.grammar.core_rules import CORE
from abnfc.grammar.model import Expr, Grammar, Rule
from abnfc.infer.rule_caveats import Caveat, caveats
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.link_report import Origin
from abnfc.link.linker import Linker
from abnfc.link.namespace import Namespace
from abnfc.link.patches import Patch
from abnfc.link.start_rules import borrowed_start
from abnfc.rfcs.provenance import Document
from abnfc.syntax.source import Source

if TYPE_CHECKING:
    from abnfc.rfcs.erratum_effects import Correction

# The warnings about a published RFC that can change answers. Only `check` shows the rest.
_PRESSING = {
    "errata",
    "markup",
    "missing-rfc",
    "not-included",
    "redefined",
    "two-definitions",
    "undefined",
}


@dataclass(frozen=True)
class CheckedGrammar:
    grammar: Grammar
    main: Namespace
    _linker: Linker
    _given: list[GrammarFile]
    _found: list[Diagnostic]
    _every_fault: bool

    @cached_property
    def faults(self) -> tuple[Diagnostic, ...]:
        """The errors, with the warnings that may explain them."""
        errors = [each for each in self._found if each.severity == "error"]
        if not errors:
            return ()
        # What was left out of a document may be why a rule is undefined.
        own = (r for r in self._given if r.space is self.main and not r.is_published)
        doubts = [each for reading in own for each in reading.source.warnings]
        return in_order([*errors, *doubts, *self.errata_notes])

    @cached_property
    def start(self) -> list[Rule]:
        """The rules that the options name; the linker has made sure of each."""
        names = self._linker.options.start
        return [rule for name in names if (rule := self.grammar.find(name))]

    @cached_property
    def narrowed(self) -> Grammar:
        """Only what the start rules reach, if any are named."""
        keys = [rule.key for rule in self.start]
        return reachable(self.grammar, keys) if keys else self.grammar

    @cached_property
    def uses(self) -> dict[str, list[str]]:
        """The rules that each rule names, in its constraints too."""
        operands = self._linker.constraints.operands
        return {
            key: [*uses(rule.body), *operands.get(key, ())]
            for key, rule in self.grammar.rules.items()
        }

    @property
    def exceptions(self) -> dict[str, dict[Expr, str]]:
        """For each rule, the parts of its body that were written as `<A except B>`."""
        return self._linker.constraints.exceptions

    def why_no_rule(self, name: str) -> str:
        """Say why the name could not be a start rule; "" if it could."""
        key = name.lower()
        if not (key in CORE or key in self.main.entries or self.grammar.find(name)):
            try:
                borrowed_start(name, Span(""), self._linker.extensions)
            except GrammarError as failure:
                return failure.diagnostics[0].message
        return ""

    def definitions(self, key: str) -> list[tuple[Source, Span]]:
        """Where a rule is defined or added to."""
        spans = (each.span for each in self._linker.definitions.get(key, ()))
        return [(self._linker.loader.reading_at(span).source, span) for span in spans]

    @property
    def extended_rules(self) -> list[str]:
        """The names of other RFCs' rules that the grammar extends, or that use such a rule."""
        affected = self._linker.extensions.affected()
        keys = dict.fromkeys(entry.head.name.lower() for entry in affected)
        return [key for key in keys if key not in self.main.entries]

    @property
    def unknowns_sentence(self) -> str:
        """How many of the rules that are kept depend on an unknown; "" if none does."""
        open_ended, extras = set(reaching_unknowns(self.narrowed)), self._linker.extras
        clauses = []
        if count := len(open_ended - extras):
            verb = "depends" if count == 1 else "depend"
            total = len(self.narrowed.rules) - len(extras)
            clauses.append(f"{count} of {total} rules {verb} on an unknown")
        if count := len(open_ended & extras):
            clauses.append(
                f"an unknown is reached by {count} of the {len(extras)} rules"
                " that come with the grammar that is extended"
            )
        return "; ".join(clauses)

    @cached_property
    def caveats(self) -> list[Caveat]:
        """The comments that narrow or widen a rule that is kept. A profile has none."""
        kept = {rule.name.lower() for rule in self.narrowed.rules.values()}
        return [
            caveat
            for reading, names in self._linker.used.items()
            if not reading.is_profile and not reading.is_base
            for caveat in caveats(reading, names & kept)
        ]

    @property
    def caveats_sentence(self) -> str:
        """Names the rules that have caveats, leaving out bundled ones; "" if none has."""
        reading_at = self._linker.loader.reading_at
        own = (c for c in self.caveats if not reading_at(c.span).document.is_bundled)
        if not (names := list(dict.fromkeys(caveat.rule for caveat in own))):
            return ""
        return (
            f"a comment may narrow or widen {some(names)}, and the module follows the"
            " ABNF alone; `abnfc origins` shows the comments"
        )

    @cached_property
    def documents(self) -> tuple[Document, ...]:
        """The documents that were named or gave a rule, with includes, errata and patches."""
        documents = []
        for reading in dict.fromkeys([*self._given, *self._linker.used]):
            included = [Document(p, file_text(p)) for p in reading.source.included]
            documents += [reading.document, *included, *reading.applied]
            documents += [reading.patch.document] if reading.patch else []
        return tuple(dict.fromkeys(documents))

    @property
    def sources(self) -> list[Source]:
        """The texts that hold the grammar's own rules."""
        return [each.source for each in self._given if each.space is self.main]

    @property
    def patches(self) -> list[Patch]:
        """The patches of the RFCs that were named or gave a rule."""
        readings = dict.fromkeys([*self._given, *self._linker.used])
        found = {r.number: r.patch for r in readings if r.patch}
        return list(found.values())

    @cached_property
    def inherited(self) -> set[str]:
        """The names, in lower case, that a profile has from its bases, replaced or not."""
        bases = (r for r in self._linker.loader.readings if r.is_base)
        return {each.name.lower() for base in bases for each in base.definitions}

    @property
    def inputs(self) -> list[str]:
        """Every file that was read and every folder that was searched."""
        return list(dict.fromkeys(self._linker.loader.inputs()))

    @property
    def unread(self) -> list[Diagnostic]:
        """The warnings that rules may be missing or misread.

        Unmarked blocks count only if they define a name that the grammar has or uses.
        """
        bears_on_rules = any(
            name in self.main.entries or name in reading.uses
            for reading in self._given
            for name in reading.source.unmarked
        )
        codes = UNREAD if bears_on_rules else UNREAD - {"unmarked"}
        return list(self.shown(each for each in self._found if each.code in codes))

    @property
    def origins(self) -> list[Origin]:
        return list(self._linker.report.origins.values())

    @cached_property
    def errata(self) -> "dict[GrammarFile, list[Correction]]":
        """The verified errata that are not applied and would change a rule in use."""
        corrector = self._linker.loader.corrector
        pending = {
            reading: corrector.not_applied(
                reading.number, reading.definitions, reading.applied, names
            )
            for reading, names in self._linker.used.items()
            if reading.is_published
        }
        return {reading: found for reading, found in pending.items() if found}

    @property
    def errata_notes(self) -> Iterator[Diagnostic]:
        for reading, found in self.errata.items():
            listed = ", ".join(f"{c.erratum.id} ({', '.join(c.names)})" for c in found)
            message = f"verified errata would change its rules: {listed}; apply one with --errata ID"
            yield warning(Span(reading.source.file), message, code="errata")
        yield from self.errata_unchecked

    @property
    def errata_unchecked(self) -> list[Diagnostic]:
        """Why `errata` is empty, if their list could not be read."""
        return self._linker.loader.corrector.warnings

    @property
    def start_as_typed(self) -> tuple[str, ...]:
        return self._linker.options.start

    def warnings_with(self, linted: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """The linker's warnings and `linted`, in order, as far as they should be shown."""
        found = [each for each in self._found if each.severity == "warning"]
        return in_order(self.shown([*found, *linted, *self.errata_notes]))

    def shown(self, warnings: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
        """Leave out the warnings that are ignored, or that the user cannot act on."""
        for each in warnings:
            reading = self._linker.loader.reading_at(Span(each.file))
            if reading.source.ignores(each.code, Span(each.file, each.line)):
                continue
            is_pressing = self._every_fault or each.code in _PRESSING
            if not reading.is_base and (is_pressing or not reading.is_published):
                yield each
