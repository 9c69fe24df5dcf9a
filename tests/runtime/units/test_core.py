"""errors, alphabet, rules and cache."""

import pytest

from templates.runtime.alphabet import _Alphabet
from templates.runtime.cache import _Cache
from templates.runtime.errors import Undecided, _Budget


def test_a_budget_can_be_spent_to_the_last_step():
    budget = _Budget(10)
    budget.spend(10)
    with pytest.raises(Undecided, match="max_steps = 10"):
        budget.spend(1)
    _Budget(0).spend(10**12)


def test_classes_in_bulk_are_those_of_each_character():
    # Borders within the characters of one first byte of UTF-8, and between two.
    alphabet = _Alphabet(
        "\0a\xe9\xea\u0100\u2028\U00010000", "\0a\xe9a\u0100a\U00010000"
    )
    codes = [*range(0x300), *range(0x2020, 0x2030), 0xD800, 0xFFFF, 0x10000, 0x10FFFF]
    text = "".join(map(chr, codes))
    assert list(alphabet.classify(text)) == list(map(alphabet.class_of, text))
    assert list(alphabet.classify(b"\0a\xe9\xea")) == [0, 1, 2, 1]
    assert alphabet.set_of(["\0", "\xe9-\xea"]) == 0b111


def test_rules_by_name(grammar):
    assert grammar.named("WORD") is grammar.named("other.word")
    with pytest.raises(KeyError, match="other.nest"):
        grammar.named("other.nest")


def test_the_cache_keeps_the_first_value_and_unlinks_what_it_drops():
    cache, dropped = _Cache(), []
    table = cache.table(dropped.append)
    assert [cache.keep(table, "key", value) for value in (1, 2)] == [1, 1]
    assert cache.size > 0
    cache.clear()
    assert (table, dropped, cache.size) == ({}, [1], 0)
