"""Make an input smaller while it shows the same bug.

The danger is to slip from a new bug to a smaller, known one. So the subject must fail
in the same way, an invalid input must go wrong at the same sort of character, and a
valid one keeps every part without which the subject would take it. Nor does it leave
the values that the user has given to rules.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, product

from abnfc.testgen.fuzz.fault_location import borrowed_pieces, sort_of_fault
from abnfc.testgen.fuzz.field_comparison import differs_everywhere
from abnfc.testgen.fuzz.fuzz_inputs import Stray, Vocabulary
from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzCase, Oracle
from abnfc.testgen.fuzz.input_structure import (
    RECASINGS,
    InputPiece,
    TextEdit,
    pieces,
    simplicity,
)

_SMALL = 100  # up to this length, it is cheap to start with the small parts
_TINY = 16  # up to this length, every span is tried
_MAX_CALLS = 1000
_MAX_TIMEOUTS = 8
_MAX_READ = 20_000_000  # characters put to the oracle
_PLAIN = "0a"

_Move = tuple[TextEdit, ...]


@dataclass
class Shrinker:
    oracle: Oracle
    ask: Callable[[str], Answer]
    donors: Mapping[str, str]  # by rule, a text that the subject has no trouble with
    case: FuzzCase
    vocabulary: Vocabulary | None = None
    # Edits of the current text after which the subject takes it.
    cures: list[TextEdit] = field(default_factory=list)
    calls: int = 0
    timeouts: int = 0
    read: int = 0

    def run(self) -> None:
        self._fault = self._fault_of(self.case.text)
        self._strays = self._strays_of(self.case.text)
        seen = set()  # donors of equal length could take turns for ever
        while self.case.text not in seen and not self._spent:
            seen.add(text := self.case.text)
            self._reduce()
            if self.case.text != text:
                self.cures = []
        if len(self.case.text) <= _SMALL:
            self._make_plain()

    @property
    def _spent(self) -> bool:
        return (
            self.calls >= _MAX_CALLS
            or self.timeouts >= _MAX_TIMEOUTS
            or self.read >= _MAX_READ
        )

    def _fault_of(self, text: str) -> str | None:
        if self.case.kind != "invalid-accepted" or not text:
            return None
        return sort_of_fault(self.oracle, text)

    def _strays_of(self, text: str) -> set[Stray]:
        if not self.vocabulary:
            return set()
        return self.vocabulary.strays(text, self.case.kind == "invalid-accepted")

    def _take(self, case: FuzzCase) -> bool:
        """Go on from this case, unless it strays further from what the user gave."""
        if self.vocabulary and not self.vocabulary.allows_recasing(
            self.case.text, case.text
        ):
            return False
        strays = self._strays_of(case.text)
        if None not in self._strays and not strays <= self._strays:
            return False
        self.case, self._strays = case, strays
        return True

    def _try(self, text: str) -> FuzzCase | None:
        """The case, unless the oracle alone can tell that it is another matter."""
        self.read += len(text) + 100
        valid = self.oracle.verdict(text)
        if valid != self.case.valid or self._fault_of(text) != self._fault:
            return None
        answer = self.ask(text)
        self.calls += 1
        self.timeouts += answer.verdict == "timed-out"
        return FuzzCase(text, valid, answer)

    def _reduce(self) -> None:
        """Make each move that works."""
        cells, careful, self.cures = list(self.case.text), self._careful, []
        if careful:
            self.cures += self._recasings_that_cure()
        moves, length = self._moves(), len(cells)
        for move in moves:
            if length > _SMALL and len(self.case.text) < length // 2:
                break  # most of the other moves are for text that has gone
            if not any(_covers(edit, cure) for edit in move for cure in self.cures):
                case = self._attempt(cells, move)
                if careful and case and case.cures(self.case) and len(move) == 1:
                    self.cures += move

    def _recasings_that_cure(self) -> Iterator[TextEdit]:
        """A quoted string has no node of its own, so no other move would blame it."""
        text = self.case.text
        for word in re.finditer("[A-Za-z]+", text):
            for other in sorted({way(word[0]) for way in RECASINGS} - {word[0]}):
                edit = TextEdit(*word.span(), other)
                if (case := self._try(edit.applied(text))) and case.cures(self.case):
                    yield edit

    def _make_plain(self) -> None:
        cells = list(self.case.text)
        plainest = self.vocabulary.plainest if self.vocabulary else {}
        nodes = self._nodes() if plainest else []
        for place, char in product(range(len(cells)), _PLAIN):
            if simplicity(char) < simplicity(cells[place]):
                self._attempt(cells, (TextEdit(place, place + 1, char),))
        for node in nodes:
            if value := plainest.get(node.rule.lower()):
                self._attempt(cells, (TextEdit(node.start, node.end, value),))

    def _attempt(self, cells: list[str], move: _Move) -> FuzzCase | None:
        """Make the move if the bug stays. There is a cell for each original offset."""
        if self._spent:
            return None
        changed = _edited(cells, move)
        text = "".join(changed)
        self.read += len(cells) // 8
        if text == self.case.text or len(text) > len(self.case.text):
            return None
        case = self._try(text)
        if case and case.repeats(self.case):
            cured = (self._try("".join(_edited(changed, (c,)))) for c in self.cures)
            is_same_bug = not self.cures or any(
                each and each.cures(case) for each in cured
            )
            if is_same_bug and self._take(case):
                cells[:] = changed
        return case

    @property
    def _careful(self) -> bool:
        return (
            self.case.kind in ("valid-refused", "wrong-field")
            and len(self.case.text) <= _SMALL
            and not differs_everywhere(self.case)
        )

    def _nodes(self) -> list[InputPiece]:
        find = pieces if self.case.valid else borrowed_pieces
        return [n for n in find(self.oracle, self.case.text) if n.start < n.end]

    def _moves(self) -> list[_Move]:
        text, nodes = self.case.text, self._nodes()
        self.read += 50 * len(text)
        spans = {*_runs(range(len(text) + 1), _TINY)}
        for node in nodes:
            spans.update(_runs(node.cuts, 8))
        moves: list[_Move] = [(TextEdit(a, b),) for a, b in sorted(spans) if a < b]
        for node in nodes:
            if donor := self.donors.get(node.rule):
                moves.append((TextEdit(node.start, node.end, donor),))
        for outer, inner in _nestings(nodes):
            if len(text) > _SMALL + 8 * (inner.end - inner.start):
                continue  # a long text has too many small nodes to try each
            sides = TextEdit(outer.start, inner.start), TextEdit(inner.end, outer.end)
            moves.append(tuple(side for side in sides if side.start < side.end))
        order = _extent if self._careful else _growth
        return sorted(filter(None, dict.fromkeys(moves)), key=order)


def _extent(move: _Move) -> int:
    return move[-1].end - move[0].start


def _growth(move: _Move) -> int:
    return sum(len(new) - (end - start) for start, end, new in move)


def _covers(outer: TextEdit, inner: TextEdit) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _edited(cells: list[str], move: _Move) -> list[str]:
    cells = cells[:]
    for start, end, new in move:
        cells[start:end] = [new, *[""] * (end - start - 1)]
    return cells


def _runs(cuts: range | tuple[int, ...], few: int) -> Iterator[tuple[int, int]]:
    """Spans between cuts: all if they are few, else halves, quarters and so on."""
    last = len(cuts) - 1
    if last <= few:
        yield from combinations(cuts, 2)
        return
    size = 1 << last.bit_length()
    while size and last // size <= _SMALL:
        # Lists alternate items and separators, perhaps after an opening bracket.
        for first in *range(0, last, size), *range(1, last, size):
            yield cuts[first], cuts[min(first + size, last)]
        size //= 2
    if last <= _SMALL:  # such as an item with its separator
        for size in 2, 3, 4:
            yield from zip(cuts, cuts[size:], strict=False)


def _nestings(nodes: list[InputPiece]) -> Iterator[tuple[InputPiece, InputPiece]]:
    """Each node with the whole text, and with the nodes around it that it may replace."""
    around: dict[str, list[InputPiece]] = {}
    for node in nodes:
        same = around.setdefault(node.rule, [])
        while same and same[-1].end <= node.start:
            same.pop()
        for outer in nodes[0], *same[-1:], *same[len(same) // 2 :][:1]:
            yield outer, node
        same.append(node)
