"""Decide everything that the templates lay out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from abnfc.check.analysis import min_length, min_lengths
from abnfc.check.model import MAX_CODE_POINT, Expr, Grammar, Ranges, Text, spellings
from abnfc.compile import generators, places, quoting, recognizers


@dataclass(frozen=True)
class RulePlan:
    name: str  # after match_ and generate_
    title: str  # a literal
    docstring: str
    cases: list[recognizers.Case]
    lines: list[generators.Line]
    returns: str


@dataclass(frozen=True)
class Plan:
    rules: list[RulePlan]
    own_names: list[str]  # literals, as are the rest
    range_starts: list[str]
    range_classes: list[str]


def plan(grammar: Grammar) -> Plan:
    names = python_names(grammar)
    possible = min_lengths(grammar, unknown=0)
    certain = min_lengths(grammar, unknown=None)

    def matches(expr: Expr) -> bool:
        return min_length(expr, possible, unknown=0) is not None

    def is_nullable(expr: Expr) -> bool:
        return min_length(expr, certain, unknown=None) == 0

    rules, tests = [], set[Ranges]()
    for key, rule in grammar.rules.items():
        lowered = places.lower(rule.body, matches)
        tests.update(_tests(lowered))
        lines = generators.lines(rule.body, names, is_nullable)
        text = f"; from {rule.origin}\n{rule.text}" if rule.origin else rule.text
        cases = recognizers.cases(lowered, grammar.rules, names)
        rules.append(
            RulePlan(
                names[key],
                quoting.string(rule.title),
                quoting.docstring(text),
                cases,
                lines,
                generators.return_type(lines),
            )
        )
    own = [quoting.string(r.name) for r in grammar.rules.values() if not r.origin]
    starts, classes = _classes(tests)
    return Plan(rules, own, *map(quoting.wrapped_string, (starts, classes)))


def python_names(grammar: Grammar) -> dict[str, str]:
    """What follows match_ for each rule. Of `a-b` and `a_b`, the second gives way."""
    plain = {key: key.replace("-", "_").replace(".", "__") for key in grammar.rules}
    owners: dict[str, str] = {}
    for key in sorted(plain, key=lambda key: ("." in key, "_" in key)):
        owners.setdefault(plain[key], key)
    for key, name in plain.items():
        while owners.setdefault(name, key) != key:
            name += "_"
    return {key: name for name, key in owners.items()}


def _tests(lowered: list[places.Actions]) -> Iterator[Ranges]:
    for actions in lowered:
        for action in actions:
            match action:
                case places.Shift(ranges):
                    yield ranges
                case places.Take(Text() as text):
                    yield from spellings(text)


def _classes(tests: Iterable[Ranges]) -> tuple[str, str]:
    """Where each range starts, and the first character that passes the same tests."""
    flips = {0: 0}
    for number, ranges in enumerate(tests):
        for low, high in ranges:
            for edge in low, high + 1:
                flips[edge] = flips.get(edge, 0) ^ 1 << number
    starts = [chr(edge) for edge in sorted(flips) if edge <= MAX_CODE_POINT]
    first: dict[int, str] = {}
    passed, classes = 0, []
    for start in starts:
        passed ^= flips[ord(start)]
        classes.append(first.setdefault(passed, start))
    return "".join(starts), "".join(classes)
