from random import Random

import pytest
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis import strategies as st

import abnfc
from abnfc.hypothesis import from_rule

QUIET = settings(derandomize=True, database=None, deadline=None, max_examples=300)
FEW = settings(QUIET, max_examples=30, suppress_health_check=[HealthCheck.too_slow])
JSON, URI, DATES = map(abnfc.load, ["rfc8259", "rfc3986", "rfc3339"])
MONTHS = st.integers(1, 12).map("{:02}".format)


def least(strategy, condition, seed=0):
    shrinking = settings(QUIET, phases=[Phase.generate, Phase.shrink])
    return find(strategy, condition, settings=shrinking, random=Random(seed))


@settings(QUIET, max_examples=100)
@given(from_rule(JSON, "JSON-text"))
def test_examples_are_valid(text):
    assert JSON.match_json_text(text)


@pytest.mark.parametrize("seed", range(4))
def test_an_escape_shrinks_to_the_least_uri_that_has_one(seed):
    assert least(from_rule(URI, "URI"), lambda text: "%" in text, seed) == "a:%00"


def test_nesting_shrinks_away():
    assert least(from_rule(JSON, "JSON-text"), lambda text: "\\" in text) == '"\\""'


def test_plain_strings_shrink_too():
    strategy = from_rule(URI, "URI", style="plain")
    assert least(strategy, lambda text: "?" in text) == "a:?"


@pytest.mark.parametrize("style", ["wild", "plain"])
def test_a_large_size_passes_the_health_checks(style):
    lengths = []

    @FEW
    @given(from_rule(JSON, "JSON-text", size=1000, style=style))
    def check(text):
        lengths.append(len(text))
        assert JSON.match_json_text(text)

    check()
    assert min(lengths) < 10 and 900 < max(lengths) <= 1000


def test_a_strategy_is_an_override_and_shrinks():
    dates = from_rule(DATES, "full-date", overrides={"date-month": MONTHS})
    assert least(dates, lambda text: text[5:7] > "06") == "0000-07-00"


def test_a_strategy_is_a_value_of_semantics(tmp_path):
    (path := tmp_path / "months.py").write_text(
        "from hypothesis import strategies as st\n"
        'VALUES = {"date-month": st.sampled_from(["03", "11"])}\n'
    )
    dates = from_rule(DATES, "full-date", semantics=path)
    assert least(dates, lambda text: text[5:7] != "03") == "0000-11-00"


def test_a_value_that_the_rule_rejects_is_an_error():
    dates = from_rule(DATES, "full-date", overrides={"date-month": st.just("1")})
    with pytest.raises(ValueError, match="does not match rule date-month"):
        least(dates, bool)


def test_a_wrong_rule_fails_at_once():
    with pytest.raises(KeyError):
        from_rule(JSON, "nope")
