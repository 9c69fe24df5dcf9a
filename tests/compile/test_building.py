"""What a build costs, and that its round trip still finds faults where it takes short cuts."""

import pytest

import abnfc
from abnfc.building import build
from abnfc.compile import emit, quoting
from abnfc.compile.build_report import BuildError
from abnfc.link import Options
from tests.benchmarks.building import (
    LARGE_COUNTS,
    SHAPES,
    SMALL_COUNTS,
    builder,
    grammar_of,
)
from tests.counting import calls


@pytest.mark.parametrize("shape", SHAPES)
def test_work_is_linear_in_the_rules(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(emit, "blackened", str)  # it sees one function at a time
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


@pytest.mark.parametrize("parts", [None, ["match"]])
def test_a_fault_in_a_ring_of_rules_is_found(tmp_path, monkeypatch, parts):
    grammar, output = tmp_path / "g.abnf", tmp_path / "out.py"
    grammar.write_text(grammar_of("a left-recursive ring", 12))
    assert abnfc.build(grammar, output=output, parts=parts).untried == {}
    good, source = 'step.text("k7"', emit.source
    monkeypatch.setattr(
        emit, "source", lambda *given: source(*given).replace(good, 'step.text("kk"')
    )
    with pytest.raises(BuildError, match="rejects the generated"):
        abnfc.build(grammar, output=output, parts=parts)


def test_the_top_of_a_very_long_chain_is_named_as_untried(tmp_path):
    chain = "".join(f"r{n} = r{n + 1}\n" for n in range(102))
    untried = builder(tmp_path, chain + 'r102 = "z"\ns = "s" r0')().untried
    assert list(untried) == ["r0", "r1", "r2"] and "100 rules deep" in untried["r0"]


@pytest.mark.parametrize(
    "text", ["a", "'", '"', "'\"", '\'""', "\\'", "\0\xe9\U0001f600"]
)
def test_strings_are_quoted_as_black_would(text):
    line = f"x = {quoting.string(text)}\n"
    assert line == emit.blackened(f"x = {text!a}\n")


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
