"""Subjects that keep running: a line of hexadecimal digits goes in, and a line comes out."""

import json
import os
import select
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from tempfile import TemporaryFile

from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError
from abnfc.testgen.fuzz.program_output import (
    MAX_OUTPUT,
    ProgramEnd,
    answer_in,
    is_answer,
    read_errors,
    split_command,
)
from abnfc.testgen.fuzz.subject_pool import LastingSubject, SubjectSettings, kill_group

_START_TIME = 5.0  # seconds that the very first answer may take beyond the timeout
_EXIT_TIME = 1.0  # seconds to exit in, after the last input
_CHECK_EVERY = 0.1  # seconds between checks that a silent program is still alive
_MAX_ERRORS = 1 << 26  # bytes of standard error that are kept for one input
_MAX_FALSE_STARTS = 30  # crashes of a program that has yet to answer


class _Server:
    """One running copy of the program."""

    def __init__(self, words: list[str]) -> None:
        self.has_answered = False
        self._unsent, self._received = memoryview(b""), bytearray()
        # Appending lets us empty the file while the program writes to it.
        self._errors = TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._process = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        os.set_blocking(self._output.fileno(), False)

    def unread(self) -> str:
        """What it has printed since its last answer."""
        self._read()
        return self._received.decode(errors="replace")

    def send(self, line: bytes) -> None:
        if self.has_answered:
            self._errors.truncate(0)
        self._unsent = memoryview(line)
        self._write()

    def receive(self, patience: float) -> str | ProgramEnd:
        """Its next line, unless it ends first or takes too long."""
        deadline = time.monotonic() + patience
        is_open, searched = True, 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if searched > MAX_OUTPUT:
                return f"(over {MAX_OUTPUT >> 20} MB with no line end)"
            if self._wait(is_open, deadline):
                is_open = self._read()
            elif (status := self._process.poll()) is not None:
                self._read()
                if len(self._received) == searched:
                    return ProgramEnd(status, read_errors(self._errors))
            elif time.monotonic() >= deadline:
                return ProgramEnd(None, "")
        line = self._received[:end].decode(errors="replace")
        del self._received[: end + 1]
        return line

    def end_input(self) -> None:
        self._input.close()

    def stop(self) -> None:
        if not self._errors.closed:
            kill_group(self._process.pid)
            self._process.wait()
            for file in self._input, self._output, self._errors:
                file.close()

    def _wait(self, for_output: bool, deadline: float) -> bool:
        """Wait a little, and send more of a long input. True if there is output to read."""
        seconds = min(deadline - time.monotonic(), _CHECK_EVERY)
        if os.fstat(self._errors.fileno()).st_size > _MAX_ERRORS:
            self._errors.truncate(0)
        if seconds < -_CHECK_EVERY:  # output that trickles in does not buy more time
            return False
        if not for_output:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(seconds, 0))
            return False
        poll = select.poll()
        poll.register(self._output, select.POLLIN)
        if self._unsent:
            poll.register(self._input, select.POLLOUT)
        ready = dict(poll.poll(max(seconds, 0) * 1000))
        self._write()
        return self._output.fileno() in ready

    def _write(self) -> None:
        try:
            while self._unsent:
                sent = os.write(self._input.fileno(), self._unsent)
                self._unsent = self._unsent[sent:]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # `receive` finds out how it ended
            self._unsent = memoryview(b"")

    def _read(self) -> bool:
        """False once the program has closed its output."""
        try:
            data = os.read(self._output.fileno(), 1 << 16)
        except BlockingIOError:
            return True
        self._received += data
        return bool(data)


class ServeCommand(LastingSubject[_Server]):
    def __init__(self, name: str, settings: SubjectSettings) -> None:
        super().__init__(name, settings)
        self._words = split_command(name)
        self._start_time = _START_TIME  # allowed for a new process to get ready
        self._has_answered, self._false_starts = False, 0

    def finish(self) -> None:
        """An answer that is left over means that earlier ones went to the wrong inputs."""
        for server in self._idle:
            server.end_input()
            line = server.receive(min(self.settings.timeout, _EXIT_TIME))
            if isinstance(line, str) and is_answer(line):
                raise self._chatty(f"{_quoted(line)} after its last answer")

    def _spawn(self) -> _Server:
        return _Server(self._words)

    def _send(self, text: str, cleanup: ExitStack) -> Callable[[], Answer]:
        server = self._take(cleanup)
        if server.has_answered and (extra := server.unread()):
            raise self._chatty(f"{_quoted(extra)} after an answer")
        server.send(self.settings.oracle.encode(text).hex().encode() + b"\n")
        started = time.monotonic()
        return lambda: self._await_answer(server, text, started, cleanup)

    def _await_answer(
        self, server: _Server, text: str, started: float, cleanup: ExitStack
    ) -> Answer:
        allowance = 0 if server.has_answered else self._start_time
        reply = server.receive(self.settings.timeout + allowance)
        if isinstance(reply, ProgramEnd):
            if reply.status == 0 and server.has_answered:  # it chose to stop there
                return self._send(text, cleanup)()
            return self._failure(reply)
        if not (answer := answer_in(reply, self.settings.oracle, text)):
            raise self._chatty(f"{_quoted(reply)} for the input {_quoted(text)}")
        if not self._has_answered:
            self._start_time = 2 * (time.monotonic() - started)
        self._has_answered = server.has_answered = True
        self._idle.append(server)
        return answer

    def _failure(self, end: ProgramEnd) -> Answer:
        answer = end.failure(self.settings.timeout)
        if self._has_answered:
            return answer
        if end.status is None:
            self._start_time = 0
            hint = "it has never answered; does it flush its output after each line?"
            return replace(answer, detail=f"{answer.detail}; {hint}")
        self._false_starts += 1
        if self._false_starts == _MAX_FALSE_STARTS:
            raise FuzzError(
                f"{self.name} ended {_MAX_FALSE_STARTS} times without ever answering:"
                f" {answer.detail}"
            )
        return answer

    def _chatty(self, what: str) -> FuzzError:
        return FuzzError(
            f"{self.name} printed {what}. For each input it must print one line that starts"
            " with ACCEPT, REJECT or ERROR; send all else to standard error"
        )


def _quoted(text: str) -> str:
    return json.dumps(text[:60])
