"""The processes of subjects: running several at once, ending them, and naming crashes."""

import os
import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType
from typing import TypeVar

from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError, one_line

_Work = TypeVar("_Work")
_Result = TypeVar("_Result")

MAX_TIMEOUT = 86_400
MAX_JOBS = 128


def check_limits(timeout: float, jobs: int) -> None:
    if os.name != "posix":
        raise FuzzError("fuzzing needs a POSIX system, such as Linux, macOS or WSL")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise FuzzError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:,} s")
    if not 1 <= jobs <= MAX_JOBS:
        raise FuzzError(f"jobs must be from 1 to {MAX_JOBS}")


def overlapped(
    start: Callable[[_Work, ExitStack], Callable[[], _Result]],
    work: Iterable[_Work],
    width: int,
) -> Generator[_Result, None, None]:
    """The results in order, with up to `width` jobs running.

    `start` begins a job, puts what ends it on the stack, and gives a function that
    waits for the result. The stack is held from before that until it has been closed,
    so that an interruption at any point finds it.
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

    One that raised between starting a process and noting how to end it would leave
    the process running. A signal mask will not do: the process would inherit it.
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


_GO_MESSAGE = re.compile(r"^(panic|fatal error): .*", re.MULTILINE)
_GO_TRACE = re.compile(r"^goroutine \d+ .*\[.*\]:$", re.MULTILINE)
_GO_PLACE = re.compile(r"^\t(?!.*/runtime/).*?([^/\s]+\.go:\d+)", re.MULTILINE)
_RUST = re.compile(r"^thread '.*'.* panicked at (.*?([^/\s]+\.rs:\d+).*)\n?(.*)", re.M)


def panic(status: int, stderr: str) -> Answer | None:
    """The crash, if standard error shows a panic of Go or Rust.

    The exit status does not tell. Go's is 2, which otherwise means undecided, and
    `go run` turns that into 1, which means rejected.
    """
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
