"""A pinned or formatted grammar means what the original does."""

import pytest

from abnfc.grammar.model import Unknown
from abnfc.grammar.shapes import shape
from abnfc.link import Options, check_files, check_text

CONSTRAINED = """\
all   = size <hex size octets of 1*OCTET> name <same name in any case> part lines
size  = 1*HEXDIG
name  = <1*ALPHA except "if" / "in">
part  = <*(VCHAR / "  ") up to close> close
close = "</" <same name> ">"
lines = <1*name ignoring CRLF WSP>
"""


def shapes(grammar):
    return {key: shape(rule.body) for key, rule in grammar.rules.items()}


@pytest.mark.parametrize(
    "command", [("extract", "--start", "all"), ("extract",), ("fmt",)]
)
def test_constraints_survive(run, command):
    result = run(*command, "-", input=CONSTRAINED)
    assert result.exit_code == 0, result.stderr
    before, after = (check_text(t, Options()) for t in (CONSTRAINED, result.stdout))
    assert shapes(after.grammar) == shapes(before.grammar)


def test_prose_with_angle_brackets_is_pinned_so_that_it_loads(run, publish):
    publish(9901, 'line = 1*text CRLF\ntext = <some text without <"> or ">" or <foo>>')
    pinned = check_text(run("extract", "rfc9901").stdout, Options())
    label = "<some text without DQUOTE or %x3E or (foo)>"
    assert pinned.grammar.rules["text"].body == Unknown(label)


def test_an_unknown_is_not_pinned_as_a_constraint(run, publish):
    publish(9901, 'text = word <same word>\nword = "w"')
    assert "Unknown" in repr(check_files(["rfc9901"], Options()).grammar)
    assert "<unknown: same word>" in run("extract", "rfc9901").stdout


def test_compare_refuses_only_the_constraints_that_it_reaches(run, tmp_path):
    (tmp_path / "old").write_text(CONSTRAINED)
    (tmp_path / "new").write_text(CONSTRAINED.replace(' / "in"', ""))
    whole = run("compare", "old", "new")
    assert whole.exit_code == 2 and "<hex size octets of 1*OCTET>" in whole.stderr
    one = run("compare", "old", "new", "--rule", "name")
    assert one.exit_code == 1 and '"in"' in one.stdout.lower()
