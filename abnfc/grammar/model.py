"""The checked grammar: a small normal form that everything after the checker reads.

Names are resolved, `=/` is merged, `#` lists are expanded, groups are gone, and an
option is a repetition of at most one. Core rules are written out where they are
used, so they have no `Rule` unless the grammar defines or extends them or names one
as a start. `<A except B>` is worked out, and written with the plain expressions.
Otherwise an expression keeps the shape and order that its author gave it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

MAX_CODE_POINT = 0x10FFFF

Ranges = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Chars:
    """One character out of sorted, disjoint, inclusive ranges of code points."""

    ranges: Ranges
    label: str = field(default="", compare=False)  # as in ABNF: DIGIT, %x30-39


@dataclass(frozen=True)
class Text:
    """A string, perhaps empty. With `fold`, ASCII letters match in either case."""

    value: str
    fold: bool
    label: str = field(default="", compare=False)  # as in ABNF: "a", %x0D.0A, CRLF


@dataclass(frozen=True)
class Unknown:
    """Prose, an undefined rule, or a value that is no character. It may match any text."""

    label: str  # as in ABNF: <see section 4>, mystery, %x110000


@dataclass(frozen=True)
class Call:
    key: str  # of a rule in the same `Grammar`


@dataclass(frozen=True)
class Concatenation:
    items: tuple["Expr", ...]


@dataclass(frozen=True)
class Alternation:
    branches: tuple["Expr", ...]


@dataclass(frozen=True)
class Repetition:
    body: "Expr"
    low: int
    high: int | None


@dataclass(frozen=True)
class Counted:
    """`<N octets of A>`: `body` matches as many characters as the latest `N` says."""

    count: str  # the key of the rule N
    base: int  # 10, or 16 for `<hex N octets of A>`
    body: "Expr"
    label: str = field(default="", compare=False)  # as in ABNF, with its brackets


@dataclass(frozen=True)
class Same:
    """`<same N>`: the text of the latest `N`. With `fold`, in any case."""

    key: str
    fold: bool
    label: str = field(default="", compare=False)


@dataclass(frozen=True)
class UpTo:
    """`<A up to B>`: `body` matches all that comes before the first `delimiter`.

    The delimiter is left to be read. It is a `Text`, a `Same`, or a `Concatenation`
    of those: the linker has written out any rules that it names.
    """

    body: "Expr"
    delimiter: "Expr"
    label: str = field(default="", compare=False)


@dataclass(frozen=True)
class Ignoring:
    """`<A ignoring B>`: `body` matches the text once every `ignored` is taken out.

    It is always the whole body of a rule.
    """

    body: "Expr"
    ignored: "Expr"
    label: str = field(default="", compare=False)


Constraint = Counted | Same | UpTo | Ignoring
Expr = (
    Chars
    | Text
    | Unknown
    | Call
    | Concatenation
    | Alternation
    | Repetition
    | Constraint
)


@dataclass(frozen=True)
class Rule:
    key: str  # lower case; "origin.name" for a borrowed rule
    name: str  # as spelled
    body: Expr
    text: str  # canonical ABNF, "name = ...", in lines of at most 76 columns if it can
    origin: str | None = None  # the imported grammar that it is borrowed from

    @property
    def title(self) -> str:
        """The key in the author's spelling, such as `rfc3986.URI`."""
        return f"{self.origin}.{self.name}" if self.origin else self.name


@dataclass(frozen=True)
class Grammar:
    rules: Mapping[str, Rule]  # by key: its own in order, then those that it borrows

    def find(self, name: str) -> Rule | None:
        """The rule that a user means: by key, or the one borrowed rule of that name."""
        name = name.lower()
        for key in name, name.replace("--", "."):  # the second is a profile's variant
            if key in self.rules:
                return self.rules[key]
        borrowed = [rule for rule in self.rules.values() if rule.name.lower() == name]
        return borrowed[0] if len(borrowed) == 1 else None


def parts(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Concatenation(children) | Alternation(children):
            return children
        case Repetition(body=body) | Counted(body=body):
            return (body,)
        case UpTo(body, other) | Ignoring(body, other):
            return body, other
    return ()


def with_parts(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`expr` with `change` applied to each of its `parts`."""
    match expr:
        case Concatenation(items):
            return Concatenation(tuple(map(change, items)))
        case Alternation(branches):
            return Alternation(tuple(map(change, branches)))
        case Repetition(body=body) | Counted(body=body):
            return replace(expr, body=change(body))
        case UpTo(body, delimiter, label):
            return UpTo(change(body), change(delimiter), label)
        case Ignoring(body, ignored, label):
            return Ignoring(change(body), change(ignored), label)
    return expr


def walk(expr: Expr) -> Iterator[Expr]:
    """`expr` and everything in it, in reading order."""
    stack = [expr]
    while stack:
        expr = stack.pop()
        yield expr
        stack.extend(reversed(parts(expr)))


def with_leaves(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`expr` with `change` applied to each terminal, unknown, call and `Same`."""
    if isinstance(expr, Chars | Text | Unknown | Call | Same):
        return change(expr)
    return with_parts(expr, lambda part: with_leaves(part, change))


def merged(ranges: "Ranges | list[tuple[int, int]]") -> Ranges:
    """The same code points as sorted, disjoint ranges."""
    result: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if result and low <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(high, result[-1][1])
        else:
            result.append((low, high))
    return tuple(result)


def spellings(text: Text) -> list[Ranges]:
    """For each character of a string, the code points that match it."""
    return [
        merged([(ord(c), ord(c)) for c in {char, char.swapcase() if fold else char}])
        for char in text.value
        for fold in [text.fold and char.isascii()]
    ]
