"""Proofs that need no search of the whole language, and so reach recursive rules."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError
from types import ModuleType
from typing import NamedTuple

from abnfc.check.analysis import calls, reachable, reaching_unknowns
from abnfc.check.model import Alternation, Call, Chars, Expr, Grammar, with_leaves
from abnfc.check.pruning import NOTHING, call_order, unknowns
from abnfc.check.shapes import shape
from abnfc.compile import module
from abnfc.tools.compare.automaton import Alphabet, Automaton, Budget
from abnfc.tools.compare.search import explore

# No witness holds a surrogate, so those are free to stand for whole rules.
_MARKS = range(0xD800, 0xE000)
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
    # Rules that are both `<see above>` may differ in just what their names tell.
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
    budget: Budget,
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
    return 0 < len(induction.marked) <= len(_MARKS) and induction.holds(budget)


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
        hard = {*_reaching_cycles(one), *(self.proved & reaching_unknowns(one))}
        self.marked = [
            key
            for key in one.rules
            if key in hard and key in self.partner and key not in lemmas.failed
        ]
        marked_partners = dict.fromkeys(self.partner[key] for key in self.marked)
        self.codes = dict(zip(marked_partners, _MARKS, strict=False))

    def mark(self, partner: str) -> Chars:
        code = self.codes[partner]
        return Chars(((code, code),), f"%x{code:X}")

    def holds(self, budget: Budget) -> bool:
        # With marks alone `other` accepts less, but it has an end of states.
        target, is_wide = self.narrow, False
        for _ in range(1 + _MAX_ROUNDS):
            claims = self.claims()
            marks = {key: self.mark(self.partner[key]) for key in self.marked}
            rest = reachable(_with_marks(self.one, marks), claims)
            if unknowns(rest) or _reaching_cycles(rest):
                return False
            failure = self.failure(module.load(rest), target, claims, budget)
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
    def narrow(self) -> ModuleType:
        marks = {key: self.mark(key) for key in self.codes}
        return module.load(_with_marks(self.other, marks))

    @cached_property
    def wide(self) -> ModuleType:
        def or_mark(key: str, body: Expr) -> Expr:
            return Alternation((self.mark(key), body)) if key in self.codes else body

        return module.load(_changed(self.other, or_mark))

    def failure(
        self, regular: ModuleType, target: ModuleType, claims: list[str], budget: Budget
    ) -> tuple[str, str | None] | None:
        """The first claim that is not proved, and a string against it if there is one."""
        alphabet = Alphabet(regular, target, surrogates=True)
        for key in claims:
            result = explore(
                Automaton(regular, key, alphabet, lenient=False),
                Automaton(target, self.partner[key], alphabet, lenient=False),
                budget,
            )
            if result.cleared is not None:
                return key, result.witness
        return None

    def suppose_less(self, key: str, witness: str | None) -> bool:
        """Write out the rule that failed, or one whose mark was in the way."""
        if witness is None:
            return False
        blamed = [k for k in self.marked if chr(self.codes[self.partner[k]]) in witness]
        for suspect in [key] * (key in self.marked) + blamed:
            if suspect not in _below(self.one, suspect, set(self.marked)):
                self.marked.remove(suspect)
                return True
        return False


def _with_marks(grammar: Grammar, marks: Mapping[str, Expr]) -> Grammar:
    def replaced(leaf: Expr) -> Expr:
        return marks.get(leaf.key, leaf) if isinstance(leaf, Call) else leaf

    return _changed(grammar, lambda _, body: with_leaves(body, replaced))


def _below(grammar: Grammar, start: str, cut: set[str]) -> set[str]:
    """The rules that `start` calls at any depth, but not by way of those in `cut`."""
    todo, found = [start], set[str]()
    for key in todo:
        new = set(calls(grammar.rules[key].body)) - found
        found |= new
        todo += new - cut
    return found


def _reaching_cycles(grammar: Grammar) -> list[str]:
    order, settled = call_order(grammar), set[str]()
    with suppress(CycleError):
        order.prepare()
    while ready := order.get_ready():
        settled.update(ready)
        order.done(*ready)
    return [key for key in grammar.rules if key not in settled]


def _changed(grammar: Grammar, change: Callable[[str, Expr], Expr]) -> Grammar:
    rules = {
        key: replace(rule, body=change(key, with_leaves(rule.body, _scalars)))
        for key, rule in grammar.rules.items()
    }
    return Grammar(rules)


def _scalars(leaf: Expr) -> Expr:
    if not isinstance(leaf, Chars):
        return leaf
    below = [(low, min(high, _MARKS.start - 1)) for low, high in leaf.ranges]
    above = [(max(low, _MARKS.stop), high) for low, high in leaf.ranges]
    return replace(leaf, ranges=tuple(r for r in below + above if r[0] <= r[1]))
