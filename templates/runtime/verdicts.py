"""Verdicts: a text is tried with the unknowns standing for nothing, then for anything."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from .alphabet import _CHUNK, _as_str, _checked, _Text
from .compiled import _AUTOMATON, _GRAMMAR
from .cursor import _Cursor
from .errors import _MAX_DEPTH, _MAX_STEPS, Undecided
from .frames import _ALL_UNKNOWNS, _NO_UNKNOWNS, _Allowed
from .items import _Unknown
from .rules import _Rule

_UNLEARNED = _AUTOMATON.states.unlearned.row


def accepts(
    rule: str,
    text: _Text,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> bool:
    """Whether the whole text matches. May raise `Undecided`. 0 turns a limit off."""
    if max_steps == _MAX_STEPS and max_depth == _MAX_DEPTH:
        return _matches(rule, text)
    return _judged(_GRAMMAR.named(rule), text, max_steps, max_depth).is_complete()


def end_positions(
    rule: str,
    text: _Text,
    start: int = 0,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> set[int]:
    """Every `end` for which `text[start:end]` matches. May raise `Undecided`."""
    goal, text = _GRAMMAR.named(rule), _checked(text)
    if not 0 <= start <= len(text):
        raise IndexError(f"start {start} is outside the text")

    def ends(allowed: _Allowed) -> set[int]:
        cursor = _cursor(goal, allowed, max_steps, max_depth, record_ends=True)
        cursor.read(text, start)
        cursor.check_steps()
        return {start + length for length in cursor.ends or ()}

    certain = ends(_NO_UNKNOWNS)
    if goal.reaches_unknown and (doubtful := ends(_ALL_UNKNOWNS) - certain):
        _judged(goal, text[start : min(doubtful)], max_steps, max_depth)  # raises
    return certain


def _matches(name: str, text: _Text) -> bool:
    """`accepts` with its usual limits. Most texts are short, and keep to cached steps."""
    row = _AUTOMATON.start_rows.get(name) or _AUTOMATON.start_row(name)
    if row is not _UNLEARNED and isinstance(text, (str, bytes)) and len(text) <= _CHUNK:
        for cls in _GRAMMAR.alphabet.classify(text):
            row = row[cls]
        if row[-1].ends:
            return True
        if row is not _UNLEARNED and not _GRAMMAR.named(name).reaches_unknown:
            return False
    return _judged(_GRAMMAR.named(name), text, _MAX_STEPS, _MAX_DEPTH).is_complete()


def _cursor(
    rule: _Rule,
    allowed: _Allowed,
    max_steps: int,
    max_depth: int,
    *,
    record_ends: bool = False,
) -> _Cursor:
    kind: type[_Cursor] = _AUTOMATON.constrained_cursor if rule.constrained else _Cursor
    return kind(
        _AUTOMATON, rule, allowed, max_steps, max_depth, record_ends=record_ends
    )


def _judged(rule: _Rule, text: _Text, max_steps: int, max_depth: int) -> _Cursor:
    """A cursor that proves acceptance or rejection. Raises `Undecided` if none does."""
    text = _checked(text)

    def run(allowed: _Allowed) -> _Cursor:
        cursor = _cursor(rule, allowed, max_steps, max_depth)
        cursor.read(text)
        return cursor

    strict = run(_NO_UNKNOWNS)
    if strict.is_complete() or not rule.reaches_unknown:
        return strict
    lenient = run(_ALL_UNKNOWNS)
    if not lenient.is_complete():
        return lenient
    needed = _needed_unknowns(lenient.unknowns_met(), run)
    before = _as_str(text[: strict.offset])
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    raise _depends_on(needed, "and", line, column)


def _needed_unknowns(
    needed: frozenset[_Unknown], run: Callable[[_Allowed], _Cursor]
) -> frozenset[_Unknown]:
    """Find, by halving, a minimal set of unknowns with which the text matches."""
    groups = [sorted(needed)]
    while groups:
        group = groups.pop()
        try:
            is_spare = run(needed.difference(group)).is_complete()
        except Undecided:
            break
        if is_spare:
            needed = needed.difference(group)
        elif half := len(group) // 2:
            groups += [group[:half], group[half:]]
    return needed


def _depends_on(
    unknowns: Iterable[_Unknown], conjunction: str, line: int, column: int
) -> Undecided:
    """The place is where the text can go no further without an unknown."""
    names = [f"{what} in rule {rule}" for rule, what in sorted(unknowns)]
    if len(names) > 8:
        names[6:] = [f"{len(names) - 6} more"]
    listed = f" {conjunction} ".join(names)
    message = f"the answer depends on {listed}, which the grammar leaves open"
    return Undecided(f"line {line}, column {column}: {message}", reason="unknown")
