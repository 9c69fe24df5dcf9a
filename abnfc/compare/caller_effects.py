"""Follow differences and proofs from rules to their callers."""

from collections.abc import Iterator
from dataclasses import replace

from abnfc.compare import Direction, Finding, Open, Proof, Witness, rule_marks
from abnfc.compare.edition import Edition, shortest_text
from abnfc.compare.proofs import Lemmas, reaching_cycles
from abnfc.compare.recognizer_view import SearchBudget
from abnfc.grammar.analysis import min_length, reachable
from abnfc.grammar.model import Alternation, Call, Concatenation, Expr, Repetition
from abnfc.grammar.pruning import unknowns

# What comes before a call, the key of the called rule, and what comes after the call.
_Context = tuple[tuple[Expr, ...], str, tuple[Expr, ...]]


class Spread:
    """What the rules of `one` accept and their partners in `other` do not.

    Ask about callees first: what is known of them settles most of their callers.
    """

    def __init__(
        self, one: Edition, other: Edition, pairs: dict[str, str], alike: set[str]
    ) -> None:
        """`alike` are the rules whose definitions read as their partners' do."""
        self.one, self.other, self.pairs, self.alike = one, other, pairs, alike
        self.recursive = set(reaching_cycles(one.grammar))
        self.findings: dict[str, Finding] = {}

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
                known = self._outlined(direction, Witness(text, cleared))
                return direction.improved(known)
        proved = {k for k, each in self.findings.items() if isinstance(each, Proof)}
        lemmas = Lemmas(self.pairs, proved, self.findings.keys() - proved)
        found = direction.finding(count, lemmas)
        return self._outlined(direction, found) if isinstance(found, Witness) else found

    def _outlined(self, direction: Direction, known: Witness) -> Witness:
        """Search with marks for the rules that are proved, which hold no difference.

        A mark is repeated to the rule's least length. So any witness gives one with
        marks that is no longer, and the shortest of these is a bound.
        """
        if len(known.text) == known.cleared:
            return known
        one, other = direction.one, direction.other
        texts = {
            key: text
            for key in one.live.rules
            if isinstance(self.findings.get(key), Proof)
            and self.pairs[key] in other.live.rules
            and (text := self.one.texts.get(key))
            and len(text) == self.one.lengths[key]
            and key in self.recursive
        }
        chars = rule_marks.marks_for(texts)
        runs = {
            key: Repetition(rule_marks.terminal(char), len(texts[key]), len(texts[key]))
            for key, char in chars.items()
        }
        outline = reachable(rule_marks.instead_of_calls(one.live, runs), [one.key])
        if not runs or unknowns(outline):
            return known
        wider = rule_marks.as_alternatives(
            other.live, {self.pairs[k]: runs[k] for k in runs}
        )
        modules = rule_marks.compiled(outline), rule_marks.compiled(wider)
        budget = SearchBudget(direction.steps)
        found = rule_marks.explore_marked(
            modules[0], one.key, modules[1], other.key, budget
        )
        text = known.text if found.witness is None else found.witness
        for key, char in chars.items():
            text = text.replace(char * len(texts[key]), texts[key])
        return replace(
            known,
            text=text if direction.is_witness(text) else known.text,
            cleared=max(known.cleared, found.cleared or 0),
        )

    def _inherits_proof(self, key: str) -> bool:
        """An unedited rule loses no string, unless a rule that it calls does."""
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
        """A lower bound for an unedited rule's witness, which must contain a callee's."""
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


def _contexts(expr: Expr) -> Iterator[_Context]:
    """Each call, with the least text that must stand before and after it."""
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
