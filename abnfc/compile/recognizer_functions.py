"""Plan a rule's recognizer function."""

from collections.abc import Mapping
from dataclasses import dataclass

from abnfc.compile import quoting
from abnfc.compile.places import (
    END,
    Action,
    Actions,
    Count,
    Enter,
    EnterIgnoring,
    Leave,
    Shift,
    Skip,
    Take,
)
from abnfc.compile.stretch_sites import Remembered
from abnfc.grammar.model import Call, Counted, Rule, Same, Text, Unknown, UpTo, walk


@dataclass(frozen=True)
class PlaceCase:
    number: int
    comment: str
    moves: tuple[str, ...]  # statements


def cases(
    places: list[Actions], rules: Mapping[str, Rule], names: Mapping[str, str]
) -> list[PlaceCase]:
    arrivals: dict[int, dict[str, None]] = {}
    for actions in places:
        for action in actions:
            if label := _label(action, rules):
                arrivals.setdefault(action.then, {})[label] = None
    bodies = {a.body for actions in places for a in actions if isinstance(a, Count)}

    ignored = {a.ignored for a in places[0] if isinstance(a, EnterIgnoring)}

    def comment(number: int, actions: Actions) -> str:
        after = " or ".join(arrivals.get(number, ()))
        if number in ignored:
            return "what is ignored"
        if number in bodies:
            return "one round"
        if number and quoting.is_plain(after) and not isinstance(actions[0], Count):
            return f"after {after}"
        return ""

    return [
        PlaceCase(
            number, comment(number, actions), tuple(_move(a, names) for a in actions)
        )
        for number, actions in enumerate(places)
    ]


def _label(action: Action, rules: Mapping[str, Rule]) -> str:
    match action:
        case Shift(label=label) | Take(Text(label=label) | Unknown(label)):
            return label
        case Take(Call(key)):
            return rules[key].name
    return ""


def _move(action: Action, names: Mapping[str, str]) -> str:
    then = "_END" if action.then == END else str(action.then)
    match action:
        case Shift(ranges):
            return f"step.char({quoting.characters(ranges)}, then={then})"
        case Skip():
            return "step.finish()" if action.then == END else f"step.skip({then})"
        case Count(low, high, body):
            return f"step.repeat({low}, {high}, body={body}, then={then})"
        case Enter():
            return f"{_entering(action)}, then={then})"
        case EnterIgnoring(ignored, opens_with_gap):
            gap = ", opens_with_gap=True" * opens_with_gap
            return f"_enter_ignoring(step, ignored={ignored}{gap}, then={then})"
        case Leave(is_measured):
            return f"_leave(step{', measured=True' * is_measured}, then={then})"
    match action.element:
        case Call(key):
            return f"step.call(_match_{names[key]}, then={then})"
        case Unknown(label):
            return f"step.unknown({quoting.string(label)}, then={then})"
        case Text(value) as text:
            return f"step.text({quoting.string(value)}{any_case(text)}, then={then})"


def _entering(action: Enter) -> str:
    """The call that enters a stretch, up to its last argument."""
    last_use = ", last_use=True" * action.is_last_use
    match action.stretch:
        case Remembered(key=key):
            return f"_enter_remembered(step, {quoting.string(key)}"
        case Counted(key, base):
            return f"_enter_counted(step, {quoting.string(key)}, base={base}{last_use}"
        case Same(key, fold):
            folding = ", any_case=True" * fold
            return f"_enter_same(step, {quoting.string(key)}{folding}{last_use}"
        case UpTo(_, delimiter):
            pieces = [_piece(e) for e in walk(delimiter) if isinstance(e, Text | Same)]
            return f"_enter_up_to(step, {', '.join(pieces)}"


def _piece(piece: Text | Same) -> str:
    if isinstance(piece, Text):
        return f"_Piece({quoting.string(piece.value)}{any_case(piece)})"
    return f"_Piece(same={quoting.string(piece.key)}{', any_case=True' * piece.fold})"


def any_case(text: Text) -> str:
    """The argument that says so, for a string in which letter case could matter."""
    return (
        ", any_case=True" if text.fold and text.value != text.value.swapcase() else ""
    )
