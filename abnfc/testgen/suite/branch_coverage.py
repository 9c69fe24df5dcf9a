"""A few examples that between them take every branch, in many surroundings."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from abnfc.grammar.model import Alternation, Chars, Repetition, Text
from abnfc.testgen.suite.valid_examples import Occurrence, ValidExample

# A text of this length has to show twice as much that is new as a very short one.
_LONG = 60

Features = dict[Hashable, Occurrence]


def branches(example: ValidExample) -> Features:
    """Each alternative that is taken, and whether each loop has no, one or more rounds."""
    return {
        (each.site, _choice(each)): each
        for each in example.occurrences
        if isinstance(each.piece.expr, Alternation | Repetition)
    }


def _choice(at: Occurrence) -> int:
    parts = at.piece.parts
    return (
        parts[0].path[-1]
        if isinstance(at.piece.expr, Alternation)
        else min(len(parts), 2)
    )


def called_branches(example: ValidExample) -> Features:
    """As `branches`, but apart for each place that the rule is called from."""
    return {
        (each.site, _choice(each), each.callers[:1]): each
        for each in example.occurrences
        if isinstance(each.piece.expr, Alternation | Repetition)
    }


def neighbours(example: ValidExample) -> Features:
    """Which strings and ranges follow each other, where a parser has to find an end."""
    leaves = [
        each
        for each in example.occurrences
        if isinstance(each.piece.expr, Chars | Text) and each.matched
    ]
    return {(left.site, right.site): left for left, right in pairwise(leaves)}


class Pick(NamedTuple):
    example: ValidExample
    new: Occurrence  # one of the things that no earlier pick has


def cover(
    examples: list[ValidExample],
    features_of: Callable[[ValidExample], Features],
    earlier: Iterable[ValidExample] = (),
) -> Iterator[Pick]:
    """Again and again, pick the example that has the most new features for its length."""
    features = list(map(features_of, examples))
    seen = {key for example in earlier for key in features_of(example)}

    def rank(index: int) -> tuple[int, float, int]:
        example, gain = examples[index], len(features[index].keys() - seen)
        return example.looks, -gain / (len(example.text) + _LONG), index

    heap = list(map(rank, range(len(examples))))
    heapify(heap)
    while heap:
        index = (stale := heappop(heap))[-1]
        new = [at for key, at in features[index].items() if key not in seen]
        if new and rank(index) != stale:
            heappush(heap, rank(index))
        elif new:
            seen.update(features[index])
            choices = [at for at in new if isinstance(at.piece.expr, Alternation)]
            yield Pick(examples[index], (choices or new)[0])
