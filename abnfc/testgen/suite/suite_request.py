"""What a suite is built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from abnfc.grammar.model import Grammar
from abnfc.testgen.semantics import Specification

_STEPS, _STEPS_PER_CHARACTER = 20_000, 200  # an unambiguous rule takes about one each


@dataclass(frozen=True)
class SuiteRequest:
    oracle: Specification
    grammar: Grammar
    rule: str
    seed: int | str = 0
    octets: bool = False
    fields: Sequence[str] = ()  # the rules whose text each valid vector gives
    generating: Mapping[str, Any] = field(default_factory=dict)  # `Generator` options

    def steps_for(self, text: str) -> int:
        """A low limit for a text, since another text costs less than a long search."""
        return _STEPS + _STEPS_PER_CHARACTER * len(text)

    def is_valid(self, text: str) -> bool:
        """May raise `Undecided`."""
        steps = self.steps_for(text)
        if not self.oracle.module.accepts(self.rule, text, max_steps=steps):
            return False
        return not self.oracle.violation(self.rule, text)
