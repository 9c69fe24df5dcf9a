"""Which part of a rule's ABNF matched which part of a text.

A parse tree has a node for each rule. A derivation also has one for each string, range,
alternation and repetition, found by laying each rule's body over its node.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from abnfc.grammar.avoided_rules import rules_like
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Counted,
    Expr,
    Grammar,
    Ignoring,
    Repetition,
    Rule,
    Same,
    Text,
    Unknown,
    UpTo,
    spellings,
)
from abnfc.protocols import Node

# The index of the item, branch or body (0) at each level, from a rule's body down.
Path = tuple[int, ...]
Tree = Node[str]

OBSOLETE = "obs-*", "obsolete-*"  # the rules that the plain style keeps out of
_MAX_NAMESAKE_DEPTH = 16  # deeper than this, a node is judged by its name alone

_spellings = lru_cache(maxsize=4096)(spellings)


@dataclass(eq=False, slots=True)
class MatchedPiece:
    """An expression of a rule, and the span of the text that it matched."""

    rule: Rule
    path: Path
    expr: Expr
    start: int
    end: int
    # The items, the one branch, the rounds, or the body of the rule that is called.
    parts: list["MatchedPiece"] = field(default_factory=list)
    node: Tree | None = None  # of the rule that is called

    def walk(self) -> Iterator["MatchedPiece"]:
        """This piece and all below it, in reading order."""
        stack = [self]
        while stack:
            yield (piece := stack.pop())
            stack += reversed(piece.parts)


def shunned_rules(
    grammar: Grammar,
    style: str = "wild",
    avoid: Iterable[str] = (),
    weights: Mapping[str, float] | None = None,
) -> set[str]:
    """The keys of the rules that a generator with these options keeps out of."""
    globs = [*avoid, *(glob for glob, weight in (weights or {}).items() if not weight)]
    globs += OBSOLETE if style == "plain" else ()
    return {key for glob in globs for key in rules_like(grammar, glob)}


def derive(grammar: Grammar, start: str, text: str, tree: Tree) -> MatchedPiece:
    """The derivation of a text from its tree, as a call of the start rule."""
    if (rule := grammar.find(start)) is None:
        raise KeyError(f"no rule is named {start!r}")
    root = MatchedPiece(rule, (), Call(rule.key), 0, len(text), node=tree)
    namesakes = _Namesakes(grammar, text)
    # The walk goes on into each body as it is added.
    for piece in root.walk():
        if isinstance(piece.expr, Call) and piece.node is not None:
            callee = grammar.rules[piece.expr.key]
            piece.parts = _Overlay(namesakes, callee, piece.node).body()
    return root


class _Namesakes:
    """Tells apart rules whose nodes have the same name, such as a profile's variants."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        self.grammar, self.text = grammar, text
        self._rules_named = Counter(rule.name for rule in grammar.rules.values())
        self._fits: dict[tuple[str, int, int], bool] = {}
        self._depth = 0

    def is_node_of(self, rule: Rule, node: Tree) -> bool:
        if node.rule != rule.name or self._rules_named[rule.name] == 1:
            return node.rule == rule.name
        has_ignored_text = len(node.text) < node.end - node.start
        if has_ignored_text or self._depth == _MAX_NAMESAKE_DEPTH:
            return True
        if (known := (rule.key, node.start, node.end)) not in self._fits:
            self._depth += 1
            self._fits[known] = bool(_Overlay(self, rule, node).body())
            self._depth -= 1
        return self._fits[known]


class _Position(NamedTuple):
    offset: int
    child: int  # the index of the node's next child


class _Match(NamedTuple):
    """Expressions in a row that matched: the last one, linked to those before it."""

    before: "_Match | None"
    expr: Expr
    path: Path
    start: _Position
    end: _Position
    inside: "_Match | None"  # its own parts


# For each position at which a row can end, its preferred match; None for an empty row.
_Rows = dict[_Position, _Match | None]


class _Overlay:
    """Matches one rule's body against one node's own characters and children."""

    def __init__(self, namesakes: _Namesakes, rule: Rule, node: Tree) -> None:
        self.namesakes, self.rule, self.node = namesakes, rule, node
        self.grammar, self.text = namesakes.grammar, namesakes.text
        self.children = node.children
        self.known: dict[tuple[Path, _Position], _Rows] = {}

    def body(self) -> list[MatchedPiece]:
        """The piece for the whole body.

        There is none if the tree leaves out empty calls, or if the node has ignored text.
        """
        rows = self.extend({_Position(self.node.start, 0): None}, self.rule.body, ())
        return self.pieces(rows.get(_Position(self.node.end, len(self.children))))

    def pieces(self, match: _Match | None) -> list[MatchedPiece]:
        row = []
        while match:
            span = match.start.offset, match.end.offset
            parts = self.pieces(match.inside)
            row.append(MatchedPiece(self.rule, match.path, match.expr, *span, parts))
            if isinstance(match.expr, Call):
                row[-1].node = self.children[match.start.child]
            match = match.before
        return row[::-1]

    def extend(self, rows: _Rows, expr: Expr, path: Path) -> _Rows:
        """The rows with one more expression. Earlier expressions take all they can."""
        longer: _Rows = {}
        for start in sorted(rows, reverse=True):
            if (path, start) not in self.known:
                self.known[path, start] = self.insides(expr, path, start)
            for end, inside in self.known[path, start].items():
                if end not in longer:
                    longer[end] = _Match(rows[start], expr, path, start, end, inside)
        return longer

    def insides(self, expr: Expr, path: Path, start: _Position) -> _Rows:
        rows: _Rows = {start: None}
        match expr:
            case Concatenation(items):
                for index, item in enumerate(items):
                    rows = self.extend(rows, item, (*path, index))
                return rows
            case Alternation(branches):
                found: _Rows = {}
                for index, branch in enumerate(branches):
                    found = self.extend(rows, branch, (*path, index)) | found
                return found
            case Repetition():
                return self.rounds(expr, path, start)
            case Counted(body=body) | UpTo(body=body) | Ignoring(body=body):
                return self.extend(rows, body, (*path, 0))
            case Same():
                # The tree has no node for it, so it may be any text up to the next node.
                ends = range(start.offset, self.next_node_start(start) + 1)
                return {_Position(end, start.child): None for end in ends}
            case _:
                end = self.after(expr, start)
                return {} if end is None else {end: None}

    def rounds(self, loop: Repetition, path: Path, start: _Position) -> _Rows:
        rows: _Rows = {start: None}
        found: _Rows = {}
        count = 0
        while rows and count != loop.high:
            longer = self.extend(rows, loop.body, (*path, 0))
            if count < loop.low and longer.keys() == rows.keys():
                count = loop.low - 1  # the rest of the minimum is empty rounds
            elif count >= loop.low:
                found |= rows
            rows = {end: row for end, row in longer.items() if end not in found}
            count += 1
        return rows | found

    def next_node_start(self, at: _Position) -> int:
        has_child = at.child < len(self.children)
        return self.children[at.child].start if has_child else self.node.end

    def after(
        self, leaf: Call | Chars | Text | Unknown, at: _Position
    ) -> _Position | None:
        """Where a leaf ends that starts here, if it matches."""
        child = self.children[at.child] if at.child < len(self.children) else None
        if isinstance(leaf, Call):
            if child is None or child.start != at.offset:
                return None
            fits = self.namesakes.is_node_of(self.grammar.rules[leaf.key], child)
            return _Position(child.end, at.child + 1) if fits else None
        if isinstance(leaf, Unknown):
            return None
        wanted = [leaf.ranges] if isinstance(leaf, Chars) else _spellings(leaf)
        end = at.offset + len(wanted)
        fits = end <= self.next_node_start(at) and all(
            any(low <= ord(char) <= high for low, high in ranges)
            for char, ranges in zip(self.text[at.offset : end], wanted, strict=True)
        )
        return _Position(end, at.child) if fits else None
