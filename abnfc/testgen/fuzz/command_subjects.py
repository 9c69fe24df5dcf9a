"""Subjects that are programs: run for each input, or for a folder of inputs."""

import errno
import os
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from abnfc.testgen.fuzz.field_comparison import printed
from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError, Oracle, one_line
from abnfc.testgen.fuzz.subject_pool import (
    ending,
    kill_group,
    overlapped,
    panic,
    timed_out,
    uninterrupted,
)

# Only whole arguments: inside a script given to `sh -c`, an input would become code.
_SLOT = re.compile(r"(-[\w-]+=)?\{\}")
_LINE = re.compile(r"(?:.*?/)?(\d{4})\.txt\s+(ACCEPT|REJECT|ERROR)(?:\s+(.*))?")
_BATCH = 200
_OUTPUT = 1 << 24  # bytes of standard output that are read
_ERRORS = 1 << 18  # and of the end of standard error: enough for a panic's stack trace


def split(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise FuzzError(f"cannot read the command: {error}") from None
    if not words or not shutil.which(words[0]):
        raise FuzzError(f"cannot run {command!r}: no such program")
    if operator := next((w for w in words if w in ("|", "<", ">", "&&", "||")), None):
        raise FuzzError(f"there is no shell to read {operator!r}; use sh -c '...'")
    return words


def _filled(words: list[str], value: bytes) -> list[bytes]:
    return [
        os.fsencode(word[:-2]) + value if _SLOT.fullmatch(word) else os.fsencode(word)
        for word in words
    ]


@dataclass(frozen=True)
class _Exit:
    """How a run of a program ended."""

    status: int | None  # None if it ran out of time
    stdout: str
    stderr: str  # the end of it

    @property
    def said(self) -> str:
        return one_line(self.stderr.strip().rpartition("\n")[2])

    @property
    def panic(self) -> Answer | None:
        return panic(self.status, self.stderr) if self.status else None

    def __str__(self) -> str:
        return f"{ending(self.status or 0)}: {self.said}".removesuffix(": ")

    def failure(self, timeout: float) -> Answer:
        if self.status is None:
            return timed_out(timeout)
        return self.panic or Answer("crashed", str(self), ending(self.status))


def _run(
    arguments: list[bytes],
    data: bytes,
    timeout: float,
    cleanup: ExitStack,
    *,
    keep_output: bool,
) -> Callable[[], _Exit]:
    # Files and not pipes, so that nothing blocks while another job is waited for.
    stdin, stdout, stderr = (
        cleanup.enter_context(TemporaryFile()) for _ in range(3)  # noqa: SIM115
    )
    stdin.write(data)
    stdin.seek(0)
    late = threading.Event()

    def expire() -> None:
        late.set()
        kill_group(process.pid)

    def wait() -> _Exit:
        status = process.wait()
        stdout.seek(0)
        stderr.seek(max(stderr.seek(0, os.SEEK_END) - _ERRORS, 0))
        return _Exit(
            None if late.is_set() and status < 0 else status,
            stdout.read(_OUTPUT).decode(errors="replace"),
            stderr.read(_ERRORS).decode(errors="replace"),
        )

    timer = threading.Timer(timeout, expire)
    with uninterrupted():
        process = subprocess.Popen(
            arguments,
            stdin=stdin,
            stdout=stdout if keep_output else subprocess.DEVNULL,
            stderr=stderr,
            start_new_session=True,
        )
        cleanup.callback(process.wait)
        cleanup.callback(kill_group, process.pid)
        cleanup.callback(timer.cancel)
        timer.start()
    return wait


@dataclass(frozen=True)
class _Program:
    words: list[str]
    oracle: Oracle
    timeout: float
    jobs: int

    @property
    def has_slot(self) -> bool:
        return any(map(_SLOT.fullmatch, self.words))


class Command(_Program):
    def __call__(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        return overlapped(self._start, texts, self.jobs)

    def _obstacle(self, data: bytes) -> str | None:
        words = self.words
        if self.has_slot and b"\0" in data:
            return "an argument cannot hold NUL; use stdin"
        # As an option, an input could make the program do anything at all.
        bare = "{}" in words and "--" not in words[: words.index("{}")]
        if bare and data.startswith(b"-"):
            return (
                "a leading dash would pass for an option; use -- {}, --flag={} or stdin"
            )
        return None

    def _start(self, text: str, cleanup: ExitStack) -> Callable[[], Answer]:
        data = self.oracle.encode(text)
        why = self._obstacle(data)
        if why is None:
            arguments, stdin = _filled(self.words, data), b"" if self.has_slot else data
            fields = self.oracle.fields(text)
            try:
                wait = _run(
                    arguments, stdin, self.timeout, cleanup, keep_output=bool(fields)
                )
                return lambda: self._answer(wait(), fields)
            except OSError as error:
                if error.errno != errno.E2BIG:
                    raise
            why = "too long for an argument; use stdin"
        return lambda: Answer("undecided", why, why)

    def _answer(self, end: _Exit, fields: Mapping[str, object]) -> Answer:
        match end.status:
            case 0:
                return printed(end.stdout, fields)
            case 1 if not end.panic:
                return Answer("rejected", end.said)
            case 2 if not end.panic:
                return Answer("undecided", str(end), ending(2))
        return end.failure(self.timeout)


class _Batch(NamedTuple):
    texts: Sequence[str]
    end: _Exit


class BatchCommand(_Program):
    def __call__(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        starts = range(0, len(texts), _BATCH)
        parts = (texts[start : start + _BATCH] for start in starts)
        with closing(overlapped(self._start, parts, self.jobs)) as batches:
            for batch in batches:
                yield from self._answers(batch)

    def _start(self, texts: Sequence[str], cleanup: ExitStack) -> Callable[[], _Batch]:
        words = self.words if self.has_slot else [*self.words, "{}"]
        folder = cleanup.enter_context(TemporaryDirectory())
        for number, text in enumerate(texts):
            Path(folder, f"{number:04}.txt").write_bytes(self.oracle.encode(text))
        arguments = _filled(words, os.fsencode(folder))
        wait = _run(arguments, b"", self.timeout, cleanup, keep_output=True)
        return lambda: _Batch(texts, wait())

    def _answers(self, batch: _Batch) -> Iterator[Answer]:
        texts, end = batch
        answers = self._read(batch)
        missing = [text for number, text in enumerate(texts) if number not in answers]
        rest: Iterator[Answer]
        if end.status is not None and end.status >= 0 and not end.panic:
            why = "the batch command printed no line for it"
            rest = (Answer("undecided", f"{why} ({end})", why) for _ in missing)
        elif len(texts) > 1:
            # It died or hung. The first input without an answer is the likeliest cause.
            half = (len(missing) + 2) // 2
            parts = filter(None, (missing[:1], missing[1:half], missing[half:]))
            rest = (answer for part in parts for answer in self(part))
        else:
            rest = iter([end.failure(self.timeout)])
        for number in range(len(texts)):
            yield answers.get(number) or next(rest)

    def _read(self, batch: _Batch) -> dict[int, Answer]:
        answers: dict[int, Answer] = {}
        for line in batch.end.stdout.split("\n"):
            found = _LINE.fullmatch(line.strip())
            if not found or (number := int(found[1])) >= len(batch.texts):
                continue
            rest = found[3] or ""
            match found[2]:
                case "ACCEPT":
                    answer = printed(rest, self.oracle.fields(batch.texts[number]))
                case "REJECT":
                    answer = Answer("rejected", one_line(rest))
                case _:
                    detail = one_line(f"ERROR {rest}".strip())
                    answer = Answer("undecided", detail, "ERROR")
            if answers.setdefault(number, answer).verdict != answer.verdict:
                why = "the batch command printed two different answers"
                answers[number] = Answer("undecided", why, why)
        return answers
