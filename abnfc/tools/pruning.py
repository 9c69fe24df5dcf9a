"""The part of a grammar that can take part in a match of one rule."""

from collections.abc import Collection
from dataclasses import replace
from graphlib import TopologicalSorter

from abnfc.check.analysis import calls, min_length, min_lengths, reachable
from abnfc.check.model import (
    Alternation,
    Chars,
    Concatenation,
    Expr,
    Grammar,
    Repetition,
    Text,
    Unknown,
    walk,
)
from abnfc.compile.places import is_surrogate
from abnfc.tools.showing import printable

NOTHING = Alternation(())


def pruned(grammar: Grammar, key: str) -> Grammar:
    """What the rule reaches, without the branches and repeats that no match can use.

    Surrogate terminals become the unknowns that they are.
    """
    grammar = reachable(grammar, [key])
    lengths = min_lengths(grammar, unknown=0)

    def matches(expr: Expr) -> bool:
        return min_length(expr, lengths, unknown=0) is not None

    def live(expr: Expr) -> Expr:
        match expr:
            case Chars() | Text() if is_surrogate(expr):
                return Unknown(expr.label)
            case Concatenation(items):
                return Concatenation(tuple(map(live, items)))
            case Alternation(branches):
                return Alternation(tuple(map(live, filter(matches, branches))))
            case Repetition(body, low, high):
                if high == 0 or not matches(body):
                    return Text("", False, '""')
                return Repetition(live(body), low, high)
        return expr

    rules = {
        each: replace(rule, body=live(rule.body) if each in lengths else NOTHING)
        for each, rule in grammar.rules.items()
    }
    return reachable(Grammar(rules), [key])


def call_order(grammar: Grammar, cut: Collection[str] = ()) -> "TopologicalSorter[str]":
    """Sorts rules after those that they call, leaving out calls of those in `cut`."""
    return TopologicalSorter(
        {
            key: [callee for callee in calls(rule.body) if callee not in cut]
            for key, rule in grammar.rules.items()
        }
    )


def unknowns(grammar: Grammar) -> list[str]:
    """Each unknown and its rule, in words."""
    found = (
        f"{expr.label} in rule {rule.name}"
        for rule in grammar.rules.values()
        for expr in walk(rule.body)
        if isinstance(expr, Unknown)
    )
    return list(dict.fromkeys(map(printable, found)))
