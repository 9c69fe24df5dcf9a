"""Mutations: small changes to a valid text, each aimed at a mistake that parsers make.

A mutation does not know whether its result is valid. The grammar is asked afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

# Rarities. The likeliest mutations are made this many times as often.
_OFTEN = 1
_SOMETIMES = 3
_SELDOM = 10
_RARELY = 30

_MAX_ADDED_ROUNDS = 2000
_LONG_REPEATS = {17: _SOMETIMES, 65: _SELDOM, 257: _SELDOM, 1025: _RARELY}
_MAX_REPEATED_LENGTH = 5000

# The last value that fits a field of a date, a time, an integer type or Unicode.
_DECIMAL_LIMITS = 0, 9, 12, 23, 28, 29, 30, 31, 59, 60, 99, 127, 255, 999, 9999
_INTEGER_LIMITS = 2**15 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1, 2**63 - 1, 2**64 - 1
_HEX_LIMITS = 0, 0x1F, 0x7F, 0xFF, 0xD7FF, 0xDBFF, 0xDFFF, 0xFFFF, 0x10FFFF

# What trimming, splitting into lines and library functions for numbers let through.
_STRAYS = {
    **dict.fromkeys(" \n", _SOMETIMES),
    **dict.fromkeys("0a\t\r\0\x7f\xe9+-_.", _SELDOM),
    **dict.fromkeys('\x0c\xa0\ufeff"\\,:/%', _RARELY),
}

# Unicode's digit tests or case folding take these for ASCII, or a reader would.
_LOOK_ALIKES = dict(
    zip("1skiaeo-", "\xb9\u017f\u212a\u0131\u0430\u0435\u03bf\u2212", strict=True)
)


class _Mutation(NamedTuple):
    """Put `new` in place of `text[start:end]`."""

    what: str  # in words, with "{part}" for the site and "{new}" for the new text
    rarity: int
    start: int
    end: int
    new: str
    is_slip: bool = True  # whether it is of little use if the text stays valid

    def applied(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


class _MutationSite(NamedTuple):
    """A part of a text, and as much as is known about it."""

    text: str
    start: int
    end: int
    next_end: int = 0  # where the part after it ends
    others: Sequence[str] = ()  # texts that might be put here
    ranges: Sequence[tuple[int, int]] = ()  # of a character: the code points allowed
    rounds: Sequence[int] = ()  # of a loop: where each round starts
    low: int = 0
    high: int | None = None
    base: int = 10  # of a count

    @property
    def part(self) -> str:
        return self.text[self.start : self.end]

    def becomes(
        self, new: str, what: str, rarity: int, is_slip: bool = True
    ) -> _Mutation:
        return _Mutation(what, rarity, self.start, self.end, new, is_slip)

    def begins_with(self, new: str, rarity: int) -> _Mutation:
        return _Mutation("{new} before {part}", rarity, self.start, self.start, new)

    def ends_with(self, new: str, rarity: int) -> _Mutation:
        return _Mutation("{new} after {part}", rarity, self.end, self.end, new)


_Mutations = Iterator[_Mutation]
_Mutator = Callable[[_MutationSite], _Mutations]


def _left_out(site: _MutationSite) -> _Mutations:
    yield site.becomes("", "{part} left out", _OFTEN)


def _doubled(site: _MutationSite) -> _Mutations:
    yield _Mutation("{part} twice", _SOMETIMES, site.end, site.end, site.part)


def _listed(site: _MutationSite) -> _Mutations:
    yield site.becomes(f"{site.part}, {site.part}", "{part} as a list of two", _OFTEN)


def _swapped(site: _MutationSite) -> _Mutations:
    end = max(site.end, site.next_end)
    new = site.text[site.end : end] + site.part
    yield _Mutation("{part} swapped with what follows", _SELDOM, site.start, end, new)


def _other_instead(site: _MutationSite) -> _Mutations:
    return (site.becomes(new, "{new} for {part}", _OFTEN) for new in site.others)


def _other_before(site: _MutationSite) -> _Mutations:
    return (site.begins_with(new, _OFTEN) for new in site.others)


def _other_after(site: _MutationSite) -> _Mutations:
    return (site.ends_with(new, _OFTEN) for new in site.others)


def _other_alternative(site: _MutationSite) -> _Mutations:
    return (
        site.becomes(new, "{new} for {part}", _SOMETIMES, False) for new in site.others
    )


def _cut_short(site: _MutationSite) -> _Mutations:
    end = len(site.text)
    yield _Mutation("the text ends before {part}", _SOMETIMES, site.start, end, "")
    yield _Mutation("the last character left out", _SELDOM, max(end - 1, 0), end, "")


def _cut_after(site: _MutationSite) -> _Mutations:
    yield _Mutation(
        "the text ends after {part}", _SOMETIMES, site.end, len(site.text), ""
    )


def _padded(site: _MutationSite) -> _Mutations:
    """The newline, which `$` lets through in a regular expression, has two chances."""
    yield from (site.ends_with(new, _OFTEN) for new in "\n\n ")
    yield site.begins_with(" ", _OFTEN)


def _stray_beside(site: _MutationSite) -> _Mutations:
    for stray, rarity in _STRAYS.items():
        yield site.begins_with(stray, max(rarity // 3, 1))
        yield site.ends_with(stray, max(rarity // 3, 1))


def _stray_after(site: _MutationSite) -> _Mutations:
    return (site.ends_with(stray, 2 * rarity) for stray, rarity in _STRAYS.items())


def _stray_instead(site: _MutationSite) -> _Mutations:
    for stray, rarity in _STRAYS.items():
        yield site.becomes(stray, "{new} for {part}", rarity)


def _disguised(site: _MutationSite) -> _Mutations:
    """The first character as its look-alike, in full width, or as an Arabic digit."""
    char, rest = site.part[:1], site.part[1:]
    twin = _LOOK_ALIKES.get(char.lower(), char)
    yield site.becomes(twin + rest, "a look-alike in {part}", _RARELY)
    if "!" <= char <= "~":
        wide = chr(ord(char) + 0xFEE0)
        yield site.becomes(wide + rest, "a full-width form in {part}", _SOMETIMES)
    if "0" <= char <= "9":
        arabic = chr(0x660 + int(char))
        yield site.becomes(arabic + rest, "an Arabic digit in {part}", _SOMETIMES)


def _case_twins(site: _MutationSite) -> _Mutations:
    """Outside ASCII, what `lower`, `upper` or `re.IGNORECASE` takes for I, K or S."""
    for letter, twin in zip("iiks", "\u0130\u0131\u212a\u017f", strict=True):
        for case in letter, letter.upper():
            if (at := site.text.find(case, site.start, site.end)) >= 0:
                yield _Mutation("{new} in {part}", _RARELY, at, at + 1, twin)


def _in_one_case(site: _MutationSite) -> _Mutations:
    yield site.becomes(site.part.upper(), "{part} in upper case", _OFTEN, False)
    yield site.becomes(site.part.lower(), "{part} in lower case", _OFTEN, False)


def _in_another_case(site: _MutationSite) -> _Mutations:
    yield site.becomes(site.part.swapcase(), "{part} in swapped case", _SELDOM, False)
    yield site.becomes(site.part.title(), "{part} in title case", _SELDOM, False)


def _misspelt(site: _MutationSite) -> _Mutations:
    stem, last = site.part[:-1], ord(site.part[-1:] or "a")
    if stem:
        yield site.becomes(stem, "{part} without its last character", _SOMETIMES)
    for code, rarity in (last - 1, _SOMETIMES), (last + 1, _OFTEN):
        if 0 <= code <= 0x10FFFF:
            yield site.becomes(stem + chr(code), "{new} for {part}", rarity)


def _outside_range(site: _MutationSite) -> _Mutations:
    for low, high in site.ranges:
        for code in low - 1, high + 1:
            if 0 <= code <= 0x10FFFF:
                yield site.becomes(chr(code), "{new}, just outside {part}", _OFTEN)


def _inside_range(site: _MutationSite) -> _Mutations:
    members = ""
    for low, high in site.ranges:
        members += "".join(map(chr, range(low, min(high + 1, 0x80))))
        for code in low, high:
            yield site.becomes(chr(code), "{new}, at an end of {part}", _OFTEN, False)
    if len(members) > 2:
        yield site.becomes(members, "all of ASCII in {part}", _SOMETIMES, False)


def _with_rounds(site: _MutationSite, count: int, rarity: int) -> _Mutation:
    """Rounds are dropped from the end of the loop, or its last round is repeated."""
    what = f"{count} repeat{'s' * (count != 1)} of {{part}}"
    start = site.rounds[count] if count < len(site.rounds) else site.end
    added = site.text[site.rounds[-1] : site.end] * (count - len(site.rounds))
    return _Mutation(what, rarity, start, site.end, added, False)


def _too_few_rounds(site: _MutationSite) -> _Mutations:
    if site.low:
        yield _with_rounds(site, site.low - 1, _OFTEN)


def _too_many_rounds(site: _MutationSite) -> _Mutations:
    if site.high and site.high - len(site.rounds) < _MAX_ADDED_ROUNDS:
        yield _with_rounds(site, site.high + 1, _OFTEN)


def _other_rounds(site: _MutationSite) -> _Mutations:
    if site.high is None:
        counts = {3: _SOMETIMES, 7: _SOMETIMES, **_LONG_REPEATS}
    else:
        counts = {site.high: _OFTEN}
    for count, rarity in (counts | {site.low: _OFTEN, site.low + 1: _OFTEN}).items():
        if count * (site.end - site.rounds[-1]) <= _MAX_REPEATED_LENGTH:
            yield _with_rounds(site, count, rarity)


def _leading_zero(site: _MutationSite) -> _Mutations:
    if site.part.isdecimal():
        yield site.begins_with("0", _SOMETIMES)


def _at_a_limit(site: _MutationSite) -> _Mutations:
    """A decimal or hexadecimal number at each usual limit, and one above it."""
    width, is_decimal = len(site.part), site.part.isdecimal()
    if not width or site.part.lower().strip("0123456789abcdef"):
        return
    for limit in (*_DECIMAL_LIMITS, *_INTEGER_LIMITS) if is_decimal else _HEX_LIMITS:
        for value in limit, limit + 1:
            digits = format(value, "d" if is_decimal else "X")
            if is_decimal and (len(digits) == width or not value):
                rarity = _OFTEN
            else:
                rarity = _SELDOM if is_decimal and limit != 255 else _SOMETIMES
            yield site.becomes(
                digits.zfill(width), digits + " for {part}", rarity, False
            )


def _wrong_count(site: _MutationSite) -> _Mutations:
    """A count that is off by one, that overflows to the right one, or is no number."""
    try:
        right, form = int(site.part, site.base), "x" if site.base == 16 else "d"
    except ValueError:  # ignored text has been put into it
        return
    for count, what in (
        ("zz", "as letters"),
        (format(right + 1, form), "one too great"),
        (format(right - 1, form), "one too small"),
        (format(right + 2**32, form), "2^32 too great"),
        (format(right + 2**64, form), "2^64 too great"),
        ("+" + site.part, "with a plus sign"),
        ("-" + site.part, "with a minus sign"),
        (site.part + "z", "followed by a letter"),
        ("0x" + format(right, "x"), "as in C"),
    ):
        yield site.becomes(count, "{part} " + what, _OFTEN)


# What can be done to each kind of site. Under "edges" and "usual" is what parsers let
# through so often that a fuzzer should always try it.
_CATALOGUE: dict[str, Sequence[_Mutator]] = {
    "whole": (_left_out, _doubled, _padded, _stray_beside, _case_twins),
    "edges": (_padded,),
    "usual": (_left_out, _leading_zero),
    "item": (_left_out, _doubled, _swapped, _cut_short, _cut_after, _stray_after),
    "place": (_other_before, _other_after, _other_instead),
    "alternation": (_other_alternative,),
    "string": (_in_one_case, _in_another_case, _misspelt, _disguised),
    "character": (_inside_range, _outside_range, _stray_instead, _disguised),
    "loop": (_too_few_rounds, _too_many_rounds, _other_rounds),
    "number": (_at_a_limit, _leading_zero),
    "count": (_wrong_count, _left_out, _listed, _padded, _leading_zero),
    "keyword": (_in_one_case, _misspelt, _disguised, _listed, _padded, _stray_beside),
}
