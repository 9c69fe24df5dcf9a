"""The comments `abnfc: valid`, `abnfc: invalid` and `abnfc: ignore`, in each markup."""

import pytest

from abnfc.documents.grammar_text import read_text
from abnfc.link import check_text
from abnfc.lint.rule_warnings import warnings_of
from abnfc.options import Options


def indented(text, margin):
    return "".join(margin + row for row in text.splitlines(True))


# For each markup: a comment, a block with a language, and the whole document.
MARKUP = {
    "d.md": ("<!-- {} -->\n", lambda k, t: f"~~~ {k}\n{t}\n~~~\n\n", "{}"),
    "d.xml": (
        "<!-- {} -->\n",
        lambda k, t: f'<figure><sourcecode type="{k}">\n{t}\n</sourcecode></figure>\n',
        "<rfc><middle><section>\n{}</section></middle></rfc>",
    ),
    "d.html": (
        "<!-- {} -->\n",
        lambda k, t: f'<pre class="{k}">\n{indented(t, "  ")}\n</pre>\n',
        "<!DOCTYPE html>\n{}",
    ),
    "d.bs": ("<!--{}-->\n", lambda k, t: f"```{k}\n{t}\n```\n\n", "{}"),
    "d.rst": (
        ".. {}\n\n",
        lambda k, t: f".. code-block:: {k}\n\n{indented(t, '   ')}\n\n",
        "{}",
    ),
    "d.adoc": ("// {}\n", lambda k, t: f"[source,{k}]\n----\n{t}\n----\n\n", "{}"),
}
RULE = "abnf", "a = 1*ALPHA"


def document(name, *pieces):
    """A piece is a comment's text, a block's language and text, or a list of raw rows."""
    comment, block, whole = MARKUP[name]
    text = ""
    for each in pieces:
        if isinstance(each, str):
            text += comment.format(each)
        else:
            text += block(*each) if isinstance(each, tuple) else "\n".join(each) + "\n"
    return whole.format(text)


def examples(name, text, **options):
    """Each must point at the row that has its first line."""
    source = read_text(name, text, **options)
    assert source.warnings == []
    for each in source.examples:
        assert each.text[0] in text.split("\n")[each.span.line - 1]
    return [(each.rule, each.is_valid, each.text) for each in source.examples]


def warned(name, text):
    source = read_text(name, text)
    assert [each.code for each in source.warnings] == ["instruction"]
    return source.warnings[0].message


@pytest.mark.parametrize("name", MARKUP)
@pytest.mark.parametrize("language", ["", "http"])
def test_blocks_are_marked_as_examples(name, language):
    text = document(
        name,
        RULE,
        "abnfc: valid a",
        "ABNFC:Invalid b (as it has two lines)",
        (language, "x = 1*DIGIT\n\n  y"),
        (language, "not marked"),
        "abnfc: invalid each a",
        (language, "1\n\n2 3"),
    )
    assert examples(name, text) == [
        ("a", True, "x = 1*DIGIT\n\n  y"),
        ("b", False, "x = 1*DIGIT\n\n  y"),
        ("a", False, "1"),
        ("a", False, "2 3"),
    ]


HTML_TABLE = """<table><tr><th>Text<th>Note
<tr><td><code>x</code><td><code>no</code>
<tr><td><code>y|<b>z</b></code> or <code>w</code></td></tr></table>"""


@pytest.mark.parametrize(
    "name, table",
    [
        ("d.md", "| `no` | B |\n|---|:-:|\n| `x` | `no` |\n| `y\\|z` or `` w `` | |"),
        ("d.md", "A | B\n--|--\n`x` | `no`\n`y|z`, `w` | b"),
        ("d.md", "| `x` | `no` |\n| `y|z` `w` | b |\n{: title='T'}"),
        ("d.md", HTML_TABLE),
        ("d.html", HTML_TABLE),
        ("d.bs", "<table><thead><tr><td>A<tbody><tr><td>`x`<tr><th>`y|z` `w`</table>"),
        (
            "d.xml",
            "<table><thead><tr><th><tt>no</tt></th></tr></thead><tbody>\n"
            "<tr><td><tt>x</tt></td><td><tt>no</tt></td></tr>\n"
            "<tr><td><tt>y&#124;z</tt> <tt>w</tt></td></tr></tbody></table>",
        ),
        (
            "d.xml",
            "<texttable><ttcol/><ttcol/><c><spanx>x</spanx></c><c><spanx>no</spanx></c>"
            "<c><spanx>y|z</spanx><spanx>w</spanx></c><c/></texttable>",
        ),
        (
            "d.rst",
            "============= ======\nA             B\n============= ======\n"
            "``x``         ``no``\n``y|z`` ``w`` b\n============= ======",
        ),
        (
            "d.rst",
            "+---------------+---+\n| A             | B |\n+===============+===+\n"
            "| ``x``         | b |\n+---------------+---+\n"
            "| ``y|z`` ``w`` | b |\n+---------------+---+",
        ),
        (
            "d.rst",
            ".. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n"
            "   * - ``x``\n     - ``no``\n   * - ``y|z`` ``w``\n     - b",
        ),
        ("d.adoc", "|===\n|A |B\n\n|`x` |`no`\n|`+y\\|z+` `w`\n|b\n|==="),
        ("d.adoc", '[cols="2*"]\n|===\n|`x`\n|`no`\n\n|`y\\|z` `w`\n|b\n|==='),
    ],
)
def test_the_first_column_of_a_table(name, table):
    text = document(name, RULE, "abnfc: valid each a", [table])
    assert [text for _, _, text in examples(name, text)] == ["x", "y|z", "w"]


@pytest.mark.parametrize(
    "comment",
    [
        "{::comment}\nabnfc: valid a\n{:/comment}\n",
        "<!--\n  Checked in CI.\n  abnfc: valid a\n-->\n\nFor example:\n",
        "For example: <!-- abnfc: valid a -->",
        "[//]: # (abnfc: valid a)\n",
        "% abnfc: valid a",
        "{/* abnfc: valid a */}",
    ],
)
def test_the_comments_of_markdown(comment):
    text = document("d.md", RULE, [comment], ("", "x"))
    assert examples("d.md", text) == [("a", True, "x")]


@pytest.mark.parametrize("name", ["g.abnf", "d.md"])
def test_examples_in_the_comments_of_abnf(name):
    text = """\
a = 1*ALPHA ; abnfc: valid a
            ;   x
            ;     y
; abnfc: invalid each b
; 1
;
; 2;3

; no example
b = a"""
    text = text if name == "g.abnf" else document(name, ("abnf", text))
    expected = [("a", True, "x\n  y"), ("b", False, "1"), ("b", False, "2;3")]
    assert examples(name, text) == expected


def test_an_example_is_unfolded_and_is_no_rule():
    folded = "NOTE: '\\' line wrapping per RFC 8792\n\nb = 1*\\\n  DIGIT"
    text = document("d.md", ("", "a = 1*ALPHA"), "abnfc: valid a", ("", folded))
    assert examples("d.md", text) == [("a", True, "b = 1*DIGIT")]
    assert len(read_text("d.md", text).blocks) == 1


def test_a_section_has_its_own_examples():
    first = ["# One"], RULE, "abnfc: valid a", ("", "x")
    text = document("d.md", *first, ["# Two"], "abnfc: valid a", ("", "y"))
    assert examples("d.md", text, sections=["1"]) == [("a", True, "x")]


def test_an_included_example(tmp_path):
    (tmp_path / "e.http").write_text("x\n")
    text = document("d.md", RULE, "abnfc: valid a", ("http", "{::include e.http}"))
    followed = read_text(str(tmp_path / "d.md"), text, follow=True)
    assert [(e.text, e.span.file[-6:]) for e in followed.examples] == [("x", "e.http")]
    alone = read_text("d.md", text)
    assert not alone.examples
    assert [each.code for each in alone.warnings] == ["instruction", "not-included"]


@pytest.mark.parametrize("name", MARKUP)
@pytest.mark.parametrize(
    "comment, why",
    [
        ("abnfc: vaild a", "write 'abnfc: valid RULE'"),
        ("abnfc: valid", "write 'abnfc: valid RULE'"),
        ("abnfc: valid each", "write 'abnfc: valid RULE'"),
        ("abnfc: valid a b", "write 'abnfc: valid RULE'"),
        ("abnfc: ignore", "write 'abnfc: valid RULE'"),
        ("abnfc: ignore unrefrenced", "did you mean unreferenced?"),
        ("abnfc valid a", "starts with 'abnfc:'"),
        ("abnf: valid a", "starts with 'abnfc:'"),
        ("abfnc: ignore unmarked", "starts with 'abnfc:'"),
    ],
)
def test_a_mistyped_instruction(name, comment, why):
    assert why in warned(name, document(name, RULE, comment, ("", "x")))


@pytest.mark.parametrize("name", MARKUP)
@pytest.mark.parametrize(
    "pieces, why",
    [
        ([RULE, "abnfc: valid a"], "no code block follows"),
        ([RULE, "abnfc: ignore unmarked"], "no code block follows"),
        (["abnfc: valid a", RULE], "marked as ABNF"),
        ([RULE, "abnfc: valid a", ("", "")], "empty"),
        ([RULE, ["abnfc: valid a", ""], ("", "x")], "on a line of its own"),
        ([RULE, ("", "abnfc: valid a\nx")], "on a line of its own"),
        ([("abnf", "a = b ; abnfc: valid a")], "comment lines right below"),
    ],
)
def test_a_misplaced_instruction(name, pieces, why):
    assert why in warned(name, document(name, *pieces))


@pytest.mark.parametrize(
    "name, pieces, why",
    [
        ("d.md", ["abnfc: valid a", ["# Next"], ("", "x")], "in this section"),
        ("d.md", ["abnfc: valid a", ["| `x` |"]], "write 'each'"),
        ("d.md", ["abnfc: valid each a", ["| x |"]], "no code in the first column"),
        ("d.md", ["abnfc: valid each a", ["| `x` |", "| y |"]], "row is not tested"),
        ("d.md", [["// abnfc: valid a"], ("", "x")], "<!-- abnfc"),
        ("d.rst", [["<!-- abnfc: valid a -->", ""], ("", "x")], ".. abnfc"),
        ("d.rst", [["..\xa0abnfc:\xa0valid a", ""], ("", "x")], ".. abnfc"),
        ("d.rst", [[".. abnfc:: valid a", ""], ("", "x")], ".. abnfc"),
        ("d.adoc", ["abnfc: valid each a", ["|===", "2+|`x`", "|==="]], "no code"),
    ],
)
def test_an_instruction_that_does_not_fit(name, pieces, why):
    assert why in warned(name, document(name, RULE, *pieces))


def test_an_instruction_in_plain_text_must_be_in_a_rule():
    text = "1.  Syntax\n\n   a = 1*ALPHA\n\n   So it is.\n\n   abnfc: valid a\n"
    assert "within a rule" in warned("d.txt", text)


def test_talk_about_abnfc_is_no_instruction():
    text = document(
        "d.md",
        ("abnf", "a = 1*ALPHA ; abnfc reads this; ABNF: valid in names only"),
        "abnfc checks this draft",
        ["Write `<!-- abnfc: valid a -->`.", ""],
        ("markdown", "<!-- abnfc: valid a -->"),
    )
    assert examples("d.md", text) == []


def warnings(text, **options):
    found = warnings_of(check_text(text, Options(**options)))
    return [(each.code, each._span.marked) for each in found]


@pytest.mark.parametrize("name", MARKUP)
def test_a_warning_is_ignored_for_the_next_block(name):
    ignore = "abnfc: ignore unreferenced, non-standard"
    text = document(name, RULE, ignore, ("abnf", "b = 1#a"), ("abnf", "c = 2#a"))
    text = "<pre class=metadata></pre>\n" * (name == "d.bs") + text
    assert warnings(text) == [("unreferenced", "c"), ("http-list", "2#")]


@pytest.mark.parametrize(
    "rules",
    [
        "b = a ; abnfc: ignore unreferenced\nc = a",
        "b = a\n  / a a ; see 3.1; abnfc: ignore unreferenced (for extensions)\nc = a",
        "b = a\n    ; abnfc: ignore unreferenced\nc = a",
        "b = a\n; abnfc: ignore unreferenced\n\nc = a",
        "c = a\n; abnfc: ignore unreferenced\n; A comment.\nb = a",
    ],
)
def test_a_warning_is_ignored_for_one_rule(rules):
    assert warnings(f'a = "x"\n{rules}') == [("unreferenced", "c")]


def test_what_the_reader_leaves_out_can_be_ignored():
    text = document(
        "d.md",
        RULE,
        "abnfc: ignore unmarked",
        ("", "b = 1*DIGIT"),
        "abnfc: ignore not-included",
        ["{::include boilerplate.md}"],
    )
    assert warnings(text) == []


def test_an_error_cannot_be_ignored():
    with pytest.raises(Exception, match="--strict refuses it"):
        warnings('a = 1#"x" ; abnfc: ignore non-standard', strict=True)


def test_an_example_must_name_a_rule():
    text = document("d.md", ("abnf", "date = DIGIT"), "abnfc: valid dat", ("", "1"))
    (found,) = warnings_of(check_text(text, Options()))
    assert (found.code, found.line) == ("instruction", 5)
    assert "did you mean date?" in found.message
    assert warnings(text.replace("valid dat", "valid host"), imports=("rfc3986",)) == []
