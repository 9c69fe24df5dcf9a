"""Stand-ins for rules, which keep the round trip of a large grammar linear.

To start on a rule, the recognizer opens every rule that it can call before reading. In a
chain of such calls, a start on each rule adds up to the square of the chain's length. So
some rules are replaced, for their callers only, by one character. Each function of the
module is still run, on its own rule's turn.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from abnfc.compile.module_plan import python_names
from abnfc.grammar.analysis import min_length, min_lengths
from abnfc.grammar.model import Call, Concatenation, Expr, Grammar, parts

# A grammar whose rules open no more than this, on average, is tried whole.
_USUAL_OPENING = 32
_SHORT_OPENING = 8  # in any other, a rule that opens more gets a stand-in
_TEXT = "#"

_Graph = Mapping[str, list[str]]


def needed(grammar: Grammar) -> list[str]:
    """The keys of the rules that are to have a stand-in."""
    lengths = min_lengths(grammar, unknown=0)
    graph = {
        key: list(dict.fromkeys(_first_calls(rule.body, lengths)))
        for key, rule in grammar.rules.items()
    }
    budget = _USUAL_OPENING * len(graph)
    for key in graph:
        budget -= _opening(graph, key, budget, set())
    if budget >= 0:
        return []
    replaced: set[str] = set()
    for key in _callees_first(graph):
        if _opening(graph, key, _SHORT_OPENING, replaced) > _SHORT_OPENING:
            replaced.add(key)
    # The emitted code counts on what surely matches, so only that may be replaced.
    return [key for key in min_lengths(grammar, unknown=None) if key in replaced]


def _first_calls(expr: Expr, lengths: Mapping[str, int]) -> Iterator[str]:
    if isinstance(expr, Call):
        yield expr.key
    for part in parts(expr):
        yield from _first_calls(part, lengths)
        if (
            isinstance(expr, Concatenation)
            and min_length(part, lengths, unknown=0) != 0
        ):
            break


def _opening(graph: _Graph, start: str, most: int, replaced: set[str]) -> int:
    """How many rules it opens, itself included. The count stops once it is over `most`."""
    todo, seen = [start], {start}
    for key in todo:
        for callee in graph[key]:
            if len(seen) > most:
                return len(seen)
            if callee not in seen and callee not in replaced:
                seen.add(callee)
                todo.append(callee)
    return len(seen)


def _callees_first(graph: _Graph) -> Iterator[str]:
    seen: set[str] = set()
    stack = [("", iter(graph))]
    while stack:
        key, callees = stack[-1]
        if callee := next((each for each in callees if each not in seen), None):
            seen.add(callee)
            stack.append((callee, iter(graph[callee])))
        else:
            stack.pop()
            if key:
                yield key


def install(module: object, grammar: Grammar, keys: list[str]) -> None:
    """Callers find a rule's functions by name, while the table of rules keeps its own."""
    private, names = vars(module), python_names(grammar)
    lengths = min_lengths(grammar, unknown=None)
    for key in keys:
        recognize, produce = _functions(lengths[key] == 0, private["_END"])
        rule = private["_Rule"](f"stand-in for {key}", recognize, produce)
        private["_GRAMMAR"].rules.append(rule)
        private["_GRAMMAR"].by_function[recognize] = rule
        private[f"_match_{names[key]}"] = recognize
        private[f"_generate_{names[key]}"] = produce


def _functions(is_nullable: bool, end: int) -> tuple[object, object]:
    def recognize(step: Any, place: int) -> None:
        step.char(_TEXT, then=end)
        if is_nullable:
            step.finish()

    def produce(draw: Any) -> None:
        draw.text(_TEXT)

    return recognize, produce
