"""Running subjects side by side, and making sure that they end."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import TypeVar

from abnfc.tools.fuzz.model import Answer, FuzzError

_T = TypeVar("_T")

# Entering starts the work, calling what it gives waits for the result, leaving ends it.
Job = AbstractContextManager[Callable[[], _T]]

MAX_TIMEOUT = 86_400
MAX_JOBS = 128


def check_limits(timeout: float, jobs: int) -> None:
    if os.name != "posix":
        raise FuzzError("fuzzing needs a POSIX system, such as Linux, macOS or WSL")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise FuzzError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:,} s")
    if not 1 <= jobs <= MAX_JOBS:
        raise FuzzError(f"jobs must be from 1 to {MAX_JOBS}")


def overlapped(jobs: Iterable[Job[_T]], width: int) -> Generator[_T, None, None]:
    """The results in order, with up to `width` jobs running."""
    running: deque[tuple[ExitStack, Callable[[], _T]]] = deque()

    def oldest() -> _T:
        stack, wait = running.popleft()
        with stack:
            return wait()

    try:
        for job in jobs:
            stack = ExitStack()
            running.append((stack, stack.enter_context(job)))
            if len(running) == width:
                yield oldest()
        while running:
            yield oldest()
    finally:
        for stack, _ in running:
            stack.close()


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
