# SPDX-License-Identifier: MIT-0
"""Recognizers and generators for rfc3339, compiled by abnfc 0.2.0. Do not edit.

Regenerate: abnfc build rfc3339 --runtime abnf_runtime.py -o THIS_FILE

    match_date_time(text)  # True or False; raises Undecided rather than guess
    print(explain("date-time", text))  # where and why a text is rejected
    parse("date-time", text).children  # the text, taken apart
    generate_date_time(seed=1)  # a text that matches

It needs Python 3.10 or later, and the runtime abnf_runtime.py in the same folder.

MIT-0 is the licence of the code. The rules stay under the terms of their source.

rfc3339.abnf
    sha256 cb19d962fc2bb1bc9205064a4311337b8a4da9197c4aaa42fc111fd7a226ad29
    Copyright (C) The Internet Society (2002). All Rights Reserved.
"""

from __future__ import annotations

import sys
from importlib import import_module
from os.path import dirname
from shlex import quote
from typing import TYPE_CHECKING, Any

if sys.version_info >= (3, 11):  # noqa: UP036, RUF100
    from typing import Unpack
else:
    Unpack: Any

__all__ = [
    "RULES",
    "CannotGenerate",
    "Generator",
    "Matcher",
    "Mismatch",
    "Node",
    "ParseError",
    "Reader",
    "Undecided",
    "accepts",
    "captures",
    "end_positions",
    "explain",
    "generate_date_fullyear",
    "generate_date_mday",
    "generate_date_month",
    "generate_date_time",
    "generate_full_date",
    "generate_full_time",
    "generate_partial_time",
    "generate_time_hour",
    "generate_time_minute",
    "generate_time_numoffset",
    "generate_time_offset",
    "generate_time_secfrac",
    "generate_time_second",
    "is_ambiguous",
    "match_date_fullyear",
    "match_date_mday",
    "match_date_month",
    "match_date_time",
    "match_full_date",
    "match_full_time",
    "match_partial_time",
    "match_time_hour",
    "match_time_minute",
    "match_time_numoffset",
    "match_time_offset",
    "match_time_secfrac",
    "match_time_second",
    "parse",
]

RULES: tuple[str, ...] = (
    "date-time",
    "full-date",
    "date-fullyear",
    "date-month",
    "date-mday",
    "full-time",
    "partial-time",
    "time-hour",
    "time-minute",
    "time-second",
    "time-secfrac",
    "time-offset",
    "time-numoffset",
)

sys.path.append(dirname(__file__))  # in case this module is being loaded by its path
try:
    _runtime = import_module(
        ".abnf_runtime" if __package__ else "abnf_runtime", __package__
    )
finally:
    sys.path.pop()
if getattr(_runtime, "_VERSION", None) != "0.2.0+d68c87581dfb":
    raise ImportError(
        "abnf_runtime.py is not the version of the runtime that this module was "
        "built with. Build each module that shares it again; for this one, run: "
        "abnfc build rfc3339 --runtime abnf_runtime.py -o " + quote(__file__)
    )
if TYPE_CHECKING:
    from abnf_runtime import (  # noqa: TC004, RUF100
        _END,
        CannotGenerate,
        Generator,
        Matcher,
        Mismatch,
        Node,
        ParseError,
        Reader,
        Undecided,
        _Alphabet,
        _Automaton,
        _Calls,
        _Chooser,
        _GeneratorOptions,
        _Grammar,
        _matches,
        _Request,
        _Rule,
        _Step,
        _Text,
        _TreeFinder,
        accepts,
        captures,
        end_positions,
        explain,
        is_ambiguous,
        parse,
    )
else:  # the same names, with the functions and classes bound to this module's grammar
    _runtime._share_with(globals())


# --------------------------------------------------------------------------------------
# For each rule, the functions to call.


def match_date_time(text: _Text) -> bool:
    """date-time = full-date "T" full-time"""
    return _matches("date-time", text)


def generate_date_time(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """date-time = full-date "T" full-time"""
    return Generator(seed, **options).generate("date-time")


def match_full_date(text: _Text) -> bool:
    """full-date = date-fullyear "-" date-month "-" date-mday"""
    return _matches("full-date", text)


def generate_full_date(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """full-date = date-fullyear "-" date-month "-" date-mday"""
    return Generator(seed, **options).generate("full-date")


def match_date_fullyear(text: _Text) -> bool:
    """date-fullyear = 4DIGIT"""
    return _matches("date-fullyear", text)


def generate_date_fullyear(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """date-fullyear = 4DIGIT"""
    return Generator(seed, **options).generate("date-fullyear")


def match_date_month(text: _Text) -> bool:
    """date-month = 2DIGIT"""
    return _matches("date-month", text)


def generate_date_month(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """date-month = 2DIGIT"""
    return Generator(seed, **options).generate("date-month")


def match_date_mday(text: _Text) -> bool:
    """date-mday = 2DIGIT"""
    return _matches("date-mday", text)


def generate_date_mday(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """date-mday = 2DIGIT"""
    return Generator(seed, **options).generate("date-mday")


def match_full_time(text: _Text) -> bool:
    """full-time = partial-time time-offset"""
    return _matches("full-time", text)


def generate_full_time(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """full-time = partial-time time-offset"""
    return Generator(seed, **options).generate("full-time")


def match_partial_time(text: _Text) -> bool:
    """partial-time = time-hour ":" time-minute ":" time-second [time-secfrac]"""
    return _matches("partial-time", text)


def generate_partial_time(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """partial-time = time-hour ":" time-minute ":" time-second [time-secfrac]"""
    return Generator(seed, **options).generate("partial-time")


def match_time_hour(text: _Text) -> bool:
    """time-hour = 2DIGIT"""
    return _matches("time-hour", text)


def generate_time_hour(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """time-hour = 2DIGIT"""
    return Generator(seed, **options).generate("time-hour")


def match_time_minute(text: _Text) -> bool:
    """time-minute = 2DIGIT"""
    return _matches("time-minute", text)


def generate_time_minute(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """time-minute = 2DIGIT"""
    return Generator(seed, **options).generate("time-minute")


def match_time_second(text: _Text) -> bool:
    """time-second = 2DIGIT"""
    return _matches("time-second", text)


def generate_time_second(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """time-second = 2DIGIT"""
    return Generator(seed, **options).generate("time-second")


def match_time_secfrac(text: _Text) -> bool:
    """time-secfrac = "." 1*DIGIT"""
    return _matches("time-secfrac", text)


def generate_time_secfrac(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """time-secfrac = "." 1*DIGIT"""
    return Generator(seed, **options).generate("time-secfrac")


def match_time_offset(text: _Text) -> bool:
    """time-offset = "Z" / time-numoffset"""
    return _matches("time-offset", text)


def generate_time_offset(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """time-offset = "Z" / time-numoffset"""
    return Generator(seed, **options).generate("time-offset")


def match_time_numoffset(text: _Text) -> bool:
    """time-numoffset = ("+" / "-") time-hour ":" time-minute"""
    return _matches("time-numoffset", text)


def generate_time_numoffset(
    seed: int | None = None, **options: Unpack[_GeneratorOptions]
) -> str:
    """time-numoffset = ("+" / "-") time-hour ":" time-minute"""
    return Generator(seed, **options).generate("time-numoffset")


# --------------------------------------------------------------------------------------
# The rules. Given a place in its rule, _match_* tells `step` all that can happen there:
# read a character or a text, call a rule, skip to another place, or finish.
# _generate_* asks `draw` for its numbered choices, and yields the rules that it calls.


def _match_date_time(step: _Step, place: int) -> None:
    """date-time = full-date "T" full-time"""
    match place:
        case 0:
            step.call(_match_full_date, then=1)
        case 1:  # after full-date
            step.char("T", "t", then=2)
        case 2:  # after "T"
            step.call(_match_full_time, then=_END)


def _generate_date_time(draw: _Chooser) -> _Calls:
    """date-time = full-date "T" full-time"""
    yield _generate_full_date
    draw.text("T", any_case=True)
    yield _generate_full_time


def _match_full_date(step: _Step, place: int) -> None:
    """full-date = date-fullyear "-" date-month "-" date-mday"""
    match place:
        case 0:
            step.call(_match_date_fullyear, then=1)
        case 1:  # after date-fullyear
            step.char("-", then=2)
        case 2:  # after "-"
            step.call(_match_date_month, then=3)
        case 3:  # after date-month
            step.char("-", then=4)
        case 4:  # after "-"
            step.call(_match_date_mday, then=_END)


def _generate_full_date(draw: _Chooser) -> _Calls:
    """full-date = date-fullyear "-" date-month "-" date-mday"""
    yield _generate_date_fullyear
    draw.text("-")
    yield _generate_date_month
    draw.text("-")
    yield _generate_date_mday


def _match_date_fullyear(step: _Step, place: int) -> None:
    """date-fullyear = 4DIGIT"""
    match place:
        case 0:
            step.repeat(4, 4, body=1, then=_END)
        case 1:  # one round
            step.char("0-9", then=0)


def _generate_date_fullyear(draw: _Chooser) -> None:
    """date-fullyear = 4DIGIT"""
    for _ in draw.repeat(0, low=4, high=4):
        draw.char("0-9")


def _match_date_month(step: _Step, place: int) -> None:
    """date-month = 2DIGIT"""
    match place:
        case 0:
            step.repeat(2, 2, body=1, then=_END)
        case 1:  # one round
            step.char("0-9", then=0)


def _generate_date_month(draw: _Chooser) -> None:
    """date-month = 2DIGIT"""
    for _ in draw.repeat(0, low=2, high=2):
        draw.char("0-9")


def _match_date_mday(step: _Step, place: int) -> None:
    """date-mday = 2DIGIT"""
    match place:
        case 0:
            step.repeat(2, 2, body=1, then=_END)
        case 1:  # one round
            step.char("0-9", then=0)


def _generate_date_mday(draw: _Chooser) -> None:
    """date-mday = 2DIGIT"""
    for _ in draw.repeat(0, low=2, high=2):
        draw.char("0-9")


def _match_full_time(step: _Step, place: int) -> None:
    """full-time = partial-time time-offset"""
    match place:
        case 0:
            step.call(_match_partial_time, then=1)
        case 1:  # after partial-time
            step.call(_match_time_offset, then=_END)


def _generate_full_time(draw: _Chooser) -> _Calls:
    """full-time = partial-time time-offset"""
    yield _generate_partial_time
    yield _generate_time_offset


def _match_partial_time(step: _Step, place: int) -> None:
    """partial-time = time-hour ":" time-minute ":" time-second [time-secfrac]"""
    match place:
        case 0:
            step.call(_match_time_hour, then=1)
        case 1:  # after time-hour
            step.char(":", then=2)
        case 2:  # after ":"
            step.call(_match_time_minute, then=3)
        case 3:  # after time-minute
            step.char(":", then=4)
        case 4:  # after ":"
            step.call(_match_time_second, then=5)
        case 5:  # after time-second
            step.call(_match_time_secfrac, then=_END)
            step.finish()


def _generate_partial_time(draw: _Chooser) -> _Calls:
    """partial-time = time-hour ":" time-minute ":" time-second [time-secfrac]"""
    yield _generate_time_hour
    draw.text(":")
    yield _generate_time_minute
    draw.text(":")
    yield _generate_time_second
    if draw.option(0):
        yield _generate_time_secfrac


def _match_time_hour(step: _Step, place: int) -> None:
    """time-hour = 2DIGIT"""
    match place:
        case 0:
            step.repeat(2, 2, body=1, then=_END)
        case 1:  # one round
            step.char("0-9", then=0)


def _generate_time_hour(draw: _Chooser) -> None:
    """time-hour = 2DIGIT"""
    for _ in draw.repeat(0, low=2, high=2):
        draw.char("0-9")


def _match_time_minute(step: _Step, place: int) -> None:
    """time-minute = 2DIGIT"""
    match place:
        case 0:
            step.repeat(2, 2, body=1, then=_END)
        case 1:  # one round
            step.char("0-9", then=0)


def _generate_time_minute(draw: _Chooser) -> None:
    """time-minute = 2DIGIT"""
    for _ in draw.repeat(0, low=2, high=2):
        draw.char("0-9")


def _match_time_second(step: _Step, place: int) -> None:
    """time-second = 2DIGIT"""
    match place:
        case 0:
            step.repeat(2, 2, body=1, then=_END)
        case 1:  # one round
            step.char("0-9", then=0)


def _generate_time_second(draw: _Chooser) -> None:
    """time-second = 2DIGIT"""
    for _ in draw.repeat(0, low=2, high=2):
        draw.char("0-9")


def _match_time_secfrac(step: _Step, place: int) -> None:
    """time-secfrac = "." 1*DIGIT"""
    match place:
        case 0:
            step.char(".", then=1)
        case 1:  # after "."
            step.char("0-9", then=2)
        case 2:  # after DIGIT
            step.char("0-9", then=2)
            step.finish()


def _generate_time_secfrac(draw: _Chooser) -> None:
    """time-secfrac = "." 1*DIGIT"""
    draw.text(".")
    for _ in draw.repeat(0, low=1, high=None):
        draw.char("0-9")


def _match_time_offset(step: _Step, place: int) -> None:
    """time-offset = "Z" / time-numoffset"""
    step.char("Z", "z", then=_END)
    step.call(_match_time_numoffset, then=_END)


def _generate_time_offset(draw: _Chooser) -> _Calls:
    """time-offset = "Z" / time-numoffset"""
    match draw.branch(0, of=2):
        case 0:
            draw.text("Z", any_case=True)
        case 1:
            yield _generate_time_numoffset


def _match_time_numoffset(step: _Step, place: int) -> None:
    """time-numoffset = ("+" / "-") time-hour ":" time-minute"""
    match place:
        case 0:
            step.char("+", "-", then=1)
        case 1:  # after "+" / "-"
            step.call(_match_time_hour, then=2)
        case 2:  # after time-hour
            step.char(":", then=3)
        case 3:  # after ":"
            step.call(_match_time_minute, then=_END)


def _generate_time_numoffset(draw: _Chooser) -> _Calls:
    """time-numoffset = ("+" / "-") time-hour ":" time-minute"""
    draw.choose(0, "+", "-")
    yield _generate_time_hour
    draw.text(":")
    yield _generate_time_minute


# --------------------------------------------------------------------------------------
# The grammar: its classes of characters, and its rules by name.

_GRAMMAR = _Grammar(
    _Alphabet(
        starts="\x00+,-./0:;TUZ[tuz{",
        samples="\x00+\x00-.\x000:\x00T\x00Z\x00T\x00Z\x00",
    ),
    [
        _Rule("date-time", _match_date_time, _generate_date_time),
        _Rule("full-date", _match_full_date, _generate_full_date),
        _Rule("date-fullyear", _match_date_fullyear, _generate_date_fullyear),
        _Rule("date-month", _match_date_month, _generate_date_month),
        _Rule("date-mday", _match_date_mday, _generate_date_mday),
        _Rule("full-time", _match_full_time, _generate_full_time),
        _Rule("partial-time", _match_partial_time, _generate_partial_time),
        _Rule("time-hour", _match_time_hour, _generate_time_hour),
        _Rule("time-minute", _match_time_minute, _generate_time_minute),
        _Rule("time-second", _match_time_second, _generate_time_second),
        _Rule("time-secfrac", _match_time_secfrac, _generate_time_secfrac),
        _Rule("time-offset", _match_time_offset, _generate_time_offset),
        _Rule("time-numoffset", _match_time_numoffset, _generate_time_numoffset),
    ],
)
_AUTOMATON = _Automaton(_GRAMMAR)

_UNLEARNED = _AUTOMATON.states.unlearned.row

# Indexed by `rule.constrained`. A grammar without constraints has only the first.
_FINDERS: list[_TreeFinder] = [
    kind(_AUTOMATON) for kind in (_TreeFinder, _AUTOMATON.constrained_trees) if kind
]
_REQUESTS: dict[tuple[str, tuple[str, ...] | None], _Request] = _AUTOMATON.cache.table()
