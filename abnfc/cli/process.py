"""How the command behaves as a process: its streams, its signals and how it fails."""

import errno
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from abnfc._showing import printable
from abnfc.diagnostics import GrammarError


class _Terminated(BaseException):
    """A signal has told the process to end."""


# What Ctrl-C, SIGTERM and SIGHUP raise. Code that catches these must raise them again.
ENDINGS = KeyboardInterrupt, _Terminated


class _ClosedInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: object) -> NoReturn:
        raise OSError(errno.EBADF, "standard input is closed")


def prepare_streams() -> None:
    """Let any text be printed, and stand in for the streams that are closed."""
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_ClosedInput()), "utf-8")
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show a Python warning as one line, without the code that gave it."""

    def show(message: Warning | str, *source: Any, **more: Any) -> None:
        click.echo(f"warning: {_one_line(message)}", err=True)

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


@contextmanager
def unwinding_on(name: str) -> Iterator[None]:
    """On the named signal, run every `finally` block and then die of that signal."""
    number = getattr(signal, name, None)
    if (
        number is None
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(number) != signal.SIG_DFL
    ):
        yield
        return
    owner = os.getpid()

    def unwind(number: int, frame: object) -> None:
        if os.getpid() != owner:  # a forked worker has nothing of its own to clean up
            _die_of(number)
        # `timeout` sends the signal twice, and the second must not stop the cleaning.
        signal.signal(number, signal.SIG_IGN)
        raise _Terminated(number)

    signal.signal(number, unwind)
    try:
        yield
    except _Terminated as terminated:
        _die_of(*terminated.args)
    finally:
        signal.signal(number, signal.SIG_DFL)


def _die_of(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    sys.exit(2)  # process 1 of a container outlives the signal


@contextmanager
def failures_exit_2() -> Iterator[None]:
    """Make every failure exit 2. Python and click would exit 1, which here means "no"."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit:
        raise
    except (Exception, KeyboardInterrupt) as error:
        with suppress(OSError):
            _report(error)
        _drop_unwritable_output()
        sys.exit(2)


def _report(error: BaseException) -> None:
    match error:
        case BrokenPipeError():
            pass  # the reader has all that it wants
        case click.ClickException():
            error.show()
        case GrammarError():
            click.echo(error, err=True)
        case KeyboardInterrupt() | click.Abort():
            click.echo("interrupted", err=True)
        case MemoryError():
            click.echo("error: out of memory", err=True)
        case OSError():
            where = f"{error.filename}: " if error.filename else ""
            click.echo(printable(f"error: {where}{error.strerror or error}"), err=True)
        case _:
            _report_bug(error)


def _report_bug(error: BaseException) -> None:
    what = f"{type(error).__name__}: {_one_line(error)}"
    click.echo(f"internal error: {what}\nthis is a bug in abnfc", err=True)
    if os.environ.get("ABNFC_TRACEBACK"):
        sys.excepthook(type(error), error, error.__traceback__)
    else:
        click.echo("set ABNFC_TRACEBACK=1 to see where it is", err=True)


def _one_line(message: object) -> str:
    return printable(" ".join(str(message).splitlines()))


def _drop_unwritable_output() -> None:
    """Python would otherwise try to flush it at exit, and change the status to 120."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
