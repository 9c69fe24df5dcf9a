"""A grammar as the runtime sees it: named rules, each with its functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .alphabet import _Alphabet

_END = -1  # the place where a rule is complete


class _Rule:
    """`recognize` is the rule's _match_* function, and `produce` its _generate_*.

    It is `constrained` if it reaches a constraint, or a text that a constraint needs.
    It `lacks` the rules that its constraints refer to and that it does not reach.
    """

    def __init__(
        self,
        title: str,
        recognize: Callable[..., None],
        produce: Callable[..., Any] | None = None,
        *,
        reaches_unknown: bool = False,
        constrained: bool = False,
        lacks: Sequence[str] = (),
    ) -> None:
        self.key = title.lower()  # "rfc3986.host" for a borrowed rule
        self.name = title.rpartition(".")[2]
        self.recognize, self.produce = recognize, produce
        self.reaches_unknown = reaches_unknown
        self.constrained, self.lacks = constrained, lacks


class _Grammar:
    def __init__(self, alphabet: _Alphabet, rules: Iterable[_Rule]) -> None:
        self.alphabet, self.rules = alphabet, list(rules)
        self.by_key = {rule.key: rule for rule in self.rules}
        self.by_function: dict[object, _Rule] = {
            function: rule
            for rule in self.rules
            for function in (rule.recognize, rule.produce)
            if function
        }

    def all_named(self, name: str) -> list[_Rule]:
        """The rule with this key, and the borrowed ones with this name."""
        key = name.lower()
        found = [rule for rule in self.rules if key in (rule.key, rule.name.lower())]
        if not found:
            raise KeyError(f"no rule is named {name!r}")
        return found

    def named(self, name: str) -> _Rule:
        """The rule with this key, or else the one borrowed rule with this name."""
        if rule := self.by_key.get(name.lower()):
            return rule
        rule, *others = self.all_named(name)
        if others:
            keys = " or ".join(each.key for each in (rule, *others))
            raise KeyError(f"no rule is named {name!r}: say {keys}")
        return rule
