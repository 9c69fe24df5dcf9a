"""One run of threads with contexts over a text, which leaves a trail."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .alphabet import _CHUNK
from .constrained_threads import _Fork, _SlottedAutomaton, _SlottedThreads
from .contexts import _MAX_CONTEXTS, _Context, _too_many_contexts
from .errors import _Budget
from .paths import _View
from .rules import _Rule
from .stretches import _CountedStretch, _IgnoringStretch
from .threads import _TreeRow
from .trails import _STEPS_PER_RECORD, _follow_rows, _SlowSteps, _Trail


class _ConstrainedRun(_SlowSteps):
    """The offsets in its trail count from `start`; all others are offsets in `text`."""

    __slots__ = ("classes", "contexts", "row", "start", "text", "trail")
    automaton: _SlottedAutomaton

    def __init__(
        self,
        automaton: _SlottedAutomaton,
        rule: _Rule,
        view: _View,
        budget: _Budget,
        text: str,
        classes: Sequence[int],
        start: int = 0,
    ) -> None:
        super().__init__(automaton, budget)
        self.text, self.classes, self.start = text, classes, start
        self.row: _TreeRow = automaton.start(rule, view).row
        self.contexts = [_Context()]  # by slot
        self.trail: _Trail = []

    def advance(self) -> int:
        """Take as much as can be taken. Returns the offset that is reached."""
        text, classes, trail = self.text, self.classes, self.trail
        offset, end = self.start, len(text)
        while offset < end:
            stop, before, records = min(offset + _CHUNK, end), offset, len(trail)
            for context in self.contexts:
                if context.stretches:
                    stop = context.horizon(text, offset, stop)
            if stop > offset:
                self.row, offset = _follow_rows(
                    self.row, classes[offset:stop], offset - self.start, trail
                )
                offset += self.start
            is_stuck = offset < end and not self._take(classes[offset], offset)
            self.budget.spend(
                offset - before + _STEPS_PER_RECORD * (len(trail) - records)
            )
            if is_stuck or offset == end:
                break
            offset += 1
        return offset

    def finish(self, offset: int) -> bool:
        """End the text at `offset`, if it can end there."""
        return self._take(self.automaton.end_of_text, offset)

    def can_continue(self, offset: int) -> bool:
        """False only if no character at all could come at `offset`."""
        if any(_IgnoringStretch in map(type, c.stretches) for c in self.contexts):
            return True
        full = _CountedStretch(offset)
        for slot, events in self._fork(self.automaton.any_character).questions:
            context = self._after(self.contexts[slot], events, offset)
            if context and full not in context.stretches:
                return True
        return False

    def _fork(self, cls: int) -> _Fork:
        while True:
            threads: _SlottedThreads = self.row[-1]
            if cls in threads.forks:
                fork = threads.forks.get(cls)
            else:
                fork = self.automaton.fork(threads, cls)
            if fork:
                return fork
            if self.spilled:
                self.row = self.automaton.put_back(threads, self.spilled.pop()).row

    def _after(self, context: Any, events: Any, offset: int) -> _Context | None:
        for change, arguments, _, _ in events:
            if not (context := change(context, self.text, offset, *arguments)):
                return None
        return context  # type: ignore[no-any-return]

    def _take(self, cls: int, offset: int) -> bool:
        """Take one character with care, or the end of the text. False if it cannot come."""
        fork = self.row[-1].forks.get(cls) or self._fork(cls)
        text, contexts, is_end = (
            self.text,
            self.contexts,
            cls == self.automaton.end_of_text,
        )
        slots: dict[_Context, int] = {}
        answers: list[object] = []
        for slot, events in fork.questions:
            after = self._after(contexts[slot], events, offset)
            if after and is_end:
                after = None if after.stretches else _Context()
            elif after and after.stretches:
                after = after.read(text, offset)
            answers.append(slots.setdefault(after, len(slots)) if after else -1)
        threads = self.row[-1]
        if self.automaton.can_ignore and not is_end:
            for slot, context in enumerate(contexts):
                gaps = (
                    context.read_in_gap(text, offset) if slot in threads.slots else ()
                )
                answers.append(tuple([slots.setdefault(c, len(slots)) for c in gaps]))
        if not slots:
            return False
        if len(slots) > _MAX_CONTEXTS:
            raise _too_many_contexts()
        key = tuple(answers)
        step = fork.steps.get(key) or self.automaton.answered(threads, fork, key)
        self.row, origins = self.taken(step, offset - self.start)
        self.contexts = list(slots)
        if origins:
            self.trail.append((offset - self.start, origins))
        return True
