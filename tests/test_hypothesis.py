import pytest
from hypothesis import find, given, settings

import abnfc
from abnfc.hypothesis import from_rule

QUIET = settings(derandomize=True, database=None, deadline=None, max_examples=300)
JSON = abnfc.load("rfc8259")


@QUIET
@given(from_rule(JSON, "JSON-text"))
def test_examples_are_valid(text):
    assert JSON.match_json_text(text)


def test_failures_shrink_to_small_valid_strings():
    text = find(from_rule(JSON, "JSON-text"), lambda t: "," in t, settings=QUIET)
    assert JSON.match_json_text(text) and len(text) <= 12
    uri = from_rule(abnfc.load("rfc3986"), "URI")
    assert len(find(uri, lambda t: "%" in t, settings=QUIET)) <= 8


def test_a_wrong_rule_fails_at_once():
    with pytest.raises(KeyError):
        from_rule(JSON, "nope")
