"""Shrinking and grouping keep counts, and texts that `same` repeats, right."""

import json
from functools import cache

import pytest

import abnfc
from abnfc.testing import fuzz

GRAMMAR = """
netstring = length ":" <length octets of *(text / word)> ","
length    = 1*DIGIT
text      = %x20-40
word      = 1*%x61-7A
nested    = size "(" <hex size octets of 1*netstring> ")"
size      = 1*HEXDIG
element   = "(" word ")" *DIGIT "(/" <same word> ")"
"""
module = cache(lambda: abnfc.loads(GRAMMAR))


@pytest.fixture
def found(tmp_path):
    """The findings of a run on these texts, and on one that the subject gets right."""

    def run(rule, subject, *texts, **options):
        (corpus := tmp_path / "corpus").mkdir()
        for number, text in enumerate(texts):
            (corpus / str(number)).write_text(text)
        report = fuzz(module(), rule, subject, count=0, corpus=corpus, **options)
        return [finding.input for finding in report.findings]

    return run


def refusing(rule, part):
    return lambda text: module().accepts(rule, text) and part not in text


@pytest.mark.parametrize(
    "rule, part, text, shrunk",
    [
        ("netstring", "#", "24:" + "some words, a # and more,", "1:#,"),
        ("netstring", "#", "300:" + "a" * 150 + "#" + "b" * 149 + ",", "1:#,"),
        ("nested", "#", "1A(5:hello,14:the # is here.,)", "4(1:#,)"),
        ("element", "q", "(sequence)123(/sequence)", "(q)(/q)"),
        ("netstring", "00", "0012:twelve chars,", "001:0,"),
    ],
    ids=["count", "long", "count in a count", "same", "leading zeros"],
)
def test_a_valid_text_shrinks_with_its_counts(found, rule, part, text, shrunk):
    assert found(rule, refusing(rule, part), text) == [shrunk]


def test_a_count_stays_right_beside_another_fault(found):
    def takes_a_semicolon(text):
        return module().accepts("netstring", text.replace(";", ","))

    assert found("netstring", takes_a_semicolon, "12:twelve chars;") == ["0:;"]


def test_a_wrong_count_stays_wrong(found):
    def needs_no_comma(text):
        length, colon, rest = text.partition(":")
        return bool(colon) and length.isdigit() and int(length) == len(rest)

    [shrunk] = found("netstring", needs_no_comma, "13:twelve chars,")
    assert shrunk in ("0:", "1:,")


@pytest.mark.parametrize("part, new", [("q", []), ("#", ["1:#,"])])
def test_a_known_rule_in_a_counted_stretch_hides_nothing_else(
    found, tmp_path, part, new
):
    entry = {"kind": "valid-refused", "within": "word", "reason": "no q"}
    known = tmp_path / "known.json"
    known.write_text(json.dumps({"version": 1, "known": [entry]}))
    texts = "3:a b,", "10:# sequence,"
    assert found("netstring", refusing("netstring", part), *texts, known=known) == new
