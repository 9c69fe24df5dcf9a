"""Runs with several subjects, a batch command, a time limit, vectors or an interrupt."""

import json
import shlex
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from abnfc.testgen.fuzz import campaign
from tests.shared_data import ROOT

GRAMMAR = """
list = item *("," item)
item = number / word / "(" list ")"
number = 1*DIGIT
word = 1*%x61-7A
open = "a" / "b" <unknown>
"""
SUBJECTS = """
import os, re, signal, sys

def right(text):
    while (inner := re.sub(r"(?<![^(,])[(]([0-9]+|[a-z]+)(,([0-9]+|[a-z]+))*[)](?![^),])", "0", text)) != text:
        text = inner
    return bool(re.fullmatch(r"([0-9]+|[a-z]+)(,([0-9]+|[a-z]+))*", text))

def lax(text):
    return right(text.removesuffix("\\n"))

also_lax = lambda text: lax(text)
no_sevens = lambda text: lax(text) and "7" not in text
buggy = lambda text: no_sevens(text) and "((" not in text
counting = lambda text: right(text) and {"items": text.count(",") + 1, "size": 1}
miscounting = lambda text: right(text) and {"items": len(set(text.split(","))), "size": 1.0}
only_a = lambda text: text == "a"
a_or_b = lambda text: text == "a" or text[:1] in ("b", "B")

calls = 0
def interrupting(text):
    global calls
    if (calls := calls + 1) == int(os.environ["CALLS"]):
        os.kill(os.getppid(), int(os.environ["SIGNAL"]))
        signal.pause()
    return right(text) and "7" not in text

if __name__ == "__main__":
    print(file=open("starts", "a"))
    for name in os.listdir(sys.argv[1]):
        text = open(f"{sys.argv[1]}/{name}", "rb").read().decode()
        print(name, "ACCEPT" if buggy(text) else "REJECT")
"""


@pytest.fixture
def fuzz(run):
    """The report of a run against these Python subjects."""
    Path("g.abnf").write_text(GRAMMAR)
    Path("s.py").write_text(SUBJECTS)

    def report(names, *flags, rule="list"):
        subjects = [f"--python=s:{name}" for name in names.split()]
        result = run("fuzz", "g.abnf", "--rule", rule, "--report=-", *subjects, *flags)
        told = {"status": result.exit_code, "stderr": result.stderr}
        return SimpleNamespace(**json.loads(result.stdout or "{}"), **told)

    return report


def entries(report):
    return [(finding["kind"], finding["input"]) for finding in report.findings]


def answers(finding):
    return [(each["command"], each["answer"]) for each in finding["subjects"]]


def test_findings_on_which_subjects_differ_come_first(fuzz):
    report = fuzz("lax no_sevens also_lax", "--count=100")
    assert entries(report) == [("valid-refused", "7"), ("invalid-accepted", "0\n")]
    assert answers(report.findings[0]) == [
        ("s:lax", "accepted"),
        ("s:no_sevens", "rejected"),
        ("s:also_lax", "accepted"),
    ]
    assert "    s:no_sevens: rejected: returned False\n" in report.stderr


def test_a_bug_that_all_share_comes_after_one_of_a_later_kind(fuzz):
    Path("s.py").write_text(SUBJECTS + "strict = lambda t: right(t) and '7' not in t\n")
    report = fuzz("no_sevens strict", "--count=100")
    assert entries(report) == [("invalid-accepted", "0\n"), ("valid-refused", "7")]


def test_subjects_differ_where_the_grammar_cannot_decide(fuzz):
    Path("corpus").mkdir()
    Path("corpus/1").write_text("b and more")
    flags = "--count=0", "--corpus=corpus"
    [finding] = fuzz("only_a a_or_b", *flags, rule="open").findings
    assert (finding["kind"], finding["input"]) == ("subjects-differ", "b")
    assert finding["valid"] is None
    assert answers(finding) == [("s:only_a", "rejected"), ("s:a_or_b", "accepted")]
    assert not fuzz("a_or_b a_or_b", *flags, rule="open").findings


def test_subjects_differ_in_a_field(fuzz):
    Path("corpus").mkdir()
    Path("corpus/1").write_text("ab,0,0")
    flags = "counting right miscounting", "--count=20", "--corpus=corpus"
    report = fuzz(*flags)
    assert entries(report) == [("subjects-differ", "0,0")]
    details = [each["detail"] for each in report.findings[0]["subjects"]]
    assert details == ["items is 2", "", "items is 1"]
    known = [{"kind": "subjects-differ", "input": "a,a", "reason": "a set"}]
    Path("known.json").write_text(json.dumps({"version": 1, "known": known}))
    assert fuzz(*flags, "--known=known.json").status == 0


def test_no_subject_is_dropped(fuzz):
    report = fuzz("", "--command=./missing", "--command=true")
    assert report.status == 2 and "'./missing': no such program" in report.stderr
    report = fuzz("right", "--count=10", "--command=sh -c 'exit 2'")
    assert report.status == 2 and "'exit 2' decided only 0 of 10" in report.stderr


def test_a_batch_command_starts_few_times_and_finds_the_same(fuzz):
    command = shlex.join([sys.executable, "-S", "s.py"])
    report = fuzz("", "--count=300", "--batch-command", command, "--timeout=60")
    assert len(Path("starts").read_text()) <= 60
    assert sorted(entries(report)) == sorted(entries(fuzz("buggy", "--count=300")))
    assert sorted(text for _, text in entries(report)) == ["((0))", "0\n", "7"]


@pytest.fixture
def ticking(monkeypatch):
    """The run's clock moves on a millisecond each time that it is read."""
    ticks = count()
    clock = SimpleNamespace(monotonic=lambda: next(ticks) / 1000)
    monkeypatch.setattr(campaign, "time", clock)


def test_time_goes_on_past_the_default_count(fuzz, ticking):
    short, long = fuzz("lax", "--time=0.5"), fuzz("lax", "--time=4")
    assert entries(short) == entries(long) == [("invalid-accepted", "0\n")]
    assert 100 <= short.compared < 500 and 1000 < long.compared < 4000
    assert short.undecided == long.undecided == 0


def test_time_ends_with_the_count_or_the_inputs(fuzz, ticking):
    assert fuzz("right", "--time=1e6", "--count=150").compared == 150
    Path("g.abnf").write_text("list = %x61\n")
    assert fuzz("only_a", "--time=1e6").status == 0


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "inf"])
def test_a_bad_time(fuzz, seconds):
    assert "number of seconds" in fuzz("right", f"--time={seconds}").stderr


def test_vectors_are_sent_and_what_fails_is_grouped(fuzz, run):
    run("suite", "g.abnf", "--rule", "list", "--count", 60, "-o", "v.jsonl")
    lines = [{"rule": "List", "input": text, "valid": True} for text in ("1,77", "(7)")]
    lines.append({"rule": "word", "input": "a", "valid": True})
    lines.append({"rule": "list", "input": "13", "valid": False})
    Path("w.jsonl").write_text("\n".join(map(json.dumps, lines)))
    flags = "--count=0", "--vectors=v.jsonl", "--vectors=w.jsonl"
    report = fuzz("no_sevens", *flags, "--only=valid-refused")
    assert entries(report) == [("valid-refused", "7")] and report.compared > 30
    assert report.findings[0]["source"].startswith("vector ")
    assert "left out 1 vector for other rules" in report.notes[0]
    assert report.notes[1].startswith(
        "w.jsonl:4: this run's grammar gives the opposite"
    )


def test_version_1_of_the_vectors_opens(fuzz):
    Path("g.abnf").write_text('pair = "k=" %x80-FF\n')
    vectors = f"--vectors={ROOT}/tests/cases/vectors-version-1.jsonl"
    report = fuzz("only_a", vectors, "--count=0", rule="pair")
    assert (report.compared, report.undecided) == (2, 1)
    assert fuzz("only_a", vectors, "--count=0", "--bytes", rule="pair").compared == 3


def test_vectors_that_cannot_be_used(fuzz):
    assert "g.abnf:2: not one JSON" in fuzz("right", "--vectors=g.abnf").stderr
    Path("v").write_text('{"rule": "word", "input": "a", "valid": true}')
    assert "v has no vectors for list" in fuzz("right", "--vectors=v").stderr


@pytest.mark.parametrize(
    "number, calls, status",
    [(signal.SIGINT, 45, 2), (signal.SIGTERM, 102, -signal.SIGTERM)],
    ids=["while comparing", "while shrinking"],
)
def test_an_interrupt_keeps_the_findings(fuzz, monkeypatch, number, calls, status):
    monkeypatch.setenv("SIGNAL", str(int(number)))
    monkeypatch.setenv("CALLS", str(calls))
    flags = (
        "--python=s:interrupting --count=100 --timeout=600 --report=r.json --out=out"
    )
    # A job in the background inherits SIGINT as ignored.
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from abnfc.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "fuzz", "g.abnf", "--rule=list"]
    done = subprocess.run([*command, *flags.split()], capture_output=True, text=True)
    assert done.returncode == status and done.stdout.startswith("valid but refused")
    report = json.loads(Path("r.json").read_text())
    assert "the run was interrupted" in report["notes"] and not report["ok"]
    assert report["compared"] == min(calls - 1, 100)
    [finding], [file] = report["findings"], Path("out").iterdir()
    assert "7" in finding["input"] == file.read_text()
