"""Proofs that need no search of the whole language, and so reach recursive rules."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError
from types import ModuleType

from abnfc.check.analysis import calls
from abnfc.check.model import Alternation, Call, Chars, Expr, Grammar, with_leaves
from abnfc.check.pruning import NOTHING, call_order, unknowns
from abnfc.check.shapes import shape
from abnfc.compile import module
from abnfc.tools.compare.automaton import Alphabet, Automaton, Budget
from abnfc.tools.compare.search import explore

# No witness holds a surrogate, so those are free to stand for whole rules.
_MARKS = range(0xD800, 0xE000)
_MAX_ROUNDS = 8


def _partners(one: Grammar, start: str, other: Grammar, goal: str) -> dict[str, str]:
    """For rules of `one`, the rule of `other` that plays its part.

    That is its namesake or, failing that, the stranger that is called in its place. It
    is a guess, and only the checks that follow make a proof of it.
    """
    found = {key: key for key in one.rules if key in other.rules} | {start: goal}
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
    partner = _partners(one, start, other, goal)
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
    one: Grammar, start: str, other: Grammar, goal: str, budget: Budget
) -> bool:
    """Try to prove that `other` accepts all that `one` does.

    Suppose that some recursive rules match nothing beyond their partners, and put a
    mark in place of each call of them. What is left of `one` is regular. If `other`,
    where a partner may also be its mark, accepts all that is left of the start and of
    each marked rule, the supposition holds by induction on the height of a derivation.
    """
    partner = _partners(one, start, other, goal)
    marked = [key for key in _reaching_cycles(one, ()) if key in partner]
    if not 0 < len(marked) <= len(_MARKS) or other.rules[goal].body == NOTHING:
        return False
    if unknowns(one) or _reaching_cycles(one, marked):
        return False
    codes = dict(zip(dict.fromkeys(partner[k] for k in marked), _MARKS, strict=False))
    marks = {key: Chars(((c, c),), f"%x{c:X}") for key, c in codes.items()}
    wider = _compiled(
        other, lambda key, b: Alternation((marks[key], b)) if key in marks else b
    )

    def cut(leaf: Expr) -> Expr:
        if isinstance(leaf, Call) and leaf.key in marked:
            return marks[partner[leaf.key]]
        return leaf

    for _ in range(_MAX_ROUNDS):
        regular = _compiled(one, lambda _, body: with_leaves(body, cut))
        alphabet = Alphabet(regular, wider, surrogates=True)
        for key in dict.fromkeys([start, *marked]):
            result = explore(
                Automaton(regular, key, alphabet, lenient=False),
                Automaton(wider, partner[key], alphabet, lenient=False),
                budget,
            )
            if result.cleared is not None:
                break
        else:
            return True
        if result.witness is None:
            return False
        # Suppose less: write out the rule that failed, or one whose mark was in the way.
        blamed = [k for k in marked if chr(codes[partner[k]]) in result.witness]
        for suspect in [key] * (key in marked) + blamed:
            if not _reaching_cycles(one, set(marked) - {suspect}):
                marked.remove(suspect)
                break
        else:
            return False
    return False


def _reaching_cycles(grammar: Grammar, cut: Iterable[str]) -> list[str]:
    order, settled = call_order(grammar, set(cut)), set[str]()
    with suppress(CycleError):
        order.prepare()
    while ready := order.get_ready():
        settled.update(ready)
        order.done(*ready)
    return [key for key in grammar.rules if key not in settled]


def _compiled(grammar: Grammar, change: Callable[[str, Expr], Expr]) -> ModuleType:
    rules = {
        key: replace(rule, body=change(key, with_leaves(rule.body, _scalars)))
        for key, rule in grammar.rules.items()
    }
    return module.load(Grammar(rules))


def _scalars(leaf: Expr) -> Expr:
    if not isinstance(leaf, Chars):
        return leaf
    below = [(low, min(high, _MARKS.start - 1)) for low, high in leaf.ranges]
    above = [(max(low, _MARKS.stop), high) for low, high in leaf.ranges]
    return replace(leaf, ranges=tuple(r for r in below + above if r[0] <= r[1]))
