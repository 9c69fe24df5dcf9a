"""Hypothesis, samples and suites with each form of constraint, against hand-written checks."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import find, given, settings

import abnfc
from abnfc.hypothesis import from_rule

SETTINGS = settings(max_examples=40, derandomize=True, database=None, deadline=None)


def is_counted(base, digits):
    def check(text):
        parts = re.fullmatch(f"([{digits}]+):([a-z]*),", text)
        return bool(parts) and int(parts[1], base) == len(parts[2])

    return check


class Form(NamedTuple):
    grammar: str
    is_valid: object
    samples: list[str]
    simplest_with_z: str


FORMS = {
    "except": Form(
        'r = w "."\nw = <1*%x61-7A except (%s"if" / %s"z")>',
        re.compile(r"(?!(if|z)\.)[a-z]+\.").fullmatch,
        ["iffy.", "zoo."],
        "az.|za.",
    ),
    "octets": Form(
        'r = n ":" <n octets of *%x61-7A> ","\nn = 1*DIGIT',
        is_counted(10, "0-9"),
        ["5:hello,", "11:helloworlds,"],
        "1:z,",
    ),
    "hex octets": Form(
        'r = n ":" <hex n octets of *%x61-7A> ","\nn = 1*HEXDIG',
        is_counted(16, "0-9A-Fa-f"),
        ["5:hello,", "B:helloworlds,"],
        "1:z,",
    ),
    "same": Form(
        'r = n "/" <same n>\nn = 1*%x61-7A',
        re.compile(r"([a-z]+)/\1").fullmatch,
        ["ab/ab", "hello/hello"],
        "z/z",
    ),
    "up to": Form(
        'r = <*("-" / %x61-7A) up to "--"> "--"',
        re.compile(r"(-?[a-z])*--").fullmatch,
        ["a-b--", "hello--"],
        "z--",
    ),
    "ignoring": Form(
        'r = <(w ".") ignoring "_">\nw = 1*%x61-7A',
        lambda text: re.fullmatch(r"[a-z]+\.", text.replace("_", "")),
        ["a_b.", "hello."],
        "z.",
    ),
}


@pytest.fixture(params=FORMS)
def form(request):
    return FORMS[request.param]


@pytest.mark.parametrize("style", ["wild", "plain"])
def test_hypothesis_draws_valid_texts(form, style):
    seen = set()

    @SETTINGS
    @given(from_rule(abnfc.loads(form.grammar), "r", style=style))
    def check(text):
        seen.add(text)
        assert form.is_valid(text)

    check()
    assert len(seen) > 10


def test_hypothesis_shrinks_and_keeps_the_constraint(form):
    texts = from_rule(abnfc.loads(form.grammar), "r")
    patient = settings(SETTINGS, max_examples=500)
    found = find(texts, lambda text: "z" in text, settings=patient)
    assert found in form.simplest_with_z.split("|")


def test_samples_give_valid_texts(form, run):
    Path("g.abnf").write_text(form.grammar + "\n")
    Path("samples.txt").write_text("\n".join(form.samples) + "\n")
    flags = "--rule", "r", "--samples", "samples.txt", "--count", 100
    result = run("gen", "g.abnf", *flags)
    assert result.exit_code == 0, result.stderr
    texts = result.stdout.splitlines()
    assert all(map(form.is_valid, texts)) and len(set(texts)) > 3


def test_a_suite_has_the_right_verdicts(form, run, monkeypatch):
    monkeypatch.setattr("abnfc.testgen.suite.example_generators._TEXTS", 10)
    Path("g.abnf").write_text(form.grammar + "\n")
    result = run("suite", "g.abnf", "--rule", "r", "--count", 150)
    assert result.exit_code == 0, result.stderr
    vectors = [json.loads(line) for line in result.stdout.splitlines()]
    assert [v for v in vectors if v["valid"] != bool(form.is_valid(v["input"]))] == []
    assert 10 <= sum(each["valid"] for each in vectors) < 130


def test_samples_tell_apart_the_variants_of_a_rule(run):
    """In this profile, a length and an ordinary field are both `message-header` nodes."""
    start = "SIP/2.0 200 OK\r\nSubject: a\r\n"
    Path("1.sip").write_bytes(f"{start}l: 2\r\n\r\nhi".encode())
    Path("2.sip").write_bytes(f"{start}Subject: b\r\n\r\nto the end".encode())
    flags = "--samples", "1.sip", "--samples", "2.sip", "--jsonl", "--count", 60
    result = run("gen", "sip", "--rule", "Response", *flags)
    texts = [json.loads(line) for line in result.stdout.splitlines()]
    assert any("\nl: " in text for text in texts)
    sip = abnfc.load("sip", start=["Response"])
    assert [text for text in texts if not sip.accepts("Response", text)] == []


@pytest.mark.parametrize(
    "checks, pattern",
    [
        ('{"w": lambda node: len(node.text) == 3}', "[0-9]+:([a-z]{3} )+,"),
        ('{"n": lambda node: int(node.text) == 4}', "0*4:.{4},"),
    ],
)
def test_mending_a_part_that_fails_a_check_keeps_the_count(run, checks, pattern):
    grammar = 'r = n ":" <n octets of 1*(w " ")> ","\nn = 1*DIGIT\nw = 1*%x61-7A\n'
    Path("g.abnf").write_text(grammar)
    Path("s.py").write_text(f"CHECKS = {checks}\n")
    result = run("gen", "g.abnf", "--rule", "r", "--semantics", "s.py", "--count", 20)
    assert result.exit_code == 0, result.stderr
    for text in result.stdout.splitlines():
        count, _, rest = text.partition(":")
        assert re.fullmatch(pattern, text) and int(count) == len(rest) - 1
