"""Trees for a rule with constraints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .alphabet import _as_str
from .automaton import _Automaton
from .constrained_search import _ConstrainedSearch
from .constrained_threads import _SlottedAutomaton
from .constrained_trails import _ConstrainedRun
from .errors import _Budget
from .events import _begin_ignoring, _events_in
from .gaps import _without_gaps, _without_nodes
from .items import _Item
from .literals import _Ignored
from .nodes import _Label, _Table
from .paths import _NeedsSearch, _View
from .rules import _Rule
from .trails import _Trail
from .tree_finder import _TreeFinder


class _ConstrainedTreeFinder(_TreeFinder):
    threads: _SlottedAutomaton
    threads_class = _SlottedAutomaton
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

    def trail(self, rule: _Rule, text: Any, view: _View, budget: _Budget) -> _Trail:
        classes = self.threads.alphabet.classify(text)
        run = _ConstrainedRun(self.threads, rule, view, budget, _as_str(text), classes)
        if run.advance() < len(text) or not run.finish(len(text)):
            raise _NeedsSearch
        return run.trail

    def message_trail(
        self,
        rule: _Rule,
        view: _View,
        budget: _Budget,
        text: str,
        classes: Sequence[int],
        start: int,
    ) -> tuple[_Trail, int] | None:
        run = _ConstrainedRun(self.threads, rule, view, budget, text, classes, start)
        end = run.advance()
        if end == len(text) and run.can_continue(end) or not run.finish(end):
            return None
        return run.trail, end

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
