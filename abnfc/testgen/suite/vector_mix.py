"""All the texts that a suite could have: several kinds, mixed in fixed shares.

tests/benchmarks/faults.py measures how well the shares and the rarities are chosen.
"""

from collections.abc import Iterable, Iterator
from heapq import merge
from operator import itemgetter
from random import Random
from string import punctuation

from abnfc.grammar.model import Repetition, Text
from abnfc.testgen.mutation_framing import framing_cases
from abnfc.testgen.mutations import MutationSite, any_of, mutations
from abnfc.testgen.shortest_ways import shortest_with_constraints
from abnfc.testgen.suite import branch_coverage
from abnfc.testgen.suite.edit_ranking import EditQueue, Hosts, Verdict, by_site
from abnfc.testgen.suite.example_generators import Looks
from abnfc.testgen.suite.suite_request import SuiteRequest
from abnfc.testgen.suite.valid_examples import Occurrence, ValidExample
from abnfc.testgen.suite.vector_names import SuiteCase, as_it_is, mutated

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
    # A rule without choices has no branch to pick an example for.
    first = [pick.new for pick in basic] or [examples[0].occurrences[1]]
    more = _in_more_surroundings(examples, basic)
    mixed = merge(
        turns(100, (as_it_is(request, new) for new in first)),
        turns(60, EditQueue(hosts, request, verdict).cases()),
        turns(20, _framing(examples, request)),
        turns(20, (as_it_is(request, new) for new in more)),
        turns(12, _misplaced(hosts, request, verdict)),
        turns(7, _words_alike(examples, request)),
        key=itemgetter(0),
    )
    return (case for _, case in mixed)


def _framing(
    examples: list[ValidExample], request: SuiteRequest
) -> Iterator[SuiteCase]:
    oracle, rule, seed = request.oracle, request.rule, request.seed
    options = {**request.generating, "octets": request.octets}
    texts = [each.text for each in examples if each.looks < Looks.AS_ASKED]
    texts += shortest_with_constraints(oracle, rule, seed, options)
    return map(SuiteCase._make, framing_cases(oracle.module, rule, texts, Random(seed)))


def _in_more_surroundings(
    examples: list[ValidExample], basic: list[branch_coverage.Pick]
) -> Iterator[Occurrence]:
    picked = [pick.example for pick in basic]
    for features in branch_coverage.called_branches, branch_coverage.neighbours:
        for example, new in branch_coverage.cover(examples, features, [*picked]):
            picked.append(example)
            yield new


def _misplaced(
    hosts: Hosts, request: SuiteRequest, verdict: Verdict
) -> Iterator[SuiteCase]:
    """Invalid texts with a mark, or a string of the grammar, in a random place."""
    sites = [occurrences[:_HOSTS] for occurrences in hosts.values()]
    strings = [
        first.matched for first, *_ in sites if isinstance(first.piece.expr, Text)
    ]
    strings = list(filter(None, dict.fromkeys([*strings, *punctuation])))
    random, made, failures = Random(request.seed), set[str](), 0
    while failures < _PATIENCE:
        at = any_of(any_of(sites, random), random)
        others = [any_of(strings, random)]
        site = MutationSite(at.text, at.piece.start, at.piece.end, others=others)
        case = mutated(request, at, any_of(mutations(site, "place"), random))
        failures += 1
        if case.text not in made and verdict(case.text) is False:
            made.add(case.text)
            failures = 0
            yield case


def _words_alike(
    examples: list[ValidExample], request: SuiteRequest
) -> list[SuiteCase]:
    """Examples in which names and keys are repeated; mostly those with many words."""
    random, why = Random(request.seed), f"{request.rule}: every word the same"
    alike = [
        SuiteCase(_with_one_word(each), why, each.text)
        for each in examples
        if each.looks < Looks.AS_ASKED
    ]
    alike.sort(key=lambda c: -min(c.text.count("a"), _ENOUGH_WORDS) * random.random())
    return [case for case in alike if case.text != case.original]


def _with_one_word(example: ValidExample) -> str:
    """The text with "a" for each run of single characters."""
    pieces, done = [], 0
    for each in example.occurrences:
        piece, text = each.piece, each.matched
        is_run = isinstance(piece.expr, Repetition) and piece.expr.low <= 1
        is_word = (
            len(piece.parts) == len(text) > 1 and text.strip() and not text.isdecimal()
        )
        if is_run and is_word and piece.start >= done:
            pieces += [example.text[done : piece.start], "a"]
            done = piece.end
    return "".join([*pieces, example.text[done:]])
