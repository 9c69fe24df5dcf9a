"""A Hypothesis strategy for a rule. Needs the `hypothesis` extra."""

from random import Random
from types import ModuleType
from typing import Any

from hypothesis import strategies

__all__ = ["from_rule"]

# Enough to reach every code point of the widest range. Bytes are drawn more evenly than
# integers, which Hypothesis keeps small.
_FRACTION = strategies.binary(min_size=3, max_size=3)


def from_rule(
    module: ModuleType, rule: str, **options: Any
) -> strategies.SearchStrategy[str]:
    """Strings that the rule accepts. Options are those of the module's `Generator`."""
    # A wrong rule or option should fail here, and not in the middle of a test.
    module.Generator(**options).generate(rule)

    @strategies.composite
    def strings(draw: strategies.DrawFn) -> str:
        text: str = module.Generator(_Choices(draw), **options).generate(rule)
        return text

    return strings()


class _Choices(Random):
    """The generators take smaller numbers as simpler choices, so examples shrink."""

    def __init__(self, draw: strategies.DrawFn) -> None:
        super().__init__(0)
        self._draw = draw

    def random(self) -> float:
        return int.from_bytes(self._draw(_FRACTION), "big") / (1 << 24)
