"""Lines of a grammar that look different in the file that they come from.

Markup, entities, indentation, folding and includes all move a character away from where
its author sees it. A message has to point at the file as it is.
"""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from abnfc.diagnostics import Span


class Run(NamedTuple):
    """Characters that follow one another in a file."""

    text: str
    start: Span


class Excerpt(str):
    """A line that knows where each of its characters came from."""

    runs: list[Run]
    offsets: list[int]  # of each run, in the line

    @classmethod
    def of(cls, runs: Iterable[Run]) -> "Excerpt":
        """There must be a run, if only an empty one."""
        runs = list(runs)
        excerpt = cls("".join(run.text for run in runs))
        excerpt.runs, excerpt.offsets = runs, [0]
        for run in runs[:-1]:
            excerpt.offsets.append(excerpt.offsets[-1] + len(run.text))
        return excerpt

    def place(self, offset: int) -> Span:
        index = bisect_right(self.offsets, offset) - 1
        start = self.runs[index].start
        return start._replace(column=start.column + offset - self.offsets[index])

    def cut(self, start: int, end: int) -> "Excerpt":
        inner = [offset for offset in self.offsets if start < offset < end]
        bounds = zip([start, *inner], [*inner, end], strict=True)
        return self.of(Run(self[low:high], self.place(low)) for low, high in bounds)


def excerpt(file: str, number: int, line: str) -> Excerpt:
    """The line as an excerpt. A plain string is taken to stand unchanged in the file."""
    if isinstance(line, Excerpt):
        return line
    return Excerpt.of([Run(line, Span(file, number, 1, 1, line))])


def located(span: Span) -> Span:
    """A span in a line of grammar, as a span in the file that the line came from."""
    if not isinstance(span.text, Excerpt):
        return span
    first = span.text.place(span.column - 1)
    last = span.text.place(span.column + max(span.width, 1) - 2)
    is_one_line = (first.file, first.line) == (last.file, last.line)
    width = last.column - first.column + 1 if is_one_line else span.width
    return first._replace(width=width, section=span.section)
