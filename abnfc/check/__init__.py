"""From what a user names to a checked grammar, or to every reason why not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from abnfc.check.analysis import reachable, reaching_unknowns
from abnfc.check.combining import Extensions, override, together
from abnfc.check.corrections import Correction
from abnfc.check.linking import Linker, Origin
from abnfc.check.loading import Loader, Named
from abnfc.check.model import Grammar, Rule
from abnfc.check.namespace import Namespace
from abnfc.check.reading import Reading
from abnfc.check.resolving import Resolver
from abnfc.diagnostics import Diagnostic, GrammarError, Span, error, in_order, warning
from abnfc.options import Options
from abnfc.rfcs.provenance import Document
from abnfc.syntax.reading import file_text

__all__ = ["Checked", "Options", "check_files", "check_text", "read_files"]

# Of a published RFC's warnings, those that bear on the answers. `check` shows all.
_PRESSING = {"errata", "missing-rfc", "redefined", "two-definitions", "undefined"}


@dataclass(frozen=True)
class Checked:
    grammar: Grammar
    main: Namespace
    _linker: Linker
    _given: list[Reading]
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
        return in_order([*errors, *doubts, *_errata_notes(self._linker)])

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

    @property
    def unknowns_sentence(self) -> str:
        """How many of the rules that are kept depend on an unknown; "" if none does."""
        count = len(reaching_unknowns(self.narrowed))
        verb = "depends" if count == 1 else "depend"
        total = len(self.narrowed.rules)
        return f"{count} of {total} rules {verb} on an unknown" if count else ""

    @cached_property
    def documents(self) -> tuple[Document, ...]:
        """Those that were named or gave a rule, with their includes and errata."""
        documents = []
        for reading in dict.fromkeys([*self._given, *self._linker.used]):
            included = [Document(p, file_text(p)) for p in reading.source.included]
            documents += [reading.document, *included, *reading.applied]
        return tuple(dict.fromkeys(documents))

    @property
    def inputs(self) -> list[str]:
        """Every file that was read and every folder that was searched."""
        return list(dict.fromkeys(self._linker.loader.inputs()))

    @property
    def unread(self) -> list[Diagnostic]:
        """The warnings of includes and RFCs that the answers need, and do without."""
        return [d for d in self._found if d.code in ("not-included", "missing-rfc")]

    not_included = unread

    @property
    def origins(self) -> list[Origin]:
        return list(self._linker.origins.values())

    @cached_property
    def errata(self) -> list[Correction]:
        """The verified errata that are not applied and would change a rule."""
        return [each for _, found in _errata(self._linker) for each in found]

    @cached_property
    def warnings(self) -> tuple[Diagnostic, ...]:
        from abnfc.check.lint import lint

        entries = {
            k: e for k, e in self.main.entries.items() if k in self.grammar.rules
        }
        typed, loader = self._linker.options.start, self._linker.loader
        linked = Namespace(entries=entries, imports=self.main.imports)
        linted = lint(linked, self.grammar, self.start, typed, self.narrowed)
        return in_order(
            each
            for each in [*self._found, *linted, *_errata_notes(self._linker)]
            if self._every_fault
            or each.code in _PRESSING
            or not loader.reading_at(Span(each.file)).is_published
        )


def check_files(
    paths: Sequence[str],
    options: Options,
    *,
    every_fault: bool = False,
    allow_empty: bool = False,
    may_be_faulty: bool = False,
) -> Checked:
    """Files given together are one namespace.

    With start rules, only the faults that they reach are errors, unless `every_fault`.
    With `may_be_faulty`, errors in rules are not raised but left in `Checked.faults`.
    """
    if not paths:
        raise TypeError("name at least one grammar")
    loader = Loader(options, paths)
    named = _with_sections([loader.find(path) for path in paths], options.sections)
    checked = _check(named, loader, every_fault, allow_empty)
    return checked if may_be_faulty else _sound(checked)


def read_files(paths: Sequence[str], options: Options) -> list[Reading]:
    """The grammars and their overrides, each by itself."""
    loader, space = Loader(options, paths), Namespace()
    named = _with_sections([loader.find(path) for path in paths], options.sections)
    named += map(loader.find, options.overrides)
    return [loader.read(each, space) for each in named]


def check_text(text: str, options: Options) -> Checked:
    named = Named(Document("<grammar>", text), options.sections)
    return _sound(_check([named], Loader(options, []), False, False))


def _with_sections(named: list[Named], common: tuple[str, ...]) -> list[Named]:
    """Each document once. `--section` is for those that have no section of their own."""
    wanted: dict[Document, list[tuple[str, ...]]] = {}
    for document, sections in named:
        wanted.setdefault(document, []).append(sections or common)
    return [
        Named(document, sum(parts, ()) if all(parts) else ())
        for document, parts in wanted.items()
    ]


def _check(
    named: list[Named], loader: Loader, every_fault: bool, allow_empty: bool
) -> Checked:
    options, main = loader.options, Namespace()
    own = [loader.read(each, main, may_be_empty=allow_empty) for each in named]
    found = [*_misplaced_sections(named, own, options), *together(main, own)]
    imports = _import(main, own, loader)
    resolver = Resolver(main, loader)
    mends = [loader.read(loader.find(path), main) for path in options.overrides]
    for reading in mends:
        override(reading, resolver)
    extensions = Extensions(resolver)
    extensions.apply(own + mends)
    linker = _linked(extensions, own[0].source.file, every_fault)
    found += [each for reading in own + mends for each in reading.diagnostics]
    # An import's warnings are its own author's business.
    found += [d for r in imports for d in r.diagnostics if d.severity == "error"]
    found += [*linker.diagnostics, *_idle_options(linker, own)]
    given = [*own, *imports, *mends]
    return Checked(linker.grammar(), main, linker, given, found, every_fault)


def _sound(checked: Checked) -> Checked:
    if checked.faults:
        raise GrammarError(checked.faults)
    return checked


def _misplaced_sections(
    named: list[Named], own: list[Reading], options: Options
) -> Iterator[Diagnostic]:
    message = "needs a document, and this is a plain grammar"
    if options.sections and not any(each.source.is_document for each in own):
        yield error(Span(own[0].source.file), f"--section {message}")
    for (_, sections), reading in zip(named, own, strict=True):
        if sections not in ((), options.sections) and not reading.source.is_document:
            yield error(Span(reading.source.file), f"#{sections[0]} {message}")


def _import(main: Namespace, own: list[Reading], loader: Loader) -> list[Reading]:
    imports = list(dict.fromkeys(map(loader.imported, loader.options.imports)))
    given = [reading.space for reading in imports]
    standards = [space for reading in own for space in loader.standards(reading)]
    main.imports = list(dict.fromkeys([*given, *standards]))
    for reading in imports:
        # What a file borrows, the other imports supply. An RFC has its citations.
        if not reading.document.filed_as:
            reading.space.imports = [s for s in given if s is not reading.space]
    return imports


def _linked(extensions: Extensions, file: str, every_fault: bool) -> Linker:
    linker = Linker(extensions)
    linker.link_start(file)
    if every_fault or not linker.options.start:
        linker.link_rest()
    elif not linker.loader.is_following:  # else the rest could need more RFCs
        reached = len(linker.diagnostics)
        linker.link_rest()
        rest = linker.diagnostics[reached:]
        linker.diagnostics[reached:] = [d for d in rest if d.severity == "warning"]
    return linker


def _idle_options(linker: Linker, own: list[Reading]) -> Iterator[Diagnostic]:
    """A --bind or an --errata that does nothing is probably a slip."""
    resolver, loader = linker.resolver, linker.loader
    is_narrowed = bool(linker.options.start)  # so it may be meant for other rules
    for name in resolver.bound.keys() - resolver.used_binds:
        if not is_narrowed and not any(name in r.uses for r in loader.readings):
            yield error(Span("--bind"), f"the grammar does not use the name {name}")
    applied = {each.title for reading in loader.readings for each in reading.applied}
    for erratum in loader.corrector.asked_for():
        readings = [r for r in loader.readings if r.number == erratum.rfc]
        span = Span(f"--errata {erratum.id}")
        if erratum.title in applied or any(r.document.is_bundled for r in readings):
            continue
        if readings and not any(r.read_whole for r in readings):
            cure = "if it should, write the rule into a file for --override"
            yield error(span, f"it changes no rule of rfc{erratum.rfc}; {cure}")
        elif not readings and not (is_narrowed and loader.is_following):
            yield error(span, f"it is for rfc{erratum.rfc}, which is not used here")


def _errata(linker: Linker) -> Iterator[tuple[Reading, list[Correction]]]:
    for reading, names in linker.used.items():
        if reading.is_published:
            pending = linker.loader.corrector.pending(reading)
            found = [c for c in pending if names.intersection(map(str.lower, c.names))]
            if found:
                yield reading, found


def _errata_notes(linker: Linker) -> Iterator[Diagnostic]:
    with suppress(GrammarError):  # the grammar is no worse for an unusable list
        for reading, found in _errata(linker):
            listed = ", ".join(f"{c.erratum.id} ({', '.join(c.names)})" for c in found)
            message = f"verified errata would change its rules: {listed}; apply one with --errata ID"
            yield warning(Span(reading.source.file), message, code="errata")
