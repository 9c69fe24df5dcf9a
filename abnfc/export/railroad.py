"""Railroad diagrams of rules, as SVG."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import railroad

from abnfc._showing import printable
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Counted,
    Expr,
    Grammar,
    Ignoring,
    Repetition,
    Rule,
    Same,
    Text,
    Unknown,
    UpTo,
)
from abnfc.link import CheckedGrammar

_WIDTH = 760  # in pixels; a longer sequence is folded
_HEADING = 22  # the height of a rule's name in a picture
# RFC 7996 allows a picture in an RFC no style sheet, and no colour but black and white.
_LOOKS = {
    "path": {"fill": "none", "stroke": "black", "stroke-width": "1.5"},
    "rect": {"fill": "white", "stroke": "black"},
    "text": {"font-family": "monospace", "font-size": "14", "text-anchor": "middle"},
}

_Item = Any  # of `railroad`, which has no type information


def picture(checked: CheckedGrammar, rules: Iterable[Rule]) -> str:
    """An SVG file with the diagrams of these rules, each under its name."""
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", version="1.2")
    root.set("baseProfile", "tiny")
    title = SubElement(root, "title")
    paper = SubElement(root, "rect", fill="white")
    texts, width, height = [], 0.0, 0.0
    for rule in rules:
        drawing = _in_black_and_white(fromstring(diagram(checked, rule)))
        group = SubElement(root, "g", transform=f"translate(0 {height + _HEADING})")
        name = SubElement(group, "text", _LOOKS["text"], x="10", y="-4")
        name.attrib |= {"text-anchor": "start", "font-weight": "bold"}
        name.text = rule.title
        group.extend(drawing)
        name_width = len(rule.title) * railroad.CHAR_WIDTH + 20
        width = max(width, float(drawing.attrib["width"]), name_width)
        height += _HEADING + float(drawing.attrib["height"])
        texts.append(printable(" ".join(map(str.strip, rule.text.split("\n")))))
    title.text = "\n".join(texts)
    size = {"width": str(math.ceil(width)), "height": str(math.ceil(height))}
    paper.attrib |= size
    root.attrib |= size | {"viewBox": f"0 0 {size['width']} {size['height']}"}
    return tostring(root, encoding="unicode") + "\n"


def _in_black_and_white(drawing: Element) -> Element:
    """The drawing with plain attributes in place of the page's classes and links."""
    for element in drawing.iter():
        classes = element.attrib.pop("class", "").split()
        element.attrib |= _LOOKS.get(element.tag, {})
        if element.attrib.pop("href", None):
            element.tag = "g"
        if "comment" in classes:
            element.attrib |= {"font-size": "11.5", "font-style": "italic"}
        if "group-box" in classes:
            element.attrib |= {"fill": "none", "stroke-dasharray": "1 3"}
        if "unknown" in classes:
            element.findall("rect")[0].set("stroke-dasharray", "4 3")
        if element.tag == "text" and element.text:  # or SVG would join blanks into one
            element.text = element.text.replace("  ", "\xa0\xa0")
    return drawing


def diagram(checked: CheckedGrammar, rule: Rule) -> str:
    """An `svg` element, with the classes and links that the HTML page has a use for."""
    drawing = _Drawing(checked.grammar, checked.exceptions.get(rule.key, {}))
    pieces: list[str] = []
    whole = railroad.Diagram(drawing.item(rule.body, _WIDTH), type="complex")
    whole.format(10).writeSvg(pieces.append)
    # The library escapes "<" and "&" in text, but XML also forbids "]]>" there.
    return "".join(pieces).replace("]]>", "]]&gt;")


@dataclass(frozen=True)
class _Drawing:
    grammar: Grammar
    exceptions: Mapping[Expr, str]  # what each `<A except B>` of the rule has become

    def item(self, expr: Expr, width: int) -> _Item:
        if self.exceptions and expr in self.exceptions:
            return railroad.NonTerminal(printable(self.exceptions[expr]))
        match expr:
            case Call(key):
                return _link(self.grammar.rules[key].name, key)
            case Same(key, label=label):
                return _link(printable(label), key)
            case Counted(body=body) | UpTo(body=body) | Ignoring(body=body):
                item = self.item(body, width - 20)
                return railroad.Group(item, printable(expr.label))
            case Chars(label=label) | Text(label=label):
                return railroad.Terminal(printable(label))
            case Unknown(label):
                return railroad.NonTerminal(printable(label), cls="unknown")
            case Concatenation(items):
                drawn = [self.item(item, width) for item in items]
                rows = [railroad.Sequence(*row) for row in _folded(drawn, width)]
                return rows[0] if len(rows) == 1 else railroad.Stack(*rows)
            case Alternation(branches):
                drawn = [self.item(branch, width - 40) for branch in branches]
                return railroad.Choice(0, *drawn)
            case Repetition(high=0):
                return railroad.Skip()
            case Repetition(body, low, high):
                item = self.item(body, width - 40)
                if high != 1:
                    item = railroad.OneOrMore(item, _count(low, high))
                return item if low else railroad.Optional(item)


def _link(text: str, key: str) -> _Item:
    box = railroad.NonTerminal(text)
    # The library's own link would hold the name twice and leave out the box.
    box.name, box.attrs["href"] = "a", f"#{key}"
    return box


def _count(low: int, high: int | None) -> _Item | None:
    if high is None:
        return railroad.Comment(f"at least {low} times") if low > 1 else None
    if low == high:
        return railroad.Comment(f"{low} times")
    return railroad.Comment(f"{low} to {high} times" if low else f"up to {high} times")


def _folded(items: list[_Item], width: int) -> Iterator[list[_Item]]:
    row: list[_Item] = []
    used = 0
    for item in items:
        if row and used + item.width > max(width, _WIDTH // 2):
            yield row
            row, used = [], 0
        row.append(item)
        used += item.width + 20
    yield row
