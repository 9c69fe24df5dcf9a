"""HTML, Bikeshed, reStructuredText and AsciiDoc, and what all formats share."""

import gzip

import pytest

import abnfc
from abnfc.documents.grammar_text import read_file, read_text
from abnfc.syntax.parser import parse
from abnfc.syntax.tree import Name, walk


def definitions(name, text):
    found, faults = parse(read_text(name, text))
    assert not [d for d in faults if d.severity == "error"]
    assert not [e for each in found for e in each.errors]
    return found


def sections(name, text):
    return {d.name: d.span.section for d in definitions(name, text)}


def rules(name, text):
    """The rules' text, with its white space evened out."""
    lines = (line for b in read_text(name, text).blocks for _, line in b.lines)
    return [" ".join(line.split()) for line in lines if line.strip()]


def warned(name, text):
    return [(w.code, w.line) for w in read_text(name, text).warnings]


def refusal(name, text):
    with pytest.raises(abnfc.GrammarError) as caught:
        read_text(name, text)
    return str(caught.value)


RESPEC = """\
<!DOCTYPE html>
<html><head><title>Crates</title>
<script class="remove">var respecConfig = {a: "<pre class='abnf'>no = no</pre>"};</script>
</head><body>
<section id="abstract"><h2>Abstract</h2></section>
<section id="conformance"></section>
<section><h2>Syntax</h2>
  <section><h2>Crates</h2>
    <pre class="abnf">
      <dfn>crate</dfn> = "&lt;" 1*<a href="#slat">slat</a> "&gt;"<!-- gone --> nail
      slat = ALPHA<del> / DIGIT</del>
    </pre>
  </section>
  <!-- <pre class="abnf">old = DIGIT</pre> -->
  <PRE><code class="hljs language-abnf">nail = "&amp;" <any metal> slat</code></PRE>
  <pre class="js">size = 1*count</pre>
</section>
<section class="appendix"><h2>More</h2><xmp class=abnf>more = "&lt;b>" slat</xmp></section>
</body></html>
"""
BIKESHED = """\
<pre class='metadata'>
Title: Crates
Shortname: crates
</pre>

Introduction {#intro}
=====================

Write `<pre class=abnf>` around it.

<h2 class="no-num">Aside</h2>

# Syntax # {#syntax}

## Crates ## {#crates}

<div class=note>
    <pre highlight="abnf">
    <dfn>crate</dfn> = "&lt;" 1*[=slat=] ">" [=crate/nail=]
    </pre>

    ```abnf
    slat = ALPHA ; <!-- not a comment
    ```
</div>

<h3 id=nails>Nails</h3>
<xmp class=lang-abnf>
nail = "&" <any metal> slat
</xmp>
"""
RST = """\
======
Crates
======

Introduction
============

.. comment

   .. code-block:: abnf

      old = DIGIT

Syntax
======

.. note::

   * An item:

     .. code-block:: abnf
        :caption: The
           crate
        :linenos:

        crate = "<" 1*slat ">"
        \tnail

.. code:: python

   size = 1*count

Slats
-----

+-------+--------------------+
| slats | .. code:: abnf     |
|       |                    |
|       |    slat = ALPHA    |
+-------+--------------------+

.. highlight:: abnf

.. versionadded:: 2

   Nails are::

      nail = "&" slat
"""
ASCIIDOC = """\
= Crates
:source-language: abnf
:draft:

[preface]
== Foreword

== Syntax

////
[source,abnf]
----
old = DIGIT
----
////

.The crate
[source%linenums,abnf]
[#crate]
----
crate = "<" 1*slat ">" nail <1> <2>
ifndef::draft[]
  / "final"
endif::[]
----
<1> A callout.

[source,python]
----
== not a heading
size = 1*count
----

Slats
~~~~~

[source]
slat = ALPHA ; <.>

[appendix]
== More

====
[,abnf]
....
nail = "&" slat
....
====
"""
MARKDOWN = """\
> 1. An item:
>
>    ```abnf title="Crate"
>    crate = "<" 1*slat ">" nail
>    ```

<figure>
    <sourcecode type="abnf"><![CDATA[
slat = ALPHA

  ; "<b>"
]]></sourcecode>
</figure>
<details>
```{.abnf}

nail = "&" slat
```
</details>
"""
XML = """\
<rfc><middle><section><sourcecode type="abnf">crate = "&lt;" 1*slat "&#62;" nail
<![CDATA[slat = ]]>ALPHA</sourcecode><t>é</t><artwork type="text/abnf">
=== NOTE: '\\\\' line wrapping per RFC 8792 ===

nail = "&amp;" \\
     \\  slat
</artwork></section></middle></rfc>
"""
DOCUMENTS = {
    "d.html": RESPEC,
    "d.bs": BIKESHED,
    "d.rst": RST,
    "d.adoc": ASCIIDOC,
    "d.md": MARKDOWN,
    "d.xml": XML,
}


@pytest.mark.parametrize(
    "name, expected",
    [
        ("d.html", {"crate": "2.1", "slat": "2.1", "nail": "2", "more": "A"}),
        ("d.bs", {"crate": "2.1", "slat": "2.1", "nail": "2.2"}),
        ("d.rst", {"crate": "2", "slat": "2.1", "nail": "2.1"}),
        ("d.adoc", {"crate": "1", "slat": "1.1", "nail": "A"}),
    ],
)
def test_rules_and_their_sections(name, expected):
    assert sections(name, DOCUMENTS[name]) == expected
    assert warned(name, DOCUMENTS[name]) == []


@pytest.mark.parametrize("name", DOCUMENTS)
def test_markup_is_no_part_of_a_rule(name):
    found = " ".join(rules(name, DOCUMENTS[name]))
    assert found.startswith('crate = "<" 1*slat ">" nail slat = ALPHA')
    assert 'nail = "&"' in found and "DIGIT" not in found


def test_a_tag_without_a_partner_is_a_prose_value():
    assert rules("d.html", RESPEC)[2:] == [
        'nail = "&" <any metal> slat',
        'more = "&lt;b>" slat',
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_name_points_at_itself_in_the_file(name, ending):
    rows = DOCUMENTS[name].split("\n")
    found = definitions(name, ending.join(rows))
    used = [n for d in found for b in d.branches for n in walk(b) if type(n) is Name]
    assert len(used) >= 4
    for node in found + used:
        file, line, column, width, text, _ = node.span
        assert (file, text.rstrip()) == (name, rows[line - 1])
        assert text[column - 1 :][:width] == node.name


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_format_is_known_by_its_content(name):
    assert rules("<stdin>", DOCUMENTS[name]) == rules(name, DOCUMENTS[name])


@pytest.mark.parametrize(
    "text",
    ['a = "</pre>"', "a = b ; <pre>x</pre>", "a = b ; see::\n\n  c", "a = <pre>"],
)
def test_a_grammar_that_mentions_markup_is_a_grammar(text):
    assert not read_text("<grammar>", text).is_document


def indented(code):
    return "".join(f"    {line}\n" for line in code.split("\n"))


UNMARKED = {
    "d.md": lambda words, code: f"{words}:\n\n```text\n{code}\n```\n\n",
    "i.md": lambda words, code: f"{words}:\n\n{indented(code)}\n",
    "d.html": lambda words, code: f'<p>{words}:<pre class="nohighlight">{code}</pre>\n',
    "d.bs": lambda words, code: f'{words}:\n<pre dfn-type="grammar">\n{code}\n</pre>\n',
    "d.rst": lambda words, code: f"{words}::\n\n{indented(code)}\n",
    "d.adoc": lambda words, code: f"{words}:\n\n....\n{code}\n....\n\n",
    "i.adoc": lambda words, code: f"{words}:\n\n{indented(code)}\n",
    "d.xml": lambda words, code: f"<t>{words}:</t><artwork>{code}</artwork>\n",
}


def unmarked(name, *blocks):
    text = "".join(UNMARKED[name](*block) for block in blocks)
    return f"<rfc>{text}</rfc>" if name == "d.xml" else text


@pytest.mark.parametrize("name", UNMARKED)
def test_unmarked_blocks_are_judged_together(name):
    text = unmarked(
        name,
        ("The syntax is", "label = word"),
        ("A crate is", "crate = 1*slat\n  DIGIT"),
        ("A slat is", "slat = label"),
        ("For example", 'colour = "red"'),
        ("It is sent as", "PUT /crates\nq=0.5"),
    )
    assert rules(name, text) == [
        "label = word",
        "crate = 1*slat",
        "DIGIT",
        "slat = label",
    ]
    assert [code for code, _ in warned(name, text)] == ["left-out"]


@pytest.mark.parametrize(
    "name, marked",
    [
        ("d.md", "```abnf\na = DIGIT\n```\n"),
        ("d.html", "<pre class=abnf>a = DIGIT</pre>"),
        ("d.rst", ".. code:: abnf\n\n   a = DIGIT\n"),
        ("d.adoc", "[source,abnf]\na = DIGIT\n"),
    ],
)
def test_beside_marked_blocks_an_unmarked_one_gets_a_warning(name, marked):
    text = unmarked(name, ("The syntax is", "b = 1*ALPHA")) + marked
    assert rules(name, text) == ["a = DIGIT"]
    assert [code for code, _ in warned(name, text)] == ["unmarked"]


@pytest.mark.parametrize(
    "language, is_read",
    [
        *((each, True) for each in ["ABNF", "abnf9110", "application/abnf"]),
        *((each, True) for each in ["abnf{1,3}", "{code-block} abnf", "abnf,x"]),
        *(
            (each, False)
            for each in ["abnfc-output", "abnfgen", "abnf-example", "ebnf"]
        ),
    ],
)
def test_which_marks_mean_abnf(language, is_read):
    text = f"```abnf\na = DIGIT\n```\n```{language}\nb = ALPHA\n```\n"
    assert ("b" in sections("d.md", text)) == is_read


@pytest.mark.parametrize(
    "text, names",
    [
        ("{::comment}\n~~~ abnf\nb = a\n~~~\n{:/}\n", "a"),
        ("Text\n{::comment}\n\n~~~ abnf\nb = a\n~~~\n\n{:/comment}\n", "a"),
        ("~~~ sh\n{::comment}\n~~~\n~~~ abnf\nb = a\n~~~\n{:/comment}\n", "ab"),
        ("{::comment}\n~~~ abnf\nb = a\n~~~\n", "ab"),
        ("{: .language-abnf}\n{: #b}\n~~~\nb = a\n~~~\n", "ab"),
        ("~~~\nb = a\n~~~\n{: #b}\n{: type=abnf}\n~~~\nc = a\n~~~\n", "ab"),
        ("    b = a\n{: .language-abnf}\n", "ab"),
        (
            "".join(f"{'  ' * n}- x\n" for n in range(60)) + "\n```abnf\nb = a\n```",
            "ab",
        ),
        ('<pre class="abnf">\nb = <i>a</i>\n\nc = a\n</pre>\n', "abc"),
    ],
)
def test_what_markdown_shows_is_read(text, names):
    assert "".join(sections("d.md", f"```abnf\na = DIGIT\n```\n\n{text}")) == names


@pytest.mark.parametrize(
    "code",
    [
        '<CODE BEGINS> file "a.abnf"\na = "x"\n<CODE ENDS>',
        '<CODE BEGINS>\n\n  file "a.abnf"\na = "x"',
        '<CODE BEGINS> a = "x" <CODE ENDS>',
    ],
)
def test_code_markers(code):
    assert rules("d.md", f"```abnf\n{code}\n```") == ['a = "x"']


FOLDED = {
    "\\": 'a = "one\\\n   two \\\n   three" DIGIT ; a comm\\\n  ent',
    "\\\\": 'a = "one\\\n  \\two\\\n\\ three" DIGIT ; a comment',
}


@pytest.mark.parametrize("mark", FOLDED)
@pytest.mark.parametrize("name", [*UNMARKED, "g.abnf"])
def test_folded_lines_are_joined(name, mark):
    code = f"== NOTE: '{mark}' line wrapping per RFC 8792 ==\n\n{FOLDED[mark]}"
    text = code if name == "g.abnf" else unmarked(name, ("The syntax is", code))
    assert rules(name, text) == ['a = "onetwo three" DIGIT ; a comment']


def test_a_backslash_folds_only_under_its_header():
    folded = "```abnf\n; NOTE: '\\' line wrapping per RFC 8792\n\nz = \\\n a\n```\n"
    text = folded + "```abnf\na = %x5C ; \\\nb = a\n```\n"
    assert list(sections("d.md", text)) == ["z", "a", "b"]


def test_a_rule_crosses_the_pages_of_an_rfc_in_html():
    text = """<pre>2.  Syntax

   crate = 1*DIGIT

Example         Informational        [Page 1]</pre><hr><pre>
<a href="./rfc9999">RFC 9999</a>        Crates        May 2020

           / "none"
</pre>"""
    assert rules("d.html", text) == ["crate = 1*DIGIT", '/ "none"']
    assert sections("d.html", text) == {"crate": "2"}


def test_markdown_in_respec():
    text = '<section data-format="markdown">\n  ## A\n  ```abnf\n  a = <b>\n  ```\n</section>'
    assert (rules("d.html", text), sections("d.html", text)) == (
        ["a = <b>"],
        {"a": "1"},
    )


@pytest.mark.parametrize(
    "name, text, code",
    [
        ("d.rst", ".. code-block: abnf\n\n   b = a\n", "markup"),
        ("d.rst", "+---+\n| Rules:: |\n+---+\n", "markup"),
        ("d.adoc", "ifeval::[1 > 2]\nendif::[]\n", "condition"),
        ("d.adoc", "ifdef::x[]\n----\nb = 1*DIGIT\n----\nendif::[]\n", "condition"),
    ],
)
def test_what_may_be_hidden_by_mistake_gets_a_warning(name, text, code):
    text = unmarked(name, ("The syntax is", "a = 1*ALPHA")) + text
    assert [each for each, _ in warned(name, text)] == [code]


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("d.html", "<p>\n <pre>a = b", "d.html:2:2: error: this <pre> has no </pre>"),
        (
            "d.html",
            "<pre class=js>x\n<pre>a = b</pre>",
            "1:1: error: this <pre> has no",
        ),
        ("d.html", "<h2>A<pre>a = 1*b</pre>", "1:6: error: the heading before"),
        ("d.html", "<p>\n<!-- <pre>a = 1*b</pre>", "2:1: error: this has no end"),
        ("d.md", "> " * 300 + "x", "nest too deep"),
        ("d.rst", "* " * 300 + "x", "nest too deep"),
        ("d.rst", "\n" * 100_000, "the limit for reStructuredText is 100,000 lines"),
    ],
    ids=range(7),
)
def test_broken_markup_is_refused(name, text, message):
    assert message in refusal(name, text)


def test_a_packed_file(tmp_path):
    path = tmp_path / "d.rst.gz"
    path.write_bytes(packed := gzip.compress(RST.encode()))
    assert len(parse(read_file(str(path))).definitions) == 3
    for data, message in [
        (gzip.compress(bytes(9 << 20), 1), "too large"),
        (packed[:-20], "cannot unpack"),
        (b"a = b", "cannot unpack"),
    ]:
        path.write_bytes(data)
        with pytest.raises(abnfc.GrammarError, match=message):
            read_file(str(path))


@pytest.mark.parametrize(
    "text, names",
    [
        ('<div class="highlight-abnf"><div>\n<pre>b = a</pre></div></div>', "ab"),
        ('<div class="abnf"></div><pre>b = a</pre>', "a"),
        ('<p><code class="abnf">a</code> is in <code class="abnf">b = a</code>', "ab"),
        ("<template><pre class=abnf>b = a</pre></template>", "a"),
    ],
)
def test_marks_outside_a_pre(text, names):
    assert (
        "".join(sections("d.html", f"<pre class=abnf>a = DIGIT</pre>{text}")) == names
    )


@pytest.mark.parametrize(
    "headings, section",
    [
        ("<h2>A</h2><h3>B</h3>", "1.1"),
        ("<h1>Title</h1><h2>A</h2><h2>B</h2>", "2"),
        ("<section><h1>Title</h1><section><h2>A</h2>", "1"),
        ("<h2><bdi>4.2 </bdi>A</h2>", "4.2"),
    ],
)
def test_html_numbering(headings, section):
    assert sections("d.html", f"{headings}<pre>a = 1*DIGIT</pre>") == {"a": section}


@pytest.mark.parametrize(
    "example",
    [
        '<div class=example><div></div><p>See:<pre>name = "x"</pre></div>',
        '<pre class=example>name = "x"</pre>',
        '<pre>open(door);\nname = "x";</pre>',
    ],
)
def test_an_assignment_in_an_example_is_no_rule(example):
    text = f'{example}<p>Names:<pre>name = 1*ALPHA</pre><pre>other = "y"</pre>'
    assert rules("d.html", text) == ["name = 1*ALPHA", 'other = "y"']


@pytest.mark.parametrize("before", [" literal\n", "|===\na|", "|===\n| Rule a| "])
def test_an_asciidoc_block_need_not_follow_a_blank_line(before):
    assert rules("d.adoc", f"{before}[source,abnf]\n----\na = b\n----") == ["a = b"]
