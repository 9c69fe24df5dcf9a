"""The parts of an input, edits to it, and the order from simple inputs to odd ones."""

import re
from collections.abc import Callable, Iterable
from string import ascii_lowercase, ascii_uppercase, digits, punctuation
from typing import NamedTuple

from abnfc.testgen.fuzz.fuzz_model import Oracle

# From plain to odd.
ALPHABET = f"{digits}{ascii_lowercase}{ascii_uppercase}{punctuation} \r\n\t"

Recasing = Callable[[str], str]
RECASINGS: tuple[Recasing, ...] = str.upper, str.lower, str.title


class InputPiece(NamedTuple):
    """A node of a parse tree."""

    rule: str
    start: int
    end: int
    cuts: tuple[int, ...]  # where it and each of its children start and end
    parent: str


class TextEdit(NamedTuple):
    start: int
    end: int
    new: str = ""

    def applied(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


def simplicity(text: str) -> tuple[int, list[int]]:
    """A sort key: shorter first, then plainer."""
    return len(text), [ALPHABET.find(c) + 1 or 256 + ord(c) for c in text]


def sort_of(char: str) -> str:
    """Characters that one bug is likely to treat alike."""
    if not char.isascii():
        return "other digit" if char.isdigit() else "not ASCII"
    if char.isalnum():
        return "digit" if char.isdigit() else "letter"
    return "blank" if char and not "!" <= char <= "~" else char


def pieces(oracle: Oracle, text: str) -> list[InputPiece]:
    """The nodes of the text's tree, parents first. A text that does not match has none."""
    found = []
    stack = [(tree, "")] if (tree := oracle.tree(text)) else []
    while stack:
        node, parent = stack.pop()
        children = node.children
        cuts = {end for each in (node, *children) for end in (each.start, each.end)}
        found.append(
            InputPiece(node.rule, node.start, node.end, (*sorted(cuts),), parent)
        )
        stack += [(child, node.rule) for child in reversed(children)]
    return found


def innermost(nodes: Iterable[InputPiece], start: int, end: int) -> InputPiece | None:
    around = [node for node in nodes if node.start <= start and end <= node.end]
    return around[-1] if around else None


def texts_by_rule(oracle: Oracle, texts: Iterable[str]) -> dict[str, set[str]]:
    """All that each rule matches in these texts."""
    found: dict[str, set[str]] = {}
    for text in texts:
        for rule, start, end, *_ in pieces(oracle, text):
            found.setdefault(rule, set()).add(text[start:end])
    return found


def recased(text: str, way: Recasing) -> str:
    """With only ASCII letters changed."""
    return re.sub("[A-Za-z]+", lambda word: way(word[0]), text)
