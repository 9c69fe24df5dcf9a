"""The engine of a module that abnfc has just compiled, for the tools that explore it.

This is the only file that uses a module's private names. They differ from release to
release, so a vendored module must never be given to it.
"""

from typing import Any, NamedTuple, Protocol

from abnfc.protocols import Module, Node


class State(Protocol):
    """The same situation is the same object."""

    @property
    def ends(self) -> bool:
        """Whether the text could end here."""


class Step(NamedTuple):
    after: State | None  # None if no text goes on like this
    alike: int  # one bit for each class that makes the same step
    work: int


class Engine:
    def __init__(self, module: Module) -> None:
        self._private: dict[str, Any] = vars(module)
        self._grammar = self._private["_GRAMMAR"]
        self._states = self._private["_AUTOMATON"].states

    @property
    def range_starts(self) -> str:
        """The characters at which the class may change."""
        return str(self._grammar.alphabet.starts)

    def class_of(self, char: str) -> int:
        return int(self._grammar.alphabet.class_of(char))

    def start(self, rule: str, *, lenient: bool) -> State:
        """Unknowns stand for any text if `lenient`, and otherwise for none."""
        allowed = self._private["_ALL_UNKNOWNS" if lenient else "_NO_UNKNOWNS"]
        state: State = self._states.start(self._grammar.named(rule), allowed)
        return state

    def step(self, state: State, cls: int) -> Step:
        after, alike, work = self._states.successor(state, cls)
        return Step(after if after.entries else None, alike, work)

    def two_trees(
        self, rule: str, text: str, max_steps: int
    ) -> tuple[Node[str], Node[str]] | None:
        """Of a text that the rule accepts. May raise the module's `Undecided`."""
        start, _, view, _, finder = self._private["_request"](rule, None)
        budget = self._private["_Budget"](max_steps)
        pair = finder.two_derivations(start, text, budget, lenient=False)
        if not pair:
            return None
        tables = [finder.laid_out(start, each, view, budget) for each in pair]
        if start.constrained and tables[0] == tables[1]:
            return None  # they differ only in what their constraints have noted
        node = self._private["Node"]
        first, second = (node(*finder.finished(text, t, view), 0) for t in tables)
        return first, second
