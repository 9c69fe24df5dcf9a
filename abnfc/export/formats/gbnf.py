"""GBNF, the grammar notation of llama.cpp, which llguidance reads too."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from abnfc.export.character_classes import (
    EVERY_CHARACTER,
    bracketed,
    members,
    only_member,
    python_escape,
    sets_of,
)
from abnfc.export.exactness import NoExport
from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import identifiers, kebab_case, snake_case
from abnfc.export.notation.counted_repeats import limit_counts
from abnfc.export.notation.empty_matches import remove_empty_rounds
from abnfc.export.notation.grammar_draft import GrammarDraft
from abnfc.export.notation.greedy_tokens import cut_unsafe_tokens
from abnfc.export.notation.left_recursion import remove_left_recursion
from abnfc.export.notation.productions import NotationPlan, Spelling
from abnfc.grammar.model import Call, Chars, Expr, Repetition, Text, walk, with_parts

_MAX_COUNT = 1000  # llama.cpp refuses 2,000
_MARKER = Call("#marker")
_MARKER_NAME = "no-token"
_RESERVED = ["root", "start", snake_case(_MARKER_NAME)]


@dataclass(frozen=True)
class GbnfPlan:
    grammar: NotationPlan
    marker: str | None  # the name of the rule that keeps others from being tokens
    no_character: str


def plan(job: ExportJob) -> GbnfPlan:
    draft = GrammarDraft(job)
    if job.octets:
        _refuse_high_octets(draft)
    remove_left_recursion(draft)
    remove_empty_rounds(draft)
    limit_counts(draft, _MAX_COUNT)
    draft.rewrite(lambda body, key: _with_single_suffixes(body, key, draft))
    is_marked = cut_unsafe_tokens(draft, _MARKER)
    names = identifiers(draft.rules.values(), kebab_case, _RESERVED, _as_in_llguidance)
    spelling = Spelling(names | {_MARKER.key: _MARKER_NAME}, _terminal)
    marker = _MARKER_NAME if is_marked else None
    no_character = f"[^{members(EVERY_CHARACTER, _member)}]"
    return GbnfPlan(spelling.plan(draft), marker, no_character)


def _refuse_high_octets(draft: GrammarDraft) -> None:
    for rule in draft.rules.values():
        for leaf in walk(rule.body):
            if any(ranges[-1][1] > 0x7F for ranges in sets_of(leaf)):
                raise NoExport(
                    f"rule {rule.name} matches octets above %x7F, and GBNF describes"
                    " only UTF-8; leave out --bytes"
                )


def _with_single_suffixes(expr: Expr, key: str, draft: GrammarDraft) -> Expr:
    """llguidance drops the brackets of `(x+)?`, and then cannot read it."""
    expr = with_parts(expr, lambda part: _with_single_suffixes(part, key, draft))
    if isinstance(expr, Repetition) and isinstance(expr.body, Repetition):
        return replace(expr, body=draft.named(expr.body, key))
    return expr


def _as_in_llguidance(name: str) -> str:
    """To llguidance, `fooBar` and `foo-bar` are one name."""
    return snake_case(re.sub("(?<=[a-z])(?=[A-Z])", "-", name))


def _terminal(terminal: Chars | Text) -> list[str]:
    items = []
    for is_set, run in groupby(
        sets_of(terminal), lambda each: only_member(each) is None
    ):
        if is_set:
            items += [
                bracketed(ranges, _member, names_surrogates=False) for ranges in run
            ]
        else:
            items.append('"' + "".join(_character(each[0][0]) for each in run) + '"')
    return items or ['""']


def _member(code: int) -> str:
    return python_escape(code) if chr(code) in " []^-\\" else _character(code)


def _character(code: int) -> str:
    if 0x20 <= code < 0x7F:
        return python_escape(code) if chr(code) in '"\\' else chr(code)
    # llguidance misreads \u and \U when the number begins with a zero.
    return (
        python_escape(code) if code <= 0xFF or 0x1000 <= code <= 0xFFFF else chr(code)
    )
