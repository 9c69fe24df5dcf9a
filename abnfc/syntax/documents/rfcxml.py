"""The rules in RFC XML, versions 2 and 3. Nothing outside the file is ever read."""

import re
from collections import Counter
from html.entities import html5
from typing import Any
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

from defusedxml.expatreader import DefusedExpatParser

from abnfc.diagnostics import Span, refusal
from abnfc.syntax.documents import marked, sections
from abnfc.syntax.documents.pages import Line
from abnfc.syntax.documents.sections import Found, Numbering

MAX_EXPANSION = 1 << 20  # characters that a document's entities may add
MAX_DEPTH = 200
_REFERENCE = re.compile(r"&([^\s&;#]+);")
_CODE = ("sourcecode", "artwork")
_UNTYPED = ("", "text", "text/plain", "inline", "ascii-art", "drawing")


def read(file: str, text: str) -> Found:
    parser = _Parser(file, text)
    reader = _Reader(file, parser)
    parser.setContentHandler(reader)
    try:
        parser.feed(text.encode(errors="replace").decode())  # no lone surrogates
        parser.close()
    except SAXParseException as failure:
        line, column = failure.getLineNumber(), failure.getColumnNumber()
        span = Span(file, line or 0, (column or 0) + 1)
        raise refusal(span, f"not well-formed XML: {failure.getMessage()}") from None
    return reader.found


class _Parser(DefusedExpatParser):
    """RFCs declare entities, so these are measured rather than forbidden."""

    def __init__(self, file: str, text: str) -> None:
        super().__init__(forbid_external=False)
        self.file = file
        self.uses = Counter(_REFERENCE.findall(text))
        self.sizes: dict[str, int] = {}
        self.mentioned: set[str] = set()
        self.expansion = 0

    def reset(self) -> None:
        super().reset()
        # A DTD's default for an attribute would be copied to every element.
        vars(self)["_parser"].specified_attributes = True

    @property
    def line(self) -> int:
        return self.getLineNumber() or 1

    def defused_entity_decl(
        self, name: str, is_parameter_entity: bool, value: str | None, *_: Any
    ) -> None:
        if value is None:
            return
        inner = _REFERENCE.findall(value)
        self.mentioned.update(inner)
        size = len(value) + sum(self.sizes.get(each, 0) for each in inner)
        self.sizes[name] = size
        self.expansion += size * max(self.uses[name], 1)
        span = Span(self.file, self.line, 1)
        if is_parameter_entity or name in self.mentioned:
            message = (
                f"the entity {name} is refused: its size cannot be told in advance"
            )
            raise refusal(span, message)
        if self.expansion > MAX_EXPANSION:
            message = f"entities expand too far: the limit is {MAX_EXPANSION >> 20} MB"
            raise refusal(span, message)

    def defused_unparsed_entity_decl(self, *_: Any) -> None:
        """Such as a picture, which is never opened."""

    def external_entity_ref(self, context: str | None, *_: Any) -> int:
        """Skip it, and go on."""
        reader = self.getContentHandler()
        if context and isinstance(reader, _Reader):  # a DTD has no context
            reader.not_included()
        return 1


class _Reader(ContentHandler):
    def __init__(self, file: str, parser: _Parser) -> None:
        super().__init__()
        self.file, self.parser = file, parser
        self.found, self.numbering = Found(), Numbering()
        self.open = [("", "")]  # each element, and the section that it is in
        self.language: str | None = None  # inside code
        self.rows: list[tuple[int, list[str]]] = []
        self.has_source = False

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if len(self.open) > MAX_DEPTH:
            message = f"elements nest too deep: the limit is {MAX_DEPTH}"
            raise refusal(Span(self.file, self.parser.line, 1), message)
        section = self.open[-1][1]
        if name == "back":
            self.numbering.in_back = True
        elif name in ("section", "appendix"):
            section = self.label(attrs)
            self.found.sections.add(section)
        elif name in _CODE:
            self.language, self.rows = attrs.get("type", ""), []
            self.has_source = "src" in attrs
        elif name.endswith(":include"):
            self.not_included()
        self.open.append((name, section))

    def label(self, attrs: AttributesImpl) -> str:
        """An unnumbered section counts as a part of the one around it."""
        parent_name, parent = self.open[-1]
        if attrs.get("numbered") in ("false", "no"):
            return parent
        if not parent and parent_name not in ("middle", "back", "rfc", ""):
            return parent
        position = self.numbering.next(parent)
        given = sections.label(attrs.get("pn", ""))
        return given if re.fullmatch(r"(\d+|[A-Z]{1,2})(\.\d+)*", given) else position

    def not_included(self) -> None:
        if not any(name == "references" for name, _ in self.open):
            span = Span(self.file, self.parser.line, 1, section=self.open[-1][1])
            self.found.doubts.append((span, marked.NOT_INCLUDED))

    def characters(self, content: str) -> None:
        if self.language is None:
            return
        for index, part in enumerate(content.split("\n")):
            if index or not self.rows:
                self.rows.append((self.parser.line, []))
            if part:
                number, parts = self.rows[-1]
                self.rows[-1] = number if parts else self.parser.line, parts
                parts.append(part)

    def skippedEntity(self, name: str) -> None:
        """Version 2 declares HTML's entities in its DTD, which is not read."""
        if f"{name};" in html5:
            self.characters(html5[f"{name};"])
        else:
            self.characters(f"&{name};")

    def endElement(self, name: str) -> None:
        if name in _CODE and self.language is not None:
            section = self.open[-1][1]
            lines = [Line(n, "".join(row).rstrip(), section) for n, row in self.rows]
            while lines and not lines[-1].text:
                lines.pop()
            if marked.is_abnf(self.language):
                if self.has_source and not lines:
                    self.not_included()
                marked.add_abnf(self.found, self.file, lines)
            elif self.language in _UNTYPED:
                cure = f'its <{name}> does not have type="abnf"'
                marked.add_unmarked(self.found, self.file, lines, cure)
            self.language = None
        self.open.pop()
