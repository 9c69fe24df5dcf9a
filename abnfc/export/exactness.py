"""An export is exact, or it is refused with the rule that stops it."""

from collections.abc import Iterable

from abnfc._showing import printable, some
from abnfc.grammar.analysis import constraints
from abnfc.grammar.model import Grammar, Rule
from abnfc.grammar.pruning import pruned, unknowns


class NoExport(Exception):
    """The rule has no exact form in the format, or none within the format's limits."""


def live_rules(grammar: Grammar, keys: Iterable[str]) -> Grammar:
    """All that can take part in a match of one of these rules, in the grammar's order."""
    live: dict[str, Rule] = {}
    for key in keys:
        if key not in live:
            live |= pruned(grammar, key).rules
    return Grammar({key: live[key] for key in grammar.rules if key in live})


def context_free_rules(grammar: Grammar, keys: Iterable[str]) -> Grammar:
    """`live_rules`, which must have neither a constraint nor an unknown."""
    grammar = live_rules(grammar, keys)
    if used := constraints(grammar):
        found = [printable(f"{each.label} in rule {rule.name}") for rule, each in used]
        raise NoExport(
            f"it depends on {some(found)}, which only the full module can check;"
            " leave that rule out with --avoid, or use `abnfc build`"
        )
    if found := unknowns(grammar):
        raise NoExport(
            f"it depends on {some(found)}, which the grammar leaves"
            " open; supply a definition with --import or --override"
        )
    return grammar
