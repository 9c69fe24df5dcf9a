"""Items: points within a rule, and the moves that its _match_* function allows there."""

from __future__ import annotations

from collections.abc import Callable
from operator import le
from typing import NamedTuple

from .cache import _Cache
from .rules import _END, _Grammar, _Rule

# A tree shows the empty rounds that a minimum asks for, unless there are more than this.
_MAX_EMPTY_ROUNDS = 1000


class _InText(NamedTuple):
    """A place within a string."""

    text: str
    any_case: bool
    at: int
    then: int


class _Unknown(NamedTuple):
    """Prose, an undefined rule or a terminal that is no character, in the named rule."""

    rule: str
    what: str


class _InUnknown(NamedTuple):
    """A place within an unknown, which may be any text."""

    unknown: _Unknown
    then: int


_Place = int | _InText | _InUnknown  # an int is a `case` of the rule's function


class _Counter(NamedTuple):
    """A counted repetition with a round in progress."""

    head: _Place
    low: int
    high: int | None
    done: int  # earlier rounds; without a maximum, counting stops at `low`


class _Item(NamedTuple):
    """A place in a rule, with the counted repetitions that are open there."""

    rule: _Rule
    place: _Place = 0
    counters: tuple[_Counter, ...] = ()
    idle: int = 0  # how many innermost counters have read nothing in this round

    def after_reading(self) -> _Item:
        return _Item(self.rule, self.place, self.counters) if self.idle else self

    def shape_and_costs(self) -> tuple[object, tuple[int, ...]]:
        """Of two items with one shape, the one whose costs are no higher covers the other.

        Once a repetition has its minimum, fewer rounds leave more room below its maximum.
        Where it has no maximum, more rounds are nearer to the minimum.
        """
        if not self.counters:
            return (self.rule, self.place), ()
        shape: list[object] = [self.rule, self.place]
        costs = []
        for _, low, high, done in self.counters:
            shape.append(done if high and done + 1 < low else None)
            costs.append(done if high else -done)
        return tuple(shape), tuple(costs)


class _Frontier:
    """The best costs that have been seen for each shape."""

    def __init__(self) -> None:
        self._best: dict[object, list[tuple[int, ...]]] = {}

    def admits(self, shape: object, costs: tuple[int, ...]) -> bool:
        """Record these costs, unless earlier ones of this shape are all as low."""
        best = self._best.setdefault(shape, [])
        for other in best:
            if all(map(le, other, costs)):
                return False
        best.append(costs)
        return True


class _Move:
    """A way to the item `then`: by reading a character of `classes`, by calling `callee`,
    by entering an `unknown` or, with none of these, directly.
    """

    __slots__ = ("callee", "classes", "then", "unknown")

    def __init__(
        self,
        then: _Item,
        classes: int = 0,
        callee: _Rule | None = None,
        unknown: _Unknown | None = None,
    ) -> None:
        self.then, self.classes = then, classes
        self.callee, self.unknown = callee, unknown


class _Items:
    """Calls the _match_* functions, and caches the moves of each item."""

    def __init__(
        self, grammar: _Grammar, cache: _Cache, *, show_empty_rounds: bool = False
    ) -> None:
        self.grammar, self.cache = grammar, cache
        self.show_empty_rounds = show_empty_rounds
        self._moves: dict[_Item, list[_Move]] = cache.table()

    def moves(self, item: _Item) -> list[_Move]:
        """In the order of the grammar, with more repeats before fewer."""
        moves = self._moves.get(item)
        if moves is None:
            step, place = _Step(self, item), item.place
            if isinstance(place, _InText):
                step.go_on_in_text(place)
            elif isinstance(place, _InUnknown):
                step.go_on_in_unknown(place)
            elif place != _END:
                item.rule.recognize(step, place)
            moves = self.cache.keep(self._moves, item, step.moves, len(step.moves))
        return moves


class _Step:
    """What a _match_* function is given, to say all that can happen at a place."""

    __slots__ = ("item", "items", "moves")

    def __init__(self, items: _Items, item: _Item) -> None:
        self.items, self.item = items, item
        self.moves: list[_Move] = []

    def char(self, *specs: str, then: _Place) -> None:
        """Read one of these characters, each given as "a" or as "a-z"."""
        self._read(self.items.grammar.alphabet.set_of(specs), then)

    def text(self, text: str, *, any_case: bool = False, then: int) -> None:
        self.go_on_in_text(_InText(text, any_case, 0, then))

    def call(self, rule: Callable[[_Step, int], None], *, then: int) -> None:
        callee = self.items.grammar.by_function[rule]
        self.moves.append(_Move(self._item_at(then), callee=callee))

    def skip(self, to: int) -> None:
        self.moves.append(_Move(self._item_at(to)))

    def finish(self) -> None:
        self.skip(_END)

    def unknown(self, what: str, *, then: int) -> None:
        unknown = _Unknown(self.item.rule.name, what)
        inside = self._item_at(_InUnknown(unknown, then))
        self.moves.append(_Move(inside, unknown=unknown))

    def repeat(self, low: int, high: int | None, *, body: int, then: int) -> None:
        """The head of a counted repetition, before its first round and after each one."""
        item, done, must_leave = self.item, 0, False
        outer, idle = item.counters, item.idle
        if outer and outer[-1].head == item.place:
            done, outer = outer[-1].done + 1, outer[:-1]
            if idle:
                # An empty round could repeat for ever, so stop after it.
                if low - done > _MAX_EMPTY_ROUNDS:
                    done = low - 2  # too many for a tree to show: skip to the last two
                must_leave = done > low or not self.items.show_empty_rounds
                idle -= 1
        if not must_leave and done != high:
            count = min(done, low) if high is None else done
            counters = (*outer, _Counter(item.place, low, high, count))
            self.moves.append(_Move(_Item(item.rule, body, counters, idle + 1)))
        if must_leave or done >= low:
            self.moves.append(_Move(_Item(item.rule, then, outer, idle)))

    def go_on_in_text(self, place: _InText) -> None:
        text, any_case, at, then = place
        char = text[at]
        cases = char + char.swapcase() if any_case and char.isascii() else char
        is_last = at + 1 == len(text)
        self.char(
            *cases, then=then if is_last else _InText(text, any_case, at + 1, then)
        )

    def go_on_in_unknown(self, place: _InUnknown) -> None:
        self._read(self.items.grammar.alphabet.everything, place)
        self.skip(place.then)

    def _read(self, classes: int, then: _Place) -> None:
        after = _Item(self.item.rule, then, self.item.counters)
        self.moves.append(_Move(after, classes))

    def _item_at(self, place: _Place) -> _Item:
        item = self.item
        return _Item(item.rule, place, item.counters, item.idle)
