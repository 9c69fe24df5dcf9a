"""Commands that stand for faults which users reported in ABNF tools."""

import os
import subprocess
import sys

import pytest

from tests.shared_data import DATA, ROOT, data_path, read_jsonl

NAME = "reported-commands.jsonl"
CASES = read_jsonl(NAME) if DATA.is_dir() else []


def test_the_cases_are_there():
    assert data_path(NAME).is_file() and CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reported_command(case, tmp_path):
    for name, text in case["files"].items():
        (tmp_path / name).write_bytes(text.encode())
    done = subprocess.run(
        [sys.executable, "-c", "from abnfc.cli import main; main()", *case["args"]],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )
    assert "Traceback" not in done.stdout
    assert done.returncode == case["exit"], f"{case['why']}\n{done.stdout}"
    if "prints" in case:
        assert case["prints"] in done.stdout
    if "never_prints" in case:
        assert case["never_prints"] not in done.stdout
