"""What the user has limited inputs to, so that shrinking keeps to it too."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from abnfc.testgen.fuzz.fault_location import locate
from abnfc.testgen.fuzz.fuzz_model import Oracle
from abnfc.testgen.fuzz.input_structure import simplicity
from abnfc.testgen.semantics import load
from abnfc.testgen.semantics.violations import nodes_of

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
