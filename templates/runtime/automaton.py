"""The automaton: states, with the steps between them learned as the texts need them."""

from __future__ import annotations

from typing import Any, NamedTuple

from .cache import _Cache
from .frames import _NO_UNKNOWNS
from .rules import _Grammar
from .states import _DEAD, _SPILLED, _State, _States

# A state's row has the next state's row for each class, and then the state itself. It is
# a bare list so that a step is just `row = row[cls]`.
_Row = list[Any]

_FREE_WORK = 400  # a step that takes more work than this is charged for it
_DEEP_STATE_STEPS = 100  # pays for the memory of a level that cannot be spilled


class _SlowStep(NamedTuple):
    """A step that a row cannot hold, as the cursor has to do something about it."""

    after: _State
    charge: int  # steps to pay, beyond the one for the character
    spilled: _State | None  # what `_SPILLED` stands for in `after`, if that is new


class _Automaton:
    """It owns all that is cached for a grammar, in `cache`."""

    def __init__(self, grammar: _Grammar) -> None:
        self.grammar, self.cache = grammar, _Cache()
        self.states = _States(grammar, self.cache)
        self.window = 24  # the depth at which the outer part of a state is spilled
        self.start_rows: dict[str, _Row] = self.cache.table()  # by a rule's name
        self._rows: dict[_State, _Row] = self.cache.table(self._unlink)
        self._members: dict[int, list[int]] = self.cache.table()
        self._slow_steps: dict[tuple[_State, int], _SlowStep] = self.cache.table()
        self._restored: dict[tuple[_State, _State], _State] = self.cache.table()
        # Two rows that no class leads out of, so that a loop need not look at each step.
        self.unlearned, self.dead = self._sink(), self._sink()
        self.blank = [self.unlearned] * grammar.alphabet.size

    def _sink(self) -> _Row:
        row: _Row = []
        row += [row] * self.grammar.alphabet.size + [_DEAD]
        return row

    def _unlink(self, row: _Row) -> None:
        row[-1].row, row[:-1] = None, self.blank

    def row(self, state: _State) -> _Row:
        blank = [*self.blank, state]
        state.row = row = self.cache.keep(self._rows, state, blank, len(blank) // 8)
        return row

    def start_row(self, name: str) -> _Row:
        """Where a rule starts when no unknown stands for anything."""
        state = self.states.start(self.grammar.named(name), _NO_UNKNOWNS)
        return self.cache.keep(self.start_rows, name, state.row or self.row(state))

    def members(self, classes: int) -> list[int]:
        if members := self._members.get(classes):
            return members
        members = [n for n in range(self.grammar.alphabet.size) if classes >> n & 1]
        return self.cache.keep(self._members, classes, members, len(members) // 8)

    def step(self, state: _State, cls: int) -> _Row | _SlowStep:
        """Look up or learn a step that the state's row does not hold."""
        if slow := self._slow_steps.get((state, cls)):
            return slow
        self.cache.make_room()
        after, alike, work = self.states.successor(state, cls)
        if after.depth <= self.window and work <= _FREE_WORK:
            row = state.row or self.row(state)
            onward = self.dead if after is _DEAD else after.row or self.row(after)
            for member in self._members.get(alike) or self.members(alike):
                row[member] = onward
            return onward
        charge, spilled = max(work - _FREE_WORK, 0), None
        if after.depth > self.window:
            if spilled := self._outer_part(after):
                after = self.states.replaced(after, spilled, _SPILLED)
            elif after.depth > max(state.depth, 4 * self.window):
                charge += _DEEP_STATE_STEPS
        slow = _SlowStep(after, charge, spilled)
        return self.cache.keep(self._slow_steps, (state, cls), slow)

    def _outer_part(self, state: _State) -> _State | None:
        """A state some way down that all derivations return to, if one is near.

        It must have something to read, or to bring it back would be to bring back all
        that was spilled before it.
        """
        front = {state}
        for _ in range(2 * self.window):
            top = max(front, key=lambda member: member.depth)
            if not top.depth or len(front) > self.window:
                break
            is_outer = len(front) == 1 and top.depth <= state.depth - self.window // 3
            if is_outer and not any(frame.ends for _, frame in top.entries):
                return top
            for member in [member for member in front if member.depth == top.depth]:
                front.remove(member)
                front.update([caller for caller, _ in member.entries])
        return None

    def restored(self, state: _State, spilled: _State) -> _State:
        """The state with its outer part put back."""
        key = state, spilled
        return self._restored.get(key) or self.cache.keep(
            self._restored, key, self.states.replaced(state, _SPILLED, spilled)
        )
