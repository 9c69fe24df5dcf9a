"""The invalid inputs of a run.

A mutation shows only in a text that the subject would otherwise take, so each near miss
starts from one that it took.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, cycle, islice, pairwise, zip_longest
from random import Random
from typing import Any

from abnfc.testgen.fuzz.fuzz_model import Oracle
from abnfc.testgen.fuzz.input_structure import InputPiece, pieces, sort_of
from abnfc.testgen.mutation_framing import framing_cases
from abnfc.testgen.mutations import Mutation, MutationSite, mutations
from abnfc.testgen.shortest_ways import shortest_with_constraints

_PADDED = 3  # texts that are always sent with white space around them
_MAX_PARSED = 20_000  # characters, in which parts and rare forms are looked for
_WORD = re.compile("[0-9]+|[A-Za-z]+")

_Trees = Mapping[str, list[InputPiece]]  # by text
_Places = dict[tuple[str, str], tuple[str, Mutation]]  # by parent and rule


def near_misses(
    oracle: Oracle,
    seed: int,
    options: Mapping[str, Any],
    made: Sequence[str],
    taken: Sequence[str],
) -> Iterator[str | None]:
    """`taken` are those of the valid texts `made` that the subject took."""
    random = Random(f"near misses {seed}")
    generator = oracle.specification.Generator(random, **options)
    bases = taken or made
    if oracle.verdict("") is False:
        yield ""
    for text in [*sorted(bases, key=len)[:1], *bases[: _PADDED - 1]]:
        padded = mutations(MutationSite(text, 0, len(text)), "edges")
        yield from _invalid(oracle, ((text, each) for each in padded))
    trees = _trees(oracle, bases)
    families = _families(trees) or [bases]
    usual = _usual_misses(oracle, trees, random)

    def at_random(rule: str) -> str | None:
        family = random.choice([bases, random.choice(families)])
        # The shorter of two: the result is quicker to judge and to shrink.
        return generator.near_miss_of(rule, min(random.choices(family, k=2), key=len))

    def usual_or_random(rule: str) -> str | None:
        return next(usual, None) or at_random(rule)

    makers: list[Callable[[str], str | None]] = []
    if bases:
        makers += at_random, usual_or_random
    # The generator's near misses start from any valid text, so most must be accepted.
    if len(taken) >= 0.9 * len(made):
        makers.append(generator.near_miss)
    others = (make(oracle.rule) for make in cycle(makers))
    # Where the grammar has counts, a third of the inputs test them. A few of those are valid.
    specification, rule = oracle.specification, oracle.rule
    short = shortest_with_constraints(specification, rule, seed, options)
    for case in framing_cases(specification.module, rule, bases, random, short):
        if not oracle.octets or max(case.text, default="") <= "\xff":
            yield case.text
            yield from islice(others, 2)
    yield from others


def _trees(oracle: Oracle, texts: Sequence[str]) -> _Trees:
    """The trees of the first texts, which cover the grammar, sorted from the shortest."""
    chosen, room = [], _MAX_PARSED
    for text in texts:
        if len(text) <= room // 10:
            room -= len(text)
            chosen.append(text)
    return {text: pieces(oracle, text) for text in sorted(chosen, key=len)}


def _families(trees: _Trees) -> list[Sequence[str]]:
    """For each rule, the texts that have it, so that rare forms get their share of mutations."""
    by_rule: dict[str, list[str]] = {}
    for text, nodes in trees.items():
        for rule in dict.fromkeys(node.rule for node in nodes):
            by_rule.setdefault(rule, []).append(text)
    # Rules that always come together count once.
    return [*dict.fromkeys(map(tuple, by_rule.values()))]


def _usual_misses(oracle: Oracle, trees: _Trees, random: Random) -> Iterator[str]:
    """Make each usual mutation once in each rule, for each sort of neighbours.

    Many parsers take a part for optional that is not, as in `[1,]`, `1.` or `[::]80`,
    or take a leading zero. Random mutations seldom hit the one place where that shows.
    """
    queues = []
    for spans in _parts, _words:
        by_setting: dict[Hashable, _Places] = {}
        for text, node in ((t, node) for t, nodes in trees.items() for node in nodes):
            for start, end in spans(text, node):
                before, after = text[max(start - 1, 0) : start], text[end : end + 1]
                sides = sort_of(before), sort_of(after)
                for mutation in mutations(MutationSite(text, start, end), "usual"):
                    places = by_setting.setdefault((sides, mutation.new), {})
                    places.setdefault((node.parent, node.rule), (text, mutation))
        more = [_invalid(oracle, places.values()) for places in by_setting.values()]
        random.shuffle(more)
        queues += more
    # Each setting has a turn before any has a second.
    return filter(None, chain.from_iterable(zip_longest(*queues)))


def _parts(text: str, node: InputPiece) -> list[tuple[int, int]]:
    """The spans of a node, of its children and the gaps between them, and of pairs."""
    cuts = node.cuts
    return [*pairwise(cuts), *zip(cuts, cuts[2:], strict=False), (node.start, node.end)]


def _words(text: str, node: InputPiece) -> list[tuple[int, int]]:
    """The runs of digits or letters in a leaf. In `"[" 1*DIGIT "]"`, they have no node."""
    words = _WORD.finditer(text, node.start, node.end) if len(node.cuts) == 2 else ()
    return [word.span() for word in words if word.span() != node.cuts]


def _invalid(oracle: Oracle, made: Iterable[tuple[str, Mutation]]) -> Iterator[str]:
    texts = (mutation.applied(text) for text, mutation in made)
    return (text for text in texts if oracle.verdict(text) is False)
