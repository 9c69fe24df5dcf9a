# SPDX-License-Identifier: MIT-0
# ruff: noqa: PYI049, RUF100
"""The shared runtime of modules that were compiled by abnfc 0.2.0. Do not edit.

The modules that were built with --runtime import this file from beside themselves. Use
their functions: the ones here have no grammar. `Undecided`, `ParseError`, `Node` and the
other names in `__all__` are the same objects in all of those modules.
"""

from __future__ import annotations

import itertools
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from heapq import heappop, heappush
from itertools import accumulate, chain, compress, groupby, islice, takewhile
from math import floor
from operator import itemgetter, le, length_hint
from random import Random
from string import ascii_lowercase, ascii_uppercase
from types import FunctionType
from typing import (
    Any,
    AnyStr,
    Generic,
    Literal,
    NamedTuple,
    NoReturn,
    Protocol,
    TypedDict,
    TypeVar,
    cast,
    overload,
)
from warnings import warn

__all__ = ["CannotGenerate", "Mismatch", "Node", "ParseError", "Undecided"]

# A module refuses a runtime of any other version than the one that it was built with.
_VERSION = "0.2.0+d68c87581dfb"
# These use the grammar, so each module gets copies of them that use its own.
_PER_GRAMMAR = [
    "Generator",
    "Matcher",
    "Reader",
    "_avoided",
    "_cursor",
    "_draw_count",
    "_draw_counted",
    "_draw_dry_run",
    "_draw_ignoring",
    "_draw_same",
    "_draw_up_to",
    "_draw_whole",
    "_Excerpt",
    "_judged",
    "_matches",
    "_mismatch",
    "_override",
    "_request",
    "_steps_to_accept",
    "_tree",
    "_verdict",
    "_weights",
    "accepts",
    "captures",
    "end_positions",
    "explain",
    "is_ambiguous",
    "parse",
]


def _share_with(module: dict[str, Any]) -> None:
    """Put the runtime's names among the global names of a module."""

    def copied(value: Any) -> Any:
        """Each function in the result looks its global names up in `module`."""
        if isinstance(value, FunctionType):
            code, defaults = value.__code__, value.__defaults__
            function = FunctionType(code, module, None, defaults, value.__closure__)
            function.__kwdefaults__ = value.__kwdefaults__
            function.__annotations__ = value.__annotations__
            function.__qualname__ = value.__qualname__
            return function
        if isinstance(value, property):
            return property(copied(value.fget), copied(value.fset))
        if isinstance(value, (classmethod, staticmethod)):
            return type(value)(copied(value.__func__))
        return value

    def subclass(cls: type) -> type:
        body = {n: copied(v) for n, v in vars(cls).items() if copied(v) is not v}
        body.update(__module__=module["__name__"], __doc__=cls.__doc__, __slots__=())
        made: Any = type(cls.__name__, (cls,), body)
        made.__parameters__ = getattr(cls, "__parameters__", ())  # of a generic class
        return cast(type, made)

    module.update((n, v) for n, v in globals().items() if not n.startswith("__"))
    for name in _PER_GRAMMAR:
        value = globals()[name]
        module[name] = subclass(value) if isinstance(value, type) else copied(value)
    for name in {*__all__, *_PER_GRAMMAR}.difference(module["__all__"]):
        if not name.startswith("_"):  # it is in a part that the module does not have
            del module[name]


# --------------------------------------------------------------------------------------
# The interface.

_MAX_STEPS = 100_000_000
_MAX_DEPTH = 1_000_000


class Undecided(Exception):
    """The answer depends on something that the grammar leaves open, or is past a limit."""

    def __init__(
        self, *args: object, reason: Literal["unknown", "limit"] = "unknown"
    ) -> None:
        super().__init__(*args)
        self.reason = reason


def accepts(
    rule: str,
    text: _Text,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> bool:
    """Whether the whole text matches. May raise `Undecided`. 0 turns a limit off."""
    if max_steps == _MAX_STEPS and max_depth == _MAX_DEPTH:
        return _matches(rule, text)
    return _judged(_GRAMMAR.named(rule), text, max_steps, max_depth).is_complete()


def end_positions(
    rule: str,
    text: _Text,
    start: int = 0,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> set[int]:
    """Every `end` for which `text[start:end]` matches. May raise `Undecided`."""
    goal, text = _GRAMMAR.named(rule), _checked(text)
    if not 0 <= start <= len(text):
        raise IndexError(f"start {start} is outside the text")

    def ends(allowed: _Allowed) -> set[int]:
        cursor = _cursor(goal, allowed, max_steps, max_depth, record_ends=True)
        cursor.read(text, start)
        cursor.check_steps()
        return {start + length for length in cursor.ends or ()}

    certain = ends(_NO_UNKNOWNS)
    if goal.reaches_unknown and (doubtful := ends(_ALL_UNKNOWNS) - certain):
        _judged(goal, text[start : min(doubtful)], max_steps, max_depth)  # raises
    return certain


def explain(
    rule: str,
    text: _Text,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> Mismatch | None:
    """Why the text is rejected, or None if it matches. May raise `Undecided`."""
    start, text = _GRAMMAR.named(rule), _checked(text)
    cursor = _judged(start, text, max_steps, max_depth)
    return None if cursor.is_complete() else _mismatch(start, text, cursor)


class Mismatch(NamedTuple):
    """Where a text stops being the beginning of a match."""

    rule: str
    offset: int
    line: int
    column: int
    expected: tuple[str, ...]  # in words, such as '"0" to "9"' and "end of input"
    found: str | None  # the character at `offset`; None at the end of the text
    excerpt: str  # the line, and under it a caret

    def __str__(self) -> str:
        *most, last = self.expected or [f"nothing ({self.rule} has no such match)"]
        expected = f"{', '.join(most)} or {last}" if most else last
        found = "end of input" if self.found is None else _in_words(self.found)
        where = f"line {self.line}, column {self.column}"
        return f"{where}: expected {expected}, found {found}\n{self.excerpt}"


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


class Node(Generic[AnyStr]):
    """A rule and the part of the text that it matched."""

    __slots__ = ("_at", "_source", "_stop", "_table", "end", "rule", "start")
    __iter__ = None  # `node[...]` takes a rule, not an index
    rule: str
    start: int
    end: int
    _source: AnyStr
    _table: _Table
    _at: int  # its first cell
    _stop: int  # the cell after the last node below it

    @property
    def text(self) -> AnyStr:
        return self._source[self.start : self.end]

    @property
    def children(self) -> list[Node[AnyStr]]:
        at, stop = self._at + _CELLS, self._stop
        children: list[Node[AnyStr]] = []
        while at < stop:
            # This is `_node(...)` written out, which saves a quarter of a walk's time.
            child: Node[AnyStr] = Node()
            child._source = self._source
            child._table = table = self._table
            child._at = at
            child.rule = table[at].name
            child.start = table[at + _START]
            child.end = table[at + _FINISH]
            child._stop = at = at + table[at + _SIZE]
            children.append(child)
        return children

    def find(self, rule: str) -> Node[AnyStr] | None:
        """The first node of that rule, this one included, in reading order."""
        name, table, at = rule.lower(), self._table, self._at
        while at < self._stop:
            if name in table[at].answers_to:
                return _node(self._source, table, at)
            at += _CELLS
        return None

    def find_all(self, rule: str) -> list[Node[AnyStr]]:
        """Every node of that rule, this one included, in reading order."""
        name, table = rule.lower(), self._table
        cells = range(self._at, self._stop, _CELLS)
        return [
            _node(self._source, table, at)
            for at in cells
            if name in table[at].answers_to
        ]

    def __getitem__(self, rule: str) -> Node[AnyStr]:
        """As `find`, but a `KeyError` where there is none."""
        if node := self.find(rule):
            return node
        raise KeyError(rule)

    def transform(
        self, functions: Mapping[str, Callable[[Node[AnyStr], list[Any]], Any]]
    ) -> Any:
        """Turn the tree into values, from the bottom up and from left to right.

        A rule's function gets the node, and a list of the values of the nearest nodes
        below it that have a function. The result is this node's value or, if it has no
        function, that list.
        """
        by_name = {name.lower(): function for name, function in functions.items()}
        values: list[Any] = []
        # Nodes that wait for those below, each with its function and its first value.
        waiting: list[tuple[Node[AnyStr], Callable[..., Any], int]] = []
        has_function = False
        for at in range(self._at, self._stop, _CELLS):
            key, name = self._table[at].answers_to
            if function := by_name.get(key) or by_name.get(name):
                node = _node(self._source, self._table, at)
                waiting.append((node, function, len(values)))
                has_function |= at == self._at
            while waiting and waiting[-1][0]._stop == at + _CELLS:
                node, function, first = waiting.pop()
                values[first:] = [function(node, values[first:])]
        return values[0] if has_function else values

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and self.text == other.text
            and self._table[self._at : self._stop]
            == other._table[other._at : other._stop]
        )

    def __hash__(self) -> int:
        return hash((self.rule, self.start, self.end))

    def __repr__(self) -> str:
        text = self._source[self.start : min(self.end, self.start + 40)]
        return f"<Node {self.rule} {self.start}:{self.end} {text!r}>"


@overload
def parse(
    rule: str,
    text: str,
    *,
    keep: Iterable[str] | None = None,
    max_steps: int = ...,
    max_depth: int = ...,
) -> Node[str]: ...
@overload
def parse(
    rule: str,
    text: bytes | bytearray | memoryview,
    *,
    keep: Iterable[str] | None = None,
    max_steps: int = ...,
    max_depth: int = ...,
) -> Node[bytes]: ...
def parse(
    rule: str,
    text: _Text,
    *,
    keep: Iterable[str] | None = None,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> Node[Any]:
    """The text's tree: from left to right, earlier alternatives and more repeats win.

    With `keep`, only the root and those rules have nodes, which is much faster.
    """
    request = _request(rule, None if keep is None else _names(keep))
    source, table = _tree(request, _source(text), max_steps, max_depth)
    return _node(source, table)


@overload
def captures(
    rule: str,
    text: str,
    names: Iterable[str],
    *,
    max_steps: int = ...,
    max_depth: int = ...,
) -> dict[str, str | None]: ...
@overload
def captures(
    rule: str,
    text: bytes | bytearray | memoryview,
    names: Iterable[str],
    *,
    max_steps: int = ...,
    max_depth: int = ...,
) -> dict[str, bytes | None]: ...
def captures(
    rule: str,
    text: _Text,
    names: Iterable[str],
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> dict[str, Any]:
    """For each rule that is named, the text of its first node in the tree, or None."""
    names = _names(names)
    source, table = _tree(_request(rule, names), _source(text), max_steps, max_depth)
    found: dict[str, Any] = dict.fromkeys(names)
    for name in names:
        key = name.lower()
        for at in range(0, len(table), _CELLS):
            if key in table[at].answers_to:
                found[name] = source[table[at + _START] : table[at + _FINISH]]
                break
    return found


def is_ambiguous(
    rule: str,
    text: _Text,
    *,
    max_steps: int = _MAX_STEPS,
    max_depth: int = _MAX_DEPTH,
) -> bool:
    """Whether the text has two different trees. May raise `Undecided`."""
    start, source = _GRAMMAR.named(rule), _source(text)
    cursor = _judged(start, source, max_steps, max_depth)
    if not cursor.is_complete():
        return False
    finder = _FINDERS[start.constrained]
    if finder.is_ambiguous(start, source, cursor.budget, lenient=False):
        return True
    if start.reaches_unknown and finder.is_ambiguous(
        start, source, cursor.budget, lenient=True
    ):
        raise Undecided("a second tree depends on text that the grammar leaves open")
    return False


class ParseError(ValueError):
    """The text is rejected; `mismatch` says where."""

    # From `Reader.close`: the messages that the end of the stream completed before that.
    messages: Sequence[Node[Any]] = ()

    def __init__(self, mismatch: Mismatch) -> None:
        super().__init__(mismatch)
        self.mismatch = mismatch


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


class CannotGenerate(Exception):
    """No string can be made for the rule with these options."""


class Generator:
    """Makes strings that match a rule. The same seed and options give the same strings.

    seed: a number, None for a fresh one, or a `random.Random` to draw from.
    coverage: while a branch is untaken, each string takes at least one.
    depth: rules that are nested deeper than this take their shortest form.
    spread: how many repeats to consider beyond the minimum.
    size: the length to aim at.
    style: "wild" favours edge cases; "plain" gives short words and no obs-* rules.
    weights: by glob of rules, how many times as likely a choice that needs one is.
    preserve_case: keep the letter case of quoted strings as written.
    avoid: globs of rules to keep out of.
    overrides: by rule, the strings to use, or a function (of a `Random`) to call.
    octets: use no character above %xFF, so that `.encode("latin-1")` gives bytes.
    max_output_len, max_steps: limits for one string; 0 turns one off.
    """

    def __init__(
        self,
        seed: int | str | Random | None = 0,
        *,
        coverage: bool = False,
        depth: int = 16,
        spread: int = 3,
        size: int | None = None,
        style: Literal["wild", "plain"] = "wild",
        weights: Mapping[str, float] | None = None,
        preserve_case: bool = False,
        avoid: Iterable[str] = (),
        overrides: Mapping[str, _Override] | None = None,
        octets: bool = False,
        max_output_len: int = 1 << 20,
        max_steps: int = 1 << 24,
    ) -> None:
        if min(depth, spread, size or 0, max_output_len, max_steps) < 0:
            raise ValueError("depth, spread, size and limits cannot be negative")
        if style not in ("wild", "plain"):
            raise ValueError(f'the style must be "wild" or "plain", not {style!r}')
        random = seed if isinstance(seed, Random) else Random(seed)
        top = 0xFF if octets else 0x10FFFF
        sources = {
            (rule := _GRAMMAR.named(name)): _override(rule, values, random, top)
            for name, values in (overrides or {}).items()
        }
        shunned = [(glob, 0.0) for glob in _OBSOLETE if style == "plain"]
        restrictions = _Restrictions(
            _avoided(avoid), (*shunned, *_weights(weights)), frozenset(sources), top
        )
        plan = _plan_for(_GRAMMAR, restrictions)
        if style == "plain":
            chosen: _Style = _PlainStyle(random, top, plan)
        else:
            chosen = (_WeightedStyle if weights else _Style)(random, top)
        max_length = max_output_len or _NO_LIMIT
        target_length = max(_USUAL_LENGTH, 4 * spread) if size is None else size
        is_usual = style == "wild" and not (coverage or size or weights)
        self._coverage = _Coverage(max_length)
        self._settings = _Settings(
            entries=plan.entries,
            style=chosen,
            overrides={rule.produce: source for rule, source in sources.items()},
            coverage=self._coverage if coverage else None,
            taken_before=self._coverage.taken,
            shortcuts=_shortcuts_for(plan, not preserve_case) if is_usual else None,
            depth=depth,
            spread=spread,
            size=size,
            vary_case=not preserve_case,
            target_length=min(target_length, max_length),
            max_length=max_length,
            max_steps=max_steps or _NO_LIMIT,
            draw_whole=plan.draw_whole,
        )
        self._starts: dict[str, _ChoicePoint] = {}  # usable entries, by name as given
        self._stretches: dict[_ChoicePoint, float] = {}  # by start rule, for `size`
        self._literals: dict[str, None] = {}  # met so far, to be put in wrong places

    def generate(self, rule: str) -> str:
        """A string that the rule accepts. May raise `CannotGenerate`."""
        settings = self._settings
        start = self._starts.get(rule) or self._usable_entry(rule)
        route = settings.coverage.route(start) if settings.coverage else None
        if settings.size:
            text, draw = self._sized(start, route)
        else:
            draw = _Draw(settings, start, 1, route)
            text = draw.run()
        self._coverage.record(draw.taken)
        return text

    def near_miss(self, rule: str) -> str:
        """A string close to a valid one that the rule definitely rejects."""
        settings, start = self._settings, self._usable_entry(rule)
        for _ in range(_STRINGS_PER_MISS):
            draw = _NotedDraw(settings, start, self._literals)
            mutated = _mutated(draw, _GRAMMAR.alphabet.samples)
            for text in islice(mutated, _MUTATIONS_PER_STRING):
                if len(text) > settings.max_length or not _is_text(
                    text, settings.style.top
                ):
                    continue
                # Another string costs less than a long search in an ambiguous rule.
                verdict = _verdict(start.rule, text, (1 << 18) + 256 * len(text))
                if verdict is False:
                    return text
                if verdict is None and len(text) > 100:
                    break
        raise CannotGenerate(
            f"cannot generate a near miss of {start.rule.name}: no mutation of"
            f" {_STRINGS_PER_MISS} strings was rejected, so it may accept everything"
        )

    def uncovered(self, rule: str) -> int:
        """How many branches that the rule can reach no string has taken yet."""
        return self._coverage.untaken(self._entry(rule))

    def _entry(self, rule: str) -> _ChoicePoint:
        return self._settings.entries[_GRAMMAR.named(rule).produce]

    def _usable_entry(self, rule: str) -> _ChoicePoint:
        entry = self._entry(rule)
        if not entry.usable:
            why = _why_unusable(entry)
            raise CannotGenerate(f"cannot generate {entry.rule.name}: {why}")
        self._starts[rule] = entry
        return entry

    def _sized(
        self, start: _ChoicePoint, route: Mapping[_ChoicePoint, _Branch] | None
    ) -> tuple[str, _Draw]:
        """Stretch more and more until a string nears the size; else give the longest."""
        longest: tuple[str, _Draw] | None = None
        for stretch in self._settings.style.stretches(self._stretches.get(start, 1)):
            draw = _Draw(self._settings, start, stretch, route)
            text = draw.run()
            if not longest or len(text) > len(longest[0]):
                longest = text, draw
            if len(text) >= 0.9 * self._settings.target_length:
                self._stretches[start] = stretch
                break
        assert longest
        return longest


# --------------------------------------------------------------------------------------
# The alphabet: characters that no rule tells apart are one class, with one number.

_Text = str | bytes | bytearray | memoryview
_CHUNK = 4096  # a long text is read in pieces of this size, and so is never copied
_LONG_CHUNK = 16 * _CHUNK

_UTF8_CONTINUATIONS = bytes(range(0x80, 0xC0))
_MIXED = 0xFF  # in place of a class, for a first byte of UTF-8 that does not settle it


def _checked(text: _Text) -> _Text:
    """The text, as a sequence of code points or of octets."""
    if isinstance(text, (str, bytes, bytearray)):
        return text
    if isinstance(text, memoryview):
        return text.cast("B") if text.c_contiguous and text.nbytes else text.tobytes()
    raise TypeError(f"the text must be str or bytes, not {type(text).__name__}")


def _as_str(text: _Text) -> str:
    return text if isinstance(text, str) else str(text, "latin-1")


def _classes_in(classes: int) -> list[int]:
    """The numbers of the bits that are set, in a time that depends on how many there are."""
    found = []
    while classes:
        found.append(classes.bit_length() - 1)
        classes ^= 1 << found[-1]
    return found[::-1]


class _Alphabet:
    """Unicode in ranges: where each starts, and the first character of its class.

    A set of classes is an int, with one bit for each.
    """

    def __init__(self, starts: str, samples: str) -> None:
        self.starts = starts
        self.samples = list(dict.fromkeys(samples))  # one character of each class
        self.size = len(self.samples)
        self.everything = (1 << self.size) - 1
        numbers = {sample: number for number, sample in enumerate(self.samples)}
        self.by_range = [numbers[sample] for sample in samples]
        self.by_octet = bytes(self.class_of(chr(octet)) for octet in range(256))
        self.octets = self.set_of(["\x00-\xff"])
        self.by_first_byte = self.by_octet[:0x80] + bytes(
            map(self._class_of_first_byte, range(0x80, 0x100))
        )

    def class_of(self, char: str) -> int:
        return self.by_range[bisect_right(self.starts, char) - 1]

    def _classes_between(self, low: str, high: str) -> list[int]:
        first, stop = bisect_right(self.starts, low), bisect_right(self.starts, high)
        return self.by_range[first - 1 : stop]

    def _class_of_first_byte(self, byte: int) -> int:
        """The class of all characters whose UTF-8 begins with this byte, if they share one."""
        if not 0xC2 <= byte <= 0xF4:
            return _MIXED
        more = 1 if byte < 0xE0 else 2 if byte < 0xF0 else 3
        low = (byte & 0x3F >> more) << 6 * more
        high = min(low + 64**more - 1, 0x10FFFF)
        first, *others = set(self._classes_between(chr(low), chr(high)))
        return _MIXED if others else min(first, _MIXED)

    def set_of(self, specs: Sequence[str]) -> int:
        """The classes of characters that are given as "a" or as "a-z"."""
        classes = 0
        for spec in specs:
            if len(spec) == 1:
                classes |= 1 << self.class_of(spec)
            else:
                for cls in self._classes_between(spec[0], spec[-1]):
                    classes |= 1 << cls
        return classes

    def classify(self, text: _Text) -> Sequence[int]:
        """The class of each character, worked out in bulk."""
        if not isinstance(text, str):
            return bytes(text).translate(self.by_octet)
        if text.isascii():
            return text.encode().translate(self.by_octet)
        utf8 = text.encode("utf-8", "surrogatepass")
        rough = utf8.translate(self.by_first_byte, _UTF8_CONTINUATIONS)
        at = rough.find(_MIXED)
        if at < 0:
            return rough
        classes = list(rough)
        while at >= 0:
            classes[at] = self.class_of(text[at])
            at = rough.find(_MIXED, at + 1)
        return classes


# --------------------------------------------------------------------------------------
# The third answer, and the limits that lead to it.

_NO_LIMIT = 1 << 62


def _too_deep(max_depth: int) -> Undecided:
    message = f"the text nests deeper than max_depth = {max_depth:,}"
    return Undecided(message, reason="limit")


class _Budget:
    """The steps that one question may take. 0 is no limit."""

    __slots__ = ("limit", "spent")

    def __init__(self, max_steps: int, spent: int = 0) -> None:
        self.limit, self.spent = max_steps or _NO_LIMIT, spent

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise self.exhausted()

    def exhausted(self) -> Undecided:
        return Undecided(
            f"gave up after max_steps = {self.limit:,} steps", reason="limit"
        )


# --------------------------------------------------------------------------------------
# A grammar as the runtime sees it: named rules, each with its functions.

_END = -1  # the place where a rule is complete


class _Rule:
    """`recognize` is the rule's _match_* function, and `produce` its _generate_*.

    It is `constrained` if it reaches a constraint, or a text that a constraint needs.
    It `lacks` the rules that its constraints refer to and that it does not reach.
    """

    def __init__(
        self,
        title: str,
        recognize: Callable[..., None],
        produce: Callable[..., Any] | None = None,
        *,
        reaches_unknown: bool = False,
        constrained: bool = False,
        lacks: Sequence[str] = (),
    ) -> None:
        self.key = title.lower()  # "rfc3986.host" for a borrowed rule
        self.name = title.rpartition(".")[2]
        self.recognize, self.produce = recognize, produce
        self.reaches_unknown = reaches_unknown
        self.constrained, self.lacks = constrained, lacks


class _Grammar:
    def __init__(self, alphabet: _Alphabet, rules: Iterable[_Rule]) -> None:
        self.alphabet, self.rules = alphabet, list(rules)
        self.by_key = {rule.key: rule for rule in self.rules}
        self.by_function: dict[object, _Rule] = {
            function: rule
            for rule in self.rules
            for function in (rule.recognize, rule.produce)
            if function
        }

    def all_named(self, name: str) -> list[_Rule]:
        """The rule with this key, and the borrowed ones with this name."""
        key = name.lower()
        found = [rule for rule in self.rules if key in (rule.key, rule.name.lower())]
        if not found:
            raise KeyError(f"no rule is named {name!r}")
        return found

    def named(self, name: str) -> _Rule:
        """The rule with this key, or else the one borrowed rule with this name."""
        if rule := self.by_key.get(name.lower()):
            return rule
        rule, *others = self.all_named(name)
        if others:
            keys = " or ".join(each.key for each in (rule, *others))
            raise KeyError(f"no rule is named {name!r}: say {keys}")
        return rule


# --------------------------------------------------------------------------------------
# The cache: tables of what has been worked out, which can be dropped at any time.

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

# Roughly, in bytes: an entry of a table, and each thing that it lists.
_ENTRY_SIZE = 400
_PART_SIZE = 64


class _Cache:
    """It needs no lock, because a value is stored only when it is complete and a
    duplicate does no harm.
    """

    def __init__(self) -> None:
        self.size, self.limit = 0, 80 << 20
        self._tables: list[tuple[dict[Any, Any], Callable[[Any], object] | None]] = []

    def table(self, unlink: Callable[[Any], object] | None = None) -> dict[Any, Any]:
        """A new table. When a value is dropped, `unlink` cuts its links to other values.
        Otherwise a run that still holds the value would keep them all in memory.
        """
        table: dict[Any, Any] = {}
        self._tables.append((table, unlink))
        return table

    def keep(
        self, table: dict[_Key, _Value], key: _Key, value: _Value, parts: int = 0
    ) -> _Value:
        self.size += _ENTRY_SIZE + _PART_SIZE * parts
        return table.setdefault(key, value)

    def clear(self) -> None:
        for table, unlink in self._tables:
            values = list(table.values())
            table.clear()
            if unlink:
                for value in values:
                    unlink(value)
        self.size = 0


# --------------------------------------------------------------------------------------
# Items: points within a rule, and the moves that its _match_* function allows there.

# A tree shows the empty rounds that a minimum asks for, unless there are more than this.
_MAX_EMPTY_ROUNDS = 1000


class _InText(NamedTuple):
    """A place within a string."""

    text: str
    any_case: bool
    at: int
    then: int


class _Unknown(NamedTuple):
    """Prose, an undefined rule or a terminal that is no character, in the named rule."""

    rule: str
    what: str


class _InUnknown(NamedTuple):
    """A place within an unknown, which may be any text."""

    unknown: _Unknown
    then: int


_Place = int | _InText | _InUnknown  # an int is a `case` of the rule's function


class _Counter(NamedTuple):
    """A counted repetition with a round in progress."""

    head: _Place
    low: int
    high: int | None
    done: int  # earlier rounds; without a maximum, counting stops at `low`


class _Item(NamedTuple):
    """A place in a rule, with the counted repetitions that are open there."""

    rule: _Rule
    place: _Place = 0
    counters: tuple[_Counter, ...] = ()
    idle: int = 0  # how many innermost counters have read nothing in this round

    def after_reading(self) -> _Item:
        return _Item(self.rule, self.place, self.counters) if self.idle else self

    def shape_and_costs(self) -> tuple[object, tuple[int, ...]]:
        """Of two items with one shape, the one whose costs are no higher covers the other.

        Once a repetition has its minimum, fewer rounds leave more room below its maximum.
        Where it has no maximum, more rounds are nearer to the minimum.
        """
        if not self.counters:
            return (self.rule, self.place), ()
        shape: list[object] = [self.rule, self.place]
        costs = []
        for _, low, high, done in self.counters:
            shape.append(done if high and done + 1 < low else None)
            costs.append(done if high else -done)
        return tuple(shape), tuple(costs)


class _Frontier:
    """The best costs that have been seen for each shape."""

    def __init__(self) -> None:
        self._best: dict[object, list[tuple[int, ...]]] = {}

    def admits(self, shape: object, costs: tuple[int, ...]) -> bool:
        """Record these costs, unless earlier ones of this shape are all as low."""
        best = self._best.setdefault(shape, [])
        for other in best:
            if all(map(le, other, costs)):
                return False
        best.append(costs)
        return True


class _Move:
    """A way to the item `then`: by reading a character of `classes`, by calling `callee`,
    by entering an `unknown` or, with none of these, directly.
    """

    __slots__ = ("callee", "classes", "then", "unknown")

    def __init__(
        self,
        then: _Item,
        classes: int = 0,
        callee: _Rule | None = None,
        unknown: _Unknown | None = None,
    ) -> None:
        self.then, self.classes = then, classes
        self.callee, self.unknown = callee, unknown


class _Items:
    """Calls the _match_* functions, and caches the moves of each item."""

    def __init__(
        self, grammar: _Grammar, cache: _Cache, *, show_empty_rounds: bool = False
    ) -> None:
        self.grammar, self.cache = grammar, cache
        self.show_empty_rounds = show_empty_rounds
        self._moves: dict[_Item, list[_Move]] = cache.table()

    def moves(self, item: _Item) -> list[_Move]:
        """In the order of the grammar, with more repeats before fewer."""
        moves = self._moves.get(item)
        if moves is None:
            step, place = _Step(self, item), item.place
            if isinstance(place, _InText):
                step.go_on_in_text(place)
            elif isinstance(place, _InUnknown):
                step.go_on_in_unknown(place)
            elif place != _END:
                item.rule.recognize(step, place)
            moves = self.cache.keep(self._moves, item, step.moves, len(step.moves))
        return moves


class _Step:
    """What a _match_* function is given, to say all that can happen at a place."""

    __slots__ = ("item", "items", "moves")

    def __init__(self, items: _Items, item: _Item) -> None:
        self.items, self.item = items, item
        self.moves: list[_Move] = []

    def char(self, *specs: str, then: _Place) -> None:
        """Read one of these characters, each given as "a" or as "a-z"."""
        self._read(self.items.grammar.alphabet.set_of(specs), then)

    def text(self, text: str, *, any_case: bool = False, then: int) -> None:
        self.go_on_in_text(_InText(text, any_case, 0, then))

    def call(self, rule: Callable[[_Step, int], None], *, then: int) -> None:
        callee = self.items.grammar.by_function[rule]
        self.moves.append(_Move(self._item_at(then), callee=callee))

    def skip(self, to: int) -> None:
        self.moves.append(_Move(self._item_at(to)))

    def finish(self) -> None:
        self.skip(_END)

    def unknown(self, what: str, *, then: int) -> None:
        unknown = _Unknown(self.item.rule.name, what)
        inside = self._item_at(_InUnknown(unknown, then))
        self.moves.append(_Move(inside, unknown=unknown))

    def repeat(self, low: int, high: int | None, *, body: int, then: int) -> None:
        """The head of a counted repetition, before its first round and after each one."""
        item, done, must_leave = self.item, 0, False
        outer, idle = item.counters, item.idle
        if outer and outer[-1].head == item.place:
            done, outer = outer[-1].done + 1, outer[:-1]
            if idle:
                # An empty round could repeat for ever, so stop after it.
                if low - done > _MAX_EMPTY_ROUNDS:
                    done = low - 2  # too many for a tree to show: skip to the last two
                must_leave = done > low or not self.items.show_empty_rounds
                idle -= 1
        if not must_leave and done != high:
            count = min(done, low) if high is None else done
            counters = (*outer, _Counter(item.place, low, high, count))
            self.moves.append(_Move(_Item(item.rule, body, counters, idle + 1)))
        if must_leave or done >= low:
            self.moves.append(_Move(_Item(item.rule, then, outer, idle)))

    def go_on_in_text(self, place: _InText) -> None:
        text, any_case, at, then = place
        char = text[at]
        cases = char + char.swapcase() if any_case and char.isascii() else char
        is_last = at + 1 == len(text)
        self.char(
            *cases, then=then if is_last else _InText(text, any_case, at + 1, then)
        )

    def go_on_in_unknown(self, place: _InUnknown) -> None:
        self._read(self.items.grammar.alphabet.everything, place)
        self.skip(place.then)

    def _read(self, classes: int, then: _Place) -> None:
        after = _Item(self.item.rule, then, self.item.counters)
        self.moves.append(_Move(after, classes))

    def _item_at(self, place: _Place) -> _Item:
        item = self.item
        return _Item(item.rule, place, item.counters, item.idle)


# --------------------------------------------------------------------------------------
# Frames: the places that a called rule may have reached, apart from its caller.

# The unknowns that a run lets stand for any text. The others stand for none.
_Allowed = frozenset[_Unknown] | None
_NO_UNKNOWNS: _Allowed = frozenset()
_ALL_UNKNOWNS: _Allowed = None

# What a frame is charged, in steps, so that `max_steps` bounds time and memory.
_FREE_COUNTERS = 16
_STEPS_PER_COUNTER = 24
_HIGH_COUNT = 10_000  # each round makes a frame, so rounds beyond this are charged
_STEPS_AT_HIGH_COUNT = 480

_MANY_EDGES = 256  # a frame with more gets an index
_FEW_CLASSES = 8  # an edge with no more is listed in the index under each


class _Goal:
    """A called rule, together with the rules that it calls before reading anything.

    The inner rules need no stack: when one of them ends, `callers` says where to go on. This takes
    care of left recursion, and of long chains of operator rules.
    """

    __slots__ = ("allowed", "callers", "rule", "start")
    start: _Frame

    def __init__(self, rule: _Rule, allowed: _Allowed) -> None:
        self.rule, self.allowed = rule, allowed
        self.callers: dict[_Rule, list[_Item]] = {}

    def allows(self, unknown: _Unknown) -> bool:
        return self.allowed is None or unknown in self.allowed


class _Edge(NamedTuple):
    """A way to take a character of `classes`: by itself, or as the first of a call."""

    classes: int
    callee: _Goal | None
    then: _Item
    goal: _Goal  # the goal that `then` belongs to


class _Frame:
    """The ways in which a goal can go on, and whether it can end here."""

    __slots__ = ("edges", "ends", "first", "outcomes", "weight")

    def __init__(self, edges: frozenset[_Edge], ends: bool) -> None:
        self.edges, self.ends = edges, ends
        self.outcomes: dict[int, _Outcome] = {}  # by class
        self.first = 0  # the classes that it can take
        counts: list[int] = []
        for edge in edges:
            self.first |= edge.classes
            if edge.then.counters:
                counts += [counter.done for counter in edge.then.counters]
        # The steps to charge for it. Only counters make frames grow, or multiply, with
        # the input.
        self.weight = 1
        if counts:
            self.weight += _STEPS_PER_COUNTER * max(len(counts) - _FREE_COUNTERS, 0)
            self.weight += _STEPS_AT_HIGH_COUNT if max(counts) > _HIGH_COUNT else 0

    def unknowns(self) -> Iterable[_Unknown]:
        """The unknowns that could take the next character."""
        for edge in self.edges:
            if edge.callee:
                yield from edge.callee.start.unknowns()
            elif isinstance(edge.then.place, _InUnknown):
                yield edge.then.place.unknown


class _Outcome(NamedTuple):
    """What becomes of a frame on a character."""

    alike: int  # the classes for which this is the outcome
    onward: _Frame | None
    calls: list[tuple[_Frame, _Frame]]  # a callee's frame, and its caller's


class _EdgeIndex:
    """The edges of a wide frame by class, so that a new step need not look at them all."""

    def __init__(self, edges: Iterable[_Edge]) -> None:
        self.by_class: dict[int, list[_Edge]] = {}
        self.listed = 0  # the classes in `by_class`
        self.broad: list[_Edge] = []  # the edges that take too many classes to list
        for edge in edges:
            if edge.classes.bit_count() > _FEW_CLASSES:
                self.broad.append(edge)
                continue
            self.listed |= edge.classes
            for cls in _classes_in(edge.classes):
                self.by_class.setdefault(cls, []).append(edge)


_DONE = _Frame(frozenset(), True)


class _Frames:
    """Makes each frame once, and works out each of its outcomes once for all callers."""

    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        self.cache, self.items = cache, _Items(grammar, cache)
        self._closures: dict[tuple[_Item, _Goal], _Frame] = cache.table()
        self._unions: dict[tuple[_Frame, _Frame], _Frame] = cache.table()
        self._differences: dict[tuple[_Frame, _Frame], _Frame] = cache.table()
        self._indexes: dict[_Frame, _EdgeIndex] = cache.table()
        self._loops: dict[_Frame, bool] = cache.table()
        self._frames: dict[object, _Frame] = cache.table(lambda f: f.outcomes.clear())
        self._goals: dict[tuple[_Rule, _Allowed], _Goal] = cache.table(self._keep_goal)

    def _keep_goal(self, goal: _Goal) -> None:
        """Put a goal back after the cache was dropped.

        Edges are equal only if they have the same goal object. An open `Matcher` still has
        old edges, and would keep each derivation twice if new ones differed from them. The
        goals that allow only some unknowns serve a single call, so they may go.
        """
        if not goal.allowed:
            self._goals[goal.rule, goal.allowed] = goal
            self._frames[goal.start.edges, goal.start.ends] = goal.start

    def goal(self, rule: _Rule, allowed: _Allowed) -> _Goal:
        if goal := self._goals.get((rule, allowed)):
            return goal
        goal = _Goal(rule, allowed)
        goal.start = self._opening(goal)
        return self.cache.keep(self._goals, (rule, allowed), goal, len(goal.callers))

    def _opening(self, goal: _Goal) -> _Frame:
        """All that a goal can do before it has read anything. Fills in its `callers`."""
        items, edges = self.items, []
        waiting: dict[_Rule, list[_Item]] = {}
        ended: set[_Rule] = set()
        todo, seen = [_Item(goal.rule)], set()
        while todo:
            if (item := todo.pop()) in seen:
                continue
            seen.add(item)
            if item.place == _END:
                ended.add(item.rule)
                todo += waiting.get(item.rule, ())
                continue
            for move in items.moves(item):
                then, callee = move.then, move.callee
                if move.classes:
                    edges.append(_Edge(move.classes, None, then, goal))
                elif callee:
                    goal.callers.setdefault(callee, []).append(then.after_reading())
                    waiting.setdefault(callee, []).append(then)
                    todo.append(then if callee in ended else _Item(callee))
                elif not move.unknown or goal.allows(move.unknown):
                    todo.append(then)
        return self._frame(frozenset(edges), goal.rule in ended)

    def _closure(self, start: _Item, goal: _Goal) -> _Frame:
        """All that can follow an item, once its goal has read something."""
        if (resumed := _resumed(start, goal)) is not start:
            frame = self._closures.get((resumed, goal)) or self._closure(resumed, goal)
            return self.cache.keep(self._closures, (start, goal), frame)
        items, edges, ends = self.items, [], False
        todo, seen = [start], set()
        while todo:
            if (item := todo.pop()) in seen:
                continue
            seen.add(item)
            if item.place == _END:
                ends = ends or item.rule is goal.rule
                todo += goal.callers.get(item.rule, ())
                continue
            for move in items.moves(item):
                then = move.then
                if move.classes:
                    edges.append(_Edge(move.classes, None, then, goal))
                elif move.callee:
                    callee = self.goal(move.callee, goal.allowed)
                    if first := callee.start.first:
                        edges.append(_Edge(first, callee, then.after_reading(), goal))
                    if callee.start.ends:
                        todo.append(then)
                elif not move.unknown or goal.allows(move.unknown):
                    todo.append(then)
        frame = self._frame(frozenset(edges), ends)
        return self.cache.keep(self._closures, (start, goal), frame)

    def _frame(self, edges: frozenset[_Edge], ends: bool) -> _Frame:
        if ends and not edges:
            return _DONE
        if frame := self._frames.get((edges, ends)):
            return frame
        counted = [edge for edge in edges if edge.then.counters]
        covered = _covered(counted) if len(counted) > 1 else None
        frame = self._frame(edges - covered, ends) if covered else _Frame(edges, ends)
        return self.cache.keep(self._frames, (edges, ends), frame, 4 + 2 * len(edges))

    def _after(self, edges: list[_Edge]) -> _Frame:
        """The frame that follows when these edges have been taken."""
        frames = [
            self._closures.get((then, goal)) or self._closure(then, goal)
            for _, _, then, goal in edges
        ]
        if len(frames) == 1:
            return frames[0]
        union = frames[0].edges.union(*[frame.edges for frame in frames])
        return self._frame(union, any(frame.ends for frame in frames))

    def union(self, a: _Frame, b: _Frame) -> _Frame:
        if a is b:
            return b
        return self._unions.get((a, b)) or self.cache.keep(
            self._unions, (a, b), self._frame(a.edges | b.edges, a.ends or b.ends)
        )

    def difference(self, a: _Frame, b: _Frame) -> _Frame:
        """`a` without the edges of `b`. It ends if `a` does."""
        return self._differences.get((a, b)) or self.cache.keep(
            self._differences, (a, b), self._frame(a.edges - b.edges, a.ends)
        )

    def is_loop(self, frame: _Frame) -> bool:
        """Whether the frame can start again wherever it can end, as `*R` can."""
        if (known := self._loops.get(frame)) is not None:
            return known
        return self.cache.keep(self._loops, frame, self._restarts(frame))

    def _restarts(self, frame: _Frame) -> bool:
        """Follow every edge; each frame that can end must have the first one's edges."""
        todo, seen = list(frame.edges), set(frame.edges)
        for edge in todo:
            if edge.then.counters:
                return False
            after = self._after([edge])
            onward = after.edges
            if after.ends and not onward >= frame.edges:
                if not edge.callee:
                    return False
                onward |= edge.callee.start.edges  # then it is up to the callee
            todo += onward - seen
            seen |= onward
        return True

    def outcome(self, frame: _Frame, cls: int) -> _Outcome:
        find = self._by_index if len(frame.edges) > _MANY_EDGES else self._by_scan
        return self.cache.keep(frame.outcomes, cls, find(frame, cls))

    def _by_scan(self, frame: _Frame, cls: int) -> _Outcome:
        for known in tuple(frame.outcomes.values()):
            if known.alike >> cls & 1:
                return known
        return self._new_outcome(frame.edges, cls, -1)

    def _by_index(self, frame: _Frame, cls: int) -> _Outcome:
        index = self._indexes.get(frame) or self.cache.keep(
            self._indexes, frame, _EdgeIndex(frame.edges), len(frame.edges)
        )
        if listed := index.by_class.get(cls):
            return self._new_outcome(listed + index.broad, cls, 1 << cls)
        return self._new_outcome(index.broad, cls, ~index.listed)

    def _new_outcome(self, edges: Iterable[_Edge], cls: int, alike: int) -> _Outcome:
        """`alike` has the classes for which no edge outside `edges` makes a difference."""
        bit = 1 << cls
        taken: list[_Edge] = []
        entered: dict[_Frame, list[_Edge]] = {}
        for edge in edges:
            if not edge.classes & bit:
                alike &= ~edge.classes
            elif not edge.callee:
                alike &= edge.classes
                taken.append(edge)
            else:
                start = edge.callee.start
                inner = start.outcomes.get(cls) or self.outcome(start, cls)
                alike &= inner.alike
                if inner.onward is _DONE:
                    taken.append(edge)
                elif inner.onward:
                    entered.setdefault(inner.onward, []).append(edge)
        onward, calls = self._after(taken) if taken else None, []
        for callee, calling in entered.items():
            waiting = self._after(calling)
            if waiting is _DONE:  # a tail call needs no stack
                onward = self.union(onward, callee) if onward else callee
            else:
                calls.append((callee, waiting))
        return _Outcome(alike, onward, calls)


def _resumed(item: _Item, goal: _Goal) -> _Item:
    """Pass the ends of rules that have one caller. All the branches of a wide alternation
    then come to the same item, and share its closure.
    """
    while item.place == _END and item.rule is not goal.rule:
        callers = goal.callers.get(item.rule, ())
        if len(callers) != 1:
            break
        (item,) = callers
    return item


def _covered(edges: list[_Edge]) -> set[_Edge]:
    """The edges that can be dropped, because another is the same with better counts."""
    frontier = _Frontier()
    rated = [(*edge.then.shape_and_costs(), edge) for edge in edges]
    return {
        edge
        for shape, costs, edge in sorted(rated, key=itemgetter(1))
        if not frontier.admits((shape, edge.classes, edge.callee, edge.goal), costs)
    }


# --------------------------------------------------------------------------------------
# States: all the live derivations at one offset, as frames on shared stacks.

# A state's row has the next state's row for each class, and then the state itself. It is
# a bare list so that a step is just `row = row[cls]`.
_Row = list[Any]


class _State:
    """Frames, each with the state to resume when it ends, which is called its caller.

    A state holds no offset and is made once, so the same situation is the same object.
    """

    __slots__ = ("depth", "ends", "entries", "live", "returns_to_spilled", "row")

    def __init__(self, entries: _Entries, blank: _Row, ends: bool = False) -> None:
        self.entries = entries
        self.live = entries  # the entries, and the callers of those that can end
        self.depth = 0  # of its highest stack
        self.ends = ends  # whether the text could end here
        self.returns_to_spilled = False  # whether a frame can end into the spilled part
        self.row: _Row = [*blank, self]


_Entries = Collection[tuple[_State, _Frame]]
_Callers = dict[_State, _Frame]  # entries in the making


class _States:
    """Makes each state once."""

    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        self.cache, self.frames = cache, _Frames(grammar, cache)
        self._states: dict[_Entries, _State] = cache.table(self._unlink)
        self.bottom = _State((), [], ends=True)  # what the start rule returns to
        # Stands for the outer part of a deep state, which a cursor keeps by itself.
        self.spilled = _State((), [])
        self.spilled.returns_to_spilled = True
        # No class leads out of these two, so a loop need not look at each step.
        self.dead, self.unlearned = _State((), []), _State((), [])
        for sink in self.dead, self.unlearned:
            sink.row[:-1] = [sink.row] * grammar.alphabet.size
        self.blank = self.unlearned.row[:-1]
        self._row_parts = len(self.blank) // 8

    def _unlink(self, state: _State) -> None:
        state.row[:-1] = self.blank

    def start(self, rule: _Rule, allowed: _Allowed) -> _State:
        return self._state({self.bottom: self.frames.goal(rule, allowed).start})

    def successor(self, state: _State, cls: int) -> tuple[_State, int, int]:
        """The next state, the classes that lead there, and the work to charge for it.

        The work does not depend on the cache. A state that returns to its spilled part
        must be restored first.
        """
        frames = self.frames
        entries: _Callers = {}
        entered: dict[_Frame, _Callers] = {}  # frames that get a new caller
        alike, work = -1, 0
        for caller, frame in state.live:
            same, onward, calls = frame.outcomes.get(cls) or frames.outcome(frame, cls)
            alike &= same
            work += frame.weight
            if onward is _DONE and caller.entries:
                self._add(entries, caller.entries)
            elif onward:
                other = entries.get(caller)
                entries[caller] = frames.union(other, onward) if other else onward
            for callee, waiting in calls:
                if callee in entered:
                    self._add(entered[callee], [(caller, waiting)])
                else:
                    entered[callee] = {caller: waiting}
        count = len(entries) + len(entered)
        if count > 1 and len({*entries.values(), *entered}) < count:
            self._merge_callers(entries, entered)
        for callee, callers in entered.items():
            work += 4 * len(callers)
            other = entries.get(caller := self._caller(callers))
            entries[caller] = frames.union(other, callee) if other else callee
        after = self._state(entries) if entries else self.dead
        return after, alike, work + 4 * len(entries)

    def _add(self, entries: _Callers, more: _Entries) -> None:
        for caller, frame in more:
            other = entries.get(caller)
            entries[caller] = self.frames.union(other, frame) if other else frame

    def _merge_callers(
        self, entries: _Callers, entered: dict[_Frame, _Callers]
    ) -> None:
        """A frame that would have several callers gets a new one, made of all of them."""
        seen, repeated = set(entered), set[_Frame]()
        for frame in entries.values():
            (repeated if frame in seen else seen).add(frame)
        for caller, frame in list(entries.items()):
            if frame in repeated and caller.entries:
                del entries[caller]
                self._add(entered.setdefault(frame, {}), caller.entries)

    def _caller(self, callers: _Callers) -> _State:
        """The state to return to. `*R *R` equals `*R`, so a loop is not stacked on itself."""
        if len(callers) == 1:
            ((caller, waiting),) = callers.items()
            if waiting.ends and len(caller.entries) == 1:
                ((_, below),) = caller.entries
                if below is waiting and self.frames.is_loop(waiting):
                    return caller
        return self._state(callers)

    def _state(self, entries: _Callers) -> _State:
        # A tuple is cheaper than a set, and most states have a single entry.
        has_many = len(entries) > 1
        key = frozenset(entries.items()) if has_many else tuple(entries.items())
        if state := self._states.get(key):
            return state
        if has_many and self._drop_covered(entries):
            return self.cache.keep(self._states, key, self._state(entries), len(key))
        state = _State(key, self.blank)
        for caller, frame in key:
            if caller.depth >= state.depth:
                state.depth = caller.depth + 1
            if frame.ends:
                state.ends |= caller.ends
                state.returns_to_spilled |= caller.returns_to_spilled
                if state.live is key and caller.live:
                    state.live = self._live(entries)
        parts = self._row_parts + 2 * len(state.live)
        return self.cache.keep(self._states, key, state, parts)

    # Suppose that caller A can end at once and return to caller B. A frame on top of A can
    # then do all that the same frame can do on top of B, so it "covers" it. Without this,
    # `list = item *("," list)` would keep a derivation for each list that could go on.

    def _live(self, entries: _Callers) -> _Entries:
        live, frames = entries.copy(), self.frames
        for caller, frame in entries.items():
            for below, resumed in caller.live if frame.ends else ():
                if resumed.ends and not resumed.edges.isdisjoint(frame.edges):
                    resumed = frames.difference(resumed, frame)
                if resumed.edges:
                    other = live.get(below)
                    live[below] = frames.union(other, resumed) if other else resumed
        return tuple(live.items())

    def _drop_covered(self, entries: _Callers) -> bool:
        """Remove the edges that are covered. Returns whether there were any."""
        changed = False
        for caller, frame in list(entries.items()):
            for below, resumed in caller.live:
                lower = entries.get(below) if resumed.ends else None
                if lower and not lower.edges.isdisjoint(frame.edges):
                    changed = True
                    entries[below] = rest = self.frames.difference(lower, frame)
                    if not rest.edges and (frame.ends or not rest.ends):
                        del entries[below]
        return changed

    def replaced(self, state: _State, old: _State, new: _State) -> _State:
        """`state` with `new` for `old`, which all of its derivations return to."""
        copies, todo = {old: new}, [state]
        while todo:
            top = todo.pop()
            if missing := [caller for caller, _ in top.entries if caller not in copies]:
                todo += [top, *missing]
            elif top not in copies:
                entries: _Callers = {}
                self._add(entries, [(copies[c], frame) for c, frame in top.entries])
                copies[top] = self._state(entries)
        return copies[state]


# --------------------------------------------------------------------------------------
# The automaton: states, with the steps between them learned as the texts need them.

_FREE_WORK = 400  # a step that takes more work than this is charged for it
_DEEP_STATE_STEPS = 100  # pays for the memory of a level that cannot be spilled


class _SlowStep(NamedTuple):
    """A step that is not kept in a row, because the cursor must pay or spill for it."""

    after: _State
    charge: int  # steps to pay, beyond the one for the character
    spilled: _State | None  # the outer part of `after`, if it has just been taken off


class _Automaton:
    """Learns the steps of a grammar. Its `cache` holds everything learned about it."""

    states_class = _States
    # The classes that run constrained rules, in a grammar that has any.
    constrained_cursor: Any = None
    constrained_trees: Any = None

    def __init__(self, grammar: _Grammar) -> None:
        self.grammar, self.cache = grammar, _Cache()
        self.states = self.states_class(grammar, self.cache)
        self.window = 32  # the depth at which the outer part of a state is spilled
        self.start_rows: dict[str, _Row] = self.cache.table()  # by a rule's name
        self._members: dict[int, list[int]] = self.cache.table()
        self._slow_steps: dict[tuple[_State, int], _SlowStep] = self.cache.table()
        self._restored: dict[tuple[_State, _State], _State] = self.cache.table()

    def start_row(self, name: str) -> _Row:
        """The rule's first row, with unknowns matching nothing.

        A constrained rule needs a cursor, so it gets the row in which nothing is learned.
        """
        rule, state = self.grammar.named(name), self.states.unlearned
        if not rule.constrained:
            state = self.states.start(rule, _NO_UNKNOWNS)
        return self.cache.keep(self.start_rows, name, state.row)

    def members(self, classes: int) -> list[int]:
        if members := self._members.get(classes):
            return members
        members = _classes_in(classes & self.grammar.alphabet.everything)
        return self.cache.keep(self._members, classes, members, len(members) // 8)

    def step(self, state: _State, cls: int) -> _State | _SlowStep:
        """Look up or learn a step that the state's row does not hold."""
        if self._slow_steps and (slow := self._slow_steps.get((state, cls))):
            return slow
        if self.cache.size > self.cache.limit:
            self.cache.clear()
        after, alike, work = self.states.successor(state, cls)
        if work > _FREE_WORK or after.depth > self.window and after.depth > state.depth:
            slow = self._slow_step(state, after, max(work - _FREE_WORK, 0))
            return self.cache.keep(self._slow_steps, (state, cls), slow)
        row, onward = state.row, after.row
        for member in self._members.get(alike) or self.members(alike):
            row[member] = onward
        return after

    def _slow_step(self, state: _State, after: _State, charge: int) -> _SlowStep:
        if after.depth > self.window and (outer := self._outer_part(after)):
            inner = self.states.replaced(after, outer, self.states.spilled)
            return _SlowStep(inner, charge, outer)
        if after.depth > max(state.depth, 4 * self.window):
            charge += _DEEP_STATE_STEPS
        return _SlowStep(after, charge, None)

    def _outer_part(self, state: _State) -> _State | None:
        """Find a part to spill: a state some levels down that all derivations return to.

        That state must have something left to read. If it could end at once, restoring it
        would also restore everything that was spilled before it.
        """
        front, depth = {state}, state.depth
        while (
            depth > max(state.depth - 2 * self.window, 0) and len(front) <= self.window
        ):
            is_outer = len(front) == 1 and depth <= state.depth - self.window // 3
            for member in [member for member in front if member.depth == depth]:
                if is_outer and not any(frame.ends for _, frame in member.entries):
                    return member
                front.remove(member)
                front.update([caller for caller, _ in member.entries])
            depth -= 1
        return None

    def restored(self, state: _State, spilled: _State) -> _State:
        """The state with its outer part put back."""
        key = state, spilled
        return self._restored.get(key) or self.cache.keep(
            self._restored,
            key,
            self.states.replaced(state, self.states.spilled, spilled),
        )


# --------------------------------------------------------------------------------------
# The compiled grammar. In an emitted module, the real one stands in this file's place.

_GRAMMAR = _Grammar(_Alphabet("\0", "\0"), [])
_AUTOMATON = _Automaton(_GRAMMAR)


# --------------------------------------------------------------------------------------
# The cursor: one run of the automaton over a text, which may come in pieces.


class _Expected(NamedTuple):
    """What can come next: characters of these classes, and these single characters."""

    classes: int
    chars: str = ""
    missing: int = 0  # how many more characters a count asks for; -1 is too many to say
    is_count_spent: bool = False  # whether a count has run out


class _Cursor:
    """Reads a text. The steps that it counts depend neither on the cache nor on the cuts."""

    def __init__(
        self,
        automaton: _Automaton,
        rule: _Rule,
        allowed: _Allowed,
        max_steps: int,
        max_depth: int,
        *,
        record_ends: bool = False,
    ) -> None:
        self.automaton = automaton
        self.unlearned, self.dead = (
            automaton.states.unlearned.row,
            automaton.states.dead.row,
        )
        self.budget = _Budget(max_steps)  # for steps beyond the one for each character
        self.max_depth = max_depth
        self.room = max_depth or _NO_LIMIT  # the depth that is left for its state
        self.length = 0  # of the text that it was given
        self.offset = 0  # how much of that it has taken
        self.is_dead = False  # whether the character at `offset` was refused
        self.spilled: list[_State] = []  # the outer parts of its state, outermost first
        self._start(rule, allowed)
        # The offsets at which the text could have ended.
        self.ends = ([0] if self.can_end() else []) if record_ends else None

    def _start(self, rule: _Rule, allowed: _Allowed) -> None:
        self.row = self._enter(self.automaton.states.start(rule, allowed))

    def copy(self) -> _Cursor:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.budget = _Budget(self.budget.limit, self.budget.spent)
        twin.spilled = self.spilled.copy()
        twin.ends = None if self.ends is None else self.ends.copy()
        return twin

    @property
    def state(self) -> _State:
        state: _State = self.row[-1]
        return state

    def check_steps(self) -> None:
        """Raise `Undecided` if the text was too long for `max_steps`."""
        if not self.is_dead and self.budget.spent + self.length > self.budget.limit:
            raise self.budget.exhausted()

    def is_complete(self) -> bool:
        self.check_steps()
        return not self.is_dead and self.can_end()

    def can_end(self) -> bool:
        """Whether the text up to `offset` matches."""
        return self.state.ends

    def _live_frames(self) -> list[_Frame]:
        outer = self.spilled[-1].live if self.state.returns_to_spilled else ()
        return [frame for _, frame in (*self.state.live, *outer)]

    def expected(self) -> _Expected:
        """What could come at `offset`."""
        classes = 0
        for frame in self._live_frames():
            classes |= frame.first
        return _Expected(classes)

    def can_continue(self, *, is_octets: bool) -> bool:
        if self.is_dead:
            return False
        alphabet, expected = self.automaton.grammar.alphabet, self.expected()
        possible = alphabet.octets if is_octets else alphabet.everything
        return bool(expected.classes & possible or expected.chars)

    def unknowns_met(self) -> frozenset[_Unknown]:
        """An unknown matches any text, so each one that was entered is still live."""
        return frozenset(u for frame in self._live_frames() for u in frame.unknowns())

    def read(self, text: _Text, start: int = 0) -> None:
        """Take as much of `text[start:]` as can be taken."""
        stop = len(text)
        self.length += stop - start
        if self.length > self.budget.limit:
            stop -= self.length - self.budget.limit
        self._read(text, start, stop)

    def _read(self, text: _Text, start: int, stop: int) -> None:
        classify = self.automaton.grammar.alphabet.classify
        while start < stop and not self.is_dead:
            end = min(start + _CHUNK, stop)
            if self.ends is None:
                self._run(classify(text[start:end]))
            else:
                self._walk(classify(text[start:end]))
            start = end

    def _run(self, classes: Sequence[int]) -> None:
        """Take eight steps at a time. If any of them is not learned, walk those eight."""
        row, unlearned, rest = self.row, self.unlearned, iter(classes)
        end = self.offset + len(classes)
        for a, b, c, d, e, f, g, h in zip(*[rest] * 8, strict=False):
            onward = row[a][b][c][d][e][f][g][h]
            if onward is not unlearned:
                row = onward
                continue
            self.row, self.offset = row, end - length_hint(rest) - 8
            self._walk((a, b, c, d, e, f, g, h))
            if self.is_dead:
                return
            row = self.row
        if row is not self.dead:
            self.row, self.offset = row, end - len(classes) % 8
        if self.offset < end:  # the last few, or all if one was refused
            self._walk(classes[self.offset - end :])

    def _walk(self, classes: Sequence[int]) -> None:
        """Take one step at a time."""
        row, unlearned, dead = self.row, self.unlearned, self.dead
        offset, ends = self.offset, self.ends
        for cls in classes:
            onward = row[cls]
            if onward is unlearned:
                state = row[-1]
                if state.returns_to_spilled:
                    state = self._restored(state)
                    row = state.row
                onward = self._step(state, cls)
            if onward is dead:
                self.is_dead = True
                break
            row = onward
            offset += 1
            if ends is not None and row[-1].ends:
                ends.append(offset)
        self.row, self.offset = row, offset

    def _restored(self, state: _State) -> _State:
        outer = self.spilled.pop()
        self.room += outer.depth
        return self.automaton.restored(state, outer)

    def _step(self, state: _State, cls: int) -> _Row:
        """The row after a step that is not learned, or is a slow one."""
        row: _Row = state.row[cls]
        step = self.automaton.step(state, cls) if row is self.unlearned else row[-1]
        if isinstance(step, _State):
            return step.row if self.room >= self.automaton.window else self._enter(step)
        after, charge, outer = step
        if charge:
            self.budget.spend(charge)
        if outer:
            self.spilled.append(outer)
            self.room -= outer.depth
        return self._enter(after)

    def _enter(self, state: _State) -> _Row:
        if state.depth > self.room:
            raise _too_deep(self.max_depth)
        if self.room < self.automaton.window and state.entries:
            # Near max_depth, a blank row makes every character take this check.
            return [*self.automaton.states.blank, state]
        return state.row


# --------------------------------------------------------------------------------------
# Verdicts: a text is tried with the unknowns standing for nothing, then for anything.

_UNLEARNED = _AUTOMATON.states.unlearned.row


def _matches(name: str, text: _Text) -> bool:
    """`accepts` with its usual limits. Most texts are short, and keep to cached steps."""
    row = _AUTOMATON.start_rows.get(name) or _AUTOMATON.start_row(name)
    if row is not _UNLEARNED and isinstance(text, (str, bytes)) and len(text) <= _CHUNK:
        for cls in _GRAMMAR.alphabet.classify(text):
            row = row[cls]
        if row[-1].ends:
            return True
        if row is not _UNLEARNED and not _GRAMMAR.named(name).reaches_unknown:
            return False
    return _judged(_GRAMMAR.named(name), text, _MAX_STEPS, _MAX_DEPTH).is_complete()


def _cursor(
    rule: _Rule,
    allowed: _Allowed,
    max_steps: int,
    max_depth: int,
    *,
    record_ends: bool = False,
) -> _Cursor:
    kind: type[_Cursor] = _AUTOMATON.constrained_cursor if rule.constrained else _Cursor
    return kind(
        _AUTOMATON, rule, allowed, max_steps, max_depth, record_ends=record_ends
    )


def _judged(rule: _Rule, text: _Text, max_steps: int, max_depth: int) -> _Cursor:
    """A cursor that proves acceptance or rejection. Raises `Undecided` if none does."""
    text = _checked(text)

    def run(allowed: _Allowed) -> _Cursor:
        cursor = _cursor(rule, allowed, max_steps, max_depth)
        cursor.read(text)
        return cursor

    strict = run(_NO_UNKNOWNS)
    if strict.is_complete() or not rule.reaches_unknown:
        return strict
    lenient = run(_ALL_UNKNOWNS)
    if not lenient.is_complete():
        return lenient
    needed = _needed_unknowns(lenient.unknowns_met(), run)
    before = _as_str(text[: strict.offset])
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    raise _depends_on(needed, "and", line, column)


def _needed_unknowns(
    needed: frozenset[_Unknown], run: Callable[[_Allowed], _Cursor]
) -> frozenset[_Unknown]:
    """Find, by halving, a minimal set of unknowns with which the text matches."""
    groups = [sorted(needed)]
    while groups:
        group = groups.pop()
        try:
            is_spare = run(needed.difference(group)).is_complete()
        except Undecided:
            break
        if is_spare:
            needed = needed.difference(group)
        elif half := len(group) // 2:
            groups += [group[:half], group[half:]]
    return needed


def _depends_on(
    unknowns: Iterable[_Unknown], conjunction: str, line: int, column: int
) -> Undecided:
    """The place is where the text can go no further without an unknown."""
    names = [f"{what} in rule {rule}" for rule, what in sorted(unknowns)]
    if len(names) > 8:
        names[6:] = [f"{len(names) - 6} more"]
    listed = f" {conjunction} ".join(names)
    message = f"the answer depends on {listed}, which the grammar leaves open"
    return Undecided(f"line {line}, column {column}: {message}", reason="unknown")


# --------------------------------------------------------------------------------------
# Where and why a text was rejected.

_SHOWN_BEFORE = 50  # characters of the line before the caret
_SHOWN_AFTER = 25


class _Excerpt:
    """As much as a `Mismatch` needs to know of the text around a cursor."""

    def __init__(self) -> None:
        self.line, self.column = 1, 1
        self.before, self.after = "", ""

    def add(self, piece: _Text, taken: int) -> None:
        """Note the next piece of the text, of which the cursor took the first `taken`."""
        start = 0
        while start < taken:
            stop = min(start + _CHUNK, taken)
            chunk, start = _as_str(piece[start:stop]), stop
            if "\n" in chunk:
                self.line += chunk.count("\n")
                self.column, self.before, chunk = 1, "", chunk.rpartition("\n")[2]
            self.column += len(chunk)
            self.before = (self.before + chunk)[-_SHOWN_BEFORE:]
        if taken < len(piece):
            self.after += _as_str(piece[taken : taken + _SHOWN_AFTER - len(self.after)])

    def mismatch(self, rule: _Rule, cursor: _Cursor, is_octets: bool) -> Mismatch:
        stop, unit = (0x100, "octet") if is_octets else (0x110000, "character")
        wanted = cursor.expected()
        if wanted.missing and not self.after:
            expected = [_count_in_words(wanted.missing, unit)]
        else:
            expected = _set_in_words(_GRAMMAR.alphabet, wanted, stop)
        if cursor.can_end():
            expected.append("end of input")
        if wanted.is_count_spent and not expected:
            expected.append("a larger count")
        before, after = _visible(self.before), _visible(self.after.partition("\n")[0])
        return Mismatch(
            rule=rule.name,
            offset=cursor.offset,
            line=self.line,
            column=self.column,
            expected=tuple(expected),
            found=self.after[:1] or None,
            excerpt=f"  {before}{after}\n  {' ' * len(before)}^",
        )


def _mismatch(rule: _Rule, text: _Text, cursor: _Cursor) -> Mismatch:
    excerpt = _Excerpt()
    excerpt.add(text, cursor.offset)
    return excerpt.mismatch(rule, cursor, is_octets=not isinstance(text, str))


def _visible(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _in_words(char: str) -> str:
    names = {" ": "space", "\t": "tab", "\n": "LF", "\r": "CR", '"': "'\"'"}
    plain = f'"{char}"' if "!" <= char <= "~" else f"%x{ord(char):02X}"
    return names.get(char, plain)


def _set_in_words(alphabet: _Alphabet, expected: _Expected, stop: int) -> list[str]:
    """The expected characters that are below `stop`, with runs as ranges."""
    classes, chars = expected.classes, expected.chars
    edges = {*map(ord, alphabet.starts), *(ord(c) + n for c in chars for n in (0, 1))}
    starts = sorted(code for code in edges if code < stop)

    def is_expected(codes: range) -> bool:
        char = chr(codes[0])
        return bool(classes >> alphabet.class_of(char) & 1) or char in chars

    words = []
    for is_in, group in groupby(map(range, starts, [*starts[1:], stop]), is_expected):
        if is_in:
            adjacent = list(group)
            run = range(adjacent[0].start, adjacent[-1].stop)
            if len(run) > 2:
                words.append(f"{_in_words(chr(run[0]))} to {_in_words(chr(run[-1]))}")
            else:
                words += [_in_words(chr(code)) for code in run]
    return words


def _count_in_words(count: int, unit: str) -> str:
    if count < 0:
        return f"over 10^99 more {unit}s"
    return f"{count:,} more {unit}{'s' * (count > 1)}"


# --------------------------------------------------------------------------------------
# Matching a text that arrives in pieces.


def _within_limits(run: _Cursor | Undecided) -> _Cursor:
    if isinstance(run, Undecided):
        raise Undecided(*run.args, reason=run.reason)
    run.check_steps()
    return run


# --------------------------------------------------------------------------------------
# The nodes of a tree, which are views of one flat table.

# For each node in reading order: its label, its start and end in the text, and how many
# cells it takes together with the nodes below it. A bare list takes a fifth of the memory
# of objects, and nothing that is done with it recurses.
_Table = list[Any]
_START = 1
_FINISH = 2
_SIZE = 3
_CELLS = 4
_STEPS_PER_NODE = 10  # so that max_steps bounds memory too


class _Label(NamedTuple):
    name: str
    answers_to: tuple[str, str]  # in lower case: "rfc3986.host" and "host"


def _node(source: AnyStr, table: _Table, at: int = 0) -> Node[AnyStr]:
    """Making a node is much quicker if its class has no `__init__`."""
    node: Node[AnyStr] = Node()
    node._source, node._table, node._at = source, table, at
    node.rule = table[at].name
    node.start, node.end = table[at + _START], table[at + _FINISH]
    node._stop = at + table[at + _SIZE]
    return node


# --------------------------------------------------------------------------------------
# Options: what can come after an item, in the order in which a tree prefers it.


class _Options:
    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        self.cache = cache
        self.items = _Items(grammar, cache, show_empty_rounds=True)
        self._options: dict[tuple[_Item, bool], list[_Move]] = cache.table()
        self._labels: dict[_Rule, _Label] = cache.table()

    def label(self, rule: _Rule) -> _Label:
        return self._labels.get(rule) or self.cache.keep(
            self._labels, rule, _Label(rule.name, (rule.key, rule.name.lower()))
        )

    def at(self, item: _Item, lenient: bool) -> list[_Move]:
        """Moves that read, call or, with neither, end the rule.

        Unknowns stand for any text if `lenient`, and otherwise for none.
        """
        if found := self._options.get((item, lenient)):
            return found
        found, todo, seen = [], [_Move(item)], set()
        while todo:
            move = todo.pop()
            if (key := (move.then, move.classes, move.callee)) in seen:
                continue
            seen.add(key)
            if move.classes or move.callee or move.then.place == _END:
                found.append(move)
            elif lenient or not move.unknown:
                todo += reversed(self.items.moves(move.then))
        return self.cache.keep(self._options, (item, lenient), found, len(found))


# --------------------------------------------------------------------------------------
# Paths: the ways from an item to the next character, with the nodes opened and closed.

_MAX_PATHS = 2000  # from one item; and marks on one path
_MAX_MARKS = 20_000  # on all the paths from one item

# In order: a label opens a node, and None closes the innermost one.
_Marks = tuple[_Label | None, ...]


class _NeedsSearch(Exception):
    """Threads cannot find this tree, if there is one; `_Search` has to."""


class _View(NamedTuple):
    """Which nodes and which trees a caller wants."""

    kept: frozenset[_Rule] | None = None  # the rules that get nodes; None is all
    lenient: bool = False  # whether unknowns stand for any text, or for none
    every_way: bool = False  # whether to find rivals of the preferred tree too

    @property
    def ways(self) -> int:
        """How many ways to the same stack are worth keeping."""
        return 2 if self.every_way else 1


class _Push(NamedTuple):
    """Work left for later: to close some nodes, and then to go on at `item`, if any."""

    closes: int
    item: _Item | None


class _Path(NamedTuple):
    classes: int  # of the character that it reads; 0 if it ends the rule instead
    marks: _Marks
    pushes: tuple[_Push, ...]  # outermost first


class _Paths:
    def __init__(self, options: _Options) -> None:
        self.options, self.cache = options, options.cache
        self._paths: dict[tuple[_Item, _View], list[_Path]] = self.cache.table()

    def at(self, start: _Item, view: _View) -> list[_Path]:
        """The paths from an item, best first. Left recursion raises `_NeedsSearch`."""
        if (paths := self._paths.get((start, view))) is not None:
            return paths
        if isinstance(start.place, _InText):  # the commonest kind has just one way on
            (move,) = self.options.items.moves(start)
            paths = [_Path(move.classes, (), self._pushes(0, move))]
            return self.cache.keep(self._paths, (start, view), paths, 4)
        known: dict[_Item, list[_Path]] = {}
        working = {start: self._needs(start, view, known)}
        while working:
            item = next(reversed(working))
            needed = next(working[item], None)
            if needed is None:
                del working[item]
                paths = known[item] = self._composed(item, view, known)
                parts = sum(4 + len(path.marks) // 8 for path in paths)
                self.cache.keep(self._paths, (item, view), paths, parts)
            elif needed in working:
                raise _NeedsSearch
            elif (paths := self._paths.get((needed, view))) is not None:
                known[needed] = paths
            elif needed not in known:
                working[needed] = self._needs(needed, view, known)
        return known[start]

    def _needs(
        self, item: _Item, view: _View, known: dict[_Item, list[_Path]]
    ) -> Iterator[_Item]:
        """Yield the items whose paths this item needs. The caller adds each to `known`."""
        for move in self.options.at(item, view.lenient):
            if move.callee:
                yield (opening := _Item(move.callee))
                can_be_empty = not all(path.classes for path in known[opening])
                if can_be_empty and move.then != item:
                    yield move.then

    def _composed(
        self, item: _Item, view: _View, known: dict[_Item, list[_Path]]
    ) -> list[_Path]:
        paths: list[_Path] = []
        empty_rounds: list[_Marks] = []  # calls that read nothing and lead back here
        for move in self.options.at(item, view.lenient):
            if not move.callee:
                paths.append(_Path(move.classes, (), self._pushes(0, move)))
                continue
            is_kept = view.kept is None or move.callee in view.kept
            opens: _Marks = (self.options.label(move.callee),) if is_kept else ()
            waits = self._pushes(len(opens), move)
            for classes, marks, pushes in self.at(_Item(move.callee), view):
                if classes:
                    paths.append(_Path(classes, opens + marks, waits + pushes))
                    continue
                empty = opens + marks + (None,) * len(opens)
                if move.then == item:
                    empty_rounds.append(empty)
                else:
                    paths += _prefixed(empty, self.at(move.then, view))
        if view.every_way:
            paths += [p for marks in empty_rounds for p in _prefixed(marks, paths)]
        return _distinct(paths, view.ways)

    def _pushes(self, closes: int, move: _Move) -> tuple[_Push, ...]:
        if move.then.place != _END:
            return (_Push(closes, move.then.after_reading()),)
        return (_Push(closes, None),) if closes else ()


def _prefixed(marks: _Marks, paths: list[_Path]) -> list[_Path]:
    return [_Path(path.classes, marks + path.marks, path.pushes) for path in paths]


def _distinct(paths: list[_Path], most: int) -> list[_Path]:
    """Where paths read and push the same, keep the first `most` with different marks."""
    if len({(classes, pushes) for classes, _, pushes in paths}) < len(paths):
        found, seen = [], dict[object, list[_Marks]]()
        for path in paths:
            ways = seen.setdefault((path.classes, path.pushes), [])
            if len(ways) < most and path.marks not in ways:
                ways.append(path.marks)
                found.append(path)
        paths = found
    marks = [len(path.marks) for path in paths]
    if max([len(paths), *marks]) > _MAX_PATHS or sum(marks) > _MAX_MARKS:
        raise _NeedsSearch
    return paths


# --------------------------------------------------------------------------------------
# Derivations, as a search leaves them: how to compare them, and to lay one out.


class _Derivation:
    """The options taken within one call, as a linked list with the newest first.

    An option `reads` characters, calls `callee`, or with neither ends the rule. A call's
    own derivation is `inner`; that of a tail call may follow in the same list instead.
    """

    __slots__ = ("before", "callee", "inner", "length", "rank", "reads", "rivals")

    def __init__(
        self,
        before: _Derivation | None = None,
        rank: float = 0,
        reads: int = 0,
        callee: _Rule | None = None,
        inner: _Derivation | None = None,
    ) -> None:
        self.before, self.reads, self.callee, self.inner = before, reads, callee, inner
        self.rank = rank  # among the options that there were; lower is preferred
        self.length: int = before.length + 1 if before else 0
        self.rivals: list[_Derivation] | None = None  # later ways to the same point

    def ways(self) -> list[_Derivation]:
        return [self, *(self.rivals or ())]

    def remade(
        self, before: _Derivation | None, inner: _Derivation | None
    ) -> _Derivation:
        return _Derivation(before, self.rank, self.reads, self.callee, inner)


def _since_parting(
    a: _Derivation, b: _Derivation, budget: _Budget
) -> tuple[list[_Derivation], list[_Derivation]]:
    """The options that `a` and `b` each took after their common start, newest first."""
    ours, theirs = [], []
    while a is not b:
        if a.length >= b.length and a.before:
            ours.append(a)
            a = a.before
        elif b.before:
            theirs.append(b)
            b = b.before
        else:
            break
    budget.spend(1 + len(ours) + len(theirs))
    return ours, theirs


class _Ranking:
    """Of two derivations, the better takes the earlier option where they first differ."""

    def __init__(self, budget: _Budget) -> None:
        self.budget = budget
        self._compared: dict[tuple[_Derivation, _Derivation], bool] = {}
        # The best way to each point, or None while that is being worked out.
        self._best: dict[_Derivation, _Derivation | None] = {}

    def best(self, found: _Derivation) -> _Derivation:
        """The best derivation that `found` and the rivals of its parts make up."""
        todo = [(found, False)]
        while todo:
            point, is_ready = todo.pop()
            if is_ready:
                self._best[point] = self._best_way(point) or point
            elif not point.before:  # a rival of the start can only be a cycle
                self._best[point] = point
            elif point not in self._best:
                self._best[point] = None
                todo.append((point, True))
                for way in point.ways():
                    todo += [(part, False) for part in (way.before, way.inner) if part]
        return self._best[found] or found

    def _best_way(self, point: _Derivation) -> _Derivation | None:
        """The best way to a point. A way through an unsettled point is a cycle, so skip it."""
        choice = None
        for way in point.ways():
            before = way.before and self._best[way.before]
            inner = way.inner and self._best[way.inner]
            if before and (inner or not way.inner):
                way = way.remade(before, inner)
                if not choice or self._is_better(way, choice):
                    choice = way
        return choice

    def _is_better(self, a: _Derivation, b: _Derivation) -> bool:
        ours, theirs = _since_parting(a, b, self.budget)
        pairs, answer = [], None
        while answer is None:
            if not ours or not theirs:
                answer = bool(theirs)
                break
            a, b = ours[-1], theirs[-1]
            if a.rank != b.rank or not a.inner or not b.inner:
                answer = a.rank < b.rank
            elif (answer := self._compared.get((a.inner, b.inner))) is None:
                pairs.append((a.inner, b.inner))
                self.budget.spend(_STEPS_PER_NODE)
                ours, theirs = _since_parting(a.inner, b.inner, self.budget)
        self._compared.update(dict.fromkeys(pairs, answer))
        return answer


class _Route(NamedTuple):
    """How a point was reached from the top: as part of `parent`, and so on upwards."""

    parent: _Derivation
    is_inner: bool
    above: _Route | None


def _rival(found: _Derivation, budget: _Budget) -> _Derivation | None:
    """A derivation whose tree differs from that of `found`, if there is one."""
    todo: list[tuple[_Derivation, _Route | None]] = [(found, None)]
    seen = {found}
    for point, route in todo:
        for way in point.ways():
            ours, theirs = _since_parting(point, way, budget)
            if [o.inner for o in ours if o.callee] != [
                o.inner for o in theirs if o.callee
            ]:
                return _put_in_place(way, route)
            for part, is_inner in (way.before, False), (way.inner, True):
                if part and part not in seen:
                    seen.add(part)
                    todo.append((part, _Route(way, is_inner, route)))
    return None


def _put_in_place(part: _Derivation, route: _Route | None) -> _Derivation:
    while route:
        parent, is_inner, route = route
        if is_inner:
            part = parent.remade(parent.before, part)
        else:
            part = parent.remade(part, parent.inner)
    return part


class _Span(NamedTuple):
    rule: _Rule
    start: int
    end: int


def _table_from_derivation(
    rule: _Rule,
    derivation: _Derivation,
    label: Callable[[_Rule], _Label],
    kept: frozenset[_Rule] | None,
    budget: _Budget,
) -> _Table:
    """Lay out a tree. Of nested nodes with the same rule and text, keep the innermost."""
    spans, stops = _calls(rule, derivation, budget)
    latest: dict[_Span, int] = {}
    innermost = list(range(len(spans)))
    for number in reversed(range(len(spans))):
        same = latest.get(spans[number], len(spans))
        if same < stops[number]:
            innermost[number] = innermost[same]
        latest[spans[number]] = number
    table: _Table = []
    opened: list[tuple[int, int, int | None]] = []  # its stop, where to go on, its cell
    number = 0
    while number < len(spans):
        chosen, cell = innermost[number], None
        span = spans[chosen]
        if not number or kept is None or span.rule in kept:
            cell = len(table)
            table += (label(span.rule), span.start, span.end, _CELLS)
        opened.append((stops[chosen], stops[number], cell))
        number = chosen + 1
        while opened and opened[-1][0] == number:
            _, number, cell = opened.pop()
            if cell is not None:
                table[cell + _SIZE] = len(table) - cell
    return table


def _calls(
    rule: _Rule, derivation: _Derivation, budget: _Budget
) -> tuple[list[_Span], list[int]]:
    """Each call in reading order, and the number of the first call that is not within it."""
    spans: list[_Span] = []
    stops: list[int] = []
    todo: list[_Derivation | None] = [_Derivation(callee=rule, inner=derivation)]
    opened: list[int] = []
    offset = 0
    while todo:
        option = todo.pop()
        if option is None:  # ends a call
            number = opened.pop()
            spans[number] = _Span(spans[number].rule, spans[number].start, offset)
            stops[number] = len(spans)
        elif not option.callee:
            offset += option.reads
        else:
            budget.spend(3 * _STEPS_PER_NODE)
            opened.append(len(spans))
            spans.append(_Span(option.callee, offset, offset))
            stops.append(0)
            options, inner = [], option.inner
            while inner:
                options.append(inner)
                is_tail_call = inner.callee and not inner.inner
                if is_tail_call or not inner.before:
                    todo.append(None)
                inner = inner.before
            todo += options
    return spans, stops


# --------------------------------------------------------------------------------------
# The general way to a tree: depth first, in order of preference, each call made once.

_STEPS_PER_TASK = 40  # for its time, and for the memory that it leaves in use


class _Option(NamedTuple):
    rank: int
    callee: _Rule | None
    then: _Item | None  # None ends the rule
    classes: int = 0  # those that it reads


class _Invocation:
    """A rule called at one offset."""

    __slots__ = ("below", "callers", "height", "is_done", "results")

    def __init__(self, tasks: list[_Task]) -> None:
        self.callers: list[_Task] = []
        self.results: list[tuple[int, _Derivation]] = []  # each with its end
        self.height, self.below = len(tasks), tasks[-1] if tasks else None
        self.is_done = False

    def has_options_left(self, tasks: list[_Task]) -> bool:
        """Whether any task that this call put on the stack is still there."""
        if self.is_done or len(tasks) < self.height:
            return False
        return not self.height or tasks[self.height - 1] is self.below


class _Task:
    """An option to take at an offset; for a call that has ended, with its derivation."""

    __slots__ = ("before", "inner", "invocation", "offset", "option")

    def __init__(
        self,
        option: _Option,
        invocation: _Invocation,
        before: _Derivation,
        offset: int,
        inner: _Derivation | None = None,
    ) -> None:
        self.option, self.invocation, self.before = option, invocation, before
        self.offset, self.inner = offset, inner


_Point = tuple[_Item | None, _Invocation, int]


class _Search:
    """One search of one text, which the rule is known to accept.

    The first derivation is the preferred one, unless an invocation is needed again while
    it has options left, as in left recursion. Then, or for `every_way`, the search goes
    on to find all of them.
    """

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
        self.automaton, self.options, self.budget = automaton, options, budget
        self.lenient, self.every_way = lenient, every_way
        alphabet = automaton.grammar.alphabet
        self.classes = [*alphabet.classify(text), alphabet.size]
        self.end = len(text)
        self.always_viable = 0  # the classes of events, which read no character
        self.is_exhaustive = every_way
        self.root: _Invocation | None = None
        self.tasks: list[_Task] = []
        self.invocations: dict[tuple[_Rule, int], _Invocation] = {}
        self.reached: dict[_Point, _Derivation] = {}
        self.viable: dict[tuple[_Item, int], list[_Option]] = {}

    def preferred(self, rule: _Rule) -> _Derivation:
        found = self._first(rule)
        return _Ranking(self.budget).best(found) if self.is_exhaustive else found

    def two(self, rule: _Rule) -> tuple[_Derivation, _Derivation] | None:
        """Derivations with different trees. Needs `every_way`."""
        found = self._first(rule)
        other = _rival(found, self.budget)
        return (found, other) if other else None

    def _first(self, rule: _Rule) -> _Derivation:
        goal = None, self._invoke(rule, 0, None), self.end
        while self.tasks and (self.is_exhaustive or goal not in self.reached):
            self._take(self.tasks.pop())
        self.tasks.clear()
        found = self.reached[goal]
        self.reached.clear()
        self.invocations.clear()
        return found

    def _take(self, task: _Task) -> None:
        rank, callee, then, classes = task.option
        offset, inner = task.offset, task.inner
        if classes:
            self._read(task)
        elif inner or not callee:
            way = _Derivation(task.before, rank, 0, callee, inner)
            self._reach(then, task.invocation, offset, way)
        elif then and then.place == _END and not self.every_way:
            # A tail call is part of its caller, which keeps right recursion linear.
            way = _Derivation(task.before, rank, 0, callee)
            self._reach(_Item(callee), task.invocation, offset, way)
        elif known := self.invocations.get((callee, offset)):
            self.is_exhaustive |= known.has_options_left(self.tasks)
            known.callers.append(task)
            for end, result in reversed(known.results):
                self._resume(task, end, result)
        else:
            self._invoke(callee, offset, task)

    def _read(self, task: _Task) -> None:
        way = _Derivation(task.before, task.option.rank, 1)
        self._reach(task.option.then, task.invocation, task.offset + 1, way)

    def _invoke(self, rule: _Rule, offset: int, caller: _Task | None) -> _Invocation:
        invocation = self.invocations[rule, offset] = _Invocation(self.tasks)
        if caller:
            invocation.callers.append(caller)
        else:
            self.root = invocation
        self._reach(_Item(rule), invocation, offset, _Derivation())
        return invocation

    def _reach(
        self, item: _Item | None, invocation: _Invocation, offset: int, way: _Derivation
    ) -> None:
        """Come to an item, or with None to the end of the invocation's rule."""
        if not self._is_first((item, invocation, offset), way):
            return
        if item:
            options = self._viable(item, self.classes[offset])
            self.budget.spend(_STEPS_PER_TASK * len(options))
            for option in options:
                self.tasks.append(_Task(option, invocation, way, offset))
        else:
            invocation.results.append((offset, way))
            invocation.is_done |= len(self.tasks) == invocation.height
            for caller in invocation.callers:
                self._resume(caller, offset, way)

    def _is_first(self, point: _Point, way: _Derivation) -> bool:
        """Note a way to a point. A later way becomes a rival of the first."""
        first = self.reached.setdefault(point, way)
        if first is not way:
            first.rivals = first.rivals or []
            first.rivals.append(way)
        return first is way

    def _resume(self, caller: _Task, end: int, inner: _Derivation) -> None:
        self.budget.spend(_STEPS_PER_TASK)
        option = caller.option
        if end != caller.offset and option.then and option.then.idle:
            option = option._replace(then=option.then.after_reading())
        self.tasks.append(_Task(option, caller.invocation, caller.before, end, inner))

    def _viable(self, item: _Item, cls: int) -> list[_Option]:
        """The options that can go on before this class, the preferred one last."""
        if (options := self.viable.get((item, cls))) is not None:
            return options
        allowed, options = _ALL_UNKNOWNS if self.lenient else _NO_UNKNOWNS, []
        viable = 1 << cls | self.always_viable
        for rank, move in enumerate(self.options.at(item, self.lenient)):
            if move.callee:
                start = self.automaton.states.frames.goal(move.callee, allowed).start
                if start.ends or start.first & viable:
                    options.append(_Option(rank, move.callee, move.then))
            elif not move.classes:
                options.append(_Option(rank, None, None))
            elif move.classes & viable:
                options.append(_Option(rank, None, move.then, move.classes))
        options.reverse()
        self.viable[item, cls] = options
        return options


# --------------------------------------------------------------------------------------
# Stacks: what one derivation still has to do.

_MAX_CLOSES = 16  # more nodes than this that end together are a sign of right recursion
_SEARCH_DEPTH = 64  # how far down to look for a part to spill


class _Stack:
    """Close `closes` nodes, go on at `item`, and when its rule ends do what is `below`.

    The bottom has no item. It waits for the end of the text, or stands for a stack that
    has been spilled. Each stack is made once, so equal stacks are the same object.
    """

    __slots__ = (
        "below",
        "closes",
        "costs",
        "depth",
        "first",
        "is_recursive",
        "item",
        "rules",
        "shape",
    )

    def __init__(
        self, closes: int, item: _Item | None, below: _Stack | None, first: int
    ) -> None:
        self.closes, self.item, self.below = closes, item, below
        self.first = first  # the classes that it can take next
        self.depth: int = 0
        self.rules: frozenset[_Rule] = frozenset()  # of its items
        self.is_recursive: bool = closes > _MAX_CLOSES  # whether it may grow for ever
        self.shape: object = first  # as for an item; the nodes to close do not matter
        self.costs: tuple[int, ...] = ()
        if item and below:
            self.depth, self.rules = below.depth + 1, below.rules
            self.is_recursive |= below.is_recursive or item.rule in below.rules
            if item.rule not in below.rules:
                self.rules |= {item.rule}


class _Stacks:
    def __init__(self, paths: _Paths) -> None:
        self.paths, self.cache = paths, paths.cache
        self._stacks: dict[object, _Stack] = self.cache.table()
        self._shapes: dict[object, object] = self.cache.table()

    def bottom(self, first: int, view: _View, closes: int = 0) -> _Stack:
        key = closes, first, view
        return self._stacks.get(key) or self.cache.keep(
            self._stacks, key, _Stack(closes, None, None, first)
        )

    def pushed(self, stack: _Stack, pushes: Iterable[_Push], view: _View) -> _Stack:
        for closes, item in pushes:
            if item:
                stack = self._on(stack, closes, item, view)
            elif stack.item and stack.below:  # a tail call only adds to what is closed
                stack = self._on(stack.below, stack.closes + closes, stack.item, view)
            else:
                stack = self.bottom(stack.first, view, stack.closes + closes)
        return stack

    def _on(self, below: _Stack, closes: int, item: _Item, view: _View) -> _Stack:
        if stack := self._stacks.get((closes, item, below)):
            return stack
        first = 0
        for path in self.paths.at(item, view):
            first |= path.classes or below.first
        stack = _Stack(closes, item, below, first)
        shape, costs = item.shape_and_costs()
        stack.shape = self.cache.keep(self._shapes, (shape, below.shape), object())
        stack.costs = below.costs + costs
        return self.cache.keep(
            self._stacks, (closes, item, below), stack, len(stack.costs)
        )

    def moved(
        self, stack: _Stack, old: _Stack | None, new: _Stack, view: _View
    ) -> _Stack:
        """What `stack` holds above `old`, or else above its bottom, put on `new`."""
        pushes = []
        while stack is not old:
            pushes.append(_Push(stack.closes, stack.item))
            if not stack.below:
                break
            stack = stack.below
        return self.pushed(new, reversed(pushes), view)


def _part_to_spill(stacks: Sequence[_Stack]) -> _Stack | None:
    """A lower part that all the stacks share, and above which one of its rules recurs."""
    if not all(stack.is_recursive for stack in stacks):
        return None
    front = set(stacks)
    for _ in range(_SEARCH_DEPTH):
        top = max(front, key=lambda stack: stack.depth)
        if len(front) == 1 and top.closes > _MAX_CLOSES:
            return top
        if not (top.is_recursive and top.item and top.below):
            break
        if len(front) == 1 and top.item.rule in top.below.rules:
            return top.below
        front = {s.below if s.below and s.depth == top.depth else s for s in front}
    return None


# --------------------------------------------------------------------------------------
# Threads: all live derivations in order of preference, as an automaton for trees.

_MAX_THREADS = 2000
_FREE_THREADS = 256  # a step is charged for those beyond this
_STEPS_PER_THREAD = 8
_MAX_PLAIN_DEPTH = 100  # a step to a deeper stack that cannot be spilled is charged
_UNSPILLED_STEPS = 100

_MATCHED = _Stack(0, None, None, 0)  # the one thread after the end of the text
_NO_STEP: list[Any] = []

# A thread's history is all the marks that it has passed. Threads with the same history
# share its number, so a step that passes no mark seldom has anything to record.
#
# An origin is the number of a history before a step, and the marks that the step adds to
# it, last one first. It is a bare tuple for speed.
_Origin = tuple[int, _Marks]
# For each history after a step, its origins, the preferred one first. None if each history
# keeps its number and gets no mark.
_Origins = list[list[_Origin]] | None
# For each class, the pair (next row, origins); then the `_Threads`. Where a step is slow
# or not yet learned, the pair is this same row and an empty list.
_TreeRow = list[Any]


class _Threads:
    """A state: a stack and a history for each derivation, the preferred one first."""

    __slots__ = ("histories", "restored", "row", "slow_steps", "stacks", "view")

    def __init__(
        self,
        stacks: tuple[_Stack, ...],
        histories: tuple[int, ...],
        view: _View,
        width: int,
    ) -> None:
        self.stacks, self.histories, self.view = stacks, histories, view
        self.row: _TreeRow = []
        self.row += [*[(self.row, _NO_STEP)] * width, self]
        self.slow_steps: dict[int, _TreeStep] = {}
        self.restored: dict[_Stack, _Threads] = {}

    def unlink(self) -> None:
        self.row[:-1] = [(self.row, _NO_STEP)] * (len(self.row) - 1)
        self.slow_steps.clear()
        self.restored.clear()


class _TreeStep(NamedTuple):
    after: _Threads | None  # None if the spilled stack has to be put back first
    origins: _Origins = None
    charge: int = 0
    spilled: _Stack | None = None


class _TreeAutomaton:
    """Learns the steps between states of threads, and keeps them in the shared cache."""

    def __init__(self, automaton: _Automaton) -> None:
        self.automaton, self.cache = automaton, automaton.cache
        self.alphabet = automaton.grammar.alphabet
        self.end_of_text = self.alphabet.size  # a class of its own
        self.options = _Options(automaton.grammar, self.cache)
        self.paths = _Paths(self.options)
        self.stacks = _Stacks(self.paths)
        self._starts: dict[tuple[_Rule, _View], _Threads] = self.cache.table()
        self._states: dict[object, Any] = self.cache.table(lambda each: each.unlink())

    def start(self, rule: _Rule, view: _View) -> _Threads:
        if threads := self._starts.get((rule, view)):
            return threads
        bottom = self.stacks.bottom(1 << self.end_of_text, view)
        stack = self.stacks.pushed(bottom, [_Push(0, _Item(rule))], view)
        threads = self._state((stack,), (0,), view)
        return self.cache.keep(self._starts, (rule, view), threads)

    def _state(
        self, stacks: tuple[_Stack, ...], histories: tuple[int, ...], view: _View
    ) -> _Threads:
        key = stacks, histories
        threads: _Threads = self._states.get(key) or self.cache.keep(
            self._states,
            key,
            _Threads(stacks, histories, view, self.alphabet.size),
            2 * len(stacks) + self.alphabet.size // 8,
        )
        return threads

    def restored(self, threads: _Threads, spilled: _Stack) -> _Threads:
        """The threads with their spilled part put back."""
        if known := threads.restored.get(spilled):
            return known
        view = threads.view
        stacks = [self.stacks.moved(s, None, spilled, view) for s in threads.stacks]
        whole = self._with_stacks(threads, tuple(stacks))
        return self.cache.keep(threads.restored, spilled, whole)

    def _with_stacks(self, threads: Any, stacks: tuple[_Stack, ...]) -> _Threads:
        return self._state(stacks, threads.histories, threads.view)

    def learn(self, threads: _Threads, cls: int) -> _TreeStep:
        """Work out a step and store it: in the row, unless it is a slow one."""
        if self.cache.size > self.cache.limit:
            self.cache.clear()
        arrivals, alike = self._arrivals(threads, cls)
        if arrivals is None:
            return self.cache.keep(threads.slow_steps, cls, _TreeStep(None))
        if len(arrivals) > 1 and not threads.view.every_way:
            # A thread can never be preferred if an earlier one can do all that it can.
            admits = _Frontier().admits
            arrivals = {
                s: ways for s, ways in arrivals.items() if admits(s.shape, s.costs)
            }
        histories, origins = _numbered_histories(threads, list(arrivals.values()))
        stacks, charge, spilled = self._settled(tuple(arrivals), threads.view)
        after = self._state(stacks, histories, threads.view)
        step = _TreeStep(after, origins, charge, spilled)
        if stacks and cls != self.end_of_text:
            self._store(threads, step, alike | 1 << cls)
        return self.cache.keep(threads.slow_steps, cls, step, 4 * len(stacks))

    def _settled(
        self, stacks: tuple[_Stack, ...], view: _View
    ) -> tuple[tuple[_Stack, ...], int, _Stack | None]:
        """The stacks without their spilled part, the steps to charge, and that part."""
        if len(stacks) > _MAX_THREADS:
            raise _NeedsSearch
        charge = _STEPS_PER_THREAD * max(len(stacks) - _FREE_THREADS, 0)
        if spilled := _part_to_spill(stacks) if stacks else None:
            bottom = self.stacks.bottom(spilled.first | self._spilled_bit, view)
            stacks = tuple(self.stacks.moved(s, spilled, bottom, view) for s in stacks)
        elif any(
            s.depth > _MAX_PLAIN_DEPTH or s.closes > _MAX_PLAIN_DEPTH for s in stacks
        ):
            charge += _UNSPILLED_STEPS
        return stacks, charge, spilled

    def _store(self, threads: _Threads, step: _TreeStep, classes: int) -> bool:
        """Put a step in the row. False if it is a slow one, which a row cannot hold."""
        if not step.after or step.charge or step.spilled:
            return False
        row, entry = threads.row, (step.after.row, step.origins)
        for cls in self.automaton.members(classes):
            row[cls] = entry
        return True

    @property
    def _spilled_bit(self) -> int:
        """In the `first` of a bottom, it tells a spilled stack from the real bottom."""
        return 2 << self.end_of_text

    def _arrivals(
        self, threads: _Threads, cls: int
    ) -> tuple[dict[_Stack, list[_Origin]] | None, int]:
        """The stacks after a character, and the classes that lead to the same stacks.

        Each stack comes with the threads that lead to it, and their marks. The stacks are
        None if the spilled part has to be put back first.
        """
        view, most, bit, alike = threads.view, threads.view.ways, 1 << cls, -1
        arrivals: dict[_Stack, list[_Origin]] = {}
        seen: dict[tuple[_Stack, bool], list[_Marks]] = {}
        for number, start in enumerate(threads.stacks):
            if view.every_way:
                seen.clear()
            todo: list[tuple[_Stack, bool, _Marks]] = [(start, False, ())]
            while todo:
                stack, has_read, marks = todo.pop()
                if not has_read and not stack.first & bit:
                    alike &= ~stack.first
                    continue
                ways = seen.setdefault((stack, has_read), [])
                if len(ways) == most or marks in ways:
                    continue
                ways.append(marks)
                if has_read:
                    arrivals.setdefault(stack, []).append((number, marks[::-1]))
                    continue
                if not stack.below and stack.first & self._spilled_bit:
                    return None, 0
                marks += (None,) * stack.closes
                if not (stack.item and stack.below):
                    todo.append((_MATCHED, True, marks))
                    alike = 0
                    continue
                for classes, more, pushes in reversed(self.paths.at(stack.item, view)):
                    if not classes:
                        todo.append((stack.below, False, marks + more))
                    elif classes & bit:
                        alike &= classes
                        after = self.stacks.pushed(stack.below, pushes, view)
                        todo.append((after, True, marks + more))
                    else:
                        alike &= ~classes
        return arrivals, alike


def _numbered_histories(
    threads: _Threads, arrivals: list[list[_Origin]]
) -> tuple[tuple[int, ...], _Origins]:
    """The history of each thread after a step, and the origins of those histories.

    `arrivals` has the old threads that lead to each new one, with their marks. When
    rival trees are wanted, each thread has a history of its own.
    """
    if threads.view.every_way:
        histories, origins = tuple(range(len(arrivals))), arrivals
    else:
        numbers: dict[_Origin, int] = {}
        old = threads.histories
        sources = [(old[thread], marks) for ((thread, marks),) in arrivals]
        histories = tuple([numbers.setdefault(each, len(numbers)) for each in sources])
        origins = [[source] for source in numbers]
    is_quiet = all(ways == [(number, ())] for number, ways in enumerate(origins))
    return histories, None if is_quiet else origins


# --------------------------------------------------------------------------------------
# The fast way to a tree: run forwards and leave a trail, then follow it backwards.

# Two cells, an offset and `_Origins`, for each step that changed the histories. After the
# last step there is one history, which has matched the whole text.
_Trail = list[Any]
_STEPS_PER_CELL = 4
_SEARCH_STEPS = 150  # roughly what a character would cost in a search


class _Run:
    """One run of the threads over a text, which may come in pieces.

    Its methods raise `_NeedsSearch` if the threads cannot find the tree.
    """

    __slots__ = (
        "automaton",
        "budget",
        "charged",
        "deep_steps",
        "length",
        "row",
        "spilled",
        "trail",
    )

    def __init__(
        self, automaton: _TreeAutomaton, rule: _Rule, view: _View, budget: _Budget
    ) -> None:
        self.automaton, self.budget = automaton, budget
        self.row = automaton.start(rule, view).row
        self.length = 0  # of the text that it has taken
        self.charged = 0  # for slow steps
        self.deep_steps = 0  # steps that spilled a stack or were charged for
        self.spilled: list[_Stack] = []
        self.trail: _Trail = []

    def read(self, piece: _Text, classes: Sequence[int], start: int = 0) -> int:
        """Take as much of `piece[start:]` as can be taken. Returns the offset reached."""
        rest: Any = iter(classes)
        rest.__setstate__(start)
        shift, cells, end = self.length - start, len(self.trail), len(classes)
        while left := self._follow_rows(rest, shift + end - 1):
            if not self._take(classes[end - left], shift + end - left):
                break
        self._pay(end - left - start, cells)
        return end - left

    def finish(self) -> bool:
        """End the text here. False if it cannot end here."""
        return self._take(self.automaton.end_of_text, self.length)

    def can_end(self) -> bool:
        return self._expects(1 << self.automaton.end_of_text)

    def may_continue(self) -> bool:
        """False only if no character at all could come next."""
        return self._expects(self.automaton.alphabet.everything)

    def may_be_deeper(self, max_depth: int) -> bool:
        """Whether a cursor has to check the depth. A character nests one level at most."""
        most = 2 * _MAX_PLAIN_DEPTH * (self.deep_steps + 1)
        return 0 < max_depth <= most and max_depth <= self.length

    def _expects(self, classes: int) -> bool:
        return any(stack.first & classes for stack in self.row[-1].stacks)

    def _pay(self, characters: int, cells_before: int) -> None:
        self.length += characters
        self.budget.spend(
            characters + _STEPS_PER_CELL * (len(self.trail) - cells_before)
        )

    def _follow_rows(self, rest: Any, last_offset: int) -> int:
        """Take the classes of an iterator until a row lacks a step. Returns how many
        were not taken.
        """
        row, trail, left = self.row, self.trail, rest.__length_hint__
        for cls in rest:
            row, origins = row[cls]
            if origins is not None:
                if not origins:
                    self.row = row
                    return int(left() + 1)
                trail.append(last_offset - left())
                trail.append(origins)
        self.row = row
        return 0

    def _take(self, cls: int, offset: int) -> bool:
        """Take a step that the row does not hold. False if the class cannot come."""
        automaton = self.automaton
        while True:
            threads = self.row[-1]
            step = threads.slow_steps.get(cls) or automaton.learn(threads, cls)
            if step.after:
                break
            outer = self.spilled.pop()
            self.row = automaton.restored(threads, outer).row
        if not step.after.stacks:
            return False
        self._apply(step, offset)
        return True

    def _apply(self, step: _TreeStep, offset: int) -> None:
        after, origins, charge, spilled = step
        assert after
        self.row = after.row
        if origins:
            self.trail += offset, origins
        if spilled:
            self.deep_steps += 1
            self.spilled.append(spilled)
        if charge:
            self.deep_steps += 1
            self.budget.spend(charge)
            self.charged += charge
            if self.charged > _SEARCH_STEPS * (offset + 1000):
                raise _NeedsSearch

    def table(self, root: _Label) -> _Table:
        """The preferred tree, once the run has finished."""
        budget = self.budget
        most = _CELLS * (budget.limit - budget.spent) // _STEPS_PER_NODE
        table: _Table = []  # built from its end
        # The innermost unfinished node: its end in text and in table, and the next one.
        unfinished: Any = None
        history, size, cells = 0, 0, reversed(self.trail)
        for origins in cells:
            offset = next(cells)
            history, marks = origins[history][0]
            for label in marks:
                if label is None:
                    unfinished = offset, size, unfinished
                else:
                    end, size_at_end, unfinished = unfinished
                    size += _CELLS
                    table.append(size - size_at_end)
                    table.append(end)
                    table.append(offset)
                    table.append(label)
            if size > most:
                raise budget.exhausted()
        table += size + _CELLS, self.length, 0, root
        table.reverse()
        return table

    def has_two_trees(self) -> bool:
        """Whether histories that lead to a match passed different marks at some step."""
        histories = {0}
        for origins in self.trail[::-2]:
            ways = [way for history in histories for way in origins[history]]
            if any(marks != ways[0][1] for _, marks in ways):
                return True
            histories = {history for history, _ in ways}
        return False


# --------------------------------------------------------------------------------------
# Finding the tree of a text: by threads where they can, and otherwise by a search.


class _TreeFinder:
    threads_class = _TreeAutomaton
    run_class: Callable[..., _Run] = _Run
    search_class = _Search

    def __init__(self, automaton: _Automaton) -> None:
        self.automaton, self.threads = automaton, self.threads_class(automaton)

    def run(self, rule: _Rule, view: _View, budget: _Budget) -> _Run:
        return self.run_class(self.threads, rule, view, budget)

    def read(self, run: _Run, text: Any, max_depth: int = 0) -> bool:
        """Take the rest of the text and finish. Stops early and returns False if the text
        may nest deeper than `max_depth`.

        Raises `_NeedsSearch` if the text is rejected, or the threads cannot find its tree.
        """
        classify = self.threads.alphabet.classify
        while piece := text[run.length : run.length + _LONG_CHUNK]:
            if run.read(piece, classify(piece)) < len(piece):
                raise _NeedsSearch
            if run.may_be_deeper(max_depth):
                return False
        if not run.finish():
            raise _NeedsSearch
        return True

    def searched(self, rule: _Rule, text: Any, view: _View, budget: _Budget) -> _Table:
        """The preferred tree of a text that is known to match."""
        search = self.search_class(self.automaton, self.threads.options, text, budget)
        return self.laid_out(rule, search.preferred(rule), view, budget)

    def is_ambiguous(
        self, rule: _Rule, text: Any, budget: _Budget, lenient: bool
    ) -> bool:
        with suppress(_NeedsSearch):
            run = self.run(rule, _View(lenient=lenient, every_way=True), budget)
            self.read(run, text)
            return run.has_two_trees()
        pair = self.two_derivations(rule, text, budget, lenient)
        if pair and rule.constrained:
            first, second = (
                self.laid_out(rule, each, _View(), budget) for each in pair
            )
            if first == second:
                raise Undecided("two derivations differ only in their constraints")
        return pair is not None

    def two_derivations(
        self, rule: _Rule, text: Any, budget: _Budget, lenient: bool
    ) -> tuple[_Derivation, _Derivation] | None:
        options = self.threads.options
        return self.search_class(
            self.automaton, options, text, budget, lenient=lenient, every_way=True
        ).two(rule)

    def laid_out(
        self, rule: _Rule, found: _Derivation, view: _View, budget: _Budget
    ) -> _Table:
        label = self.threads.options.label
        return _table_from_derivation(rule, found, label, view.kept, budget)

    def widened(self, view: _View) -> _View:
        """The view to run with. `finished` removes any nodes that it adds."""
        return view

    def finished(self, text: Any, table: _Table, view: _View) -> tuple[Any, _Table]:
        """The source from which nodes slice their texts, and the final table."""
        return text, table


# --------------------------------------------------------------------------------------
# Trees and ambiguity: the functions that users call.

# Indexed by `rule.constrained`. A grammar without constraints has only the first.
_FINDERS: list[_TreeFinder] = [
    kind(_AUTOMATON) for kind in (_TreeFinder, _AUTOMATON.constrained_trees) if kind
]
_REQUESTS: dict[tuple[str, tuple[str, ...] | None], _Request] = _AUTOMATON.cache.table()


class _Request(NamedTuple):
    """A rule and the rules to keep, with their names looked up."""

    rule: _Rule
    label: _Label
    view: _View
    wide_view: _View  # what the finder works with
    finder: _TreeFinder


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _source(text: _Text) -> str | bytes:
    """A text that cannot change under its tree."""
    text = _checked(text)
    return text if isinstance(text, str) else bytes(text)


def _request(name: str, keep: tuple[str, ...] | None) -> _Request:
    if request := _REQUESTS.get((name, keep)):
        return request
    rule, view = _GRAMMAR.named(name), _View()
    if keep is not None:
        view = _View(frozenset(r for each in keep for r in _GRAMMAR.all_named(each)))
    finder = _FINDERS[rule.constrained]
    label = finder.threads.options.label(rule)
    request = _Request(rule, label, view, finder.widened(view), finder)
    return _AUTOMATON.cache.keep(_REQUESTS, (name, keep), request, len(keep or ()))


def _tree(
    request: _Request, text: str | bytes, max_steps: int, max_depth: int
) -> tuple[Any, _Table]:
    """The source from which nodes slice their texts, and the table of nodes."""
    rule, label, view, wide_view, finder = request
    budget, is_judged = _Budget(max_steps), False
    try:
        run = finder.run(rule, wide_view, budget)
        if not finder.read(run, text, max_depth):
            is_judged = True
            budget.spend(_steps_to_accept(rule, text, max_steps, max_depth))
            finder.read(run, text)
        table = run.table(label)
    except _NeedsSearch:
        if not is_judged:
            budget.spend(_steps_to_accept(rule, text, max_steps, max_depth))
        table = finder.searched(rule, text, wide_view, budget)
    except Undecided:
        if not is_judged:  # a rejection takes fewer steps than a tree
            _steps_to_accept(rule, text, max_steps, max_depth)
        raise
    return finder.finished(text, table, view)


def _steps_to_accept(rule: _Rule, text: _Text, max_steps: int, max_depth: int) -> int:
    """Raises `ParseError` or `Undecided` unless the text matches."""
    cursor = _judged(rule, text, max_steps, max_depth)
    if not cursor.is_complete():
        raise ParseError(_mismatch(rule, text, cursor))
    return cursor.budget.spent


# --------------------------------------------------------------------------------------
# The choices in a grammar, as a graph of choice points and their branches.

_Calls = Iterator[object]  # the _generate_* functions of the rules that a rule calls
_Specs = tuple[str, ...]  # characters, each given as "a" or as "a-z"

_MAX_COST = 1 << 64  # nested counts multiply, and nothing longer can be generated


class _Chooser(Protocol):
    """What a _generate_* function asks of its `draw`. It numbers its own choices."""

    def branch(self, number: int, of: int) -> int:
        """Which alternative to take."""

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        """Write one of these strings."""

    def option(self, number: int) -> bool:
        """Whether to take an optional part."""

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[object]:
        """An item for each round that the function is to make."""

    def text(self, text: str, any_case: bool = False) -> None:
        """Write this string."""

    def char(self, *specs: str) -> None:
        """Write one of these characters."""

    def unknown(self, what: str) -> None:
        """Text that the grammar leaves open belongs here."""


class _ChoicePoint:
    """An alternation, an option or a loop; or the entry to a rule, with one branch.

    An option's branches are to skip it and to take it. A loop's are to make no round,
    if it may, and to make the fewest rounds above none.
    """

    def __init__(
        self,
        kind: Literal["entry", "alternation", "option", "loop"],
        rule: _Rule,
        number: int = -1,
    ) -> None:
        self.kind, self.rule, self.number = kind, rule, number
        self.branches: list[_Branch] = []
        # The branches that lead to a string, shortest first. A draw that always takes
        # the first of them comes to an end.
        self.usable: list[_Branch] = []
        self.recursive: list[_Branch] = []  # the usable ones that can lead to recursion
        self.length = 0  # of its shortest text

        # Only for the entry to a rule:
        self.produce = cast("Callable[[_Chooser], _Calls | None]", rule.produce)
        self.points: dict[int, _ChoicePoint] = {}  # the rule's choices, by number
        # Set if the rule has constraints: a draw then calls this, not the start rule.
        self.draw_whole: Callable[..., _Calls] | None = None
        # Only for a loop:
        self.low = 0
        self.high: int | None = None
        self.round_length: int | None = None  # of its shortest round, if it has any
        self.only_part: _ChoicePoint | None = None  # if a round consists of one part
        self.strings: list[str] = []  # if that part picks among strings of one length


class _Branch:
    """One outcome of a choice, and all that follows it up to the next choice.

    A loop is part of the branch that it stands in, and the loop's round ends a branch.
    """

    def __init__(self, point: _ChoicePoint, number: int, rounds: int = 1) -> None:
        self.point, self.number, self.rounds = point, number, rounds
        self.texts: list[str] = []
        self.chars: list[_Specs] = []
        self.parts: list[_ChoicePoint] = []  # the rules and choices that it leads to
        self.varies_case = False
        self.obstacle = ""  # why it cannot be taken, in words
        self.length = 0  # of its shortest text
        self.extra = 0  # `length`, less the length of the point's shortest text
        self.weight = 1.0  # from the `weights` option


class _Costs(NamedTuple):
    """The least cost of a text from each branch and point that leads to one."""

    # Cheapest first. Each branch comes after some branch of every one of its parts.
    of_branch: dict[_Branch, int]
    of_point: dict[_ChoicePoint, int]

    def extra(self, branch: _Branch) -> int:
        """How much more the branch costs than the cheapest one of its point."""
        return self.of_branch[branch] - self.of_point[branch.point]


def _least_costs(branches: list[_Branch], own_cost: Callable[[_Branch], int]) -> _Costs:
    """Knuth's form of Dijkstra's algorithm. `own_cost` leaves out a branch's parts."""
    costs = _Costs({}, {})
    users = _users(branches)
    sums = [own_cost(branch) for branch in branches]
    waiting = [len(branch.parts) for branch in branches]
    ready: list[tuple[int, int]] = []

    def queue(index: int) -> None:
        if not waiting[index]:
            cost = min(sums[index] * branches[index].rounds, _MAX_COST)
            heappush(ready, (cost, index))

    for index in range(len(branches)):
        queue(index)
    while ready:
        cost, index = heappop(ready)
        point = branches[index].point
        costs.of_branch[branches[index]] = cost
        if point not in costs.of_point:
            costs.of_point[point] = cost
            for user in users.get(point, ()):
                sums[user] += cost
                waiting[user] -= 1
                queue(user)
    return costs


def _users(branches: list[_Branch]) -> dict[_ChoicePoint, list[int]]:
    """For each point, the indexes of the branches that lead to it, once for each use."""
    users: dict[_ChoicePoint, list[int]] = {}
    for index, branch in enumerate(branches):
        for part in branch.parts:
            users.setdefault(part, []).append(index)
    return users


# --------------------------------------------------------------------------------------
# Coverage: which branches no string has taken yet, and the way to the nearest one.


class _Approach(NamedTuple):
    """A branch, and the branches that lead to it from the start rule."""

    branch: _Branch
    before: _Approach | None


class _Coverage:
    """Keeps its search for the latest start rule, so covering that rule takes linear time.

    Routes prefer branches of at most `max_length`.
    """

    def __init__(self, max_length: int) -> None:
        self.max_length = max_length
        self.taken: set[_Branch] = set()
        self._finished: set[_ChoicePoint] = set()  # every branch below these is taken
        self._start: _ChoicePoint | None = None
        self._routes: Iterator[_Approach] = iter(())
        self._nearest: _Approach | None = None
        self._untaken: set[_Branch] | None = None

    def record(self, branches: set[_Branch]) -> None:
        self.taken |= branches
        if self._untaken:
            self._untaken -= branches

    def untaken(self, start: _ChoicePoint) -> int:
        self._turn_to(start)
        if self._untaken is None:
            reached = (route.branch for route in self._reach(start))
            self._untaken = set(filter(self._is_wanted, reached))
        if not self._untaken:
            self._finish(start)
        return len(self._untaken)

    def route(self, start: _ChoicePoint) -> dict[_ChoicePoint, _Branch]:
        """The choices that lead to the nearest untaken branch, if there is one."""
        self._turn_to(start)
        if not (self._nearest and self._is_wanted(self._nearest.branch)):
            wanted = (route for route in self._routes if self._is_wanted(route.branch))
            self._nearest = next(wanted, None)
        if not self._nearest:
            self._finish(start)
        choices, route = {}, self._nearest
        while route:
            choices[route.branch.point] = route.branch
            route = route.before
        return choices

    def _is_wanted(self, branch: _Branch) -> bool:
        counts = branch.point.kind in ("alternation", "option")
        return counts and branch not in self.taken

    def _turn_to(self, start: _ChoicePoint) -> None:
        if start is not self._start:
            self._start, self._nearest, self._untaken = start, None, None
            self._routes = chain(
                self._reach(start, self.max_length), self._reach(start)
            )

    def _finish(self, start: _ChoicePoint) -> None:
        self._finished.update([route.branch.point for route in self._reach(start)])

    def _reach(
        self, start: _ChoicePoint, longest: int = _MAX_COST
    ) -> Iterator[_Approach]:
        """The usable branches outside finished points, nearest first."""
        todo: list[tuple[_ChoicePoint, _Approach | None]] = [(start, None)]
        seen = {start}
        for point, before in todo:
            if point in self._finished:
                continue
            for branch in point.usable:
                if branch.length <= longest:
                    yield (route := _Approach(branch, before))
                    todo += [(p, route) for p in branch.parts if p not in seen]
                    seen.update(branch.parts)


# --------------------------------------------------------------------------------------
# The survey: dry runs of the _generate_* functions, which find the graph of choices.

# The entry to each rule, by its _generate_* function.
_RuleEntries = dict[object, _ChoicePoint]


def _scalar_ranges(specs: _Specs, top: int) -> list[range]:
    """The code points up to `top`, without surrogates."""
    ranges = (
        range(max(low, ord(spec[0])), min(high, top, ord(spec[-1])) + 1)
        for spec in specs
        for low, high in ((0, 0xD7FF), (0xE000, 0x10FFFF))
    )
    return [each for each in ranges if each]


def _survey(entry: _ChoicePoint, entries: _RuleEntries, top: int) -> None:
    """Fill in a rule's choice points, by running its function once for each branch."""
    runs = [_DryRun(entry, {}, entry.branches[0], top)]
    while runs:
        run = runs.pop()
        for callee in entry.produce(run) or ():
            run.current.parts.append(entries[callee])
        runs += run.later_runs


class _DryRun:
    """A `_Chooser` that follows a script to one branch, and records what is new from there.

    Beyond the script it takes first branches, and plans a later run for each other one.
    """

    def __init__(
        self, entry: _ChoicePoint, script: dict[int, int], goal: _Branch, top: int
    ) -> None:
        self.entry, self.script, self.goal, self.top = entry, script, goal, top
        self.later_runs: list[_DryRun] = []
        self.discard = _Branch(entry, 0)  # takes what is already on record
        self.current = self.discard if script else goal

    def _meet(
        self, kind: Literal["alternation", "option", "loop"], number: int
    ) -> _ChoicePoint:
        """The point with this number. A new one has no branches yet."""
        if number not in self.entry.points:
            self.entry.points[number] = _ChoicePoint(kind, self.entry.rule, number)
        self.current.parts.append(point := self.entry.points[number])
        return point

    def _take(self, point: _ChoicePoint, of: int) -> int:
        is_new = not point.branches
        if is_new:
            point.branches = [_Branch(point, number) for number in range(of)]
            for other in point.branches[1:]:
                script = {**self.script, point.number: other.number}
                self.later_runs.append(_DryRun(self.entry, script, other, self.top))
        branch = point.branches[self.script.get(point.number, 0)]
        self.current = branch if is_new or branch is self.goal else self.discard
        return branch.number

    def branch(self, number: int, of: int) -> int:
        return self._take(self._meet("alternation", number), of)

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))], any_case)

    def option(self, number: int) -> bool:
        return self._take(self._meet("option", number), 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterator[None]:
        loop, outer = self._meet("loop", number), self.current
        self.current = self.discard
        if not loop.branches:
            loop.low, loop.high = low, high
            self.current = _Branch(loop, 1, rounds=max(low, 1))
            loop.branches = [self.current] if low else [_Branch(loop, 0), self.current]
        yield None
        self.current = outer

    def text(self, text: str, any_case: bool = False) -> None:
        self.current.texts.append(text)
        self.current.varies_case |= any_case
        if ord(max(text)) > self.top:
            self.unknown("a character that is not an octet")

    def char(self, *specs: str) -> None:
        self.current.chars.append(specs)
        if not _scalar_ranges(specs, self.top):
            self.unknown("a character that is not an octet")

    def unknown(self, what: str) -> None:
        self.current.obstacle = f"{what} in rule {self.entry.rule.name}"


# --------------------------------------------------------------------------------------
# The plan: a grammar's choices under some options, and which of them lead to a string.


class _Restrictions(NamedTuple):
    """The options that a plan depends on."""

    avoid: tuple[str, ...] = ()  # globs
    weights: tuple[tuple[str, float], ...] = ()  # by glob
    overridden: frozenset[_Rule] = frozenset()
    top: int = 0x10FFFF  # the highest code point


class _Plan:
    def __init__(self, entries: _RuleEntries, overridden: frozenset[_Rule]) -> None:
        self.entries, self.overridden = entries, overridden
        self.draw_whole = next(
            filter(None, (e.draw_whole for e in entries.values())), None
        )
        self.points = [
            point
            for entry in entries.values()
            for point in (entry, *entry.points.values())
        ]

    def open_branches(self) -> list[_Branch]:
        """The branches that have no obstacle themselves, though their parts may."""
        return [b for point in self.points for b in point.branches if not b.obstacle]


@lru_cache(maxsize=256)
def _rules_like(grammar: _Grammar, glob: str) -> frozenset[_Rule]:
    pattern = glob.lower()
    return frozenset(
        rule
        for rule in grammar.rules
        if fnmatchcase(rule.key, pattern) or fnmatchcase(rule.name.lower(), pattern)
    )


@lru_cache(maxsize=16)
def _plan_for(grammar: _Grammar, restrictions: _Restrictions) -> _Plan:
    avoided = {r for glob in restrictions.avoid for r in _rules_like(grammar, glob)}
    entries: _RuleEntries = {r.produce: _ChoicePoint("entry", r) for r in grammar.rules}
    for entry in entries.values():
        entry.branches = [_Branch(entry, 0)]
        if entry.rule in avoided:
            entry.branches[0].obstacle = f"the avoided rule {entry.rule.name}"
        elif entry.rule not in restrictions.overridden:
            _survey(entry, entries, restrictions.top)
    plan = _Plan(entries, restrictions.overridden)
    weights = {
        rule: (glob, weight)
        for glob, weight in restrictions.weights
        for rule in _rules_like(grammar, glob)
    }
    # Where globs overlap, the last one counts.
    for given in dict.fromkeys(restrictions.weights):
        _weigh(plan, {rule for rule in weights if weights[rule] == given}, given[1])
    _measure(plan)
    _find_recursion(plan)
    for point in plan.points:
        if point.kind == "loop":
            _note_simple_round(point)
    return plan


def _weigh(plan: _Plan, rules: set[_Rule], weight: float) -> None:
    """Weigh each branch that needs more of these rules than another of its point does.

    Thus every point keeps a branch, even if the weight is 0. A weight above 1 also counts
    for the branches on the way to the rules, which may otherwise seldom be reached.
    """
    branches = plan.open_branches()
    goals = [entry for entry in plan.entries.values() if entry.rule in rules]
    calls = _least_costs(
        branches, lambda b: b.point.kind == "entry" and b.point.rule in rules
    )
    leading = _leading_to(goals, list(calls.of_branch)) if weight > 1 else set()
    for branch in calls.of_branch:
        if calls.extra(branch) or branch in leading:
            branch.weight *= weight
            if not weight:
                branch.obstacle = "a rule with the weight 0"


def _leading_to(goals: list[_ChoicePoint], branches: list[_Branch]) -> set[_Branch]:
    """The branches of each alternation and option that reach a goal in the fewest steps."""
    users, found = _users(branches), set[_Branch]()
    nearest, seen = goals, set(goals)
    while nearest:
        ring = [branches[user] for point in nearest for user in users.get(point, ())]
        ring = [branch for branch in ring if branch.point not in seen]
        found.update(b for b in ring if b.point.kind in ("alternation", "option"))
        nearest = list(dict.fromkeys(branch.point for branch in ring))
        seen.update(nearest)
    return found


def _measure(plan: _Plan) -> None:
    lengths = _least_costs(
        plan.open_branches(), lambda b: sum(map(len, b.texts)) + len(b.chars)
    )
    for branch, length in lengths.of_branch.items():
        point = branch.point
        point.usable.append(branch)
        point.length = lengths.of_point[point]
        branch.length, branch.extra = length, lengths.extra(branch)
        if point.kind == "loop" and branch.number == 1:
            point.round_length = length // branch.rounds


def _find_recursion(plan: _Plan) -> None:
    """Peel off the branches and points that always end. What is left can recurse."""
    branches = [branch for point in plan.points for branch in point.usable]
    users = _users(branches)
    parts_left = [len(branch.parts) for branch in branches]
    branches_left = {point: len(point.usable) for point in plan.points}
    peeled = [branch for branch in branches if not branch.parts]
    for branch in peeled:
        branches_left[branch.point] -= 1
        if not branches_left[branch.point]:
            for user in users.get(branch.point, ()):
                parts_left[user] -= 1
                if not parts_left[user]:
                    peeled.append(branches[user])
    for branch, left in zip(branches, parts_left, strict=True):
        if left:
            branch.point.recursive.append(branch)


def _note_simple_round(loop: _ChoicePoint) -> None:
    round_ = loop.branches[-1]
    if round_.texts or round_.chars or len(round_.parts) != 1:
        return
    loop.only_part = part = round_.parts[0]
    if part.kind == "alternation" and all(
        len(b.texts) == 1 and not (b.chars or b.parts or b.varies_case or b.extra)
        for b in part.usable
    ):
        loop.strings = [branch.texts[0] for branch in part.usable]


def _why_unusable(entry: _ChoicePoint) -> str:
    todo, seen = [entry], {entry}
    for point in todo:
        for branch in point.branches:
            if branch.obstacle:
                return f"it needs {branch.obstacle}"
            todo += [p for p in branch.parts if not p.usable and p not in seen]
            seen.update(branch.parts)
    return "it matches nothing"


# --------------------------------------------------------------------------------------
# Styles: how each decision is made, out of those that the limits leave open.

_T = TypeVar("_T")

_STRETCHES = 64
_STRETCH_STEP = 1.25


@cache
def _edge_pool(specs: _Specs, top: int) -> list[tuple[int, float]]:
    """Ranges, as (first, size), that favour the ends and the low code points."""
    pool = []
    for codes in _scalar_ranges(specs, top):
        pool += [codes[:1], codes[-1:], codes, codes]
        pool += [codes[:32], codes[:32], codes[:96], codes[:4096]]
    return [(codes.start, float(len(codes))) for codes in pool]


class _Style:
    """The wild style: even odds for branches, and the ends of ranges and counts.

    Styles use only `Random.random`, whose sequence is the same on every Python, and take
    a smaller number for a simpler choice.
    """

    def __init__(self, random: Random, top: int) -> None:
        self.random, self.top = random.random, top

    def pick(self, items: Sequence[_T]) -> _T:
        return items[floor(self.random() * len(items))]

    def pick_by(self, odds: Sequence[float], items: Sequence[_T]) -> _T:
        rest = self.random() * sum(odds)
        for share, item in zip(odds, items, strict=True):
            rest -= share
            if rest < 0:
                return item
        return items[-1]

    def weighed(self, loop: _ChoicePoint, rounds: int) -> int:
        """`rounds` times the loop's weight, rounded up or down by chance."""
        weight = loop.branches[-1].weight
        return rounds if weight == 1 else floor(rounds * weight + self.random())

    def stretches(self, last: float) -> Iterable[float]:
        """The factors by which to stretch draws until a string has the wanted size.

        `last` is the factor that worked for the previous string.
        """
        stretch = max(last / _STRETCH_STEP, 1)
        for _ in range(_STRETCHES):
            yield stretch
            stretch *= _STRETCH_STEP

    def branch(self, branches: list[_Branch]) -> _Branch:
        return branches[floor(self.random() * len(branches))]

    def shortest(self, point: _ChoicePoint) -> _Branch:
        """The branch for a string that has to end soon."""
        return point.usable[0]

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        """How many rounds to make beyond the minimum. There is room for `most`."""
        extra = floor(self.random() * (spread + 1.5))
        if extra <= spread:
            return extra
        # The remaining chance goes to the loop's maximum, if there is room for it.
        if spread and loop.high is not None and loop.high - loop.low <= most:
            return most
        return spread

    def char(self, specs: _Specs) -> str:
        pool, random = _edge_pool(specs, self.top), self.random
        first, size = pool[floor(random() * len(pool))]
        return chr(first + floor(random() * size))

    def spelling(self, text: str) -> str:
        """Spell a case-insensitive string as written, mixed, or with all ASCII swapped."""
        how = self.random()
        if how <= 0.4:
            return text
        odds = 1 if how > 0.8 else 0.5
        return "".join(
            [c.swapcase() if self.random() < odds and c.isascii() else c for c in text]
        )


class _WeightedStyle(_Style):
    """The wild style, with the `weights` option."""

    def odds(self, branch: _Branch) -> float:
        return branch.weight

    def branch(self, branches: list[_Branch]) -> _Branch:
        return self.pick_by([self.odds(branch) for branch in branches], branches)

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        return self.weighed(loop, super().extra_rounds(loop, spread, most))


# --------------------------------------------------------------------------------------
# A draw: one string in the making, kept within its limits.


class _Shortcut:
    """What a rule's function does past the depth limit."""

    def __init__(
        self, script: list[str | _Specs | None], taken: set[_Branch], steps: int
    ) -> None:
        self.script = script  # strings, characters to draw, and None for each branch
        self.taken, self.steps = taken, steps


class _Settings(NamedTuple):
    """What the draws of one `Generator` have in common. Its docstring has the options."""

    entries: _RuleEntries
    style: _Style
    overrides: Mapping[object, Callable[[], str]]  # by _generate_* function
    coverage: _Coverage | None  # if draws are to prefer untaken branches
    taken_before: set[_Branch]  # by earlier draws
    shortcuts: Mapping[_ChoicePoint, _Shortcut | None] | None
    depth: int
    spread: int
    size: int | None
    vary_case: bool
    target_length: int  # choices that would go beyond this are not made
    max_length: int
    max_steps: int
    # In a grammar with constraints, a draw calls this in place of the start rule.
    draw_whole: Callable[[_Draw], _Calls] | None = None


class _Draw:
    """A `_Chooser` that leaves each choice to the style, until the string has to end.

    It has to end when rules nest too deeply, when a choice does not fit in the room that
    is left, or after many steps. Then it takes shortest branches and fewest rounds.

    A `stretch` above 1 makes for longer strings. `route` has choices made in advance.
    """

    def __init__(
        self,
        settings: _Settings,
        start: _ChoicePoint,
        stretch: float = 1,
        route: Mapping[_ChoicePoint, _Branch] | None = None,
    ) -> None:
        self.settings, self.start = settings, start
        self.style, self.coverage = settings.style, settings.coverage
        self.shortcuts = settings.shortcuts
        # A subclass may set this, to do some work around each rule's function.
        self.expand: Callable[[_ChoicePoint], _Calls] | None = None
        self.route = dict(route) if route else {}
        self.out: list[str] = []
        self.taken: set[_Branch] = set()
        self.memory: object = None  # belongs to `draw_whole`
        self.points = start.points  # of the rule that is being drawn
        # How much may be added to the shortest string that the choices so far allow.
        self.room = settings.target_length - start.length
        self.depth_left = int(settings.depth * stretch)
        self.spread = int(settings.spread * stretch)
        self.recursion_odds = 1 - 1 / stretch
        # Without this, a rule that calls itself often would always fill all the room.
        scale = settings.size or settings.depth + settings.spread + start.length // 8
        self.enough_steps = min(1024 + 64 * scale, settings.max_steps // 4)
        self.steps = 0

    def run(self) -> str:
        """Rules yield their callees to this loop, so deep nesting needs no recursion."""
        entries, overrides = self.settings.entries, self.settings.overrides
        callers: list[tuple[_Calls, dict[int, _ChoicePoint]]] = []
        whole = self.settings.draw_whole
        calls: _Calls = whole(self) if whole else iter([self.start.rule.produce])
        points, expand, shortcuts = self.points, self.expand, self.shortcuts
        self.check_limits()
        while True:
            for callee in calls:
                self.steps += 1
                if callee in overrides:
                    self.insert(overrides[callee](), entries[callee])
                    continue
                entry = entries[callee]
                if self.depth_left <= 0 and shortcuts is not None:
                    shortcut = shortcuts[entry]
                    if shortcut and self.steps + shortcut.steps <= self.enough_steps:
                        self.replay(shortcut)
                        continue
                self.points = entry.points
                self.depth_left -= 1
                if inner := expand(entry) if expand else entry.produce(self):
                    callers.append((calls, points))
                    calls, points = inner, entry.points
                    if self.steps > self.enough_steps:
                        self.check_limits()
                    break
                self.points = points
                self.depth_left += 1
            else:
                if not callers:
                    self.check_limits()
                    return "".join(self.out)
                calls, points = callers.pop()
                self.points = points
                self.depth_left += 1

    def replay(self, shortcut: _Shortcut, times: int = 1) -> None:
        """Write what the rule's function would, and use up the same random numbers."""
        random, char, out = self.style.random, self.style.char, self.out
        for item in shortcut.script * times:
            if item is None:
                random()
            else:
                out.append(item if isinstance(item, str) else char(item))
        if shortcut.taken:
            self.taken |= shortcut.taken
        self.steps += shortcut.steps * times

    def insert(self, text: str, entry: _ChoicePoint) -> None:
        """Write the whole text of a rule, in place of running its function."""
        self.out.append(text)
        self.room -= len(text) - entry.length
        self.check_limits()

    def check_limits(self) -> None:
        settings = self.settings
        if settings.target_length - self.room > settings.max_length:
            limit = f"max_output_len = {settings.max_length:,} characters"
        elif self.steps > settings.max_steps:
            limit = f"max_steps = {settings.max_steps:,} steps"
        else:
            if self.steps > self.enough_steps:
                self.depth_left = -_NO_LIMIT
            return
        raise CannotGenerate(f"cannot generate {self.start.rule.name} within {limit}")

    def branch(self, number: int, of: int) -> int:
        point, style = self.points[number], self.style
        branches = point.usable
        if (
            self.recursion_odds
            and point.recursive
            and style.random() < self.recursion_odds
        ):
            branches = point.recursive
        branch = style.branch(branches)
        if self.depth_left < 0 or branch.extra > self.room:
            branch = style.shortest(point)
        if self.coverage:
            branch = self._untaken(point) or branch
        if self.route:
            branch = self.route.pop(point, branch)
        self.taken.add(branch)
        self.room -= branch.extra
        return branch.number

    def _untaken(self, point: _ChoicePoint) -> _Branch | None:
        assert self.coverage
        for branch in point.usable:
            if branch not in self.coverage.taken and branch not in self.taken:
                return branch if branch.extra <= self.room else None
        return None

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))], any_case)

    def option(self, number: int) -> bool:
        return self.branch(number, 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[object]:
        """For speed, a loop over strings or over a shortcut is written here at once."""
        loop = self.points[number]
        count, part = self.rounds(loop), loop.only_part
        if not count or not part or self.shortcuts is None:
            return range(count)
        if loop.strings and self.depth_left >= 0 and self.room >= 0:
            if self.settings.taken_before.issuperset(part.usable):
                random, strings, out = self.style.random, loop.strings, self.out
                size = float(len(strings))
                for _ in range(count):
                    out.append(strings[floor(random() * size)])
                return ()
        elif self.depth_left <= 0 and part.kind == "entry":
            shortcut = self.shortcuts[part]
            if (
                shortcut
                and self.steps + count * (shortcut.steps + 1) <= self.enough_steps
            ):
                self.steps += count
                self.replay(shortcut, count)
                return ()
        return range(count)

    def rounds(self, loop: _ChoicePoint) -> int:
        extra, length = 0, loop.round_length
        if length is not None and self.depth_left >= 0 and self.room > 0:
            most = self.room // (length or 1)
            if loop.high is not None and loop.high - loop.low < most:
                most = loop.high - loop.low
            extra = self.style.extra_rounds(loop, self.spread, most)
            extra = min(extra, most)
        if self.route and self.route.pop(loop, None) is loop.branches[-1]:
            extra = max(extra, 1 - loop.low)
        self.room -= extra * (length or 0)
        self.steps += loop.low + extra
        if self.steps > self.enough_steps:
            self.check_limits()
        return loop.low + extra

    def text(self, text: str, any_case: bool = False) -> None:
        if any_case and self.settings.vary_case:
            text = self.style.spelling(text)
        self.out.append(text)

    def char(self, *specs: str) -> None:
        self.out.append(self.style.char(specs))

    def unknown(self, what: str) -> None:
        raise CannotGenerate(f"cannot generate {what}")


# --------------------------------------------------------------------------------------
# The plain style: what people write, as far as a grammar can tell.

_OBSOLETE = "obs-*", "obsolete-*"

# The odds of a branch, by how many more punctuation marks it needs than its siblings.
_ODDS_BY_MARKS = 1, 0.85, 0.5, 0.25, 0.08, 0.04, 0.02, 0.01
_PADDING_ODDS = 0.02  # of optional white space
_FIRST_BRANCH_ODDS = 8  # authors tend to put the usual form first
_USUAL_MARKS = 2  # but a form that needs more marks than this is seldom the usual one
_KEYWORD_ODDS = 0.3  # of a branch that has no choices of its own
# The odds of a letter or digit, against all the marks that could stand in its place:
_LOWER_ODDS = 200
_UPPER_OR_DIGIT_ODDS = 7
_WORD_ODDS = 10  # of several letters, against one
_EXTRA_DIGITS_ODDS = 0.1  # of more rounds than a minimum above one, as in a year

# Costs that tell a branch which can be a single letter from any other.
_LOWER = 2
_UPPER = 3
_NOT_A_LETTER = 100


def _marks(char: str) -> int:
    """How unusual a character is, in marks of punctuation."""
    if " " <= char <= "~":
        return 0 if char.isalnum() else 1
    return 2 if char in "\r\n" else 8


def _frequency(char: str) -> float:
    """Low digits make numbers that are likelier to be a real month, hour or port."""
    if char.islower() or char in " 012":
        return 100
    return 25 if char.isdigit() else 4 if char.isupper() else 1


@cache
def _ascii_in(specs: _Specs) -> str:
    codes = (range(ord(spec[0]), min(ord(spec[-1]) + 1, 0x80)) for spec in specs)
    return "".join(chr(code) for each in codes for code in each)


@cache
def _printable_in(specs: _Specs) -> dict[str, float]:
    """Each character's frequency. The commonest come first, for Hypothesis to shrink to."""
    chars = sorted(_ascii_in(specs), key=lambda char: (char == " ", -_frequency(char)))
    return {char: _frequency(char) for char in chars if char.isprintable()}


def _cost_by_char(cost: Callable[[str], int]) -> Callable[[_Branch], int]:
    """A branch's own cost, if each range gives its cheapest character."""

    def own_cost(branch: _Branch) -> int:
        ranges = (_ascii_in(specs) or specs[0][0] for specs in branch.chars)
        fixed = sum(map(cost, "".join(branch.texts)))
        return fixed + sum(min(map(cost, chars)) for chars in ranges)

    return own_cost


def _letter_cost(branch: _Branch) -> int:
    is_round = branch.point.kind == "loop" and branch.number == 1
    cost = _NOT_A_LETTER * (len(branch.texts) + is_round)
    for chars in map(_ascii_in, branch.chars):
        cost += _LOWER if "e" in chars else _UPPER if "E" in chars else _NOT_A_LETTER
    return cost


def _is_keyword(branch: _Branch) -> bool:
    """Whether the branch has only strings, and calls only rules that have only strings."""
    inner = [b for part in branch.parts for b in part.branches]
    return not branch.chars and not any(
        b.point.kind != "entry" or b.parts or b.chars for b in inner
    )


class _Looks:
    """What the cheapest text of each branch looks like."""

    def __init__(self, plan: _Plan) -> None:
        branches = plan.open_branches()
        self.marks = _least_costs(branches, _cost_by_char(_marks))
        self.ink = _least_costs(branches, _cost_by_char(lambda c: c not in " \t"))
        self.letters = _least_costs(branches, _letter_cost)
        self.odds = {
            branch: odds
            for point in plan.points
            for branch, odds in self._odds_at(point).items()
        }

    def is_padding(self, branch: _Branch) -> bool:
        """Whether the branch is an option or a round that can consist of spaces alone."""
        if branch.point.kind == "loop":
            return branch.length > 0 and not self.ink.of_branch[branch]
        is_option = branch.point.kind == "option"
        return is_option and branch.extra > 0 and not self.ink.extra(branch)

    def is_word(self, loop: _ChoicePoint) -> bool:
        """Whether each round can be one letter."""
        round_ = loop.branches[-1]
        cost = self.letters.of_branch[round_] // round_.rounds
        return cost - _NOT_A_LETTER in (_LOWER, _UPPER)

    def _odds_at(self, point: _ChoicePoint) -> dict[_Branch, float]:
        most = len(_ODDS_BY_MARKS) - 1
        odds = {b: _ODDS_BY_MARKS[min(self.marks.extra(b), most)] for b in point.usable}
        costs = self.letters.of_branch
        letters = [b for b in odds if costs[b] in (_LOWER, _UPPER)]
        if point.kind == "alternation" and letters:
            return odds | self._odds_beside_letters(odds)
        for branch in odds:
            if self.is_padding(branch):
                odds[branch] = _PADDING_ODDS
            elif point.kind == "alternation" and _is_keyword(branch):
                odds[branch] *= _KEYWORD_ODDS
            elif point.kind == "alternation" and branch.number == 0:
                is_ornate = self.marks.extra(branch) > _USUAL_MARKS
                odds[branch] *= 1 if is_ornate else _FIRST_BRANCH_ODDS
        return odds

    def _odds_beside_letters(self, odds: dict[_Branch, float]) -> dict[_Branch, float]:
        """New odds for the branches of letters or digits, where one can be a letter."""
        plain = [b for b in odds if b.length and not self.marks.of_branch[b]]
        unit = sum(odds[b] for b in odds if b not in plain) or 1
        return {b: unit * self._commonness(b) for b in plain}

    def _commonness(self, branch: _Branch) -> float:
        if self.letters.of_branch[branch] != _LOWER * branch.length:
            return _UPPER_OR_DIGIT_ODDS
        return _LOWER_ODDS * (_WORD_ODDS if branch.length > 1 else 1)


_looks_of = lru_cache(maxsize=16)(_Looks)


class _PlainStyle(_WeightedStyle):
    """Mostly letters and digits, in short words, with little optional white space."""

    def __init__(self, random: Random, top: int, plan: _Plan) -> None:
        super().__init__(random, top)
        self.looks = _looks_of(plan)

    def odds(self, branch: _Branch) -> float:
        return branch.weight * self.looks.odds[branch]

    def shortest(self, point: _ChoicePoint) -> _Branch:
        ending = [b for b in point.usable if not b.extra and b not in point.recursive]
        return self.branch(ending) if ending else point.usable[0]

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        chance = self.random()
        if not spread or not chance:  # Hypothesis shrinks to 0
            rounds = 0
        elif self.looks.is_word(loop):
            rounds = 2 + floor(chance * (spread + 2))
        elif self.looks.is_padding(loop.branches[-1]):
            rounds = int(chance > 1 - _PADDING_ODDS)
        elif loop.low > 1 and loop.high is None:
            rounds = int(chance > 1 - _EXTRA_DIGITS_ODDS)
        else:
            rounds = floor(chance * chance * (spread + 1) + 0.3)
        return self.weighed(loop, rounds)

    def char(self, specs: _Specs) -> str:
        if frequencies := _printable_in(specs):
            return self.pick_by([*frequencies.values()], [*frequencies])
        return super().char(specs)

    def spelling(self, text: str) -> str:
        return text


# --------------------------------------------------------------------------------------
# Shortcuts: past the depth limit a rule always does the same, so that is recorded once.

_MAX_SHORTCUT = 64  # characters, and steps


class _Recording(_Draw):
    """A draw that records a `_Shortcut`, and gives up on whatever that cannot hold."""

    def __init__(self, settings: _Settings, start: _ChoicePoint) -> None:
        super().__init__(settings, start)
        self.script: list[str | _Specs | None] = []

    def branch(self, number: int, of: int) -> int:
        self.script.append(None)
        return super().branch(number, of)

    def text(self, text: str, any_case: bool = False) -> None:
        if any_case and self.settings.vary_case:
            raise CannotGenerate
        self.script.append(text)

    def char(self, *specs: str) -> None:
        self.script.append(specs)


def _give_up() -> NoReturn:
    raise CannotGenerate


class _Shortcuts(dict[_ChoicePoint, "_Shortcut | None"]):
    """The shortcut for the entry to each rule, recorded when it is first looked up."""

    def __init__(self, plan: _Plan, vary_case: bool) -> None:
        self.settings = _Settings(
            entries=plan.entries,
            style=_Style(Random(0), 0),
            overrides={rule.produce: _give_up for rule in plan.overridden},
            coverage=None,
            taken_before=set(),
            shortcuts=None,
            depth=0,
            spread=0,
            size=None,
            vary_case=vary_case,
            target_length=_MAX_SHORTCUT,
            max_length=_MAX_SHORTCUT,
            max_steps=_MAX_SHORTCUT,
        )

    def __missing__(self, entry: _ChoicePoint) -> _Shortcut | None:
        draw = _Recording(self.settings, entry)
        try:
            draw.run()
        except CannotGenerate:
            self[entry] = None
        else:
            self[entry] = _Shortcut(draw.script, draw.taken, draw.steps - 1)
        return self[entry]


_shortcuts_for = lru_cache(maxsize=16)(_Shortcuts)


# --------------------------------------------------------------------------------------
# Mutations: small changes to a valid text, each aimed at a mistake that parsers make.
#
# A mutation does not know whether its result is valid. The grammar is asked afterwards.

# Rarities. The likeliest mutations are made this many times as often.
_OFTEN = 1
_SOMETIMES = 3
_SELDOM = 10
_RARELY = 30

_MAX_ADDED_ROUNDS = 2000

# Unicode's digit tests or case folding take these for ASCII, or a reader would.
_LOOK_ALIKES = dict(
    zip("1skiaeo-", "\xb9\u017f\u212a\u0131\u0430\u0435\u03bf\u2212", strict=True)
)


class _Mutation(NamedTuple):
    """Put `new` in place of `text[start:end]`."""

    what: str  # in words, with "{part}" for the site and "{new}" for the new text
    rarity: int
    start: int
    end: int
    new: str
    is_slip: bool = True  # whether it is of little use if the text stays valid

    def applied(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


class _MutationSite(NamedTuple):
    """A part of a text, and as much as is known about it."""

    text: str
    start: int
    end: int
    next_end: int = 0  # where the part after it ends
    others: Sequence[str] = ()  # texts that might be put here
    ranges: Sequence[tuple[int, int]] = ()  # of a character: the code points allowed
    rounds: Sequence[int] = ()  # of a loop: where each round starts
    low: int = 0
    high: int | None = None
    base: int = 10  # of a count

    @property
    def part(self) -> str:
        return self.text[self.start : self.end]

    def becomes(
        self, new: str, what: str, rarity: int, is_slip: bool = True
    ) -> _Mutation:
        return _Mutation(what, rarity, self.start, self.end, new, is_slip)

    def begins_with(self, new: str, rarity: int) -> _Mutation:
        return _Mutation("{new} before {part}", rarity, self.start, self.start, new)

    def ends_with(self, new: str, rarity: int) -> _Mutation:
        return _Mutation("{new} after {part}", rarity, self.end, self.end, new)


_Mutations = Iterator[_Mutation]
_Mutator = Callable[[_MutationSite], _Mutations]


def _left_out(site: _MutationSite) -> _Mutations:
    yield site.becomes("", "{part} left out", _OFTEN)


def _doubled(site: _MutationSite) -> _Mutations:
    yield _Mutation("{part} twice", _SOMETIMES, site.end, site.end, site.part)


def _swapped(site: _MutationSite) -> _Mutations:
    end = max(site.end, site.next_end)
    new = site.text[site.end : end] + site.part
    yield _Mutation("{part} swapped with what follows", _SELDOM, site.start, end, new)


def _other_instead(site: _MutationSite) -> _Mutations:
    return (site.becomes(new, "{new} for {part}", _OFTEN) for new in site.others)


def _other_before(site: _MutationSite) -> _Mutations:
    return (site.begins_with(new, _OFTEN) for new in site.others)


def _other_after(site: _MutationSite) -> _Mutations:
    return (site.ends_with(new, _OFTEN) for new in site.others)


def _cut_short(site: _MutationSite) -> _Mutations:
    end = len(site.text)
    yield _Mutation("the text ends before {part}", _SOMETIMES, site.start, end, "")
    yield _Mutation("the last character left out", _SELDOM, max(end - 1, 0), end, "")


def _padded(site: _MutationSite) -> _Mutations:
    """The newline, which `$` lets through in a regular expression, has two chances."""
    yield from (site.ends_with(new, _OFTEN) for new in "\n\n ")
    yield site.begins_with(" ", _OFTEN)


def _disguised(site: _MutationSite) -> _Mutations:
    """The first character as its look-alike, in full width, or as an Arabic digit."""
    char, rest = site.part[:1], site.part[1:]
    twin = _LOOK_ALIKES.get(char.lower(), char)
    yield site.becomes(twin + rest, "a look-alike in {part}", _RARELY)
    if "!" <= char <= "~":
        wide = chr(ord(char) + 0xFEE0)
        yield site.becomes(wide + rest, "a full-width form in {part}", _SOMETIMES)
    if "0" <= char <= "9":
        arabic = chr(0x660 + int(char))
        yield site.becomes(arabic + rest, "an Arabic digit in {part}", _SOMETIMES)


def _in_another_case(site: _MutationSite) -> _Mutations:
    yield site.becomes(site.part.swapcase(), "{part} in swapped case", _SELDOM, False)
    yield site.becomes(site.part.title(), "{part} in title case", _SELDOM, False)


def _misspelt(site: _MutationSite) -> _Mutations:
    stem, last = site.part[:-1], ord(site.part[-1:] or "a")
    if stem:
        yield site.becomes(stem, "{part} without its last character", _SOMETIMES)
    for code, rarity in (last - 1, _SOMETIMES), (last + 1, _OFTEN):
        if 0 <= code <= 0x10FFFF:
            yield site.becomes(stem + chr(code), "{new} for {part}", rarity)


def _outside_range(site: _MutationSite) -> _Mutations:
    for low, high in site.ranges:
        for code in low - 1, high + 1:
            if 0 <= code <= 0x10FFFF:
                yield site.becomes(chr(code), "{new}, just outside {part}", _OFTEN)


def _with_rounds(site: _MutationSite, count: int, rarity: int) -> _Mutation:
    """Rounds are dropped from the end of the loop, or its last round is repeated."""
    what = f"{count} repeat{'s' * (count != 1)} of {{part}}"
    start = site.rounds[count] if count < len(site.rounds) else site.end
    added = site.text[site.rounds[-1] : site.end] * (count - len(site.rounds))
    return _Mutation(what, rarity, start, site.end, added, False)


def _too_few_rounds(site: _MutationSite) -> _Mutations:
    if site.low:
        yield _with_rounds(site, site.low - 1, _OFTEN)


def _too_many_rounds(site: _MutationSite) -> _Mutations:
    if site.high and site.high - len(site.rounds) < _MAX_ADDED_ROUNDS:
        yield _with_rounds(site, site.high + 1, _OFTEN)


def _wrong_count(site: _MutationSite) -> _Mutations:
    """A count that is off by one, that overflows to the right one, or is no number."""
    try:
        right, form = int(site.part, site.base), "x" if site.base == 16 else "d"
    except ValueError:  # ignored text has been put into it
        return
    for count, what in (
        ("zz", "as letters"),
        (format(right + 1, form), "one too great"),
        (format(right - 1, form), "one too small"),
        (format(right + 2**32, form), "2^32 too great"),
        (format(right + 2**64, form), "2^64 too great"),
        ("+" + site.part, "with a plus sign"),
        ("-" + site.part, "with a minus sign"),
        (site.part + "z", "followed by a letter"),
        ("0x" + format(right, "x"), "as in C"),
    ):
        yield site.becomes(count, "{part} " + what, _OFTEN)


# --------------------------------------------------------------------------------------
# Near misses: a valid string is drawn with notes on its parts, then mutated once.


class _Opening(NamedTuple):
    """A mutator, and a site at which it can be used."""

    mutator: _Mutator
    site: _MutationSite


class _NotedDraw(_Draw):
    """A draw that notes where mutations fit. Its positions are indexes into `out`.

    It adds the strings that it writes to `literals`, which outlives it.
    """

    def __init__(
        self, settings: _Settings, start: _ChoicePoint, literals: dict[str, None]
    ) -> None:
        super().__init__(settings, start)
        self.expand = self._expand
        self.shortcuts = None  # they would leave no notes
        self.literals = literals
        self.rule_spans: list[range] = []
        self.openings: list[_Opening] = []

    def note(self, mutator: _Mutator, site: _MutationSite) -> None:
        if next(mutator(site), None):
            self.openings.append(_Opening(mutator, site))

    def site_since(self, start: int) -> _MutationSite:
        return _MutationSite("", start, len(self.out))

    def _expand(self, entry: _ChoicePoint) -> _Calls:
        start = len(self.out)
        yield from entry.produce(self) or ()
        self.rule_spans.append(range(start, len(self.out)))

    def repeat(self, number: int, low: int, high: int | None) -> Iterator[None]:
        starts = []
        for _ in range(self.rounds(self.points[number])):
            starts.append(len(self.out))
            yield None
        if starts:
            site = self.site_since(starts[0])._replace(
                rounds=starts, low=low, high=high
            )
            self.note(_too_few_rounds, site)
            self.note(_too_many_rounds, site)

    def text(self, text: str, any_case: bool = False) -> None:
        super().text(text, any_case)
        self.literals[text] = None
        if not any_case and text != text.swapcase():
            self.note(_in_another_case, self.site_since(len(self.out) - 1))

    def char(self, *specs: str) -> None:
        super().char(*specs)
        ranges = [(ord(spec[0]), ord(spec[-1])) for spec in specs]
        site = self.site_since(len(self.out) - 1)._replace(ranges=ranges)
        self.openings.append(_Opening(_outside_range, site))


def _mutated(draw: _NotedDraw, other_literals: Sequence[str]) -> Iterator[str]:
    """Run the draw, then give endless strings that are one mutation away from its string."""
    text, pick = draw.run(), draw.style.pick
    offsets = [0, *accumulate(map(len, draw.out))]
    spans = draw.rule_spans + [range(n, n + 1) for n in range(len(draw.out))]
    literals = [*draw.literals, *other_literals]
    noted: dict[_Mutator, list[_Opening]] = {}
    for mutator, site in draw.openings:
        start, end, *rounds = (offsets[n] for n in (site.start, site.end, *site.rounds))
        site = site._replace(text=text, start=start, end=end, rounds=rounds)
        noted.setdefault(mutator, []).append(_Opening(mutator, site))
    while True:
        span = pick(spans or [range(0)])
        after = pick([s.stop for s in spans if s.start == span.stop] or [span.stop])
        start, end, next_end = offsets[span.start], offsets[span.stop], offsets[after]
        part = _MutationSite(text, start, end, next_end, others=literals)
        offset = floor(draw.style.random() * len(text))
        char = _MutationSite(text, offset, offset + 1)
        kinds = [
            *([_Opening(each, part)] for each in (_left_out, _doubled, _swapped)),
            [
                _Opening(each, part)
                for each in (_other_instead, _other_before, _other_after)
            ],
            [_Opening(_cut_short, char)],
            [_Opening(_padded, _MutationSite(text, 0, len(text)))],
            [_Opening(_disguised, char)],
            *noted.values(),
        ]
        mutator, site = pick(pick(kinds))
        yield pick([*mutator(site)] or [*_left_out(site)]).applied(text)


# --------------------------------------------------------------------------------------
# The generator: its options, and the draws that make one string or one near miss.

_Override = Iterable[str] | Callable[[Random], str] | Callable[[], str]

_USUAL_LENGTH = 4096  # what strings keep under, if there is no size
_MAX_WEIGHT = 1_000_000
_STRINGS_PER_MISS = 200
_MUTATIONS_PER_STRING = 8


class _GeneratorOptions(TypedDict, total=False):
    """The keywords of `Generator`, for the generate_* functions."""

    coverage: bool
    depth: int
    spread: int
    size: int | None
    style: Literal["wild", "plain"]
    weights: Mapping[str, float] | None
    preserve_case: bool
    avoid: Iterable[str]
    overrides: Mapping[str, _Override] | None
    octets: bool
    max_output_len: int
    max_steps: int


def _avoided(avoid: Iterable[str]) -> tuple[str, ...]:
    globs = (avoid,) if isinstance(avoid, str) else tuple(avoid)
    for glob in globs:
        if not _rules_like(_GRAMMAR, glob):
            # With stacklevel=1, Python shows the warning once for all callers.
            warn(f"nothing to avoid: {glob!r} matches no rule in use", stacklevel=1)
    return globs


def _weights(weights: Mapping[str, float] | None) -> list[tuple[str, float]]:
    pairs = list((weights or {}).items())
    for glob, weight in pairs:
        if not _rules_like(_GRAMMAR, glob):
            raise ValueError(f"nothing to weigh: {glob!r} matches no rule in use")
        if not 0 <= weight <= _MAX_WEIGHT:
            raise ValueError(f"the weight of {glob} must be from 0 to {_MAX_WEIGHT:,}")
    return pairs


def _override(
    rule: _Rule, values: _Override, random: Random, top: int
) -> Callable[[], str]:
    """A source of the rule's strings, each of which is checked against the rule."""

    def checked(value: object) -> str:
        is_text = isinstance(value, str) and _is_text(value, top)
        if is_text and _verdict(rule, str(value)) is not False:
            return str(value)
        raise ValueError(f"override {value!r} does not match rule {rule.name}")

    if callable(values):
        from inspect import signature  # slow to import, and seldom needed

        function: Callable[..., str] = values
        arguments = [random] if signature(function).parameters else []
        return lambda: checked(function(*arguments))
    if isinstance(values, (set, frozenset)):
        values = sorted(values)  # a set's own order changes from run to run
    strings = [checked(v) for v in ([values] if isinstance(values, str) else values)]
    if not strings:
        raise ValueError(f"the override of rule {rule.name} has no strings")
    return lambda: strings[int(random.random() * len(strings))]


def _is_text(text: str, top: int) -> bool:
    return not any(ord(c) > top or "\ud800" <= c <= "\udfff" for c in text)


def _verdict(rule: _Rule, text: str, max_steps: int = _MAX_STEPS) -> bool | None:
    try:
        return accepts(rule.key, text, max_steps=max_steps)
    except Undecided:
        return None


# --------------------------------------------------------------------------------------
# Texts that a constraint looks for: a fixed text, or the matches of an ignored rule.

_SWAPPED_CASE = str.maketrans(
    ascii_lowercase + ascii_uppercase, ascii_uppercase + ascii_lowercase
)
# A hint is a pattern that finds where a text may begin, by this many of its characters.
# It also matches where the text that is known so far ends too soon to tell.
_LITERAL_HINT_LENGTH = 8
_IGNORED_HINT_LENGTH = 3


class _Literal(NamedTuple):
    """A fixed text. Each character may be as in `text` or as in `variant`."""

    text: str
    variant: str

    def agrees(self, done: int, text: str, offset: int, most: int) -> int:
        """How many characters from `offset` on, up to `most`, follow the first `done`."""
        most = min(most, len(self.text) - done, len(text) - offset)
        if text.startswith(self.text[done : done + most], offset):
            return most
        for count in range(most):
            if text[offset + count] not in self.spellings(done + count):
                return count
        return most

    def spellings(self, at: int) -> str:
        return self.text[at] + self.variant[at]

    def hint(self) -> re.Pattern[str]:
        length = _LITERAL_HINT_LENGTH
        return _literal_hint(self.text[:length], self.variant[:length])


def _literal(text: str, any_case: bool) -> _Literal:
    return _Literal(text, text.translate(_SWAPPED_CASE) if any_case else text)


@lru_cache(maxsize=256)
def _literal_hint(text: str, variant: str) -> re.Pattern[str]:
    first, *rest = [f"[{re.escape(a + b)}]" for a, b in zip(text, variant, strict=True)]
    return re.compile(first + "".join(rf"(?:{each}|\Z)" for each in rest))


class _Ignored:
    """The B of `<A ignoring B>`, with an automaton of its own."""

    def __init__(self, grammar: _Grammar, rule: _Rule) -> None:
        self.alphabet, self.automaton = grammar.alphabet, _Automaton(grammar)
        self.automaton.window = _NO_LIMIT  # there is no cursor to hold what is spilled
        self.start = self.automaton.states.start(rule, _NO_UNKNOWNS)
        branches = self._hints(self.start, _IGNORED_HINT_LENGTH)
        self.hint = re.compile("|".join(branches) or "(?!)")

    def after(self, state: _State, char: str) -> _State | None:
        alphabet, code = self.alphabet, ord(char)
        cls = alphabet.by_octet[code] if code < 256 else alphabet.class_of(char)
        after: _State = state.row[cls][-1]
        if after is self.automaton.states.unlearned:
            step = self.automaton.step(state, cls)
            after = step if isinstance(step, _State) else step.after
        return after if after.entries else None

    def _hints(self, state: _State, length: int) -> Iterator[str]:
        """A pattern for each state that can come after this one."""
        starts, ranges = self.alphabet.starts, dict[_State, str]()
        lasts = [*(chr(ord(char) - 1) for char in starts[1:]), "\U0010ffff"]
        for low, high in zip(starts, lasts, strict=True):
            if after := self.after(state, low):
                spec = re.escape(low) + f"-{re.escape(high)}" * (low != high)
                ranges[after] = ranges.get(after, "") + spec
        for after, spec in ranges.items():
            if after.ends or length == 1:
                yield f"[{spec}]"
            else:
                yield rf"[{spec}](?:{'|'.join(self._hints(after, length - 1))}|\Z)"

    def _longest(self, text: str, start: int, hopeless: set[tuple[int, _State]]) -> int:
        """Where the longest match from `start` ends; `start` if there is none.

        `hopeless` has the offsets and states from which no match ends. Without it, a
        text of spaces would take quadratic time under `*SP LF`.
        """
        state, end = self.start, start
        since_end: list[tuple[int, _State]] = []
        for offset in range(start, len(text)):
            after = self.after(state, text[offset])
            if not after or (offset, after) in hopeless:
                break
            state = after
            if state.ends:
                end, since_end = offset + 1, []
            else:
                since_end.append((offset, state))
        hopeless.update(since_end)
        return end

    def gaps(self, text: str) -> Iterator[tuple[int, int]]:
        """What is taken out of a text: from left to right, each longest match."""
        offset, hopeless = 0, set[tuple[int, _State]]()
        while found := self.hint.search(text, offset):
            start = found.start()
            end = self._longest(text, start, hopeless)
            if end > start:
                yield start, end
            offset = end if end > start else start + 1


def _first_classes(state: _State) -> int:
    classes = 0
    for _, frame in state.live:
        classes |= frame.first
    return classes


# --------------------------------------------------------------------------------------
# Stretches: the parts of a text that a constraint watches while they are being read.
#
# Their offsets are into `text`, which is the piece of the input that is at hand. They are
# compared as tuples, so no two kinds may have fields of the same types in the same order.

_MAX_REMEMBERED = 1_000_000  # characters
_LOOKAHEAD = 100  # characters of a fixed text that are compared at one time
_MAX_BEGUN = (
    100  # overlapping beginnings of a delimiter, each a cost for every character
)


class _Stretch(Protocol):
    def horizon(self, text: str, offset: int, stop: int) -> int:
        """How far the text can be read without calling `read`. No further than `stop`."""

    def read(self, text: str, offset: int) -> _Stretches | None:
        """The stretches that replace it after the character at `offset`. None refuses it."""

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        """A copy in which `offset` is renumbered as `to`, for the next piece of text."""

    def left(self, offset: int) -> _Stretches | None:
        """What remains to be checked if it ends at `offset`. None if it cannot."""


_Stretches = tuple[_Stretch, ...]


class _RememberedStretch(NamedTuple):
    """A match of the rule N, whose text a later constraint needs."""

    name: str
    start: int
    earlier: str = ""  # its text in earlier pieces, and before gaps

    def value(self, text: str, offset: int) -> str:
        return self.earlier + text[self.start : offset]

    def horizon(self, text: str, offset: int, stop: int) -> int:
        limit = self.start + _MAX_REMEMBERED - len(self.earlier)
        return min(stop, limit)

    def read(self, text: str, offset: int) -> _Stretches | None:
        if offset - self.start + len(self.earlier) < _MAX_REMEMBERED:
            return (self,)
        raise Undecided(
            f"a constraint refers to a {self.name} of more than {_MAX_REMEMBERED:,}"
            " characters",
            reason="limit",
        )

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return _RememberedStretch(self.name, to, self.value(text, offset))

    def left(self, offset: int) -> _Stretches | None:
        return ()


class _CountedStretch(NamedTuple):
    """`<N octets of A>`. The count is only ever compared, so it may be of any size."""

    end: int

    def horizon(self, text: str, offset: int, stop: int) -> int:
        return min(stop, self.end)

    def read(self, text: str, offset: int) -> _Stretches | None:
        return (self,) if offset < self.end else None

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return _CountedStretch(self.end + to - offset)

    def left(self, offset: int) -> _Stretches | None:
        return () if offset == self.end else None


class _SameStretch(NamedTuple):
    """`<same N>`."""

    literal: _Literal
    start: int

    def horizon(self, text: str, offset: int, stop: int) -> int:
        most = min(stop - offset, _LOOKAHEAD)
        return offset + self.literal.agrees(offset - self.start, text, offset, most)

    def wanted(self, offset: int) -> str:
        """The characters that may come at `offset`."""
        done = offset - self.start
        return self.literal.spellings(done) if done < len(self.literal.text) else ""

    def read(self, text: str, offset: int) -> _Stretches | None:
        return (self,) if text[offset] in self.wanted(offset) else None

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return _SameStretch(self.literal, self.start + to - offset)

    def left(self, offset: int) -> _Stretches | None:
        return None if self.wanted(offset) else ()


class _DelimitedStretch(NamedTuple):
    """`<A up to B>`, in which no delimiter may begin."""

    delimiter: _Literal
    begun: tuple[int, ...]  # how far each possible delimiter has got
    has_gaps: bool  # whether it lies in an `ignoring`, so that `text` may mislead

    def horizon(self, text: str, offset: int, stop: int) -> int:
        return (
            offset if self.begun else _hinted(self.delimiter.hint(), text, offset, stop)
        )

    def read(self, text: str, offset: int) -> _Stretches | None:
        delimiter, begun = self.delimiter, (*self.begun, 0)
        if not self.has_gaps:
            agreeing = delimiter.agrees(0, text, offset, len(delimiter.text))
            if agreeing == len(delimiter.text):
                return None
        still = _still_begun(delimiter, begun, text[offset])
        return None if still is None else (self._replace(begun=still),)

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return self

    def left(self, offset: int) -> _Stretches | None:
        return (_DelimiterAhead(self.delimiter, offset, self.begun),)


class _DelimiterAhead(NamedTuple):
    """Checks that B comes after `<A up to B>`. It closes itself at the end of B."""

    literal: _Literal
    start: int
    begun: tuple[int, ...]  # possible delimiters that began earlier, and must fail

    def horizon(self, text: str, offset: int, stop: int) -> int:
        if self.begun:
            return offset
        done = offset - self.start
        most = min(stop - offset, _LOOKAHEAD, len(self.literal.text) - 1 - done)
        return offset + self.literal.agrees(done, text, offset, most)

    def wanted(self, offset: int) -> str:
        return self.literal.spellings(offset - self.start)

    def read(self, text: str, offset: int) -> _Stretches | None:
        still = _still_begun(self.literal, self.begun, text[offset])
        if still is None or text[offset] not in self.wanted(offset):
            return None
        is_last = offset + 1 == self.start + len(self.literal.text)
        return () if is_last else (self._replace(begun=still),)

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return self._replace(start=self.start + to - offset)

    def left(self, offset: int) -> _Stretches | None:
        return None


def _still_begun(
    delimiter: _Literal, begun: tuple[int, ...], char: str
) -> tuple[int, ...] | None:
    """How far the possible delimiters have got after `char`. None if one is complete."""
    still = tuple(done + 1 for done in begun if char in delimiter.spellings(done))
    if len(still) > _MAX_BEGUN:
        message = f"a delimiter overlaps itself more than {_MAX_BEGUN} times"
        raise Undecided(message, reason="limit")
    return None if len(delimiter.text) in still else still


class _IgnoringStretch(NamedTuple):
    """`<A ignoring B>`. A match of B that is taken out is called a gap.

    A derivation guesses whether a character belongs to a gap. A guess that passes over
    a match of B, or stops short of the longest one, fails when that match is complete.
    """

    ignored: _Ignored
    gap: _State | None = None  # B's state in a gap that may go on
    passed_over: frozenset[_State] = frozenset()  # B's states where it must not match
    opens_with_gap: bool = False  # whether the next character begins a gap

    def horizon(self, text: str, offset: int, stop: int) -> int:
        if self.gap or self.passed_over:
            return offset
        return _hinted(self.ignored.hint, text, offset, stop)

    def read(self, text: str, offset: int) -> _Stretches | None:
        if self._is_far_from_gaps(text[offset]):
            return (self,)
        if self.opens_with_gap:
            return tuple(self.read_in_gap(text[offset])) or None
        if self.gap and not self.gap.ends:
            return None
        passed_over = self._passing_over(text[offset], self.gap, self.ignored.start)
        if passed_over is None:
            return None
        return (_IgnoringStretch(self.ignored, None, passed_over),)

    def read_in_gap(self, char: str) -> list[_IgnoringStretch]:
        """What it can become if the character goes on with a gap, or begins one."""
        if self._is_far_from_gaps(char):
            return []
        # Each way has a state of B that goes on, and one that must now fail to match.
        ways: list[tuple[_State, _State | None]] = []
        if self.gap:
            ways.append((self.gap, None))
        if not self.gap or self.gap.ends:
            ways.append((self.ignored.start, self.gap))
        found = []
        for state, given_up in ways:
            if gap := self.ignored.after(state, char):
                passed_over = self._passing_over(char, given_up)
                if passed_over is not None:
                    unfinished = gap if _first_classes(gap) else None
                    found.append(
                        _IgnoringStretch(self.ignored, unfinished, passed_over)
                    )
        return found

    def _is_far_from_gaps(self, char: str) -> bool:
        """A quick test for the usual case: no match of B is open, and none begins here."""
        is_open = self.gap or self.passed_over or self.opens_with_gap
        return not is_open and not self.ignored.hint.match(char)

    def gap_classes(self) -> int:
        """The classes that `read_in_gap` can take."""
        can_begin = not self.gap or self.gap.ends
        states = [self.gap, self.ignored.start if can_begin else None]
        going_on, beginning = (_first_classes(each) if each else 0 for each in states)
        return going_on | beginning

    def _passing_over(
        self, char: str, *more: _State | None
    ) -> frozenset[_State] | None:
        after = set()
        for state in (*self.passed_over, *more):
            if state and (onward := self.ignored.after(state, char)):
                if onward.ends:
                    return None
                after.add(onward)
        return frozenset(after)

    def moved(self, text: str, offset: int, to: int) -> _Stretch:
        return self

    def left(self, offset: int) -> _Stretches | None:
        return None if self.gap and not self.gap.ends else ()


def _hinted(hint: re.Pattern[str], text: str, offset: int, stop: int) -> int:
    """The first offset where the hint matches. The search is short, as it may be repeated."""
    stop = min(stop, offset + _CHUNK)
    found = hint.search(text, offset, stop)
    return found.start() if found else stop


# --------------------------------------------------------------------------------------
# Contexts: the remembered texts and the open stretches of one derivation.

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


# --------------------------------------------------------------------------------------
# Events: entering and leaving a stretch. An automaton takes one as it takes a character.
#
# The _match_* functions call the `_enter_*` functions and `_leave`, as they call `step`.

_DIGITS = {10: "0123456789", 16: "0123456789abcdefABCDEF"}
_HUGE_COUNT_DIGITS = 100  # all longer counts are alike: no text is that long
_HUGE_COUNT = 16**_HUGE_COUNT_DIGITS


class _Event(NamedTuple):
    """`change(context, text, offset, *arguments)` is the next context, or None."""

    change: Callable[..., _Context | None]
    arguments: tuple[Any, ...] = ()
    recalls: tuple[str, ...] = ()  # the rules whose latest text it needs
    # 1 if it enters a stretch whose end the context foresees, and -1 if it leaves one.
    measured: int = 0


_Events = tuple[_Event, ...]


class _Piece(NamedTuple):
    """A part of a delimiter: `text` itself, or the latest text of the rule `same`."""

    text: str = ""
    same: str = ""
    any_case: bool = False


_EVENTS: dict[int, _Event] = {}
_EVENT_NUMBERS: dict[_Event, int] = {}
_NEW_EVENT_NUMBERS = itertools.count()


def _first_event(alphabet: _Alphabet) -> int:
    """The class of the first event. Trees use the two numbers after the alphabet."""
    return alphabet.size + 2


def _events_in(classes: int, alphabet: _Alphabet) -> Iterator[tuple[int, _Event]]:
    first = _first_event(alphabet)
    for number in reversed(_classes_in(classes >> first)):
        yield first + number, _EVENTS[number]


def _after_events(
    context: _Context, events: _Events, text: str, offset: int
) -> _Context | None:
    for change, arguments, _, _ in events:
        after = change(context, text, offset, *arguments)
        if after is None:
            return None
        context = after
    return context


def _add_event(step: _Step, event: _Event, then: int) -> None:
    if event not in _EVENT_NUMBERS:
        _EVENTS[number := next(_NEW_EVENT_NUMBERS)] = event
        _EVENT_NUMBERS.setdefault(event, number)
    cls = _first_event(step.items.grammar.alphabet) + _EVENT_NUMBERS[event]
    step.moves.append(_Move(_Item(step.item.rule, then, step.item.counters), 1 << cls))


def _enter_remembered(step: _Step, name: str, *, then: int) -> None:
    """What is read until `_leave` becomes the latest text of the named rule."""
    _add_event(step, _Event(_begin_remembered, (name,)), then)


def _enter_counted(
    step: _Step, name: str, *, base: int, last_use: bool = False, then: int
) -> None:
    """As many characters as the latest text of the named rule says come before `_leave`."""
    _add_event(step, _Event(_begin_counted, (name, base, last_use), (name,), 1), then)


def _enter_same(
    step: _Step, name: str, *, any_case: bool = False, last_use: bool = False, then: int
) -> None:
    """The latest text of the named rule comes again before `_leave`."""
    _add_event(step, _Event(_begin_same, (name, any_case, last_use), (name,), 1), then)


def _enter_up_to(step: _Step, *delimiter: _Piece, then: int) -> None:
    """`_leave` comes just before the first delimiter."""
    recalls = tuple(piece.same for piece in delimiter if piece.same)
    _add_event(step, _Event(_begin_delimited, delimiter, recalls, 1), then)


def _enter_ignoring(
    step: _Step, *, ignored: int, opens_with_gap: bool = False, then: int
) -> None:
    """Until `_leave`, pass over all that the rule matches from the place `ignored` on.

    With `opens_with_gap`, the place `then` reads the first character of such a match.
    """
    arguments = _ignored(step.items.grammar, step.item.rule, ignored), opens_with_gap
    _add_event(step, _Event(_begin_ignoring, arguments), then)


def _leave(step: _Step, *, measured: bool = False, then: int) -> None:
    """End the innermost stretch. It is `measured` if its constraint fixes its length."""
    _add_event(step, _Event(_Context.left, measured=-measured), then)


@cache
def _ignored(grammar: _Grammar, rule: _Rule, first: int) -> _Ignored:
    def recognize(step: _Step, place: int) -> None:
        if place:
            rule.recognize(step, place)
        else:
            step.skip(first)

    return _Ignored(grammar, _Rule(rule.name, recognize))


def _begin_remembered(context: _Context, text: str, offset: int, name: str) -> _Context:
    return context.entered(_RememberedStretch(name, offset))


def _begin_counted(
    context: _Context, text: str, offset: int, name: str, base: int, last_use: bool
) -> _Context | None:
    digits = context.value(name)
    if not digits or digits.strip(_DIGITS[base]):
        return None
    digits = digits.lstrip("0") or "0"
    end = offset + (
        _HUGE_COUNT if len(digits) > _HUGE_COUNT_DIGITS else int(digits, base)
    )
    return context.entered(_CountedStretch(end), name if last_use else None)


def _begin_same(
    context: _Context, text: str, offset: int, name: str, any_case: bool, last_use: bool
) -> _Context | None:
    if (value := context.value(name)) is None:
        return None
    stretch = _SameStretch(_literal(value, any_case), offset)
    return context.entered(stretch, name if last_use else None)


def _begin_delimited(
    context: _Context, text: str, offset: int, *pieces: _Piece
) -> _Context | None:
    delimiter = _Literal("", "")
    for piece in pieces:
        if (value := context.value(piece.same) if piece.same else piece.text) is None:
            return None
        more = _literal(value, piece.any_case)
        delimiter = _Literal(
            delimiter.text + more.text, delimiter.variant + more.variant
        )
    if not delimiter.text:
        return context.entered(_CountedStretch(offset))
    return context.entered(_DelimitedStretch(delimiter, (), context.is_ignoring()))


def _begin_ignoring(
    context: _Context, text: str, offset: int, ignored: _Ignored, opens_with_gap: bool
) -> _Context:
    return context.entered(_IgnoringStretch(ignored, opens_with_gap=opens_with_gap))


# --------------------------------------------------------------------------------------
# The automaton for constraints. A step that could follow an event is kept out of the
# rows, so that the cursor stops there.

_MAX_LOOKAHEAD = 64  # states that are tried to see what can follow an event
_MAX_ROUTES = 32  # series of events that are tried between two characters

# A series of events, and the state after those events and one character.
_EventRoute = tuple[_Events, _State]


class _ConstrainedStates(_States):
    def __init__(self, grammar: _Grammar, cache: _Cache) -> None:
        super().__init__(grammar, cache)
        self.alphabet = grammar.alphabet
        self._lookaheads: dict[_State, int] = cache.table()

    def successor(self, state: _State, cls: int) -> tuple[_State, int, int]:
        after, alike, work = super().successor(state, cls)
        if cls >= self.alphabet.size:
            return after, 0, work
        return after, alike & ~self.after_events(state), work

    def after_events(self, state: _State) -> int:
        """The classes that may come after one or more events, whatever the context.

        The class `alphabet.size` is the end of the text. Leaving a measured stretch does
        not count, since the context has a cursor stop wherever that is possible.
        """
        if (classes := self._lookaheads.get(state)) is not None:
            return classes
        return self.cache.keep(self._lookaheads, state, self._look_ahead(state))

    def _look_ahead(self, start: _State) -> int:
        classes, todo = 0, [(start, False)]
        for state, has_entered in todo:
            if state.returns_to_spilled or len(todo) > _MAX_LOOKAHEAD:
                return -1
            for cls, event in _events_in(_first_classes(state), self.alphabet):
                if has_entered or event.measured >= 0:
                    after, _, _ = super().successor(state, cls)
                    classes |= _first_classes(after) | after.ends << self.alphabet.size
                    todo.append((after, has_entered or event.measured > 0))
        return classes

    def union(self, a: _State, b: _State) -> _State:
        entries = dict(a.entries)
        self._add(entries, b.entries)
        return self._state(entries)


class _SpilledPart:
    """The outer part of a deep state, and what was spilled before it."""

    __slots__ = ("below", "depth", "state")

    def __init__(self, state: _State, below: _SpilledPart | None) -> None:
        self.state, self.below = state, below
        self.depth: int = state.depth + (below.depth if below else 0)


class _ConstrainedAutomaton(_Automaton):
    states: _ConstrainedStates
    states_class = _ConstrainedStates

    def __init__(self, grammar: _Grammar, *, cursor: Any, trees: Any = None) -> None:
        super().__init__(grammar)
        self.constrained_cursor, self.constrained_trees = cursor, trees
        self._steps: dict[tuple[_State, int], _State | _SlowStep] = self.cache.table()
        self.gap_steps: dict[object, dict[Any, _State]] = self.cache.table()
        self._routes: dict[tuple[_State, int], list[_EventRoute] | None] = (
            self.cache.table()
        )
        self._parts: dict[object, _SpilledPart] = self.cache.table()
        self._events: dict[_State, list[tuple[int, Any]]] = self.cache.table()

    def step(self, state: _State, cls: int) -> _State | _SlowStep:
        return self._steps.get((state, cls)) or self.cache.keep(
            self._steps, (state, cls), super().step(state, cls)
        )

    def learn_plain(self, row: _Row, cls: int) -> bool:
        """Put a step in its row. False if it is slow, or if an event could come first."""
        if self.states.after_events(row[-1]) >> cls & 1:
            return False
        super().step(row[-1], cls)
        return row[cls] is not self.states.unlearned.row

    def events(self, state: _State) -> list[tuple[int, Any]]:
        """The events that a state can take, each with its class."""
        if (events := self._events.get(state)) is not None:
            return events
        events = list(_events_in(_first_classes(state), self.grammar.alphabet))
        return self.cache.keep(self._events, state, events, len(events))

    def routes(self, state: _State, cls: int) -> list[_EventRoute] | None:
        """All the routes over a character, or to the end of the text if `cls` is the size
        of the alphabet. None if there are many, or if one has a slow step.
        """
        try:
            return self._routes[state, cls]
        except KeyError:
            routes = self._find_routes(state, cls)
            return self.cache.keep(
                self._routes, (state, cls), routes, len(routes or ())
            )

    def _find_routes(self, start: _State, cls: int) -> list[_EventRoute] | None:
        routes: list[_EventRoute] = []
        todo: list[_EventRoute] = [((), start)]
        for events, state in todo:
            if state.returns_to_spilled or len(todo) > _MAX_ROUTES:
                return None
            for event_class, event in self.events(state):
                if not isinstance(after := self.step(state, event_class), _State):
                    return None
                todo.append(((*events, event), after))
            if cls == self.grammar.alphabet.size:
                routes += [(events, state)] * state.ends
            elif not isinstance(after := self.step(state, cls), _State):
                return None
            elif after.entries:
                routes.append((events, after))
        return routes

    def spilled(self, state: _State, below: _SpilledPart | None) -> _SpilledPart:
        """Each part is made once, so that derivations with equal parts can merge."""
        return self._parts.get((state, below)) or self.cache.keep(
            self._parts, (state, below), _SpilledPart(state, below)
        )


# --------------------------------------------------------------------------------------
# A cursor for a rule with constraints: it keeps one state for each context.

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


# --------------------------------------------------------------------------------------
# The search for a tree under constraints.
#
# Where the plain search has an offset, this has the number of a pair (offset, context).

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


# --------------------------------------------------------------------------------------
# Threads for a rule with constraints: each thread has a slot, which holds its context.
#
# A state knows only which of its threads share a slot. Where an event is possible, the run
# asks its contexts, and their answers choose among the steps that have been learned.

_MAX_EVENTS = 48  # between two characters; more are a sign of a loop that reads nothing


class _Way(NamedTuple):
    """How a thread can take a character, if its context allows the events before it."""

    thread: int
    events: _Events
    marks: _Marks
    stack: _Stack


# A way so far: its events, marks and stack, and whether it has taken the character.
_PartWay = tuple[_Events, _Marks, _Stack, bool]


class _Fork(NamedTuple):
    """All that a state may do on a character."""

    ways: list[_Way]
    questions: list[tuple[int, _Events]]  # each slot and events that a way depends on
    # The step for each tuple of answers. An answer is the new slot for a question, or -1
    # if the context refuses its events. Under `ignoring`, one more answer for each old
    # slot lists its new slots if the character is ignored.
    steps: dict[tuple[Any, ...], _TreeStep]
    # The step and the new contexts, for contexts that hold nothing but an `ignoring`.
    gap_steps: dict[object, tuple[_TreeStep, Any]]


class _SlottedThreads(_Threads):
    __slots__ = ("forks", "loops", "slot_count", "slots")

    def __init__(
        self,
        stacks: tuple[_Stack, ...],
        histories: tuple[int, ...],
        slots: tuple[int, ...],
        view: _View,
        width: int,
    ) -> None:
        super().__init__(stacks, histories, view, width)
        self.slots, self.slot_count = slots, max(slots) + 1
        self.forks: dict[int, _Fork] = {}
        self.loops = b""  # the classes that are known to change nothing

    def unlink(self) -> None:
        super().unlink()
        self.forks.clear()


class _SlottedAutomaton(_TreeAutomaton):
    def __init__(self, automaton: _Automaton) -> None:
        super().__init__(automaton)
        self.first_event = _first_event(self.alphabet)
        self.can_ignore = False  # whether the grammar has an `ignoring`
        self.any_character = self.end_of_text + 1  # a class that stands for all others

    def _state(
        self,
        stacks: tuple[_Stack, ...],
        histories: tuple[int, ...],
        view: _View,
        slots: tuple[int, ...] = (0,),
    ) -> _Threads:
        key = stacks, histories, slots
        threads: _Threads = self._states.get(key) or self.cache.keep(
            self._states,
            key,
            _SlottedThreads(stacks, histories, slots, view, self.alphabet.size),
            3 * len(stacks) + self.alphabet.size // 8,
        )
        return threads

    def _with_stacks(self, threads: Any, stacks: tuple[_Stack, ...]) -> _Threads:
        return self._state(stacks, threads.histories, threads.view, threads.slots)

    def fork(self, threads: _SlottedThreads, cls: int) -> _Fork | None:
        """Work out and store a fork, and the row's step too if no event can matter.

        Returns None if the spilled part has to be put back first.
        """
        if threads.slow_steps.get(cls):
            return None
        if self.cache.size > self.cache.limit:
            self.cache.clear()
        mask = self.alphabet.everything if cls == self.any_character else 1 << cls
        ways, alike = self._ways(threads, mask)
        if ways is None:
            self.cache.keep(threads.slow_steps, cls, _TreeStep(None))
            return None
        questions = [(threads.slots[way.thread], way.events) for way in ways]
        fork = _Fork(ways, list(dict.fromkeys(questions)), {}, {})
        is_plain = all(_is_foreseen(way.events) for way in ways if way.events)
        if is_plain and cls < self.end_of_text:
            self._learn_plain(threads, [way for way in ways if not way.events], alike)
        return self.cache.keep(threads.forks, cls, fork, 8 * len(ways))

    def _learn_plain(
        self, threads: _SlottedThreads, ways: list[_Way], alike: int
    ) -> None:
        if ways:
            step = self._step(threads, [(w, threads.slots[w.thread]) for w in ways])
            is_loop = step.after is threads and not step.origins
            if self._store(threads, step, alike) and is_loop:
                members = self.automaton.members(alike)
                threads.loops += bytes([cls for cls in members if cls < 256])

    def _ways(
        self, threads: _SlottedThreads, mask: int
    ) -> tuple[list[_Way] | None, int]:
        """The ways to take a character of `mask`, best first; and the classes alike.

        The ways are None if the spilled part has to be put back first.
        """
        view, most, alike, found = threads.view, threads.view.ways, -1, []
        leads_on = mask | -1 << self.first_event
        seen: dict[object, list[_Marks]] = {}
        for number, start in enumerate(threads.stacks):
            if not start.first & leads_on:  # as for most threads
                alike &= ~start.first
                continue
            if view.every_way:
                seen.clear()
            todo: list[_PartWay] = [((), (), start, False)]
            while todo:
                events, marks, stack, has_read = way = todo.pop()
                if not has_read and not stack.first & leads_on:
                    alike &= ~stack.first
                    continue
                key = threads.slots[number], events, stack, has_read
                earlier = seen.setdefault(key, [])
                if len(earlier) == most or marks in earlier:
                    continue
                earlier.append(marks)
                if len(events) > _MAX_EVENTS or len(seen) > 10 * _MAX_THREADS:
                    raise _NeedsSearch
                if has_read:
                    found.append(_Way(number, events, marks, stack))
                elif not stack.below and stack.first & self._spilled_bit:
                    return None, 0
                else:
                    alike &= self._follow(way, mask, view, todo)
        return found, alike

    def _follow(
        self, way: _PartWay, mask: int, view: _View, todo: list[_PartWay]
    ) -> int:
        """Add the ways through the top of the stack. Returns the classes that act alike."""
        events, marks, stack, _ = way
        marks += (None,) * stack.closes
        if not (stack.item and stack.below):
            todo.append((events, marks, _MATCHED, True))
            return 0
        alike = -1
        for classes, more, pushes in reversed(self.paths.at(stack.item, view)):
            passed, after = events, stack.below
            if event_bit := classes >> self.first_event:
                passed += (_EVENTS[event_bit.bit_length() - 1],)
            elif classes & mask:
                alike &= classes
            elif classes:
                alike &= ~classes
                continue
            after = self.stacks.pushed(after, pushes, view)
            todo.append((passed, marks + more, after, bool(classes & mask)))
        return alike

    def answered(
        self, threads: _SlottedThreads, fork: _Fork, answers: tuple[Any, ...]
    ) -> _TreeStep:
        """Work out and store the step that a fork takes, given the contexts' answers."""
        new_slots = dict(zip(fork.questions, answers, strict=False))
        in_gaps = answers[len(fork.questions) :]
        ways: list[tuple[_Way, int]] = []
        for number, slot in enumerate(threads.slots if in_gaps else ()):
            standing = _Way(number, (), (), threads.stacks[number])
            ways += [(standing, new) for new in in_gaps[slot]]
        for way in fork.ways:
            new = new_slots[threads.slots[way.thread], way.events]
            if new >= 0:
                ways.append((way, new))
        ways.sort(key=lambda pair: pair[0].thread)
        step = self._step(threads, ways)
        return self.cache.keep(fork.steps, answers, step, 4 * len(ways))

    def _step(
        self, threads: _SlottedThreads, ways: list[tuple[_Way, int]]
    ) -> _TreeStep:
        """The step along these ways, each given with its new slot."""
        view, admits = threads.view, _Frontier().admits
        arrivals: dict[tuple[_Stack, int], list[_Origin]] = {}
        for (number, _, marks, stack), slot in ways:
            if view.every_way or admits((stack.shape, slot), stack.costs):
                arrivals.setdefault((stack, slot), []).append((number, marks[::-1]))
        histories, origins = _numbered_histories(threads, list(arrivals.values()))
        stacks, slots = zip(*arrivals, strict=True)
        stacks, charge, spilled = self._settled(stacks, view)
        after = self._state(stacks, histories, view, slots)
        return _TreeStep(after, origins, charge, spilled)


def _is_foreseen(events: _Events) -> bool:
    """Whether the events leave an open measured stretch. A run stops there in any case."""
    for event in events:
        if event.measured:
            return event.measured < 0
    return False


# --------------------------------------------------------------------------------------
# A run of the threads for a rule with constraints, which keeps their contexts.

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


# --------------------------------------------------------------------------------------
# What `<A ignoring B>` takes out of the nodes of a tree.

# The start and end of a gap, and then of the node whose rule ignores it.
_Gap = tuple[int, int, int, int]


class _GappedText:
    """Stands in for a tree's text. A slice within an `ignoring` leaves out its gaps."""

    def __init__(self, text: Any, gaps: list[_Gap]) -> None:
        self.text, self.gaps = text, sorted(gaps)
        self.starts = [gap[0] for gap in self.gaps]

    def __getitem__(self, span: slice) -> Any:
        start, stop, starts = span.start, span.stop, self.starts
        at = bisect_left(starts, start)
        if at == len(starts) or starts[at] >= stop:
            return self.text[span]
        pieces = []
        for low, high, node_start, node_end in self.gaps[
            at : bisect_left(starts, stop)
        ]:
            if node_start <= span.start and stop <= node_end:
                pieces.append(self.text[start:low])
                start = high
        pieces.append(self.text[start:stop])
        return self.text[:0].join(pieces)


def _without_gaps(text: Any, table: _Table, ignoring: Mapping[_Label, _Ignored]) -> Any:
    """The text for a tree's nodes. A node that a gap follows is made to end before it."""
    gaps: list[_Gap] = []
    chars, is_visible = _as_str(text), bytearray(b"\1") * len(text)
    for at in _nodes_labelled(table, ignoring):
        start, end = table[at + _START], table[at + _FINISH]
        offsets: Sequence[int] = range(start, end)
        visible = chars[start:end]
        if is_visible.find(0, start, end) >= 0:  # an outer `ignoring` has gaps here
            offsets = list(compress(offsets, is_visible[start:end]))
            visible = "".join(compress(visible, is_visible[start:end]))
        earlier_ends: dict[int, int] = {}
        for first, stop in ignoring[table[at]].gaps(visible):
            before = offsets[first - 1] + 1 if first else start
            earlier_ends[offsets[stop - 1] + 1] = earlier_ends.get(before, before)
            for low, high in _runs(offsets[first:stop]):
                is_visible[low:high] = bytes(high - low)
                gaps.append((low, high, start, end))
        if earlier_ends:
            _end_earlier(table, at, earlier_ends)
    return _GappedText(text, gaps) if gaps else text


def _nodes_labelled(table: _Table, labels: Collection[_Label]) -> list[int]:
    cells = range(0, len(table), _CELLS)
    return list(compress(cells, map(labels.__contains__, table[::_CELLS])))


def _runs(offsets: Sequence[int]) -> list[tuple[int, int]]:
    if offsets[-1] - offsets[0] < len(offsets):
        return [(offsets[0], offsets[-1] + 1)]
    return [(offset, offset + 1) for offset in offsets]


def _end_earlier(table: _Table, top: int, earlier_ends: dict[int, int]) -> None:
    """Move the ends of the nodes below `top`, together with empty nodes at those ends."""
    first, stop = top + _CELLS, top + table[top + _SIZE]
    is_moved = map(earlier_ends.__contains__, table[first + _FINISH : stop : _CELLS])
    stops: dict[int, int] = {}  # for each old end, the last cell of a node that had it
    for at in list(compress(range(first, stop, _CELLS), is_moved)):
        start, end = table[at + _START], table[at + _FINISH]
        if start < end:
            stops.setdefault(end, at + table[at + _SIZE])
        if at < stops.get(end, 0):
            table[at + _FINISH] = earlier_ends[end]
            table[at + _START] = min(start, earlier_ends[end])


def _without_nodes(table: _Table, labels: Collection[_Label]) -> _Table:
    """The tree without the nodes of these labels, except for its root."""
    dropped = [at for at in _nodes_labelled(table, labels) if at]
    if not dropped:
        return table
    kept: _Table = []
    for at in range(0, len(table), _CELLS):
        if not at or table[at] not in labels:
            stop = at + table[at + _SIZE]
            within = bisect_left(dropped, stop) - bisect_left(dropped, at)
            kept += (*table[at : at + _SIZE], stop - at - _CELLS * within)
    return kept


# --------------------------------------------------------------------------------------
# Trees for a rule with constraints.


class _ConstrainedTreeFinder(_TreeFinder):
    threads: _SlottedAutomaton
    threads_class = _SlottedAutomaton
    run_class = _ConstrainedRun
    search_class = _ConstrainedSearch

    def __init__(self, automaton: _Automaton) -> None:
        super().__init__(automaton)
        options, self.ignoring = self.threads.options, dict[_Label, _Ignored]()
        self.ignoring_rules: set[_Rule] = set()
        for rule in automaton.grammar.rules:
            for move in options.items.moves(_Item(rule)) if rule.constrained else ():
                for _, event in _events_in(move.classes, self.threads.alphabet):
                    if event.change is _begin_ignoring:
                        self.ignoring[options.label(rule)] = event.arguments[0]
                        self.ignoring_rules.add(rule)
        self.threads.can_ignore = bool(self.ignoring)

    def widened(self, view: _View) -> _View:
        """An `ignoring` rule needs its nodes at first, as they tell where gaps can be."""
        if view.kept is None:
            return view
        return view._replace(kept=view.kept | self.ignoring_rules)

    def finished(self, text: Any, table: _Table, view: _View) -> tuple[Any, _Table]:
        if not self.ignoring:
            return text, table
        source = _without_gaps(text, table, self.ignoring)
        if view.kept is not None and (unwanted := self.ignoring_rules - view.kept):
            labels = set(map(self.threads.options.label, unwanted))
            table = _without_nodes(table, labels)
        return source, table


# --------------------------------------------------------------------------------------
# Constraints while drawing: counts, repeated texts, delimiters and ignored texts.
#
# A counted stretch is drawn first, and then its count is rewritten to fit. A part that breaks
# its constraint is drawn again. If that does not help, the whole string is drawn again.

_DRAWS_OF_WHOLE = 100
_DRAWS_OF_PART = 18
_USUAL_STRETCH = 100  # times `spread`: the greatest count that is kept for variety


class _DrawnText:
    """The latest match of a rule that a constraint refers to."""

    def __init__(self, text: str, place: int, is_final: bool) -> None:
        self.text = text
        self.places = [place]  # in `out`: the match, and each copy of it
        self.is_final = is_final  # whether it may no longer be rewritten

    def number(self, base: int) -> int | None:
        digits = "[0-9]{1,40}" if base == 10 else "[0-9A-Fa-f]{1,40}"
        return int(self.text, base) if re.fullmatch(digits, self.text) else None


class _DrawnDelimiter(NamedTuple):
    """A delimiter that has to come next at this place in `out`."""

    place: int
    text: str
    pattern: re.Pattern[str]


class _DrawMemory:
    """What the constraints of one draw have to remember."""

    def __init__(self, has_overrides: bool) -> None:
        self.latest: dict[object, _DrawnText] = {}  # by _generate_* function
        self.delimiters: list[_DrawnDelimiter] = []
        self.nesting = 0  # how many stretches and remembered rules are open
        self.failure = ""  # why this string will not do
        # Constraints within constraints can disturb each other, and an override may
        # hide a rule that is remembered. Then the recognizer has the last word.
        self.is_unsure = has_overrides


class _DrawCheckpoint:
    """A state to which a draw can go back."""

    def __init__(self, draw: _Draw, memory: _DrawMemory) -> None:
        self.draw, self.memory = draw, memory
        self.start, self.room, self.steps = len(draw.out), draw.room, draw.steps
        self.taken, self.route = set(draw.taken), dict(draw.route)
        self.latest, self.delimiters = dict(memory.latest), len(memory.delimiters)
        self.notes = [(notes, len(notes)) for notes in _draw_notes(draw)]

    def text_since(self) -> str:
        return "".join(self.draw.out[self.start :])

    def restore(self) -> None:
        draw, memory = self.draw, self.memory
        del draw.out[self.start :], memory.delimiters[self.delimiters :]
        for notes, length in self.notes:
            del notes[length:]
        draw.room, draw.taken, draw.route = self.room, set(self.taken), dict(self.route)
        memory.latest = dict(self.latest)
        draw.coverage = None  # it would prefer the same branches again
        # Wasted steps count towards `max_steps`, but are no reason to end the string.
        wasted, self.steps = draw.steps - self.steps, draw.steps
        draw.enough_steps = min(
            draw.enough_steps + wasted, draw.settings.max_steps // 4
        )


class _DrawStretchStyle(_Style):
    """Wraps the style within a counted stretch. With `fills`, loops use up the room.

    Unless the string is to be octets, it keeps to ASCII where a range allows that, so that
    the count is also right for the string's UTF-8.
    """

    def __init__(self, outer: _Style, fills: bool) -> None:
        self.outer, self.fills = outer, fills
        self.random, self.top = outer.random, outer.top

    def branch(self, branches: list[_Branch]) -> _Branch:
        return self.outer.branch(branches)

    def shortest(self, point: _ChoicePoint) -> _Branch:
        return self.outer.shortest(point)

    def spelling(self, text: str) -> str:
        return self.outer.spelling(text)

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        if self.fills and self.random() < 0.75:
            return most
        return self.outer.extra_rounds(loop, spread, most)

    def char(self, specs: _Specs) -> str:
        char = self.outer.char(specs)
        if char.isascii() or self.top == 0xFF:
            return char
        narrow = [s[0] + "-" + min(s[-1], "\x7f") for s in specs if s[0].isascii()]
        return self.outer.char(tuple(narrow)) if narrow else char


def _draw_notes(draw: _Draw) -> list[list[range] | list[_Opening]]:
    return [draw.rule_spans, draw.openings] if isinstance(draw, _NotedDraw) else []


def _draw_note(draw: _Draw, mutator: _Mutator, site: _MutationSite) -> None:
    """Tell a draw for near misses how this constraint can be broken."""
    if isinstance(draw, _NotedDraw):
        draw.openings.append(_Opening(mutator, site))


def _draw_memory(draw: _Draw) -> _DrawMemory:
    if not isinstance(draw.memory, _DrawMemory):
        raise CannotGenerate  # a shortcut is being recorded, and cannot hold this
    draw.memory.is_unsure |= draw.memory.nesting > 0
    return draw.memory


def _draw_recalled(draw: _Draw, rule: object) -> _DrawnText | None:
    memory = _draw_memory(draw)
    if rule not in memory.latest:
        memory.failure = f"it needs an earlier {draw.settings.entries[rule].rule.name}"
    return memory.latest.get(rule)


def _draw_dry_run(draw: _Chooser, number: int) -> Iterator[object]:
    """To the survey, a constrained part is a loop of exactly one round."""
    assert isinstance(draw, _DryRun)
    draw.entry.draw_whole = _draw_whole
    return draw.repeat(number, 1, 1)


def _draw_whole(draw: _Draw) -> _Calls:
    """Call the start rule until its string keeps to all the constraints."""
    has_overrides, depth = bool(draw.settings.overrides), draw.depth_left
    checkpoint = _DrawCheckpoint(draw, _DrawMemory(has_overrides))
    for attempt in range(_DRAWS_OF_WHOLE):
        draw.memory = memory = _DrawMemory(has_overrides)
        draw.depth_left = depth + attempt // 4
        if attempt >= _DRAWS_OF_WHOLE // 2:
            # The constraints seem to forbid the branch that coverage asks for.
            draw.taken.update(draw.route.values())
            draw.route = {}
        yield draw.start.rule.produce
        _draw_missing_delimiters(draw, memory)
        if memory.is_unsure and not memory.failure:
            verdict = _verdict(draw.start.rule, "".join(draw.out))
            # An override may stand for an unknown, which leaves every verdict open.
            if verdict is False or (verdict is None and not has_overrides):
                memory.failure = "no string that was tried keeps to its constraints"
        if not memory.failure:
            return
        checkpoint.restore()
    raise CannotGenerate(f"cannot generate {draw.start.rule.name}: {memory.failure}")


def _draw_missing_delimiters(draw: _Draw, memory: _DrawMemory) -> None:
    """Add each delimiter that the grammar did not write; what follows may allow it."""
    text, offsets = "".join(draw.out), [0, *accumulate(map(len, draw.out))]
    draw.out.append("")
    for place, delimiter, pattern in memory.delimiters:
        if not pattern.match(text, offsets[place]):
            draw.out[place] = delimiter + draw.out[place]
            draw.room -= len(delimiter)
            memory.is_unsure = True


def _draw_remembered(draw: _Chooser, rule: object) -> _Calls:
    """Call a rule to which a constraint refers, and keep its text in one piece."""
    if not isinstance(draw, _Draw):
        yield rule
        return
    memory, place = _draw_memory(draw), len(draw.out)
    draw.out.append("")
    memory.nesting += 1
    yield rule
    memory.nesting -= 1
    text = "".join(draw.out[place:])
    draw.out[place:] = [text] + [""] * (len(draw.out) - place - 1)
    memory.latest[rule] = _DrawnText(text, place, rule in draw.settings.overrides)


def _draw_same(draw: _Chooser, rule: object, any_case: bool = False) -> None:
    """`<same N>`."""
    if isinstance(draw, _DryRun):
        draw.entry.draw_whole = _draw_whole
    elif isinstance(draw, _Draw) and (original := _draw_recalled(draw, rule)):
        original.places.append(place := len(draw.out))
        draw.text(original.text, any_case)
        draw.room -= len(original.text)
        _draw_note(draw, _misspelt, _MutationSite("", place, place + 1))


def _draw_counted(
    draw: _Chooser, number: int, rule: object, base: int = 10
) -> Iterator[object]:
    """`<N octets of A>`: a round for each attempt to draw A."""
    if not isinstance(draw, _Draw):
        yield from _draw_dry_run(draw, number)
        return
    memory, part = _draw_memory(draw), draw.points[number]
    if not (count := _draw_recalled(draw, rule)):
        return
    draw.rounds(part)
    checkpoint = _DrawCheckpoint(draw, memory)
    style, depth = draw.style, draw.depth_left
    for attempt in range(_DRAWS_OF_PART):
        goal = _draw_goal(draw, count, base, part.length, attempt)
        draw.style = _DrawStretchStyle(style, fills=goal is not None)
        if goal is not None:
            draw.room = goal - part.length
            draw.depth_left = max(depth, 0) + attempt
        memory.nesting += 1
        yield None
        memory.nesting -= 1
        length = len(checkpoint.text_since())
        draw.room = checkpoint.room - (length - part.length)
        draw.style, draw.depth_left = style, depth
        if memory.failure or _draw_count(draw, count, rule, base, length):
            count.is_final, place = True, count.places[0]
            site = _MutationSite("", place, place + 1, base=base)
            _draw_note(draw, _wrong_count, site)
            return
        checkpoint.restore()
    name = draw.settings.entries[rule].rule.name
    memory.failure = f"no {name} that was tried is the length of what it counts"


def _draw_goal(
    draw: _Draw, count: _DrawnText, base: int, least: int, attempt: int
) -> int | None:
    """The length at which to aim a counted stretch, or None to leave it free."""
    drawn = count.number(base)
    if drawn is not None and least <= drawn <= draw.settings.max_length:
        if count.is_final:
            return drawn
        if attempt:
            return min(drawn, least + 2 ** (attempt - 1))
        is_near = drawn - least <= min(draw.room, _USUAL_STRETCH * draw.spread)
        if is_near and draw.depth_left >= 0 and draw.style.random() > 2 / 3:
            return drawn
    return least + 2 ** min(attempt - 1, 8) if attempt else None


def _draw_count(
    draw: _Draw, count: _DrawnText, rule: object, base: int, length: int
) -> bool:
    """Make the count say this length. False if it is final, or its rule cannot say that."""
    if count.is_final or count.number(base) == length:
        return count.number(base) == length
    digits = draw.style.spelling(f"{length:x}") if base == 16 else str(length)
    for width in 0, len(count.text), len(digits) + 1:
        padded = digits.zfill(width)
        for text in dict.fromkeys([padded, padded.lower(), padded.upper()]):
            if _verdict(draw.settings.entries[rule].rule, text):
                # A copy may have been taken back, with the attempt that it was part of.
                places = [
                    p for p in count.places if draw.out[p : p + 1] == [count.text]
                ]
                _draw_memory(draw).is_unsure |= places != count.places
                for place in places:
                    draw.out[place] = text
                    draw.room -= len(text) - len(count.text)
                count.text = text
                return True
    return False


def _draw_up_to(
    draw: _Chooser, number: int, *delimiter: tuple[object, bool]
) -> Iterator[object]:
    """`<A up to B>`: a round for each attempt to draw A.

    Each piece of B is a string or a rule to repeat, and whether it may be in any case.
    """
    if not isinstance(draw, _Draw):
        yield from _draw_dry_run(draw, number)
        return
    memory, text, source = _draw_memory(draw), "", ""
    for piece, any_case in delimiter:
        if not isinstance(piece, str):
            if not (original := _draw_recalled(draw, piece)):
                return
            piece, original.is_final = original.text, True
        text += piece
        source += f"(?{'i' * any_case}:{re.escape(piece)})"
    pattern = re.compile(source, re.ASCII)
    draw.rounds(draw.points[number])
    checkpoint = _DrawCheckpoint(draw, memory)
    for attempt in range(_DRAWS_OF_PART):
        # A shorter part is less likely to hold the delimiter.
        withheld = draw.room - (draw.room >> attempt) if draw.room > 0 else 0
        draw.room -= withheld
        memory.nesting += 1
        yield None
        memory.nesting -= 1
        draw.room += withheld
        part = checkpoint.text_since()
        first = pattern.search(part + text)
        if memory.failure or (first and first.start() == len(part)):
            memory.delimiters.append(_DrawnDelimiter(len(draw.out), text, pattern))
            site = _MutationSite("", checkpoint.start, len(draw.out), others=[text])
            _draw_note(draw, _other_before, site)
            return
        checkpoint.restore()
    memory.failure = f"each part that was tried holds its delimiter {text!r}"


def _draw_ignoring(draw: _Chooser, number: int) -> Iterator[bool]:
    """`<A ignoring B>`: False to draw A, then True for each B that is to be put into it."""
    if not isinstance(draw, _Draw):
        yield from (False for _ in _draw_dry_run(draw, number))
        yield from (True for _ in draw.repeat(number + 1, 0, None))
        return
    _draw_memory(draw).is_unsure = True  # A may hold a B of its own
    out, start, insertions = draw.out, len(draw.out), draw.points[number + 1]
    draw.rounds(draw.points[number])
    yield False
    if insertions not in draw.route and draw.style.random() <= 0.5:
        return
    pieces = [place for place in range(start, len(out)) if out[place]]
    places = [place for place in pieces if out[place].isprintable()] or pieces
    for _ in range(draw.rounds(insertions)):
        end = len(out)
        yield True
        if places:
            place = places.pop(floor(draw.style.random() * len(places)))
            cut = 1 + floor(draw.style.random() * len(out[place]))
            out[place] = out[place][:cut] + "".join(out[end:]) + out[place][cut:]
            out[end:] = [""] * (len(out) - end)
