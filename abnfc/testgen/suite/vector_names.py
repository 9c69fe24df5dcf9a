"""A vector's `id`, and the words of its `why`."""

from hashlib import sha256

from abnfc.grammar.model import (
    Alternation,
    Call,
    Concatenation,
    Expr,
    Grammar,
    Repetition,
)
from abnfc.testgen.suite.valid_examples import Occurrence

PIECE = "{piece}"  # where an edit's words name what it changes

_MAX_SHOWN = 40


def identifier(rule: str, given: str | bytes) -> str:
    """It depends on nothing else, so a list of vectors to skip outlives a new suite."""
    octets = given.encode() if isinstance(given, str) else given
    return f"{rule}-{sha256(octets).hexdigest()[:12]}"


def why(grammar: Grammar, at: Occurrence, edit: str | None) -> str:
    """What was done to a piece, or with no edit, what it matched; and in which rule."""
    shown = _abnf(grammar, at.piece.expr, is_part=True)
    words = edit.replace(PIECE, _cut(shown)) if edit else _taken(grammar, at)
    return f"{at.piece.rule.name}: {words}"


def repeats(count: int, loop: str) -> str:
    return f"{count} repeat{'s' * (count != 1)} of {loop}"


def _taken(grammar: Grammar, at: Occurrence) -> str:
    expr, parts = at.piece.expr, at.piece.parts
    match expr:
        case Alternation():
            return f"takes {_cut(_abnf(grammar, parts[0].expr))}"
        case Repetition(high=1):
            return f"{'with' if parts else 'without'} {_cut(_abnf(grammar, expr))}"
        case Repetition():
            return repeats(len(parts), _cut(_abnf(grammar, expr)))
    return f"takes {_cut(_abnf(grammar, expr))}"


def _cut(abnf: str) -> str:
    return abnf if len(abnf) <= _MAX_SHOWN else f"{abnf[: _MAX_SHOWN - 3]}..."


def _abnf(grammar: Grammar, expr: Expr, is_part: bool = False) -> str:
    match expr:
        case Call(key):
            return grammar.rules[key].name
        case Repetition(body, 0, 1):
            return f"[{_abnf(grammar, body)}]"
        case Repetition(body, low, high):
            count = (
                low if low == high else f"{low or ''}*{'' if high is None else high}"
            )
            return f"{count}{_abnf(grammar, body, is_part=True)}"
        case Alternation(branches):
            text = " / ".join(_abnf(grammar, branch) for branch in branches)
        case Concatenation(items):
            text = " ".join(_abnf(grammar, item, is_part=True) for item in items)
        case _:
            return expr.label
    return f"({text})" if is_part else text
