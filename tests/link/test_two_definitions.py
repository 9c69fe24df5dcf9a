"""Two definitions of a name agree if they match the same texts."""

import pytest

from abnfc.diagnostics import GrammarError
from abnfc.link import Options, check_text

PARTS = 'x = "x"\nnest = "(" *nest ")"\nvague = <something>\n'


def linked(first, second):
    return check_text(f"a = {first}\na = {second}\n{PARTS}", Options())


@pytest.mark.parametrize(
    "first, second",
    [
        ("1*DIGIT", "DIGIT *%x30-39"),
        ("x / 2x", '"X" ["x"]'),
        ('nest *("," nest)', '*(nest ",") nest'),
        ("1*vague", "*vague vague"),
        ('"[" 1*a "]" / x', 'x / "[" a *a "]"'),
        ("1#x", 'x *(*WSP "," *WSP x)'),
    ],
)
def test_other_spellings_agree(first, second):
    codes = [each.code for each in linked(first, second).warnings_with([])]
    assert "defined-again" in codes


@pytest.mark.parametrize(
    "first, second",
    [
        ("1*DIGIT", "*DIGIT"),
        ('"x"', '%s"x"'),
        ("nest", '"(" ")"'),
        ("vague", "<something else>"),
        ("nest / %x80-10FFFF", "%x80-10FFFF"),
        ("%xD800 / nest", "nest"),
        ("99999x", "99998x"),
    ],
)
def test_other_meanings_do_not(first, second):
    with pytest.raises(GrammarError, match="two different definitions"):
        linked(first, second)
