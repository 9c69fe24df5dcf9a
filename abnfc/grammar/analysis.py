"""What can be known of a checked grammar without running it."""

from collections.abc import Iterable, Mapping
from heapq import heapify, heappop, heappush

from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Grammar,
    Repetition,
    Text,
    Unknown,
    parts,
    walk,
)

LONGEST = 1 << 64  # lengths stop growing here


def calls(expr: Expr) -> list[str]:
    """The keys of the rules that an expression names, once each."""
    return list(dict.fromkeys(e.key for e in walk(expr) if isinstance(e, Call)))


def reachable(grammar: Grammar, keys: Iterable[str]) -> Grammar:
    todo = list(keys)
    seen = set(todo)
    while todo:
        new = [key for key in calls(grammar.rules[todo.pop()].body) if key not in seen]
        seen.update(new)
        todo += new
    return Grammar({key: rule for key, rule in grammar.rules.items() if key in seen})


def min_length(
    expr: Expr, lengths: Mapping[str, int], *, unknown: int | None
) -> int | None:
    """The length of the shortest match, or None if there is no match.

    An unknown counts as `unknown`: 0 for what may match, None for what surely does.
    """
    match expr:
        case Chars():
            return 1
        case Text(value):
            return len(value)
        case Unknown():
            return unknown
        case Call(key):
            return lengths.get(key)
        case Repetition(low=0):
            return 0
    each = [min_length(part, lengths, unknown=unknown) for part in parts(expr)]
    found = [length for length in each if length is not None]
    if isinstance(expr, Alternation):
        return min(found, default=None)
    return _total(expr, sum(found)) if len(found) == len(each) else None


def _total(expr: Expr, length: int) -> int:
    return min(length * (expr.low if isinstance(expr, Repetition) else 1), LONGEST)


def min_lengths(grammar: Grammar, *, unknown: int | None) -> dict[str, int]:
    """`min_length` of each rule that has a match, settled shortest first (Knuth)."""
    nodes = [rule.body for rule in grammar.rules.values()]
    roots = {key: index for index, key in enumerate(grammar.rules)}
    users: dict[int, list[int]] = {}
    missing, ready = [], []
    for index, expr in enumerate(nodes):
        needs: Iterable[int] = ()
        if isinstance(expr, Call):
            needs = [roots[expr.key]]
        elif parts(expr) and not (isinstance(expr, Repetition) and expr.low == 0):
            needs = range(len(nodes), len(nodes) + len(parts(expr)))
            nodes += parts(expr)
        elif (length := min_length(expr, {}, unknown=unknown)) is not None:
            ready.append((length, index))
        for part in needs:
            users.setdefault(part, []).append(index)
        missing.append(len(expr.items) if isinstance(expr, Concatenation) else 1)
    heapify(ready)
    sums, settled = [0] * len(nodes), {}
    while ready:
        length, index = heappop(ready)
        settled[index] = length
        for user in users.get(index, ()):
            missing[user] -= 1
            sums[user] += length
            if missing[user] == 0:
                heappush(ready, (_total(nodes[user], sums[user]), user))
    return {key: settled[index] for key, index in roots.items() if index in settled}


def reaching_unknowns(grammar: Grammar) -> set[str]:
    """The rules for which some question may be undecided."""
    callers: dict[str, list[str]] = {}
    found = set()
    for key, rule in grammar.rules.items():
        todo = [rule.body]
        for expr in todo:
            if isinstance(expr, Unknown):
                found.add(key)
            elif isinstance(expr, Call):
                callers.setdefault(expr.key, []).append(key)
            elif not (isinstance(expr, Repetition) and expr.high == 0):
                todo += parts(expr)
    keys = list(found)
    for key in keys:
        keys += (new := set(callers.get(key, ())) - found)
        found |= new
    return found
