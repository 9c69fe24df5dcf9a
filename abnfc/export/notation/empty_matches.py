"""Take the empty text out of what an expression matches.

A parser that reads from the top down goes round for ever in `*(*WSP)`, so it needs
`*(1*WSP)`. Removing left recursion needs the same operation.
"""

from abnfc.export.notation.grammar_draft import (
    GrammarDraft,
    choice,
    repeated,
    sequence,
)
from abnfc.grammar.analysis import min_length, min_lengths
from abnfc.grammar.model import (
    Alternation,
    Call,
    Concatenation,
    Expr,
    Repetition,
    with_parts,
)
from abnfc.grammar.pruning import NOTHING


class EmptyMatches:
    """Call `finish` last: it defines the helper rules that `nonempty` has named."""

    def __init__(self, draft: GrammarDraft) -> None:
        self.draft = draft
        self.lengths = min_lengths(draft.grammar, unknown=None)
        self._twins: dict[str, Call] = {}
        self._undefined: list[str] = []  # the rules whose twins have no body yet

    def may_be_empty(self, expr: Expr) -> bool:
        return min_length(expr, self.lengths, unknown=None) == 0

    def named(self, expr: Expr, key: str) -> Expr:
        """As the draft's `named`, and noting whether the helper may match no text."""
        call = self.draft.named(expr, key)
        assert isinstance(call, Call)
        self.lengths.setdefault(call.key, int(not self.may_be_empty(expr)))
        return call

    def twin(self, key: str) -> Call:
        """The rule that matches all that `key` does, except the empty text."""
        if self.lengths[key]:
            return Call(key)
        if key not in self._twins:
            name = f"{self.draft.rules[key].name}-nonempty"
            self._twins[key] = self.draft.add(key, name, NOTHING)
            self.lengths[self._twins[key].key] = 1
            self._undefined.append(key)
        return self._twins[key]

    def nonempty(self, expr: Expr) -> Expr:
        if not self.may_be_empty(expr):
            return expr
        match expr:
            case Call(key):
                return self.twin(key)
            case Alternation(branches):
                return choice(map(self.nonempty, branches))
            case Concatenation(items):
                return choice(
                    sequence(self.nonempty(item), *items[number + 1 :])
                    for number, item in enumerate(items)
                )
            case Repetition(body, _, high):
                return repeated(self.nonempty(body), 1, high)
        return NOTHING

    def finish(self) -> None:
        while self._undefined:
            key = self._undefined.pop()
            twin, rules = self._twins[key].key, self.draft.rules
            if rules[twin].body == NOTHING:  # or else the caller has given it a body
                self.draft.define(twin, self.nonempty(rules[key].body))


def remove_empty_rounds(draft: GrammarDraft) -> None:
    """Leave no repetition whose body can match the empty text."""
    empties = EmptyMatches(draft)

    def rewritten(expr: Expr) -> Expr:
        match expr := with_parts(expr, rewritten):
            case Repetition(body, _, 1) if empties.may_be_empty(body):
                return body
            case Repetition(body, _, high) if empties.may_be_empty(body):
                return repeated(empties.nonempty(body), 0, high)
        return expr

    draft.rewrite(lambda body, key: rewritten(body))
    empties.finish()
    draft.tidy()
