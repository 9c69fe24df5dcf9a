from pathlib import Path

import pytest

from abnfc.testgen import vectors
from abnfc.testgen.vectors import Vector, VectorError

VERSION_1 = Path(__file__).parents[1] / "cases" / "vectors-version-1.jsonl"
STORED = [
    Vector(
        "pair",
        "k=é",
        True,
        "a1",
        "pair: no weight",
        fields={"key": "k", "weight": None},
    ),
    Vector("pair", "k=é=", False, "b2", "a character added in value", offset=4),
    Vector("pair", b"k=\xff", True, "c3"),
]
LEAST = b'{"rule": "r", "input": "x", "valid": true}'


def read(tmp_path, data):
    (path := tmp_path / "v.jsonl").write_bytes(data)
    return list(vectors.read(str(path)))


def test_version_1_is_read_whole():
    assert list(vectors.read(str(VERSION_1))) == list(enumerate(STORED, 1))


def test_version_1_is_what_is_written():
    assert vectors.dumps(STORED) == VERSION_1.read_text()


@pytest.mark.parametrize("text", ["", "\r\n\u2028\x85\0", "\ud800", "\U0001f600", b""])
def test_any_input_comes_back(tmp_path, text):
    vector = Vector("r", text, False, offset=0)
    assert read(tmp_path, vectors.dumps([vector]).encode()) == [(1, vector)]


def test_a_file_written_by_hand(tmp_path):
    other = LEAST.replace(
        b"}", b', "version": 1.0, "offset": NaN, "id": null, "ticket": 7}'
    )
    data = b"\xef\xbb\xbf" + LEAST + b"\r\n\r\n" + other
    assert read(tmp_path, data) == [(n, Vector("r", "x", True)) for n in (1, 3)]


@pytest.mark.parametrize(
    "line, message",
    [
        (b"{", "not one JSON object"),
        (b"[]", "not one JSON object"),
        (b"[" * 100_000, "not one JSON object"),
        (b'"\xff"', "not UTF-8"),
        (b'{"version": 2}', "has version 2, and this abnfc reads version 1"),
        (LEAST.replace(b"true", b'"false"'), '"valid" must be true or false'),
        (LEAST.replace(b"rule", b"name"), '"rule" is missing'),
        (LEAST.replace(b"input", b"text"), "exactly one of"),
        (LEAST.replace(b"input", b"input_base64"), "is not base64"),
        (LEAST.replace(b"}", b', "fields": {"a": 1}}'), "a string or null"),
    ],
    ids=range(10),
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(VectorError, match=f"v.jsonl:2: .*{message}"):
        read(tmp_path, LEAST + b"\n" + line)
