"""What a run's answers, taken together, say about the subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from abnfc.testgen.fuzz.fuzz_model import FuzzCase, Oracle
from abnfc.testgen.fuzz.input_structure import simplicity, texts_by_rule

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
