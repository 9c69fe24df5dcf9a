"""The nodes of a tree, which are views of one flat table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, AnyStr, Generic, NamedTuple

# For each node in reading order: its label, its start and end in the text, and how many
# cells it takes together with the nodes below it. A bare list takes a fifth of the memory
# of objects, and nothing that is done with it recurses.
_Table = list[Any]
_START = 1
_FINISH = 2
_SIZE = 3
_CELLS = 4
_STEPS_PER_NODE = 10  # so that max_steps bounds memory too


class _Label(NamedTuple):
    name: str
    answers_to: tuple[str, str]  # in lower case: "rfc3986.host" and "host"


class Node(Generic[AnyStr]):
    """A rule and the part of the text that it matched."""

    __slots__ = ("_at", "_source", "_stop", "_table", "end", "rule", "start")
    __iter__ = None  # `node[...]` takes a rule, not an index
    rule: str
    start: int
    end: int
    _source: AnyStr
    _table: _Table
    _at: int  # its first cell
    _stop: int  # the cell after the last node below it

    @property
    def text(self) -> AnyStr:
        return self._source[self.start : self.end]

    @property
    def children(self) -> list[Node[AnyStr]]:
        at, stop = self._at + _CELLS, self._stop
        children: list[Node[AnyStr]] = []
        while at < stop:
            # This is `_node(...)` written out, which saves a quarter of a walk's time.
            child: Node[AnyStr] = Node()
            child._source = self._source
            child._table = table = self._table
            child._at = at
            child.rule = table[at].name
            child.start = table[at + _START]
            child.end = table[at + _FINISH]
            child._stop = at = at + table[at + _SIZE]
            children.append(child)
        return children

    def find(self, rule: str) -> Node[AnyStr] | None:
        """The first node of that rule, this one included, in reading order."""
        name, table, at = rule.lower(), self._table, self._at
        while at < self._stop:
            if name in table[at].answers_to:
                return _node(self._source, table, at)
            at += _CELLS
        return None

    def find_all(self, rule: str) -> list[Node[AnyStr]]:
        """Every node of that rule, this one included, in reading order."""
        name, table = rule.lower(), self._table
        cells = range(self._at, self._stop, _CELLS)
        return [
            _node(self._source, table, at)
            for at in cells
            if name in table[at].answers_to
        ]

    def __getitem__(self, rule: str) -> Node[AnyStr]:
        """As `find`, but a `KeyError` where there is none."""
        if node := self.find(rule):
            return node
        raise KeyError(rule)

    def transform(
        self, functions: Mapping[str, Callable[[Node[AnyStr], list[Any]], Any]]
    ) -> Any:
        """Turn the tree into values, from the bottom up and from left to right.

        A rule's function gets the node, and a list of the values of the nearest nodes
        below it that have a function. The result is this node's value or, if it has no
        function, that list.
        """
        by_name = {name.lower(): function for name, function in functions.items()}
        values: list[Any] = []
        # Nodes that wait for those below, each with its function and its first value.
        waiting: list[tuple[Node[AnyStr], Callable[..., Any], int]] = []
        has_function = False
        for at in range(self._at, self._stop, _CELLS):
            key, name = self._table[at].answers_to
            if function := by_name.get(key) or by_name.get(name):
                node = _node(self._source, self._table, at)
                waiting.append((node, function, len(values)))
                has_function |= at == self._at
            while waiting and waiting[-1][0]._stop == at + _CELLS:
                node, function, first = waiting.pop()
                values[first:] = [function(node, values[first:])]
        return values[0] if has_function else values

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and self.text == other.text
            and self._table[self._at : self._stop]
            == other._table[other._at : other._stop]
        )

    def __hash__(self) -> int:
        return hash((self.rule, self.start, self.end))

    def __repr__(self) -> str:
        text = self._source[self.start : min(self.end, self.start + 40)]
        return f"<Node {self.rule} {self.start}:{self.end} {text!r}>"


def _node(source: AnyStr, table: _Table, at: int = 0) -> Node[AnyStr]:
    """Making a node is much quicker if its class has no `__init__`."""
    node: Node[AnyStr] = Node()
    node._source, node._table, node._at = source, table, at
    node.rule = table[at].name
    node.start, node.end = table[at + _START], table[at + _FINISH]
    node._stop = at + table[at + _SIZE]
    return node
