"""Let one character stand for a whole rule, so that a search need not enter it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from abnfc.compare.product_search import Explored, explore
from abnfc.compare.recognizer_view import RecognizerView, SearchBudget, SharedAlphabet
from abnfc.compile import in_memory
from abnfc.grammar.model import Alternation, Call, Chars, Expr, Grammar, with_leaves
from abnfc.protocols import Module

# No witness holds a surrogate, so those are free.
_MARKS = range(0xD800, 0xE000)


def marks_for(keys: Iterable[str]) -> dict[str, str]:
    """A mark for each rule, for as many as there are marks."""
    return dict(zip(dict.fromkeys(keys), map(chr, _MARKS), strict=False))


def terminal(mark: str) -> Chars:
    return Chars(((ord(mark), ord(mark)),), f"%x{ord(mark):X}")


def instead_of_calls(grammar: Grammar, marks: Mapping[str, Expr]) -> Grammar:
    def replaced(leaf: Expr) -> Expr:
        return marks.get(leaf.key, leaf) if isinstance(leaf, Call) else leaf

    return _changed(grammar, lambda _, body: with_leaves(body, replaced))


def as_alternatives(grammar: Grammar, marks: Mapping[str, Expr]) -> Grammar:
    def widened(key: str, body: Expr) -> Expr:
        return Alternation((marks[key], body)) if key in marks else body

    return _changed(grammar, widened)


def compiled(grammar: Grammar) -> Module:
    return in_memory.load(grammar, ("match",))


def explore_marked(
    one: Module, start: str, other: Module, goal: str, budget: SearchBudget
) -> Explored:
    """Unknowns match nothing here, so `one` must have none."""
    alphabet = SharedAlphabet(one, other, surrogates=True)
    return explore(
        RecognizerView(one, start, alphabet, lenient=False),
        RecognizerView(other, goal, alphabet, lenient=False),
        budget,
    )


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
