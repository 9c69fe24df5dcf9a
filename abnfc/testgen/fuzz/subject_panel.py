"""Put inputs to all subjects, and gather the questions of many shrinkers into batches.

Starting a batch command costs far more than one more input does. So code that needs
answers never calls a subject. It is a generator, an `Inquiry`, that yields the texts
that it wants answered:

    cases = yield from view.ask(texts)

`together` advances many inquiries in step, and their texts go out as one batch.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TypeVar

from abnfc.testgen.fuzz.fuzz_model import FuzzCase, Oracle
from abnfc.testgen.fuzz.subject_pool import Subject

_Result = TypeVar("_Result")
Inquiry = Generator[Sequence[str], None, _Result]


class Panel:
    """The subjects of a run, with every answer that they have given."""

    def __init__(self, oracle: Oracle, subjects: Sequence[Subject]) -> None:
        self.oracle, self.subjects = oracle, subjects
        self.cases: dict[str, FuzzCase] = {}
        self.batched = any(subject.batched for subject in subjects)

    def send(self, texts: Sequence[str]) -> Generator[FuzzCase, None, None]:
        """The case of each text, as soon as every subject has answered it."""
        new = [text for text in dict.fromkeys(texts) if text not in self.cases]
        with ExitStack() as stack:
            streams = [
                stack.enter_context(closing(subject.answers(new)))
                for subject in self.subjects
            ]
            for text in texts:
                if text not in self.cases:
                    answers = tuple(map(next, streams))
                    valid = self.oracle.verdict(text)
                    tolerated = valid is None and bool(self.oracle.is_tolerated(text))
                    self.cases[text] = FuzzCase(text, valid, answers, tolerated)
                yield self.cases[text]


@dataclass(frozen=True)
class SubjectView:
    """The panel as seen by code that is looking for the bugs of one subject."""

    panel: Panel
    subject: int = 0

    @property
    def oracle(self) -> Oracle:
        return self.panel.oracle

    def ask(self, texts: Iterable[str]) -> Inquiry[list[FuzzCase]]:
        texts, cases = list(texts), self.panel.cases
        if new := [text for text in texts if text not in cases]:
            yield new
        return [cases[text].of(self.subject) for text in texts]

    def ask_one(self, text: str) -> Inquiry[FuzzCase]:
        [case] = yield from self.ask([text])
        return case


def together(inquiries: Iterable[Inquiry[None]]) -> Inquiry[None]:
    """Run inquiries side by side. The order is fixed, so a seed gives one result."""
    active: list[Iterator[Sequence[str]]] = list(inquiries)
    while active:
        steps = [(inquiry, next(inquiry, None)) for inquiry in active]
        active = [inquiry for inquiry, texts in steps if texts is not None]
        yield [text for _, texts in steps for text in texts or ()]
