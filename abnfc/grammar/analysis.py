"""What can be known of a checked grammar without running it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import heapify, heappop, heappush

from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Constraint,
    Counted,
    Expr,
    Grammar,
    Ignoring,
    Repetition,
    Rule,
    Same,
    Text,
    Unknown,
    UpTo,
    parts,
    walk,
)

LONGEST = 1 << 64  # lengths stop growing here


def calls(expr: Expr) -> list[str]:
    """The keys of the rules that an expression calls, once each."""
    return list(dict.fromkeys(e.key for e in walk(expr) if isinstance(e, Call)))


def recalled(expr: Expr) -> list[str]:
    """The keys of the rules whose latest match an expression needs, once each."""
    found = (e for e in walk(expr) if isinstance(e, Counted | Same))
    return list(dict.fromkeys(e.key if isinstance(e, Same) else e.count for e in found))


def uses(expr: Expr) -> list[str]:
    """The keys of the rules that an expression calls or recalls, once each."""
    keys = (
        each.count if isinstance(each, Counted) else each.key
        for each in walk(expr)
        if isinstance(each, Call | Counted | Same)
    )
    return list(dict.fromkeys(keys))


def constraints(grammar: Grammar) -> list[tuple[Rule, Constraint]]:
    """Each constraint that has to be checked while a text is read, with its rule."""
    return [
        (rule, expr)
        for rule in grammar.rules.values()
        for expr in walk(rule.body)
        if isinstance(expr, Constraint)
    ]


def call_graph(grammar: Grammar) -> dict[str, list[str]]:
    return {key: calls(rule.body) for key, rule in grammar.rules.items()}


def callees_first(graph: Mapping[str, Iterable[str]]) -> list[str]:
    """The keys of a `call_graph`, each after those that it calls.

    A call that closes a cycle is the only kind that leads to a later key.
    """
    order: list[str] = []
    seen: set[str] = set()
    stack: list[tuple[str, Iterator[str]]] = [("", iter(graph))]
    while stack:
        callee = next((each for each in stack[-1][1] if each not in seen), None)
        if callee is None:
            order.append(stack.pop()[0])
        else:
            seen.add(callee)
            stack.append((callee, iter(graph[callee])))
    return order[:-1]


def components(graph: Mapping[str, list[str]]) -> Iterator[list[str]]:
    """The groups of rules that all reach one another, callees first (Kosaraju)."""
    callers: dict[str, list[str]] = {key: [] for key in graph}
    for key, callees in graph.items():
        for callee in callees:
            callers[callee].append(key)
    seen: set[str] = set()
    for first in reversed(callees_first(callers)):
        if first not in seen:
            seen.add(first)
            group = [first]
            for key in group:
                new = [callee for callee in graph[key] if callee not in seen]
                seen.update(new)
                group += new
            yield group


def closure(
    keys: Iterable[str], successors: Callable[[str], Iterable[str]]
) -> set[str]:
    """`keys` and all that they lead to."""
    todo = list(keys)
    seen = set(todo)
    while todo:
        new = [key for key in successors(todo.pop()) if key not in seen]
        seen.update(new)
        todo += new
    return seen


def reachable(grammar: Grammar, keys: Iterable[str]) -> Grammar:
    seen = closure(keys, lambda key: uses(grammar.rules[key].body))
    return Grammar({key: rule for key, rule in grammar.rules.items() if key in seen})


def min_length(
    expr: Expr, lengths: Mapping[str, int], *, unknown: int | None
) -> int | None:
    """The length of the shortest match, or None if there is no match.

    An unknown counts as `unknown`: 0 for what may match, None for what surely does.
    A constraint counts as the expression that it narrows.
    """
    match expr:
        case Chars():
            return 1
        case Text(value):
            return len(value)
        case Unknown():
            return unknown
        case Call(key) | Same(key):
            return lengths.get(key)
        case Repetition(low=0):
            return 0
    each = [min_length(part, lengths, unknown=unknown) for part in _read_parts(expr)]
    found = [length for length in each if length is not None]
    if isinstance(expr, Alternation):
        return min(found, default=None)
    return _total(expr, sum(found)) if len(found) == len(each) else None


def _read_parts(expr: Expr) -> tuple[Expr, ...]:
    """A delimiter and an ignored text add nothing to the shortest match."""
    return (expr.body,) if isinstance(expr, UpTo | Ignoring) else parts(expr)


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
        inner = _read_parts(expr)
        if isinstance(expr, Call | Same):
            needs = [roots[expr.key]]
        elif inner and not (isinstance(expr, Repetition) and expr.low == 0):
            needs = range(len(nodes), len(nodes) + len(inner))
            nodes += inner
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


def opening_depths(grammar: Grammar) -> dict[str, int]:
    """For each rule, how many rules deep it can call before it reads a character."""
    lengths = min_lengths(grammar, unknown=0)

    def first_calls(expr: Expr) -> Iterator[str]:
        if isinstance(expr, Call):
            yield expr.key
        for part in parts(expr):
            yield from first_calls(part)
            if isinstance(expr, Concatenation) and min_length(part, lengths, unknown=0):
                break

    graph = {
        key: list(dict.fromkeys(first_calls(rule.body)))
        for key, rule in grammar.rules.items()
    }
    depths: dict[str, int] = {}
    for group in components(graph):
        below = (depths.get(callee, 0) for key in group for callee in graph[key])
        depths |= dict.fromkeys(group, len(group) + max(below, default=0))
    return depths


def reaching_unknowns(grammar: Grammar) -> set[str]:
    """The keys of the rules that reach an unknown, so that a match may be undecided."""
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
    return closure(found, lambda key: callers.get(key, ()))
