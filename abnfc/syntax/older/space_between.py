"""Whether white space may stand between two elements of a rule."""

from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple

from abnfc.syntax.older.element_edges import CHARACTERS, WORDS, Edge, EdgeKind
from abnfc.syntax.source import Conventions, Notation
from abnfc.syntax.tree import Definition, names_in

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
    is_certain: bool  # the rule is known to be made of words
    is_banned: bool = False  # the document forbids white space in it
    may_be_banned: bool = False  # its section forbids white space somewhere

    def gap(self, before: Iterable[Edge], after: Iterable[Edge]) -> Gap:
        """The widest gap that any pair of edges allows. It is required only if all agree."""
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
        if self.is_banned:
            return Gap.NONE
        if self.may_be_banned or is_numeral and self.notation == "RFC 2616":
            return Gap.DOUBTFUL
        is_vague = EdgeKind.BORROWED in pair and pair <= {
            EdgeKind.BORROWED,
            *CHARACTERS,
        }
        return Gap.DOUBTFUL if is_vague else Gap.OPTIONAL

    def _is_closed(self, pair: set[Edge], marks: set[str]) -> bool:
        """Whether the gap is within a word, or beside white space that the rule has."""
        if pair & {EdgeKind.SPACE, EdgeKind.LINE_END}:
            return True
        if marks:
            return marks.isdisjoint(_SEPARATORS[self.notation])
        return pair <= CHARACTERS and EdgeKind.CHARACTER in pair


def policy(
    rule: Definition, notation: Notation, is_certain: bool, said: Conventions
) -> Policy:
    # A sentence that forbids white space is about this rule if it names two of its parts.
    parts = {name.lower() for name in names_in(rule)}
    is_banned = said.has_own_ban or len(said.ban & parts) > 1
    return Policy(notation, is_certain, is_banned, bool(said.ban))
