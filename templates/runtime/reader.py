"""Cutting a stream into messages."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .alphabet import _CHUNK, _as_str, _Text
from .compiled import _GRAMMAR
from .cursor import _Cursor
from .errors import _MAX_DEPTH, _MAX_STEPS, Undecided, _Budget
from .frames import _ALL_UNKNOWNS, _NO_UNKNOWNS
from .mismatch import _Excerpt
from .nodes import Node
from .paths import _NeedsSearch
from .trails import _table_from_trail
from .trees import ParseError, _names, _request, _source, _tree
from .verdicts import _cursor


class Reader:
    """Cuts a stream into messages, each the longest match of the rule, and gives their trees.

    A message is given out as soon as nothing more could belong to it, and only the current
    one is kept. The limits hold for each message, so `max_steps` also limits its size. The
    offsets of a tree count from its message, and those of an error from the stream.
    """

    def __init__(
        self,
        rule: str,
        *,
        keep: Iterable[str] | None = None,
        max_steps: int = _MAX_STEPS,
        max_depth: int = _MAX_DEPTH,
    ) -> None:
        self._request = _request(rule, None if keep is None else _names(keep))
        self._max_steps, self._max_depth = max_steps, max_depth
        self._is_str: bool | None = None
        self._run: _Cursor | None = None  # over the message that has begun, if one has
        self._pieces: list[Any] = []  # what that run has been given
        self._excerpt = _Excerpt()  # of the messages that have been given out
        self._offset = 0  # their length
        self._error: Exception | None = None

    def feed(self, piece: _Text) -> list[Node[Any]]:
        """The trees of the messages that this piece completes.

        Raises `ParseError` once no message can go on, or `Undecided`. If the piece has
        also completed messages, they are returned first and the next call raises.
        """
        text = _source(piece)
        if self._is_str is not None and self._is_str is not isinstance(text, str):
            raise TypeError("a Reader cannot be fed both str and bytes")
        self._is_str = isinstance(text, str)
        return self._messages(text, is_last=False)

    def close(self) -> list[Node[Any]]:
        """End the stream. Raises `ParseError` if a message is unfinished.

        If the end also completes messages, they are returned first and the next call raises.
        """
        return self._messages("" if self._is_str else b"", is_last=True)

    def _messages(self, text: Any, is_last: bool) -> list[Node[Any]]:
        trees: list[Node[Any]] = []
        if not self._error:
            # Such as by Ctrl-C. It must not go on from half a piece.
            self._error = Undecided("feed was interrupted", reason="limit")
            try:
                self._cut(text, is_last, trees)
                self._error = None
            except (ParseError, Undecided) as error:
                self._error, self._run, self._pieces = error, None, []
        if self._error and not trees:
            raise self._error.with_traceback(None)
        return trees

    def _cut(self, text: Any, is_last: bool, trees: list[Node[Any]]) -> None:
        size = 16 * _CHUNK
        todo = [text[at : at + size] for at in reversed(range(0, len(text), size))]
        while todo or is_last and self._run:
            if todo:
                piece = todo.pop()
                piece = piece if self._run else self._after_whole_messages(piece, trees)
                if not piece or self._goes_on_after(piece):
                    continue
            tree, rest = self._longest()
            trees.append(tree)
            todo += [rest] if rest else []

    def _after_whole_messages(self, piece: Any, trees: list[Node[Any]]) -> Any:
        """Take the messages whose trees can be found in one pass. Returns the rest."""
        rule, label, view, wide_view, finder = self._request
        if not rule.constrained or rule.reaches_unknown:
            return piece
        text, classes, start = _as_str(piece), _GRAMMAR.alphabet.classify(piece), 0
        with suppress(_NeedsSearch, Undecided):
            while start < len(piece):
                budget = _Budget(self._max_steps)
                found = finder.message_trail(
                    rule, wide_view, budget, text, classes, start
                )
                # Only a cursor counts the depth, and it grows by a few levels at a time.
                if not found or found[1] == start or 0 < self._max_depth < _MAX_DEPTH:
                    break
                trail, end = found
                table = _table_from_trail(trail, label, end - start, budget)
                source, table = finder.finished(piece[start:end], table, view)
                trees.append(Node(source, table, 0))
                start = end
        self._passed(piece, start)
        return piece[start:]

    def _new_run(self, *, record_ends: bool = False) -> _Cursor:
        rule = self._request.rule
        allowed = _ALL_UNKNOWNS if rule.reaches_unknown else _NO_UNKNOWNS
        limits = self._max_steps, self._max_depth
        return _cursor(rule, allowed, *limits, record_ends=record_ends)

    def _goes_on_after(self, piece: Any) -> bool:
        """Add to the current message. Whether still more could belong to it."""
        run = self._run = self._run or self._new_run()
        self._pieces.append(piece)
        run.read(piece)
        run.check_steps()
        return run.can_continue(is_octets=not self._is_str)

    def _longest(self) -> tuple[Node[Any], Any]:
        """End the current message. Returns its tree, and what was read beyond it."""
        run, text = self._run or self._new_run(), self._pieces[0][:0].join(self._pieces)
        self._run, self._pieces = None, []
        end = run.offset
        if not run.can_end():
            again = self._new_run(record_ends=True)
            again.read(text[:end])
            end = max(again.ends or [0])
        if not end:
            self._excerpt.add(text, run.offset)
            found = self._excerpt.mismatch(self._request.rule, run, not self._is_str)
            raise ParseError(found._replace(offset=self._offset + run.offset))
        tree = _tree(self._request, text[:end], self._max_steps, self._max_depth)
        self._passed(text, end)
        return Node(*tree, 0), text[end:]

    def _passed(self, text: Any, end: int) -> None:
        self._excerpt.add(text[:end], end)
        self._offset += end
