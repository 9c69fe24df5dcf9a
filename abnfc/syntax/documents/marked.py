"""Pieces of XML and Markdown, which say whether they are ABNF."""

import re

from abnfc.syntax.documents import looks, plaintext
from abnfc.syntax.documents.pages import Line
from abnfc.syntax.documents.sections import Found
from abnfc.syntax.source import Block

_INCLUDE = re.compile(r"\s*\{::include")
NOT_INCLUDED = "what this includes was not read; if it has rules, name that file too"


def is_abnf(language: str) -> bool:
    return language.strip().lower().startswith("abnf")


def add_abnf(found: Found, file: str, lines: list[Line]) -> None:
    kept = []
    for line in lines:
        if _INCLUDE.match(line.text):
            found.doubts.append((line.span(file), NOT_INCLUDED))
        elif not looks.CODE_MARKER.match(line.text):
            kept.append(line)
    code = [line for line in kept if looks.code(line.text)]
    if not code:
        return
    numbered = [(line.number, line.text) for line in kept]
    if code[0].text.lstrip().startswith("/") and found.blocks:
        # A rule that is explained one alternative at a time.
        earlier = found.blocks[-1].lines
        assert isinstance(earlier, list)
        earlier += numbered
        return
    heads = [line for line in code if looks.HEAD.match(line.text)] or code
    margin = min(line.indent for line in [code[0], *heads])
    found.blocks.append(Block(numbered, margin, code[0].section))


def add_unmarked(found: Found, file: str, lines: list[Line], cure: str) -> None:
    """Warn if a piece that does not say what it is has rules."""
    if not any("=" in line.text for line in lines):
        return
    defined = plaintext.among(file, lines).blocks
    for number, text in defined[0].lines if defined else ():
        if looks.code(text):
            span = Line(number, text, defined[0].section).span(file)
            message = f"this looks like ABNF, but was left out: {cure}"
            found.doubts.append((span, message))
            return
