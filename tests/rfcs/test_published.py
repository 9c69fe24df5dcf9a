"""Real RFCs, by their numbers."""

import pytest

from tests.rfcs import corpus, digests
from tests.shared_data import DATA, read_jsonl

CASES = read_jsonl("rfc-verdicts.jsonl") if DATA.is_dir() else []


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    return str(corpus.unpack(tmp_path_factory.mktemp("rfcs")))


def test_the_cases_are_there(mirror):
    assert CASES


def test_every_surveyed_rfc_has_digests():
    assert sorted(digests.recorded()) == sorted(corpus.with_abnf())


@pytest.mark.parametrize("number", sorted(digests.recorded())[::12])
def test_rules_and_bindings_are_as_recorded(mirror, number):
    assert digests.of_rfc(number, mirror) == digests.recorded()[number]


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: "-".join([*case["grammar"], case["rule"]])
)
def test_verdicts(run, mirror, case):
    command = ["match", *case["grammar"], "--rfc-dir", mirror, "--rule", case["rule"]]
    for status, texts in enumerate([case["accept"], case["reject"]]):
        for text in texts:
            result = run(*command, "--input", text)
            assert result.exit_code == status, f"{text!r}: {result.output}"


@pytest.mark.parametrize(
    "rfc, rule, text",
    [
        # `host` is not the header field `Host` of the RFC that is cited.
        ("rfc6797", "Host", "Host: a.example"),
        # The date is RFC 822's as RFC 1123 amends it, with four digits for the year.
        ("rfc3464", "arrival-date-field", "Arrival-Date: 7 Jul 1994 17:15:49 -0400"),
    ],
)
def test_a_valid_text_is_not_rejected_for_a_wrong_binding(run, mirror, rfc, rule, text):
    result = run("match", rfc, "--rfc-dir", mirror, "--rule", rule, "--input", text)
    assert result.exit_code == 0 or "depends on <white space" in result.stderr
