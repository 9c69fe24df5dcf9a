"""What each name and each prose value stands for."""

import re
from typing import NamedTuple

from abnfc.diagnostics import Span, refusal
from abnfc.grammar.core_rules import CORE
from abnfc.infer import prose_meanings
from abnfc.infer.name_binder import Binding, NameBinder
from abnfc.infer.prose_references import Reference, reference
from abnfc.infer.ranked_evidence import Weight
from abnfc.link.cited_rules import CitedRules
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.loader import Loader
from abnfc.link.namespace import Entry, Namespace
from abnfc.rfcs.library import number_of
from abnfc.syntax import printer, tree

_BIND = re.compile(r"([A-Za-z][\w-]*)\s*=\s*(rfc\d+)(?:\.([A-Za-z][\w-]*))?", re.I)
_MAX_HOPS = 8  # from RFC to RFC, for one name


class Resolution(NamedTuple):
    entry: Entry | None = None
    core: str = ""  # the key of a core rule, instead
    reason: str = ""  # the evidence, or why there is no answer; "" for an own rule
    line: int = 0  # of the evidence
    rivals: tuple[Entry, ...] = ()  # rules that could be meant
    missing: tuple[int, ...] = ()  # RFCs that it may come from, and are not at hand
    needs_missing: bool = False  # there is no doubt that one of those has it
    is_modified: bool = False  # the text means the rule "as modified by" another RFC
    is_imported: bool = False  # the entry or the rivals come from --import

    @property
    def is_found(self) -> bool:
        return bool(self.entry or self.core)


class Resolver:
    """Finds the rule that a name means. It reports nothing; `LinkReport` does that."""

    def __init__(self, main: Namespace, loader: Loader) -> None:
        self.main, self.loader = main, loader
        self.overrides: dict[str, Entry] = {}
        self.bound = dict(map(self._bound, loader.options.bind))
        self.used_binds: set[str] = set()
        self._binders: dict[GrammarFile, tuple[NameBinder, CitedRules]] = {}
        self._choices: dict[tuple[GrammarFile, str, int], Resolution] = {}
        self._hops = 0

    def _bound(self, argument: str) -> tuple[str, Entry]:
        span, parts = Span(f"--bind {argument}"), _BIND.fullmatch(argument.strip())
        if not parts or not (number := number_of(parts[2])):
            raise refusal(span, "write NAME=rfcN, or NAME=rfcN.RULE")
        rule = parts[3] or parts[1]
        reading = self.loader.cited(number, rule.lower())
        if not reading:
            cure = self.loader.library.cure()
            raise refusal(span, f"RFC {number} is not at hand: {cure}")
        if rule.lower() not in reading.space.entries:
            raise refusal(span, f"rfc{number} does not define {rule}")
        return parts[1].lower(), reading.space.entries[rule.lower()]

    def by_bind(self, name: str) -> Resolution | None:
        if entry := self.bound.get(name.lower()):
            self.used_binds.add(name.lower())
            return Resolution(entry, reason="--bind says so")
        return None

    def name(self, use: tree.Name, home: Namespace) -> Resolution:
        key = use.name.lower()
        if not (own := home.entries.get(key)):
            return self.foreign(use, home)
        if own.variants and use.span.file == own.head.span.file:
            meant = own.meant_in(use.span.section)
            if meant is not own:
                reason = "its section defines it in its own way"
                return Resolution(meant, reason=reason, line=meant.head.span.line)
        return Resolution(own)

    def is_rule(self, word: tree.Name, home: Namespace) -> bool:
        """Whether a word in a prose value names a rule, or one of several rivals."""
        if self.is_english(word.span):  # no RFC is searched for an English word
            return word.name.lower() in home.entries or word.name.lower() in CORE
        found = self.name(word, home)
        return found.is_found or found.is_imported

    def foreign(self, use: tree.Name, home: Namespace) -> Resolution:
        """The rule of that name in another grammar."""
        key, reading = use.name.lower(), self._speaking_for(use.span, home)
        if home is self.main and (bound := self.by_bind(key)):
            return bound
        if reading and reading.whole is not reading:
            entry = reading.whole.space.entries.get(key)
            if entry and entry.bases and entry.home is not home:
                reason = "another section defines it"
                return Resolution(entry, reason=reason, line=entry.head.span.line)
        if key in CORE:
            return self._core_or_cited(use, reading)
        found = self._imported(Reference(key, frozenset()), home)
        if reading and not found.entry:
            chosen = self._chosen(reading, use)
            found = chosen if chosen.entry or not found.rivals else found
        if not found.entry and self.loader.is_following and home is not self.main:
            if key in self.overrides:
                return Resolution(self.overrides[key], reason="--override defines it")
            return self.by_bind(key) or found
        return found

    def _speaking_for(self, span: Span, home: Namespace) -> GrammarFile | None:
        """The document whose citations bind the names at `span`.

        An override file cites nothing, so it uses the document that it overrides.
        """
        here = self.loader.reading_at(span)
        if here.binds_by_citations:
            return here
        if home is not self.main or here.source.is_document or here.follow:
            return None
        own = (
            r for r in self.loader.readings if r.space is home and r.source.is_document
        )
        return next((each for each in own if each.binds_by_citations), None)

    def _core_or_cited(self, use: tree.Name, reading: GrammarFile | None) -> Resolution:
        """The text may say that its `char` is another RFC's rule, and not the core CHAR."""
        core = Resolution(core=use.name.lower())
        found = self._chosen(reading, use, Weight.STATED) if reading else core
        if found.entry:
            return found
        return found if found.missing and not use.name.isupper() else core

    def binder(self, reading: GrammarFile) -> NameBinder:
        if reading not in self._binders:
            rules = CitedRules(reading, self)
            self._binders[reading] = NameBinder(reading, rules), rules
        return self._binders[reading][0]

    def _resolution(self, reading: GrammarFile, binding: Binding) -> Resolution:
        entries = self._binders[reading][1].entries
        return Resolution(
            entries[binding.rule] if binding.rule else None,
            reason=binding.reason,
            line=binding.line,
            rivals=tuple(entries[each] for each in binding.rivals),
            missing=binding.missing,
            needs_missing=binding.needs_missing,
            is_modified=binding.is_modified,
        )

    def _chosen(
        self, reading: GrammarFile, use: tree.Name, least: Weight = Weight.REFERENCE
    ) -> Resolution:
        key = reading, use.name, reading.rule_line(use.span)
        if key not in self._choices:
            # RFCs cite each other, so the question can come round again.
            self._choices[key] = Resolution(reason="the citations go round in a circle")
            if self._hops < _MAX_HOPS:
                self._hops += 1
                binding = self.binder(reading).bind(use, least)
                self._choices[key] = self._resolution(reading, binding)
                self._hops -= 1
        return self._choices[key]

    def _imported(self, wanted: Reference, home: Namespace) -> Resolution:
        key = wanted.name.lower()
        spaces = [space for space in home.imports if key in space.entries]
        cited = [space for space in spaces if space.labels & wanted.cites]
        entries = [space.entries[key] for space in cited or spaces]
        # Prefer a real definition to a placeholder that points at one.
        entries = [e for e in entries if e.is_defined or not e.bases] or entries[:1]
        if len({entry.current for entry in entries}) > 1:
            return Resolution(rivals=tuple(entries), is_imported=True)
        if entries:
            return Resolution(entries[0], reason="it is imported", is_imported=True)
        return Resolution()

    def pointed_at(
        self, wanted: Reference, node: tree.Prose, home: Namespace
    ) -> Resolution:
        if wanted.is_core:
            return Resolution(core=wanted.name.lower(), reason="the prose cites it")
        use, found = tree.Name(node.span, wanted.name), Resolution()
        reading = self._speaking_for(node.span, home)
        if home is self.main and (bound := self.by_bind(wanted.name)):
            return bound
        imported = self._imported(wanted, home)
        if imported.entry and imported.entry.home.labels & wanted.cites:
            return imported
        if reading and reading.is_patched_at(node.span) and wanted.cites:
            return self._named_by_patch(wanted)
        if reading and wanted.cites:
            binding = self.binder(reading).pointed_at(use, node.text)
            found = self._resolution(reading, binding)
            if not found.entry and wanted.name.lower() in CORE and not found.missing:
                return Resolution(core=wanted.name.lower(), reason="it is a core rule")
        elif reading and node.text.lower() == wanted.name.lower():
            return self.foreign(use, home)
        if not found.entry and (imported.entry or imported.rivals):
            return imported
        if not found.entry and home is not self.main:
            return self.by_bind(wanted.name) or found
        return found

    def _named_by_patch(self, wanted: Reference) -> Resolution:
        """A patch names the RFC by its number, so there is no evidence to weigh."""
        key = wanted.name.lower()
        for number in sorted(int(each) for each in wanted.cites if each.isdigit()):
            reason = f"the patch takes it from rfc{number}"
            if not (cited := self.loader.cited(number, key)):
                return Resolution(reason=reason, missing=(number,), needs_missing=True)
            if key in cited.space.entries:
                return Resolution(cited.space.entries[key], reason=reason)
        return Resolution(reason="the RFC that the patch names does not define it")

    def alias(self, entry: Entry) -> Resolution | None:
        """For a rule such as `port = <port, see [URI]>`, the rule that it points at."""
        name = entry.head.name
        is_own = entry.home is self.main and entry.bases
        if is_own and self.bound.get(name.lower(), entry) is not entry:
            return self.by_bind(name)
        match entry.bases and entry.head.branches:
            case [tree.Prose() as node]:
                wanted = reference(node.text, name)
                if wanted and wanted.name.lower() == name.lower():
                    return self.pointed_at(wanted, node, entry.home)
            case [tree.Name() as use] if self.is_itself(use, entry):
                found = self.foreign(use, entry.home)
                return found if found.is_found or self.is_published(use.span) else None
        return None

    def is_itself(self, node: tree.Node, entry: Entry) -> bool:
        """Whether `node` is the `a` in `a = a / b`, which means another RFC's `a`."""
        return (
            isinstance(node, tree.Name)
            and node.name.lower() == entry.head.name.lower()
            and self.loader.reading_at(node.span).follow
        )

    def is_published(self, span: Span) -> bool:
        return self.loader.reading_at(span).is_published

    def is_english(self, span: Span) -> bool:
        """Whether prose at this place is an RFC's own, and was not written for abnfc."""
        reading = self.loader.reading_at(span)
        return reading.is_published and not reading.is_patched_at(span)

    def original(self, entry: Entry) -> Entry:
        """Follow placeholders to the rule that they stand for."""
        seen = {entry}
        while not entry.increments and (found := self.alias(entry)) and found.entry:
            if (entry := found.entry) in seen:
                break
            seen.add(entry)
        return entry

    def borrowed_by(self, reading: GrammarFile, name: str) -> Entry | None:
        uses = reading.uses.get(name)
        return self.foreign(uses[0], reading.space).entry if uses else None

    def understood(
        self, node: tree.Prose, entry: Entry
    ) -> prose_meanings.Meaning | None:
        if not self.loader.reading_at(node.span).follow:
            return None
        return prose_meanings.meaning(
            node, self._scope(entry.home, node.span), entry.head.name
        )

    def _scope(self, home: Namespace, span: Span) -> prose_meanings.Scope:
        def look_up(name: str) -> prose_meanings.Defined | None:
            found = self.name(tree.Name(span, name), home).entry
            entry = self.original(found.current).current if found else None
            if not entry:
                return None
            # If the branches are not the whole rule, add prose to show that more exists.
            is_whole = entry.bases and not entry.extends and not entry.head.errors
            gap = [] if is_whole else [tree.Prose(span, printer.rule(name, []))]
            scope = self._scope(entry.home, entry.head.span)
            return prose_meanings.Defined([*entry.branches, *gap], scope)

        return look_up
