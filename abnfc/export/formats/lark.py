"""A grammar for Lark's Earley parser.

Every terminal has one length, so the lexer has no say in how a text is cut.
"""

import math
from dataclasses import replace

from abnfc.export.character_classes import (
    bracketed,
    is_visible,
    only_member,
    python_escape,
    sets_of,
)
from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import identifiers, snake_case
from abnfc.export.notation.counted_repeats import is_counted, limit_counts
from abnfc.export.notation.grammar_draft import GrammarDraft, repeated, sequence
from abnfc.export.notation.productions import NotationPlan, Spelling
from abnfc.grammar.model import (
    Alternation,
    Chars,
    Concatenation,
    Expr,
    Ranges,
    Repetition,
    Text,
    with_parts,
)

_MAX_COUNT = 1000
_MAX_EXPANSIONS = 16


def plan(job: ExportJob) -> NotationPlan:
    draft = GrammarDraft(job)
    limit_counts(draft, _MAX_COUNT)
    draft.rewrite(lambda body, key: _factored(body, key, draft))
    names = identifiers(draft.rules.values(), snake_case, reserved=["start"])
    # Lark leaves a rule whose name begins with "_" out of its trees.
    names = {key: "_" * draft.is_helper(key) + name for key, name in names.items()}
    return Spelling(names, _terminal, _count).plan(draft)


def _factored(expr: Expr, key: str, draft: GrammarDraft) -> Expr:
    """Lark multiplies out the choices and options in a row, so many need helper rules."""
    expr = with_parts(expr, lambda part: _factored(part, key, draft))

    def single(part: Expr) -> Expr:
        return part if _expansions(part) == 1 else draft.named(part, key)

    match expr:
        case Concatenation() if _expansions(expr) > _MAX_EXPANSIONS:
            return with_parts(expr, single)
        case Repetition(body, low, None) if low > 1:  # Lark has no `x ~ 2..`
            body = single(body)
            return sequence(repeated(body, low - 1, low - 1), repeated(body, 1, None))
        case Repetition(body) if is_counted(expr):
            return replace(expr, body=single(body))
    return expr


def _expansions(expr: Expr) -> int:
    match expr:
        case Concatenation(items):
            return math.prod(map(_expansions, items))
        case Alternation(branches):
            return sum(map(_expansions, branches))
        case Repetition(body, low, high):
            return 2 - min(low, 1) if high is None else _expansions(body) + high - low
    return 1


def _count(low: int, high: int | None) -> str:
    return f"~{low}" if low == high else f"~{low}..{high}"


def _terminal(terminal: Chars | Text) -> list[str]:
    sets = sets_of(terminal)
    if not sets:
        return ["()"]
    if all(only_member(each) is not None for each in sets):
        return ['"' + "".join(_escaped(each[0][0], '\\"') for each in sets) + '"']
    # Not "..."i, which would also take the Kelvin sign for a "k".
    return [f"/{''.join(map(_pattern, sets))}/"]


def _pattern(ranges: Ranges) -> str:
    if (code := only_member(ranges)) is not None:
        return "[\\\\]" if chr(code) == "\\" else _escaped(code, ".^$*+?{}[]|()/")
    return bracketed(ranges, _member, names_surrogates=True)


def _member(code: int) -> str:
    return _escaped(code, "\\[]^-/")


def _escaped(code: int, special: str) -> str:
    # Lark resolves numeric escapes before it compiles a pattern, so an operator needs a
    # backslash instead.
    if is_visible(code) or chr(code) == " ":
        return "\\" * (chr(code) in special) + chr(code)
    return python_escape(code)
