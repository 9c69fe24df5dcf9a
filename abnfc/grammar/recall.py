"""What can be known of "the latest N" that a count or a `Same` recalls."""

from collections.abc import Callable

from abnfc.grammar.analysis import call_graph, closure, min_lengths, reachable, recalled
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Counted,
    Expr,
    Grammar,
    Repetition,
    Rule,
    Same,
    Text,
    UpTo,
    parts,
    walk,
    with_leaves,
)

_DIGITS = {10: "0123456789", 16: "0123456789ABCDEFabcdef"}


class DerivationOrder:
    """Tells what can come before what in a derivation."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.callers: dict[str, list[str]] = {key: [] for key in grammar.rules}
        for key, callees in call_graph(grammar).items():
            for callee in callees:
                self.callers[callee].append(key)

    def can_precede(self, constraint: Counted | Same, holder: str) -> bool:
        """Whether some rule can finish a match of its N and then reach `constraint`.

        `holder` is the key of the rule in which the constraint stands.
        """
        rules = self.grammar.rules
        before = closure(recalled(constraint)[:1], self.callers.__getitem__)
        after = closure([holder], self.callers.__getitem__)

        def has_key(expr: Expr) -> bool:
            return any(isinstance(e, Call) and e.key in before for e in walk(expr))

        def has_constraint(expr: Expr) -> bool:
            return any(
                e == constraint or isinstance(e, Call) and e.key in after
                for e in walk(expr)
            )

        return any(
            _is_in_order(expr, has_key, has_constraint)
            for each in before & after
            for expr in walk(rules[each].body)
        )


def _is_in_order(
    expr: Expr, is_first: Callable[[Expr], bool], is_second: Callable[[Expr], bool]
) -> bool:
    """Whether a part of `expr` that `is_first` can come before one that `is_second`."""
    match expr:
        case Concatenation() | UpTo():
            rest = iter(parts(expr))
            return any(map(is_first, rest)) and any(map(is_second, rest))
        case Repetition(body, _, high) if high is None or high > 1:
            return is_first(body) and is_second(body)
    return False


def can_count(grammar: Grammar, constraint: Counted) -> bool:
    """Whether its N may match a text of nothing but digits."""
    key, digits = constraint.count, _DIGITS[constraint.base]

    def digits_only(leaf: Expr) -> Expr:
        match leaf:
            case Text(value) if value.strip(digits):
                return Alternation(())
            case Chars(ranges):
                if not any(a <= ord(d) <= b for a, b in ranges for d in digits):
                    return Alternation(())
        return leaf

    rules = {
        each: Rule(each, rule.name, with_leaves(rule.body, digits_only), "")
        for each, rule in reachable(grammar, [key]).rules.items()
    }
    return key in min_lengths(Grammar(rules), unknown=0)
