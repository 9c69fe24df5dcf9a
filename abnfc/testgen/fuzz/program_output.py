"""Read a program's command line, the answers that it prints, and the way that it ends."""

import mmap
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from abnfc.testgen.fuzz.field_comparison import printed
from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError, Oracle, one_line
from abnfc.testgen.fuzz.subject_pool import ending, timed_out

MAX_OUTPUT = 1 << 24  # bytes of standard output that are read
_EXCERPT = 1 << 18  # bytes in each of the two parts of standard error that are read

_ANSWER = re.compile(r"(ACCEPT|REJECT|ERROR)(?:\s+(.*))?")
_PANIC_START = re.compile(rb"^(?:panic: |fatal error: |thread ')", re.MULTILINE)
_GO_MESSAGE = re.compile(r"^(panic|fatal error): .*", re.MULTILINE)
_GO_TRACE = re.compile(r"^goroutine \d+ .*\[.*\]:$", re.MULTILINE)
_GO_PLACE = re.compile(r"^\t(?!.*/runtime/).*?([^/\s]+\.go:\d+)", re.MULTILINE)
_RUST = re.compile(r"^thread '.*'.* panicked at (.*?([^/\s]+\.rs:\d+).*)\n?(.*)", re.M)
# The line that names an uncaught exception in Python, Node or Java.
_EXCEPTION = re.compile(
    r'^(?:Exception in thread "[^"\n]*" )?(([\w.$]*(?:Error|Exception))\b.*)', re.M
)


def split_command(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise FuzzError(f"cannot read the command: {error}") from None
    if not words or not shutil.which(words[0]):
        raise FuzzError(f"cannot run {command!r}: no such program")
    if operator := next((w for w in words if w in ("|", "<", ">", "&&", "||")), None):
        raise FuzzError(f"there is no shell to read {operator!r}; use sh -c '...'")
    return words


def is_answer(line: str) -> bool:
    return bool(_ANSWER.fullmatch(line.strip()))


def answer_in(line: str, oracle: Oracle, text: str) -> Answer | None:
    """The answer for `text`, if the line starts with ACCEPT, REJECT or ERROR."""
    if not (found := _ANSWER.fullmatch(line.strip())):
        return None
    word, rest = found.groups("")
    if word == "ACCEPT":
        return printed(rest, oracle.fields(text))
    if word == "REJECT":
        return Answer("rejected", one_line(rest))
    return Answer("undecided", one_line(found[0]), "ERROR")


def read_errors(file: IO[bytes]) -> str:
    """The end of standard error. If a panic starts before that, its start comes first."""
    if not (size := os.fstat(file.fileno()).st_size):
        return ""
    with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as errors:
        end = max(size - _EXCERPT, 0)
        panic = _PANIC_START.search(errors) if end else None
        start = min(panic.start(), end) if panic else end
        excerpt = errors[start : min(start + _EXCERPT, end)] + errors[end:]
    return excerpt.decode(errors="replace")


@dataclass(frozen=True)
class ProgramEnd:
    """How a run of a program ended."""

    status: int | None  # None if it ran out of time
    stderr: str
    stdout: str = ""

    def __str__(self) -> str:
        return f"{ending(self.status or 0)}: {self.said}".removesuffix(": ")

    @property
    def said(self) -> str:
        return one_line(self.stderr.strip().rpartition("\n")[2])

    @property
    def is_crash(self) -> bool:
        """Whether it hung, was killed or panicked."""
        return self.status is None or self.status < 0 or bool(self.panic)

    def failure(self, timeout: float) -> Answer:
        """The answer for the input that it left unanswered."""
        if self.status is None:
            return timed_out(timeout)
        if self.panic:
            return self.panic
        how = ending(self.status)
        if exceptions := _EXCEPTION.findall(self.stderr):
            line, name = exceptions[-1]
            return Answer("crashed", f"{how}: {one_line(line)}", f"{how} {name}")
        return Answer("crashed", str(self), how)

    @cached_property
    def panic(self) -> Answer | None:
        """The crash, if standard error shows a panic of Go or Rust.

        The exit status does not tell. Go's is 2, which otherwise means undecided, and
        `go run` turns that into 1, which means rejected.
        """
        if not self.status:
            return None
        if message := _GO_MESSAGE.search(self.stderr):
            # Other programs say "fatal error" too.
            is_plain = self.status == 2 and message[1] == "panic"
            if is_plain or _GO_TRACE.search(self.stderr):
                place = _GO_PLACE.search(self.stderr, message.end())
                where = f" ({one_line(place[1])})" if place else ""
                return Answer("crashed", one_line(message[0]) + where, f"panic{where}")
        if self.status != 1 and (rust := _RUST.search(self.stderr)):
            said = rust[3] if rust[1].endswith(":") else ""
            return Answer("crashed", one_line(f"panicked at {rust[1]} {said}"), rust[2])
        return None
