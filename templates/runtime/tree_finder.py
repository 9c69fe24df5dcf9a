"""Finding the tree of a text: by threads where they can, and otherwise by a search."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .alphabet import _LONG_CHUNK
from .automaton import _Automaton
from .derivations import _Derivation, _table_from_derivation
from .errors import Undecided, _Budget
from .nodes import _Table
from .paths import _NeedsSearch, _View
from .rules import _Rule
from .search import _Search
from .threads import _TreeAutomaton
from .trails import _Run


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
