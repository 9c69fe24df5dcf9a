"""A grammar's module and its semantics, answering as one."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from difflib import get_close_matches
from random import Random
from typing import Any

from abnfc.grammar.core_rules import CORE
from abnfc.protocols import Module, Node
from abnfc.testgen.semantics.checked_generation import CheckedGenerator
from abnfc.testgen.semantics.semantics_entries import Semantics, SemanticsError, Values
from abnfc.testgen.semantics.semantics_files import Given, load
from abnfc.testgen.semantics.violations import (
    Violation,
    nodes_of,
    violation_of_every_tree,
    violations,
)

# A public name that tells whether a module was built with each part.
_PARTS = {
    "match": "accepts",
    "explain": "explain",
    "parse": "parse",
    "generate": "Generator",
}
_KEPT_TREES, _MAX_KEPT_LENGTH = 256, 2048


def missing_parts(module: Module, parts: Iterable[str], purpose: str) -> str | None:
    """What to tell the user of a module that was built without some of these parts."""
    missing = [part for part in parts if not hasattr(module, _PARTS[part])]
    if not missing:
        return None
    return (
        f"{purpose} needs parts that the module was built without:"
        f" {', '.join(missing)}; add them to --parts, or leave that flag out"
    )


def specify(
    module: Module, given: Given, other_rules: Callable[[], Collection[str]] = tuple
) -> "Specification":
    """Load semantics and fit them to a module. Raises `SemanticsError`.

    `other_rules` gives the grammar's rules, where the module has only some of them.
    """
    semantics = load(given)
    _refuse_rules_without_nodes(module, semantics)
    absent = {e.rule for e in semantics.entries if not has_rule(module, e.rule)}
    if absent:
        _refuse_unknown_rules(module, semantics, absent, other_rules)
    specification = Specification(module, semantics.without(absent))
    if semantics.checks or semantics.fields:
        specification.require("explain", "parse")
    for values in specification.semantics.values:
        for string in values.strings:
            specification.value(values, string)
    return specification


def has_rule(module: Module, rule: str) -> bool:
    try:
        with suppress(module.Undecided):
            module.accepts(rule, "")
    except KeyError:
        return False
    return True


def _refuse_rules_without_nodes(module: Module, semantics: Semantics) -> None:
    own = {rule.rpartition(".")[2].lower() for rule in module.RULES}
    for entry in *semantics.checks, *semantics.fields:
        if entry.rule.lower() in CORE.keys() - own:
            raise entry.origin.error(
                f"{entry.rule} is a core rule, which has no nodes; name a rule that uses it"
            )


def _refuse_unknown_rules(
    module: Module,
    semantics: Semantics,
    absent: set[str],
    other_rules: Callable[[], Collection[str]],
) -> None:
    """Bundled semantics may be used with part of their grammar, so one known rule will do."""
    fitting = {e.origin.file for e in semantics.entries if e.rule not in absent}
    doubtful = [
        entry
        for entry in semantics.entries
        if entry.rule in absent
        and not (entry.origin.bundled and entry.origin.file in fitting)
    ]
    if not doubtful:
        return
    names = {name.lower(): name for name in (*module.RULES, *other_rules())}
    fitting = {e.origin.file for e in doubtful if e.rule.lower() in names}
    for entry in doubtful:
        origin = entry.origin
        if origin.bundled and origin.file not in fitting:
            raise SemanticsError(f"{origin.file}: the grammar has none of its rules")
        if not origin.bundled and entry.rule.lower() not in names:
            close = get_close_matches(entry.rule.lower(), names, 1)
            hint = f"; did you mean {names[close[0]]}?" if close else ""
            raise origin.error(f"no rule is named {entry.rule}{hint}")


class Specification:
    """It has a module's `accepts`, `explain`, `Generator` and exceptions.

    Checks and fields always see a `str`; of octets, each character stands for one.
    """

    def __init__(self, module: Module, semantics: Semantics) -> None:
        self.module, self.semantics = module, semantics
        self._trees: dict[tuple[str, str], Node[str]] = {}  # the last used comes last

    def __getattr__(self, name: str) -> Any:
        """Semantics change nothing else about the module."""
        return getattr(self.module, name)

    def require(self, *parts: str) -> None:
        if message := missing_parts(self.module, parts, "using semantics"):
            raise SemanticsError(message)

    def accepts(self, rule: str, text: str | bytes, **limits: int) -> bool:
        """Whether the grammar takes it and its tree passes. May raise `Undecided`."""
        if not self.module.accepts(rule, text, **limits):
            return False
        return not self.violation(rule, text, **limits)

    def explain(self, rule: str, text: str | bytes, **limits: int) -> Any:
        """A `Mismatch`, a `Violation`, or None if it is valid. May raise `Undecided`."""
        mismatch = self.module.explain(rule, text, **limits)
        return mismatch or self.violation(rule, text, **limits)

    def violation(
        self, rule: str, text: str | bytes, **limits: Any
    ) -> Violation | None:
        """Why a text that the grammar takes is invalid. May raise `Undecided`."""
        checks = self.semantics.checks
        if not checks:
            return None
        tree = self.tree(rule, text, **limits)
        first = next(violations(checks, tree), None)
        if (
            first
            and not violation_of_every_tree(checks, tree)
            and self.module.is_ambiguous(rule, text, **limits)
        ):
            raise self.module.Undecided(
                f"{first}, but the text has another tree, which might pass"
            )
        return first

    def tree(self, rule: str, text: str | bytes, **limits: Any) -> Node[str]:
        """The module's parse tree. It is cached, since fuzzing asks for the same trees again."""
        key = rule, _characters(text)
        tree = self._trees.pop(key, None) or self.module.parse(*key, **limits)
        if len(text) <= _MAX_KEPT_LENGTH:
            self._trees[key] = tree
        if len(self._trees) > _KEPT_TREES:
            del self._trees[next(iter(self._trees))]
        return tree

    def tolerates(self, rule: str, text: str | bytes) -> bool:
        """Whether a parser is free to take this invalid text. May raise `Undecided`."""
        mended = self.mended(rule, original := _characters(text))
        return mended != original and self.accepts(rule, mended)

    def mended(self, rule: str, text: str) -> str:
        """The text without the faults that the semantics tolerate."""
        for tolerance in self.semantics.tolerances:
            if tolerance.rule.lower() == rule.lower():
                text = tolerance.mended(text)
        return text

    def fields(self, rule: str, text: str | bytes) -> dict[str, object]:
        """What a parser should make of a valid text: by rule, a value or None.

        A field is left out if its reader raises `ValueError`, as `int("")` does.
        """
        if not self.semantics.fields:
            return {}
        tree = self.tree(rule, text)
        found: dict[str, object] = {}
        for field in self.semantics.fields:
            nodes = nodes_of(tree, field.rule)
            with field.origin.running(f"reading {field.rule}"), suppress(ValueError):
                found[field.rule] = field.read(nodes[0].text) if nodes else None
        return found

    def value(self, values: Values, value: object) -> str:
        """Return one of a rule's values. Raises `SemanticsError` if the grammar rejects it."""
        if not isinstance(value, str):
            problem = "is not a string"
        else:
            problem = "does not match the rule"
            try:
                if self.module.accepts(values.rule, value):
                    return value
            except self.module.Undecided:
                return value
        raise values.origin.error(f"the value {value!r} of {values.rule} {problem}")

    def Generator(
        self, seed: int | str | Random | None = 0, **options: Any
    ) -> CheckedGenerator:
        """Like the module's, but its texts keep to the values and pass the checks."""
        self.require("generate")
        return CheckedGenerator(self, seed, options)


def _characters(text: str | bytes) -> str:
    return text if isinstance(text, str) else bytes(text).decode("latin-1")
