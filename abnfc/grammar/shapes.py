"""Tell whether two expressions are spellings of the same thing."""

from collections.abc import Hashable

from abnfc.grammar.model import (
    Alternation,
    Chars,
    Concatenation,
    Counted,
    Expr,
    Ignoring,
    Repetition,
    Text,
    UpTo,
    merged,
    spellings,
)


def shape(expr: Expr) -> Hashable:
    """Equal shapes match the same texts. Grouping, order and notation are ignored."""
    match expr:
        case Text():
            return _sequence([Chars(ranges) for ranges in spellings(expr)])
        case Concatenation(items):
            return _sequence([shape(item) for item in items])
        case Alternation(branches):
            return _choice([shape(branch) for branch in branches])
        case Repetition(body, 1, 1):
            return shape(body)
        case Repetition(body, low, high):
            return low, high, shape(body)
        case Counted(count, base, body):
            return "Counted", count, base, shape(body)
        case UpTo(body, other) | Ignoring(body, other):
            return type(expr).__name__, shape(body), shape(other)
    return expr


class _SequenceShape(tuple[Hashable, ...]):
    pass


def _sequence(items: list[Hashable]) -> Hashable:
    flat = [
        s
        for item in items
        for s in (item if isinstance(item, _SequenceShape) else [item])
    ]
    return flat[0] if len(flat) == 1 else _SequenceShape(flat)


def _choice(branches: list[Hashable]) -> Hashable:
    flat = {
        s
        for each in branches
        for s in (each if isinstance(each, frozenset) else [each])
    }
    if chars := {each for each in flat if isinstance(each, Chars)}:
        flat = flat - chars | {
            Chars(merged([r for each in chars for r in each.ranges]))
        }
    return flat.pop() if len(flat) == 1 else frozenset(flat)
