"""What a suite is built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from abnfc.check.model import Grammar
from abnfc.tools.semantics import Semantics, Specification


@dataclass(frozen=True)
class Request:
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
