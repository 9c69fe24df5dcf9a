"""The parts of RFC XML, versions 2 and 3."""

import re
from collections import Counter
from functools import partial
from html.entities import html5
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml.expatreader import DefusedExpatParser

from abnfc.diagnostics import Span, refusal
from abnfc.documents import sections
from abnfc.documents.markup import block_languages
from abnfc.documents.markup.document_parts import (
    Cell,
    Code,
    Comment,
    File,
    FirstColumn,
    Heading,
    Include,
    Listing,
    Paragraph,
    Part,
    SectionEnd,
)
from abnfc.documents.markup.table_columns import CODE_ELEMENTS
from abnfc.documents.sections import MARKUP, Doubt
from abnfc.syntax.excerpts import Run

MAX_EXPANSION = 1 << 20  # characters that a file's entities may add
MAX_DEPTH = 200
_REFERENCE = re.compile(r"&([^\s&;#]+);")
_DECLARATION = re.compile(r"<\?xml\s[^>]*>")
_INSTRUCTION = re.compile(r"""\binclude\s*=\s*["']([^"']*)""")
_FILE_SCHEME = re.compile(r"\Afile:(?://)?")  # xml2rfc takes the rest as a path
_LABEL = re.compile(r"(\d+|[A-Z]{1,2})(\.\d+)*")
_CODE = ("sourcecode", "artwork")
_UNSHOWN = ("iref", "anchor-alias", "include", "fallback")  # empty, within code
_SECTIONS = ("section", "appendix")
# An included file may have several elements, and entities that it does not declare.
_WRAPPER = '<!DOCTYPE included SYSTEM "none"><included>', "</included>"


class _XmlContext(NamedTuple):
    """What the elements around a place say about it."""

    depth: int = 0  # of sections
    in_front: bool = False
    in_back: bool = False
    is_skipped: bool = False  # references hold no grammar, and are mostly includes


def parts(file: File, context: _XmlContext | None = None) -> list[Part]:
    """`context` is that of the include, if the file is included."""
    reader = _XmlReader(file, context or _XmlContext())
    feed(file, reader)
    return reader.parts


def feed(file: File, handler: ContentHandler) -> None:
    """Run a SAX handler over a file, within the limits on entities.

    An external entity is not opened: it is reported to `handler.skippedEntity`, with
    its system identifier as the name.
    """
    text, lead = file.text, 0
    if file.included_at and "<!DOCTYPE" not in text:
        text = _DECLARATION.sub(lambda m: re.sub(".", " ", m[0]), text, count=1)
        text, lead = text.join(_WRAPPER), len(_WRAPPER[0])
    parser = _XmlParser(file, text, lead)
    parser.setContentHandler(handler)
    handler.setDocumentLocator(parser)
    try:
        parser.feed(text.encode(errors="replace").decode())  # no lone surrogates
        parser.close()
    except SAXParseException as failure:
        span = parser.span_of(failure.getLineNumber(), failure.getColumnNumber())
        raise refusal(span, f"not well-formed XML: {failure.getMessage()}") from None


class _XmlParser(DefusedExpatParser):
    """RFCs declare entities, so these are measured rather than forbidden."""

    def __init__(self, file: File, text: str, lead: int) -> None:
        super().__init__(forbid_external=False)
        self.file, self.lead = file, lead
        self.uses = Counter(_REFERENCE.findall(text))
        self.sizes: dict[str, int] = {}
        self.mentioned: set[str] = set()
        self.expansion = 0

    def reset(self) -> None:
        super().reset()
        # A DTD's default for an attribute would be copied to every element.
        vars(self)["_parser"].specified_attributes = True
        if isinstance(handler := self.getContentHandler(), _XmlReader):
            vars(self)["_parser"].CommentHandler = handler.comment

    @property
    def span(self) -> Span:
        return self.span_of(self.getLineNumber(), self.getColumnNumber())

    def span_of(self, number: int | None, column: int | None) -> Span:
        """The place in the file, not counting the `lead` characters put before its text."""
        number = number or 1
        column = (column or 0) - self.lead * (number == 1)
        return self.file.span(number, max(column, 0) + 1)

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
        if is_parameter_entity or name in self.mentioned:
            message = (
                f"the entity {name} is refused: its size cannot be told in advance"
            )
            raise refusal(self.span, message)
        if self.expansion > MAX_EXPANSION:
            message = f"entities expand too far: the limit is {MAX_EXPANSION >> 20} MB"
            raise refusal(self.span, message)

    def defused_unparsed_entity_decl(self, *_: Any) -> None:
        """Allow an entity such as a picture, which is never opened."""

    def external_entity_ref(
        self, context: str | None, base: str | None, target: str, *_: Any
    ) -> int:
        """The parser itself opens nothing."""
        handler = self.getContentHandler()
        if context and isinstance(handler, _XmlReader):
            handler.include(target)
        elif context:  # a DTD has none
            handler.skippedEntity(target)
        return 1


class _XmlTable:
    """Gathers the first column of a `<table>`, or of version 2's `<texttable>`."""

    def __init__(self) -> None:
        self.first_column = FirstColumn([])
        self.width = 0  # of a <texttable>, whose cells follow one another without rows
        self.column = 0  # from 1
        self.in_header = self.in_code = False

    def start(self, name: str, span: Span) -> None:
        self.width += name == "ttcol"
        self.in_header |= name == "thead"
        if name == "tr" or name == "c" and self.column == self.width:
            self.column = 0
        if name in ("td", "th", "c") and not self.in_header:
            self.column += 1
            if self.column == 1:
                self.first_column.cells.append(Cell(span, []))
        elif name in CODE_ELEMENTS and self.column == 1:
            self.first_column.cells[-1].codes.append("")
            self.in_code = True

    def end(self, name: str) -> None:
        self.in_header &= name != "thead"
        self.in_code &= name not in CODE_ELEMENTS

    def characters(self, content: str) -> None:
        if self.in_code:
            self.first_column.cells[-1].codes[-1] += content


class _XmlReader(ContentHandler):
    parser: _XmlParser

    def __init__(self, file: File, context: _XmlContext) -> None:
        super().__init__()
        self.file = file
        self.parts: list[Part] = []
        self.open = [context]  # one for each element
        self.words: list[str] = []  # since the last paragraph began
        self.listing: Listing | None = None
        self.language = ""
        self.source: Include | None = None  # for code that has no text of its own
        self.table: _XmlTable | None = None
        # Where the last start tag stands, and its target, until any text follows it.
        self.empty: tuple[Span, str] | None = None

    def setDocumentLocator(self, locator: Locator) -> None:
        assert isinstance(locator, _XmlParser)
        self.parser = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if len(self.open) > MAX_DEPTH:
            message = f"elements nest too deep: the limit is {MAX_DEPTH}"
            raise refusal(self.parser.span, message)
        context = self.open[-1]
        self.empty = (
            (self.parser.span, attrs.get("target", "")) if self.listing else None
        )
        if name in ("table", "texttable"):
            self.table = _XmlTable()
            self.parts.append(self.table.first_column)
        elif self.table:
            self.table.start(name, self.parser.span)
        if name in ("front", "back"):
            context = context._replace(in_front=name == "front", in_back=name == "back")
        elif name == "references":
            context = context._replace(is_skipped=True)
        elif name in _SECTIONS:
            context = context._replace(depth=context.depth + 1)
            self.parts.append(_heading(context, attrs))
        elif name in _CODE:
            self.start_code(attrs)
        elif name.rpartition(":")[2] == "include":
            is_text = attrs.get("parse") == "text"
            path = unquote(_FILE_SCHEME.sub("", attrs.get("href", "")))
            self.include(path, is_text, "xpointer" in attrs)
            context = context._replace(is_skipped=True)  # its fallback
        if name in ("t", "preamble", *_SECTIONS):
            self.words = []
        self.open.append(context)

    def endElement(self, name: str) -> None:
        context = self.open.pop()
        if name in ("table", "texttable"):
            self.table = None
        elif self.table:
            self.table.end(name)
        if self.empty and name not in _CODE:
            self.empty_in_code(name, *self.empty)
        self.empty = None
        if name in _SECTIONS:
            self.parts.append(SectionEnd(context.depth))
        elif name in _CODE and self.listing:
            lines = self.listing.lines()
            if self.source and not lines:
                lines = [self.source]
            elif self.source and self.source.target.endswith(".abnf"):
                message = "this block has text of its own, so its src was not read"
                self.parts.append(Doubt(self.source.span, message, MARKUP))
            if not context.is_skipped:
                self.parts.append(Code(lines, self.language))
            self.listing = None

    def empty_in_code(self, name: str, span: Span, target: str) -> None:
        """An element without text may still be published as some."""
        is_abnf = block_languages.is_abnf(self.language)
        if self.listing and name in ("xref", "relref"):
            self.listing.add(Run(f"[{target}]", span))
        elif is_abnf and name.rpartition(":")[2] not in _UNSHOWN:
            message = f"abnfc does not handle <{name}> in ABNF, and left it out"
            self.parts.append(Doubt(span, message, MARKUP))

    def comment(self, text: str) -> None:
        self.parts.append(Comment(text, self.parser.span.line))

    def start_code(self, attrs: AttributesImpl) -> None:
        if text := " ".join("".join(self.words).split()):
            self.parts.append(Paragraph(text))
        self.listing, self.words = Listing(self.file), []
        self.language, self.source = attrs.get("type", ""), None
        if target := attrs.get("src"):
            path = unquote(_FILE_SCHEME.sub("", target))
            self.source = Include(path, self.parser.span)

    def processingInstruction(self, target: str, data: str) -> None:
        if target == "rfc" and (found := _INSTRUCTION.search(data)):
            has_suffix = self.listing or found[1].endswith((".xml", ".abnf"))
            self.include(found[1] if has_suffix else f"{found[1]}.xml")

    def include(
        self, target: str, is_text: bool = False, is_part: bool = False
    ) -> None:
        if self.open[-1].is_skipped:
            return
        include = Include(target, self.parser.span)
        if is_part:
            include = include._replace(obstacle="xpointer is not supported")
        if self.listing:
            self.listing.include(include)
        elif is_text:
            self.parts.append(include)
        else:
            reader = partial(parts, context=self.open[-1])
            self.parts.append(include._replace(reader=reader))

    def characters(self, content: str) -> None:
        self.empty = None
        if self.table:
            self.table.characters(content)
        if not self.listing:
            self.words.append(content)
        elif not self.open[-1].is_skipped:
            self.listing.add(Run(content, self.parser.span))

    def skippedEntity(self, name: str) -> None:
        """Version 2 declares HTML's entities in its DTD, which is not read."""
        if f"{name};" in html5:
            self.characters(html5[f"{name};"])
        elif self.listing or not self.file.included_at or self.open[-1].is_skipped:
            self.characters(f"&{name};")
        else:
            message = f"the entity {name} was not read: this file does not declare it"
            self.parts.append(Doubt(self.parser.span, message, "not-included"))


def _heading(context: _XmlContext, attrs: AttributesImpl) -> Heading:
    label = sections.label(attrs.get("pn", ""))
    return Heading(
        context.depth,
        is_numbered=not context.in_front
        and attrs.get("numbered") not in ("false", "no"),
        is_appendix=context.in_back,
        label=label if _LABEL.fullmatch(label) else "",
    )
