"""Sort disagreements into groups, in the hope of one group for each bug.

Crashes and time-outs go by their cause. A refused input goes by the parts that the
subject cannot take. An accepted one goes by what is wrong with it, and where.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from abnfc.tools.fuzz.faults import locate, sort_of_fault
from abnfc.tools.fuzz.fields import EVERYWHERE
from abnfc.tools.fuzz.habits import Habits
from abnfc.tools.fuzz.known import Known
from abnfc.tools.fuzz.model import Answer, Case, Oracle
from abnfc.tools.fuzz.shrinking import Shrinker
from abnfc.tools.fuzz.structure import (
    Edit,
    innermost,
    pieces,
    simplicity,
    sort_of,
)
from abnfc.tools.fuzz.vocabulary import Vocabulary
from abnfc.tools.fuzz.within import lies_within
from abnfc.tools.semantics import Violation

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
    habits: Habits
    vocabulary: Vocabulary
    entries: Sequence[Known]  # those that go by a pattern or a rule
    groups: list[Group] = field(default_factory=list)
    _by_key: dict[Hashable, Group] = field(default_factory=dict)
    _looks: dict[Hashable, Group] = field(default_factory=dict)
    _tries: Counter[Hashable] = field(default_factory=Counter)
    _cures: dict[Hashable, tuple[str, Group]] = field(default_factory=dict)
    _too_long: dict[str, int] = field(default_factory=dict)

    def add(self, case: Case, example_of: Known | None = None) -> None:
        """Shrinking is slow, so it is spared where the case is plainly an old one."""
        look = self._look(case)
        if look and case.kind != "timed-out":
            look = look, next(self._entries_within(case), None)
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

    def _goes_by_cause(self, case: Case) -> bool:
        if case.kind == "wrong-field":
            return case.answer.differences[0].manner in EVERYWHERE
        return self.habits.one_sided or case.kind in ("crashed", "timed-out")

    def _look(self, case: Case) -> Hashable:
        """What cases of one bug share before they are shrunk, if that can be told."""
        if self._goes_by_cause(case):
            return case.kind, case.answer.cause
        if not case.valid:
            return self._fault(case.text)
        if len(case.text) >= self._too_long.get(case.answer.cause, math.inf):
            return case.kind, case.answer.cause, "too long"
        if self._is_about_letter_case(case):
            return case.kind, "letter case"
        return None

    def _entries_within(self, case: Case) -> Iterator[Known]:
        for entry in self.entries:
            if (
                entry.within is not None
                and entry.kind == case.kind
                and lies_within(
                    entry.within, case, self.oracle, self.ask, self.habits.harmless
                )
            ):
                yield entry

    def _is_about_letter_case(self, case: Case) -> bool:
        """Whether the subject gets it right once only the case of letters is changed."""
        return any(
            Case(text, True, self.ask(text)).agreed
            for text in _recased(case.text)
            if self.oracle.verdict(text)
        )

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
        shrinker = Shrinker(
            self.oracle, self.ask, self.habits.donors, start, self.vocabulary
        )
        shrinker.run()
        case, cause = shrinker.case, shrinker.case.answer.cause
        cures = self._blamed(case.text, shrinker.cures)
        signature: Hashable
        if self._goes_by_cause(case):
            signature, cures = cause, {}
        elif not case.valid:
            signature = self._fault(case.text, probe=True)
        elif self._is_about_letter_case(case):
            signature = "letter case"
        elif len(case.text) > self.habits.longest > 0:
            signature, cures = (cause, "too long"), {}
            self._too_long[cause] = len(case.text)
        else:
            signature = cause, frozenset(part for _, part in cures)
        group = self._group(case, original, signature)
        for (parent, part), cure in cures.items():
            self._cures.setdefault((cause, parent, part), (cure, group))
        return group

    def _group(self, case: Case, original: Case, signature: Hashable) -> Group:
        """That of the same shrunk input, else of the same signature, else a new one."""
        by_pattern = (entry for entry in self.entries if entry.covers(case))
        known = next(by_pattern, None) or next(self._entries_within(case), None)
        keys = (case.kind, case.text), (case.kind, signature, known)
        group = self._by_key.get(keys[0]) or self._by_key.get(keys[1])
        if not group:
            self.groups.append(group := Group(case, original, known))
        for key in keys:
            self._by_key.setdefault(key, group)
        if simplicity(case.text) < simplicity(group.smallest.text):
            group.smallest, group.original = case, original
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
        sort = sort_of_fault(self.oracle, text)
        if isinstance(mismatch, Violation):
            return sort
        if probe and sort and self._takes_anything(text, mismatch.offset):
            sort = "anything"
        elif probe and sort in ("other digit", "not ASCII"):
            return sort  # such as \d or str.lower, which are used all over a parser
        if not (fault := locate(self.oracle, text)):
            return sort, mismatch.expected
        place = fault.start if fault.end > fault.start else max(fault.start - 1, 0)
        node = innermost(pieces(self.oracle, fault.mended), place, place + 1)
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


def _recased(text: str) -> list[str]:
    """The usual ways to write it, with only ASCII letters changed."""
    parts = re.split("([A-Za-z]+)", text)  # every second one is a word
    texts = (
        "".join(way(part) if number % 2 else part for number, part in enumerate(parts))
        for way in (str.upper, str.lower, str.title)
    )
    return [each for each in dict.fromkeys(texts) if each != text]
