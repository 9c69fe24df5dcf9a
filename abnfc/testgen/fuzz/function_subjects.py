"""Subjects that are Python functions.

They run in forked processes: only so can one that hangs in native code be stopped,
and one that ends its process be survived. Forking also lets a closure be a subject.
"""

import builtins
import inspect
import multiprocessing
import os
import pickle
import pkgutil
import signal
import sys
import traceback
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from abnfc.testgen.fuzz.field_comparison import returned
from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError, Oracle, one_line
from abnfc.testgen.fuzz.subject_pool import (
    ending,
    kill_group,
    overlapped,
    timed_out,
    uninterrupted,
)
from abnfc.testgen.semantics.semantics_entries import Field


@dataclass(frozen=True)
class WorkerRequest:
    """To the worker, which replies with an `Answer`."""

    input: str | bytes
    # Compared in the worker, since what a subject returns may not fit through a pipe.
    fields: Mapping[str, object]


@dataclass(frozen=True)
class Ready:
    """The worker's first reply, once it has the subject."""


@dataclass(frozen=True)
class ImportFailed:
    """Its first and last reply, if it has not."""

    why: str


Reply = Ready | ImportFailed | Answer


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


def serve(
    load: Callable[[], Target],
    fields: Sequence[Field],
    pipe: Connection,
    other_end: Connection,
    timeout: float,
) -> None:
    other_end.close()
    os.setsid()
    _silence()
    # If the subject forks, its child must neither reply nor keep the pipe open.
    os.register_at_fork(after_in_child=pipe.close)

    def reply(message: Reply) -> None:
        if pipe.closed:
            os._exit(0)
        pipe.send(message)

    try:
        target = load()
    except FuzzError as error:
        reply(ImportFailed(str(error)))
        return
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    reply(Ready())
    while True:
        request: WorkerRequest = pipe.recv()
        # The alarm ends a hanging subject even if the fuzzer itself has been killed.
        signal.setitimer(signal.ITIMER_REAL, timeout)
        answer = _judge(target, fields, request)
        signal.setitimer(signal.ITIMER_REAL, 0)
        reply(answer)


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", errors="replace")


def _judge(target: Target, fields: Sequence[Field], request: WorkerRequest) -> Answer:
    try:
        result = _finished(target.function(request.input))
    except BaseException as error:
        return _raised(error, isinstance(error, target.rejections))
    if result is False:
        return Answer("rejected", "returned False")
    return returned(result, fields, request.fields)


def _finished(result: object) -> object:
    """A coroutine or a generator has not looked at the input until it is run."""
    if inspect.isgenerator(result):
        return list(result)
    if not (inspect.isawaitable(result) or inspect.isasyncgen(result)):
        return result
    import asyncio

    async def awaited() -> object:
        if inspect.isasyncgen(result):
            return [item async for item in result]
        return await result

    return asyncio.run(awaited())


def _raised(error: BaseException, is_rejection: bool) -> Answer:
    detail, cause = _worded(error), type(error).__name__
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    # Where the stack runs out is a matter of chance.
    if frames and not isinstance(error, (RecursionError, MemoryError)):
        frame, line = frames[-1]
        place = f"{os.path.basename(frame.f_code.co_filename)}:{line}"
        detail, cause = f"{detail} ({one_line(place)})", f"{cause} {place}"
    return Answer("rejected" if is_rejection else "crashed", detail, cause)


def _worded(error: BaseException) -> str:
    said = ""
    with suppress(Exception):
        said = str(error).partition("\n")[0]
    return one_line(f"{type(error).__name__}: {said}".removesuffix(": "))


_IMPORT_TIME = 60.0


@dataclass(frozen=True)
class _Ended:
    """In place of a reply: the worker has gone."""

    status: int


@dataclass(frozen=True)
class _Silent:
    """In place of a reply: none came in time."""


class _Worker:
    def __init__(
        self, load: Callable[[], Target], oracle: Oracle, timeout: float
    ) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        fields = oracle.specification.semantics.fields
        self._process = multiprocessing.get_context("fork").Process(
            target=serve, args=(load, fields, theirs, self._pipe, timeout)
        )
        self._process.start()
        theirs.close()

    def send(self, request: WorkerRequest) -> None:
        try:
            with suppress(ConnectionError):  # `receive` finds out how it died
                self._pipe.send(request)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise FuzzError(f"a field's value must be picklable: {error}") from None

    def receive(self, patience: float) -> Reply | _Ended | _Silent:
        if not self._pipe.poll(patience):
            return _Silent()
        try:
            reply: Reply = self._pipe.recv()
        except (EOFError, ConnectionError):
            return _Ended(self.stop())
        return reply

    def stop(self) -> int:
        if not self._pipe.closed:
            assert self._process.pid
            kill_group(self._process.pid)
            self._process.kill()  # in case it has no group yet
            self._process.join()
            self._pipe.close()
        return self._process.exitcode or 0


class Function:
    """A subject whose workers last from call to call, until `close`."""

    def __init__(
        self, load: Callable[[], Target], oracle: Oracle, timeout: float, jobs: int
    ) -> None:
        self._load, self._oracle = load, oracle
        self._timeout, self._jobs = timeout, jobs
        self._idle: list[_Worker] = []

    def __call__(self, texts: Sequence[str]) -> Generator[Answer, None, None]:
        return overlapped(self._start, texts, self._jobs)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _start(self, text: str, cleanup: ExitStack) -> Callable[[], Answer]:
        request = WorkerRequest(self._oracle.native(text), self._oracle.fields(text))
        if self._idle:
            # Before it is taken, or an interruption could leave nobody to stop it.
            cleanup.callback(self._stop_if_busy, self._idle[-1])
            worker = self._idle.pop()
        else:
            with uninterrupted():
                worker = _Worker(self._load, self._oracle, self._timeout)
                cleanup.callback(self._stop_if_busy, worker)
            self._await_import(worker)
        worker.send(request)
        return lambda: self._await_answer(worker)

    def _stop_if_busy(self, worker: _Worker) -> None:
        if worker not in self._idle:
            worker.stop()

    def _await_answer(self, worker: _Worker) -> Answer:
        # The margin is for a subject that has taken the alarm for itself.
        match worker.receive(self._timeout + 1):
            case Answer() as answer:
                self._idle.append(worker)
                return answer
            case _Ended(status) if status != -signal.SIGALRM:
                return Answer("crashed", ending(status), ending(status))
        return timed_out(self._timeout)

    def _await_import(self, worker: _Worker) -> None:
        patience = max(self._timeout, _IMPORT_TIME)
        match worker.receive(patience):
            case Ready():
                return
            case ImportFailed(why):
                raise FuzzError(why)
            case _Ended(status):
                raise FuzzError(f"importing the subject failed: {ending(status)}")
        raise FuzzError(f"importing the subject took over {patience:g} s")
