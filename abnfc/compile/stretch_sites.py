"""Find where a match of a rule has to be remembered for a constraint, and for how long.

IMAP calls `number` all over, but only the call in `literal` is ever used as a count. So a
call is remembered only where its rule is *live*: where a constraint may need the match
before the next match of that rule replaces it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from abnfc.grammar.analysis import call_graph, callees_first, constraints, recalled
from abnfc.grammar.model import (
    Alternation,
    Call,
    Concatenation,
    Constraint,
    Counted,
    Expr,
    Grammar,
    Ignoring,
    Repetition,
    Same,
    UpTo,
    walk,
)

Keys = frozenset[str]


# These two wrap one expression. They are concatenations so that analyses need no new case.
@dataclass(frozen=True)
class Remembered(Concatenation):
    """Its text becomes the latest text of the rule `key`."""

    key: str


@dataclass(frozen=True)
class LastUse(Concatenation):
    """A count or a `same`, after which nothing needs the text that it refers to."""


class StretchSites(NamedTuple):
    bodies: Mapping[str, Expr]  # of all rules, with `Remembered` and `LastUse` put in
    constrained: set[str]  # the rules that reach a constraint or a `Remembered`
    lacking: Mapping[str, list[str]]  # each N that a rule needs but cannot reach


def stretch_sites(grammar: Grammar) -> StretchSites:
    if not constraints(grammar):
        return StretchSites({k: r.body for k, r in grammar.rules.items()}, set(), {})
    liveness, callers = _Liveness(grammar), _callers(grammar)
    bodies = liveness.marked_bodies()
    constrained = _reaching(
        callers,
        (
            key
            for key, body in bodies.items()
            if any(isinstance(expr, Constraint | Remembered) for expr in walk(body))
        ),
    )
    lacking: dict[str, list[str]] = {}
    for wanted in sorted(liveness.keys):
        users = [key for key, body in bodies.items() if wanted in recalled(body)]
        for key in _reaching(callers, users) - _reaching(callers, callers[wanted]):
            lacking.setdefault(key, []).append(wanted)
    return StretchSites(bodies, constrained, lacking)


def _callers(grammar: Grammar) -> dict[str, list[str]]:
    callers: dict[str, list[str]] = {key: [] for key in grammar.rules}
    for key, callees in call_graph(grammar).items():
        for callee in callees:
            callers[callee].append(key)
    return callers


def _reaching(callers: Mapping[str, list[str]], keys: Iterable[str]) -> set[str]:
    """These rules, and all that call them directly or not."""
    found = set(todo := list(keys))
    for key in todo:
        todo += (new := set(callers[key]) - found)
        found |= new
    return found


class _Effect(NamedTuple):
    """What an expression does to the rules that are live after it."""

    needs: Keys  # live before it in any case
    passes: Keys  # still live before it, as it may not match them

    def before(self, live: Keys) -> Keys:
        return self.needs | live & self.passes


class _Liveness:
    def __init__(self, grammar: Grammar) -> None:
        self.rules, self.order = grammar.rules, callees_first(call_graph(grammar))
        self.keys = frozenset(k for r in self.rules.values() for k in recalled(r.body))
        self.effects = dict.fromkeys(self.rules, _Effect(Keys(), Keys()))
        self.live_after = dict.fromkeys(self.rules, Keys())
        settled = None
        while settled != self.effects:
            settled = dict(self.effects)
            for key in self.order:
                needs, passes = self._effect(self.rules[key].body)
                self.effects[key] = _Effect(needs, passes - {key})

    def _effect(self, expr: Expr) -> _Effect:
        needs, passes = Keys(), self.keys
        match expr:
            case Call(key):
                return self.effects[key]
            case Same(key):
                needs = Keys([key])
            case Concatenation(items):
                for effect in map(self._effect, reversed(items)):
                    needs, passes = effect.before(needs), effect.passes & passes
            case Alternation(branches):
                passes = Keys()
                for effect in map(self._effect, branches):
                    needs, passes = effect.needs | needs, effect.passes | passes
            case Repetition(body, low):
                needs, passes = self._effect(body)
                passes = passes if low else self.keys
            case Counted(key, body=body):
                needs, passes = self._effect(body)
                needs |= {key}
            case UpTo(body, delimiter):
                needs, passes = self._effect(body)
                needs |= set(recalled(delimiter))
            case Ignoring(body):
                return self._effect(body)
        return _Effect(needs, passes)

    def marked_bodies(self) -> dict[str, Expr]:
        while True:
            settled = dict(self.live_after)
            bodies = {key: self._marked_body(key) for key in reversed(self.order)}
            if settled == self.live_after:
                return bodies

    def _marked_body(self, key: str) -> Expr:
        body = self._marked(self.rules[key].body, self.live_after[key])
        if isinstance(body, Ignoring) and key in self.keys:
            # Remembered from within, so that its text is without what it ignores.
            return replace(body, body=Remembered((body.body,), key))
        return body

    def _marked(self, expr: Expr, live: Keys) -> Expr:
        """`live` is what is live after `expr`. Adds to `live_after` for each call."""
        match expr:
            case Call(key):
                self.live_after[key] |= live - {key}
                if key in live and not isinstance(self.rules[key].body, Ignoring):
                    return Remembered((expr,), key)
            case Same(key) if key not in live:
                return LastUse((expr,))
            case Concatenation(items):
                marked = []
                for item in reversed(items):
                    marked.append(self._marked(item, live))
                    live = self._effect(item).before(live)
                return Concatenation(tuple(reversed(marked)))
            case Alternation(branches):
                return Alternation(tuple(self._marked(b, live) for b in branches))
            case Repetition(body, _, high):
                again = Keys() if high == 1 else self._effect(body).needs
                return replace(expr, body=self._marked(body, live | again))
            case Counted(key, body=body):
                counted = replace(expr, body=self._marked(body, live))
                is_last = key not in self._effect(body).before(live)
                return LastUse((counted,)) if is_last else counted
            case UpTo(body) | Ignoring(body):
                return replace(expr, body=self._marked(body, live))
        return expr
