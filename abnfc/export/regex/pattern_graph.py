"""A pattern as a graph of shared pieces, so that its size is known before it is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from abnfc.grammar.model import (
    MAX_CODE_POINT,
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Ranges,
    Repetition,
    Rule,
    Text,
    Unknown,
    merged,
    spellings,
)

_OPEN = "(?:"
_NAMED = {0x09: r"\t", 0x0A: r"\n", 0x0D: r"\r"}
_QUANTIFIERS = {(0, 1): "?", (0, None): "*", (1, None): "+"}


@dataclass(eq=False)
class PatternPiece:
    kind: Literal["set", "sequence", "choice", "repeat"]
    parts: tuple["PatternPiece", ...] = field(repr=False)
    ranges: Ranges
    low: int
    high: int | None
    rule: str  # the first that needed it

    def __post_init__(self) -> None:
        own = [token for token in self.tokens() if isinstance(token, str)]
        self.size: int = sum(map(len, own)) + sum(part.size for part in self.parts)
        self.depth: int = own.count(_OPEN) + max(
            (part.depth for part in self.parts), default=0
        )
        # In how many ways `re` matches it to no text; 2 stands for any more.
        ways = [part.empties for part in self.parts]
        self.empties: int = 0
        if self.kind == "sequence":
            self.empties = min(ways, default=1) and max(ways, default=1)
        elif self.kind == "choice" or self.kind == "repeat" and not self.low:
            self.empties = min(sum(ways) + (self.kind == "repeat"), 2)

    def tokens(self) -> list["str | PatternPiece"]:
        match self.kind:
            case "set":
                return [_set(self.ranges)]
            case "sequence":
                return [*self.parts] or [_OPEN, ")"]
            case "choice":
                bars = [token for part in self.parts for token in ("|", part)]
                return [_OPEN, *bars[1:], ")"] if bars else ["(?!)"]
            case "repeat":
                body, count = self.parts[0], _quantifier(self.low, self.high)
                is_atom = body.kind in ("set", "choice")
                return [body, count] if is_atom else [_OPEN, body, ")", count]

    def written(self) -> Iterator[str]:
        todo: list[str | PatternPiece] = [self]
        while todo:
            if isinstance(token := todo.pop(), str):
                yield token
            else:
                todo += reversed(token.tokens())


class Pieces:
    """Makes the pieces of rules, callees first. Equal pieces are one object."""

    def __init__(self) -> None:
        self.made: dict[object, PatternPiece] = {}
        self.of_rule: dict[str, PatternPiece] = {}
        self.rule = ""
        self.empty = self.piece("sequence")

    def add(self, rule: Rule) -> None:
        self.rule = rule.name
        self.of_rule[rule.key] = self.lower(rule.body)

    def piece(
        self,
        kind: Literal["set", "sequence", "choice", "repeat"],
        *parts: PatternPiece,
        ranges: Ranges = (),
        low: int = 1,
        high: int | None = 1,
    ) -> PatternPiece:
        key = kind, parts, ranges, low, high
        if key not in self.made:
            self.made[key] = PatternPiece(*key, self.rule)
        return self.made[key]

    def lower(self, expr: Expr) -> PatternPiece:
        match expr:
            case Chars(ranges):
                return self.piece("set", ranges=ranges)
            case Text():
                each = spellings(expr)
                return self.sequence([self.piece("set", ranges=r) for r in each])
            case Call(key):
                return self.of_rule[key]
            case Concatenation(items):
                return self.sequence(list(map(self.lower, items)))
            case Alternation(branches):
                return self.choice(list(map(self.lower, branches)))
            case Repetition(body, low, high):
                return self.repeat(self.lower(body), low, high)
            case Unknown(label):
                raise ValueError(f"{label} has no pattern")

    def sequence(self, items: list[PatternPiece]) -> PatternPiece:
        items = [item for item in items if item is not self.empty]
        return items[0] if len(items) == 1 else self.piece("sequence", *items)

    def choice(self, branches: list[PatternPiece]) -> PatternPiece:
        flat = [p for b in branches for p in (b.parts if b.kind == "choice" else [b])]
        if ranges := merged([each for piece in flat for each in piece.ranges]):
            chars = self.piece("set", ranges=ranges)
            flat = [chars if piece.kind == "set" else piece for piece in flat]
        rest = [piece for piece in dict.fromkeys(flat) if piece is not self.empty]
        if self.empty not in flat:
            return rest[0] if len(rest) == 1 else self.piece("choice", *rest)
        return self.repeat(self.choice(rest), 0, 1) if rest else self.empty

    def repeat(self, body: PatternPiece, low: int, high: int | None) -> PatternPiece:
        if body is self.empty or high == 1 and (low or body.empties):
            return body
        if body.empties:  # `re` would go through every required round, however many
            low = 0
        if body.kind == "repeat" and body.high == 1:
            body = body.parts[0]
        return self.piece("repeat", body, low=low, high=high)


def _quantifier(low: int, high: int | None) -> str:
    counts = str(low) if low == high else f"{low},{high or ''}"
    return _QUANTIFIERS.get((low, high), f"{{{counts}}}")


def _set(ranges: Ranges) -> str:
    if len(ranges) == 1 and ranges[0][0] == ranges[0][1]:
        return _char(ranges[0][0], special="\\.^$*+?{}[]|()")
    fenced = pairwise([(-1, -1), *ranges, (MAX_CODE_POINT + 1, 0)])
    gaps = tuple((a + 1, b - 1) for (_, a), (b, _) in fenced if b - a > 1)
    if gaps and ranges[-1][1] == MAX_CODE_POINT:
        return f"[^{_members(gaps)}]"
    return f"[{_members(ranges)}]"


def _members(ranges: Ranges) -> str:
    # Python warns of "[", "--", "&&", "~~" and "||" in a set; no member is doubled.
    def char(code: int) -> str:
        return _char(code, special="\\[]^-")

    return "".join(
        char(low) + "-" * (high > low + 1) + char(high) * (high > low)
        for low, high in ranges
    )


def _char(code: int, special: str) -> str:
    """Visible ASCII only, so that no terminal, editor or `strip` can change it."""
    if 0x20 < code < 0x7F:
        return "\\" * (chr(code) in special) + chr(code)
    if code <= 0xFF:
        return _NAMED.get(code, f"\\x{code:02x}")
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
