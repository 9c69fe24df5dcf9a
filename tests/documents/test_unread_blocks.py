"""Blocks that are not marked as ABNF, and markup that a reader does not handle."""

import pytest

import abnfc
from abnfc.documents.grammar_text import read_text

FENCE = "~~~ abnf\na = b\n~~~\n\n"
DRAFT = f"""{FENCE}The id is:

    b = c
    c = 1*DIGIT

For example:

    a = "17"
"""


def test_unmarked_blocks_are_read_on_request():
    assert abnfc.loads(DRAFT, unmarked=True).RULES == ("a", "b", "c")


@pytest.mark.parametrize("flags", [[], ["--allow-undefined"], ["--follow"]])
def test_an_undefined_rule_leads_to_its_unmarked_block(run, tmp_path, flags):
    (tmp_path / "d.md").write_text(DRAFT)
    hint = (
        "line 7 defines it in an unmarked block: mark that as ABNF, or pass --unmarked"
    )
    assert hint in run("check", "d.md", *flags).output


def test_unmarked_is_a_flag_and_a_setting(run, tmp_path):
    (tmp_path / "d.md").write_text(DRAFT)
    match = "match", "d.md", "--rule", "a", "--input", "5"
    assert (run(*match).exit_code, run(*match, "--unmarked").exit_code) == (2, 0)
    (tmp_path / "abnfc.toml").write_text("unmarked = true")
    assert run(*match).exit_code == 0
    assert "c = 1*DIGIT" in run("fmt", "d.md").stdout


@pytest.mark.filterwarnings("always")
def test_every_command_says_that_rules_were_left_out(run, tmp_path):
    (tmp_path / "d.md").write_text('~~~ abnf\na = "x"\n~~~\n\n    a =/ 1*DIGIT\n')
    for _ in "first", "cached":
        result = run("match", "d.md", "--rule", "a", "--input", "5")
        assert "d.md:5: this looks like ABNF" in result.stderr


def test_a_document_without_rules_keeps_its_warnings_about_markup(run, tmp_path):
    (tmp_path / "d.md").write_text("{% highlight abnf %}\na = b\n{% endhighlight %}")
    assert "[markup]" in run("check", "d.md", "--allow-empty").output


def xml(code, attributes=""):
    return f'<rfc><sourcecode type="abnf"{attributes}>{code}</sourcecode></rfc>'


@pytest.mark.parametrize(
    "name, text, code",
    [
        ("d.md", ":::{code-block} abnf\nb = a\n:::", "markup"),
        ("d.md", "{{< highlight abnf >}}\nb = a\n{{< /highlight >}}", "markup"),
        ("d.md", "{% include_relative b.abnf %}", "markup"),
        ("d.md", "Q> ~~~ abnf\nQ> b = a\nQ> ~~~", "markup"),
        ("d.md", "{% if draft %}\n~~~ abnf\nb = a\n~~~\n{% endif %}", "condition"),
        ("d.html", "<template><pre class=abnf>b = a</pre></template>", "markup"),
        ("d.html", "```abnf\nb = a\n```", "markup"),
        ("d.html", "<pre class=abnf data-transform=f>b = a</pre>", "markup"),
        ("d.html", "<pre class=abnf>b = a <i data-include=c></i></pre>", "markup"),
        ("d.html", "<pre class=abnf>b = a <span hidden>a</span></pre>", "condition"),
        ("d.bs", "<div include-if=ED><pre class=abnf>b = a</pre></div>", "condition"),
        ("d.xml", xml("b = a <eref target='x'/>"), "markup"),
        ("d.xml", xml("b = a", ' src="b.abnf"'), "markup"),
        ("d.rst", ".. raw:: html\n\n   <pre class=abnf>b = a</pre>", "markup"),
        ("d.rst", ".. only:: html\n\n   .. code:: abnf\n\n      b = a", "condition"),
        ("d.rst", ".. parsed-literal::\n   :class: abnf\n\n   b = *a* c", "markup"),
        ("d.adoc", "++++\n<pre class=abnf>b = a</pre>\n++++", "markup"),
        ("d.adoc", '[source,abnf,subs="+quotes"]\nb = *a* c', "markup"),
        ("d.adoc", '[source,abnf,subs="attributes"]\nb = "{version}"', "markup"),
    ],
)
def test_markup_that_is_not_handled_gets_a_warning(name, text, code):
    found = read_text(name, text, may_be_empty=True).warnings
    assert [each.code for each in found] == [code]


@pytest.mark.parametrize(
    "name, text",
    [
        ("d.md", "Mark it with ```` ```abnf ````, or `<pre class=abnf>`."),
        ("d.md", "````markdown\n```abnf\nb = a\n```\n````"),
        ("d.md", "<!--\n~~~ abnf\nb = a\n~~~\n-->"),
        ("d.md", "{::comment}\n~~~ abnf\nb = a\n~~~\n{:/comment}"),
        ("d.html", "<del>\n<pre class=abnf>b = a</pre></del>"),
        ("d.xml", f"<rfc><!--\n{xml('b = a')}\n--></rfc>"),
        ("d.xml", xml("<iref item='b'/>b = a")),
        ("d.rst", "..\n   .. code:: abnf\n\n      b = a"),
        ("d.adoc", "////\n[source,abnf]\nb = a\n////\n// [source,abnf]"),
    ],
)
def test_what_is_hidden_on_purpose_gets_none(name, text):
    assert read_text(name, text, may_be_empty=True).warnings == []


def rules(name, text, **options):
    blocks = read_text(name, text, **options).blocks
    return [line.strip() for block in blocks for _, line in block.lines]


def test_a_reference_in_xml_code_is_read_as_it_is_published():
    assert rules("d.xml", xml('a = &lt;a, see <xref target="URI"/>>')) == [
        "a = <a, see [URI]>"
    ]


def test_an_aside_of_mmark_holds_markdown():
    text = 'A> Note:\nA>\nA> ~~~ abnf\nA> a = "A> "\nA> ~~~\n'
    assert rules("d.md", text) == ['a = "A> "']


def test_attributes_of_asciidoc_have_no_case_and_may_use_others():
    text = ':One: 1\n:two: {ONE}2\n\n[source,abnf,subs=attributes]\na = "{Two}"'
    assert rules("d.adoc", text) == ['a = "12"']


def test_front_matter_may_start_with_comments_and_blank_lines():
    text = f"---\n# One\n\n#\ntitle: x\n--- middle\n\n# Two\n\n{FENCE}"
    assert [block.section for block in read_text("d.md", text).blocks] == ["1"]


@pytest.mark.parametrize(
    "name, text, expected",
    [
        ("d.md", "~~~ abnf\n{::include-all p?.abnf}\n~~~", ["p1 = a", "p2 = a"]),
        ("d.md", "~~~ abnf\n{::include-last-fold p*}\n~~~", ["p2 = a"]),
        ("d.md", "~~~ abnf\n{::include-all q*}\n~~~", "no file matches"),
        ("d.md", "~~~ abnf\n{::include-all ../*}\n~~~", "outside the document's"),
        ("d.md", "~~~ abnf\n{::include-quote p1.abnf}\n~~~", "is not supported"),
        ("d.xml", xml("", ' src="file:p1.abnf"'), ["p1 = a"]),
        ("d.xml", xml("", ' src="file://p2.abnf"'), ["p2 = a"]),
        ("d.xml", xml("", ' src="file:../p1.abnf"'), "outside the document's"),
    ],
)
def test_patterns_and_file_urls_in_includes(tmp_path, name, text, expected):
    for each in "p2", "p1":
        (tmp_path / f"{each}.abnf").write_text(f"{each} = a")
    if isinstance(expected, list):
        assert rules(str(tmp_path / name), text, follow=True) == expected
    else:
        with pytest.raises(abnfc.GrammarError, match=expected):
            rules(str(tmp_path / name), text, follow=True)
