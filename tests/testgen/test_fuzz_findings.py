"""Planted bugs are found, shrunk, told apart, and not hidden by one another."""

import json
import re
from functools import cache
from itertools import permutations

import pytest

import abnfc
from abnfc.testing import fuzz

STRING = r'"(?:[^"\\]|\\.)*"'


@cache
def grammar(name):
    return abnfc.load(name)


def outside_strings(text, pattern, replacement):
    return re.sub(
        f"({STRING})|{pattern}",
        lambda m: m[1] or m.expand(replacement),
        text,
        flags=re.S,
    )


def refuse(condition):
    def bug(text):
        if condition(text):
            raise ValueError("no")
        return text

    return bug


def crash(text):
    if "null" in text:
        raise KeyError(text)
    return text


# Each rewrites the text before a correct parser sees it, and has a smallest example.
BUGS = {
    "trailing comma": (
        lambda t: outside_strings(t, r"(?<=[\w\]}\"])\s*,\s*\]", "]"),
        ("invalid-accepted", "[0,]"),
    ),
    "leading zero": (
        lambda t: outside_strings(t, r"(?<![\d.eE+])(?<![eE]-)0+(?=\d)", ""),
        ("invalid-accepted", "00"),
    ),
    "bare point": (
        lambda t: outside_strings(t, r"(?<![\d.eE+-])(-?\d+)\.\Z", r"\2"),
        ("invalid-accepted", "0."),
    ),
    "wide digits": (
        lambda t: outside_strings(t, r"(?![0-9])\d", "1"),
        ("invalid-accepted", None),
    ),
    "capital E": (
        refuse(lambda t: "E" in outside_strings(re.sub(STRING, "", t), "$^", "")),
        ("valid-refused", "0E0"),
    ),
    "escaped slash": (
        refuse(lambda t: "\\/" in t.replace("\\\\", "")),
        ("valid-refused", '"\\/"'),
    ),
    "empty object": (
        refuse(lambda t: re.search(r"\{\s*\}", re.sub(STRING, "0", t))),
        ("valid-refused", "{}"),
    ),
    "crash": (crash, ("crashed", "null")),
}


def json_parser(*bugs):
    def parser(text):
        for bug in bugs:
            text = BUGS[bug][0](text)
        return grammar("rfc8259").accepts("JSON-text", text)

    return parser


def fuzz_json(subject, **options):
    return fuzz(grammar("rfc8259"), "JSON-text", subject, **options)


def entries(findings):
    return sorted((finding.kind, finding.input) for finding in findings)


def known_file(folder, *entries):
    path = folder / "known.json"
    known = [{"reason": "accepted", **entry} for entry in entries]
    path.write_text(json.dumps({"version": 1, "known": known}))
    return path


def test_a_correct_parser_passes():
    report = fuzz_json(json_parser())
    assert (report.compared, report.agreed, report.undecided) == (1000, 1000, 0)
    assert report and report.ok and not report.findings and not report.notes


@pytest.mark.parametrize("bug", BUGS)
@pytest.mark.parametrize("seed", [0, 1])
def test_one_bug_is_one_small_finding(bug, seed):
    report = fuzz_json(json_parser(bug), seed=seed, count=3000)
    kind, smallest = BUGS[bug][1]
    [finding] = report.findings
    assert finding.kind == kind
    assert finding.input == smallest if smallest else len(finding.input) == 1
    assert finding.count == report.compared - report.agreed
    assert not report


def test_several_bugs_are_told_apart():
    bugs = "leading zero", "capital E", "escaped slash", "empty object", "crash"
    report = fuzz_json(json_parser(*bugs), count=2000)
    assert entries(report.findings) == sorted(BUGS[bug][1] for bug in bugs)


@pytest.mark.parametrize(
    "old, new",
    [
        *permutations(["capital E", "escaped slash", "empty object"], 2),
        *permutations(["leading zero", "bare point"], 2),
    ],
)
def test_a_known_bug_passes_and_hides_no_new_one(tmp_path, old, new):
    kind, text = BUGS[old][1]
    known = known_file(tmp_path, {"kind": kind, "input": text})
    report = fuzz_json(json_parser(old), known=known, seed=7)
    assert report.ok
    assert [(f.input, f.reason) for f in report.known] == [(text, "accepted")]
    report = fuzz_json(json_parser(old, new), known=known, seed=7, count=2000)
    assert entries(report.findings) == [BUGS[new][1]]


def test_a_new_bug_does_not_shrink_into_a_smaller_known_one(tmp_path):
    def parser(text):
        return text.lstrip()[:1] in ("[", "{") and json_parser("capital E")(text)

    def same_cause(text):
        try:
            return parser(text)
        except ValueError:
            return False

    scalars = {"kind": "valid-refused", "pattern": r"^[^\[{]"}
    report = fuzz_json(same_cause, known=known_file(tmp_path, scalars))
    assert ("valid-refused", "[0E0]") in entries(report.findings)
    assert all("E" in finding.input for finding in report.findings)


def test_the_usual_slips_of_a_regex():
    pattern = re.compile(r"\d{4}-\d\d-\d\d$")
    report = fuzz(grammar("rfc3339"), "full-date", lambda t: bool(pattern.match(t)))
    wide, newline = sorted((f.input for f in report.findings), key=len)
    assert newline == "0000-00-00\n"
    assert len(wide) == 10 and wide.count("0") == 7 and not wide.isascii()


@pytest.mark.parametrize("answer", [True, False])
def test_a_subject_with_one_answer_is_one_finding(answer):
    report = fuzz_json(lambda text: answer)
    assert [f.input for f in report.findings] == ["" if answer else "0"]
    assert "does it get the input?" in report.notes[0]


def test_a_length_limit_is_one_finding():
    report = fuzz_json(lambda t: len(t) < 30 and json_parser()(t), count=200)
    assert [len(finding.input) for finding in report.findings] == [30]


def test_a_large_corpus_file_shrinks(tmp_path):
    rows = [{"id": n, "tags": ["a", "b"], "size": n / 4} for n in range(400)]
    text = json.dumps({"rows": rows})
    (tmp_path / "a.json").write_text(text.replace("77.25", "77E25"))
    (tmp_path / "b.json").write_text(text.replace('"b"], "size": 9.5', '"b",], "c": 1'))
    report = fuzz_json(
        json_parser("capital E", "trailing comma"), count=0, corpus=tmp_path
    )
    assert [(f.kind, f.source) for f in report.findings] == [
        ("valid-refused", "corpus file a.json"),
        ("invalid-accepted", "corpus file b.json"),
    ]
    assert all(len(finding.input) <= 5 for finding in report.findings)


def test_the_seed_decides_the_result_and_jobs_do_not():
    subject = json_parser("capital E", "crash", "leading zero")
    first = fuzz_json(subject, count=300, seed=3)
    assert first == fuzz_json(subject, count=300, seed=3, jobs=3)
    assert first.findings != fuzz_json(subject, count=300, seed=4).findings


def test_avoided_rules_are_not_generated():
    assert fuzz_json(json_parser("escaped slash"), avoid=["str*"], count=300).ok


@pytest.mark.parametrize("word", ["NaN", "Infinity"])
def test_a_foreign_word_is_one_finding_wherever_it_stands(tmp_path, word):
    for number, text in enumerate(["%s", "[%s]", '{"a": [1, %s], "b": 2}']):
        (tmp_path / f"{number}.json").write_text(text % word)
    report = fuzz_json(lambda text: [json.loads(text)], count=0, corpus=tmp_path)
    assert [(f.input, f.count) for f in report.findings] == [(word, 3)]
    (tmp_path / "0.json").unlink()
    report = fuzz_json(lambda text: [json.loads(text)], count=0, corpus=tmp_path)
    assert [(f.input, f.count) for f in report.findings] == [(word, 2)]
