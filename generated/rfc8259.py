"""Recognizers and generators for rfc8259, compiled by abnfc. Do not edit.

Regenerate: abnfc build rfc8259 -o THIS_FILE

    match_json_text(text)  # True or False; raises Undecided rather than guess
    print(explain("JSON-text", text))  # where and why a text is rejected
    generate_json_text(seed=1)  # a text that matches

Also: RULES, accepts, end_positions, parse, is_ambiguous, Generator. Names that begin
with an underscore are private. The module needs Python 3.10 or later and nothing else.

Each rule has two functions below. Given a place in the rule and the next character,
match_* tells `step` all that can happen there: shift the character, expect a string,
call a rule, skip to another place, or finish. generate_* asks `draw` for its numbered
choices and yields the rules that it calls. The fixed runtime that drives them comes last.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from heapq import heappop, heappush
from itertools import chain, groupby, islice
from math import floor
from random import Random
from typing import Any, NamedTuple, TypeVar, cast

RULES: tuple[str, ...] = (
    "JSON-text",
    "begin-array",
    "begin-object",
    "end-array",
    "end-object",
    "name-separator",
    "value-separator",
    "ws",
    "value",
    "false",
    "null",
    "true",
    "object",
    "member",
    "array",
    "number",
    "decimal-point",
    "digit1-9",
    "e",
    "exp",
    "frac",
    "int",
    "minus",
    "plus",
    "zero",
    "string",
    "char",
    "escape",
    "quotation-mark",
    "unescaped",
)

# Unicode in ranges, and for each the first character that all rules treat the same way.
_RANGE_STARTS = '\x00\t\x0b\r\x0e !"#+,-./01:;AEFG[\\]^abcefglmnorstuv{|}~'
_RANGE_CLASSES = '\x00\t\x00\t\x00 !"!+,-./01:!AEA![\\]!abAef!l!n!rstu!{!}!'


# --------------------------------------------------------------------------------------
# How each rule's two functions become the public match_* and generate_*.

_Match = Callable[[str | bytes], bool]
_Generate = Callable[..., str]
_Calls = Iterator[_Generate]
_Recognizer = Callable[["_Step", int, str], None]
_Producer = Callable[["_Draw"], _Calls | None]

_END = -1  # the place where a rule is complete


class _Rule:
    produce: _Producer
    generate: _Generate

    def __init__(self, name: str, recognize: _Recognizer) -> None:
        self.key, self.name = name.lower(), name.rpartition(".")[2]
        self.recognize = recognize


_BY_KEY: dict[str, _Rule] = {}
_BY_FUNCTION: dict[object, _Rule] = {}


def _publish(public: Any, logic: Any, rule: _Rule) -> None:
    public.__name__ = public.__qualname__ = logic.__name__
    public.__doc__ = logic.__doc__
    _BY_KEY[rule.key] = _BY_FUNCTION[public] = rule


def _recognizer(name: str) -> Callable[[_Recognizer], _Match]:
    def decorate(logic: _Recognizer) -> _Match:
        def match(text: str | bytes) -> bool:
            return _decide(rule, text)

        _publish(match, logic, rule := _Rule(name, logic))
        return match

    return decorate


def _generator(name: str) -> Callable[[_Producer], _Generate]:
    def decorate(logic: _Producer) -> _Generate:
        def generate(seed: int | None = None, **options: Any) -> str:
            return Generator(seed, **options).generate(name)

        _publish(generate, logic, rule := _BY_KEY[name.lower()])
        rule.produce, rule.generate = logic, generate
        return generate

    return decorate


def _rule_named(name: str) -> _Rule:
    if rule := _BY_KEY.get(name.lower()):
        return rule
    borrowed = [rule for rule in _BY_KEY.values() if rule.name.lower() == name.lower()]
    if len(borrowed) != 1:
        raise KeyError(f"no rule is named {name!r}")
    return borrowed[0]


# --------------------------------------------------------------------------------------
# The rules.


@_recognizer("JSON-text")
def match_json_text(step: _Step, place: int, char: str) -> None:
    """JSON-text = ws value ws"""
    match place:
        case 0:
            step.call(match_ws, then=1)
        case 1:  # after ws
            step.call(match_value, then=2)
        case 2:  # after value
            step.call(match_ws, then=_END)


@_generator("JSON-text")
def generate_json_text(draw: _Draw) -> _Calls:
    """JSON-text = ws value ws"""
    yield generate_ws
    yield generate_value
    yield generate_ws


@_recognizer("begin-array")
def match_begin_array(step: _Step, place: int, char: str) -> None:
    """begin-array = ws %x5B ws"""
    match place:
        case 0:
            step.call(match_ws, then=1)
        case 1:  # after ws
            if char == "[":
                step.shift(2)
        case 2:  # after %x5B
            step.call(match_ws, then=_END)


@_generator("begin-array")
def generate_begin_array(draw: _Draw) -> _Calls:
    """begin-array = ws %x5B ws"""
    yield generate_ws
    draw.text("[")
    yield generate_ws


@_recognizer("begin-object")
def match_begin_object(step: _Step, place: int, char: str) -> None:
    """begin-object = ws %x7B ws"""
    match place:
        case 0:
            step.call(match_ws, then=1)
        case 1:  # after ws
            if char == "{":
                step.shift(2)
        case 2:  # after %x7B
            step.call(match_ws, then=_END)


@_generator("begin-object")
def generate_begin_object(draw: _Draw) -> _Calls:
    """begin-object = ws %x7B ws"""
    yield generate_ws
    draw.text("{")
    yield generate_ws


@_recognizer("end-array")
def match_end_array(step: _Step, place: int, char: str) -> None:
    """end-array = ws %x5D ws"""
    match place:
        case 0:
            step.call(match_ws, then=1)
        case 1:  # after ws
            if char == "]":
                step.shift(2)
        case 2:  # after %x5D
            step.call(match_ws, then=_END)


@_generator("end-array")
def generate_end_array(draw: _Draw) -> _Calls:
    """end-array = ws %x5D ws"""
    yield generate_ws
    draw.text("]")
    yield generate_ws


@_recognizer("end-object")
def match_end_object(step: _Step, place: int, char: str) -> None:
    """end-object = ws %x7D ws"""
    match place:
        case 0:
            step.call(match_ws, then=1)
        case 1:  # after ws
            if char == "}":
                step.shift(2)
        case 2:  # after %x7D
            step.call(match_ws, then=_END)


@_generator("end-object")
def generate_end_object(draw: _Draw) -> _Calls:
    """end-object = ws %x7D ws"""
    yield generate_ws
    draw.text("}")
    yield generate_ws


@_recognizer("name-separator")
def match_name_separator(step: _Step, place: int, char: str) -> None:
    """name-separator = ws %x3A ws"""
    match place:
        case 0:
            step.call(match_ws, then=1)
        case 1:  # after ws
            if char == ":":
                step.shift(2)
        case 2:  # after %x3A
            step.call(match_ws, then=_END)


@_generator("name-separator")
def generate_name_separator(draw: _Draw) -> _Calls:
    """name-separator = ws %x3A ws"""
    yield generate_ws
    draw.text(":")
    yield generate_ws


@_recognizer("value-separator")
def match_value_separator(step: _Step, place: int, char: str) -> None:
    """value-separator = ws %x2C ws"""
    match place:
        case 0:
            step.call(match_ws, then=1)
        case 1:  # after ws
            if char == ",":
                step.shift(2)
        case 2:  # after %x2C
            step.call(match_ws, then=_END)


@_generator("value-separator")
def generate_value_separator(draw: _Draw) -> _Calls:
    """value-separator = ws %x2C ws"""
    yield generate_ws
    draw.text(",")
    yield generate_ws


@_recognizer("ws")
def match_ws(step: _Step, place: int, char: str) -> None:
    """ws = *(%x20 / %x09 / %x0A / %x0D)"""
    if char in "\t\n\r ":
        step.shift(0)
    step.finish()


@_generator("ws")
def generate_ws(draw: _Draw) -> None:
    """ws = *(%x20 / %x09 / %x0A / %x0D)"""
    for _ in draw.repeat(0, low=0, high=None):
        draw.choose(1, " ", "\t", "\n", "\r")


@_recognizer("value")
def match_value(step: _Step, place: int, char: str) -> None:
    """value = false / null / true / object / array / number / string"""
    step.call(match_false, then=_END)
    step.call(match_null, then=_END)
    step.call(match_true, then=_END)
    step.call(match_object, then=_END)
    step.call(match_array, then=_END)
    step.call(match_number, then=_END)
    step.call(match_string, then=_END)


@_generator("value")
def generate_value(draw: _Draw) -> _Calls:
    """value = false / null / true / object / array / number / string"""
    match draw.branch(0, of=7):
        case 0:
            yield generate_false
        case 1:
            yield generate_null
        case 2:
            yield generate_true
        case 3:
            yield generate_object
        case 4:
            yield generate_array
        case 5:
            yield generate_number
        case 6:
            yield generate_string


@_recognizer("false")
def match_false(step: _Step, place: int, char: str) -> None:
    """false = %x66.61.6C.73.65"""
    step.expect("false", then=_END)


@_generator("false")
def generate_false(draw: _Draw) -> None:
    """false = %x66.61.6C.73.65"""
    draw.text("false")


@_recognizer("null")
def match_null(step: _Step, place: int, char: str) -> None:
    """null = %x6E.75.6C.6C"""
    step.expect("null", then=_END)


@_generator("null")
def generate_null(draw: _Draw) -> None:
    """null = %x6E.75.6C.6C"""
    draw.text("null")


@_recognizer("true")
def match_true(step: _Step, place: int, char: str) -> None:
    """true = %x74.72.75.65"""
    step.expect("true", then=_END)


@_generator("true")
def generate_true(draw: _Draw) -> None:
    """true = %x74.72.75.65"""
    draw.text("true")


@_recognizer("object")
def match_object(step: _Step, place: int, char: str) -> None:
    """object = begin-object [member *(value-separator member)] end-object"""
    match place:
        case 0:
            step.call(match_begin_object, then=1)
        case 1:  # after begin-object
            step.call(match_member, then=2)
            step.skip(4)
        case 2:  # after member
            step.call(match_value_separator, then=3)
            step.skip(4)
        case 3:  # after value-separator
            step.call(match_member, then=2)
        case 4:
            step.call(match_end_object, then=_END)


@_generator("object")
def generate_object(draw: _Draw) -> _Calls:
    """object = begin-object [member *(value-separator member)] end-object"""
    yield generate_begin_object
    if draw.option(0):
        yield generate_member
        for _ in draw.repeat(1, low=0, high=None):
            yield generate_value_separator
            yield generate_member
    yield generate_end_object


@_recognizer("member")
def match_member(step: _Step, place: int, char: str) -> None:
    """member = string name-separator value"""
    match place:
        case 0:
            step.call(match_string, then=1)
        case 1:  # after string
            step.call(match_name_separator, then=2)
        case 2:  # after name-separator
            step.call(match_value, then=_END)


@_generator("member")
def generate_member(draw: _Draw) -> _Calls:
    """member = string name-separator value"""
    yield generate_string
    yield generate_name_separator
    yield generate_value


@_recognizer("array")
def match_array(step: _Step, place: int, char: str) -> None:
    """array = begin-array [value *(value-separator value)] end-array"""
    match place:
        case 0:
            step.call(match_begin_array, then=1)
        case 1:  # after begin-array
            step.call(match_value, then=2)
            step.skip(4)
        case 2:  # after value
            step.call(match_value_separator, then=3)
            step.skip(4)
        case 3:  # after value-separator
            step.call(match_value, then=2)
        case 4:
            step.call(match_end_array, then=_END)


@_generator("array")
def generate_array(draw: _Draw) -> _Calls:
    """array = begin-array [value *(value-separator value)] end-array"""
    yield generate_begin_array
    if draw.option(0):
        yield generate_value
        for _ in draw.repeat(1, low=0, high=None):
            yield generate_value_separator
            yield generate_value
    yield generate_end_array


@_recognizer("number")
def match_number(step: _Step, place: int, char: str) -> None:
    """number = [minus] int [frac] [exp]"""
    match place:
        case 0:
            step.call(match_minus, then=1)
            step.skip(1)
        case 1:  # after minus
            step.call(match_int, then=2)
        case 2:  # after int
            step.call(match_frac, then=3)
            step.skip(3)
        case 3:  # after frac
            step.call(match_exp, then=_END)
            step.finish()


@_generator("number")
def generate_number(draw: _Draw) -> _Calls:
    """number = [minus] int [frac] [exp]"""
    if draw.option(0):
        yield generate_minus
    yield generate_int
    if draw.option(1):
        yield generate_frac
    if draw.option(2):
        yield generate_exp


@_recognizer("decimal-point")
def match_decimal_point(step: _Step, place: int, char: str) -> None:
    """decimal-point = %x2E"""
    if char == ".":
        step.shift(_END)


@_generator("decimal-point")
def generate_decimal_point(draw: _Draw) -> None:
    """decimal-point = %x2E"""
    draw.text(".")


@_recognizer("digit1-9")
def match_digit1_9(step: _Step, place: int, char: str) -> None:
    """digit1-9 = %x31-39"""
    if "1" <= char <= "9":
        step.shift(_END)


@_generator("digit1-9")
def generate_digit1_9(draw: _Draw) -> None:
    """digit1-9 = %x31-39"""
    draw.char("1-9")


@_recognizer("e")
def match_e(step: _Step, place: int, char: str) -> None:
    """e = %x65 / %x45"""
    if char in "Ee":
        step.shift(_END)


@_generator("e")
def generate_e(draw: _Draw) -> None:
    """e = %x65 / %x45"""
    draw.choose(0, "e", "E")


@_recognizer("exp")
def match_exp(step: _Step, place: int, char: str) -> None:
    """exp = e [minus / plus] 1*DIGIT"""
    match place:
        case 0:
            step.call(match_e, then=1)
        case 1:  # after e
            step.call(match_minus, then=2)
            step.call(match_plus, then=2)
            step.skip(2)
        case 2:  # after minus or plus
            if "0" <= char <= "9":
                step.shift(3)
        case 3:  # after DIGIT
            if "0" <= char <= "9":
                step.shift(3)
            step.finish()


@_generator("exp")
def generate_exp(draw: _Draw) -> _Calls:
    """exp = e [minus / plus] 1*DIGIT"""
    yield generate_e
    if draw.option(0):
        match draw.branch(1, of=2):
            case 0:
                yield generate_minus
            case 1:
                yield generate_plus
    for _ in draw.repeat(2, low=1, high=None):
        draw.char("0-9")


@_recognizer("frac")
def match_frac(step: _Step, place: int, char: str) -> None:
    """frac = decimal-point 1*DIGIT"""
    match place:
        case 0:
            step.call(match_decimal_point, then=1)
        case 1:  # after decimal-point
            if "0" <= char <= "9":
                step.shift(2)
        case 2:  # after DIGIT
            if "0" <= char <= "9":
                step.shift(2)
            step.finish()


@_generator("frac")
def generate_frac(draw: _Draw) -> _Calls:
    """frac = decimal-point 1*DIGIT"""
    yield generate_decimal_point
    for _ in draw.repeat(0, low=1, high=None):
        draw.char("0-9")


@_recognizer("int")
def match_int(step: _Step, place: int, char: str) -> None:
    """int = zero / (digit1-9 *DIGIT)"""
    match place:
        case 0:
            step.call(match_zero, then=_END)
            step.call(match_digit1_9, then=1)
        case 1:  # after digit1-9 or DIGIT
            if "0" <= char <= "9":
                step.shift(1)
            step.finish()


@_generator("int")
def generate_int(draw: _Draw) -> _Calls:
    """int = zero / (digit1-9 *DIGIT)"""
    match draw.branch(0, of=2):
        case 0:
            yield generate_zero
        case 1:
            yield generate_digit1_9
            for _ in draw.repeat(1, low=0, high=None):
                draw.char("0-9")


@_recognizer("minus")
def match_minus(step: _Step, place: int, char: str) -> None:
    """minus = %x2D"""
    if char == "-":
        step.shift(_END)


@_generator("minus")
def generate_minus(draw: _Draw) -> None:
    """minus = %x2D"""
    draw.text("-")


@_recognizer("plus")
def match_plus(step: _Step, place: int, char: str) -> None:
    """plus = %x2B"""
    if char == "+":
        step.shift(_END)


@_generator("plus")
def generate_plus(draw: _Draw) -> None:
    """plus = %x2B"""
    draw.text("+")


@_recognizer("zero")
def match_zero(step: _Step, place: int, char: str) -> None:
    """zero = %x30"""
    if char == "0":
        step.shift(_END)


@_generator("zero")
def generate_zero(draw: _Draw) -> None:
    """zero = %x30"""
    draw.text("0")


@_recognizer("string")
def match_string(step: _Step, place: int, char: str) -> None:
    """string = quotation-mark *char quotation-mark"""
    match place:
        case 0:
            step.call(match_quotation_mark, then=1)
        case 1:  # after quotation-mark or char
            step.call(match_char, then=1)
            step.skip(2)
        case 2:
            step.call(match_quotation_mark, then=_END)


@_generator("string")
def generate_string(draw: _Draw) -> _Calls:
    """string = quotation-mark *char quotation-mark"""
    yield generate_quotation_mark
    for _ in draw.repeat(0, low=0, high=None):
        yield generate_char
    yield generate_quotation_mark


@_recognizer("char")
def match_char(step: _Step, place: int, char: str) -> None:
    """
    char = unescaped
         / escape (%x22 / %x5C / %x2F / %x62 / %x66 / %x6E / %x72 / %x74 / %x75
           4HEXDIG)
    """
    match place:
        case 0:
            step.call(match_unescaped, then=_END)
            step.call(match_escape, then=1)
        case 1:  # after escape
            if char in '"/\\bfnrt':
                step.shift(_END)
            if char == "u":
                step.shift(2)
        case 2:
            step.repeat(4, 4, body=3, then=_END)
        case 3:  # one round
            if "0" <= char <= "9" or "A" <= char <= "F" or "a" <= char <= "f":
                step.shift(2)


@_generator("char")
def generate_char(draw: _Draw) -> _Calls:
    """
    char = unescaped
         / escape (%x22 / %x5C / %x2F / %x62 / %x66 / %x6E / %x72 / %x74 / %x75
           4HEXDIG)
    """
    match draw.branch(0, of=2):
        case 0:
            yield generate_unescaped
        case 1:
            yield generate_escape
            match draw.branch(1, of=9):
                case 0:
                    draw.text('"')
                case 1:
                    draw.text("\\")
                case 2:
                    draw.text("/")
                case 3:
                    draw.text("b")
                case 4:
                    draw.text("f")
                case 5:
                    draw.text("n")
                case 6:
                    draw.text("r")
                case 7:
                    draw.text("t")
                case 8:
                    draw.text("u")
                    for _ in draw.repeat(2, low=4, high=4):
                        draw.char("0-9", "A-F", "a-f")


@_recognizer("escape")
def match_escape(step: _Step, place: int, char: str) -> None:
    """escape = %x5C"""
    if char == "\\":
        step.shift(_END)


@_generator("escape")
def generate_escape(draw: _Draw) -> None:
    """escape = %x5C"""
    draw.text("\\")


@_recognizer("quotation-mark")
def match_quotation_mark(step: _Step, place: int, char: str) -> None:
    """quotation-mark = %x22"""
    if char == '"':
        step.shift(_END)


@_generator("quotation-mark")
def generate_quotation_mark(draw: _Draw) -> None:
    """quotation-mark = %x22"""
    draw.text('"')


@_recognizer("unescaped")
def match_unescaped(step: _Step, place: int, char: str) -> None:
    """unescaped = %x20-21 / %x23-5B / %x5D-10FFFF"""
    if "#" <= char <= "[" or "]" <= char <= "\U0010ffff" or char in " !":
        step.shift(_END)


@_generator("unescaped")
def generate_unescaped(draw: _Draw) -> None:
    """unescaped = %x20-21 / %x23-5B / %x5D-10FFFF"""
    match draw.branch(0, of=3):
        case 0:
            draw.char(" -!")
        case 1:
            draw.char("#-[")
        case 2:
            draw.char("]-\U0010ffff")


# --------------------------------------------------------------------------------------
# Character classes: no rule tells two characters of one class apart.

_SAMPLES = list(dict.fromkeys(_RANGE_CLASSES))  # one character of each class
_NUMBERS = {sample: number for number, sample in enumerate(_SAMPLES)}
_CHUNK = 4096


@lru_cache(maxsize=4096)
def _class_of(char: str) -> int:
    return _NUMBERS[_RANGE_CLASSES[bisect_right(_RANGE_STARTS, char) - 1]]


_OCTET_CLASSES = bytes(_class_of(chr(octet)) for octet in range(256))


@lru_cache(maxsize=4096)
def _members(mask: int) -> list[int]:
    """The classes in a set that is given as one bit for each."""
    return [number for number in range(len(_SAMPLES)) if mask >> number & 1]


def _classify(text: str | bytes, start: int, stop: int) -> Iterator[Sequence[int]]:
    """The class of each character, in pieces, so that long input is never copied."""
    for offset in range(start, stop, _CHUNK):
        chunk = text[offset : min(offset + _CHUNK, stop)]
        octets = chunk.encode("ascii", "replace") if isinstance(chunk, str) else chunk
        classes: Any = octets.translate(_OCTET_CLASSES)
        if isinstance(chunk, str) and not chunk.isascii():
            classes = list(classes)
            for run in re.finditer(r"[^\0-\x7f]+", chunk):
                classes[run.start() : run.end()] = map(_class_of, run[0])
        yield classes


# --------------------------------------------------------------------------------------
# Places: what the match_* functions say, asked once and remembered.

# A place is a rule, a position in it, the counted repetitions that are open there as
# (position, rounds done), and how many of those have read nothing in this round.
# A position is a `case` number or, within a string, (string, any case, index, then).
_Position = int | tuple[str, bool, int, int]
_Place = tuple[_Rule, _Position, tuple[tuple[_Position, int], ...], int]
_SHIFT, _SKIP, _CALL, _REPEAT, _UNKNOWN = range(5)


class _Step:
    """Collects what can happen at a place, in the order of the grammar."""

    def __init__(self) -> None:
        self.log: list[tuple[int, Any, _Position]] = []

    def shift(self, then: _Position) -> None:
        self.log.append((_SHIFT, None, then))

    def skip(self, to: _Position) -> None:
        self.log.append((_SKIP, None, to))

    def finish(self) -> None:
        self.skip(_END)

    def expect(self, text: str, then: int, any_case: bool = False) -> None:
        self.skip((text, any_case, 0, then))

    def call(self, rule: _Match, then: int) -> None:
        self.log.append((_CALL, _BY_FUNCTION[rule], then))

    def repeat(self, low: int, high: int | None, body: int, then: int) -> None:
        self.log.append((_REPEAT, (low, high, body), then))

    def unknown(self, what: str, then: int) -> None:
        self.log.append((_UNKNOWN, what, ("", False, 0, then)))


class _AnyChar(str):
    """Passes every test that a rule makes, and so reveals all that it can do."""

    def __eq__(self, other: object) -> bool:
        return True

    __le__ = __ge__ = __eq__


def _cases(char: str, any_case: bool) -> str:
    return char + char.swapcase() if any_case and char.isascii() else char


def _ask(rule: _Rule, at: _Position, char: str) -> list[tuple[int, Any, _Position]]:
    step = _Step()
    if isinstance(at, int):
        rule.recognize(step, at, char)
        return step.log
    text, any_case, index, then = at
    if not text:  # within an unknown, which may be any text
        step.shift(at)
        step.skip(then)
    elif char in _cases(text[index], any_case):
        step.shift(
            then if index + 1 == len(text) else (text, any_case, index + 1, then)
        )
    return step.log


@cache
def _masks(rule: _Rule, at: _Position) -> dict[_Position, int]:
    """For each position that a shift leads to, the classes that lead there."""
    chars = (
        _SAMPLES if isinstance(at, int) or not at[0] else _cases(at[0][at[2]], at[1])
    )
    masks: dict[_Position, int] = {}
    for char in chars:
        for kind, _, then in _ask(rule, at, char):
            if kind == _SHIFT:
                masks[then] = masks.get(then, 0) | 1 << _class_of(char)
    return masks


def _moves(place: _Place, char: str, tree: bool) -> list[tuple[int, Any, _Place]]:
    """What can happen at a place, with repetitions counted.

    A round that reads nothing can be had as often as needed, so it ends its repetition.
    A tree shows such rounds up to one past the minimum, unless it takes over 1,000.
    """
    rule, at, counts, idle = place
    moves: list[tuple[int, Any, _Place]] = []
    for kind, detail, then in _ask(rule, at, char):
        if kind != _REPEAT:
            moves.append((kind, detail, (rule, then, counts, idle)))
            continue
        low, high, body = detail
        done, empty = 0, False
        if counts and counts[-1][0] == at:
            done, counts = counts[-1][1] + 1, counts[:-1]
            done = low - 2 if idle and low - done > 1000 else done
            empty, idle = idle > 0 and (done > low or not tree), max(idle - 1, 0)
        if not empty and done != high:
            count = at, min(done, low) if high is None else done
            moves.append((_SKIP, None, (rule, body, (*counts, count), idle + 1)))
        if empty or done >= low:
            moves.append((_SKIP, None, (rule, then, counts, idle)))
    return moves


def _after_reading(place: _Place) -> _Place:
    return (place[0], place[1], place[2], 0) if place[3] else place


# --------------------------------------------------------------------------------------
# Frames: all that a called rule may be doing, whoever its caller is.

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


# --------------------------------------------------------------------------------------
# States: all live derivations, advanced together and cached as an automaton.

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


# --------------------------------------------------------------------------------------
# Verdicts.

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


# --------------------------------------------------------------------------------------
# Why a text was rejected.


class Mismatch(NamedTuple):
    """Where a text stops being the beginning of a match."""

    rule: str
    offset: int
    line: int
    column: int
    expected: tuple[str, ...]  # in words, such as '"0" to "9"' and "end of input"
    found: str | None  # the character at `offset`; None at the end of the text
    excerpt: str  # the line, and under it a caret

    def __str__(self) -> str:
        *most, last = self.expected or [f"nothing ({self.rule} has no such match)"]
        expected = f"{', '.join(most)} or {last}" if most else last
        found = "end of input" if self.found is None else _in_words(self.found)
        where = f"line {self.line}, column {self.column}"
        return f"{where}: expected {expected}, found {found}\n{self.excerpt}"


def _in_words(char: str) -> str:
    names = {" ": "space", "\t": "tab", "\n": "LF", "\r": "CR", '"': "'\"'"}
    plain = f'"{char}"' if "!" <= char <= "~" else f"%x{ord(char):02X}"
    return names.get(char, plain)


def explain(
    rule: str,
    text: str | bytes,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> Mismatch | None:
    """Why the text is rejected, or None if it matches. May raise `Undecided`."""
    start = _rule_named(rule)
    if _decide(start, text, max_steps, max_depth):
        return None
    run = _Run(start, None, max_steps, max_depth)
    offset = deque(run.trace(text, 0), maxlen=1)[0][0]
    run = _Run(start, None, 0, 0)
    state, aside = run.read(text[:offset]), run.aside
    viable = []
    for cls in range(len(_SAMPLES)):
        run.aside = aside[:]
        viable.append(bool(run.step(state, cls)[-1].items))

    stop = 0x110000 if isinstance(text, str) else 0x100
    starts = [ord(char) for char in _RANGE_STARTS if ord(char) < stop]
    ranges, expected = zip(starts, [*starts[1:], stop], strict=True), []
    for fits, group in groupby(ranges, lambda r: viable[_class_of(chr(r[0]))]):
        if fits:
            codes = range((adjacent := list(group))[0][0], adjacent[-1][1])
            words = [_in_words(chr(code)) for code in (*codes[:1], *codes[1:][-1:])]
            expected += [" to ".join(words)] if len(codes) > 2 else words
    expected += ["end of input"] * state.ends

    text = text if isinstance(text, str) else text.decode("latin-1")
    column = offset - text.rfind("\n", 0, offset)
    before, after = (
        "".join(c if c.isprintable() else ascii(c)[1:-1] for c in part)
        for part in (
            text[offset - min(column - 1, 50) : offset],
            text[offset : offset + 25].partition("\n")[0],
        )
    )
    excerpt = f"  {before}{after}\n  {' ' * len(before)}^"
    line, found = text.count("\n", 0, offset) + 1, text[offset : offset + 1] or None
    return Mismatch(start.name, offset, line, column, tuple(expected), found, excerpt)


# --------------------------------------------------------------------------------------
# Derivations: a second driver over the same rule functions, which keeps offsets.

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


# --------------------------------------------------------------------------------------
# Parse trees and ambiguity.


class ParseError(ValueError):
    """The text is rejected; `mismatch` says where."""

    def __init__(self, mismatch: Mismatch) -> None:
        super().__init__(mismatch)
        self.mismatch = mismatch


class Node:
    """A rule and the part of the text that it matched.

    It is a view of a flat table, so that nothing done with a deep tree recurses.
    """

    __slots__ = ("_index", "_source", "_stop", "_table", "end", "rule", "start")

    def __init__(
        self, source: str | bytes, table: list[tuple[str, int, int, int]], index: int
    ) -> None:
        self._source, self._table, self._index = source, table, index
        self.rule, self.start, self.end, size = table[index]
        self._stop = index + size

    @property
    def text(self) -> str | bytes:
        return self._source[self.start : self.end]

    @property
    def children(self) -> list[Node]:
        children, index = [], self._index + 1
        while index < self._stop:
            children.append(Node(self._source, self._table, index))
            index = children[-1]._stop
        return children

    def find(self, rule: str) -> Node | None:
        """The first node of that rule, this one included, in reading order."""
        return next(self._named(rule.lower()), None)

    def find_all(self, rule: str) -> list[Node]:
        """Every node of that rule, this one included, in reading order."""
        return list(self._named(rule.lower()))

    def _named(self, name: str) -> Iterator[Node]:
        for index in range(self._index, self._stop):
            if self._table[index][0].lower() == name:
                yield Node(self._source, self._table, index)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and self.text == other.text
            and self._table[self._index : self._stop]
            == other._table[other._index : other._stop]
        )

    def __hash__(self) -> int:
        return hash(self._table[self._index])

    def __repr__(self) -> str:
        text = self._source[self.start : min(self.end, self.start + 40)]
        return f"<Node {self.rule} {self.start}:{self.end} {text!r}>"


def _tree(rule: _Rule, path: _Path, text: str | bytes) -> Node:
    """Lay out a derivation in reading order as (rule, start, end, number of nodes)."""
    table: list[tuple[str, int, int, int]] = []
    todo: list[_Path | None] = [(None, 0, 0, False, rule, path)]
    opened: list[tuple[int, str, int]] = []
    offset = 0
    while todo:
        if not (step := todo.pop()):
            index, name, start = opened.pop()
            table[index] = name, start, offset, len(table) - index
        elif not step[4]:
            offset += 1
        else:
            opened.append((len(table), step[4].name, offset))
            table.append(("", 0, 0, 0))
            if inner := step[5]:
                steps = []
                while inner:
                    if inner[3] or inner[4]:
                        steps.append(inner)
                    if not inner[0] or inner[4] and not inner[5]:
                        todo.append(None)  # ends this call, or a tail call within it
                    inner = inner[0]
                todo += steps
    return Node(text, table, 0)


def parse(
    rule: str,
    text: str | bytes,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> Node:
    """The text's tree: from left to right, earlier alternatives and more repeats win."""
    if mismatch := explain(rule, text, max_steps=max_steps, max_depth=max_depth):
        raise ParseError(mismatch)
    start = _rule_named(rule)
    return _tree(
        start, _Search(start, text, max_steps, _NO_UNKNOWNS, True).preferred(), text
    )


def is_ambiguous(
    rule: str,
    text: str | bytes,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> bool:
    """Whether the text has two different trees. May raise `Undecided`."""
    if not accepts(rule, text, max_steps=max_steps, max_depth=max_depth):
        return False
    if _Search(_rule_named(rule), text, max_steps, _NO_UNKNOWNS, False).other():
        return True
    if _MET and _Search(_rule_named(rule), text, max_steps, None, False).other():
        raise Undecided("a second tree depends on text that the grammar leaves open")
    return False


# --------------------------------------------------------------------------------------
# The survey: a dry run of the generate_* functions, to learn where each choice leads.


class _Way:
    """One outcome of a choice, and what follows up to the end of its rule or loop."""

    def __init__(self, site: _Site, number: int, times: int = 1) -> None:
        self.site, self.number, self.times = site, number, times
        self.length = 0  # the least; until `_settle`, only its own characters
        self.extra = 0  # how much longer that is than the site's shortest way
        self.parts: list[_Site] = []
        self.obstacle = ""
        self.nests = True  # whether it can lead into recursion


class _Site:
    """A rule, or a point in one where the generator makes a choice."""

    def __init__(self, is_unit: bool = False) -> None:
        self.is_unit = is_unit  # whether its ways count for coverage
        self.ways: list[_Way] = []
        self.usable: list[_Way] = []  # the witness first: following it always ends
        self.nesting: list[_Way] = []
        self.length = 0
        self.each: int | None = None  # the least length of a round, if one can be had
        self.inner: dict[int, _Site] = {}  # a rule's choices, by number


@cache
def _pool(specs: tuple[str, ...], top: int) -> list[tuple[int, int]]:
    """(First, count) ranges of scalar values to draw from, favouring the ends."""
    pool = []
    for spec in specs:
        for low, high in (0, min(top, 0xD7FF)), (0xE000, top):
            low, high = max(low, ord(spec[0])), min(high, ord(spec[-1]))
            if (size := high - low + 1) > 0:
                pool += [(low, 1), (high, 1), (low, size), (low, size)]
                pool += [(low, min(size, most)) for most in (32, 32, 96, 4096)]
    return pool


class _Survey:
    """Stands in for `_Draw`, and runs a rule's function once for each of its branches."""

    def __init__(self, rule: _Rule, plan: dict[_Rule, _Site], top: int) -> None:
        self.rule, self.top, self.sites = rule, top, plan[rule].inner
        self.todo: list[tuple[dict[int, int], _Way]] = [({}, plan[rule].ways[0])]
        self.spare = _Way(plan[rule], 0)  # takes what is already on record
        while self.todo:
            self.script, self.fresh = self.todo.pop()
            self.way = self.spare if self.script else self.fresh
            produce: Any = rule.produce
            for callee in produce(self) or ():
                self.way.parts.append(plan[_BY_FUNCTION[callee]])

    def _site(self, number: int, is_unit: bool) -> tuple[_Site, bool]:
        is_new = number not in self.sites
        site = self.sites.setdefault(number, _Site(is_unit))
        self.way.parts.append(site)
        return site, is_new

    def branch(self, number: int, of: int) -> int:
        site, is_new = self._site(number, True)
        if is_new:
            site.ways = [_Way(site, n) for n in range(of)]
            self.todo += [({**self.script, number: w.number}, w) for w in site.ways[1:]]
        way = site.ways[self.script.get(number, 0)]
        self.way = way if is_new or way is self.fresh else self.spare
        return way.number

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))])

    def option(self, number: int) -> bool:
        return self.branch(number, 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterator[int]:
        site, is_new = self._site(number, False)
        if is_new:
            site.ways = [_Way(site, 0)] * (low == 0) + [_Way(site, 1, max(low, 1))]
        outer, self.way = self.way, site.ways[-1] if is_new else self.spare
        yield 0
        self.way = outer

    def text(self, text: str, any_case: bool = False) -> None:
        self.way.length += len(text)
        if ord(max(text)) > self.top:
            self.unknown("a character that is not an octet")

    def char(self, *specs: str) -> None:
        self.text(chr(_pool(specs, 0x10FFFF)[0][0]))

    def unknown(self, what: str) -> None:
        self.way.obstacle = f"{what} in rule {self.rule.name}"


def _settle(sites: list[_Site]) -> None:
    """Find least lengths, shortest first, so that no witness leads back to itself."""
    ways = [way for site in sites for way in site.ways if not way.obstacle]
    users: dict[_Site, list[int]] = {site: [] for site in sites}
    for index, way in enumerate(ways):
        for part in way.parts:
            users[part].append(index)
    missing = [len(way.parts) for way in ways]
    ready = sorted((w.length * w.times, i) for i, w in enumerate(ways) if not w.parts)
    while ready:
        length, index = heappop(ready)
        way, site = ways[index], ways[index].site
        way.length = length
        site.usable.append(way)
        way.extra = length - site.usable[0].length
        site.each = length // way.times if way.number else site.each
        if len(site.usable) == 1:
            site.length = length
            for index in users[site]:
                missing[index] -= 1
                ways[index].length += length
                if not missing[index]:
                    total = ways[index].length * ways[index].times
                    heappush(ready, (min(total, 1 << 64), index))
    # Peel off whatever cannot lead into recursion.
    missing, flat = [len(way.parts) for way in ways], [w for w in ways if not w.parts]
    left = {site: len(site.usable) for site in sites}
    for way in flat:
        way.nests, left[way.site] = False, left[way.site] - 1
        for index in () if left[way.site] else users[way.site]:
            missing[index] -= 1
            flat += [ways[index]] * (not missing[index])
    for site in sites:
        site.nesting = [way for way in site.usable if way.nests]


@lru_cache(maxsize=16)
def _plan(
    avoid: tuple[str, ...], given: frozenset[_Rule], top: int
) -> dict[_Rule, _Site]:
    plan = {rule: _Site() for rule in _BY_KEY.values()}
    for rule, site in plan.items():
        site.ways = [_Way(site, 0)]
        names = rule.key, rule.name.lower()
        if any(fnmatchcase(name, glob.lower()) for glob in avoid for name in names):
            site.ways[0].obstacle = f"the avoided rule {rule.name}"
        elif rule not in given:
            _Survey(rule, plan, top)
    _settle(
        [site for entry in plan.values() for site in (entry, *entry.inner.values())]
    )
    return plan


def _reach(entry: _Site, longest: float = 1 << 64) -> Iterator[tuple[_Way, Any]]:
    """The usable ways from a rule, nearest first, each with a linked list of its route."""
    todo: list[tuple[_Site, Any]] = [(entry, None)]
    seen = {entry}
    for site, route in todo:
        for way in site.usable:
            if way.length <= longest:
                yield way, (onward := (way, route))
                todo += [(part, onward) for part in way.parts if part not in seen]
                seen.update(way.parts)


def _obstacle(entry: _Site) -> str:
    """Why a rule has no usable way."""
    todo, seen = [entry], {entry}
    for site in todo:
        for way in site.ways:
            if way.obstacle:
                return f"it needs {way.obstacle}"
            todo += [part for part in way.parts if not part.usable and part not in seen]
            seen.update(way.parts)
    return "it matches nothing"


# --------------------------------------------------------------------------------------
# Drawing: the choices that the generate_* functions ask for.


class CannotGenerate(Exception):
    """No string can be made for the rule with these options."""


class _Draw:
    """One string in the making. A smaller random number makes a simpler choice.

    `room` is how much longer the string may get than the least that is already certain.
    A choice that does not fit, or is made too deep, falls to the witness.
    """

    def __init__(self, owner: Generator, rule: _Rule, boost: float = 1) -> None:
        self.owner, self.rule, self.random = owner, rule, owner._random.random
        self.out: list[str] = []
        self.taken: set[_Way] = set()
        self.route: dict[_Site, _Way] = {}  # choices that coverage has made in advance
        self.sites = owner._plan[rule].inner
        self.room = owner._aim - (least := owner._plan[rule].length)
        self.depth, self.steps = int(owner._depth * boost), 0
        # Without this, a rule that calls itself often would always fill all the room.
        scale = owner._size or owner._depth + owner._spread + least // 8
        self.patience = min(1024 + 64 * scale, owner._max_steps // 4)
        self.covered = owner._covered if owner._coverage else None
        self.spread = int(owner._spread * boost)
        self.eagerness = 1 - 1 / boost  # how often to prefer a branch that nests

    def run(self, enter: Callable[[_Rule], Iterator[Any]] | None = None) -> str:
        entries, given = self.owner._plan, self.owner._overrides
        stack: list[tuple[Iterator[Any], dict[int, _Site]]] = []
        calls: Iterator[Any] = iter([self.rule.generate])
        self.spend(0, 0)
        while True:
            for callee in calls:
                rule = _BY_FUNCTION[callee]
                sites, self.sites = self.sites, entries[rule].inner
                self.depth, self.steps = self.depth - 1, self.steps + 1
                if given and rule in given:
                    self.out.append(given[rule]())
                    self.spend(0, len(self.out[-1]))
                elif inner := enter(rule) if enter else rule.produce(self):
                    stack.append((calls, sites))
                    calls = inner
                    if self.steps > self.patience:
                        self.spend(0, 0)
                    break
                self.sites, self.depth = sites, self.depth + 1
            else:
                if not stack:
                    self.spend(0, 0)
                    return "".join(self.out)
                (calls, self.sites), self.depth = stack.pop(), self.depth + 1

    def spend(self, steps: int, length: int) -> None:
        owner = self.owner
        self.steps, self.room = self.steps + steps, self.room - length
        if owner._aim - self.room > owner._max_length:
            limit = f"max_output_len = {owner._max_length:,} characters"
        elif self.steps > owner._max_steps:
            limit = f"max_steps = {owner._max_steps:,} steps"
        else:
            if self.steps > self.patience:  # much work for little text: wind up
                self.depth = -1 << 62
            return
        raise CannotGenerate(f"cannot generate {self.rule.name} within {limit}")

    def branch(self, number: int, of: int) -> int:
        site = self.sites[number]
        ways = site.usable
        if self.eagerness and site.nesting and self.random() < self.eagerness:
            ways = site.nesting
        way = ways[floor(self.random() * len(ways))]
        if self.depth < 0 or way.extra > self.room:
            way = site.usable[0]
        if self.covered is not None:
            new = (
                w for w in site.usable if w not in self.covered and w not in self.taken
            )
            fitting = next((w for w in new if w.extra <= self.room), way)
            way = self.route.pop(site, fitting)
        self.taken.add(way)
        self.room -= way.extra
        return way.number

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))], any_case)

    def option(self, number: int) -> bool:
        return self.branch(number, 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[int]:
        site, more = self.sites[number], 0
        each = site.each
        if each is not None and self.depth >= 0 and self.room > 0:
            spread, most = self.spread, self.room // (each or 1)
            more = floor(self.random() * (spread + 1.5))  # the half is for `high`
            if high is not None and high - low <= most:
                most = high - low
                more = most if more > spread > 0 else more if more <= spread else 0
            elif more > spread:
                more = spread
            more = min(more, most)
        if self.route and self.route.pop(site, None) is site.ways[-1]:
            more = max(more, 1 - low)
        self.room -= more * (each or 0)
        self.steps += low + more
        if self.steps > self.patience:
            self.spend(0, 0)
        return range(low + more)

    def text(self, text: str, any_case: bool = False) -> None:
        if any_case and not self.owner._preserve_case and (how := self.random()) > 0.4:
            odds = 1 if how > 0.8 else 0.5
            text = "".join([c.swapcase() if self.random() < odds else c for c in text])
        self.out.append(text)

    def char(self, *specs: str) -> None:
        pool = _pool(specs, self.owner._top)
        first, count = pool[floor(self.random() * len(pool))]
        self.out.append(chr(first + floor(self.random() * count)))

    def unknown(self, what: str) -> None:
        raise CannotGenerate(f"cannot generate {what}")


# --------------------------------------------------------------------------------------
# Near misses: a string is drawn with notes on how it could go slightly wrong.

_T = TypeVar("_T")
# Unicode's digit tests or case folding take these for ASCII, or a reader would.
_LOOK_ALIKES = dict(
    zip("1skiaeo-", "\xb9\u017f\u212a\u0131\u0430\u0435\u03bf\u2212", strict=True)
)


class _Slip(_Draw):
    def __init__(self, owner: Generator, rule: _Rule) -> None:
        super().__init__(owner, rule)
        # By kind of slip: replace out[start:stop] with one of these.
        self.edits: dict[str, list[tuple[int, int, Sequence[str]]]] = {}
        self.elements: list[tuple[int, int]] = []

    def pick(self, choices: Sequence[_T]) -> _T:
        return choices[int(self.random() * len(choices))]

    def note(self, kind: str, start: int, choices: Sequence[str]) -> None:
        self.edits.setdefault(kind, []).append((start, len(self.out), choices))

    def calls(self, rule: _Rule) -> Iterator[Any]:
        start = len(self.out)
        yield from rule.produce(self) or ()
        self.elements.append((start, len(self.out)))

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[int]:
        starts = []
        for count in super().repeat(number, low, high):
            starts.append(len(self.out))
            yield count
        if low:
            self.note("too few", starts[low - 1], [""])
        if starts and high and high - len(starts) < 2000:
            last = "".join(self.out[starts[-1] :])
            self.note("too many", starts[-1], [last * (high - len(starts) + 2)])

    def text(self, text: str, any_case: bool = False) -> None:
        super().text(text, any_case)
        self.owner._literals[text] = None
        if not any_case and text != text.swapcase():
            self.note("case", len(self.out) - 1, [text.swapcase(), text.title()])

    def char(self, *specs: str) -> None:
        super().char(*specs)
        ends = [code for s in specs for code in (ord(s[0]) - 1, ord(s[-1]) + 1)]
        self.note(
            "range", len(self.out) - 1, [chr(c) for c in ends if 0 <= c < 0x110000]
        )

    def variants(self) -> Iterator[str]:
        """Endless strings that are one slip away from a valid one."""
        text, out = self.run(self.calls), self.out
        self.elements += [(index, index + 1) for index in range(len(out))]
        literals = [*self.owner._literals, *_SAMPLES]
        while True:
            start, stop = self.pick(self.elements or [(0, 0)])
            after = self.pick([b for a, b in self.elements if a == stop] or [stop])
            element, following = "".join(out[start:stop]), "".join(out[stop:after])
            cut = int(self.random() * len(text))
            char = text[cut : cut + 1]
            twins = [_LOOK_ALIKES.get(char.lower(), char)]
            twins += [chr(ord(char) + 0xFEE0)] if "!" <= char <= "~" else []
            twins += [chr(0x660 + int(char))] if "0" <= char <= "9" else []
            kinds: list[list[tuple[int, int, Sequence[str]]]] = [
                [(start, stop, [""])],
                [(start, stop, [element * 2])],
                [(start, after, [following + element])],
                [
                    (start, stop, literals),
                    (start, start, literals),
                    (stop, stop, literals),
                ],
                [(0, len(out), [text[:cut], text[:-1]])],
                [(0, len(out), [text + "\n", text + "\n", text + " ", " " + text])],
                [
                    (
                        0,
                        len(out),
                        [text[:cut] + twin + text[cut + 1 :] for twin in twins],
                    )
                ],
                *self.edits.values(),
            ]
            start, stop, choices = self.pick(self.pick(kinds))
            yield "".join([*out[:start], self.pick(choices or [""]), *out[stop:]])


# --------------------------------------------------------------------------------------
# The generator.

_Override = Iterable[str] | Callable[[Random], str] | Callable[[], str]


class Generator:
    """Makes strings that match a rule. The same seed and options give the same strings.

    seed: a number, None for a fresh one, or a `random.Random` to draw from.
    coverage: while a branch is untaken, each string takes at least one.
    depth: below this many nested rules, finish by the shortest way.
    spread: how many repeats to consider beyond the minimum.
    size: the length to aim at.
    preserve_case: keep the letter case of quoted strings as written.
    avoid: globs of rules to keep out of.
    overrides: by rule, the strings to use, or a function (of a `Random`) to call.
    octets: use no character above %xFF, so that `.encode("latin-1")` gives bytes.
    max_output_len, max_steps: limits for one string; 0 turns one off.
    """

    def __init__(
        self,
        seed: int | Random | None = 0,
        *,
        coverage: bool = False,
        depth: int = 16,
        spread: int = 3,
        size: int | None = None,
        preserve_case: bool = False,
        avoid: Iterable[str] = (),
        overrides: Mapping[str, _Override] | None = None,
        octets: bool = False,
        max_output_len: int = 1 << 20,
        max_steps: int = 1 << 24,
    ) -> None:
        if min(depth, spread, size or 0, max_output_len, max_steps) < 0:
            raise ValueError("depth, spread, size and limits cannot be negative")
        self._random = seed if isinstance(seed, Random) else Random(seed)
        self._coverage, self._preserve_case = coverage, preserve_case
        self._depth, self._spread, self._size = depth, spread, size
        self._max_length, self._max_steps = (
            max_output_len or 1 << 62,
            max_steps or 1 << 62,
        )
        self._aim = min(
            max(4096, 4 * spread) if size is None else size, self._max_length
        )
        self._top = 0xFF if octets else 0x10FFFF
        self._overrides = {
            (rule := _rule_named(name)): self._override(rule, values)
            for name, values in (overrides or {}).items()
        }
        avoid = (avoid,) if isinstance(avoid, str) else tuple(avoid)
        self._plan = _plan(avoid, frozenset(self._overrides), self._top)
        self._covered: set[_Way] = set()
        self._complete: set[_Site] = set()
        self._boosts: dict[_Rule, float] = {}
        self._literals: dict[str, None] = {}

    def _override(self, rule: _Rule, values: Any) -> Callable[[], str]:
        def checked(value: object) -> str:
            is_text = isinstance(value, str) and self._is_text(value)
            if is_text and self._verdict(rule, str(value)) is not False:
                return str(value)
            raise ValueError(f"override {value!r} does not match rule {rule.name}")

        if callable(values):
            from inspect import signature

            arguments = [self._random] if signature(values).parameters else []
            return lambda: checked(values(*arguments))
        values = sorted(values) if isinstance(values, (set, frozenset)) else values
        strings = [
            checked(v) for v in ([values] if isinstance(values, str) else values)
        ]
        if not strings:
            raise ValueError(f"the override of rule {rule.name} has no strings")
        return lambda: strings[int(self._random.random() * len(strings))]

    def _is_text(self, text: str) -> bool:
        return not any(ord(c) > self._top or "\ud800" <= c <= "\udfff" for c in text)

    def _verdict(self, rule: _Rule, text: str, steps: int = _MAX_STEPS) -> bool | None:
        with suppress(Undecided):
            return _decide(rule, text, steps)
        return None

    def _usable(self, name: str) -> _Rule:
        rule = _rule_named(name)
        if not (entry := self._plan[rule]).usable:
            raise CannotGenerate(f"cannot generate {rule.name}: {_obstacle(entry)}")
        return rule

    def _route(self, entry: _Site) -> dict[_Site, _Way]:
        """The choices that lead to the nearest untaken branch, one that fits if any."""
        if self._coverage and entry not in self._complete:
            for way, route in chain(_reach(entry, self._max_length), _reach(entry)):
                if way.site.is_unit and way not in self._covered:
                    choices = {}
                    while route:
                        way, route = route
                        choices[way.site] = way
                    return choices
            self._complete.update(way.site for way, _ in _reach(entry))
        return {}

    def generate(self, rule: str) -> str:
        """A string that the rule accepts. May raise `CannotGenerate`."""
        start = self._usable(rule)
        route = self._route(self._plan[start])
        # For a size, try ever more expansive settings and keep the longest string.
        best: tuple[str, _Draw] | None = None
        boost = max(self._boosts.get(start, 1) / 1.25, 1)
        for _ in range(64 if self._size else 1):
            draw = _Draw(self, start, boost)
            draw.route = dict(route)
            text = draw.run()
            if not best or len(text) > len(best[0]):
                best = text, draw
            if len(text) >= 0.9 * self._aim:
                self._boosts[start] = boost if self._size else 1
                break
            boost *= 1.25
        assert best
        self._covered |= best[1].taken
        return best[0]

    def near_miss(self, rule: str) -> str:
        """A string close to a valid one that the rule definitely rejects."""
        start = self._usable(rule)
        for _ in range(200):
            for text in islice(_Slip(self, start).variants(), 8):
                if len(text) <= self._max_length and self._is_text(text):
                    # Another try costs less than a long search in an ambiguous rule.
                    verdict = self._verdict(start, text, (1 << 18) + 256 * len(text))
                    if verdict is False:
                        return text
                    if verdict is None and len(text) > 100:
                        break
        why = "no slip in 200 strings was rejected, so it may accept everything"
        raise CannotGenerate(f"cannot generate a near miss of {start.name}: {why}")

    def uncovered(self, rule: str) -> int:
        """How many branches that the rule can reach no string has taken yet."""
        entry = self._plan[_rule_named(rule)]
        ways = () if entry in self._complete else _reach(entry)
        return len({way for way, _ in ways if way.site.is_unit} - self._covered)
