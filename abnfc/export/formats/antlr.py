"""A combined grammar for ANTLR 4.

Each token is one character, and no character belongs to two tokens, so the lexer has no
say in how a text is cut.
"""

import keyword
import re
from dataclasses import dataclass
from functools import cache

from abnfc._showing import printable
from abnfc.export.character_classes import NAMED_ESCAPES, members, only_member, sets_of
from abnfc.export.exactness import NoExport
from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import camel_case, identifiers, snake_case
from abnfc.export.notation.counted_repeats import limit_counts
from abnfc.export.notation.empty_matches import remove_empty_rounds
from abnfc.export.notation.grammar_draft import GrammarDraft
from abnfc.export.notation.left_recursion import remove_left_recursion
from abnfc.export.notation.productions import NotationPlan, Spelling
from abnfc.grammar.characters import Partition
from abnfc.grammar.model import (
    MAX_CODE_POINT,
    Chars,
    Expr,
    Ranges,
    Text,
    merged,
    walk,
    with_leaves,
)

_ANTLR_WORDS = """catch channels finally fragment grammar import lexer locals mode options
    parser private protected public returns throws tokens tree"""
# A rule becomes a method of the parser and of its context, where these are taken. ANTLR
# itself renames the keywords of the language that it generates.
_METHODS = "clone consume depth finalize notify parserrule reset rule start wait"
_RESERVED = [*_ANTLR_WORDS.split(), *_METHODS.split(), *keyword.kwlist]
_MAX_INLINE = 3  # a set of more tokens gets a rule of its own


@dataclass(frozen=True)
class AntlrPlan:
    name: str
    parser: NotationPlan
    lexer: dict[str, str]  # each token that is not a literal, and its set


def plan(job: ExportJob) -> AntlrPlan:
    name = _grammar_name(job)
    draft = GrammarDraft(job)
    remove_left_recursion(draft)
    remove_empty_rounds(draft)
    tokens = _Tokens(draft)

    def with_named_sets(body: Expr, key: str) -> Expr:
        def named(leaf: Expr) -> Expr:
            if (
                not isinstance(leaf, Chars)
                or len(tokens.of(leaf.ranges)) <= _MAX_INLINE
            ):
                return leaf
            is_core = leaf.label.isalpha()
            return draft.named(leaf, key, leaf.label if is_core else _name(leaf.ranges))

        return body if isinstance(body, Chars) else with_leaves(body, named)

    draft.rewrite(with_named_sets)
    limit_counts(draft, max_count=1)
    names = identifiers(draft.rules.values(), snake_case, _RESERVED)
    return AntlrPlan(name, Spelling(names, tokens.terminal).plan(draft), tokens.lexer)


def _grammar_name(job: ExportJob) -> str:
    """ANTLR wants a grammar to have the name of its file."""
    if not job.file_stem:
        name = camel_case(job.grammar.rules[job.keys[0]].name)
        return name if name[0].isalpha() else f"Rule{name}"
    is_reserved = job.file_stem in _ANTLR_WORDS.split()
    if is_reserved or not re.fullmatch(r"[A-Za-z]\w*", job.file_stem, re.ASCII):
        raise NoExport(
            f"an ANTLR grammar is named after its file, and {printable(job.file_stem)}"
            " cannot be its name; call the file something like DateTime.g4"
        )
    return job.file_stem


class _Tokens:
    """One token for each class of characters that the grammar treats alike."""

    def __init__(self, draft: GrammarDraft) -> None:
        leaves = (each for rule in draft.rules.values() for each in walk(rule.body))
        sets = [ranges for leaf in leaves for ranges in sets_of(leaf)]
        self._partition = partition = Partition(sets)
        ends = [*partition.starts[1:], MAX_CODE_POINT + 1]
        self._classes: dict[int, list[tuple[int, int]]] = {}
        for first, start, end in zip(
            partition.classes, partition.starts, ends, strict=True
        ):
            self._classes.setdefault(first, []).append((start, end - 1))
        self.lexer: dict[str, str] = {}
        self.of = cache(self._of)

    def _of(self, ranges: Ranges) -> list[str]:
        stretch, classes = self._partition.stretch, self._partition.classes
        firsts = dict.fromkeys(
            first
            for low, high in ranges
            for first in classes[stretch(low) : stretch(high) + 1]
        )
        return [self._token(merged(self._classes[first])) for first in firsts]

    def _token(self, ranges: Ranges) -> str:
        if (code := only_member(ranges)) is not None:
            return "'" + _escaped(code, "\\'") + "'"
        characters = members(ranges, lambda code: _escaped(code, "\\]-"))
        is_letter = len(characters) == 2 and characters.istitle()
        is_letter = is_letter and characters[0].lower() == characters[1]
        name = characters[0] if is_letter else _name(ranges)
        self.lexer[name] = f"[{characters}]"
        return name

    def terminal(self, terminal: Chars | Text) -> list[str]:
        choices = map(self.of, sets_of(terminal))
        return [c[0] if len(c) == 1 else f"({' | '.join(c)})" for c in choices]


def _name(ranges: Ranges) -> str:
    return f"CHARS_{ranges[0][0]:02X}_{ranges[-1][1]:02X}"


def _escaped(code: int, special: str) -> str:
    if 0x20 <= code < 0x7F:
        return "\\" * (chr(code) in special) + chr(code)
    if code > 0xFFFF or 0xD800 <= code <= 0xDFFF:
        return f"\\u{{{code:X}}}"
    return NAMED_ESCAPES.get(code, f"\\u{code:04X}")
