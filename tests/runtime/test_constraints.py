"""Constraints at run time: untrusted counts, offsets, trees and the cost of a text."""

import tracemalloc
from functools import cache

import pytest

import abnfc
from tests.counting import calls

load = cache(abnfc.loads)

PARTS = """
parts  = *part
part   = size ":" data ","
size   = 1*DIGIT
data   = <size octets of *OCTET>
digits = size ":" <size octets of *DIGIT> ","
"""
FOLDED = """
lines = <1*line ignoring fold>
line  = name ":" value CRLF
name  = 1*ALPHA
value = *VCHAR
fold  = CRLF SP
"""
TAGS = """
element = "<" name ">" body "</" <same name in any case> ">"
body    = <*VCHAR up to "</" same name in any case>
name    = 1*ALPHA
"""


def peak(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "count, missing",
    [
        ("5", "2 more octets"),
        ("4", "1 more octet"),
        (str(10**30), f"{10**30 - 3:,} more octets"),
        ("9" * 100_000, "over 10^99 more octets"),
    ],
    ids=["5", "4", "10^30", "100,000 digits"],
)
def test_a_short_stretch_says_how_much_is_missing(count, missing):
    module, text = load(PARTS), f"{count}:abc".encode()

    def ask():
        mismatch = module.explain("part", text)
        assert (mismatch.offset, mismatch.expected) == (len(text), (missing,))
        with pytest.raises(module.ParseError, match="more octet"):
            module.parse("part", text)

    assert calls(ask) < 20_000
    assert peak(ask) < 2_000_000


def test_leading_zeros_do_not_make_a_count_huge():
    assert load(PARTS).match_part("0" * 100_000 + "2:ab,")


def test_a_remembered_text_has_a_limit():
    module = load(PARTS)
    with pytest.raises(module.Undecided, match="size of more than 1,000,000") as caught:
        module.match_part("1" * 1_000_001 + ":")
    assert caught.value.reason == "limit"


@pytest.mark.parametrize(
    "text, offset, expected",
    [
        ("4:12x4,", 4, '"0" to "9"'),
        ("2:123,", 4, '","'),
        ("90000:" + "1" * 70_000 + "x", 70_006, '"0" to "9"'),
    ],
    ids=["inside", "too long", "in a later piece"],
)
def test_a_rejection_has_the_offset_of_the_fault(text, offset, expected):
    mismatch = load(PARTS).explain("digits", text)
    assert (mismatch.offset, mismatch.expected) == (offset, (expected,))


def test_a_count_that_is_too_small_for_its_content():
    module = load('s = n ":" <n octets of 3DIGIT>\nn = DIGIT')
    assert 'column 5: expected a larger count, found "3"' in str(
        module.explain("s", "2:123")
    )


def test_a_rule_whose_count_lies_outside_it_is_undecided():
    module = load(PARTS)
    for question in module.accepts, module.parse, module.end_positions:
        with pytest.raises(module.Undecided, match="the size that comes before"):
            question("data", "abc")


def test_a_count_decides_the_tree():
    module, text = load(PARTS), "5:1:a,b,0:,"
    tree = module.parse("parts", text)
    assert [node.text for node in tree.find_all("data")] == ["1:a,b", ""]
    assert not module.is_ambiguous("parts", text)
    assert module.end_positions("parts", text) == {0, 8, 11}


def test_a_delimiter_that_overlaps_itself_has_a_limit():
    module = load('s = n ":" <*ALPHA up to same n> <same n>\nn = 1*ALPHA')
    assert module.match_s("aaab:aaaaaaab")
    with pytest.raises(module.Undecided, match="overlaps itself"):
        module.match_s("a" * 1000 + "b:" + "a" * 100_000)


def test_recursion_through_empty_constraints_is_given_up_quickly():
    module = load('r = n *(("a" / r) <n octets of *OCTET>) *n\nn = *2%x30-61')

    def ask():
        with pytest.raises(module.Undecided, match="derivations differ"):
            module.match_r("0")

    assert calls(ask) < 3_000_000


def test_same_and_up_to():
    module = load(TAGS)
    assert module.captures("element", "<b>1</i></B>", ["body"]) == {"body": "1</i>"}
    assert module.explain("element", "<b>1</b>2</b>").offset == 8
    assert not module.match_element("<b>1</i>")


def test_nodes_under_ignoring_have_given_offsets_and_unfolded_texts():
    module, text = load(FOLDED), b"a\r\n b:c\r\n d\r\ne:\r\n"
    first, second = module.parse("lines", text).children
    assert [(n.start, n.end, n.text) for n in first.children] == [
        (0, 5, b"ab"),
        (6, 11, b"cd"),
    ]
    assert (second.start, second.text) == (13, b"e:\r\n")
    assert module.captures("lines", text, ["value"]) == {"value": b"cd"}
    assert module.explain("lines", b"a\r\n 1").offset == 4


def test_a_matcher_takes_a_counted_body_in_constant_memory_and_few_calls():
    matcher, piece = load(PARTS).Matcher("part"), bytes(range(256)) * 256

    def feed():
        for _ in range(100):
            matcher.feed(piece)

    matcher.feed(b"%d:" % (200 * len(piece)))
    assert peak(feed) < 10 * len(piece)
    assert calls(feed) < 100 * 500
    matcher.feed(b",")
    assert matcher.complete


@pytest.mark.parametrize("question", ["accepts", "parse", "is_ambiguous"])
@pytest.mark.parametrize(
    "grammar, rule, make",
    [
        (PARTS, "parts", lambda n: "3:a,b," * n),
        (FOLDED, "lines", lambda n: "a:b\r\n c\r\n" * n),
        (TAGS, "element", lambda n: f"<ab>{'</a' * n}</ab>"),
    ],
    ids=["counted", "ignoring", "up to"],
)
def test_work_grows_in_line_with_the_text(question, grammar, rule, make):
    ask = getattr(load(grammar), question)
    ask(rule, make(3))
    small, large = (calls(lambda n=n: ask(rule, make(n))) for n in (50, 500))
    assert large < 11 * small


def test_a_verdict_takes_few_calls_for_each_count():
    module, text = load(PARTS), "12:a,b,a,b,a,b,," * 200
    assert module.accepts("parts", text)
    assert calls(lambda: module.accepts("parts", text)) < 200 * 170


def test_a_constraint_adds_little_to_what_is_cached_for_plain_steps():
    def cached(end):
        module = abnfc.loads(f's = "{"ab" * 200}" n {end}\nn = DIGIT')
        assert module.accepts("s", "ab" * 200 + "11")
        return module._AUTOMATON.cache.size

    assert cached("<same n>") < 1.3 * cached("n")


def test_a_long_count_is_refused_at_the_very_character():
    module, start = load(PARTS), len("700:")
    for length in range(700):
        text = "700:" + "1" * length + "x" + "1" * (699 - length) + ","
        assert module.explain("digits", text).offset == start + length


def test_deep_nesting_beside_a_count():
    module = load('s = "(" s ")" / n ":" <n octets of *OCTET>\nn = DIGIT')
    text = "(" * 3000 + "2:))" + ")" * 3000
    assert module.match_s(text) and not module.match_s(text + ")")
    assert module.parse("s", text, keep="n")["n"].start == 3000
    for question in module.accepts, module.parse:
        with pytest.raises(module.Undecided, match="max_depth"):
            question("s", text, max_depth=1000)


def test_a_module_without_such_constraints_has_none_of_their_code():
    plain = abnfc.loads('s = <1*ALPHA except "no">')
    names = {"_Context", "_CountedStretch", "_ConstrainedCursor", "_ConstrainedRun"}
    assert names <= set(vars(load(PARTS))) and not names & set(vars(plain))


def test_an_empty_part_before_a_delimiter_can_be_repeated():
    module = load('s = *(f [","])\nf = <*ALPHA up to ",">')
    assert module.accepts("s", "a,,b,") and not module.accepts("s", "a,b")
    assert [f.text for f in module.parse("s", "a,b,").children if f.text] == ["a", "b"]
    module = load('s = *(<*"a" up to "-"> / <*"a" up to "-x">) "-" ["x"]')
    assert [module.accepts("s", t) for t in ("-", "a-x", "a")] == [True, True, False]


def test_gaps_that_never_end_take_linear_work():
    module = load("s = <*(ALPHA / SP) ignoring f>\nf = *SP LF")
    assert module.parse("s", "a  \n b  ").text == "a b  "
    short, long = (calls(lambda n=n: module.parse("s", " " * n)) for n in (300, 1200))
    assert long < 5 * short
