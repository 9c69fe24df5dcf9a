import pytest

import abnfc
from abnfc.documents import pages
from abnfc.documents.grammar_text import read_text
from abnfc.documents.plain import rule_candidates, rule_detection
from abnfc.documents.plain.candidate_facts import gathered
from abnfc.syntax.source import Dialect
from tests.documents.test_plain_text import TOP, document, errors, rules, warned

SIZE = "size = 1*DIGIT"


@pytest.mark.parametrize("test", rule_detection.TESTS, ids=lambda test: test.name)
def test_each_test_decides_its_own_example(test):
    lines = pages.lines(f"{TOP}{SIZE}\n\nSo it goes.\n\n{test.example}")
    known = rule_candidates.defined(lines)
    items = rule_candidates.scan("d.txt", lines, known)
    found = [each for each in items if isinstance(each, rule_candidates.Candidate)]
    evidence = (gathered(found, known, dialect)[found[-1]] for dialect in Dialect)
    assert test in map(rule_detection.deciding_test, evidence)


@pytest.mark.parametrize(
    "other",
    [
        "The columns are:\n\nBPP = bits-per-pixel\nTC = true-color-flag",
        "if (big)\n   MaxSize = Min(2 * max-size, 16)\nelse\n   MaxSize = max-size",
        "iso = International Standard\n\nts = Technical Specification",
        'point = {\n  x: uint\n}\n\nThe kinds are:\n\nkind = "a" / "b"',
        'entry = element entry { kind }\n\nkind = "a" | "b"',
        'tagged = #6.601(point)\nkind = "a" / "b"',
        'points = [+ point]\nkind = "a" / "b"',
        'For example:  X.400 -> mail\n\nADMD = "BT"',
        "q=  A list of query methods, with a size of\n    1*DIGIT.",
    ],
)
def test_what_only_looks_like_rules(other):
    text = document(f"{SIZE}\n\nSo it goes.\n\n{other}")
    assert rules(text) == [SIZE] and warned(text)


def test_settings_in_an_example_are_no_rules_even_if_a_rule_uses_their_name():
    listing = "[admin]\n    password = sekret\n    limit = size"
    text = document(f'login = "x" password\n{SIZE}\n\nFor example:\n\n{listing}')
    assert rules(text) == ['login = "x" password', SIZE]


def test_abnf_beside_a_schema_is_kept():
    text = document('p = { x: uint }\n\nIts ABNF is:\n\nkind = "a" / "b"')
    assert rules(text) == ['kind = "a" / "b"']


def test_what_is_announced_as_cddl_is_left_out_under_follow():
    body = f'{SIZE}\n\nIn CDDL, that is:\n\nkind = "a" / "b"'
    assert len(read_text("d.txt", document(body), (), True).blocks) == 1


def test_a_line_with_escaped_quotes_goes_on_after_a_break():
    body = 'a = 1*DIGIT \\"{\\"\n\n    \\"}\\" [gap] [gap] \\";\\"'
    module = abnfc.loads(document(body), follow=True, allow_undefined=True)
    assert module.accepts("a", "1{};") and not module.accepts("a", "1{")


def test_an_end_tag_is_no_prose_value():
    assert rules(document(f"<sourcecode>\n   {SIZE}\n</sourcecode>")) == [SIZE]


def test_a_rule_with_bars_goes_on_after_a_blank_line():
    body = "a = 1*DIGIT | b |\n\n      c | d"
    assert (
        "c | d" in read_text("d.txt", document(body), (), True).blocks[0].lines[-1][1]
    )


EXAMPLES = f"""{TOP}   {SIZE}

2.  Small Sizes

   For example:

   size = %x31

3.  More

   count = %x32
"""


def test_an_example_yields_to_the_rule_that_is_meant():
    assert (rules(EXAMPLES), warned(EXAMPLES)) == ([SIZE, "count = %x32"], [11])
    assert (rules(EXAMPLES, "2"), warned(EXAMPLES, "2")) == (["size = %x31"], [])


def test_a_sentence_about_an_example_makes_no_rule_one():
    body = f"For example, this field is small.\n\n{SIZE}\n\nSo it is.\n\nsize = 2DIGIT"
    assert "two different definitions" in errors(document(body))[0].message


@pytest.mark.parametrize(
    "old, new, is_replaced",
    [
        ("Old syntax:", "New syntax:", True),
        ("RFC 9998 has this rule:", "It is replaced by:", True),
        ("RFC 9998 has this rule:", "It can be replaced with:", False),
        ("The syntax is:", "It is replaced by:", False),
    ],
)
def test_a_quoted_rule_yields_to_its_replacement(old, new, is_replaced):
    text = document(f"{old}\n\nsize = DIGIT\n\n{new}\n\n{SIZE}")
    assert rules(text) == ["size = DIGIT"] * (not is_replaced) + [SIZE]


@pytest.mark.parametrize(
    "body",
    [
        f"<CODE BEGINS> {SIZE}\n<CODE ENDS>",
        f"<CODE BEGINS>\n{SIZE} <CODE ENDS>",
        f"<CODE BEGINS> {SIZE} <CODE ENDS>",
        f'<CODE BEGINS>\n   file "w.abnf"\n{SIZE}\n   <CODE ENDS>',
        f'a = DIGIT\n<CODE ENDS>\n<CODE BEGINS>\n    file "w.abnf"\n{SIZE}',
        f'// <CODE BEGINS> file "w.abnf"\n{SIZE}\n// <CODE ENDS>',
    ],
)
def test_code_markers_are_no_rules_and_hide_none(body):
    text = document(body)
    expected = ["a = DIGIT"] * body.startswith("a") + [SIZE]
    assert (rules(text), warned(text)) == (expected, [])


def test_an_error_beside_a_marker_quotes_the_line_as_it_is():
    line = "<CODE BEGINS> size = 1*DIGIT )"
    [error] = errors(document(line))
    assert error.column == 3 + len(line) and line in str(error)


def test_a_rule_may_go_on_at_its_own_margin():
    text = document(f'box = "(" size\nclose\n\nclose = ")"\n{SIZE}')
    assert (rules(text)[0], warned(text)) == ('box = "(" size close', [6])


def test_a_line_that_may_be_a_rules_is_its_fault(tmp_path):
    text = document(f'box = "(" size\nlid "x"\n\n{SIZE}')
    assert [each.line for each in errors(text)] == [6]
    (tmp_path / "fix.abnf").write_text('box = "(" size ")"\n')
    assert abnfc.loads(text, overrides=tmp_path / "fix.abnf").accepts("box", "(1)")


@pytest.mark.parametrize(
    "comment, line, is_kept",
    [
        ("it may be followed by a", "size", False),
        ("it is followed by", "size", True),
        ("it is to be used as", "last resort", False),
        ("it depends on", "month/year", False),
        ("any character except", "NUL, CR & LF", False),
    ],
)
def test_a_word_below_a_comment_that_breaks_off(comment, line, is_kept):
    text = document(f'item = "x"\n       ; {comment}\n       {line}\n{SIZE}')
    assert rules(text)[0] == 'item = "x"' + " size" * is_kept
    assert warned(text) == [7]


def test_a_name_below_a_whole_comment_is_the_rules():
    text = document(f'item = "x"\n       ; the mark\n       size\n{SIZE}')
    assert (rules(text)[0], warned(text)) == ('item = "x" size', [])


def test_the_pages_of_the_oldest_rfcs():
    page = (
        "\n   August 13, 1982      - 7 -      RFC #999\n\f\n   Standard for Widgets\n\n"
    )
    text = f'{TOP}   a = "x"\n' + f'{page}       "y"\n' * 4
    assert rules(text) == ['a = "x" "y" "y" "y" "y"']


def test_folded_lines_are_unfolded_up_to_the_caption():
    header = "========== NOTE: '\\' line wrapping per RFC 8792 =========="
    body = f'{header}\n\na = "long-\\\n  word" DIGIT\n\nFigure 1: a\n\nb = DIGIT ; \\\nc = ALPHA'
    assert rules(document(body)) == ['a = "long-word" DIGIT', "b = DIGIT", "c = ALPHA"]


def test_assignments_are_no_rules_under_follow():
    body = f'{SIZE}\n\nThen do this.\n\nlength := 0\nvar := "value"\nLabel ::= OCTET STRING'
    assert len(read_text("d.txt", document(body), (), True).blocks) == 1


@pytest.mark.parametrize("line", ["\xe9-AUTH]", "; empty"])
def test_odd_lines_after_a_rule_are_errors(line):
    assert errors(document(f"a = DIGIT <b\n  c\n{line}\n\nd = DIGIT\n{line}"))
