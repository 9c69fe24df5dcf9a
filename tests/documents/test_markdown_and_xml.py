import pytest

import abnfc
from abnfc.documents.grammar_text import read_text
from abnfc.syntax.parser import parse


def places(name, text):
    """Each rule's section and line."""
    definitions, _ = parse(read_text(name, text))
    return {d.name: (d.span.section, d.span.line) for d in definitions}


def warned(name, text):
    return [each.line for each in read_text(name, text).warnings]


def refusal(name, text):
    with pytest.raises(abnfc.GrammarError) as caught:
        read_text(name, text)
    return str(caught.value)


XML = """\
<?xml version="1.0" encoding="US-ASCII"?>
<!DOCTYPE rfc SYSTEM "absent.dtd" [
 <!ENTITY d "DIGIT"> <!ENTITY dd "&d; &d;">
 <!ENTITY ref SYSTEM "absent.xml">
]>
<rfc xmlns:xi="http://www.w3.org/2001/XInclude"><middle>
<section><t>x = DIGIT&mdash;</t>
  <section><sourcecode type="abnf"><![CDATA[
    one = "<"
          two
  ]]></sourcecode></section></section>
<section numbered="false"/>
<section><figure><artwork type="ABNF2616">two =&nbsp;"&gt;"
three = &dd;</artwork></figure>
  <sourcecode type="cddl">other = "a" / "b"</sourcecode>
  <artwork>untyped = 1*DIGIT</artwork>
  <artwork>q=0.5</artwork>
  <sourcecode type="abnf" src="absent.abnf"/></section>
<xi:include href="absent.xml"/>
<section pn="section-7"><sourcecode type="abnf">seven = DIGIT</sourcecode></section>
</middle><back><references>&ref;<xi:include href="absent.xml"/></references>
<section/><section><section><sourcecode type="abnf">
&lt;CODE BEGINS&gt;
last = DIGIT
&lt;CODE ENDS&gt;
</sourcecode></section></section></back></rfc>
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_xml_sections_and_lines(ending):
    assert places("d.xml", XML.replace("\n", ending)) == {
        "one": ("1.1", 9),
        "two": ("2", 13),
        "three": ("2", 14),
        "seven": ("7", 20),
        "last": ("B.1", 24),
    }


def test_xml_is_known_by_its_content():
    module = abnfc.loads(XML)
    assert module.accepts("one", "<>") and module.accepts("three", "12")


def test_xml_warns_of_untyped_rules_and_of_inclusions():
    assert warned("d.xml", XML) == [16, 18, 19]


def test_xml_opens_no_other_file(tmp_path):
    other = tmp_path / "other.abnf"
    other.write_text("outside = DIGIT\n")
    text = f"""<!DOCTYPE rfc [<!ENTITY e SYSTEM "{other.as_uri()}">
        <!ENTITY picture SYSTEM "p.png" NDATA png>]>
        <rfc><artwork type="abnf">inside = DIGIT
        &e;</artwork></rfc>"""
    assert (list(places("d.xml", text)), warned("d.xml", text)) == (["inside"], [4])


NESTED = [f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)]


@pytest.mark.parametrize(
    "entities, body",
    [
        (['<!ENTITY e0 "ha">', *NESTED], "&e9;"),
        ([*reversed(NESTED), '<!ENTITY e0 "ha">'], "&e9;"),
        ([f'<!ENTITY e "{"a" * 2000}">'], "&e;" * 2000),
        (['<!ENTITY e "&e;">'], "&e;"),
        (['<!ENTITY % e "">'], ""),
    ],
    ids=["nested", "backwards", "repeated", "circular", "parameter"],
)
def test_xml_bombs_are_refused(entities, body):
    message = refusal("d.xml", f"<!DOCTYPE rfc [{''.join(entities)}]><rfc>{body}</rfc>")
    assert "expand too far" in message or "is refused" in message


@pytest.mark.parametrize(
    "text, message",
    [
        ("<rfc>\n<t></rfc>", "d.xml:2:6: error: not well-formed XML"),
        ("", "not well-formed XML"),
        ("<t>" * 1000, "nest too deep"),
        ("<rfc><artwork>+--+</artwork></rfc>", "found no ABNF rules"),
    ],
    ids=["mismatched", "empty", "deep", "no-rules"],
)
def test_xml_errors(text, message):
    assert message in refusal("d.xml", text)


DRAFT = """\
---
title: Widgets
# a comment in YAML
--- abstract

# Note

--- middle

# One

## Inner
~~~ abnf
one = "a"
~~~
{: title="One"}

Or else:

~~~ ABNF
    / "b"
~~~

# Aside
{:numbered="false"}

Two
===

~~~
two = DIGIT
~~~
{: .language-abnf}

~~~ cddl
# not a heading
other = "a" / "b"
~~~

~~~
unmarked = 1*DIGIT
~~~

<!--
~~~ abnf
hidden = DIGIT
~~~
-->

--- back

# First

* An item

  ```abnf
  {::include more.abnf}
  last = DIGIT
  ```
"""


def test_kramdown_sections_and_lines():
    assert places("d.md", DRAFT) == {
        "one": ("1.1", 14),
        "two": ("2", 31),
        "last": ("A", 58),
    }
    assert warned("d.md", DRAFT) == [41, 57]


def test_a_rule_goes_on_in_the_next_fence():
    assert abnfc.loads(DRAFT).accepts("one", "b")


@pytest.mark.parametrize(
    "headings, section",
    [
        ("# Title\n## Intro\n## Syntax\n### Rules", "2.1"),
        ("# Intro\n# Syntax\n### Rules", "2.1"),
        ("# Title\n## 4. Syntax\n### 4.7 Rules", "4.7"),
        ("# Title\n## 4. Syntax\n### Rules", "4"),
        ("## 1. Intro\n## Appendix C: Rules", "C"),
        ("No heading.", ""),
    ],
)
def test_markdown_numbering(headings, section):
    assert places("d.md", f"{headings}\n```abnf\na = DIGIT\n```\n")["a"][0] == section


def test_a_marked_block_is_all_grammar():
    with pytest.raises(abnfc.GrammarError) as caught:
        abnfc.loads("Text.\n\n```abnf\na = DIGIT\nb = 5\n```\n")
    assert [each.line for each in caught.value.diagnostics] == [5]


FENCE = '```abnf\na = "x"\n```\n\n'
PRE = '<pre class="abnf">a = "x"</pre>\n'
LISTING = '[source,abnf]\n----\na = "x"\n----\n\n'


@pytest.mark.parametrize(
    "name, text, line",
    [
        ("d.md", FENCE + '!!! note\n\n    ```abnf\n    b = "y"\n    ```\n', 8),
        ("d.md", FENCE + '=== "Tab"\n    ```abnf\n    b = "y"\n    ```\n', 7),
        ("d.md", FENCE + 'term\n:   words\n\n    ~~~ abnf\n    b = "y"\n    ~~~\n', 9),
        ("d.md", FENCE + '````{note}\n```abnf\nb = "y"\n```\n````\n', 7),
        ("d.md", FENCE + '```{code-block} abnf\n:caption: B\n\nb = "y"\n```\n', 8),
        ("d.md", FENCE + '<b>So</b> `<pre>` is text\n\n```abnf\nb = "y"\n```\n', 8),
        ("d.md", '%%%\ntitle = "T"\n%%%\n' + FENCE + '```abnf\nb = "y"\n```\n', 9),
        ("d.html", PRE + '<del><pre class=abnf>b = "z"</pre></del><pre class=abnf>b = "y"</pre>', 2),
        ("d.html", '<pre class=abnf><div>a = "x"</div><div>b = "y" <s>"z"</s></div></pre>', 1),
        ("d.adoc", ":v: y\n" + LISTING + '[source,abnf,subs=+attributes]\n----\nb = "{v}"\n----', 9),
    ],
)  # fmt: skip
def test_rules_are_read_as_the_page_shows_them(name, text, line):
    definitions, found = parse(read_text(name, text))
    assert definitions == parse(read_text("g.abnf", 'a = "x"\nb = "y"')).definitions
    assert (definitions[1].span.line, found) == (line, [])


@pytest.mark.parametrize(
    "name, text, line",
    [
        ("d.md", FENCE + '```json\n{}\n\n```abnf\nb = "y"\n```\n', 8),
        ("d.md", FENCE + "```abfn\nb = 1*a\n```\n", 6),
        ("d.md", FENCE + "{{more.md}}\n", 5),
        ("d.md", FENCE + '```abnf\n--8<-- "more.abnf"\n```\n', 6),
        ("d.md", FENCE + "```{literalinclude} more.abnf\n```\n", 5),
        ("d.md", FENCE + "```{eval-rst}\n.. code:: abnf\n\n   b = a\n```\n", 6),
        ("d.html", PRE + '<pre class=abnf>b = "<!--" a "-->"</pre>', 2),
        ("d.rst", '.. code:: abnf\n\n   a = "x"\n\n.. code::abnf\n\n   b = "y"\n', 5),
        ("d.adoc", LISTING + "////\n\n" + LISTING, 6),
    ],
)
def test_what_is_left_out_gets_a_warning(name, text, line):
    assert warned(name, text) == [line]


def test_a_prose_value_that_ends_like_an_empty_tag():
    text = '<pre class=abnf>a = <a id="x"/>"x" <see RFC 3986/></pre>'
    (block,) = read_text("d.html", text).blocks
    assert block.lines == [(1, 'a = "x" <see RFC 3986/>')]


def test_the_divisions_of_mmark():
    text = "# Note\n" + "{mainmatter}\n# One\n" + FENCE + "{backmatter}\n# More\n"
    text = "{frontmatter}\n" + text + "```abnf\nb = a\n```"
    assert places("d.md", text) == {"a": ("1", 6), "b": ("A", 12)}


def test_limits_of_directives_and_attributes():
    assert "nest too deep" in refusal("d.md", "```{note}\n" * 100 + "abnf")
    listing = "[source,abnf,subs=attributes]\n----\n" + "{v}" * 9000
    assert "too large" in refusal("d.adoc", f":v: {'x' * 1000}\n{listing}")


def test_a_tag_may_take_several_lines():
    badge = '<p><!-- badges -->\n<a href="x"><img\n   alt="y"></a>\n</p>\n\n'
    assert places("d.md", badge + FENCE) == {"a": ("", 7)}


def test_settings_are_not_rules():
    text = "Defaults::\n\n    [tool]\n    node = 'latest'\n    with_npm = False\n"
    assert "no ABNF rules" in refusal("d.rst", text)
