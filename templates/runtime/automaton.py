"""The automaton: states, with the steps between them learned as the texts need them."""

from __future__ import annotations

from typing import Any, NamedTuple

from .alphabet import _classes_in
from .cache import _Cache
from .frames import _NO_UNKNOWNS
from .rules import _Grammar
from .states import _Row, _State, _States

_FREE_WORK = 400  # a step that takes more work than this is charged for it
_DEEP_STATE_STEPS = 100  # pays for the memory of a level that cannot be spilled


class _SlowStep(NamedTuple):
    """A step that is not kept in a row, because the cursor must pay or spill for it."""

    after: _State
    charge: int  # steps to pay, beyond the one for the character
    spilled: _State | None  # the outer part of `after`, if it has just been taken off


class _Automaton:
    """Learns the steps of a grammar. Its `cache` holds everything learned about it."""

    states_class = _States
    # The classes that run constrained rules, in a grammar that has any.
    constrained_cursor: Any = None
    constrained_trees: Any = None

    def __init__(self, grammar: _Grammar) -> None:
        self.grammar, self.cache = grammar, _Cache()
        self.states = self.states_class(grammar, self.cache)
        self.window = 32  # the depth at which the outer part of a state is spilled
        self.start_rows: dict[str, _Row] = self.cache.table()  # by a rule's name
        self._members: dict[int, list[int]] = self.cache.table()
        self._slow_steps: dict[tuple[_State, int], _SlowStep] = self.cache.table()
        self._restored: dict[tuple[_State, _State], _State] = self.cache.table()

    def start_row(self, name: str) -> _Row:
        """The rule's first row, with unknowns matching nothing.

        A constrained rule needs a cursor, so it gets the row in which nothing is learned.
        """
        rule, state = self.grammar.named(name), self.states.unlearned
        if not rule.constrained:
            state = self.states.start(rule, _NO_UNKNOWNS)
        return self.cache.keep(self.start_rows, name, state.row)

    def members(self, classes: int) -> list[int]:
        if members := self._members.get(classes):
            return members
        members = _classes_in(classes & self.grammar.alphabet.everything)
        return self.cache.keep(self._members, classes, members, len(members) // 8)

    def step(self, state: _State, cls: int) -> _State | _SlowStep:
        """Look up or learn a step that the state's row does not hold."""
        if self._slow_steps and (slow := self._slow_steps.get((state, cls))):
            return slow
        if self.cache.size > self.cache.limit:
            self.cache.clear()
        after, alike, work = self.states.successor(state, cls)
        if work > _FREE_WORK or after.depth > self.window and after.depth > state.depth:
            slow = self._slow_step(state, after, max(work - _FREE_WORK, 0))
            return self.cache.keep(self._slow_steps, (state, cls), slow)
        row, onward = state.row, after.row
        for member in self._members.get(alike) or self.members(alike):
            row[member] = onward
        return after

    def _slow_step(self, state: _State, after: _State, charge: int) -> _SlowStep:
        if after.depth > self.window and (outer := self._outer_part(after)):
            inner = self.states.replaced(after, outer, self.states.spilled)
            return _SlowStep(inner, charge, outer)
        if after.depth > max(state.depth, 4 * self.window):
            charge += _DEEP_STATE_STEPS
        return _SlowStep(after, charge, None)

    def _outer_part(self, state: _State) -> _State | None:
        """Find a part to spill: a state some levels down that all derivations return to.

        That state must have something left to read. If it could end at once, restoring it
        would also restore everything that was spilled before it.
        """
        front, depth = {state}, state.depth
        while (
            depth > max(state.depth - 2 * self.window, 0) and len(front) <= self.window
        ):
            is_outer = len(front) == 1 and depth <= state.depth - self.window // 3
            for member in [member for member in front if member.depth == depth]:
                if is_outer and not any(frame.ends for _, frame in member.entries):
                    return member
                front.remove(member)
                front.update([caller for caller, _ in member.entries])
            depth -= 1
        return None

    def restored(self, state: _State, spilled: _State) -> _State:
        """The state with its outer part put back."""
        key = state, spilled
        return self._restored.get(key) or self.cache.keep(
            self._restored,
            key,
            self.states.replaced(state, self.states.spilled, spilled),
        )
