"""Find the examples that are valid only because a catch-all takes them.

In `line = "START:" 8DIGIT / name ":" text`, the second alternative is a catch-all: it
has no keyword of its own, and it can start with the keyword of the first. So a mistake
in a START line does not make the line invalid.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from abnfc.compile import in_memory
from abnfc.grammar.analysis import call_graph, callees_first
from abnfc.grammar.model import (
    Alternation,
    Call,
    Concatenation,
    Expr,
    Grammar,
    Repetition,
    Rule,
    Text,
    with_parts,
)
from abnfc.protocols import Module

_MAX_KEYWORDS = 100  # of one choice; an alternative is tried on each


class _Suspect(NamedTuple):
    """An alternative that has no keyword, in a choice where others have some."""

    label: str  # for messages
    keywords: list[str]  # those of the other alternatives


class CatchAlls:
    def __init__(self, grammar: Grammar) -> None:
        self.keywords: dict[str, list[str]] = {}  # that each rule may start with
        for key in callees_first(call_graph(grammar)):
            self.keywords[key] = _keywords(grammar.rules[key].body, self.keywords)
        # Each suspect becomes a rule of its own, so that it can be run and shows in trees.
        self.rules = dict(grammar.rules)
        self.suspects: dict[str, _Suspect] = {}
        for key, rule in grammar.rules.items():
            self.rules[key] = replace(rule, body=self._with_suspects(rule.body, rule))

    def needed_by(self, rule: str, text: str | bytes, **limits: int) -> str:
        """Say which catch-alls a valid text needs; "" if it needs none."""
        if not self._keys:
            return ""
        with suppress(self._with.Undecided, self._without.Undecided):
            if mismatch := self._without.explain(rule, text, **limits):
                tree = self._with.parse(rule, text, keep=self._keys, **limits)
                used = (self.suspects[k].label for k in self._keys if tree.find(k))
                names = " and ".join(dict.fromkeys(used))
                place = str(mismatch).partition("\n")[0]
                return f"{names}\nwithout it, rejected at {place}"
        return ""

    def _with_suspects(self, expr: Expr, owner: Rule) -> Expr:
        expr = with_parts(expr, lambda part: self._with_suspects(part, owner))
        if not isinstance(expr, Alternation):
            return expr
        if not (keywords := _keywords(expr, self.keywords)):
            return expr
        known = [each for each in expr.branches if _keywords(each, self.keywords)]
        others = [each for each in expr.branches if not _keywords(each, self.keywords)]
        # They go last, so that a tree uses one only where nothing else fits.
        return Alternation((*known, *(self._named(e, owner, keywords) for e in others)))

    def _named(self, branch: Expr, owner: Rule, keywords: list[str]) -> Call:
        name = str(len(self.rules))  # no rule of a grammar begins with a digit
        rule = Rule(f"part.{name}", name, branch, "", "part")
        label = f"in {owner.title}"
        if isinstance(branch, Call):
            label = f"{self.rules[branch.key].title} {label}"
        self.rules[rule.key], self.suspects[rule.key] = rule, _Suspect(label, keywords)
        return Call(rule.key)

    @cached_property
    def _keys(self) -> list[str]:
        """The keys of the suspects that are catch-alls."""
        return [
            key
            for key, suspect in self.suspects.items()
            if any(self._can_start(key, word) for word in suspect.keywords)
        ]

    def _can_start(self, key: str, keyword: str) -> bool:
        with suppress(self._with.Undecided):
            matcher = self._with.Matcher(key)
            matcher.feed(keyword)
            return matcher.mismatch is None
        return False

    @cached_property
    def _with(self) -> Module:
        return in_memory.load(Grammar(self.rules))

    @cached_property
    def _without(self) -> Module:
        # A rule that only calls itself has no match.
        dead = {key: replace(self.rules[key], body=Call(key)) for key in self._keys}
        return in_memory.load(Grammar(self.rules | dead))


def _keywords(expr: Expr, of_rules: Mapping[str, list[str]]) -> list[str]:
    """The strings that it may start with, if they have a letter and more."""
    match expr:
        case Text(value) if len(value) > 1 and any(map(str.isalpha, value)):
            return [value]
        case Call(key):
            return of_rules.get(key, [])
        case Concatenation((first, *_)) | Repetition(first, 1):
            return _keywords(first, of_rules)
        case Alternation(branches):
            found = (word for each in branches for word in _keywords(each, of_rules))
            return list(dict.fromkeys(found))[:_MAX_KEYWORDS]
    return []
