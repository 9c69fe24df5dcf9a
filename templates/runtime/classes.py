"""Character classes: no rule tells two characters of one class apart."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from . import _RANGE_CLASSES, _RANGE_STARTS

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
