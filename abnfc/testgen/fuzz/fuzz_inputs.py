"""What is sent to the subject."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from abnfc.testgen.fuzz.fault_location import locate
from abnfc.testgen.fuzz.fuzz_model import FuzzError, Oracle
from abnfc.testgen.fuzz.input_structure import simplicity
from abnfc.testgen.fuzz.misses import near_misses
from abnfc.testgen.semantics import load
from abnfc.testgen.semantics.violations import nodes_of

# So many repeats in a row mean that a rule has few strings left to give.
_REPEATS = 100
_FEW = 20  # accepted texts

# Sends what has been added so far, and gives the valid texts that the subject took.
Accepted = Callable[[], Sequence[str]]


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
        accepted: Accepted | None = None,
    ) -> None:
        """Valid strings, then as many near misses; more of one if the other runs out."""
        options = {**options, "octets": oracle.octets}
        generator = oracle.specification.Generator(seed, **{"coverage": True} | options)
        valid = self._fresh(oracle, _calls(generator.generate, oracle), "generated")
        goal = len(self.sources) + count

        def add(fresh: Iterator[str], most: int) -> list[str]:
            numbers = range(min(most, goal - len(self.sources)))
            return [text for _, text in zip(progress(numbers), fresh, strict=False)]

        made = add(valid, (count + 1) // 2)
        taken = accepted() if accepted else made
        if accepted and len(taken) < min(_FEW, len(made) // 10):
            tame = _tamed(oracle, made, Vocabulary(oracle, options))
            made += add(self._fresh(oracle, tame, "generated"), _FEW)
            taken = accepted()
        misses = near_misses(oracle, seed, options, made, taken)
        add(self._fresh(oracle, misses, "near miss"), count)
        add(valid, count)
        if count and (left := generator.uncovered(oracle.rule)):
            self.notes.append(
                f"no valid string took {left} of the rule's branches; raise the count"
            )

    def _fresh(
        self, oracle: Oracle, texts: Iterator[str | None], source: str
    ) -> Iterator[str]:
        """Adds a new text at each step."""
        repeats = 0
        try:
            for text in texts:
                if text is not None and text not in self.sources:
                    self.sources[text], repeats = source, 0
                    yield text
                elif (repeats := repeats + 1) == _REPEATS:
                    return
        except oracle.specification.CannotGenerate as error:
            if str(error) not in self.notes:
                self.notes.append(str(error))


def _calls(make: Callable[[str], str], oracle: Oracle) -> Iterator[str]:
    while True:
        yield make(oracle.rule)


def _tamed(oracle: Oracle, texts: list[str], vocabulary: "Vocabulary") -> Iterator[str]:
    """For a subject that takes next to nothing: 1 is within most ranges of numbers."""
    for text in sorted(texts, key=len)[:_REPEATS]:
        ones = re.sub("[0-9]", "1", text)
        for tame in ones.upper(), ones.lower():
            if (
                vocabulary.allows_recasing(ones, tame)
                and tame.isascii()
                and oracle.verdict(tame)
                and not vocabulary.strays(tame)
            ):
                yield tame


_DRAWS = 200  # from a function, to learn what it gives

# A rule, and a text of it that is none of its values; None for a text beyond repair.
Stray = tuple[str, str] | None


class Vocabulary:
    """The values of the semantics, and the generator's `overrides` and `preserve_case`."""

    def __init__(self, oracle: Oracle, options: Mapping[str, Any]) -> None:
        self._oracle, self._options = oracle, options

    @cached_property
    def _values(self) -> dict[str, frozenset[str]]:
        specification = self._oracle.specification
        overrides = load({"VALUES": self._options.get("overrides") or {}})
        options = {**self._options, "size": None, "octets": self._oracle.octets}
        found = {}
        for values in (specification.semantics | overrides).values:
            if values.strings:
                found[values.rule] = frozenset(values.strings)
            elif not values.composed:
                generate = specification.Generator(0, **options).generate
                with suppress(specification.CannotGenerate):
                    found[values.rule] = frozenset(
                        map(generate, [values.rule] * _DRAWS)
                    )
        return found

    @cached_property
    def plainest(self) -> dict[str, str]:
        """A value for each rule that has some, by its bare name in lower case."""
        return {
            rule.rpartition(".")[2].lower(): min(strings, key=simplicity)
            for rule, strings in self._values.items()
        }

    def allows_recasing(self, text: str, other: str) -> bool:
        """False if they differ only in letter case, and that is to be preserved."""
        recased = text != other and text.lower() == other.lower()
        return not (recased and self._options.get("preserve_case"))

    def strays(self, text: str, one_fault: bool = False) -> set[Stray]:
        """Where it leaves the values. An invalid text may do so at its fault.

        With values, checks or `one_fault`, a second fault is a stray too.
        """
        if not (
            one_fault or self._values or self._oracle.specification.semantics.checks
        ):
            return set()
        fault = locate(self._oracle, text)
        if not (fault.is_single if fault else self._oracle.verdict(text)):
            return {None}
        if not self._values or not (
            tree := self._oracle.tree(fault.mended if fault else text)
        ):
            return set()
        return {
            (rule, node.text)
            for rule, strings in self._values.items()
            for node in nodes_of(tree, rule)
            if node.text not in strings
            and not (fault and fault.lies_in(node.start, node.end))
        }
