"""Options: what can come after an item, in the order in which a tree prefers it."""

from __future__ import annotations

from .cache import _Cache
from .items import _Item, _Items, _Move
from .nodes import _Label
from .rules import _END, _Grammar, _Rule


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
