"""Write out the white space that RFC 822 and RFC 2616 imply.

Both let it stand between words and separators, and not within a word, but their rules
do not say which is which. That is told from the elements on either side of each gap.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, IntEnum, auto
from functools import reduce
from typing import NamedTuple

from abnfc.syntax.source import Notation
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
    nodes_in,
    walk,
)

SPACE_RULES: dict[Notation, str] = {
    "RFC 2616": "implied-LWS = 1*([%x0D.0A] (%x20 / %x09))",
    "RFC 822": """\
implied-CFWS = 1*([%x0D.0A] (%x20 / %x09) / implied-comment)
implied-comment = "(" *(%x00-0C / %x0E-27 / %x2A-5B / %x5D-7F / %x0D.0A (%x20 / %x09)
    / "\\" %x00-7F / implied-comment) ")"
""",
}
_SEPARATORS: dict[Notation, str] = {
    "RFC 2616": "()<>@\\[]?={}",
    "RFC 822": "()<>@\\[]?=.",
}
_DOUBT = "white space, which may not be allowed here"
_FIELD_NAME = re.compile(r"[A-Z][A-Za-z0-9-]+")
# Writing out a repetition names its element twice, so each level doubles a rule's size.
_MAX_UNROLLING = 4


class _Kind(Enum):
    """What an element starts or ends with, if not with a punctuation mark."""

    TOKEN = auto()  # a word that would run into the next one
    WORD = auto()  # one that need not
    BORROWED = auto()  # what another document defines, or prose: most often a word
    CHARACTER = auto()  # such as a digit, of which words are made
    NUMERAL = auto()  # a character at the edge of several words, as in `1 May 20`
    SPACE = auto()
    LINE_END = auto()


_Edge = _Kind | str
_WORDS = {_Kind.TOKEN, _Kind.WORD, _Kind.BORROWED}
_CHARACTERS = {_Kind.CHARACTER, _Kind.NUMERAL}
_NAMES_CHARACTER = re.compile(r"(?i).*(?:alpha|digit|char|hex|byte|quote)$")
# The notations' own vocabulary. No white space is implied within these.
_LEXICAL = {
    name: kind
    for kind, names in {
        _Kind.TOKEN: "token atom",
        _Kind.WORD: "word quoted-string comment domain-literal",
        _Kind.CHARACTER: "alpha digit hex hexdig char octet text quoted-pair",
        _Kind.SPACE: "sp space ht htab tab wsp lws lwsp lwsp-char linear-white-space"
        " ows fws cfws cr lf",
        _Kind.LINE_END: "crlf nl",
    }.items()
    for name in names.split()
}


class _Gap(IntEnum):
    NONE = auto()
    DOUBTFUL = auto()
    OPTIONAL = auto()
    REQUIRED = auto()


class Policy(NamedTuple):
    notation: Notation
    is_certain: bool  # that the rule is made of words at all
    ban: frozenset[str]  # the words with which its section forbids white space


class _Ends(NamedTuple):
    first: frozenset[_Edge] = frozenset()
    last: frozenset[_Edge] = frozenset()
    is_nullable: bool = False


def _both(edge: _Edge) -> _Ends:
    return _Ends(frozenset([edge]), frozenset([edge]))


def _either(parts: Iterable[_Ends]) -> _Ends:
    firsts, lasts, nullable = zip(_Ends(), *parts, strict=True)
    return _Ends(frozenset().union(*firsts), frozenset().union(*lasts), any(nullable))


def _then(one: _Ends, other: _Ends) -> _Ends:
    return _Ends(
        one.first | other.first if one.is_nullable else one.first,
        one.last | other.last if other.is_nullable else other.last,
        one.is_nullable and other.is_nullable,
    )


def _in_a_row(parts: list[_Ends]) -> _Ends:
    ends = reduce(_then, parts)
    if not any(part.first & {_Kind.TOKEN, ":"} for part in parts):
        return ends
    first, last = (
        frozenset(_Kind.NUMERAL if edge is _Kind.CHARACTER else edge for edge in edges)
        for edges in (ends.first, ends.last)
    )
    return _Ends(first, last, ends.is_nullable)


class Edges:
    """What the elements of a grammar start and end with."""

    def __init__(self, definitions: list[Definition]) -> None:
        bodies: dict[str, list[Node]] = defaultdict(list)
        users: dict[str, list[str]] = defaultdict(list)
        for each in definitions:
            bodies[each.name.lower()] += each.branches
            for name in names_in(each) if each.name.lower() not in _LEXICAL else ():
                users[name.lower()].append(each.name.lower())
        self.rules = {name: _Ends() for name in bodies if bodies[name]}
        self.rules |= {name: _both(kind) for name, kind in _LEXICAL.items()}
        # In a fixed order, so that the result is the same in every run.
        stale = dict.fromkeys(name for name in self.rules if name not in _LEXICAL)
        while stale:
            name, _ = stale.popitem()
            ends = _either([self.rules[name], self.of_choice(bodies[name])])
            if ends != self.rules[name]:
                self.rules[name] = ends
                stale |= dict.fromkeys(users[name])

    def of(self, node: Node) -> _Ends:
        match node:
            case Name(name=name):
                return self.of_name(name, bool(_NAMES_CHARACTER.match(name)))
            case Prose(text=text):
                return self.of_name(text, bool(re.match(r"any\b|[\w-]+,? exc", text)))
            case String(value=value):
                return _ends_of_text(value)
            case Number():
                return _both(_Kind.WORD if _is_quote(node) else _Kind.CHARACTER)
            case Group(body=body, optional=optional):
                return _either([self.of(body), _Ends(is_nullable=optional)])
            case Repeat(body=body, low=low):
                return _either([self.of(body), _Ends(is_nullable=not low)])
            case Sequence(items=items):
                return _in_a_row(list(map(self.of, items)))
            case Choice(branches=branches):
                return self.of_choice(branches)

    def of_name(self, name: str, is_character: bool) -> _Ends:
        kind = _Kind.CHARACTER if is_character else _Kind.BORROWED
        return self.rules.get(name.lower()) or _both(kind)

    def of_choice(self, branches: Iterable[Node]) -> _Ends:
        """A choice among characters is a character, though separators be among them."""
        branches = list(branches)
        ends = _either(map(self.of, branches))
        is_single = not any(isinstance(each, Sequence) for each in branches)
        marks = sum(isinstance(b, String) and len(b.value) == 1 for b in branches)
        if is_single and marks > 2:
            return _both(_Kind.CHARACTER)
        return ends


def _ends_of_text(text: str) -> _Ends:
    def edge(char: str) -> frozenset[_Edge]:
        if char.isalnum():
            return frozenset([_Kind.TOKEN if text[1:] else _Kind.CHARACTER])
        return frozenset([_Kind.SPACE if char == " " else char])

    return _Ends(edge(text[0]), edge(text[-1])) if text else _Ends(is_nullable=True)


def _is_quote(node: Node) -> bool:
    return isinstance(node, Number) and node.values == (0x22,)


def colon_end(branch: Node) -> int:
    """How many elements spell `"Name" ":"`, if it is a header field."""
    match branch:
        case Sequence(items=[first, String(value=":"), _, *_]):
            # SIP gives a field two names: ("From" / "f").
            leaf = _first_leaf(first)
            name = leaf.value if isinstance(leaf, String) else ""
            return 2 if _FIELD_NAME.fullmatch(name) else 0
        case Sequence(items=[String(value=name), _, *_]) if name.endswith(":"):
            return 1 if _FIELD_NAME.fullmatch(name[:-1]) else 0
    return 0


def field_name(branch: Node) -> int:
    """`colon_end`, if no white space is written after the colon."""
    if not (count := colon_end(branch)) or not isinstance(branch, Sequence):
        return 0
    return 0 if _is_space(_first_leaf(branch.items[count])) else count


def _first_leaf(node: Node) -> Node:
    return next(n for n in walk(node) if isinstance(n, Name | String | Number | Prose))


def _is_space(node: Node) -> bool:
    match node:
        case Name(name=name) | Prose(text=name):
            return _LEXICAL.get(name.lower()) is _Kind.SPACE
    return isinstance(node, String) and node.value.startswith(" ")


def spaced(definition: Definition, edges: Edges, policy: Policy) -> tuple[Node, ...]:
    if definition.name.lower() in _LEXICAL:
        return definition.branches
    writer = _Writer(definition, edges, policy)
    return tuple(map(writer.branch, definition.branches))


class _Writer:
    def __init__(self, rule: Definition, edges: Edges, policy: Policy) -> None:
        self.span, self.edges, self.policy = rule.span, edges, policy
        # The ban is on this rule if it names its parts, or the rule spells its spaces.
        named = policy.ban.intersection(map(str.lower, names_in(rule)))
        has_spaces = any(map(_is_space, nodes_in(rule)))
        self.is_banned = len(named) > 1 or bool(policy.ban) and has_spaces
        self.space = Name(rule.span, SPACE_RULES[policy.notation].split()[0])
        self.is_mail = policy.notation == "RFC 822"
        self.unrolling = 0

    def gap(self, before: Iterable[_Edge], after: Iterable[_Edge]) -> _Gap:
        """The most that any two of them allow; required only if all require it."""
        gaps = {self.between(left, right) for left in before for right in after}
        if len(gaps) > 1:
            return min(max(gaps), _Gap.OPTIONAL)
        return gaps.pop() if gaps else _Gap.NONE

    def between(self, left: _Edge, right: _Edge) -> _Gap:
        pair = {left, right}
        marks = {edge for edge in pair if isinstance(edge, str)}
        separators = set(_SEPARATORS[self.policy.notation] + ",;:/")
        if pair & {_Kind.SPACE, _Kind.LINE_END} or marks and not marks & separators:
            return _Gap.NONE
        if pair <= _CHARACTERS and _Kind.CHARACTER in pair:
            return _Gap.NONE
        if not self.policy.is_certain:
            return _Gap.DOUBTFUL if pair & _WORDS else _Gap.NONE
        if ";" in marks or "," in marks and not self.is_banned:
            return _Gap.OPTIONAL
        if pair == {_Kind.TOKEN}:
            return _Gap.REQUIRED
        # RFC 2616 leaves open whether 08:12 and HTTP/1.1 are one word or three.
        is_numeral = bool(pair & _CHARACTERS) and marks <= {":", "/"}
        if self.is_banned or self.policy.ban and is_numeral:
            return _Gap.NONE
        if self.policy.ban or is_numeral and not self.is_mail:
            return _Gap.DOUBTFUL
        is_vague = _Kind.BORROWED in pair and pair <= {_Kind.BORROWED, *_CHARACTERS}
        return _Gap.DOUBTFUL if is_vague else _Gap.OPTIONAL

    def filler(self, gap: _Gap) -> list[Node]:
        match gap:
            case _Gap.DOUBTFUL:
                return [self.option([self.space, Prose(self.span, _DOUBT)])]
            case _Gap.OPTIONAL:
                return [self.option([self.space])]
        return [self.space] if gap is _Gap.REQUIRED else []

    def joined(self, items: list[Node]) -> Node:
        flat = [
            part
            for item in map(_unwrapped, items)
            for part in (item.items if isinstance(item, Sequence) else [item])
        ]
        return Sequence(self.span, tuple(flat)) if flat[1:] else flat[0]

    def option(self, items: list[Node]) -> Node:
        return Group(self.span, self.joined(items), True)

    def loop(self, items: list[Node], low: int, high: int | None) -> Node:
        body = Group(self.span, self.joined(items), False)
        return Repeat(self.span, body, low, high, False)

    def branch(self, node: Node) -> Node:
        """A header field also has white space around its colon and at its end."""
        count = field_name(node)
        if not count or not isinstance(node, Sequence):
            return self.written(node)
        name, value = list(node.items[:count]), list(node.items[count:])
        ends_line = value[1:] and self.edges.of(value[-1]) == _both(_Kind.LINE_END)
        end = [value.pop()] if ends_line else []
        space = self.filler(_Gap.OPTIONAL)
        if count == 2:
            blanks = Choice(self.span, (self.value(0x20), self.value(0x09)))
            name.insert(1, self.loop([blanks], 0, None))
        return self.joined([*name, *space, *self.sequence(value), *space, *end])

    def value(self, code: int) -> Node:
        return Number(self.span, "x", (code,), False)

    def written(self, node: Node) -> Node:
        match node:
            case Group(body=body):
                return replace(node, body=self.written(body))
            case Choice(branches=branches):
                return replace(node, branches=tuple(map(self.branch, branches)))
            case Sequence(items=items):
                return self.joined(self.sequence(list(items)))
            case Repeat(high=0):
                return node
            case Repeat():
                return self.comma_list(node) if node.is_list else self.repeat(node)
        return node

    def sequence(self, items: list[Node]) -> list[Node]:
        """An element that may be absent takes its gap with it."""
        ends = [self.edges.of(item) for item in items]
        pivot = next((i for i, each in enumerate(ends) if not each.is_nullable), 0)
        result: list[Node] = []
        before = ends[pivot]
        for index in reversed(range(pivot)):
            gap = self.gap(ends[index].last, before.first)
            result[:0] = self.with_gap(items[index], gap, is_before=False)
            before = _then(ends[index], before)
        result.append(self.written(items[pivot]))
        in_quotes = _is_quote(items[pivot])
        for item, after in zip(items[pivot + 1 :], ends[pivot + 1 :], strict=True):
            is_padding = (
                item is items[-1] and before.last <= _CHARACTERS and after.last == {"="}
            )
            is_closed = in_quotes or is_padding
            gap = _Gap.NONE if is_closed else self.gap(before.last, after.first)
            result += self.with_gap(item, gap, is_before=True)
            before, in_quotes = _then(before, after), in_quotes != _is_quote(item)
        return result

    def with_gap(self, node: Node, gap: _Gap, is_before: bool) -> list[Node]:
        def beside(inner: Node) -> list[Node]:
            if isinstance(inner, Choice):
                inner = Group(self.span, inner, False)
            filler = self.filler(gap)
            return [*filler, inner] if is_before else [inner, *filler]

        if gap is _Gap.NONE:
            return [self.written(node)]
        match node:
            case Group(body=body, optional=True):
                return [self.option(beside(self.written(body)))]
            case Repeat(is_list=False) if self.gap_within(node) is gap:
                body = self.written(node.body)
                return [self.loop(beside(body), node.low, node.high)]
            case Repeat(low=0) if node.high != 0:
                return [self.option(beside(self.written(replace(node, low=1))))]
        if self.edges.of(node).is_nullable:
            gap = min(gap, _Gap.OPTIONAL)
        return beside(self.written(node))

    def gap_within(self, node: Repeat) -> _Gap:
        ends = self.edges.of(node.body)
        return _Gap.NONE if node.high == 1 else self.gap(ends.last, ends.first)

    def repeat(self, node: Repeat) -> Node:
        """`1*x` is `x *(space x)`."""
        gap = self.gap_within(node)
        if gap is _Gap.NONE:
            return replace(node, body=self.written(node.body))
        self.unrolling += 1
        body = self.written(node.body)
        self.unrolling -= 1
        if self.unrolling >= _MAX_UNROLLING:
            return self.loop([*self.filler(_Gap.DOUBTFUL), body], node.low, node.high)
        return self.unrolled(node, [body, self.more(node, [*self.filler(gap), body])])

    def comma_list(self, node: Repeat) -> Node:
        """Both notations allow empty elements, which do not count."""
        item, comma = self.written(node.body), String(self.span, ",", False)
        space = self.filler(_Gap.OPTIONAL)
        leading = self.loop([comma, *space], 0, None)
        if node.low <= 1 and node.high is None:
            rest = [self.loop([*space, comma, self.option([*space, item])], 0, None)]
        else:
            commas = self.loop([*space, comma], 1, None)
            trailing = self.loop([*space, comma], 0, None)
            rest = [self.more(node, [commas, *space, item]), trailing]
        items = self.unrolled(node, [item, *rest])
        return Group(self.span, self.joined([leading, items]), False)

    def more(self, node: Repeat, items: list[Node]) -> Node:
        """The repetitions after the first."""
        return self.loop(items, max(node.low - 1, 0), node.high and node.high - 1)

    def unrolled(self, node: Repeat, items: list[Node]) -> Node:
        return Group(self.span, self.joined(items), optional=not node.low)


def _unwrapped(node: Node) -> Node:
    """Without parentheses that it does not need in a sequence."""
    match node:
        case Group(body=body, optional=False) if not isinstance(body, Choice):
            return body
    return node
