"""Places: what the match_* functions say, asked once and remembered."""

from __future__ import annotations

from functools import cache
from typing import Any

from .classes import _SAMPLES, _class_of
from .registry import _BY_FUNCTION, _END, _Match, _Rule

# A place is a rule, a position in it, the counted repetitions that are open there as
# (position, rounds done), and how many of those have read nothing in this round.
# A position is a `case` number or, within a string, (string, any case, index, then).
_Position = int | tuple[str, bool, int, int]
_Place = tuple[_Rule, _Position, tuple[tuple[_Position, int], ...], int]
_SHIFT, _SKIP, _CALL, _REPEAT, _UNKNOWN = range(5)


class _Step:
    """Collects what can happen at a place, in the order of the grammar."""

    def __init__(self) -> None:
        self.log: list[tuple[int, Any, _Position]] = []

    def shift(self, then: _Position) -> None:
        self.log.append((_SHIFT, None, then))

    def skip(self, to: _Position) -> None:
        self.log.append((_SKIP, None, to))

    def finish(self) -> None:
        self.skip(_END)

    def expect(self, text: str, then: int, any_case: bool = False) -> None:
        self.skip((text, any_case, 0, then))

    def call(self, rule: _Match, then: int) -> None:
        self.log.append((_CALL, _BY_FUNCTION[rule], then))

    def repeat(self, low: int, high: int | None, body: int, then: int) -> None:
        self.log.append((_REPEAT, (low, high, body), then))

    def unknown(self, what: str, then: int) -> None:
        self.log.append((_UNKNOWN, what, ("", False, 0, then)))


class _AnyChar(str):
    """Passes every test that a rule makes, and so reveals all that it can do."""

    def __eq__(self, other: object) -> bool:
        return True

    __le__ = __ge__ = __eq__


def _cases(char: str, any_case: bool) -> str:
    return char + char.swapcase() if any_case and char.isascii() else char


def _ask(rule: _Rule, at: _Position, char: str) -> list[tuple[int, Any, _Position]]:
    step = _Step()
    if isinstance(at, int):
        rule.recognize(step, at, char)
        return step.log
    text, any_case, index, then = at
    if not text:  # within an unknown, which may be any text
        step.shift(at)
        step.skip(then)
    elif char in _cases(text[index], any_case):
        step.shift(
            then if index + 1 == len(text) else (text, any_case, index + 1, then)
        )
    return step.log


@cache
def _masks(rule: _Rule, at: _Position) -> dict[_Position, int]:
    """For each position that a shift leads to, the classes that lead there."""
    chars = (
        _SAMPLES if isinstance(at, int) or not at[0] else _cases(at[0][at[2]], at[1])
    )
    masks: dict[_Position, int] = {}
    for char in chars:
        for kind, _, then in _ask(rule, at, char):
            if kind == _SHIFT:
                masks[then] = masks.get(then, 0) | 1 << _class_of(char)
    return masks


def _moves(place: _Place, char: str, tree: bool) -> list[tuple[int, Any, _Place]]:
    """What can happen at a place, with repetitions counted.

    A round that reads nothing can be had as often as needed, so it ends its repetition.
    A tree shows such rounds up to one past the minimum, unless it takes over 1,000.
    """
    rule, at, counts, idle = place
    moves: list[tuple[int, Any, _Place]] = []
    for kind, detail, then in _ask(rule, at, char):
        if kind != _REPEAT:
            moves.append((kind, detail, (rule, then, counts, idle)))
            continue
        low, high, body = detail
        done, empty = 0, False
        if counts and counts[-1][0] == at:
            done, counts = counts[-1][1] + 1, counts[:-1]
            done = low - 2 if idle and low - done > 1000 else done
            empty, idle = idle > 0 and (done > low or not tree), max(idle - 1, 0)
        if not empty and done != high:
            count = at, min(done, low) if high is None else done
            moves.append((_SKIP, None, (rule, body, (*counts, count), idle + 1)))
        if empty or done >= low:
            moves.append((_SKIP, None, (rule, then, counts, idle)))
    return moves


def _after_reading(place: _Place) -> _Place:
    return (place[0], place[1], place[2], 0) if place[3] else place
