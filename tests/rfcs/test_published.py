"""Real RFCs, by their numbers."""

import pytest

from tests.rfcs import corpus
from tests.shared_data import DATA, read_jsonl

CASES = read_jsonl("rfc-verdicts.jsonl") if DATA.is_dir() else []


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    return str(corpus.unpack(tmp_path_factory.mktemp("rfcs")))


def test_the_cases_are_there(mirror):
    assert CASES


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: "-".join([*case["grammar"], case["rule"]])
)
def test_verdicts(run, mirror, case):
    command = ["match", *case["grammar"], "--rfc-dir", mirror, "--rule", case["rule"]]
    for status, texts in enumerate([case["accept"], case["reject"]]):
        for text in texts:
            result = run(*command, "--input", text)
            assert result.exit_code == status, f"{text!r}: {result.output}"
