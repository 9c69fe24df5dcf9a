"""Texts that a constraint looks for: a fixed text, or the matches of an ignored rule."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from .automaton import _Automaton
from .errors import _NO_LIMIT
from .frames import _NO_UNKNOWNS
from .rules import _Grammar, _Rule
from .states import _State

_SWAPPED_CASE = str.maketrans(
    ascii_lowercase + ascii_uppercase, ascii_uppercase + ascii_lowercase
)
# A hint is a pattern that finds where a text may begin, by this many of its characters.
# It also matches where the text that is known so far ends too soon to tell.
_LITERAL_HINT_LENGTH = 8
_IGNORED_HINT_LENGTH = 3


class _Literal(NamedTuple):
    """A fixed text. Each character may be as in `text` or as in `variant`."""

    text: str
    variant: str

    def agrees(self, done: int, text: str, offset: int, most: int) -> int:
        """How many characters from `offset` on, up to `most`, follow the first `done`."""
        most = min(most, len(self.text) - done, len(text) - offset)
        if text.startswith(self.text[done : done + most], offset):
            return most
        for count in range(most):
            if text[offset + count] not in self.spellings(done + count):
                return count
        return most

    def spellings(self, at: int) -> str:
        return self.text[at] + self.variant[at]

    def hint(self) -> re.Pattern[str]:
        length = _LITERAL_HINT_LENGTH
        return _literal_hint(self.text[:length], self.variant[:length])


def _literal(text: str, any_case: bool) -> _Literal:
    return _Literal(text, text.translate(_SWAPPED_CASE) if any_case else text)


@lru_cache(maxsize=256)
def _literal_hint(text: str, variant: str) -> re.Pattern[str]:
    first, *rest = [f"[{re.escape(a + b)}]" for a, b in zip(text, variant, strict=True)]
    return re.compile(first + "".join(rf"(?:{each}|\Z)" for each in rest))


class _Ignored:
    """The B of `<A ignoring B>`, with an automaton of its own."""

    def __init__(self, grammar: _Grammar, rule: _Rule) -> None:
        self.alphabet, self.automaton = grammar.alphabet, _Automaton(grammar)
        self.automaton.window = _NO_LIMIT  # there is no cursor to hold what is spilled
        self.start = self.automaton.states.start(rule, _NO_UNKNOWNS)
        branches = self._hints(self.start, _IGNORED_HINT_LENGTH)
        self.hint = re.compile("|".join(branches) or "(?!)")

    def after(self, state: _State, char: str) -> _State | None:
        alphabet, code = self.alphabet, ord(char)
        cls = alphabet.by_octet[code] if code < 256 else alphabet.class_of(char)
        after: _State = state.row[cls][-1]
        if after is self.automaton.states.unlearned:
            step = self.automaton.step(state, cls)
            after = step if isinstance(step, _State) else step.after
        return after if after.entries else None

    def _hints(self, state: _State, length: int) -> Iterator[str]:
        """A pattern for each state that can come after this one."""
        starts, ranges = self.alphabet.starts, dict[_State, str]()
        lasts = [*(chr(ord(char) - 1) for char in starts[1:]), "\U0010ffff"]
        for low, high in zip(starts, lasts, strict=True):
            if after := self.after(state, low):
                spec = re.escape(low) + f"-{re.escape(high)}" * (low != high)
                ranges[after] = ranges.get(after, "") + spec
        for after, spec in ranges.items():
            if after.ends or length == 1:
                yield f"[{spec}]"
            else:
                yield rf"[{spec}](?:{'|'.join(self._hints(after, length - 1))}|\Z)"

    def _longest(self, text: str, start: int, hopeless: set[tuple[int, _State]]) -> int:
        """Where the longest match from `start` ends; `start` if there is none.

        `hopeless` has the offsets and states from which no match ends. Without it, a
        text of spaces would take quadratic time under `*SP LF`.
        """
        state, end = self.start, start
        since_end: list[tuple[int, _State]] = []
        for offset in range(start, len(text)):
            after = self.after(state, text[offset])
            if not after or (offset, after) in hopeless:
                break
            state = after
            if state.ends:
                end, since_end = offset + 1, []
            else:
                since_end.append((offset, state))
        hopeless.update(since_end)
        return end

    def gaps(self, text: str) -> Iterator[tuple[int, int]]:
        """What is taken out of a text: from left to right, each longest match."""
        offset, hopeless = 0, set[tuple[int, _State]]()
        while found := self.hint.search(text, offset):
            start = found.start()
            end = self._longest(text, start, hopeless)
            if end > start:
                yield start, end
            offset = end if end > start else start + 1


def _first_classes(state: _State) -> int:
    classes = 0
    for _, frame in state.live:
        classes |= frame.first
    return classes
