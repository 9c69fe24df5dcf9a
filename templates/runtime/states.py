"""States: all live derivations, advanced together and cached as an automaton."""

from __future__ import annotations

from typing import Any

from .classes import _SAMPLES, _members
from .frames import _CACHE, _DONE, _Frame, _goal, _joined, _move, _Unknowns
from .registry import _Rule

# A state's row holds, for each class, the next state's row or None; then the state.
_Row = list[Any]
_BLANK: _Row = [None] * len(_SAMPLES)
_WINDOW = 24  # nesting that a state may hold before the oldest part is set aside


class _State:
    """Frames, each with the state to resume when it ends.

    It holds no offset and is interned, so the same situation is the same object.
    """

    __slots__ = ("depth", "ends", "items", "row")
    depth: int
    ends: bool

    def __init__(self, items: _Items, ends: bool = False) -> None:
        depth = 0
        for caller, frame in items:
            if caller.depth >= depth:
                depth = caller.depth + 1
            if frame.ends and caller.ends:
                ends = True
        self.items, self.depth, self.ends = items, depth, ends
        self.row: _Row | None = None


_Items = tuple[tuple[_State, _Frame], ...] | frozenset[tuple[_State, _Frame]]
_BOTTOM = _State((), True)
# Stand-ins for a state that is set aside, by whether that state ends.
_HOLES = _State((), False), _State((), True)
_STATES: dict[_Items, _State] = {}
_ROWS: list[_Row] = []
_STARTS: dict[_Rule, _Row] = {}
# Steps that a row cannot express: (next state, steps to charge, state to set aside).
_DETOURS: dict[tuple[_State, int], tuple[_State | None, int, _State | None]] = {}
_REFILLS: dict[tuple[_State, _State], _State] = {}


def _forget() -> None:
    rows, frames = _ROWS[:], list(_CACHE.frames.values())
    frames += [goal.start for goal in list(_CACHE.goals.values())]
    tables = _STARTS, _STATES, _DETOURS, _REFILLS, _ROWS
    for table in *tables, _CACHE.moves, _CACHE.goals, _CACHE.frames:
        table.clear()
    for row in rows:
        row[-1].row, row[:-1] = None, _BLANK
    for frame in frames:
        frame.moves.clear()
    _CACHE.size = 0


def _state(items: dict[_State, _Frame]) -> _State:
    key = frozenset(items.items()) if len(items) > 1 else (*items.items(),)
    if not (state := _STATES.get(key)):
        state = _STATES[key] = _State(key)
        _CACHE.size += 350 + 120 * len(key)
    return state


def _row(state: _State) -> _Row:
    _ROWS.append(row := _BLANK + [state])
    _CACHE.size += 80 + 8 * len(row)
    state.row = row
    return row


def _start(rule: _Rule, unknowns: _Unknowns) -> _State:
    return _state({_BOTTOM: _goal(rule, unknowns).start})


def _successor(state: _State, cls: int) -> tuple[_State | None, int, int]:
    """The next state, the classes that also lead there, and the work that it took.

    There is no next state yet if a derivation returns to the part that is set aside.
    """
    items: dict[_State, _Frame] = {}
    entered: dict[_Frame, dict[_State, _Frame]] = {}
    todo, resumed, alike, work = [*state.items], set(), -1, 0
    for caller, frame in todo:
        mask, onward, calls = frame.moves.get(cls) or _move(frame, cls)
        alike &= mask
        work += frame.weight
        if onward is _DONE and caller.items:
            for below, onward in caller.items:
                items[below] = (
                    _joined(items[below], onward) if below in items else onward
                )
        elif onward:
            items[caller] = (
                _joined(items[caller], onward) if caller in items else onward
            )
        for inner, outer in calls:
            waiting = entered.setdefault(inner, {})
            waiting[caller] = _joined(waiting.get(caller), outer)
        if frame.ends and caller not in resumed:
            if caller in _HOLES:
                return None, 0, 0
            resumed.add(caller)
            todo += caller.items
    for inner, waiting in entered.items():
        caller = _state(waiting)
        items[caller] = _joined(items.get(caller), inner)
        work += 4 * len(waiting)
    return _state(items), alike, work + 4 * len(items)


def _replaced(state: _State, old: _State, new: _State) -> _State:
    """`state` with `new` for `old`, which all of its derivations return to."""
    copies, todo = {old: new}, [state]
    while todo:
        top = todo.pop()
        if missing := [caller for caller, _ in top.items if caller not in copies]:
            todo += [top, *missing]
        elif top not in copies:
            copies[top] = _state({copies[caller]: f for caller, f in top.items})
    return copies[state]


def _shared_part(state: _State) -> _State | None:
    """A state some way down that all derivations return to, if one is near."""
    front = {state}
    for _ in range(4 * _WINDOW):
        depth = max(member.depth for member in front)
        if not depth or len(front) > _WINDOW:
            break
        if len(front) == 1 and depth <= state.depth - _WINDOW // 3:
            return front.pop()
        top = [member for member in front if member.depth == depth]
        front.difference_update(top)
        front.update(caller for member in top for caller, _ in member.items)
    return None


def _learn(state: _State, cls: int) -> tuple[_State | None, int, _State | None]:
    """Work out a step and store it: in the state's row if it is an ordinary one."""
    if _CACHE.size > _CACHE.limit:
        _forget()
    after, alike, work = _successor(state, cls)
    aside, charge = None, max(work - 400, 0)
    if after and after.depth <= _WINDOW and not charge:
        row, onward = state.row or _row(state), after.row or _row(after)
        for member in _members(alike):
            row[member] = onward
        return after, 0, None
    if after and after.depth > _WINDOW and (aside := _shared_part(after)):
        after = _replaced(after, aside, _HOLES[aside.ends])
    _DETOURS[state, cls] = after, charge, aside
    _CACHE.size += 250
    return after, charge, aside
