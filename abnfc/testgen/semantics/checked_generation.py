"""Generate texts that keep to the values and pass the checks, and their near misses."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from abnfc import protocols, styles
from abnfc.testgen.semantics.semantics_entries import Values
from abnfc.testgen.semantics.slips import NearMiss, Slips
from abnfc.testgen.semantics.violations import Violation, violations

if TYPE_CHECKING:
    from abnfc.testgen.semantics.specification import Specification

_STARTS = 40  # texts that are begun before giving up
_MENDINGS = 50  # for each of them, rounds of drawing its failing parts again
_HASTY = 8  # texts in a row whose trees get only these few steps
_FEW_STEPS, _STEPS_PER_CHARACTER = 500_000, 200
_LONG = 100  # in a longer text, a failing part is mended on its own
_BASES = 50  # valid texts that are tried for one near miss


class CheckedGenerator:
    """The options are those of the module's `Generator`; its `overrides` outrank values."""

    def __init__(
        self,
        specification: "Specification",
        seed: int | str | Random | None,
        options: Mapping[str, Any],
    ) -> None:
        self._specification, self._module = specification, specification.module
        self._checks = specification.semantics.checks
        self._random = seed if isinstance(seed, Random) else Random(seed)
        self._octets = bool(options.get("octets"))
        given = options.get("overrides") or {}
        overrides = {
            values.rule: self._override(values)
            for values in specification.semantics.values
            if values.rule.lower() not in map(str.lower, given)
        }
        self._options = {**options, "overrides": overrides | dict(given)}
        self._wholes = self._generator()

    def _generator(self, **changed: Any) -> protocols.Generator:
        return styles.generator(self._module, self._random, **self._options | changed)

    @cached_property
    def _parts(self) -> protocols.Generator:
        """The size is that of a whole text."""
        return self._generator(size=None)

    @cached_property
    def _slips(self) -> Slips:
        return Slips(self._specification, self._random, self._options)

    def _override(self, values: Values) -> Callable[[Random], str] | tuple[str, ...]:
        function = values.function
        if function is None:
            return tuple(self._sendable(values, each) for each in values.strings)

        def draw(random: Random) -> str:
            doing = f"the function for {values.rule}"
            with values.origin.running(doing, self._module.CannotGenerate):
                value = function(*(random, self._part)[: values.arguments])
            return self._sendable(values, self._specification.value(values, value))

        return draw

    def _sendable(self, values: Values, value: str) -> str:
        try:
            value.encode("latin-1" if self._octets else "utf-8")
        except UnicodeEncodeError:
            what = "octets" if self._octets else "Unicode text"
            message = f"the value {value!r} of {values.rule} is not {what}"
            raise values.origin.error(message) from None
        return value

    def _part(self, rule: str) -> str:
        return self._parts.generate(rule)

    def generate(self, rule: str) -> str:
        """A valid text. May raise the module's `CannotGenerate`."""
        # A text whose tree is slow to find would be slow to judge, so prefer another.
        for _ in range(_HASTY):
            with suppress(self._module.Undecided):
                return self._passing(rule, hasty=True)
        try:
            return self._passing(rule, hasty=False)
        except self._module.Undecided as error:
            message = f"cannot generate {rule}: its checks need a tree: {error}"
            raise self._module.CannotGenerate(message) from None

    def _passing(self, rule: str, hasty: bool) -> str:
        for _ in range(_STARTS):
            text = self._wholes.generate(rule)
            for _ in range(_MENDINGS):
                if not (failures := self._failures(rule, text, hasty)):
                    return text
                text = self._mended(text, failures)
        check = failures[0].check
        raise self._module.CannotGenerate(
            f"cannot generate {rule}: nothing passed the check of {check.rule}"
            f" ({check.origin}) in {_STARTS * _MENDINGS:,} tries; give it VALUES"
        )

    def _failures(self, rule: str, text: str, hasty: bool) -> list[Violation]:
        if not self._checks:
            return []
        steps = _FEW_STEPS + _STEPS_PER_CHARACTER * len(text)
        limits: dict[str, Any] = {"max_steps": steps} if hasty else {}
        tree = self._specification.tree(rule, text, **limits)
        return list(violations(self._checks, tree))

    def _mended(self, text: str, failures: list[Violation]) -> str:
        pieces, done = [], 0
        for failure in failures:
            node = failure.node
            # The tree may have a rule that is avoided, or that shares its name.
            with suppress(KeyError, self._module.CannotGenerate):
                new = self._drawn_again(failure)
                if len(text) > max(_LONG, 2 * len(new)):
                    new = self._passing_alone(failure.rule, new)
                pieces += [text[done : node.start], new]
                done = node.end
        return "".join([*pieces, text[done:]])

    def _drawn_again(self, failure: Violation) -> str:
        """The failing node, or only one of its children."""
        node = failure.node
        has_values = failure.rule.lower() in map(str.lower, self._options["overrides"])
        if has_values or not node.children or self._random.random() >= 0.5:
            return self._part(failure.rule)
        child = node.children[int(self._random.random() * len(node.children))]
        before, after = child.start - node.start, child.end - node.start
        return node.text[:before] + self._part(child.rule) + node.text[after:]

    def _passing_alone(self, rule: str, part: str) -> str:
        """As far as it can be mended without the tree of the whole, which is slow."""
        checks = [check for check in self._checks if check.arguments == 1]
        for _ in range(_MENDINGS):
            if not (found := [*violations(checks, self._module.parse(rule, part))]):
                break
            first = found[0].node
            part = part[: first.start] + self._drawn_again(found[0]) + part[first.end :]
        return part

    def near_miss(self, rule: str) -> str:
        """An invalid text, close to a valid one. It may fail only a check."""
        if not self._specification.semantics:
            return self._wholes.near_miss(rule)
        for _ in range(_BASES):
            if miss := self.near_miss_of(rule, self.generate(rule)):
                return miss.text
        return self._wholes.near_miss(rule)

    def near_miss_of(self, rule: str, text: str) -> NearMiss | None:
        """An invalid text that is one slip away from this valid one, if one is found."""
        self._specification.require("parse")
        return self._slips.near_miss(rule, text)

    def uncovered(self, rule: str) -> int:
        return self._wholes.uncovered(rule)
