"""Classic BNF, which has each name in angle brackets: `<label> ::= <letter> | "-"`."""

import re
from collections.abc import Iterator, Set
from itertools import groupby

from abnfc.documents.pages import Line
from abnfc.syntax.source import Block, Conventions

_HEAD = re.compile(r"\s*<([A-Za-z][\w-]*)>\s*::=\s*")
_STRING_OR_NAME = re.compile(r'"[^"]*"|<([A-Za-z][\w-]*)>')
_WORDS = re.compile(r"any [\w\s,-]+")


def blocks(file: str, lines: list[Line]) -> list[Block]:
    """All of a document's rules in it, or none if one has anything else.

    Many documents leave their strings unquoted, or add operators of their own.
    """
    rules = list(_rules(lines))
    defined = {head[1] for head, _ in rules}
    found = [_block(file, head, rule, defined) for head, rule in rules]
    return list(filter(None, found)) if all(found) else []


def _rules(lines: list[Line]) -> Iterator[tuple[re.Match[str], list[Line]]]:
    """Each is a paragraph."""
    for _, group in groupby(lines, lambda line: bool(line.text)):
        paragraph = list(group)
        if head := _HEAD.match(paragraph[0].text):
            yield head, paragraph


def _block(
    file: str, head: re.Match[str], rule: list[Line], defined: Set[str]
) -> Block | None:
    body = " ".join(line.text for line in rule)[head.end() :]
    names = set(filter(None, _STRING_OR_NAME.findall(body)))
    is_notation = not _STRING_OR_NAME.sub("", body).strip(" |[]")
    lines = [_without_brackets(file, line) for line in rule]
    if _WORDS.fullmatch(body):
        lines[0] = lines[0].edited(file, head.end(), head.end(), "<")
        end = len(lines[-1].text)
        lines[-1] = lines[-1].edited(file, end, end, ">")
    elif not (body and is_notation and names <= defined):
        return None
    margin = lines[0].indent
    lines[1:] = [line.prefixed(file, " " * (margin + 2)) for line in lines[1:]]
    numbered = [(line.number, line.text) for line in lines]
    return Block(numbered, margin, rule[0].section, Conventions(is_classic=True))


def _without_brackets(file: str, line: Line) -> Line:
    """Each name stays in its columns."""
    for found in _STRING_OR_NAME.finditer(line.text):
        for at in (found.start(), found.end() - 1) if found[1] else ():
            line = line.edited(file, at, at + 1, " ")
    return line
