"""Trees and ambiguity: the functions that users call."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, overload

from .alphabet import _checked, _Text
from .compiled import _AUTOMATON, _GRAMMAR
from .errors import _MAX_DEPTH, _MAX_STEPS, Undecided, _Budget
from .mismatch import Mismatch, _mismatch
from .nodes import _CELLS, _FINISH, _START, Node, _Label, _node, _Table
from .paths import _NeedsSearch, _View
from .rules import _Rule
from .tree_finder import _TreeFinder
from .verdicts import _judged

# Indexed by `rule.constrained`. A grammar without constraints has only the first.
_FINDERS: list[_TreeFinder] = [
    kind(_AUTOMATON) for kind in (_TreeFinder, _AUTOMATON.constrained_trees) if kind
]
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
