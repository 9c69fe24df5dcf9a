"""A checked grammar as plain RFC 5234 and RFC 7405: no imports, lists or core rules."""

from abnfc.check.core import CORE
from abnfc.check.model import (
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


def flatten(grammar):
    names = plain_names(grammar)

    def show(expr):
        match expr:
            case Call(key):
                return names[key]
            case Chars(ranges):
                return _grouped(" / ", [_range(*ends) for ends in ranges])
            case Text(value, fold) if all(" " <= c <= "~" and c != '"' for c in value):
                return f'{"" if fold else "%s"}"{value}"'
            case Text(value, fold) if fold:
                return _grouped(
                    " ", [show(Text(c, c.isascii() and c.isalpha())) for c in value]
                )
            case Text(value):
                return "%x" + ".".join(f"{ord(char):02X}" for char in value)
            case Unknown():
                return "<left open>"
            case Concatenation(items):
                return _grouped(" ", [*map(show, items)] or ['""'])
            case Alternation(branches):
                return _grouped(" / ", [*map(show, branches)])
            case Repetition(body, low, high):
                body = f"({show(body)})" if isinstance(body, Repetition) else show(body)
                return f"{low}*{'' if high is None else high}{body}"

    return "".join(
        f"{names[key]} = {show(r.body)}\n" for key, r in grammar.rules.items()
    )


def _range(low, high):
    return f"%x{low:02X}" if low == high else f"%x{low:02X}-{high:02X}"


def _grouped(separator, parts):
    return parts[0] if len(parts) == 1 else f"({separator.join(parts)})"
