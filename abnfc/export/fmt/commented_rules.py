"""A grammar's rules with what the parser drops: comments, empty lines and spellings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from abnfc.diagnostics import GrammarError
from abnfc.syntax import tree
from abnfc.syntax.parser import parse
from abnfc.syntax.source import Block, Dialect, Source
from abnfc.syntax.tokens import Token, rules, tokens

Leaf = tree.Name | tree.String | tree.Number | tree.Prose
_LEAF_TOKENS = ("name", "string", "number", "prose")


@dataclass
class SpeltWord:
    """A name or a terminal as it was spelled, and the comments up to the next one."""

    text: str
    beside: list[str] = field(default_factory=list)  # on its line, and continued below
    below: list[str] = field(default_factory=list)  # on lines of their own


@dataclass
class CommentedRule:
    definition: tree.Definition
    head: SpeltWord
    words: dict[int, SpeltWord]  # by the `id` of the definition's leaves, in order
    above: list[str]  # the comments at the margin before it; "" is an empty line

    @property
    def comments(self) -> list[str]:
        words = [self.head, *self.words.values()]
        inside = [text for word in words for text in word.beside + word.below]
        return [*filter(None, self.above), *inside]


class Commented(NamedTuple):
    rules: list[CommentedRule]
    foot: list[str]  # as `Rule.above`, after the last rule

    @property
    def comments(self) -> list[str]:
        inside = [text for rule in self.rules for text in rule.comments]
        return [*inside, *filter(None, self.foot)]


class _CommentedLine(NamedTuple):
    """One line of the gap between two tokens."""

    indent: int
    comment: str  # or ""


def commented(source: Source) -> Commented:
    """Raises `GrammarError` if any rule is faulty."""
    definitions, found = parse(source._replace(dialect=Dialect.ABNF))
    found += [each for definition in definitions for each in definition.errors]
    if errors := [each for each in found if each.severity == "error"]:
        raise GrammarError(sorted(errors, key=lambda each: each.line))
    parsed = iter(definitions)
    result: list[CommentedRule] = []
    loose: list[str] = []
    for block in source.blocks:
        block_rules, foot = _block(source.file, block, parsed)
        if block_rules:
            block_rules[0].above[:0] = loose
            loose = []
        result += block_rules
        loose += [*foot, ""]
    return Commented(result, loose)


def _block(file: str, block: Block, parsed: Iterator[tree.Definition]) -> Commented:
    found = tokens(file, block)
    above = [line.comment for line in _lines(found[0])]
    result, start = [], 0
    for rule_tokens in rules(found):
        start += len(rule_tokens)
        (head, *words), between = _words(rule_tokens, found[start])
        definition = next(parsed)
        unread = iter(words)
        by_leaf = {id(n): _word_of(n, unread) for n in _leaves(definition.branches)}
        result.append(CommentedRule(definition, head, by_leaf, above))
        above = between
    return Commented(result, above)


def _word_of(leaf: tree.Node, words: Iterator[SpeltWord]) -> SpeltWord:
    word = next(words)
    if not isinstance(leaf, tree.Prose):
        return word
    # The parser joins a sentence that runs over several prose values.
    while len(word.text[1:-1].split()) < len(leaf.text.split()):
        more = next(words)
        word.text = f"{word.text[:-1]} {more.text[1:]}"
        word.below += more.beside + more.below
    if word.text[1:-1].split() == leaf.text.split():
        word.text = f"<{leaf.text}>"  # the spaces in a constraint's strings count
    return word


def _leaves(branches: Iterable[tree.Node]) -> list[tree.Node]:
    return [n for branch in branches for n in tree.walk(branch) if isinstance(n, Leaf)]


def _words(rule: list[Token], after: Token) -> tuple[list[SpeltWord], list[str]]:
    """The rule's words, its name first, and the lines between it and `after`."""
    words: list[SpeltWord] = []
    between: list[str] = []
    margin = rule[0].indent or 0
    for token, following in zip(rule, [*rule[1:], after], strict=True):
        if token.kind in _LEAF_TOKENS:
            words.append(SpeltWord(_spelling(token)))
        lines = _lines(following)
        if following is after:
            # Past its last line, only what is indented still belongs to a rule.
            own = takewhile(lambda x: x.comment and x.indent > margin, lines[1:])
            count = 1 + len(list(own))
            lines, between = lines[:count], [line.comment for line in lines[count:]]
        if lines:
            _attach(words[-1], token, *lines)
    return words, between


def _spelling(token: Token) -> str:
    if token.kind == "prose":
        return f"<{' '.join(token.text[1:-1].split())}>"
    return token.text


def _lines(token: Token) -> list[_CommentedLine]:
    """The lines that end in the gap before a token."""
    lines = token.gap.split("\n")
    return [
        _CommentedLine(len(blank.expandtabs()), (semicolon + text).rstrip())
        for line in (lines if token.kind == "end" else lines[:-1])
        for blank, semicolon, text in [line.partition(";")]
    ]


def _attach(
    word: SpeltWord, token: Token, same_line: _CommentedLine, *others: _CommentedLine
) -> None:
    comments = [line.comment for line in (same_line, *others) if line.comment]
    count = 0
    if same_line.comment and not word.beside + word.below:
        # The comment goes on in the lines that start under it.
        column = len(
            token.span.text.rstrip().removesuffix(same_line.comment).expandtabs()
        )
        under = takewhile(lambda x: x.comment and x.indent >= column - 1, others)
        count = 1 + len(list(under))
    word.beside += comments[:count]
    word.below += comments[count:]
