"""Cut a block into tokens, and those into rules."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from abnfc.diagnostics import Span
from abnfc.syntax.excerpts import located
from abnfc.syntax.source import Block, Dialect

# An unclosed string or prose value is a token too, so that nothing is scanned twice.
_NOT_A_RULE = r"(?![^\S\n]*[\w-]+[^\S\n]*:?=)"
_PATTERN = r"""
      (?P<gap>     [\s\ufeff\u200b]+ | ;.* )
    | (?P<name>    [A-Za-z_][A-Za-z0-9_-]* )
    | (?P<defined> =/ | = )
    | (?P<foreign> ::?= | /= )
    | (?P<repeat>  [0-9]*[*\#][0-9]* | [0-9]+ )
    | (?P<misquoted> {misquoted} )
    | (?P<string>  (?:%[siSI])? (?: "[^"\n]*"? | '[^'\n]*'? ) )
    | (?P<number>  %[A-Za-z0-9.-]* )
    | (?P<prose>   {prose} <[^>\n]* (?: \n {not_a_rule} [^>\n]* ){{0,20}} >? )
    | (?P<mark>    [/()\[\]] )
    | (?P<other>   . )
    """
# In the older notations, prose may hold <names>, <">, ">" and, at a line's end, comments.
PROSE_COMMENT = r"(?<=[^\S\n]{2});.*(?=\n)"
_NESTED_PROSE = rf"""
    <"> | < (?: "[<>]" | <[^<>\n]*> | {PROSE_COMMENT} | \n {_NOT_A_RULE}
              | (?! "[<>]" | {PROSE_COMMENT} ) [^<>\n] ){{0,1000}} > |
    """
_MISQUOTED = r"""`[^"\n]' | "{3}(?!\S) | \\"[^"\\\n]+\\" """.strip()
_TOKEN = re.compile(
    _PATTERN.format(prose="", misquoted="(?!)", not_a_rule=_NOT_A_RULE), re.VERBOSE
)


@cache
def _older_token() -> re.Pattern[str]:
    pattern = _PATTERN.format(
        prose=_NESTED_PROSE, misquoted=_MISQUOTED, not_a_rule=_NOT_A_RULE
    )
    return re.compile(pattern, re.VERBOSE)


class Token(NamedTuple):
    kind: str  # a group of _PATTERN, the mark itself, or "end"
    text: str
    span: Span
    gap: str  # the white space and comments before it
    indent: int | None  # if it is the first on its line


def tokens(file: str, block: Block, dialect: Dialect = Dialect.ABNF) -> list[Token]:
    """The tokens of a block, followed by one of the kind "end"."""
    text = "\n".join(line for _, line in block.lines)
    found: list[Token] = []
    row = line_start = last_start = last_end = 0
    for match in (_TOKEN if dialect is Dialect.ABNF else _older_token()).finditer(text):
        if match.lastgroup == "gap":
            continue
        start, gap = match.start(), text[last_end : match.start()]
        if breaks := text.count("\n", last_start, start):
            row, line_start = row + breaks, text.rindex("\n", 0, start) + 1
        number, line = block.lines[row]
        column, indent = start - line_start, None
        if "\n" in gap or not found:
            indent = len(re.sub("[\f\ufeff\u200b]", "", line[:column]).expandtabs())
        kind = match[0] if match.lastgroup == "mark" else str(match.lastgroup)
        span = located(
            Span(file, number, column + 1, len(match[0]), line, block.section)
        )
        found.append(Token(kind, match[0], span, gap, indent))
        last_start, last_end = match.span()
    return [*found, Token("end", "", Span(file), text[last_end:], None)]


def rules(found: list[Token]) -> Iterator[list[Token]]:
    """The tokens of each rule.

    Published grammars indent unevenly, so a rule starts at any line that opens with
    `name =`. A name at the margin starts a (faulty) rule too, unless the rule before
    it is plainly unfinished.
    """
    heads = {
        index: token.indent
        for index, token in enumerate(found[:-1])
        if token.indent is not None
        and token.kind in ("name", "prose")
        and found[index + 1].kind in ("defined", "foreign")
        and found[index + 1].indent is None
    }
    margin = min(heads.values(), default=found[0].indent or 0)
    start = depth = 0
    for index, token in enumerate(found):
        at_margin = (
            token.kind == "name" and token.indent is not None and token.indent <= margin
        )
        unfinished = depth > 0 or found[index - 1].kind in ("/", "defined")
        if index and (
            index in heads or token.kind == "end" or at_margin and not unfinished
        ):
            yield found[start:index]
            start, depth = index, 0
        depth += (token.kind in ("(", "[")) - (token.kind in (")", "]"))
