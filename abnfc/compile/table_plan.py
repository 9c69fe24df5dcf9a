"""Decide everything that the template of a table module lays out."""

from collections.abc import Sequence
from dataclasses import dataclass

from abnfc._showing import by_value, some
from abnfc.compile import quoting
from abnfc.compile.module_kind import ModuleKind
from abnfc.compile.module_plan import python_names
from abnfc.compile.table_texts import shortest_texts
from abnfc.diagnostics import GrammarError, Span, error
from abnfc.grammar.analysis import reachable
from abnfc.grammar.avoided_rules import avoiding
from abnfc.grammar.model import MAX_CODE_POINT, Grammar, Ranges, Rule
from abnfc.grammar.nesting_limit import with_max_nesting
from abnfc.grammar.tables import POP, Table, TableMove, tables
from abnfc.link import CheckedGrammar


@dataclass(frozen=True)
class TabledRule:
    key: str
    name: str  # after match_
    title: str
    docstring: str
    lines: list[str]  # one for each state


@dataclass(frozen=True)
class TablePlan:
    grammar: Grammar  # as the tables read it, after --avoid and --max-nesting
    rules: list[TabledRule]
    own_names: list[str]
    refused: dict[str, str]  # for each rule that has no table, by its title, the reason
    range_starts: list[str]  # literals
    is_ascii: bool  # whether all other characters are alike to every state
    has_stack: bool
    has_imported_rules: bool

    def refusals(self) -> list[str]:
        """One message for each reason."""
        return [
            f"no table for {some(titles)}: {reason}"
            for reason, titles in by_value(self.refused).items()
        ]


def requested_plan(checked: CheckedGrammar, kind: ModuleKind, source: str) -> TablePlan:
    """For the start rules, or else for all.

    Raises `GrammarError`, at `source`, if a start rule or every rule has no table.
    """
    rules = checked.narrowed.rules
    keys = {rule.key for rule in checked.start} or rules
    plan = table_plan(checked.grammar, [rules[k] for k in rules if k in keys], kind)
    if plan.refused and (checked.start or not plan.rules):
        raise GrammarError(error(Span(source), each) for each in plan.refusals())
    return plan


def table_plan(whole: Grammar, wanted: Sequence[Rule], kind: ModuleKind) -> TablePlan:
    grammar = avoiding(whole, kind.avoid, wanted)
    if kind.max_nesting is not None:
        grammar = with_max_nesting(grammar, kind.max_nesting, wanted)
    table, refused = tables(grammar, [rule.key for rule in wanted])
    names = python_names(reachable(whole, [rule.key for rule in wanted]))
    kept = [rule for rule in wanted if rule.key not in refused]
    lines, starts = _lines(table, grammar), _range_starts(table)
    return TablePlan(
        grammar=grammar,
        rules=[
            TabledRule(r.key, names[r.key], r.title, _docstring(r), lines[r.key])
            for r in kept
        ],
        own_names=[rule.name for rule in kept if not rule.origin],
        refused={grammar.rules[key].title: why for key, why in refused.items()},
        range_starts=quoting.wrapped_string(starts),
        is_ascii=starts[-1] <= "\x80",
        has_stack=table.has_stack,
        has_imported_rules=any(rule.origin for rule in wanted),
    )


def _docstring(rule: Rule) -> str:
    origin = f"; from {rule.origin}\n" if rule.origin else ""
    return quoting.docstring(origin + rule.text)


def _range_starts(table: Table) -> str:
    """The characters at which some state begins to act otherwise."""
    sets = {move.ranges for state in table.states for move in state.moves}
    edges = {edge for each in sets for low, high in each for edge in (low, high + 1)}
    return "".join(map(chr, sorted({0, *edges} - {MAX_CODE_POINT + 1})))


def _lines(table: Table, grammar: Grammar) -> dict[str, list[str]]:
    """Each state is listed under the first rule that reaches it, and numbered there, so
    that a change to one rule leaves the lines of unrelated rules as they are."""
    places: dict[int, tuple[str, int]] = {}
    listed: dict[str, list[int]] = {}
    for key, start in table.starts.items():
        states = listed[key] = [start]
        places.setdefault(start, (key, 0))
        for state in states:
            for _, *targets in table.states[state].moves:
                for target in targets:
                    if target is not None and target != POP and target not in places:
                        places[target] = key, len(states)
                        states.append(target)

    def name(state: int, within: str) -> str:
        key, number = places[state]
        return str(number) if key == within else f"{grammar.rules[key].title}:{number}"

    def outcome(move: TableMove, within: str) -> str:
        if move.target == POP:
            return "back"
        back = "" if move.push is None else f" then {name(move.push, within)}"
        return name(move.target, within) + back

    def moves(state: int, within: str) -> str:
        found, accepts = table.states[state]
        each = [f"{_characters(m.ranges)} -> {outcome(m, within)}" for m in found]
        return ",  ".join(each + ["end"] * accepts) or "nothing"

    texts = shortest_texts(table)
    return {
        key: _aligned(
            ["", *(texts[state] for state in states[1:])],
            [moves(state, key) for state in states],
        )
        for key, states in listed.items()
    }


def _aligned(texts: Sequence[str], moves: Sequence[str]) -> list[str]:
    quoted = ['"' + _escaped(text).replace('"', r"\"") + '"' for text in texts]
    digits, width = len(str(len(texts) - 1)), min(max(map(len, quoted)), 40)
    return [
        f"{number:{digits}}  {text:{width}}  {moves[number]}"
        for number, text in enumerate(quoted)
    ]


def _characters(ranges: Ranges) -> str:
    specs = (chr(a) if a == b else f"{chr(a)}-{chr(b)}" for a, b in ranges)
    return " ".join(_escaped(spec).replace(" ", r"\x20") for spec in specs)


def _escaped(text: str) -> str:
    return text.encode("unicode_escape").decode()
