"""Parse trees and ambiguity."""

from __future__ import annotations

from collections.abc import Iterator

from .derivations import _Path, _Search
from .explaining import Mismatch, explain
from .frames import _MET, _NO_UNKNOWNS
from .matching import _MAX_DEPTH, _MAX_STEPS, Undecided, accepts
from .registry import _Rule, _rule_named


class ParseError(ValueError):
    """The text is rejected; `mismatch` says where."""

    def __init__(self, mismatch: Mismatch) -> None:
        super().__init__(mismatch)
        self.mismatch = mismatch


class Node:
    """A rule and the part of the text that it matched.

    It is a view of a flat table, so that nothing done with a deep tree recurses.
    """

    __slots__ = ("_index", "_source", "_stop", "_table", "end", "rule", "start")

    def __init__(
        self, source: str | bytes, table: list[tuple[str, int, int, int]], index: int
    ) -> None:
        self._source, self._table, self._index = source, table, index
        self.rule, self.start, self.end, size = table[index]
        self._stop = index + size

    @property
    def text(self) -> str | bytes:
        return self._source[self.start : self.end]

    @property
    def children(self) -> list[Node]:
        children, index = [], self._index + 1
        while index < self._stop:
            children.append(Node(self._source, self._table, index))
            index = children[-1]._stop
        return children

    def find(self, rule: str) -> Node | None:
        """The first node of that rule, this one included, in reading order."""
        return next(self._named(rule.lower()), None)

    def find_all(self, rule: str) -> list[Node]:
        """Every node of that rule, this one included, in reading order."""
        return list(self._named(rule.lower()))

    def _named(self, name: str) -> Iterator[Node]:
        for index in range(self._index, self._stop):
            if self._table[index][0].lower() == name:
                yield Node(self._source, self._table, index)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and self.text == other.text
            and self._table[self._index : self._stop]
            == other._table[other._index : other._stop]
        )

    def __hash__(self) -> int:
        return hash(self._table[self._index])

    def __repr__(self) -> str:
        text = self._source[self.start : min(self.end, self.start + 40)]
        return f"<Node {self.rule} {self.start}:{self.end} {text!r}>"


def _tree(rule: _Rule, path: _Path, text: str | bytes) -> Node:
    """Lay out a derivation in reading order as (rule, start, end, number of nodes)."""
    table: list[tuple[str, int, int, int]] = []
    todo: list[_Path | None] = [(None, 0, 0, False, rule, path)]
    opened: list[tuple[int, str, int]] = []
    offset = 0
    while todo:
        if not (step := todo.pop()):
            index, name, start = opened.pop()
            table[index] = name, start, offset, len(table) - index
        elif not step[4]:
            offset += 1
        else:
            opened.append((len(table), step[4].name, offset))
            table.append(("", 0, 0, 0))
            if inner := step[5]:
                steps = []
                while inner:
                    if inner[3] or inner[4]:
                        steps.append(inner)
                    if not inner[0] or inner[4] and not inner[5]:
                        todo.append(None)  # ends this call, or a tail call within it
                    inner = inner[0]
                todo += steps
    return Node(text, table, 0)


def parse(
    rule: str,
    text: str | bytes,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> Node:
    """The text's tree: from left to right, earlier alternatives and more repeats win."""
    if mismatch := explain(rule, text, max_steps=max_steps, max_depth=max_depth):
        raise ParseError(mismatch)
    start = _rule_named(rule)
    return _tree(
        start, _Search(start, text, max_steps, _NO_UNKNOWNS, True).preferred(), text
    )


def is_ambiguous(
    rule: str,
    text: str | bytes,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> bool:
    """Whether the text has two different trees. May raise `Undecided`."""
    if not accepts(rule, text, max_steps=max_steps, max_depth=max_depth):
        return False
    if _Search(_rule_named(rule), text, max_steps, _NO_UNKNOWNS, False).other():
        return True
    if _MET and _Search(_rule_named(rule), text, max_steps, None, False).other():
        raise Undecided("a second tree depends on text that the grammar leaves open")
    return False
