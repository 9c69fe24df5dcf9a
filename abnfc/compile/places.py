"""Lower a rule to numbered places, each with what can happen there."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from abnfc.compile.stretch_sites import LastUse, Remembered
from abnfc.grammar.characters import is_surrogate
from abnfc.grammar.model import (
    MAX_CODE_POINT,
    Alternation,
    Call,
    Chars,
    Concatenation,
    Counted,
    Expr,
    Ignoring,
    Ranges,
    Repetition,
    Same,
    Text,
    Unknown,
    UpTo,
    merged,
    spellings,
)

END = -1
_ANY_CHARACTER = Chars(((0, MAX_CODE_POINT),), "any character")


@dataclass(frozen=True)
class Shift:
    ranges: Ranges
    then: int
    label: str = field(compare=False)


@dataclass(frozen=True)
class Take:
    """A string, a call or an unknown."""

    element: Text | Call | Unknown
    then: int


@dataclass(frozen=True)
class Skip:
    then: int


@dataclass(frozen=True)
class Count:
    """The head of a counted repetition; it is alone at its place."""

    low: int
    high: int | None
    body: int
    then: int


@dataclass(frozen=True)
class Enter:
    """The start of a stretch of text that is remembered, or that a constraint watches."""

    stretch: Remembered | Counted | Same | UpTo
    then: int
    is_last_use: bool = False


@dataclass(frozen=True)
class EnterIgnoring:
    ignored: int  # the first place of B, which is read from there to the rule's end
    opens_with_gap: bool
    then: int


@dataclass(frozen=True)
class Leave:
    """The end of the innermost stretch."""

    is_measured: bool  # whether its constraint fixes its length
    then: int


Action = Shift | Take | Skip | Count | Enter | EnterIgnoring | Leave
Actions = tuple[Action, ...]


def lower(body: Expr, matches: Callable[[Expr], bool]) -> list[Actions]:
    """The places of a rule in reading order; it starts at the first.

    What matches nothing is left out, so that a live derivation can always be completed.
    Actions keep the order of the grammar, with more repeats before fewer.
    """
    builder = _Builder(matches)
    first = builder.actions(body, END) if matches(body) else ()
    start = builder.place(first)
    if start == END:
        return [first]
    order = [start, *(place for place in reversed(builder.places) if place != start)]
    number = {place: index for index, place in enumerate(order)} | {END: END}

    def renumbered(action: Action) -> Action:
        if isinstance(action, Count):
            action = replace(action, body=number[action.body])
        if isinstance(action, EnterIgnoring):
            action = replace(action, ignored=number[action.ignored])
        return replace(action, then=number[action.then])

    return [tuple(map(renumbered, builder.places[place])) for place in order]


class _Builder:
    """Works from right to left, and shares whatever has the same continuation."""

    def __init__(self, matches: Callable[[Expr], bool]) -> None:
        self.matches = matches
        self.places: dict[int, Actions] = {}
        self.numbers: dict[Actions, int] = {}
        self.known: dict[tuple[Expr, int], Actions] = {}
        self.count = 0

    def reserve(self) -> int:
        self.count += 1
        return self.count

    def place(self, actions: Actions) -> int:
        match actions:
            case (Skip(then),):
                return then
        if actions not in self.numbers:
            self.numbers[actions] = self.reserve()
            self.places[self.count] = actions
        return self.numbers[actions]

    def actions(self, expr: Expr, then: int) -> Actions:
        if (expr, then) not in self.known:
            self.known[expr, then] = _tidy(self._lower(expr, then))
        return self.known[expr, then]

    def _lower(self, expr: Expr, then: int) -> Actions:
        match expr:
            case Text("") | Concatenation(()):
                return (Skip(then),)
            case Chars() | Text():
                actions = (_terminal(expr, then),)
                if is_surrogate(expr):
                    return (*actions, Take(Unknown(expr.label), then))
                return actions
            case Call() | Unknown():
                return (Take(expr, then),)
            case Remembered((body,)):
                return (Enter(expr, self._stretch(body, then, is_measured=False)),)
            case LastUse((constraint,)):
                (enter,) = self.actions(constraint, then)
                assert isinstance(enter, Enter)
                return (replace(enter, is_last_use=True),)
            case Counted(body=body) | UpTo(body):
                return (Enter(expr, self._stretch(body, then, is_measured=True)),)
            case Same():
                anything = Repetition(_ANY_CHARACTER, 0, None)
                return (Enter(expr, self._stretch(anything, then, is_measured=True)),)
            case Ignoring():
                return self._ignoring(expr, then)
            case Concatenation(items):
                for item in reversed(items[1:]):
                    then = self.place(self.actions(item, then))
                return self.actions(items[0], then)
            case Alternation(branches):
                live = [branch for branch in branches if self.matches(branch)]
                lowered = [self.actions(branch, then) for branch in reversed(live)]
                return tuple(action for each in reversed(lowered) for action in each)
            case Repetition():
                return self._repetition(expr, then)

    def _stretch(self, body: Expr, then: int, *, is_measured: bool) -> int:
        """The first place of `body`, after which the stretch is left."""
        return self.place(self.actions(body, self.place((Leave(is_measured, then),))))

    def _ignoring(self, expr: Ignoring, then: int) -> Actions:
        """Gaps are skipped only after a character, so a gap at the start gets its own action."""
        first = self.actions(expr.ignored, END) if self.matches(expr.ignored) else ()
        ignored = self.reserve()
        self.places[ignored] = first or (Skip(END),)
        body = self._stretch(expr.body, then, is_measured=False)
        gap = self.place(self.actions(_ANY_CHARACTER, body))
        return EnterIgnoring(ignored, True, gap), EnterIgnoring(ignored, False, body)

    def _repetition(self, expr: Repetition, then: int) -> Actions:
        if expr.high == 0 or not self.matches(expr.body):
            return (Skip(then),)
        if expr.high == 1:
            once = self.actions(expr.body, then)
            return once if expr.low else (*once, Skip(then))
        loop = self.reserve()
        body = self.actions(expr.body, loop)
        if body == (Skip(loop),):
            return (Skip(then),)
        if expr.high or expr.low > 1:
            self.places[loop] = (Count(expr.low, expr.high, self.place(body), then),)
            return (Skip(loop),)
        if expr.low and len(body) > 1:
            body = (Skip(self.place(body)),)
        again = tuple(action for action in body if action != Skip(loop))
        self.places[loop] = (*again, Skip(then))
        return body if expr.low else (Skip(loop),)


def _terminal(expr: Chars | Text, then: int) -> Action:
    if isinstance(expr, Chars):
        return Shift(expr.ranges, then, expr.label)
    if len(expr.value) == 1:
        return Shift(spellings(expr)[0], then, expr.label)
    return Take(expr, then)


def _tidy(actions: Iterable[Action]) -> Actions:
    """Drop repeats, and make one test of neighbouring shifts to the same place."""
    groups: list[list[Action]] = []
    for action in dict.fromkeys(actions):
        last = groups[-1][0] if groups else None
        if (
            isinstance(action, Shift)
            and isinstance(last, Shift)
            and action.then == last.then
        ):
            groups[-1].append(action)
        else:
            groups.append([action])
    return tuple(map(_one_action, groups))


def _one_action(group: list[Action]) -> Action:
    shifts = [action for action in group if isinstance(action, Shift)]
    if len(shifts) < 2:
        return group[0]
    ranges = merged([each for shift in shifts for each in shift.ranges])
    return Shift(ranges, shifts[0].then, " / ".join(shift.label for shift in shifts))
