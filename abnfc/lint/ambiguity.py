"""Search for short strings that have two trees. No search can prove that there is none."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from abnfc._progress import Progress
from abnfc.compare.shortening import shortened
from abnfc.compile import in_memory
from abnfc.engine import Engine
from abnfc.grammar.model import Grammar
from abnfc.protocols import Module, Node

_SIZES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24)
_SAMPLES_PER_SIZE = 12
_LONGEST = 200
_MAX_STEPS = 2_000_000  # for one string
_MAX_CUTS = 5000  # to try on one example


class Ambiguity(NamedTuple):
    rule: str
    text: str
    trees: tuple[Node[str], Node[str]]


def search(grammar: Grammar, progress: Progress) -> tuple[list[Ambiguity], int]:
    """One example for each rule where two trees part, and how many strings were tried.

    A rule is not listed just for using an ambiguous one.
    """
    oracle = in_memory.load(grammar)
    found: dict[str, Ambiguity] = {}
    tried = 0
    for key in progress(list(grammar.rules), "Searching"):
        for text in sorted(dict.fromkeys(_samples(oracle, key)), key=len):
            tried += 1
            if trees := _two_trees(oracle, key, text):
                cause = _parting(*trees)
                if cause.rule.lower() == grammar.rules[key].name.lower():
                    found[key] = _shrunk(
                        oracle, key, Ambiguity(cause.rule, text, trees)
                    )
                    break
    return list(found.values()), tried


def _samples(oracle: Module, key: str) -> Iterator[str]:
    settings = {"preserve_case": True, "max_output_len": _LONGEST}
    with suppress(oracle.CannotGenerate):
        for size in _SIZES:
            generator = oracle.Generator(size, size=size, **settings)
            yield from (generator.generate(key) for _ in range(_SAMPLES_PER_SIZE))
        generator = oracle.Generator(coverage=True, depth=4, spread=2, **settings)
        yield from (generator.generate(key) for _ in range(4 * _SAMPLES_PER_SIZE))


def _two_trees(
    oracle: Module, key: str, text: str
) -> tuple[Node[str], Node[str]] | None:
    with suppress(oracle.Undecided):
        if oracle.accepts(key, text, max_steps=_MAX_STEPS):
            return Engine(oracle).two_trees(key, text, _MAX_STEPS)
    return None


def _parting(a: Node[str], b: Node[str]) -> Node[str]:
    """The node of `a` at which the two trees first have different children."""
    while True:
        ours, theirs = ([(c.rule, c.start, c.end) for c in n.children] for n in (a, b))
        if ours != theirs:
            return a
        a, b = next(
            pair
            for pair in zip(a.children, b.children, strict=True)
            if pair[0] != pair[1]
        )


def _shrunk(oracle: Module, key: str, example: Ambiguity) -> Ambiguity:
    """Cut out pieces for as long as the same rule stays ambiguous."""
    examples, tries = {example.text: example}, count()

    def is_example(text: str) -> bool:
        trees = _two_trees(oracle, key, text)
        if trees and _parting(*trees).rule == example.rule:
            examples[text] = Ambiguity(example.rule, text, trees)
        return text in examples

    return examples[
        shortened(example.text, is_example, lambda: next(tries) > _MAX_CUTS)
    ]
