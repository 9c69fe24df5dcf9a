"""A checked grammar as plain RFC 5234 and RFC 7405: no imports, lists or core rules."""

from abnfc.grammar.core_rules import CORE
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Repetition,
    Text,
    Unknown,
)


def plain_names(grammar):
    """A name for each key that is legal, distinct and not that of a core rule."""
    names, taken = {}, set(CORE)
    for key in grammar.rules:
        name = key.replace(".", "-").replace("_", "-")
        while name in taken:
            name += "-own"
        names[key] = name
        taken.add(name)
    return names


def flatten(grammar, without=()):
    names = plain_names(grammar)

    def show(expr, within=Alternation):
        """With no more groups than its author needed."""
        match expr:
            case Call(key):
                return names[key]
            case Chars(ranges):
                parts = [_range(*ends) for ends in ranges]
                return _grouped(" / ", parts, within is not Alternation)
            case Text(value, fold) if all(" " <= c <= "~" and c != '"' for c in value):
                return f'{"" if fold else "%s"}"{value}"'
            case Text(value, fold) if fold:
                letters = (Text(c, c.isascii() and c.isalpha()) for c in value)
                return show(Concatenation(tuple(letters)), within)
            case Text(value):
                return "%x" + ".".join(f"{ord(char):02X}" for char in value)
            case Unknown():
                return "<left open>"
            case Concatenation(items):
                parts = [show(item, Concatenation) for item in items] or ['""']
                return _grouped(" ", parts, within is Repetition)
            case Alternation(branches):
                return _grouped(
                    " / ", [*map(show, branches)], within is not Alternation
                )
            case Repetition(body, low, high):
                text = f"{low}*{'' if high is None else high}{show(body, Repetition)}"
                return f"({text})" if within is Repetition else text

    return "".join(
        f"{names[key]} = {show(rule.body)}\n"
        for key, rule in grammar.rules.items()
        if key not in without
    )


def _range(low, high):
    return f"%x{low:02X}" if low == high else f"%x{low:02X}-{high:02X}"


def _grouped(separator, parts, needed):
    text = separator.join(parts)
    return f"({text})" if needed and len(parts) > 1 else text
