"""Plan a rule's recognizer function."""

from collections.abc import Mapping
from dataclasses import dataclass

from abnfc.compile import quoting
from abnfc.compile.places import END, Action, Actions, Count, Shift, Skip, Take
from abnfc.grammar.model import Call, Rule, Text, Unknown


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

    def comment(number: int, actions: Actions) -> str:
        after = " or ".join(arrivals.get(number, ()))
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
    match action.element:
        case Call(key):
            return f"step.call(_match_{names[key]}, then={then})"
        case Unknown(label):
            return f"step.unknown({quoting.string(label)}, then={then})"
        case Text(value) as text:
            return f"step.text({quoting.string(value)}{any_case(text)}, then={then})"


def any_case(text: Text) -> str:
    """The argument that says so, for a string in which letter case could matter."""
    return (
        ", any_case=True" if text.fold and text.value != text.value.swapcase() else ""
    )
