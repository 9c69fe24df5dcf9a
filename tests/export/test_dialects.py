import re

import pytest

from abnfc.export.exactness import NoExport
from abnfc.export.regex import regex
from abnfc.export.regex.dialects import DIALECTS
from abnfc.link import Options, check_text
from tests.export import cases, consumers


def of(abnf, dialect="python", groups=()):
    grammar = check_text(abnf + "\n", Options()).grammar
    return regex(grammar, "r", DIALECTS[dialect], groups)


@pytest.mark.parametrize("engine", consumers.ENGINES, ids=lambda f: f.__name__)
def test_the_real_engine_gives_the_right_verdicts(engine, tmp_path):
    given = [*cases.awkward(), *cases.standards(), *cases.random_cases(40)]
    kept, verdicts = engine(given, tmp_path)
    assert cases.disagreements(kept, verdicts) == []
    assert len(kept) > 30 and "rfc3987 IRI" in [case.name for case in kept]


@pytest.mark.parametrize("engine", [consumers.re2, consumers.go_regexp])
def test_counts_beyond_those_of_re2_are_split(engine, tmp_path):
    lengths = [0, 999, 1000, 1499, 1500, 2001, 2500, 2501]
    labels = ["a" * n + "." for n in (63, 64)]
    given = [
        cases.written("range", 'r = 1500*2500"a"', ["a" * n for n in lengths]),
        cases.written("open", 'r = 1500*"a"', ["a" * n for n in lengths]),
        cases.written(
            "nested",
            'r = 2*40(1*63"a" ".")',
            [label * n for label in labels for n in (1, 2, 15, 16, 40, 41)],
        ),
    ]
    kept, verdicts = engine(given, tmp_path)
    assert kept == given and cases.disagreements(kept, verdicts) == []


@pytest.mark.parametrize(
    "dialect, pattern",
    [
        ("python", r"(?:\$|/\x20)[\xe9-\U00010000]"),
        ("javascript", r"^(?:\$|\/\x20)[\xe9-\u{10000}]$"),
        ("re2", r"^(?:\$|/\x20)[\xe9-\x{10000}]$"),
        ("pcre", r"\A(?:\$|\/\x20)[\xe9-\x{10000}]\z"),
        ("i-regexp", "([$]|/[ ])[\xe9-\U00010000]"),
    ],
)
def test_spelling(dialect, pattern):
    assert of('r = ("$" / "/ ") %xE9-10000', dialect).pattern == pattern


@pytest.mark.parametrize("dialect", DIALECTS)
def test_only_an_engine_that_backtracks_gets_the_warning(dialect):
    assert bool(of('r = *("1" / "11")', dialect).warning) == (dialect != "re2")


@pytest.mark.parametrize(
    "abnf, dialect, why",
    [
        ('r = 65536"a"', "pcre", "count in rule r is too large"),
        ('r = 1000000000000"a"', "re2", "count in rule r is too large"),
        ('r = 900(900"a" "b")', "re2", "too large with its counts written out"),
        ("r = n <same n>\nn = DIGIT", "pcre", "<same n> in rule r"),
    ],
)
def test_refusals(abnf, dialect, why):
    with pytest.raises(NoExport, match=why):
        of(abnf, dialect)


def test_groups_are_named_and_later_uses_are_numbered():
    abnf = (
        'r = Big-N "." Big-N [sign / "!"] *e\nBig-N = 1*DIGIT\nsign = "+" / "-"\ne = ""'
    )
    pattern = of(abnf, groups=["big-n", "sign", "r"]).pattern
    assert re.fullmatch(pattern, "12.3-").groupdict() == {
        "r": "12.3-",
        "big_n": "12",
        "big_n_2": "3",
        "sign": "-",
    }
    assert re.fullmatch(pattern, "1.2!")["sign"] is None
    assert of("r = 2n\nn = DIGIT", "javascript", ["n"]).pattern == "^(?<n>[0-9]){2}$"
    assert of('r = *n\nn = 1*"a"', groups=["n"]).warning


@pytest.mark.parametrize(
    "dialect, groups, why",
    [
        ("i-regexp", ["a"], "no groups that capture"),
        ("python", ["unused"], "uses no rule named unused"),
        ("python", ["a", "a-2"], "a_2 could also name a later use of a"),
    ],
)
def test_groups_that_cannot_be_made(dialect, groups, why):
    with pytest.raises(NoExport, match=why):
        of('r = a a a-2\na = "1"\na-2 = "2"\nunused = "3"', dialect, groups)
