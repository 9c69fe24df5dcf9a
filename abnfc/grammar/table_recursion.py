"""Give recursive rules finite automata, in which each nest is one symbol.

A *nest* is a stretch that recurses between two marks, such as `"(" *comment ")"`. Its
symbol is a negative number, so that it is no character. Once the nests are taken out, the
recursion that is left must amount to a loop, as in `list = item ["," list]`.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from abnfc.grammar.analysis import (
    calls,
    closure,
    components,
    min_length,
    min_lengths,
)
from abnfc.grammar.automata import FiniteAutomaton, NodeGraph, automaton, difference
from abnfc.grammar.automaton_states import NoAutomaton
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Grammar,
    Repetition,
    Text,
    merged,
    spellings,
    with_parts,
)

_CLOSING_BRACKETS = {Chars(((ord(char), ord(char)),)) for char in ")]}>"}
_MAX_INLINED = 100  # calls that are written out while the marks of one nest are sought
_FIRST_CALL_SYMBOL = -1 << 32  # below the symbol of any nest

_Called = Callable[[str], FiniteAutomaton]


class IrregularRecursion(NoAutomaton):
    def __init__(self) -> None:
        super().__init__("it recurses, but neither between two marks nor as a loop")


class NoTable(Exception):
    """The `cause` lies in the rule with this `key`."""

    def __init__(self, key: str, cause: NoAutomaton) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause


class Nest(NamedTuple):
    key: str  # of the rule that it stands in
    body: Expr


class NestedAutomata:
    """The automaton of each rule and each nest of a pruned grammar."""

    def __init__(self, grammar: Grammar) -> None:
        self._bodies = {key: rule.body for key, rule in grammar.rules.items()}
        self._lengths = min_lengths(grammar, unknown=0)
        self._symbols: dict[Expr, int] = {}
        self.nests: dict[int, Nest] = {}  # by symbol
        # Brackets are the surest marks, so others are used only for what they leave.
        for brackets_only in True, False:
            for group in list(self._components()):
                if self._is_recursive(group):
                    self._take_out_nests(set(group), brackets_only)
        self._made: dict[str | int, FiniteAutomaton | NoTable] = {}
        for group in self._components():
            self._make_rules(group)
        for symbol, nest in self.nests.items():
            try:
                self._made[symbol] = automaton(nest.body, self.of)
            except (NoAutomaton, NoTable) as error:
                self._made[symbol] = _blamed(error, nest.key)

    def of(self, key_or_symbol: str | int) -> FiniteAutomaton:
        """Raises `NoTable`."""
        made = self._made[key_or_symbol]
        if isinstance(made, NoTable):
            raise NoTable(made.key, made.cause)
        return made

    def all(self) -> list[FiniteAutomaton]:
        return [made for made in self._made.values() if not isinstance(made, NoTable)]

    def _components(self) -> Iterator[list[str]]:
        return components({key: calls(body) for key, body in self._bodies.items()})

    def _is_recursive(self, group: list[str]) -> bool:
        return len(group) > 1 or group[0] in calls(self._bodies[group[0]])

    def _make_rules(self, group: list[str]) -> None:
        bodies = {key: self._bodies[key] for key in group}
        try:
            if self._is_recursive(group):
                self._made.update(_as_loops(bodies, self.of, self._lengths).items())
            else:
                self._made[group[0]] = automaton(bodies[group[0]], self.of)
        except (NoAutomaton, NoTable) as error:
            self._made.update((key, _blamed(error, key)) for key in group)

    def _take_out_nests(self, group: set[str], brackets_only: bool) -> None:
        def recurses(expr: Expr) -> bool:
            return not group.isdisjoint(calls(expr))

        def is_mark(expr: Expr) -> bool:
            is_optional = min_length(expr, self._lengths, unknown=0) == 0
            return not is_optional and not recurses(expr)

        def closing_mark(items: list[Expr], after: int) -> int | None:
            """The next bracket, or else the last mark that is no repetition."""
            later = [n for n in range(after + 1, len(items)) if is_mark(items[n])]
            brackets = [n for n in later if items[n] in _CLOSING_BRACKETS]
            others = [n for n in later if not isinstance(items[n], Repetition)]
            return next(iter(brackets if brackets_only else others[::-1]), None)

        def rewritten(expr: Expr, key: str) -> Expr:
            if not isinstance(expr, Concatenation) or not recurses(expr):
                return with_parts(expr, lambda part: rewritten(part, key))
            items, opening, at = self._in_a_row(expr, group), None, 0
            while at < len(items):
                if is_mark(items[at]):
                    opening = at
                elif opening is not None and recurses(items[at]):
                    if (closing := closing_mark(items, at)) is None:
                        break
                    body = Concatenation(tuple(items[opening : closing + 1]))
                    items[opening : closing + 1] = [self._symbol(Nest(key, body))]
                    at = opening
                at += 1
            return Concatenation(tuple(rewritten(item, key) for item in items))

        for key in sorted(group):
            self._bodies[key] = rewritten(self._bodies[key], key)

    def _in_a_row(self, expr: Expr, group: set[str]) -> list[Expr]:
        """The items, with strings and other rules written out so that their marks show."""
        items, todo, inlined = list[Expr](), [expr], 0
        while todo:
            match item := todo.pop():
                case Concatenation(inner):
                    todo += reversed(inner)
                case Text():
                    items += map(Chars, spellings(item))
                case Call(key) if key not in group and inlined < _MAX_INLINED:
                    body = self._bodies[key]
                    if isinstance(body, Alternation):
                        items.append(item)
                    else:
                        todo.append(body)
                        inlined += 1
                case _:
                    items.append(item)
        return items

    def _symbol(self, nest: Nest) -> Chars:
        # Even numbers, so that no two symbols merge into a range.
        symbol = self._symbols.setdefault(nest.body, -2 * len(self._symbols) - 2)
        self.nests.setdefault(symbol, nest)
        return Chars(((symbol, symbol),))


def _blamed(error: NoAutomaton | NoTable, key: str) -> NoTable:
    """A copy without the traceback, which would keep a huge automaton alive."""
    if isinstance(error, NoTable):
        return NoTable(error.key, error.cause)
    return NoTable(key, error.with_traceback(None))


def _as_loops(
    bodies: Mapping[str, Expr], outside: _Called, lengths: Mapping[str, int]
) -> dict[str, FiniteAutomaton]:
    """The automata of rules that call one another, found by a guess that is then proved.

    The guess lets a rule return to any of its callers, so it matches at least what the
    rule does (Mohri and Nederhof). It matches no more, by induction on length, if each of
    its texts is what a rule's body makes of shorter texts of the guesses.
    """
    graph = _ForgetfulGraph(bodies, outside)
    guess = {key: graph.automaton(*graph.ends[key]) for key in bodies}
    # In a body, each call becomes a symbol that stands for a text that is not empty.
    symbols = {key: _FIRST_CALL_SYMBOL - 2 * n for n, key in enumerate(bodies)}
    empty = automaton(Text("", False), outside)
    texts = {symbols[key]: difference(guess[key], empty) for key in bodies}

    def as_symbol(key: str) -> FiniteAutomaton:
        if key not in bodies:
            return outside(key)
        call = Chars(((symbols[key], symbols[key]),))
        return automaton(call if lengths[key] else Repetition(call, 0, 1), outside)

    forms = {key: automaton(body, as_symbol) for key, body in bodies.items()}
    one_call = automaton(Chars(merged([(n, n) for n in texts])), outside)
    from_shorter = {
        key: _substituted(difference(form, one_call), texts)
        for key, form in forms.items()
    }
    keys = {symbol: key for key, symbol in symbols.items()}

    def called_alone(key: str) -> Iterator[str]:
        for ranges, target in forms[key].states[0]:
            if target in forms[key].accepting:
                yield from (keys[low] for low, _ in ranges if low in keys)

    for key in bodies:
        ways = Alternation(tuple(map(Call, closure([key], called_alone))))
        if automaton(ways, from_shorter.__getitem__) != guess[key]:
            raise IrregularRecursion
    return guess


def _substituted(
    form: FiniteAutomaton, texts: Mapping[int, FiniteAutomaton]
) -> FiniteAutomaton:
    """The automaton with some of its symbols replaced by automata."""
    graph = NodeGraph(dict[str, FiniteAutomaton]().__getitem__)
    nodes = [graph.node() for _ in form.states]
    for node, moves in zip(nodes, form.states, strict=True):
        for ranges, target in moves:
            for symbol in (low for low, _ in ranges if low in texts):
                graph.skips[graph.copy(texts[symbol], node)].append(nodes[target])
            if others := tuple(each for each in ranges if each[0] not in texts):
                graph.reads[node].append((others, nodes[target]))
    return graph.automaton(nodes[0], graph.join(nodes[n] for n in form.accepting))


class _ForgetfulGraph(NodeGraph):
    """Some rules in one graph, where a call is a jump and a return goes to every caller."""

    def __init__(self, bodies: Mapping[str, Expr], outside: _Called) -> None:
        def called(key: str) -> FiniteAutomaton:
            if key in bodies:  # from within a counted repetition
                raise IrregularRecursion
            return outside(key)

        super().__init__(called)
        self.ends = {key: (self.node(), self.node()) for key in bodies}
        for key, (first, last) in self.ends.items():
            self.skips[self.add(bodies[key], first)].append(last)

    def add(self, expr: Expr, at: int) -> int:
        if not isinstance(expr, Call) or expr.key not in self.ends:
            return super().add(expr, at)
        first, last = self.ends[expr.key]
        self.skips[at].append(first)
        return self.join([last])
