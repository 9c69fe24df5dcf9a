from itertools import count

from abnfc.compare.shortening import shortened


def is_balanced_with_x(text):
    rest = "".join(char for char in text if char in "()")
    while "()" in rest:
        rest = rest.replace("()", "")
    return not rest and "x" in text


def test_stretches_and_pairs_are_cut():
    text = "a" * 300 + "((b(x)c)())" + "d" * 300
    assert shortened(text, is_balanced_with_x, lambda: False) == "x"


def test_it_stops_with_an_example_when_the_work_is_spent():
    tries = count()
    text = shortened(
        "(" * 9 + "x" + ")" * 9, is_balanced_with_x, lambda: next(tries) > 20
    )
    assert len(text) > 1 and is_balanced_with_x(text)
