"""Keep llguidance's lexer from cutting a text differently than the grammar does.

llguidance makes a token of each GBNF string, and of each rule that reaches no recursion.
Its lexer takes the longest token and never goes back, so with `n ::= [0-9]+` it cannot
read "12" as `n n`. A long token is safe if no match of it can be continued and no other
token begins like it. Such tokens stay whole, since they are what makes llguidance fast.
The others are cut into characters.
"""

from collections.abc import Iterable
from functools import cache

from abnfc.export.character_classes import within
from abnfc.export.notation.grammar_draft import GrammarDraft, choice, sequence
from abnfc.export.notation.left_recursion import cycles
from abnfc.grammar.analysis import call_graph, callees_first, calls
from abnfc.grammar.automata import FiniteAutomaton, RuleAutomata
from abnfc.grammar.automaton_states import NoAutomaton
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Expr,
    Ranges,
    Text,
    merged,
    walk,
    with_leaves,
)


def cut_unsafe_tokens(draft: GrammarDraft, marker: Call) -> bool:
    """Cut strings up, and end rules with `marker`, which is empty and is no token.

    Returns whether the marker was used.
    """
    graph = call_graph(draft.grammar)
    order = callees_first(graph)
    recursive = {key for cycle in cycles(graph) for key in cycle}
    automata = RuleAutomata(lambda key: draft.rules[key].body)

    @cache
    def automaton(token: Expr) -> FiniteAutomaton | None:
        try:
            return automata.of(token)
        except NoAutomaton:  # too large to tell whether it is safe
            return None

    cut: set[Expr] = set()
    while True:
        parsed = set(recursive)  # the rules that are not tokens
        for key in order:
            if Call(key) in cut or not parsed.isdisjoint(graph[key]):
                parsed.add(key)
        tokens = {
            leaf
            for key in parsed
            for leaf in walk(_cut_strings(draft.rules[key].body, cut))
            if isinstance(leaf, Chars | Text)
            or (isinstance(leaf, Call) and leaf.key not in parsed)
        }
        if parsed:  # or else the whole text is one token
            tokens |= {Call(key) for key in draft.start if key not in parsed}
        if not (unsafe := _unsafe({token: automaton(token) for token in tokens})):
            break
        cut |= unsafe
    for key in parsed:
        body = _cut_strings(draft.rules[key].body, cut)
        if parsed.isdisjoint(graph[key]):
            *others, last = body.branches if isinstance(body, Alternation) else [body]
            body = choice([*others, sequence(last, marker)])
        draft.define(key, body)
    return any(marker.key in calls(draft.rules[key].body) for key in parsed)


def _cut_strings(body: Expr, cut: set[Expr]) -> Expr:
    def characters(leaf: Expr) -> Expr:
        if isinstance(leaf, Text) and leaf in cut:
            return sequence(*(Text(char, leaf.fold) for char in leaf.value))
        return leaf

    return with_leaves(body, characters)


def _unsafe(tokens: dict[Expr, FiniteAutomaton | None]) -> set[Expr]:
    firsts = {
        token: merged([each for move in known.states[0] for each in move.ranges])
        for token, known in tokens.items()
        if known
    }
    shared = _overlaps(firsts.values())
    return {
        token
        for token, known in tokens.items()
        if not known
        or not _is_one_character(known)
        and (_can_go_on(known) or within(firsts[token], shared) or _is_mixed(token))
    }


def _overlaps(sets: Iterable[Ranges]) -> Ranges:
    """The characters that are in more than one of the sets."""
    seen: Ranges = ()
    shared: Ranges = ()
    for ranges in sets:
        shared, seen = merged(shared + within(ranges, seen)), merged(seen + ranges)
    return shared


def _is_one_character(known: FiniteAutomaton) -> bool:
    """Whether no match has more than one."""
    return not any(known.states[move.target] for move in known.states[0])


def _can_go_on(known: FiniteAutomaton) -> bool:
    return any(known.states[state] for state in known.accepting)


def _is_mixed(token: Expr) -> bool:
    """Whether it is a string that GBNF has to write as several tokens."""
    return (
        isinstance(token, Text) and token.fold and token.value != token.value.swapcase()
    )
