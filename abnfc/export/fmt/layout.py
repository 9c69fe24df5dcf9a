"""Break rules into lines, and line up their `=` signs and comments."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from abnfc.export.fmt.commented_rules import Commented, CommentedRule, SpeltWord
from abnfc.syntax import printer, tree

_MAX_ALIGNED_NAME = 24
_MIN_INDENT = 2
_GUTTER = 2  # between code and the comment beside it
_OR = "/ "


class _Box(NamedTuple):
    """A sequence or a choice, with its brackets joined to its first and last word."""

    parts: list["_Box | SpeltWord"]
    hang: int  # from its first column to that of its further lines
    is_stacked: bool  # if it takes several lines, each part starts one
    width: float  # on one line; infinite if a comment stands inside it
    last: SpeltWord


@dataclass
class _LaidOutLine:
    code: str  # none on an empty line or a comment at the margin
    beside: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    indent: int = 0  # of the comments below


def laid_out(grammar: Commented, width: int) -> str:
    lines: list[_LaidOutLine] = []
    longest = min(_MAX_ALIGNED_NAME, width // 3)
    for paragraph in _paragraphs(grammar.rules):
        lengths = (len(rule.head.text) for rule in paragraph)
        column = max((n for n in lengths if n <= longest), default=0)
        for rule in paragraph:
            lines += [
                _LaidOutLine("", below=rule.above),
                *_rule_lines(rule, column, width),
            ]
    lines.append(_LaidOutLine("", below=grammar.foot))
    texts = _with_comments([line for line in lines if line.code or line.below], width)
    runs = (list(run) for is_text, run in groupby(texts, bool) if is_text)
    return "\n".join("\n".join(run) + "\n" for run in runs)


def _paragraphs(rules: list[CommentedRule]) -> list[list[CommentedRule]]:
    paragraphs: list[list[CommentedRule]] = []
    for rule in rules:
        if not paragraphs or "" in rule.above:
            paragraphs.append([])
        paragraphs[-1].append(rule)
    return paragraphs


def _rule_lines(rule: CommentedRule, column: int, width: int) -> list[_LaidOutLine]:
    definition = rule.definition
    head = f"{rule.head.text:{column}} {'=/' if definition.incremental else '='}"
    body = _boxed(tree.Choice(definition.span, definition.branches), rule.words)
    writer = _RuleWriter(width)
    writer.word(replace(rule.head, text=head))
    indent = writer.indent_for(len(head) + 1)
    if _has_comments(rule.head) or not writer.fits(_first(body)):
        writer.new_line(indent, body)
    else:
        writer.lines[-1].indent = indent
    writer.write(body)
    return writer.lines


def _boxed(
    node: tree.Node, words: dict[int, SpeltWord], before: str = "", after: str = ""
) -> _Box | SpeltWord:
    match node:
        case tree.Group():
            opening, closing = "[]" if node.optional else "()"
            return _boxed(node.body, words, before + opening, closing + after)
        case tree.Repeat():
            return _boxed(node.body, words, before + printer.count(node), after)
        case tree.Sequence(items=children) | tree.Choice(branches=children):
            is_choice = isinstance(node, tree.Choice)
            befores = [before, *[_OR * is_choice] * (len(children) - 1)]
            afters = [*[""] * (len(children) - 1), after]
            parts = [
                _boxed(child, words, opening, closing)
                for child, opening, closing in zip(
                    children, befores, afters, strict=True
                )
            ]
            # The outermost "/" stands under the "=".
            hang = -len(_OR) if is_choice and not before else len(before)
            return _box(parts, hang, is_choice) if parts[1:] else parts[0]
    word = words.get(id(node)) or SpeltWord(printer.element(node))
    return replace(word, text=before + word.text + after)


def _box(parts: list[_Box | SpeltWord], hang: int, is_choice: bool) -> _Box:
    is_cut = any(_has_comments(_last(part)) for part in parts[:-1])
    width = math.inf if is_cut else sum(map(_width, parts)) + len(parts) - 1
    # A long list of plain names or strings fills its lines.
    is_plain = not is_cut and all(isinstance(part, SpeltWord) for part in parts)
    return _Box(parts, hang, is_choice and not is_plain, width, _last(parts[-1]))


def _width(part: _Box | SpeltWord) -> float:
    return len(part.text) if isinstance(part, SpeltWord) else part.width


def _first(part: _Box | SpeltWord) -> SpeltWord:
    return part if isinstance(part, SpeltWord) else _first(part.parts[0])


def _last(part: _Box | SpeltWord) -> SpeltWord:
    return part if isinstance(part, SpeltWord) else part.last


def _has_comments(place: SpeltWord | _LaidOutLine) -> bool:
    return bool(place.beside or place.below)


class _RuleWriter:
    """Writes the lines of one rule."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.lines = [_LaidOutLine("", indent=_MIN_INDENT)]

    @property
    def column(self) -> int:
        """Where the next word would start."""
        code = self.lines[-1].code
        return len(code) + bool(code.strip())

    def fits(self, part: _Box | SpeltWord) -> bool:
        return self.column + _width(part) <= self.width

    def indent_for(self, column: int) -> int:
        """Leaves room on the right, however deep the groups nest."""
        return max(min(column, self.width * 2 // 3), _MIN_INDENT)

    def new_line(self, indent: int, part: _Box | SpeltWord) -> None:
        """Start a line at `indent`, or further left if the first word needs the room."""
        indent = self.indent_for(min(indent, self.width - len(_first(part).text)))
        self.lines.append(_LaidOutLine(" " * indent, indent=indent))

    def word(self, word: SpeltWord) -> None:
        line = self.lines[-1]
        line.code = line.code.ljust(self.column) + word.text
        line.beside, line.below = word.beside, word.below

    def write(self, part: _Box | SpeltWord) -> None:
        if isinstance(part, SpeltWord):
            self.word(part)
            return
        indent = self.column + part.hang
        is_stacked = part.is_stacked and not self.fits(part)
        must_break = False
        for number, child in enumerate(part.parts):
            if must_break or number and not self.fits(child):
                self.new_line(indent, child)
            first_line = self.lines[-1]
            self.write(child)
            took_lines = self.lines[-1] is not first_line
            must_break = is_stacked or took_lines or _has_comments(first_line)


def _with_comments(lines: list[_LaidOutLine], width: int) -> Iterator[str]:
    """Comments beside neighbouring lines start in one column, where they fit."""

    def room(line: _LaidOutLine) -> int:
        """The last column in which its comments can start."""
        return width - max(map(len, line.beside))

    for line in lines:
        if line.beside and len(line.code) + _GUTTER > room(line):
            line.beside, line.below = [], line.beside + line.below
    for _, group in groupby(lines, lambda line: bool(line.beside)):
        run = list(group)
        shared = max(len(line.code) for line in run) + _GUTTER
        for line in run:
            if line.beside:
                column = shared if shared <= room(line) else len(line.code) + _GUTTER
                yield line.code.ljust(column) + line.beside[0]
                yield from (" " * column + text for text in line.beside[1:])
            elif line.code:
                yield line.code
            spare = width - max(map(len, line.below), default=0)
            indent = min(line.indent, max(spare, _MIN_INDENT))
            yield from (" " * indent + text for text in line.below)
