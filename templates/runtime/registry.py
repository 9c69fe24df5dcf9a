"""How each rule's two functions become the public match_* and generate_*."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .drawing import _Draw
    from .generator import Generator
    from .matching import _decide
    from .places import _Step

_Match = Callable[[str | bytes], bool]
_Generate = Callable[..., str]
_Calls = Iterator[_Generate]
_Recognizer = Callable[["_Step", int, str], None]
_Producer = Callable[["_Draw"], _Calls | None]

_END = -1  # the place where a rule is complete


class _Rule:
    produce: _Producer
    generate: _Generate

    def __init__(self, name: str, recognize: _Recognizer) -> None:
        self.key, self.name = name.lower(), name.rpartition(".")[2]
        self.recognize = recognize


_BY_KEY: dict[str, _Rule] = {}
_BY_FUNCTION: dict[object, _Rule] = {}


def _publish(public: Any, logic: Any, rule: _Rule) -> None:
    public.__name__ = public.__qualname__ = logic.__name__
    public.__doc__ = logic.__doc__
    _BY_KEY[rule.key] = _BY_FUNCTION[public] = rule


def _recognizer(name: str) -> Callable[[_Recognizer], _Match]:
    def decorate(logic: _Recognizer) -> _Match:
        def match(text: str | bytes) -> bool:
            return _decide(rule, text)

        _publish(match, logic, rule := _Rule(name, logic))
        return match

    return decorate


def _generator(name: str) -> Callable[[_Producer], _Generate]:
    def decorate(logic: _Producer) -> _Generate:
        def generate(seed: int | None = None, **options: Any) -> str:
            return Generator(seed, **options).generate(name)

        _publish(generate, logic, rule := _BY_KEY[name.lower()])
        rule.produce, rule.generate = logic, generate
        return generate

    return decorate


def _rule_named(name: str) -> _Rule:
    if rule := _BY_KEY.get(name.lower()):
        return rule
    borrowed = [rule for rule in _BY_KEY.values() if rule.name.lower() == name.lower()]
    if len(borrowed) != 1:
        raise KeyError(f"no rule is named {name!r}")
    return borrowed[0]
