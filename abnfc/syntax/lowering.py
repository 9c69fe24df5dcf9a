"""From the syntax tree to the checked grammar's expressions."""

from collections.abc import Callable, Iterable

from abnfc.grammar.model import (
    MAX_CODE_POINT,
    Alternation,
    Chars,
    Concatenation,
    Expr,
    Repetition,
    Text,
    Unknown,
)
from abnfc.syntax import printer, tree

Resolve = Callable[[tree.Name | tree.Prose], Expr]
Expand = Callable[[Expr, int, int | None], Expr]  # a list's element and its bounds


def either(branches: Iterable[Expr]) -> Expr:
    branches = tuple(branches)
    return branches[0] if len(branches) == 1 else Alternation(branches)


def lower(
    node: tree.Node,
    resolve: Resolve,
    ows: Expr,
    recipient: bool = False,
    expand: Expand | None = None,
) -> Expr:
    """The normal form of a node. `expand`, if given, writes out the `#` lists."""

    def go(node: tree.Node) -> Expr:
        match node:
            case tree.Name() | tree.Prose():
                return resolve(node)
            case tree.String():
                return Text(node.value, not node.sensitive, printer.element(node))
            case tree.Number():
                return _number(node)
            case tree.Group():
                return (
                    Repetition(go(node.body), 0, 1) if node.optional else go(node.body)
                )
            case tree.Repeat(is_list=True) if expand:
                return expand(go(node.body), node.low, node.high)
            case tree.Repeat(is_list=True):
                return _list(go(node.body), node.low, node.high, ows, recipient)
            case tree.Repeat():
                return Repetition(go(node.body), node.low, node.high)
            case tree.Sequence():
                return Concatenation(tuple(map(go, node.items)))
            case tree.Choice():
                return Alternation(tuple(map(go, node.branches)))

    return go(node)


def _number(node: tree.Number) -> Expr:
    label, low = printer.element(node), node.values[0]
    if node.is_range and low <= MAX_CODE_POINT:
        return Chars(((low, min(node.values[1], MAX_CODE_POINT)),), label)
    if node.is_range or len(node.values) == 1 and low > MAX_CODE_POINT:
        return Unknown(label)
    if len(node.values) > 1 and any(
        v > MAX_CODE_POINT or 0xD800 <= v <= 0xDFFF for v in node.values
    ):
        # Only the values that are not characters are unknown.
        each = (
            tree.Number(node.span, node.base, (value,), False) for value in node.values
        )
        return Concatenation(tuple(map(_number, each)))
    return Text("".join(map(chr, node.values)), False, label)


def _list(item: Expr, low: int, high: int | None, ows: Expr, recipient: bool) -> Expr:
    """RFC 9110 section 5.6.1. A recipient allows empty elements, which do not count."""
    comma: tuple[Expr, ...] = (ows, Text(",", True, '","'), ows)
    padding = Repetition(Concatenation(comma), 0, None)
    if high == 0:
        return padding if recipient else Text("", False, '""')
    if recipient:
        comma = (Repetition(Concatenation(comma), 1, None),)
    more = Repetition(Concatenation((*comma, item)), max(low - 1, 0), high and high - 1)
    items = Concatenation((item, more, padding) if recipient else (item, more))
    whole = items if low else Repetition(items, 0, 1)
    return Concatenation((padding, whole)) if recipient else whole


def published_lists(ows: Expr) -> list[Expand]:
    """The ways in which the collected grammars of RFCs write out a `#` list."""
    comma = Text(",", True)

    def row(*items: Expr) -> Expr:
        return Concatenation(items)

    def option(body: Expr) -> Expr:
        return Repetition(body, 0, 1)

    def sender(item: Expr, low: int, high: int | None) -> Expr:
        return _list(item, low, high, ows, False)

    def recipient(item: Expr, low: int, high: int | None) -> Expr:
        return _list(item, low, high, ows, True)

    def rfc7230(item: Expr, low: int, high: int | None) -> Expr:
        if low > 1 or high is not None:
            return sender(item, low, high)
        more = Repetition(row(ows, comma, option(row(ows, item))), 0, None)
        if low:
            return row(Repetition(row(comma, ows), 0, None), item, more)
        return option(row(Alternation((comma, item)), more))

    def rfc9110(item: Expr, low: int, high: int | None) -> Expr:
        if low or high is not None:
            return sender(item, low, high)
        more = Repetition(row(ows, comma, ows, option(item)), 0, None)
        return row(option(item), more)

    return [sender, recipient, rfc7230, rfc9110]
