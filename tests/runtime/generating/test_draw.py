import pytest

from tests.runtime.generating.parts import load, strings


def test_rules_past_the_depth_take_their_shortest_form():
    nested = strings('r = "(" r ")" / "."', depth=3)
    assert {text.count("(") for text in nested} == {0, 1, 2, 3}


def test_choices_keep_within_the_room():
    lengths = set(map(len, strings('r = *("." / "----")', size=10, spread=50)))
    assert max(lengths) == 10


def test_deep_nesting_needs_no_recursion():
    assert len(strings('r = "(" r ")" / "."', 1, size=20_000)[0]) > 18_000


def test_an_override_counts_towards_the_length():
    grammar = 'r = s s\ns = *"."'
    with pytest.raises(load(grammar).CannotGenerate, match="max_output_len = 15"):
        strings(grammar, 1, overrides={"s": ["." * 10]}, max_output_len=15)
