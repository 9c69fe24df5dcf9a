"""Which rules are in the notations of RFC 822 and RFC 2616, and what they are in ABNF."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from abnfc.syntax import printer, tree
from abnfc.syntax.older import implied_space, space_between
from abnfc.syntax.older.element_edges import Edges, colon_end, field_name
from abnfc.syntax.source import Conventions, Notation
from abnfc.syntax.tree import (
    Choice,
    Definition,
    Group,
    Name,
    Node,
    Number,
    Prose,
    Repeat,
    names_in,
    nodes_in,
    rebuilt,
)

# A URL has no white space, whatever notation describes it.
_URL = re.compile(r".*(?:URL|URI|[a-z]url)")


class Written(NamedTuple):
    definition: Definition
    operators: Set[str]  # which of "/", "|", ":=" and "::=" its text has
    conventions: Conventions


class Translated(NamedTuple):
    definitions: list[Definition]
    first_uses: dict[Notation, Definition]  # of each notation that implies white space


def translated(rules: Sequence[Written]) -> Translated:
    """The rules with all that their notation implies written out."""
    defined = {rule.definition.name.lower() for rule in rules}
    definitions = [_respelt(rule, defined) for rule in rules]
    notations = list(_notations(rules, definitions))
    if not any(notations):
        return Translated(definitions, {})
    fields = _reach(filter(_has_words, definitions), definitions)
    urls = _reach(filter(_is_url, definitions), definitions)
    edges = Edges(definitions)
    first_uses: dict[Notation, Definition] = {}
    for index, (rule, notation) in enumerate(zip(rules, notations, strict=True)):
        definition = definitions[index]
        name = definition.name.lower()
        if not notation or name in urls or definition.errors:
            continue
        is_certain = rule.conventions.implies_space or name in fields
        policy = space_between.policy(
            definition, notation, is_certain, rule.conventions
        )
        branches = implied_space.spaced(definition, edges, policy)
        if branches != definition.branches:
            definitions[index] = replace(definition, branches=branches, rewritten=True)
            first_uses.setdefault(notation, definition)
    return Translated(definitions, first_uses)


def _notations(
    rules: Sequence[Written], definitions: list[Definition]
) -> Iterator[Notation | None]:
    """The notation of each rule. A document may change its notation from section to section."""
    by_section: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        by_section[rule.definition.span.section] |= rule.operators
    bars, slashes = (sum(mark in rule.operators for rule in rules) for mark in "|/")
    has_fields = _leaves_space_out(definitions)
    has_words = has_fields or any(map(_has_list, definitions))
    for definition, _, conventions in rules:
        used = by_section[definition.span.section]
        if conventions.is_abnf_only and not conventions.implies_space:
            yield None  # in such a document, a bar is a typo for "/"
        elif ":=" in used:
            yield "RFC 822"
        elif conventions.implies_space and "/" not in used:
            yield "RFC 2616"
        elif bars > slashes or "|" in used and "/" not in used:
            yield "RFC 2616" if has_words else None
        else:
            yield conventions.basis if has_fields else None


def _leaves_space_out(definitions: list[Definition]) -> bool:
    """Whether most header fields have no white space written after their colon."""
    fields = [b for each in definitions for b in each.branches if colon_end(b)]
    return 2 * sum(bool(field_name(each)) for each in fields) > len(fields)


def _has_list(definition: Definition) -> bool:
    return any(isinstance(n, Repeat) and n.is_list for n in nodes_in(definition))


def _has_words(definition: Definition) -> bool:
    """Whether it has a `#` list, or is a header field with a separate `":"`."""
    return _has_list(definition) or 2 in map(field_name, definition.branches)


def _is_url(definition: Definition) -> bool:
    return bool(_URL.fullmatch(definition.name)) and not _has_words(definition)


def _reach(starts: Iterable[Definition], definitions: list[Definition]) -> set[str]:
    uses: dict[str, set[str]] = defaultdict(set)
    for each in definitions:
        uses[each.name.lower()].update(map(str.lower, names_in(each)))
    reached = {each.name.lower() for each in starts}
    queue = list(reached)
    for name in queue:
        queue += uses[name] - reached
        reached |= uses[name]
    return reached


def _respelt(rule: Written, defined: Set[str]) -> Definition:
    """Write `<">` and TAB as values, and turn the `#` lists of BNF into unknowns."""

    def spelt(node: Node) -> Node:
        match node:
            case Prose(text='"'):
                return Number(node.span, "x", (0x22,), False)
            case Name(name="TAB") if (
                rule.operators & {":=", "::="} and "tab" not in defined
            ):
                # RFC 822 counts it among its basic rules, but defines only HTAB.
                return Number(node.span, "x", (0x09,), False)
        return node

    definition = rule.definition
    if "::=" in rule.operators and _has_list(definition):
        branches = tuple(map(_with_lists_in_doubt, definition.branches))
        definition = replace(definition, branches=branches)
    if all(spelt(node) is node for node in nodes_in(definition)):
        return definition
    branches = tuple(rebuilt(branch, spelt) for branch in definition.branches)
    return replace(definition, branches=branches, rewritten=True)


def _with_lists_in_doubt(node: Node) -> Node:
    """In BNF each document has its own separator: a comma, or a space as in IMAP."""
    match node:
        case Repeat(is_list=True):
            return Prose(node.span, re.sub("[<>]", "", printer.element(node)))
        case Group(body=body) | Repeat(body=body):
            return replace(node, body=_with_lists_in_doubt(body))
        case tree.Sequence(items=items):
            return replace(node, items=tuple(map(_with_lists_in_doubt, items)))
        case Choice(branches=branches):
            return replace(node, branches=tuple(map(_with_lists_in_doubt, branches)))
    return node
