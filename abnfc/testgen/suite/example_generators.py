"""The generators of a suite's examples.

Most texts are short and plain, so that a parser which also checks meanings gets as far as
an edit, and a reader sees it.
"""

from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from math import floor
from typing import Any, NamedTuple

from abnfc.grammar.avoided_rules import rules_like
from abnfc.protocols import Generator
from abnfc.styles import Branch, ChoicePoint, Restyled
from abnfc.testgen.abnf_derivation import OBSOLETE
from abnfc.testgen.suite.suite_request import SuiteRequest


class Looks(IntEnum):
    """From the likeliest to be taken by a parser to the least likely."""

    PLAIN = 0
    BOLD = 1  # plain words, in unusual and obsolete structures
    AS_ASKED = 2  # wild, unless the user chose another style


class _ExampleSource(NamedTuple):
    looks: Looks
    depth: int
    spread: int


_COVERING = _ExampleSource(Looks.PLAIN, 3, 1), _ExampleSource(Looks.AS_ASKED, 3, 1)
_RANDOM = (
    _ExampleSource(Looks.PLAIN, 4, 1),
    _ExampleSource(Looks.PLAIN, 10, 1),
    _ExampleSource(Looks.PLAIN, 14, 2),
    _ExampleSource(Looks.BOLD, 8, 1),
    _ExampleSource(Looks.BOLD, 10, 3),
    _ExampleSource(Looks.AS_ASKED, 12, 2),
)
_TEXTS = 100  # from each random source
_CHARACTERS = 6000  # or fewer texts, if they are long
_MAX_LENGTH = 20_000  # of one text
_BOLDNESS = 0.6  # the share of a bold source's choices that have even odds


def generated(request: SuiteRequest) -> Iterator[tuple[str, Looks]]:
    rule, cannot = request.rule, request.oracle.CannotGenerate
    # The rule may have no plain strings, but it must have some with the user's options.
    _generator(request, _COVERING[-1]).generate(rule)
    for source in _COVERING:
        generator = _generator(request, source, coverage=True)
        with suppress(cannot):
            while generator.uncovered(rule):
                yield generator.generate(rule), source.looks
    for source in _RANDOM:
        generator, made, length = _generator(request, source), 0, 0
        with suppress(cannot):
            while made < _TEXTS and length < _CHARACTERS:
                yield (text := generator.generate(rule)), source.looks
                made, length = made + 1, length + len(text)


def _generator(
    request: SuiteRequest, source: _ExampleSource, coverage: bool = False
) -> Generator:
    generator: Generator = request.oracle.Generator(
        f"{request.seed} {source.depth} {source.spread}",
        coverage=coverage,
        depth=source.depth,
        spread=source.spread,
        octets=request.octets,
        max_output_len=_MAX_LENGTH,
        _uncounted=request.exceptions,
        **_options(request, source),
    )
    return generator


def _options(request: SuiteRequest, source: _ExampleSource) -> dict[str, Any]:
    options = dict(request.generating)
    if source.looks is Looks.BOLD and options.get("style") != "plain":
        # A weight brings a rule back into the plain style.
        globs = [glob for glob in OBSOLETE if rules_like(request.grammar, glob)]
        options["weights"] = dict.fromkeys(globs, 1) | options.get("weights", {})
        learned = options.get("_restyle", lambda base: base)
        options["_restyle"] = lambda base: _Bold(learned(base))
    return options if source.looks is Looks.AS_ASKED else options | {"style": "plain"}


class _Bold(Restyled):
    def branch(self, branches: list[Branch]) -> Branch:
        is_of_characters = all(b.length == 1 and not b.parts for b in branches[:2])
        if not is_of_characters and self.base.random() < _BOLDNESS:
            return branches[floor(self.base.random() * len(branches))]
        return self.base.branch(branches)

    def extra_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int:
        if self.base.random() < _BOLDNESS:
            return floor(self.base.random() * (spread + 1))
        return self.base.extra_rounds(loop, spread, most)
