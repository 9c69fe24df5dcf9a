"""Warnings about a grammar that is usable but may not be what its author meant."""

from collections.abc import Callable, Iterator

from abnfc.diagnostics import Diagnostic, warning
from abnfc.grammar.analysis import closure
from abnfc.grammar.core_rules import CORE, OWS
from abnfc.grammar.model import Call, Expr, Grammar, Unknown, walk, with_leaves
from abnfc.grammar.pruning import can_match
from abnfc.grammar.shapes import shape
from abnfc.link.checked_grammar import CheckedGrammar
from abnfc.link.namespace import Entry
from abnfc.syntax import printer, tree
from abnfc.syntax.lowering import lower

# A restated core rule is written out through this many rules, up to this many nodes.
_MAX_RESTATING_DEPTH = 5
_MAX_RESTATING_SIZE = 200
_MAX_QUOTED = 60


def warnings_of(checked: CheckedGrammar) -> tuple[Diagnostic, ...]:
    """Every warning that is shown without --pedantic, in the order of the files."""
    return checked.warnings_with([*_lint(checked), *examples_without_rule(checked)])


def _lint(checked: CheckedGrammar) -> Iterator[Diagnostic]:
    grammar, start = checked.grammar, checked.start
    entries = {k: e for k, e in checked.main.entries.items() if k in grammar.rules}
    used = {
        name for key, names in checked.uses.items() for name in names if name != key
    }
    reached = closure([rule.key for rule in start], checked.uses.__getitem__)
    # Without --start, the first rule counts as the main rule.
    used.update([rule.key for rule in start] or list(entries)[:1], checked.inherited)
    # What a faulty rule uses is not linked, and after a syntax error it is not known.
    written = [each for entry in entries.values() for each in entry.definitions]
    if checked.faults:
        used.update(name.lower() for each in written for name in tree.names_in(each))
    knows_uses = all(each.branches for each in written)
    matches = can_match(grammar)
    has_dead_rules = not all(matches(Call(key)) for key in grammar.rules)
    for key, entry in entries.items():
        name, span = entry.head.name, entry.head.span
        if knows_uses and key not in used:
            yield warning(span, f"unreferenced rule {name}", code="unreferenced")
        elif start and not checked.faults and key not in reached:
            message = (
                f"rule {name} is unreachable from {', '.join(checked.start_as_typed)}"
            )
            yield warning(span, message, code="unreachable")
        if (
            key in CORE
            and entry.bases
            and entry.head.branches
            and not _restates(key, grammar)
        ):
            message = f"{name} shadows the core rule {CORE[key].name}, in this grammar's own references only"
            yield warning(span, message, code="shadows-core")
        if not matches(Call(key)):
            message = f"rule {name} matches nothing: every way through it recurses without end"
            yield warning(span, message, code="matches-nothing")
        elif has_dead_rules:
            yield from _dead_branches(entry, grammar, matches)


def examples_without_rule(checked: CheckedGrammar) -> Iterator[Diagnostic]:
    """Warn of each instruction such as `abnfc: valid date` that names no rule."""
    marks = {e.marked_at: e.rule for source in checked.sources for e in source.examples}
    for span, name in marks.items():
        if why := checked.why_no_rule(name):
            yield warning(
                span, f"this example cannot be tested: {why}", code="instruction"
            )


def alternations(entry: Entry) -> Iterator[tuple[tree.Node, ...]]:
    """The branches of each choice in a rule, its own top level first."""
    for node in tree.walk(tree.Choice(entry.head.span, tuple(entry.branches))):
        if isinstance(node, tree.Choice) and len(node.branches) > 1:
            yield node.branches


def meaning(node: tree.Node, grammar: Grammar) -> Expr:
    """A part of one of the grammar's own rules. Prose is taken as an unknown."""

    def resolve(leaf: tree.Name | tree.Prose) -> Expr:
        if isinstance(leaf, tree.Name):
            key = leaf.name.lower()
            if key in CORE and key not in grammar.rules:
                return CORE[key].body
            if rule := grammar.find(key):
                return Call(rule.key)
        return Unknown(printer.element(leaf))

    return lower(node, resolve, OWS)


def quoted(node: tree.Node) -> str:
    """A part of a rule, short enough for a message."""
    text = printer.element(node)
    return text if len(text) <= _MAX_QUOTED else f"{text[:_MAX_QUOTED].rstrip()} ..."


def _restates(key: str, grammar: Grammar) -> bool:
    """Whether the grammar's rule means the same as the core rule of its name."""

    def written_out(leaf: Expr) -> Expr:
        if not isinstance(leaf, Call) or leaf.key == key:
            return leaf
        return (CORE.get(leaf.key) or grammar.rules[leaf.key]).body

    body = grammar.rules[key].body
    for _ in range(_MAX_RESTATING_DEPTH):
        if sum(1 for _ in walk(body)) <= _MAX_RESTATING_SIZE:
            body = with_leaves(body, written_out)
    return shape(body) == shape(CORE[key].body)


def _dead_branches(
    entry: Entry, grammar: Grammar, matches: Callable[[Expr], bool]
) -> Iterator[Diagnostic]:
    message = f"this alternative of {entry.head.name} matches nothing"
    for branches in alternations(entry):
        for branch in branches:
            if not matches(meaning(branch, grammar)):
                yield warning(branch.span, message, code="matches-nothing")
