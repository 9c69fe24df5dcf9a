"""Minimal finite automata over code points, for expressions without recursion.

Two expressions match the same texts exactly when their automata are equal.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from abnfc.grammar.analysis import calls
from abnfc.grammar.automaton_states import (
    MAX_STATES,
    MAX_UNMERGED_STATES,
    Budget,
    Masks,
    NoAutomaton,
    Row,
    TooLarge,
    disjoint,
    equal_states,
    explore,
    without_dead_ends,
)
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Constraint,
    Expr,
    Ranges,
    Repetition,
    Text,
    Unknown,
    spellings,
)

_MAX_NODES = 20 * MAX_STATES  # of a `NodeGraph`


class RecursiveRule(NoAutomaton):
    def __init__(self, key: str) -> None:
        super().__init__(f"rule {key} is recursive")
        self.key = key


class OpaqueElement(NoAutomaton):
    """An unknown or a constraint was met."""

    def __init__(self, element: Unknown | Constraint) -> None:
        super().__init__(f"it depends on {element.label}")
        self.label, self.is_unknown = element.label, isinstance(element, Unknown)


class Transition(NamedTuple):
    ranges: Ranges
    target: int


@dataclass(frozen=True)
class FiniteAutomaton:
    """Deterministic and minimal. It starts in state 0, and has no dead ends."""

    states: tuple[tuple[Transition, ...], ...]
    accepting: frozenset[int]

    @property
    def is_empty(self) -> bool:
        """Whether it matches no text at all."""
        return not self.accepting

    def sets(self) -> Iterable[Ranges]:
        return (move.ranges for moves in self.states for move in moves)


class RuleAutomata:
    """Makes the automata of expressions, and keeps those of the rules that they call."""

    def __init__(self, body: Callable[[str], Expr]) -> None:
        self._body = body  # of the rule with this key
        self._known: dict[str, FiniteAutomaton] = {}

    def of(self, expr: Expr) -> FiniteAutomaton:
        """Raises a `NoAutomaton`: `RecursiveRule`, `OpaqueElement` or `TooLarge`."""
        needs: dict[str, list[str]] = {}
        todo = calls(expr)
        while todo:
            key = todo.pop()
            if key not in needs and key not in self._known:
                needs[key] = calls(self._body(key))
                todo += needs[key]
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            raise RecursiveRule(error.args[1][0]) from None
        for key in filter(needs.__contains__, order):
            self._known[key] = automaton(self._body(key), self._known.__getitem__)
        return automaton(expr, self._known.__getitem__)


def automaton(expr: Expr, called: Callable[[str], FiniteAutomaton]) -> FiniteAutomaton:
    """The automaton of `expr`, given that of each rule that it calls."""
    if isinstance(expr, Call):
        return called(expr.key)
    graph = NodeGraph(called)
    start = graph.node()
    return graph.automaton(start, graph.add(expr, start))


def difference(first: FiniteAutomaton, second: FiniteAutomaton) -> FiniteAutomaton:
    """The texts that `first` matches and `second` does not. Raises `TooLarge`."""
    masks, budget = Masks([*first.sets(), *second.sets()]), Budget()
    Pair = tuple[int, int | None]  # None: `second` has no state left

    def moves(pair: Pair) -> Iterable[tuple[int, Pair]]:
        others = () if pair[1] is None else second.states[pair[1]]
        for ranges, target in first.states[pair[0]]:
            budget.spend(len(others))
            rest = masks.of[ranges]
            for other in others:
                if both := rest & masks.of[other.ranges]:
                    rest ^= both
                    yield both, (target, other.target)
            if rest:
                yield rest, (target, None)

    start: Pair = (0, 0)
    pairs, rows = explore(start, moves)
    accepting = {
        state
        for state, (ours, theirs) in enumerate(pairs)
        if ours in first.accepting and theirs not in second.accepting
    }
    return _minimal(rows, accepting, masks)


def _minimal(rows: Sequence[Row], accepting: set[int], masks: Masks) -> FiniteAutomaton:
    """States are numbered as a search by lowest symbol meets them, so equals are equal."""
    rows = without_dead_ends(rows, accepting)
    blocks = equal_states(rows, (state in accepting for state in range(len(rows))))
    member = {block: state for state, block in enumerate(blocks)}

    def moves(block: int) -> list[tuple[int, int]]:
        found = [(mask, blocks[to]) for to, mask in rows[member[block]].items()]
        return sorted(found, key=lambda move: move[0] & -move[0])

    order, merged_rows = explore(blocks[0], moves)
    return FiniteAutomaton(
        tuple(
            tuple(Transition(masks.ranges(mask), to) for to, mask in row.items())
            for row in merged_rows
        ),
        frozenset(n for n, block in enumerate(order) if member[block] in accepting),
    )


class NodeGraph:
    """A nondeterministic automaton under construction.

    Each method that adds something starts at a given node, and returns the node at which
    it ends. No edge leads back into the given node, so branches can share it.
    """

    def __init__(self, called: Callable[[str], FiniteAutomaton]) -> None:
        self.called = called
        self.reads: list[list[tuple[Ranges, int]]] = []
        self.skips: list[list[int]] = []

    def node(self) -> int:
        if len(self.reads) >= _MAX_NODES:
            raise TooLarge
        self.reads.append([])
        self.skips.append([])
        return len(self.reads) - 1

    def join(self, nodes: Iterable[int]) -> int:
        end = self.node()
        for node in nodes:
            self.skips[node].append(end)
        return end

    def add(self, expr: Expr, at: int) -> int:
        match expr:
            case Chars(ranges):
                return self._read(ranges, at)
            case Text():
                for ranges in spellings(expr):
                    at = self._read(ranges, at)
                return at
            case Call(key):
                return self.copy(self.called(key), at)
            case Concatenation(items):
                for item in items:
                    at = self.add(item, at)
                return at
            case Alternation(branches):
                return self.join([self.add(branch, at) for branch in branches])
            case Repetition():
                return self._repeat(expr, at)
        raise OpaqueElement(expr)

    def _read(self, ranges: Ranges, at: int) -> int:
        end = self.node()
        self.reads[at].append((ranges, end))
        return end

    def copy(self, source: FiniteAutomaton, at: int) -> int:
        nodes = [self.node() for _ in source.states]
        for node, moves in zip(nodes, source.states, strict=True):
            self.reads[node] = [(ranges, nodes[target]) for ranges, target in moves]
        self.skips[at].append(nodes[0])
        return self.join(nodes[state] for state in source.accepting)

    def _repeat(self, expr: Repetition, at: int) -> int:
        low, high = expr.low, expr.high
        if high == 0:
            return at
        if high == 1:
            end = self.add(expr.body, at)
            return end if low else self.join([at, end])
        if high is None and low <= 1:
            loop = self.join([at])
            end = self.add(expr.body, loop)
            self.skips[end].append(loop)
            return self.join([end] if low else [at, end])
        body = automaton(expr.body, self.called)
        rounds = low if high is None else high
        if rounds > MAX_STATES:
            raise TooLarge
        ends = [at]
        for _ in range(rounds):
            ends.append(self.copy(body, ends[-1]))
        if high is None:
            self.skips[ends[-1]].append(ends[-2])  # the last round may be repeated
        return self.join(ends[low:])

    def automaton(self, start: int, end: int) -> FiniteAutomaton:
        """The subset construction."""
        masks = Masks(ranges for reads in self.reads for ranges, _ in reads)
        edges = [[(masks.of[ranges], to) for ranges, to in r] for r in self.reads]
        closures: dict[frozenset[int], frozenset[int]] = {}
        budget = Budget()

        def closure(nodes: frozenset[int]) -> frozenset[int]:
            if nodes not in closures:
                seen, todo = set(nodes), list(nodes)
                for node in todo:
                    for target in self.skips[node]:
                        if target not in seen:
                            seen.add(target)
                            todo.append(target)
                budget.spend(len(seen))
                closures[nodes] = frozenset(n for n in seen if edges[n] or n == end)
            return closures[nodes]

        def moves(nodes: frozenset[int]) -> list[tuple[int, frozenset[int]]]:
            pieces = disjoint((e for node in nodes for e in edges[node]), budget)
            return [(mask, closure(targets)) for mask, targets in pieces]

        subsets, rows = explore(closure(frozenset([start])), moves, MAX_UNMERGED_STATES)
        accepting = {state for state, nodes in enumerate(subsets) if end in nodes}
        return _minimal(rows, accepting, masks)
