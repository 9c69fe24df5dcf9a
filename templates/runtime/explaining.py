"""Why a text was rejected."""

from __future__ import annotations

from collections import deque
from itertools import groupby
from typing import NamedTuple

from . import _RANGE_STARTS
from .classes import _SAMPLES, _class_of
from .matching import _MAX_DEPTH, _MAX_STEPS, _decide, _Run
from .registry import _rule_named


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


def _in_words(char: str) -> str:
    names = {" ": "space", "\t": "tab", "\n": "LF", "\r": "CR", '"': "'\"'"}
    plain = f'"{char}"' if "!" <= char <= "~" else f"%x{ord(char):02X}"
    return names.get(char, plain)


def explain(
    rule: str,
    text: str | bytes,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> Mismatch | None:
    """Why the text is rejected, or None if it matches. May raise `Undecided`."""
    start = _rule_named(rule)
    if _decide(start, text, max_steps, max_depth):
        return None
    run = _Run(start, None, max_steps, max_depth)
    offset = deque(run.trace(text, 0), maxlen=1)[0][0]
    run = _Run(start, None, 0, 0)
    state, aside = run.read(text[:offset]), run.aside
    viable = []
    for cls in range(len(_SAMPLES)):
        run.aside = aside[:]
        viable.append(bool(run.step(state, cls)[-1].items))

    stop = 0x110000 if isinstance(text, str) else 0x100
    starts = [ord(char) for char in _RANGE_STARTS if ord(char) < stop]
    ranges, expected = zip(starts, [*starts[1:], stop], strict=True), []
    for fits, group in groupby(ranges, lambda r: viable[_class_of(chr(r[0]))]):
        if fits:
            codes = range((adjacent := list(group))[0][0], adjacent[-1][1])
            words = [_in_words(chr(code)) for code in (*codes[:1], *codes[1:][-1:])]
            expected += [" to ".join(words)] if len(codes) > 2 else words
    expected += ["end of input"] * state.ends

    text = text if isinstance(text, str) else text.decode("latin-1")
    column = offset - text.rfind("\n", 0, offset)
    before, after = (
        "".join(c if c.isprintable() else ascii(c)[1:-1] for c in part)
        for part in (
            text[offset - min(column - 1, 50) : offset],
            text[offset : offset + 25].partition("\n")[0],
        )
    )
    excerpt = f"  {before}{after}\n  {' ' * len(before)}^"
    line, found = text.count("\n", 0, offset) + 1, text[offset : offset + 1] or None
    return Mismatch(start.name, offset, line, column, tuple(expected), found, excerpt)
