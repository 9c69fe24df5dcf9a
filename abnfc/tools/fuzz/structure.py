"""What the grammar sees in an input, valid or not."""

from collections.abc import Iterable, Iterator
from itertools import islice
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits, punctuation
from typing import Any, NamedTuple

from abnfc.tools.fuzz.model import Oracle

# From plain to odd.
_ALPHABET = f"{digits}{ascii_lowercase}{ascii_uppercase}{punctuation} \r\n\t"
_REACH = 12  # how far from a mismatch a repair is looked for
_MAX_READ = 10_000_000  # characters put to the oracle for one repair


class Piece(NamedTuple):
    """A node of a parse tree."""

    rule: str
    start: int
    end: int
    cuts: tuple[int, ...]  # where it and each of its children start and end
    parent: str


class Edit(NamedTuple):
    start: int
    end: int
    new: str = ""

    def applied(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


def simplicity(text: str) -> tuple[int, list[int]]:
    """A sort key: shorter first, then plainer."""
    return len(text), [_ALPHABET.find(c) + 1 or 256 + ord(c) for c in text]


def sort_of(char: str) -> str:
    """Characters that one bug is likely to treat alike."""
    if not char.isascii():
        return "other digit" if char.isdigit() else "not ASCII"
    if char.isalnum():
        return "digit" if char.isdigit() else "letter"
    return "blank" if char and not "!" <= char <= "~" else char


def pieces(oracle: Oracle, text: str) -> list[Piece]:
    """The nodes of a valid text, each before its children; of any other text, none."""
    found = []
    stack: list[tuple[Any, str]] = [(tree, "")] if (tree := oracle.tree(text)) else []
    while stack:
        node, parent = stack.pop()
        children = node.children
        cuts = {end for each in (node, *children) for end in (each.start, each.end)}
        found.append(Piece(node.rule, node.start, node.end, (*sorted(cuts),), parent))
        stack += [(child, node.rule) for child in reversed(children)]
    return found


def innermost(nodes: Iterable[Piece], start: int, end: int) -> Piece | None:
    around = [node for node in nodes if node.start <= start and end <= node.end]
    return around[-1] if around else None


def repair(oracle: Oracle, text: str, offset: int) -> Edit | None:
    """A small edit near the mismatch that makes the text valid."""
    edits = islice(_repairs(text, offset), _MAX_READ // (len(text) + 1))
    return next((edit for edit in edits if oracle.verdict(edit.applied(text))), None)


def _repairs(text: str, offset: int) -> Iterator[Edit]:
    length = len(text)
    if offset < length:
        yield from (Edit(offset, offset + 1, char) for char in _ALPHABET)
    yield from (Edit(offset, offset, char) for char in _ALPHABET)
    # A word that the grammar does not have, such as NaN, stands for some other value.
    start = len(text[:offset].rstrip(ascii_letters))
    end = length - len(text[offset:].lstrip(ascii_letters))
    if end - start > 2 and start <= offset < end:
        yield from (Edit(start, end, char) for char in "0a")
    for size in range(1, _REACH):
        for start in range(min(offset, length - size), max(offset - size, 0) - 1, -1):
            yield Edit(start, start + size)
    yield Edit(offset, length)


def borrowed_pieces(oracle: Oracle, text: str) -> list[Piece]:
    """The nodes of an invalid text's repair, as they lie in the text itself."""
    mismatch = oracle.mismatch(text)
    if not mismatch or not (edit := repair(oracle, text, mismatch.offset)):
        return []
    growth = len(edit.new) - (edit.end - edit.start)

    def moved(offset: int) -> int:
        return offset if offset <= edit.start else offset - growth

    return [
        Piece(rule, moved(start), moved(end), tuple(map(moved, cuts)), parent)
        for rule, start, end, cuts, parent in pieces(oracle, edit.applied(text))
    ]


def simplest_texts(oracle: Oracle, texts: Iterable[str]) -> dict[str, str]:
    """For each rule, the simplest thing that it matches in these texts."""
    best: dict[str, str] = {}
    for text in texts:
        for rule, start, end, *_ in pieces(oracle, text):
            if rule not in best or end - start <= len(best[rule]):
                part = text[start:end]
                best[rule] = min(best.get(rule, part), part, key=simplicity)
    return best
