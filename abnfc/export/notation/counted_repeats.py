"""Write counted repeats for a notation that has no counts, or only small ones."""

from dataclasses import dataclass, replace

from abnfc.export.notation.grammar_draft import (
    EMPTY,
    GrammarDraft,
    choice,
    repeated,
    sequence,
)
from abnfc.grammar.model import (
    Call,
    Chars,
    Concatenation,
    Expr,
    Repetition,
    Text,
    walk,
    with_parts,
)

_BASE = 10
_MAX_INLINE = 3  # optional copies; more get a rule of their own


def is_counted(expr: Expr) -> bool:
    """Whether it is a repetition that `?`, `*` and `+` cannot write."""
    return isinstance(expr, Repetition) and max(expr.low, expr.high or 0) > 1


def limit_counts(draft: GrammarDraft, max_count: int) -> None:
    """Leave no count above `max_count`, and no count directly within another.

    Below ten, a count becomes copies: `1*3x` is `x (x x?)?`. A larger one goes through
    helper rules for ten, a hundred and so on, so that the output grows with its digits.
    """

    def rewritten(expr: Expr, key: str) -> Expr:
        expr = with_parts(expr, lambda part: rewritten(part, key))
        if not isinstance(expr, Repetition) or not is_counted(expr):
            return expr
        body, low, high = expr.body, expr.low, expr.high
        if max(low, high or 0) <= max_count:
            is_nested = any(map(is_counted, walk(body)))
            return Repetition(draft.named(body, key) if is_nested else body, low, high)
        unit = body if _is_short(body) else draft.named(body, key)
        stem = draft.rules[unit.key if isinstance(unit, Call) else key].name
        copies = _Copies(draft, key, stem, unit)
        if high is None:
            return sequence(copies.exactly(low - 1), repeated(copies.unit, 1, None))
        return sequence(copies.exactly(low), copies.at_most(high - low))

    draft.rewrite(rewritten)


def _is_short(expr: Expr) -> bool:
    return isinstance(expr, Call | Chars) or (
        isinstance(expr, Text) and len(expr.value) == 1
    )


@dataclass(frozen=True)
class _Copies:
    """Expressions for so many copies of `unit`, for use in the rule `key`."""

    draft: GrammarDraft
    key: str
    stem: str  # of the names of helper rules
    unit: Expr
    size: int = 1  # how many of the repeated element are in one `unit`

    def tens(self) -> "_Copies":
        size = self.size * _BASE
        ten = self._named(Concatenation((self.unit,) * _BASE), f"x{size}")
        return replace(self, unit=ten, size=size)

    def exactly(self, count: int) -> Expr:
        tens, ones = divmod(count, _BASE)
        head = self.tens().exactly(tens) if tens else EMPTY
        return sequence(head, *[self.unit] * ones)

    def at_most(self, count: int) -> Expr:
        tens, ones = divmod(count, _BASE)
        expr: Expr = EMPTY
        if tens:
            fewer = sequence(self.tens().at_most(tens - 1), self.at_most(_BASE - 1))
            most = sequence(self.tens().exactly(tens), self.at_most(ones))
            expr = choice([fewer, most])
        else:
            for _ in range(ones):
                expr = repeated(sequence(self.unit, expr), 0, 1)
        if count <= _MAX_INLINE:
            return expr
        return self._named(expr, f"up-to-{count * self.size}")

    def _named(self, expr: Expr, suffix: str) -> Expr:
        return self.draft.named(expr, self.key, f"{self.stem}-{suffix}")
