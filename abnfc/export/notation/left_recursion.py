"""Turn left recursion into repetition: `a = a "x" / "y"` becomes `a = "y" *"x"`.

Rules that can begin with each other are solved like linear equations. Each is written
as a sum of terms, `b tail` or a plain rest. A rule's own term becomes a repetition
(Arden's lemma), and the result is put into the rules that are still to be solved.
"""

from collections.abc import Iterator, Mapping

from abnfc.export.notation.empty_matches import EmptyMatches
from abnfc.export.notation.grammar_draft import (
    EMPTY,
    GrammarDraft,
    choice,
    repeated,
    sequence,
)
from abnfc.grammar.analysis import components
from abnfc.grammar.model import (
    Alternation,
    Call,
    Concatenation,
    Expr,
    Repetition,
    parts,
)
from abnfc.grammar.pruning import NOTHING

# By the key of the rule with which a text begins, what follows it. Under _REST are the
# texts that begin with no rule of the cycle. No term matches the empty text.
_Terms = dict[str, Expr]
_REST = ""


def remove_left_recursion(draft: GrammarDraft) -> None:
    empties = EmptyMatches(draft)
    graph = {
        key: list(dict.fromkeys(_first_calls(rule.body, empties)))
        for key, rule in draft.rules.items()
    }
    for cycle in cycles(graph):
        _solve(cycle, empties)
    empties.finish()
    draft.tidy()


def cycles(graph: Mapping[str, list[str]]) -> Iterator[list[str]]:
    """Each largest group of keys that all lead to each other."""
    for group in components(graph):
        if len(group) > 1 or group[0] in graph[group[0]]:
            yield group


def _first_calls(expr: Expr, empties: EmptyMatches) -> Iterator[str]:
    """The rules that may be called before a character has been read."""
    match expr:
        case Call(key):
            yield key
        case Repetition(body):
            yield from _first_calls(body, empties)
        case Alternation(branches):
            for branch in branches:
                yield from _first_calls(branch, empties)
        case Concatenation(items):
            for item in items:
                yield from _first_calls(item, empties)
                if not empties.may_be_empty(item):
                    break


def _solve(cycle: list[str], empties: EmptyMatches) -> None:
    draft = empties.draft
    unsolved = {
        key: _terms(draft.rules[key].body, set(cycle), empties) for key in cycle
    }

    def short(expr: Expr, key: str) -> Expr:
        """What is about to be copied gets a name, or the rules would grow and grow."""
        return empties.named(expr, key) if parts(expr) else expr

    for key in reversed(cycle):
        terms = unsolved.pop(key)
        loop = repeated(empties.nonempty(terms.pop(key, NOTHING)), 0, None)
        users = [each for each in unsolved.values() if key in each]
        terms = _followed(terms, loop)
        if users:
            terms = {first: short(tail, key) for first, tail in terms.items()}
        for user in users:
            tail = short(user.pop(key), key)
            user.update(_sum([user, _followed(terms, tail)]))
        body = choice(
            tail if first == _REST else sequence(empties.twin(first), tail)
            for first, tail in terms.items()
        )
        twin = empties.twin(key)
        draft.define(twin.key, body)
        if twin.key != key:
            draft.define(key, Repetition(twin, 0, 1))


def _terms(expr: Expr, cycle: set[str], empties: EmptyMatches) -> _Terms:
    """All that `expr` matches except the empty text, by how it begins."""
    if cycle.isdisjoint(_first_calls(expr, empties)):
        return {_REST: empties.nonempty(expr)}
    match expr:
        case Call(key):
            return {key: EMPTY}
        case Alternation(branches):
            return _sum([_terms(branch, cycle, empties) for branch in branches])
        case Repetition(body, low, high):
            others = repeated(body, max(low - 1, 0), high and high - 1)
            return _followed(_terms(body, cycle, empties), others)
    assert isinstance(expr, Concatenation)
    ways = []
    for number, item in enumerate(expr.items):
        others = sequence(*expr.items[number + 1 :])
        ways.append(_followed(_terms(item, cycle, empties), others))
        if not empties.may_be_empty(item):
            break
    return _sum(ways)


def _followed(terms: _Terms, expr: Expr) -> _Terms:
    return {first: sequence(tail, expr) for first, tail in terms.items()}


def _sum(ways: list[_Terms]) -> _Terms:
    firsts = dict.fromkeys(first for terms in ways for first in terms)
    return {
        first: choice(terms[first] for terms in ways if first in terms)
        for first in firsts
    }
