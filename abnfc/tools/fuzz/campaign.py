"""One run: gather inputs, compare answers, then shrink and group what differs."""

import json
import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from abnfc._progress import Progress, no_progress
from abnfc.tools.fuzz.grouping import Group, Grouper
from abnfc.tools.fuzz.inputs import Inputs
from abnfc.tools.fuzz.known import Known, read_known
from abnfc.tools.fuzz.model import (
    TITLES,
    Answer,
    Case,
    FuzzError,
    Oracle,
    Subject,
    one_line,
)
from abnfc.tools.fuzz.report import Finding, Report
from abnfc.tools.fuzz.structure import simplest_texts

_MAX_COUNT = 1_000_000
_MAX_TIMEOUTS = 5
_MAX_FINDINGS = 50
_DONORS = 60
_ENOUGH = 20  # inputs, for it to mean something that all have a thing in common


@dataclass(frozen=True)
class Settings:
    count: int = 1000
    seed: int = 0
    corpus: str | os.PathLike[str] | None = None
    known: str | os.PathLike[str] | None = None
    generator: Mapping[str, Any] = field(default_factory=dict)


def run(
    oracle: Oracle,
    subject: Subject,
    settings: Settings,
    progress: Progress = no_progress,
) -> Report:
    if not 0 <= settings.count <= _MAX_COUNT:
        raise FuzzError(f"the count must be from 0 to {_MAX_COUNT:,}")
    known = [] if settings.known is None else read_known(settings.known, oracle.octets)
    inputs = Inputs({k.input: "known file" for k in known if k.input is not None})
    if settings.corpus is not None:
        inputs.add_corpus(settings.corpus, oracle.octets)
    inputs.add_generated(
        oracle,
        settings.count,
        settings.seed,
        settings.generator,
        lambda numbers: progress(list(numbers), "generating"),
    )
    texts, notes = list(inputs.sources), inputs.notes
    patient = any(entry.kind == "timed-out" for entry in known)
    cases = _compare(oracle, subject, texts, patient, progress)
    compared = [case for case in cases if case.agreed or case.kind]
    notes += _why_undecided(cases, len(texts) - len(cases), inputs.unreadable)
    groups = _examine(oracle, subject, compared, known, notes, progress)
    if _one_sided(compared):
        verdict = compared[0].answer.verdict.replace("-", " ")
        notes.append(
            f"the subject's answer was always {verdict!r}; does it get the input?"
        )
    for number, entry in enumerate(known, 1):
        shown = [group.smallest for group in groups] if entry.pattern else cases
        if not any(map(entry.covers, shown)):
            notes.append(f"entry {number} of the known file matched nothing")
    findings = [_finding(oracle, group, inputs.sources) for group in groups]
    findings.sort(key=lambda f: (list(TITLES).index(f.kind), -f.count))
    return Report(
        rule=oracle.rule,
        seed=settings.seed,
        compared=len(compared),
        agreed=sum(case.agreed for case in compared),
        undecided=len(texts) - len(compared) + len(inputs.unreadable),
        findings=tuple(f for f in findings if f.reason is None),
        known=tuple(f for f in findings if f.reason is not None),
        notes=tuple(notes),
    )


def _compare(
    oracle: Oracle,
    subject: Subject,
    texts: list[str],
    patient: bool,
    progress: Progress,
) -> list[Case]:
    cases, timeouts = [], 0
    with closing(subject(texts)) as answers:
        for text, answer in zip(progress(texts, "comparing"), answers, strict=True):
            cases.append(Case(text, oracle.verdict(text), answer))
            timeouts += answer.verdict == "timed-out"
            if timeouts == _MAX_TIMEOUTS and not patient:
                break
    return cases


def _why_undecided(cases: list[Case], unsent: int, unreadable: list[str]) -> list[str]:
    by_cause: dict[str | None, list[Case]] = {}
    for case in cases:
        if not case.agreed and not case.kind:
            theirs = case.answer.verdict == "undecided"
            by_cause.setdefault(case.answer.cause if theirs else None, []).append(case)
    notes = []
    for cause, (first, *others) in by_cause.items():
        why = first.answer.detail if cause else "the grammar cannot decide"
        example = json.dumps(first.text[:40])
        notes.append(f"{len(others) + 1} undecided, such as {example}: {why}")
    if unreadable:
        notes.append(
            f"{len(unreadable)} undecided, such as the file {one_line(unreadable[0])}:"
            " not UTF-8; to match octets, pass --bytes"
        )
    if unsent:
        notes.append(f"{unsent} undecided: not sent after {_MAX_TIMEOUTS} time-outs")
    return notes


def _one_sided(cases: list[Case]) -> bool:
    return (
        len(cases) >= _ENOUGH
        and len({case.valid for case in cases}) > 1
        and len({case.answer.verdict for case in cases}) == 1
    )


def _examine(
    oracle: Oracle,
    subject: Subject,
    cases: list[Case],
    known: list[Known],
    notes: list[str],
    progress: Progress,
) -> list[Group]:
    examples = {
        case: entry
        for entry in known
        for case in cases
        if entry.input is not None and entry.covers(case)
    }
    differing = sorted(
        (case for case in cases if case.kind),
        key=lambda case: (case not in examples, len(case.text)),
    )
    if not differing:
        return []
    answered = {case.text: case.answer for case in cases}

    @cache
    def ask(text: str) -> Answer:
        return answered.get(text) or [*subject([text])][0]

    patterns = [entry for entry in known if entry.pattern]
    taken = [len(case.text) for case in cases if case.valid and case.agreed]
    longest = max(taken) if len(taken) >= _ENOUGH else 0
    grouper = Grouper(
        oracle, ask, _donors(oracle, cases), patterns, _one_sided(cases), longest
    )
    for done, case in enumerate(progress(differing, "shrinking")):
        if sum(not group.known for group in grouper.groups.values()) >= _MAX_FINDINGS:
            left = len(differing) - done
            notes.append(
                f"{left} disagreements not examined after {_MAX_FINDINGS} findings"
            )
            break
        grouper.add(case, examples.get(case))
    return list(grouper.groups.values())


def _donors(oracle: Oracle, cases: list[Case]) -> dict[str, str]:
    """Simple texts by rule, from inputs that the subject took wherever there are any."""
    donors: dict[str, str] = {}
    for agreed in False, True:
        texts = [
            case.text
            for case in cases
            if case.valid and case.agreed == agreed and len(case.text) <= 500
        ]
        # The first cover the grammar; the shortest are simple.
        sample = texts[:_DONORS] + sorted(texts, key=len)[:_DONORS]
        donors |= simplest_texts(oracle, sample)
    return donors


def _finding(oracle: Oracle, group: Group, sources: Mapping[str, str]) -> Finding:
    case = group.smallest
    assert case.kind
    return Finding(
        kind=case.kind,
        input=oracle.native(case.text),
        valid=case.valid,
        explanation=str(oracle.mismatch(case.text) or ""),
        detail=case.answer.detail,
        count=group.count,
        original=oracle.native(group.original.text),
        source=one_line(sources[group.original.text]),
        reason=group.known.reason if group.known else None,
    )
