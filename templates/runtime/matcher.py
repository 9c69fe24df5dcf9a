"""Matching a text that arrives in pieces."""

from __future__ import annotations

from copy import copy

from .alphabet import _checked, _Text
from .compiled import _GRAMMAR
from .cursor import _Cursor
from .errors import _MAX_DEPTH, _MAX_STEPS, Undecided
from .frames import _ALL_UNKNOWNS, _NO_UNKNOWNS
from .mismatch import Mismatch, _Excerpt
from .verdicts import _cursor, _depends_on


class Matcher:
    """Matches a text that arrives in pieces, and keeps none of it but an excerpt.

    However the text is cut, the answers are those for all that was fed. `feed` never
    raises `Undecided`; asking for an answer may.
    """

    def __init__(
        self,
        rule: str,
        *,
        max_steps: int = _MAX_STEPS,
        max_depth: int = _MAX_DEPTH,
        record_ends: bool = False,
    ) -> None:
        self._rule = start = _GRAMMAR.named(rule)
        passes = [_NO_UNKNOWNS, _ALL_UNKNOWNS][: 1 + start.reaches_unknown]
        # Unknowns stand for nothing in the first run and for anything in the last. A run
        # that meets a limit is replaced by its error.
        self._runs: list[_Cursor | Undecided] = [
            _cursor(start, allowed, max_steps, max_depth, record_ends=record_ends)
            for allowed in passes
        ]
        self._excerpts = [_Excerpt() for _ in passes]
        self._is_str: bool | None = None

    def feed(self, piece: _Text) -> None:
        """Add to the text. The pieces must all be `str`, or all be octets."""
        if (is_str := isinstance(piece, str)) is not self._is_str or not is_str:
            piece = _checked(piece)
            if self._is_str is not is_str and self._is_str is not None:
                raise TypeError("a Matcher cannot be fed both str and bytes")
            self._is_str = is_str
        try:
            self._read(piece)
        except BaseException:  # such as Ctrl-C; it must not answer for half a piece
            self._runs = [Undecided("feed was interrupted", reason="limit")]
            raise

    def _read(self, piece: _Text) -> None:
        for number, run in enumerate(self._runs):
            if isinstance(run, _Cursor):
                offset = run.offset
                try:
                    run.read(piece)
                except Undecided as error:
                    self._runs[number] = error.with_traceback(None)
                self._excerpts[number].add(piece, run.offset - offset)

    @property
    def complete(self) -> bool:
        """Whether all that was fed matches."""
        if self._strict().is_complete():
            return True
        if self._lenient().is_complete():
            raise self._undecided()
        return False

    @property
    def can_continue(self) -> bool:
        """Whether a longer text could match, if need be by way of an unknown."""
        return self._lenient().can_continue(is_octets=self._is_str is False)

    @property
    def ends(self) -> set[int]:
        """The offsets at which it was complete. Needs `record_ends=True`."""
        certain, possible = self._strict().ends, self._lenient().ends
        if certain is None:
            raise ValueError("ends needs a Matcher with record_ends=True")
        if certain != possible:
            raise self._undecided()
        return set(certain)

    @property
    def mismatch(self) -> Mismatch | None:
        """Why no text that begins like this one can match; None while one could."""
        return self.explain() if self._lenient().is_dead else None

    def explain(self) -> Mismatch | None:
        """Why the text is rejected if it ends here, or None if it matches."""
        if self.complete:
            return None
        is_octets = self._is_str is False
        return self._excerpts[-1].mismatch(self._rule, self._lenient(), is_octets)

    def copy(self) -> Matcher:
        """A matcher that goes on from here by itself."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._runs = [r.copy() if isinstance(r, _Cursor) else r for r in self._runs]
        twin._excerpts = list(map(copy, self._excerpts))
        return twin

    __copy__ = copy

    def _undecided(self) -> Undecided:
        place = self._excerpts[0].line, self._excerpts[0].column
        return _depends_on(self._lenient().unknowns_met(), "or", *place)

    def _strict(self) -> _Cursor:
        return _within_limits(self._runs[0])

    def _lenient(self) -> _Cursor:
        return _within_limits(self._runs[-1])


def _within_limits(run: _Cursor | Undecided) -> _Cursor:
    if isinstance(run, Undecided):
        raise Undecided(*run.args, reason=run.reason)
    run.check_steps()
    return run
