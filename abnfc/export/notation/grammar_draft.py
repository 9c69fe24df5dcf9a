"""A grammar while it is rewritten, with the helper rules that the rewriting adds."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from abnfc.export.character_classes import OCTETS, within
from abnfc.export.exactness import NoExport, context_free_rules, live_rules
from abnfc.export.export_job import ExportJob
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Grammar,
    Repetition,
    Rule,
    Text,
    with_leaves,
    with_parts,
)
from abnfc.grammar.pruning import NOTHING

EMPTY = Text("", False)
MAX_HELPERS = 10_000


class GrammarDraft:
    def __init__(self, job: ExportJob) -> None:
        self.rules = dict(context_free_rules(job.grammar, job.keys).rules)
        self.start = job.keys
        self._rank = {key: number for number, key in enumerate(self.rules)}
        self._owners: dict[str, Rule] = {}  # for each helper, the ABNF rule it serves
        self._helpers: dict[Expr, Call] = {}
        if job.octets:
            self.rewrite(lambda body, key: with_leaves(body, _as_octets))
        self.tidy()

    @property
    def grammar(self) -> Grammar:
        """The start rules come first, and each helper follows the rule that it serves."""

        def place(key: str) -> tuple[bool, int]:
            owner = self._owner(key).key
            return owner not in self.start, self._rank[owner]

        return Grammar({key: self.rules[key] for key in sorted(self.rules, key=place)})

    def _owner(self, key: str) -> Rule:
        return self._owners.get(key) or self.rules[key]

    def is_helper(self, key: str) -> bool:
        return key in self._owners

    def define(self, key: str, body: Expr) -> None:
        self.rules[key] = replace(self.rules[key], body=body)

    def rewrite(self, change: Callable[[Expr, str], Expr]) -> None:
        """Replace the body of each rule with `change(body, key)`."""
        for key in list(self.rules):
            self.define(key, change(self.rules[key].body, key))

    def add(self, key: str, name: str, body: Expr) -> Call:
        """A new helper for the rule `key`. Names are made unique later."""
        owner = self._owner(key)
        if len(self._owners) >= MAX_HELPERS:
            raise NoExport(
                f"rule {owner.name} needs too many helper rules in this"
                f" notation: the limit is {MAX_HELPERS:,}"
            )
        helper = f"#{len(self._owners)}"
        self._owners[helper] = owner
        self.rules[helper] = Rule(helper, name, body, "")
        return Call(helper)

    def named(self, expr: Expr, key: str, name: str = "") -> Expr:
        """A call to a helper that stands for `expr`, so that copies of it are short."""
        if isinstance(expr, Call):
            return expr
        if expr not in self._helpers:
            name = name or f"{self._owner(key).name}-part"
            self._helpers[expr] = self.add(key, name, expr)
        return self._helpers[expr]

    def tidy(self) -> None:
        """Drop all that no match can use, and every needless group."""
        self.rules = dict(live_rules(Grammar(self.rules), self.start).rules)
        self._helpers.clear()
        self.rewrite(lambda body, key: _tidied(body))
        for key in self.start:
            if self.rules[key].body == NOTHING:
                raise NoExport(f"rule {self.rules[key].name} matches no text")


def sequence(*items: Expr) -> Expr:
    flat = [
        part
        for item in items
        for part in (item.items if isinstance(item, Concatenation) else [item])
        if not _is_empty(part)
    ]
    if NOTHING in flat:
        return NOTHING
    return Concatenation(tuple(flat)) if len(flat) > 1 else flat[0] if flat else EMPTY


def choice(branches: Iterable[Expr]) -> Expr:
    flat = dict.fromkeys(
        part
        for branch in branches
        for part in (branch.branches if isinstance(branch, Alternation) else [branch])
    )
    rest = [branch for branch in flat if not _is_empty(branch)]
    either = rest[0] if len(rest) == 1 else Alternation(tuple(rest))
    return either if len(rest) == len(flat) else repeated(either, 0, 1)


def repeated(body: Expr, low: int, high: int | None) -> Expr:
    if body == NOTHING:
        return NOTHING if low else EMPTY
    if high == 0 or _is_empty(body):
        return EMPTY
    if (low, high) == (0, 1) and isinstance(body, Repetition) and body.low <= 1:
        return replace(body, low=0)
    return body if low == high == 1 else Repetition(body, low, high)


def _is_empty(expr: Expr) -> bool:
    return isinstance(expr, Text) and not expr.value


def _tidied(expr: Expr) -> Expr:
    match expr := with_parts(expr, _tidied):
        case Concatenation(items):
            return sequence(*items)
        case Alternation(branches):
            return choice(branches)
        case Repetition(body, low, high):
            return repeated(body, low, high)
    return expr


def _as_octets(leaf: Expr) -> Expr:
    match leaf:
        case Chars(ranges):
            ranges = within(ranges, OCTETS)
            return replace(leaf, ranges=ranges) if ranges else NOTHING
        case Text(value) if max(value, default="") > "\xff":
            return NOTHING
    return leaf
