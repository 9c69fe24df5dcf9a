"""Valid texts with their derivations: every vector is one of them, or an edit of one."""

from dataclasses import dataclass
from typing import NamedTuple

from abnfc.grammar.model import Call, Chars, Repetition, Text
from abnfc.testgen.abnf_derivation import MatchedPiece, Path, derive
from abnfc.testgen.mutation_ties import Tie, ties_of
from abnfc.testgen.suite.example_generators import Looks, generated
from abnfc.testgen.suite.suite_request import SuiteRequest

_CALLERS = 3  # how many of the calls around a piece tell its surroundings apart


class EditSite(NamedTuple):
    """An expression's place in the grammar."""

    rule: str
    path: Path


_WHOLE = EditSite("", ())  # of the call of the start rule


@dataclass(frozen=True, eq=False, slots=True)
class Occurrence:
    """A piece of an example, and what is around it."""

    text: str
    piece: MatchedPiece
    site: EditSite
    parent: "Occurrence | None"
    index: int  # among the parent's parts
    callers: tuple[EditSite, ...]  # innermost first
    ties: list[Tie]  # of the whole text

    @property
    def matched(self) -> str:
        return self.text[self.piece.start : self.piece.end]


@dataclass(frozen=True)
class ValidExample:
    text: str
    looks: Looks
    occurrences: list[Occurrence]  # in reading order


def valid_examples(request: SuiteRequest) -> list[ValidExample]:
    """Sorted by looks, then by length. May raise the module's `CannotGenerate`."""
    has_real_values = request.oracle.semantics or "_restyle" in request.generating
    found: dict[str, ValidExample] = {}
    for text, looks in dict.fromkeys(generated(request)):
        example = found.get(text) or _example(request, text, looks)
        if example and looks < Looks.AS_ASKED and not has_real_values:
            small = _with_small_numbers(example, digit="12"[len(found) % 2])
            example = small != text and _example(request, small, looks) or example
        if example:
            found.setdefault(example.text, example)
    return sorted(found.values(), key=lambda e: (e.looks, len(e.text)))


def _example(request: SuiteRequest, text: str, looks: Looks) -> ValidExample | None:
    """None unless the text is certainly valid."""
    try:
        if not request.is_valid(text):
            return None
        tree = request.tree(text)
    except request.oracle.Undecided:
        return None

    root = derive(request.grammar, request.rule, text, tree)
    ties = ties_of(request.oracle.module, request.rule, text)
    occurrences, todo = [], [Occurrence(text, root, _WHOLE, None, 0, (), ties)]
    while todo:
        occurrences.append(outer := todo.pop())
        todo += reversed(_inside(request, outer))
    return ValidExample(text, looks, occurrences)


def _inside(request: SuiteRequest, outer: Occurrence) -> list[Occurrence]:
    callers = outer.callers
    if outer.parent and isinstance(outer.piece.expr, Call):
        callers = outer.site, *callers[: _CALLERS - 1]
    expr = outer.piece.expr
    parts: list[tuple[MatchedPiece, Path]]
    if isinstance(expr, Call) and expr.key in request.exceptions:
        # All its ranges count as one site, and all its strings as another.
        leaves = (p for p in outer.piece.walk() if isinstance(p.expr, Chars | Text))
        parts = [(p, (int(isinstance(p.expr, Text)),)) for p in leaves]
    else:
        parts = [(part, part.path) for part in outer.piece.parts]
    return [
        Occurrence(outer.text, part, site, outer, index, callers, outer.ties)
        for index, (part, path) in enumerate(parts)
        for site in [EditSite(part.rule.key, path)]
    ]


def _with_small_numbers(example: ValidExample, digit: str) -> str:
    """Each number of limited width becomes 01, 0001 or so, which is a real month or hour."""
    chars = list(example.text)
    for each in example.occurrences:
        piece, text = each.piece, each.matched
        is_bounded = isinstance(piece.expr, Repetition) and (piece.expr.high or 1) > 1
        if is_bounded and len(piece.parts) == len(text) and text.isdecimal():
            chars[piece.start : piece.end] = digit.zfill(len(text))
    return "".join(chars)
