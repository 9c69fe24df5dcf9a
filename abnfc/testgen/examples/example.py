"""An example, and what becomes of it."""

from typing import Literal, NamedTuple

from abnfc._showing import printable
from abnfc.protocols import Module

_SHOWN = 60  # characters of an example, in a message


class Example(NamedTuple):
    rule: str
    text: str | bytes
    is_valid: bool
    file: str
    line: int
    why: str = ""


class Outcome(NamedTuple):
    example: Example
    result: Literal["passed", "failed", "undecided"]
    detail: str = ""

    def __str__(self) -> str:
        rule, text, is_valid, file, line, why = self.example
        shown = repr(text[:_SHOWN]) + "..." * (len(text) > _SHOWN)
        claim = f"{shown} should be {'a valid' if is_valid else 'an invalid'} {rule}"
        heading = f"{file}:{line}: {self.result}: {claim}{f' ({why})' * bool(why)}"
        details = [f"  {row}" for row in self.detail.split("\n") if row]
        return "\n".join(map(printable, [heading, *details]))


def outcome(example: Example, oracle: Module, rule: str, **limits: int) -> Outcome:
    """`oracle` may be a `Specification` too, and `rule` is its name for the example's."""
    try:
        if oracle.accepts(rule, example.text, **limits) == example.is_valid:
            return Outcome(example, "passed")
        mismatch = oracle.explain(rule, example.text, **limits)
    except oracle.Undecided as reason:
        return Outcome(example, "undecided", str(reason))
    detail = f"rejected at {mismatch}" if mismatch else "accepted"
    return Outcome(example, "failed", detail)
