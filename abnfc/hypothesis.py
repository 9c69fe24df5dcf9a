"""A Hypothesis strategy for a rule. Needs the `hypothesis` extra."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any, NoReturn

from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import SearchStrategy

from abnfc.testgen.hypothesis_style import Choices, ShrinkingStyle, SpannedStyle
from abnfc.testgen.semantics import Given, Specification, specify

__all__ = ["from_rule"]


def from_rule(
    module: Any, rule: str, *, semantics: Given = None, **options: Any
) -> SearchStrategy[str]:
    """Strings that the rule accepts, and that pass the checks of the semantics.

    Options are those of the module's `Generator`. An override may be a strategy.
    """
    if overrides := options.get("overrides"):
        options["overrides"] = {name: _source(each) for name, each in overrides.items()}
    oracle = specify(module, semantics)
    # A wrong rule or option should fail here, and not in the middle of a test.
    with suppress(_NeedsHypothesis):
        oracle.Generator(_Trial(0), **options).generate(rule)
    return _Strings(oracle, rule, options)


def _source(values: object) -> object:
    if isinstance(values, SearchStrategy):
        return lambda choices: choices.draw(values)
    return values


class _NeedsHypothesis(BaseException):
    """Not an `Exception`, which would be reported as a fault of the semantics."""


class _Trial(Random):
    def draw(self, strategy: object) -> NoReturn:
        raise _NeedsHypothesis


class _Strings(SearchStrategy[str]):
    def __init__(
        self, oracle: Specification, rule: str, options: Mapping[str, Any]
    ) -> None:
        super().__init__()
        self._oracle, self._rule, self._options = oracle, rule, options

    def __repr__(self) -> str:
        return f"from_rule({self._rule!r})"

    def do_draw(self, data: ConjectureData) -> str:
        choices, options = Choices(data), self._options
        has_odds = options.get("style") == "plain" or options.get("weights")
        style = SpannedStyle if has_odds else ShrinkingStyle
        restyle = partial(style, choices, options.get("size"))
        generator = self._oracle.Generator(choices, _restyle=restyle, **options)
        return generator.generate(self._rule)
