"""Canonical ABNF: parsing what is printed gives an equal tree."""

from collections.abc import Iterable

from abnfc.syntax.tree import (
    Choice,
    Group,
    Name,
    Node,
    Number,
    Prose,
    Repeat,
    Sequence,
    String,
)

_WIDTH = 76
_MAX_HANG = 24  # after a longer name, further lines are not aligned with the "="
_FORMATS = {"b": "b", "d": "d", "x": "02X"}


def rule(name: str, branches: Iterable[Node], incremental: bool = False) -> str:
    """On one line if it fits, else broken between alternatives, else between elements."""
    head = f"{name} {'=/' if incremental else '='}"
    hang = " " * (len(name) + 1 if len(name) < _MAX_HANG else 4)
    lines, was_short = [head], True
    for number, branch in enumerate(branches):
        first, *rest = words = _words(branch)
        length = len(" ".join(words))
        if not number:
            lines[-1] += f" {first}"
        elif was_short and len(lines[-1]) + 3 + length <= _WIDTH:
            lines[-1] += f" / {first}"
        else:
            lines.append(f"{hang}/ {first}")
        lines_before = len(lines)
        for word in rest:
            if len(lines[-1]) + 1 + len(word) <= _WIDTH:
                lines[-1] += f" {word}"
            else:
                lines.append(f"{hang}  {word}")
        was_short = len(lines) == lines_before
    return "\n".join(lines)


def element(node: Node) -> str:
    return " ".join(_words(node))


def _words(node: Node) -> list[str]:
    """The pieces between which a line may break."""
    match node:
        case Name():
            return [node.name]
        case String() if '"' in node.value:
            return [f"{'' if node.sensitive else '%i'}'{node.value}'"]
        case String():
            return [f'{"%s" * node.sensitive}"{node.value}"']
        case Number():
            digits = (format(value, _FORMATS[node.base]) for value in node.values)
            return [f"%{node.base}{('-' if node.is_range else '.').join(digits)}"]
        case Prose():
            return [f"<{node.text}>"]
        case Group():
            opening, closing = "[]" if node.optional else "()"
            return _wrapped(opening, _words(node.body), closing)
        case Repeat():
            return _wrapped(count(node), _words(node.body))
        case Sequence():
            return [word for item in node.items for word in _words(item)]
        case Choice():
            words = _words(node.branches[0])
            for branch in node.branches[1:]:
                words += _wrapped("/ ", _words(branch))
            return words


def _wrapped(before: str, words: list[str], after: str = "") -> list[str]:
    words[0] = before + words[0]
    words[-1] += after
    return words


def count(node: Repeat) -> str:
    if node.low == node.high and not node.is_list:
        return str(node.low)
    """What stands before the element: `2`, `1*` or `#`."""
    high = "" if node.high is None else node.high
    return f"{node.low or ''}{'#' if node.is_list else '*'}{high}"
