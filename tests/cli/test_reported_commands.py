"""Commands that stand for faults which users reported in ABNF tools."""

import pytest

from tests.shared_data import DATA, data_path, read_jsonl

NAME = "reported-commands.jsonl"
CASES = read_jsonl(NAME) if DATA.is_dir() else []


def test_the_cases_are_there():
    assert data_path(NAME).is_file() and CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reported_command(run, case, tmp_path):
    for name, text in case["files"].items():
        (tmp_path / name).write_bytes(text.encode())
    result = run(*case["args"])
    assert result.exit_code == case["exit"], f"{case['why']}\n{result.output}"
    if "prints" in case:
        assert case["prints"] in result.output
    if "never_prints" in case:
        assert case["never_prints"] not in result.output
