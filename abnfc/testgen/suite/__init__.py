"""A small set of test vectors that exposes many mistakes. See docs/how-to/suites.md.

`example_generators` makes valid texts, and `valid_examples` takes them apart.
`branch_coverage` picks those that take every branch, and `edit_ranking` mutates them.
`vector_mix` mixes the kinds, `vector_names` says why, and `vector_verdicts` asks the grammar.
"""

from dataclasses import replace
from typing import NamedTuple

from abnfc.testgen.suite.branch_coverage import branches
from abnfc.testgen.suite.suite_request import SuiteRequest
from abnfc.testgen.suite.valid_examples import ValidExample, valid_examples
from abnfc.testgen.suite.vector_mix import cases
from abnfc.testgen.suite.vector_verdicts import Judge
from abnfc.testgen.vectors import Vector

__all__ = ["MAX_COUNT", "SuiteRequest", "Suite", "build"]

MAX_COUNT = 100_000
# Fresh examples are generated for as long as they add at least this many vectors.
_WORTHWHILE = 20


class Suite(NamedTuple):
    vectors: list[Vector]  # a smaller count gives the first of them
    undecided: int  # how many texts were left out for that reason
    is_covering: bool  # whether there was room for the examples that take every branch


def build(request: SuiteRequest, count: int) -> Suite:
    """At most `count` distinct vectors. May raise the module's `CannotGenerate`."""
    judge = Judge(request)
    vectors: dict[str, Vector] = {}
    pool = first_pool = valid_examples(request)
    if not pool:
        message = f"no string of {request.rule} could be decided within the limits"
        raise request.oracle.CannotGenerate(message)
    while True:
        before = len(vectors)
        for case in cases(pool, request, judge.verdict):
            if case.text not in vectors and (vector := judge.vector(case)):
                vectors[case.text] = vector
                if len(vectors) == count:
                    break
        if len(vectors) == count or len(vectors) - before < _WORTHWHILE:
            break
        request = replace(request, seed=f"{request.seed}+")
        pool = valid_examples(request)
    shown = [example for example in first_pool if example.text in vectors]
    is_covering = _taken(shown) == _taken(first_pool)
    return Suite(list(vectors.values()), judge.undecided, is_covering)


def _taken(pool: list[ValidExample]) -> set[object]:
    return {branch for example in pool for branch in branches(example)}
