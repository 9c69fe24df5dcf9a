"""How grammars change one another: overridden, extended or updated."""

from collections.abc import Iterator

from abnfc.grammar.core_rules import CORE
from abnfc.infer.prose_references import placeholder
from abnfc.link import two_definitions
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Entry
from abnfc.link.resolver import Resolution, Resolver
from abnfc.syntax import tree


def override(reading: GrammarFile, resolver: Resolver) -> None:
    """Apply an override file. Each rule replaces an own or a borrowed one, or is added."""
    main = resolver.main
    definitions = [each for each in reading.definitions if not _erases(each, resolver)]
    replaced = {each.name.lower() for each in definitions if not each.incremental}
    borrowed = replaced - main.entries.keys()
    for key in replaced - borrowed:
        main.entries[key].definitions.clear()
    main.add(definitions)
    resolver.overrides |= {
        key: main.entries[key] for key in borrowed if main.entries[key].is_defined
    }


def _erases(definition: tree.Definition, resolver: Resolver) -> bool:
    """Whether it is a placeholder for a rule that the grammar already has."""
    own = resolver.main.entries.get(definition.name.lower())
    if not own or not own.is_defined or not placeholder(definition):
        return False
    found = resolver.alias(Entry(resolver.main, [definition]))
    return not found or found.entry is own or not (found.is_found or found.rivals)


class Extensions:
    """Makes an extended RFC's own rules use what the grammar adds to them or changes."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.loader = resolver, resolver.loader
        self.extended: list[GrammarFile] = []
        # The grammar's own files, and the RFCs that they extend.
        self.active: list[GrammarFile] = []
        self.redefined: dict[Entry, Resolution] = {}  # keyed by the replaced rule

    def apply(self, own: list[GrammarFile]) -> None:
        self.active = list(own)
        for reading in self.loader.readings:
            self._settle(reading)
        self.loader.on_load.append(self._settle)
        for reading in self.active:  # which grows, as a base may extend another RFC
            for entry in self._extending(reading):
                self._extend(entry)
        for reading in list(self.loader.readings):
            self._loaded(reading)
        self.loader.on_load.append(self._loaded)

    def affected(self) -> Iterator[Entry]:
        """The rules of the extended RFCs that an extension changes, or changes a part of."""
        for reading in self.extended:
            entries, users = reading.space.entries, dict[str, list[str]]()
            for each in reading.definitions:
                for name in tree.names_in(each):
                    users.setdefault(name.lower(), []).append(each.name.lower())
            keys = [key for key, e in entries.items() if e.replacement or e.extends]
            for key in keys:  # which grows
                keys += [k for k in dict.fromkeys(users.pop(key, ())) if k not in keys]
            yield from (entry for key, entry in entries.items() if key in keys)

    def _extending(self, reading: GrammarFile) -> list[Entry]:
        keys = dict.fromkeys(
            d.name.lower() for d in reading.definitions if d.incremental
        )
        entries = (reading.space.entries.get(key) for key in keys)
        return [e for e in entries if e and e.increments and not e.extends]

    def base(self, entry: Entry) -> Entry | None:
        """The rule of another grammar that an entry's `=/` adds to."""
        if entry.bases:
            found = self.resolver.alias(entry)
        else:
            use = tree.Name(entry.head.span, entry.head.name)
            found = self.resolver.foreign(use, entry.home)
        return self.resolver.original(found.entry) if found and found.entry else None

    def _extend(self, entry: Entry) -> None:
        if not self.loader.is_following or not (base := self.base(entry)):
            return
        reading = self.loader.reading_at(base.head.span)
        extending = self.loader.reading_at(entry.head.span)
        if not (reading.binds_by_citations or extending.follow):
            return
        if base.current is entry.current:
            return
        if reading not in self.extended:
            self.extended.append(reading)
        # Apply the base's own extensions first, so that this one includes them.
        self._activate(reading)
        if base.current is not entry.current:
            entry.extends = base.current
            base.replace_by(entry)

    def _activate(self, reading: GrammarFile) -> None:
        if reading not in self.active:
            self.active.append(reading)
            for each in self._extending(reading):
                self._extend(each)

    def _settle(self, reading: GrammarFile) -> None:
        if reading.is_published:
            by_user = self.resolver.overrides.keys() | self.resolver.bound.keys()
            two_definitions.settle_within(reading, by_user)

    def _loaded(self, reading: GrammarFile) -> None:
        for key, entry in reading.space.entries.items():
            if key in self.resolver.overrides and reading.space.origin:
                entry.replace_by(self.resolver.overrides[key])
        self.redefine(reading, is_extended=reading in self.extended)

    def redefine(self, base: GrammarFile, *, is_extended: bool) -> None:
        for reading in self.active:
            if reading.follow and reading.space is not base.space:
                is_updated = base.number in reading.document.updates
                is_rest = reading.document is base.document
                if is_rest or is_updated or is_extended:
                    self._redefine(reading, base, is_updated, is_rest)

    def _redefine(
        self, reading: GrammarFile, base: GrammarFile, is_updated: bool, is_rest: bool
    ) -> None:
        is_later = two_definitions.is_later(reading, base)
        for key, new in reading.space.entries.items():
            old = base.space.entries.get(key)
            if key in CORE and not new.bases and not old and is_later:
                base.space.entries[key] = new
            elif old and new.is_defined and not old.replacement:
                if is_rest:
                    old.replace_by(new)
                elif (
                    is_later
                    and not self.resolver.alias(new)
                    and two_definitions.is_new_edition(old, new, is_updated)
                ):
                    old.replace_by(new)
                    verb = "updates" if is_updated else "extends"
                    reason = f"the document {verb} {base.label} and defines it anew"
                    self.redefined[old] = Resolution(new, reason=reason)
