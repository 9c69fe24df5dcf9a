"""Sort disagreements into groups, in the hope of one group for each bug.

Crashes and time-outs go by their cause. A valid input that is refused or misread goes
by the parts that the subject cannot take; a cure is an edit after which it can. An
invalid input that is accepted goes by what is wrong with it, and where.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from abnfc.testgen.fuzz.field_comparison import differs_everywhere
from abnfc.testgen.fuzz.fuzz_inputs import Vocabulary
from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzCase, Oracle
from abnfc.testgen.fuzz.input_structure import (
    RECASINGS,
    Recasing,
    TextEdit,
    innermost,
    pieces,
    recased,
    simplicity,
    sort_of,
    texts_by_rule,
)
from abnfc.testgen.fuzz.known_file import Known, lies_within
from abnfc.testgen.fuzz.leniency import Leniency
from abnfc.testgen.fuzz.shrinking import Shrinker

_ENOUGH = 20  # inputs, for it to mean something that all have a thing in common
_SAMPLE = 60
_MAX_LENGTH = 500
_MAX_READ = 5000  # characters of the shortest texts


@dataclass(frozen=True)
class SubjectHabits:
    one_sided: bool  # it gave every input the same answer
    longest: int  # of the valid inputs that it got right; 0 if they are few
    harmless: Mapping[str, str]  # by rule, the simplest text in those inputs
    donors: Mapping[str, str]  # the same but not empty; else from any valid input


def habits_of(oracle: Oracle, cases: Sequence[FuzzCase]) -> SubjectHabits:
    right = [case.text for case in cases if case.valid and case.agreed]
    wrong = [case.text for case in cases if case.valid and not case.agreed]
    harmless = texts_by_rule(oracle, _sample(right))
    donors = {
        rule: min(texts - {""}, key=simplicity)
        for found in (texts_by_rule(oracle, _sample(wrong)), harmless)
        for rule, texts in found.items()
        if texts != {""}
    }
    return SubjectHabits(
        one_sided=is_one_sided(cases),
        longest=max(map(len, right)) if len(right) >= _ENOUGH else 0,
        harmless={rule: min(texts, key=simplicity) for rule, texts in harmless.items()},
        donors=donors,
    )


def is_one_sided(cases: Sequence[FuzzCase]) -> bool:
    return (
        len(cases) >= _ENOUGH
        and len({case.valid for case in cases}) > 1
        and len({case.answer.verdict for case in cases}) == 1
    )


def _sample(texts: list[str]) -> list[str]:
    """The first cover the grammar; the shortest are simple."""
    texts = [text for text in texts if len(text) <= _MAX_LENGTH]
    shortest = sorted(texts, key=len)
    fitting = sum(total <= _MAX_READ for total in accumulate(map(len, shortest)))
    return texts[:_SAMPLE] + shortest[: max(fitting, _SAMPLE)]


# How many cases that look alike are shrunk before the rest are taken on trust.
_TRIES = 3


class _Part(NamedTuple):
    rule: str
    sorts: frozenset[str]  # of the characters that it matched


class _Culprit(NamedTuple):
    """The parts of a shrunk input without any one of which the subject gets it right."""

    cause: str
    parts: frozenset[_Part]

    def is_like(self, other: "_Culprit") -> bool:
        """A longer example of one bug can be cured in more ways."""
        nested = self.parts <= other.parts or other.parts <= self.parts
        return self.cause == other.cause and nested and bool(self.parts & other.parts)


@dataclass(eq=False)
class FindingGroup:
    smallest: FuzzCase
    original: FuzzCase  # what that was shrunk from
    known: Known | None
    count: int = 0


@dataclass
class Grouper:
    oracle: Oracle
    ask: Callable[[str], Answer]
    habits: SubjectHabits
    vocabulary: Vocabulary
    entries: Sequence[Known]  # those that go by a pattern or a rule
    groups: list[FindingGroup] = field(default_factory=list)
    _by_key: dict[Hashable, FindingGroup] = field(default_factory=dict)
    _looks: dict[Hashable, FindingGroup] = field(default_factory=dict)
    _tries: Counter[Hashable] = field(default_factory=Counter)
    _blames: list[_Culprit] = field(default_factory=list)
    _cures: dict[Hashable, tuple[str, FindingGroup]] = field(default_factory=dict)
    _recasing: Recasing | None = None  # that cured the first bug of letter case
    _too_long: dict[str, int] = field(default_factory=dict)

    def add(self, case: FuzzCase, example_of: Known | None = None) -> None:
        """Shrinking is slow, so it is spared where the case is plainly an old one."""
        original, case = case, self._without_tolerated_faults(case)
        look = self._look(case)
        if look and case.kind != "timed-out":
            look = look, self._entry_within(case)
        tries = 1 if case.kind == "timed-out" else _TRIES
        group, rest = None, case
        if look and not example_of and self._tries[look] >= tries:
            group = self._looks[look]
        elif not look and not example_of:
            group, rest = self._without_old_bugs(self._in_safe_letter_case(case))
        if not group:
            group = self._shrunk(rest, original)
            self._tries[look] += 1
            self._looks.setdefault(look, group)
        group.known = example_of or group.known
        group.count += 1

    def _without_tolerated_faults(self, case: FuzzCase) -> FuzzCase:
        if case.kind != "invalid-accepted":
            return case
        text = self.oracle.specification.mended(self.oracle.rule, case.text)
        other = FuzzCase(text, self.oracle.verdict(text), self.ask(text))
        return other if other.repeats(case) else case

    def _goes_by_cause(self, case: FuzzCase) -> bool:
        if case.kind == "wrong-field":
            return differs_everywhere(case)
        return self.habits.one_sided or case.kind in ("crashed", "timed-out")

    def _look(self, case: FuzzCase) -> Hashable:
        """What cases of one bug share before they are shrunk, if that can be told."""
        if self._goes_by_cause(case):
            return case.kind, case.answer.cause
        if not case.valid:
            return Leniency(self.oracle, self.ask).guessed(case.text)
        if len(case.text) >= self._too_long.get(case.answer.cause, math.inf):
            return case.kind, case.answer.cause, "too long"
        if self._curing_recasing(case):
            return case.kind, "letter case"
        return None

    def _entry_within(self, case: FuzzCase) -> Known | None:
        harmless = self.habits.harmless
        for entry in self.entries:
            rule = entry.within if entry.kind == case.kind else None
            if rule and lies_within(rule, case, self.oracle, self.ask, harmless):
                return entry
        return None

    def _if_valid(self, text: str) -> FuzzCase | None:
        return (
            FuzzCase(text, True, self.ask(text)) if self.oracle.verdict(text) else None
        )

    def _curing_recasing(self, case: FuzzCase) -> Recasing | None:
        for way in RECASINGS:
            if (other := self._if_valid(recased(case.text, way))) and other.cures(case):
                return way
        return None

    def _in_safe_letter_case(self, case: FuzzCase) -> FuzzCase:
        """So that a second bug in the input does not shrink into the first."""
        other = self._recasing and self._if_valid(recased(case.text, self._recasing))
        return other if other and other.kind == case.kind else case

    def _without_old_bugs(self, case: FuzzCase) -> tuple[FindingGroup | None, FuzzCase]:
        """Apply earlier cures: either that settles the case, or another bug is left."""
        text, cause = case.text, case.answer.cause
        edits: list[TextEdit] = []
        first = None
        nodes = pieces(self.oracle, text) if self._cures else []
        for rule, start, end, _, parent in nodes:
            old = self._cures.get((cause, parent, _part(rule, text[start:end])))
            if old and start >= (edits[-1].end if edits else 0):
                edits.append(TextEdit(start, end, old[0]))
                first = first or old[1]
        for edit in reversed(edits):
            text = edit.applied(text)
        if not edits or not (cured := self._if_valid(text)):
            return None, case
        if cured.cures(case):
            return first, case
        return None, cured if cured.kind == case.kind else case

    def _shrunk(self, start: FuzzCase, original: FuzzCase) -> FindingGroup:
        donors = self.habits.donors
        shrinker = Shrinker(self.oracle, self.ask, donors, start, self.vocabulary)
        shrinker.run()
        case = self._without_tolerated_faults(shrinker.case)
        cause = case.answer.cause
        if signature := self._signature(case):
            return self._group(case, original, signature)
        cures = self._blamed(case.text, shrinker.cures)
        blame = _Culprit(cause, frozenset(part for _, part in cures))
        self._blames.append(blame)
        blame = next(filter(blame.is_like, self._blames), blame)
        group = self._group(case, original, blame)
        for (parent, part), cure in cures.items():
            self._cures.setdefault((cause, parent, part), (cure, group))
        return group

    def _signature(self, case: FuzzCase) -> Hashable:
        """What names the bug of a shrunk case; None if only its cures can."""
        cause = case.answer.cause
        if self._goes_by_cause(case):
            return "cause", cause
        if not case.valid:
            return "fault", Leniency(self.oracle, self.ask).probed(case.text)
        if way := self._curing_recasing(case):
            self._recasing = self._recasing or way
            return "letter case"
        if len(case.text) > self.habits.longest > 0:
            self._too_long[cause] = len(case.text)
            return "too long", cause
        return None

    def _group(
        self, case: FuzzCase, original: FuzzCase, signature: Hashable
    ) -> FindingGroup:
        """That of the same shrunk input, else of the same signature, else a new one."""
        by_pattern = (entry for entry in self.entries if entry.covers(case))
        known = next(by_pattern, None) or self._entry_within(case)
        keys = (case.kind, case.text), (case.kind, signature, known)
        group = self._by_key.get(keys[0]) or self._by_key.get(keys[1])
        if not group:
            self.groups.append(group := FindingGroup(case, original, known))
        for key in keys:
            self._by_key.setdefault(key, group)
        if simplicity(case.text) < simplicity(group.smallest.text):
            group.smallest, group.original = case, original
        return group

    def _blamed(self, text: str, cures: list[TextEdit]) -> dict[tuple[str, _Part], str]:
        """What the subject takes in place of each part that it cannot, by parent rule."""
        blamed: dict[tuple[str, _Part], str] = {}
        nodes = pieces(self.oracle, text) if cures else []
        for start, end, new in cures:
            if node := innermost(nodes, start, end):
                part = _part(node.rule, text[node.start : node.end])
                cured = text[node.start : start] + new + text[end : node.end]
                blamed.setdefault((node.parent, part), cured)
        return blamed


def _part(rule: str, text: str) -> _Part:
    return _Part(rule, frozenset(map(sort_of, text)))
