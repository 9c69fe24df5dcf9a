"""Small changes to a valid text, each aimed at a mistake that parsers make.

An edit does not know whether its result is valid: the grammar is asked afterwards.
"""

import json
import string
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from abnfc.grammar.model import Alternation, Chars, Concatenation, Repetition, Text
from abnfc.testgen.suite.valid_examples import Occurrence, ValidExample
from abnfc.testgen.suite.vector_names import PIECE, repeats

# Rarities: how many times as often the likeliest edits are made.
_OFTEN, _SOMETIMES, _SELDOM, _RARELY = 1, 3, 10, 30

_LONG_REPEATS = {17: _SOMETIMES, 65: _SELDOM, 257: _SELDOM, 1025: _RARELY}
_MAX_LENGTH = 5000

# The last value that fits a field of a date, a time, an integer type or Unicode.
_DECIMAL_LIMITS = 0, 9, 12, 23, 28, 29, 30, 31, 59, 60, 99, 127, 255, 999, 9999
_INTEGER_LIMITS = 2**15 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1, 2**63 - 1, 2**64 - 1
_HEX_LIMITS = 0, 0x1F, 0x7F, 0xFF, 0xD7FF, 0xDBFF, 0xDFFF, 0xFFFF, 0x10FFFF

# What trimming, splitting into lines and library functions for numbers let through.
_STRAYS = {
    " ": _SOMETIMES,
    "\n": _SOMETIMES,
    "0": _SELDOM,
    "a": _SELDOM,
    **dict.fromkeys("\t\r\0\x7f\xe9+-_.", _SELDOM),
    **dict.fromkeys('\x0c\xa0\ufeff"\\,:/%', _RARELY),
}


class SuiteCase(NamedTuple):
    """A text that is yet to be judged."""

    text: str
    at: Occurrence  # what was edited, or what is new in an example
    edit: str | None = None  # in words


class SuiteEdit(NamedTuple):
    what: str  # in words
    rarity: int
    new: str  # in place of the piece
    end: int | None = None  # how far to replace, if further than the piece
    is_slip: bool = True  # whether it is of little use if the text stays valid
    is_respelling: bool = False  # whether only the case of a string changes

    def applied(self, at: Occurrence) -> SuiteCase:
        end = at.piece.end if self.end is None else self.end
        return SuiteCase(
            at.text[: at.piece.start] + self.new + at.text[end:], at, self.what
        )


def edits(at: Occurrence, alternatives: Mapping[int, str]) -> Iterator[SuiteEdit]:
    """`alternatives` has a text for each branch, if the piece is an alternation."""
    match at.piece.expr:
        case Alternation():
            for number, text in alternatives.items():
                what = f"alternative {number + 1} of {PIECE}"
                yield SuiteEdit(what, _SOMETIMES, text, is_slip=False)
        case Chars() as chars:
            yield from _of_range(at, chars)
        case Text() if at.matched:
            yield from _of_string(at.matched)
        case Repetition() as loop:
            yield from _of_loop(at, loop)
    if at.parent is None:
        yield from _of_whole(at.matched)
    elif isinstance(at.parent.piece.expr, Concatenation) and at.matched:
        yield from _of_item(at, at.parent)
    yield from _of_number(at)


def misplacements(at: Occurrence, stray: str) -> list[SuiteEdit]:
    shown = json.dumps(stray)
    return [
        SuiteEdit(f"{shown} before {PIECE}", _OFTEN, stray + at.matched),
        SuiteEdit(f"{shown} after {PIECE}", _OFTEN, at.matched + stray),
        SuiteEdit(f"{shown} for {PIECE}", _OFTEN, stray),
    ]


def with_words_alike(example: ValidExample) -> str:
    """With "a" for each run of single characters, so that names and keys are repeated."""
    pieces, done = [], 0
    for each in example.occurrences:
        piece, text = each.piece, each.matched
        is_run = isinstance(piece.expr, Repetition) and piece.expr.low <= 1
        is_word = (
            len(piece.parts) == len(text) > 1 and text.strip() and not text.isdecimal()
        )
        if is_run and is_word and piece.start >= done:
            pieces += [example.text[done : piece.start], "a"]
            done = piece.end
    return "".join([*pieces, example.text[done:]])


def _shown(char: str) -> str:
    return json.dumps(char) if " " <= char <= "~" else f"%x{ord(char):02X}"


def _of_whole(text: str) -> Iterator[SuiteEdit]:
    yield SuiteEdit(f"nothing for {PIECE}", _OFTEN, "")
    yield SuiteEdit(f"{PIECE} twice", _OFTEN, text * 2)
    for stray, rarity in _STRAYS.items():
        yield SuiteEdit(
            f"{_shown(stray)} before {PIECE}", max(rarity // 3, 1), stray + text
        )
        yield SuiteEdit(
            f"{_shown(stray)} after {PIECE}", max(rarity // 3, 1), text + stray
        )


def _of_item(at: Occurrence, parent: Occurrence) -> Iterator[SuiteEdit]:
    text, rest = at.matched, len(at.text)
    yield SuiteEdit(f"{PIECE} left out", _OFTEN, "")
    yield SuiteEdit(f"{PIECE} twice", _SOMETIMES, text * 2)
    yield SuiteEdit(f"the text ends before {PIECE}", _SOMETIMES, "", rest)
    yield SuiteEdit(f"the text ends after {PIECE}", _SOMETIMES, text, rest)
    later = (p for p in parent.piece.parts[at.index + 1 :] if p.end > p.start)
    if after := next(later, None):
        swapped = at.text[after.start : after.end] + text
        yield SuiteEdit(
            f"{PIECE} swapped with what follows", _SELDOM, swapped, after.end
        )
    for stray, rarity in _STRAYS.items():
        yield SuiteEdit(f"{_shown(stray)} after {PIECE}", rarity * 2, text + stray)


def _of_string(text: str) -> Iterator[SuiteEdit]:
    if text.lower() != text.upper():
        for case, new in ("upper", text.upper()), ("lower", text.lower()):
            what = f"{PIECE} in {case} case"
            yield SuiteEdit(what, _OFTEN, new, is_slip=False, is_respelling=True)
    if len(text) > 1:
        yield SuiteEdit(f"{PIECE} without its last character", _SOMETIMES, text[:-1])
    for step, rarity in (-1, _SOMETIMES), (1, _OFTEN):
        if 0 <= (code := ord(text[-1]) + step) <= 0x10FFFF:
            place = "for the last character of" if len(text) > 1 else "for"
            what = f"{_shown(chr(code))} {place} {PIECE}"
            yield SuiteEdit(what, rarity, text[:-1] + chr(code))
    yield from _look_alikes(text)


def _look_alikes(text: str) -> Iterator[SuiteEdit]:
    first, rest = text[0], text[1:]
    if first in string.digits:
        yield SuiteEdit(
            f"an Arabic digit for {PIECE}", _SOMETIMES, chr(0x660 + int(first)) + rest
        )
    if "!" <= first <= "~":
        wide = chr(ord(first) + 0xFEE0)
        yield SuiteEdit(f"a full-width form in {PIECE}", _SOMETIMES, wide + rest)


def _of_range(at: Occurrence, chars: Chars) -> Iterator[SuiteEdit]:
    for low, high in chars.ranges:
        for code in low, high:
            yield SuiteEdit(
                f"{_shown(chr(code))}, at an end of {PIECE}",
                _OFTEN,
                chr(code),
                is_slip=False,
            )
        for code in low - 1, high + 1:
            if 0 <= code <= 0x10FFFF:
                yield SuiteEdit(
                    f"{_shown(chr(code))}, just outside {PIECE}", _OFTEN, chr(code)
                )
    members = [
        chr(c) for low, high in chars.ranges for c in range(low, min(high + 1, 128))
    ]
    if len(members) > 2:
        yield SuiteEdit(
            f"all the ASCII characters of {PIECE}",
            _SOMETIMES,
            "".join(members),
            is_slip=False,
        )
    for stray, rarity in _STRAYS.items():
        yield SuiteEdit(f"{_shown(stray)} for {PIECE}", rarity, stray)
    yield from _look_alikes(at.matched)


def _of_loop(at: Occurrence, loop: Repetition) -> Iterator[SuiteEdit]:
    rounds = [at.text[part.start : part.end] for part in at.piece.parts]
    if not any(rounds):
        return
    counts = {loop.low - 1: _OFTEN, loop.low: _OFTEN, loop.low + 1: _OFTEN}
    if loop.high is None:
        counts = {3: _SOMETIMES, 7: _SOMETIMES, **_LONG_REPEATS, **counts}
    else:
        counts |= {loop.high: _OFTEN, loop.high + 1: _OFTEN}
    longest = max(map(len, rounds))
    for count, rarity in counts.items():
        if 0 <= count * longest <= _MAX_LENGTH:
            new = "".join(rounds[n % len(rounds)] for n in range(count))
            yield SuiteEdit(repeats(count, PIECE), rarity, new, is_slip=False)


def _of_number(at: Occurrence) -> Iterator[SuiteEdit]:
    """For the outermost piece of a number: each limit, and one more."""
    text = at.matched
    if not text or len(at.piece.parts) < 1 or text.strip(string.hexdigits):
        return
    if at.parent and at.parent.matched == text:
        return
    if text.isdecimal():
        for limit in *_DECIMAL_LIMITS, *_INTEGER_LIMITS:
            for value in limit, limit + 1:
                fits = len(str(value)) == len(text) or value == 0
                rarity = _OFTEN if fits else _SELDOM
                yield SuiteEdit(
                    f"{value} for {PIECE}",
                    rarity,
                    str(value).zfill(len(text)),
                    is_slip=False,
                )
        yield SuiteEdit(f"a zero before {PIECE}", _SOMETIMES, "0" + text)
    else:
        for limit in _HEX_LIMITS:
            for value in limit, limit + 1:
                yield SuiteEdit(
                    f"{value:X} for {PIECE}",
                    _SOMETIMES,
                    f"{value:0{len(text)}X}",
                    is_slip=False,
                )
