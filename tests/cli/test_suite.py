import base64
import datetime
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAIRS = """\
pairs = pair *("," pair)
pair = key "=" value [";" weight]
key = 1*4ALPHA
value = *(%x30-39 / %xE9 / %x1F600) / obs-value
obs-value = "!"
weight = %s"q" 2DIGIT
"""
PAIR = r"[A-Za-z]{1,4}=(?:!|[0-9\xe9\U0001f600]*)(?:;q[0-9]{2})?"


@pytest.fixture
def suite(run, monkeypatch):
    monkeypatch.setattr(
        "abnfc.testgen.suite.example_generators._TEXTS", 10
    )  # to save time

    def vectors(*flags, grammar=PAIRS, rule="pairs", count=300):
        Path("g.abnf").write_text(grammar)
        result = run("suite", "g.abnf", "--rule", rule, "--count", count, *flags)
        assert result.exit_code == 0, result.stderr
        vectors.summary = result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return vectors


def inputs(vectors, valid):
    return [each["input"] for each in vectors if each["valid"] == valid]


def test_vectors_are_distinct_named_and_right(suite):
    vectors = suite()
    assert len({v["input"] for v in vectors}) == len({v["id"] for v in vectors}) == 300
    assert 100 < len(inputs(vectors, True)) < 200
    for each in vectors:
        assert each["valid"] == bool(re.fullmatch(f"{PAIR}(,{PAIR})*", each["input"]))
        assert (each["version"], each["rule"]) == (1, "pairs")
        assert re.match(r"(pairs?|key|(obs-)?value|weight): \S", each["why"])
        assert ("offset" in each) != each["valid"]


def test_abnfc_test_passes_them_and_notices_a_changed_grammar(run):
    Path("g.abnf").write_text(PAIRS)
    assert run("suite", "g.abnf", "--rule", "pairs", "-o", "v.jsonl").stdout == ""
    result = run("test", "g.abnf", "--vectors", "v.jsonl")
    assert (result.exit_code, result.stdout) == (0, "1000 passed, 0 failed\n")
    for old, new in ("1*4", "1*5"), ("1*4", "1*3"), ("30-39", "30-3A"), ("%s", ""):
        Path("g.abnf").write_text(PAIRS.replace(old, new))
        assert run("test", "g.abnf", "--vectors", "v.jsonl").exit_code == 1, new


def test_an_id_depends_only_on_the_rule_and_the_input(suite):
    first, other = suite(), suite("--seed", 1, rule="PAIRS")
    assert first != other
    ids = {each["input"]: each["id"] for each in first}
    shared = [each for each in other if each["input"] in ids]
    assert shared and all(each["id"] == ids[each["input"]] for each in shared)
    assert ids[""] == "pairs-e3b0c44298fc"


def test_a_smaller_suite_is_the_beginning_of_a_larger_one(suite):
    assert suite(count=40) == suite()[:40]


def test_another_process_writes_the_same_bytes(run):
    Path("g.abnf").write_text(PAIRS)
    flags = ["suite", "g.abnf", "--rule", "weight", "--count", "200"]
    command = [sys.executable, "-c", "from abnfc.cli import main; main()", *flags]
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.stdout == run(*flags).stdout


def test_an_offset_counts_utf_8_bytes(suite):
    vectors = suite(grammar='r = 2%x1F600 "."\n', rule="r")
    offsets = {each["input"]: each.get("offset") for each in vectors}
    assert offsets["\U0001f600" * 2] == offsets["\U0001f600" * 3 + "."] == 8
    assert offsets["\U0001f600."] == 4


def test_octets_are_in_base64_and_count_one_each(suite, run):
    vectors = suite("--bytes", grammar='r = 2%xFF "."\n', rule="r")
    offsets = {base64.b64decode(v["input_base64"]): v.get("offset") for v in vectors}
    assert (offsets[b"\xff\xff."], offsets[b"\xff\xff"]) == (None, 2)


def test_fields_are_first_nodes_or_null(suite):
    vectors = suite("--fields", "key,weight")
    for each in vectors:
        if each["valid"]:
            weight = re.search(";(q..)", each["input"])
            key = each["input"].partition("=")[0]
            assert each["fields"] == {"key": key, "weight": weight and weight[1]}
        else:
            assert "fields" not in each


def test_an_undecided_text_is_left_out(suite):
    vectors = suite(grammar='r = "a" 1*DIGIT / "b" <anything>\n', rule="r")
    assert inputs(vectors, True) and inputs(vectors, False)
    assert not [v for v in vectors if v["input"].lower().startswith("b")]
    assert "could not be decided" in suite.summary


def test_a_rule_with_few_vectors_says_so(suite):
    vectors = suite(grammar='r = %s"ab"\n', rule="r")
    assert inputs(vectors, True) == ["ab"]
    assert {"", "a", "AB", "ab\n"} <= set(inputs(vectors, False))
    assert "no more were found" in suite.summary


def test_too_small_a_count_says_so(suite):
    suite(count=1)
    assert "raise --count" in suite.summary
    suite()
    assert "raise --count" not in suite.summary


def test_a_large_count_is_filled_from_fresh_examples(suite):
    assert len(suite(grammar="r = 4ALPHA\n", rule="r", count=4000)) == 4000


def test_semantics_decide_the_verdict(run):
    flags = "rfc3339", "--semantics", "rfc3339"
    run("suite", *flags, "--rule", "full-date", "--count", 400, "-o", "v.jsonl")
    vectors = list(map(json.loads, Path("v.jsonl").read_text().splitlines()))
    for text in inputs(vectors, True):
        datetime.date.fromisoformat(text.replace("0000", "2000"))
    month_13 = next(v for v in vectors if re.fullmatch(r"\d{4}-13-\d\d", v["input"]))
    assert (month_13["valid"], month_13["offset"]) == (False, 5)
    assert month_13["why"].endswith("fails the check of date-month")
    assert run("test", *flags, "--vectors", "v.jsonl").exit_code == 0


def test_valid_vectors_keep_to_values_that_have_no_check(suite):
    Path("s.py").write_text('VALUES = {"key": ["ab", "cd"]}')
    texts = inputs(suite("--semantics", "s.py"), True)
    assert set(re.findall(r"(\w+)=", " ".join(texts))) == {"ab", "cd"}


@pytest.mark.parametrize(
    "flags", [("--style", "plain"), ("--avoid", "obs-*"), ("--weight", "obs-value=0")]
)
def test_valid_vectors_keep_out_of_shunned_rules(suite, flags):
    grammar = 'r = 1*(%x22-24 / obs-mark)\nobs-mark = "!"\n'
    flags = [flag.replace("value", "mark") for flag in flags]
    assert "!" in "".join(inputs(suite(grammar=grammar, rule="r"), True))
    assert "!" not in "".join(
        v["input"] for v in suite(*flags, grammar=grammar, rule="r") if v["valid"]
    )


def test_preserve_case_holds_for_valid_vectors(suite):
    grammar = 'r = "Get" 1*DIGIT\n'
    assert "GET" in {
        text[:3] for text in inputs(suite(grammar=grammar, rule="r"), True)
    }
    kept = suite("--preserve-case", grammar=grammar, rule="r")
    assert {text[:3] for text in inputs(kept, True)} == {"Get"}


def test_a_weight_gives_a_rule_more_vectors(suite):
    def share(vectors):
        return sum(each["why"].startswith("weight:") for each in vectors)

    assert share(suite("--weight", "weight=10")) > 2 * share(suite())


def test_samples_give_their_values(suite):
    Path("samples.txt").write_text("host=8080\nhost=443,path=\n")
    texts = inputs(suite("--samples", "samples.txt"), True)
    assert sum("host=" in text for text in texts) > len(texts) / 10


@pytest.mark.parametrize(
    "grammar, flags, message",
    [
        (PAIRS, ["--fields", "nope"], "uses no rule named nope"),
        (PAIRS, ["--weight", "nope=2"], "matches no rule"),
        (PAIRS, ["--avoid", "key"], "needs the avoided rule key"),
        ("pairs = <prose>\n", [], "cannot generate pairs"),
        ('pairs = 1000000"a"\n', [], "20,000 characters"),
    ],
)
def test_a_failure_leaves_the_output_as_it_was(run, grammar, flags, message):
    Path("g.abnf").write_text(grammar)
    Path("v.jsonl").write_text("old")
    result = run("suite", "g.abnf", "--rule", "pairs", "-o", "v.jsonl", *flags)
    assert result.exit_code == 2 and message in result.stderr
    assert Path("v.jsonl").read_text() == "old"


def test_the_output_may_not_be_an_input(run):
    Path("g.abnf").write_text(PAIRS)
    result = run("suite", "g.abnf", "--rule", "key", "-o", "g.abnf", "--count", 5)
    assert result.exit_code == 2 and Path("g.abnf").read_text() == PAIRS


def test_the_branches_of_an_exception_do_not_fill_the_suite(suite):
    known = " / ".join(f'"{letter}{letter}keyword"' for letter in "abcdefghijklmnop")
    grammar = f'r = name "=" 1*3DIGIT [";" r]\nname = <1*ALPHA except ({known})>\n'
    vectors = suite(grammar=grammar, rule="r", count=100)
    assert sum(each["why"].startswith("name:") for each in vectors) < 35
    assert "raise --count" not in suite.summary


@pytest.mark.parametrize("flags", [[], ["--bytes"], ["--style", "plain"]], ids=str)
def test_valid_vectors_have_right_counts_and_invalid_ones_wrong_counts(suite, flags):
    grammar = 'r = n ":" <n octets of *ALPHA> ","\nn = 1*DIGIT\n'
    vectors = suite(*flags, grammar=grammar, rule="r", count=150)
    counts = set()
    for each in vectors:
        text = each.get("input") or base64.b64decode(each.get("input_base64", ""))
        text = text if isinstance(text, str) else text.decode("latin-1")
        form = re.fullmatch("([0-9]+):([A-Za-z]*),", text)
        assert each["valid"] == bool(form and int(form[1]) == len(form[2]))
        counts.add(each["why"].partition(": n ")[2])
    assert counts >= {"one too great", "2^64 too great", "with a minus sign"}
