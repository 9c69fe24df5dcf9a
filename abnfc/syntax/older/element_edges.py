"""What the elements of a rule start and end with: a word, a character or a mark."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import reduce
from typing import NamedTuple

from abnfc.syntax.tree import (
    Choice,
    Definition,
    Group,
    Name,
    Node,
    Number,
    Prose,
    Repeat,
    Sequence,
    String,
    names_in,
    walk,
)


class EdgeKind(Enum):
    """What an element starts or ends with, if not with a punctuation mark."""

    TOKEN = auto()  # a word that would run into the next one
    WORD = auto()  # a word that needs no space beside it, such as a quoted string
    BORROWED = auto()  # what another document defines, or prose: most often a word
    CHARACTER = auto()  # such as a digit, of which words are made
    NUMERAL = auto()  # a character at the edge of several words, as in `1 May 20`
    SPACE = auto()
    LINE_END = auto()


Edge = EdgeKind | str
WORDS = {EdgeKind.TOKEN, EdgeKind.WORD, EdgeKind.BORROWED}
CHARACTERS = {EdgeKind.CHARACTER, EdgeKind.NUMERAL}
_NAMES_CHARACTER = re.compile(r"(?i).*(?:alpha|digit|char|hex|byte|quote)$")
_FIELD_NAME = re.compile(r"[A-Z][A-Za-z0-9-]+")
_NAMES_TOKEN = re.compile(r"host(?:name|port)?(?![\w-])")
# The notations' own vocabulary. No white space is implied within these.
LEXICAL = {
    name: kind
    for kind, names in {
        EdgeKind.TOKEN: "token atom",
        EdgeKind.WORD: "word quoted-string comment domain-literal",
        EdgeKind.CHARACTER: "alpha digit hex hexdig char octet text quoted-pair",
        EdgeKind.SPACE: "sp space ht htab tab wsp lws lwsp lwsp-char linear-white-space"
        " ows fws cfws cr lf",
        EdgeKind.LINE_END: "crlf nl",
    }.items()
    for name in names.split()
}


class Ends(NamedTuple):
    first: frozenset[Edge] = frozenset()
    last: frozenset[Edge] = frozenset()
    is_nullable: bool = False


def both(edge: Edge) -> Ends:
    return Ends(frozenset([edge]), frozenset([edge]))


def _either(parts: Iterable[Ends]) -> Ends:
    firsts, lasts, nullable = zip(Ends(), *parts, strict=True)
    return Ends(frozenset().union(*firsts), frozenset().union(*lasts), any(nullable))


def then(one: Ends, other: Ends) -> Ends:
    return Ends(
        one.first | other.first if one.is_nullable else one.first,
        one.last | other.last if other.is_nullable else other.last,
        one.is_nullable and other.is_nullable,
    )


def _in_a_row(parts: list[Ends]) -> Ends:
    ends = reduce(then, parts)
    if not any(part.first & {EdgeKind.TOKEN, ":"} for part in parts):
        return ends
    first, last = (
        frozenset(
            EdgeKind.NUMERAL if edge is EdgeKind.CHARACTER else edge for edge in edges
        )
        for edges in (ends.first, ends.last)
    )
    return Ends(first, last, ends.is_nullable)


class Edges:
    """What the elements of a grammar start and end with."""

    def __init__(self, definitions: list[Definition]) -> None:
        bodies: dict[str, list[Node]] = defaultdict(list)
        users: dict[str, list[str]] = defaultdict(list)
        for each in definitions:
            bodies[each.name.lower()] += each.branches
            for name in names_in(each):
                users[name.lower()].append(each.name.lower())
        self.rules = {name: Ends() for name in bodies if bodies[name]}
        fixed = LEXICAL | {
            name: EdgeKind.CHARACTER
            for name, body in bodies.items()
            if body and isinstance(body[0], Prose) and _NAMES_CHARACTER.match(name)
        }
        self.rules |= {name: both(kind) for name, kind in fixed.items()}
        # In a fixed order, so that the result is the same in every run.
        stale = dict.fromkeys(name for name in self.rules if name not in fixed)
        while stale:
            name, _ = stale.popitem()
            ends = _either([self.rules[name], self.of_choice(bodies[name])])
            if ends != self.rules[name]:
                self.rules[name] = ends
                stale |= dict.fromkeys(n for n in users[name] if n not in fixed)

    def of(self, node: Node) -> Ends:
        match node:
            case Name(name=name):
                return self.of_name(name, bool(_NAMES_CHARACTER.match(name)))
            case Prose(text=text):
                return self.of_name(text, bool(re.match(r"any\b|[\w-]+,? exc", text)))
            case String(value=value):
                return _ends_of_text(value)
            case Number():
                return both(EdgeKind.WORD if is_quote(node) else EdgeKind.CHARACTER)
            case Group(body=body, optional=optional):
                return _either([self.of(body), Ends(is_nullable=optional)])
            case Repeat(body=body, low=low):
                return _either([self.of(body), Ends(is_nullable=not low)])
            case Sequence(items=items):
                return _in_a_row(list(map(self.of, items)))
            case Choice(branches=branches):
                return self.of_choice(branches)

    def of_name(self, name: str, is_character: bool) -> Ends:
        if ends := self.rules.get(name.lower()):
            return ends
        if is_character:
            return both(EdgeKind.CHARACTER)
        return both(EdgeKind.TOKEN if _NAMES_TOKEN.match(name) else EdgeKind.BORROWED)

    def of_choice(self, branches: Iterable[Node]) -> Ends:
        """A choice among single characters is a character, even if some are separators."""
        branches = list(branches)
        ends = _either(map(self.of, branches))
        is_single = not any(isinstance(each, Sequence) for each in branches)
        marks = sum(isinstance(b, String) and len(b.value) == 1 for b in branches)
        if is_single and marks > 2:
            return both(EdgeKind.CHARACTER)
        return ends


def _ends_of_text(text: str) -> Ends:
    def edge(char: str) -> frozenset[Edge]:
        if char.isalnum():
            return frozenset([EdgeKind.TOKEN if text[1:] else EdgeKind.CHARACTER])
        return frozenset([EdgeKind.SPACE if char == " " else char])

    if re.fullmatch(r"\\\W", text):
        return both(EdgeKind.CHARACTER)  # a mark that a backslash escapes
    return Ends(edge(text[0]), edge(text[-1])) if text else Ends(is_nullable=True)


def is_quote(node: Node) -> bool:
    return isinstance(node, Number) and node.values == (0x22,)


def is_space(node: Node) -> bool:
    match node:
        case Name(name=name) | Prose(text=name):
            return LEXICAL.get(name.lower()) is EdgeKind.SPACE
    return isinstance(node, String) and node.value.startswith(" ")


def colon_end(branch: Node, any_case: bool = False) -> int:
    """How many elements spell the `"Date" ":"` of a header field; 0 if it is not one."""
    match branch:
        case Sequence(items=[first, String(value=":"), _, *_]):
            # SIP gives a field two names: ("From" / "f").
            leaf = _first_leaf(first)
            name, count = leaf.value if isinstance(leaf, String) else "", 2
        case Sequence(items=[String(value=text), _, *_]) if text.endswith(":"):
            name, count = text[:-1], 1
        case _:
            return 0
    return count if _FIELD_NAME.fullmatch(name.upper() if any_case else name) else 0


def field_name(branch: Node, any_case: bool = False) -> int:
    """As `colon_end`, but 0 if the rule spells out white space after the colon."""
    if not (count := colon_end(branch, any_case)) or not isinstance(branch, Sequence):
        return 0
    return 0 if is_space(_first_leaf(branch.items[count])) else count


def _first_leaf(node: Node) -> Node:
    return next(n for n in walk(node) if isinstance(n, Name | String | Number | Prose))
