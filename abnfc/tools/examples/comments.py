"""The examples in a grammar's comments: `; valid: "..."` and `; invalid: "..."`."""

import json
import re
import warnings
from collections.abc import Iterator

from abnfc.diagnostics import Span, refusal
from abnfc.syntax.documents import looks
from abnfc.syntax.excerpts import located
from abnfc.syntax.source import Block, Source
from abnfc.syntax.tokens import rules, tokens
from abnfc.tools.examples.model import Example

_CLAIM = re.compile(r";\s*((?:in)?valid)\s*:\s*", re.IGNORECASE)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SEPARATOR = re.compile(r'[\s,]*(?=")')
_QUOTE = re.compile('["\u201c\u201d]')
_OTHER_QUOTES = tuple("'`\u2018\u201c")


def in_comments(source: Source, follow: bool) -> Iterator[Example]:
    """Each belongs to the rule that it stands in or under."""
    rule = ""
    for block in source.blocks:
        heads = _heads(block, follow)
        for row, (number, line) in enumerate(block.lines):
            rule = heads.get(row, rule)
            for span, is_valid, text in _claims(source.file, number, line):
                if not rule:
                    raise refusal(span, "put this example in or under its rule")
                yield Example(rule, text, is_valid, span.file, span.line)


def _heads(block: Block, follow: bool) -> dict[int, str]:
    """The name of each rule, by the index of its first line."""
    rows = [(row, str(line)) for row, (_, line) in enumerate(block.lines)]
    found = rules(tokens("", block._replace(lines=rows), follow))
    return {
        rule[0].span.line: rule[0].text.strip("<>")
        for rule in found
        if rule[1:] and rule[1].kind in ("defined", "foreign")
    }


def _claims(file: str, number: int, line: str) -> Iterator[tuple[Span, bool, str]]:
    """A line may make several claims, each of several strings."""

    def span(at: int) -> Span:
        return located(Span(file, number, at + 1, 1, line))

    claim = _CLAIM.search(line, len(line.rstrip()) - len(looks.comment(line)))
    while claim:
        at, is_valid = claim.end(), claim[1].lower() == "valid"
        if not line.startswith(('"', *_OTHER_QUOTES), at):
            place = span(at)
            message = "not tested: an example is a string in double quotes"
            warnings.warn(f"{place.file}:{place.line}: {message}", stacklevel=2)
        elif line[at] != '"':
            raise refusal(span(at), 'write an example as a JSON string, in "..."')
        while gap := _SEPARATOR.match(line, at):
            text, at = _string(line, gap.end(), span(gap.end()))
            yield span(gap.end()), is_valid, text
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
