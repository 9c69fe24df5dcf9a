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


def load(*paths: AnyPath, **options: Unpack[Keywords]) -> LoadedModule:
    """Compile grammar files, documents or bundled grammars to a module in memory."""
    from abnfc.compile import in_memory
    from abnfc.link import check_files

    checked = check_files(strings(paths), from_keywords(options), with_extended=True)
    return in_memory.load(checked.narrowed)


def loads(text: str, **options: Unpack[Keywords]) -> LoadedModule:
    """Compile the text of a grammar to a module in memory."""
    from abnfc.compile import in_memory
    from abnfc.link import check_text

    return in_memory.load(check_text(text, from_keywords(options)).narrowed)


def build(
    *paths: AnyPath,
    output: AnyPath,
    check: bool = False,
    parts: str | Iterable[str] | None = None,
    **options: Unpack[Keywords],
) -> BuildReport:
    """Write the module to `output` if it passes its round trip, else raise `BuildError`.

    With `check`, write nothing: the report's `up_to_date` is the answer. `parts` are
    some of "match", "explain", "parse" and "generate"; the default is all.
    """
    from abnfc.building import build
    from abnfc.compile.module_parts import chosen

    return build(
        strings(paths),
        os.fspath(output),
        from_keywords(options),
        check,
        parts=chosen(parts),
    )
