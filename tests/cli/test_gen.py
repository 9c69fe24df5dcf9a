import json
import re
from pathlib import Path

import pytest

import abnfc

REQUESTS = [
    "GET /index.html HTTP/1.1\r\nHost: example.com\r\nAccept: */*\r\n\r\n",
    "POST /a?x=1 HTTP/1.1\r\nHost: example.org\r\nContent-Length: 2\r\n\r\nhi",
    "GET / HTTP/1.1\r\nHost: localhost:8080\r\n\r\n",
]
PAIRS = 'r = key "=" (number / obs-mark / "?")\nkey = 1*ALPHA\nnumber = 1*DIGIT\nobs-mark = "!"\n'


@pytest.fixture
def gen(run):
    def strings(*flags, grammar="g.abnf", rule="r"):
        result = run("gen", grammar, "--rule", rule, "--count", 300, "--jsonl", *flags)
        strings.result = result
        return list(map(json.loads, result.stdout.splitlines()))

    Path("g.abnf").write_text(PAIRS)
    Path("samples").mkdir()
    return strings


def test_requests_like_the_samples_have_one_host(gen):
    for number, text in enumerate(REQUESTS):
        Path(f"samples/{number}").write_bytes(text.encode())
    made = gen("--samples", "samples", grammar="rfc9112", rule="HTTP-message")
    assert all(map(abnfc.load("rfc9112").match_http_message, made))
    assert sum(text.count("\r\nHost:") == 1 for text in made) > 270
    assert sum(bool(re.search("Host: *(example|localhost)", t)) for t in made) > 200
    assert len(set(made)) > 100


@pytest.mark.parametrize(
    "saved",
    [b"port=80\nport=443\n", b"\xef\xbb\xbfport=80\r\n\r\nport=443", b"port=80\n"],
)
def test_samples_as_editors_save_them(gen, saved):
    Path("samples/a.txt").write_bytes(saved)
    made = gen("--samples", "samples")
    assert gen.result.stderr == ""
    assert sum(bool(re.fullmatch(r"port=\d+", text)) for text in made) > 130


def test_a_sample_that_does_not_match_is_named_and_left_out(gen):
    Path("samples/bad").write_text("=1")
    Path("samples/binary").write_bytes(b"\xff")
    assert gen("--samples", "samples") == [] and gen.result.exit_code == 2
    assert "no sample that matches r" in gen.result.stderr
    Path("samples/good").write_text("a=1")
    assert len(gen("--samples", "samples")) == 300
    assert "bad is left out: line 1, column 1" in gen.result.stderr
    assert "binary is left out: it is not UTF-8" in gen.result.stderr


@pytest.mark.parametrize("flags", [("--style", "plain"), ("--avoid", "obs-*")])
def test_samples_bring_back_no_shunned_rule(gen, flags):
    Path("samples/a").write_text("a=!\nb=!\nc=1")
    assert "!" not in "".join(gen("--samples", "samples", *flags))


def test_samples_keep_the_promise_of_coverage(gen):
    Path("samples/a").write_text("a=1")
    gen("--samples", "samples", "--coverage", "--count", 3)
    assert "0 coverage units remaining" in gen.result.stderr


def test_a_weight_reaches_a_rule_that_lies_deep(gen):
    def literals(*flags):
        made = gen(*flags, grammar="rfc3986", rule="URI")
        return sum(bool(re.search(r"\[[^vV]", text)) for text in made)

    assert literals() < 30 and literals("--weight", "IPv6address=20") > 180


@pytest.mark.parametrize("weight", ["number", "number=x", "=2", "number=-1", "nope=2"])
def test_a_bad_weight(gen, weight):
    assert gen("--weight", weight) == [] and gen.result.exit_code == 2


def test_avoiding_nothing_gets_a_warning(gen):
    assert len(gen("--avoid", "old-*")) == 300
    assert "warning: nothing to avoid: 'old-*'" in gen.result.stderr


def test_out_says_when_it_replaces_files(run):
    command = "gen", "rfc3339", "--rule", "full-date", "--out", "o", "--count"
    assert run(*command, 3).stderr == ""
    warning = "warning: replaced 2 files in o, and left 1 of an earlier run\n"
    assert run(*command, 2).stderr == warning
