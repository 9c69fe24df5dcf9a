import os
from pathlib import Path

import pytest

from abnfc.compile import emit

GRAMMAR = 'r = "a" / "b" 2*3s\ns = %x30-39\nopen = <words>\nhuge = 1000000000"a"\n'


@pytest.fixture(autouse=True)
def grammar(run):
    Path("g.abnf").write_text(GRAMMAR)


def test_it_says_what_it_tried(run):
    result = run("build", "g.abnf", "-o", "out.py")
    prose, huge, unknowns, summary = result.stdout.splitlines()
    assert prose.startswith("not tried: open") and "<words>" in prose
    assert huge.startswith("not tried: huge") and "max_output_len" in huge
    assert unknowns.startswith("1 of 4 rules")
    assert summary == "wrote out.py: 4 rules, 6 round trips"
    assert (result.exit_code, sorted(os.listdir())) == (0, ["g.abnf", "out.py"])


def test_check_writes_nothing(run):
    command = "build", "g.abnf", "-o", "out.py"
    assert run(*command, "--check").exit_code == 1 and not Path("out.py").exists()
    run(*command)
    assert run(*command, "--check").exit_code == 0
    assert run(*command, "--check", "--start", "s").exit_code == 1


@pytest.mark.parametrize(
    "good, bad",
    [
        ('step.char("0-9"', 'step.char("a-z"'),
        ('draw.text("b"', 'draw.text("c"'),
        ("def match_s(", "def match_s(("),
    ],
)
def test_broken_code_is_refused_and_the_old_file_stays(run, monkeypatch, good, bad):
    source = emit.source
    monkeypatch.setattr(
        emit, "source", lambda *given: source(*given).replace(good, bad)
    )
    Path("out.py").write_text("old")
    result = run("build", "g.abnf", "-o", "out.py")
    assert result.exit_code == 2 and "left as it was" in result.stderr
    assert Path("out.py").read_text() == "old"
    assert sorted(os.listdir()) == ["g.abnf", "out.py"]


@pytest.mark.parametrize(
    "source, output, words",
    [
        ("missing.abnf", "out.py", "cannot read"),
        (".", "out.py", "cannot read"),
        ("g.abnf", "g.abnf", "overwrite a grammar"),
        ("g.abnf", ".", "regular file"),
        ("g.abnf", "no/out.py", "does not exist"),
    ],
)
def test_bad_paths(run, source, output, words):
    result = run("build", source, "-o", output)
    assert result.exit_code == 2 and words in result.stderr
    assert os.listdir() == ["g.abnf"] and Path("g.abnf").read_text() == GRAMMAR
