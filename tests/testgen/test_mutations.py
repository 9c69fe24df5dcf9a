"""The catalogue of mutations, the repair of counts, and the inputs for framing."""

import re
from functools import cache
from itertools import islice
from random import Random

import pytest

import abnfc
from abnfc.testgen.mutation_framing import framing_cases
from abnfc.testgen.mutation_ties import edited, ties_of
from abnfc.testgen.mutations import MutationSite, described, mutations
from abnfc.testgen.semantics import specify
from abnfc.testgen.shortest_ways import shortest_with_constraints

load = cache(abnfc.loads)

NESTED = 'r = n ":" <n octets of *(r / ALPHA)> "," *"."\nn = 1*DIGIT'
MESSAGE = """\
r = "GO" LF *other (length *other LF <n octets of *ALPHA> / coding *other LF *chunk "0" LF)
other = "Note:" 1*DIGIT LF
length = "Length:" n LF
coding = "Coding:pieces" LF
chunk = size LF <hex size octets of 1*ALPHA> LF
n = 1*DIGIT
size = %x31-39 *HEXDIG
"""


def results(text, kind, **known):
    site = MutationSite(text, 0, len(text), **known)
    return {each.applied(text) for each in mutations(site, kind)}


def test_a_character_is_disguised():
    assert results("1", "character") >= {"\xb9", "\uff11", "\u0661"}


def test_a_loop_gets_counts_at_its_ends_and_beyond():
    found = results("abc", "loop", rounds=[0, 1, 2], low=2, high=4)
    assert found == {"a", "ab", "abcc", "abccc"}


def test_braces_in_a_text_are_not_taken_for_a_pattern():
    [first, *_] = mutations(MutationSite("a", 0, 1, others=["{part}"]), "place")
    assert described(first, "{new}") == '"{part}" before {new}'


@pytest.mark.parametrize(
    "grammar, text, edit, repaired",
    [
        (NESTED, "3:abc,", (3, 4, ""), "2:ac,"),
        (NESTED, "3:abc,..", (6, 7, ""), "3:abc,."),
        (NESTED, "3:abc,", (0, 1, "4"), "4:abc,"),
        (NESTED, "18:1:x,10:abcdefghij,,", (10, 12, ""), "15:1:x,8:cdefghij,,"),
        (NESTED, "8:1:x,1:y,,", (2, 6, ""), "4:1:y,,"),
        ("r = n <n octets of *ALPHA>\nn = 2DIGIT", "10abcdefghij", (2, 9, ""), "03hij"),
        (
            'r = n ":" <hex n octets of *".">\nn = 1*HEXDIG',
            "B:" + "." * 11,
            (2, 3, ""),
            "A:" + "." * 10,
        ),
        ('r = n "/" <same n> "."\nn = 1*ALPHA', "abc/abc.", (0, 2, ""), "c/c."),
        (
            'r = n "," <same n> ":" <n octets of *".">\nn = 1*DIGIT',
            "2,2:..",
            (4, 5, ""),
            "1,1:.",
        ),
    ],
)
def test_an_edit_keeps_the_ties(grammar, text, edit, repaired):
    assert edited(text, [edit], ties_of(load(grammar), "r", text)) == repaired


def test_a_grammar_without_constraints_has_no_ties():
    assert ties_of(load("r = 1*DIGIT"), "r", "12") == []


@pytest.mark.parametrize(
    "pattern",
    [
        "Length:3\n\nab",
        "Length:-2\n",
        "Length:2, 2\n",
        "Length:2\nLength:2\n\nab",
        "Length:0\nLength:2\n",
        "Length:2\nLength:12\n",
        "Length:2\nCoding:pieces\n",
        "Coding:pieces\nLength:2\n\n1\nx\n0\n",
        "Coding :pieces\n",
        "Coding:pieces, pieces\n",
        "\nzz\nx\n0\n",
        "\nzz\n\n$",
    ],
)
def test_framing_comes_from_the_counts(pattern):
    texts = [
        "GO\nLength:2\n\nab",
        "GO\nNote:1\nLength:0\n\n",
        "GO\nCoding:pieces\n\n1\nx\n0\n",
        "GO\nCoding:pieces\nNote:2\n\n2\nxy\n0\n",
    ]
    cases = framing_cases(load(MESSAGE), "r", texts, Random(0))
    assert any(re.search(pattern, case.text) for case in cases)


@cache
def http_framing():
    module = abnfc.load("http", start=["HTTP-message"])
    texts = shortest_with_constraints(specify(module, None), "HTTP-message", 0, {})
    cases = framing_cases(module, "HTTP-message", texts, Random(0))
    return [case.text for case in islice(cases, 300) if case.text[:5] != "HTTP/"]


@pytest.mark.parametrize(
    "pattern",
    [
        r"(Content-Length:.*\n)\1",
        r"Content-Length: *0 *\r\nContent-Length: *[1-9]",
        r"Content-Length: *\+",
        r"chunked *\r\nContent-Length:",
        r"\nContent-Length:.*\nTransfer-Encoding:",
        r"\nTransfer-Encoding\s:",
        r"\r\nzz\r\n",
    ],
)
def test_framing_of_http_requests(pattern):
    assert any(re.search(pattern, text) for text in http_framing())


def test_an_invalid_text_has_no_ties():
    assert ties_of(load(NESTED), "r", "3:abc") == []
