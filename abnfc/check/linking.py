"""Resolve names across namespaces, and build the rules that are needed."""

from abnfc.check.core import CORE, OWS
from abnfc.check.lowering import either, lower
from abnfc.check.model import Call, Expr, Grammar, Rule, Unknown
from abnfc.check.namespace import Entry, Namespace, problems
from abnfc.check.references import Reference, reference
from abnfc.diagnostics import Diagnostic, Span, error, warning
from abnfc.options import Options
from abnfc.syntax import bundled, printer, tree

# Looking for a near name takes time in proportion to the whole grammar.
_MAX_SUGGESTIONS = 50


class Linker:
    def __init__(self, main: Namespace, options: Options) -> None:
        self.main, self.options = main, options
        self.diagnostics: list[Diagnostic] = []
        self.needed = list(main.entries.values())
        self.keys = {entry: entry.key for entry in self.needed}
        self.undefined: set[tuple[Namespace, str]] = set()

    def link(self, file: str) -> Grammar:
        """The grammar's own rules, the start rules, and all that those borrow."""
        core = [
            rule
            for name in self.options.start
            if (rule := self.start(name, Span(file)))
        ]
        rules = [self.rule(entry) for entry in self.needed]
        return Grammar({rule.key: rule for rule in rules + core})

    def start(self, name: str, span: Span) -> Rule | None:
        """Make sure of a start rule; if it is a core rule, return it."""
        wanted = name.lower()
        if wanted in self.main.entries:
            return None
        if wanted in CORE:
            return CORE[wanted]
        # It may be a rule that the grammar only borrows through another.
        everywhere = list(self.main.imports)
        for space in everywhere:
            everywhere += [each for each in space.imports if each not in everywhere]
        key = wanted.rpartition(".")[2]
        spaces = [
            s
            for s in everywhere
            if key in s.entries and wanted in (key, s.entries[key].key)
        ]
        if len(spaces) == 1:
            self.call(spaces[0].entries[key])
        elif spaces:
            names = " or ".join(f"{space.origin}.{name}" for space in spaces)
            self.diagnostics.append(
                error(span, f"several imports define {name}: write {names}")
            )
        else:
            self.diagnostics.append(
                error(span, f"no rule is named {name}{self.near(name, self.main)}")
            )
        return None

    def call(self, entry: Entry) -> Call:
        if entry not in self.keys:
            self.keys[entry] = entry.key
            self.needed.append(entry)
        return Call(self.keys[entry])

    def rule(self, entry: Entry) -> Rule:
        name, origin = entry.head.name, entry.home.origin
        text = printer.rule(name, entry.branches, incremental=not entry.bases)
        # `port = <port, see [URI]>` is that rule itself, not a second node around it.
        source = self.original(entry)
        if source is not entry:
            self.alias(entry, report=True)
            definition = printer.rule(source.head.name, source.branches).replace(
                "\n", "\n; "
            )
            text += f"\n; from {source.home.origin}:\n; {definition}"
        for each in dict.fromkeys([entry, source]):
            found = problems(each, self.options.strict and not each.home.origin)
            self.diagnostics += [
                d for d in found if d.severity == "error" or not each.home.origin
            ]
        return Rule(self.keys[entry], name, self.body(source), text, origin)

    def body(self, entry: Entry) -> Expr:
        nodes = entry.branches
        if self.alias(entry):  # pointers in a circle, which never reach a definition
            return Unknown(printer.element(nodes[0]))
        base = entry.head.branches if entry.bases else ()
        whole, name = base[0] if len(base) == 1 else None, entry.head.name

        def resolve(node: tree.Name | tree.Prose) -> Expr:
            if isinstance(node, tree.Name):
                return self.name(node, entry.home)
            return self.prose(node, entry.home, name if node is whole else None)

        recipient = self.options.lists == "recipient"
        branches = [] if entry.bases else [self.missing_base(entry)]
        return either(
            branches + [lower(node, resolve, OWS, recipient) for node in nodes]
        )

    def missing_base(self, entry: Entry) -> Expr:
        name, span = entry.head.name, entry.head.span
        wanted = Reference(name, frozenset())
        base: Expr
        if name.lower() in CORE:
            base, what = (
                CORE[name.lower()].body,
                "a core rule extends this grammar's copy only",
            )
        elif other := self.supplier(wanted, entry.home, span):
            base = self.call(other)
            what = (
                f"an imported rule extends this grammar's copy only; for {other.home.origin}'s"
                " own rules to see it, give both grammars together instead of importing"
            )
        else:
            if not self.options.allow_undefined:
                cure = "define it with '=', or give the grammar that does along with this one"
                if standards := bundled.defining(name):
                    cure += f" (bundled: {', '.join(standards)})"
                self.diagnostics.append(
                    error(
                        span,
                        f"'=/' adds to {name}, which has no base definition: {cure}",
                    )
                )
            return Unknown(name)
        if not entry.home.origin:
            report = error if self.options.strict else warning
            self.diagnostics.append(report(span, f"not standard ABNF: '=/' on {what}"))
        return base

    def name(self, node: tree.Name, home: Namespace) -> Expr:
        key = node.name.lower()
        if key in home.entries:
            return self.call(home.entries[key])
        if key in CORE:
            return CORE[key].body
        if entry := self.supplier(Reference(key, frozenset()), home, node.span):
            return self.call(entry)
        if (home, key) not in self.undefined:
            self.undefined.add((home, key))
            if self.options.allow_undefined:
                self.diagnostics.append(
                    warning(
                        node.span, f"undefined rule {node.name} is taken as an unknown"
                    )
                )
            else:
                self.diagnostics.append(
                    error(
                        node.span,
                        f"undefined rule {node.name}{self.cure(node.name, home)}",
                    )
                )
        return Unknown(node.name)

    def prose(self, node: tree.Prose, home: Namespace, whole_of: str | None) -> Expr:
        if wanted := reference(node.text, whole_of):
            if wanted.is_core:
                return CORE[wanted.name.lower()].body
            if entry := self.supplier(wanted, home, node.span):
                return self.call(entry)
        return Unknown(printer.element(node))

    def supplier(
        self, wanted: Reference, home: Namespace, span: Span | None
    ) -> Entry | None:
        """The imported rule that is meant. With a `span`, doubts are reported there."""
        key = wanted.name.lower()
        spaces = [space for space in home.imports if key in space.entries]
        cited = [space for space in spaces if space.labels & wanted.cites]
        entries = [space.entries[key] for space in cited or spaces]
        # Rather a definition than a mere pointer to one.
        entries = [entry for entry in entries if not _pointer(entry)] or entries[:1]
        if span and len(set(entries)) > 1:
            origins = " and ".join(str(entry.home.origin) for entry in entries)
            cure = f"say which with a rule such as {wanted.name} = <{wanted.name}, see [{entries[0].home.origin}]>"
            notes = [(entry.head.span, "defined here") for entry in entries]
            self.diagnostics.append(
                error(span, f"{wanted.name} could come from {origins}: {cure}", *notes)
            )
        elif (
            span
            and entries
            and not cited
            and not home.origin
            and all(any(map(str.isdigit, s)) for s in (wanted.cites, spaces[0].labels))
        ):
            message = f"{wanted.name} is taken from {spaces[0].origin}, which is not the RFC cited here"
            self.diagnostics.append(warning(span, message))
        return entries[0] if entries else None

    def alias(self, entry: Entry, report: bool = False) -> Entry | None:
        wanted = _pointer(entry)
        if not wanted or wanted.is_core:
            return None
        return self.supplier(
            wanted, entry.home, entry.branches[0].span if report else None
        )

    def original(self, entry: Entry) -> Entry:
        """The rule of the same name that this one only points at, if any."""
        seen = {entry}
        while (target := self.alias(entry)) and target not in seen:
            seen.add(entry := target)
        return entry

    def near(self, name: str, home: Namespace) -> str:
        from difflib import get_close_matches

        names = {key: rule.name for key, rule in CORE.items()}
        for space in [*home.imports, home]:
            names |= {key: entry.head.name for key, entry in space.entries.items()}
        close = get_close_matches(name.lower()[:100], names, n=1, cutoff=0.7)
        return f"; did you mean {names[close[0]]}?" if close else ""

    def cure(self, name: str, home: Namespace) -> str:
        if len(self.undefined) > _MAX_SUGGESTIONS:
            return ""
        cure = self.near(name, home)
        if standards := bundled.defining(name):
            cure = f"; it is defined in {' and '.join(standards)} (--import {standards[0]}){cure}"
        return cure or "; define it, or pass --import or --allow-undefined"


def _pointer(entry: Entry) -> Reference | None:
    """The reference, if a rule only says where a rule of that name is defined."""
    match entry.bases and entry.branches:
        case [tree.Prose() as prose]:
            wanted = reference(prose.text, entry.head.name)
            if wanted and wanted.name.lower() == entry.head.name.lower():
                return wanted
    return None
