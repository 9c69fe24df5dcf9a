import pytest

import abnfc
from abnfc.syntax.parser import parse
from abnfc.syntax.reading import read_text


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
