"""Show a parse tree, however deep."""

import json
from collections.abc import Iterator
from typing import Any

from abnfc.engine import text_before
from abnfc.protocols import Node

_MAX_INDENT = 60
_MAX_SHOWN = 60
# Text at every level would make the output quadratic in the depth.
_MAX_JSON_TEXT = 1000


def _excerpt(node: Node[Any], stop: int) -> str:
    text = text_before(node, stop)
    return text if isinstance(text, str) else text.decode("latin-1")


def indented(root: Node[Any]) -> Iterator[str]:
    """A line for each node. Far down, a number takes the place of more indentation."""
    todo = [(root, 0)]
    while todo:
        node, depth = todo.pop()
        margin = "  " * min(depth, _MAX_INDENT) + f"[{depth}] " * (depth > _MAX_INDENT)
        stop = min(node.end, node.start + _MAX_SHOWN)
        shown = repr(_excerpt(node, stop)) + "..." * (stop < node.end)
        yield f"{margin}{node.rule} {node.start}:{node.end} {shown}"
        todo += [(child, depth + 1) for child in reversed(node.children)]


def as_json(root: Node[Any]) -> Iterator[str]:
    """The pieces of one JSON object; `json.dumps` would recurse."""
    todo: list[Node[Any] | str] = [root]
    while todo:
        node = todo.pop()
        if isinstance(node, str):
            yield node
            continue
        fields = {"rule": node.rule, "start": node.start, "end": node.end}
        if node.end - node.start <= _MAX_JSON_TEXT or not node.children:
            fields["text"] = _excerpt(node, node.end)
        yield json.dumps(fields)[:-1] + ', "children": ['
        todo.append("]}")
        for number, child in enumerate(reversed(node.children)):
            todo += [", ", child] if number else [child]
