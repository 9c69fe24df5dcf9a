"""States: all the live derivations at one offset, as frames on shared stacks."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .cache import _Cache
from .frames import _DONE, _Allowed, _Frame, _Frames
from .rules import _Grammar, _Rule

# A state's row has the next state's row for each class, and then the state itself. It is
# a bare list so that a step is just `row = row[cls]`.
_Row = list[Any]


class _State:
    """Frames, each with the state to resume when it ends, which is called its caller.

    A state holds no offset and is made once, so the same situation is the same object.
    """

    __slots__ = ("depth", "ends", "entries", "live", "returns_to_spilled", "row")

    def __init__(self, entries: _Entries, blank: _Row, ends: bool = False) -> None:
        self.entries = entries
        self.live = entries  # the entries, and the callers of those that can end
        self.depth = 0  # of its highest stack
        self.ends = ends  # whether the text could end here
        self.returns_to_spilled = False  # whether a frame can end into the spilled part
        self.row: _Row = [*blank, self]


_Entries = Collection[tuple[_State, _Frame]]
_Callers = dict[_State, _Frame]  # entries in the making


class _States:
    """Makes each state once."""

    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        self.cache, self.frames = cache, _Frames(grammar, cache)
        self._states: dict[_Entries, _State] = cache.table(self._unlink)
        self.bottom = _State((), [], ends=True)  # what the start rule returns to
        # Stands for the outer part of a deep state, which a cursor keeps by itself.
        self.spilled = _State((), [])
        self.spilled.returns_to_spilled = True
        # No class leads out of these two, so a loop need not look at each step.
        self.dead, self.unlearned = _State((), []), _State((), [])
        for sink in self.dead, self.unlearned:
            sink.row[:-1] = [sink.row] * grammar.alphabet.size
        self.blank = self.unlearned.row[:-1]
        self._row_parts = len(self.blank) // 8

    def _unlink(self, state: _State) -> None:
        state.row[:-1] = self.blank

    def start(self, rule: _Rule, allowed: _Allowed) -> _State:
        return self._state({self.bottom: self.frames.goal(rule, allowed).start})

    def successor(self, state: _State, cls: int) -> tuple[_State, int, int]:
        """The next state, the classes that lead there, and the work to charge for it.

        The work does not depend on the cache. A state that returns to its spilled part
        must be restored first.
        """
        frames = self.frames
        entries: _Callers = {}
        entered: dict[_Frame, _Callers] = {}  # frames that get a new caller
        alike, work = -1, 0
        for caller, frame in state.live:
            same, onward, calls = frame.outcomes.get(cls) or frames.outcome(frame, cls)
            alike &= same
            work += frame.weight
            if onward is _DONE and caller.entries:
                self._add(entries, caller.entries)
            elif onward:
                other = entries.get(caller)
                entries[caller] = frames.union(other, onward) if other else onward
            for callee, waiting in calls:
                if callee in entered:
                    self._add(entered[callee], [(caller, waiting)])
                else:
                    entered[callee] = {caller: waiting}
        count = len(entries) + len(entered)
        if count > 1 and len({*entries.values(), *entered}) < count:
            self._merge_callers(entries, entered)
        for callee, callers in entered.items():
            work += 4 * len(callers)
            other = entries.get(caller := self._caller(callers))
            entries[caller] = frames.union(other, callee) if other else callee
        after = self._state(entries) if entries else self.dead
        return after, alike, work + 4 * len(entries)

    def _add(self, entries: _Callers, more: _Entries) -> None:
        for caller, frame in more:
            other = entries.get(caller)
            entries[caller] = self.frames.union(other, frame) if other else frame

    def _merge_callers(
        self, entries: _Callers, entered: dict[_Frame, _Callers]
    ) -> None:
        """A frame that would have several callers gets a new one, made of all of them."""
        seen, repeated = set(entered), set[_Frame]()
        for frame in entries.values():
            (repeated if frame in seen else seen).add(frame)
        for caller, frame in list(entries.items()):
            if frame in repeated and caller.entries:
                del entries[caller]
                self._add(entered.setdefault(frame, {}), caller.entries)

    def _caller(self, callers: _Callers) -> _State:
        """The state to return to. `*R *R` equals `*R`, so a loop is not stacked on itself."""
        if len(callers) == 1:
            ((caller, waiting),) = callers.items()
            if waiting.ends and len(caller.entries) == 1:
                ((_, below),) = caller.entries
                if below is waiting and self.frames.is_loop(waiting):
                    return caller
        return self._state(callers)

    def _state(self, entries: _Callers) -> _State:
        # A tuple is cheaper than a set, and most states have a single entry.
        has_many = len(entries) > 1
        key = frozenset(entries.items()) if has_many else tuple(entries.items())
        if state := self._states.get(key):
            return state
        if has_many and self._drop_covered(entries):
            return self.cache.keep(self._states, key, self._state(entries), len(key))
        state = _State(key, self.blank)
        for caller, frame in key:
            if caller.depth >= state.depth:
                state.depth = caller.depth + 1
            if frame.ends:
                state.ends |= caller.ends
                state.returns_to_spilled |= caller.returns_to_spilled
                if state.live is key and caller.live:
                    state.live = self._live(entries)
        parts = self._row_parts + 2 * len(state.live)
        return self.cache.keep(self._states, key, state, parts)

    # Suppose that caller A can end at once and return to caller B. A frame on top of A can
    # then do all that the same frame can do on top of B, so it "covers" it. Without this,
    # `list = item *("," list)` would keep a derivation for each list that could go on.

    def _live(self, entries: _Callers) -> _Entries:
        live, frames = entries.copy(), self.frames
        for caller, frame in entries.items():
            for below, resumed in caller.live if frame.ends else ():
                if resumed.ends and not resumed.edges.isdisjoint(frame.edges):
                    resumed = frames.difference(resumed, frame)
                if resumed.edges:
                    other = live.get(below)
                    live[below] = frames.union(other, resumed) if other else resumed
        return tuple(live.items())

    def _drop_covered(self, entries: _Callers) -> bool:
        """Remove the edges that are covered. Returns whether there were any."""
        changed = False
        for caller, frame in list(entries.items()):
            for below, resumed in caller.live:
                lower = entries.get(below) if resumed.ends else None
                if lower and not lower.edges.isdisjoint(frame.edges):
                    changed = True
                    entries[below] = rest = self.frames.difference(lower, frame)
                    if not rest.edges and (frame.ends or not rest.ends):
                        del entries[below]
        return changed

    def replaced(self, state: _State, old: _State, new: _State) -> _State:
        """`state` with `new` for `old`, which all of its derivations return to."""
        copies, todo = {old: new}, [state]
        while todo:
            top = todo.pop()
            if missing := [caller for caller, _ in top.entries if caller not in copies]:
                todo += [top, *missing]
            elif top not in copies:
                entries: _Callers = {}
                self._add(entries, [(copies[c], frame) for c, frame in top.entries])
                copies[top] = self._state(entries)
        return copies[state]
