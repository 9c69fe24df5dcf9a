"""Find a start rule that the grammar does not define itself."""

from collections.abc import Iterator

from abnfc.diagnostics import Span, refusal
from abnfc.infer.name_binder import rfcs
from abnfc.link.extensions import Extensions
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Entry, Namespace
from abnfc.link.undefined_hints import near
from abnfc.rfcs.library import number_of
from abnfc.syntax import tree


def borrowed_start(name: str, span: Span, extensions: Extensions) -> Entry:
    resolver, loader = extensions.resolver, extensions.loader
    origin, _, key = name.lower().rpartition(".")
    if name.startswith("."):
        raise refusal(span, f"no rule is named {name}")
    if not origin and (bound := resolver.by_bind(key)) and bound.entry:
        return bound.entry
    for spaces in _places(origin, key, extensions):
        entries = [
            space.entries[key]
            for space in dict.fromkeys(spaces)
            if key in space.entries and origin in ("", space.origin)
        ]
        if loader.is_following:
            entries = [entry for entry in entries if entry.is_defined] or entries
        if len({entry.current for entry in entries}) > 1:
            names = " or ".join(f"{entry.home.origin}.{name}" for entry in entries)
            raise refusal(span, f"several imports define {name}: write {names}")
        if entries:
            extensions.redefine(
                loader.reading_at(entries[0].head.span), is_extended=True
            )
            return entries[0]
    hint = near(name, *resolver.main.imports, resolver.main)
    if missing := _missing(origin, extensions):
        hint += f"; it may be in {rfcs(missing)}: {loader.library.cure()}"
    raise refusal(span, f"no rule is named {name}{hint}")


def _missing(origin: str, extensions: Extensions) -> list[int]:
    """The absent RFCs that could define a start rule: its prefix, or those extended."""
    resolver, loader = extensions.resolver, extensions.loader
    if number := number_of(origin):
        return [number] if loader.is_following and not loader.is_at_hand(number) else []
    heads = (e.head for e in resolver.main.entries.values() if not e.bases)
    bases = (resolver.foreign(tree.Name(h.span, h.name), resolver.main) for h in heads)
    return list(dict.fromkeys(number for base in bases for number in base.missing))


def _places(origin: str, key: str, extensions: Extensions) -> Iterator[list[Namespace]]:
    """The groups of namespaces in which to look for a start rule, the likeliest first."""
    resolver, loader = extensions.resolver, extensions.loader
    own = [r for r in loader.readings if r.space is resolver.main and r.follow]
    yield [reading.whole.space for reading in own]
    yield [reading.space for reading in extensions.extended]
    # It may be a rule that the grammar only borrows through another.
    imported = list(resolver.main.imports)
    for space in imported:
        imported += [each for each in space.imports if each not in imported]
    yield imported
    own = [reading for reading in own if reading.binds_by_citations]
    if own and (number := number_of(origin)):
        yield _spaces([loader.cited(number, key)])
    elif own:
        updated = (number for reading in own for number in reading.document.updates)
        yield _spaces([loader.cited(n) for n in updated if loader.may_define(n, key)])
        borrowed = [resolver.borrowed_by(reading, key) for reading in own]
        yield [entry.home for entry in borrowed if entry]
        yield [
            entry.home for reading in own for entry in _borrowed(reading, extensions)
        ]


def _spaces(readings: list[GrammarFile | None]) -> list[Namespace]:
    return [reading.space for reading in readings if reading]


def _borrowed(reading: GrammarFile, extensions: Extensions) -> Iterator[Entry]:
    resolver = extensions.resolver
    for uses in reading.uses.values():
        if entry := resolver.name(uses[0], reading.space).entry:
            yield resolver.original(entry)
