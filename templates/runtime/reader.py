"""Cutting a stream into messages."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .alphabet import _LONG_CHUNK, _as_str, _Text
from .compiled import _GRAMMAR
from .cursor import _Cursor
from .errors import _MAX_DEPTH, _MAX_STEPS, Undecided, _Budget
from .frames import _ALL_UNKNOWNS, _NO_UNKNOWNS
from .mismatch import _Excerpt
from .nodes import Node, _node
from .paths import _NeedsSearch
from .trails import _Run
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
        # One of these two has read the message that has begun, if one has. The run finds
        # its tree on the way. The cursor takes over whenever the run cannot go on.
        self._run: _Run | None = None
        self._cursor: _Cursor | None = None
        self._pieces: list[Any] = []  # of that message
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

        If the end also completes messages, the error has their trees as `messages`.
        """
        trees = self._messages("" if self._is_str else b"", is_last=True)
        if isinstance(self._error, ParseError):
            self._error.messages = trees
        if self._error:
            raise self._error.with_traceback(None)
        return trees

    def _messages(self, text: Any, is_last: bool) -> list[Node[Any]]:
        trees: list[Node[Any]] = []
        if not self._error:
            # This error stays if Ctrl-C, say, leaves a piece half read.
            self._error = Undecided("feed was interrupted", reason="limit")
            try:
                self._cut(text, is_last, trees)
                self._error = None
            except (ParseError, Undecided) as error:
                self._error, self._pieces = error, []
                self._run = self._cursor = None
        if self._error and not trees:
            raise self._error.with_traceback(None)
        return trees

    def _cut(self, text: Any, is_last: bool, trees: list[Node[Any]]) -> None:
        for start in range(0, len(text) or 1, _LONG_CHUNK):
            piece = text[start : start + _LONG_CHUNK]
            while piece or is_last and self._pieces:
                if (
                    piece
                    and not self._cursor
                    and not self._request.rule.reaches_unknown
                ):
                    piece = self._read_by_runs(piece, trees)
                    if not piece:
                        continue
                if self._goes_on_after(piece) and not is_last:
                    break
                piece = self._end_message(trees)

    def _read_by_runs(self, piece: Any, trees: list[Node[Any]]) -> Any:
        """Find the ends of messages and their trees in one pass. Returns the part of the
        piece that needs a cursor.
        """
        rule, label, view, wide_view, finder = self._request
        text, classes, start = _as_str(piece), _GRAMMAR.alphabet.classify(piece), 0
        with suppress(_NeedsSearch, Undecided):
            while start < len(piece):
                run, self._run = self._run, None
                run = run or finder.run(rule, wide_view, _Budget(self._max_steps))
                end = run.read(text, classes, start)
                if not run.length or run.may_be_deeper(self._max_depth):
                    break
                if end == len(piece) and run.may_continue():
                    self._run = None if run.can_end() else run
                    break
                if not run.finish():
                    break
                table, message = run.table(label), piece[start:end]
                if self._pieces:
                    message = self._joined(message)
                    self._passed(message, len(message) - end)
                source, table = finder.finished(message, table, view)
                trees.append(_node(source, table))
                start = end
        self._passed(piece, start)
        if self._run:
            self._pieces.append(piece[start:])
            return piece[:0]
        return piece[start:]

    def _joined(self, last: Any) -> Any:
        """The pieces of the current message as one text. They are then forgotten."""
        pieces, self._pieces = self._pieces, []
        return last[:0].join([*pieces, last])

    def _new_cursor(self, *, record_ends: bool = False) -> _Cursor:
        rule = self._request.rule
        allowed = _ALL_UNKNOWNS if rule.reaches_unknown else _NO_UNKNOWNS
        limits = self._max_steps, self._max_depth
        return _cursor(rule, allowed, *limits, record_ends=record_ends)

    def _goes_on_after(self, piece: Any) -> bool:
        """Give the cursor a piece. Returns whether the message could go on after it."""
        if not self._cursor:
            self._run, self._cursor, piece = (
                None,
                self._new_cursor(),
                self._joined(piece),
            )
        self._pieces.append(piece)
        self._cursor.read(piece)
        self._cursor.check_steps()
        return self._cursor.can_continue(is_octets=not self._is_str)

    def _end_message(self, trees: list[Node[Any]]) -> Any:
        """Take the longest match that the cursor has read. Returns what came after it."""
        assert self._cursor
        cursor, self._cursor = self._cursor, None
        text, end = self._joined(self._pieces.pop()), cursor.offset
        if not cursor.can_end():
            again = self._new_cursor(record_ends=True)
            again.read(text[:end])
            end = max(again.ends or [0])
        if not end:
            self._excerpt.add(text, cursor.offset)
            found = self._excerpt.mismatch(self._request.rule, cursor, not self._is_str)
            raise ParseError(found._replace(offset=self._offset + cursor.offset))
        tree = _tree(self._request, text[:end], self._max_steps, self._max_depth)
        trees.append(_node(*tree))
        self._passed(text, end)
        return text[end:]

    def _passed(self, text: Any, end: int) -> None:
        self._excerpt.add(text[:end], end)
        self._offset += end
