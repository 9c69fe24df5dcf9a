"""Stretches: the parts of a text that a constraint watches while they are being read.

Their offsets are into `text`, which is the piece of the input that is at hand. They are
compared as tuples, so no two kinds may have fields of the same types in the same order.
"""

from __future__ import annotations

import re
from typing import NamedTuple, Protocol

from .alphabet import _CHUNK
from .errors import Undecided
from .literals import _first_classes, _Ignored, _Literal
from .states import _State

_MAX_REMEMBERED = 1_000_000  # characters
_LOOKAHEAD = 100  # characters of a fixed text that are compared at one time
_MAX_BEGUN = (
    100  # overlapping beginnings of a delimiter, each a cost for every character
)


class _Stretch(Protocol):
    def horizon(self, text: str, offset: int, stop: int) -> int:
        """How far the text can be read without calling `read`. No further than `stop`."""

    def read(self, text: str, offset: int) -> _Stretches | None:
        """The stretches that replace it after the character at `offset`. None refuses it."""

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        """A copy in which `offset` is renumbered as `to`, for the next piece of text."""

    def left(self, offset: int) -> _Stretches | None:
        """What remains to be checked if it ends at `offset`. None if it cannot."""


_Stretches = tuple[_Stretch, ...]


class _RememberedStretch(NamedTuple):
    """A match of the rule N, whose text a later constraint needs."""

    name: str
    start: int
    earlier: str = ""  # its text in earlier pieces, and before gaps

    def value(self, text: str, offset: int) -> str:
        return self.earlier + text[self.start : offset]

    def horizon(self, text: str, offset: int, stop: int) -> int:
        limit = self.start + _MAX_REMEMBERED - len(self.earlier)
        return min(stop, limit)

    def read(self, text: str, offset: int) -> _Stretches | None:
        if offset - self.start + len(self.earlier) < _MAX_REMEMBERED:
            return (self,)
        raise Undecided(
            f"a constraint refers to a {self.name} of more than {_MAX_REMEMBERED:,}"
            " characters",
            reason="limit",
        )

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return _RememberedStretch(self.name, to, self.value(text, offset))

    def left(self, offset: int) -> _Stretches | None:
        return ()


class _CountedStretch(NamedTuple):
    """`<N octets of A>`. The count is only ever compared, so it may be of any size."""

    end: int

    def horizon(self, text: str, offset: int, stop: int) -> int:
        return min(stop, self.end)

    def read(self, text: str, offset: int) -> _Stretches | None:
        return (self,) if offset < self.end else None

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return _CountedStretch(self.end + to - offset)

    def left(self, offset: int) -> _Stretches | None:
        return () if offset == self.end else None


class _SameStretch(NamedTuple):
    """`<same N>`."""

    literal: _Literal
    start: int

    def horizon(self, text: str, offset: int, stop: int) -> int:
        most = min(stop - offset, _LOOKAHEAD)
        return offset + self.literal.agrees(offset - self.start, text, offset, most)

    def wanted(self, offset: int) -> str:
        """The characters that may come at `offset`."""
        done = offset - self.start
        return self.literal.spellings(done) if done < len(self.literal.text) else ""

    def read(self, text: str, offset: int) -> _Stretches | None:
        return (self,) if text[offset] in self.wanted(offset) else None

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return _SameStretch(self.literal, self.start + to - offset)

    def left(self, offset: int) -> _Stretches | None:
        return None if self.wanted(offset) else ()


class _DelimitedStretch(NamedTuple):
    """`<A up to B>`, in which no delimiter may begin."""

    delimiter: _Literal
    begun: tuple[int, ...]  # how far each possible delimiter has got
    has_gaps: bool  # whether it lies in an `ignoring`, so that `text` may mislead

    def horizon(self, text: str, offset: int, stop: int) -> int:
        return (
            offset if self.begun else _hinted(self.delimiter.hint(), text, offset, stop)
        )

    def read(self, text: str, offset: int) -> _Stretches | None:
        delimiter, begun = self.delimiter, (*self.begun, 0)
        if not self.has_gaps:
            agreeing = delimiter.agrees(0, text, offset, len(delimiter.text))
            if agreeing == len(delimiter.text):
                return None
        still = _still_begun(delimiter, begun, text[offset])
        return None if still is None else (self._replace(begun=still),)

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return self

    def left(self, offset: int) -> _Stretches | None:
        return (_DelimiterAhead(self.delimiter, offset, self.begun),)


class _DelimiterAhead(NamedTuple):
    """Checks that B comes after `<A up to B>`. It closes itself at the end of B."""

    literal: _Literal
    start: int
    begun: tuple[int, ...]  # possible delimiters that began earlier, and must fail

    def horizon(self, text: str, offset: int, stop: int) -> int:
        if self.begun:
            return offset
        done = offset - self.start
        most = min(stop - offset, _LOOKAHEAD, len(self.literal.text) - 1 - done)
        return offset + self.literal.agrees(done, text, offset, most)

    def wanted(self, offset: int) -> str:
        return self.literal.spellings(offset - self.start)

    def read(self, text: str, offset: int) -> _Stretches | None:
        still = _still_begun(self.literal, self.begun, text[offset])
        if still is None or text[offset] not in self.wanted(offset):
            return None
        is_last = offset + 1 == self.start + len(self.literal.text)
        return () if is_last else (self._replace(begun=still),)

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return self._replace(start=self.start + to - offset)

    def left(self, offset: int) -> _Stretches | None:
        return None


def _still_begun(
    delimiter: _Literal, begun: tuple[int, ...], char: str
) -> tuple[int, ...] | None:
    """How far the possible delimiters have got after `char`. None if one is complete."""
    still = tuple(done + 1 for done in begun if char in delimiter.spellings(done))
    if len(still) > _MAX_BEGUN:
        message = f"a delimiter overlaps itself more than {_MAX_BEGUN} times"
        raise Undecided(message, reason="limit")
    return None if len(delimiter.text) in still else still


class _IgnoringStretch(NamedTuple):
    """`<A ignoring B>`. A match of B that is taken out is called a gap.

    A derivation guesses whether a character belongs to a gap. A guess that passes over
    a match of B, or stops short of the longest one, fails when that match is complete.
    """

    ignored: _Ignored
    gap: _State | None = None  # B's state in a gap that may go on
    passed_over: frozenset[_State] = frozenset()  # B's states where it must not match
    opens_with_gap: bool = False  # whether the next character begins a gap

    def horizon(self, text: str, offset: int, stop: int) -> int:
        if self.gap or self.passed_over:
            return offset
        return _hinted(self.ignored.hint, text, offset, stop)

    def read(self, text: str, offset: int) -> _Stretches | None:
        if self._is_far_from_gaps(text[offset]):
            return (self,)
        if self.opens_with_gap:
            return tuple(self.read_in_gap(text[offset])) or None
        if self.gap and not self.gap.ends:
            return None
        passed_over = self._passing_over(text[offset], self.gap, self.ignored.start)
        if passed_over is None:
            return None
        return (_IgnoringStretch(self.ignored, None, passed_over),)

    def read_in_gap(self, char: str) -> list[_IgnoringStretch]:
        """What it can become if the character goes on with a gap, or begins one."""
        if self._is_far_from_gaps(char):
            return []
        # Each way has a state of B that goes on, and one that must now fail to match.
        ways: list[tuple[_State, _State | None]] = []
        if self.gap:
            ways.append((self.gap, None))
        if not self.gap or self.gap.ends:
            ways.append((self.ignored.start, self.gap))
        found = []
        for state, given_up in ways:
            if gap := self.ignored.after(state, char):
                passed_over = self._passing_over(char, given_up)
                if passed_over is not None:
                    unfinished = gap if _first_classes(gap) else None
                    found.append(
                        _IgnoringStretch(self.ignored, unfinished, passed_over)
                    )
        return found

    def _is_far_from_gaps(self, char: str) -> bool:
        """A quick test for the usual case: no match of B is open, and none begins here."""
        is_open = self.gap or self.passed_over or self.opens_with_gap
        return not is_open and not self.ignored.hint.match(char)

    def gap_classes(self) -> int:
        """The classes that `read_in_gap` can take."""
        can_begin = not self.gap or self.gap.ends
        states = [self.gap, self.ignored.start if can_begin else None]
        going_on, beginning = (_first_classes(each) if each else 0 for each in states)
        return going_on | beginning

    def _passing_over(
        self, char: str, *more: _State | None
    ) -> frozenset[_State] | None:
        after = set()
        for state in (*self.passed_over, *more):
            if state and (onward := self.ignored.after(state, char)):
                if onward.ends:
                    return None
                after.add(onward)
        return frozenset(after)

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return self

    def left(self, offset: int) -> _Stretches | None:
        return None if self.gap and not self.gap.ends else ()


def _hinted(hint: re.Pattern[str], text: str, offset: int, stop: int) -> int:
    """The first offset where the hint matches. The search is short, as it may be repeated."""
    stop = min(stop, offset + _CHUNK)
    found = hint.search(text, offset, stop)
    return found.start() if found else stop
