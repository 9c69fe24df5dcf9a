"""Modules made with --tables, against the naive reference and the full module."""

import ast
import random
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import abnfc
from abnfc import building
from tests import reference
from tests.counting import calls
from tests.grammar.test_tables import with_brackets
from tests.shared_data import ROOT

NEST = 'r = "(" *r ")" / "x"\n'
MIXED = """\
fine = 1*DIGIT
mirror = "a" mirror "a" / "b" mirror "b" / ""
open = <some words>
sized = fine ":" <fine octets of *OCTET>
"""


@pytest.mark.parametrize("brackets", [False, True])
def test_random_grammars_agree_with_the_reference(brackets):
    rng, tried = random.Random(7), 0
    texts = list(reference.all_texts(4, "ab()" if brackets else "ab"))
    for _ in range(40):
        grammar = reference.random_grammar(rng)
        if brackets:
            grammar = {name: with_brackets(e, rng) for name, e in grammar.items()}
        try:
            module = abnfc.loads(
                reference.to_abnf(grammar), tables=True, start=grammar.keys()
            )
        except abnfc.GrammarError as error:
            assert "no table" in str(error)
            continue
        tried += 1
        for text in (each for each in texts if len(each) == 4):
            ends = {end for end in range(5) if module.match_r(text[:end])}
            assert ends == reference.end_positions(grammar, text), (grammar, text)
    assert tried >= 15


@pytest.mark.parametrize("name", ["rfc3987", "rfc8259"])
def test_verdicts_and_explanations_are_those_of_the_full_module(name):
    tables, full = abnfc.load(name, tables=True), abnfc.load(name)
    assert tables.RULES == full.RULES
    generator = full.Generator()
    for rule in full.RULES:
        for make in [generator.generate, generator.near_miss] * 3:
            text = make(rule)
            for each in text, text[:-1], text + "\ud800", text.encode():
                assert tables.accepts(rule, each) == full.accepts(rule, each)
                ours, theirs = tables.explain(rule, each), full.explain(rule, each)
                assert (ours, str(ours)) == (theirs, str(theirs))


@pytest.mark.parametrize("high", ["%x80-10FFFF", "%x80-FF", "%xE9 / %x10FFFF"])
def test_any_code_point_and_any_octet(high):
    abnf = f"r = 2({high} / %x0 / %x22 / %x2C-2D / %x20-20 / %x3E / %x5C)"
    tables, full = abnfc.loads(abnf, tables=True), abnfc.loads(abnf)
    for code in [*range(0x102), 0xD800, 0xFFFF, 0x10FFFE, 0x10FFFF]:
        for text in chr(code) * 2, chr(code), f"{chr(code)}\0\0":
            assert tables.explain("r", text) == full.explain("r", text)
            assert tables.match_r(text) is full.match_r(text)
    for kind in bytes, bytearray, memoryview:
        assert tables.match_r(kind(b"\xe9\0")) and not tables.match_r(kind(b"\xe9"))
    with pytest.raises(TypeError):
        tables.match_r(2)


def test_more_ranges_than_a_byte_can_number():
    module = abnfc.loads(
        f"r = 1*({' / '.join(f'%x{n:X}' for n in range(0, 900, 2))})", tables=True
    )
    assert [n for n in range(902) if module.match_r(chr(n))] == [*range(0, 900, 2)]


def test_nesting_needs_no_recursion():
    module = abnfc.loads(NEST, tables=True)
    deep = "(" * 200_000 + ")" * 200_000
    assert module.match_r(deep) and not module.match_r(deep[:-1])
    assert module.explain("R", deep + ")").offset == len(deep)


def test_the_first_text_reads_only_the_lines_that_it_reaches():
    def first_match(count):
        module = abnfc.loads(f'r = "a" / "b" {count}DIGIT', tables=True)
        return calls(lambda: module.match_r("a"))

    assert first_match(2000) == first_match(2)


def test_each_line_shows_a_text_that_leads_to_its_state():
    module = runpy.run_path(str(ROOT / "generated" / "rfc8259_tables.py"))
    lines = module["_TABLES"]["JSON-text"][1:-1]
    for number, line in enumerate(lines):
        text = ast.literal_eval(re.search(r'".*"(?=  )', line)[0])
        row = module["_row"]("JSON-text", str(number))
        reached, unread = module["_read"]("JSON-text", text)
        assert (reached is row, unread) == (True, 0), line
    assert len(lines) > 80


def test_rules_share_their_lines(run):
    Path("g.abnf").write_text('a = 20DIGIT\nb = "b" a\n')
    run("build", "g.abnf", "--tables", "-o", "out.py")
    source = Path("out.py").read_text()
    assert source.count("0-9 -> ") == 20 and "B b -> a:0" in source
    assert 'def match_b(text: _Text) -> bool:\n    """b = "b" a"""' in source


def test_without_start_a_rule_with_no_table_is_left_out(run):
    Path("g.abnf").write_text(MIXED)
    result = run("build", "g.abnf", "--tables", "-o", "out.py")
    assert result.exit_code == 0 and result.stderr.count("warning: no table for") == 3
    module = runpy.run_path("out.py")
    assert module["RULES"] == ("fine",) and "match_mirror" not in module
    with pytest.raises(KeyError, match="has no table"):
        module["accepts"]("mirror", "")
    with pytest.warns(UserWarning, match="no table for"):
        assert abnfc.load("g.abnf", tables=True).RULES == ("fine",)


@pytest.mark.parametrize(
    "rule, words",
    [
        ("mirror", "in another way too; use --max-nesting, --avoid or the full module"),
        ("open", "depends on <some words>; use --avoid, --override or the full module"),
        (
            "sized",
            "<fine octets of *OCTET>, which a table cannot check; use --avoid or",
        ),
    ],
)
def test_a_start_rule_with_no_table_is_an_error(run, rule, words):
    Path("g.abnf").write_text(MIXED)
    Path("out.py").write_text("old")
    starts = "--start", "fine", "--start", rule
    result = run("build", "g.abnf", "--tables", *starts, "-o", "out.py")
    assert result.exit_code == 2 and Path("out.py").read_text() == "old"
    assert f"no table for {rule}: " in result.stderr and words in result.stderr


def test_the_ways_out_work_and_the_module_says_what_it_rejects(run):
    Path("g.abnf").write_text(MIXED + "r = mirror / open / sized\n")
    flags = "--tables --start r --avoid open --avoid siz* --max-nesting 2"
    assert run("build", "g.abnf", *flags.split(), "-o", "out.py").exit_code == 0
    module = runpy.run_path("out.py")
    assert module["match_r"]("abba") and not module["match_r"]("abaaba")
    assert "deeper texts are rejected" in module["__doc__"]
    assert "--avoid open --avoid 'siz*' --max-nesting 2" in module["__doc__"]
    loaded = abnfc.loads(NEST, tables=True, max_nesting=1)
    assert loaded.match_r("(x)") and not loaded.match_r("((x))")


@pytest.mark.parametrize(
    "flags, words",
    [
        ("--avoid x", "need --tables"),
        ("--max-nesting 2", "need --tables"),
        ("--tables --max-nesting 101", "from 0 to 100"),
        ("--tables --parts parse", "no --parts"),
        ("--tables --runtime rt.py", "no --runtime"),
    ],
)
def test_flags_that_do_not_go_together(run, flags, words):
    result = run("build", "rfc3339", *flags.split(), "-o", "out.py")
    assert result.exit_code == 2 and words in result.stderr


@pytest.mark.parametrize(
    "good, bad, words",
    [
        ("X x -> 2\n", "X -> 2\n", "rejects the generated"),
        ("return not unread and row[_CAN_END]", "return True", "accepts the near miss"),
    ],
)
def test_the_round_trip_finds_a_wrong_table(run, monkeypatch, good, bad, words):
    Path("g.abnf").write_text(NEST.replace('"x"', '%s"x" / %s"X"'))
    source = building.table_source
    monkeypatch.setattr(
        building, "table_source", lambda *given: source(*given).replace(good, bad)
    )
    result = run("build", "g.abnf", "--tables", "-o", "out.py")
    assert result.exit_code == 2 and words in result.stderr
    assert not Path("out.py").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="it sets resource limits")
def test_huge_tables_are_refused_under_a_cap_on_time_and_memory(tmp_path):
    (tmp_path / "g.abnf").write_text(
        'doubling = *BIT "1" 60BIT\n'
        "nested = 9000(9000(9000DIGIT))\n"
        'wide = *(1*3000ALPHA [" "]) "a" 3000ALPHA\n'
    )
    script = (
        "import resource; from abnfc.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (60, 60))\n"
        "main(['build', 'g.abnf', '--tables', '-o', 'out.py'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 2 and "more than 10,000 states" in done.stderr
    assert all(each in done.stderr for each in ("doubling", "nested", "wide"))
