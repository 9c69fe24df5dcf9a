"""Edit an input, and keep its counts and the texts that it repeats with `same` right."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

from abnfc.testgen.fuzz.fault_location import Fault, locate
from abnfc.testgen.fuzz.fuzz_model import Oracle
from abnfc.testgen.fuzz.input_structure import TextEdit
from abnfc.testgen.mutation_ties import Tie, repairs, ties_of


def has_ties(oracle: Oracle, text: str) -> bool:
    return bool(_ties(oracle, text)[1])


def edited(oracle: Oracle, text: str, edits: Sequence[TextEdit]) -> str:
    """The text after edits that do not overlap. A count that was off stays as far off."""
    fault, ties = _ties(oracle, text)
    growth = len(fault.mended) - len(text)

    def moved(edit: tuple[int, int, str], by: int) -> TextEdit:
        start, end = (at + by * (at > fault.start) for at in edit[:2])
        return TextEdit(start, end, edit[2])

    more = repairs(fault.mended, [moved(edit, growth) for edit in edits], ties)
    for edit in sorted(
        [*edits, *(moved(edit, -growth) for edit in more)], reverse=True
    ):
        text = edit.applied(text)
    return text


@lru_cache(maxsize=256)
def _ties(oracle: Oracle, text: str) -> tuple[Fault, list[Tie]]:
    """An invalid text has no tree, so the ties are those of its repair."""
    fault = locate(oracle, text) or Fault(text, 0, 0, True)
    ties = ties_of(oracle.specification.module, oracle.rule, fault.mended)
    return fault, [*map(_without_leading_zeros, ties)]


class _Digits(NamedTuple):
    """All that `repairs` reads of a count's node."""

    start: int
    end: int
    text: str


def _without_leading_zeros(tie: Tie) -> Tie:
    """A repair leaves optional zeros alone, because the subject's bug may be about them."""
    if not tie.base or tie.width > 1:
        return tie
    digits, end = tie.source.text.lstrip("0") or "0", tie.source.end
    return tie._replace(source=cast(Any, _Digits(end - len(digits), end, digits)))
