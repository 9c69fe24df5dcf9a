"""Turn an automaton whose symbols include nests into one that pushes and pops.

A state is a set of threads, and a thread is a stack of states of the finite automata: the
rule's, then one for each nest that is open. As soon as all threads agree on being inside
a nest, what lies beneath it is pushed, and only the rest goes on. Until then the stacks are
part of the state, which is how `"(" "a" / "(" list ")"` gets past its common mark.
"""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from abnfc.grammar.automata import FiniteAutomaton
from abnfc.grammar.automaton_states import (
    Budget,
    Masks,
    NoAutomaton,
    Row,
    disjoint,
    explore,
)
from abnfc.grammar.model import MAX_CODE_POINT
from abnfc.grammar.table_recursion import NestedAutomata, NoTable

# The row of a push has two moves, which have these masks.
INNER, RESUME = 1, 2
_MAX_OPEN = 4  # nests that a thread may have open before the threads must agree


class RowKind(Enum):
    PLAIN = 0
    ACCEPTING = 1
    PUSH = 2
    POP = 3


class AmbiguousMark(NoAutomaton):
    def __init__(self, which: str) -> None:
        super().__init__(
            f"it nests, and its {which} mark can be read in another way too"
        )


class _Point(NamedTuple):
    """A state of a finite automaton."""

    reads: list[tuple[int, int]]  # a mask of characters, and the next point
    nests: list[tuple[int, int]]  # a symbol, and the point after the nest
    accepts: bool
    symbol: int | None  # of the nest that it belongs to


_Thread = tuple[int, ...]  # points, the outermost first
_Threads = frozenset[_Thread]


class _Push(NamedTuple):
    inner: _Threads
    resume: _Threads


_Key = _Threads | _Push | None  # None is the pop


class StackAutomata:
    def __init__(self, automata: NestedAutomata) -> None:
        self._automata = automata
        characters = ((0, MAX_CODE_POINT),)
        sets = (ranges for made in automata.all() for ranges in made.sets())
        self.masks = Masks([characters, *sets])
        self._characters = self.masks.of[characters]
        self._points: list[_Point] = []
        self._nest_starts: dict[int, int] = {}

    def rows(self, key: str) -> tuple[list[Row], list[RowKind]]:
        """The rows of a rule, which starts at the first. Raises `NoTable`."""
        start: _Key = frozenset([(self._add(self._automata.of(key), None),)])
        budget = Budget()
        try:
            states, rows = explore(start, lambda state: self._moves(state, budget))
        except NoAutomaton as error:
            raise NoTable(key, error.with_traceback(None)) from None
        return rows, [self._kind(state) for state in states]

    def _add(self, made: FiniteAutomaton, symbol: int | None) -> int:
        first = len(self._points)
        for state, moves in enumerate(made.states):
            point = _Point([], [], state in made.accepting, symbol)
            for ranges, target in moves:
                if mask := self.masks.of[ranges] & self._characters:
                    point.reads.append((mask, first + target))
                if ranges[0][0] < 0:
                    point.nests.extend((n, first + target) for n, _ in ranges if n < 0)
            self._points.append(point)
        return first

    def _kind(self, state: _Key) -> RowKind:
        if state is None:
            return RowKind.POP
        if isinstance(state, _Push):
            return RowKind.PUSH
        return RowKind.ACCEPTING if self._can_end(state) else RowKind.PLAIN

    def _can_end(self, threads: _Threads) -> bool:
        return any(len(t) == 1 and self._points[t[0]].accepts for t in threads)

    def _moves(self, state: _Key, budget: Budget) -> list[tuple[int, _Key]]:
        if state is None:
            return []
        if isinstance(state, _Push):
            return [(INNER, state.inner), (RESUME, state.resume)]
        reads = (move for thread in state for move in self._reads(thread))
        return [(mask, self._settled(after)) for mask, after in disjoint(reads, budget)]

    def _reads(self, thread: _Thread) -> Iterator[tuple[int, _Thread]]:
        beneath, point = thread[:-1], self._points[thread[-1]]
        if len(beneath) > _MAX_OPEN:
            raise self._ambiguous(point, "opening")
        for mask, target in point.reads:
            after = (*beneath, target)
            while len(after) > 1 and self._points[after[-1]].accepts:
                if not self._is_finished(after[-1]):
                    yield mask, after
                after = after[:-1]
            yield mask, after
        for symbol, resume in point.nests:
            if symbol not in self._nest_starts:
                self._nest_starts[symbol] = self._add(self._automata.of(symbol), symbol)
            yield from self._reads((*beneath, resume, self._nest_starts[symbol]))

    def _is_finished(self, point: int) -> bool:
        return not self._points[point].reads and not self._points[point].nests

    def _closes_nest(self, threads: _Threads) -> bool:
        outermost = self._points[next(iter(threads))[0]]
        return outermost.symbol is not None and self._can_end(threads)

    def _settled(self, threads: _Threads) -> _Key:
        """The threads after a character, or the push or pop that they amount to."""
        if self._closes_nest(threads):
            if all(len(t) == 1 and self._is_finished(t[0]) for t in threads):
                return None
            raise self._ambiguous(self._points[min(threads)[0]], "closing")
        shortest = min(map(len, threads))
        for cut in [-1, *range(1, shortest)] if shortest > 1 else []:
            inner = frozenset(thread[cut:] for thread in threads)
            resume = frozenset(thread[:cut] for thread in threads)
            agree = len(threads) == len(inner) * len(resume)
            if agree and not self._closes_nest(inner) and not self._closes_nest(resume):
                return _Push(inner, resume)
        return threads

    def _ambiguous(self, point: _Point, which: str) -> NoTable:
        assert point.symbol is not None
        return NoTable(self._automata.nests[point.symbol].key, AmbiguousMark(which))
