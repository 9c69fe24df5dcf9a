"""Work out `<A except B>` as a plain expression that calls no rule."""

from collections.abc import Mapping

from abnfc.grammar.automata import FiniteAutomaton, RuleAutomata, difference
from abnfc.grammar.automaton_expressions import expression
from abnfc.grammar.characters import is_surrogate
from abnfc.grammar.model import (
    MAX_CODE_POINT,
    Alternation,
    Chars,
    Concatenation,
    Expr,
    Repetition,
    Rule,
    Unknown,
    with_leaves,
)
from abnfc.grammar.pruning import NOTHING

_ANY_TEXT = Repetition(Chars(((0, MAX_CODE_POINT),)), 0, None)


class Subtraction:
    """Keeps the automata of the rules, since many exceptions share their operands."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self._least = _UnknownsFilledIn(rules, unknown=NOTHING)
        self._most = _UnknownsFilledIn(rules, unknown=_ANY_TEXT)
        self._known: dict[tuple[Expr, Expr], Expr] = {}

    def of(self, body: Expr, excluded: Expr, label: str) -> Expr:
        """The texts that `body` matches and `excluded` does not. Raises `NoAutomaton`.

        Where that depends on an unknown, the result ends in an unknown called `label`.
        If no text is left, it is `NOTHING`.
        """
        if (body, excluded) not in self._known:
            self._known[body, excluded] = self._worked_out(body, excluded, label)
        return self._known[body, excluded]

    def _worked_out(self, body: Expr, excluded: Expr, label: str) -> Expr:
        least, most = self._least, self._most
        least_body, least_excluded = least.of(body), least.of(excluded)
        if not least.has_met_unknown:
            return expression(difference(least_body, least_excluded))
        surely = difference(least_body, most.of(excluded))
        perhaps = difference(most.of(body), least_excluded)
        if surely == perhaps:
            return expression(surely)
        doubtful = Concatenation((expression(perhaps), Unknown(label)))
        return (
            doubtful if surely.is_empty else Alternation((expression(surely), doubtful))
        )


class _UnknownsFilledIn:
    """Makes automata with one expression in the place of every unknown."""

    def __init__(self, rules: Mapping[str, Rule], unknown: Expr) -> None:
        self.has_met_unknown = False
        self._unknown = unknown
        self._automata = RuleAutomata(lambda key: self._known(rules[key].body))

    def of(self, expr: Expr) -> FiniteAutomaton:
        return self._automata.of(self._known(expr))

    def _known(self, expr: Expr) -> Expr:
        return with_leaves(expr, self._leaf)

    def _leaf(self, leaf: Expr) -> Expr:
        if isinstance(leaf, Unknown) or is_surrogate(leaf):
            self.has_met_unknown = True
            return self._unknown
        return leaf
