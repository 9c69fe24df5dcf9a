"""Check a grammar, emit its module, try it, and only then put it in place."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from abnfc._files import replacing
from abnfc._progress import Progress, no_progress
from abnfc.compile import emit
from abnfc.compile.build_report import BuildReport
from abnfc.compile.header import Header, header
from abnfc.compile.module_kind import FULL, ModuleKind
from abnfc.compile.roundtrip import Trips, imported, round_trip, table_round_trip
from abnfc.compile.shared_runtime import runtime_path, shared_runtime
from abnfc.compile.table_module import table_source
from abnfc.compile.table_plan import requested_plan
from abnfc.diagnostics import Diagnostic, Span, warning
from abnfc.documents import bundled_grammars
from abnfc.link import CheckedGrammar, Options, check_files
from abnfc.lint.rule_warnings import warnings_of

_OTHER_VERSION = (
    "this replaces another version of the runtime;"
    " build the other modules that share it again"
)


class _Emitted(NamedTuple):
    files: dict[str, str]  # their texts by path: the module, then any shared runtime
    rules: int
    round_trip: Callable[[ModuleType, Progress], Trips]
    warnings: list[Diagnostic]
    unknowns: str = ""


def build(
    paths: Sequence[str],
    output: str,
    options: Options,
    check: bool = False,
    progress: Progress = no_progress,
    kind: ModuleKind = FULL,
) -> BuildReport:
    checked = check_files(paths, options, with_extended=True)
    origin = header(checked, paths, options, kind.flags())
    if kind.tables:
        emitted = _tables(checked, origin, output, kind)
    else:
        emitted = _full(checked, origin, output, kind, progress)
    up_to_date = all(_holds(*each) for each in emitted.files.items())
    trips, inputs = Trips(0, {}), checked.inputs
    if not check:
        with ExitStack() as stack:
            drafts = {
                Path(path).name: stack.enter_context(replacing(path, text, inputs))
                for path, text in emitted.files.items()
            }
            trips = emitted.round_trip(imported(drafts), progress)
    # Users can do nothing about a bundled grammar's warnings.
    warnings = [w for w in warnings_of(checked) if not bundled_grammars.find(w.file)]
    return BuildReport(
        rules=emitted.rules,
        round_trips=trips.made,
        untried=trips.untried,
        warnings=(*warnings, *emitted.warnings),
        up_to_date=up_to_date,
        _remarks=tuple(filter(None, (emitted.unknowns, checked.caveats_sentence))),
    )


def _tables(
    checked: CheckedGrammar, origin: Header, output: str, kind: ModuleKind
) -> _Emitted:
    plan = requested_plan(checked, kind, origin.source)
    files = {output: table_source(plan, origin, kind)}
    trial = partial(table_round_trip, plan)
    warnings = [
        warning(Span(origin.source), each, code="no-table") for each in plan.refusals()
    ]
    return _Emitted(files, len(plan.rules), trial, warnings)


def _full(
    checked: CheckedGrammar,
    origin: Header,
    output: str,
    kind: ModuleKind,
    progress: Progress,
) -> _Emitted:
    grammar, warnings = checked.narrowed, []
    shared = None if kind.runtime is None else runtime_path(kind.runtime, output)
    files = {output: emit.source(grammar, origin, kind.parts, progress, shared)}
    if shared:
        text = files[str(shared)] = shared_runtime().source
        if shared.is_file() and shared.stat().st_size and not _holds(str(shared), text):
            warnings.append(
                warning(Span(str(shared)), _OTHER_VERSION, code="other-runtime")
            )
    trial = partial(round_trip, grammar)
    return _Emitted(
        files, len(grammar.rules), trial, warnings, checked.unknowns_sentence
    )


def _holds(path: str, text: str) -> bool:
    return Path(path).is_file() and Path(path).read_bytes() == text.encode()
