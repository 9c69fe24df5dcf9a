"""Subjects that are programs: run for each input, or for a folder of inputs."""

import errno
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from abnfc.tools.fuzz.model import Answer, FuzzError, one_line
from abnfc.tools.fuzz.processes import ending, kill_group, overlapped, timed_out

# Only whole arguments: inside a script given to `sh -c`, an input would become code.
_SLOT = re.compile(r"(-[\w-]+=)?\{\}")
_LINE = re.compile(r"(?:.*?/)?(\d{4})\.txt\s+(ACCEPT|REJECT|ERROR)(?:\s+(.*))?")
_BATCH = 200
_OUTPUT = 1 << 24  # bytes of a batch's output that are read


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


@contextmanager
def _running(
    arguments: list[bytes], data: bytes, stdout: IO[bytes] | int, timeout: float
) -> Iterator[Callable[[], tuple[int | None, str]]]:
    """A job for the exit status, None if out of time, and the last line of stderr."""
    # Files and not pipes, so that nothing blocks while another job is waited for.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(data)
        stdin.seek(0)
        process = subprocess.Popen(
            arguments, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
        late = threading.Event()

        def expire() -> None:
            late.set()
            kill_group(process.pid)

        def wait() -> tuple[int | None, str]:
            status = process.wait()
            stderr.seek(max(stderr.seek(0, os.SEEK_END) - 4096, 0))
            said = stderr.read(4096).decode(errors="replace").strip()
            killed = late.is_set() and status < 0
            return None if killed else status, one_line(said.rpartition("\n")[2])

        timer = threading.Timer(timeout, expire)
        try:
            timer.start()
            yield wait
        finally:
            timer.cancel()
            kill_group(process.pid)
            process.wait()


def _described(status: int, said: str) -> str:
    return f"{ending(status)}: {said}" if said else ending(status)


@dataclass(frozen=True)
class _Program:
    words: list[str]
    encode: Callable[[str], bytes]
    timeout: float
    jobs: int

    @property
    def has_slot(self) -> bool:
        return any(map(_SLOT.fullmatch, self.words))


class Command(_Program):
    def __call__(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        return overlapped((self._job(self.encode(text)) for text in texts), self.jobs)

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

    @contextmanager
    def _job(self, data: bytes) -> Iterator[Callable[[], Answer]]:
        why = self._obstacle(data)
        if why is None:
            arguments, stdin = _filled(self.words, data), b"" if self.has_slot else data
            try:
                with _running(
                    arguments, stdin, subprocess.DEVNULL, self.timeout
                ) as wait:
                    yield lambda: self._answer(*wait())
                return
            except OSError as error:
                if error.errno != errno.E2BIG:
                    raise
            why = "too long for an argument; use stdin"
        yield lambda: Answer("undecided", why, why)

    def _answer(self, status: int | None, said: str) -> Answer:
        match status:
            case None:
                return timed_out(self.timeout)
            case 0:
                return Answer("accepted")
            case 1:
                return Answer("rejected", said)
            case 2:
                return Answer("undecided", _described(2, said), ending(2))
        return Answer("crashed", _described(status, said), ending(status))


@dataclass(frozen=True)
class _Batch:
    texts: Sequence[str]
    answers: dict[int, Answer]
    status: int | None
    said: str


class BatchCommand(_Program):
    def __call__(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        starts = range(0, len(texts), _BATCH)
        jobs = (self._job(texts[start : start + _BATCH]) for start in starts)
        with closing(overlapped(jobs, self.jobs)) as batches:
            for batch in batches:
                yield from self._answers(batch)

    @contextmanager
    def _job(self, texts: Sequence[str]) -> Iterator[Callable[[], _Batch]]:
        words = self.words if self.has_slot else [*self.words, "{}"]
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.TemporaryFile() as stdout,
        ):
            for number, text in enumerate(texts):
                Path(folder, f"{number:04}.txt").write_bytes(self.encode(text))

            def result() -> _Batch:
                status, said = wait()
                stdout.seek(0)
                return _Batch(texts, _read(stdout.read(_OUTPUT)), status, said)

            arguments = _filled(words, os.fsencode(folder))
            with _running(arguments, b"", stdout, self.timeout) as wait:
                yield result

    def _answers(self, batch: _Batch) -> Iterator[Answer]:
        numbers, status = range(len(batch.texts)), batch.status
        missing = [batch.texts[n] for n in numbers if n not in batch.answers]
        rest: Iterator[Answer]
        if status is not None and status >= 0:
            why = "the batch command printed no line for it"
            detail = f"{why} ({_described(status, batch.said)})"
            rest = (Answer("undecided", detail, why) for _ in missing)
        elif len(batch.texts) > 1:
            # It died or hung. The first input without an answer is the likeliest cause.
            half = (len(missing) + 2) // 2
            parts = filter(None, (missing[:1], missing[1:half], missing[half:]))
            rest = (answer for part in parts for answer in self(part))
        elif status is None:
            rest = iter([timed_out(self.timeout)])
        else:
            detail = _described(status, batch.said)
            rest = iter([Answer("crashed", detail, ending(status))])
        for number in numbers:
            yield batch.answers.get(number) or next(rest)


def _read(output: bytes) -> dict[int, Answer]:
    answers: dict[int, Answer] = {}
    for line in output.decode(errors="replace").split("\n"):
        if not (found := _LINE.fullmatch(line.strip())):
            continue
        number, detail = int(found[1]), one_line(found[3] or "")
        match found[2]:
            case "ACCEPT":
                answer = Answer("accepted")
            case "REJECT":
                answer = Answer("rejected", detail)
            case _:
                answer = Answer("undecided", f"ERROR {detail}".strip(), "ERROR")
        if answers.setdefault(number, answer).verdict != answer.verdict:
            why = "the batch command printed two different answers"
            answers[number] = Answer("undecided", why, why)
    return answers
