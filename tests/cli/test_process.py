"""Nothing but a verdict exits 1, whatever happens to the process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from abnfc.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

MAIN = "from abnfc.cli import main; main()"


@pytest.fixture
def shell(tmp_path):
    """Run a line in which `abnfc` is a real process that first runs `setup`."""
    (tmp_path / "g").write_text('s = "a" / "b" <more> / %x2192\n')

    def run(line, setup=""):
        variables = {"PYTHON": sys.executable, "CODE": f"{setup}\n{MAIN}"}
        return subprocess.run(
            ["bash", "-c", f'abnfc() {{ exec "$PYTHON" -c "$CODE" "$@"; }}; {line}'],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
        )

    return run


def instead_of_list(statement):
    return (
        "import abnfc.cli.commands.list, click, warnings\n"
        f"def callback(): {statement}\n"
        "abnfc.cli.commands.list.command.callback = callback"
    )


@pytest.mark.parametrize(
    "line, message",
    [
        ("match g --rule s --file - <&-", "error: standard input is closed\n"),
        ("match g --rule s --input bb 2>/dev/full", ""),
        ("match g --rule s --input bb 2>&-", ""),
        ("match missing --rule s --input a 2>/dev/full", ""),
        ("match --no-such-flag 2>/dev/full", ""),
        ("--no-such-flag 2>/dev/full", ""),
        ("gen g --rule s >/dev/full", "error: No space left on device\n"),
        ("--version >/dev/full", "error: No space left on device\n"),
    ],
)
def test_a_stream_that_fails_exits_2(shell, line, message):
    done = shell(f"abnfc {line}")
    assert (done.returncode, done.stderr) == (2, message)


@pytest.mark.parametrize("line", ["--version", "gen g --rule s"])
def test_a_reader_that_has_gone_exits_2_in_silence(shell, line):
    setup = (
        "import os; reader, writer = os.pipe(); os.close(reader); os.dup2(writer, 1)"
    )
    done = shell(f"abnfc {line}", setup)
    assert (done.returncode, done.stderr) == (2, "")


@pytest.mark.parametrize("text, status", [("a", 0), ("z", 1)])
def test_a_verdict_needs_no_streams(shell, text, status):
    done = shell(f"abnfc match g --rule s --input {text} <&- >&- 2>&-")
    assert done.returncode == status


def test_text_that_the_output_cannot_encode_is_escaped(shell):
    done = shell("PYTHONIOENCODING=cp1252 abnfc parse g --rule s --input \u2192")
    assert (done.returncode, done.stdout) == (0, "s 0:1 '\\u2192'\n")


@pytest.mark.parametrize(
    "error, words",
    [
        ("KeyError(7)", "internal error: KeyError: 7\nthis is a bug in abnfc\n"),
        ("EOFError('cut')", "internal error: EOFError: cut\n"),
        ("click.FileError('f')", "Could not open file"),
        ("MemoryError", "error: out of memory\n"),
        ("KeyboardInterrupt", "interrupted\n"),
    ],
)
def test_any_exception_exits_2(shell, error, words):
    done = shell("ABNFC_TRACEBACK= abnfc list", instead_of_list(f"raise {error}"))
    assert done.returncode == 2
    assert words in done.stderr and "Traceback" not in done.stderr


def test_the_traceback_of_a_bug_can_be_asked_for(shell):
    done = shell("ABNFC_TRACEBACK=1 abnfc list", instead_of_list("1 / 0"))
    assert done.returncode == 2 and "in callback" in done.stderr


def test_a_python_warning_is_one_line(shell):
    done = shell("abnfc list", instead_of_list(r"warnings.warn('one\ntwo\x1b')"))
    assert (done.returncode, done.stderr) == (0, "warning: one two\\x1b\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft_and_no_damage(shell, tmp_path, number):
    (tmp_path / "m.py").write_text("old")
    just_before_replacing = (
        "import os, shutil\n"
        f"shutil.copymode = lambda *paths: os.kill(os.getpid(), {number:d})"
    )
    done = shell("abnfc build g -o m.py", just_before_replacing)
    assert (done.returncode, done.stderr) == (-number, "")
    assert sorted(os.listdir(tmp_path)) == ["g", "m.py"]
    assert Path(tmp_path, "m.py").read_text() == "old"


def test_arguments_are_not_expanded_on_windows(monkeypatch):
    monkeypatch.setattr(click.Group, "main", lambda self, **settings: settings)
    assert main() == {"windows_expand_args": False}
