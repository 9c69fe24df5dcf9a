"""What a document says in words: its sentences, list items and comments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from abnfc.documents import line_shapes
from abnfc.documents.pages import Line
from abnfc.syntax.source import Block

_BULLET = re.compile(r"\s*(?:[o*+•-]|\d{1,2}[.)]|\(\w\))\s+")
_FULL_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bSec)(?<!\bcf)\.[\")]?\s+")
_MAX_SENTENCE = 2000  # characters; more is a table or a listing
_MAX_ITEMS = 60  # paragraphs that one sentence may introduce


class Passage(NamedTuple):
    """A paragraph, a list item or a run of comments."""

    lines: list[Line]
    is_comment: bool = False
    rule_line: int = 0  # the first line of the rule that the comment belongs to
    introduction: str = ""  # the sentence, ending in a colon, that opens its list


class Sentence(NamedTuple):
    text: str
    line: int
    passage: Passage

    @property
    def section(self) -> str:
        return self.passage.lines[0].section


def passages(lines: list[Line], blocks: Sequence[Block]) -> list[Passage]:
    grammar = {number for block in blocks for number, _ in block.lines}
    sections = {line.number: line.section for line in lines if line.text}
    return [*comments(blocks, sections), *_listed(_paragraphs(lines, grammar), grammar)]


def comments(
    blocks: Sequence[Block], sections: Mapping[int, str] = {}
) -> list[Passage]:
    """`sections` gives the section of each line, by its number."""
    return [each for block in blocks for each in _comments(block, sections)]


def sentences(passage: Passage) -> Iterator[Sentence]:
    text = "\n".join(line.text.strip() for line in passage.lines)
    start = row = 0
    for end in [*(stop.end() for stop in _FULL_STOP.finditer(text)), len(text)]:
        if start < end <= start + _MAX_SENTENCE:
            yield Sentence(text[start:end], passage.lines[row].number, passage)
        row += text.count("\n", start, end)
        start = end


def _comments(block: Block, sections: Mapping[int, str]) -> Iterator[Passage]:
    """A comment belongs to the rule above it, unless it starts at that rule's margin."""
    run: list[Line] = []
    rule_line = margin = 0
    for number, text in block.lines:
        comment = line_shapes.comment(text).lstrip("; ")
        has_code, indent = bool(line_shapes.code(text)), line_shapes.indent(text)
        if run and (has_code or not comment):
            yield Passage(run, True, rule_line)
            run = []
        if line_shapes.HEAD.match(text):
            rule_line, margin = number, indent
        elif text.strip() and not has_code and not run and indent <= margin:
            rule_line = 0
        if comment:
            run.append(Line(number, comment, sections.get(number, "")))
    if run:
        yield Passage(run, True, rule_line)


def _paragraphs(lines: list[Line], grammar: set[int]) -> Iterator[Passage]:
    def is_words(line: Line) -> bool:
        return bool(line.text) and line.number not in grammar and not line.is_heading

    for _, group in filter(lambda pair: pair[0], groupby(lines, is_words)):
        paragraph: list[Line] = []
        for line in group:
            follows_end = paragraph and paragraph[-1].text.endswith((".", ":"))
            if paragraph and (
                _BULLET.match(line.text) or line.opens_page and follows_end
            ):
                yield _passage(paragraph)
                paragraph = []
            paragraph.append(line)
        yield _passage(paragraph)


def _passage(lines: list[Line]) -> Passage:
    if line_shapes.is_comment(lines[0].text):
        return Passage(
            [each._replace(text=each.text.lstrip("; ")) for each in lines], True
        )
    return Passage(lines)


def _listed(paragraphs: Iterator[Passage], grammar: set[int]) -> Iterator[Passage]:
    """Gives each item of a list the sentence that opens the list."""
    opening, count = None, 0
    for paragraph in paragraphs:
        first, count = paragraph.lines[0], count + 1
        if opening and count <= _MAX_ITEMS and first.section == opening.section:
            # A sentence that introduces rules does not also introduce what follows them.
            between = range(opening.passage.lines[-1].number, first.number)
            is_next = count == 1 and grammar.isdisjoint(between)
            is_item = _BULLET.match(first.text) or is_next
            if is_item or first.indent > opening.passage.lines[-1].indent:
                paragraph = paragraph._replace(introduction=opening.text)
        if not paragraph.introduction:
            opening = None
        if paragraph.lines[-1].text.endswith(":"):
            opening, count = next(reversed([*sentences(paragraph)]), None), 0
        yield paragraph


def without_bullet(text: str) -> str:
    bullet = _BULLET.match(text)
    return text[bullet.end() :] if bullet else text
