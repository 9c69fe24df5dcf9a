"""The engine of a module that abnfc has just compiled, for the tools that explore it.

Only this file and styles.py use a module's private names. They differ from release to
release, so a vendored module must never be given to an `Engine`.
"""

from typing import Any, NamedTuple, Protocol, cast

from abnfc.protocols import Module, Node

_MAX_STARTS = 100  # how many of a rule's latest starts a `Reference` has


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
        node = self._private["_node"]
        first, second = (node(*finder.finished(text, t, view)) for t in tables)
        return first, second


class Reference(NamedTuple):
    """The recognizer came to `<N octets of A>` or `<same N>` in some derivation."""

    offset: int
    key: str  # of N
    value: str  # the latest text of N
    starts: tuple[int, ...]  # the offsets at which an N may have begun
    base: int | None


def has_constraints(module: Module) -> bool:
    return hasattr(module, "_ConstrainedCursor")


def references(module: Any, rule: str, text: str) -> list[Reference]:
    """The references to earlier texts, if the rule accepts the text. May raise `Undecided`.

    A tree does not show where a constraint begins, so this watches the recognizer. It may
    be given a vendored module: one without the code for constraints has no references.
    """
    if not has_constraints(module):
        return []
    if not (start := module._GRAMMAR.named(rule)).constrained:
        return []
    limits = module._MAX_STEPS, module._MAX_DEPTH
    cursor = module._cursor(start, module._NO_UNKNOWNS, *limits)
    cursor.may_use_routes = False  # so that every event goes through `_with_events`
    with_events = cursor._with_events
    starts: dict[str, list[int]] = {}
    found: dict[tuple[int, str, str], Reference] = {}

    def note(context: Any, event: Any, offset: int) -> None:
        if event.change is module._begin_remembered:
            starts.setdefault(event.arguments[0], []).append(offset)
        elif event.change in (module._begin_counted, module._begin_same):
            key, base = event.arguments[:2]
            base = base if event.change is module._begin_counted else None
            if (value := context.value(key)) is not None:
                latest = tuple(starts[key][-_MAX_STARTS:])
                found[offset, key, value] = Reference(offset, key, value, latest, base)

    def watched(branches: Any, piece: str, offset: int) -> Any:
        branches = with_events(branches, piece, offset)
        for (context, _), state in branches.items():
            for _, event in cursor.automaton.events(state):
                note(context, event, cursor.offset + offset)
        return branches

    cursor._with_events = watched
    cursor.read(text)
    return list(found.values()) if cursor.is_complete() else []


def text_before(node: Node[Any], stop: int) -> str | bytes:
    """The node's text up to an offset. `node.text` would copy all of a long one."""
    text: str | bytes = cast(Any, node)._source[node.start : stop]
    return text
