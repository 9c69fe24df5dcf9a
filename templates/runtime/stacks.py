"""Stacks: what one derivation still has to do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .items import _Item
from .paths import _Paths, _Push, _View
from .rules import _Rule

_MAX_CLOSES = 16  # more nodes than this that end together are a sign of right recursion
_SEARCH_DEPTH = 64  # how far down to look for a part to spill


class _Stack:
    """Close `closes` nodes, go on at `item`, and when its rule ends do what is `below`.

    The bottom has no item. It waits for the end of the text, or stands for a stack that
    has been spilled. Each stack is made once, so equal stacks are the same object.
    """

    __slots__ = (
        "below",
        "closes",
        "costs",
        "depth",
        "first",
        "is_recursive",
        "item",
        "rules",
        "shape",
    )

    def __init__(
        self, closes: int, item: _Item | None, below: _Stack | None, first: int
    ) -> None:
        self.closes, self.item, self.below = closes, item, below
        self.first = first  # the classes that it can take next
        self.depth: int = 0
        self.rules: frozenset[_Rule] = frozenset()  # of its items
        self.is_recursive: bool = closes > _MAX_CLOSES  # whether it may grow for ever
        self.shape: object = first  # as for an item; the nodes to close do not matter
        self.costs: tuple[int, ...] = ()
        if item and below:
            self.depth, self.rules = below.depth + 1, below.rules
            self.is_recursive |= below.is_recursive or item.rule in below.rules
            if item.rule not in below.rules:
                self.rules |= {item.rule}


class _Stacks:
    def __init__(self, paths: _Paths) -> None:
        self.paths, self.cache = paths, paths.cache
        self._stacks: dict[object, _Stack] = self.cache.table()
        self._shapes: dict[object, object] = self.cache.table()

    def bottom(self, first: int, view: _View, closes: int = 0) -> _Stack:
        key = closes, first, view
        return self._stacks.get(key) or self.cache.keep(
            self._stacks, key, _Stack(closes, None, None, first)
        )

    def pushed(self, stack: _Stack, pushes: Iterable[_Push], view: _View) -> _Stack:
        for closes, item in pushes:
            if item:
                stack = self._on(stack, closes, item, view)
            elif stack.item and stack.below:  # a tail call only adds to what is closed
                stack = self._on(stack.below, stack.closes + closes, stack.item, view)
            else:
                stack = self.bottom(stack.first, view, stack.closes + closes)
        return stack

    def _on(self, below: _Stack, closes: int, item: _Item, view: _View) -> _Stack:
        if stack := self._stacks.get((closes, item, below)):
            return stack
        first = 0
        for path in self.paths.at(item, view):
            first |= path.classes or below.first
        stack = _Stack(closes, item, below, first)
        shape, costs = item.shape_and_costs()
        stack.shape = self.cache.keep(self._shapes, (shape, below.shape), object())
        stack.costs = below.costs + costs
        return self.cache.keep(
            self._stacks, (closes, item, below), stack, len(stack.costs)
        )

    def moved(
        self, stack: _Stack, old: _Stack | None, new: _Stack, view: _View
    ) -> _Stack:
        """What `stack` holds above `old`, or else above its bottom, put on `new`."""
        pushes = []
        while stack is not old:
            pushes.append(_Push(stack.closes, stack.item))
            if not stack.below:
                break
            stack = stack.below
        return self.pushed(new, reversed(pushes), view)


def _part_to_spill(stacks: Sequence[_Stack]) -> _Stack | None:
    """A lower part that all the stacks share, and above which one of its rules recurs."""
    if not all(stack.is_recursive for stack in stacks):
        return None
    front = set(stacks)
    for _ in range(_SEARCH_DEPTH):
        top = max(front, key=lambda stack: stack.depth)
        if len(front) == 1 and top.closes > _MAX_CLOSES:
            return top
        if not (top.is_recursive and top.item and top.below):
            break
        if len(front) == 1 and top.item.rule in top.below.rules:
            return top.below
        front = {s.below if s.below and s.depth == top.depth else s for s in front}
    return None
