"""Warnings about a grammar that is usable but may not be what its author meant."""

from collections.abc import Iterator

from abnfc.check.analysis import calls, min_length, min_lengths
from abnfc.check.core import CORE, OWS
from abnfc.check.lowering import lower
from abnfc.check.model import Call, Expr, Grammar, Rule, Unknown, with_leaves
from abnfc.check.namespace import Entry, Namespace
from abnfc.check.shapes import shape
from abnfc.diagnostics import Diagnostic, warning
from abnfc.syntax import tree


def lint(
    main: Namespace,
    grammar: Grammar,
    start: list[Rule],
    start_as_typed: tuple[str, ...],
    reached: Grammar,
) -> Iterator[Diagnostic]:
    used = {
        callee
        for key, rule in grammar.rules.items()
        for callee in calls(rule.body)
        if callee != key
    }
    # Without --start, the first rule is taken for the one that the grammar is about.
    used.update([rule.key for rule in start] or list(main.entries)[:1])
    lengths = min_lengths(grammar, unknown=0)
    for key, entry in main.entries.items():
        name, span = entry.head.name, entry.head.span
        if key not in used:
            yield warning(span, f"unreferenced rule {name}")
        elif key not in reached.rules:
            yield warning(
                span, f"rule {name} is unreachable from {', '.join(start_as_typed)}"
            )
        if key in CORE and entry.bases and not _restates(key, grammar):
            yield warning(
                span,
                f"{name} shadows the core rule {CORE[key].name}, in this grammar's own references only",
            )
        if key not in lengths:
            yield warning(
                span,
                f"rule {name} matches nothing: every way through it recurses without end",
            )
        elif len(lengths) < len(grammar.rules):
            yield from _dead_branches(entry, lengths)


def _restates(key: str, grammar: Grammar) -> bool:
    """The core rules that it names count as such; if changed, they have their own warning."""

    def written_out(leaf: Expr) -> Expr:
        if isinstance(leaf, Call) and leaf.key in CORE and leaf.key != key:
            return CORE[leaf.key].body
        return leaf

    body = with_leaves(grammar.rules[key].body, written_out)
    return shape(body) == shape(CORE[key].body)


def _dead_branches(entry: Entry, lengths: dict[str, int]) -> Iterator[Diagnostic]:
    def resolve(node: tree.Name | tree.Prose) -> Expr:
        key = node.name.lower() if isinstance(node, tree.Name) else ""
        return Call(key) if key in entry.home.entries else Unknown("")

    for node in tree.walk(tree.Choice(entry.head.span, tuple(entry.branches))):
        for branch in node.branches if isinstance(node, tree.Choice) else ():
            if min_length(lower(branch, resolve, OWS), lengths, unknown=0) is None:
                yield warning(
                    branch.span,
                    f"this alternative of {entry.head.name} matches nothing",
                )
