"""A served subject that is right, wrong, dead, silent or talkative."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from abnfc.testgen.fuzz import served_subjects

SERVER = """
import os, sys, time
print(os.getpid(), file=open("pids", "a"), flush=True)
for line in sys.stdin:
    text = bytes.fromhex(line)
    answer = "ACCEPT" if text.isdigit() else "REJECT"
    {slip}
    print(answer, flush=True)
"""


@pytest.fixture
def serve(run):
    """Fuzz a server that runs one more statement before each answer."""

    def fuzz(slip, *flags):
        Path("g.abnf").write_text("n = first *DIGIT\nfirst = DIGIT\n")
        Path("server.py").write_text(SERVER.format(slip=slip))
        command = shlex.join([sys.executable, "-S", "server.py"])
        flags = "--count", 40, "--serve-command", command, *flags
        result = run("fuzz", "g.abnf", "--rule", "n", *flags)
        assert not any(map(is_running, started()))
        return result

    return fuzz


def started():
    return list(map(int, Path("pids").read_text().split()))


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize("jobs", [1, 3])
def test_it_starts_once_for_each_job_and_for_shrinking_too(serve, jobs):
    result = serve("if b'7' in text: answer = 'REJECT no sevens'", "--jobs", jobs)
    assert result.stdout.startswith('valid but refused: "7"')
    assert "subject: no sevens" in result.stdout and len(started()) == jobs


@pytest.mark.parametrize(
    "slip",
    [
        "answer += '\\r'",
        "sys.stderr.write('log' * 100_000)",
        "if text == b'': print(answer); break",
    ],
)
def test_what_a_right_server_may_do(serve, slip):
    result = serve(slip)
    assert result.exit_code == 0 and "40 compared, 40 agreed" in result.stdout


def test_an_error_is_undecided(serve):
    result = serve("if not text: answer = 'ERROR too short'")
    assert result.exit_code == 0
    assert '1 undecided, such as "": ERROR too short' in result.stdout


@pytest.mark.parametrize(
    "slip, heading, said",
    [
        ("1 / 0", "crashed", "ZeroDivisionError"),
        ("print('ACC', end='', flush=True); os.abort()", "crashed", "SIGABRT"),
        ("sys.exit()", "crashed", "exit status 0"),
        ("os.fork() and os._exit(3); time.sleep(600)", "crashed", "exit status 3"),
        ("continue", "timed out", "no answer in"),
        ("os.close(1); time.sleep(600)", "timed out", "no answer in"),
        (
            "[os.write(1, b'.') and time.sleep(0.01) for _ in range(9999)]",
            "timed out",
            "no",
        ),
    ],
)
def test_a_failure_is_a_finding_and_the_run_goes_on(serve, slip, heading, said):
    result = serve(f"if not text: {slip}", "--timeout", 1)
    assert result.stdout.startswith(f'{heading}: ""') and said in result.stdout
    assert "40 compared, 39 agreed" in result.stdout


@pytest.mark.parametrize(
    "slip, message",
    [
        ("if not text: print('debug')", 'printed "debug" for the input ""'),
        ("if not text: answer += '\\nACCEPT'", 'printed "ACCEPT\\n" after an answer'),
        ("while True: os.write(1, b'.' * 65536)", "no line end"),
        ("import atexit; atexit.register(print, 'ACCEPT')", "after its last answer"),
        ("sys.exit('no such file')", "without ever answering: exit status 1: no such"),
    ],
)
def test_a_broken_protocol_is_an_error(serve, slip, message):
    result = serve(slip)
    assert result.exit_code == 2 and message in result.stderr


def test_a_server_that_does_not_flush_is_told_so(serve, monkeypatch):
    monkeypatch.setattr(served_subjects, "_START_TIME", 1)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    result = serve("print(answer); continue", "--timeout", 0.05)
    assert result.exit_code == 1 and "does it flush" in result.stdout


def test_a_slow_start_is_no_time_out(serve):
    slip = "time.sleep(0 if 'warm' in dir() else 1.5); warm = True"
    assert serve(slip, "--timeout", 1).exit_code == 0


def test_fields(serve):
    Path("s.py").write_text("FIELDS = {'first': (lambda result: result, int)}")
    slip = """if text.isdigit(): answer += ' {"first": %d}' % (int(text[:1]) % 9)"""
    result = serve(slip, "--semantics", "s.py", "--report", "-")
    [finding] = json.loads(result.stdout)["findings"]
    assert (finding["kind"], finding["input"]) == ("wrong-field", "9")
