"""The code in an element of HTML: its language, and its text without markup."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from abnfc.documents.markup import block_languages, html_tags
from abnfc.documents.markup.document_parts import Code, File, Include, Listing
from abnfc.documents.markup.html_tags import Event
from abnfc.documents.sections import MARKUP, Doubt
from abnfc.syntax.excerpts import Run

ELEMENTS = ("pre", "xmp", "sourcecode", "artwork")
_LANGUAGE_ATTRIBUTES = (
    "highlight",
    "data-highlight",
    "data-lang",
    "data-language",
    "type",
)
_STRUCK = ("del", "s", "strike")
_QUOTED_MARKUP = re.compile(r'"<(?:[^"<>]*>|[!?/][\w\[-]*)"')
_LANGUAGE_CLASS = re.compile(r"(?:language|lang|highlight(?:-source)?)-(.+)")
# Classes that name another language, or data for Bikeshed.
_OTHER_CLASS = re.compile(
    r"idl|webidl|cddl|js|javascript|json|css|html|xml|http|abnfc.*"
    r"|metadata|anchors|biblio|link-defaults|ignored-specs|railroad|simpledef|\w+def"
)


def is_marked(event: Event) -> bool:
    return any(map(block_languages.is_abnf, _marks(event)))


def code(file: File, events: Sequence[Event], shorthands: bool) -> Code:
    """`events` go from the element's start tag to before its end tag."""
    opening, *content = events
    wrappers = [opening, *(e for e in content[:2] if e.name == "code")]
    marks = [mark for event in wrappers for mark in _marks(event)]
    language = next(filter(block_languages.is_abnf, marks), marks[0] if marks else "")
    for event in wrappers:
        if target := event.attributes.get("data-include"):
            return Code(
                [Include(target, file.span_at(event.start), from_root=True)], language
            )
    listing = Listing(file)
    for run in _runs(file, content, opening.name == "xmp", shorthands):
        listing.add(run)
    if (target := opening.attributes.get("src")) and not listing.lines():
        listing.include(Include(target, file.span_at(opening.start)))
    return Code(listing.lines(), language)


def unhandled(file: File, events: Sequence[Event]) -> Iterator[Doubt]:
    """Warn of the markup in a block of ABNF that may make its text another one."""
    for index, event in enumerate(events):
        names = ["data-transform"]
        if index and not (event.name == "code" and index < 3):  # `code` reads those
            names += ["data-include", "src"]
        for name in filter(event.attributes.get, names):
            message = (
                f"abnfc does not handle {name} here, and read the block without it"
            )
            yield Doubt(file.span_at(event.start), message, MARKUP)
    # Quoted strings are lost as markup in `"<b>" x "</b>"`.
    paired = _paired(events[1:])
    for event in events[1:]:
        is_hidden = event.kind == "other" or event.start in paired
        if is_hidden and _QUOTED_MARKUP.match(file.text, event.start - 1):
            message = "this was read as markup, as a browser would: write &lt; for <"
            yield Doubt(file.span_at(event.start), message, MARKUP)


def _has_bare_words(event: Event) -> bool:
    """Unlike <a id="x"/>, <see RFC 3986/> is a prose value."""
    return bool(event.attributes) and not any(event.attributes.values())


def _marks(event: Event) -> Iterator[str]:
    yield from filter(None, map(event.attributes.get, _LANGUAGE_ATTRIBUTES))
    for name in [*event.classes, event.attributes.get("lang", "")]:
        if named := _LANGUAGE_CLASS.fullmatch(name):
            yield named[1]
        elif block_languages.is_abnf(name) or _OTHER_CLASS.fullmatch(name):
            yield name


def _runs(
    file: File, content: Sequence[Event], is_raw: bool, shorthands: bool
) -> Iterator[Run]:
    """A tag without a partner is text: it is a prose value, such as <any octet>."""
    paired, deleted = _paired(content), 0
    for event in content:
        if event.start in paired:
            deleted += (event.name in _STRUCK) * (1 if event.kind == "start" else -1)
            if event.kind == "end" and event.name in ("div", "p"):
                yield Run("\n", file.span_at(event.start))
        elif deleted or event.kind == "other" or event.name == "wbr":
            continue
        elif event.name == "br":
            yield Run("\n", file.span_at(event.start))
        elif event.kind == "cdata":
            yield from html_tags.verbatim(
                file, event.start + len("<![CDATA["), event.end - len("]]>")
            )
        elif is_raw:
            yield from html_tags.verbatim(file, event.start, event.end)
        elif event.kind != "empty" or _has_bare_words(event):
            yield from html_tags.decoded(file, event.start, event.end, shorthands)


def _paired(content: Sequence[Event]) -> set[int]:
    """The offsets of the start and end tags that have a partner."""
    paired: set[int] = set()
    open_: dict[str, list[int]] = defaultdict(list)
    for event in content:
        if event.kind == "start":
            open_[event.name].append(event.start)
        elif event.kind == "end" and open_[event.name]:
            paired |= {open_[event.name].pop(), event.start}
    return paired
