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
    """The offsets in its contexts are into `text`, the piece that it was given last."""

    __slots__ = ("contexts", "offset", "text")
    automaton: _SlottedAutomaton

    def __init__(
        self, automaton: _SlottedAutomaton, rule: _Rule, view: _View, budget: _Budget
    ) -> None:
        _Run.__init__(self, automaton, rule, view, budget)
        self.contexts: _Contexts = _NO_CONTEXTS
        self.text, self.offset = "", 0  # the offset is that of the next character

    def read(self, piece: _Text, classes: Sequence[int], start: int = 0) -> int:
        """`start` must be 0, except in the first piece."""
        if self.length:
            self.contexts = tuple(
                [each.moved(self.text, self.offset, 0) for each in self.contexts]
            )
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
        self.text, self.offset = text, offset
        self._pay(offset - start, cells)
        return offset

    def _glide(self, classes: Sequence[int], offset: int, stop: int, shift: int) -> int:
        """Take the steps that the rows hold, up to `stop`. Returns the offset reached."""
        while True:
            end = stop if stop - offset < _CHUNK else offset + _CHUNK
            part, loops = classes[offset:end], self.row[-1].loops
            if loops and _is_all_in(part, loops):
                offset = end  # as in `*OCTET`
            else:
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
            context = _after_events(self.contexts[slot], events, self.text, self.offset)
            if context and not context.is_full(self.offset):
                return True
        return False

    def _fork(self, cls: int) -> _Fork:
        while True:
            threads: _SlottedThreads = self.row[-1]
            if fork := threads.forks.get(cls) or self.automaton.fork(threads, cls):
                return fork
            self.row = self.automaton.restored(threads, self.spilled.pop()).row

    def _last_step(self) -> _TreeStep | None:
        cls = self.automaton.end_of_text
        answers: tuple[int, ...] = ()
        fork = self.row[-1].forks.get(cls) or self._fork(cls)
        for slot, events in fork.questions:
            after = _after_events(self.contexts[slot], events, self.text, self.offset)
            answers += (0,) if after and not after.stretches else (-1,)
        if 0 not in answers:
            return None
        return fork.steps.get(answers) or self.automaton.answered(
            self.row[-1], fork, answers
        )

    def _step(self, cls: int, text: str, offset: int) -> _TreeStep | None:
        """Ask the contexts about one character, and move them past it. None if it cannot
        come.
        """
        fork = self.row[-1].forks.get(cls) or self._fork(cls)
        can_ignore = self.automaton.can_ignore
        if not fork.questions and not can_ignore:  # as after the end of a message
            return None
        if len(fork.questions) == 1 and not can_ignore:  # the usual case, in short
            ((slot, events),) = fork.questions
            after = _after_events(self.contexts[slot], events, text, offset)
            if after and after.stretches:
                after = after.read(text, offset)
            if not after:
                return None
            self.contexts = (after,)
            return fork.steps.get((0,)) or self.automaton.answered(
                self.row[-1], fork, (0,)
            )
        contexts = self.contexts[: self.row[-1].slot_count]
        if can_ignore and (known := fork.gap_steps.get(contexts)):
            step, self.contexts = known
            return step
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
        key, self.contexts = tuple(answers), tuple(slots)
        step = fork.steps.get(key) or self.automaton.answered(self.row[-1], fork, key)
        if can_ignore and _depends_on_class_alone(fork, contexts):
            known = step, self.contexts
            self.automaton.cache.keep(fork.gap_steps, contexts, known, len(slots))
        return step


def _is_all_in(classes: Sequence[int], loops: bytes) -> bool:
    if type(classes) is not bytes:
        return False
    return (
        classes[0] in loops
        and classes[-1] in loops
        and not classes.translate(None, loops)
    )


def _depends_on_class_alone(fork: _Fork, contexts: _Contexts) -> bool:
    has_events = any(events for _, events in fork.questions)
    return not has_events and all(each.is_only_ignoring() for each in contexts)
