"""States: all live derivations together, as frames on stacks that share their parts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from .cache import _Cache
from .frames import _DONE, _Allowed, _Frame, _Frames
from .rules import _Grammar, _Rule


class _State:
    """Frames, each with the state to resume when it ends, which is called its caller.

    A state holds no offset and is made once, so the same situation is the same object.
    """

    __slots__ = ("depth", "ends", "entries", "live", "returns_to_spilled", "row")

    def __init__(
        self, entries: _Entries, ends: bool = False, returns_to_spilled: bool = False
    ) -> None:
        self.entries = entries
        self.live = entries  # those, and what their callers can do if they end now
        self.depth = 0  # of its highest stack
        self.ends = ends  # whether the text could end here
        self.returns_to_spilled = returns_to_spilled  # whether a live frame can, now
        self.row: list[Any] | None = None  # its cached steps, kept by the automaton


_Entries = Collection[tuple[_State, _Frame]]

_BOTTOM = _State((), ends=True)  # what the start rule returns to
# Stands for the outer part of a deep state, which a cursor keeps on a stack of its own.
_SPILLED = _State((), returns_to_spilled=True)
_DEAD = _State(())


class _Successor(NamedTuple):
    state: _State
    alike: int  # the classes that lead there
    work: int  # that it takes to find, whatever is cached


class _States:
    """Makes each state once."""

    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        self.cache, self.frames = cache, _Frames(grammar, cache)
        self._states: dict[_Entries, _State] = cache.table()

    def start(self, rule: _Rule, allowed: _Allowed) -> _State:
        return self._state({_BOTTOM: self.frames.goal(rule, allowed).start})

    def successor(self, state: _State, cls: int) -> _Successor:
        """The state after a character. No live frame may return to `_SPILLED`."""
        frames, union = self.frames, self.frames.union
        entries: dict[_State, _Frame] = {}
        entered: dict[_Frame, dict[_State, _Frame]] = {}
        alike, work, bit = -1, 0, 1 << cls
        for caller, frame in state.live:
            work += frame.weight
            if not frame.first & bit:
                alike &= ~frame.first
                continue
            same, onward, calls = frame.outcomes.get(cls) or frames.outcome(frame, cls)
            alike &= same
            if onward is _DONE and caller.entries:
                for below, resumed in caller.entries:
                    entries[below] = union(entries.get(below), resumed)
            elif onward:
                entries[caller] = (
                    union(entries[caller], onward) if caller in entries else onward
                )
            for callee, waiting in calls:
                callers = entered.setdefault(callee, {})
                callers[caller] = union(callers.get(caller), waiting)
        if len(entries) + len(entered) > 1 and _MERGE:
            self._merge_callers(entries, entered)
        for callee, callers in entered.items():
            work += 4 * len(callers)
            caller = self._state(callers)
            entries[caller] = union(entries.get(caller), callee)
        after = self._state(entries) if entries else _DEAD
        return _Successor(after, alike, work + 4 * len(entries))

    def _merge_callers(
        self,
        entries: dict[_State, _Frame],
        entered: dict[_Frame, dict[_State, _Frame]],
    ) -> None:
        """Give each frame one caller, made of all that it has; they go to `entered`."""
        frames = [*entries.values(), *entered]
        if len(set(frames)) == len(frames):
            return
        uses = Counter(frames)
        for caller, frame in list(entries.items()):
            if uses[frame] > 1 and caller.entries:
                del entries[caller]
                callers = entered.setdefault(frame, {})
                for below, waiting in caller.entries:
                    callers[below] = self.frames.union(callers.get(below), waiting)

    def _state(self, entries: dict[_State, _Frame]) -> _State:
        # A tuple is cheaper than a set, and most states have a single entry.
        key = frozenset(entries.items()) if len(entries) > 1 else (*entries.items(),)
        if state := self._states.get(key):
            return state
        if len(entries) > 1 and self._drop_covered(entries):
            return self.cache.keep(self._states, key, self._state(entries), len(key))
        state = _State(key)
        for caller, frame in key:
            if caller.depth >= state.depth:
                state.depth = caller.depth + 1
            if frame.ends:
                state.ends |= caller.ends
                state.returns_to_spilled |= caller.returns_to_spilled
                if state.live is key and caller.live:
                    state.live = self._live(entries)
        return self.cache.keep(self._states, key, state, 2 * len(state.live))

    # If a caller can end at once and return to a lower one, then a frame over it can do
    # all that the same frame can do over the lower one, and so covers that. Without this,
    # `list = item *("," list)` would keep a derivation for each list that could go on.

    def _live(self, entries: dict[_State, _Frame]) -> _Entries:
        live, frames = dict(entries), self.frames
        for caller, frame in entries.items():
            for below, resumed in caller.live if frame.ends else ():
                if resumed.ends and not resumed.edges.isdisjoint(frame.edges):
                    resumed = frames.difference(resumed, frame)
                if resumed.edges:
                    live[below] = frames.union(live.get(below), resumed)
        return (*live.items(),)

    def _drop_covered(self, entries: dict[_State, _Frame]) -> bool:
        """Whether anything was covered."""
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
                copies[top] = self._state(
                    {copies[c]: frame for c, frame in top.entries}
                )
        return copies[state]


_MERGE = True
