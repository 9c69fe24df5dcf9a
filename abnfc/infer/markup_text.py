"""The running text and the references of a document in XML, HTML or Markdown."""

import re
from collections.abc import Mapping
from html import unescape
from xml.sax import ContentHandler
from xml.sax.xmlreader import AttributesImpl, Locator

from abnfc.documents.file_kinds import Format
from abnfc.documents.markup import html_tags, rfcxml
from abnfc.documents.markup.document_parts import File
from abnfc.documents.pages import Line
from abnfc.infer.citations import Citations, rfc_numbers
from abnfc.syntax.source import numbered_lines

_PARAGRAPHS = {"t", "p", "dl", "ul", "ol", "name", "tr", "sourcecode", "artwork", "pre"}
_SECTIONS = {"section", "h1", "h2", "h3", "h4", "h5", "h6"}
_CODE_WORDS = {"tt", "code"}
_BULLET = "* "
# As in {{RFC3986}}, {{!URI=RFC3986}} or {{Section 3 of -uri}}.
_KRAMDOWN_CITATION = re.compile(
    r"\{\{(?:(?:Sections?|Appendix)[^{}]*?\sof\s+)?[!?-]?([^{}\s=]+)(?:=([^{}\s]+))?[^{}]*\}\}"
)
_FRONT_MATTER = re.compile(r"(?sm)\A---\s*$(.*?)^---")


def read(name: str, text: str, form: Format) -> Citations:
    reader = {"xml": _of_xml, "html": _of_html}.get(form, _of_markdown)
    return reader(File(name, text))


def _of_xml(file: File) -> Citations:
    handler = _RfcXmlHandler()
    rfcxml.feed(file, handler)
    labels = handler.citations.labels
    for shown, anchor in handler.shown_as.items():
        labels[shown] = labels.get(anchor, tuple(rfc_numbers(anchor)))
    return handler.citations


def _of_html(file: File) -> Citations:
    writer = _PlainTextWriter()
    for event in html_tags.events(file, file.text):
        if event.kind == "text":
            text = unescape(file.text[event.start : event.end])
            writer.write(text, file.span_at(event.start).line)
        elif event.kind == "end":
            writer.end(event.name)
        else:
            writer.start(event.name, event.attributes, file.span_at(event.start).line)
    return Citations(writer.lines)


class _PlainTextWriter:
    """Turns elements into lines of text, with an empty line between paragraphs."""

    def __init__(self) -> None:
        self.lines = [Line(1, "")]
        self.sections = 0
        self.prefix = ""  # a bullet that waits for the first words of its item

    def start(self, name: str, attributes: Mapping[str, str], number: int) -> None:
        self.sections += name in _SECTIONS
        if name in ("xref", "relref"):
            self.write(f"[{attributes.get('target', '')}]", number)
        elif name in _CODE_WORDS:
            self.write('"', number)
        elif name in ("li", "dt"):
            self.end_paragraph()
            self.prefix = _BULLET
        else:
            self.end(name)

    def end(self, name: str) -> None:
        if name in _CODE_WORDS:
            self.write('"', self.lines[-1].number)
        elif name in _PARAGRAPHS or name in _SECTIONS:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        self.lines.append(Line(self.lines[-1].number, ""))

    def write(self, text: str, first_number: int) -> None:
        for number, row in enumerate(text.split("\n"), first_number):
            last = self.lines[-1]
            if last.text and last.number == number:
                self.lines[-1] = last._replace(text=last.text + row)
            elif row.strip():
                row, self.prefix = self.prefix + row.lstrip(), ""
                self.lines.append(Line(number, row, str(self.sections)))


class _RfcXmlHandler(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.writer, self.locator = _PlainTextWriter(), Locator()
        self.citations = Citations(self.writer.lines)
        self.shown_as: dict[str, str] = {}  # from <displayreference>: label -> anchor
        self.open: list[str] = []  # the names of the elements around this place
        self.anchors: list[str] = []  # of the open <referencegroup> and <reference>
        self.is_informative = False

    def setDocumentLocator(self, locator: Locator) -> None:
        self.locator = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        attributes = {key: value.lower() for key, value in attrs.items()}
        self.open.append(name)
        self.writer.start(name, dict(attrs.items()), self.locator.getLineNumber() or 1)
        if name == "references":
            self.is_informative = "informative" in attributes.get("title", "")
        elif name in ("reference", "referencegroup"):
            self.anchors.append(attributes.get("anchor", ""))
            self.citations.labels[self.anchors[-1]] = ()
        elif name == "seriesInfo" and attributes.get("name") == "rfc":
            self.add_reference(f"rfc{attributes.get('value')}", self.anchors)
        elif name == "displayreference":
            self.shown_as[attributes.get("to", "")] = attributes.get("target", "")
        elif name.endswith(":include"):
            self.skippedEntity(attributes.get("href", ""))

    def endElement(self, name: str) -> None:
        self.open.pop()
        self.writer.end(name)
        if name in ("reference", "referencegroup"):
            self.anchors.pop()

    def characters(self, content: str) -> None:
        self.writer.write(content, self.locator.getLineNumber() or 1)
        if self.open[-2:] == ["references", "name"]:
            self.is_informative |= "informative" in content.lower()

    def processingInstruction(self, target: str, data: str) -> None:
        self.skippedEntity(data)

    def skippedEntity(self, name: str) -> None:
        """A reference may be an included file, such as reference.RFC.2119.xml."""
        if "references" not in self.open:
            self.characters(unescape(f"&{name};") if name.isalpha() else "")
            return
        for number in rfc_numbers(name.rpartition("/")[2]):
            self.add_reference(f"rfc{number}", [*self.anchors, f"rfc{number}"])

    def add_reference(self, rfc: str, labels: list[str]) -> None:
        for label in labels:
            known = self.citations.labels.get(label, ())
            self.citations.labels[label] = (
                *dict.fromkeys([*known, *rfc_numbers(rfc)]),
            )
            if self.is_informative:
                self.citations.informative.update(rfc_numbers(rfc))


def _of_markdown(file: File) -> Citations:
    """This also serves for other light markup, whose text is nearly plain."""
    citations = Citations([])
    if front := _FRONT_MATTER.match(file.text):
        _read_front_matter(front[1], citations)

    def bracketed(found: re.Match[str]) -> str:
        if numbers := rfc_numbers(found[0]):
            for label in filter(None, found.groups()):
                citations.labels[label.lower()] = (numbers[0],)
        return f"[{found[1]}]" + "\n" * found[0].count("\n")

    text, section = _KRAMDOWN_CITATION.sub(bracketed, file.text).replace("`", '"'), 0
    for number, line in numbered_lines(text):
        section += line.startswith("#")
        citations.lines.append(Line(number, line.rstrip(), str(section)))
        if link := re.match(r" {0,3}\[([^\[\]]+)\]:(.*)", line):
            citations.labels[link[1].lower()] = tuple(rfc_numbers(link[2])[:1])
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
                numbers = tuple(rfc_numbers(" ".join(names))[:1])
                citations.labels.update({n.lower(): numbers for n in names if n})
                citations.informative.update(numbers if key == "informative" else ())
