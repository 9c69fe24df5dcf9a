"""Sort disagreements into groups, in the hope of one group for each bug.

Crashes and time-outs go by their cause. A refused input goes by the parts that the
subject cannot take. An accepted one goes by what is wrong with it, and where.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from abnfc.tools.fuzz.known import Known
from abnfc.tools.fuzz.model import Answer, Case, Oracle
from abnfc.tools.fuzz.shrinking import Shrinker
from abnfc.tools.fuzz.structure import (
    Edit,
    innermost,
    pieces,
    repair,
    simplicity,
    sort_of,
)

# How many cases that look alike are shrunk before the rest are taken on trust.
_TRIES = 3
_STRANGERS = "^|~!<\\\x01"

# A rule, and the sorts of characters that it matched.
_Part = tuple[str, frozenset[str]]


@dataclass(eq=False)
class Group:
    smallest: Case
    original: Case  # what that was shrunk from
    known: Known | None
    count: int = 0


@dataclass
class Grouper:
    oracle: Oracle
    ask: Callable[[str], Answer]
    donors: Mapping[str, str]
    patterns: Sequence[Known]
    one_sided: bool  # the subject gave every input the same answer
    longest: int  # of the valid inputs that the subject took; 0 if they are few
    groups: dict[Hashable, Group] = field(default_factory=dict)
    _looks: dict[Hashable, Group] = field(default_factory=dict)
    _tries: Counter[Hashable] = field(default_factory=Counter)
    _cures: dict[Hashable, tuple[str, Group]] = field(default_factory=dict)
    _too_long: dict[str, int] = field(default_factory=dict)

    def add(self, case: Case, example_of: Known | None = None) -> None:
        """Shrinking is slow, so it is spared where the case is plainly an old one."""
        look = self._look(case)
        tries = 1 if case.kind == "timed-out" else _TRIES
        group, rest = None, case
        if look and not example_of and self._tries[look] >= tries:
            group = self._looks[look]
        elif not look and not example_of:
            group, rest = self._without_old_bugs(case)
        if not group:
            group = self._shrunk(rest, case)
            self._tries[look] += 1
            self._looks.setdefault(look, group)
        group.known = example_of or group.known
        group.count += 1

    def _look(self, case: Case) -> Hashable:
        """What cases of one bug share before they are shrunk, if that can be told."""
        if self.one_sided or case.kind in ("crashed", "timed-out"):
            return case.kind, case.answer.cause
        if not case.valid:
            return self._fault(case.text)
        if len(case.text) >= self._too_long.get(case.answer.cause, math.inf):
            return case.kind, case.answer.cause, "too long"
        return None

    def _without_old_bugs(self, case: Case) -> tuple[Group | None, Case]:
        """Apply earlier cures: either that settles the case, or another bug is left."""
        text, cause = case.text, case.answer.cause
        edits: list[Edit] = []
        first = None
        nodes = pieces(self.oracle, text) if self._cures else []
        for rule, start, end, _, parent in nodes:
            old = self._cures.get((cause, parent, _part(rule, text[start:end])))
            if old and start >= (edits[-1].end if edits else 0):
                edits.append(Edit(start, end, old[0]))
                first = first or old[1]
        for edit in reversed(edits):
            text = edit.applied(text)
        if not edits or not self.oracle.verdict(text):
            return None, case
        cured = Case(text, True, self.ask(text))
        if cured.agreed:
            return first, case
        return None, cured if cured.kind == case.kind else case

    def _shrunk(self, start: Case, original: Case) -> Group:
        shrinker = Shrinker(self.oracle, self.ask, self.donors, start)
        shrinker.run()
        case, cause = shrinker.case, shrinker.case.answer.cause
        cures = self._blamed(case.text, shrinker.cures)
        signature: Hashable = None
        if self.one_sided or case.kind in ("crashed", "timed-out"):
            cures = {}
        elif not case.valid:
            signature = self._fault(case.text, probe=True)
        elif len(case.text) > self.longest > 0:
            signature, cures = "too long", {}
            self._too_long[cause] = len(case.text)
        else:
            signature = frozenset(part for _, part in cures)
        known = next((k for k in self.patterns if k.covers(case)), None)
        group = self.groups.setdefault(
            (case.kind, cause, signature, known), Group(case, original, known)
        )
        if simplicity(case.text) < simplicity(group.smallest.text):
            group.smallest, group.original = case, original
        for (parent, part), cure in cures.items():
            self._cures.setdefault((cause, parent, part), (cure, group))
        return group

    def _blamed(self, text: str, cures: list[Edit]) -> dict[tuple[str, _Part], str]:
        """What the subject takes in place of each part that it cannot, by parent rule."""
        blamed: dict[tuple[str, _Part], str] = {}
        nodes = pieces(self.oracle, text) if cures else []
        for start, end, new in cures:
            if node := innermost(nodes, start, end):
                part = _part(node.rule, text[node.start : node.end])
                cured = text[node.start : start] + new + text[end : node.end]
                blamed.setdefault((node.parent, part), cured)
        return blamed

    def _fault(self, text: str, probe: bool = False) -> Hashable:
        """The sort of character at which an invalid text goes wrong, and the place."""
        mismatch = self.oracle.mismatch(text)
        if not mismatch or not text:
            return "empty" if mismatch else "unexplained"
        sort = sort_of(mismatch.found or "")
        if probe and sort and self._takes_anything(text, mismatch.offset):
            sort = "anything"
        elif probe and sort in ("other digit", "not ASCII"):
            return sort  # such as \d or str.lower, which are used all over a parser
        if not (edit := repair(self.oracle, text, mismatch.offset)):
            return sort, mismatch.expected
        place = edit.start if edit.new else max(edit.start - 1, 0)
        nodes = pieces(self.oracle, edit.applied(text))
        node = innermost(nodes, place, place + 1)
        # The length tells a leading zero from a number that is too great.
        length = min(node.end - node.start, 4) if node and sort == "digit" else 0
        return sort, node and node.rule, length

    def _takes_anything(self, text: str, offset: int) -> bool:
        others = (Edit(offset, offset + 1, char).applied(text) for char in _STRANGERS)
        wrong = [
            other
            for other in others
            if (mismatch := self.oracle.mismatch(other)) and mismatch.offset == offset
        ][:3]
        return len(wrong) == 3 and all(self.ask(t).verdict == "accepted" for t in wrong)


def _part(rule: str, text: str) -> _Part:
    return rule, frozenset(map(sort_of, text))
