"""What a suite is built from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from abnfc.grammar.model import Grammar
from abnfc.protocols import Node
from abnfc.testgen.semantics import Specification

# Low limits on the steps for a text, since another text costs less than a long search.
_STEPS, _STEPS_PER_CHARACTER = 20_000, 200  # an unambiguous rule takes about one each
_TREE_COST = 2  # how many times as many steps a tree may take as a verdict


@dataclass(frozen=True)
class SuiteRequest:
    oracle: Specification
    grammar: Grammar
    rule: str
    seed: int | str = 0
    octets: bool = False
    fields: Sequence[str] = ()  # the rules whose text each valid vector gives
    generating: Mapping[str, Any] = field(default_factory=dict)  # `Generator` options
    # The keys of the rules that are an `<A except B>`. Such a body has been worked out into
    # branches that the author never wrote, so a suite does not go through them all.
    exceptions: Collection[str] = ()

    def tree_steps(self, text: str) -> int:
        return _TREE_COST * _steps(text)

    def is_valid(self, text: str) -> bool:
        """May raise `Undecided`."""
        if not self.oracle.module.accepts(self.rule, text, max_steps=_steps(text)):
            return False
        return not self.oracle.violation(
            self.rule, text, max_steps=self.tree_steps(text)
        )

    def tree(self, text: str) -> Node[str]:
        """Of a text that the grammar accepts. May raise `Undecided`."""
        return self.oracle.tree(self.rule, text, max_steps=self.tree_steps(text))


def _steps(text: str) -> int:
    return _STEPS + _STEPS_PER_CHARACTER * len(text)
