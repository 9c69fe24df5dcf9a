"""Keep counts, and texts that a grammar repeats with `same`, right when a text is edited."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from abnfc.engine import Reference, references
from abnfc.protocols import Module, Node

Edit = tuple[int, int, str]  # put the string in place of text[start:end]

_COUNTS = {10: re.compile("[0-9]{1,100}"), 16: re.compile("[0-9A-Fa-f]{1,100}")}


class Tie(NamedTuple):
    """`text[start:end]` has the length that `source` gives, or else repeats `source`."""

    source: Node[str]
    start: int
    end: int
    base: int | None  # of a count
    holder: Node[str]  # the innermost node around the stretch
    root: Node[str]
    width: int = 1  # the fewest digits that a count may have


def ties_of(module: Module, rule: str, text: str) -> list[Tie]:
    """The ties of a text in reading order. It has none unless it is certainly valid."""
    try:
        if not (found := references(module, rule, text)):
            return []
        root = module.parse(rule, text)
    except (module.Undecided, module.ParseError):
        return []
    by_start: dict[int, list[Node[str]]] = {}
    for node in (nodes := [root]):
        by_start.setdefault(node.start, []).append(node)
        nodes += node.children
    ties = (_tie(module, text, root, by_start, each) for each in found)
    return list(filter(None, ties))


def _tie(
    module: Module,
    text: str,
    root: Node[str],
    by_start: dict[int, list[Node[str]]],
    reference: Reference,
) -> Tie | None:
    """None if the text or its tree shows that the reference's derivation came to nothing."""
    start, key, value, starts, base = reference
    sources = (
        node
        for offset in reversed(starts)
        for node in by_start.get(offset, ())
        if node.end <= start and text[node.start : node.end] == value
    )
    if (source := next(sources, None)) is None:
        return None
    if base is None:
        end = start + len(value)
        fits = text[start:end].lower() == value.lower()
    else:
        end = start + int(value, base) if _COUNTS[base].fullmatch(value) else -1
        fits = start <= end <= len(text)
    if not fits:
        return None
    widths = range(1, len(value) if base else 0)
    width = next((n for n in widths if module.accepts(key, "1".zfill(n))), len(value))
    return Tie(source, start, end, base, node_around(root, start, end), root, width)


def node_around(node: Node[str], start: int, end: int) -> Node[str]:
    """The innermost node that holds this span."""
    while inner := [c for c in node.children if c.start <= start and end <= c.end]:
        node = inner[0]
    return node


def repairs(text: str, edits: Sequence[Edit], ties: Sequence[Tie]) -> list[Edit]:
    """The further edits that keep the ties, in offsets of `text` like `edits`.

    A count or a copy that is edited itself is left alone.
    """
    found: list[Edit] = []
    # One repair can call for another, as when an inner count gets fewer digits.
    for _ in ties:
        needed = (_repair(text, edits, found, tie) for tie in ties)
        found, before = list({e[:2]: e for e in needed if e}.values()), found
        if found == before:
            break
    return found


def edited(text: str, edits: Sequence[Edit], ties: Sequence[Tie]) -> str:
    """The text after edits that do not overlap, with the ties kept."""
    return _applied(text, 0, len(text), [*edits, *repairs(text, edits, ties)])


def _repair(
    text: str, edits: Sequence[Edit], earlier: list[Edit], tie: Tie
) -> Edit | None:
    source, both = tie.source, [*edits, *earlier]
    if tie.base is None:
        changes = [e for e in both if source.start <= e[0] and e[1] <= source.end]
        if not changes or _touch(edits, tie.start, tie.end):
            return None
        return tie.start, tie.end, _applied(text, source.start, source.end, changes)
    growth = sum(
        len(new) * (tie.start <= start) - (min(end, tie.end) - max(start, tie.start))
        for start, end, new in both
        if start <= tie.end and tie.start <= end
    )
    if not growth or _touch(edits, source.start, source.end):
        return None
    form = "d" if tie.base == 10 else "X" if source.text.isupper() else "x"
    count = format(int(source.text, tie.base) + growth, form)
    return source.start, source.end, count.zfill(tie.width)


def _touch(edits: Iterable[Edit], start: int, end: int) -> bool:
    return any(first < end and start < last for first, last, _ in edits)


def _applied(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """`text[start:end]` after edits that lie within it."""
    pieces = []
    for first, last, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[start:first], new]
        start = max(start, last)
    return "".join([*pieces, text[start:end]])
