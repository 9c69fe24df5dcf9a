import pytest

from tests.runtime.generating.parts import entry, load


def weights(grammar, glob, weight):
    """Of the branches of each choice of the rule."""
    points = entry(grammar, weights=((glob, weight),)).points.values()
    return [[branch.weight for branch in point.branches] for point in points]


def test_usable_branches_come_shortest_first():
    choice = entry('r = "..." / never / "." / ".." r\nnever = never').points[0]
    assert [(b.number, b.extra) for b in choice.usable] == [(2, 0), (0, 2), (3, 2)]
    assert [branch.number for branch in choice.recursive] == [3]


def test_an_avoided_rule_closes_the_branches_that_need_it():
    grammar = 'r = Obs-a / *obs-a "." / "!" obs-a\nobs-a = "8"'
    choice = entry(grammar, avoid=("OBS-*",)).points[0]
    assert [branch.number for branch in choice.usable] == [1]


def test_a_weight_goes_to_the_branches_that_need_the_rule():
    grammar = 'r = (x / "." / "(" x ")") *x\nx = "x"'
    assert weights(grammar, "x", 0.5) == [[0.5, 1, 0.5], [1, 0.5]]


def test_a_high_weight_also_goes_to_the_nearest_way_to_the_rule():
    grammar = 'r = "." / near / "(" r ")"\nnear = x / "y"\nx = "x"'
    assert weights(grammar, "x", 9) == [[1, 9, 1]]
    assert weights(grammar, "x", 0.1) == [[1, 1, 1]]


def test_the_weight_0_leaves_a_rule_that_cannot_be_done_without():
    start = entry('r = x [x]\nx = "x"', weights=(("x", 0),))
    assert start.usable and [b.number for b in start.points[0].usable] == [0]


@pytest.mark.parametrize(
    "given, words",
    [
        ({"y": 2}, "matches no rule"),
        ({"r": -1}, "from 0"),
        ({"r": float("nan")}, "from 0"),
    ],
)
def test_bad_weights(given, words):
    with pytest.raises(ValueError, match=words):
        load('r = "."').Generator(weights=given)


def test_a_glob_that_avoids_nothing_gets_a_warning():
    with pytest.warns(UserWarning, match=r"'obs-\*' matches no rule"):
        load('r = "."').Generator(avoid=["obs-*"])
