"""The choices in a grammar, as a graph of choice points and their branches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from typing import Literal, NamedTuple, Protocol, cast

from .rules import _Rule

_Calls = Iterator[object]  # the _generate_* functions of the rules that a rule calls
_Specs = tuple[str, ...]  # characters, each given as "a" or as "a-z"

_MAX_COST = 1 << 64  # nested counts multiply, and nothing longer can be generated


class _Chooser(Protocol):
    """What a _generate_* function asks of its `draw`. It numbers its own choices."""

    def branch(self, number: int, of: int) -> int:
        """Which alternative to take."""

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        """Write one of these strings."""

    def option(self, number: int) -> bool:
        """Whether to take an optional part."""

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[object]:
        """An item for each round that the function is to make."""

    def text(self, text: str, any_case: bool = False) -> None:
        """Write this string."""

    def char(self, *specs: str) -> None:
        """Write one of these characters."""

    def unknown(self, what: str) -> None:
        """Text that the grammar leaves open belongs here."""


class _ChoicePoint:
    """An alternation, an option or a loop; or the entry to a rule, with one branch.

    An option's branches are to skip it and to take it. A loop's are to make no round,
    if it may, and to make the fewest rounds above none.
    """

    def __init__(
        self,
        kind: Literal["entry", "alternation", "option", "loop"],
        rule: _Rule,
        number: int = -1,
    ) -> None:
        self.kind, self.rule, self.number = kind, rule, number
        self.branches: list[_Branch] = []
        # The branches that lead to a string, shortest first. A draw that always takes
        # the first of them comes to an end.
        self.usable: list[_Branch] = []
        self.recursive: list[_Branch] = []  # the usable ones that can lead to recursion
        self.length = 0  # of its shortest text

        # Only for the entry to a rule:
        self.produce = cast("Callable[[_Chooser], _Calls | None]", rule.produce)
        self.points: dict[int, _ChoicePoint] = {}  # the rule's choices, by number
        # Set if the rule has constraints: a draw then calls this, not the start rule.
        self.draw_whole: Callable[..., _Calls] | None = None
        # Only for a loop:
        self.low = 0
        self.high: int | None = None
        self.round_length: int | None = None  # of its shortest round, if it has any
        self.only_part: _ChoicePoint | None = None  # if a round consists of one part
        self.strings: list[str] = []  # if that part picks among strings of one length


class _Branch:
    """One outcome of a choice, and all that follows it up to the next choice.

    A loop is part of the branch that it stands in, and the loop's round ends a branch.
    """

    def __init__(self, point: _ChoicePoint, number: int, rounds: int = 1) -> None:
        self.point, self.number, self.rounds = point, number, rounds
        self.texts: list[str] = []
        self.chars: list[_Specs] = []
        self.parts: list[_ChoicePoint] = []  # the rules and choices that it leads to
        self.varies_case = False
        self.obstacle = ""  # why it cannot be taken, in words
        self.length = 0  # of its shortest text
        self.extra = 0  # `length`, less the length of the point's shortest text
        self.weight = 1.0  # from the `weights` option


class _Costs(NamedTuple):
    """The least cost of a text from each branch and point that leads to one."""

    # Cheapest first. Each branch comes after some branch of every one of its parts.
    of_branch: dict[_Branch, int]
    of_point: dict[_ChoicePoint, int]

    def extra(self, branch: _Branch) -> int:
        """How much more the branch costs than the cheapest one of its point."""
        return self.of_branch[branch] - self.of_point[branch.point]


def _least_costs(branches: list[_Branch], own_cost: Callable[[_Branch], int]) -> _Costs:
    """Knuth's form of Dijkstra's algorithm. `own_cost` leaves out a branch's parts."""
    costs = _Costs({}, {})
    users = _users(branches)
    sums = [own_cost(branch) for branch in branches]
    waiting = [len(branch.parts) for branch in branches]
    ready: list[tuple[int, int]] = []

    def queue(index: int) -> None:
        if not waiting[index]:
            cost = min(sums[index] * branches[index].rounds, _MAX_COST)
            heappush(ready, (cost, index))

    for index in range(len(branches)):
        queue(index)
    while ready:
        cost, index = heappop(ready)
        point = branches[index].point
        costs.of_branch[branches[index]] = cost
        if point not in costs.of_point:
            costs.of_point[point] = cost
            for user in users.get(point, ()):
                sums[user] += cost
                waiting[user] -= 1
                queue(user)
    return costs


def _users(branches: list[_Branch]) -> dict[_ChoicePoint, list[int]]:
    """For each point, the indexes of the branches that lead to it, once for each use."""
    users: dict[_ChoicePoint, list[int]] = {}
    for index, branch in enumerate(branches):
        for part in branch.parts:
            users.setdefault(part, []).append(index)
    return users
