import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.shared_data import ROOT

SUBJECTS = """
import os, time

def right(text):
    return text.isascii() and text.isdigit()

def lax(text):
    return right(text.removesuffix("\\n"))

def raising(text):
    if not right(text):
        raise KeyError(text)

def dying(text):
    return os._exit(3) if "7" in text else right(text)

def octets(data):
    return type(data) is bytes and data.isdigit()

def troubled(text):
    time.sleep(60 * (text == "d"))
    return 1 / 0 if text == "c" else text in ("a", "a\\n")
"""


@pytest.fixture
def fuzz(run):
    Path("g.abnf").write_text('n = 1*DIGIT\nletter = %x61-64\nodd = %x00-FF "-"\n')
    Path("subjects.py").write_text(SUBJECTS)
    return lambda *flags, rule="n": run(
        "fuzz", "g.abnf", "--rule", rule, "--count", 100, *flags
    )


def script(text, *more):
    Path("script.sh").write_text(text)
    return shlex.join(["sh", "script.sh", *more])


def test_a_right_subject(fuzz):
    result = fuzz("--python", "subjects:right")
    assert result.exit_code == 0
    assert "100 compared, 100 agreed, 0 undecided" in result.stdout


def test_a_finding_is_shown_and_saved(fuzz):
    result = fuzz("--python", "subjects:lax", "--out", "out", "--report", "report.json")
    assert result.exit_code == 1
    assert 'invalid but accepted: "0\\n"' in result.stdout
    assert "found LF" in result.stdout
    assert [file.read_bytes() for file in Path("out").glob("*.txt")] == [b"0\n"]
    report = json.loads(Path("report.json").read_text())
    assert not report["ok"] and report["compared"] == 100
    assert [(f["kind"], f["input"]) for f in report["findings"]] == [
        ("invalid-accepted", "0\n")
    ]
    assert (
        json.loads(fuzz("--python", "subjects:lax", "--report", "-").stdout) == report
    )


def test_a_report_replaces_no_other_file(fuzz):
    before = Path("g.abnf").read_text()
    assert fuzz("--python", "subjects:right", "--report", "g.abnf").exit_code == 2
    assert Path("g.abnf").read_text() == before


def test_which_exceptions_reject(fuzz):
    assert "crashed" in fuzz("--python", "subjects:raising").stdout
    assert (
        fuzz("--python", "subjects:raising", "--rejects", "LookupError").exit_code == 0
    )


def test_a_subject_that_ends_its_process(fuzz):
    result = fuzz("--python", "subjects:dying")
    assert result.exit_code == 1 and result.stdout.startswith('crashed: "7"')


def test_octets(fuzz):
    assert fuzz("--python", "subjects:octets", "--bytes").exit_code == 0


def test_a_command_gets_its_bytes_untouched(fuzz):
    """The rule is an octet and a dash, and so is all that the script takes."""
    command = script("od -An -v -tx1 | tr -d ' \\n' | grep -qx '..2d'")
    result = fuzz("--command", command, "--bytes", "--jobs", 2, rule="odd")
    assert "100 compared, 100 agreed" in result.stdout


def test_a_command_with_an_argument(fuzz):
    command = script('case $2 in "" | *[!0123456789]*) exit 1;; esac', "--", "{}")
    result = fuzz("--command", command)
    assert result.exit_code == 0 and "0 new findings" in result.stdout


def test_abnfc_match_is_a_batch_command(fuzz):
    program = str(Path(sys.executable).with_name("abnfc"))
    command = shlex.join([program, "match", "g.abnf", "--rule", "n", "--dir"])
    result = fuzz("--batch-command", command, "--timeout", 60)
    assert "100 compared, 100 agreed" in result.stdout


def test_a_missing_batch_line_is_undecided(fuzz):
    command = script("test -e asked || echo 0000.txt ACCEPT; touch asked")
    result = fuzz("--batch-command", command)
    assert "1 compared, 1 agreed, 99 undecided" in result.stdout
    assert result.exit_code == 2 and "decided only 1 of 100" in result.stderr


@pytest.mark.parametrize("flag", ["--command", "--batch-command"])
def test_silence_is_not_success(fuzz, flag):
    result = fuzz(flag, script("exit 2"))
    assert result.exit_code == 2 and "nothing was compared" in result.stderr


def test_a_command_that_hangs(fuzz):
    result = fuzz("--command", "sleep 60", "--timeout", 0.05)
    assert result.exit_code == 1 and result.stdout.startswith("timed out")


@pytest.mark.parametrize(
    "flags, message",
    [
        ([], "give a subject"),
        (["--python", "nowhere:f"], "cannot import nowhere:f"),
        (["--python", "subjects"], "not callable"),
        (["--command", "no-such-program"], "no such program"),
        (["--command", "cat | wc"], "no shell"),
        (["--python", "subjects:right", "--corpus", "none"], "not a folder"),
        (["--python", "subjects:right", "--known", "g.abnf"], "not JSON"),
    ],
)
def test_a_run_that_cannot_be_made(fuzz, flags, message):
    result = fuzz(*flags)
    assert result.exit_code == 2 and message in result.stderr


def test_version_1_of_the_known_file_opens_whole(fuzz):
    """Users have stored such files: add a fixture for a new version, and keep this one."""
    known = ROOT / "tests" / "cases" / "known-version-1.json"
    flags = "--python", "subjects:troubled", "--timeout", 0.5, "--report", "-"
    result = fuzz(*flags, "--known", known, rule="letter")
    assert result.exit_code == 0
    assert sorted(f["reason"] for f in json.loads(result.stdout)["known"]) == sorted(
        entry["reason"] for entry in json.loads(known.read_text())["known"]
    )


@pytest.mark.parametrize(
    "document, message",
    [
        ({"version": 2, "known": []}, "needs a newer abnfc"),
        ([], "expected {"),
        ({"version": 1, "known": [{"kind": "crashed", "input": "a"}]}, '"reason" must'),
        ({"version": 1, "known": [{"kind": "odd"}]}, '"kind" must'),
    ],
)
def test_a_bad_known_file(fuzz, document, message):
    Path("known.json").write_text(json.dumps(document))
    result = fuzz("--python", "subjects:right", "--known", "known.json")
    assert result.exit_code == 2 and message in result.stderr


def test_version_1_of_the_report_is_still_written_and_replaced(fuzz):
    """The stored report is from release 0.1.0. Programs read such files."""
    stored = (ROOT / "tests" / "cases" / "report-version-1.json").read_text()
    Path("report.json").write_text(stored)
    Path("subj.py").write_text(
        'def f(text):\n\n    return 1 / 0 if text == "c" else text in ("a", "a\\n", "d")'
    )
    crash = {"kind": "crashed", "input": "c", "reason": "a crash"}
    Path("known.json").write_text(json.dumps({"version": 1, "known": [crash]}))
    flags = "--python", "subj:f", "--known", "known.json", "--report", "report.json"
    assert fuzz(*flags, rule="letter").exit_code == 1
    old, new = json.loads(stored), json.loads(Path("report.json").read_text())
    assert new["compared"] - new["agreed"] == old["compared"] - old["agreed"]
    assert new == old | {"compared": new["compared"], "agreed": new["agreed"]}


@pytest.mark.parametrize(
    "flags, everything_is",
    [
        (["--weight", "word=0"], "[0-9]+"),
        (["--avoid", "word"], "[0-9]+"),
        (["--style", "plain", "--avoid", "n"], "[a-z ]+"),
    ],
)
def test_steering(run, flags, everything_is):
    grammar = "v = n / word / obs-v\nn = 1*DIGIT\nword = 1*%x61-7A\nobs-v = %x7F\n"
    Path("g.abnf").write_text(grammar)
    Path("s.py").write_text(
        f"import re\nf = lambda t: bool(re.fullmatch('{everything_is}|\\x7f', t))"
    )
    command = "fuzz g.abnf --rule v --python s:f --count 40 --only valid-refused"
    assert run(*command.split()).exit_code == 1
    assert run(*command.split(), *flags).exit_code == 0


def test_samples_steer_what_is_sent(fuzz):
    Path("g.abnf").write_text('line = name "=" 1*DIGIT\nname = 1*ALPHA\n')
    Path("samples").mkdir()
    for number in range(5):
        Path("samples", str(number)).write_text(f"length={number}")
    Path("s.py").write_text("f = lambda t: 1 / (t[:7] != 'length=')")
    flags = "--python", "s:f", "--only", "crashed"
    assert fuzz(*flags, rule="line").exit_code == 0
    result = fuzz(*flags, "--samples", "samples", rule="line")
    assert result.stdout.startswith('crashed: "length=')
