"""Find where an invalid text goes wrong, by looking for a small edit that repairs it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from string import ascii_letters

from abnfc.testgen.fuzz.fuzz_model import Oracle
from abnfc.testgen.fuzz.input_structure import (
    ALPHABET,
    InputPiece,
    TextEdit,
    pieces,
    sort_of,
)
from abnfc.testgen.semantics import Violation
from abnfc.testgen.semantics.violations import violations

_REACH = 12  # how far from a mismatch a repair is looked for
# Further back, every sign is tried but few letters and digits, to keep the search short.
_EARLIER = ["0", "a", "A", *(char for char in ALPHABET if not char.isalnum())]
_MAX_READ = 10_000_000  # characters put to the oracle for one repair


@dataclass(frozen=True)
class Fault:
    """The place that a repair changed, or the node that fails a semantic check."""

    mended: str  # a text that the grammar takes
    start: int  # the place, in `mended`
    end: int
    is_single: bool  # nothing else is wrong

    def lies_in(self, start: int, end: int) -> bool:
        """Whether the fault is in this span. Junk around a text is in none of its parts."""
        if self.start == self.end and self.start in (0, len(self.mended)):
            return end - start == len(self.mended)
        return start <= self.start and self.end <= end


def sort_of_fault(oracle: Oracle, text: str) -> str | None:
    """The check that the text fails, or the sort of character at which it goes wrong."""
    mismatch = oracle.mismatch(text)
    if isinstance(mismatch, Violation):
        return f"check at {mismatch.check.origin} of {mismatch.rule}"
    return sort_of(mismatch.found or "") if mismatch else None


@lru_cache(maxsize=1024)  # shrinking and grouping ask about the same texts
def locate(oracle: Oracle, text: str) -> Fault | None:
    """None if the text is valid, or too far from valid."""
    mismatch = oracle.mismatch(text)
    if isinstance(mismatch, Violation):
        checks, node = oracle.specification.semantics.checks, mismatch.node
        failures = list(violations(checks, tree)) if (tree := oracle.tree(text)) else []
        return Fault(text, node.start, node.end, len(failures) == 1)
    if not mismatch or not (edit := repair(oracle, text, mismatch.offset)):
        return None
    mended, end = edit.applied(text), edit.start + len(edit.new)
    return Fault(mended, edit.start, end, bool(oracle.verdict(mended)))


def repair(oracle: Oracle, text: str, offset: int) -> TextEdit | None:
    """A small edit near the mismatch that makes the text valid, or at least match."""
    matching = None
    matches_after = cache(lambda start: oracle.matches_after(text[:start]))
    for edit in islice(_repairs(text, offset), _MAX_READ // (len(text) + 1)):
        if matches_after(edit.start)(edit.new + text[edit.end :]):
            if oracle.verdict(edit.applied(text)):
                return edit
            matching = matching or edit
    return matching


def _repairs(text: str, offset: int) -> Iterator[TextEdit]:
    length = len(text)
    if offset < length:
        yield from (TextEdit(offset, offset + 1, char) for char in ALPHABET)
    yield from (TextEdit(offset, offset, char) for char in ALPHABET)
    # A word that the grammar does not have, such as NaN, stands for some other value.
    start = len(text[:offset].rstrip(ascii_letters))
    end = length - len(text[offset:].lstrip(ascii_letters))
    if end - start > 1 and start <= offset < end:
        yield from (TextEdit(start, end, char) for char in "0a")
    # The mismatch comes late if a wrong character could have begun something else.
    earlier = range(offset - 1, max(offset - _REACH, 0) - 1, -1)
    for start in earlier:
        if not text[start].isalnum():
            yield from (TextEdit(start, start + 1, char) for char in "0a")
    for size in range(1, _REACH):
        for start in range(min(offset, length - size), max(offset - size, 0) - 1, -1):
            yield TextEdit(start, start + size)
    for start in earlier:
        yield from (TextEdit(start, start + 1, char) for char in _EARLIER)
    yield TextEdit(offset, length)


def borrowed_pieces(oracle: Oracle, text: str) -> list[InputPiece]:
    """An invalid text has no tree, so take the nodes of its repair and move them back."""
    if not (fault := locate(oracle, text)):
        return []
    growth = len(fault.mended) - len(text)

    def moved(offset: int) -> int:
        return offset if offset <= fault.start else offset - growth

    return [
        InputPiece(rule, moved(start), moved(end), tuple(map(moved, cuts)), parent)
        for rule, start, end, cuts, parent in pieces(oracle, fault.mended)
    ]
