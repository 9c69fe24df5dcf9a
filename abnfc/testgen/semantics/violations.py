"""Find the nodes of a tree that fail their checks."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from abnfc.protocols import Node
from abnfc.testgen.semantics.semantics_entries import Check, SemanticsError

_SHOWN = 60


@dataclass(frozen=True)
class Violation:
    """A part of a text that the grammar takes and a check forbids.

    It stands where a module's `Mismatch` would, and has the same fields for its place.
    """

    check: Check
    node: Node[str]
    source: str  # the whole text

    @property
    def rule(self) -> str:
        return self.check.rule

    @property
    def offset(self) -> int:
        return self.node.start

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.source.rfind("\n", 0, self.offset)

    def __str__(self) -> str:
        text = self.node.text
        shown = json.dumps(text[:_SHOWN]) + "..." * (len(text) > _SHOWN)
        return (
            f"line {self.line}, column {self.column}:"
            f" {shown} fails the check of {self.rule} ({self.check.origin})"
        )


def nodes_of(tree: Node[str], rule: str) -> list[Node[str]]:
    """Older modules know a borrowed rule's nodes only by its bare name."""
    if not hasattr(tree, "transform"):
        rule = rule.rpartition(".")[2]
    return list(tree.find_all(rule))


def violations(checks: Sequence[Check], tree: Node[str]) -> Iterator[Violation]:
    """From left to right. A node with a failing node inside it is not checked."""
    due = [(check, node) for check in checks for node in nodes_of(tree, check.rule)]
    depths = _depths(tree) if _share_spans(due) else {}
    due.sort(key=lambda d: (d[1].end, -d[1].start, -depths.get(_key(d[1]), 0)))
    source = tree.text
    failed_at = -1  # where the latest failing node starts
    for check, node in due:
        if node.start > failed_at and not check.passes(node, tree):
            failed_at = node.start
            yield Violation(check, node, source)


def _key(node: Node[str]) -> tuple[str, int, int]:
    return node.rule, node.start, node.end


def _share_spans(due: list[tuple[Check, Node[str]]]) -> bool:
    return len({(node.start, node.end) for _, node in due}) < len(due)


def _depths(tree: Node[str]) -> dict[tuple[str, int, int], int]:
    depths, todo = {}, [(tree, 0)]
    while todo:
        node, depth = todo.pop()
        depths[_key(node)] = depth
        todo += [(child, depth + 1) for child in node.children]
    return depths


@dataclass(frozen=True)
class _BareRoot:
    """What the roots of all the trees of one text have in common."""

    rule: str
    text: str
    start: int
    end: int


def violation_of_every_tree(
    checks: Sequence[Check], tree: Node[str]
) -> Violation | None:
    """A check of the root that fails without looking at the root's children."""
    root = cast(Node[str], _BareRoot(tree.rule, tree.text, tree.start, tree.end))
    for check in checks:
        if check.rule.rpartition(".")[2].lower() == root.rule.lower():
            try:
                if not check.passes(root, root):
                    return Violation(check, tree, root.text)
            except SemanticsError:  # it asked for more than the text
                continue
    return None
