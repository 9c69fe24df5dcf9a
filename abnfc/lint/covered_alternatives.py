"""Find alternatives that match nothing beyond another of the same choice."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from abnfc._progress import Progress
from abnfc.compare import Side, is_included
from abnfc.compare.recognizer_view import RecognizerView, SearchBudget, SharedAlphabet
from abnfc.compile import in_memory
from abnfc.diagnostics import Diagnostic, warning
from abnfc.grammar.analysis import reachable
from abnfc.grammar.model import Constraint, Expr, Grammar, Rule, Unknown, with_parts
from abnfc.grammar.shapes import shape
from abnfc.link.namespace import Namespace
from abnfc.lint.rule_warnings import alternations, meaning, quoted
from abnfc.syntax import tree

_MAX_STEPS = 20_000  # for one question; where that is too few, there is no warning
_MAX_SAMPLE = 1000  # characters


@dataclass(frozen=True, eq=False)
class _Alternative:
    node: tree.Node
    rule: Rule  # made up, so that the engine can run it
    owner: str  # the key of the rule that it is in


@dataclass
class _Trie:
    """A trie that files each alternative under one sample string that it matches."""

    here: list[_Alternative] = field(default_factory=list)
    onward: dict[int, "_Trie"] = field(default_factory=dict)


def covered(
    main: Namespace, grammar: Grammar, progress: Progress
) -> Iterator[Diagnostic]:
    """One warning for each alternative that is proved to cover others."""
    rules = {
        k: replace(r, body=_unconstrained(r.body)) for k, r in grammar.rules.items()
    }
    choices = []
    for owner, entry in main.entries.items():
        for branches in alternations(entry):
            choices.append(choice := list[_Alternative]())
            for node in branches:
                name = str(len(rules))  # no rule of a grammar begins with a digit
                rule = Rule(f"part.{name}", name, meaning(node, grammar), "", "part")
                rules[rule.key] = rule
                choice.append(_Alternative(node, rule, owner))
    finder = _Finder(Grammar(rules))
    for choice in progress(choices, "Comparing alternatives"):
        for cover, others in finder.covers(choice).items():
            yield _warning(cover, others)


def _unconstrained(expr: Expr) -> Expr:
    """The proofs know nothing of constraints, so each is an unknown to them."""
    if isinstance(expr, Constraint):
        return Unknown(expr.label)
    return with_parts(expr, _unconstrained)


def _warning(cover: _Alternative, others: list[_Alternative]) -> Diagnostic:
    first, *rest = others
    more = f" (as it does {len(rest)} more)" if rest else ""
    return warning(
        first.node.span,
        f"the alternative {quoted(cover.node)} covers {quoted(first.node)}{more}",
        (cover.node.span, "this matches all the same strings"),
        code="covered-alternative",
    )


class _Finder:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.module = grammar, in_memory.load(grammar)
        self.alphabet = SharedAlphabet(self.module)
        self.generator = self.module.Generator(0, size=0, max_output_len=_MAX_SAMPLE)

    def covers(
        self, choice: list[_Alternative]
    ) -> dict[_Alternative, list[_Alternative]]:
        """Of alternatives that match the same, the first covers the others."""
        cover_of: dict[_Alternative, _Alternative] = {}
        first_alike: dict[object, _Alternative] = {}
        for each in choice:
            first = first_alike.setdefault(shape(each.rule.body), each)
            if first is not each:
                cover_of[each] = first
        samples = self.samples(list(first_alike.values()))
        for cover in first_alike.values():
            for each in () if cover in cover_of else self.suspects(cover, samples):
                is_open = each is not cover and each not in cover_of
                if is_open and self.is_covered(each, cover):
                    cover_of[each] = cover
        found: dict[_Alternative, list[_Alternative]] = {}
        for each in filter(cover_of.__contains__, choice):
            found.setdefault(cover_of[each], []).append(each)
        return found

    def samples(self, choice: list[_Alternative]) -> _Trie:
        root = _Trie()
        for each in choice:
            with suppress(self.module.CannotGenerate):
                trie, text = root, self.generator.generate(each.rule.key)
                for letter in self.alphabet.spelled(text):
                    trie = trie.onward.setdefault(letter, _Trie())
                trie.here.append(each)
        return root

    def suspects(self, cover: _Alternative, samples: _Trie) -> Iterator[_Alternative]:
        """The alternatives whose sample `cover` accepts. Only they need a proof."""
        automaton = RecognizerView(
            self.module, cover.rule.key, self.alphabet, lenient=False
        )
        budget, todo = SearchBudget(_MAX_STEPS), [(samples, automaton.start)]
        while todo and budget.steps > 0:
            trie, state = todo.pop()
            if automaton.accepts(state):
                yield from trie.here
            for letter, rest in trie.onward.items():
                if (after := automaton.step(state, letter, budget)) is not None:
                    todo.append((rest, after))

    def is_covered(self, one: _Alternative, cover: _Alternative) -> bool:
        # In `r = "a" / r ["b"]`, the second takes "a" only by way of the first.
        if cover.owner in reachable(self.grammar, [cover.rule.key]).rules:
            return False
        return is_included(self.side(one), self.side(cover), _MAX_STEPS)

    def side(self, alternative: _Alternative) -> Side:
        return Side(self.grammar, alternative.rule.key, self.module)
