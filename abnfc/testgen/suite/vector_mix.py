"""All the texts that a suite could have: several kinds, mixed in fixed shares.

tests/benchmarks/faults.py measures how well the shares and the rarities are chosen.
"""

from collections.abc import Iterable, Iterator
from heapq import merge
from operator import itemgetter
from random import Random
from string import punctuation
from typing import TypeVar

from abnfc.grammar.model import Text
from abnfc.testgen.suite import branch_coverage
from abnfc.testgen.suite.edit_ranking import EditQueue, Verdict
from abnfc.testgen.suite.edit_sites import Hosts, by_site
from abnfc.testgen.suite.edits import SuiteCase, misplacements, with_words_alike
from abnfc.testgen.suite.example_generators import Looks
from abnfc.testgen.suite.suite_request import SuiteRequest
from abnfc.testgen.suite.valid_examples import ValidExample

_T = TypeVar("_T")

_HOSTS = 40  # of each site, in which a string may be misplaced
_PATIENCE = 100  # misplacements in a row that give nothing new, before they end
_ENOUGH_WORDS = 6  # to give names a chance to clash


def cases(
    examples: list[ValidExample], request: SuiteRequest, verdict: Verdict
) -> Iterator[SuiteCase]:
    """Each text once. When a kind runs out, the others take its share."""
    hosts, seen = by_site(examples), set[str]()

    def turns(
        share: int, kind: Iterable[SuiteCase]
    ) -> Iterator[tuple[float, SuiteCase]]:
        number = 0
        for case in kind:
            if case.text not in seen:
                seen.add(case.text)
                yield number / share, case
                number += 1

    basic = list(branch_coverage.cover(examples, branch_coverage.branches))
    mixed = merge(
        turns(100, _as_they_are(basic) if basic else _without_choices(examples)),
        turns(60, EditQueue(hosts, request, verdict).cases()),
        turns(20, _in_more_surroundings(examples, basic)),
        turns(12, _misplaced(hosts, Random(request.seed), verdict)),
        turns(7, _words_alike(examples, Random(request.seed))),
        key=itemgetter(0),
    )
    return (case for _, case in mixed)


def _as_they_are(picks: Iterable[branch_coverage.Pick]) -> Iterator[SuiteCase]:
    return (SuiteCase(example.text, new) for example, new in picks)


def _without_choices(examples: list[ValidExample]) -> Iterator[SuiteCase]:
    body = examples[0].occurrences[1]
    yield SuiteCase(body.text, body)


def _in_more_surroundings(
    examples: list[ValidExample], basic: list[branch_coverage.Pick]
) -> Iterator[SuiteCase]:
    picks = list(basic)
    for features in branch_coverage.called_branches, branch_coverage.neighbours:
        more = list(
            branch_coverage.cover(examples, features, [pick.example for pick in picks])
        )
        yield from _as_they_are(more)
        picks += more


def _misplaced(hosts: Hosts, random: Random, verdict: Verdict) -> Iterator[SuiteCase]:
    """Invalid texts with a mark, or a string of the grammar, in a random place."""
    sites = [occurrences[:_HOSTS] for occurrences in hosts.values()]
    strings = [
        first.matched for first, *_ in sites if isinstance(first.piece.expr, Text)
    ]
    strings = list(filter(None, dict.fromkeys([*strings, *punctuation])))
    made, failures = set[str](), 0
    while failures < _PATIENCE:
        at = _any_of(_any_of(sites, random), random)
        case = _any_of(misplacements(at, _any_of(strings, random)), random).applied(at)
        failures += 1
        if case.text not in made and verdict(case.text) is False:
            made.add(case.text)
            failures = 0
            yield case


def _any_of(items: list[_T], random: Random) -> _T:
    """`Random.choice` may differ between versions of Python."""
    return items[int(random.random() * len(items))]


def _words_alike(examples: list[ValidExample], random: Random) -> Iterator[SuiteCase]:
    """Mostly those with many words."""
    alike = [
        SuiteCase(with_words_alike(each), each.occurrences[0], "every word the same")
        for each in examples
        if each.looks < Looks.AS_ASKED
    ]
    alike.sort(key=lambda c: -min(c.text.count("a"), _ENOUGH_WORDS) * random.random())
    return (case for case in alike if case.text != case.at.text)
