"""Subjects that are Python functions.

They run in forked processes: only so can one that hangs in native code be stopped,
and one that ends its process be survived. Forking also lets a closure be a subject.
"""

import multiprocessing
import pickle
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzError, Oracle
from abnfc.testgen.fuzz.subject_pool import (
    ending,
    kill_group,
    overlapped,
    timed_out,
    uninterrupted,
)
from abnfc.testgen.fuzz.worker import (
    ImportFailed,
    Ready,
    Reply,
    Target,
    WorkerRequest,
    serve,
)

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
