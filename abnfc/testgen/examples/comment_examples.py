"""The examples in a grammar's comments: `; valid: "..."` and `; invalid: "..."`."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from abnfc.diagnostics import Diagnostic, Span, refusal, warning
from abnfc.documents import abnf_comments, line_shapes
from abnfc.syntax.excerpts import located
from abnfc.syntax.source import Block, Source
from abnfc.testgen.examples.example import Example

# The colon may be missing before a string that ends the line.
_CLAIM = re.compile(r';\s*((?:in)?valid)(?:\s*:\s*|\s+(?="[^"]*"\s*$))', re.IGNORECASE)
_MORE = re.compile(r'\s*;\s*(?="(?:[^"\\]|\\.)*"\s*(?:[,;("]|$))')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SEPARATOR = re.compile(r'[\s,]*(?=")')
_QUOTE = re.compile('["\u201c\u201d]')
_OTHER_QUOTES = tuple("'`\u2018\u201c")


class _StatedVerdict(NamedTuple):
    span: Span
    is_valid: bool
    text: str | None  # None if no string follows the colon


def in_comments(source: Source) -> Iterator[Example | Diagnostic]:
    """The examples, and warnings about them. Each is for the rule it stands in or under."""
    rule = ""
    for block in source.blocks:
        heads = abnf_comments.heads(block, source.dialect)
        above = _above_rules(block, heads)
        for row, claims in enumerate(_by_line(source.file, block)):
            rule = heads.get(row, rule)
            for span, is_valid, text in claims:
                if text is None:
                    message = "not tested: an example is a string in double quotes"
                    yield warning(span, message, code="instruction")
                elif not rule:
                    raise refusal(span, "put this example in or under its rule")
                else:
                    yield Example(rule, text, is_valid, span.file, span.line)
            if claims and row in above:
                message = f"this is tested against {rule}; if it is for {above[row]}, put it under that rule"
                yield warning(claims[0].span, message, code="instruction")


def _above_rules(block: Block, heads: dict[int, str]) -> dict[int, str]:
    """The rows of comments that touch the rule below them and nothing above."""
    found: dict[int, str] = {}
    for head, name in heads.items():
        first = head
        while first and line_shapes.is_comment(block.lines[first - 1][1]):
            first -= 1
        if not first or not block.lines[first - 1][1].strip():
            found |= dict.fromkeys(range(first, head), name)
    return found


def _by_line(file: str, block: Block) -> list[list[_StatedVerdict]]:
    """A comment line that opens with a string goes on with the claim above it."""
    found: list[list[_StatedVerdict]] = []
    for number, line in block.lines:
        earlier = found[-1] if found else []
        is_valid = earlier[-1].is_valid if earlier and _MORE.match(line) else None
        if is_valid is not None and earlier[-1].text is None:
            earlier.pop()
        found.append(list(_claims(file, number, line, is_valid)))
    return found


def _claims(
    file: str, number: int, line: str, is_valid: bool | None
) -> Iterator[_StatedVerdict]:
    """A line may make several claims, each of several strings.

    `is_valid` is given if the line goes on with an earlier claim.
    """

    def span(at: int) -> Span:
        return located(Span(file, number, at + 1, 1, line))

    claim = _CLAIM.search(line, len(line.rstrip()) - len(line_shapes.comment(line)))
    claim = claim if is_valid is None else _MORE.match(line)
    while claim:
        at = claim.end()
        is_valid = claim[1].lower() == "valid" if claim.lastindex else bool(is_valid)
        if not line.startswith(('"', *_OTHER_QUOTES), at):
            yield _StatedVerdict(span(at), is_valid, None)
        elif line[at] != '"':
            raise refusal(span(at), 'write an example as a JSON string, in "..."')
        while gap := _SEPARATOR.match(line, at):
            text, at = _string(line, gap.end(), span(gap.end()))
            yield _StatedVerdict(span(gap.end()), is_valid, text)
        start, claim = claim.end(), _CLAIM.search(line, at)
        stray = _QUOTE.search(line, at, claim.start() if claim else len(line))
        if stray and at > start:
            message = 'a stray quote: write \\" in an example, and a comma between two'
            raise refusal(span(stray.start()), message)


def _string(line: str, start: int, span: Span) -> tuple[str, int]:
    """The value of the JSON string at `start`, and its end."""
    if not (found := _STRING.match(line, start)):
        raise refusal(span, "this example has no closing quote")
    try:
        return json.loads(found[0], strict=False), found.end()
    except json.JSONDecodeError:
        message = "this example is not a JSON string: write a backslash as \\\\"
        raise refusal(span, message) from None
