"""Which rules are in the notations of RFC 822 and RFC 2616, and what they are in ABNF."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from abnfc.syntax import spacing
from abnfc.syntax.source import Conventions, Notation
from abnfc.syntax.tree import (
    Definition,
    Name,
    Node,
    Number,
    Prose,
    Repeat,
    rebuilt,
    walk,
)

# A URL has no white space, whatever notation describes it.
_URL = re.compile(r".*(?:URL|URI|[a-z]url)")


class Written(NamedTuple):
    definition: Definition
    operators: Set[str]  # those that its text has, of "/", "|" and ":="
    conventions: Conventions


class Translated(NamedTuple):
    definitions: list[Definition]
    first_uses: dict[Notation, Definition]  # of each notation that implies white space


def translated(rules: Sequence[Written]) -> Translated:
    """The rules with all that their notation implies written out."""
    definitions = [_with_quote_marks(rule.definition) for rule in rules]
    notations = list(_notations(rules))
    if not any(notations):
        return Translated(definitions, {})
    fields = _reach(filter(_has_words, definitions), definitions)
    urls = _reach(filter(_is_url, definitions), definitions)
    edges = spacing.Edges(definitions)
    first_uses: dict[Notation, Definition] = {}
    for index, (rule, notation) in enumerate(zip(rules, notations, strict=True)):
        definition = definitions[index]
        name = definition.name.lower()
        if not notation or name in urls or definition.errors:
            continue
        is_certain = rule.conventions.implies_space or name in fields
        policy = spacing.Policy(notation, is_certain, rule.conventions.limits_space)
        branches = spacing.spaced(definition, edges, policy)
        if branches != definition.branches:
            definitions[index] = replace(definition, branches=branches, rewritten=True)
            first_uses.setdefault(notation, definition)
    return Translated(definitions, first_uses)


def _notations(rules: Sequence[Written]) -> Iterator[Notation | None]:
    """That of each rule. A document may change its notation from section to section."""
    by_section: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        by_section[rule.definition.span.section] |= rule.operators
    bars, slashes, colons = (
        sum(operator in rule.operators for rule in rules)
        for operator in ("|", "/", ":=")
    )
    has_fields = any(_has_words(rule.definition) for rule in rules)
    for definition, _, conventions in rules:
        used = by_section[definition.span.section]
        if ":=" in used or 2 * colons > len(rules):
            yield "RFC 822"
        elif bars > slashes or "|" in used and "/" not in used:
            yield "RFC 2616" if has_fields or conventions.implies_space else None
        elif bars and conventions.basis == "RFC 2616":
            yield None
        else:
            yield conventions.basis if has_fields else None


def _has_words(definition: Definition) -> bool:
    """A header field with no white space written after its colon, or a `#` list."""
    return any(map(spacing.field_name, definition.branches)) or any(
        isinstance(node, Repeat) and node.is_list for node in _nodes(definition)
    )


def _is_url(definition: Definition) -> bool:
    return bool(_URL.fullmatch(definition.name)) and not _has_words(definition)


def _nodes(definition: Definition) -> Iterator[Node]:
    return (node for branch in definition.branches for node in walk(branch))


def _reach(starts: Iterable[Definition], definitions: list[Definition]) -> set[str]:
    uses: dict[str, set[str]] = defaultdict(set)
    for each in definitions:
        names = (node.name.lower() for node in _nodes(each) if isinstance(node, Name))
        uses[each.name.lower()].update(names)
    reached = {each.name.lower() for each in starts}
    queue = list(reached)
    for name in queue:
        queue += uses[name] - reached
        reached |= uses[name]
    return reached


def _with_quote_marks(definition: Definition) -> Definition:
    """Both notations write the double quote as `<">`."""

    def spelt(node: Node) -> Node:
        is_mark = isinstance(node, Prose) and node.text == '"'
        return Number(node.span, "x", (0x22,), False) if is_mark else node

    if not any(spelt(node) is not node for node in _nodes(definition)):
        return definition
    branches = tuple(rebuilt(branch, spelt) for branch in definition.branches)
    return replace(definition, branches=branches, rewritten=True)
