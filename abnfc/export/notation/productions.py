"""Spell a grammar's rules in a notation that has `|`, `?`, `*`, `+` and groups."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from abnfc.export.notation.grammar_draft import GrammarDraft
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Repetition,
    Text,
)

_SUFFIXES = {(0, 1): "?", (0, None): "*", (1, None): "+"}
_WIDTH = 88


@dataclass(frozen=True)
class Production:
    name: str
    lines: list[str]  # each holds whole alternatives; the template puts `|` between


@dataclass(frozen=True)
class NotationPlan:
    start: list[str]  # the names of the rules that were asked for
    productions: list[Production]


def braces(low: int, high: int | None) -> str:
    return f"{{{low}}}" if low == high else f"{{{low},{high or ''}}}"


@dataclass(frozen=True)
class Spelling:
    names: Mapping[str, str]  # by key
    terminal: Callable[[Chars | Text], list[str]]  # as one or more items in a row
    count: Callable[[int, int | None], str] = braces

    def plan(self, draft: GrammarDraft) -> NotationPlan:
        productions = [
            Production(self.names[key], self._lines(rule.body, self.names[key]))
            for key, rule in draft.grammar.rules.items()
        ]
        return NotationPlan([self.names[key] for key in draft.start], productions)

    def _lines(self, body: Expr, name: str) -> list[str]:
        branches = body.branches if isinstance(body, Alternation) else [body]
        texts = [" ".join(self._items(branch)) for branch in branches]
        return packed(texts, " | ", _WIDTH - len(name) - len(" ::= "))

    def _items(self, expr: Expr) -> list[str]:
        match expr:
            case Call(key):
                return [self.names[key]]
            case Chars() | Text():
                return self.terminal(expr)
            case Concatenation(items):
                return [each for item in items for each in self._items(item)]
            case Alternation(branches):
                texts = (" ".join(self._items(branch)) for branch in branches)
                return [f"({' | '.join(texts)})"]
            case Repetition(body, low, high):
                inner = self._items(body)
                is_atom = len(inner) == 1 and not isinstance(body, Repetition)
                atom = inner[0] if is_atom else f"({' '.join(inner)})"
                return [atom + (_SUFFIXES.get((low, high)) or self.count(low, high))]
        raise ValueError(f"{expr.label} is not context-free")


def packed(words: Iterable[str], separator: str, width: int) -> list[str]:
    """Lines of as many words as fit."""
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(separator) + len(word) <= width:
            lines[-1] += separator + word
        else:
            lines.append(word)
    return lines
