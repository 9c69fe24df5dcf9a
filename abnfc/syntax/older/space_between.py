"""Whether white space may stand between two elements of a rule."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple

from abnfc.syntax.older.element_edges import CHARACTERS, WORDS, Edge, EdgeKind, is_space
from abnfc.syntax.source import Conventions, Notation
from abnfc.syntax.tree import Definition, names_in, nodes_in

_SEPARATORS: dict[Notation, frozenset[str]] = {
    "RFC 2616": frozenset(",;:/()<>@\\[]?={}"),
    "RFC 822": frozenset(",;:/()<>@\\[]?=."),
}


class Gap(IntEnum):
    NONE = auto()
    DOUBTFUL = auto()
    OPTIONAL = auto()
    REQUIRED = auto()


class Policy(NamedTuple):
    """What a document says about the white space in one rule."""

    notation: Notation
    is_certain: bool  # that the rule is made of words at all
    is_banned: bool = False  # the document forbids white space in it
    may_be_banned: bool = False  # it forbids some, perhaps in this rule
    tight_marks: frozenset[str] = frozenset()  # it forbids it beside these

    def gap(self, before: Iterable[Edge], after: Iterable[Edge]) -> Gap:
        """The most that any two of them allow; required only if all require it."""
        gaps = {self._between(left, right) for left in before for right in after}
        if len(gaps) > 1:
            return min(max(gaps), Gap.OPTIONAL)
        return gaps.pop() if gaps else Gap.NONE

    def _between(self, left: Edge, right: Edge) -> Gap:
        pair = {left, right}
        marks = {edge for edge in pair if isinstance(edge, str)}
        if self._is_closed(pair, marks):
            return Gap.NONE
        if not self.is_certain:
            may_be_words = pair & WORDS or marks & {",", ";"}
            return Gap.DOUBTFUL if may_be_words and not self.is_banned else Gap.NONE
        if ";" in marks or "," in marks and not self.is_banned:
            return Gap.OPTIONAL
        if pair == {EdgeKind.TOKEN}:
            return Gap.REQUIRED
        # RFC 2616 leaves open whether 08:12 and HTTP/1.1 are one word or three.
        is_numeral = bool(pair & CHARACTERS) and marks <= {":", "/"}
        if self.is_banned or self.may_be_banned and is_numeral:
            return Gap.NONE
        if self.may_be_banned or is_numeral and self.notation == "RFC 2616":
            return Gap.DOUBTFUL
        is_vague = EdgeKind.BORROWED in pair and pair <= {
            EdgeKind.BORROWED,
            *CHARACTERS,
        }
        return Gap.DOUBTFUL if is_vague else Gap.OPTIONAL

    def _is_closed(self, pair: set[Edge], marks: set[str]) -> bool:
        """Within a word, or where the rule spells its own white space."""
        if pair & {EdgeKind.SPACE, EdgeKind.LINE_END} or marks & self.tight_marks:
            return True
        if marks:
            return marks.isdisjoint(_SEPARATORS[self.notation])
        return pair <= CHARACTERS and EdgeKind.CHARACTER in pair


def policy(
    rule: Definition, notation: Notation, is_certain: bool, said: Conventions
) -> Policy:
    plain = Policy(notation, is_certain)
    if marks := re.findall(r'"(\W)"', said.own_ban):
        return plain._replace(tight_marks=frozenset(marks))
    parts = {name.lower() for name in names_in(rule)}
    # A ban is on this rule if it names its parts, or the rule spells its spaces.
    spells_spaces = any(map(is_space, nodes_in(rule)))
    if said.own_ban or len(said.ban & parts) > 1 or said.ban and spells_spaces:
        return plain._replace(is_banned=True)
    is_named = any(len(ban & parts) > 1 for ban in said.all_bans)
    return plain._replace(may_be_banned=bool(said.ban) or is_named)
