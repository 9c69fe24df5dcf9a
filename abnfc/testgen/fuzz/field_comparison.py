"""Read the fields that a subject reports, and compare them with the oracle's."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from abnfc.testgen.fuzz.fuzz_model import (
    Answer,
    Difference,
    FuzzCase,
    FuzzError,
    one_line,
)
from abnfc.testgen.semantics.semantics_entries import Field
from abnfc.testgen.vectors import whole_if_possible

_UNREADABLE = "unreadable"
# Manners of difference that have one cause for each field, whatever the input.
_EVERYWHERE = "empty or absent", "letter case", _UNREADABLE


def differs_everywhere(case: FuzzCase) -> bool:
    """Whether a field is wrong in a manner that does not depend on the input."""
    differences = case.answer.differences
    return case.kind == "wrong-field" and differences[0].manner in _EVERYWHERE


def returned(
    result: object, fields: Sequence[Field], expected: Mapping[str, object]
) -> Answer:
    """The answer of a function that accepted its input and returned this."""
    differences = []
    for field in fields:
        if field.rule not in expected:
            continue
        right = expected[field.rule]
        try:
            with field.origin.running(f"getting {field.rule}"):
                differences += _compared(field.rule, right, field.get(result))
        except ValueError as error:
            differences.append(_unreadable(field.rule, right, str(error)))
    return _accepted(differences, "returned None" if result is None else "")


def returned_dict(result: dict[object, object]) -> Answer:
    """The answer of a function whose result's keys name the fields."""
    with suppress(TypeError, ValueError, RecursionError):
        return printed(json.dumps(result, default=_as_text), {})
    return Answer("accepted")


def printed(output: str, expected: Mapping[str, object]) -> Answer:
    """The answer of a program that accepted its input and printed this."""
    found = None
    if output.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            document = json.loads(output, parse_float=whole_if_possible)
            found = {name.lower(): value for name, value in document.items()}
    if found is None:
        why = f"the command printed {one_line(output, 40)!r}, not one JSON object"
        return _accepted(_unreadable(*each, why) for each in expected.items())
    answer = _accepted(
        difference
        for rule, right in expected.items()
        for difference in _compared(rule, _as_json(right), found.get(rule.lower()))
    )
    fields = (
        (name, json.dumps(value, sort_keys=True))
        for name, value in found.items()
        if value is not None
    )
    return replace(answer, fields=tuple(fields))


def _as_text(value: object) -> str:
    return (
        value.decode("latin-1") if isinstance(value, bytes | bytearray) else str(value)
    )


def _as_json(value: object) -> object:
    return json.loads(json.dumps(value, default=str))


def _accepted(found: Iterable[Difference], otherwise: str = "") -> Answer:
    if not (differences := tuple(found)):
        return Answer("accepted", otherwise)
    detail = ", ".join(f"{each.rule} is {each.found}" for each in differences)
    cause = f"{differences[0].rule} {differences[0].manner}"
    return Answer("accepted", detail, cause, differences)


def _compared(rule: str, expected: object, found: object) -> list[Difference]:
    if isinstance(expected, str) and isinstance(found, (bytes, bytearray)):
        # In a run on octets, the expected text has one character for each octet.
        found = found.decode("latin-1")
    if found == expected:
        return []
    return [Difference(rule, _shown(expected), _shown(found), _manner(expected, found))]


def _manner(expected: object, found: object) -> str:
    match expected, found:
        case (None, "") | ("", None):
            return "empty or absent"
        case _, None | "":
            return "lost"
        case None | "", _:
            return "made up"
        case str(ours), str(theirs) if ours.lower() == theirs.lower():
            return "letter case"
    return "changed"


def _unreadable(rule: str, expected: object, why: str) -> Difference:
    return Difference(rule, _shown(expected), f"unknown: {one_line(why)}", _UNREADABLE)


def _shown(value: object) -> str:
    if isinstance(value, str):
        return one_line(json.dumps(value))
    return "absent" if value is None else one_line(repr(value))


def refuse_unreadable(cases: Iterable[FuzzCase], fields: Sequence[Field]) -> None:
    """A field that can never be read is a fault of the set-up, not of the subject."""
    taken = [case for case in cases if case.valid and case.answer.verdict == "accepted"]
    for field in fields:
        failures = [
            each.found.removeprefix("unknown: ")
            for case in taken
            for each in case.answer.differences
            if (each.rule, each.manner) == (field.rule, _UNREADABLE)
        ]
        if failures and len(failures) == len(taken):
            raise FuzzError(f"{failures[0]}; so {field.rule} could never be compared")
