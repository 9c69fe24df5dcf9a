"""Every verdict of the public suites."""

from functools import cache

import pytest

import abnfc
from tests.shared_data import data_path, read_jsonl


@cache
def module_of(grammar):
    return abnfc.load(data_path(f"grammars/{grammar}"))


@pytest.mark.parametrize(
    "suite, size", [("toml", 602), ("dhall", 616), ("formats", 169), ("abnfgen", 1289)]
)
def test_suite(suite, size):
    cases = read_jsonl(f"suites/{suite}.jsonl")
    assert len(cases) == size
    wrong = [
        case["name"]
        for case in cases
        if module_of(case["grammar"]).accepts(case["rule"], case["input"])
        != (case["verdict"] == "accept")
    ]
    assert wrong == []


@pytest.mark.parametrize(
    "folder, status, accepted, rejected, errors",
    [
        ("accept", 0, 95, 0, 0),
        ("reject", 1, 0, 176, 0),
        ("either", 1, 21, 1, 0),
        ("not-utf8", 2, 0, 0, 25),
    ],
)
def test_json_suite(run, folder, status, accepted, rejected, errors):
    grammar, inputs = data_path("grammars/json-rfc8259.abnf"), data_path(
        f"suites/json/{folder}"
    )
    result = run("match", grammar, "--rule", "JSON-text", "--dir", inputs)
    verdicts = [line.split()[1] for line in result.stdout.splitlines()]
    assert [verdicts.count(v) for v in ("ACCEPT", "REJECT", "ERROR")] == [
        accepted,
        rejected,
        errors,
    ]
    assert result.exit_code == status


def test_reported_cases():
    for case in read_jsonl("reported-cases.jsonl"):
        if "error" in case:
            with pytest.raises(abnfc.GrammarError):
                abnfc.loads(case["grammar"])
            continue
        module = abnfc.loads(case["grammar"])
        texts = case["accept"] + case["reject"]
        assert [t for t in texts if module.accepts(case["rule"], t)] == case[
            "accept"
        ], case["id"]


@pytest.mark.parametrize("suite", ["toml", "dhall"])
def test_valid_cases_have_trees(suite):
    cases = [c for c in read_jsonl(f"suites/{suite}.jsonl") if c["verdict"] == "accept"]
    for case in cases[::8]:
        assert (
            module_of(case["grammar"]).parse(case["rule"], case["input"]).text
            == case["input"]
        )
