"""How each family of regular expression engines spells a pattern, and its limits."""

from dataclasses import dataclass

from abnfc.export.character_classes import (
    NAMED_ESCAPES,
    Escape,
    bracketed,
    is_visible,
    members,
    only_member,
    python_escape,
    with_scalar_ends,
)
from abnfc.grammar.model import Ranges

_OPERATORS = "\\.^$*+?{}[]|()"
_SET_OPERATORS = "\\[]^-"


@dataclass(frozen=True)
class RegexDialect:
    escape: Escape  # for every character but visible ASCII
    max_count: int  # of one quantifier
    max_nesting: int = 200  # of groups
    max_unrolled: int | None = None  # characters and sets, once counts are written out
    counts_multiply: bool = False  # so `max_count` holds for the product of nested ones
    backtracks: bool = True
    anchors: tuple[str, str] = ("", "")
    plain_group: str = "(?:"
    named_group: str | None = "(?<{}>"
    nothing: str = "(?!)"  # matches no text
    names_surrogates: bool = False  # whether a pattern may
    negates: bool = True  # whether a set may be written as [^...]
    operators: str = _OPERATORS  # these take a backslash
    set_operators: str = _SET_OPERATORS  # and these do, in a set
    only_in_sets: str = ""  # these are written as a set even when they are alone

    def character_set(self, ranges: Ranges) -> str:
        code = only_member(ranges)
        if code is not None and chr(code) not in self.only_in_sets:
            return self._character(code, self.operators)
        if self.negates:
            return bracketed(ranges, self._member, self.names_surrogates)
        return f"[{members(with_scalar_ends(ranges), self._member)}]"

    def _member(self, code: int) -> str:
        # "&&", "~~" and "||" are operators in some sets, but no member stands twice.
        return self._character(code, self.set_operators)

    def _character(self, code: int, operators: str) -> str:
        if is_visible(code):
            return "\\" * (chr(code) in operators) + chr(code)
        return self.escape(code)


def _javascript_escape(code: int) -> str:
    # Side by side, \ud83d and \ude00 would be read as one character.
    if code > 0xFFFF or 0xD800 <= code <= 0xDFFF:
        return f"\\u{{{code:x}}}"
    return python_escape(code)


def _perl_escape(code: int) -> str:
    return python_escape(code) if code <= 0xFF else f"\\x{{{code:x}}}"


def _i_regexp_escape(code: int) -> str:
    """I-Regexp has no numeric escapes."""
    return NAMED_ESCAPES.get(code, chr(code))


DIALECTS = {
    # `re` compiles by recursion, with two frames for each group.
    "python": RegexDialect(
        python_escape,
        max_count=2**32 - 2,
        named_group="(?P<{}>",
        names_surrogates=True,
    ),
    # The further escapes let it stand in /.../u, and under the v flag that HTML uses.
    "javascript": RegexDialect(
        _javascript_escape,
        max_count=2**31 - 2,
        anchors=("^", "$"),
        names_surrogates=True,
        operators=_OPERATORS + "/",
        set_operators=_SET_OPERATORS + "(){}/|",
    ),
    # Rust's `regex` allows 250 levels of syntax, and a group can take four of them.
    "re2": RegexDialect(
        _perl_escape,
        max_count=1000,
        max_nesting=60,
        max_unrolled=100_000,
        counts_multiply=True,
        backtracks=False,
        anchors=("^", "$"),
        named_group="(?P<{}>",
        nothing=r"[^\x00-\x{10ffff}]",
    ),
    # Without the UTF option a negated set would silently match octets. A set that
    # names its code points is refused instead. "[:a:]" and its like are POSIX classes.
    "pcre": RegexDialect(
        _perl_escape,
        max_count=65_535,
        anchors=(r"\A", r"\z"),
        negates=False,
        operators=_OPERATORS + "/",
        set_operators=_SET_OPERATORS + "/:.=",
    ),
    # RFC 9485. "$" is no operator there and has no escape, but it is an operator in the
    # engines that such a pattern is handed to.
    "i-regexp": RegexDialect(
        _i_regexp_escape,
        max_count=2**31 - 2,
        plain_group="(",
        named_group=None,
        nothing=r"[^\p{L}\P{L}]",
        operators=_OPERATORS.replace("$", ""),
        only_in_sets="$ ",
    ),
}
