"""Events: entering and leaving a stretch. An automaton takes one as it takes a character.

The _match_* functions call the `_enter_*` functions and `_leave`, as they call `step`.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from .alphabet import _Alphabet, _classes_in
from .contexts import _Context
from .items import _Item, _Move, _Step
from .literals import _Ignored, _Literal, _literal
from .rules import _Grammar, _Rule
from .stretches import (
    _CountedStretch,
    _DelimitedStretch,
    _IgnoringStretch,
    _RememberedStretch,
    _SameStretch,
)

_DIGITS = {10: "0123456789", 16: "0123456789abcdefABCDEF"}
_HUGE_COUNT_DIGITS = 100  # all longer counts are alike: no text is that long
_HUGE_COUNT = 16**_HUGE_COUNT_DIGITS


class _Event(NamedTuple):
    """`change(context, text, offset, *arguments)` is the next context, or None."""

    change: Callable[..., _Context | None]
    arguments: tuple[Any, ...] = ()
    recalls: tuple[str, ...] = ()  # the rules whose latest text it needs
    # 1 if it enters a stretch whose end the context foresees, and -1 if it leaves one.
    measured: int = 0


_Events = tuple[_Event, ...]


class _Piece(NamedTuple):
    """A part of a delimiter: `text` itself, or the latest text of the rule `same`."""

    text: str = ""
    same: str = ""
    any_case: bool = False


_EVENTS: dict[int, _Event] = {}
_EVENT_NUMBERS: dict[_Event, int] = {}
_NEW_EVENT_NUMBERS = itertools.count()


def _first_event(alphabet: _Alphabet) -> int:
    """The class of the first event. Trees use the two numbers after the alphabet."""
    return alphabet.size + 2


def _events_in(classes: int, alphabet: _Alphabet) -> Iterator[tuple[int, _Event]]:
    first = _first_event(alphabet)
    for number in reversed(_classes_in(classes >> first)):
        yield first + number, _EVENTS[number]


def _after_events(
    context: _Context, events: _Events, text: str, offset: int
) -> _Context | None:
    for change, arguments, _, _ in events:
        after = change(context, text, offset, *arguments)
        if after is None:
            return None
        context = after
    return context


def _add_event(step: _Step, event: _Event, then: int) -> None:
    if event not in _EVENT_NUMBERS:
        _EVENTS[number := next(_NEW_EVENT_NUMBERS)] = event
        _EVENT_NUMBERS.setdefault(event, number)
    cls = _first_event(step.items.grammar.alphabet) + _EVENT_NUMBERS[event]
    step.moves.append(_Move(_Item(step.item.rule, then, step.item.counters), 1 << cls))


def _enter_remembered(step: _Step, name: str, *, then: int) -> None:
    """What is read until `_leave` becomes the latest text of the named rule."""
    _add_event(step, _Event(_begin_remembered, (name,)), then)


def _enter_counted(
    step: _Step, name: str, *, base: int, last_use: bool = False, then: int
) -> None:
    """As many characters as the latest text of the named rule says come before `_leave`."""
    _add_event(step, _Event(_begin_counted, (name, base, last_use), (name,), 1), then)


def _enter_same(
    step: _Step, name: str, *, any_case: bool = False, last_use: bool = False, then: int
) -> None:
    """The latest text of the named rule comes again before `_leave`."""
    _add_event(step, _Event(_begin_same, (name, any_case, last_use), (name,), 1), then)


def _enter_up_to(step: _Step, *delimiter: _Piece, then: int) -> None:
    """`_leave` comes just before the first delimiter."""
    recalls = tuple(piece.same for piece in delimiter if piece.same)
    _add_event(step, _Event(_begin_delimited, delimiter, recalls, 1), then)


def _enter_ignoring(
    step: _Step, *, ignored: int, opens_with_gap: bool = False, then: int
) -> None:
    """Until `_leave`, pass over all that the rule matches from the place `ignored` on.

    With `opens_with_gap`, the place `then` reads the first character of such a match.
    """
    arguments = _ignored(step.items.grammar, step.item.rule, ignored), opens_with_gap
    _add_event(step, _Event(_begin_ignoring, arguments), then)


def _leave(step: _Step, *, measured: bool = False, then: int) -> None:
    """End the innermost stretch. It is `measured` if its constraint fixes its length."""
    _add_event(step, _Event(_Context.left, measured=-measured), then)


@cache
def _ignored(grammar: _Grammar, rule: _Rule, first: int) -> _Ignored:
    def recognize(step: _Step, place: int) -> None:
        if place:
            rule.recognize(step, place)
        else:
            step.skip(first)

    return _Ignored(grammar, _Rule(rule.name, recognize))


def _begin_remembered(context: _Context, text: str, offset: int, name: str) -> _Context:
    return context.entered(_RememberedStretch(name, offset))


def _begin_counted(
    context: _Context, text: str, offset: int, name: str, base: int, last_use: bool
) -> _Context | None:
    digits = context.value(name)
    if not digits or digits.strip(_DIGITS[base]):
        return None
    digits = digits.lstrip("0") or "0"
    end = offset + (
        _HUGE_COUNT if len(digits) > _HUGE_COUNT_DIGITS else int(digits, base)
    )
    return context.entered(_CountedStretch(end), name if last_use else None)


def _begin_same(
    context: _Context, text: str, offset: int, name: str, any_case: bool, last_use: bool
) -> _Context | None:
    if (value := context.value(name)) is None:
        return None
    stretch = _SameStretch(_literal(value, any_case), offset)
    return context.entered(stretch, name if last_use else None)


def _begin_delimited(
    context: _Context, text: str, offset: int, *pieces: _Piece
) -> _Context | None:
    delimiter = _Literal("", "")
    for piece in pieces:
        if (value := context.value(piece.same) if piece.same else piece.text) is None:
            return None
        more = _literal(value, piece.any_case)
        delimiter = _Literal(
            delimiter.text + more.text, delimiter.variant + more.variant
        )
    if not delimiter.text:
        return context.entered(_CountedStretch(offset))
    return context.entered(_DelimitedStretch(delimiter, (), context.is_ignoring()))


def _begin_ignoring(
    context: _Context, text: str, offset: int, ignored: _Ignored, opens_with_gap: bool
) -> _Context:
    return context.entered(_IgnoringStretch(ignored, opens_with_gap=opens_with_gap))
