"""check, rules, match, gen and parse."""

import json
from pathlib import Path

import pytest

import abnfc
from abnfc.cli import main
from tests.shared_data import data_path


@pytest.fixture(autouse=True)
def grammar(run):
    Path("g").write_text(
        's = "a" / "b" <more> "!" / line\nline = 1*DIGIT CRLF\nhigh = *%x80-FF\nnever = never\n'
    )


def test_help_and_version(run):
    assert run("--version").stdout == f"abnfc {abnfc.__version__}\n"
    for name in main.list_commands(None):
        assert f"\n  {name} " in run("--help").stdout
        assert run(name, "--help").exit_code == 0


def test_check(run):
    result = run("check", "g")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (
        0,
        "4 rules, 3 warnings",
    )
    Path("g").write_text("s = t")
    result = run("check", "g")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("g:1:5: error: undefined rule t")


def test_rules(run):
    rows = [line.split(None, 3) for line in run("rules", "g").stdout.splitlines()]
    assert rows == [
        ["rule", "nullable", "min-len", "notes"],
        ["s", "no", "1", "reaches an unknown"],
        ["line", "no", "3"],
        ["high", "yes", "0"],
        ["never", "no", "-", "matches nothing"],
    ]


@pytest.mark.parametrize(
    "flags, data, status, words",
    [
        ("--rule s --input a", b"", 0, ""),
        (
            "--rule s --input 1x",
            b"",
            1,
            'column 2: expected CR or "0" to "9", found "x"\n  1x\n   ^',
        ),
        ("--rule s --input bq!", b"", 2, "<more> in rule s"),
        ("--rule s --file -", b"1\r\n", 0, ""),
        ("--rule s --file -", b"a\n", 1, "found LF"),
        ("--rule s --file - --max-steps 2", b"111\r\n", 2, "max_steps"),
        ("--rule high --file -", b"\xff", 2, "--bytes"),
        ("--rule high --file - --bytes", b"\xff", 0, ""),
        ("--rule high --input \u20ac", b"", 1, "%x20AC"),
        ("--rule high --input \u20ac --bytes", b"", 0, ""),
        ("--rule digit --input 7", b"", 0, ""),
        ("--rule lin --input 7", b"", 2, "did you mean line?"),
        ("--rule s --file missing", b"", 2, "No such file"),
        ("--rule s", b"", 2, "exactly one"),
    ],
)
def test_match(run, flags, data, status, words):
    result = run("match", "g", *flags.split(), input=data)
    assert (result.exit_code, result.stdout) == (status, "")
    assert words in result.stderr and bool(words) == bool(result.stderr)


@pytest.mark.parametrize("rule", [".s", ".digit", ".host", "rfc3986.s"])
@pytest.mark.parametrize(
    "command",
    ["match --input 1 --rule", "gen --rule", "regex --rule", "build -o o.py --start"],
)
def test_a_qualified_name_must_be_that_of_a_borrowed_rule(run, command, rule):
    result = run(*command.split(), rule, "g", "--import=rfc3986")
    assert result.exit_code == 2 and f"no rule is named {rule}" in result.stderr


def test_a_qualified_name_means_the_override_of_that_rule(run):
    Path("fix").write_text("port = 2DIGIT")
    command = "match g --import=rfc3986 --override=fix --rule=rfc3986.port --input"
    assert [run(*command.split(), text).exit_code for text in ("12", "1")] == [0, 1]


def test_match_a_folder(run):
    command = "match", "g", "--rule", "s", "--dir", "in"
    Path("in").mkdir()
    assert run(*command).exit_code == 2
    for name, text, status in ("c", "a", 0), ("bb", "z", 1), ("a", "b!", 2):
        Path("in", name).write_text(text)
        assert (result := run(*command)).exit_code == status
    verdicts = [line.split()[:2] for line in result.stdout.splitlines()]
    assert verdicts == [["a", "ERROR"], ["bb", "REJECT"], ["c", "ACCEPT"]]


def test_gen(run):
    command = "gen", "g", "--rule", "s", "--count", 5
    result = run(*command, "--jsonl", "--coverage")
    texts = list(map(json.loads, result.stdout.splitlines()))
    assert result.stderr == "5 strings, 0 coverage units remaining\n"
    run(*command, "--out", "valid", "--coverage")
    assert [Path(f"valid/000{n}.txt").read_bytes().decode() for n in range(5)] == texts
    run(*command, "--out", "invalid", "--invalid")
    assert run("match", "g", "--rule", "s", "--dir", "valid").exit_code == 0
    assert (
        run("match", "g", "--rule", "s", "--dir", "invalid").stdout.count("REJECT") == 5
    )
    assert run(*command, "--avoid", "l*", "--preserve-case").stdout == "a\n" * 5
    assert len(
        run("gen", "g", "--rule", "high", "--bytes", "--size", 50).stdout_bytes
    ) in range(46, 52)
    result = run("gen", "g", "--rule", "never")
    assert result.exit_code == 2 and "matches nothing" in result.stderr


def test_parse(run):
    command = "parse", "g", "--rule", "s", "--input"
    assert run(*command, "1\r\n").stdout == "s 0:3 '1\\r\\n'\n  line 0:3 '1\\r\\n'\n"
    tree = {"rule": "s", "start": 0, "end": 1, "text": "a", "children": []}
    assert json.loads(run(*command, "a", "--json").stdout) == tree
    assert [run(*command, text).exit_code for text in ("z", "b!")] == [1, 2]


def test_a_deep_tree_prints_in_linear_space(run):
    command = "parse", "rfc8259", "--rule", "array", "--input", "[" * 3000 + "]" * 3000
    assert len(run(*command).stdout) < 6000 * 1000
    assert run(*command, "--json").stdout.count('"rule": "array"') == 3000


def test_ambiguity_in_abnf_before_its_errata(run):
    before = run(
        "check", data_path("documents/rfc5234.txt"), "--section", 4, "--ambiguity"
    )
    assert "ambiguous: rulelist matches" in before.stdout
    assert "1. rulelist" in before.stdout and "2. rulelist" in before.stdout
    after = run("check", "rfc5234", "--ambiguity")
    assert "ambiguous:" not in after.stdout and "no proof" in after.stdout
    assert before.exit_code == after.exit_code == 0


def test_ambiguity_is_reported_where_it_arises(run):
    Path("g").write_text('r = "(" sum ")"\nsum = sum "+" sum / "1"')
    found = [
        line
        for line in run("check", "g", "--ambiguity").stdout.splitlines()
        if "two ways" in line
    ]
    assert found == ["ambiguous: sum matches '1+1+1' in two ways"]
