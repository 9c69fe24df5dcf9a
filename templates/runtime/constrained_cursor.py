"""A cursor for a rule with constraints: it keeps one state for each context."""

from __future__ import annotations

from collections.abc import Sequence

from .alphabet import _CHUNK, _LONG_CHUNK, _as_str, _Text
from .constrained_automaton import _ConstrainedAutomaton, _SpilledPart
from .contexts import _MAX_CONTEXTS, _Context, _too_many_contexts
from .cursor import _Cursor, _Expected
from .errors import _MAX_DEPTH, Undecided, _too_deep
from .events import _HUGE_COUNT, _after_events
from .frames import _Allowed
from .items import _Unknown
from .literals import _first_classes
from .rules import _Rule
from .states import _Row, _State
from .stretches import _CountedStretch, _DelimiterAhead, _IgnoringStretch, _SameStretch

_SHORT_RUN = 256  # characters, after which a cursor looks whether it can skip ahead
_FREE_CONTEXTS = 16  # a step is charged for those beyond this
_STEPS_PER_CONTEXT = 100
# Frames visited between two characters. A rule that calls itself after a constraint that
# has read nothing would go on for ever.
_MAX_EVENT_WORK = 20_000

# The derivations that agree about their context and about what they have spilled.
_Branches = dict[tuple[_Context, _SpilledPart | None], _State]


class _ConstrainedCursor(_Cursor):
    """Its states go along their rows until an event is possible or a context has to see a
    character. That character is then taken by `_take`, which asks each context.

    Between calls, the offsets in its contexts count from the next character.
    """

    automaton: _ConstrainedAutomaton

    def _start(self, rule: _Rule, allowed: _Allowed) -> None:
        self.rule, self.is_lenient = rule, allowed != frozenset()
        self.end_of_text = self.automaton.grammar.alphabet.size
        start = self.automaton.states.start(rule, allowed)
        self.branches: _Branches = {(_Context(), None): start}
        self.met: frozenset[_Unknown] = frozenset()
        self.lacking = ""  # an N that was needed, and that the start rule cannot reach
        # Routes leave out the events that lead nowhere, which `met` and `lacking` need.
        self.may_use_routes = not (self.is_lenient or rule.lacks)

    def can_end(self) -> bool:
        return self._can_end(self.branches, "", 0)

    def _can_end(self, branches: _Branches, text: str, offset: int) -> bool:
        ended = self._by_routes(branches, text, offset, self.end_of_text)
        if ended is not None:
            return any(not context.stretches for context, _ in ended)
        for (context, _), state in self._with_events(branches, text, offset).items():
            if state.ends and not context.stretches:
                return True
        return False

    def check_steps(self) -> None:
        super().check_steps()
        # `can_end` comes first, as it may be what finds a rule to be lacking.
        is_in_doubt = self.rule.lacks and (
            self.is_dead or not self.can_end() or self.ends
        )
        if is_in_doubt and self.lacking:
            raise Undecided(
                f"the answer depends on the {self.lacking} that comes before the"
                f" {self.rule.name}; match a rule that holds them both"
            )

    def unknowns_met(self) -> frozenset[_Unknown]:
        self._with_events(self.branches, "", 0)
        return self.met

    def expected(self) -> _Expected:
        classes, chars, missing, is_spent = 0, "", set[int](), False
        alphabet = self.automaton.grammar.alphabet
        for context, _ in self.branches:
            for at, stretch in enumerate(context.stretches):
                if type(stretch) is _IgnoringStretch:
                    outer = _Context((), context.stretches[:at])
                    more = self._allowed_by(outer, stretch.gap_classes())
                    classes, chars = classes | more.classes, chars + more.chars
        for (context, _), state in self._with_events(self.branches, "", 0).items():
            more = self._allowed_by(
                context, _first_classes(state) & alphabet.everything
            )
            classes, chars = classes | more.classes, chars + more.chars
            ends = [s.end for s in context.stretches if type(s) is _CountedStretch]
            if ends and all(ends):
                missing.add(ends[0])
            is_spent |= not all(ends)
        least = min(missing, default=0) if classes or chars else 0
        least = -1 if least > _HUGE_COUNT // 2 else least
        return _Expected(classes, chars, least, is_spent)

    def _allowed_by(self, context: _Context, classes: int) -> _Expected:
        """Narrow the classes to the characters that the context lets come next."""
        chars: set[str] | None = None
        for stretch in context.stretches:
            if type(stretch) is _CountedStretch and not stretch.end:
                classes = 0
            elif isinstance(stretch, (_SameStretch, _DelimiterAhead)):
                chars = set(stretch.wanted(0))
            elif type(stretch) is _IgnoringStretch:
                if stretch.opens_with_gap:
                    classes &= stretch.gap_classes()
                elif stretch.left(0) is None:
                    classes = 0
        if chars is None:
            return _Expected(classes)
        class_of = self.automaton.grammar.alphabet.class_of
        fitting = (
            c for c in chars if classes >> class_of(c) & 1 and context.read(c, 0)
        )
        return _Expected(0, "".join(fitting))

    def _read(self, text: _Text, start: int, stop: int) -> None:
        size = _CHUNK
        while start < stop and not self.is_dead:
            end, size = min(start + size, stop), _LONG_CHUNK
            before = self.branches, self.offset, self.budget.spent
            self._read_piece(text[start:end])
            if self.is_dead and end - start > 1:
                # Looking ahead has dropped derivations that were bound to fail, though
                # they might have got further. So go over the last part without looking.
                end = start + self.offset - before[1]
                self.branches, self.offset, self.budget.spent = before
                self.is_dead = False
                if self.ends:
                    self.ends = [each for each in self.ends if each <= self.offset]
                self._read_piece(text[start:end])
                while end < stop and not self.is_dead:
                    self._read_piece(text[end : end + 1])
                    end += 1
            start = end

    def _read_piece(self, piece: _Text) -> None:
        text, classes = _as_str(piece), self.automaton.grammar.alphabet.classify(piece)
        branches, offset = self.branches, 0
        while offset < len(text):
            branches, reached = self._glide(branches, text, classes, offset)
            is_stuck = reached < len(text) and len(branches) == 1 and self.ends is None
            if is_stuck or reached == offset:
                offset = reached
                if not (after := self._take(branches, text, offset, classes[offset])):
                    self.is_dead = True
                    break
                branches, reached = after, offset + 1
            offset = reached
            if self.ends is not None and self._can_end(branches, text, offset):
                self.ends.append(self.offset + offset)
        self.branches = {}
        for (context, spilled), state in branches.items():
            self._add(self.branches, context.moved(text, offset, 0), spilled, state)
        self.offset += offset

    def _glide(
        self, branches: _Branches, text: str, classes: Sequence[int], offset: int
    ) -> tuple[_Branches, int]:
        """Go on while every state's row has a step and no context needs the character."""
        stop, is_alone = len(text), len(branches) == 1
        if not is_alone:
            stop = min(stop, offset + _CHUNK // 16)
        for context, spilled in branches:
            if self.room - (spilled.depth if spilled else 0) < self.automaton.window:
                return branches, offset  # near max_depth, each step is checked
            for stretch in context.stretches:
                stop = stretch.horizon(text, offset, stop)
            if self.ends is not None and _CountedStretch not in map(type, context[1]):
                stop = min(stop, offset + 1)
        if stop == offset:
            return branches, offset
        if is_alone:  # the usual case, in short
            ((key, state),) = branches.items()
            row, stop = self._along(state.row, classes, offset, stop)
            return {key: row[-1]}, stop
        # Newer branches come first, as they tend to stop sooner. One that refuses the first
        # character is dropped: short of a horizon, no gap can keep it alive.
        reached = []
        for key, state in reversed(branches.items()):
            if state.row[classes[offset]] is not self.dead:
                row, stop = self._along(state.row, classes, offset, stop)
                if stop == offset:
                    return branches, offset
                reached.append((key, state, row, stop))
        after = {}
        for key, state, row, end in reversed(reached):
            if end > stop:
                row, end = self._along(state.row, classes, offset, stop)
            if end < stop:  # another thread has just dropped the cache
                return branches, offset
            after[key] = row[-1]
        if not after:
            return branches, offset
        if len(branches) > _FREE_CONTEXTS:
            self.budget.spend(len(branches) * (stop - offset))
        return after, stop

    def _along(
        self, row: _Row, classes: Sequence[int], offset: int, stop: int
    ) -> tuple[_Row, int]:
        """The last row and offset before `stop`, or before a step that is not plain."""
        unlearned, dead, size = self.unlearned, self.dead, _SHORT_RUN
        while offset < stop:
            for cls in classes[offset : min(stop, offset + 8)]:
                onward = row[cls]
                if onward is unlearned and self.automaton.learn_plain(row, cls):
                    onward = row[cls]
                if onward is unlearned or onward is dead:
                    return row, offset
                row, offset = onward, offset + 1
            if stop - offset <= 8:
                continue
            rest = iter(classes[offset : min(offset + size, stop)])
            for a, b, c, d, e, f, g, h in zip(*[rest] * 8, strict=False):
                onward = row[a][b][c][d][e][f][g][h]
                if onward is unlearned or onward is dead:
                    break
                row, offset = onward, offset + 8
            else:
                size = min(2 * size, _CHUNK)
                if stop - offset > _SHORT_RUN and row[classes[offset]] is row:
                    offset = _after_loop(row, classes, offset, stop)
        return row, offset

    def _take(self, branches: _Branches, text: str, offset: int, cls: int) -> _Branches:
        """Take one character. Within a plain `ignoring`, such a step is cached."""
        automaton = self.automaton
        if (
            self.is_lenient
            or self.room < _MAX_DEPTH
            or not self._has_gaps_alone(branches)
        ):
            return self._branches_after(branches, text, offset, cls)
        key, spent = (cls, *branches.items()), self.budget.spent
        if (after := automaton.gap_steps.get(key)) is None:
            after = self._branches_after(branches, text, offset, cls)
            if self.budget.spent == spent:
                automaton.cache.keep(automaton.gap_steps, key, after, 4 * len(key))
        return after

    def _has_gaps_alone(self, branches: _Branches) -> bool:
        """Whether the next step depends on nothing but the class of its character."""
        for (context, spilled), state in branches.items():
            if spilled or self.automaton.events(state):
                return False
            if not context.is_only_ignoring():
                return False
        return True

    def _branches_after(
        self, branches: _Branches, text: str, offset: int, cls: int
    ) -> _Branches:
        """Take one character in each way that the contexts allow."""
        after: _Branches = {}
        for (context, spilled), state in branches.items():
            if context.is_ignoring():
                for onward in context.read_in_gap(text, offset):
                    self._add(after, onward, spilled, state)
        if (stepped := self._by_routes(branches, text, offset, cls)) is not None:
            for context, state in stepped:
                if read := context.read(text, offset):
                    self._add(after, read, None, state)
        else:
            ready = self._with_events(branches, text, offset)
            for (context, spilled), state in ready.items():
                state, spilled = self._stepped(state, spilled, cls)
                if state.entries and (read := context.read(text, offset)):
                    self._add(after, read, spilled, state)
        if len(after) > _FREE_CONTEXTS:
            self.budget.spend(_STEPS_PER_CONTEXT * (len(after) - _FREE_CONTEXTS))
        return after

    def _by_routes(
        self, branches: _Branches, text: str, offset: int, cls: int
    ) -> list[tuple[_Context, _State]] | None:
        """The context after the events and the last state, for each route that is open.

        This is the fast way over events. None means that `_with_events` has to be used.
        """
        automaton, found = self.automaton, []
        is_near_limit = len(branches) > _FREE_CONTEXTS or self.room < automaton.window
        if is_near_limit or not self.may_use_routes:
            return None
        for (context, spilled), state in branches.items():
            if spilled or (routes := automaton.routes(state, cls)) is None:
                return None
            for events, after in routes:
                if onward := _after_events(context, events, text, offset):
                    found.append((onward, after))
        return found

    def _with_events(self, branches: _Branches, text: str, offset: int) -> _Branches:
        """The branches, and those that events lead to without a character being read."""
        found: _Branches = {}
        todo = [(*key, state) for key, state in branches.items()]
        work = 0
        for context, spilled, state in todo:
            if spilled and state.returns_to_spilled:
                state = self.automaton.restored(state, spilled.state)
                spilled = spilled.below
            if not self._add(found, context, spilled, state):
                continue
            work += len(found[context, spilled].live)
            if work > _MAX_EVENT_WORK or len(found) > _MAX_CONTEXTS:
                raise _too_many_contexts()
            if self.is_lenient:
                self.met = self.met.union(*[f.unknowns() for _, f in state.live])
            for cls, event in self.automaton.events(state):
                if onward := event.change(context, text, offset, *event.arguments):
                    after, below = self._stepped(state, spilled, cls)
                    todo.append((onward, below, after))
                elif lacking := [n for n in event.recalls if n in self.rule.lacks]:
                    self.lacking = lacking[0]
        return found

    def _add(
        self,
        branches: _Branches,
        context: _Context,
        spilled: _SpilledPart | None,
        state: _State,
    ) -> bool:
        """Whether the state brings any derivation that was not there."""
        if other := branches.get((context, spilled)):
            state = self.automaton.states.union(other, state)
        branches[context, spilled] = state
        return state is not other

    def _stepped(
        self, state: _State, spilled: _SpilledPart | None, cls: int
    ) -> tuple[_State, _SpilledPart | None]:
        step = self.automaton.step(state, cls)
        if not isinstance(step, _State):
            step, charge, outer = step
            self.budget.spend(charge)
            if outer:
                spilled = self.automaton.spilled(outer, spilled)
        if step.depth + (spilled.depth if spilled else 0) > self.room:
            raise _too_deep(self.max_depth)
        return step, spilled


def _after_loop(row: _Row, classes: Sequence[int], offset: int, stop: int) -> int:
    """Skip in bulk the characters on which a row leads to itself, as in `*OCTET`."""
    if not isinstance(classes, bytes):
        return offset
    loops = bytes([cls for cls, onward in enumerate(row[:256]) if onward is row])
    others = classes[offset:stop].translate(None, loops)
    return classes.index(others[0], offset) if others else stop
