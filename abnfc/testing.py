"""`abnfc fuzz` for a test suite."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from types import ModuleType
from typing import Any, cast

from abnfc.protocols import Module
from abnfc.testgen.fuzz.campaign import Campaign, Settings
from abnfc.testgen.fuzz.function_subjects import Function, Target
from abnfc.testgen.fuzz.fuzz_model import FuzzError, Oracle
from abnfc.testgen.fuzz.fuzz_report import Finding, Report
from abnfc.testgen.fuzz.subject_pool import SubjectSettings
from abnfc.testgen.semantics import Given, SemanticsError, specify
from abnfc.testgen.semantics.specification import missing_parts

__all__ = ["Finding", "FuzzError", "Report", "SemanticsError", "fuzz"]


def fuzz(
    module: Module | ModuleType,
    rule: str,
    subject: Callable[[Any], object] | Sequence[Callable[[Any], object]],
    *,
    count: int | None = None,
    time: float | None = None,
    seed: int = 0,
    corpus: str | os.PathLike[str] | None = None,
    vectors: str | os.PathLike[str] | None = None,
    known: str | os.PathLike[str] | None = None,
    rejects: type[BaseException] | tuple[type[BaseException], ...] = ValueError,
    octets: bool = False,
    timeout: float = 5.0,
    jobs: int = 1,
    semantics: Given = None,
    only: str | Iterable[str] = (),
    **options: Any,
) -> Report:
    """Compare `subject` with a rule of a module, vendored or from `abnfc.load`.

        report = fuzz(uri, "URI", my_parser)
        assert report.ok, str(report)

    The subject rejects by returning False or raising one of `rejects`. Any other
    exception is a crash, and any other result is acceptance. It runs in a forked
    process, and gets `bytes` with `octets`. `semantics` is a file, a bundled name or
    several of them, and `only` the kinds of finding to report. Further options, such
    as `avoid` and `overrides`, are those of the module's `Generator`.

    `subject` may be a list of functions, which are then compared with each other too.
    The run ends after `count` inputs or `time` seconds; with neither, after 1,000 inputs.

    Raises `FuzzError` if the run cannot be made, or if it finds nothing new while the
    subject accepted nothing or decided under half. Raises `SemanticsError` for a
    faulty semantics file.
    """
    types = rejects if isinstance(rejects, tuple) else (rejects,)
    if not all(isinstance(t, type) and issubclass(t, BaseException) for t in types):
        raise TypeError("rejects must be an exception class or a tuple of them")
    functions: list[Any] = (
        list(subject) if isinstance(subject, list | tuple) else [subject]
    )
    if not functions or not all(map(callable, functions)):
        raise TypeError("the subject must be callable, or a list of callables")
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
    suites = () if vectors is None else (vectors,)
    settings = Settings(count, time, seed, corpus, suites, known, options, kinds)
    each = SubjectSettings(oracle, timeout, jobs, several=len(functions) > 1)
    with ExitStack() as stack:
        subjects = [
            stack.enter_context(
                closing(Function(_name(f), each, partial(Target, f, types)))
            )
            for f in functions
        ]
        campaign = Campaign(oracle, subjects, settings)
        campaign.run()
    report = campaign.report()
    if report.inconclusive:
        raise FuzzError(f"{report.inconclusive}\n{report}")
    return report


def _name(function: object) -> str:
    """As `--python` would give it."""
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', '')}:{getattr(named, '__qualname__', '')}"
