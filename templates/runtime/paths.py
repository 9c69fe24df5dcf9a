"""Paths: the ways from an item to the next character, with the nodes opened and closed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .items import _InText, _Item, _Move
from .nodes import _Label
from .options import _Options
from .rules import _END, _Rule

_MAX_PATHS = 2000  # from one item; and marks on one path
_MAX_MARKS = 20_000  # on all the paths from one item

# In order: a label opens a node, and None closes the innermost one.
_Marks = tuple[_Label | None, ...]


class _NeedsSearch(Exception):
    """Threads cannot find this tree, if there is one; `_Search` has to."""


class _View(NamedTuple):
    """Which nodes and which trees a caller wants."""

    kept: frozenset[_Rule] | None = None  # the rules that get nodes; None is all
    lenient: bool = False  # whether unknowns stand for any text, or for none
    every_way: bool = False  # whether to find rivals of the preferred tree too

    @property
    def ways(self) -> int:
        """How many ways to the same stack are worth keeping."""
        return 2 if self.every_way else 1


class _Push(NamedTuple):
    """Work left for later: to close some nodes, and then to go on at `item`, if any."""

    closes: int
    item: _Item | None


class _Path(NamedTuple):
    classes: int  # of the character that it reads; 0 if it ends the rule instead
    marks: _Marks
    pushes: tuple[_Push, ...]  # outermost first


class _Paths:
    def __init__(self, options: _Options) -> None:
        self.options, self.cache = options, options.cache
        self._paths: dict[tuple[_Item, _View], list[_Path]] = self.cache.table()

    def at(self, start: _Item, view: _View) -> list[_Path]:
        """The paths from an item, best first. Left recursion raises `_NeedsSearch`."""
        if (paths := self._paths.get((start, view))) is not None:
            return paths
        if isinstance(start.place, _InText):  # the commonest kind has just one way on
            (move,) = self.options.items.moves(start)
            paths = [_Path(move.classes, (), self._pushes(0, move))]
            return self.cache.keep(self._paths, (start, view), paths, 4)
        known: dict[_Item, list[_Path]] = {}
        working = {start: self._needs(start, view, known)}
        while working:
            item = next(reversed(working))
            needed = next(working[item], None)
            if needed is None:
                del working[item]
                paths = known[item] = self._composed(item, view, known)
                parts = sum(4 + len(path.marks) // 8 for path in paths)
                self.cache.keep(self._paths, (item, view), paths, parts)
            elif needed in working:
                raise _NeedsSearch
            elif (paths := self._paths.get((needed, view))) is not None:
                known[needed] = paths
            elif needed not in known:
                working[needed] = self._needs(needed, view, known)
        return known[start]

    def _needs(
        self, item: _Item, view: _View, known: dict[_Item, list[_Path]]
    ) -> Iterator[_Item]:
        """Yield the items whose paths this item needs. The caller adds each to `known`."""
        for move in self.options.at(item, view.lenient):
            if move.callee:
                yield (opening := _Item(move.callee))
                can_be_empty = not all(path.classes for path in known[opening])
                if can_be_empty and move.then != item:
                    yield move.then

    def _composed(
        self, item: _Item, view: _View, known: dict[_Item, list[_Path]]
    ) -> list[_Path]:
        paths: list[_Path] = []
        empty_rounds: list[_Marks] = []  # calls that read nothing and lead back here
        for move in self.options.at(item, view.lenient):
            if not move.callee:
                paths.append(_Path(move.classes, (), self._pushes(0, move)))
                continue
            is_kept = view.kept is None or move.callee in view.kept
            opens: _Marks = (self.options.label(move.callee),) if is_kept else ()
            waits = self._pushes(len(opens), move)
            for classes, marks, pushes in self.at(_Item(move.callee), view):
                if classes:
                    paths.append(_Path(classes, opens + marks, waits + pushes))
                    continue
                empty = opens + marks + (None,) * len(opens)
                if move.then == item:
                    empty_rounds.append(empty)
                else:
                    paths += _prefixed(empty, self.at(move.then, view))
        if view.every_way:
            paths += [p for marks in empty_rounds for p in _prefixed(marks, paths)]
        return _distinct(paths, view.ways)

    def _pushes(self, closes: int, move: _Move) -> tuple[_Push, ...]:
        if move.then.place != _END:
            return (_Push(closes, move.then.after_reading()),)
        return (_Push(closes, None),) if closes else ()


def _prefixed(marks: _Marks, paths: list[_Path]) -> list[_Path]:
    return [_Path(path.classes, marks + path.marks, path.pushes) for path in paths]


def _distinct(paths: list[_Path], most: int) -> list[_Path]:
    """Where paths read and push the same, keep the first `most` with different marks."""
    if len({(classes, pushes) for classes, _, pushes in paths}) < len(paths):
        found, seen = [], dict[object, list[_Marks]]()
        for path in paths:
            ways = seen.setdefault((path.classes, path.pushes), [])
            if len(ways) < most and path.marks not in ways:
                ways.append(path.marks)
                found.append(path)
        paths = found
    marks = [len(path.marks) for path in paths]
    if max([len(paths), *marks]) > _MAX_PATHS or sum(marks) > _MAX_MARKS:
        raise _NeedsSearch
    return paths
