"""Decide everything that the template of a table module lays out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from abnfc._showing import by_value, some
from abnfc.compile import quoting
from abnfc.compile.module_kind import ModuleKind
from abnfc.compile.module_plan import python_names
from abnfc.compile.table_texts import shortest_texts
from abnfc.diagnostics import Diagnostic, GrammarError, Span, error, warning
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
    left_out: list[str]  # titles
    range_starts: list[str]  # literals
    is_ascii: bool  # whether all other characters are alike to every state
    has_stack: bool
    has_imported_rules: bool
    warnings: list[Diagnostic]  # of the rules that are left out


def table_plan(checked: CheckedGrammar, kind: ModuleKind, source: str) -> TablePlan:
    """Raises `GrammarError`, at `source`, if a start rule or every rule has no table."""
    keys = {rule.key for rule in checked.start} or checked.grammar.rules.keys()
    wanted = [rule for key, rule in checked.grammar.rules.items() if key in keys]
    grammar = avoiding(checked.grammar, kind.avoid, wanted)
    if kind.max_nesting is not None:
        grammar = with_max_nesting(grammar, kind.max_nesting, checked.start or wanted)
    table, refused = tables(grammar, [rule.key for rule in wanted])
    messages = _refusals(grammar, refused)
    if refused and (checked.start or not table.starts):
        raise GrammarError(error(Span(source), message) for message in messages)
    names, lines = python_names(checked.narrowed), _lines(table, grammar)
    kept = [rule for rule in wanted if rule.key not in refused]
    starts = _range_starts(table)
    return TablePlan(
        grammar=grammar,
        rules=[
            TabledRule(r.key, names[r.key], r.title, _docstring(r), lines[r.key])
            for r in kept
        ],
        own_names=[rule.name for rule in kept if not rule.origin],
        left_out=[grammar.rules[key].title for key in refused],
        range_starts=quoting.wrapped_string(starts),
        is_ascii=starts[-1] <= "\x80",
        has_stack=table.has_stack,
        has_imported_rules=any(rule.origin for rule in wanted),
        warnings=[warning(Span(source), f"left out: {m}") for m in messages],
    )


def _refusals(grammar: Grammar, refused: Mapping[str, str]) -> list[str]:
    """One message for each reason."""
    titles = by_value({grammar.rules[key].title: why for key, why in refused.items()})
    return [
        f"no table for {'each of ' * (len(each) > 1)}{some(each)}: {reason}"
        for reason, each in titles.items()
    ]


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
