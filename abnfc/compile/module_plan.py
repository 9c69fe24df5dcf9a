"""Decide everything that the templates lay out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from abnfc.compile import generator_functions, places, quoting, recognizer_functions
from abnfc.compile.module_parts import Parts
from abnfc.compile.stretch_sites import stretch_sites
from abnfc.grammar.analysis import min_length, min_lengths, reaching_unknowns, recalled
from abnfc.grammar.characters import Partition, is_surrogate
from abnfc.grammar.model import (
    Expr,
    Grammar,
    Ranges,
    Text,
    Unknown,
    spellings,
    with_leaves,
)
from abnfc.grammar.pruning import can_match


@dataclass(frozen=True)
class RulePlan:
    name: str  # after match_ and generate_
    title: str  # a literal
    docstring: str
    reaches_unknown: bool
    is_constrained: bool
    lacks: list[str]  # literals
    cases: list[recognizer_functions.PlaceCase]
    lines: list[generator_functions.CodeLine]
    returns: str


@dataclass(frozen=True)
class ModulePlan:
    rules: list[RulePlan]
    own_names: list[str]  # literals, as are the rest
    range_starts: list[str]
    range_classes: list[str]

    @property
    def has_constraints(self) -> bool:
        return any(rule.is_constrained for rule in self.rules)


def plan(grammar: Grammar, parts: Parts) -> ModulePlan:
    names, matches = python_names(grammar), can_match(grammar)
    certain = min_lengths(grammar, unknown=None)
    open_ended = _reaching_unknowns(grammar)

    def is_nullable(expr: Expr) -> bool:
        return min_length(expr, certain, unknown=None) == 0

    sites = stretch_sites(grammar)
    recalled_keys = {k for rule in grammar.rules.values() for k in recalled(rule.body)}
    rules, tests = [], set[Ranges]()
    for key, rule in grammar.rules.items():
        lowered = places.lower(sites.bodies[key], matches)
        tests.update(_tests(lowered))
        generates = "generate" in parts
        lines = (
            generator_functions.lines(rule.body, names, is_nullable, recalled_keys)
            if generates
            else []
        )
        text = f"; from {rule.origin}\n{rule.text}" if rule.origin else rule.text
        rules.append(
            RulePlan(
                name=names[key],
                title=quoting.string(rule.title),
                docstring=quoting.docstring(text),
                reaches_unknown=key in open_ended,
                is_constrained=key in sites.constrained,
                lacks=[quoting.string(each) for each in sites.lacking.get(key, ())],
                cases=recognizer_functions.cases(lowered, grammar.rules, names),
                lines=lines,
                returns=generator_functions.return_type(lines),
            )
        )
    partition = Partition(tests)
    return ModulePlan(
        rules=rules,
        own_names=[
            quoting.string(r.name) for r in grammar.rules.values() if not r.origin
        ],
        range_starts=quoting.wrapped_string("".join(map(chr, partition.starts))),
        range_classes=quoting.wrapped_string("".join(map(chr, partition.classes))),
    )


def _reaching_unknowns(grammar: Grammar) -> set[str]:
    """To the recognizer, a surrogate terminal is an unknown too."""

    def marked(leaf: Expr) -> Expr:
        return Unknown("") if is_surrogate(leaf) else leaf

    rules = {
        key: replace(rule, body=with_leaves(rule.body, marked))
        for key, rule in grammar.rules.items()
    }
    return reaching_unknowns(Grammar(rules))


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
