"""What a build costs, and that its round trip still finds faults where it takes short cuts."""

import pytest

import abnfc
from abnfc.building import build
from abnfc.compile import emit, quoting, stand_ins
from abnfc.compile.build_report import BuildError
from abnfc.link import Options, check_files
from tests.benchmarks.building import (
    LARGE_COUNTS,
    SHAPES,
    SMALL_COUNTS,
    builder,
    grammar_of,
)
from tests.counting import calls

RING = grammar_of("a left-recursive ring", 40)


@pytest.mark.parametrize("shape", SHAPES)
def test_work_is_linear_in_the_rules(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(emit, "_black", str)  # it sees one function at a time
    builder(tmp_path, 'r = "a"')()
    few, many = (calls(builder(tmp_path, grammar_of(shape, n))) for n in (75, 225))
    assert many < 3.5 * few


def test_large_counts_cost_no_more_than_small_ones(tmp_path):
    builder(tmp_path, 'r = "a"')()
    small = calls(builder(tmp_path, f"r = {SMALL_COUNTS}"))
    for body in LARGE_COUNTS:
        assert calls(builder(tmp_path, f"r = {body}")) < 2 * small


def test_a_rule_too_long_to_try_is_named(tmp_path):
    assert list(builder(tmp_path, 'r = 1000000"a"\ns = "a"')().untried) == ["r"]


@pytest.mark.parametrize("name", ["rfc3261", "rfc5322", "rfc9051"])
def test_a_standard_is_tried_whole(name):
    assert stand_ins.needed(check_files([name], Options()).grammar) == []


@pytest.mark.parametrize("parts", [None, ["match"]])
def test_a_fault_in_a_rule_with_a_stand_in_is_found(tmp_path, monkeypatch, parts):
    grammar, output = tmp_path / "g.abnf", tmp_path / "out.py"
    grammar.write_text(RING)
    assert abnfc.build(grammar, output=output, parts=parts).untried == {}
    key = stand_ins.needed(check_files([str(grammar)], Options()).grammar)[0]
    good, source = f'step.text("k{key.removeprefix("rule-")}"', emit.source
    monkeypatch.setattr(
        emit, "source", lambda *given: source(*given).replace(good, 'step.text("kk"')
    )
    with pytest.raises(BuildError, match=f"failed for {key}:"):
        abnfc.build(grammar, output=output, parts=parts)


def test_a_stand_in_may_be_empty_if_its_rule_may(tmp_path):
    chain = "".join(f'r{n} = r{n + 1} / "a"\ns{n} = 1000r{n}\n' for n in range(80))
    assert builder(tmp_path, chain + 'r80 = ""')().untried == {}


@pytest.mark.parametrize(
    "text", ["a", "'", '"', "'\"", '\'""', "\\'", "\0\xe9\U0001f600"]
)
def test_strings_are_quoted_as_black_would(text):
    line = f"x = {quoting.string(text)}\n"
    assert line == emit._black(f"x = {text!a}\n")


def test_the_long_phases_show_progress(tmp_path):
    shown = {}

    def progress(items, label):
        shown[label] = len(items)
        return items

    (tmp_path / "g.abnf").write_text('r = "a" s\ns = "b"\n')
    build(
        [str(tmp_path / "g.abnf")], str(tmp_path / "o.py"), Options(), False, progress
    )
    assert shown == {"Formatting": 4, "Round trips": 2}
