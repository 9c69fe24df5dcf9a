"""Compile ABNF grammars to standalone Python modules.

The names in `__all__`, `abnfc.hypothesis`, `abnfc.protocols` and `abnfc.testing` are
public; other modules are not.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from abnfc._version import __version__
from abnfc.compile.build_report import BuildError, BuildReport
from abnfc.diagnostics import Diagnostic, GrammarError
from abnfc.options import AnyPath, Keywords, from_keywords, strings

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from abnfc.protocols import LoadedModule

__all__ = [
    "BuildError",
    "BuildReport",
    "Diagnostic",
    "GrammarError",
    "__version__",
    "build",
    "load",
    "loads",
]


def load(
    *paths: AnyPath,
    tables: bool = False,
    avoid: str | Iterable[str] = (),
    max_nesting: int | None = None,
    **options: Unpack[Keywords],
) -> LoadedModule:
    """Compile grammar files, documents or bundled grammars to a module in memory.

    With `tables` it is a table module, which has only `RULES`, `match_*`, `accepts` and
    `explain`. `avoid` and `max_nesting` narrow its rules so that they get a table.
    """
    from abnfc.compile.in_memory import load_kind
    from abnfc.compile.module_kind import ModuleKind
    from abnfc.link import check_files

    kind = ModuleKind(tables=tables, avoid=strings(avoid), max_nesting=max_nesting)
    checked = check_files(strings(paths), from_keywords(options), with_extended=True)
    return load_kind(checked, kind, ", ".join(strings(paths)))


def loads(
    text: str,
    *,
    tables: bool = False,
    avoid: str | Iterable[str] = (),
    max_nesting: int | None = None,
    **options: Unpack[Keywords],
) -> LoadedModule:
    """As `load`, from the text of a grammar."""
    from abnfc.compile.in_memory import load_kind
    from abnfc.compile.module_kind import ModuleKind
    from abnfc.link import check_text

    kind = ModuleKind(tables=tables, avoid=strings(avoid), max_nesting=max_nesting)
    return load_kind(check_text(text, from_keywords(options)), kind, "<grammar>")


def build(
    *paths: AnyPath,
    output: AnyPath,
    check: bool = False,
    parts: str | Iterable[str] | None = None,
    runtime: AnyPath | None = None,
    tables: bool = False,
    avoid: str | Iterable[str] = (),
    max_nesting: int | None = None,
    **options: Unpack[Keywords],
) -> BuildReport:
    """Write the module to `output` if it passes its round trip, else raise `BuildError`.

    With `check`, write nothing: the report's `up_to_date` is the answer. `parts` are
    some of "match", "explain", "parse" and "generate"; the default is all. `runtime` is
    a file beside `output` for the code that modules share. For the rest, see `load`.
    """
    from abnfc.building import build
    from abnfc.compile.module_kind import ModuleKind
    from abnfc.compile.module_parts import chosen

    shared = None if runtime is None else os.fspath(runtime)
    kind = ModuleKind(chosen(parts), shared, tables, strings(avoid), max_nesting)
    return build(
        strings(paths), os.fspath(output), from_keywords(options), check, kind=kind
    )
