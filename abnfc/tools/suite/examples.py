"""Valid texts with their derivations: every vector is one of them, or an edit of one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from string import hexdigits
from typing import NamedTuple

from abnfc.check.model import Call, Repetition
from abnfc.protocols import Generator
from abnfc.tools.derivation import Path, Piece, derive
from abnfc.tools.suite.request import Request


class _Source(NamedTuple):
    is_plain: bool
    depth: int
    spread: int


# Most are short and plain, so that a parser which also checks meanings gets to the edit.
_SOURCES = (
    _Source(True, 4, 1),
    _Source(True, 10, 1),
    _Source(True, 14, 2),
    _Source(False, 12, 2),
)
_TEXTS = 100  # from each of them, beyond those that coverage takes
_CHARACTERS = 6000  # or fewer texts, if they are long
_MAX_LENGTH = 20_000  # of one example
_CALLERS = 3  # how many of the calls around a piece tell its surroundings apart


class Site(NamedTuple):
    """An expression's place in the grammar."""

    rule: str
    path: Path


_WHOLE = Site("", ())  # of the call of the start rule


@dataclass(frozen=True, eq=False, slots=True)
class Occurrence:
    """A piece of an example, and what is around it."""

    text: str
    piece: Piece
    site: Site
    parent: "Occurrence | None"
    index: int  # among the parent's parts
    callers: tuple[Site, ...]  # innermost first

    @property
    def matched(self) -> str:
        return self.text[self.piece.start : self.piece.end]


@dataclass(frozen=True)
class Example:
    text: str
    is_plain: bool
    occurrences: list[Occurrence]  # in reading order


def valid_examples(request: Request) -> list[Example]:
    """The plain ones first, then by length. May raise the module's `CannotGenerate`."""
    has_real_values = request.semantics or "_restyle" in request.generating
    found: dict[str, Example] = {}
    for text, is_plain in dict.fromkeys(_generated(request)):
        example = found.get(text) or _example(request, text, is_plain)
        if example and is_plain and not has_real_values:
            small = _with_small_numbers(example, digit="12"[len(found) % 2])
            example = small != text and _example(request, small, True) or example
        if example:
            found.setdefault(example.text, example)
    return sorted(found.values(), key=lambda e: (not e.is_plain, len(e.text)))


def _generated(request: Request) -> Iterator[tuple[str, bool]]:
    """Each text, and whether it is plain."""
    rule, cannot = request.rule, request.oracle.CannotGenerate
    # The rule may have no plain strings, but it must have some with the user's options.
    _generator(request, _Source(False, 3, 1)).generate(rule)
    for is_plain in True, False:
        covering = _generator(request, _Source(is_plain, 3, 1), coverage=True)
        with suppress(cannot):
            while covering.uncovered(rule):
                yield covering.generate(rule), is_plain
    for source in _SOURCES:
        generator, made, length = _generator(request, source), 0, 0
        with suppress(cannot):
            while made < _TEXTS and length < _CHARACTERS:
                yield (text := generator.generate(rule)), source.is_plain
                made, length = made + 1, length + len(text)


def _generator(request: Request, source: _Source, coverage: bool = False) -> Generator:
    generator: Generator = request.oracle.Generator(
        f"{request.seed} {source.depth}",
        coverage=coverage,
        depth=source.depth,
        spread=source.spread,
        octets=request.octets,
        max_output_len=_MAX_LENGTH,
        **{**request.generating, **({"style": "plain"} if source.is_plain else {})},
    )
    return generator


def _example(request: Request, text: str, is_plain: bool) -> Example | None:
    """None unless the text is certainly valid."""
    try:
        if not request.oracle.accepts(request.rule, text):
            return None
        tree = request.oracle.parse(request.rule, text)
    except request.oracle.Undecided:
        return None

    root = derive(request.grammar, request.rule, text, tree)
    occurrences, todo = [], [Occurrence(text, root, _WHOLE, None, 0, ())]
    while todo:
        occurrences.append(outer := todo.pop())
        todo += reversed(_inside(outer))
    return Example(text, is_plain, occurrences)


def _inside(outer: Occurrence) -> list[Occurrence]:
    callers = outer.callers
    if outer.parent and isinstance(outer.piece.expr, Call):
        callers = outer.site, *callers[: _CALLERS - 1]
    return [
        Occurrence(
            outer.text, part, Site(part.rule.key, part.path), outer, index, callers
        )
        for index, part in enumerate(outer.piece.parts)
    ]


def _with_small_numbers(example: Example, digit: str) -> str:
    """Each number of fixed width as 01, 0001...: a real month, hour or code point."""
    chars = list(example.text)
    for each in example.occurrences:
        piece, text = each.piece, each.matched
        is_bounded = isinstance(piece.expr, Repetition) and (piece.expr.high or 1) > 1
        if (
            is_bounded
            and len(piece.parts) == len(text) > 0
            and not text.strip(hexdigits)
        ):
            chars[piece.start : piece.end] = digit.zfill(len(text))
    return "".join(chars)
