"""The part of a grammar that can take part in a match of one rule."""

from collections.abc import Callable
from dataclasses import replace
from graphlib import TopologicalSorter

from abnfc._showing import printable
from abnfc.grammar.analysis import call_graph, min_length, min_lengths, reachable
from abnfc.grammar.characters import is_surrogate
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Expr,
    Grammar,
    Repetition,
    Text,
    Unknown,
    walk,
    with_parts,
)

NOTHING = Alternation(())


def can_match(grammar: Grammar) -> Callable[[Expr], bool]:
    """A test of whether an expression matches any text. An unknown may."""
    lengths = min_lengths(grammar, unknown=0)
    return lambda expr: min_length(expr, lengths, unknown=0) is not None


def pruned(grammar: Grammar, key: str) -> Grammar:
    """What the rule reaches, without the branches and repeats that no match can use.

    Surrogate terminals become the unknowns that they are.
    """
    grammar = reachable(grammar, [key])
    matches = can_match(grammar)

    def live(expr: Expr) -> Expr:
        match expr:
            case Chars() | Text() if is_surrogate(expr):
                return Unknown(expr.label)
            case Alternation(branches):
                return Alternation(tuple(map(live, filter(matches, branches))))
            case Repetition(body, low, high):
                if high == 0 or not matches(body):
                    return Text("", False, '""')
                return Repetition(live(body), low, high)
        return with_parts(expr, live)

    rules = {
        each: replace(rule, body=live(rule.body) if matches(Call(each)) else NOTHING)
        for each, rule in grammar.rules.items()
    }
    return reachable(Grammar(rules), [key])


def call_order(grammar: Grammar) -> "TopologicalSorter[str]":
    """Sorts rules after those that they call."""
    return TopologicalSorter(call_graph(grammar))


def unknowns(grammar: Grammar) -> list[str]:
    """Each unknown and its rule, in words."""
    found = (
        f"{expr.label} in rule {rule.name}"
        for rule in grammar.rules.values()
        for expr in walk(rule.body)
        if isinstance(expr, Unknown)
    )
    return list(dict.fromkeys(map(printable, found)))
