"""`abnfc fuzz` for a test suite."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from types import ModuleType
from typing import Any, cast

from abnfc.protocols import Module
from abnfc.testgen.fuzz import campaign
from abnfc.testgen.fuzz.function_subjects import Function, Target
from abnfc.testgen.fuzz.fuzz_model import FuzzError, Oracle
from abnfc.testgen.fuzz.fuzz_report import Finding, Report
from abnfc.testgen.fuzz.subject_pool import check_limits
from abnfc.testgen.semantics import Given, SemanticsError, specify
from abnfc.testgen.semantics.specification import missing_parts

__all__ = ["Finding", "FuzzError", "Report", "SemanticsError", "fuzz"]


def fuzz(
    module: Module | ModuleType,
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
    semantics: Given = None,
    only: str | Iterable[str] = (),
    **options: Any,
) -> Report:
    """Hold `subject` against a rule of a module, vendored or from `abnfc.load`.

        report = fuzz(uri, "URI", my_parser)
        assert report.ok, str(report)

    The subject rejects by returning False or raising one of `rejects`. Any other
    exception is a crash, and any other result is acceptance. It runs in a forked
    process, and gets `bytes` with `octets`. `semantics` is a file, a bundled name or
    several of them, and `only` the kinds of finding to report. Further options, such
    as `avoid` and `overrides`, are those of the module's `Generator`.

    Raises `FuzzError` if the run cannot be made, or if it finds nothing new while the
    subject accepted nothing or decided under half. Raises `SemanticsError` for a
    faulty semantics file.
    """
    check_limits(timeout, jobs)
    types = rejects if isinstance(rejects, tuple) else (rejects,)
    if not all(isinstance(t, type) and issubclass(t, BaseException) for t in types):
        raise TypeError("rejects must be an exception class or a tuple of them")
    if not callable(subject):
        raise TypeError("the subject must be callable")
    module = cast(Module, module)
    if missing := missing_parts(module, ["explain", "parse", "generate"], "fuzzing"):
        raise FuzzError(missing)
    oracle = Oracle(specify(module, semantics), rule, octets)
    oracle.verdict("")  # a wrong rule fails here
    if overrides := options.get("overrides"):  # several generators will read them
        options["overrides"] = {
            name: list(values) if isinstance(values, Iterator) else values
            for name, values in overrides.items()
        }
    kinds = (only,) if isinstance(only, str) else tuple(only)
    settings = campaign.Settings(count, seed, corpus, known, options, kinds)
    function = Function(lambda: Target(subject, types), oracle, timeout, jobs)
    with closing(function):
        report = campaign.run(oracle, function, settings)
    if report.inconclusive:
        raise FuzzError(f"{report.inconclusive}\n{report}")
    return report
