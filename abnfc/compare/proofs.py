"""Proofs that need no search of the whole language, and so reach recursive rules."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from graphlib import CycleError
from typing import NamedTuple

from abnfc.compare import rule_marks
from abnfc.compare.recognizer_view import SearchBudget
from abnfc.grammar.analysis import calls, reachable, reaching_unknowns
from abnfc.grammar.model import Call, Expr, Grammar, with_leaves
from abnfc.grammar.pruning import NOTHING, call_order, unknowns
from abnfc.grammar.shapes import shape
from abnfc.protocols import Module

_MAX_ROUNDS = 8


class Lemmas(NamedTuple):
    """What earlier questions about the same two grammars have shown."""

    pairs: Mapping[str, str]  # rules of the one, and their partners in the other
    proved: Collection[str]  # these match nothing beyond their partners
    failed: Collection[str]  # these do, or it could not be proved


NO_LEMMAS = Lemmas({}, (), ())


def partners(one: Grammar, other: Grammar, given: dict[str, str]) -> dict[str, str]:
    """For rules of `one`, the rule of `other` that plays its part.

    Unless it is `given`, that is its namesake or else the stranger that is called in its
    place. It is a guess, and only the checks that follow make a proof of it.
    """
    found = {key: key for key in one.rules if key in other.rules} | given
    todo = list(found)
    for key in todo:
        mine = [k for k in calls(one.rules[key].body) if k not in other.rules]
        theirs = [k for k in calls(other.rules[found[key]].body) if k not in one.rules]
        for callee, partner in zip(mine, theirs, strict=False):
            if callee not in found:
                found[callee] = partner
                todo.append(callee)
    return found


def identical(one: Grammar, start: str, other: Grammar, goal: str) -> bool:
    """Whether each rule is its partner, but for names, notation and order of branches."""
    partner = partners(one, other, {start: goal})
    # Two rules that both say `<see above>` may mean different things.
    if any(
        partner.get(key) != key and unknowns(Grammar({key: rule}))
        for key, rule in one.rules.items()
        if key != start
    ):
        return False

    def renamed(leaf: Expr) -> Expr:
        return Call(partner[leaf.key]) if isinstance(leaf, Call) else leaf

    return len(partner) == len(one.rules) and all(
        shape(with_leaves(rule.body, renamed)) == shape(other.rules[partner[key]].body)
        for key, rule in one.rules.items()
    )


def by_induction(
    one: Grammar,
    start: str,
    other: Grammar,
    goal: str,
    budget: SearchBudget,
    lemmas: Lemmas = NO_LEMMAS,
) -> bool:
    """Try to prove that `other` accepts all that `one` does.

    Suppose that some recursive rules match nothing beyond their partners, and put a
    mark in place of each call of them. What is left of `one` is regular. If `other`,
    where a partner may also be its mark, accepts all that is left of the start and of
    each marked rule, the supposition holds by induction on the height of a derivation.
    """
    if other.rules[goal].body == NOTHING:
        return False
    induction = _Induction(one, start, other, goal, lemmas)
    return bool(induction.marked) and induction.holds(budget)


class _Induction:
    def __init__(
        self, one: Grammar, start: str, other: Grammar, goal: str, lemmas: Lemmas
    ) -> None:
        self.one, self.start, self.other = one, start, other
        pairs = {
            key: partner
            for key, partner in lemmas.pairs.items()
            if key in one.rules and partner in other.rules and key != start
        }
        self.partner = partners(one, other, pairs | {start: goal})
        self.proved = pairs.keys() & lemmas.proved
        hard = {*reaching_cycles(one), *(self.proved & reaching_unknowns(one))}
        self.marked = [
            key
            for key in one.rules
            if key in hard and key in self.partner and key not in lemmas.failed
        ]
        self.marks = rule_marks.marks_for(self.partner[key] for key in self.marked)
        self.marked = [key for key in self.marked if self.partner[key] in self.marks]
        self.terminals = {
            key: rule_marks.terminal(mark) for key, mark in self.marks.items()
        }

    def holds(self, budget: SearchBudget) -> bool:
        # With marks in place of calls `other` accepts less, but its states are finite.
        target, is_wide = self.narrow, False
        for _ in range(1 + _MAX_ROUNDS):
            claims = self.claims()
            cuts = {key: self.terminals[self.partner[key]] for key in self.marked}
            rest = reachable(rule_marks.instead_of_calls(self.one, cuts), claims)
            if unknowns(rest) or reaching_cycles(rest):
                return False
            failure = self.failure(rule_marks.compiled(rest), target, claims, budget)
            if failure is None:
                return True
            if is_wide and not self.suppose_less(*failure):
                return False
            target, is_wide = self.wide, True
        return False

    def claims(self) -> list[str]:
        """The start, and the marked rules without a proof on which its own rests."""
        marked = set(self.marked)
        needed = _below(self.one, self.start, marked & self.proved) & marked
        needed -= {*self.proved, self.start}
        return [self.start, *(key for key in self.marked if key in needed)]

    @cached_property
    def narrow(self) -> Module:
        return rule_marks.compiled(
            rule_marks.instead_of_calls(self.other, self.terminals)
        )

    @cached_property
    def wide(self) -> Module:
        return rule_marks.compiled(
            rule_marks.as_alternatives(self.other, self.terminals)
        )

    def failure(
        self, regular: Module, target: Module, claims: list[str], budget: SearchBudget
    ) -> tuple[str, str | None] | None:
        """The first claim that is not proved, and a string against it if there is one."""
        for key in claims:
            result = rule_marks.explore_marked(
                regular, key, target, self.partner[key], budget
            )
            if result.cleared is not None:
                return key, result.witness
        return None

    def suppose_less(self, key: str, witness: str | None) -> bool:
        """Stop replacing a rule by a mark: the rule that failed, or one that blocked it."""
        if witness is None:
            return False
        blamed = [k for k in self.marked if self.marks[self.partner[k]] in witness]
        for suspect in [key] * (key in self.marked) + blamed:
            if suspect not in _below(self.one, suspect, set(self.marked)):
                self.marked.remove(suspect)
                return True
        return False


def _below(grammar: Grammar, start: str, cut: set[str]) -> set[str]:
    """The rules that `start` calls at any depth, but not by way of those in `cut`."""
    todo, found = [start], set[str]()
    for key in todo:
        new = set(calls(grammar.rules[key].body)) - found
        found |= new
        todo += new - cut
    return found


def reaching_cycles(grammar: Grammar) -> list[str]:
    order, settled = call_order(grammar), set[str]()
    with suppress(CycleError):
        order.prepare()
    while ready := order.get_ready():
        settled.update(ready)
        order.done(*ready)
    return [key for key in grammar.rules if key not in settled]
