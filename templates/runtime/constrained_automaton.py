"""The automaton for constraints. A step that could follow an event is kept out of the
rows, so that the cursor stops there.
"""

from __future__ import annotations

from typing import Any

from .automaton import _Automaton, _SlowStep
from .cache import _Cache
from .events import _Events, _events_in
from .literals import _first_classes
from .rules import _Grammar
from .states import _Row, _State, _States

_MAX_LOOKAHEAD = 64  # states that are tried to see what can follow an event
_MAX_ROUTES = 32  # series of events that are tried between two characters

# A series of events, and the state after those events and one character.
_EventRoute = tuple[_Events, _State]


class _ConstrainedStates(_States):
    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        super().__init__(grammar, cache)
        self.alphabet = grammar.alphabet
        self._lookaheads: dict[_State, int] = cache.table()

    def successor(self, state: _State, cls: int) -> tuple[_State, int, int]:
        after, alike, work = super().successor(state, cls)
        if cls >= self.alphabet.size:
            return after, 0, work
        return after, alike & ~self.after_events(state), work

    def after_events(self, state: _State) -> int:
        """The classes that may come after one or more events, whatever the context.

        The class `alphabet.size` is the end of the text. Leaving a measured stretch does
        not count, since the context has a cursor stop wherever that is possible.
        """
        if (classes := self._lookaheads.get(state)) is not None:
            return classes
        return self.cache.keep(self._lookaheads, state, self._look_ahead(state))

    def _look_ahead(self, start: _State) -> int:
        classes, todo = 0, [(start, False)]
        for state, has_entered in todo:
            if state.returns_to_spilled or len(todo) > _MAX_LOOKAHEAD:
                return -1
            for cls, event in _events_in(_first_classes(state), self.alphabet):
                if has_entered or event.measured >= 0:
                    after, _, _ = super().successor(state, cls)
                    classes |= _first_classes(after) | after.ends << self.alphabet.size
                    todo.append((after, has_entered or event.measured > 0))
        return classes

    def union(self, a: _State, b: _State) -> _State:
        entries = dict(a.entries)
        self._add(entries, b.entries)
        return self._state(entries)


class _SpilledPart:
    """The outer part of a deep state, and what was spilled before it."""

    __slots__ = ("below", "depth", "state")

    def __init__(self, state: _State, below: _SpilledPart | None) -> None:
        self.state, self.below = state, below
        self.depth: int = state.depth + (below.depth if below else 0)


class _ConstrainedAutomaton(_Automaton):
    states: _ConstrainedStates
    states_class = _ConstrainedStates

    def __init__(self, grammar: _Grammar, *, cursor: Any, trees: Any = None) -> None:
        super().__init__(grammar)
        self.constrained_cursor, self.constrained_trees = cursor, trees
        self._steps: dict[tuple[_State, int], _State | _SlowStep] = self.cache.table()
        self.gap_steps: dict[object, dict[Any, _State]] = self.cache.table()
        self._routes: dict[tuple[_State, int], list[_EventRoute] | None] = (
            self.cache.table()
        )
        self._parts: dict[object, _SpilledPart] = self.cache.table()
        self._events: dict[_State, list[tuple[int, Any]]] = self.cache.table()

    def step(self, state: _State, cls: int) -> _State | _SlowStep:
        return self._steps.get((state, cls)) or self.cache.keep(
            self._steps, (state, cls), super().step(state, cls)
        )

    def learn_plain(self, row: _Row, cls: int) -> bool:
        """Put a step in its row. False if it is slow, or if an event could come first."""
        if self.states.after_events(row[-1]) >> cls & 1:
            return False
        super().step(row[-1], cls)
        return row[cls] is not self.states.unlearned.row

    def events(self, state: _State) -> list[tuple[int, Any]]:
        """The events that a state can take, each with its class."""
        if (events := self._events.get(state)) is not None:
            return events
        events = list(_events_in(_first_classes(state), self.grammar.alphabet))
        return self.cache.keep(self._events, state, events, len(events))

    def routes(self, state: _State, cls: int) -> list[_EventRoute] | None:
        """All the routes over a character, or to the end of the text if `cls` is the size
        of the alphabet. None if there are many, or if one has a slow step.
        """
        try:
            return self._routes[state, cls]
        except KeyError:
            routes = self._find_routes(state, cls)
            return self.cache.keep(
                self._routes, (state, cls), routes, len(routes or ())
            )

    def _find_routes(self, start: _State, cls: int) -> list[_EventRoute] | None:
        routes: list[_EventRoute] = []
        todo: list[_EventRoute] = [((), start)]
        for events, state in todo:
            if state.returns_to_spilled or len(todo) > _MAX_ROUTES:
                return None
            for event_class, event in self.events(state):
                if not isinstance(after := self.step(state, event_class), _State):
                    return None
                todo.append(((*events, event), after))
            if cls == self.grammar.alphabet.size:
                routes += [(events, state)] * state.ends
            elif not isinstance(after := self.step(state, cls), _State):
                return None
            elif after.entries:
                routes.append((events, after))
        return routes

    def spilled(self, state: _State, below: _SpilledPart | None) -> _SpilledPart:
        """Each part is made once, so that derivations with equal parts can merge."""
        return self._parts.get((state, below)) or self.cache.keep(
            self._parts, (state, below), _SpilledPart(state, below)
        )
