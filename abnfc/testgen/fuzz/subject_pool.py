"""What all kinds of subject share: running several at once, and ending their processes."""

import os
import signal
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from types import FrameType
from typing import Generic, Protocol, TypeVar

from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError, Oracle

_Work = TypeVar("_Work")
_Result = TypeVar("_Result")

MAX_TIMEOUT = 86_400
MAX_JOBS = 128


@dataclass(frozen=True)
class SubjectSettings:
    oracle: Oracle
    timeout: float = 5.0
    jobs: int = 1
    several: bool = False  # whether there are other subjects to compare fields with

    def __post_init__(self) -> None:
        if os.name != "posix":
            raise FuzzError("fuzzing needs a POSIX system, such as Linux, macOS or WSL")
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise FuzzError(
                f"the timeout must be above 0 and at most {MAX_TIMEOUT:,} s"
            )
        if not 1 <= self.jobs <= MAX_JOBS:
            raise FuzzError(f"jobs must be from 1 to {MAX_JOBS}")


class Subject(ABC):
    """A parser under test."""

    batched = False  # whether many inputs cost little more than one

    def __init__(self, name: str, settings: SubjectSettings) -> None:
        self.name, self.settings = name, settings

    @abstractmethod
    def answers(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        """In order and on demand. Closing the generator ends the work in flight."""

    def finish(self) -> None:  # noqa: B027
        """Called after the last input of a run that was not cut short."""

    def close(self) -> None:  # noqa: B027
        """End the processes that are still running."""


class _Stoppable(Protocol):
    def stop(self) -> object: ...


_Process = TypeVar("_Process", bound=_Stoppable)


class LastingSubject(Subject, Generic[_Process]):
    """A subject whose processes take one input after another, until they fail."""

    def __init__(self, name: str, settings: SubjectSettings) -> None:
        super().__init__(name, settings)
        self._idle: list[_Process] = []  # a process is put back here when it answers

    @abstractmethod
    def _spawn(self) -> _Process: ...

    @abstractmethod
    def _send(self, text: str, cleanup: ExitStack) -> Callable[[], Answer]:
        """Give the text to a process from `_take`. The result waits for the answer."""

    def answers(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        return overlapped(self._send, texts, self.settings.jobs)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _take(self, cleanup: ExitStack) -> _Process:
        if self._idle:
            # The callback comes first, or an interrupt could leave nobody to stop it.
            cleanup.callback(self._stop_if_busy, self._idle[-1])
            return self._idle.pop()
        with uninterrupted():
            process = self._spawn()
            cleanup.callback(self._stop_if_busy, process)
        return process

    def _stop_if_busy(self, process: _Process) -> None:
        if process not in self._idle:
            process.stop()


def overlapped(
    start: Callable[[_Work, ExitStack], Callable[[], _Result]],
    work: Iterable[_Work],
    width: int,
) -> Generator[_Result, None, None]:
    """The results in order, with up to `width` jobs running.

    `start` begins a job, puts what ends it on the stack, and gives a function that
    waits for the result. Each stack is kept from before its job starts until it has
    been closed, so an interrupt at any point still ends the job.
    """
    cleanups: deque[ExitStack] = deque()
    waits: deque[Callable[[], _Result]] = deque()

    def oldest() -> _Result:
        result = waits.popleft()()
        cleanups[0].close()
        cleanups.popleft()
        return result

    try:
        for each in work:
            cleanups.append(ExitStack())
            waits.append(start(each, cleanups[-1]))
            if len(waits) == width:
                yield oldest()
        while waits:
            yield oldest()
    finally:
        for cleanup in cleanups:
            cleanup.close()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off the handlers of the signals that end a run, until the block is left.

    A handler that raised between starting a process and noting how to end it would
    leave the process running. A signal mask will not do: the process would inherit it.
    """
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
                stack.enter_context(_deferred(number))
        yield


@contextmanager
def _deferred(number: int) -> Iterator[None]:
    handler = signal.getsignal(number)
    if not callable(handler):
        yield
        return
    owner, arrived = os.getpid(), False

    def note(number: int, frame: FrameType | None) -> None:
        nonlocal arrived
        if os.getpid() == owner:
            arrived = True
        else:  # a forked worker never leaves the block
            handler(number, frame)

    signal.signal(number, note)
    try:
        yield
    finally:
        signal.signal(number, handler)
        if arrived:
            signal.raise_signal(number)


def kill_group(leader: int) -> None:
    """A subject leads a process group, so that what it starts ends with it."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def timed_out(timeout: float) -> Answer:
    return Answer("timed-out", f"no answer in {timeout:g} s")


def ending(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    names = {-number.value: number.name for number in signal.Signals}
    return f"killed by {names.get(status, f'signal {-status}')}"
