"""Contexts: the remembered texts and the open stretches of one derivation."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from .errors import Undecided
from .stretches import (
    _CountedStretch,
    _DelimiterAhead,
    _IgnoringStretch,
    _RememberedStretch,
    _SameStretch,
    _Stretch,
    _Stretches,
)

_MAX_STRETCHES = 200  # that are open inside one another
_MAX_CONTEXTS = 1000  # at one offset

_Values = tuple[tuple[str, str], ...]  # each N's name and latest text, sorted by name
_new_tuple = tuple.__new__  # makes a named tuple in half the time of its constructor


class _Context(NamedTuple):
    values: _Values = ()
    stretches: _Stretches = ()  # those that are open, outermost first

    def value(self, name: str) -> str | None:
        for known, value in self.values:
            if known == name:
                return value
        return None

    def is_ignoring(self) -> bool:
        return _IgnoringStretch in map(type, self.stretches)

    def is_only_ignoring(self) -> bool:
        """If so it holds no offset, and all characters of a class are alike to it."""
        return all(type(each) is _IgnoringStretch for each in self.stretches)

    def is_full(self, offset: int) -> bool:
        """Whether a count or a `same` has no room for a character at `offset`."""
        return any(
            type(each) in (_CountedStretch, _SameStretch)
            and each.left(offset) is not None
            for each in self.stretches
        )

    def entered(self, stretch: _Stretch, forget: str | None = None) -> _Context:
        """The context with one more stretch open, and without the value `forget`.

        Forgetting a value lets derivations merge that differed only in it. The context
        must hold that value.
        """
        values, stretches = self
        if len(stretches) == _MAX_STRETCHES:
            message = f"more than {_MAX_STRETCHES} constraints lie inside one another"
            raise Undecided(message, reason="limit")
        if forget and len(values) == 1:
            values = ()
        elif forget:
            values = tuple([pair for pair in values if pair[0] != forget])
        return _new_tuple(_Context, (values, (*stretches, stretch)))

    def left(self, text: str, offset: int) -> _Context | None:
        """The context after the innermost stretch, if that can end at `offset`."""
        values, stretches = self
        at = len(stretches) - 1
        while type(stretches[at]) is _DelimiterAhead:
            at -= 1
        stretch, ahead = stretches[at], stretches[at + 1 :]
        if type(stretch) is _RememberedStretch:
            latest: _Values = ((stretch.name, stretch.value(text, offset)),)
            if values:
                latest = tuple(sorted(dict(values + latest).items()))
            return _new_tuple(_Context, (latest, stretches[:at] + ahead))
        # A delimiter has to come within the stretch that holds its `up to`.
        remains = None if ahead else stretch.left(offset)
        if remains is None:
            return None
        outer = stretches[:at]
        if remains and _already_awaits(outer, remains[0]):
            remains = ()
        return _new_tuple(_Context, (values, outer + remains))

    def read(self, text: str, offset: int) -> _Context | None:
        """The context after a character that the automaton reads, if it may come."""
        after: _Stretches = ()
        for stretch in self.stretches:
            if (onward := stretch.read(text, offset)) is None:
                return None
            after += onward
        return self if after == self.stretches else _Context(self.values, after)

    def read_in_gap(self, text: str, offset: int) -> list[_Context]:
        """The contexts after a character that is ignored, so the automaton stands still.

        It counts for the stretches outside the `ignoring`, but not for those inside.
        """
        values, stretches = self
        found = []
        for at, stretch in enumerate(stretches):
            if type(stretch) is not _IgnoringStretch:
                continue
            ways = stretch.read_in_gap(text[offset])
            if ways and (outer := _Context((), stretches[:at]).read(text, offset)):
                inner = [s.moved(text, offset, offset + 1) for s in stretches[at + 1 :]]
                found += [_Context(values, (*outer.stretches, w, *inner)) for w in ways]
        return found

    def moved(self, text: str, offset: int, to: int) -> _Context:
        """A copy in which `offset` is renumbered as `to`, for the next piece of text."""
        if not self.stretches:
            return self
        moved = tuple([each.moved(text, offset, to) for each in self.stretches])
        return _Context(self.values, moved)


def _already_awaits(stretches: _Stretches, delimiter: _Stretch) -> bool:
    """Empty rounds of a repetition can each ask for the same delimiter at one offset."""
    innermost = takewhile(lambda each: type(each) is _DelimiterAhead, stretches[::-1])
    return delimiter in innermost


def _too_many_contexts() -> Undecided:
    message = (
        f"at one place, more than {_MAX_CONTEXTS:,} derivations differ in their"
        " constraints"
    )
    return Undecided(message, reason="limit")
