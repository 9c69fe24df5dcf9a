"""Where and why a text was rejected."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from .alphabet import _CHUNK, _Alphabet, _as_str, _checked, _Text
from .compiled import _GRAMMAR
from .cursor import _Cursor, _Expected
from .errors import _MAX_DEPTH, _MAX_STEPS
from .rules import _Rule
from .verdicts import _judged

_SHOWN_BEFORE = 50  # characters of the line before the caret
_SHOWN_AFTER = 25


def explain(
    rule: str,
    text: _Text,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> Mismatch | None:
    """Why the text is rejected, or None if it matches. May raise `Undecided`."""
    start, text = _GRAMMAR.named(rule), _checked(text)
    cursor = _judged(start, text, max_steps, max_depth)
    return None if cursor.is_complete() else _mismatch(start, text, cursor)


class Mismatch(NamedTuple):
    """Where a text stops being the beginning of a match."""

    rule: str
    offset: int
    line: int
    column: int
    expected: tuple[str, ...]  # in words, such as '"0" to "9"' and "end of input"
    found: str | None  # the character at `offset`; None at the end of the text
    excerpt: str  # the line, and under it a caret

    def __str__(self) -> str:
        *most, last = self.expected or [f"nothing ({self.rule} has no such match)"]
        expected = f"{', '.join(most)} or {last}" if most else last
        found = "end of input" if self.found is None else _in_words(self.found)
        where = f"line {self.line}, column {self.column}"
        return f"{where}: expected {expected}, found {found}\n{self.excerpt}"


class _Excerpt:
    """As much as a `Mismatch` needs to know of the text around a cursor."""

    def __init__(self) -> None:
        self.line, self.column = 1, 1
        self.before, self.after = "", ""

    def add(self, piece: _Text, taken: int) -> None:
        """Note the next piece of the text, of which the cursor took the first `taken`."""
        start = 0
        while start < taken:
            stop = min(start + _CHUNK, taken)
            chunk, start = _as_str(piece[start:stop]), stop
            if "\n" in chunk:
                self.line += chunk.count("\n")
                self.column, self.before, chunk = 1, "", chunk.rpartition("\n")[2]
            self.column += len(chunk)
            self.before = (self.before + chunk)[-_SHOWN_BEFORE:]
        if taken < len(piece):
            self.after += _as_str(piece[taken : taken + _SHOWN_AFTER - len(self.after)])

    def mismatch(self, rule: _Rule, cursor: _Cursor, is_octets: bool) -> Mismatch:
        stop, unit = (0x100, "octet") if is_octets else (0x110000, "character")
        wanted = cursor.expected()
        if wanted.missing and not self.after:
            expected = [_count_in_words(wanted.missing, unit)]
        else:
            expected = _set_in_words(_GRAMMAR.alphabet, wanted, stop)
        if cursor.can_end():
            expected.append("end of input")
        if wanted.is_count_spent and not expected:
            expected.append("a larger count")
        before, after = _visible(self.before), _visible(self.after.partition("\n")[0])
        return Mismatch(
            rule=rule.name,
            offset=cursor.offset,
            line=self.line,
            column=self.column,
            expected=tuple(expected),
            found=self.after[:1] or None,
            excerpt=f"  {before}{after}\n  {' ' * len(before)}^",
        )


def _mismatch(rule: _Rule, text: _Text, cursor: _Cursor) -> Mismatch:
    excerpt = _Excerpt()
    excerpt.add(text, cursor.offset)
    return excerpt.mismatch(rule, cursor, is_octets=not isinstance(text, str))


def _visible(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _in_words(char: str) -> str:
    names = {" ": "space", "\t": "tab", "\n": "LF", "\r": "CR", '"': "'\"'"}
    plain = f'"{char}"' if "!" <= char <= "~" else f"%x{ord(char):02X}"
    return names.get(char, plain)


def _set_in_words(alphabet: _Alphabet, expected: _Expected, stop: int) -> list[str]:
    """The expected characters that are below `stop`, with runs as ranges."""
    classes, chars = expected.classes, expected.chars
    edges = {*map(ord, alphabet.starts), *(ord(c) + n for c in chars for n in (0, 1))}
    starts = sorted(code for code in edges if code < stop)

    def is_expected(codes: range) -> bool:
        char = chr(codes[0])
        return bool(classes >> alphabet.class_of(char) & 1) or char in chars

    words = []
    for is_in, group in groupby(map(range, starts, [*starts[1:], stop]), is_expected):
        if is_in:
            adjacent = list(group)
            run = range(adjacent[0].start, adjacent[-1].stop)
            if len(run) > 2:
                words.append(f"{_in_words(chr(run[0]))} to {_in_words(chr(run[-1]))}")
            else:
                words += [_in_words(chr(code)) for code in run]
    return words


def _count_in_words(count: int, unit: str) -> str:
    if count < 0:
        return f"over 10^99 more {unit}s"
    return f"{count:,} more {unit}{'s' * (count > 1)}"
