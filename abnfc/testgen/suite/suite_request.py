"""What a suite is built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from abnfc.grammar.model import Grammar
from abnfc.testgen.semantics import Semantics, Specification

_STEPS, _STEPS_PER_CHARACTER = 20_000, 200  # an unambiguous rule takes about one each


@dataclass(frozen=True)
class SuiteRequest:
    oracle: Any  # the grammar's module, or its `Specification` if it has semantics
    grammar: Grammar
    rule: str
    seed: int | str = 0
    octets: bool = False
    fields: Sequence[str] = ()  # the rules whose text each valid vector gives
    generating: Mapping[str, Any] = field(default_factory=dict)  # `Generator` options

    @property
    def semantics(self) -> Semantics:
        has_some = isinstance(self.oracle, Specification)
        return self.oracle.semantics if has_some else Semantics()

    def is_valid(self, text: str) -> bool:
        """Raises `Undecided` soon: another text costs less than a long search."""
        steps = _STEPS + _STEPS_PER_CHARACTER * len(text)
        module = getattr(self.oracle, "module", self.oracle)  # without its semantics
        if not module.accepts(self.rule, text, max_steps=steps):
            return False
        return module is self.oracle or bool(self.oracle.accepts(self.rule, text))
