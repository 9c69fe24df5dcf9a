"""Derivations: a second driver over the same rule functions, which keeps offsets."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain
from typing import Any, cast

from .classes import _SAMPLES, _classify
from .frames import _DONE, _NO_UNKNOWNS, _goal, _move, _Unknowns
from .matching import _Run
from .places import _CALL, _SHIFT, _SKIP, _UNKNOWN, _after_reading, _moves, _Place
from .registry import _END, _Rule

# A derivation within one call is a linked list, newest step first. A step holds: the
# step before, its own number, its rank among the options that there were, whether it
# read a character, the rule that it called, and that call's derivation (None for a tail
# call, whose steps follow in the same list).
_Path = tuple[Any, int, int, bool, _Rule | None, Any]
# Rank, the rule to call, where to go on (None: finish), the call's derivation if known.
_Option = tuple[int, _Rule | None, _Place | None, _Path | None]


@lru_cache(maxsize=1 << 14)
def _options(
    place: _Place, cls: int, unknowns: _Unknowns, quick: bool
) -> list[_Option]:
    """What may follow a place before this class (-1: the end), preferred ones last."""
    found: list[_Option] = []
    todo, seen = [(_SKIP, None, place)], set()
    while todo:
        kind, rule, then = move = todo.pop()
        if move in seen:
            continue
        seen.add(move)
        if kind == _SHIFT and cls >= 0:
            found.append((len(found), None, _after_reading(then), None))
        elif kind == _CALL and rule:
            start = (goal := _goal(rule, unknowns)).start
            inner = cls >= 0 and (start.moves.get(cls) or _move(start, cls))[1]
            # A call that reads just this character has the same tree everywhere.
            if (
                quick
                and inner is _DONE
                and not start.ends
                and then[0] not in goal.callers
            ):
                known = _Search(rule, _SAMPLES[cls], 0, unknowns, False).preferred()
                found.append((len(found), rule, _after_reading(then), known))
            elif inner or start.ends:
                found.append((len(found), rule, then, None))
        elif kind == _SKIP and then[1] == _END:
            found.append((len(found), None, None, None))
        elif kind == _SKIP or kind == _UNKNOWN and unknowns is None:
            todo += reversed(_moves(then, _SAMPLES[cls], tree=True))
    return found[::-1]


class _Invocation:
    """A rule called at one offset."""

    __slots__ = ("below", "callers", "height", "results")

    def __init__(self, stack: list[Any]) -> None:
        self.callers: list[Any] = []
        self.results: list[tuple[int, _Path]] = []
        self.height, self.below = len(stack), stack[-1]


class _Search:
    """Depth first in order of preference, with each invocation worked out once.

    A quick search stops at the first derivation, which is the preferred one unless an
    invocation is needed again while it has options left, as in left recursion. A full
    one keeps in `rivals`, by the id of a step, the later ways to get to the same point.
    """

    def __init__(
        self,
        start: _Rule,
        text: str | bytes,
        steps: int,
        unknowns: _Unknowns,
        quick: bool,
    ) -> None:
        self.rivals: dict[int, list[_Path]] = {}
        run, full = _Run(start, _NO_UNKNOWNS, steps, 0), not quick
        classes = [*chain.from_iterable(_classify(text, 0, len(text))), -1]
        stack: list[Any] = [None]
        calls = {(start, 0): (root := _Invocation(stack))}
        seen: dict[object, _Path] = {}
        path: _Path = (None, 0, 0, False, None, None)
        place: _Place | None = (start, 0, (), 0)
        call, offset = root, 0
        while True:
            if (first := seen.setdefault((place, call, offset), path)) is not path:
                self.rivals.setdefault(id(first), []).append(path)
            elif place:
                for option in _options(place, classes[offset], unknowns, quick):
                    stack.append((option, call, path, offset, offset + 1))
            else:
                call.results.append((offset, path))
                if call is root and offset == len(text):
                    self.found = path
                    if not full:
                        self.rivals.clear()
                        return
                if len(stack) == call.height:
                    call.below = call  # it has no options left
                stack += [_resumed(caller, offset, path) for caller in call.callers]
            # Take the next option, passing over those that only wait for an invocation.
            while entry := stack.pop():
                run.charge(20)
                (rank, rule, place, inner), call, path, offset, end = entry
                if inner or not rule:
                    reads = bool(place and not rule)
                    path = path, path[1] + 1, rank, reads, rule, inner
                    offset = end if place else offset
                elif quick and place[1] == _END:
                    path = path, path[1] + 1, rank, False, rule, None
                    place = rule, 0, (), 0
                elif known := calls.get((rule, offset)):
                    height = known.height
                    full |= len(stack) >= height and stack[height - 1] is known.below
                    known.callers.append(entry)
                    stack += [
                        _resumed(entry, *done) for done in reversed(known.results)
                    ]
                    continue
                else:
                    call = calls[rule, offset] = _Invocation(stack)
                    call.callers.append(entry)
                    place, path = (rule, 0, (), 0), (None, 0, 0, False, None, None)
                break
            else:
                return

    def preferred(self) -> _Path:
        """The derivation that takes the earlier option where they first differ."""
        best: dict[int, Any] = {id(None): None}  # None while a step is being worked on
        todo = [(self.found, False)] if self.rivals else []
        while todo:
            step, ready = todo.pop()
            ways = [step, *self.rivals.get(id(step), ())]
            if ready:
                choice = None
                for before, _, rank, reads, rule, inner in ways:
                    if before and best[id(before)] and (not inner or best[id(inner)]):
                        before, inner = best[id(before)], best[id(inner)]
                        way = before, before[1] + 1, rank, reads, rule, inner
                        choice = way if not choice or _earlier(way, choice) else choice
                best[id(step)] = choice or step
            elif id(step) not in best:
                best[id(step)] = None
                todo.append((step, True))
                todo += [(part, False) for w in ways for part in (w[0], w[5]) if part]
        return best.get(id(self.found)) or self.found

    def other(self) -> _Path | None:
        """A derivation whose tree differs from that of `found`, if there is one."""
        todo: list[tuple[Any, Any]] = [(self.found, None)]
        seen = {id(None), id(self.found)}
        for step, above in todo:
            for way in [step, *self.rivals.get(id(step), ())]:
                ours, theirs = (
                    [id(s[5]) for s in side if s[4]] for side in _fork(step, way)
                )
                if ours != theirs:
                    other: Any = way
                    while above:
                        parent, slot, above = above
                        other = (*parent[:slot], other, *parent[slot + 1 :])
                    return cast(_Path, other)
                for slot in 0, 5:
                    if id(way[slot]) not in seen:
                        seen.add(id(way[slot]))
                        todo.append((way[slot], (way, slot, above)))
        return None


def _resumed(entry: Any, end: int, inner: _Path) -> Any:
    (rank, rule, then, _), call, path, offset, _ = entry
    then = _after_reading(then) if end > offset else then
    return (rank, rule, then, inner), call, path, offset, end


def _fork(a: _Path, b: _Path) -> tuple[list[_Path], list[_Path]]:
    """The steps of each since they parted, newest first."""
    sides: tuple[list[_Path], list[_Path]] = [], []
    while a is not b:
        if a[1] >= b[1]:
            sides[0].append(a)
            a = a[0]
        else:
            sides[1].append(b)
            b = b[0]
    return sides


def _earlier(a: _Path, b: _Path) -> bool:
    while True:
        ours, theirs = _fork(a, b)
        if not ours or not theirs:
            return bool(theirs)
        if ours[-1][2] != theirs[-1][2] or not ours[-1][5]:
            return ours[-1][2] < theirs[-1][2]
        a, b = ours[-1][5], theirs[-1][5]
