"""Sort one subject's disagreements into groups, in the hope of one group for each bug.

Crashes, time-outs and differences between subjects are grouped by their cause. An
invalid input that is accepted is grouped by what is wrong with it, and where. A valid
input that is refused or misread is grouped by the parts that the subject cannot take.
Those parts are found through cures: a cure is an edit after which the subject is right.
"""

import math
from collections import Counter, OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from typing import NamedTuple

from abnfc.testgen.fuzz.count_keeping import edited
from abnfc.testgen.fuzz.fault_location import locate, sort_of_fault
from abnfc.testgen.fuzz.field_comparison import differs_everywhere
from abnfc.testgen.fuzz.fuzz_inputs import Vocabulary
from abnfc.testgen.fuzz.fuzz_model import FuzzCase, Oracle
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
from abnfc.testgen.fuzz.leniency import guessed_leniency, probed_leniency
from abnfc.testgen.fuzz.shrinking import Shrinker
from abnfc.testgen.fuzz.subject_panel import Inquiry, SubjectView, together

MAX_FINDINGS = 50  # new ones, for each subject
_TRIES = 3  # so many cases of one look are shrunk; later ones just join their group
_FIRST_WAVE = 16  # so many cases without a look are shrunk in the first batches

_ENOUGH = 20  # the fewest inputs from which a habit of the subject is inferred
_SAMPLE = 60
_MAX_LENGTH = 500
_MAX_READ = 5000  # characters of the shortest texts


@dataclass(frozen=True)
class SubjectHabits:
    """What a subject's answers show when they are taken together."""

    one_sided: bool  # it gave every input the same answer
    longest: int  # the longest valid input that it got right; 0 if it got few right
    harmless: Mapping[str, str]  # each rule's simplest text in those inputs
    # For each rule, a text that is not empty, from those inputs if they have one.
    donors: Mapping[str, str]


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
    """The first texts, which cover the grammar, and the shortest ones."""
    texts = [text for text in texts if len(text) <= _MAX_LENGTH]
    shortest = sorted(texts, key=len)
    fitting = sum(total <= _MAX_READ for total in accumulate(map(len, shortest)))
    return texts[:_SAMPLE] + shortest[: max(fitting, _SAMPLE)]


class _Part(NamedTuple):
    rule: str
    sorts: frozenset[str]  # of the characters that it matched


class _Culprit(NamedTuple):
    """The parts of a shrunk input that cause a bug: changing any one of them cures it."""

    cause: Hashable
    parts: frozenset[_Part]

    def is_like(self, other: "_Culprit") -> bool:
        """Subsets count as alike, since a longer example of a bug has more cures."""
        nested = self.parts <= other.parts or other.parts <= self.parts
        return self.cause == other.cause and nested and bool(self.parts & other.parts)


@dataclass(eq=False)
class FindingGroup:
    smallest: FuzzCase
    original: FuzzCase  # the case that `smallest` was shrunk from
    signature: Hashable  # what names the bug
    known: Known | None
    texts: set[str] = field(default_factory=set)  # of the inputs that show it


class Grouper:
    """Shrinking is slow, so a case that plainly shows an old bug is not shrunk.

    A case's *look* is what can be told about its bug before it is shrunk.
    """

    def __init__(
        self, view: SubjectView, vocabulary: Vocabulary, known: Sequence[Known]
    ) -> None:
        self.groups: list[FindingGroup] = []
        self.waiting: OrderedDict[str, FuzzCase] = OrderedDict()
        self.habits = SubjectHabits(False, 0, {}, {})
        self._view, self._oracle = view, view.oracle
        self._vocabulary, self._known = vocabulary, known
        self._by_key: dict[Hashable, FindingGroup] = {}
        self._by_look: dict[Hashable, FindingGroup] = {}
        self._tries: Counter[Hashable] = Counter()
        self._shrinkers: dict[str, Shrinker] = {}  # at work, by their original text
        self._free_places = 0  # in this wave, for cases without a look
        self._culprits: list[_Culprit] = []
        self._cures: dict[Hashable, tuple[str, FindingGroup]] = {}
        self._recasing: Recasing | None = None  # the change of case that cured a bug
        self._too_long: dict[Hashable, int] = {}  # by cause, the length that fails

    @property
    def is_full(self) -> bool:
        return sum(not group.known for group in self.groups) >= MAX_FINDINGS

    def add(self, cases: Sequence[FuzzCase]) -> None:
        """Queue cases for `examine`. Known examples go first, so that they name groups."""

        def order(case: FuzzCase) -> tuple[bool, bool, int]:
            return not self._example(case), not case.subjects_differ, len(case.text)

        self.waiting.update((case.text, case) for case in sorted(cases, key=order))

    def examine(self) -> Inquiry[None]:
        """Group the waiting cases: one at a time, or in waves for a batch command."""
        places = _FIRST_WAVE
        while self.waiting and not self.is_full:
            self._free_places, places = places, min(2 * places, 16 * _FIRST_WAVE)
            most = None if self._view.panel.batched else 1
            wave = list(islice(self.waiting.values(), most))
            yield from together(map(self._examine_one, wave))

    def group_the_rest_unshrunk(self) -> None:
        """For a run that is cut short. Only cases unlike any group's become findings."""
        seen = {self._rough_look(group.original) for group in self.groups}
        for text, case in list(self.waiting.items()):
            if self.is_full:
                return
            if (look := self._rough_look(case)) not in seen:
                seen.add(look)
                shrinker = self._shrinkers.get(text)
                smallest = shrinker.case if shrinker else case
                known = self._example(case) or self._by_pattern(smallest)
                self._group(smallest, case, look, known).texts.add(text)
                del self.waiting[text]

    def _rough_look(self, case: FuzzCase) -> Hashable:
        is_lenient = case.kind == "invalid-accepted"
        fault = sort_of_fault(self._oracle, case.text) if is_lenient else None
        return case.kind, case.cause, fault

    def _examine_one(self, original: FuzzCase) -> Inquiry[None]:
        """Put the case in a group, or else leave it waiting for the next wave."""
        example = self._example(original)
        case = yield from self._without_tolerated_faults(original)
        look = yield from self._look(case)
        group: FindingGroup | None = None
        if example:
            group = yield from self._shrunk(case, original)
        elif not look:
            group = yield from self._by_cures(case, original)
        elif self._tries[look] >= (1 if case.kind == "timed-out" else _TRIES):
            group = self._by_look.get(look)
        else:
            self._tries[look] += 1
            group = yield from self._shrunk(case, original)
        if group:
            self._by_look.setdefault(look, group)
            group.known = example or group.known
            group.texts.add(original.text)
            del self.waiting[original.text]

    def _without_tolerated_faults(self, case: FuzzCase) -> Inquiry[FuzzCase]:
        if case.kind != "invalid-accepted":
            return case
        text = self._oracle.specification.mended(self._oracle.rule, case.text)
        other = yield from self._view.ask_one(text)
        return other if other.repeats(case) else case

    def _goes_by_cause(self, case: FuzzCase) -> bool:
        if case.kind == "wrong-field":
            return differs_everywhere(case)
        is_verdict = case.kind in ("valid-refused", "invalid-accepted")
        return self.habits.one_sided or not is_verdict

    def _look(self, case: FuzzCase) -> Inquiry[Hashable]:
        """None if nothing can be told yet."""
        look: Hashable
        if self._goes_by_cause(case):
            look = "cause", case.cause
        elif not case.valid:
            look = guessed_leniency(self._oracle, case.text)
        elif len(case.text) >= self._too_long.get(case.cause, math.inf):
            look = "too long", case.cause
        elif (yield from self._curing_recasing(case)):
            look = "letter case"
        else:
            return None
        known = None if case.kind == "timed-out" else (yield from self._by_rule(case))
        return case.kind, look, case.subjects_differ, known

    def _example(self, case: FuzzCase) -> Known | None:
        entries = (entry for entry in self._known if entry.input is not None)
        return next((entry for entry in entries if entry.covers(case)), None)

    def _by_pattern(self, case: FuzzCase) -> Known | None:
        entries = (entry for entry in self._known if entry.pattern)
        return next((entry for entry in entries if entry.covers(case)), None)

    def _by_rule(self, case: FuzzCase) -> Inquiry[Known | None]:
        harmless = self.habits.harmless
        for entry in self._known:
            rule = entry.within if entry.kind == case.kind else None
            if rule and (yield from lies_within(rule, case, self._view, harmless)):
                return entry
        return None

    def _if_valid(self, text: str) -> Inquiry[FuzzCase | None]:
        if not self._oracle.verdict(text):
            return None
        return (yield from self._view.ask_one(text))

    def _curing_recasing(self, case: FuzzCase) -> Inquiry[Recasing | None]:
        texts = {way: recased(case.text, way) for way in RECASINGS}
        ways = [way for way in RECASINGS if self._oracle.verdict(texts[way])]
        others = yield from self._view.ask(texts[way] for way in ways)
        curing = (way for way, c in zip(ways, others, strict=True) if c.cures(case))
        return next(curing, None)

    def _by_cures(
        self, case: FuzzCase, original: FuzzCase
    ) -> Inquiry[FindingGroup | None]:
        """Apply the cures of old bugs. If trouble remains, it is a new bug to shrink."""
        if self._recasing:
            other = yield from self._if_valid(recased(case.text, self._recasing))
            case = other if other and other.kind == case.kind else case
        text, old_group = self._with_old_cures(case)
        if old_group and (cured := (yield from self._if_valid(text))):
            if cured.cures(case):
                return old_group
            case = cured if cured.kind == case.kind else case
        if not self._free_places:
            return None
        self._free_places -= 1
        return (yield from self._shrunk(case, original))

    def _with_old_cures(self, case: FuzzCase) -> tuple[str, FindingGroup | None]:
        """The text after every cure that fits it, and the group of the first cure."""
        text, first = case.text, None
        edits: list[TextEdit] = []
        nodes = pieces(self._oracle, text) if self._cures else []
        for rule, start, end, _, parent in nodes:
            old = self._cures.get((case.cause, parent, _part(rule, text[start:end])))
            if old and start >= (edits[-1].end if edits else 0):
                edits.append(TextEdit(start, end, old[0]))
                first = first or old[1]
        return edited(self._oracle, text, edits), first

    def _shrunk(self, start: FuzzCase, original: FuzzCase) -> Inquiry[FindingGroup]:
        shrinker = Shrinker(self._view, start, self.habits.donors, self._vocabulary)
        self._shrinkers[original.text] = shrinker
        yield from shrinker.run()
        case = yield from self._without_tolerated_faults(shrinker.case)
        signature = yield from self._signature(case)
        known = self._by_pattern(case) or (yield from self._by_rule(case))
        del self._shrinkers[original.text]
        if signature:
            return self._group(case, original, signature, known)
        cures = self._blamed(case.text, shrinker.cures)
        culprit = _Culprit(case.cause, frozenset(part for _, part in cures))
        self._culprits.append(culprit)
        culprit = next(filter(culprit.is_like, self._culprits), culprit)
        group = self._group(case, original, culprit, known)
        for (parent, part), cure in cures.items():
            self._cures.setdefault((case.cause, parent, part), (cure, group))
        return group

    def _signature(self, case: FuzzCase) -> Inquiry[Hashable]:
        """What names the bug of a shrunk case; None if only its cures can."""
        if self._goes_by_cause(case):
            return "cause", case.cause
        if not case.valid:
            return "fault", (yield from probed_leniency(self._view, case.text))
        if way := (yield from self._curing_recasing(case)):
            self._recasing = self._recasing or way
            return "letter case"
        if len(case.text) > self.habits.longest > 0:
            self._too_long[case.cause] = len(case.text)
            return "too long", case.cause
        return None

    def _group(
        self,
        case: FuzzCase,
        original: FuzzCase,
        signature: Hashable,
        known: Known | None,
    ) -> FindingGroup:
        """The group with this shrunk input, else with this signature, else a new one."""
        keys = (case.kind, case.text), (case.kind, signature, known)
        group = self._by_key.get(keys[0]) or self._by_key.get(keys[1])
        if not group:
            group = FindingGroup(case, original, signature, known, {original.text})
            self.groups.append(group)
        for key in keys:
            self._by_key.setdefault(key, group)
        if self._preference(case) < self._preference(group.smallest):
            group.smallest, group.original = case, original
        return group

    def _preference(self, case: FuzzCase) -> tuple[object, ...]:
        """A sort key for examples.

        A wrong character shows more than a missing one, and an early fault is easier to see.
        """
        is_placed = case.kind == "invalid-accepted" and not self.habits.one_sided
        fault = locate(self._oracle, case.text) if is_placed else None
        is_short = bool(fault and len(fault.mended) > len(case.text))
        length, plainness = simplicity(case.text)
        place = fault.start if fault else length
        return not case.subjects_differ, is_short, length, place, plainness

    def _blamed(self, text: str, cures: list[TextEdit]) -> dict[tuple[str, _Part], str]:
        """For each parent rule and part at fault, the text that cures that part."""
        blamed: dict[tuple[str, _Part], str] = {}
        nodes = pieces(self._oracle, text) if cures else []
        for start, end, new in cures:
            if node := innermost(nodes, start, end):
                part = _part(node.rule, text[node.start : node.end])
                cured = text[node.start : start] + new + text[end : node.end]
                blamed.setdefault((node.parent, part), cured)
        return blamed


def _part(rule: str, text: str) -> _Part:
    return _Part(rule, frozenset(map(sort_of, text)))


def _as_example(case: FuzzCase) -> tuple[bool, tuple[int, list[int]]]:
    """A sort key. The best example of a bug is one that another subject gets right."""
    return not case.subjects_differ, simplicity(case.text)


def merged(groups: Sequence[FindingGroup]) -> list[FindingGroup]:
    """Make one group of a bug that several subjects have."""
    kept: list[FindingGroup] = []
    for group in sorted(groups, key=lambda group: _as_example(group.smallest)):
        if same := next((each for each in kept if _also_shows(each, group)), None):
            same.texts |= group.texts
        else:
            kept.append(group)
    return [group for group in groups if group in kept]


def _also_shows(group: FindingGroup, other: FindingGroup) -> bool:
    ours, theirs = group.smallest, other.smallest
    return (
        ours.subject != theirs.subject
        and group.known is other.known
        and ours.kind == theirs.kind == ours.of(theirs.subject).kind
        and (ours.text == theirs.text or group.signature == other.signature)
    )
