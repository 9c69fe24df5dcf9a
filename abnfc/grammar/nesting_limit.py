"""A grammar whose recursion is written out to a fixed depth, for `--max-nesting`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from abnfc.grammar.analysis import call_graph, callees_first, components, reachable
from abnfc.grammar.model import Call, Expr, Grammar, Rule, with_leaves

MAX_NESTING = 100


def with_max_nesting(
    grammar: Grammar, levels: int, start: Iterable[Rule] = ()
) -> Grammar:
    """`grammar` with its recursive calls followed only `levels` deep.

    With 1, `list = "(" *list ")"` matches "(()())" but not "((()))". Each recursive rule
    gets a copy for each level, such as `list-level-1`. The copies past the last level
    match nothing: as an avoided rule does, each only calls itself, so `pruned` leaves a
    grammar with no recursion. With `start`, only what those rules reach is kept.
    """
    if not 0 <= levels <= MAX_NESTING:
        raise ValueError(f"--max-nesting must be from 0 to {MAX_NESTING}")
    keys, graph = [rule.key for rule in start], call_graph(grammar)
    from_the_start = callees_first({key: graph[key] for key in [*keys, *graph]})
    position = {key: index for index, key in enumerate(from_the_start)}
    infix = "-level-"
    while any(infix in key for key in graph):
        infix = f"-{infix}"

    def at(name: str, level: int) -> str:
        return f"{name}{infix}{level}" if level else name

    def deeper(group: set[str], caller: str, level: int, leaf: Expr) -> Expr:
        if not isinstance(leaf, Call) or leaf.key not in group:
            return leaf
        closes_cycle = position[leaf.key] >= position[caller]
        return Call(at(leaf.key, level + closes_cycle))

    rules = dict(grammar.rules)
    for group in components(graph):
        if len(group) == 1 and group[0] not in graph[group[0]]:
            continue
        members = set(group)
        for level in range(levels + 2):
            for rule in map(grammar.rules.__getitem__, group):
                key, change = at(rule.key, level), partial(
                    deeper, members, rule.key, level
                )
                body = with_leaves(rule.body, change) if level <= levels else Call(key)
                rules[key] = replace(
                    rule, key=key, name=at(rule.name, level), body=body
                )
    return reachable(Grammar(rules), keys or grammar.rules)
