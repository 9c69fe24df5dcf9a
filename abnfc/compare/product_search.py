"""Explore two automata together, shortest strings first."""

from dataclasses import dataclass

from abnfc.compare.recognizer_view import RecognizerView, SearchBudget, State


@dataclass(frozen=True)
class Explored:
    witness: str | None  # a shortest one
    cleared: int | None  # every witness is at least this long; None if there is none


def explore(
    one: RecognizerView, other: RecognizerView, budget: SearchBudget
) -> Explored:
    """Look for a string that `one` accepts and `other` does not."""
    level = [(one.start, other.start)]
    came: dict[tuple[State, State], tuple[tuple[State, State], str] | None]
    came, length = {level[0]: None}, 0
    while level:
        for pair in level:
            if one.accepts(pair[0]) and not other.accepts(pair[1]):
                letters = []
                while step := came[pair]:
                    pair, letter = step
                    letters.append(letter)
                return Explored("".join(reversed(letters)), length)
        length += 1
        earlier, level = level, []
        for pair in earlier:
            if budget.steps <= 0:
                return Explored(None, length)
            budget.steps -= 4 + len(one.letters) // 16
            rows = one.row(pair[0], budget), other.row(pair[1], budget)
            for a, b, letter in zip(*rows, one.letters, strict=True):
                if a is not None and (a, b) not in came:
                    came[a, b] = pair, letter
                    level.append((a, b))
    return Explored(None, None)
