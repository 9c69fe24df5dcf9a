"""The plain style: what people write, as far as a grammar can tell."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from math import floor
from random import Random

from .choices import _Branch, _ChoicePoint, _least_costs, _Specs
from .plan import _Plan
from .styles import _WeightedStyle

_OBSOLETE = "obs-*", "obsolete-*"

# The odds of a branch, by how many more punctuation marks it needs than its siblings.
_ODDS_BY_MARKS = 1, 0.85, 0.5, 0.25, 0.08, 0.04, 0.02, 0.01
_PADDING_ODDS = 0.02  # of optional white space
_FIRST_BRANCH_ODDS = 8  # authors tend to put the usual form first
_USUAL_MARKS = 2  # but a form that needs more marks than this is seldom the usual one
_KEYWORD_ODDS = 0.3  # of a branch that has no choices of its own
# The odds of a letter or digit, against all the marks that could stand in its place:
_LOWER_ODDS = 200
_UPPER_OR_DIGIT_ODDS = 7
_WORD_ODDS = 10  # of several letters, against one
_EXTRA_DIGITS_ODDS = 0.1  # of more rounds than a minimum above one, as in a year

# Costs that tell a branch which can be a single letter from any other.
_LOWER = 2
_UPPER = 3
_NOT_A_LETTER = 100


def _marks(char: str) -> int:
    """How unusual a character is, in marks of punctuation."""
    if " " <= char <= "~":
        return 0 if char.isalnum() else 1
    return 2 if char in "\r\n" else 8


def _frequency(char: str) -> float:
    """Low digits make numbers that are likelier to be a real month, hour or port."""
    if char.islower() or char in " 012":
        return 100
    return 25 if char.isdigit() else 4 if char.isupper() else 1


@cache
def _ascii_in(specs: _Specs) -> str:
    codes = (range(ord(spec[0]), min(ord(spec[-1]) + 1, 0x80)) for spec in specs)
    return "".join(chr(code) for each in codes for code in each)


@cache
def _printable_in(specs: _Specs) -> dict[str, float]:
    """Each character's frequency. The commonest come first, for Hypothesis to shrink to."""
    chars = sorted(_ascii_in(specs), key=lambda char: (char == " ", -_frequency(char)))
    return {char: _frequency(char) for char in chars if char.isprintable()}


def _cost_by_char(cost: Callable[[str], int]) -> Callable[[_Branch], int]:
    """A branch's own cost, if each range gives its cheapest character."""

    def own_cost(branch: _Branch) -> int:
        ranges = (_ascii_in(specs) or specs[0][0] for specs in branch.chars)
        fixed = sum(map(cost, "".join(branch.texts)))
        return fixed + sum(min(map(cost, chars)) for chars in ranges)

    return own_cost


def _letter_cost(branch: _Branch) -> int:
    is_round = branch.point.kind == "loop" and branch.number == 1
    cost = _NOT_A_LETTER * (len(branch.texts) + is_round)
    for chars in map(_ascii_in, branch.chars):
        cost += _LOWER if "e" in chars else _UPPER if "E" in chars else _NOT_A_LETTER
    return cost


def _is_keyword(branch: _Branch) -> bool:
    """Whether the branch has only strings, and calls only rules that have only strings."""
    inner = [b for part in branch.parts for b in part.branches]
    return not branch.chars and not any(
        b.point.kind != "entry" or b.parts or b.chars for b in inner
    )


class _Looks:
    """What the cheapest text of each branch looks like."""

    def __init__(self, plan: _Plan) -> None:
        branches = plan.open_branches()
        self.marks = _least_costs(branches, _cost_by_char(_marks))
        self.ink = _least_costs(branches, _cost_by_char(lambda c: c not in " \t"))
        self.letters = _least_costs(branches, _letter_cost)
        self.odds = {
            branch: odds
            for point in plan.points
            for branch, odds in self._odds_at(point).items()
        }

    def is_padding(self, branch: _Branch) -> bool:
        """Whether the branch is an option or a round that can consist of spaces alone."""
        if branch.point.kind == "loop":
            return branch.length > 0 and not self.ink.of_branch[branch]
        is_option = branch.point.kind == "option"
        return is_option and branch.extra > 0 and not self.ink.extra(branch)

    def is_word(self, loop: _ChoicePoint) -> bool:
        """Whether each round can be one letter."""
        round_ = loop.branches[-1]
        cost = self.letters.of_branch[round_] // round_.rounds
        return cost - _NOT_A_LETTER in (_LOWER, _UPPER)

    def _odds_at(self, point: _ChoicePoint) -> dict[_Branch, float]:
        most = len(_ODDS_BY_MARKS) - 1
        odds = {b: _ODDS_BY_MARKS[min(self.marks.extra(b), most)] for b in point.usable}
        costs = self.letters.of_branch
        letters = [b for b in odds if costs[b] in (_LOWER, _UPPER)]
        if point.kind == "alternation" and letters:
            return odds | self._odds_beside_letters(odds)
        for branch in odds:
            if self.is_padding(branch):
                odds[branch] = _PADDING_ODDS
            elif point.kind == "alternation" and _is_keyword(branch):
                odds[branch] *= _KEYWORD_ODDS
            elif point.kind == "alternation" and branch.number == 0:
                is_ornate = self.marks.extra(branch) > _USUAL_MARKS
                odds[branch] *= 1 if is_ornate else _FIRST_BRANCH_ODDS
        return odds

    def _odds_beside_letters(self, odds: dict[_Branch, float]) -> dict[_Branch, float]:
        """New odds for the branches of letters or digits, where one can be a letter."""
        plain = [b for b in odds if b.length and not self.marks.of_branch[b]]
        unit = sum(odds[b] for b in odds if b not in plain) or 1
        return {b: unit * self._commonness(b) for b in plain}

    def _commonness(self, branch: _Branch) -> float:
        if self.letters.of_branch[branch] != _LOWER * branch.length:
            return _UPPER_OR_DIGIT_ODDS
        return _LOWER_ODDS * (_WORD_ODDS if branch.length > 1 else 1)


_looks_of = lru_cache(maxsize=16)(_Looks)


class _PlainStyle(_WeightedStyle):
    """Mostly letters and digits, in short words, with little optional white space."""

    def __init__(self, random: Random, top: int, plan: _Plan) -> None:
        super().__init__(random, top)
        self.looks = _looks_of(plan)

    def odds(self, branch: _Branch) -> float:
        return branch.weight * self.looks.odds[branch]

    def shortest(self, point: _ChoicePoint) -> _Branch:
        ending = [b for b in point.usable if not b.extra and b not in point.recursive]
        return self.branch(ending) if ending else point.usable[0]

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        chance = self.random()
        if not spread or not chance:  # Hypothesis shrinks to 0
            rounds = 0
        elif self.looks.is_word(loop):
            rounds = 2 + floor(chance * (spread + 2))
        elif self.looks.is_padding(loop.branches[-1]):
            rounds = int(chance > 1 - _PADDING_ODDS)
        elif loop.low > 1 and loop.high is None:
            rounds = int(chance > 1 - _EXTRA_DIGITS_ODDS)
        else:
            rounds = floor(chance * chance * (spread + 1) + 0.3)
        return self.weighed(loop, rounds)

    def char(self, specs: _Specs) -> str:
        if frequencies := _printable_in(specs):
            return self.pick_by([*frequencies.values()], [*frequencies])
        return super().char(specs)

    def spelling(self, text: str) -> str:
        return text
