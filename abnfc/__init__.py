"""Compile ABNF grammars to standalone Python modules.

The names in `__all__`, `abnfc.hypothesis` and `abnfc.testing` are public; other modules
are not.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from abnfc._version import __version__
from abnfc.compile.report import BuildError, BuildReport
from abnfc.diagnostics import Diagnostic, GrammarError
from abnfc.options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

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

_Path = str | os.PathLike[str]


class _Options(TypedDict, total=False):
    start: str | Iterable[str]
    strict: bool
    imports: _Path | Iterable[_Path]
    overrides: _Path | Iterable[_Path]
    allow_undefined: bool
    lists: Literal["sender", "recipient"]
    sections: str | int | Iterable[str | int]


def load(*paths: _Path, **options: Unpack[_Options]) -> ModuleType:
    """Compile grammar files, documents or bundled grammars to a module in memory."""
    from abnfc.check import check_files
    from abnfc.compile import module

    return module.load(check_files(_strings(paths), _settings(options)).narrowed)


def loads(text: str, **options: Unpack[_Options]) -> ModuleType:
    """Compile the text of a grammar to a module in memory."""
    from abnfc.check import check_text
    from abnfc.compile import module

    return module.load(check_text(text, _settings(options)).narrowed)


def build(
    *paths: _Path, output: _Path, check: bool = False, **options: Unpack[_Options]
) -> BuildReport:
    """Write the module to `output` if it passes its round trip, else raise `BuildError`.

    With `check`, write nothing: the report's `up_to_date` is the answer.
    """
    from abnfc.compile.build import build

    return build(_strings(paths), os.fspath(output), _settings(options), check)


def _strings(values: Any) -> tuple[str, ...]:
    if isinstance(values, (str, int, os.PathLike)):
        values = [values]
    return tuple(
        os.fspath(v) if isinstance(v, os.PathLike) else str(v) for v in values or ()
    )


def _settings(options: _Options) -> Options:
    values: dict[str, Any] = dict(options)
    for name in values.keys() & {"start", "imports", "overrides", "sections"}:
        values[name] = _strings(values[name])
    return Options(**values)
