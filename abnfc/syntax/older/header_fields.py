"""Rules for header fields, such as `"Date" ":" date`."""

import re

from abnfc.syntax.older.element_edges import is_space
from abnfc.syntax.tree import Name, Node, Number, Prose, Sequence, String, walk

_FIELD_NAME = re.compile(r"[A-Z][A-Za-z0-9-]+")


def colon_end(branch: Node, any_case: bool = False) -> int:
    """How many elements spell `"Name" ":"`; 0 if it is no header field."""
    match branch:
        case Sequence(items=[first, String(value=":"), _, *_]):
            # SIP gives a field two names: ("From" / "f").
            leaf = _first_leaf(first)
            name, count = leaf.value if isinstance(leaf, String) else "", 2
        case Sequence(items=[String(value=text), _, *_]) if text.endswith(":"):
            name, count = text[:-1], 1
        case _:
            return 0
    return count if _FIELD_NAME.fullmatch(name.upper() if any_case else name) else 0


def field_name(branch: Node, any_case: bool = False) -> int:
    """`colon_end`, if no white space is written after the colon."""
    if not (count := colon_end(branch, any_case)) or not isinstance(branch, Sequence):
        return 0
    return 0 if is_space(_first_leaf(branch.items[count])) else count


def _first_leaf(node: Node) -> Node:
    return next(n for n in walk(node) if isinstance(n, Name | String | Number | Prose))
