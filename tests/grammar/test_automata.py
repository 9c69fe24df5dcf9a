"""Automata, their difference and the way back, against the naive reference."""

import keyword
import random
import re
from http import HTTPStatus

import pytest

from abnfc.grammar.automata import (
    OpaqueElement,
    RecursiveRule,
    RuleAutomata,
    difference,
)
from abnfc.grammar.automaton_expressions import expression
from abnfc.grammar.automaton_states import TooLarge
from abnfc.grammar.model import Alternation, Call, Chars, Text, parts, walk
from abnfc.link import Options, check_text
from tests import reference

TEXTS = list(reference.all_texts(5))
WORDS = {*keyword.kwlist, *(status.name.replace("_", "-") for status in HTTPStatus)}
KEYWORDS = " / ".join(f'"{word}"' for word in sorted(WORDS))


def automaton(text, name="r"):
    grammar = check_text(text, Options()).grammar
    return RuleAutomata(lambda key: grammar.rules[key].body).of(Call(name))


def of(abnf):
    return automaton(f"r = {abnf}\n")


def written_back(made):
    """The expression, which must have the automaton that it was made from."""
    expr = expression(made)
    assert RuleAutomata({}.__getitem__).of(expr) == made
    return expr


def accepts(made, text):
    state = 0
    for char in text:
        targets = [
            target
            for ranges, target in made.states[state]
            if any(low <= ord(char) <= high for low, high in ranges)
        ]
        if not targets:
            return False
        (state,) = targets
    return state in made.accepting


def depth(expr):
    return max((depth(part) + 1 for part in parts(expr)), default=0)


def regular_grammars(seed, count):
    rng = random.Random(seed)
    while count:
        grammar = reference.random_grammar(rng)
        try:
            made = automaton(reference.to_abnf(grammar))
        except RecursiveRule:
            continue
        count -= 1
        ends = ((t, reference.end_positions(grammar, t)) for t in TEXTS[-32:])
        yield made, {text[:end] for text, found in ends for end in found}


def test_random_expressions_and_their_differences():
    found = list(regular_grammars(0, 25))
    for made, language in found:
        assert {text for text in TEXTS if accepts(made, text)} == language
        for other, excluded in found[:12]:
            rest = difference(made, other)
            assert {t for t in TEXTS if accepts(rest, t)} == language - excluded
            written_back(rest)


def test_equal_automata_mean_the_same_texts():
    assert of('*("a" "b") "a"') == of('"a" *("B" "A")')
    assert of('2*"a"') == of('"aa" *"a"') != of('1*"a"')
    assert of('"a"') != of('%s"a"')
    assert len(of('*("a" / "b") "a" 2("a" / "b")').states) == 8


def test_a_difference_of_characters_is_one_set():
    rest = written_back(difference(of("CHAR"), of('CTL / "a"')))
    assert rest == Chars(((0x20, 0x40), (0x42, 0x60), (0x62, 0x7E)))
    assert rest.label == "(%x20-40 / %x42-60 / %x62-7E)"
    assert written_back(difference(of("DIGIT"), of("VCHAR"))) == Alternation(())
    assert written_back(difference(of("[DIGIT]"), of("VCHAR"))) == Text("", False)


@pytest.mark.parametrize(
    "token",
    [
        '1*(ALPHA / DIGIT / "-")',
        'ALPHA *31(ALPHA / DIGIT / "-")',
        '1*ALPHA *("-" 1*ALPHA)',
    ],
)
def test_a_token_without_keywords_is_small_and_shallow(token):
    rest = difference(of(token), of(KEYWORDS))
    assert not any(accepts(rest, word.swapcase()) for word in WORDS)
    assert all(accepts(rest, word + "q") for word in WORDS)
    expr = written_back(rest)
    assert depth(expr) <= 20
    assert len(list(walk(expr))) <= 8 * sum(map(len, WORDS))


@pytest.mark.parametrize(
    "whole, excluded, most",
    [
        ("*CHAR", '*CHAR "*/" *CHAR', 16),
        ("*OCTET", '*OCTET CRLF "." CRLF *OCTET', 60),
        ("1*998VCHAR", '"."', 12),
        ('1*500"a"', '"aa"', 5),
        ("1*200(2HEXDIG)", '"00"', 30),
    ],
)
def test_loops_and_counts_stay_compact(whole, excluded, most):
    expr = written_back(difference(of(whole), of(excluded)))
    assert len(list(walk(expr))) <= most


def test_strings_keep_their_case():
    expr = written_back(of('"ab-" %s"Cd" %x22 CRLF'))
    assert [item.label for item in expr.items] == ['"ab-"', '%s"Cd" %x22.0D.0A']


def test_what_has_no_automaton_is_named():
    with pytest.raises(RecursiveRule, match="rule s is recursive"):
        automaton('r = s\ns = "(" [s] ")"\n')
    with pytest.raises(OpaqueElement, match=re.escape("<some words>")):
        of('"a" <some words>')


@pytest.mark.parametrize(
    "abnf",
    ['18446744073709551615"a"', '*BIT "1" 40BIT', "5000(3DIGIT)"],
)
def test_a_huge_automaton_is_refused(abnf):
    with pytest.raises(TooLarge):
        of(abnf)


def test_a_huge_expression_is_refused():
    with pytest.raises(TooLarge, match="expression"):
        expression(of('*BIT "1" 8BIT'))


def test_a_long_chain_of_rules_needs_no_recursion():
    chain = "".join(f"r{n} = r{n + 1}\n" for n in range(2000)) + 'r2000 = "x"\n'
    assert automaton(chain, "r0") == of('"x"')
