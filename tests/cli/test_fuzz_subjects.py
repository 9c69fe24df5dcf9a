"""Subjects that panic, fork, wait, hang or print fields."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

DIGITS = 'text=$(tr -c 0-9 x); case $text in "" | *x*) exit 1;; esac\n'
GO = """package main

import ("io"; "os"; "strings")

func main() {
    data, _ := io.ReadAll(os.Stdin)
    if strings.Contains(string(data), "7") {
        _ = data[len(data)]
    }
    if len(data) == 0 || strings.Trim(string(data), "0123456789") != "" {
        os.Exit(1)
    }
}
"""
GO_PANIC = (
    "panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:8 +0xdf\n"
)
RUST_PANIC = "\nthread 'main' (7) panicked at src/main.rs:4:5:\nboom\n"
SUBJECTS = """
import asyncio, os

def right(text):
    return text.isascii() and text.isdigit()

async def waiting(text):
    await asyncio.sleep(0)
    return right(text)

def yielding(text):
    if not right(text):
        raise ValueError
    yield text

def forking(text):
    if child := os.fork():
        os.waitpid(child, 0)
        return right(text)
    return not right(text)
"""


@pytest.fixture
def fuzz(run):
    Path("g.abnf").write_text("n = first *DIGIT\nfirst = DIGIT\n")
    Path("subjects.py").write_text(SUBJECTS)
    return lambda *flags: run("fuzz", "g.abnf", "--rule", "n", "--count", 60, *flags)


def script(text):
    Path("script.sh").write_text(text)
    return "sh script.sh"


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_a_go_panic_is_a_crash(fuzz):
    Path("main.go").write_text(GO)
    cache = {"GOCACHE": os.environ.get("GOCACHE", str(Path.home() / ".cache/go-build"))}
    offline = {"GOTOOLCHAIN": "local", "GOPROXY": "off"}
    subprocess.run(
        ["go", "build", "main.go"], env=os.environ | cache | offline, check=True
    )
    result = fuzz("--command", "./main")
    assert result.exit_code == 1 and result.stdout.startswith('crashed: "7"')
    said = "panic: runtime error: index out of range [1] with length 1 (main.go:8)"
    assert said in result.stdout and "1 new finding" in result.stdout


@pytest.mark.parametrize(
    "status, errors, said",
    [
        (2, GO_PANIC, "panic: boom (main.go:8)"),
        (1, GO_PANIC + "exit status 2\n", "panic: boom (main.go:8)"),  # go run
        (2, "panic: boom\n", "panic: boom"),
        (101, RUST_PANIC, "panicked at src/main.rs:4:5: boom"),
    ],
)
def test_a_panic_shows_its_first_line(fuzz, status, errors, said):
    Path("errors").write_text(errors)
    panic = f"case $text in *7*) cat errors >&2; exit {status};; esac"
    result = fuzz("--command", script(DIGITS + panic))
    assert result.exit_code == 1 and result.stdout.startswith('crashed: "7"')
    assert f"subject: {said}\n" in result.stdout


@pytest.mark.parametrize("status", [1, 2])
def test_a_panic_is_found_between_a_long_log_and_a_long_trace(fuzz, status):
    Path("errors").write_text("log\n" * 100_000 + GO_PANIC + "main.f()\n" * 100_000)
    panic = f"case $text in 7) cat errors >&2; exit {status};; esac"
    result = fuzz("--command", script(DIGITS + panic))
    assert result.stdout.startswith('crashed: "7"')
    assert "subject: panic: boom (main.go:8)" in result.stdout


def test_a_panic_in_a_batch_is_put_down_to_its_input(fuzz):
    Path("errors").write_text(GO_PANIC)
    command = script(
        'for f in "$1"/*; do read -r text < $f\n'
        "case $text in 7) cat errors >&2; exit 2;; esac; echo $f ACCEPT; done"
    )
    result = fuzz("--batch-command", command, "--only", "crashed")
    assert result.exit_code == 1 and result.stdout.startswith('crashed: "7"')


def test_deciding_under_half_is_no_pass(fuzz):
    result = fuzz("--command", script(f"({DIGITS}) || exit 2"))
    assert result.exit_code == 0 and "30 undecided" in result.stdout
    command = script(DIGITS.replace("exit 1", "exit 2") + "[ ${#text} = 1 ] || exit 2")
    result = fuzz("--command", command)
    assert result.exit_code == 2 and "the subject decided only" in result.stderr


def test_a_new_finding_outranks_that(fuzz):
    command = script('[ "$(cat)" = 7 ] && exit 3; exit 2')
    assert fuzz("--command", command).exit_code == 1


@pytest.mark.parametrize("name", ["waiting", "yielding", "forking"])
def test_a_python_subject_answers_once_and_when_it_is_done(fuzz, name):
    result = fuzz("--python", f"subjects:{name}")
    assert result.exit_code == 0 and "60 compared, 60 agreed" in result.stdout


@pytest.mark.parametrize("flag", ["--command", "--batch-command"])
@pytest.mark.parametrize("slip, inputs", [("", []), (" | tr 7 1", ["7"])])
def test_a_command_prints_its_fields(fuzz, flag, slip, inputs):
    Path("s.py").write_text("FIELDS = {'first': (lambda result: result, int)}")
    one = DIGITS + f'printf \'{{"first": %.1s}}\\n\' "$text"{slip}'
    batch = (
        f'for f in "$1"/*; do if out=$(exec < $f; eval {shlex.quote(one)});'
        ' then echo "$f ACCEPT $out"; else echo $f REJECT; fi; done'
    )
    command = script(one if flag == "--command" else batch)
    result = fuzz(flag, command, "--semantics", "s.py", "--report", "-")
    findings = json.loads(result.stdout)["findings"]
    assert [(f["kind"], f["input"]) for f in findings] == [
        ("wrong-field", text) for text in inputs
    ]
    assert result.exit_code == len(inputs)


def test_a_command_that_prints_no_fields_is_no_pass(fuzz):
    Path("s.py").write_text("FIELDS = {'first': str}")
    result = fuzz("--command", script(DIGITS), "--semantics", "s.py")
    assert result.exit_code == 2 and "not one JSON object" in result.stderr


@pytest.mark.parametrize(
    "subject",
    [
        ["--command", "sh -c 'exec > alive; sleep 600 & echo started; wait'"],
        ["--serve-command", "sh -c 'exec > alive; sleep 600 & echo started; wait'"],
        ["--python", "hanging:subject"],
    ],
)
def test_sigterm_ends_a_subject_that_hangs(fuzz, subject):
    """The subject holds a pipe open, so reading it ends only when the subject does."""
    Path("hanging.py").write_text(
        "import time\ndef subject(text):\n"
        "    pipe = open('alive', 'w')\n"
        "    print('started', file=pipe, flush=True)\n    time.sleep(600)\n"
    )
    os.mkfifo("alive")
    program = Path(sys.executable).with_name("abnfc")
    command = [program, "fuzz", "g.abnf", "--rule", "n", "--timeout", "600", *subject]
    with (
        subprocess.Popen(
            ["timeout", "60", "cat", "alive"], stdout=subprocess.PIPE
        ) as cat,
        subprocess.Popen(command) as process,
    ):
        started = cat.stdout.readline()
        process.terminate()
        assert (started, process.wait()) == (b"started\n", -signal.SIGTERM)
        assert cat.wait() == 0
