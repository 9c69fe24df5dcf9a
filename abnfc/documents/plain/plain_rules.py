"""The rules in the plain text of an RFC or a draft."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from abnfc.documents import line_shapes, pages
from abnfc.documents.line_folding import unfolded
from abnfc.documents.pages import Line
from abnfc.documents.plain import (
    notation_statements,
    rule_candidates,
    rule_detection,
)
from abnfc.documents.plain.example_rules import Shown, shown_rules
from abnfc.documents.plain.rule_candidates import Candidate
from abnfc.documents.sections import Aside, Doubt, Found
from abnfc.syntax.source import RFC_TEXT, Block, Dialect

_DEFINES = re.compile(r"[\w>]\s*(?:=/?|::=)\s")
_MISSPELT = re.compile(r"\s*(?=[\d.]?[A-Za-z])\S+(?<!\))\s+(?:\S\s*)?=/?(?:\s|$)")


def is_document(text: str) -> bool:
    """Whether it is a document. A grammar file may have errors or one stray sentence."""
    if RFC_TEXT.search(text):
        return True
    lines = pages.lines(text)
    known = rule_candidates.defined(lines)
    paragraphs, after_rule, after_text = 0, False, -1
    for item in rule_candidates.scan("", lines, known):
        if isinstance(item, Candidate):
            after_rule = True
        elif item.is_heading:
            return True
        elif line_shapes.is_english(item.text, known):
            paragraphs += item.number != after_text
            after_text = item.number + 1
            if paragraphs > 1 or not after_rule:
                return True
    return False


class CodeBlock(NamedTuple):
    """Lines that a document sets apart as code, without saying that they are ABNF."""

    lines: list[Line]
    introduction: str = ""  # the paragraph before them


def read(file: str, text: str, dialect: Dialect) -> Found:
    lines = pages.lines(text)
    if "line wrapping per" in text:
        lines = _unfolded(file, lines)
    return among(file, [CodeBlock(lines)], dialect)


def _unfolded(file: str, lines: list[Line]) -> list[Line]:
    """A folded figure ends at the latest with its section, its caption or its marker."""

    def ends(index: int) -> bool:
        line = lines[index]
        return (
            line.is_heading
            or line_shapes.is_caption(line.text)
            or "<CODE ENDS>" in line.text
        )

    numbered = [(line.number, line.text) for line in lines]
    return [lines[i]._replace(text=text) for i, text in unfolded(file, numbered, ends)]


def among(file: str, blocks: Sequence[CodeBlock], dialect: Dialect) -> Found:
    """The blocks are judged together, but no rule goes on from one to the next."""
    pieces = [pages.without_markers(file, block.lines) for block in blocks]
    lines = [line for piece in pieces for line in piece]
    known = rule_candidates.defined(lines)
    items = [
        item
        for piece, block in zip(pieces, blocks, strict=True)
        for item in rule_candidates.scan(file, piece, known, block.introduction)
        # The older notations' own name for the double quote needs no rule.
        if not (isinstance(item, Candidate) and item.name == '<">')
    ]
    possible = [item for item in items if isinstance(item, Candidate)]
    rules = rule_detection.rules_among(possible, known, dialect)
    kept = {rule: rule.block for rule in rules}
    if dialect is Dialect.AS_PUBLISHED and kept:
        stated = notation_statements.stated(lines, list(kept.values()))
        kept = dict(zip(kept, stated, strict=True))
    return Found(
        list(kept.values()),
        [
            doubt
            for item in items
            for doubt in _doubts(file, item, kept, known, dialect)
        ],
        {line.section for line in lines},
        [_aside(file, each, kept) for each in shown_rules(rules.values())],
    )


def _doubts(
    file: str,
    item: Candidate | Line,
    rules: Container[Candidate],
    known: set[str],
    dialect: Dialect,
) -> Iterator[Doubt]:
    if isinstance(item, Line):
        if "=" in item.text and _hides_rule(item.text, known):
            yield Doubt(
                item.span(file),
                "this looks like a rule, but was left out:"
                " a rule starts its line with a name and '='",
            )
    elif item in rules:
        for line, message in item.doubts:
            yield Doubt(line.span(file), message, code="doubtful-line")
        if item.left_out:
            message = f"this may be part of the rule {item.name}, but was left out"
            yield Doubt(item.left_out.span(file), message)
    elif rule_detection.resembles_rule(item):
        yield Doubt(item.head.span(file), _why_left_out(item, dialect))


def _aside(file: str, shown: Shown, blocks: dict[Candidate, Block]) -> Aside:
    rule, rivals, why = shown
    message = (
        f"left out as {why}: {rule.name} is defined in line {rivals[0].head.number}"
    )
    doubt = Doubt(rule.head.span(file), message)
    return Aside(blocks[rule], {each.head.section for each in rivals}, doubt)


def _hides_rule(line: str, known: set[str]) -> bool:
    """Whether the line has a rule after a label or a bullet, or with an invalid name."""
    if misspelt := _MISSPELT.match(line):
        body = line_shapes.code(line[misspelt.end() :])
        uses_rule = not known.isdisjoint(line_shapes.names(body))
        if uses_rule or re.search('^$|""|<>', body) or re.search(r"\w-", misspelt[0]):
            return not line_shapes.is_english(body, known)
    code = line_shapes.code(line.lstrip().removeprefix("<")[:200])
    defines = _DEFINES.search(code)
    if not defines:
        return False
    body = code[defines.end() :]
    return line_shapes.has_abnf(body) and not line_shapes.is_english(body, known)


def _why_left_out(candidate: Candidate, dialect: Dialect) -> str:
    if candidate.operator.endswith(":=") and dialect is Dialect.ABNF:
        return f"left out: '{candidate.operator}' is BNF, not ABNF; --follow reads it"
    return "left out as an example or prose; if it is a rule, add it with --override"
