"""The rules in the plain text of an RFC or a draft."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from abnfc.syntax.documents import candidates, judging, looks, pages
from abnfc.syntax.documents.candidates import Candidate
from abnfc.syntax.documents.pages import Line
from abnfc.syntax.documents.sections import Found
from abnfc.syntax.source import RFC_TEXT

_DEFINES = re.compile(r"[\w>]\s*(?:=/?|::=)\s")
_MISSPELT = re.compile(r"\s*(?=[\d.]?[A-Za-z])\S+(?<!\))\s+(?:\S\s*)?=/?(?:\s|$)")


def is_document(text: str) -> bool:
    """As against a grammar, which may have syntax errors or a stray sentence."""
    if RFC_TEXT.search(text):
        return True
    lines = pages.lines(text)
    known = candidates.defined(lines)
    paragraphs, after_rule, after_text = 0, False, -1
    for item in candidates.scan(lines, known):
        if isinstance(item, Candidate):
            after_rule = True
        elif item.is_heading:
            return True
        elif looks.is_english(item.text, known):
            paragraphs += item.number != after_text
            after_text = item.number + 1
            if paragraphs > 1 or not after_rule:
                return True
    return False


class CodeBlock(NamedTuple):
    """Lines that a document sets apart as code, without saying that they are ABNF."""

    lines: list[Line]
    introduction: str = ""  # the paragraph before them


def read(file: str, text: str, follow: bool = False) -> Found:
    return among(file, pages.lines(text), follow)


def among(file: str, lines: list[Line], follow: bool = False) -> Found:
    return among_blocks(file, [CodeBlock(lines)], follow)


def among_blocks(file: str, blocks: Sequence[CodeBlock], follow: bool = False) -> Found:
    """The blocks are judged together, but no rule goes on from one to the next."""
    lines = [line for block in blocks for line in block.lines]
    known = candidates.defined(lines)
    items = [
        item
        for block in blocks
        for item in candidates.scan(block.lines, known, block.introduction)
    ]
    rules = judging.rules_among([c for c in items if isinstance(c, Candidate)], known)
    found = Found(sections={line.section for line in lines})
    doubts: dict[Line, str] = {}
    for item in items:
        if isinstance(item, Line):
            if _hides_rule(item.text, known):
                doubts[item] = (
                    "this looks like a rule, but was left out:"
                    " a rule starts its line with a name and '='"
                )
        elif item in rules:
            found.blocks.append(item.block)
            doubts.update(item.doubts)
        elif judging.resembles_rule(item):
            doubts[item.head] = _why_left_out(item)
    found.doubts = [(line.span(file), message) for line, message in doubts.items()]
    return found


def _hides_rule(line: str, known: set[str]) -> bool:
    """A rule behind a label or a bullet, or with a name that is none."""
    if misspelt := _MISSPELT.match(line):
        body = looks.code(line[misspelt.end() :])
        uses_rule = not known.isdisjoint(looks.names(body))
        if uses_rule or re.search('^$|""|<>', body) or re.search(r"\w-", misspelt[0]):
            return not looks.is_english(body, known)
    code = looks.code(line.lstrip().removeprefix("<")[:200])
    defines = _DEFINES.search(code)
    if not defines:
        return False
    body = code[defines.end() :]
    return looks.has_abnf(body) and not looks.is_english(body, known)


def _why_left_out(candidate: Candidate) -> str:
    if candidate.operator.endswith(":="):
        return f"left out: '{candidate.operator}' is BNF, not ABNF"
    return "left out as an example or prose; if it is a rule, add it with --override"
