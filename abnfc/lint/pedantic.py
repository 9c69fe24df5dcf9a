"""Warnings about ABNF that is right but easy to misread."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from abnfc.diagnostics import Diagnostic, Span, warning
from abnfc.link.checked_grammar import CheckedGrammar
from abnfc.link.namespace import Namespace
from abnfc.lint.rule_warnings import quoted
from abnfc.syntax import tree
from abnfc.syntax.source import Source
from abnfc.syntax.tokens import rules, tokens

_ONE_CASE = re.compile(
    r"\b(?:(?:lower|upper)[ -]?case|case[ -]sensitive|capital letters)", re.IGNORECASE
)
_EITHER_CASE = re.compile(
    r"insensitive|\b(?:any|either|mixed)[ -]case|\b(?:not|non)[ -]case[ -]sensitive"
    r"|lower.*upper|upper.*lower",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(r"\s*(?:in)?valid\s*:", re.IGNORECASE)


def pedantic(checked: CheckedGrammar) -> Iterator[Diagnostic]:
    yield from _spellings(checked.main)
    comments = dict(pair for s in checked.sources for pair in _comments(s))
    for entry in checked.main.entries.values():
        # A document's appendix may restate what its body says.
        for definition in dict.fromkeys(entry.definitions):
            yield from _letter_case(definition, comments.get(definition.span, ""))
            for node in _nodes(definition):
                if isinstance(node, tree.Choice):
                    yield from _bare_concatenation(node)
                elif isinstance(node, tree.Repeat):
                    yield from _nested_repetition(node)


def _nodes(definition: tree.Definition) -> Iterator[tree.Node]:
    return tree.walk(tree.Choice(definition.span, definition.branches))


def _spellings(main: Namespace) -> Iterator[Diagnostic]:
    """Warn of each spelling of a name that differs from its definition or first use."""
    definitions = [d for entry in main.entries.values() for d in entry.definitions]
    uses = [n for d in definitions for n in _nodes(d) if isinstance(n, tree.Name)]
    heads = [entry.head for entry in main.entries.values()]
    names: list[tree.Definition | tree.Name] = [*heads, *definitions, *uses]
    spellings: dict[str, dict[str, tree.Definition | tree.Name]] = {}
    for each in names:
        spellings.setdefault(each.name.lower(), {}).setdefault(each.name, each)
    for first, *others in (each.values() for each in spellings.values()):
        for other in others:
            message = f"{other.name} is also spelled {first.name}; names ignore case, so they are one rule"
            note = first.span, f"{first.name} is here"
            yield warning(other.span, message, note, code="name-case")


def _comments(source: Source) -> Iterator[tuple[Span, str]]:
    """By the place of each rule's name: the comments beside it and indented below it."""
    for block in source.blocks:
        found, end = tokens(source.file, block, source.dialect), 0
        for rule in rules(found):
            end += len(rule)
            beside, *below = found[end].gap.split("\n")
            is_indented = re.compile(rf"[ \t]{{{(rule[0].indent or 0) + 1},}};").match
            own = takewhile(is_indented, below)
            gaps = "\n".join([*(token.gap for token in rule[1:]), beside, *own])
            texts = re.findall(";(.*)", gaps)
            yield rule[0].span, " ".join(t for t in texts if not _EXAMPLE.match(t))


def _letter_case(definition: tree.Definition, comment: str) -> Iterator[Diagnostic]:
    """A quoted string matches in either case, whatever a comment says."""
    said = _ONE_CASE.search(comment)
    if not said or _EITHER_CASE.search(comment):
        return
    for node in _nodes(definition):
        is_folded = isinstance(node, tree.String) and not node.sensitive
        if is_folded and re.search("[A-Za-z]", text := quoted(node)):
            message = f"the comment says '{said[0]}', but {text} matches in either case; write %s{text}"
            yield warning(node.span, message, code="letter-case")
            return


def _bare_concatenation(choice: tree.Choice) -> Iterator[Diagnostic]:
    """RFC 5234 section 3.10 advises parentheses where the two operators meet."""
    bare = [each for each in choice.branches if isinstance(each, tree.Sequence)]
    if bare and len(choice.branches) > 1:
        grouped = f"({quoted(bare[0])})"
        message = f"concatenation beside '/' without parentheses: this alternative is {grouped}"
        yield warning(bare[0].span, message, code="bare-concatenation")


def _nested_repetition(outer: tree.Repeat) -> Iterator[Diagnostic]:
    """`*(*x)` matches the same texts as `*x`, but each in very many ways."""
    inner = outer.body
    while isinstance(inner, tree.Group) and not inner.optional:
        inner = inner.body
    if isinstance(inner, tree.Group):
        inner = tree.Repeat(inner.span, _as_element(inner.body), 0, 1, is_list=False)
    if not isinstance(inner, tree.Repeat) or outer.is_list or inner.is_list:
        return
    highs = outer.high, inner.high
    if inner.low <= 1 and None in highs and 0 not in highs:
        single = replace(inner, low=outer.low * inner.low, high=None)
        message = f"a repetition of a repetition: {quoted(single)} matches the same"
        yield warning(outer.span, message, code="nested-repetition")


def _as_element(node: tree.Node) -> tree.Node:
    if isinstance(node, (tree.Choice, tree.Sequence, tree.Repeat)):
        return tree.Group(node.span, node, optional=False)
    return node
