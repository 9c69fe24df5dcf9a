"""Which RFCs a document cites, and by which labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from abnfc.documents import pages
from abnfc.documents.file_kinds import document_format
from abnfc.documents.pages import Line
from abnfc.syntax.source import numbered_lines

# Cited for how to write, not for rules. Their examples define `foo`, `rule` and `option`.
NOTATION = frozenset({2119, 2234, 4234, 5234, 7405, 8174})

_RFC = re.compile(
    r"(?<![A-Za-z])RFC[\s.:#-]{0,3}0*([1-9]\d{0,4})(?!\d|-[a-z])", re.IGNORECASE
)
_CITATION = re.compile(rf"\[([^\[\]]{{1,60}})\]|{_RFC.pattern}", re.IGNORECASE)
_ENTRY = re.compile(r" {0,8}\[([^\[\]]{1,60})\](?:\s|$)")
_REFERENCES = re.compile(
    r"\s*(?:Appendix\s+)?(?:[\dA-Z][\d.]*[.:]?\s+)?(?:-+\s+)?"
    r"((?:(?:non-?)?normative|informati\w+|other|additional)\s+)?(?:references?|bibliography)"
    r"(\s*[(:-]?\s*(?:normative|informative)\)?)?:?\s*$"
    r"|\s*[\dA-Z][\d.]+\s+(normative|informative)\s*$",
    re.IGNORECASE,
)
_TITLE = re.compile(r'"[^"]*"')


class Citation(NamedTuple):
    start: int
    end: int
    numbers: tuple[int, ...]  # none if what is cited is no RFC


@dataclass
class Citations:
    lines: list[Line]  # the document as plain text, with citations as [label]
    labels: dict[str, tuple[int, ...]] = field(default_factory=dict)  # in lower case
    informative: set[int] = field(default_factory=set)

    def within(self, text: str) -> Iterator[Citation]:
        for found in _CITATION.finditer(text):
            if found[2]:
                yield Citation(*found.span(), (int(found[2]),))
            elif (numbers := self._bracketed(found[1])) is not None:
                yield Citation(*found.span(), numbers)

    def numbers(self, text: str) -> list[int]:
        return list(dict.fromkeys(n for c in self.within(text) for n in c.numbers))

    def cited(self) -> list[int]:
        """The RFCs of the references; without a list of those, any that are named."""
        listed = [number for numbers in self.labels.values() for number in numbers]
        named = listed or self.numbers("\n".join(line.text for line in self.lines))
        return list(dict.fromkeys(named))

    def _bracketed(self, inside: str) -> tuple[int, ...] | None:
        """None for brackets that are no citation."""
        labels = [part.strip() for part in inside.lower().split(",")]
        known = [self.labels[label] for label in labels if label in self.labels]
        numbers = [number for each in known for number in each] or _numbers(inside)
        return tuple(numbers) if known or numbers else None


def read(file: str, text: str) -> Citations:
    match document_format(file, text):
        case "text":
            return _of_text(text)
        case "xml" | "html":
            return _of_xml(text)
        case None:
            return Citations([Line(*each) for each in numbered_lines(text)])
    return _of_markdown(text)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in _RFC.findall(text)]


def _of_text(text: str) -> Citations:
    citations = Citations(pages.lines(text))
    normative: set[int] = set()
    for label, entry, is_informative in _entries(citations.lines):
        # A title may name the RFC that it is about.
        numbers = _numbers(label) or _numbers(_TITLE.sub("", entry))
        if not re.match("(?:STD|BCP) ?\\d", label):
            numbers = numbers[:1]
        citations.labels.setdefault(label.lower(), tuple(dict.fromkeys(numbers)))
        (citations.informative if is_informative else normative).update(numbers)
    citations.informative -= normative
    return citations


def _entries(lines: list[Line]) -> Iterator[tuple[str, str, bool]]:
    """The label and text of each reference, and whether it is only informative."""
    is_listing = is_informative = False
    for index, line in enumerate(lines):
        if len(line.text) < 60 and (heading := _REFERENCES.match(line.text)):
            kind = "".join(filter(None, heading.groups())).lower()
            is_listing, is_informative = True, "inform" in kind or "non" in kind
        elif line.is_heading:
            is_listing = is_listing and bool(re.search("(?i)referen", line.text))
        elif entry := _ENTRY.match(line.text):
            text = " ".join(" ".join(_entry(lines, index)).split())
            if is_listing or _opens_paragraph(lines, index) and _is_reference(text):
                yield entry[1].strip(), text.partition("]")[2], is_informative


def _opens_paragraph(lines: list[Line], index: int) -> bool:
    return lines[index].opens_page or not lines[index - 1].text


def _is_reference(text: str) -> bool:
    """It has an author's initial, a title and a year."""
    return all(re.search(sign, text) for sign in (r"\b[A-Z]\.", '"', r" (?:19|20)\d\d"))


def _entry(lines: list[Line], index: int) -> Iterator[str]:
    first = lines[index]
    yield first.text
    for before, line in zip(
        lines[index : index + 40], lines[index + 1 : index + 41], strict=False
    ):
        is_outdented = line.text and not before.text and line.indent <= first.indent
        if _ENTRY.match(line.text) or line.is_heading or is_outdented:
            return
        yield line.text


_XML_XREF = re.compile(r"<(?:xref|relref)\s[^<>]*?\btarget=[\"']([^\"']*)[\"'][^<>]*>")
_XML_PARAGRAPH = re.compile(
    r"</?(?:t|dl|ul|ol|name|section|tr|sourcecode|artwork)\b[^<>]*>"
)
_XML_REFERENCE = re.compile(
    r"<name\b[^<>]*>(?P<list>[^<>]*)</name>|<references\s[^<>]*\btitle=(?P<title>[^<>]*)>"
    r"|(?P<group_end></referencegroup>)|<reference(?P<group>group)?\s[^<>]*?\banchor=[\"'](?P<anchor>[^\"']*)"
    r"|<seriesInfo\s(?=[^<>]*name=[\"']RFC[\"'])[^<>]*value=[\"'](?P<number>\d{1,5})[\"']"
    r"|(?:reference\.RFC\.|&RFC)(?P<included>\d{1,5})\b"
    r"|<displayreference\s(?P<display>[^<>]*)>",
    re.IGNORECASE,
)


def _of_xml(text: str) -> Citations:
    citations = Citations(_xml_lines(text))
    anchor, group, is_informative, shown = "", "", False, {}
    for found in _XML_REFERENCE.finditer(text):
        if title := found["list"] or found["title"]:
            is_informative = "informative" in title.lower()
        elif found["display"]:
            pairs = dict(re.findall(r"(\w+)=[\"']([^\"']*)", found["display"].lower()))
            shown[pairs.get("to", "")] = pairs.get("target", "")
        elif found["anchor"]:
            citations.labels[anchor := found["anchor"].lower()] = ()
            group = anchor if found["group"] else group
        elif found["group_end"]:
            anchor = group = ""
        elif digits := found["included"] or anchor and found["number"]:
            number = int(digits)
            label = f"rfc{number}" if found["included"] else anchor
            citations.labels[label] = (number,)
            if group and group != label:  # such as STD 63, which stands for its RFCs
                citations.labels[group] += (number,)
            citations.informative.update([number] * is_informative)
    for label, target in shown.items():
        citations.labels[label] = citations.labels.get(target, tuple(_numbers(target)))
    return citations


def _xml_lines(text: str) -> list[Line]:
    """Each keeps its number. An empty one stands between paragraphs."""
    from html import unescape

    def keeping_lines(pattern: str | re.Pattern[str], new: str, text: str) -> str:
        return re.sub(pattern, lambda m: m.expand(new) + "\n" * m[0].count("\n"), text)

    text = re.sub(r"(?s)<!--.*?(?:-->|$)", lambda m: "\n" * m[0].count("\n"), text)
    text = keeping_lines(_XML_XREF, r"[\1]", text)
    text = keeping_lines(r"<section\b[^<>]*>", "\0\1\0", text)
    text = keeping_lines(r"<(?:li|dt)\b[^<>]*>", "\0* ", text)
    text = keeping_lines(_XML_PARAGRAPH, "\0", text)
    text = keeping_lines(r"</?tt>", '"', text)
    text = keeping_lines(r"</?[a-z:]+(?:\s+[\w:]+=[^<>]*|/)?>", "", text)
    lines, section = [], 0
    for number, line in numbered_lines(re.sub(r"\* (\s*)\0", "\\1* ", text)):
        section += line.count("\1")
        for index, piece in enumerate(line.replace("\1", "").split("\0")):
            lines += [Line(number, "")] * bool(index)
            if piece.strip():
                lines.append(Line(number, unescape(piece).strip(), str(section)))
    return lines


_KRAMDOWN = re.compile(
    r"\{\{(?:(?:Sections?|Appendix)[^{}]*?\sof\s+)?[!?-]?([^{}\s=]+)(?:=([^{}\s]+))?[^{}]*\}\}"
)
_FRONT_MATTER = re.compile(r"(?sm)\A---\s*$(.*?)^---")


def _of_markdown(text: str) -> Citations:
    citations = Citations([])
    front = _FRONT_MATTER.match(text)
    _read_front_matter(front[1] if front else "", citations)

    def bracketed(found: re.Match[str]) -> str:
        if numbers := _numbers(found[0]):
            for label in filter(None, found.groups()):
                citations.labels[label.lower()] = (numbers[0],)
        return f"[{found[1]}]" + "\n" * found[0].count("\n")

    section = 0
    for number, line in numbered_lines(
        _KRAMDOWN.sub(bracketed, text).replace("`", '"')
    ):
        section += line.startswith("#")
        citations.lines.append(Line(number, line.rstrip(), str(section)))
        if link := re.match(r" {0,3}\[([^\[\]]+)\]:(.*)", line):
            citations.labels[link[1].lower()] = tuple(_numbers(link[2])[:1])
    return citations


def _read_front_matter(text: str, citations: Citations) -> None:
    """kramdown-rfc lists references as `RFC3986: URI` or as `URI: RFC3986`."""
    for key, body in re.findall(r"(?m)^(\w+):(.*(?:\n(?:[ -].*)?$)*)", text):
        if key in ("normative", "informative"):
            indent = re.match(r"\s*\n( *)", body)
            margin = indent[1] if indent else ""
            entry = rf"(?m)^{margin}(?:- )?([\w./-]+):?(.*)((?:\n{margin} .*)*)"
            for label, value, more in re.findall(entry, body):
                fields = dict(re.findall(r"(?m)^\s*(display|-|=): *(\S+)", more))
                names = [label, value.strip(), *fields.values()]
                numbers = tuple(_numbers(" ".join(names))[:1])
                citations.labels.update({n.lower(): numbers for n in names if n})
                citations.informative.update(numbers if key == "informative" else ())
