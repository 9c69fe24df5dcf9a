import pickle

import pytest

import abnfc
from abnfc.documents.grammar_text import read_file
from abnfc.link import Options, check_text
from abnfc.lint.rule_warnings import warnings_of
from abnfc.syntax import printer
from abnfc.syntax.parser import MAX_NESTING, parse
from abnfc.syntax.source import plain
from tests.shared_data import ROOT, data_path

CLEAN = 'r = "a" s\n  / "b"\ns = <some words> / 1*DIGIT\n'


def errors(text, **options):
    with pytest.raises(abnfc.GrammarError) as caught:
        abnfc.loads(text, **options)
    return caught.value.diagnostics


def bodies(checked):
    return {key: rule.body for key, rule in checked.grammar.rules.items()}


@pytest.mark.parametrize(
    "text, warning",
    [
        ('   r = "a" s\n     / "b"\n   s = <some words> / 1*DIGIT', None),
        ('r = "a" s\n  / "b"\n     s = <some words> / 1*DIGIT', None),
        ('  r = "a" s\n/ "b"\ns = <some words> /\n1*DIGIT', None),
        ('r = "a"\n\n  s\n; why\n  / "b"\ns = <some words> / 1*DIGIT', None),
        ('r = "a" s\n\f\n  / "b"\n\fs = <some words> / 1*DIGIT', None),
        (CLEAN.replace(" ", "\xa0"), None),
        (CLEAN + "; caf\xe9", None),
        (CLEAN.replace('"a" s', '"a"s'), "no space between elements"),
        (CLEAN.replace("some words", "some\n     words"), "prose value over several"),
        (CLEAN.replace("1*", "1* "), "space after a repeat"),
        (CLEAN + 'R = ("b") / %i"A" S', "defined again, identically"),
    ],
)
def test_liberties_mean_the_same_and_strict_refuses_them(text, warning):
    checked = check_text(text, Options())
    assert bodies(checked) == bodies(check_text(CLEAN, Options(strict=True)))
    assert [warning in each.message for each in warnings_of(checked)] == [True] * bool(
        warning
    )
    assert errors(text, strict=True)


@pytest.mark.parametrize(
    "text, accepted, rejected",
    [
        ("r = 'a\"b'", 'a"b', 'A"b'),
        ("r = a_b a-b\na_b = %x31\na-b = %x32", "12", "21"),
        ("r = DIGIT HEXDIG\nDIGIT =/ %x78", "x1", "1x"),
        ('r = "a\xa0b"', "a b", "a\xa0b"),
        ('r = 2#3"a"', "a ,\ta", "a"),
    ],
)
def test_notations_with_a_meaning_of_their_own(text, accepted, rejected):
    module = abnfc.loads(text)
    assert module.match_r(accepted) and not module.match_r(rejected)
    assert "not standard ABNF" in warnings_of(check_text(text, Options()))[0].message
    assert errors(text, strict=True)


@pytest.mark.parametrize(
    "count, lists, accepted",
    [
        ("", "sender", ["", "a", "a, a", "a,a,a"]),
        ("1", "sender", ["a", "a, a", "a,a,a"]),
        ("", "recipient", ["", ",", "a", "a, a", "a,,a", " , a,", "a,a,a"]),
        ("1", "recipient", ["a", "a, a", "a,,a", " , a,", "a,a,a"]),
        ("2", "recipient", ["a, a", "a,,a", "a,a,a"]),
    ],
)
def test_lists(count, lists, accepted):
    texts = ["", ",", "a", " a", "a a", "a, a", "a,,a", " , a,", "a,a,a"]
    assert (
        list(filter(abnfc.loads(f'r = {count}#"a"', lists=lists).match_r, texts))
        == accepted
    )
    at_most_two = abnfc.loads(f'r = {count}#2"a"', lists=lists)
    assert list(filter(at_most_two.match_r, texts)) == accepted[:-1]


@pytest.mark.parametrize(
    "text, line, column, words",
    [
        ('r = "a" | "b"', 1, 9, "RFC 2616"),
        ('r ::= "a"', 1, 3, "BNF"),
        ('<r> ::= "a"', 1, 5, "BNF"),
        ('r = 1*{5}"a"', 1, 7, "weight"),
        ("r = \u201ca\u201d", 1, 5, "curly quotes"),
        ('r = "a\u201d', 1, 5, "curly quotes"),
        ('r = "\xe9"', 1, 6, "%xE9"),
        ('r = "a', 1, 5, "not closed"),
        ("r = <a\ns = <b>", 1, 5, "no closing '>'"),
        ('r = ("a"\ns = "b"', 1, 5, "no closing ')'"),
        ('r = ("a"]', 1, 9, "expected ')'"),
        ('r = "a")', 1, 8, "closes nothing"),
        ('r = "a" /\ns = "b"', 1, 10, "the end of the rule"),
        ('r = "a" s = "b"', 1, 11, "line of its own"),
        ('r = "a"\n  DIGIT\n  =/ "b"', 3, 3, "line of its own"),
        ('r = "a"\nDIGIT "b"', 2, 7, "indent a line"),
        ('r = "a"* "b"', 1, 8, "before what it repeats"),
        ('r = 2 "a"', 1, 5, "must touch"),
        ("r = %x4G", 1, 5, "malformed"),
        ("r = %x41-42.43", 1, 5, "malformed"),
        ("r = %x5A-41", 1, 5, "backwards"),
        ('r = 5*2"x"', 1, 5, "above its maximum"),
        (f'r = {2**64}"x"', 1, 5, "2^64-1"),
        (f"r = %d{'9' * 5000}", 1, 5, "2^64-1"),
        ("r = " + "(" * 100_000, 1, 5 + MAX_NESTING, "nest too deep"),
        ('r = #(#(#(#(#"a"))))', 1, 5, "nest too deep"),
        ("; nothing", 0, 0, "no rules"),
        (" " * (9 << 20), 0, 0, "too large"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_errors_name_their_place_and_cause(text, line, column, words):
    (error,) = errors(text)
    assert (error.line, error.column) == (line, column)
    assert words in error.message and len(str(error)) < 600


def test_all_errors_come_in_one_run_and_in_order():
    found = errors('a = (\nb = 3*1c %x9-1\nc = cc a\nc = "x" |')
    assert [(e.line, e.column) for e in found] == [
        (1, 6),
        (2, 5),
        (2, 10),
        (3, 5),
        (4, 9),
    ]
    assert pickle.loads(pickle.dumps(abnfc.GrammarError(found))).diagnostics == found


def test_a_diagnostic_shows_its_line_without_control_characters():
    (error,) = errors("r =\tnumbr ; \x1b[2J\nnumber = DIGIT")
    assert str(error) == (
        "<grammar>:1:5: error: undefined rule numbr; did you mean number?\n"
        "  r = numbr ; ?[2J\n"
        "      ^^^^^"
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_file_that_is_not_utf_8(tmp_path, encoding):
    comment = "" if encoding == "utf-16-le" else " ; caf\xe9"
    (tmp_path / "g.abnf").write_text(f'r = "a"{comment}\n', encoding)
    with pytest.raises(abnfc.GrammarError, match="save it as UTF-8"):
        abnfc.load(tmp_path / "g.abnf")


def test_printing_and_parsing_again_gives_an_equal_tree():
    files = [*(ROOT / "grammars").rglob("*.abnf"), *data_path("grammars").iterdir()]
    rules = [
        d for f in files for d in parse(read_file(str(f))).definitions if not d.errors
    ]
    assert len(rules) > 3000
    for rule in rules:
        text = printer.rule(rule.name, rule.branches, rule.incremental)
        assert parse(plain("", text)).definitions == [rule]
