"""A run of the threads for a rule with constraints, which keeps their contexts."""

from __future__ import annotations

from collections.abc import Sequence

from .alphabet import _CHUNK, _as_str, _Text
from .constrained_threads import _Fork, _SlottedAutomaton, _SlottedThreads
from .contexts import _MAX_CONTEXTS, _Context, _too_many_contexts
from .errors import _Budget
from .events import _after_events
from .paths import _View
from .rules import _Rule
from .threads import _NO_STEP, _TreeStep
from .trails import _Run

_Contexts = tuple[_Context, ...]  # by slot
_NO_CONTEXTS = (_Context(),)


class _ConstrainedRun(_Run):
    """Between calls, the offsets in its contexts count from the next character."""

    __slots__ = ("contexts",)
    automaton: _SlottedAutomaton

    def __init__(
        self, automaton: _SlottedAutomaton, rule: _Rule, view: _View, budget: _Budget
    ) -> None:
        _Run.__init__(self, automaton, rule, view, budget)
        self.contexts: _Contexts = _NO_CONTEXTS

    def read(self, piece: _Text, classes: Sequence[int], start: int = 0) -> int:
        """`start` must be 0, except in the first piece."""
        text, offset, end = _as_str(piece), start, len(classes)
        shift, cells = self.length - start, len(self.trail)
        while offset < end:
            stop = end
            for context in self.contexts:
                for stretch in context.stretches:
                    stop = stretch.horizon(text, offset, stop)
            if stop > offset:
                offset = self._glide(classes, offset, stop, shift)
                if offset == end:
                    break
                if offset < stop and classes[offset] not in self.row[-1].forks:
                    self._fork(classes[offset])  # which may put the step in the row
                    if self.row[classes[offset]][1] is not _NO_STEP:
                        continue
            step = self._step(classes[offset], text, offset)
            if not step:
                break
            self._apply(step, offset + shift)
            offset += 1
        if self.contexts != _NO_CONTEXTS:
            self.contexts = tuple([c.moved(text, offset, 0) for c in self.contexts])
        self._pay(offset - start, cells)
        return offset

    def _glide(self, classes: Sequence[int], offset: int, stop: int, shift: int) -> int:
        """Take the steps that the rows hold, up to `stop`. Returns the offset reached."""
        while True:
            end = min(offset + _CHUNK, stop)
            part, loops = classes[offset:end], self.row[-1].loops
            if type(part) is bytes and part[0] in loops and part[-1] in loops:
                part = part if part.translate(None, loops) else b""  # as in `*OCTET`
            offset = end - self._follow_rows(iter(part), shift + end - 1)
            if offset < end or end == stop:
                return offset

    def finish(self) -> bool:
        step = self._last_step()
        if step:
            self._apply(step, self.length)
        return step is not None

    def can_end(self) -> bool:
        return self._last_step() is not None

    def may_continue(self) -> bool:
        if any(context.is_ignoring() for context in self.contexts):
            return True
        for slot, events in self._fork(self.automaton.any_character).questions:
            context = _after_events(self.contexts[slot], events, "", 0)
            if context and not context.is_full():
                return True
        return False

    def _fork(self, cls: int) -> _Fork:
        while True:
            threads: _SlottedThreads = self.row[-1]
            if fork := threads.forks.get(cls) or self.automaton.fork(threads, cls):
                return fork
            self.row = self.automaton.restored(threads, self.spilled.pop()).row

    def _last_step(self) -> _TreeStep | None:
        fork = self._fork(self.automaton.end_of_text)
        answers = []
        for slot, events in fork.questions:
            after = _after_events(self.contexts[slot], events, "", 0)
            answers.append(0 if after and not after.stretches else -1)
        return self._answered(fork, tuple(answers)) if 0 in answers else None

    def _step(self, cls: int, text: str, offset: int) -> _TreeStep | None:
        """Ask the contexts about one character, and move them past it. None if it cannot
        come.
        """
        fork = self.row[-1].forks.get(cls) or self._fork(cls)
        contexts = self.contexts[: self.row[-1].slot_count]
        can_ignore = self.automaton.can_ignore
        if can_ignore and (known := fork.gap_steps.get(contexts)):
            step, self.contexts = known
            return step
        if len(fork.questions) == 1 and not can_ignore:  # the usual case, in short
            ((slot, events),) = fork.questions
            after = _after_events(contexts[slot], events, text, offset)
            if not after or not (after := after.read(text, offset)):
                return None
            self.contexts = (after,)
            return self._answered(fork, (0,))
        slots: dict[_Context, int] = {}
        answers: list[int | tuple[int, ...]] = []
        for slot, events in fork.questions:
            after = _after_events(contexts[slot], events, text, offset)
            if after and after.stretches:
                after = after.read(text, offset)
            answers.append(slots.setdefault(after, len(slots)) if after else -1)
        if can_ignore:
            live = self.row[-1].slots
            for slot, context in enumerate(contexts):
                gaps = context.read_in_gap(text, offset) if slot in live else ()
                answers.append(tuple([slots.setdefault(c, len(slots)) for c in gaps]))
        if not slots:
            return None
        if len(slots) > _MAX_CONTEXTS:
            raise _too_many_contexts()
        step, self.contexts = self._answered(fork, tuple(answers)), tuple(slots)
        if can_ignore and _depends_on_class_alone(fork, contexts):
            known = step, self.contexts
            self.automaton.cache.keep(fork.gap_steps, contexts, known, len(slots))
        return step

    def _answered(
        self, fork: _Fork, answers: tuple[int | tuple[int, ...], ...]
    ) -> _TreeStep:
        return fork.steps.get(answers) or self.automaton.answered(
            self.row[-1], fork, answers
        )


def _depends_on_class_alone(fork: _Fork, contexts: _Contexts) -> bool:
    has_events = any(events for _, events in fork.questions)
    return not has_events and all(each.is_only_ignoring() for each in contexts)
