"""Make an input smaller while it shows the same bug.

The danger is to slip from a new bug to a smaller, known one. So the subject must fail
in the same way, an invalid input must keep its fault and gain no other, and a valid
input keeps every part without which the subject would take it. The input also keeps to
the values that the user has given to rules, and its counts follow what they count.

A cure is an edit after which the subject is right. A move is a few edits that make the
input smaller. For most subjects, moves are tried one at a time. For a batch command,
hundreds are tried at once, and a second batch combines the moves that worked.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, groupby, islice, product
from typing import NamedTuple

from abnfc.testgen.fuzz.count_keeping import edited, has_ties
from abnfc.testgen.fuzz.fault_location import (
    Fault,
    borrowed_pieces,
    locate,
    sort_of_fault,
)
from abnfc.testgen.fuzz.field_comparison import differs_everywhere
from abnfc.testgen.fuzz.fuzz_inputs import Vocabulary
from abnfc.testgen.fuzz.fuzz_model import FuzzCase, Oracle
from abnfc.testgen.fuzz.input_structure import (
    RECASINGS,
    InputPiece,
    TextEdit,
    pieces,
    simplicity,
)
from abnfc.testgen.fuzz.subject_panel import Inquiry, SubjectView

_SMALL = 100  # up to this length, it is cheap to start with the small parts
_TINY = 16  # up to this length, every span is tried
_PLAIN = "0a"

# The work allowed for one input.
_MAX_CALLS, _MAX_BATCHED_CALLS = 1000, 4000
_MAX_TIMEOUTS = 8
_MAX_READ = 20_000_000  # characters put to the oracle

# How many moves go in one batch. Fewer for a crash, since each one restarts the command.
_BATCH, _CRASH_BATCH = 500, 8
_BATCH_CHARACTERS = 200_000
_CURES = (
    4  # how many cures are tried on a smaller text, to see that its bug is the same
)

_Move = tuple[TextEdit, ...]
# The text so far, with one string for each offset of the text that the moves were
# made for. A move therefore still applies after other moves have been made.
_Cells = list[str]


class _Attempt(NamedTuple):
    move: _Move
    text: str


class Shrinker:
    """`donors` has, for each rule, a text that the subject has no trouble with."""

    def __init__(
        self,
        view: SubjectView,
        case: FuzzCase,
        donors: Mapping[str, str],
        vocabulary: Vocabulary,
    ) -> None:
        self.case = case  # the smallest so far
        self.cures: list[TextEdit] = []  # edits after which the subject gets it right
        self._view, self._oracle = view, view.oracle
        self._donors, self._vocabulary = donors, vocabulary
        self._fault = self._fault_of(case.text)
        self._strays = vocabulary.strays(case.text)
        self._base = case.text  # the text that the moves were made for
        self._cells: _Cells = []
        self._repair: Fault | None = None  # of the base, if it is wrongly accepted
        self._calls = self._timeouts = self._read = 0

    def run(self) -> Inquiry[None]:
        seen = set()  # or two texts of equal length could replace each other for ever
        while self.case.text not in seen and not self._spent:
            seen.add(text := self.case.text)
            yield from self._reduce()
            if self.case.text != text:
                self.cures = []
        if len(self.case.text) <= _SMALL:
            self._start_pass()
            for moves in self._plain_moves():
                yield from self._make(iter(moves), note_cures=False)

    @property
    def _spent(self) -> bool:
        most = _MAX_BATCHED_CALLS if self._view.panel.batched else _MAX_CALLS
        return (
            self._calls >= most
            or self._timeouts >= _MAX_TIMEOUTS
            or self._read >= _MAX_READ
        )

    @property
    def _width(self) -> int:
        if not self._view.panel.batched or self.case.kind == "timed-out":
            return 1
        most = _CRASH_BATCH if self.case.kind == "crashed" else _BATCH
        return min(most, _BATCH_CHARACTERS // (len(self.case.text) + 1) + 4)

    @property
    def _careful(self) -> bool:
        """Whether to look for cures, which tell one bug in valid inputs from another."""
        return (
            self.case.kind in ("valid-refused", "wrong-field")
            and len(self.case.text) <= _SMALL
            and not differs_everywhere(self.case)
        )

    def _start_pass(self) -> None:
        self._base, self._cells = self.case.text, list(self.case.text)
        if self.case.kind == "invalid-accepted":
            self._repair = locate(self._oracle, self._base)

    def _text(self, cells: _Cells) -> str:
        return _joined(self._oracle, self._base, cells)

    def _reduce(self) -> Inquiry[None]:
        """One pass over the moves for the current text."""
        self._start_pass()
        self.cures = []
        careful, length = self._careful, len(self._cells)
        recasings = list(self._recasings()) if careful else []
        moves = self._moves()

        def worthwhile() -> Iterator[_Move]:
            for move in [*recasings, *moves]:
                if length > _SMALL and len(self.case.text) < length // 2:
                    return  # most of the other moves are for text that has gone
                if not self._spoils_a_cure(move):
                    yield move

        yield from self._make(worthwhile(), careful, only_to_cure=frozenset(recasings))

    def _make(
        self,
        moves: Iterator[_Move],
        note_cures: bool,
        only_to_cure: frozenset[_Move] = frozenset(),
    ) -> Inquiry[None]:
        """Make each move after which the bug is still there."""
        attempts = self._attempts(moves)
        while batch := list(islice(attempts, self._width)):
            cases = yield from self._ask(text for _, text in batch)
            working = []
            for (move, _), case in zip(batch, cases, strict=True):
                if note_cures and self._spoils_a_cure(move):
                    continue
                if case.repeats(self.case) and move not in only_to_cure:
                    working.append(move)
                elif note_cures and len(move) == 1 and case.cures(self.case):
                    self.cures += move
            if working:
                yield from self._combine(working)

    def _attempts(self, moves: Iterable[_Move]) -> Iterator[_Attempt]:
        for move in moves:
            if self._spent:
                return
            self._read += len(self._cells) // 8
            text = self._text(cells := _after(self._cells, move))
            is_progress = text != self.case.text and len(text) <= len(self.case.text)
            if is_progress and self._keeps_fault(cells) and self._is_alike(text):
                yield _Attempt(move, text)

    def _combine(self, moves: list[_Move]) -> Inquiry[None]:
        """Each move works alone. Make as many of them together as still show the bug."""
        orders = dict.fromkeys([(*sorted(moves, key=_growth),), (*moves,)])
        by_text = {
            self._text(cells): cells for order in orders for cells in self._chain(order)
        }
        cured = {text: self._cured(cells) for text, cells in by_text.items()}
        yield from self._ask([*by_text, *(t for ts in cured.values() for t in ts)])
        for text in sorted(by_text, key=simplicity):
            case, *others = yield from self._view.ask([text, *cured[text]])
            is_same_bug = not self.cures or any(each.cures(case) for each in others)
            if case.repeats(self.case) and is_same_bug:
                self.case, self._cells = case, by_text[text]
                self._strays = self._vocabulary.strays(text)
                return

    def _chain(self, moves: Iterable[_Move]) -> Iterator[_Cells]:
        """The text after one move, after two, and so on, skipping those that do not fit."""
        cells, text = self._cells, None
        for move in moves:
            new = self._text(more := _after(cells, move))
            if (
                (text is None or simplicity(new) < simplicity(text))
                and self._is_alike(new)
                and self._keeps_fault(more)
                and (not self.cures or self._cured(more))
                and self._is_allowed(new)
            ):
                cells, text = more, new
                yield cells

    def _cured(self, cells: _Cells) -> list[str]:
        """The text after each of a few cures, or after a plain character in its place."""
        variants = (
            (
                self._text(_after(cells, (cure._replace(new=new),)))
                for new in [cure.new, *_PLAIN]
            )
            for cure in self.cures
        )
        texts = (next(filter(self._is_alike, each), None) for each in variants)
        return list(islice((text for text in texts if text is not None), _CURES))

    def _spoils_a_cure(self, move: _Move) -> bool:
        """Whether it overwrites a part that is known to cause the trouble."""
        return any(_covers(edit, cure) for edit in move for cure in self.cures)

    def _is_alike(self, text: str) -> bool:
        """False if the oracle alone can tell that the text shows something else."""
        self._read += len(text) + 100
        valid = self._oracle.verdict(text)
        return valid == self.case.valid and self._fault_of(text) == self._fault

    def _keeps_fault(self, cells: _Cells) -> bool:
        """Whether a wrongly accepted text keeps its fault, and gains no other."""
        if self.case.kind != "invalid-accepted":
            return True
        oracle, fault = self._oracle, self._repair
        self._read += len(cells) + 100
        if not fault:
            old, new = (oracle.mismatch(t) for t in (self._base, self._text(cells)))
            return getattr(old, "expected", None) == getattr(new, "expected", None)
        end = fault.end - (len(fault.mended) - len(self._base))
        before, after = cells[: fault.start], cells[end:]
        repair = [*fault.mended[fault.start : fault.end]]
        # The repair may suit only the longer text, so taking the fault out counts too.
        return any(
            oracle.matches(_joined(oracle, fault.mended, [*before, *middle, *after]))
            for middle in (repair, [""] * len(repair))
        )

    def _ask(self, texts: Iterable[str]) -> Inquiry[list[FuzzCase]]:
        texts = list(texts)
        new = {text for text in texts if text not in self._view.panel.cases}
        cases = yield from self._view.ask(texts)
        self._calls += len(new)
        self._timeouts += sum(
            answer.verdict == "timed-out"
            for case in cases
            if case.text in new
            for answer in case.answers
        )
        return cases

    def _is_allowed(self, text: str) -> bool:
        """False if the text strays further from the user's values than the case does."""
        return self._vocabulary.allows_recasing(self.case.text, text) and (
            None in self._strays or self._vocabulary.strays(text) <= self._strays
        )

    def _fault_of(self, text: str) -> str | None:
        if self.case.kind != "invalid-accepted" or not text:
            return None
        return sort_of_fault(self._oracle, text)

    def _nodes(self) -> list[InputPiece]:
        find = pieces if self.case.valid else borrowed_pieces
        return [n for n in find(self._oracle, self.case.text) if n.start < n.end]

    def _recasings(self) -> Iterator[_Move]:
        """A quoted string has no node of its own, so no other move would blame it."""
        for word in re.finditer("[A-Za-z]+", self.case.text):
            for other in sorted({way(word[0]) for way in RECASINGS} - {word[0]}):
                yield (TextEdit(*word.span(), other),)

    def _plain_moves(self) -> list[Iterable[_Move]]:
        """First make each character plain, then give each rule its plainest value."""
        plainest = self._vocabulary.plainest
        characters = (
            (TextEdit(place, place + 1, char),)
            for place, char in product(range(len(self._cells)), _PLAIN)
            if simplicity(char) < simplicity(self._cells[place])
        )
        values = [
            (TextEdit(node.start, node.end, value),)
            for node in (self._nodes() if plainest else [])
            if (value := plainest.get(node.rule.lower()))
        ]
        return [characters, values]

    def _moves(self) -> Sequence[_Move]:
        """Cut out a span, give a node a donor's text, or put a node in place of its ancestor."""
        text, nodes = self.case.text, self._nodes()
        self._read += 50 * len(text)
        spans = {*_runs(range(len(text) + 1), _TINY)}
        for node in nodes:
            spans.update(_runs(node.cuts, 8))
        moves: list[_Move] = [(TextEdit(a, b),) for a, b in sorted(spans) if a < b]
        for node in nodes:
            if donor := self._donors.get(node.rule):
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


def _after(cells: _Cells, move: _Move) -> _Cells:
    cells = cells[:]
    for start, end, new in move:
        cells[start:end] = [new, *[""] * (end - start - 1)]
    return cells


def _joined(oracle: Oracle, base: str, cells: _Cells) -> str:
    """The text of cells that were made for `base`, with its counts brought up to date."""
    if not has_ties(oracle, base):
        return "".join(cells)
    edits = []
    for differs, run in groupby(range(len(base)), lambda at: cells[at] != base[at]):
        if differs:
            offsets = list(run)
            start, end = offsets[0], offsets[-1] + 1
            edits.append(TextEdit(start, end, "".join(cells[start:end])))
    return edited(oracle, base, edits)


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
