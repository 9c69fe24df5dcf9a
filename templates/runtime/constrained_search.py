"""The search for a tree under constraints.

Where the plain search has an offset, this has the number of a pair (offset, context).
"""

from __future__ import annotations

from .alphabet import _as_str, _Text
from .automaton import _Automaton
from .contexts import _Context
from .derivations import _Derivation
from .errors import _Budget
from .events import _events_in, _first_event
from .items import _Item
from .options import _Options
from .search import _STEPS_PER_TASK, _Invocation, _Search, _Task

_Position = tuple[int, _Context]


class _ConstrainedSearch(_Search):
    def __init__(
        self,
        automaton: _Automaton,
        options: _Options,
        text: _Text,
        budget: _Budget,
        *,
        lenient: bool = False,
        every_way: bool = False,
    ) -> None:
        super().__init__(
            automaton, options, text, budget, lenient=lenient, every_way=every_way
        )
        self.text, self.alphabet = _as_str(text), automaton.grammar.alphabet
        self.always_viable = -1 << _first_event(self.alphabet)
        self.classes_by_offset, self.classes = self.classes, []
        self.positions: list[_Position] = []
        self.numbers: dict[_Position, int] = {}
        self._number(0, _Context())
        self.end = -1  # stands for the end of the text, whatever values are left

    def _number(self, offset: int, context: _Context) -> int:
        number = self.numbers.setdefault((offset, context), len(self.positions))
        if number == len(self.positions):
            self.positions.append((offset, context))
            self.classes.append(self.classes_by_offset[offset])
        return number

    def _read(self, task: _Task) -> None:
        rank, _, then, classes = task.option
        start, context = self.positions[task.offset]
        onward: list[_Position] = []
        for _, event in _events_in(classes, self.alphabet):
            if after := event.change(context, self.text, start, *event.arguments):
                onward.append((start, after))
        if not classes & self.always_viable and (
            after := context.read(self.text, start)
        ):
            onward.append((start + 1, after))
            for offset, context in onward:  # and any gaps that follow, the longest last
                if offset < len(self.text):
                    gaps = context.read_in_gap(self.text, offset)
                    onward += [(offset + 1, each) for each in gaps]
                    self.budget.spend(_STEPS_PER_TASK * len(gaps))
        for number, (offset, context) in enumerate(onward):
            way = _Derivation(task.before, rank - number / len(onward), offset - start)
            self._reach(then, task.invocation, self._number(offset, context), way)

    def _reach(
        self, item: _Item | None, invocation: _Invocation, offset: int, way: _Derivation
    ) -> None:
        if not item and invocation is self.root:
            end, context = self.positions[offset]
            if end == len(self.text) and not context.stretches:
                whole = way.remade(way.before, way.inner)
                self._is_first((None, invocation, self.end), whole)
        super()._reach(item, invocation, offset, way)
