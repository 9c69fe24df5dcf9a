"""A grammar in which some rules match nothing, so that no catch-all can take a text."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from abnfc.check.analysis import reachable
from abnfc.check.model import Call, Grammar, Rule


def avoiding(
    grammar: Grammar, globs: Iterable[str], start: Iterable[Rule] = ()
) -> Grammar:
    """`grammar` with no match for the rules that a glob names, whatever their case.

    With `start`, only what those rules still reach. A glob that names no rule of the
    whole grammar is likely a slip, and gets a warning.
    """
    rules = dict(grammar.rules)
    for glob in dict.fromkeys(globs):
        named = [rule for rule in grammar.rules.values() if _is_named(rule, glob)]
        if not named:
            warnings.warn(f"--avoid {glob} matches no rule", stacklevel=2)
        # A rule that only calls itself has no match.
        rules |= {rule.key: replace(rule, body=Call(rule.key)) for rule in named}
    keys = [rule.key for rule in start]
    return reachable(Grammar(rules), keys) if keys else Grammar(rules)


def _is_named(rule: Rule, glob: str) -> bool:
    """A borrowed rule goes by `host` as well as by `rfc3986.host`."""
    names = rule.key, rule.name.lower()
    return any(fnmatchcase(name, glob.lower()) for name in names)
