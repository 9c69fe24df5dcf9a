"""Trees and ambiguity: by the fast way where it can, and otherwise by a search."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, overload

from .alphabet import _checked, _Text
from .compiled import _AUTOMATON, _GRAMMAR
from .derivations import _table_from_derivation
from .errors import _MAX_DEPTH, _MAX_STEPS, Undecided, _Budget
from .mismatch import Mismatch, _mismatch
from .nodes import _CELLS, _FINISH, _START, Node, _Label, _Table
from .paths import _NeedsSearch, _View
from .rules import _Rule
from .search import _Search
from .threads import _TreeAutomaton
from .trails import _has_two_trees, _table_from_trail, _trail
from .verdicts import _judged

_TREES = _TreeAutomaton(_AUTOMATON)
_REQUESTS: dict[tuple[str, tuple[str, ...] | None], _Request] = _AUTOMATON.cache.table()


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
    source: Any = _source(text)
    request = _request(rule, None if keep is None else _names(keep))
    return Node(source, _table(request, source, max_steps, max_depth), 0)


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
    source, names = _source(text), _names(names)
    table = _table(_request(rule, names), source, max_steps, max_depth)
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
    if _is_ambiguous(start, source, cursor.budget, lenient=False):
        return True
    if start.reaches_unknown and _is_ambiguous(
        start, source, cursor.budget, lenient=True
    ):
        raise Undecided("a second tree depends on text that the grammar leaves open")
    return False


class ParseError(ValueError):
    """The text is rejected; `mismatch` says where."""

    def __init__(self, mismatch: Mismatch) -> None:
        super().__init__(mismatch)
        self.mismatch = mismatch


class _Request(NamedTuple):
    """A rule and the rules to keep, with their names looked up."""

    rule: _Rule
    label: _Label
    view: _View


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
    request = _Request(rule, _TREES.options.label(rule), view)
    return _AUTOMATON.cache.keep(_REQUESTS, (name, keep), request, len(keep or ()))


def _table(
    request: _Request, text: str | bytes, max_steps: int, max_depth: int
) -> _Table:
    rule, label, view = request
    budget = _Budget(max_steps)
    # A character nests one level at most, so a short text needs no verdict beforehand.
    is_judged = 0 < (max_depth or 0) <= len(text) or len(text) > budget.limit // 100
    if is_judged:
        budget.spend(_steps_to_accept(rule, text, max_steps, max_depth))
    try:
        trail = _trail(_TREES, rule, text, view, budget)
    except _NeedsSearch:
        pass
    else:
        return _table_from_trail(trail, label, len(text), budget)
    if not is_judged:
        budget.spend(_steps_to_accept(rule, text, max_steps, max_depth))
    found = _Search(_AUTOMATON, _TREES.options, text, budget).preferred(rule)
    return _table_from_derivation(rule, found, _TREES.options.label, view.kept, budget)


def _steps_to_accept(rule: _Rule, text: _Text, max_steps: int, max_depth: int) -> int:
    """Raises `ParseError` or `Undecided` unless the text matches."""
    cursor = _judged(rule, text, max_steps, max_depth)
    if not cursor.is_complete():
        raise ParseError(_mismatch(rule, text, cursor))
    return cursor.budget.spent


def _is_ambiguous(rule: _Rule, text: _Text, budget: _Budget, *, lenient: bool) -> bool:
    with suppress(_NeedsSearch):
        view = _View(lenient=lenient, every_way=True)
        return _has_two_trees(_trail(_TREES, rule, text, view, budget))
    search = _Search(
        _AUTOMATON, _TREES.options, text, budget, lenient=lenient, every_way=True
    )
    return search.two(rule) is not None


def _two_trees(name: str, text: str, max_steps: int) -> list[Node[str]]:
    """For `abnfc check --ambiguity`: two trees of a text that has them."""
    rule, budget, options = _GRAMMAR.named(name), _Budget(max_steps), _TREES.options
    pair = _Search(_AUTOMATON, options, text, budget, every_way=True).two(rule)
    return [
        Node(text, _table_from_derivation(rule, each, options.label, None, budget), 0)
        for each in pair or ()
    ]
