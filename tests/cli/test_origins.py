"""`origins` and `build` point out what the ABNF alone does not say."""

from pathlib import Path

GRAMMAR = """\
record = name *(";" field)
    ; the fields may come in any order
name = 1*ALPHA ; any word, except "end"
field = 1*DIGIT ; a decimal number, which is not case-sensitive
spare = "x" ; MUST NOT be sent
"""


def test_origins_lists_the_comments_that_narrow_or_widen_a_rule(run):
    Path("g.abnf").write_text(GRAMMAR)
    assert run("origins", "g.abnf", "--start", "record").stdout.splitlines()[:4] == [
        "Comments that may narrow or widen a rule:",
        "  record  (g.abnf:2: the fields may come in any order)",
        '  name  (g.abnf:3: any word, except "end")',
        "The grammar borrows no name and has no unknown.",
    ]


def test_build_names_those_rules(run):
    Path("g.abnf").write_text(GRAMMAR)
    output = run("build", "g.abnf", "-o", "g.py", "--parts", "match").output
    assert "a comment may narrow or widen record, name, spare" in output


def test_origins_lists_a_patch_apart_from_the_errata(run, publish):
    publish(8288, 'reg-rel-type = 1*LOALPHA ";"')
    output = run("origins", "rfc8288").stdout
    assert "Patches that are applied:\n  patches/rfc8288.abnf\n" in output
    assert "erratum 5319" in output and "Errata that are applied" not in output
