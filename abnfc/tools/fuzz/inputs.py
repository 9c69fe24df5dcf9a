"""What is sent to the subject."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from abnfc.tools.fuzz.model import FuzzError, Oracle

# So many repeats in a row mean that a rule has few strings left to give.
_REPEATS = 100


@dataclass
class Inputs:
    sources: dict[str, str] = field(default_factory=dict)  # each text, and its origin
    unreadable: list[str] = field(default_factory=list)  # corpus files, not UTF-8
    notes: list[str] = field(default_factory=list)

    def add_corpus(self, corpus: str | os.PathLike[str], octets: bool) -> None:
        """Every file below the folder that is not hidden."""
        if not Path(corpus).is_dir():
            raise FuzzError(f"the corpus {corpus} is not a folder")
        names = [
            path.relative_to(corpus)
            for path in sorted(Path(corpus).rglob("*"))
            if path.is_file()
        ]
        names = [n for n in names if not any(p.startswith(".") for p in n.parts)]
        if not names:
            raise FuzzError(f"the corpus {corpus} has no files")
        for name in names:
            data = Path(corpus, name).read_bytes()
            try:
                text = data.decode("latin-1" if octets else "utf-8")
                self.sources.setdefault(text, f"corpus file {name}")
            except UnicodeDecodeError:
                self.unreadable.append(str(name))

    def add_generated(
        self,
        oracle: Oracle,
        count: int,
        seed: int,
        options: Mapping[str, Any],
        progress: Callable[[range], Iterable[int]],
    ) -> None:
        """Valid strings and near misses by turns; either alone once the other runs out."""
        settings = {**options, "octets": oracle.octets}
        valid = oracle.module.Generator(seed, **{"coverage": True, **settings})
        invalid = oracle.module.Generator(f"near misses {seed}", **settings)
        turns = [
            self._fresh(oracle, valid.generate, "generated"),
            self._fresh(oracle, invalid.near_miss, "near miss"),
        ]
        for _ in progress(range(count)):
            while turns and not next(turns[0], False):
                del turns[0]
            if not turns:
                break
            turns.reverse()
        if count and (left := valid.uncovered(oracle.rule)):
            self.notes.append(
                f"no valid string took {left} of the rule's branches; raise the count"
            )

    def _fresh(
        self, oracle: Oracle, make: Callable[[str], str], source: str
    ) -> Iterator[bool]:
        """Adds a new text at each step."""
        repeats = 0
        while repeats < _REPEATS:
            try:
                text = make(oracle.rule)
            except oracle.module.CannotGenerate as error:
                if str(error) not in self.notes:
                    self.notes.append(str(error))
                return
            repeats += 1
            if text not in self.sources:
                self.sources[text], repeats = source, 0
                yield True
