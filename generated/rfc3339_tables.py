# SPDX-License-Identifier: MIT-0
"""Recognizers for rfc3339, compiled to tables by abnfc 0.2.0. Do not edit.

Regenerate: abnfc build rfc3339 --start date-time --tables -o THIS_FILE

    match_date_time(text)  # True or False
    print(explain("date-time", text))  # where and why a text is rejected

It needs Python 3.10 or later and nothing else. MIT-0 is the licence of the code. The
rules stay under the terms of their source.

rfc3339.abnf
    sha256 cb19d962fc2bb1bc9205064a4311337b8a4da9197c4aaa42fc111fd7a226ad29
    Copyright (C) The Internet Society (2002). All Rights Reserved.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import namedtuple
from functools import cache
from operator import length_hint

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if TYPE_CHECKING:
    from typing import Any

__all__ = ["RULES", "Mismatch", "accepts", "explain", "match_date_time"]
RULES: tuple[str, ...] = ("date-time",)

_Text = str | bytes | bytearray | memoryview


def match_date_time(text: _Text) -> bool:
    """date-time = full-date "T" full-time"""
    return accepts("date-time", text)


def accepts(rule: str, text: _Text) -> bool:
    """Whether the whole text matches. A `str` holds code points, and bytes are octets."""
    row = _start_row(rule)
    try:
        for number in _range_numbers(text):
            row = row[number]
        return bool(row[_CAN_END])
    except TypeError:  # a cell was None: the move is new, or there is no such move
        row, unread = _read(rule, text)
    return not unread and row[_CAN_END]


def explain(rule: str, text: _Text) -> Mismatch | None:
    """Why the text is rejected, or None if it matches."""
    row, unread = _read(rule, text)
    if not unread and row[_CAN_END]:
        return None
    expected = _expected(row, 0x110000 if isinstance(text, str) else 0x100)
    text = text if isinstance(text, str) else bytes(text).decode("latin-1")
    at = len(text) - unread
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    before = _visible(text[at - min(column - 1, 50) : at])
    after = _visible(text[at : at + 25].partition("\n")[0])
    excerpt = f"  {before}{after}\n  {' ' * len(before)}^"
    name, found = _title(rule).rpartition(".")[2], text[at : at + 1] or None
    return Mismatch(name, at, line, column, expected, found, excerpt)


class Mismatch(namedtuple("Fields", "rule offset line column expected found excerpt")):
    """Where a text stops being the beginning of a match."""

    def __str__(self) -> str:
        *most, last = self.expected or [f"nothing ({self.rule} has no such match)"]
        expected = f"{', '.join(most)} or {last}" if most else last
        found = "end of input" if self.found is None else _in_words(ord(self.found))
        where = f"line {self.line}, column {self.column}"
        return f"{where}: expected {expected}, found {found}\n{self.excerpt}"


# A line is a state: its number, a shortest text that leads there, and its moves.
# "0-9 a -> 5" reads a digit or "a" and goes to state 5. "end" lets the text end there.
_TABLES = {
    "date-time": r"""
         0  ""                          0-9 -> 1
         1  "0"                         0-9 -> 2
         2  "00"                        0-9 -> 3
         3  "000"                       0-9 -> 4
         4  "0000"                      - -> 5
         5  "0000-"                     0-9 -> 6
         6  "0000-0"                    0-9 -> 7
         7  "0000-00"                   - -> 8
         8  "0000-00-"                  0-9 -> 9
         9  "0000-00-0"                 0-9 -> 10
        10  "0000-00-00"                T t -> 11
        11  "0000-00-00t"               0-9 -> 12
        12  "0000-00-00t0"              0-9 -> 13
        13  "0000-00-00t00"             : -> 14
        14  "0000-00-00t00:"            0-9 -> 15
        15  "0000-00-00t00:0"           0-9 -> 16
        16  "0000-00-00t00:00"          : -> 17
        17  "0000-00-00t00:00:"         0-9 -> 18
        18  "0000-00-00t00:00:0"        0-9 -> 19
        19  "0000-00-00t00:00:00"       + - -> 20,  . -> 21,  Z z -> 22
        20  "0000-00-00t00:00:00+"      0-9 -> 23
        21  "0000-00-00t00:00:00."      0-9 -> 24
        22  "0000-00-00t00:00:00z"      end
        23  "0000-00-00t00:00:00+0"     0-9 -> 25
        24  "0000-00-00t00:00:00.0"     + - -> 20,  0-9 -> 24,  Z z -> 22
        25  "0000-00-00t00:00:00+00"    : -> 26
        26  "0000-00-00t00:00:00+00:"   0-9 -> 27
        27  "0000-00-00t00:00:00+00:0"  0-9 -> 22
    """.splitlines(),
}
# Each of these begins a range of characters that no state tells apart.
_RANGES = "\x00+,-./0:;TUZ[tuz{"
_OCTETS = bytes(bisect_right(_RANGES, chr(octet)) - 1 for octet in range(256))
_UTF8_TAILS = bytes(range(0x80, 0xC0))
# A row is a state as it runs: for each range the next row or None, then these cells.
_CAN_END, _RULE, _MOVES = range(len(_RANGES), len(_RANGES) + 3)


def _range_numbers(text: _Text) -> bytes:
    if isinstance(text, str):  # beyond ASCII there is one range, so one byte will do
        return text.encode("utf-8", "surrogatepass").translate(_OCTETS, _UTF8_TAILS)
    return memoryview(text).tobytes().translate(_OCTETS)


def _read(rule: str, text: _Text) -> tuple[list[Any], int]:
    """The row at which the text ends or is stuck, and how many characters are left."""
    row, numbers = _start_row(rule), iter(_range_numbers(text))
    for number in numbers:
        if not (after := row[number] or _first_move(row, number)):
            return row, length_hint(numbers) + 1
        row = after
    return row, 0


def _first_move(row: list[Any], number: int) -> Any:
    """Find the next row in the table, if there is one, and note it in this row."""
    for target, numbers in row[_MOVES]:
        if number in numbers:
            after = _row(row[_RULE], target)
            for each in numbers:
                row[each] = after
            return after
    return None


@cache
def _start_row(rule: str) -> list[Any]:
    return _row(_title(rule), "0")


@cache
def _row(rule: str, state: str) -> list[Any]:
    line = _TABLES[rule][int(state) + 1].rpartition('"  ')[2]
    words = line.replace(" -> ", ",  ").split(",  ")  # characters and targets in turn
    moves = list(zip(words[1::2], map(_numbers, words[::2]), strict=False))
    return [None] * len(_RANGES) + [line.endswith("end"), rule, moves]


@cache
def _numbers(chars: str) -> set[int]:
    """The ranges that characters such as "0-9 a" cover."""
    numbers: set[int] = set()
    for escaped in chars.split():
        spec = escaped.encode().decode("unicode_escape")
        numbers.update(range(_RANGES.index(spec[0]), bisect_right(_RANGES, spec[-1])))
    return numbers


def _title(rule: str) -> str:
    found = [title for title in _TABLES if title.lower() == rule.lower()]
    if not found:
        raise KeyError(f"no rule is named {rule!r}")
    return found[0]


def _expected(row: list[Any], stop: int) -> tuple[str, ...]:
    """In words, the characters below `stop` that the row can read."""
    read = {number for _, numbers in row[_MOVES] for number in numbers}
    edges = [ord(c) for n, c in enumerate(_RANGES) if (n in read) != (n - 1 in read)]
    words = []
    for low, end in zip(edges[::2], [*edges[1::2], stop], strict=False):
        if len(run := range(low, min(end, stop))) > 2:
            words.append(f"{_in_words(run[0])} to {_in_words(run[-1])}")
        else:
            words += map(_in_words, run)
    return (*words, "end of input") if row[_CAN_END] else tuple(words)


def _in_words(code: int) -> str:
    names = {" ": "space", "\t": "tab", "\n": "LF", "\r": "CR", '"': "'\"'"}
    plain = f'"{chr(code)}"' if 32 < code < 127 else f"%x{code:02X}"
    return names.get(chr(code), plain)


def _visible(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
