"""Subjects that are programs and are started for each input, or each folder of inputs."""

import errno
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from abnfc.testgen.fuzz.field_comparison import printed
from abnfc.testgen.fuzz.fuzz_model import Answer
from abnfc.testgen.fuzz.program_output import (
    MAX_OUTPUT,
    ProgramEnd,
    answer_in,
    read_errors,
    split_command,
)
from abnfc.testgen.fuzz.subject_pool import (
    Subject,
    SubjectSettings,
    ending,
    kill_group,
    overlapped,
    uninterrupted,
)

# Only whole arguments: inside a script given to `sh -c`, an input would become code.
_SLOT = re.compile(r"(-[\w-]+=)?\{\}")
_FILE_LINE = re.compile(r"(?:.*?/)?(\d{4})\.txt\s+(.*)")
_FIRST_BATCH, _MAX_BATCH = 200, 5000  # files


def _filled(words: list[str], value: bytes) -> list[bytes]:
    return [
        os.fsencode(word[:-2]) + value if _SLOT.fullmatch(word) else os.fsencode(word)
        for word in words
    ]


def _run(
    arguments: list[bytes],
    data: bytes,
    timeout: float,
    cleanup: ExitStack,
    *,
    keep_output: bool,
) -> Callable[[], ProgramEnd]:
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

    def wait() -> ProgramEnd:
        status = process.wait()
        stdout.seek(0)
        return ProgramEnd(
            None if late.is_set() and status < 0 else status,
            read_errors(stderr),
            stdout.read(MAX_OUTPUT).decode(errors="replace"),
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


class _Program(Subject):
    def __init__(self, name: str, settings: SubjectSettings) -> None:
        super().__init__(name, settings)
        self.words = split_command(name)
        self.has_slot = any(map(_SLOT.fullmatch, self.words))


class Command(_Program):
    def answers(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        return overlapped(self._start, texts, self.settings.jobs)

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
        data = self.settings.oracle.encode(text)
        why = self._obstacle(data)
        if why is None:
            arguments, stdin = _filled(self.words, data), b"" if self.has_slot else data
            fields = self.settings.oracle.fields(text)
            keep = bool(fields) or self.settings.several
            try:
                wait = _run(
                    arguments, stdin, self.settings.timeout, cleanup, keep_output=keep
                )
                return lambda: self._answer(wait(), fields)
            except OSError as error:
                if error.errno != errno.E2BIG:
                    raise
            why = "too long for an argument; use stdin"
        return lambda: Answer("undecided", why, why)

    def _answer(self, end: ProgramEnd, fields: Mapping[str, object]) -> Answer:
        match end.status:
            case 0:
                return printed(end.stdout, fields)
            case 1 if not end.panic:
                return Answer("rejected", end.said)
            case 2 if not end.panic:
                return Answer("undecided", str(end), ending(2))
        return end.failure(self.settings.timeout)


class _Batch(NamedTuple):
    texts: Sequence[str]
    end: ProgramEnd


class BatchCommand(_Program):
    batched = True
    _size = _FIRST_BATCH

    def answers(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        batches = overlapped(self._start, self._parts(texts), self.settings.jobs)
        with closing(batches):
            for batch in batches:
                yield from self._answers_of(batch)

    def _parts(self, texts: Sequence[str]) -> Iterator[Sequence[str]]:
        start = 0
        while part := texts[start : start + self._size]:
            start += len(part)
            yield part

    def _start(self, texts: Sequence[str], cleanup: ExitStack) -> Callable[[], _Batch]:
        words = self.words if self.has_slot else [*self.words, "{}"]
        folder = cleanup.enter_context(TemporaryDirectory())
        for number, text in enumerate(texts):
            Path(folder, f"{number:04}.txt").write_bytes(
                self.settings.oracle.encode(text)
            )
        arguments, timeout = _filled(words, os.fsencode(folder)), self.settings.timeout
        started = time.monotonic()
        wait = _run(arguments, b"", timeout, cleanup, keep_output=True)

        def finished() -> _Batch:
            end = wait()
            self._resize(len(texts), end, time.monotonic() - started)
            return _Batch(texts, end)

        return finished

    def _resize(self, files: int, end: ProgramEnd, seconds: float) -> None:
        """Grow to as many files as the program has shown that it can do in half its time."""
        if end.is_crash:
            self._size = _FIRST_BATCH
        else:
            fitting = int(files * self.settings.timeout / 2 / max(seconds, 0.001))
            self._size = min(max(self._size, fitting), _MAX_BATCH)

    def _answers_of(self, batch: _Batch) -> Iterator[Answer]:
        texts, end = batch
        answers = self._read(batch)
        missing = [text for number, text in enumerate(texts) if number not in answers]
        rest: Iterator[Answer]
        if not end.is_crash:
            why = "the batch command printed no line for it"
            rest = (Answer("undecided", f"{why} ({end})", why) for _ in missing)
        elif len(texts) > 1:
            # It died or hung. The first input without an answer is the likeliest cause.
            half = (len(missing) + 2) // 2
            parts = filter(None, (missing[:1], missing[1:half], missing[half:]))
            rest = (answer for part in parts for answer in self.answers(part))
        else:
            rest = iter([end.failure(self.settings.timeout)])
        for number in range(len(texts)):
            yield answers.get(number) or next(rest)

    def _read(self, batch: _Batch) -> dict[int, Answer]:
        answers: dict[int, Answer] = {}
        for line in batch.end.stdout.split("\n"):
            found = _FILE_LINE.fullmatch(line.strip())
            if not found or (number := int(found[1])) >= len(batch.texts):
                continue
            answer = answer_in(found[2], self.settings.oracle, batch.texts[number])
            if answer and answers.setdefault(number, answer).verdict != answer.verdict:
                why = "the batch command printed two different answers"
                answers[number] = Answer("undecided", why, why)
        return answers
