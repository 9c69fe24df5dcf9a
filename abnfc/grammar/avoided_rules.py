"""A grammar in which some rules match nothing, so that no catch-all can take a text."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from abnfc.grammar.analysis import reachable
from abnfc.grammar.model import Call, Grammar, Rule


def rules_like(grammar: Grammar, glob: str) -> list[str]:
    """The keys of the rules that a generator takes a glob to mean."""
    pattern = glob.lower()
    return [
        key
        for key, rule in grammar.rules.items()
        if fnmatchcase(key, pattern) or fnmatchcase(rule.name.lower(), pattern)
    ]


def avoiding(
    grammar: Grammar, globs: Iterable[str], start: Iterable[Rule] = ()
) -> Grammar:
    """`grammar` with no match for the rules that a glob names, whatever their case.

    With `start`, only what those rules still reach. A glob that names no rule of the
    whole grammar is likely a slip, and gets a warning.
    """
    rules = dict(grammar.rules)
    for glob in dict.fromkeys(globs):
        named = rules_like(grammar, glob)
        if not named:
            warnings.warn(f"--avoid {glob} matches no rule", stacklevel=2)
        # A rule that only calls itself has no match.
        rules |= {key: replace(rules[key], body=Call(key)) for key in named}
    keys = [rule.key for rule in start]
    return reachable(Grammar(rules), keys) if keys else Grammar(rules)
