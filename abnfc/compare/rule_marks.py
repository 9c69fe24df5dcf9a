"""Let one character stand for a whole rule, so that a search need not enter it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from abnfc.compare.product_search import Explored, explore
from abnfc.compare.recognizer_view import RecognizerView, SearchBudget, SharedAlphabet
from abnfc.compile import in_memory
from abnfc.grammar.characters import SURROGATES, without_surrogates
from abnfc.grammar.model import Alternation, Call, Chars, Expr, Grammar, with_leaves
from abnfc.protocols import Module


def marks_for(keys: Iterable[str]) -> dict[str, str]:
    """A surrogate for each rule, as far as they last. No witness holds a surrogate."""
    return dict(zip(dict.fromkeys(keys), map(chr, SURROGATES), strict=False))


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
        key: replace(rule, body=change(key, with_leaves(rule.body, without_surrogates)))
        for key, rule in grammar.rules.items()
    }
    return Grammar(rules)
