"""Check a grammar, emit its module, try it, and only then put it in place."""

from collections.abc import Sequence
from pathlib import Path

from abnfc._files import replacing
from abnfc._progress import Progress, no_progress
from abnfc.compile import emit
from abnfc.compile.build_report import BuildReport
from abnfc.compile.header import header
from abnfc.compile.module_kind import ModuleKind
from abnfc.compile.module_parts import ALL, Parts
from abnfc.compile.roundtrip import round_trip
from abnfc.documents import bundled_grammars
from abnfc.link import Options, check_files
from abnfc.lint.rule_warnings import warnings_of


def build(
    paths: Sequence[str],
    output: str,
    options: Options,
    check: bool = False,
    progress: Progress = no_progress,
    parts: Parts = ALL,
) -> BuildReport:
    checked = check_files(paths, options, with_extended=True)
    grammar = checked.narrowed
    text = emit.source(
        grammar,
        header(checked, paths, options, ModuleKind(parts).flags()),
        parts,
        progress,
    )
    up_to_date = Path(output).is_file() and Path(output).read_bytes() == text.encode()
    trips, untried = 0, dict[str, str]()
    if not check:
        with replacing(output, text, checked.inputs) as draft:
            trips, untried = round_trip(draft, grammar, progress)
    # Users can do nothing about a bundled grammar's warnings.
    warnings = tuple(
        each for each in warnings_of(checked) if not bundled_grammars.find(each.file)
    )
    return BuildReport(
        len(grammar.rules),
        trips,
        untried,
        warnings,
        up_to_date,
        checked.unknowns_sentence,
    )
