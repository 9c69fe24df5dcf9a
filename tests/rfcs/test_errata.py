"""`--errata`, and the note of those that would change a grammar."""

import pytest

RULES = """
    line  = key "=" value *( ";" key "=" value ) CRLF
    key   = 1*ALPHA
    value = 1*DIGIT
    """


@pytest.fixture(autouse=True)
def rfc(publish):
    publish(101, RULES)


def rules(run, *flags):
    result = run("extract", "rfc101", *flags)
    assert result.exit_code == 0, result.output
    return " ".join([*result.stdout.split(), "$"])


CORRECTIONS = {
    "whole rule": ("value = 1*DIGIT", "value = 1*HEXDIG", "value = 1*HEXDIG"),
    "among sentences": (
        "",
        "The rule should read as follows.\r\n\r\n  value = 1*BIT /\r\n    SP\r\n\r\nIt was too wide for this use.",
        "value = 1*BIT / SP",
    ),
    "marked": (
        "| value = 1*DIGIT",
        "| value = 2*DIGIT\n|         ^",
        "value = 2*DIGIT",
    ),
    "wrapped comment": (
        "",
        "value = BIT ; any digit\nexcept the others",
        "value = BIT $",
    ),
    "from a mail": ("", "value =3D 1*BIT", "value = 1*BIT"),
    "part of a rule": ('*( ";" key', '*( "," key', 'value *("," key "=" value) CRLF'),
    "with a new rule": ("", 'value = sign 1*DIGIT\nsign = "-"', 'sign = "-"'),
}


@pytest.mark.parametrize("kind", CORRECTIONS)
def test_an_erratum_is_applied_only_when_asked_for(run, report, kind):
    original, corrected, shown = CORRECTIONS[kind]
    report(7, 101, original, corrected)
    assert shown not in rules(run)
    assert shown in rules(run, "--errata", "7")


@pytest.mark.parametrize(
    "original, corrected, shown",
    [
        ('a = "1"\na =/ "2" SP', 'a = "1" SP\na =/ "2"', '"1" SP / "2" / "3" SP CRLF'),
        ('a = "1"\na =/ "2" SP', "a = 1*BIT", '1*BIT / "3" SP CRLF'),
        ("", 'a =/ "3" WSP CRLF', '"1" / "2" SP / "3" WSP CRLF'),
        ("", "a =/ 1*ALPHA", '"1" / 1*ALPHA / "2" SP / "3" SP CRLF'),
    ],
)
def test_no_other_alternative_is_lost(run, publish, report, original, corrected, shown):
    publish(101, 'a = "1"\na =/ "2" SP\na =/ "3" SP CRLF')
    report(7, 101, original, corrected)
    assert rules(run, "--errata", "7").endswith(f"a = {shown} $")


def test_verified_is_all_that_are_and_no_other(run, report):
    report(7, 101, "", "value = 1*BIT")
    report(10, 101, "", "value = 2*BIT")
    report(11, 101, "", "key = 2ALPHA", status="Reported")
    text = rules(run, "--errata", "verified")
    assert "value = 2*BIT" in text and "key = 1*ALPHA" in text
    assert "key = 2ALPHA" in rules(run, "--errata", "11")


def test_the_note_names_only_what_would_change_a_rule_in_use(run, report):
    report(7, 101, "", "value = 1*BIT")
    report(8, 101, "a typo", "a correction")
    report(9, 101, "", "key = 2ALPHA", status="Rejected")
    assert "would change its rules: 7 (value);" in run("check", "rfc101").output
    assert "errata" not in run("check", "rfc101", "--errata", "7").output
    assert "errata" not in run("origins", "rfc101", "--start", "key").output


def test_it_corrects_a_cited_rfc_and_is_named_as_a_source(run, publish, report):
    publish(102, 'pair = value "," value', cites=[101])
    report(7, 101, "", "value = 1*BIT")
    text = run("extract", "rfc102", "--errata", "7").stdout
    assert "1*BIT" in text and "; erratum 7\n" in text


def test_it_mends_a_syntax_error(run, publish, report):
    publish(101, RULES.replace("1*DIGIT", "5*2DIGIT"))
    report(7, 101, "value = 5*2DIGIT", "value = 2*5DIGIT")
    result = run("rules", "rfc101")
    assert result.exit_code == 2 and "7 (value)" in result.stderr
    assert "2*5DIGIT" in rules(run, "--errata", "7")


@pytest.mark.parametrize(
    "flag, message",
    [
        ("all", "neither an erratum's number nor 'verified'"),
        ("6", "there is no erratum 6"),
        ("8", "it changes no rule of rfc101"),
        ("10", "it changes no rule of rfc101"),
        ("9", "it is for rfc555, which is not used here"),
    ],
)
def test_an_erratum_that_does_nothing_is_an_error(run, report, flag, message):
    report(8, 101, "a typo", "a correction")
    report(10, 101, "", "value = 1*BIT\n\nOr else it is this one.\n\nvalue = 2BIT")
    report(9, 555, "", "value = 1*BIT")
    result = run("rules", "rfc101", "--errata", flag)
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    "content, message", [(None, "--fetch"), ("{", "not the RFC Editor's list")]
)
def test_without_a_usable_list(run, folder, content, message):
    if content:
        (folder / "errata.json").write_text(content)
    assert run("check", "rfc101").exit_code == 0
    result = run("rules", "rfc101", "--errata", "verified")
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    "corrected, is_dropped",
    [("line = pair CRLF\npair = key value", True), ("line = key value CRLF", False)],
)
def test_a_rewritten_passage_drops_the_rules_that_it_leaves_out(
    run, publish, report, corrected, is_dropped
):
    publish(102, "value = 1*BIT")
    publish(101, RULES, cites=[102])
    original = 'line = key "=" value *( ";" key "=" value ) CRLF\nvalue = 1*DIGIT'
    report(7, 101, original, corrected)
    assert ("value = 1*BIT" in rules(run, "--errata", "7")) == is_dropped
