"""The steps that every automaton is made by: finding its states and merging equal ones.

Here a set of symbols is a mask, an int with one bit for each stretch of a `Partition`.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from abnfc.grammar.characters import Partition
from abnfc.grammar.model import MAX_CODE_POINT, Ranges

MAX_STATES = 10_000
MAX_UNMERGED_STATES = 3 * MAX_STATES  # many may turn out to be equal
MAX_WORK = 3_000_000  # moves looked at while one automaton is made

Row = dict[int, int]  # a state's moves: for each next state, the mask that leads there

_Key = TypeVar("_Key", bound=Hashable)


class NoAutomaton(Exception):
    """An automaton cannot be made. The message is a clause that says why."""


class TooLarge(NoAutomaton):
    """A limit on size was passed."""

    def __init__(self, need: str = f"more than {MAX_STATES:,} states") -> None:
        super().__init__(f"it needs {need}")


class Budget:
    """Counts work, because a few states can each cost a great deal to find."""

    def __init__(self) -> None:
        self.left = MAX_WORK

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooLarge(f"more than {MAX_WORK:,} steps to work out its states")


class Masks:
    """Converts between ranges and masks, for some sets and their combinations."""

    def __init__(self, sets: Iterable[Ranges]) -> None:
        distinct = set(sets)
        partition = Partition(distinct)
        self._edges = [*partition.starts, MAX_CODE_POINT + 1]
        self.of = {ranges: partition.mask(ranges) for ranges in distinct}
        self._ranges: dict[int, Ranges] = {}

    def ranges(self, mask: int) -> Ranges:
        if mask not in self._ranges:
            edges, flips = [], mask ^ mask << 1
            while flips:
                lowest = flips & -flips
                edges.append(self._edges[lowest.bit_length() - 1])
                flips ^= lowest
            lows, stops = edges[::2], edges[1::2]
            self._ranges[mask] = tuple(
                (low, stop - 1) for low, stop in zip(lows, stops, strict=True)
            )
        return self._ranges[mask]


def disjoint(
    moves: Iterable[tuple[int, _Key]], budget: Budget
) -> list[tuple[int, frozenset[_Key]]]:
    """Moves whose masks overlap, as masks that do not, each with all of its targets."""
    by_mask: dict[int, list[_Key]] = {}
    for mask, target in moves:
        by_mask.setdefault(mask, []).append(target)
    pieces: list[tuple[int, list[_Key]]] = []
    covered = 0
    for mask, targets in by_mask.items():
        if mask & covered:
            budget.spend(len(pieces))
            for index, (piece, others) in enumerate(pieces[:]):
                if piece & mask:
                    pieces[index] = piece & mask, others + targets
                    if piece & ~mask:
                        pieces.append((piece & ~mask, others))
        if mask & ~covered:
            pieces.append((mask & ~covered, targets))
        covered |= mask
    budget.spend(sum(len(targets) for _, targets in pieces))
    return [(mask, frozenset(targets)) for mask, targets in pieces]


def explore(
    start: _Key,
    moves: Callable[[_Key], Iterable[tuple[int, _Key]]],
    most: int = MAX_STATES,
) -> tuple[list[_Key], list[Row]]:
    """The states that `start` leads to, and their rows. `moves` gives disjoint masks."""
    states, numbers, rows = [start], {start: 0}, []
    for state in states:
        row: Row = {}
        for mask, target in moves(state):
            number = numbers.setdefault(target, len(states))
            if number == len(states):
                states.append(target)
            row[number] = row.get(number, 0) | mask
        rows.append(row)
        if len(states) > most:
            raise TooLarge
    return states, rows


def without_dead_ends(rows: Sequence[Row], accepting: Iterable[int]) -> list[Row]:
    """The rows without the moves after which no text is accepted."""
    sources = _sources(rows)
    todo = list(accepting)
    live = set(todo)
    while todo:
        new = sources[todo.pop()].keys() - live
        live |= new
        todo += new
    return [{to: mask for to, mask in row.items() if to in live} for row in rows]


def _sources(rows: Sequence[Row]) -> list[Row]:
    sources: list[Row] = [{} for _ in rows]
    for state, row in enumerate(rows):
        for target, mask in row.items():
            sources[target][state] = mask
    return sources


def equal_states(rows: Sequence[Row], kinds: Iterable[Hashable]) -> list[int]:
    """For each state, a number that it shares with the states that act just as it does.

    States of different `kinds` always differ. This is Hopcroft's algorithm, with all
    symbols taken at once: a block is split by the mask that leads into another block.
    """
    numbers: dict[Hashable, int] = {}
    block_of = [numbers.setdefault(kind, len(numbers)) for kind in kinds]
    blocks: list[set[int]] = [set() for _ in numbers]
    for state, number in enumerate(block_of):
        blocks[number].add(state)
    sources, waiting = _sources(rows), set(range(len(blocks)))
    while waiting:
        into: Row = {}
        for target in blocks[waiting.pop()]:
            for state, mask in sources[target].items():
                into[state] = into.get(state, 0) | mask
        groups: dict[tuple[int, int], set[int]] = {}
        for state, mask in into.items():
            groups.setdefault((block_of[state], mask), set()).add(state)
        for (old, _), group in groups.items():
            if len(group) == len(blocks[old]):
                continue
            blocks[old] -= group
            for state in group:
                block_of[state] = len(blocks)
            is_smaller = len(group) <= len(blocks[old])
            waiting.add(len(blocks) if is_smaller or old in waiting else old)
            blocks.append(group)
    return block_of
