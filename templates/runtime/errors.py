"""The third answer, and the limits that lead to it."""

from __future__ import annotations

from typing import Literal

_MAX_STEPS = 100_000_000
_MAX_DEPTH = 1_000_000
_NO_LIMIT = 1 << 62


class Undecided(Exception):
    """The answer depends on something that the grammar leaves open, or is past a limit."""

    def __init__(
        self, *args: object, reason: Literal["unknown", "limit"] = "unknown"
    ) -> None:
        super().__init__(*args)
        self.reason = reason


def _too_deep(max_depth: int) -> Undecided:
    message = f"the text nests deeper than max_depth = {max_depth:,}"
    return Undecided(message, reason="limit")


class _Budget:
    """The steps that one question may take. 0 is no limit."""

    __slots__ = ("limit", "spent")

    def __init__(self, max_steps: int, spent: int = 0) -> None:
        self.limit, self.spent = max_steps or _NO_LIMIT, spent

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise self.exhausted()

    def exhausted(self) -> Undecided:
        return Undecided(
            f"gave up after max_steps = {self.limit:,} steps", reason="limit"
        )
