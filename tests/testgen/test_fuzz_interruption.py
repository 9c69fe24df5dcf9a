"""A signal that comes just as a subject starts does not leave it running."""

import os
import signal
import subprocess
from multiprocessing.context import ForkProcess
from pathlib import Path

import pytest
from click.testing import CliRunner

from abnfc.cli import main


@pytest.fixture(params=["SIGINT", "SIGTERM", "SIGHUP"])
def number(request):
    """A signal whose handler raises, as those of the command do."""
    number = getattr(signal, request.param)
    before = signal.signal(number, signal.default_int_handler)
    yield number
    signal.signal(number, before)


@pytest.fixture
def started(number, monkeypatch):
    """The processes started so far. The signal follows each at once."""
    pids = []

    def then_signal(start):
        def signalling(process, *arguments, **options):
            start(process, *arguments, **options)
            pids.append(process.pid)
            signal.raise_signal(number)

        return signalling

    for kind, method in (subprocess.Popen, "__init__"), (ForkProcess, "start"):
        monkeypatch.setattr(kind, method, then_signal(getattr(kind, method)))
    return pids


@pytest.mark.parametrize(
    "subject",
    [
        ["--command", "sh -c 'exec sleep 600'"],
        ["--batch-command", "sh -c 'exec sleep 600'"],
        ["--serve-command", "sh -c 'exec sleep 600'"],
        ["--python", "hanging:subject"],
    ],
    ids=lambda subject: subject[0],
)
def test_a_subject_ends_with_the_run(subject, number, started, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.abnf").write_text("n = 1*DIGIT\n")
    Path("hanging.py").write_text("import time\ntime.sleep(600)\n")
    result = CliRunner().invoke(main, ["fuzz", "g.abnf", "--rule", "n", *subject])
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (2, "interrupted")
    assert signal.getsignal(number) is signal.default_int_handler
    [pid] = started
    with pytest.raises(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
