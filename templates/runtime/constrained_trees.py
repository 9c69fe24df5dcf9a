"""Trees for a rule with constraints."""

from __future__ import annotations

from typing import Any

from .automaton import _Automaton
from .constrained_search import _ConstrainedSearch
from .constrained_threads import _SlottedAutomaton
from .constrained_trails import _ConstrainedRun
from .events import _begin_ignoring, _events_in
from .gaps import _without_gaps, _without_nodes
from .items import _Item
from .literals import _Ignored
from .nodes import _Label, _Table
from .paths import _View
from .rules import _Rule
from .tree_finder import _TreeFinder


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
