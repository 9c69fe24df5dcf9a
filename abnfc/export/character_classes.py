"""Sets of characters, as patterns and grammar notations write them: `[^a-z]`."""

from collections.abc import Callable
from itertools import pairwise

from abnfc.grammar.model import (
    MAX_CODE_POINT,
    Chars,
    Expr,
    Ranges,
    Text,
    merged,
    spellings,
)

EVERY_CHARACTER: Ranges = ((0, MAX_CODE_POINT),)
_SCALAR_VALUES: Ranges = ((0, 0xD7FF), (0xE000, MAX_CODE_POINT))  # what UTF-8 can hold
OCTETS: Ranges = ((0, 0xFF),)
NAMED_ESCAPES = {0x09: r"\t", 0x0A: r"\n", 0x0D: r"\r"}

Escape = Callable[[int], str]  # how a notation writes a code point


def sets_of(expr: Expr) -> list[Ranges]:
    """What each character of a terminal may be. Any other expression has none."""
    if isinstance(expr, Chars):
        return [expr.ranges]
    return spellings(expr) if isinstance(expr, Text) else []


def within(ranges: Ranges, allowed: Ranges) -> Ranges:
    return tuple(
        (max(low, first), min(high, last))
        for low, high in ranges
        for first, last in allowed
        if low <= last and first <= high
    )


def complement(ranges: Ranges) -> Ranges:
    fenced = pairwise([(-1, -1), *ranges, (MAX_CODE_POINT + 1, 0)])
    return tuple((a + 1, b - 1) for (_, a), (b, _) in fenced if b - a > 1)


def only_member(ranges: Ranges) -> int | None:
    """The code point, if the set has just one."""
    return ranges[0][0] if len(ranges) == 1 and ranges[0][0] == ranges[0][1] else None


def members(ranges: Ranges, escape: Escape) -> str:
    """What stands between the brackets."""
    return "".join(
        escape(low) + "-" * (high > low + 1) + escape(high) * (high > low)
        for low, high in ranges
    )


def with_scalar_ends(ranges: Ranges) -> Ranges:
    """The same scalar values, in ranges that neither begin nor end with a surrogate.

    A range may span the surrogates. It is not cut in two there, because Rust's `regex`
    negates two such halves wrongly.
    """
    scalars = within(ranges, _SCALAR_VALUES)
    spans = len(within(scalars, ((0xD7FF, 0xE000),))) == 2
    return merged([*scalars, (0xD800, 0xDFFF)]) if spans else scalars


def bracketed(ranges: Ranges, escape: Escape, names_surrogates: bool) -> str:
    """The set, negated if it runs to the last code point."""
    left_out = complement(ranges)
    if not names_surrogates:
        ranges, left_out = with_scalar_ends(ranges), with_scalar_ends(left_out)
    if left_out and ranges[-1][1] == MAX_CODE_POINT:
        return f"[^{members(left_out, escape)}]"
    return f"[{members(ranges, escape)}]"


def is_visible(code: int) -> bool:
    """Whether it is ASCII that no terminal, editor or `strip` would change."""
    return 0x20 < code < 0x7F


def python_escape(code: int) -> str:
    r"""Such as `\n`, `\x20`, `\u2028` or `\U0010ffff`."""
    if code <= 0xFF:
        return NAMED_ESCAPES.get(code, f"\\x{code:02x}")
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
