"""Tables: deterministic automata for rules, with a stack only where a rule nests.

To run one, start at the rule's state with an empty stack. For each character, take the
move that has it, or reject the text if there is none. The text matches if it ends in a
state that accepts; such a state is never reached with anything on the stack.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from abnfc._showing import printable
from abnfc.grammar.analysis import call_graph, callees_first
from abnfc.grammar.automata import OpaqueElement
from abnfc.grammar.automaton_states import (
    Masks,
    NoAutomaton,
    Row,
    TooLarge,
    equal_states,
)
from abnfc.grammar.model import Alternation, Call, Grammar, Ranges, Rule
from abnfc.grammar.pruning import pruned
from abnfc.grammar.table_recursion import NestedAutomata, NoTable
from abnfc.grammar.table_stacks import INNER, RESUME, RowKind, StackAutomata

POP = -1  # as a target: go on in the state that is taken off the stack
MAX_TOTAL_STATES = 200_000  # of all the rules, before equal states are merged
_FEW = 100  # a rule with no more states than this still fits into a full table


class _TableIsFull(NoAutomaton):
    def __init__(self) -> None:
        super().__init__(
            f"it would take the rules past {MAX_TOTAL_STATES:,} states in all"
        )


class TableMove(NamedTuple):
    ranges: Ranges
    target: int  # a state, or POP
    push: int | None = None  # the state to put on the stack; never along with POP


class TableState(NamedTuple):
    moves: tuple[TableMove, ...]  # with disjoint ranges, the lowest first
    accepts: bool


@dataclass(frozen=True)
class Table:
    """Rules that have equal states share them."""

    states: tuple[TableState, ...]
    starts: Mapping[str, int]  # by rule key; a rule comes after the rules that it calls

    @property
    def has_stack(self) -> bool:
        return any(move.target == POP for state in self.states for move in state.moves)


def tables(grammar: Grammar, keys: Iterable[str]) -> tuple[Table, dict[str, str]]:
    """One table for these rules, and for each that is left out, why and what to do."""
    wanted = dict.fromkeys(keys)
    root = Rule("", "", Alternation(tuple(map(Call, wanted))), "")
    live = pruned(Grammar({**grammar.rules, "": root}), "")
    live = Grammar({key: rule for key, rule in live.rules.items() if key})
    finite, graph = NestedAutomata(live), call_graph(live)
    automata = StackAutomata(finite)
    # A rule that matches nothing was pruned, and starts in a state with no moves.
    rows: list[Row] = [{}]
    kinds, starts = [RowKind.PLAIN], {key: 0 for key in wanted if key not in graph}
    refused: dict[str, NoTable] = {}
    for key in callees_first(graph):
        if causes := [refused[callee] for callee in graph[key] if callee in refused]:
            refused[key] = causes[0]
        elif key in wanted:
            try:
                if len(rows) > MAX_TOTAL_STATES and len(finite.of(key).states) > _FEW:
                    raise NoTable(key, _TableIsFull())
                new_rows, new_kinds = automata.rows(key)
            except NoTable as error:
                refused[key] = error.with_traceback(None)
                continue
            starts[key] = first = len(rows)
            rows += ({first + to: mask for to, mask in r.items()} for r in new_rows)
            kinds += new_kinds
    reasons = {
        key: _reason(grammar, key, refused[key]) for key in wanted if key in refused
    }
    return _merged(rows, kinds, starts, automata.masks), reasons


def _reason(grammar: Grammar, key: str, refusal: NoTable) -> str:
    cause = printable(str(refusal.cause))
    match refusal.cause:
        case OpaqueElement(is_unknown=True):
            way_out = "--avoid, --override or the full module"
        case OpaqueElement():
            cause += ", which a table cannot check"
            way_out = "--avoid or the full module"
        case TooLarge():
            way_out = "--avoid or the full module"
        case _TableIsFull():
            way_out = "--start or the full module"
        case _:
            way_out = "--max-nesting, --avoid or the full module"
    if refusal.key != key:
        cause = f"it uses {grammar.rules[refusal.key].title}, and there {cause}"
    return f"{cause}; use {way_out}"


def _merged(
    rows: Sequence[Row],
    kinds: Sequence[RowKind],
    starts: Mapping[str, int],
    masks: Masks,
) -> Table:
    """States are numbered rule by rule, in the order that a search meets them."""
    blocks = equal_states(rows, kinds)
    members: list[int] = []  # for each state of the table, one of its rows
    numbers: dict[int, int] = {}

    def number(row: int) -> int:
        if numbers.setdefault(blocks[row], len(members)) == len(members):
            members.append(row)
        return numbers[blocks[row]]

    def move(mask: int, target: int) -> TableMove:
        if kinds[target] is RowKind.POP:
            return TableMove(masks.ranges(mask), POP)
        if kinds[target] is not RowKind.PUSH:
            return TableMove(masks.ranges(mask), number(target))
        (inner,), (resume,) = (
            [number(to) for to, roles in rows[target].items() if roles & role]
            for role in (INNER, RESUME)
        )
        return TableMove(masks.ranges(mask), inner, resume)

    def state(row: int) -> TableState:
        by_block: dict[int, tuple[int, int]] = {}
        for target, mask in rows[row].items():
            known, _ = by_block.get(blocks[target], (0, target))
            by_block[blocks[target]] = known | mask, target
        moves = sorted(by_block.values(), key=lambda each: each[0] & -each[0])
        return TableState(
            tuple(move(*each) for each in moves), kinds[row] is RowKind.ACCEPTING
        )

    states: list[TableState] = []
    numbered = {}
    for key, start in starts.items():
        numbered[key] = number(start)
        while len(states) < len(members):
            states.append(state(members[len(states)]))
    return Table(tuple(states), numbered)
