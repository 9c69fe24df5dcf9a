"""Shortcuts: past the depth limit a rule always does the same, so that is recorded once."""

from __future__ import annotations

from functools import lru_cache
from random import Random
from typing import NoReturn

from .choices import _ChoicePoint, _Specs
from .draw import CannotGenerate, _Draw, _Settings, _Shortcut
from .plan import _Plan
from .styles import _Style

_MAX_SHORTCUT = 64  # characters, and steps


class _Recording(_Draw):
    """A draw that records a `_Shortcut`, and gives up on whatever that cannot hold."""

    def __init__(self, settings: _Settings, start: _ChoicePoint) -> None:
        super().__init__(settings, start)
        self.script: list[str | _Specs | None] = []

    def branch(self, number: int, of: int) -> int:
        self.script.append(None)
        return super().branch(number, of)

    def text(self, text: str, any_case: bool = False) -> None:
        if any_case and self.settings.vary_case:
            raise CannotGenerate
        self.script.append(text)

    def char(self, *specs: str) -> None:
        self.script.append(specs)


def _give_up() -> NoReturn:
    raise CannotGenerate


class _Shortcuts(dict[_ChoicePoint, "_Shortcut | None"]):
    """The shortcut for the entry to each rule, recorded when it is first looked up."""

    def __init__(self, plan: _Plan, vary_case: bool) -> None:
        self.settings = _Settings(
            entries=plan.entries,
            style=_Style(Random(0), 0),
            overrides={rule.produce: _give_up for rule in plan.overridden},
            coverage=None,
            taken_before=set(),
            shortcuts=None,
            depth=0,
            spread=0,
            size=None,
            vary_case=vary_case,
            target_length=_MAX_SHORTCUT,
            max_length=_MAX_SHORTCUT,
            max_steps=_MAX_SHORTCUT,
        )

    def __missing__(self, entry: _ChoicePoint) -> _Shortcut | None:
        draw = _Recording(self.settings, entry)
        try:
            draw.run()
        except CannotGenerate:
            self[entry] = None
        else:
            self[entry] = _Shortcut(draw.script, draw.taken, draw.steps - 1)
        return self[entry]


_shortcuts_for = lru_cache(maxsize=16)(_Shortcuts)
