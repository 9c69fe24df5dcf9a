"""One of two grammars that are compared as wholes."""

from functools import cached_property

from abnfc.compare import Side
from abnfc.compare.recognizer_view import READABLE
from abnfc.compile import in_memory
from abnfc.grammar.analysis import call_graph, callees_first, min_lengths
from abnfc.grammar.characters import is_surrogate
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Grammar,
    Ranges,
    Repetition,
    Text,
)
from abnfc.protocols import Module

MAX_TEXT = 20_000  # characters of a string that is put together from others


class Edition:
    """One of the two grammars. Its rules share one module, and so the engine's cache."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.calls = call_graph(grammar)

    @cached_property
    def module(self) -> Module:
        return in_memory.load(self.grammar)

    def side(self, key: str) -> Side:
        return Side(self.grammar, key, self.module)

    @cached_property
    def callees_first(self) -> list[str]:
        return callees_first(self.calls)

    @cached_property
    def lengths(self) -> dict[str, int]:
        """No match of a rule is shorter, whatever the unknowns mean."""
        return min_lengths(self.grammar, unknown=0)

    @cached_property
    def texts(self) -> dict[str, str]:
        """A shortest string that each rule surely matches."""
        texts: dict[str, str] = {}
        is_settled = False
        while not is_settled:
            is_settled = True
            for key in self.callees_first:
                text = shortest_text(self.grammar.rules[key].body, texts)
                if text is not None and (
                    key not in texts or len(text) < len(texts[key])
                ):
                    texts[key], is_settled = text, False
        return texts


def shortest_text(expr: Expr, of_rules: dict[str, str]) -> str | None:
    """A shortest match, given one for each rule. None if it would exceed `MAX_TEXT`."""
    match expr:
        case Chars(ranges) if not is_surrogate(expr):
            return _readable(ranges)
        case Text(value) if not is_surrogate(expr):
            return value
        case Call(key):
            return of_rules.get(key)
        case Repetition(low=0):
            return ""
        case Repetition(body, low):
            text = shortest_text(body, of_rules)
            if text is not None and len(text) * low <= MAX_TEXT:
                return text and text * low
        case Alternation(branches):
            each = (shortest_text(branch, of_rules) for branch in branches)
            return min((t for t in each if t is not None), key=len, default=None)
        case Concatenation(items):
            texts = [t for i in items if (t := shortest_text(i, of_rules)) is not None]
            if len(texts) == len(items) and sum(map(len, texts)) <= MAX_TEXT:
                return "".join(texts)
    return None


def _readable(ranges: Ranges) -> str:
    scalars = [chr(low) for low, _ in ranges if not 0xD800 <= low <= 0xDFFF]
    chars = [*READABLE, *scalars, "\ue000"]
    return next(c for c in chars if any(low <= ord(c) <= high for low, high in ranges))
