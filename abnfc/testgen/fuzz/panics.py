"""Recognise a panic by what it leaves on standard error.

Its exit status does not tell: Go's is 2, which otherwise means undecided, and `go run`
turns that into 1, which means rejected.
"""

import re

from abnfc.testgen.fuzz.fuzz_model import Answer, one_line

_GO_MESSAGE = re.compile(r"^(panic|fatal error): .*", re.MULTILINE)
_GO_TRACE = re.compile(r"^goroutine \d+ .*\[.*\]:$", re.MULTILINE)
_GO_PLACE = re.compile(r"^\t(?!.*/runtime/).*?([^/\s]+\.go:\d+)", re.MULTILINE)
_RUST = re.compile(r"^thread '.*'.* panicked at (.*?([^/\s]+\.rs:\d+).*)\n?(.*)", re.M)


def panic(status: int, stderr: str) -> Answer | None:
    """The crash, if a program that ended so has panicked."""
    if status == 2 or (status and _GO_TRACE.search(stderr)):
        message = _GO_MESSAGE.search(stderr)
        # Other programs say "fatal error" too.
        if message and (message[1] == "panic" or _GO_TRACE.search(stderr)):
            place = _GO_PLACE.search(stderr, message.end())
            where = f" ({one_line(place[1])})" if place else ""
            return Answer("crashed", one_line(message[0]) + where, f"panic{where}")
    if status not in (0, 1) and (rust := _RUST.search(stderr)):
        said = rust[3] if rust[1].endswith(":") else ""
        return Answer("crashed", one_line(f"panicked at {rust[1]} {said}"), rust[2])
    return None
