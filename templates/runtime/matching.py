"""Verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from .classes import _CHUNK, _OCTET_CLASSES, _classify
from .frames import _CACHE, _MET, _NO_UNKNOWNS, _Unknowns
from .registry import _Rule, _rule_named
from .states import (
    _BLANK,
    _DETOURS,
    _HOLES,
    _REFILLS,
    _STARTS,
    _WINDOW,
    _learn,
    _replaced,
    _Row,
    _row,
    _start,
    _State,
)

_MAX_STEPS = 100_000_000
_MAX_DEPTH = 1_000_000


class Undecided(Exception):
    """The answer depends on something that the grammar leaves open, or is past a limit."""

    _past_limit = True


class _Run:
    """One pass over a text. It counts the same steps whatever the cache holds."""

    def __init__(self, rule: _Rule, unknowns: _Unknowns, steps: int, depth: int):
        self.max_steps, self.max_depth = steps or 1 << 62, depth or 1 << 62
        self.steps = self.depth = 0
        self.aside: list[_State] = []
        self.row = self.enter(_start(rule, unknowns))

    def charge(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.max_steps:
            raise Undecided(f"gave up after max_steps = {self.max_steps:,} steps")

    def enter(self, state: _State) -> _Row:
        if self.depth + state.depth > self.max_depth:
            raise Undecided(
                f"the text nests deeper than max_depth = {self.max_depth:,}"
            )
        # Near the limit, a blank row brings every character back here.
        if self.depth + _WINDOW > self.max_depth:
            return [*_BLANK, state]
        return state.row or _row(state)

    def step(self, state: _State, cls: int) -> _Row:
        """Take a step that the current row does not hold."""
        while True:
            if (row := state.row) and (onward := row[cls]):
                return self.enter(onward[-1])
            after, charge, aside = _DETOURS.get((state, cls)) or _learn(state, cls)
            if after:
                break
            below = self.aside.pop()
            self.depth -= below.depth
            if not (whole := _REFILLS.get((state, below))):
                whole = _replaced(state, _HOLES[below.ends], below)
                _REFILLS[state, below] = whole
                _CACHE.size += 150
            state = whole
        if charge:
            self.charge(charge)
        if aside:
            self.aside.append(aside)
            self.depth += aside.depth
        return self.enter(after)

    def read(self, text: str | bytes) -> _State:
        row, step = self.row, self.step
        for classes in _classify(text, 0, min(len(text), self.max_steps)):
            # Eight steps at a time spare half of the loop's own cost.
            for a, b, c, d, e, f, g, h in zip(*[iter(classes)] * 8, strict=False):
                try:
                    if onward := row[a][b][c][d][e][f][g][h]:
                        row = onward
                        continue
                except TypeError:
                    pass
                for cls in a, b, c, d, e, f, g, h:
                    row = row[cls] or step(row[-1], cls)
            for cls in classes[len(classes) & ~7 :]:
                row = row[cls] or step(row[-1], cls)
            if not row[-1].items:
                break
        state: _State = row[-1]
        if state.items:
            self.charge(len(text))
        return state

    def trace(self, text: str | bytes, offset: int) -> Iterator[tuple[int, _State]]:
        """Each offset that some derivation reaches, and the state there."""
        row = self.row
        yield offset, row[-1]
        for cls in chain.from_iterable(_classify(text, offset, len(text))):
            row = row[cls] or self.step(row[-1], cls)
            if not row[-1].items:
                return
            self.charge(1)
            yield (offset := offset + 1), row[-1]


def _decide(
    rule: _Rule, text: str | bytes, steps: int = _MAX_STEPS, depth: int = _MAX_DEPTH
) -> bool:
    if len(text) <= _CHUNK and steps is _MAX_STEPS and depth is _MAX_DEPTH:
        try:  # Most texts are short, and stay on steps that are cached.
            row = _STARTS[rule]
            data = text if isinstance(text, bytes) else text.encode("ascii")
            for cls in data.translate(_OCTET_CLASSES):
                row = row[cls]
            if row[-1].ends or not _MET:
                return bool(row[-1].ends)
        except (KeyError, TypeError, AttributeError, UnicodeError):
            if rule not in _STARTS:
                state = _start(rule, _NO_UNKNOWNS)
                _STARTS[rule] = state.row or _row(state)
    if not isinstance(text, (str, bytes, bytearray)):
        raise TypeError(f"the text must be str or bytes, not {type(text).__name__}")

    def derives(unknowns: _Unknowns) -> bool:
        return _Run(rule, unknowns, steps, depth).read(text).ends

    if derives(_NO_UNKNOWNS):
        return True
    if not _MET or not derives(None):
        return False
    # Name only unknowns that matter: leave out all that a derivation can do without.
    needed = frozenset(_MET)
    groups = [sorted(needed)]
    while groups:
        group = groups.pop()
        if derives(needed.difference(group)):
            needed = needed.difference(group)
        elif half := len(group) // 2:
            groups += [group[:half], group[half:]]
    names = " and ".join(f"{what} in rule {name}" for name, what in sorted(needed))
    error = Undecided(f"the answer depends on {names}, which the grammar leaves open")
    error._past_limit = False
    raise error


def accepts(
    rule: str,
    text: str | bytes,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> bool:
    """Whether the whole text matches. May raise `Undecided`. 0 turns a limit off."""
    return _decide(_rule_named(rule), text, max_steps, max_depth)


def end_positions(
    rule: str,
    text: str | bytes,
    start: int = 0,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> set[int]:
    """Every `end` for which `text[start:end]` matches. May raise `Undecided`."""
    if not 0 <= start <= len(text):
        raise IndexError(f"start {start} is outside the text")

    def ends(unknowns: _Unknowns) -> set[int]:
        run = _Run(_rule_named(rule), unknowns, max_steps, max_depth)
        return {end for end, state in run.trace(text, start) if state.ends}

    certain = ends(_NO_UNKNOWNS)
    if _MET and (possible := ends(None) - certain):  # raises, and names the unknown
        _decide(_rule_named(rule), text[start : min(possible)], max_steps, max_depth)
    return certain
