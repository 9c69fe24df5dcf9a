"""The cursor: one run of the automaton over a text, which may come in pieces."""

from __future__ import annotations

from collections.abc import Sequence
from operator import length_hint
from typing import NamedTuple

from .alphabet import _CHUNK, _Text
from .automaton import _Automaton
from .errors import _NO_LIMIT, _Budget, _too_deep
from .frames import _Allowed, _Frame
from .items import _Unknown
from .rules import _Rule
from .states import _Row, _State


class _Expected(NamedTuple):
    """What can come next: characters of these classes, and these single characters."""

    classes: int
    chars: str = ""
    missing: int = 0  # how many more characters a count asks for; -1 is too many to say
    is_count_spent: bool = False  # whether a count has run out


class _Cursor:
    """Reads a text. The steps that it counts depend neither on the cache nor on the cuts."""

    def __init__(
        self,
        automaton: _Automaton,
        rule: _Rule,
        allowed: _Allowed,
        max_steps: int,
        max_depth: int,
        *,
        record_ends: bool = False,
    ) -> None:
        self.automaton = automaton
        self.unlearned, self.dead = (
            automaton.states.unlearned.row,
            automaton.states.dead.row,
        )
        self.budget = _Budget(max_steps)  # for steps beyond the one for each character
        self.max_depth = max_depth
        self.room = max_depth or _NO_LIMIT  # the depth that is left for its state
        self.length = 0  # of the text that it was given
        self.offset = 0  # how much of that it has taken
        self.is_dead = False  # whether the character at `offset` was refused
        self.spilled: list[_State] = []  # the outer parts of its state, outermost first
        self._start(rule, allowed)
        # The offsets at which the text could have ended.
        self.ends = ([0] if self.can_end() else []) if record_ends else None

    def _start(self, rule: _Rule, allowed: _Allowed) -> None:
        self.row = self._enter(self.automaton.states.start(rule, allowed))

    def copy(self) -> _Cursor:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.budget = _Budget(self.budget.limit, self.budget.spent)
        twin.spilled = self.spilled.copy()
        twin.ends = None if self.ends is None else self.ends.copy()
        return twin

    @property
    def state(self) -> _State:
        state: _State = self.row[-1]
        return state

    def check_steps(self) -> None:
        """Raise `Undecided` if the text was too long for `max_steps`."""
        if not self.is_dead and self.budget.spent + self.length > self.budget.limit:
            raise self.budget.exhausted()

    def is_complete(self) -> bool:
        self.check_steps()
        return not self.is_dead and self.can_end()

    def can_end(self) -> bool:
        """Whether the text up to `offset` matches."""
        return self.state.ends

    def _live_frames(self) -> list[_Frame]:
        outer = self.spilled[-1].live if self.state.returns_to_spilled else ()
        return [frame for _, frame in (*self.state.live, *outer)]

    def expected(self) -> _Expected:
        """What could come at `offset`."""
        classes = 0
        for frame in self._live_frames():
            classes |= frame.first
        return _Expected(classes)

    def can_continue(self, *, is_octets: bool) -> bool:
        if self.is_dead:
            return False
        alphabet, expected = self.automaton.grammar.alphabet, self.expected()
        possible = alphabet.octets if is_octets else alphabet.everything
        return bool(expected.classes & possible or expected.chars)

    def unknowns_met(self) -> frozenset[_Unknown]:
        """An unknown matches any text, so each one that was entered is still live."""
        return frozenset(u for frame in self._live_frames() for u in frame.unknowns())

    def read(self, text: _Text, start: int = 0) -> None:
        """Take as much of `text[start:]` as can be taken."""
        stop = len(text)
        self.length += stop - start
        if self.length > self.budget.limit:
            stop -= self.length - self.budget.limit
        self._read(text, start, stop)

    def _read(self, text: _Text, start: int, stop: int) -> None:
        classify = self.automaton.grammar.alphabet.classify
        while start < stop and not self.is_dead:
            end = min(start + _CHUNK, stop)
            if self.ends is None:
                self._run(classify(text[start:end]))
            else:
                self._walk(classify(text[start:end]))
            start = end

    def _run(self, classes: Sequence[int]) -> None:
        """Take eight steps at a time. If any of them is not learned, walk those eight."""
        row, unlearned, rest = self.row, self.unlearned, iter(classes)
        end = self.offset + len(classes)
        for a, b, c, d, e, f, g, h in zip(*[rest] * 8, strict=False):
            onward = row[a][b][c][d][e][f][g][h]
            if onward is not unlearned:
                row = onward
                continue
            self.row, self.offset = row, end - length_hint(rest) - 8
            self._walk((a, b, c, d, e, f, g, h))
            if self.is_dead:
                return
            row = self.row
        if row is not self.dead:
            self.row, self.offset = row, end - len(classes) % 8
        if self.offset < end:  # the last few, or all if one was refused
            self._walk(classes[self.offset - end :])

    def _walk(self, classes: Sequence[int]) -> None:
        """Take one step at a time."""
        row, unlearned, dead = self.row, self.unlearned, self.dead
        offset, ends = self.offset, self.ends
        for cls in classes:
            onward = row[cls]
            if onward is unlearned:
                state = row[-1]
                if state.returns_to_spilled:
                    state = self._restored(state)
                    row = state.row
                onward = self._step(state, cls)
            if onward is dead:
                self.is_dead = True
                break
            row = onward
            offset += 1
            if ends is not None and row[-1].ends:
                ends.append(offset)
        self.row, self.offset = row, offset

    def _restored(self, state: _State) -> _State:
        outer = self.spilled.pop()
        self.room += outer.depth
        return self.automaton.restored(state, outer)

    def _step(self, state: _State, cls: int) -> _Row:
        """The row after a step that is not learned, or is a slow one."""
        row: _Row = state.row[cls]
        step = self.automaton.step(state, cls) if row is self.unlearned else row[-1]
        if isinstance(step, _State):
            return step.row if self.room >= self.automaton.window else self._enter(step)
        after, charge, outer = step
        if charge:
            self.budget.spend(charge)
        if outer:
            self.spilled.append(outer)
            self.room -= outer.depth
        return self._enter(after)

    def _enter(self, state: _State) -> _Row:
        if state.depth > self.room:
            raise _too_deep(self.max_depth)
        if self.room < self.automaton.window and state.entries:
            # Near max_depth, a blank row makes every character take this check.
            return [*self.automaton.states.blank, state]
        return state.row
