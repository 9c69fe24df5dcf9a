"""The naive recognizer of the tests as one more opinion, since it takes left recursion.

It gets the grammar from abnfc's reader, and shares nothing with the emitted module.
"""

from abnfc.grammar.analysis import reachable
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Repetition,
    Text,
    Unknown,
    spellings,
)
from tests import reference

_LONGEST = 40


def verdict(grammar, rule, text):
    """None for a text that is too long for it, or that depends on an unknown."""
    if len(text) > _LONGEST:
        return None
    key = grammar.find(rule).key
    rules = {k: _converted(r.body) for k, r in reachable(grammar, [key]).rules.items()}
    certain, possible = (
        len(text) in reference.trees(rules, text, prose, keep=1)[key, 0]
        for prose in (False, True)
    )
    return certain if certain == possible else None


def _converted(expr):
    match expr:
        case Call(key):
            return ("rule", key)
        case Chars(ranges):
            return ("any", *(("range", chr(low), chr(high)) for low, high in ranges))
        case Text():
            return ("all", *(_converted(Chars(each)) for each in spellings(expr)))
        case Unknown():
            return ("prose",)
        case Concatenation(items):
            return ("all", *map(_converted, items))
        case Alternation(branches):
            return ("any", *map(_converted, branches))
        case Repetition(body, low, high):
            return ("repeat", low, high, _converted(body))
