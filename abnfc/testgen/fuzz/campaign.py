"""One run: send inputs in rounds, and shrink and group the disagreements after each."""

import json
import math
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from abnfc._progress import Progress, no_progress
from abnfc._showing import counted
from abnfc.testgen.fuzz.field_comparison import refuse_unreadable
from abnfc.testgen.fuzz.fuzz_inputs import Inputs
from abnfc.testgen.fuzz.fuzz_model import TITLES, FuzzCase, FuzzError, Oracle, one_line
from abnfc.testgen.fuzz.fuzz_report import Finding, Report, SubjectAnswer
from abnfc.testgen.fuzz.grouping import (
    MAX_FINDINGS,
    FindingGroup,
    Grouper,
    habits_of,
    is_one_sided,
    merged,
)
from abnfc.testgen.fuzz.known_file import read_known
from abnfc.testgen.fuzz.subject_panel import Panel, SubjectView, together
from abnfc.testgen.fuzz.subject_pool import Subject

_Item = TypeVar("_Item")

DEFAULT_COUNT = 1000
_MAX_COUNT = 1_000_000
_MAX_TIMEOUTS = 5
_ENOUGH_BASES = 20  # valid texts to make near misses from
_ROUND = 5000  # inputs
# With a time limit, rounds start small, so that a slow subject gets near misses too.
_FIRST_TIMED_ROUND, _TIMED_ROUND = 100, 1600


@dataclass(frozen=True)
class Settings:
    count: int | None = None  # None is the default, or no limit if `seconds` is given
    seconds: float | None = None
    seed: int = 0
    corpus: str | os.PathLike[str] | None = None
    vectors: Sequence[str | os.PathLike[str]] = ()
    known: str | os.PathLike[str] | None = None
    generator: Mapping[str, Any] = field(default_factory=dict)
    only: Collection[str] = ()  # the kinds to report; none means all

    def __post_init__(self) -> None:
        if not 0 <= (self.count or 0) <= _MAX_COUNT:
            raise FuzzError(f"the count must be from 0 to {_MAX_COUNT:,}")
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise FuzzError("the time must be a number of seconds above 0")
        if not set(self.only) <= set(TITLES):
            raise FuzzError(f"the kinds of finding are {', '.join(TITLES)}")

    def rounds(self) -> Iterator[int]:
        """How many inputs to generate in each round. There is at least one round."""
        left, size, most = DEFAULT_COUNT, _ROUND, _ROUND
        if self.seconds:
            left, size, most = _MAX_COUNT, _FIRST_TIMED_ROUND, _TIMED_ROUND
        left = left if self.count is None else self.count
        while left > size:
            yield size
            left, size = left - size, min(2 * size, most)
        yield left

    def wants(self, kind: str | None) -> bool:
        return kind in (self.only or TITLES)


class _OutOfTime(Exception):
    pass


class Campaign:
    """Call `run`, then `report`. The report can also be made after an interrupt."""

    def __init__(
        self,
        oracle: Oracle,
        subjects: Sequence[Subject],
        settings: Settings,
        progress: Progress = no_progress,
    ) -> None:
        self._oracle, self._subjects = oracle, subjects
        self._settings, self._progress = settings, progress
        self._known = (
            [] if settings.known is None else read_known(settings.known, oracle)
        )
        self._inputs = inputs = Inputs(oracle, settings.seed, settings.generator)
        inputs.sources |= {
            k.input: "known file" for k in self._known if k.input is not None
        }
        if settings.corpus is not None:
            inputs.add_corpus(settings.corpus)
        for path in settings.vectors:
            inputs.add_vectors(path)
        self._given = len(inputs.sources)
        self._panel = Panel(oracle, subjects)
        self._groupers = [
            Grouper(SubjectView(self._panel, number), inputs.vocabulary, self._known)
            for number in range(len(subjects))
        ]
        self._cases: list[FuzzCase] = []  # in the order of the inputs
        self._queued = 0  # how many of the cases the groupers have been given
        self._timeouts = 0
        self._deadline = time.monotonic() + (settings.seconds or math.inf)
        self._is_finished = False

    def run(self) -> None:
        with suppress(_OutOfTime):
            for count in self._settings.rounds():
                before = len(self._inputs.sources)
                with suppress(_OutOfTime):
                    self._inputs.add_generated(count, self._generating, self._accepted)
                    self._send()
                self._examine()
                if (
                    len(self._inputs.sources) == before
                    or time.monotonic() > self._deadline
                    or self._out_of_patience
                    or all(grouper.is_full for grouper in self._groupers)
                ):
                    break
        for subject in self._subjects:
            subject.finish()
        self._is_finished = True

    def _in_time(self, items: Iterable[_Item], grace: float = 0) -> Iterator[_Item]:
        for item in items:
            yield item
            if time.monotonic() > self._deadline + grace:
                raise _OutOfTime

    def _generating(self, numbers: range) -> Iterator[int]:
        return self._in_time(self._progress(list(numbers), "generating"))

    def _accepted(self, texts: Sequence[str]) -> list[str]:
        """Of these texts and the user's own, the valid ones that most subjects accept."""
        self._send()
        given = [case for case in self._cases[: self._given] if case.valid]
        cases = [*given, *filter(None, map(self._panel.cases.get, texts))]
        votes = {
            case.text: sum(answer.verdict == "accepted" for answer in case.answers)
            for case in cases
            if case.valid
        }
        best = sorted(filter(None, votes.values()), reverse=True)[:_ENOUGH_BASES]
        return [text for text, count in votes.items() if best and count >= best[-1]]

    def _send(self) -> None:
        """Put the inputs that are new to the subjects."""
        texts = list(islice(self._inputs.sources, len(self._cases), None))
        if not texts or self._out_of_patience:
            return
        with closing(self._panel.send(texts)) as cases:
            shown = self._in_time(self._progress(texts, "comparing"))
            for _, case in zip(shown, cases, strict=True):
                self._cases.append(case)
                self._timeouts += any(a.verdict == "timed-out" for a in case.answers)
                if self._out_of_patience:
                    break

    @property
    def _out_of_patience(self) -> bool:
        expected = any(entry.kind == "timed-out" for entry in self._known)
        return self._timeouts >= _MAX_TIMEOUTS and not expected

    def _queue(self) -> None:
        """Hand each grouper the new disagreements of its subject."""
        for number, grouper in enumerate(self._groupers):
            new = (case.of(number) for case in self._cases[self._queued :])
            grouper.add([case for case in new if self._settings.wants(case.kind)])
        self._queued = len(self._cases)

    def _examine(self) -> None:
        is_early = self._queued < _ROUND
        self._queue()
        for number, grouper in enumerate(self._groupers):
            sample = [case.of(number) for case in self._cases[:_ROUND]]
            refuse_unreadable(sample, self._oracle.specification.semantics.fields)
            if grouper.waiting and (is_early or not grouper.habits.donors):
                compared = [case for case in sample if case.agreed or case.kind]
                grouper.habits = habits_of(self._oracle, compared)
        # The last round's findings may be shrunk for a little while after the deadline.
        grace = max(1.0, (self._settings.seconds or 0) / 10)
        steps = together(grouper.examine() for grouper in self._groupers)
        batches = self._in_time(steps, grace)
        for left in self._progress([*reversed(range(self._waiting))], "shrinking"):
            while self._waiting > left and (texts := next(batches, None)) is not None:
                with closing(self._panel.send(texts)) as cases:
                    list(self._in_time(cases, grace))

    @property
    def _waiting(self) -> int:
        return sum(len(grouper.waiting) for grouper in self._groupers)

    def report(self) -> Report:
        self._queue()
        for grouper in self._groupers:
            grouper.group_the_rest_unshrunk()
        groups = [group for grouper in self._groupers for group in grouper.groups]
        findings = [self._finding(group) for group in sorted(merged(groups), key=_rank)]
        new = tuple(f for f in findings if f.reason is None)
        differing = sum(map(_differs, self._cases))
        agreed = sum(bool(c.right_subjects) and not _differs(c) for c in self._cases)
        notes = [*self._inputs.notes, *self._why_undecided(), *self._remarks(groups)]
        inconclusive = self._why_inconclusive(agreed + differing)
        if inconclusive and new and (len(self._subjects) > 1 or not self._is_finished):
            notes.append(inconclusive)
        return Report(
            rule=self._oracle.rule,
            seed=self._settings.seed,
            compared=agreed + differing,
            agreed=agreed,
            undecided=self._total + len(self._inputs.unreadable) - agreed - differing,
            findings=new,
            known=tuple(f for f in findings if f.reason is not None),
            notes=tuple(notes),
            inconclusive=None if new else inconclusive,
        )

    @property
    def _total(self) -> int:
        """Inputs that were generated just before the run was cut short do not count."""
        if self._out_of_patience:
            return len(self._inputs.sources)
        return max(len(self._cases), self._given)

    def _by_subject(self) -> Iterator[tuple[str, list[FuzzCase]]]:
        """What to call each subject in a message, and its cases."""
        for number, subject in enumerate(self._subjects):
            name = one_line(subject.name) if len(self._subjects) > 1 else "the subject"
            yield name, [case.of(number) for case in self._cases]

    def _why_undecided(self) -> Iterator[str]:
        by_cause: dict[str, list[FuzzCase]] = {}
        for name, cases in self._by_subject():
            prefix = f"{name}: " * (len(self._subjects) > 1)
            for case in cases:
                if not case.agreed and not case.kind:
                    by_cause.setdefault(prefix + _cause_of_doubt(case), []).append(case)
        for cause, (first, *others) in by_cause.items():
            if first.answer.verdict == "undecided":
                cause = cause.removesuffix(first.answer.cause) + first.answer.detail
            yield f"{len(others) + 1} undecided, such as {json.dumps(first.text[:40])}: {cause}"
        if unreadable := self._inputs.unreadable:
            yield (
                f"{len(unreadable)} undecided, such as the {one_line(unreadable[0])}:"
                " not UTF-8; to match octets, pass --bytes"
            )
        if unsent := self._total - len(self._cases):
            why = (
                f"after {_MAX_TIMEOUTS} time-outs"
                if self._out_of_patience
                else "in time"
            )
            yield f"{unsent} undecided: not sent {why}"

    def _remarks(self, groups: list[FindingGroup]) -> Iterator[str]:
        if len(self._inputs.sources) > self._given and (left := self._inputs.uncovered):
            yield f"no valid string took {left} of the rule's branches; raise the count"
        if self._waiting:
            is_full = any(grouper.is_full for grouper in self._groupers)
            why = f"after {MAX_FINDINGS} findings" if is_full else "in time"
            yield f"{counted(self._waiting, 'disagreement')} not examined {why}"
        unwanted = 0
        for name, cases in self._by_subject():
            compared = [case for case in cases if case.agreed or case.kind]
            # A subject that only takes texts apart is meant to accept them all.
            if (
                is_one_sided(compared)
                and not self._oracle.specification.semantics.fields
            ):
                verdict = compared[0].answer.verdict.replace("-", " ")
                yield f"{name}'s answer was always {verdict!r}; does it get the input?"
            unwanted += sum(not self._settings.wants(c.kind) for c in cases if c.kind)
        if unwanted:
            yield f"{unwanted} disagreements of other kinds are not reported"
        yield from self._unused_entries(groups)

    def _unused_entries(self, groups: list[FindingGroup]) -> Iterator[str]:
        for number, entry in enumerate(self._known, 1):
            if entry.input is None:
                shown = [group.smallest for group in groups]
            else:
                shown = _views(c) if (c := self._panel.cases.get(entry.input)) else []
            is_used = any(g.known is entry for g in groups) or any(
                map(entry.covers, shown)
            )
            if not is_used and self._settings.wants(entry.kind):
                yield f"entry {number} of the known file matched nothing"

    def _why_inconclusive(self, compared: int) -> str | None:
        if not self._is_finished:
            return "the run was interrupted"
        if not compared:
            return "nothing was compared"
        for name, cases in self._by_subject():
            verdicts = [case.answer.verdict for case in cases]
            decided = verdicts.count("accepted") + verdicts.count("rejected")
            if 2 * decided < self._total:
                return f"{name} decided only {decided} of {self._total} inputs"
            if "accepted" not in verdicts:
                return f"{name} accepted nothing"
        return None

    def _finding(self, group: FindingGroup) -> Finding:
        case, oracle = group.smallest, self._oracle
        assert case.kind
        fields = (f"{each.rule} is {each.expected}" for each in case.answer.differences)
        answers = tuple(
            SubjectAnswer(subject.name, answer.verdict, _detail(case.of(number)))
            for number, (subject, answer) in enumerate(
                zip(self._subjects, case.answers, strict=True)
            )
        )
        return Finding(
            kind=case.kind,
            input=oracle.native(case.text),
            valid=case.valid,
            explanation=str(oracle.mismatch(case.text) or ", ".join(fields)),
            detail=_detail(case),
            count=len(group.texts),
            original=oracle.native(group.original.text),
            source=one_line(self._inputs.sources[group.original.text]),
            reason=group.known.reason if group.known else None,
            subjects=answers if len(answers) > 1 else (),
        )


def _views(case: FuzzCase) -> list[FuzzCase]:
    return [case.of(number) for number in range(len(case.answers))]


def _differs(case: FuzzCase) -> bool:
    return any(view.kind for view in _views(case))


def _rank(group: FindingGroup) -> tuple[bool, int, int, int]:
    """The more subjects side with the grammar, the likelier a finding is a bug."""
    case = group.smallest
    assert case.kind
    kind = list(TITLES).index(case.kind)
    return not case.subjects_differ, kind, -len(case.right_subjects), -len(group.texts)


def _cause_of_doubt(case: FuzzCase) -> str:
    if case.answer.verdict == "undecided":
        return case.answer.cause
    if case.tolerated:
        return f"{case.answer.verdict}, and the standard allows either answer"
    return "the grammar cannot decide"


def _detail(case: FuzzCase) -> str:
    """What the subject said, or its value of the field on which the subjects differ."""
    answer, name = case.answer, case.dispute and case.dispute.field
    if name is None or answer.fields is None:
        return answer.detail
    return one_line(f"{name} is {dict(answer.fields).get(name, 'absent')}")
