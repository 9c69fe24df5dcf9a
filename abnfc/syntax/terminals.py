"""The values of strings, numbers and repeat counts."""

import re

from abnfc.diagnostics import refusal
from abnfc.syntax import foreign_notation
from abnfc.syntax.tokens import Token
from abnfc.syntax.tree import Number, String

MAX_NUMBER = 2**64 - 1
_BASES = {"b": (2, "[01]+"), "d": (10, "[0-9]+"), "x": (16, "[0-9a-f]+")}


def integer(token: Token, digits: str, base: int = 10) -> int:
    digits = digits.lstrip("0") or "0"
    if len(digits) > 64 or int(digits, base) > MAX_NUMBER:
        raise refusal(token.span, "this number is too large: the limit is 2^64-1")
    return int(digits, base)


def number(token: Token) -> Number:
    letter, rest = token.text[1:2].lower(), token.text[2:].lower()
    if letter not in _BASES:
        raise refusal(
            token.span,
            "'%' must be followed by b, d or x and digits, or by s or i and a string",
        )
    base, digits = _BASES[letter]
    if not re.fullmatch(rf"{digits}(-{digits}|(\.{digits})*)", rest):
        forms = f"%{letter}10, a range %{letter}10-11 or a series %{letter}10.11"
        raise refusal(token.span, f"malformed value: write {forms}, in base {base}")
    values = tuple(integer(token, each, base) for each in re.split("[.-]", rest))
    return Number(token.span, letter, values, "-" in rest)


def string(token: Token) -> String:
    prefix = token.text[:2].lower() if token.text[0] == "%" else ""
    quote, value = token.text[len(prefix)], token.text[len(prefix) + 1 :]
    is_closed = value.endswith(quote)
    value = value.removesuffix(quote).replace("\xa0", " ")
    odd = re.search("[^ -~]", value)
    if odd and is_closed:
        span = token.span._replace(
            column=token.span.column + len(prefix) + 1 + odd.start(), width=1
        )
        raise refusal(
            span,
            f"a quoted string holds only printable ASCII:"
            f" write {foreign_notation.character(odd[0])} as %x{ord(odd[0]):02X}",
        )
    if not is_closed:
        cure = (
            odd
            and foreign_notation.advice(odd[0])
            or "ABNF has no escapes: write a double quote as DQUOTE"
        )
        raise refusal(token.span, f"this string is not closed on its line; {cure}")
    return String(token.span, value, prefix == "%s" or quote == "'" and not prefix)
