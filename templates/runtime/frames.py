"""Frames: all that a called rule may be doing, whoever its caller is."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .classes import _members
from .places import (
    _SHIFT,
    _SKIP,
    _UNKNOWN,
    _after_reading,
    _AnyChar,
    _masks,
    _moves,
    _Place,
)
from .registry import _END, _Rule

# An unknown is its rule and its text. A run lets some of them stand for any text (None
# is all of them) and the others for nothing.
_Unknowns = frozenset[tuple[str, str]] | None
_NO_UNKNOWNS: _Unknowns = frozenset()
_MET: set[tuple[str, str]] = set()  # the unknowns that any run has come across


class _Cache:
    """Everything worked out so far. Any of it can be dropped at any time.

    An entry is stored only when complete, and a duplicate does no harm, so neither
    threads nor interrupts need a lock.
    """

    def __init__(self) -> None:
        self.size, self.limit = 0, 80 << 20  # roughly, in bytes
        self.moves: dict[_Place, list[tuple[int, Any, _Place]]] = {}
        self.goals: dict[tuple[_Rule, _Unknowns], _Goal] = {}
        self.frames: dict[object, _Frame] = {}


_CACHE = _Cache()


class _Frame:
    __slots__ = ("calls", "ends", "moves", "shifts", "weight")

    def __init__(self, shifts: Iterable[_Shift], calls: Iterable[_Call], ends: bool):
        self.shifts, self.calls, self.ends = frozenset(shifts), frozenset(calls), ends
        # Counters are the one thing that makes frames grow, or multiply, with the input.
        counts = [n for _, spot in (*self.shifts, *self.calls) for _, n in spot[0][2]]
        self.weight = 1 + 24 * max(len(counts) - 16, 0)
        self.weight += 480 * (max(counts, default=0) > 10_000)
        self.moves: dict[int, _Move] = {}
        _CACHE.size += 900 + 200 * (len(self.shifts) + len(self.calls))


class _Goal:
    """A called rule, together with the rules that it calls before reading anything.

    Those need no stack: when one of them ends, `callers` says where to go on. This
    takes care of left recursion, and of long chains of operator rules.
    """

    def __init__(self, rule: _Rule, unknowns: _Unknowns) -> None:
        self.rule, self.unknowns = rule, unknowns
        self.callers: dict[_Rule, list[_Place]] = {}
        self.start = _Frame(*_explore([((rule, 0, (), 0), self)], at_start=True))


_Spot = tuple[_Place, _Goal]
_Shift = tuple[int, _Spot]  # on these classes, go there
_Call = tuple[_Goal, _Spot]  # after this rule, go there
# The classes that act alike, the next frame, and (callee, caller) frames of new calls.
_Move = tuple[int, _Frame | None, list[tuple[_Frame, _Frame]]]
_DONE = _Frame((), (), True)


def _goal(rule: _Rule, unknowns: _Unknowns) -> _Goal:
    key = rule, unknowns
    return _CACHE.goals.get(key) or _CACHE.goals.setdefault(key, _Goal(*key))


def _explore(
    todo: list[_Spot], at_start: bool = False
) -> tuple[list[_Shift], list[_Call], bool]:
    """Follow everything that reads no character."""
    shifts: list[_Shift] = []
    calls: list[_Call] = []
    ends, seen = False, set()
    waiting: dict[_Rule, list[_Spot]] = {}
    while todo:
        place, goal = spot = todo.pop()
        if spot in seen:
            continue
        seen.add(spot)
        rule = place[0]
        if place[1] == _END:
            ends = ends or rule is goal.rule
            if at_start:
                todo += waiting.get(rule, ())
            else:
                todo += [(then, goal) for then in goal.callers.get(rule, ())]
            continue
        if (moves := _CACHE.moves.get(place)) is None:
            moves = _CACHE.moves[place] = _moves(place, _AnyChar(), tree=False)
            _CACHE.size += 500
        for kind, detail, then in moves:
            if kind == _SHIFT:
                mask = _masks(rule, place[1])[then[1]]
                shifts.append((mask, (_after_reading(then), goal)))
            elif kind == _SKIP:
                todo.append((then, goal))
            elif kind == _UNKNOWN:
                _MET.add((rule.name, detail))
                if goal.unknowns is None or (rule.name, detail) in goal.unknowns:
                    todo.append((then, goal))
            elif at_start:
                goal.callers.setdefault(detail, []).append(_after_reading(then))
                waiting.setdefault(detail, []).append((then, goal))
                todo.append(((detail, 0, (), 0), goal))
                if ((detail, _END, (), 0), goal) in seen:
                    todo.append((then, goal))
                _CACHE.size += 200
            else:
                callee = _goal(detail, goal.unknowns)
                calls.append((callee, (_after_reading(then), goal)))
                if callee.start.ends:
                    todo.append((then, goal))
    return shifts, calls, ends


def _frame(shifts: Iterable[_Shift], calls: Iterable[_Call], ends: bool) -> _Frame:
    key = frozenset(shifts), frozenset(calls), ends
    if ends and not shifts and not calls:
        return _DONE
    return _CACHE.frames.get(key) or _CACHE.frames.setdefault(key, _Frame(*key))


def _frame_at(spots: list[_Spot]) -> _Frame:
    key = frozenset(spots)
    if not (frame := _CACHE.frames.get(key)):
        frame = _CACHE.frames[key] = _frame(*_explore(list(key)))
        _CACHE.size += 300 + 100 * len(key)
    return frame


def _joined(a: _Frame | None, b: _Frame) -> _Frame:
    if a is None or a is b:
        return b
    if not (frame := _CACHE.frames.get((a, b))):
        frame = _frame(a.shifts | b.shifts, a.calls | b.calls, a.ends or b.ends)
        _CACHE.frames[a, b] = frame
        _CACHE.size += 150
    return frame


def _move(frame: _Frame, cls: int) -> _Move:
    """What becomes of a frame on a character of this class."""
    alike, spots, calls = -1, [], []
    for mask, spot in frame.shifts:
        if mask >> cls & 1:
            spots.append(spot)
        alike &= mask if mask >> cls & 1 else ~mask
    entered: dict[_Frame, list[_Spot]] = {}
    for goal, spot in frame.calls:
        mask, inner, _ = goal.start.moves.get(cls) or _move(goal.start, cls)
        alike &= mask
        if inner is _DONE:
            spots.append(spot)
        elif inner:
            entered.setdefault(inner, []).append(spot)
    onward = _frame_at(spots) if spots else None
    for inner, spots in entered.items():
        if (caller := _frame_at(spots)) is _DONE:  # a tail call
            onward = _joined(onward, inner)
        else:
            calls.append((inner, caller))
    move = alike, onward, calls
    frame.moves.update(dict.fromkeys(members := _members(alike), move))
    _CACHE.size += 200 + 40 * len(members)
    return move
