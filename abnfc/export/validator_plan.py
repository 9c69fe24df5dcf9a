"""A validator's table and functions, ready to be laid out in any programming language."""

import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from abnfc.export.exactness import NoExport
from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import identifiers
from abnfc.grammar.table_encodings import over_octets, over_utf8
from abnfc.grammar.tables import POP, Table, TableState, tables

MAX_DEPTH = 10_000  # levels of nesting in a text, beyond which there is no verdict
_MAX_SHOWN = 40  # bytes of the text that leads to a state


@dataclass(frozen=True)
class Literals:
    """How a language writes the parts of a move."""

    byte: Callable[[int], str]
    move: str  # a format, with {} for the fields
    pop: str  # the target of a move that goes on in the state on top of the stack
    no_push: str


@dataclass(frozen=True)
class ValidatorState:
    text: str  # a shortest text that leads here, quoted
    accepts: bool
    moves: list[str]
    first_move: int  # how many moves the earlier states have


@dataclass(frozen=True)
class ValidatorFunction:
    name: str  # without the verb
    start: int
    abnf: list[str]


@dataclass(frozen=True)
class ValidatorPlan:
    functions: list[ValidatorFunction]
    states: list[ValidatorState]
    max_depth: int | None  # None if no rule nests, so that no stack is needed
    prefix: str  # for names that must differ from those of another exported file

    @property
    def checksum(self) -> str:
        return f"{zlib.crc32(repr((self.functions, self.states)).encode()):08X}"


def function_names(job: ExportJob, spell: Callable[[str], str]) -> dict[str, str]:
    return identifiers((job.grammar.rules[key] for key in job.keys), spell)


def validator_plan(
    job: ExportJob, names: Mapping[str, str], literals: Literals, prefix: str = ""
) -> ValidatorPlan:
    table = _byte_table(job)
    states, first_move, has_stack = [], 0, table.has_stack
    for state, text in zip(table.states, shortest_texts(table), strict=True):
        moves = _moves(state, literals, has_stack)
        states.append(ValidatorState(_quoted(text), state.accepts, moves, first_move))
        first_move += len(moves)
    functions = [
        ValidatorFunction(
            names[key], table.starts[key], job.grammar.rules[key].text.split("\n")
        )
        for key in job.keys
    ]
    return ValidatorPlan(functions, states, MAX_DEPTH if has_stack else None, prefix)


def _byte_table(job: ExportJob) -> Table:
    table = job.table
    if table is None:
        table, refused = tables(job.grammar, job.keys)
        for key, why in refused.items():
            raise NoExport(f"rule {job.grammar.rules[key].title} has no table: {why}")
    return over_octets(table) if job.octets else over_utf8(table)


def _moves(state: TableState, literals: Literals, has_stack: bool) -> list[str]:
    """One for each range. They are tried in turn, so the likeliest come first."""
    spans = [(low, high, move) for move in state.moves for low, high in move.ranges]
    spans.sort(key=lambda span: (span[0] > 0x7F, span[0] - span[1], -span[0]))
    moves = []
    for low, high, move in spans:
        fields = [literals.byte(low), literals.byte(high)]
        fields.append(literals.pop if move.target == POP else str(move.target))
        if has_stack:
            fields.append(literals.no_push if move.push is None else str(move.push))
        moves.append(literals.move.format(", ".join(fields)))
    return moves


def _quoted(text: str) -> str:
    shown = json.dumps(text[-_MAX_SHOWN:]).replace("\\u00", "\\x")
    return "..." * (len(text) > _MAX_SHOWN) + shown


def character_literal(byte: int, prefix: str = "") -> str:
    """As C, Go and Rust write one: `'a'`, or a number for what is not printable."""
    if not 0x20 <= byte < 0x7F:
        return f"0x{byte:02X}"
    return f"{prefix}'" + "\\" * (chr(byte) in "\\'") + chr(byte) + "'"


def shortest_texts(table: Table) -> list[str]:
    texts = dict.fromkeys(table.starts.values(), "")
    todo = list(texts)
    for state in todo:
        for move in table.states[state].moves:
            for target in move.target, move.push:
                if target is not None and target != POP and target not in texts:
                    texts[target] = texts[state] + chr(move.ranges[0][0])
                    todo.append(target)
    return [texts.get(state, "") for state in range(len(table.states))]
