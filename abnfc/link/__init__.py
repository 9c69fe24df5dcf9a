"""From what a user names to a checked grammar, or to every reason why not."""

from collections.abc import Iterator, Sequence

from abnfc.diagnostics import Diagnostic, GrammarError, Span, error
from abnfc.link.checked_grammar import CheckedGrammar
from abnfc.link.extensions import Extensions, override
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.linker import Linker
from abnfc.link.loader import Loader, Named
from abnfc.link.namespace import Namespace
from abnfc.link.resolver import Resolver
from abnfc.link.two_definitions import add_together
from abnfc.options import Options
from abnfc.rfcs.provenance import Document

__all__ = ["CheckedGrammar", "Options", "check_files", "check_text", "read_files"]


def check_files(
    paths: Sequence[str],
    options: Options,
    *,
    every_fault: bool = False,
    allow_empty: bool = False,
    may_be_faulty: bool = False,
    with_extended: bool = False,
) -> CheckedGrammar:
    """Read and link the files as one grammar, with one namespace.

    With start rules, only the faults that they reach are errors, unless `every_fault`.
    With `may_be_faulty`, errors in rules are not raised but left in `faults`.
    With `with_extended` and no start rules, a grammar that extends a rule of another RFC
    also gets every rule of that RFC which uses the extended one.
    """
    if not paths:
        raise TypeError("name at least one grammar")
    loader = Loader(options, paths)
    named = _with_sections([loader.find(path) for path in paths], options.sections)
    checked = _check(named, loader, every_fault, allow_empty, with_extended)
    return checked if may_be_faulty else _sound(checked)


def read_files(
    paths: Sequence[str], options: Options, *, allow_empty: bool = False
) -> list[GrammarFile]:
    """Read the grammars and their overrides without linking them."""
    loader, space = Loader(options, paths), Namespace()
    named = _with_sections([loader.find(path) for path in paths], options.sections)
    named += map(loader.find, options.overrides)
    return [loader.read(each, space, may_be_empty=allow_empty) for each in named]


def check_text(text: str, options: Options) -> CheckedGrammar:
    named = Named(Document("<grammar>", text), options.sections)
    return _sound(_check([named], Loader(options, []), with_extended=True))


def _with_sections(named: list[Named], common: tuple[str, ...]) -> list[Named]:
    """Merge repeated documents. `--section` applies to those named without a `#`."""
    wanted: dict[Document, list[tuple[str, ...]]] = {}
    for document, sections in named:
        wanted.setdefault(document, []).append(sections or common)
    return [
        Named(document, sum(parts, ()) if all(parts) else ())
        for document, parts in wanted.items()
    ]


def _check(
    named: list[Named],
    loader: Loader,
    every_fault: bool = False,
    allow_empty: bool = False,
    with_extended: bool = False,
) -> CheckedGrammar:
    options, main = loader.options, Namespace()
    own = [loader.read(each, main, may_be_empty=allow_empty) for each in named]
    found = [*_misplaced_sections(named, own, options), *add_together(own)]
    imports = _import(main, own, loader)
    resolver = Resolver(main, loader)
    mends = [loader.read(loader.find(path), main) for path in options.overrides]
    for reading in mends:
        override(reading, resolver)
    extensions = Extensions(resolver)
    extensions.apply(own + mends)
    linker = _linked(extensions, own[0].source.file, every_fault)
    if with_extended and not options.start:
        linker.link_extended()
    found += [each for reading in own + mends for each in reading.diagnostics]
    # The user cannot act on an imported grammar's warnings, so only errors count.
    found += [d for r in imports for d in r.diagnostics if d.severity == "error"]
    found += [*linker.report.diagnostics, *_idle_options(linker, own)]
    given = [*own, *imports, *mends]
    return CheckedGrammar(linker.grammar(), main, linker, given, found, every_fault)


def _sound(checked: CheckedGrammar) -> CheckedGrammar:
    if checked.faults:
        raise GrammarError(checked.faults)
    return checked


def _misplaced_sections(
    named: list[Named], own: list[GrammarFile], options: Options
) -> Iterator[Diagnostic]:
    message = "needs a document, and this is a plain grammar"
    if options.sections and not any(each.source.is_document for each in own):
        yield error(Span(own[0].source.file), f"--section {message}")
    for (_, sections), reading in zip(named, own, strict=True):
        if sections not in ((), options.sections) and not reading.source.is_document:
            yield error(Span(reading.source.file), f"#{sections[0]} {message}")


def _import(
    main: Namespace, own: list[GrammarFile], loader: Loader
) -> list[GrammarFile]:
    imports = list(dict.fromkeys(map(loader.imported, loader.options.imports)))
    given = [reading.space for reading in imports]
    standards = [space for reading in own for space in loader.standards(reading)]
    main.imports = list(dict.fromkeys([*given, *standards]))
    for reading in imports:
        # An imported file borrows from the other imports. An RFC borrows from those that
        # it cites, and a profile from those that it names.
        if not (reading.document.filed_as or reading.is_profile):
            reading.space.imports = [s for s in given if s is not reading.space]
    return imports


def _linked(extensions: Extensions, file: str, every_fault: bool) -> Linker:
    linker = Linker(extensions)
    linker.link_start(file)
    reached = set(linker.rules)
    if every_fault or not linker.options.start:
        linker.link_rest()
        linker.constraints.check(linker.rules, knows_callers=True)
    elif linker.loader.is_following:  # the other rules could need more RFCs
        linker.constraints.check(reached, knows_callers=False)
    else:
        linker.link_rest_for_warnings()
        linker.constraints.check(reached, knows_callers=True)
    return linker


def _idle_options(linker: Linker, own: list[GrammarFile]) -> Iterator[Diagnostic]:
    """Report a --bind or an --errata that has no effect, which is probably a mistake."""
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
