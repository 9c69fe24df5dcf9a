"""A pattern as a graph of shared pieces, so that its size is known before it is written."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from abnfc.export.exactness import NoExport
from abnfc.export.regex.dialects import RegexDialect
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Ranges,
    Repetition,
    Rule,
    Text,
    merged,
    spellings,
)

_QUANTIFIERS = {(0, 1): "?", (0, None): "*", (1, None): "+"}
_MAX_SPLIT = 1000  # copies of a repetition whose count is too large for the dialect

_Kind = Literal["set", "sequence", "choice", "repeat"]


@dataclass(eq=False)
class PatternPiece:
    kind: _Kind
    parts: tuple["PatternPiece", ...] = field(repr=False)
    ranges: Ranges  # of a set
    low: int  # the counts of a repeat
    high: int | None
    group: str  # the name under which a sequence is captured, if it is
    rule: str  # the first that needed it
    dialect: RegexDialect = field(repr=False)

    def __post_init__(self) -> None:
        parts, count = self.parts, max(self.low, self.high or 1)
        own = [token for token in self.tokens(self.group) if isinstance(token, str)]
        self.size: int = sum(map(len, own)) + sum(part.size for part in parts)
        self.depth: int = own.count(")") + max((p.depth for p in parts), default=0)
        # The largest product of nested counts, and the sets with all counts written out.
        self.rounds: int = count * max((part.rounds for part in parts), default=1)
        self.unrolled: int = count * (sum(part.unrolled for part in parts) or 1)
        # In how many ways an engine matches it to no text; 2 stands for any more.
        ways = [part.empties for part in parts]
        self.empties: int = 0
        if self.kind == "sequence":
            self.empties = min(ways, default=1) and max(ways, default=1)
        elif self.kind == "choice" or self.kind == "repeat" and not self.low:
            self.empties = min(sum(ways) + (self.kind == "repeat"), 2)

    def tokens(self, group: str) -> list["str | PatternPiece"]:
        opening = self.dialect.plain_group
        match self.kind:
            case "set":
                return [self.dialect.character_set(self.ranges)]
            case "sequence" if group and self.dialect.named_group:
                return [self.dialect.named_group.format(group), *self.parts, ")"]
            case "sequence":
                return [*self.parts] or [opening, ")"]
            case "choice":
                bars = [token for part in self.parts for token in ("|", part)]
                return [opening, *bars[1:], ")"] if bars else [self.dialect.nothing]
            case "repeat":
                body, count = self.parts[0], _quantifier(self.low, self.high)
                is_atom = body.kind in ("set", "choice") or body.group
                return [body, count] if is_atom else [opening, body, ")", count]

    def written(self) -> Iterator[str]:
        """Groups need names of their own, so a rule's second use is `name_2`."""
        uses: Counter[str] = Counter()
        todo: list[str | PatternPiece] = [self]
        while todo:
            if isinstance(token := todo.pop(), str):
                yield token
                continue
            uses[group := token.group] += 1
            if group and uses[group] > 1:
                group += f"_{uses[group]}"
            todo += reversed(token.tokens(group))


class Pieces:
    """Makes the pieces of rules, callees first. Equal pieces are one object."""

    def __init__(self, dialect: RegexDialect, groups: Mapping[str, str]) -> None:
        """`groups` has the name of the group for each rule that is captured, by key."""
        self.dialect, self.groups = dialect, groups
        self.made: dict[object, PatternPiece] = {}
        self.of_rule: dict[str, PatternPiece] = {}
        self.rule = ""
        self.empty = self.piece("sequence")

    def add(self, rule: Rule) -> None:
        self.rule = rule.name
        piece = self.lower(rule.body)
        if group := self.groups.get(rule.key):
            piece = self.piece("sequence", piece, group=group)
        self.of_rule[rule.key] = piece

    def piece(
        self,
        kind: _Kind,
        *parts: PatternPiece,
        ranges: Ranges = (),
        low: int = 1,
        high: int | None = 1,
        group: str = "",
    ) -> PatternPiece:
        key = kind, parts, ranges, low, high, group
        if key not in self.made:
            self.made[key] = PatternPiece(*key, self.rule, self.dialect)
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
        raise ValueError(f"{expr.label} has no pattern")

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
        if body.empties:  # an engine would go through every required round
            low = 0
        if body.kind == "repeat" and body.high == 1:
            body = body.parts[0]
        most = self.dialect.max_count
        if self.dialect.counts_multiply:
            most //= body.rounds
        if max(low, high or 0) > most:
            return self.split_repeat(body, low, high, most)
        return self.piece("repeat", body, low=low, high=high)

    def split_repeat(
        self, body: PatternPiece, low: int, high: int | None, most: int
    ) -> PatternPiece:
        """`x{1500,2500}` as `x{1000}x{500,1000}x{0,500}`, where 1000 is the `most`."""
        largest = max(low, high or 0)
        # Where counts multiply, ordinary grammars pass the limit; elsewhere none does.
        if not self.dialect.counts_multiply or largest > most * _MAX_SPLIT:
            raise NoExport(
                f"a count in rule {self.rule} is too large:"
                f" the limit is {self.dialect.max_count:,}"
            )
        copies = [
            self.repeat(body, min(max(low - done, 0), most), min(largest - done, most))
            for done in range(0, largest, most)
        ]
        if high is None:
            copies.append(self.repeat(body, 0, None))
        return self.sequence(copies)


def _quantifier(low: int, high: int | None) -> str:
    counts = str(low) if low == high else f"{low},{high or ''}"
    return _QUANTIFIERS.get((low, high), f"{{{counts}}}")
