"""What a run reports: with semantics, with fields, and by the user's policy."""

import json
import re
from datetime import date
from functools import cache

import pytest

import abnfc
from abnfc.testing import FuzzError, fuzz

ADDRESS = """
address = "tcp:" [user "@"] host [":" port]
user    = 1*%x61-7A
host    = 1*%x61-7A / "[" 1*DIGIT "]"
port    = 1*DIGIT
"""
PARTS = r"(?i:tcp):(?:(?P<user>[a-z]+)@)?(?P<host>[a-z]+|\[\d+\])(?::(?P<port>\d+))?"
STAMP = r"(\d{4}-\d\d-\d\d)T([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?"
STAMP += r"(Z|[+-]([01]\d|2[0-3]):[0-5]\d)"

timestamps = cache(lambda: abnfc.load("rfc3339"))
addresses = cache(lambda: abnfc.loads(ADDRESS))


def parts(text, pattern=PARTS):
    found = re.fullmatch(pattern, text, re.ASCII | re.DOTALL)
    return found.groupdict() if found else False


def fuzz_addresses(subject, count=300, **options):
    return fuzz(addresses(), "address", subject, count=count, **options)


def entries(findings):
    return sorted((finding.kind, finding.input) for finding in findings)


def known_file(folder, **entry):
    path = folder / "known.json"
    path.write_text(json.dumps({"version": 1, "known": [{"reason": "r", **entry}]}))
    return path


def timestamp_with_a_dollar(text):
    found = re.match(STAMP + "$", text, re.ASCII)
    return bool(found and date.fromisoformat(found[1]))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("semantics", ["rfc3339", None])
def test_a_trailing_newline_is_found_though_little_is_accepted(semantics, seed):
    options = {"semantics": semantics, "seed": seed, "only": "invalid-accepted"}
    report = fuzz(
        timestamps(), "date-time", timestamp_with_a_dollar, count=200, **options
    )
    [finding] = report.findings
    assert finding.input.endswith("Z\n")


def test_a_text_that_fails_only_a_check_is_a_finding():
    def every_month_has_31_days(text):
        return bool(re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])", text))  # fmt: skip

    subject = every_month_has_31_days
    [finding] = fuzz(timestamps(), "full-date", subject, semantics="rfc3339").findings
    assert (finding.kind, finding.valid) == ("invalid-accepted", False)
    assert re.fullmatch("0001-(02-(29|30|31)|(04|06|09|11)-31)", finding.input)
    assert "fails the check of full-date" in finding.explanation


@pytest.mark.parametrize("keyword", ["overrides", "semantics"])
def test_shrinking_keeps_to_the_values(keyword):
    values = {"host": ["example", "localhost"], "port": ["8080", "443"]}
    given = values if keyword == "overrides" else {"VALUES": values}
    report = fuzz_addresses(lambda t: t.count(":") < 2 and parts(t), **{keyword: given})
    assert entries(report.findings) == [("valid-refused", "tcp:example:443")]


def test_shrinking_keeps_to_the_checks():
    checks = {"port": lambda node: int(node.text) >= 100}
    report = fuzz_addresses(
        lambda t: t.count(":") < 2 and parts(t), semantics={"CHECKS": checks}
    )
    [finding] = report.findings
    assert re.fullmatch("tcp:a:[1-9][0-9][0-9]", finding.input)


def test_what_might_pass_by_another_tree_is_no_finding():
    module = abnfc.loads("pair = left right\nleft = 1*DIGIT\nright = 1*DIGIT\n")
    semantics = {"CHECKS": {"left": lambda node: len(node.text) == 1}}
    subject = lambda text: bool(re.fullmatch("[0-9]{2,}", text))  # noqa: E731
    assert fuzz(module, "pair", subject, count=100, semantics=semantics).ok


def test_what_is_tolerated_may_be_taken_or_refused():
    semantics = {"TOLERATED": {"address": lambda text: text.strip(" ")}}
    for subject in parts, lambda text: parts(text.strip(" ")):
        report = fuzz_addresses(subject, semantics=semantics)
        assert report.ok and report.undecided
        assert "the standard allows either answer" in report.notes[0]
    report = fuzz_addresses(lambda t: parts(t.strip(" \n")), semantics=semantics)
    assert ("invalid-accepted", "tcp:a\n") in entries(report.findings)
    assert not any(" " in finding.input for finding in report.findings)


FIELDS = {
    "host": lambda result: result["host"],
    "port": (lambda result: result["port"] and int(result["port"]), int),
}


def test_right_fields_pass():
    assert fuzz_addresses(parts, semantics={"FIELDS": FIELDS}).ok


def test_a_lost_field_is_one_finding_whatever_it_held():
    def loses_the_host(text):
        found = parts(text)
        return found and found | ({"host": None} if found["user"] else {})

    [finding] = fuzz_addresses(loses_the_host, semantics={"FIELDS": FIELDS}).findings
    assert (finding.kind, finding.input) == ("wrong-field", "tcp:a@a")
    assert (finding.explanation, finding.detail) == ('host is "a"', "host is absent")


def test_a_field_that_can_never_be_read_is_no_bug_of_the_subject():
    semantics = {"FIELDS": {"host": lambda result: result.host}}
    with pytest.raises(FuzzError, match="AttributeError.*never be compared"):
        fuzz_addresses(parts, count=20, semantics=semantics)


def test_refusing_lower_case_is_one_finding():
    module = abnfc.loads('span = "P" (1*DIGIT "W" / 1*DIGIT "D" ["T" 1*DIGIT "H"])')
    subject = lambda text: text.isupper() and module.accepts("span", text)  # noqa: E731
    assert len(fuzz(module, "span", subject, count=200).findings) == 1
    assert fuzz(module, "span", subject, count=200, preserve_case=True).ok


def test_letters_that_only_fold_to_ascii_are_tried():
    module = abnfc.loads('unit = 1*DIGIT "km"')
    subject = lambda text: module.accepts("unit", text.lower())  # noqa: E731
    [finding] = fuzz(module, "unit", subject, count=200).findings
    assert finding.input.lower() == "0km" and "\u212a" in finding.input


def any_user(text):
    return parts(text, PARTS.replace("<user>[a-z]+", "<user>[^@]+"))


def test_a_rule_that_is_not_checked_is_one_finding():
    [finding] = fuzz_addresses(any_user).findings
    assert finding.count > 5 and re.fullmatch("(?s)tcp:.@a", finding.input)


def test_a_known_rule_hides_nothing_outside_it(tmp_path):
    known = known_file(tmp_path, kind="invalid-accepted", within="user")
    report = fuzz_addresses(any_user, known=known)
    assert report.ok and len(report.known) == 1
    report = fuzz_addresses(lambda t: any_user(t.removesuffix("\n")), known=known)
    assert entries(report.findings) == [("invalid-accepted", "tcp:a\n")]


def test_a_known_rule_in_valid_texts(tmp_path):
    def no_brackets(text):
        return "[" not in text and parts(text)

    known = known_file(tmp_path, kind="valid-refused", within="host")
    assert fuzz_addresses(no_brackets, known=known).ok
    report = fuzz_addresses(lambda t: "@" not in t and no_brackets(t), known=known)
    assert entries(report.findings) == [("valid-refused", "tcp:a@a")]


def test_a_known_rule_must_exist(tmp_path):
    known = known_file(tmp_path, kind="crashed", within="hots")
    with pytest.raises(FuzzError, match='entry 1: .* no rule named "hots"'):
        fuzz_addresses(parts, known=known)


def test_only_some_kinds():
    def subject(text):
        return "[" not in text and any_user(text)

    report = fuzz_addresses(subject, only="valid-refused", preserve_case=True)
    assert entries(report.findings) == [("valid-refused", "tcp:[0]")]
    assert "of other kinds are not reported" in report.notes[0]
    with pytest.raises(FuzzError, match="the kinds of finding are"):
        fuzz_addresses(subject, only="refused")


def test_a_subject_that_accepts_nothing_never_passes(tmp_path):
    known = known_file(tmp_path, kind="valid-refused", pattern="")
    for options in {"known": known}, {"only": "crashed"}:
        with pytest.raises(FuzzError, match="the subject accepted nothing"):
            fuzz_addresses(lambda text: False, count=60, **options)


def test_near_misses_start_from_what_the_subject_takes():
    def only_without_a_port(text):
        return text.count(":") == 1 and text.startswith("TCP") and any_user(text)

    report = fuzz_addresses(only_without_a_port, only="invalid-accepted")
    assert [f.input[:4] + f.input[5:] for f in report.findings] == ["TCP:@a"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "old, new, shrunk", [("(?::(", "(?::?(", "tcp:a0"), (r"\[\d+", r"\[\d*", "tcp:[]")]
)
def test_a_part_that_is_taken_for_optional_is_found_in_few_inputs(
    old, new, shrunk, seed
):
    subject = lambda text: parts(text, PARTS.replace(old, new))  # noqa: E731
    report = fuzz_addresses(subject, count=200, seed=seed, preserve_case=True)
    assert ("invalid-accepted", shrunk) in entries(report.findings)


def test_a_subject_that_takes_only_the_shortest_forms_gets_them():
    module = abnfc.loads(
        'r = "a" *20("," / ";") *20("b" / "c") *20DIGIT *20SP *20"."\n'
    )
    report = fuzz(module, "r", lambda text: text.strip() == "a", count=60, spread=20)
    assert ("invalid-accepted", " a") in entries(report.findings)


def test_signs_that_pass_in_one_place_are_one_finding():
    def subject(text):
        return parts(text, PARTS.replace(r"<port>\d+", r"<port>[\d.+*,;=-]+"))

    assert len(fuzz_addresses(subject, count=600).findings) == 1


def test_a_text_that_is_taken_unfinished_hides_no_fault_in_its_rest():
    def subject(text):
        return bool(re.fullmatch(r"[Pp](\d+[Dd])?", text))

    report = fuzz(abnfc.loads('r = "P" 1*DIGIT "D"\n'), "r", subject, count=200)
    inputs = [finding.input for finding in report.findings]
    assert len(inputs) == 2 and sorted(map(str.isascii, inputs)) == [False, True]
