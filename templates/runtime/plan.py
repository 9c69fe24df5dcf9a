"""The plan: a grammar's choices under some options, and which of them lead to a string."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from .choices import _Branch, _ChoicePoint, _least_costs, _users
from .rules import _Grammar, _Rule
from .survey import _RuleEntries, _survey


class _Restrictions(NamedTuple):
    """The options that a plan depends on."""

    avoid: tuple[str, ...] = ()  # globs
    weights: tuple[tuple[str, float], ...] = ()  # by glob
    overridden: frozenset[_Rule] = frozenset()
    top: int = 0x10FFFF  # the highest code point


class _Plan:
    def __init__(self, entries: _RuleEntries, overridden: frozenset[_Rule]) -> None:
        self.entries, self.overridden = entries, overridden
        self.draw_whole = next(
            filter(None, (e.draw_whole for e in entries.values())), None
        )
        self.points = [
            point
            for entry in entries.values()
            for point in (entry, *entry.points.values())
        ]

    def open_branches(self) -> list[_Branch]:
        """The branches that have no obstacle themselves, though their parts may."""
        return [b for point in self.points for b in point.branches if not b.obstacle]


@lru_cache(maxsize=256)
def _rules_like(grammar: _Grammar, glob: str) -> frozenset[_Rule]:
    pattern = glob.lower()
    return frozenset(
        rule
        for rule in grammar.rules
        if fnmatchcase(rule.key, pattern) or fnmatchcase(rule.name.lower(), pattern)
    )


@lru_cache(maxsize=16)
def _plan_for(grammar: _Grammar, restrictions: _Restrictions) -> _Plan:
    avoided = {r for glob in restrictions.avoid for r in _rules_like(grammar, glob)}
    entries: _RuleEntries = {r.produce: _ChoicePoint("entry", r) for r in grammar.rules}
    for entry in entries.values():
        entry.branches = [_Branch(entry, 0)]
        if entry.rule in avoided:
            entry.branches[0].obstacle = f"the avoided rule {entry.rule.name}"
        elif entry.rule not in restrictions.overridden:
            _survey(entry, entries, restrictions.top)
    plan = _Plan(entries, restrictions.overridden)
    weights = {
        rule: (glob, weight)
        for glob, weight in restrictions.weights
        for rule in _rules_like(grammar, glob)
    }
    # Where globs overlap, the last one counts.
    for given in dict.fromkeys(restrictions.weights):
        _weigh(plan, {rule for rule in weights if weights[rule] == given}, given[1])
    _measure(plan)
    _find_recursion(plan)
    for point in plan.points:
        if point.kind == "loop":
            _note_simple_round(point)
    return plan


def _weigh(plan: _Plan, rules: set[_Rule], weight: float) -> None:
    """Weigh each branch that needs more of these rules than another of its point does.

    Thus every point keeps a branch, even if the weight is 0. A weight above 1 also counts
    for the branches on the way to the rules, which may otherwise seldom be reached.
    """
    branches = plan.open_branches()
    goals = [entry for entry in plan.entries.values() if entry.rule in rules]
    calls = _least_costs(
        branches, lambda b: b.point.kind == "entry" and b.point.rule in rules
    )
    leading = _leading_to(goals, list(calls.of_branch)) if weight > 1 else set()
    for branch in calls.of_branch:
        if calls.extra(branch) or branch in leading:
            branch.weight *= weight
            if not weight:
                branch.obstacle = "a rule with the weight 0"


def _leading_to(goals: list[_ChoicePoint], branches: list[_Branch]) -> set[_Branch]:
    """The branches of each alternation and option that reach a goal in the fewest steps."""
    users, found = _users(branches), set[_Branch]()
    nearest, seen = goals, set(goals)
    while nearest:
        ring = [branches[user] for point in nearest for user in users.get(point, ())]
        ring = [branch for branch in ring if branch.point not in seen]
        found.update(b for b in ring if b.point.kind in ("alternation", "option"))
        nearest = list(dict.fromkeys(branch.point for branch in ring))
        seen.update(nearest)
    return found


def _measure(plan: _Plan) -> None:
    lengths = _least_costs(
        plan.open_branches(), lambda b: sum(map(len, b.texts)) + len(b.chars)
    )
    for branch, length in lengths.of_branch.items():
        point = branch.point
        point.usable.append(branch)
        point.length = lengths.of_point[point]
        branch.length, branch.extra = length, lengths.extra(branch)
        if point.kind == "loop" and branch.number == 1:
            point.round_length = length // branch.rounds


def _find_recursion(plan: _Plan) -> None:
    """Peel off the branches and points that always end. What is left can recurse."""
    branches = [branch for point in plan.points for branch in point.usable]
    users = _users(branches)
    parts_left = [len(branch.parts) for branch in branches]
    branches_left = {point: len(point.usable) for point in plan.points}
    peeled = [branch for branch in branches if not branch.parts]
    for branch in peeled:
        branches_left[branch.point] -= 1
        if not branches_left[branch.point]:
            for user in users.get(branch.point, ()):
                parts_left[user] -= 1
                if not parts_left[user]:
                    peeled.append(branches[user])
    for branch, left in zip(branches, parts_left, strict=True):
        if left:
            branch.point.recursive.append(branch)


def _note_simple_round(loop: _ChoicePoint) -> None:
    round_ = loop.branches[-1]
    if round_.texts or round_.chars or len(round_.parts) != 1:
        return
    loop.only_part = part = round_.parts[0]
    if part.kind == "alternation" and all(
        len(b.texts) == 1 and not (b.chars or b.parts or b.varies_case or b.extra)
        for b in part.usable
    ):
        loop.strings = [branch.texts[0] for branch in part.usable]


def _why_unusable(entry: _ChoicePoint) -> str:
    todo, seen = [entry], {entry}
    for point in todo:
        for branch in point.branches:
            if branch.obstacle:
                return f"it needs {branch.obstacle}"
            todo += [p for p in branch.parts if not p.usable and p not in seen]
            seen.update(branch.parts)
    return "it matches nothing"
