import subprocess
import sys
from textwrap import dedent, indent

import pytest

import abnfc
from abnfc.documents.grammar_text import read_text
from abnfc.syntax import printer
from abnfc.syntax.parser import parse

TOP = "Request for Comments: 9999\n\n1.  Widgets\n\n"  # the body starts in line 5
PAGE = (
    "\n\nWriter   Standards Track   [Page 3]\n\f\nRFC 9999   Widgets   May 2001\n\n\n"
)


def document(body, margin=3):
    return TOP + indent(dedent(body).lstrip("\n"), " " * margin)


def rules(text, *sections):
    definitions, _ = parse(read_text("d.txt", text, sections))
    return [
        " ".join(printer.rule(d.name, d.branches, d.incremental).split())
        for d in definitions
    ]


def warned(text, *sections):
    return [each.line for each in read_text("d.txt", text, sections).warnings]


def errors(text, **options):
    with pytest.raises(abnfc.GrammarError) as caught:
        abnfc.loads(text, **options)
    return caught.value.diagnostics


GRAMMAR = """\
widget = "w" size
         [ colour ]   ; optional
                      ; since version 2
         finish
       / "none"
size   = 1*(DIGIT /
   "x")
colour =
    <any colour that
     is in stock>
finish
       = "matt"
"""
EXPECTED = [
    'widget = "w" size [colour] finish / "none"',
    'size = 1*(DIGIT / "x")',
    "colour = <any colour that is in stock>",
    'finish = "matt"',
]


@pytest.mark.parametrize("margin", [0, 3, 14])
@pytest.mark.parametrize(
    "page", [PAGE, PAGE.replace("\f", ""), PAGE.replace("\f\n", "\f")]
)
def test_a_page_may_end_after_any_line(margin, page):
    lines = indent(GRAMMAR, " " * margin).splitlines(keepends=True)
    for cut in range(len(lines) + 1):
        text = TOP + "".join([*lines[:cut], page, *lines[cut:]])
        text += "\n   The size of a widget is in inches.\n"
        assert (rules(text), warned(text)) == (EXPECTED, []), cut


def test_a_drafts_page_header_vanishes():
    page = "\nWriter  Expires 1 May 2025  [Page 2]\n\f\nInternet-Draft  W  October 2024\n\n"
    assert rules(f"{TOP}   a = DIGIT\n{page}       ALPHA\n") == ["a = DIGIT ALPHA"]


def test_layout_of_the_document_is_not_a_liberty():
    text = f"{TOP}      a = DIGIT\n{PAGE}          b\n\n   And then:\n\n   b = ALPHA\n"
    assert abnfc.loads(text, strict=True).accepts("a", "1x")


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_and_byte_order_mark(ending):
    text = "\ufeff" + (document(GRAMMAR) + PAGE).replace("\n", ending)
    assert rules(text) == EXPECTED


@pytest.mark.parametrize(
    "body, expected",
    [
        ('a = "x"\n\n  / "y"', ['a = "x" / "y"']),
        ('a = "x"\n\n    ; why\n\n    CRLF', ['a = "x" CRLF']),
        ("a = *(\n    ;\n\n    DIGIT\n\n    )", ["a = *(DIGIT)"]),
        ('a = "x" /\n"y"', ['a = "x" / "y"']),
        ('a = "x"\n\n    imported', ['a = "x" imported']),
        ("a = DIGIT\n\n    Figure 1: a", ["a = DIGIT"]),
        ("a = DIGIT\n\n              Widget Syntax", ["a = DIGIT"]),
        ("a = DIGIT\n\n    Note that the value is small.", ["a = DIGIT"]),
        ("a = DIGIT\nThe value is small.", ["a = DIGIT"]),
        ('<CODE BEGINS> file "w"\na = DIGIT\n<CODE ENDS>', ["a = DIGIT"]),
        ("Syntax:\n   a=1*DIGIT", ["a = 1*DIGIT"]),
        ("Expiry = HTTP-date", ["Expiry = HTTP-date"]),
        ("Its ABNF is:\n\nLabel = token", ["Label = token"]),
        ('Any algorithm may do:\n\nalg = "a" / "b"', ['alg = "a" / "b"']),
        ("digest = LDQUOT *LHEX RDQUOT", ["digest = LDQUOT *LHEX RDQUOT"]),
        ("For example, Date is one.\n\nname = a-token", ["name = a-token"]),
        ("a = b;\nb = DIGIT;", ["a = b", "b = DIGIT"]),
        ("method =/ other", ["method =/ other"]),
        ("uri = <Defined in RFC 3986>", ["uri = <Defined in RFC 3986>"]),
        ("a = 2b\n\nSo it is.\n\nb = c\nc = %x30", ["a = 2b", "b = c", "c = %x30"]),
    ],
)
def test_layouts(body, expected):
    assert (rules(document(body)), warned(document(body))) == (expected, [])


@pytest.mark.parametrize(
    "other, warns",
    [
        ("a = b", True),
        ("n = 2*k", True),
        ("area = size * size", True),
        ("mean = total / count", True),
        ("window = min(window, limit)", True),
        ("M = More Fragments", True),
        ("size = 12", True),
        ("size = $1", True),
        ('For example:\n\nsize = "large"', True),
        ('Type = 5\nValue = "1"', True),
        ("o  item = 1*DIGIT", True),
        ("wid.get = size", True),
        ('colour ::= "red" | "blue"', True),
        ('size = Hash(widget ":" size)', True),
        ("next_size = size;", True),
        ("size = Widget size", True),
        ('Transport: a;\n   size="1"/"2";', True),
        ("q=0.5", False),
        ("v=0\ns=Session\nt=0 0", False),
        ('Widget: a,\n   size="12"', False),
        ("Widget ::= SEQUENCE { size OCTET STRING }", False),
        ("if (a == b) return;", False),
    ],
)
def test_what_is_not_a_rule(other, warns):
    text = document(f'widget = "w" size\nsize = 1*DIGIT\n\nSo it goes.\n\n{other}')
    assert rules(text) == ['widget = "w" size', "size = 1*DIGIT"]
    assert bool(warned(text)) == warns


@pytest.mark.parametrize("gap", ["", "\n", PAGE])
@pytest.mark.parametrize("last", ['/ "y', '"y" , DIGIT', '| "y"', "%x4G", "DIGIT )"])
def test_a_typo_in_a_last_line_is_an_error_there(gap, last):
    text = f'{TOP}   a = "x"\n{gap}       {last}\n'
    assert [each.line for each in errors(text)] == [text.count("\n")]


@pytest.mark.parametrize(
    "body",
    [
        "a = b\nb = ( DIGIT",
        'a = DIGIT b\n\nAnd so it is.\n\nb = "x',
        'a = DIGIT\nb "x" / "y"',
        "a = DIGIT\nb = \u201cx\u201d",
    ],
)
def test_a_broken_rule_is_an_error(body):
    assert errors(document(body))[-1].line == 5 + body.count("\n")


def test_a_type_of_asn1_does_not_define_a_name_that_a_rule_uses():
    text = document('a = "(" Label ")"\n\nSo it is.\n\nLabel ::= OCTET STRING')
    assert rules(text) == ['a = "(" Label ")"']


def test_a_conflict_within_a_section_names_the_cures():
    [error] = errors(document("a = DIGIT\na = ALPHA"))
    assert "section 1 with --section" in error.message and "--override" in error.message


def test_a_doubtful_last_line_is_named():
    text = document('long-name = "x"\n\n  other')
    assert (rules(text), warned(text)) == (['long-name = "x"'], [7])


def test_a_comment_that_wraps_without_its_semicolon():
    text = document("a = DIGIT ; as specified\n    by Widgets/1.1")
    assert (rules(text), warned(text)) == (["a = DIGIT"], [6])


SECTIONS = """\
Table of Contents

3.  Parts . . . . . . . . . . . . 4

3.  Parts

   three = DIGIT

   1.  A list is not a section.

   still = DIGIT

3.1 Small parts

   one = DIGIT

   3.2. Indented

   two = DIGIT

30.  Many

   thirty = DIGIT
   x = 1 + 2

31.  Empty

Appendix A.  More

   a = DIGIT

A.1.  Most

   most = DIGIT
"""


@pytest.mark.parametrize(
    "sections, names",
    [
        (["3"], "three still one two"),
        (["3.2."], "two"),
        (["Section 3.1", "30"], "one thirty"),
        (["3", "3.1"], "three still one two"),
        (["a"], "a most"),
        (["Appendix A.1"], "most"),
    ],
)
def test_sections(sections, names):
    assert [rule.split()[0] for rule in rules(SECTIONS, *sections)] == names.split()


def test_warnings_are_for_the_chosen_sections():
    assert (warned(SECTIONS, "3"), warned(SECTIONS, "30")) == ([], [24])


@pytest.mark.parametrize(
    "section, message", [("9", "there is no section 9"), ("31", "31 has no rules")]
)
def test_a_section_without_rules(section, message):
    [found] = errors(TOP + SECTIONS, sections=["3", section])
    assert message in found.message
    assert found.message.endswith("rules are 3, 3.1, 3.2, 30, A, A.1")


def test_a_conflict_names_both_sections():
    text = f'{TOP}   a = "x"\n\nAppendix B.  All\n\n   a = "y"\n'
    [found] = errors(text)
    assert "sections 1 and B; choose with --section" in found.message
    assert abnfc.loads(text, sections="B").accepts("a", "y")


def test_a_document_without_rules_shows_what_was_left_out():
    [found] = errors(document("a = b"))
    assert "no ABNF rules" in found.message and ":5:4: note: left out" in str(found)


@pytest.mark.parametrize(
    "text",
    [
        "a = b\nb = c\n",
        "; RFC 9999 [Page 3]\n; It is the grammar of a widget.\n   a = ( b\n",
        'a = b\n\nthis is a comment with no mark.\n\nb = "x"\n',
        'a "x"\n',
    ],
)
def test_a_text_file_with_only_a_grammar(text):
    assert read_text("g.txt", text) == read_text("g.abnf", text)._replace(file="g.txt")


def test_an_excerpt_is_a_document_only_in_a_text_file():
    text = "A size is written as follows.\n\n   size = 1*DIGIT\n"
    assert rules(text) == ["size = 1*DIGIT"]
    assert errors(text)[0].line == 1


def test_a_plain_grammar_imports_no_document_reader():
    program = (
        "import sys, abnfc.documents.grammar_text as r; r.read_text('<grammar>', 'a = b');"
        "print([m for m in sys.modules if '.plain' in m or 'mark' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
