import re
from pathlib import Path

import pytest


def test_stdout_is_the_pattern_alone(run):
    Path("g.abnf").write_text('r = *("1" / "11")\nunused = "x"\n')
    result = run("regex", "g.abnf", "--rule", "R")
    assert (result.exit_code, result.stdout) == (0, "(?:1|11)*\n")
    assert result.stderr.startswith("warning: the pattern can backtrack exponentially")


def test_a_core_rule(run):
    result = run("regex", "rfc3986", "--rule", "DIGIT")
    assert (result.stdout, result.stderr) == ("[0-9]\n", "")


@pytest.mark.parametrize(
    "rule, why",
    [
        ("JSON-text", "value -> object -> member -> value"),
        ("nope", "no rule is named nope"),
        (".value", "no rule is named .value"),
    ],
)
def test_a_refusal_is_exit_2(run, rule, why):
    result = run("regex", "rfc8259", "--rule", rule)
    assert (result.exit_code, result.stdout) == (2, "") and why in result.stderr


def test_avoided_rules_can_make_a_rule_regular(run):
    flags = ["--avoid", "comment", "--avoid", "obs-*", "--groups", "local-part, domain"]
    pattern = run("regex", "rfc5322", "--rule", "addr-spec", *flags).stdout.strip()
    assert re.fullmatch(pattern, "a.b@c")["local_part"] == "a.b"
    assert not re.fullmatch(pattern, "a(comment)@c")


def test_an_i_regexp_is_written_whole_as_utf_8(run):
    Path("g.abnf").write_text("r = %xE9.1B %x41-42\n")
    result = run("regex", "g.abnf", "--rule", "r", "--dialect", "i-regexp")
    assert result.stdout_bytes == "\xe9\x1b[AB]\n".encode()


def test_limited_nesting_makes_a_pattern_and_says_so(run):
    Path("g.abnf").write_text('r = "(" *r ")"\n')
    result = run("regex", "g.abnf", "--rule", "r", "--max-nesting", 1)
    assert result.stdout == r"\((?:\(\))*\)" + "\n"
    assert "only 1 level deep, so deeper texts are rejected" in result.stderr
    assert run("regex", "g.abnf", "--rule", "r", "--max-nesting", 101).exit_code == 2
