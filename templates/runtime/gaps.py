"""What `<A ignoring B>` takes out of the nodes of a tree."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from typing import Any

from .alphabet import _as_str
from .literals import _Ignored
from .nodes import _CELLS, _FINISH, _SIZE, _START, _Label, _Table

# The start and end of a gap, and then of the node whose rule ignores it.
_Gap = tuple[int, int, int, int]


class _GappedText:
    """Stands in for a tree's text. A slice within an `ignoring` leaves out its gaps."""

    def __init__(self, text: Any, gaps: list[_Gap]) -> None:
        self.text, self.gaps = text, sorted(gaps)
        self.starts = [gap[0] for gap in self.gaps]

    def __getitem__(self, span: slice) -> Any:
        start, stop, starts = span.start, span.stop, self.starts
        at = bisect_left(starts, start)
        if at == len(starts) or starts[at] >= stop:
            return self.text[span]
        pieces = []
        for low, high, node_start, node_end in self.gaps[
            at : bisect_left(starts, stop)
        ]:
            if node_start <= span.start and stop <= node_end:
                pieces.append(self.text[start:low])
                start = high
        pieces.append(self.text[start:stop])
        return self.text[:0].join(pieces)


def _without_gaps(text: Any, table: _Table, ignoring: Mapping[_Label, _Ignored]) -> Any:
    """The text for a tree's nodes. A node that a gap follows is made to end before it."""
    gaps: list[_Gap] = []
    chars, is_visible = _as_str(text), bytearray(b"\1") * len(text)
    for at in _nodes_labelled(table, ignoring):
        start, end = table[at + _START], table[at + _FINISH]
        offsets: Sequence[int] = range(start, end)
        visible = chars[start:end]
        if is_visible.find(0, start, end) >= 0:  # an outer `ignoring` has gaps here
            offsets = list(compress(offsets, is_visible[start:end]))
            visible = "".join(compress(visible, is_visible[start:end]))
        earlier_ends: dict[int, int] = {}
        for first, stop in ignoring[table[at]].gaps(visible):
            before = offsets[first - 1] + 1 if first else start
            earlier_ends[offsets[stop - 1] + 1] = earlier_ends.get(before, before)
            for low, high in _runs(offsets[first:stop]):
                is_visible[low:high] = bytes(high - low)
                gaps.append((low, high, start, end))
        if earlier_ends:
            _end_earlier(table, at, earlier_ends)
    return _GappedText(text, gaps) if gaps else text


def _nodes_labelled(table: _Table, labels: Collection[_Label]) -> list[int]:
    cells = range(0, len(table), _CELLS)
    return list(compress(cells, map(labels.__contains__, table[::_CELLS])))


def _runs(offsets: Sequence[int]) -> list[tuple[int, int]]:
    if offsets[-1] - offsets[0] < len(offsets):
        return [(offsets[0], offsets[-1] + 1)]
    return [(offset, offset + 1) for offset in offsets]


def _end_earlier(table: _Table, top: int, earlier_ends: dict[int, int]) -> None:
    """Move the ends of the nodes below `top`, together with empty nodes at those ends."""
    first, stop = top + _CELLS, top + table[top + _SIZE]
    is_moved = map(earlier_ends.__contains__, table[first + _FINISH : stop : _CELLS])
    stops: dict[int, int] = {}  # for each old end, the last cell of a node that had it
    for at in list(compress(range(first, stop, _CELLS), is_moved)):
        start, end = table[at + _START], table[at + _FINISH]
        if start < end:
            stops.setdefault(end, at + table[at + _SIZE])
        if at < stops.get(end, 0):
            table[at + _FINISH] = earlier_ends[end]
            table[at + _START] = min(start, earlier_ends[end])


def _without_nodes(table: _Table, labels: Collection[_Label]) -> _Table:
    """The tree without the nodes of these labels, except for its root."""
    dropped = [at for at in _nodes_labelled(table, labels) if at]
    if not dropped:
        return table
    kept: _Table = []
    for at in range(0, len(table), _CELLS):
        if not at or table[at] not in labels:
            stop = at + table[at + _SIZE]
            within = bisect_left(dropped, stop) - bisect_left(dropped, at)
            kept += (*table[at : at + _SIZE], stop - at - _CELLS * within)
    return kept
