"""Lay a grammar out afresh, with all its comments and the same rules."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from abnfc.diagnostics import Diagnostic, Span, refusal
from abnfc.export.fmt.collected_rules import by_name, each_once
from abnfc.export.fmt.commented_rules import Commented, commented
from abnfc.export.fmt.layout import laid_out
from abnfc.export.fmt.list_expansion import expanded
from abnfc.syntax.source import Source, plain


@dataclass(frozen=True)
class LayoutStyle:
    width: int = 79
    sort: bool = False
    expand_lists: bool = False
    recipient: bool = False  # the form that lists are expanded to


class Formatted(NamedTuple):
    text: str
    warnings: list[Diagnostic]


def formatted(source: Source, style: LayoutStyle) -> Formatted:
    """Raises `GrammarError` for a faulty rule. Names need not be defined."""
    grammar, warnings = commented(source), list(source.warnings)
    if source.is_document:
        if not grammar.rules:
            raise refusal(Span(source.file), "it has no rules")
        grammar, conflicts = each_once(grammar)
        warnings += conflicts
    if style.sort:
        grammar = by_name(grammar)
    if style.expand_lists:
        rules = expanded(grammar.rules, style.recipient, source.is_document)
        grammar = Commented(rules, grammar.foot)
    text = laid_out(grammar, style.width)
    if _content(commented(plain(f"{source.file} (formatted)", text))) != _content(
        grammar
    ):
        message = "formatting would change a rule or a comment; this is a bug in abnfc"
        raise refusal(Span(source.file), message)
    return Formatted(text, warnings)


def _content(grammar: Commented) -> object:
    return [rule.definition for rule in grammar.rules], Counter(grammar.comments)
