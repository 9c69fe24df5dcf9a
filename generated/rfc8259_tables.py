# SPDX-License-Identifier: MIT-0 AND BSD-3-Clause
"""Recognizers for rfc8259, compiled to tables by abnfc 0.2.0. Do not edit.

Regenerate: abnfc build rfc8259 --start JSON-text --tables -o THIS_FILE

    match_json_text(text)  # True or False
    print(explain("JSON-text", text))  # where and why a text is rejected

It needs Python 3.10 or later and nothing else. MIT-0 is the licence of the code. The
rules stay under the terms of their source.

rfc8259.abnf
    sha256 b04e2ca2ad8968d68c2a6f0c55f2d43a8b731186c794766b0f737a9a787b125d
    Copyright (c) 2017 IETF Trust and the persons identified as the document
    authors. All rights reserved. Simplified BSD License.

The BSD License that is named above:

Redistribution and use in source and binary forms, with or without
modification, are permitted provided that the following conditions are met:

- Redistributions of source code must retain the above copyright notice, this
  list of conditions and the following disclaimer.

- Redistributions in binary form must reproduce the above copyright notice,
  this list of conditions and the following disclaimer in the documentation
  and/or other materials provided with the distribution.

- Neither the name of Internet Society, IETF or IETF Trust, nor the names of
  specific contributors, may be used to endorse or promote products derived
  from this software without specific prior written permission.

THIS SOFTWARE IS PROVIDED BY THE COPYRIGHT HOLDERS AND CONTRIBUTORS "AS IS"
AND ANY EXPRESS OR IMPLIED WARRANTIES, INCLUDING, BUT NOT LIMITED TO, THE
IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS FOR A PARTICULAR PURPOSE
ARE DISCLAIMED. IN NO EVENT SHALL THE COPYRIGHT OWNER OR CONTRIBUTORS BE
LIABLE FOR ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR
CONSEQUENTIAL DAMAGES (INCLUDING, BUT NOT LIMITED TO, PROCUREMENT OF
SUBSTITUTE GOODS OR SERVICES; LOSS OF USE, DATA, OR PROFITS; OR BUSINESS
INTERRUPTION) HOWEVER CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN
CONTRACT, STRICT LIABILITY, OR TORT (INCLUDING NEGLIGENCE OR OTHERWISE)
ARISING IN ANY WAY OUT OF THE USE OF THIS SOFTWARE, EVEN IF ADVISED OF THE
POSSIBILITY OF SUCH DAMAGE.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import namedtuple
from functools import cache
from operator import length_hint

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if TYPE_CHECKING:
    from typing import Any

__all__ = ["RULES", "Mismatch", "accepts", "explain", "match_json_text"]
RULES: tuple[str, ...] = ("JSON-text",)

_Text = str | bytes | bytearray | memoryview


def match_json_text(text: _Text) -> bool:
    """JSON-text = ws value ws"""
    return accepts("JSON-text", text)


def accepts(rule: str, text: _Text) -> bool:
    """Whether the whole text matches. A `str` holds code points, and bytes are octets."""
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
# "-> 5 then 9" also puts state 9 on a stack, and "-> back" takes it off and goes there.
_TABLES = {
    "JSON-text": r"""
         0  ""                \t-\n \r \x20 -> 0,  " -> 1,  - -> 2,  0 -> 3,  1-9 -> 4,  [ -> 5 then 6,  f -> 7,  n -> 8,  t -> 9,  { -> 10 then 6
         1  "\""              \x20-! #-[ ]-\U0010ffff -> 1,  " -> 6,  \\ -> 11
         2  "-"               0 -> 3,  1-9 -> 4
         3  "0"               \t-\n \r \x20 -> 6,  . -> 12,  E e -> 13,  end
         4  "1"               \t-\n \r \x20 -> 6,  . -> 12,  0-9 -> 4,  E e -> 13,  end
         5  "["               \t-\n \r \x20 -> 5,  " -> 14,  - -> 15,  0 -> 16,  1-9 -> 17,  [ -> 5 then 18,  ] -> back,  f -> 19,  n -> 20,  t -> 21,  { -> 10 then 18
         6  "\"\""            \t-\n \r \x20 -> 6,  end
         7  "f"               a -> 22
         8  "n"               u -> 23
         9  "t"               r -> 24
        10  "{"               \t-\n \r \x20 -> 10,  " -> 25,  } -> back
        11  "\"\\"            " / \\ b f n r t -> 1,  u -> 26
        12  "0."              0-9 -> 27
        13  "0e"              + - -> 28,  0-9 -> 29
        14  "[\""             \x20-! #-[ ]-\U0010ffff -> 14,  " -> 18,  \\ -> 30
        15  "[-"              0 -> 16,  1-9 -> 17
        16  "[0"              \t-\n \r \x20 -> 18,  , -> 31,  . -> 32,  E e -> 33,  ] -> back
        17  "[1"              \t-\n \r \x20 -> 18,  , -> 31,  . -> 32,  0-9 -> 17,  E e -> 33,  ] -> back
        18  "[\"\""           \t-\n \r \x20 -> 18,  , -> 31,  ] -> back
        19  "[f"              a -> 34
        20  "[n"              u -> 35
        21  "[t"              r -> 36
        22  "fa"              l -> 37
        23  "nu"              l -> 38
        24  "tr"              u -> 39
        25  "{\""             \x20-! #-[ ]-\U0010ffff -> 25,  " -> 40,  \\ -> 41
        26  "\"\\u"           0-9 A-F a-f -> 42
        27  "0.0"             \t-\n \r \x20 -> 6,  0-9 -> 27,  E e -> 13,  end
        28  "0e+"             0-9 -> 29
        29  "0e0"             \t-\n \r \x20 -> 6,  0-9 -> 29,  end
        30  "[\"\\"           " / \\ b f n r t -> 14,  u -> 43
        31  "[0,"             \t-\n \r \x20 -> 31,  " -> 14,  - -> 15,  0 -> 16,  1-9 -> 17,  [ -> 5 then 18,  f -> 19,  n -> 20,  t -> 21,  { -> 10 then 18
        32  "[0."             0-9 -> 44
        33  "[0e"             + - -> 45,  0-9 -> 46
        34  "[fa"             l -> 47
        35  "[nu"             l -> 48
        36  "[tr"             u -> 49
        37  "fal"             s -> 39
        38  "nul"             l -> 6
        39  "tru"             e -> 6
        40  "{\"\""           \t-\n \r \x20 -> 40,  : -> 50
        41  "{\"\\"           " / \\ b f n r t -> 25,  u -> 51
        42  "\"\\ua"          0-9 A-F a-f -> 52
        43  "[\"\\u"          0-9 A-F a-f -> 53
        44  "[0.0"            \t-\n \r \x20 -> 18,  , -> 31,  0-9 -> 44,  E e -> 33,  ] -> back
        45  "[0e+"            0-9 -> 46
        46  "[0e0"            \t-\n \r \x20 -> 18,  , -> 31,  0-9 -> 46,  ] -> back
        47  "[fal"            s -> 49
        48  "[nul"            l -> 18
        49  "[tru"            e -> 18
        50  "{\"\":"          \t-\n \r \x20 -> 50,  " -> 54,  - -> 55,  0 -> 56,  1-9 -> 57,  [ -> 5 then 58,  f -> 59,  n -> 60,  t -> 61,  { -> 10 then 58
        51  "{\"\\u"          0-9 A-F a-f -> 62
        52  "\"\\uaa"         0-9 A-F a-f -> 63
        53  "[\"\\ua"         0-9 A-F a-f -> 64
        54  "{\"\":\""        \x20-! #-[ ]-\U0010ffff -> 54,  " -> 58,  \\ -> 65
        55  "{\"\":-"         0 -> 56,  1-9 -> 57
        56  "{\"\":0"         \t-\n \r \x20 -> 58,  , -> 66,  . -> 67,  E e -> 68,  } -> back
        57  "{\"\":1"         \t-\n \r \x20 -> 58,  , -> 66,  . -> 67,  0-9 -> 57,  E e -> 68,  } -> back
        58  "{\"\":\"\""      \t-\n \r \x20 -> 58,  , -> 66,  } -> back
        59  "{\"\":f"         a -> 69
        60  "{\"\":n"         u -> 70
        61  "{\"\":t"         r -> 71
        62  "{\"\\ua"         0-9 A-F a-f -> 72
        63  "\"\\uaaa"        0-9 A-F a-f -> 1
        64  "[\"\\uaa"        0-9 A-F a-f -> 73
        65  "{\"\":\"\\"      " / \\ b f n r t -> 54,  u -> 74
        66  "{\"\":0,"        \t-\n \r \x20 -> 66,  " -> 25
        67  "{\"\":0."        0-9 -> 75
        68  "{\"\":0e"        + - -> 76,  0-9 -> 77
        69  "{\"\":fa"        l -> 78
        70  "{\"\":nu"        l -> 79
        71  "{\"\":tr"        u -> 80
        72  "{\"\\uaa"        0-9 A-F a-f -> 81
        73  "[\"\\uaaa"       0-9 A-F a-f -> 14
        74  "{\"\":\"\\u"     0-9 A-F a-f -> 82
        75  "{\"\":0.0"       \t-\n \r \x20 -> 58,  , -> 66,  0-9 -> 75,  E e -> 68,  } -> back
        76  "{\"\":0e+"       0-9 -> 77
        77  "{\"\":0e0"       \t-\n \r \x20 -> 58,  , -> 66,  0-9 -> 77,  } -> back
        78  "{\"\":fal"       s -> 80
        79  "{\"\":nul"       l -> 58
        80  "{\"\":tru"       e -> 58
        81  "{\"\\uaaa"       0-9 A-F a-f -> 25
        82  "{\"\":\"\\ua"    0-9 A-F a-f -> 83
        83  "{\"\":\"\\uaa"   0-9 A-F a-f -> 84
        84  "{\"\":\"\\uaaa"  0-9 A-F a-f -> 54
    """.splitlines(),
}
# Each of these begins a range of characters that no state tells apart.
_RANGES = '\x00\t\x0b\r\x0e !"#+,-./01:;AEFG[\\]^abcefglmnorstuv{|}~'
_OCTETS = bytes(bisect_right(_RANGES, chr(octet)) - 1 for octet in range(256))
_UTF8_TAILS = bytes(range(0x80, 0xC0))
# A row is a state as it runs. For each range it has the next row, or None if that move
# uses the stack or has not been made yet. After those cells come these four.
_CAN_END, _RULE, _MOVES, _STACK_MOVES = range(len(_RANGES), len(_RANGES) + 4)


def _range_numbers(text: _Text) -> bytes:
    if isinstance(text, str):  # beyond ASCII there is one range, so one byte will do
        return text.encode("utf-8", "surrogatepass").translate(_OCTETS, _UTF8_TAILS)
    return memoryview(text).tobytes().translate(_OCTETS)


def _read(rule: str, text: _Text) -> tuple[list[Any], int]:
    """The row at which the text ends or is stuck, and how many characters are left."""
    row, numbers = _start_row(rule), iter(_range_numbers(text))
    stack = []
    for number in numbers:
        if (after := row[number]) is not None:
            row = after
        elif move := row[_STACK_MOVES].get(number) or _first_move(row, number):
            row, resume = move
            if resume:
                stack.append(resume)
            elif not row:
                row = stack.pop()
        else:
            return row, length_hint(numbers) + 1
    return row, 0


def _first_move(row: list[Any], number: int) -> list[Any] | None:
    """Find a move in the table, and note it in the row: [next row, row to push]."""
    for target, numbers in row[_MOVES]:
        if number in numbers:
            state, _, resume = target.partition(" then ")
            after = None if state == "back" else _row(row[_RULE], state)
            move = [after, _row(row[_RULE], resume) if resume else None]
            if resume or not after:
                row[_STACK_MOVES].update(dict.fromkeys(numbers, move))
            else:
                for each in numbers:
                    row[each] = after
            return move
    return None


@cache
def _start_row(rule: str) -> list[Any]:
    return _row(_title(rule), "0")


@cache
def _row(rule: str, state: str) -> list[Any]:
    line = _TABLES[rule][int(state) + 1].rpartition('"  ')[2]
    words = line.replace(" -> ", ",  ").split(",  ")  # characters and targets in turn
    moves = list(zip(words[1::2], map(_numbers, words[::2]), strict=False))
    return [None] * len(_RANGES) + [line.endswith("end"), rule, moves, {}]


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
