"""A text for the suite with the words of its `why`, and a vector's `id`."""

from hashlib import sha256
from typing import NamedTuple

from abnfc.grammar.model import (
    Alternation,
    Call,
    Concatenation,
    Expr,
    Grammar,
    Repetition,
)
from abnfc.testgen.mutation_ties import edited
from abnfc.testgen.mutations import Mutation, described
from abnfc.testgen.suite.suite_request import SuiteRequest
from abnfc.testgen.suite.valid_examples import Occurrence

_MAX_SHOWN = 40


class SuiteCase(NamedTuple):
    """A text that is yet to be judged."""

    text: str
    why: str
    original: str | None = None  # the example of which it is a mutation


def identifier(rule: str, given: str | bytes) -> str:
    """It depends on nothing else, so a list of vectors to skip outlives a new suite."""
    octets = given.encode() if isinstance(given, str) else given
    return f"{rule}-{sha256(octets).hexdigest()[:12]}"


def as_it_is(request: SuiteRequest, new: Occurrence) -> SuiteCase:
    """An example, with the piece for which it was chosen."""
    return SuiteCase(new.text, f"{new.piece.rule.name}: {_taken(request.grammar, new)}")


def mutated(request: SuiteRequest, at: Occurrence, mutation: Mutation) -> SuiteCase:
    part = _cut(_abnf(request.grammar, at.piece.expr, is_part=True))
    why = f"{at.piece.rule.name}: {described(mutation, part)}"
    edit = mutation.start, mutation.end, mutation.new
    return SuiteCase(edited(at.text, [edit], at.ties), why, at.text)


def _taken(grammar: Grammar, at: Occurrence) -> str:
    expr, parts = at.piece.expr, at.piece.parts
    match expr:
        case Alternation():
            return f"takes {_cut(_abnf(grammar, parts[0].expr))}"
        case Repetition(high=1):
            return f"{'with' if parts else 'without'} {_cut(_abnf(grammar, expr))}"
        case Repetition():
            repeats = f"{len(parts)} repeat{'s' * (len(parts) != 1)}"
            return f"{repeats} of {_cut(_abnf(grammar, expr))}"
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
