"""Lines of a grammar that stand otherwise in their file.

Markup, entities, indentation, folding and includes all move a character away from where
its author sees it. A message has to point at the file as it is.
"""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from abnfc.diagnostics import Span


class Run(NamedTuple):
    """Characters that follow one another in a file as they do in an excerpt."""

    offset: int  # in the excerpt
    start: Span


class Excerpt(str):
    """A line that knows where each of its characters came from."""

    runs: tuple[Run, ...]

    @classmethod
    def of(cls, pieces: Iterable[tuple[str, Span]]) -> "Excerpt":
        """Pieces of text, at least one, each with the place of its first character."""
        texts, runs, length = [], [], 0
        for text, start in pieces:
            texts.append(text)
            runs.append(Run(length, start))
            length += len(text)
        excerpt = cls("".join(texts))
        excerpt.runs = tuple(runs)
        return excerpt

    def place(self, offset: int) -> Span:
        run = self.runs[bisect_right(self.runs, offset, key=lambda r: r.offset) - 1]
        return run.start._replace(column=run.start.column + offset - run.offset)

    def pieces(self, start: int, end: int) -> list[tuple[str, Span]]:
        """The text from `start` to `end`, as `of` takes it."""
        inner = [run.offset for run in self.runs if start < run.offset < end]
        cuts = zip([start, *inner], [*inner, end], strict=True)
        return [(self[low:high], self.place(low)) for low, high in cuts]


def located(span: Span) -> Span:
    """A span in a line of grammar, as a span in the file that the line came from."""
    if not isinstance(span.text, Excerpt):
        return span
    first = span.text.place(span.column - 1)
    last = span.text.place(span.column + max(span.width, 1) - 2)
    is_one_line = (first.file, first.line) == (last.file, last.line)
    width = last.column - first.column + 1 if is_one_line else span.width
    return first._replace(width=width, section=span.section)
