"""Finding the tree of a text: by threads where they can, and otherwise by a search."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .automaton import _Automaton
from .derivations import _Derivation, _table_from_derivation
from .errors import Undecided, _Budget
from .nodes import _Table
from .paths import _NeedsSearch, _View
from .rules import _Rule
from .search import _Search
from .threads import _TreeAutomaton
from .trails import _has_two_trees, _Trail, _trail


class _TreeFinder:
    threads_class = _TreeAutomaton
    search_class = _Search

    def __init__(self, automaton: _Automaton) -> None:
        self.automaton, self.threads = automaton, self.threads_class(automaton)

    def trail(self, rule: _Rule, text: Any, view: _View, budget: _Budget) -> _Trail:
        """Raises `_NeedsSearch` if the text is rejected, or is beyond the threads."""
        return _trail(self.threads, rule, text, view, budget)

    def message_trail(
        self,
        rule: _Rule,
        view: _View,
        budget: _Budget,
        text: str,
        classes: Sequence[int],
        start: int,
    ) -> tuple[_Trail, int] | None:
        """A short cut for a `Reader`: the trail and the end of the message at `start`."""
        return None

    def searched(self, rule: _Rule, text: Any, view: _View, budget: _Budget) -> _Table:
        """The preferred tree of a text that is known to match."""
        search = self.search_class(self.automaton, self.threads.options, text, budget)
        return self.laid_out(rule, search.preferred(rule), view, budget)

    def is_ambiguous(
        self, rule: _Rule, text: Any, budget: _Budget, lenient: bool
    ) -> bool:
        with suppress(_NeedsSearch):
            view = _View(lenient=lenient, every_way=True)
            return _has_two_trees(self.trail(rule, text, view, budget))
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
        """The view to work with, of which `finished` leaves what was asked for."""
        return view

    def finished(self, text: Any, table: _Table, view: _View) -> tuple[Any, _Table]:
        """The text that the nodes are to take theirs from, and their table."""
        return text, table
