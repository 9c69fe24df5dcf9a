import json
from html.parser import HTMLParser

import abnfc
from abnfc.export.diagram_page import page
from abnfc.link import Options, check_files, check_text


class Page(HTMLParser):
    """By section: its links by where they stand, and its text by tag."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.open = set(), set(), []
        self.links, self.texts, self.section, self.part = {}, {}, None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.add(tag)
        self.attributes.update(attrs)
        self.open += [tag] * (tag != "meta")
        if tag == "section":
            self.section = attrs["id"]
        elif tag in ("h2", "svg", "dd"):
            self.part = attrs.get("class") if tag == "dd" else tag
        elif tag == "a":
            self.links.setdefault((self.section, self.part), []).append(attrs["href"])

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if self.open:
            self.texts.setdefault((self.section, self.open[-1]), []).append(data)


def drawn(text, title="title"):
    return Page(page(check_text(text + "\n", Options()), title))


def test_each_rule_has_its_text_diagram_and_links():
    found = drawn('List = "(" 2*5Item ")"\nItem = 3DIGIT / List / 2*"x" / *4<more>')
    assert found.texts["list", "pre"] == ['List = "(" 2*5Item ")"']
    assert found.texts["list", "text"] == ['"("', "Item", "2 to 5 times", '")"']
    assert found.texts["item", "text"] == [
        *("DIGIT", "3 times", "List", '"x"', "at least 2 times"),
        *("<more>", "up to 4 times"),
    ]
    for part in "svg", "uses", "users":
        assert found.links["list", part] == ["#item"]


def test_grammar_text_stays_text():
    string, prose = '"</text></svg><script>&amp;{{ 7*7 }}"', "<img src=x onerror='y'>"
    found = drawn(f"r = {string} / {prose}", title="</title><script>\x1b\udcff")
    assert found.texts["r", "text"] == [string, prose]
    assert found.texts["r", "code"] == [string]
    assert string in found.texts["r", "pre"][0]
    assert found.texts[None, "h1"] == [r"</title><script>\x1b\udcff"]
    assert not found.tags & {"script", "img"} and "onerror" not in found.attributes


def test_a_standard_is_self_contained_and_its_examples_match():
    checked, module = check_files(["rfc9112"], Options()), abnfc.load("rfc9112")
    grammar, found = checked.grammar, Page(page(checked, "HTTP/1.1"))
    targets = {href for hrefs in found.links.values() for href in hrefs}
    assert targets == {f"#{key}" for key in grammar.rules}
    assert not found.tags & {"script", "link", "img"} and "src" not in found.attributes
    for key in grammar.rules:
        examples = found.texts[key, "code"]
        assert all(module.accepts(key, json.loads(each)) for each in examples)


def test_rules_without_examples_are_still_drawn():
    found = drawn('a = <prose>\nb = b\nc = 18446744073709551615"x"')
    for key in "abc":
        assert found.texts[key, "text"] and (key, "code") not in found.texts


def test_the_deepest_nesting():
    found = drawn("r = " + '*("a" / "b" ' * 64 + ")" * 64)
    assert len(found.texts["r", "text"]) == 128


def test_examples_are_plain():
    found = drawn('r = 1*(%x00-10FFFF) / obs-r\nobs-r = "old"')
    examples = [json.loads(each) for each in found.texts["r", "code"]]
    assert len(examples) == 3 and all(e.isascii() and e.isprintable() for e in examples)


def test_a_rule_with_comments_is_shown_as_it_was_written():
    first = '; About a.\na = "1"  ; one\n; Between.\n  / "<b>" ; </pre>\n    ; More.'
    found = drawn(
        f'; The file.\n\n{first}\n; About b.\nb = c\nc   = "3"\nc =/ "4" ; four'
    )
    assert found.texts["a", "pre"] == [first]
    assert found.texts["b", "pre"] == ["; About b.\nb = c"]
    assert found.texts["c", "pre"] == ['c = "3" / "4"', 'c =/ "4" ; four']


def test_an_exception_is_drawn_as_it_was_written():
    found = drawn('r = "-" <1*ALPHA except k>\nk = "if" / "else"')
    assert found.texts["r", "text"] == ['"-"', "<1*ALPHA except k>"]
