"""`abnfc fuzz` for a test suite."""

import os
from collections.abc import Callable
from contextlib import closing
from types import ModuleType
from typing import Any

from abnfc.tools.fuzz import campaign
from abnfc.tools.fuzz.callables import Function, Target
from abnfc.tools.fuzz.model import FuzzError, Oracle
from abnfc.tools.fuzz.processes import check_limits
from abnfc.tools.fuzz.report import Finding, Report

__all__ = ["Finding", "FuzzError", "Report", "fuzz"]


def fuzz(
    module: ModuleType,
    rule: str,
    subject: Callable[[Any], object],
    *,
    count: int = 1000,
    seed: int = 0,
    corpus: str | os.PathLike[str] | None = None,
    known: str | os.PathLike[str] | None = None,
    rejects: type[BaseException] | tuple[type[BaseException], ...] = ValueError,
    octets: bool = False,
    timeout: float = 5.0,
    jobs: int = 1,
    **options: Any,
) -> Report:
    """Hold `subject` against a rule of a module, vendored or from `abnfc.load`.

        report = fuzz(uri, "URI", my_parser)
        assert report.ok, str(report)

    The subject rejects by returning False or raising one of `rejects`. Any other
    exception is a crash, and any other result is acceptance. It runs in a forked
    process, and gets `bytes` with `octets`. Further options, such as `avoid` and
    `overrides`, are those of the module's `Generator`.

    Raises `FuzzError` if the run cannot be made, or compares nothing.
    """
    check_limits(timeout, jobs)
    types = rejects if isinstance(rejects, tuple) else (rejects,)
    if not all(isinstance(t, type) and issubclass(t, BaseException) for t in types):
        raise TypeError("rejects must be an exception class or a tuple of them")
    if not callable(subject):
        raise TypeError("the subject must be callable")
    oracle = Oracle(module, rule, octets)
    oracle.verdict("")  # a wrong rule fails here
    settings = campaign.Settings(count, seed, corpus, known, options)
    function = Function(lambda: Target(subject, types), oracle.native, timeout, jobs)
    with closing(function):
        report = campaign.run(oracle, function, settings)
    if not report.compared:
        raise FuzzError(f"nothing was compared\n{report}")
    return report
