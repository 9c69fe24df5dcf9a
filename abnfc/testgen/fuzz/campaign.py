"""One run: gather inputs, compare answers, then shrink and group what differs."""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from abnfc._progress import Progress, no_progress
from abnfc.testgen.fuzz.field_comparison import refuse_unreadable
from abnfc.testgen.fuzz.fuzz_inputs import Inputs, Vocabulary
from abnfc.testgen.fuzz.fuzz_model import (
    TITLES,
    Answer,
    FuzzCase,
    FuzzError,
    Oracle,
    Subject,
    one_line,
)
from abnfc.testgen.fuzz.fuzz_report import Finding, Report
from abnfc.testgen.fuzz.grouping import FindingGroup, Grouper, habits_of, is_one_sided
from abnfc.testgen.fuzz.known_file import Known, read_known

_MAX_COUNT = 1_000_000
_MAX_TIMEOUTS = 5
_MAX_FINDINGS = 50


@dataclass(frozen=True)
class Settings:
    count: int = 1000
    seed: int = 0
    corpus: str | os.PathLike[str] | None = None
    known: str | os.PathLike[str] | None = None
    generator: Mapping[str, Any] = field(default_factory=dict)
    only: Collection[str] = ()  # the kinds to report; none means all


def run(
    oracle: Oracle,
    subject: Subject,
    settings: Settings,
    progress: Progress = no_progress,
) -> Report:
    if not 0 <= settings.count <= _MAX_COUNT:
        raise FuzzError(f"the count must be from 0 to {_MAX_COUNT:,}")
    if not set(settings.only) <= set(TITLES):
        raise FuzzError(f"the kinds of finding are {', '.join(TITLES)}")
    known = [] if settings.known is None else read_known(settings.known, oracle)
    return _Campaign(oracle, subject, settings, progress, known).run()


@dataclass
class _Campaign:
    oracle: Oracle
    subject: Subject
    settings: Settings
    progress: Progress
    known: list[Known]
    inputs: Inputs = field(default_factory=Inputs)
    cases: list[FuzzCase] = field(default_factory=list)  # in the order of the inputs
    timeouts: int = 0

    def run(self) -> Report:
        self._gather()
        refuse_unreadable(self.cases, self.oracle.specification.semantics.fields)
        compared = [case for case in self.cases if case.agreed or case.kind]
        total = len(self.inputs.sources) + len(self.inputs.unreadable)
        notes = [*self.inputs.notes, *self._why_undecided()]
        groups = self._examine(compared, notes)
        notes += self._remarks(compared, groups)
        findings = [self._finding(group) for group in groups]
        findings.sort(key=lambda f: (list(TITLES).index(f.kind), -f.count))
        new = tuple(f for f in findings if f.reason is None)
        return Report(
            rule=self.oracle.rule,
            seed=self.settings.seed,
            compared=len(compared),
            agreed=sum(case.agreed for case in compared),
            undecided=total - len(compared),
            findings=new,
            known=tuple(f for f in findings if f.reason is not None),
            notes=tuple(notes),
            inconclusive=None if new else self._why_inconclusive(compared),
        )

    def _gather(self) -> None:
        settings, inputs = self.settings, self.inputs
        inputs.sources |= {
            k.input: "known file" for k in self.known if k.input is not None
        }
        if settings.corpus is not None:
            inputs.add_corpus(settings.corpus, self.oracle.octets)
        inputs.add_generated(
            self.oracle,
            settings.count,
            settings.seed,
            settings.generator,
            lambda numbers: self.progress(list(numbers), "generating"),
            self._accepted,
        )
        self._send()

    def _accepted(self) -> list[str]:
        self._send()
        return [
            c.text for c in self.cases if c.valid and c.answer.verdict == "accepted"
        ]

    def _send(self) -> None:
        """Put the inputs that are new to the subject."""
        texts = list(self.inputs.sources)[len(self.cases) :]
        if not texts or self._out_of_patience:
            return
        with closing(self.subject(texts)) as answers:
            shown = self.progress(texts, "comparing")
            for text, answer in zip(shown, answers, strict=True):
                self.cases.append(FuzzCase(text, self.oracle.verdict(text), answer))
                self.timeouts += answer.verdict == "timed-out"
                if self._out_of_patience:
                    break

    @property
    def _out_of_patience(self) -> bool:
        expected = any(entry.kind == "timed-out" for entry in self.known)
        return self.timeouts >= _MAX_TIMEOUTS and not expected

    def _is_wanted(self, kind: str | None) -> bool:
        return kind in (self.settings.only or TITLES)

    def _examine(self, cases: list[FuzzCase], notes: list[str]) -> list[FindingGroup]:
        examples = {
            case: entry
            for entry in self.known
            for case in cases
            if entry.input is not None and entry.covers(case)
        }
        differing = sorted(
            (case for case in cases if self._is_wanted(case.kind)),
            key=lambda case: (case not in examples, len(case.text)),
        )
        if not differing:
            return []
        answered = {case.text: case.answer for case in cases}

        @cache
        def ask(text: str) -> Answer:
            return answered.get(text) or [*self.subject([text])][0]

        grouper = Grouper(
            self.oracle,
            ask,
            habits_of(self.oracle, cases),
            Vocabulary(self.oracle, self.settings.generator),
            [entry for entry in self.known if entry.input is None],
        )
        for done, case in enumerate(self.progress(differing, "shrinking")):
            if sum(not group.known for group in grouper.groups) >= _MAX_FINDINGS:
                left = len(differing) - done
                notes.append(
                    f"{left} disagreements not examined after {_MAX_FINDINGS} findings"
                )
                break
            grouper.add(case, examples.get(case))
        return grouper.groups

    def _why_undecided(self) -> Iterator[str]:
        by_cause: dict[str, list[FuzzCase]] = {}
        for case in self.cases:
            if not case.agreed and not case.kind:
                by_cause.setdefault(self._cause_of_doubt(case), []).append(case)
        for cause, (first, *others) in by_cause.items():
            why = first.answer.detail if first.answer.verdict == "undecided" else cause
            example = json.dumps(first.text[:40])
            yield f"{len(others) + 1} undecided, such as {example}: {why}"
        if unreadable := self.inputs.unreadable:
            yield (
                f"{len(unreadable)} undecided, such as the file {one_line(unreadable[0])}:"
                " not UTF-8; to match octets, pass --bytes"
            )
        if unsent := len(self.inputs.sources) - len(self.cases):
            yield f"{unsent} undecided: not sent after {_MAX_TIMEOUTS} time-outs"

    def _cause_of_doubt(self, case: FuzzCase) -> str:
        if case.answer.verdict == "undecided":
            return case.answer.cause
        if self.oracle.is_tolerated(case.text):
            return f"{case.answer.verdict}, and the standard allows either answer"
        return "the grammar cannot decide"

    def _remarks(
        self, compared: list[FuzzCase], groups: list[FindingGroup]
    ) -> Iterator[str]:
        # One that only takes texts apart is meant to accept them all.
        if is_one_sided(compared) and not self.oracle.specification.semantics.fields:
            verdict = compared[0].answer.verdict.replace("-", " ")
            yield f"the subject's answer was always {verdict!r}; does it get the input?"
        if left := sum(not self._is_wanted(c.kind) for c in compared if c.kind):
            yield f"{left} disagreements of other kinds are not reported"
        for number, entry in enumerate(self.known, 1):
            if entry.within is not None:
                matched = any(group.known is entry for group in groups)
            else:
                shown = [g.smallest for g in groups] if entry.pattern else self.cases
                matched = any(map(entry.covers, shown))
            if not matched and self._is_wanted(entry.kind):
                yield f"entry {number} of the known file matched nothing"

    def _why_inconclusive(self, compared: list[FuzzCase]) -> str | None:
        verdicts = [case.answer.verdict for case in self.cases]
        decided = verdicts.count("accepted") + verdicts.count("rejected")
        if not compared:
            return "nothing was compared"
        if 2 * decided < (total := len(self.inputs.sources)):
            return f"the subject decided only {decided} of {total} inputs"
        if "accepted" not in verdicts:
            return "the subject accepted nothing"
        return None

    def _finding(self, group: FindingGroup) -> Finding:
        case, oracle = group.smallest, self.oracle
        assert case.kind
        fields = (f"{each.rule} is {each.expected}" for each in case.answer.differences)
        return Finding(
            kind=case.kind,
            input=oracle.native(case.text),
            valid=case.valid,
            explanation=str(oracle.mismatch(case.text) or ", ".join(fields)),
            detail=case.answer.detail,
            count=group.count,
            original=oracle.native(group.original.text),
            source=one_line(self.inputs.sources[group.original.text]),
            reason=group.known.reason if group.known else None,
        )
