"""The profiles on real messages, and on the examples in their own comments."""

from functools import cache

import pytest

import abnfc
from abnfc.documents.bundled_grammars import profile_names
from abnfc.grammar.analysis import reaching_unknowns
from abnfc.link import Options, check_files, check_text
from tests.shared_data import read_jsonl

load = cache(abnfc.load)

# These examples of RFCs are labelled valid, but their standards say that they are not.
MISLABELLED = {
    "RFC 6350, line 1160",  # N has five components; erratum 3713 mends the example
    "RFC 6350, line 1169",  # likewise
    "RFC 7950, line 1857",  # it has "..." in place of statements
}


def faults(module, case):
    """What the module gets wrong about one line of messages.jsonl."""
    rule, text = case["rule"], case["input"].encode("latin-1")
    is_valid = case["valid"] and case["source"] not in MISLABELLED
    if module.accepts(rule, text) != is_valid:
        yield module.explain(rule, text) or "accepted"
    elif nodes := case.get("nodes"):
        tree = module.parse(rule, text)
        counts = {name: len(tree.find_all(name)) for name in nodes}
        if counts != nodes:
            yield f"the tree has {counts}, not {nodes}"


@pytest.mark.parametrize("profile", profile_names())
def test_verdicts_and_trees_of_real_messages(profile):
    cases = [c for c in read_jsonl("messages.jsonl") if c["protocol"] == profile]
    wrong = [
        f"{case['source']}: {case['input'][:60]!r}: {fault}"
        for case in cases
        for fault in faults(load(profile), case)
    ]
    assert cases
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("profile", profile_names())
def test_the_examples_in_its_comments_pass(run, profile):
    result = run("test", profile)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("profile", profile_names())
def test_it_has_no_unknown(profile):
    assert not reaching_unknowns(check_files([profile], Options()).grammar)


@pytest.mark.parametrize("profile", profile_names())
def test_it_brings_its_own_imports_when_it_is_imported(profile):
    first = load(profile).RULES[0]
    text = f"mine = {first}"
    checked = check_text(text, Options(imports=(profile,)))
    assert not reaching_unknowns(checked.grammar)
