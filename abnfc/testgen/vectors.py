"""Test vectors: JSON Lines that say which texts a rule takes.

Users store these files, so every version that was released has to stay readable.
"""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

VERSION = 1
MAX_LINE_SIZE = 64 << 20

# The JSON type of each key. Other keys are left for other tools.
_TYPES: dict[str, tuple[type, str]] = {
    "version": (int, "a whole number"),
    "id": (str, "a string"),
    "rule": (str, "a string"),
    "input": (str, "a string"),
    "input_base64": (str, "a string"),
    "valid": (bool, "true or false"),
    "why": (str, "a string"),
    "offset": (int, "a whole number"),
    "fields": (dict, "an object"),
}


class VectorError(Exception):
    """A file of vectors cannot be used."""


@dataclass(frozen=True)
class Vector:
    rule: str
    input: str | bytes  # bytes are octets, whether or not they would decode
    valid: bool
    id: str | None = None
    why: str | None = None
    offset: int | None = None  # of a rejection, in UTF-8 bytes
    fields: Mapping[str, str | None] | None = None  # the text of each rule's first node


def dumps(vectors: Iterable[Vector]) -> str:
    """The text of a file. It is ASCII, so that no tool splits a line at U+2028."""
    return "".join(json.dumps(_record(vector)) + "\n" for vector in vectors)


def _record(vector: Vector) -> dict[str, object]:
    if isinstance(vector.input, bytes):
        given = {"input_base64": base64.b64encode(vector.input).decode()}
    else:
        given = {"input": vector.input}
    record = {
        "version": VERSION,
        "id": vector.id,
        "rule": vector.rule,
        **given,
        "valid": vector.valid,
        "why": vector.why,
        "offset": vector.offset,
        "fields": None if vector.fields is None else dict(vector.fields),
    }
    return {key: value for key, value in record.items() if value is not None}


def read(path: str) -> Iterator[tuple[int, Vector]]:
    """Each vector of a file, with its line number."""
    with open(path, "rb") as file:
        lines = iter(lambda: file.readline(MAX_LINE_SIZE + 1), b"")
        for number, line in enumerate(lines, 1):
            try:
                if vector := _from_line(line):
                    yield number, vector
            except VectorError as failure:
                raise VectorError(f"{path}:{number}: {failure}") from None


def _from_line(line: bytes) -> Vector | None:
    if len(line) > MAX_LINE_SIZE:
        raise VectorError(
            f"the line is too long: the limit is {MAX_LINE_SIZE >> 20} MB"
        )
    try:
        text = line.decode("utf-8-sig")
        if not text.strip():
            return None
        record = json.loads(
            text, parse_float=whole_if_possible, parse_constant=lambda _: None
        )
    except UnicodeDecodeError:
        raise VectorError("the file is not UTF-8: save it as UTF-8") from None
    except (ValueError, RecursionError) as failure:
        reason = getattr(failure, "msg", "it is too deep or too large")
        raise VectorError(f"not one JSON object on one line: {reason}") from None
    if not isinstance(record, dict):
        raise VectorError("not one JSON object on one line")
    return _from_record({k: v for k, v in record.items() if v is not None})


def whole_if_possible(spelling: str) -> float:
    """Read 4.0 as 4. Tools such as pandas write whole numbers that way."""
    number = float(spelling)
    return int(number) if number.is_integer() else number


def _from_record(record: dict[str, Any]) -> Vector:
    version = record.get("version", VERSION)
    if isinstance(version, int) and version != VERSION:
        raise VectorError(
            f"this vector has version {version}, and this abnfc reads version {VERSION}"
        )
    for key, (kind, words) in _TYPES.items():
        if key in record and type(record[key]) is not kind:
            raise VectorError(f'"{key}" must be {words}')
    for key in "rule", "valid":
        if key not in record:
            raise VectorError(f'"{key}" is missing')
    if not all(isinstance(v, str | None) for v in record.get("fields", {}).values()):
        raise VectorError('each of "fields" must be a string or null')
    optional = {key: record.get(key) for key in ("id", "why", "offset", "fields")}
    return Vector(record["rule"], _input(record), record["valid"], **optional)


def _input(record: dict[str, Any]) -> str | bytes:
    if ("input" in record) == ("input_base64" in record):
        raise VectorError('give exactly one of "input" and "input_base64"')
    if "input" in record:
        return str(record["input"])
    try:
        return base64.b64decode(record["input_base64"], validate=True)
    except ValueError:
        raise VectorError('"input_base64" is not base64') from None
