"""Build the rules that are needed, from whichever grammars they lie in."""

from collections.abc import Iterable
from dataclasses import replace

from abnfc.diagnostics import GrammarError, Span, error, warning
from abnfc.grammar.analysis import reaching_unknowns
from abnfc.grammar.core_rules import CORE, OWS
from abnfc.grammar.model import Call, Expr, Grammar, Rule, Unknown
from abnfc.grammar.shapes import shape
from abnfc.infer.prose_references import reference
from abnfc.link import undefined_hints
from abnfc.link.constraints import Constraints
from abnfc.link.extensions import Extensions
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.link_report import LinkReport
from abnfc.link.namespace import Entry, Namespace
from abnfc.link.profiles import VARIANT_MARK
from abnfc.link.resolver import Resolution
from abnfc.link.start_rules import borrowed_start
from abnfc.link.two_definitions import problems
from abnfc.syntax import printer, tree
from abnfc.syntax.lowering import either, lower


class Linker:
    def __init__(self, extensions: Extensions) -> None:
        self.extensions, self.resolver = extensions, extensions.resolver
        self.main, self.loader = self.resolver.main, self.resolver.loader
        self.options = self.loader.options
        self.report = LinkReport(self.resolver)
        # The names of the rules that are taken from each file.
        self.used: dict[GrammarFile, set[str]] = {}
        self.rules: dict[str, Rule] = {}
        self.definitions: dict[str, list[tree.Definition]] = {}  # of each rule
        self.constraints = Constraints(self.rules, self.report.diagnostics)
        self.extras: set[str] = set()  # the keys that only `link_extended` added
        self._keys: dict[Entry, str] = {}
        self._needed: dict[str, Entry] = {}
        self._todo: list[str] = []

    def link_start(self, file: str) -> None:
        """Link the start rules and all that they reach."""
        entries: dict[str, Entry] = {}
        for name in self.options.start:
            key = name.lower()
            if key in CORE and key not in self.main.entries:
                self.rules[key] = CORE[key]
                continue
            try:
                if own := self.main.entries.get(key.replace(".", VARIANT_MARK)):
                    entries[self._key(own, key)] = own
                else:
                    entries[key] = borrowed_start(name, Span(file), self.extensions)
            except GrammarError as failure:
                self.report.diagnostics += failure.diagnostics
        self._keys = {entry.current: key for key, entry in self.main.entries.items()}
        for key, entry in entries.items():
            if self.loader.is_following:  # keep the key that the user typed
                self._keys.setdefault(entry.current, key)
            call = self.call(entry)
            if "." in key and call.key != key:
                origin, name = key.rpartition(".")[0], entry.head.name
                self.rules[key] = Rule(key, name, call, f"{name} = {call.key}", origin)
        self._link_needed()

    def link_rest(self) -> None:
        """Link all of the grammar's own rules."""
        # An entry with variants is linked only through them.
        entries = [e for e in self.main.entries.values() if e.variants is None]
        inherited = {e for e in entries if self.loader.is_inherited(e)}
        for entry in entries:
            if entry not in inherited:
                self.call(entry)
        self._link_needed()
        if inherited:
            self._link_spare([each for each in entries if each in inherited])

    def link_rest_for_warnings(self) -> None:
        """The start rules do not reach these rules, so their errors stop nothing."""
        reported = len(self.report.diagnostics)
        self.constraints.works_out_exceptions = False
        self.link_rest()
        rest = self.report.diagnostics[reported:]
        self.report.diagnostics[reported:] = [
            d for d in rest if d.severity == "warning"
        ]

    def _link_spare(self, entries: list[Entry]) -> None:
        """Of the rules that a profile inherits and does not use, keep the sound ones."""
        spare = self._link_unasked(entries)
        if not self.constraints.works_out_exceptions:
            return
        for key in spare & reaching_unknowns(Grammar(self.rules)):
            del self.rules[key], self._needed[key]

    def _link_unasked(self, entries: Iterable[Entry]) -> set[str]:
        """Link rules that nobody asked for, and return the new keys.

        A fault in such a rule is not reported. It makes the rule an unknown.
        """
        reported, linked = len(self.report.diagnostics), set(self.rules)
        for entry in entries:
            self.call(entry)
        self._link_needed()
        rest = self.report.diagnostics[reported:]
        self.report.diagnostics[reported:] = [
            each for each in rest if each.code == "missing-rfc"
        ]
        return self.rules.keys() - linked

    def link_extended(self) -> None:
        """Link the rules of other RFCs that use an extended rule, such as IMAP's `command`."""
        self.extras = self._link_unasked(list(self.extensions.affected()))

    def grammar(self) -> Grammar:
        """The grammar's own rules in their order, followed by the borrowed ones."""
        keys = [*self.main.entries, *self._needed, *self.rules]
        return Grammar({key: self.rules[key] for key in keys if key in self.rules})

    def _link_needed(self) -> None:
        for key in self._todo:  # which grows
            self.rules[key] = self.rule(key, self._needed[key])
        self.constraints.settle(self._todo)
        self._todo.clear()

    def call(self, entry: Entry) -> Call:
        if (anew := self.extensions.redefined.get(entry)) and anew.entry:
            old = f"{entry.home.origin}.{entry.head.name}"
            self.report.record(tree.Name(anew.entry.head.span, old), anew)
        key = self._key(entry.current, self._keys.get(entry.current, entry.current.key))
        if key not in self._needed:
            self._needed[key] = entry.current
            self._todo.append(key)
        return Call(key)

    def _key(self, entry: Entry, key: str) -> str:
        """A profile's variant has a key like a borrowed rule's: `counted.message-body`."""
        is_variant = VARIANT_MARK in key and self._is_in_profile(entry)
        return key.replace(VARIANT_MARK, ".") if is_variant else key

    def _is_in_profile(self, entry: Entry) -> bool:
        return self.loader.reading_at(entry.head.span).is_profile

    def rule(self, key: str, entry: Entry) -> Rule:
        name, origin = entry.head.name, key.rpartition(".")[0] or None
        text = printer.rule(name, entry.branches, incremental=not entry.bases)
        if self._is_in_profile(entry):
            name = name.rpartition(VARIANT_MARK)[2]
        # `port = <port, see [URI]>` is that rule itself, not a second node around it.
        layers = self.layers(entry)
        self.definitions[key] = [d for layer in layers for d in layer.definitions]
        for layer in layers[1:]:
            if layer.is_defined or layer.increments or layer is layers[-1]:
                definition = printer.rule(
                    layer.head.name, layer.branches, not layer.bases
                )
                source = layer.home.origin or "this grammar"
                text += f"\nfrom {source}:\n{definition}".replace("\n", "\n; ")
        is_sound = [self.check(layer) for layer in layers]
        *upper, lowest = layers
        branches = self.branches(lowest) if all(is_sound) else self.in_doubt(lowest)
        for layer in reversed(upper):
            branches += [self.lowered(node, layer) for node in layer.increments]
        return Rule(key, name, either(branches), text, origin)

    def layers(self, entry: Entry) -> list[Entry]:
        """The entry, followed by the chain of entries that it points at or extends."""
        layers, is_base = [entry], False
        while True:
            found = self.resolver.alias(entry) if entry.bases else None
            if entry.extends:
                use = tree.Name(entry.head.span, entry.head.name)
                self.report.record(use, found or self.resolver.foreign(use, entry.home))
                entry, is_base = entry.extends, True
            elif (
                found
                and found.entry
                and (not entry.increments or not found.is_imported)
            ):
                self.report.record(tree.Name(entry.head.span, entry.head.name), found)
                self.report.doubt_import(entry.head.branches[0], found, entry.home)
                # An extension adds to the original rule, not to its own replacement of it.
                is_base = is_base or found.entry.current in layers
                entry = found.entry if is_base else found.entry.current
            else:
                return layers
            if entry in layers:
                return layers
            layers.append(entry)

    def check(self, entry: Entry) -> bool:
        """Report an entry's faults; true if it has none."""
        is_own = not entry.home.origin
        found = problems(entry, self.options.strict and is_own)
        for definition in entry.definitions:
            reading = self.loader.reading_at(definition.span)
            self.used.setdefault(reading, set()).add(definition.name.lower())
            self.report.patched(definition, reading)
            if reading.follow:
                self.report.diagnostics += definition.warnings
        for each in found:
            if each.code == "two-definitions" and self.is_one_rfcs(entry):
                self.report.diagnostics.append(replace(each, severity="warning"))
                reason = "the document defines it in two ways"
                self.report.note(
                    entry.head.span, entry.head.name, "", reason, each.line
                )
            elif each.severity == "error" or is_own:
                self.report.diagnostics.append(each)
        return not any(
            each.severity == "error" and each.code != "defined-again" for each in found
        )

    def in_doubt(self, entry: Entry) -> list[Expr]:
        """The branches of a faulty rule: those that all its definitions share, and an unknown."""
        first, *others = entry.bases or [entry.head]
        if not self.is_one_rfcs(entry):  # report the errors inside it as well
            for branch in entry.branches:
                self.lowered(branch, entry)
        common = [
            b for b in first.branches if all(b in each.branches for each in others)
        ]
        sure = [self.lowered(branch, entry) for branch in common] if others else []
        why = " (defined in two ways)" if others else ""
        return [*sure, Unknown(entry.head.name + why)]

    def is_one_rfcs(self, entry: Entry) -> bool:
        readings = {self.loader.reading_at(each.span) for each in entry.bases}
        return len(readings) == 1 and readings.pop().is_published

    def branches(self, entry: Entry) -> list[Expr]:
        nodes = entry.branches
        found = None if entry.increments else self.resolver.alias(entry)
        if found and found.entry:  # pointers in a circle, which reach no definition
            return [Unknown(printer.element(nodes[0]))]
        base = [] if entry.bases else [self.missing_base(entry)]
        return base + [self.lowered(node, entry) for node in nodes]

    def lowered(
        self, branch: tree.Node, entry: Entry, *, is_in_prose: bool = False
    ) -> Expr:
        """`is_in_prose` if the node is what some prose value means, or a part of that."""
        base = entry.head.branches if entry.bases else ()
        whole = base[0] if len(base) == 1 else None

        def resolve(node: tree.Name | tree.Prose) -> Expr:
            if isinstance(node, tree.Prose):
                if node.constraint and (is_in_prose or self.is_constraint(node, entry)):
                    return self.constraint(node, entry)
                return self.prose(
                    node, entry, entry.head.name if node is whole else None
                )
            is_branch = node is branch and not is_in_prose
            if is_branch and self.resolver.is_itself(node, entry):
                found = self.resolver.foreign(node, entry.home)
                if found.is_found or self.resolver.is_published(node.span):
                    return self.name(node, found, entry.home)
            return self.name(node, self.resolver.name(node, entry.home), entry.home)

        nodes = tree.walk(branch)
        has_list = any(isinstance(n, tree.Repeat) and n.is_list for n in nodes)
        ows = self.white_space(entry.home) if has_list else OWS
        return lower(branch, resolve, ows, self.options.lists == "recipient")

    def white_space(self, home: Namespace) -> Expr:
        """What a `#` list allows around its commas: the grammar's OWS, or HTTP's."""
        own = home.entries.get("ows")
        entry = self.resolver.original(own.current) if own else None
        if not own or not entry or not entry.is_defined:
            return OWS

        def plainly(node: tree.Name | tree.Prose) -> Expr:
            key = node.name.lower() if isinstance(node, tree.Name) else ""
            is_core = key in CORE and key not in entry.home.entries
            return CORE[key].body if is_core else Unknown("")

        body = either(lower(branch, plainly, OWS) for branch in entry.branches)
        return OWS if shape(body) == shape(OWS) else self.call(own)

    def missing_base(self, entry: Entry) -> Expr:
        use = tree.Name(entry.head.span, entry.head.name)
        found = self.resolver.foreign(use, entry.home)
        reading = self.loader.reading_at(use.span)
        if found.entry and found.entry.current is entry.current:
            found = Resolution(reason="the citations go round in a circle")
        if not found.is_found and not found.rivals and not reading.is_published:
            if not self.options.allow_undefined:
                message = (
                    f"'=/' adds to {use.name}, which has no base definition: define it"
                    " with '=', or give the grammar that does along with this one"
                )
                self.report.fault(
                    use.span, message + self.report.cure(use, found, entry.home)
                )
            return Unknown(use.name)
        if found.is_found and not entry.home.origin and not reading.is_published:
            what = "a core rule extends this grammar's copy only"
            if found.entry:
                what = (
                    f"an imported rule extends this grammar's copy only; for {found.entry.home.origin}'s"
                    " own rules to see it, give both grammars together instead of importing"
                )
            severity = error if self.options.strict else warning
            message = f"not standard ABNF: '=/' on {what}"
            self.report.diagnostics.append(
                severity(use.span, message, code="non-standard")
            )
        return self.name(use, found, entry.home)

    def name(self, use: tree.Name, found: Resolution, home: Namespace) -> Expr:
        if target := self.target(use, found):
            return target
        self.report.undefined(use, found, home)
        if found.rivals and not found.is_imported:
            binds = undefined_hints.binds(use.name, found, self.resolver)
            return Unknown(f"{use.name} (choose with {binds})")
        return Unknown(use.name)

    def target(self, node: tree.Name | tree.Prose, found: Resolution) -> Expr | None:
        if not found.is_found:
            return None
        self.report.record(node, found)
        meant = self.call(found.entry) if found.entry else CORE[found.core].body
        if not found.is_modified:
            return meant
        label = f"{printer.element(node)}, as another RFC modifies it"
        self.report.note(node.span, label, "", "the change is not applied", found.line)
        return either([meant, Unknown(label)])

    def prose(self, node: tree.Prose, entry: Entry, whole_of: str | None) -> Expr:
        wanted, found = reference(node.text, whole_of), Resolution()
        if wanted:
            found = self.resolver.pointed_at(wanted, node, entry.home)
            self.report.doubt_import(node, found, entry.home)
            is_circle = found.entry and found.entry.current is entry.current
            if not (is_circle and whole_of) and (target := self.target(node, found)):
                return target
        label = printer.element(node)
        if meaning := self.resolver.understood(node, entry):
            abnf = printer.element(meaning.node)
            self.report.note(node.span, label, abnf, meaning.evidence, node.span.line)
            return self.lowered(meaning.node, entry, is_in_prose=True)
        if wanted:
            self.report.pointer(node, wanted, found, entry.home)
        why = (
            undefined_hints.why_unbound(wanted.name, node.span, found, self.resolver)
            if wanted
            else ""
        )
        if not wanted and not self.resolver.is_english(node.span):
            self.report.near_constraint(node, entry.home)
        self.report.note(node.span, label, "", why or "it is prose")
        return Unknown(label)

    def constraint(self, node: tree.Prose, entry: Entry) -> Expr:
        return self.constraints.lowered(
            node,
            lambda operand: self.lowered(operand, entry, is_in_prose=True),
            self.resolver.is_english(node.span),
        )

    def is_constraint(self, node: tree.Prose, entry: Entry) -> bool:
        """Prose is a constraint if it has the form of one, and its names are rules.

        The prose of a published RFC was written as English. It can only be an
        `except` that is not understood otherwise.
        """
        if not node.constraint:
            return False
        if self.resolver.is_english(node.span):
            is_except = node.constraint.form is tree.Form.EXCEPT
            if not is_except or self.resolver.understood(node, entry):
                return False
        names = tree.operand_names(node)
        return all(self.resolver.is_rule(name, entry.home) for name in names)
