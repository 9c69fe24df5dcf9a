"""The parts of HTML, as ReSpec and Bikeshed take it and as they publish it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from html import unescape

from abnfc.diagnostics import refusal
from abnfc.documents import line_shapes
from abnfc.documents.markup import (
    block_languages,
    html_code,
    html_tags,
    markdown_in_html,
    table_columns,
)
from abnfc.documents.markup.document_parts import (
    Code,
    Comment,
    File,
    FirstColumn,
    Heading,
    Include,
    Paragraph,
    Part,
    SectionEnd,
)
from abnfc.documents.markup.html_tags import Event
from abnfc.documents.markup.includes import line_ranges
from abnfc.documents.sections import Doubt

_USES_MARKDOWN = re.compile(r"""format["']?\s*[:=]\s*["']?markdown""")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSHOWN = ("script", "style", "template", "textarea", "del")
_CONDITIONS = {"include-if", "exclude-if", "hidden"}  # attributes; two are Bikeshed's
_UNNUMBERED = {"no-num", "introductory", "notoc", "no-toc"}
_FRONT = ("abstract", "sotd", "toc", "status")
_EXAMPLE = Paragraph("For example:")  # what the class of that name says
_EXAMPLES = ("div", "aside", "figure", "pre", "xmp")
_CONTAINERS = (*_EXAMPLES, "section", "details", "span", "code")  # have end tags
_INCLUDES = {"include", "include-code", "include-raw"}
_SETTING = re.compile(r"^[ \t]*([\w-]+):(.*)", re.MULTILINE)


def parts(file: File) -> Iterator[Part]:
    return _HtmlReader(has_markdown=bool(_USES_MARKDOWN.search(file.text))).parts(file)


def bikeshed_parts(file: File) -> Iterator[Part]:
    """A Bikeshed source is HTML with Markdown in it."""
    return _HtmlReader(is_bikeshed=True, has_markdown=True).parts(file)


def embedded(file: File, start: int, end: int) -> Iterator[Part]:
    """The code in a stretch of HTML or RFC XML, within another kind of document."""
    events = html_tags.events(file, file.text[start:end], start)
    found = _HtmlReader().walk(file, events, [])
    return (
        part for part in found if isinstance(part, (Code, Comment, Doubt, FirstColumn))
    )


@dataclass
class _HtmlReader:
    is_bikeshed: bool = False
    has_markdown: bool = False
    # The open <section> tags. In ReSpec, their number gives a heading's level.
    sections: list[Event] = field(default_factory=list)
    untitled: list[Event] = field(default_factory=list)  # a section before its heading

    def parts(self, file: File) -> Iterator[Part]:
        text, markdown = file.text, list[tuple[int, Part]]()
        if self.has_markdown or file.name.endswith(".md"):
            text, markdown = markdown_in_html.markdown_in(file)
        return self.walk(file, html_tags.events(file, text), markdown)

    def walk(
        self, file: File, events: list[Event], markdown: list[tuple[int, Part]]
    ) -> Iterator[Part]:
        """`markdown` has the parts that are not in the events, with their offsets."""
        waiting, stream = markdown[::-1], iter(events)
        words: list[str] = []
        in_abnf = False  # right inside an element that is marked, such as a <div>
        examples = _within(events, _is_example)
        conditional = _within(events, lambda e: bool(_CONDITIONS & e.attributes.keys()))
        tables = {e.start: i for i, e in enumerate(events) if e.name == "table"}
        for event in stream:
            start = event.start
            while waiting and waiting[-1][0] < event.end:
                offset, part = waiting.pop()
                yield from _paragraph([*words, file.text[start:offset]])
                yield self.placed(part) if isinstance(part, Heading) else part
                start, words = max(start, offset), []
            if event.kind == "text":
                words.append(file.text[start : event.end])
                in_abnf &= words[-1].isspace()
            elif event.kind == "end":
                in_abnf = False
                yield from self.end(event)
            elif event.kind == "other":
                yield from _comments(file, [event])
            elif event.name == "table":
                yield table_columns.of_html(file, events, tables[event.start])
            elif event.name in html_code.ELEMENTS:
                yield from [_EXAMPLE] if event.start in examples else _paragraph(words)
                element = [event, *_content(file, event, stream)]
                yield from _comments(file, element)
                code = self.code(file, element, in_abnf)
                if isinstance(code, Code) and block_languages.is_abnf(code.language):
                    yield from html_code.unhandled(file, element)
                    if not conditional.isdisjoint(each.start for each in element):
                        message = "this may not be shown on the page, but was read"
                        yield Doubt(file.span_at(event.start), message, "condition")
                yield code
                words, in_abnf = [], False
            elif event.name == "code" and html_code.is_marked(event):
                yield from self.inline(file, [event, *_content(file, event, stream)])
            elif event.kind == "start":
                in_abnf |= event.name != "section" and html_code.is_marked(event)
                yield from self.element(file, event, stream)
                if event.name in ("p", "li", "dd", *_HEADINGS):
                    words = []

    def end(self, event: Event) -> Iterator[SectionEnd]:
        if event.name == "section" and self.sections:
            yield SectionEnd(len(self.sections) + 1)
            self.sections.pop()
            self.untitled.clear()

    def inline(self, file: File, events: list[Event]) -> Iterator[Code]:
        """Outside a <pre>, code may be a whole rule or only the mention of a name."""
        code = html_code.code(file, events, self.is_bikeshed)
        if any(
            isinstance(e, Include) or line_shapes.HEAD.match(e.text) for e in code.lines
        ):
            yield code

    def element(
        self, file: File, event: Event, rest: Iterator[Event]
    ) -> Iterator[Part]:
        if event.name in _UNSHOWN:
            content = _content(file, event, rest)
            if content and event.name in ("del", "script"):
                rows = file.text.count("\n", event.start, content[-1].end)
                yield Comment("\n" * rows, file.span_at(event.start).line)
        elif event.name in _HEADINGS:
            title = _title(file, rest)
            is_numbered = _UNNUMBERED.isdisjoint(event.classes)
            yield self.placed(Heading(int(event.name[1]), title, is_numbered))
        elif event.name == "section" and not self.is_bikeshed:
            self.sections.append(event)
            self.untitled[:] = [event]
            if event.attributes.get("id") == "conformance":  # ReSpec adds its heading
                yield self.placed(Heading(0, "Conformance"))
                self.untitled.clear()
        if target := event.attributes.get("data-include"):
            form = event.attributes.get("data-include-format")
            inner = replace(self, has_markdown=self.has_markdown or form == "markdown")
            reader = None if form == "text" else inner.parts
            yield Include(target, file.span_at(event.start), reader, from_root=True)

    def placed(self, heading: Heading) -> Heading:
        """The first heading of a section is as deep as the section, whatever its tag."""
        depth = len(self.sections) + 1
        if not self.untitled:
            return heading._replace(
                level=max(heading.level, depth + bool(self.sections))
            )
        section = self.untitled.pop()
        is_front = section.attributes.get("id") in _FRONT
        is_numbered = not is_front and _UNNUMBERED.isdisjoint(section.classes)
        return heading._replace(
            level=depth - (heading.level == 1),  # Sphinx has the title in a section
            is_numbered=heading.is_numbered and is_numbered,
            is_appendix="appendix" in section.classes,
        )

    def code(self, file: File, events: list[Event], in_abnf: bool) -> Code | Include:
        if self.is_bikeshed and _INCLUDES.intersection(events[0].classes):
            return self.include(file, events)
        code = html_code.code(file, events, self.is_bikeshed)
        if in_abnf and block_languages.is_unmarked(code.language):
            return code._replace(language="abnf")
        return code

    def include(self, file: File, events: list[Event]) -> Code | Include:
        """Bikeshed's, whose settings are the element's text."""
        opening = events[0]
        content = file.text[opening.end : events[-1].end]
        settings = {k.lower(): value.strip() for k, value in _SETTING.findall(content)}
        span = file.span_at(opening.start)
        include = Include(settings.get("path", ""), span, from_root=True)
        if "include-code" not in opening.classes:
            return include._replace(reader=self.parts)
        if shown := settings.get("show"):
            include = include._replace(selection=line_ranges(shown.replace("*", "")))
        return Code([include], settings.get("highlight", ""))


def _comments(file: File, events: list[Event]) -> Iterator[Comment]:
    for event in events:
        if event.kind == "other" and file.text.startswith("<!--", event.start):
            text = file.text[event.start + len("<!--") : event.end].removesuffix("-->")
            yield Comment(text, file.span_at(event.start).line)


def _is_example(event: Event) -> bool:
    return event.name in _EXAMPLES and "example" in event.classes


def _within(events: list[Event], is_wanted: Callable[[Event], bool]) -> set[int]:
    """The offsets of the events in the elements whose start tags are wanted."""
    inside, name, depth = set(), "", 0
    for event in events:
        if not depth and event.name in _CONTAINERS and is_wanted(event):
            name = event.name
        if name and event.name == name:
            depth += (event.kind == "start") - (event.kind == "end")
            name = name if depth else ""
        if depth:
            inside.add(event.start)
    return inside


def _content(file: File, opening: Event, rest: Iterator[Event]) -> list[Event]:
    """Take the events up to the element's end tag."""
    content: list[Event] = []
    if opening.kind == "empty":
        return content
    for event in rest:
        if event.name == opening.name and event.kind == "end":
            return content
        if event.name == opening.name and event.name in html_code.ELEMENTS:
            break
        content.append(event)
    message = f"this <{opening.name}> has no </{opening.name}>"
    raise refusal(file.span_at(opening.start, opening.end - opening.start), message)


def _title(file: File, rest: Iterator[Event]) -> str:
    """Take the events up to the end of a heading, which any heading's end tag is."""
    words = []
    for event in rest:
        if event.name in _HEADINGS:
            break
        if event.name in html_code.ELEMENTS:
            raise refusal(
                file.span_at(event.start), "the heading before this has no end tag"
            )
        if event.kind == "text":
            words.append(file.text[event.start : event.end])
    return " ".join(unescape("".join(words)).split())


def _paragraph(words: list[str]) -> Iterator[Paragraph]:
    """In Markdown, a blank line starts a paragraph."""
    if text := "".join(words).strip():
        yield Paragraph(" ".join(text.rpartition("\n\n")[2].split()))
