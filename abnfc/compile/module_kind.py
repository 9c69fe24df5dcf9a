"""Which kind of module to make: a full one, one with a shared runtime, or tables."""

import keyword
import sys
from dataclasses import dataclass
from pathlib import Path

from abnfc.compile.module_parts import ALL, Parts
from abnfc.grammar.nesting_limit import MAX_NESTING


class UnfitOptions(ValueError):
    """The options of a build do not go together."""


@dataclass(frozen=True)
class ModuleKind:
    parts: Parts = ALL
    runtime: str | None = None  # the path of the shared runtime
    tables: bool = False
    avoid: tuple[str, ...] = ()
    max_nesting: int | None = None

    def __post_init__(self) -> None:
        if self.tables and self.runtime is not None:
            raise UnfitOptions("a module made with --tables needs no --runtime")
        if self.tables and self.parts != ALL:
            raise UnfitOptions("a module made with --tables has no --parts to choose")
        if not self.tables and (self.avoid or self.max_nesting is not None):
            raise UnfitOptions("--avoid and --max-nesting need --tables")
        if not 0 <= (self.max_nesting or 0) <= MAX_NESTING:
            raise UnfitOptions(f"--max-nesting must be from 0 to {MAX_NESTING}")
        if self.runtime is not None:
            _check_importable(Path(self.runtime))

    def flags(self) -> list[str]:
        """Alike on every machine."""
        words = ["--tables"] * self.tables
        if self.parts != ALL:
            words += ["--parts", ",".join(self.parts)]
        if self.runtime is not None:
            words += ["--runtime", Path(self.runtime).name]
        for glob in self.avoid:
            words += ["--avoid", glob]
        if self.max_nesting is not None:
            words += ["--max-nesting", str(self.max_nesting)]
        return words


def _check_importable(path: Path) -> None:
    name = path.stem
    is_name = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    if path.suffix != ".py" or not is_name or name.startswith("__"):
        raise UnfitOptions(
            "--runtime needs a file that Python can import, such as abnf_runtime.py"
        )
    if name in sys.stdlib_module_names:
        raise UnfitOptions(f"--runtime {path.name} has the name of a standard module")


FULL = ModuleKind()
