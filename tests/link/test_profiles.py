"""How a profile is found, and how it builds on its bases."""

import pytest

import abnfc
from abnfc.grammar.analysis import reaching_unknowns
from abnfc.link import Options, check_files

BASE = """\
; A base
; Imports: rfc3986
line  = word ":" value
word  = 1*ALPHA
value = vague / host
vague = <whatever> / undefined
host  = <host, see [URI]>
spare = "s"
"""
PROFILE = """\
; A demonstration
; Profile of: 9110 3339
; Based on: base

value = host / short--word "!"
  ; valid: "ab!"
  ; invalid: "abc!"
word =/ "_"
short--word = 2ALPHA
  ; valid: "ab"
"""


@pytest.fixture(autouse=True)
def demo(bundle):
    bundle("profiles/base.abnf", BASE)
    bundle("profiles/demo.abnf", PROFILE.replace("host /", '"@" host /'))


def test_a_profile_replaces_and_extends_the_rules_that_its_base_uses():
    module = abnfc.load("demo")
    assert module.accepts("line", "_:@a.example")
    assert module.accepts("spare", "s")
    assert not module.accepts("line", "a:b")


def test_a_variant_answers_to_the_name_of_its_rule():
    module = abnfc.load("demo")
    assert [n.text for n in module.parse("line", "x:ab!").find_all("word")] == [
        "x",
        "ab",
    ]
    assert module.accepts("word", "abc")


def test_rules_that_are_no_longer_used_bring_no_unknowns_or_warnings(run):
    assert not reaching_unknowns(check_files(["demo"], Options()).grammar)
    assert run("check", "demo", "--fail-on-warning").exit_code == 0


def test_the_examples_of_a_profile_are_run(run):
    assert run("test", "demo").stdout == "3 passed, 0 failed\n"


def test_a_file_goes_first_and_a_folder_does_not(run, tmp_path):
    (tmp_path / "demo").mkdir()
    assert run("match", "demo", "--rule", "spare", "--input", "s").exit_code == 0
    (tmp_path / "demo").rmdir()
    (tmp_path / "demo").write_text('spare = "t"\n')
    assert run("match", "demo", "--rule", "spare", "--input", "s").exit_code == 1


def test_a_profile_can_be_imported_and_overridden(verdicts, tmp_path):
    (tmp_path / "g.abnf").write_text('g = "<" line\n')
    assert verdicts("g.abnf --import demo", "g", "<_:ab!", "<a:b") == "yn"
    (tmp_path / "o.abnf").write_text('word = "1"\n')
    assert verdicts("demo --override o.abnf", "line", "1:ab!", "a:ab!") == "yn"


def test_bases_are_one_namespace(bundle, verdicts):
    bundle("profiles/web.abnf", '; Web\n; Based on: rfc9112 rfc9110\ntchar = "x"\n')
    assert verdicts("web", "request-line", "x / HTTP/1.1", "y / HTTP/1.1") == "yn"


def test_the_profile_of_an_rfc_is_pointed_out(run):
    assert "demo" in run("list").stdout
    assert "profile demo" in run("check", "rfc3339").stderr
    match = "match", "rfc3339", "--rule", "time-hour", "--input"
    assert "profile demo" in run(*match, "x").stderr
    assert not run(*match, "12").stderr
    assert not run("check", "rfc3986").stderr
