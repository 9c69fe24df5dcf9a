"""Patches: how they change an RFC's rules, and how they are made known."""

import pytest

import abnfc
from abnfc._resources import folder as resource_folder
from abnfc.link import Options, check_files, patches

BODY = """
    list  = item *("," item
    item  = "a"
    item  = "b"
    sign  = "+"
    sign  =/ "-"
    count = count2 + 1
"""
PATCH = """\
; Section 1 leaves out a bracket.
list = item *("," item)

; Section 1 defines it twice,
; and means both.
item = "a" / "b" / other
other = sign <same sign>

; Section 1 names it in its text.
sign =/ "~"

; Section 1 has a line of pseudocode.
; Drops: count
"""


@pytest.fixture
def patched(publish, bundle):
    publish(9901, BODY)
    bundle("patches/rfc9901.abnf", PATCH)


def test_a_patch_replaces_adds_and_drops(patched):
    checked = check_files(["rfc9901"], Options())
    assert list(checked.grammar.rules) == ["list", "item", "sign", "other"]
    assert checked.grammar.rules["sign"].text == 'sign = "+" / "-" / "~"'
    assert not checked.warnings_with([])
    reasons = {each.subject: each.reason for each in checked.origins}
    assert reasons["item"] == "Section 1 defines it twice, and means both."


def test_patches_can_be_switched_off(patched):
    with patches.switched_off(), pytest.raises(abnfc.GrammarError):
        check_files(["rfc9901"], Options())


def test_a_patch_applies_to_an_rfc_that_is_borrowed_from(patched, publish, verdicts):
    publish(9902, 'sign is defined in [RFC9901].\n\n  n = sign "1"', cites=[9901])
    assert verdicts("rfc9902", "n", "~1", "*1") == "yn"
    assert len(check_files(["rfc9902"], Options()).patches) == 1


def test_a_patch_takes_a_name_from_an_uncited_rfc(publish, bundle, verdicts):
    publish(9901, 'n = word "1"')
    publish(9902, 'word = "x"')
    bundle("patches/rfc9901.abnf", "; Section 1.\nword = <word, see RFC 9902>\n")
    assert verdicts("rfc9901", "n", "x1", "y1") == "yn"


def test_a_patch_supplies_the_only_rule(publish, bundle, verdicts):
    publish(9901, "The syntax is a single x.")
    bundle("patches/rfc9901.abnf", '; Section 1.\nword = "x"\n')
    assert verdicts("rfc9901", "word", "x", "y") == "yn"


def test_a_rule_that_a_patch_adds_is_borrowed_only_if_its_rfc_is_cited_for_it(
    publish, bundle, verdicts
):
    publish(9901, "A label is made of the letters a and b.")
    bundle("patches/rfc9901.abnf", '; Section 1.\nlabel = 1*("a" / "b")\n')
    publish(9902, 'pair = label "="', cites=[9901])
    publish(9903, 'pair = label "=" ; label is defined in [RFC9901]', cites=[9901])
    assert verdicts("rfc9902", "pair", "ab=", "a1=") == "??"
    assert verdicts("rfc9903", "pair", "ab=", "a1=") == "yn"


def test_origins_shows_the_rfcs_line_for_a_name_that_a_patch_uses(publish, bundle, run):
    publish(9901, 'word is defined in [RFC9902].\n\n  n = word "1"', cites=[9902])
    publish(9902, 'word = "x"')
    bundle("patches/rfc9901.abnf", '; Section 1.\nn = word "2"\n')
    assert "word = rfc9902.word  (rfc9901.txt:" in run("origins", "rfc9901").stdout


def test_an_erratum_that_is_asked_for_wins(publish, bundle, report, verdicts):
    publish(9901, 'word = "x" "1"')
    bundle("patches/rfc9901.abnf", '; Section 1.\nword = "y"\n')
    report(7, 9901, 'word = "x" "1"', 'word = "z"')
    assert verdicts("rfc9901", "word", "y", "z") == "yn"
    assert verdicts("rfc9901 --errata 7", "word", "y", "z") == "ny"


def test_the_header_of_a_module_names_the_patch(publish, bundle, run, tmp_path):
    publish(9901, 'word = "x" "1"')
    bundle("patches/rfc9901.abnf", '; Section 1.\nword = "y"\n')
    assert run("build", "rfc9901", "--parts", "match", "-o", "m.py").exit_code == 0
    assert "patches/rfc9901.abnf" in (tmp_path / "m.py").read_text()


def test_every_change_in_a_bundled_patch_has_a_reason():
    for path in resource_folder("grammars").glob("patches/*.abnf"):
        patch = patches.read(path)
        changes = [*patch.definitions, *patch.drops]
        assert changes, path
        assert all(patch.reasons[each.span.line] for each in changes), path
