"""The inputs of a run, and the values that the user has limited them to."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import Any

from abnfc._showing import counted
from abnfc.testgen import vectors
from abnfc.testgen.fuzz.fault_location import locate
from abnfc.testgen.fuzz.fuzz_model import FuzzError, Oracle
from abnfc.testgen.fuzz.input_structure import simplicity
from abnfc.testgen.fuzz.misses import near_misses
from abnfc.testgen.semantics import load
from abnfc.testgen.semantics.violations import nodes_of

# So many repeats in a row mean that a rule has few strings left to give.
_REPEATS = 100
_FEW = 20  # fewer valid texts than this are too few to make near misses from
_SEED_STEP = 1_000_003  # between the near misses of one round and the next

# Sends the inputs so far, and gives those of these valid texts that were accepted.
Accepted = Callable[[Sequence[str]], Sequence[str]]


class Inputs:
    """The texts to send, in order. `options` are those of the module's `Generator`."""

    def __init__(self, oracle: Oracle, seed: int, options: Mapping[str, Any]) -> None:
        self.sources: dict[str, str] = {}  # each text, and where it came from
        self.unreadable: list[str] = []  # the sources that are not UTF-8
        self.notes: list[str] = []
        self.vocabulary = Vocabulary(oracle, options)
        self._oracle, self._seed = oracle, seed
        self._options = {**options, "octets": oracle.octets}
        self._generator = oracle.specification.Generator(
            seed, **{"coverage": True} | self._options
        )
        self._valid = self._fresh(map(self._generator.generate, repeat(oracle.rule)))
        self._bases: list[str] = []  # the valid texts that near misses are made from

    def add_corpus(self, corpus: str | os.PathLike[str]) -> None:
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
            self._add_bytes(Path(corpus, name).read_bytes(), f"corpus file {name}")

    def add_vectors(self, path: str | os.PathLike[str]) -> None:
        """The inputs for the run's rule. The oracle judges them, and not the file."""
        name, rule = os.fspath(path), self._oracle.rule
        try:
            every = list(vectors.read(name))
        except vectors.VectorError as error:
            raise FuzzError(str(error)) from None
        ours = [(line, v) for line, v in every if v.rule.lower() == rule.lower()]
        if not ours:
            raise FuzzError(f"{name} has no vectors for {rule}")
        if others := len(every) - len(ours):
            self.notes.append(
                f"{name}: left out {counted(others, 'vector')} for other rules"
            )
        disputed = []
        for line, vector in ours:
            data = vector.input
            data = (
                data.encode(errors="surrogatepass") if isinstance(data, str) else data
            )
            text = self._add_bytes(data, f"vector {name}:{line}")
            if text is not None and self._oracle.verdict(text) is (not vector.valid):
                disputed.append(line)
        if disputed:
            self.notes.append(
                f"{name}:{disputed[0]}: this run's grammar gives the opposite verdict on"
                f" {counted(len(disputed), 'vector')}; was the suite made with other"
                " --semantics or --bytes?"
            )

    def add_generated(
        self,
        count: int,
        progress: Callable[[range], Iterable[int]] = iter,
        accepted: Accepted = lambda texts: texts,
    ) -> None:
        """One round: valid texts, then as many near misses, or more if either runs out."""
        goal = len(self.sources) + count

        def add(fresh: Iterator[str], most: int) -> list[str]:
            numbers = range(min(most, goal - len(self.sources)))
            return [text for _, text in zip(progress(numbers), fresh, strict=False)]

        made = add(self._valid, (count + 1) // 2)
        if len(accepted(made)) < min(_FEW, len(made) // 10):
            made += add(self._fresh(self._tame_texts(made)), _FEW)
        self._bases = made if len(made) >= _FEW else [*self._bases, *made]
        misses = near_misses(
            self._oracle, self._seed, self._options, self._bases, accepted(self._bases)
        )
        self._seed += _SEED_STEP
        add(self._fresh(misses, "near miss"), count)
        add(self._valid, count)

    @property
    def uncovered(self) -> int:
        """How many of the rule's branches no generated text has taken."""
        return self._generator.uncovered(self._oracle.rule)

    def _tame_texts(self, made: list[str]) -> Iterator[str]:
        """Texts for a subject that takes almost none: short, of one case, all digits 1."""
        oracle, vocabulary = self._oracle, self.vocabulary
        shallow = oracle.specification.Generator(0, **self._options | {"depth": 0})
        shortest = [shallow.generate(oracle.rule) for _ in range(_FEW // 4)]
        for text in [*shortest, *sorted(made, key=len)[:_REPEATS]]:
            ones = re.sub("[0-9]", "1", text)
            for tame in ones.upper(), ones.lower():
                if (
                    vocabulary.allows_recasing(ones, tame)
                    and tame.isascii()
                    and oracle.verdict(tame)
                    and not vocabulary.strays(tame)
                ):
                    yield tame

    def _add_bytes(self, data: bytes, source: str) -> str | None:
        try:
            text = data.decode("latin-1" if self._oracle.octets else "utf-8")
        except UnicodeDecodeError:
            self.unreadable.append(source)
            return None
        self.sources.setdefault(text, source)
        return text

    def _fresh(
        self, texts: Iterator[str | None], source: str = "generated"
    ) -> Iterator[str]:
        """Each step adds one text that is new to the run."""
        repeats = 0
        try:
            for text in texts:
                if text is not None and text not in self.sources:
                    self.sources[text], repeats = source, 0
                    yield text
                elif (repeats := repeats + 1) == _REPEATS:
                    return
        except self._oracle.specification.CannotGenerate as error:
            if str(error) not in self.notes:
                self.notes.append(str(error))


_DRAWS = 200  # how often a function that makes values is called, to learn them

# A rule with a text that is not one of its values. None stands for a second fault.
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

    def strays(self, text: str) -> set[Stray]:
        """The parts of the text that are none of their rule's values.

        An invalid text may leave the values at its fault. A second fault counts as a
        stray if there are values or checks.
        """
        if not (self._values or self._oracle.specification.semantics.checks):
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
