"""Subjects that are Python functions.

They run in forked processes: only so can one that hangs in native code be stopped,
and one that ends its process be survived. Forking also lets a closure be a subject.
"""

import builtins
import multiprocessing
import os
import pkgutil
import signal
import sys
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from abnfc.tools.fuzz.model import Answer, FuzzError, one_line
from abnfc.tools.fuzz.processes import ending, kill_group, overlapped, timed_out

_IMPORT_TIME = 60.0


class Target(NamedTuple):
    function: Callable[[Any], object]
    rejections: tuple[type[BaseException], ...]


def imported(name: str, rejections: Sequence[str]) -> Target:
    """Finds names as `python -m` would: in the current directory first."""
    sys.path.insert(0, os.getcwd())
    function = _resolved(name)
    if not callable(function):
        raise FuzzError(f"{name} is not callable; give MODULE:CALLABLE")
    types = [getattr(builtins, each, None) or _resolved(each) for each in rejections]
    for each, found in zip(rejections, types, strict=True):
        if not (isinstance(found, type) and issubclass(found, BaseException)):
            raise FuzzError(f"{each} is not an exception class")
    return Target(function, tuple(types))


def _resolved(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except BaseException as error:
        raise FuzzError(f"cannot import {name}: {_worded(error)}") from None


def _worded(error: BaseException) -> str:
    said = ""
    with suppress(Exception):
        said = str(error).partition("\n")[0]
    return one_line(f"{type(error).__name__}: {said}".removesuffix(": "))


def _judge(target: Target, value: str | bytes) -> Answer:
    try:
        result = target.function(value)
    except BaseException as error:
        detail, cause = _worded(error), type(error).__name__
        frames = list(traceback.walk_tb(error.__traceback__))[1:]
        # Where the stack runs out is a matter of chance.
        if frames and not isinstance(error, (RecursionError, MemoryError)):
            frame, line = frames[-1]
            place = f"{os.path.basename(frame.f_code.co_filename)}:{line}"
            detail, cause = f"{detail} ({one_line(place)})", f"{cause} {place}"
        rejected = isinstance(error, target.rejections)
        return Answer("rejected" if rejected else "crashed", detail, cause)
    if result is False:
        return Answer("rejected", "returned False")
    return Answer("accepted", "returned None" if result is None else "")


def _serve(
    load: Callable[[], Target], pipe: Connection, other: Connection, timeout: float
) -> None:
    other.close()
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", errors="replace")
    try:
        target = load()
    except FuzzError as error:
        pipe.send(str(error))
        return
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    pipe.send(None)
    while True:
        value = pipe.recv()
        # The alarm ends a hanging subject even if the fuzzer itself has been killed.
        signal.setitimer(signal.ITIMER_REAL, timeout)
        answer = _judge(target, value)
        signal.setitimer(signal.ITIMER_REAL, 0)
        pipe.send(answer)


class _Worker:
    def __init__(self, load: Callable[[], Target], timeout: float) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(load, theirs, self.pipe, timeout)
        )
        self.process.start()
        theirs.close()

    def receive(self, patience: float) -> Any:
        """Its next message; failing that its exit status, or TimeoutError."""
        if not self.pipe.poll(patience):
            raise TimeoutError
        try:
            return self.pipe.recv()
        except (EOFError, ConnectionError):
            return self.stop()

    def stop(self) -> int:
        if not self.pipe.closed:
            assert self.process.pid
            kill_group(self.process.pid)
            self.process.kill()  # in case it has no group yet
            self.process.join()
            self.pipe.close()
        return self.process.exitcode or 0


class Function:
    """A subject whose workers last from call to call, until `close`."""

    def __init__(
        self,
        load: Callable[[], Target],
        native: Callable[[str], str | bytes],
        timeout: float,
        jobs: int,
    ) -> None:
        self._load, self._native = load, native
        self._timeout, self._jobs = timeout, jobs
        self._idle: list[_Worker] = []

    def __call__(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        return overlapped(map(self._job, texts), self._jobs)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    @contextmanager
    def _job(self, text: str) -> Iterator[Callable[[], Answer]]:
        fresh = not self._idle
        worker = _Worker(self._load, self._timeout) if fresh else self._idle.pop()

        def wait() -> Answer:
            try:
                # The margin is for a subject that has taken the alarm for itself.
                message = worker.receive(self._timeout + 1)
            except TimeoutError:
                message = -signal.SIGALRM
            if isinstance(message, Answer):
                self._idle.append(worker)
                return message
            if message == -signal.SIGALRM:
                return timed_out(self._timeout)
            return Answer("crashed", ending(message), ending(message))

        try:
            if fresh:
                self._await_import(worker)
            with suppress(ConnectionError):  # `wait` finds out how it died
                worker.pipe.send(self._native(text))
            yield wait
        finally:
            if worker not in self._idle:
                worker.stop()

    def _await_import(self, worker: _Worker) -> None:
        patience = max(self._timeout, _IMPORT_TIME)
        try:
            message = worker.receive(patience)
        except TimeoutError:
            raise FuzzError(f"importing the subject took over {patience:g} s") from None
        if isinstance(message, int):
            raise FuzzError(f"importing the subject failed: {ending(message)}")
        if message:
            raise FuzzError(message)
