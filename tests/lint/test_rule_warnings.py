import pytest

from abnfc._progress import no_progress
from abnfc.link import Options, check_text
from abnfc.lint import covered_alternatives
from abnfc.lint.pedantic import pedantic
from abnfc.lint.rule_warnings import warnings_of


def checked(text):
    return check_text(text + "\n", Options())


def messages(text, code):
    return [w.message for w in pedantic(checked(text)) if w.code == code]


def covered(text):
    result = checked(text)
    found = covered_alternatives.covered(result.main, result.grammar, no_progress)
    return [w.message.removeprefix("the alternative ") for w in found]


@pytest.mark.parametrize(
    "small, codes",
    [
        ("%x61-7A", []),
        ("early / %x6E-7A\nearly = %x61-6D", []),
        ("%x61-79", ["shadows-core"]),
        ("%x61-7A / small small", ["shadows-core"]),
    ],
)
def test_a_core_rule_restated_through_other_rules(small, codes):
    text = f"word = 1*ALPHA\nALPHA = small / big\nbig = %x41-5A\nsmall = {small}"
    assert [each.code for each in warnings_of(checked(text))] == codes


@pytest.mark.parametrize(
    "text, spellings",
    [
        ('r = a a A\nA = "x"', ["a"]),
        ('r = "x"\nR =/ "y"', ["R"]),
        ("r = DIGIT digit Digit", ["digit", "Digit"]),
        ("r = digit digit", []),
    ],
)
def test_a_name_in_two_cases(text, spellings):
    assert [each.split()[0] for each in messages(text, "name-case")] == spellings


@pytest.mark.parametrize(
    "body, count",
    [
        ("CR / LF SP / SP SP", 1),
        ("CR [LF SP / SP]", 1),
        ("CR / (LF SP)", 0),
        ("CR (LF / SP)", 0),
        ("CR LF\nr =/ SP SP", 0),
    ],
)
def test_concatenation_beside_alternation(body, count):
    assert len(messages(f"r = {body}", "bare-concatenation")) == count


@pytest.mark.parametrize(
    "body, simpler",
    [
        ("*(*SP)", "*SP"),
        ("2*((1*SP))", "2*SP"),
        ("1*[SP CR]", "*(SP CR)"),
        ("1*3(1*SP)", "1*SP"),
        ("*(2SP)", None),
        ("*(2*SP)", None),
        ("*(*SP CR)", None),
        ("0(*SP)", None),
        ("#(1*ALPHA)", None),
    ],
)
def test_a_repetition_of_a_repetition(body, simpler):
    assert messages(f"r = {body}", "nested-repetition") == [
        f"a repetition of a repetition: {simpler} matches the same"
    ] * bool(simpler)


@pytest.mark.parametrize(
    "text, found",
    [
        ('r = "GET" / "PUT" / t\nt = 1*ALPHA', ['t covers "GET" (as it does 1 more)']),
        ('r = "x" (DIGIT / HEXDIG)', ["HEXDIG covers DIGIT"]),
        ('r = 1*"a" / "a" *"a"', ['1*"a" covers "a" *"a"']),
        ('r = ALPHA\nr =/ "a"', ['ALPHA covers "a"']),
        ("r = <x> / <x>", ["<x> covers <x>"]),
        ('r = s / 1*%x28-29\ns = "(" *s ")" / "a"', []),
        ('r = s / *s\ns = "(" *s ")"', ["*s covers s"]),
        ('r = "a" / %s"a" / %s"A"', ['"a" covers %s"a" (as it does 1 more)']),
        ("r = 1*3DIGIT / 1*2DIGIT / LF", ["1*3DIGIT covers 1*2DIGIT"]),
        ('r = "a" / r ["b"]', []),
        ('r = "a" / <anything>', []),
        ('r = "a" [<more>] / ALPHA', []),
        ("r = ALPHA / HEXDIG", []),
    ],
)
def test_a_covered_alternative(text, found):
    assert covered(text) == found


def test_a_wide_choice_is_not_compared_pair_by_pair(monkeypatch):
    asked, is_included = [], covered_alternatives.is_included
    monkeypatch.setattr(
        covered_alternatives,
        "is_included",
        lambda *args: asked.append(args) or is_included(*args),
    )
    words = " / ".join(f'"w{number}"' for number in range(300))
    assert covered(f'r = {words} / "w" DIGIT') == [
        '"w" DIGIT covers "w0" (as it does 9 more)'
    ]
    assert len(asked) < 20


@pytest.mark.parametrize(
    "rule, count",
    [
        ('r = DIGIT / "a" / "b" ; lowercase only', 1),
        ('r = "GET"\n    ; This is case-sensitive.', 1),
        ('r = "GET"\n; The next rule is case-sensitive.\ns = %s"a"', 0),
        ('r = %s"a" "1" ; lower case', 0),
        ('r = "a" ; upper or lower case', 0),
        ('r = "a" ; not case-sensitive', 0),
        ('r = "lowercase" ; valid: "lowercase"', 0),
    ],
)
def test_a_comment_that_asks_for_one_case(rule, count):
    assert len(messages(rule, "letter-case")) == count
