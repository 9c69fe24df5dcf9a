"""Constraints: how they are read, what they become, and which are refused."""

import itertools
import re

import pytest

import abnfc
from abnfc.grammar.analysis import calls, constraints
from abnfc.grammar.model import (
    Call,
    Concatenation,
    Counted,
    Ignoring,
    Same,
    Text,
    Unknown,
    UpTo,
    walk,
)
from abnfc.link import Options, check_files, check_text
from abnfc.lint.rule_warnings import warnings_of

PARTS = 'n = 1*DIGIT\nword = 1*ALPHA\nkeyword = "if" / "in"\n'


def linked(rules, **options):
    return check_text(f"{rules}\n{PARTS}", Options(**options))


def only_constraint(rules):
    [(_, found)] = constraints(linked(rules).grammar)
    return found


def slips(rules):
    return [w for w in warnings_of(linked(rules)) if w.code == "undefined"]


@pytest.mark.parametrize(
    "rules, expected",
    [
        ('a = n ":" <n octets of word>', Counted("n", 10, Call("word"))),
        ('a = N ":" <hex N octets of word>', Counted("n", 16, Call("word"))),
        ("a = hex <hex octets of word>\nhex = n", Counted("hex", 10, Call("word"))),
        ("a = word <same word>", Same("word", False)),
        ("a = *(<same word in any case> / word)", Same("word", True)),
        ('a = <word up to "  ">', UpTo(Call("word"), Text("  ", True))),
        ("a = <word ignoring n>", Ignoring(Call("word"), Call("n"))),
        ("a = word <same\n  word>", Same("word", False)),
    ],
)
def test_each_form_is_read(rules, expected):
    assert only_constraint(rules) == expected


@pytest.mark.parametrize("end", ["end\nend = CRLF 2%x2D <same n>", "CRLF 2%x2D same n"])
def test_a_delimiter_is_written_out(end):
    name, _, rest = end.partition("\n")
    body = linked(f"a = n <word up to {name}> [{name[:4]}]\n{rest}").grammar.rules["a"]
    dash = Text("-", False)
    row = Concatenation((Text("\r\n", False), dash, dash, Same("n", False)))
    assert body.body.items[1] == UpTo(Call("word"), row)


def test_a_core_rule_that_is_recalled_is_called():
    grammar = linked("a = DIGIT <DIGIT octets of word>", start=("a",)).narrowed
    first, counted = grammar.rules["a"].body.items
    assert first == Call(counted.count)
    assert grammar.rules[counted.count].name == "DIGIT"


@pytest.mark.parametrize(
    "body, pattern",
    [
        ("<word except keyword>", "(?!(?:if|in)$)[a-z]+"),
        ('<word / n except "i" *ALPHA / "1">', "[fn][a-z]*|1\\d+"),
        ('<inner except "f">\ninner = <word except 2ALPHA>', "(?!f$|..$)[a-z]+"),
        ('1*<ALPHA except "i">', "[fn]+"),
    ],
)
def test_except_matches_the_difference(body, pattern):
    module = abnfc.loads(f"a = {body}\n{PARTS}", start="a")
    for length in range(4):
        for text in map("".join, itertools.product("ifn1", repeat=length)):
            assert module.accepts("a", text) == bool(re.fullmatch(pattern, text)), text


def test_except_makes_no_nodes_but_its_names_count_as_used():
    checked = linked("a = n <word except keyword>", start=("a",))
    assert calls(checked.grammar.rules["a"].body) == ["n"]
    assert not warnings_of(checked)


def test_except_is_undecided_only_where_an_unknown_matters():
    module = abnfc.loads('a = <2ALPHA except b>\nb = "x" <more>')
    assert module.accepts("a", "ab")
    assert not module.accepts("a", "1b")
    with pytest.raises(module.Undecided):
        module.accepts("a", "xb")


def test_exceptions_may_build_on_one_another_to_any_depth():
    chain = [f"r{n} = <r{n + 1} except %x{0x100 + n:X}>" for n in range(600)]
    grammar = linked("\n".join([*chain, "r600 = %x100-1000"])).grammar
    assert grammar.rules["r0"].body.ranges == ((0x100 + 600, 0x1000),)


def test_a_delimiter_may_recall_a_rule_that_calls_it():
    rules = 'end = "-" <same a>\nb = a a\na = n [<word up to end> end]'
    assert len(constraints(linked(rules).grammar)) == 3


def test_names_in_a_constraint_are_imported(tmp_path):
    (tmp_path / "a.abnf").write_text('a = <scheme except "http">\n')
    checked = check_files([str(tmp_path / "a.abnf")], Options(imports=("rfc3986",)))
    assert not any(
        isinstance(e, Unknown) for e in walk(checked.grammar.rules["a"].body)
    )


@pytest.mark.parametrize(
    "rules, why",
    [
        ("a = <n octets of word> n", "no n can come before it"),
        ("a = n / <same n>", "no n can come before it"),
        ("a = <b except n> <same b>\nb = word", "no b can come before it"),
        ("a = word <word octets of n>", "word never matches a decimal number"),
        ('a = <b except n>\nb = "(" [b] ")"', "rule b, which is recursive"),
        ('a = "x" / <word except a>', "rule a, which is recursive"),
        ("a = <b except word>\nb = n <same n>", "cannot look into <same n>"),
        ("a = <keyword except word>", "leaves no text"),
        ("a = <word up to n>", "must be a fixed text"),
        ('a = <word up to "">', "is empty"),
        ('a = <word up to 99999"x">', "too long"),
        ("a = n <word ignoring SP>", "must be the whole body"),
        ("a = <word ignoring SP>\na =/ n", "must be the whole body"),
        ("a = <word ignoring b>\nb = <space>", "ignored depends on <space>"),
        ("a = <word ignoring n>\nb = n <same n>", "rule b recalls it"),
        ("a = <99999ALPHA except n>", "too large"),
    ],
)
def test_a_constraint_that_cannot_work_is_an_error_at_its_place(rules, why):
    with pytest.raises(abnfc.GrammarError) as failure:
        linked(rules)
    [found] = failure.value.diagnostics
    assert why in found.message
    assert rules[found.column - 1] == "<" and found.line == 1


@pytest.mark.parametrize("follow", [False, True])
def test_a_rule_that_recalls_can_be_a_start_rule(follow):
    assert linked("a = n b\nb = <n octets of word>", start=("b",), follow=follow).start


@pytest.mark.parametrize(
    "prose",
    [
        "any CHAR except n",
        "any CHAR except CR, LF",
        "same as above",
        "same thing",
        "4 octets of data",
        "text up to the next word",
        "anything except commas",
        "word in any case",
    ],
)
def test_english_stays_an_unknown(prose):
    assert linked(f"a = <{prose}>").grammar.rules["a"].body == Unknown(f"<{prose}>")
    assert not slips(f"a = <{prose}>")


@pytest.mark.parametrize(
    "prose, message, marked",
    [
        ("word except keywrod", "did you mean keyword?", "keywrod"),
        ("same wrod", "did you mean word?", "wrod"),
        ("word exept keyword", "the form is <A except B>", "<word"),
        ("n octet of word", "the form is <N octets of A>", "<n"),
        ('word except ("a" / "b"', "the form is <A except B>", "<word"),
        ("word except \u201cif\u201d", "straight quotes", "<word"),
        ("word upto n", "the form is <A up to B>", "<word"),
        ("n octets of word except keyword", "do not nest", "except"),
    ],
)
def test_a_slip_in_a_constraint_is_pointed_out(prose, message, marked):
    rule = f"a = <{prose}>"
    [found] = slips(rule)
    assert message in found.message
    assert rule[found.column - 1 :].startswith(marked)


def test_a_core_rule_can_be_the_count_and_be_counted():
    module = abnfc.loads("s = DIGIT <DIGIT octets of *DIGIT>")
    assert module.accepts("s", "234") and not module.accepts("s", "23")


def test_a_count_that_an_exception_hides_gets_a_warning():
    checked = linked('s = n "," <n except "0"> ":" <n octets of *ALPHA>')
    (found,) = [each for each in warnings_of(checked) if each.code == "hidden-match"]
    assert "does not count as the latest n" in found.message
