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
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from abnfc.testgen.fuzz.field_comparison import returned, returned_dict
from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError, one_line
from abnfc.testgen.fuzz.subject_pool import (
    LastingSubject,
    SubjectSettings,
    ending,
    kill_group,
    timed_out,
)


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
    """The worker's only reply if it could not import the subject."""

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


def _work(
    load: Callable[[], Target],
    settings: SubjectSettings,
    pipe: Connection,
    other_end: Connection,
) -> None:
    """The whole life of a worker, in the forked process."""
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
        signal.setitimer(signal.ITIMER_REAL, settings.timeout)
        answer = _judge(target, settings, request)
        signal.setitimer(signal.ITIMER_REAL, 0)
        reply(answer)


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", errors="replace")


def _judge(target: Target, settings: SubjectSettings, request: WorkerRequest) -> Answer:
    try:
        result = _finished(target.function(request.input))
    except BaseException as error:
        return _raised(error, isinstance(error, target.rejections))
    if result is False:
        return Answer("rejected", "returned False")
    fields = settings.oracle.specification.semantics.fields
    if settings.several and not fields and isinstance(result, dict):
        return returned_dict(result)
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
    # The line at which the stack or the memory runs out varies, so it is left out.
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
    def __init__(self, load: Callable[[], Target], settings: SubjectSettings) -> None:
        self.is_ready = False
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=_work, args=(load, settings, theirs, self._pipe)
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


class Function(LastingSubject[_Worker]):
    """`load` gives the function. It is called in the worker, where an import is safe."""

    def __init__(
        self, name: str, settings: SubjectSettings, load: Callable[[], Target]
    ) -> None:
        super().__init__(name, settings)
        self._load = load

    def _spawn(self) -> _Worker:
        return _Worker(self._load, self.settings)

    def _send(self, text: str, cleanup: ExitStack) -> Callable[[], Answer]:
        oracle = self.settings.oracle
        request = WorkerRequest(oracle.native(text), oracle.fields(text))
        worker = self._take(cleanup)
        if not worker.is_ready:
            self._await_import(worker)
        worker.send(request)
        return lambda: self._await_answer(worker)

    def _await_answer(self, worker: _Worker) -> Answer:
        # The worker's own alarm comes first, unless the subject has changed it.
        match worker.receive(self.settings.timeout + 1):
            case Answer() as answer:
                self._idle.append(worker)
                return answer
            case _Ended(status) if status != -signal.SIGALRM:
                return Answer("crashed", ending(status), ending(status))
        return timed_out(self.settings.timeout)

    def _await_import(self, worker: _Worker) -> None:
        patience = max(self.settings.timeout, _IMPORT_TIME)
        match worker.receive(patience):
            case Ready():
                worker.is_ready = True
                return
            case ImportFailed(why):
                raise FuzzError(why)
            case _Ended(status):
                raise FuzzError(f"importing the subject failed: {ending(status)}")
        raise FuzzError(f"importing the subject took over {patience:g} s")
