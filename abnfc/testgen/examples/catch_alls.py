"""Find the examples that are valid only because a catch-all takes them.

In `line = "START:" 8DIGIT / name ":" text`, the second alternative is a catch-all: it
starts with no keyword, and it matches a sample of an alternative that does. So a mistake
in a START line does not make the line invalid.
"""

from collections.abc import Set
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

_MAX_SAMPLES = 50  # for one choice
_MAX_SAMPLE_LENGTH = 1000


class _Choice(NamedTuple):
    """The keys of the made-up rules that stand for the alternatives of one choice."""

    with_keyword: list[str]
    without_keyword: list[str]


class CatchAlls:
    def __init__(self, grammar: Grammar) -> None:
        self.with_keyword: set[str] = set()  # the rules that may start with one
        for key in callees_first(call_graph(grammar)):
            if _has_keyword(grammar.rules[key].body, self.with_keyword):
                self.with_keyword.add(key)
        # An alternative becomes a rule of its own, so that it runs and shows in trees.
        self.rules = dict(grammar.rules)
        self.choices: list[_Choice] = []
        self.labels: dict[str, str] = {}  # what messages call each made-up rule
        for key, rule in grammar.rules.items():
            self.rules[key] = replace(rule, body=self._taken_apart(rule.body, rule))

    def needed_by(self, rule: str, text: str | bytes, **limits: int) -> str:
        """Say which catch-alls a valid text needs, and why; "" if it needs none."""
        if not self.choices or not self._keys:
            return ""
        with suppress(self._with.Undecided, self._without.Undecided):
            if mismatch := self._without.explain(rule, text, **limits):
                tree = self._with.parse(rule, text, keep=self._keys, **limits)
                used = (self.labels[key] for key in self._keys if tree.find(key))
                names = " and ".join(dict.fromkeys(used))
                place = str(mismatch).partition("\n")[0]
                return f"{names}\nwithout it, rejected at {place}"
        return ""

    def _taken_apart(self, expr: Expr, owner: Rule) -> Expr:
        branches = expr.branches if isinstance(expr, Alternation) else ()
        has_keyword = [_has_keyword(each, self.with_keyword) for each in branches]
        if all(has_keyword) or not any(has_keyword):
            return with_parts(expr, lambda part: self._taken_apart(part, owner))
        self.choices.append(choice := _Choice([], []))
        for branch, is_known in zip(branches, has_keyword, strict=True):
            keys = choice.with_keyword if is_known else choice.without_keyword
            keys.append(self._made_up(self._taken_apart(branch, owner), owner))
        # In this order, a tree uses a catch-all only where nothing else fits.
        ordered = [*choice.with_keyword, *choice.without_keyword]
        return Alternation(tuple(map(Call, ordered)))

    def _made_up(self, branch: Expr, owner: Rule) -> str:
        name = str(len(self.rules))  # no rule of a grammar begins with a digit
        key = f"part.{name}"
        self.rules[key] = Rule(key, name, branch, "", "part")
        called = f"{self.rules[branch.key].title} " if isinstance(branch, Call) else ""
        self.labels[key] = f"{called}in {owner.title}"
        return key

    @cached_property
    def _keys(self) -> list[str]:
        """The keys of the alternatives that are catch-alls."""
        module, found = self._with, list[str]()
        generator = module.Generator(0, size=0, max_output_len=_MAX_SAMPLE_LENGTH)
        for choice in self.choices:
            samples = []
            for key in choice.with_keyword[:_MAX_SAMPLES]:
                with suppress(module.CannotGenerate, module.Undecided):
                    samples.append(generator.generate(key))
            for key in choice.without_keyword:
                with suppress(module.Undecided):
                    found += [key] * any(module.accepts(key, each) for each in samples)
        return found

    @cached_property
    def _with(self) -> Module:
        return in_memory.load(Grammar(self.rules))

    @cached_property
    def _without(self) -> Module:
        # A rule that only calls itself has no match.
        dead = {key: replace(self.rules[key], body=Call(key)) for key in self._keys}
        return in_memory.load(Grammar(self.rules | dead))


def _has_keyword(expr: Expr, rules_with_keyword: Set[str]) -> bool:
    """Whether it may start with a string of two characters or more that has a letter."""
    match expr:
        case Text(value):
            return len(value) > 1 and any(map(str.isalpha, value))
        case Call(key):
            return key in rules_with_keyword
        case Concatenation((first, *_)) | Repetition(first, 1):
            return _has_keyword(first, rules_with_keyword)
        case Alternation(branches):
            return any(_has_keyword(each, rules_with_keyword) for each in branches)
    return False
