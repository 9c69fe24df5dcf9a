"""Commands that stand for faults which users reported, in abnfc and in other ABNF tools."""

import os

import pytest

from tests.rfcs import corpus
from tests.shared_data import DATA, data_path, read_jsonl

FILES = "reported-commands.jsonl", "open-commands.jsonl"


def cases_of(name):
    return read_jsonl(name) if DATA.is_dir() else []


@pytest.fixture(scope="module")
def rfc_folders(tmp_path_factory):
    mirror = corpus.unpack(tmp_path_factory.mktemp("rfcs"))
    return os.pathsep.join([str(mirror), str(data_path("rfcs-more"))])


def check(case, run, folder):
    for name, text in case["files"].items():
        (folder / name).write_bytes(text.encode())
    result = run(*case["args"])
    right = case["exit"] if isinstance(case["exit"], list) else [case["exit"]]
    assert result.exit_code in right, f"{case['why']}\n{result.output}"
    if "prints" in case:
        assert case["prints"] in result.output
    if "never_prints" in case:
        assert case["never_prints"] not in result.output


@pytest.mark.parametrize("name", FILES)
def test_the_cases_are_there(name):
    assert read_jsonl(name)


@pytest.mark.parametrize("case", cases_of(FILES[0]), ids=lambda case: case["id"])
def test_a_command_that_needs_no_rfc(run, case, tmp_path):
    check(case, run, tmp_path)


@pytest.mark.parametrize("case", cases_of(FILES[1]), ids=lambda case: case["id"])
def test_a_command_with_the_rfcs_at_hand(run, case, tmp_path, monkeypatch, rfc_folders):
    monkeypatch.setenv("ABNFC_RFC_DIR", rfc_folders)
    check(case, run, tmp_path)
