"""Follow differences from rules to their callers, and back to their causes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from abnfc.check.analysis import min_length
from abnfc.check.model import (
    Alternation,
    Call,
    Concatenation,
    Expr,
    Repetition,
)
from abnfc.tools.compare import Direction, Finding, Open, Proof, Witness
from abnfc.tools.compare.edition import Edition, shortest_text
from abnfc.tools.compare.proofs import Lemmas

_Context = tuple[
    tuple[Expr, ...], str, tuple[Expr, ...]
]  # before a call, its key, after


class Spread:
    """What the rules of `one` accept and their partners in `other` do not.

    Ask about callees first: what is known of them settles most of their callers.
    """

    def __init__(
        self, one: Edition, other: Edition, pairs: dict[str, str], alike: set[str]
    ) -> None:
        """`alike` are the rules whose definitions read as their partners' do."""
        self.one, self.other, self.pairs, self.alike = one, other, pairs, alike
        self.findings: dict[str, Finding] = {}
        self.causes: dict[tuple[str, str], str] = {}  # by rule and witness

    def finding(self, key: str, steps: int, count: int) -> Finding:
        self.findings[key] = self._find(key, steps, count)
        return self.findings[key]

    def _find(self, key: str, steps: int, count: int) -> Finding:
        if self._inherits_proof(key):
            return Proof("by the rules that it calls")
        sides = self.one.side(key), self.other.side(self.pairs[key])
        direction = Direction(*sides, steps)
        contexts = [
            each
            for each in _contexts(self.one.grammar.rules[key].body)
            if not isinstance(self.findings.get(each[1]), Proof)
        ]
        cleared = self._least_length(contexts) if key in self.alike else 0
        for text in sorted(dict.fromkeys(self._embedded(contexts)), key=len):
            if direction.is_witness(text):
                return direction.improved(Witness(text, cleared))
        proved = {k for k, each in self.findings.items() if isinstance(each, Proof)}
        lemmas = Lemmas(self.pairs, proved, self.findings.keys() - proved)
        return direction.finding(count, lemmas)

    def _inherits_proof(self, key: str) -> bool:
        """A definition that stays as it is loses no string unless a callee does."""
        todo, seen = [key], {key}
        for each in todo:
            if isinstance(self.findings.get(each), Proof):
                continue
            if each not in self.alike or each in self.findings:
                return False
            todo += (new := [k for k in self.one.calls[each] if k not in seen])
            seen.update(new)
        return True

    def _least_length(self, contexts: list[_Context]) -> int:
        """By the same token, its witness holds a callee's in one of these contexts."""
        lengths = []
        for before, callee, after in contexts:
            around = min_length(
                Concatenation(before + after), self.one.lengths, unknown=0
            )
            if around is not None:
                lengths.append(around + self._cleared(callee))
        return min(lengths, default=0)

    def _cleared(self, key: str) -> int:
        match self.findings.get(key):
            case Witness(cleared=cleared) | Open(cleared=int(cleared), doubt=None):
                return cleared
        return self.one.lengths.get(key, 0)

    def _embedded(self, contexts: list[_Context]) -> Iterator[str]:
        """Each callee's witness within the shortest text around its call."""
        for before, callee, after in contexts:
            if isinstance(found := self.findings.get(callee), Witness):
                head = shortest_text(Concatenation(before), self.one.texts)
                tail = shortest_text(Concatenation(after), self.one.texts)
                if head is not None and tail is not None:
                    yield head + found.text + tail

    def cause(self, key: str, witness: str) -> str:
        """The innermost rule in the witness's tree whose partner rejects its part."""
        cause = key
        with suppress(self.one.module.Undecided):
            node = self.one.module.parse(key, witness)
            while inner := self._rejected_below(cause, node):
                cause, node = inner
                if (cause, node.text) in self.causes:
                    cause = self.causes[cause, node.text]
                    break
        self.causes[key, witness] = cause
        return cause

    def _rejected_below(self, key: str, node: Any) -> tuple[str, Any] | None:
        """A rule that the partner of `key` no longer uses is not to blame."""
        used = self.other.side(self.pairs[key]).grammar.rules
        todo = [(key, node)]
        for caller, parent in todo:
            rules = (self.one.grammar.rules[each] for each in self.one.calls[caller])
            keys = {name: r.key for r in rules for name in (r.name, r.title)}
            for child in parent.children:
                callee = keys[child.rule]
                if self.pairs.get(callee) not in used:
                    todo.append((callee, child))
                elif self.other.side(self.pairs[callee]).verdict(child.text) is False:
                    return callee, child
        return None


def _contexts(expr: Expr) -> Iterator[_Context]:
    """Each call, and the least that must stand around it."""
    match expr:
        case Call(key):
            yield (), key, ()
        case Alternation(branches):
            for branch in branches:
                yield from _contexts(branch)
        case Concatenation(items):
            for at, item in enumerate(items):
                for before, key, after in _contexts(item):
                    yield items[:at] + before, key, after + items[at + 1 :]
        case Repetition(body, low, high) if high != 0:
            others = Repetition(body, max(low - 1, 0), None)
            for before, key, after in _contexts(body):
                yield before, key, (*after, others)
