"""Generate texts that keep to the values and pass the checks, and their near misses."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any, Protocol

from abnfc import protocols, styles
from abnfc.engine import has_constraints
from abnfc.protocols import Module, Node
from abnfc.testgen.mutation_ties import edited, ties_of
from abnfc.testgen.mutations import RandomMutations, any_of, nodes_by_rule
from abnfc.testgen.semantics.semantics_entries import Semantics, Values
from abnfc.testgen.semantics.violations import Violation, nodes_of, violations

_STARTS = 40  # texts that are begun before giving up
_MENDINGS = 50  # for each of them, how often its failing parts are drawn again
_HASTY = 8  # how many texts are tried first with a low limit on the steps for a tree
_FEW_STEPS, _STEPS_PER_CHARACTER = 500_000, 200
_LONG = 100  # in a longer text, a failing part is mended on its own

_BASES = 50  # valid texts that are tried for one near miss
_MUTATIONS = 24  # that are tried on each of them
_FAR = 128  # how far from a number the nearest forbidden value is looked for
_NUMBER = re.compile("[0-9]{1,30}")


class _Checker(Protocol):
    """What is needed of a `Specification`."""

    module: Module
    semantics: Semantics

    def require(self, *parts: str) -> None: ...
    def tree(self, rule: str, text: str, **limits: Any) -> Node[str]: ...
    def violation(self, rule: str, text: str) -> Violation | None: ...
    def value(self, values: Values, value: object) -> str: ...


class CheckedGenerator:
    """The options are those of the module's `Generator`; its `overrides` outrank values."""

    def __init__(
        self,
        specification: _Checker,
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
        self._mutations = RandomMutations(self._random, self._miss_of_node)
        self._barren: set[tuple[object, str]] = set()  # see `_drawn_anew`

    def _generator(self, **changed: Any) -> protocols.Generator:
        options = self._options | changed
        made: protocols.Generator = styles.generator(
            self._module, self._random, **options
        )
        return made

    @cached_property
    def _parts(self) -> protocols.Generator:
        """Without the `size` option, which is meant for a whole text."""
        return self._generator(size=None)

    @cached_property
    def _part_misses(self) -> protocols.Generator:
        return self._generator(size=None, coverage=False)

    @cached_property
    def _free_parts(self) -> protocols.Generator:
        """This generator does not keep to the values."""
        return self._generator(size=None, coverage=False, overrides=None)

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
                text = self._mended(rule, text, failures)
                # A new part may break a constraint, for instance if it is a count itself.
                if has_constraints(self._module) and not self._module.accepts(
                    rule, text
                ):
                    text = self._wholes.generate(rule)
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

    def _mended(self, rule: str, text: str, failures: list[Violation]) -> str:
        edits = []
        for failure in failures:
            node = failure.node
            # The tree may have a rule that is avoided, or that shares its name.
            # A part that was mended alone may no longer keep to its constraints.
            with suppress(
                KeyError, self._module.CannotGenerate, self._module.ParseError
            ):
                new = self._drawn_again(failure)
                if len(text) > max(_LONG, 2 * len(new)):
                    new = self._passing_alone(failure.rule, new)
                edits.append((node.start, node.end, new))
        return edited(text, edits, ties_of(self._module, rule, text))

    def _drawn_again(self, failure: Violation) -> str:
        """A new text for the failing node, in which perhaps only one child is new."""
        node = failure.node
        has_values = failure.rule.lower() in map(str.lower, self._options["overrides"])
        if has_values or not node.children or self._random.random() >= 0.5:
            return self._part(failure.rule)
        child = node.children[int(self._random.random() * len(node.children))]
        before, after = child.start - node.start, child.end - node.start
        return node.text[:before] + self._part(child.rule) + node.text[after:]

    def _passing_alone(self, rule: str, part: str) -> str:
        """Mend a part as far as is possible without the whole text's tree, which is slow."""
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
            if (miss := self.near_miss_of(rule, self.generate(rule))) is not None:
                return miss
        return self._wholes.near_miss(rule)

    def near_miss_of(self, rule: str, text: str) -> str | None:
        """An invalid text that is one mutation away from this valid one, if one is found.

        The module's own near misses start from a text that may fail a check already.
        """
        self._specification.require("parse")
        try:
            tree = self._specification.tree(rule, text)
        except self._module.Undecided:
            return None
        checked = [
            node for check in self._checks for node in nodes_of(tree, check.rule)
        ]
        if checked and self._random.random() < 1 / 3:
            # Undecided mostly means that the text has several trees, and so would the next.
            with suppress(self._module.Undecided):
                for _ in range(_MUTATIONS // 2):
                    miss = self._aimed_at_check(
                        rule, text, any_of(checked, self._random)
                    )
                    if self._can_send(miss) and self._fails_only_a_check(rule, miss):
                        return miss
        groups = [*nodes_by_rule(tree).values()]  # so that rare rules get their share
        self._mutations.borrow_from(nodes[0] for nodes in groups)
        ties = ties_of(self._module, rule, text)
        for _ in range(_MUTATIONS):
            node = any_of(any_of(groups, self._random), self._random)
            if mutation := self._mutations.within(text, node):
                edit = mutation.start, mutation.end, mutation.new
                miss = edited(text, [edit], ties)
                with suppress(self._module.Undecided):
                    if self._can_send(miss) and not self._module.accepts(rule, miss):
                        return miss
        return None

    def _aimed_at_check(self, rule: str, text: str, checked: Node[str]) -> str:
        """A part of the node gets a number out of range, another value, or a repeat."""
        nodes = any_of([*nodes_by_rule(checked).values()], self._random)
        node = any_of(nodes, self._random)
        match any_of(["number", "value", "repeat"], self._random):
            case "number" if numbers := [*_NUMBER.finditer(text, node.start, node.end)]:
                return self._out_of_range(rule, any_of(numbers, self._random))
            case "repeat":  # perhaps with the separator before it
                start = max(node.start - any_of([0, 1], self._random), 0)
                return text[: node.end] + text[start:]
        new = self._drawn_anew(self._free_parts.generate, node)
        return text[: node.start] + new + text[node.end :]

    def _out_of_range(self, rule: str, number: re.Match[str]) -> str:
        """The text with the nearest value that is forbidden, such as 31 September."""
        text, value, width = number.string, int(number[0]), len(number[0])
        sign = any_of([1, 1, -1], self._random)

        def moved(distance: int) -> str:
            new = f"{value + sign * distance:0{width}}"
            return text[: number.start()] + new + text[number.end() :]

        # The far end keeps the number of digits, where there is room for that.
        room = value if sign < 0 else max(10**width - 1 - value, 1)
        if not self._fails_only_a_check(rule, moved(far := min(room, _FAR))):
            return text
        near = bisect_left(
            range(far), True, key=lambda n: self._fails_only_a_check(rule, moved(n))
        )
        return moved(near)

    def _miss_of_node(self, node: Node[str]) -> str:
        return self._drawn_anew(self._part_misses.near_miss, node)

    def _drawn_anew(self, make: Callable[[str], str], node: Node[str]) -> str:
        """What `make` gives for the node's rule. If that ever fails, it is not tried again."""
        if (make, node.rule) not in self._barren:
            try:
                return make(node.rule)
            except (KeyError, self._module.CannotGenerate):
                self._barren.add((make, node.rule))
        return node.text

    def _can_send(self, text: str) -> bool:
        try:
            text.encode("latin-1" if self._octets else "utf-8")
        except UnicodeEncodeError:
            return False
        return len(text) <= (self._options.get("max_output_len") or len(text))

    def _fails_only_a_check(self, rule: str, text: str) -> bool:
        accepted = self._module.accepts(rule, text)
        return accepted and bool(self._specification.violation(rule, text))

    def uncovered(self, rule: str) -> int:
        return self._wholes.uncovered(rule)
