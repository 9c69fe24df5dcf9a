import pytest

DOCUMENT = """\
1.  Widgets

      ; The whole thing
      widget = size   ; in inches

Writer                   Standards Track                    [Page 1]
\f
RFC 9999                     Widgets                        May 2001

             / "none"
      size   = "s" /
      "l"

   The area is then:

      area = size * size

Appendix A.  Collected ABNF

   widget = "none" / size
   size = "s" / "l" ; small or large
"""


@pytest.fixture
def extract(run, tmp_path):
    def invoke(text, *flags, name="d.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return run("extract", name, *flags)

    return invoke


def test_it_keeps_layout_and_comments_and_gives_each_rule_once(extract):
    result = extract(DOCUMENT)
    assert result.exit_code == 0
    assert result.stdout == (
        "; Section 1\n\n"
        "; The whole thing\n"
        "widget = size   ; in inches\n"
        '       / "none"\n'
        'size   = "s" /\n'
        ' "l"\n\n'
        "; Appendix A\n\n"
        '; size = "s" / "l" ; small or large\n'
    )
    assert result.stderr.startswith("d.txt:16:7: warning: left out")


def test_its_output_is_standard_abnf(extract, run, tmp_path):
    (tmp_path / "g.abnf").write_text(extract(DOCUMENT).stdout)
    assert run("check", "g.abnf", "--strict").exit_code == 0


def test_a_section(extract):
    result = extract(DOCUMENT, "--section", "A")
    assert result.stdout.startswith('; Appendix A\n\nwidget = "none" / size\n')
    assert result.stderr == ""


def test_faulty_rules_are_printed_with_warnings(extract):
    result = extract('```abnf\na = "x"\na = "y"\nb = ( a\n```\n', name="d.md")
    assert (result.exit_code, result.stdout) == (0, 'a = "x"\na = "y"\nb = ( a\n')
    assert "d.md:3:1: warning: rule a has two different" in result.stderr
    assert "d.md:4:5: warning: this '(' has no closing" in result.stderr


def test_rules_that_share_a_line_of_xml(extract):
    text = '<rfc><artwork type="abnf">a = b&#10;b = "x"</artwork></rfc>'
    assert extract(text, name="d.xml").stdout == 'a = b\nb = "x"\n'


@pytest.mark.parametrize(
    "text, flags, message",
    [
        (DOCUMENT, ["--section", "2"], "the sections with rules are 1, A"),
        ("1.  Widgets\n\n   There are none.\n", [], "no ABNF rules"),
        ("a = b\n", ["--section", "1"], "--section needs a document"),
        ("", [], "has no rules"),
    ],
)
def test_nothing_to_print(extract, text, flags, message):
    result = extract(text, *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
