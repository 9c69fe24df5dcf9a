"""All the texts that a suite could have, the most telling first.

Each has a rank, and the lowest comes first. An edit's rank is its rarity, times about how
often it has been made at the same site. So every beginning of the sequence is spread evenly
over the grammar, and over the kinds of edit.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import NamedTuple

from abnfc.check.model import Alternation
from abnfc.tools.derivation import rules_like
from abnfc.tools.suite import covering
from abnfc.tools.suite.edits import Edit, edits, with_words_alike
from abnfc.tools.suite.examples import Example, Occurrence, Site
from abnfc.tools.suite.request import Request

# The examples that cover each kind of feature are spread over the ranks up to this.
_COVERS = (
    (covering.branches, 0.05),
    (covering.called_branches, 0.7),
    (covering.neighbours, 1.5),
)
_WORDS_ALIKE = 5  # the same, for those examples with all their words alike
_NEXT_HOST = 0.2  # how much later the edits of a site's next occurrence are considered
_NEW_SURROUNDINGS = 0.4  # how much an edit counts as made, if its callers are new
_HARMLESS = 4  # how many times later a slip comes if the text stays valid
_WILD_HOST = 10  # how many plain occurrences of a site go before a wild one


class Case(NamedTuple):
    text: str
    at: Occurrence  # what was edited, or what is new in an example
    edit: str | None = None  # in words


def cases(
    examples: list[Example], request: Request, verdict: Callable[[str], bool | None]
) -> Iterator[Case]:
    """The same text may come more than once."""
    queue = _Queue(examples, request, verdict)
    while queue.heap:
        rank, _, step = heappop(queue.heap)
        if case := step(rank):
            yield case


# What to do when a rank is reached: give a case, or add to the queue.
_Step = Callable[[float], Case | None]


class _Queue:
    def __init__(
        self,
        examples: list[Example],
        request: Request,
        verdict: Callable[[str], bool | None],
    ) -> None:
        self.heap: list[tuple[float, int, _Step]] = []
        self.verdict, self.random = verdict, Random(request.seed).random
        self.order = count()
        self.alternatives = _alternatives(examples)
        self.made: defaultdict[Hashable, float] = defaultdict(float)
        self.met: set[Hashable] = set()
        options = request.generating
        self.keeps_case = "preserve_case" in options or options.get("style") == "plain"
        self.weights: dict[str, float] = {
            key: weight
            for glob, weight in options.get("weights", {}).items()
            for key in rules_like(request.grammar, glob)
            if weight
        }
        self.add_examples(examples)
        for hosts in _by_site(examples).values():
            self.add(0, partial(self.edit_next, iter(hosts)))

    def add(self, rank: float, step: _Step) -> None:
        heappush(self.heap, (rank, next(self.order), step))

    def add_case(self, rank: float, case: Case) -> None:
        self.add(rank, lambda _: case)

    def add_examples(self, examples: list[Example]) -> None:
        picked: list[Example] = []
        for features, last_rank in _COVERS:
            seen = {key for example in picked for key in features(example)}
            picks = list(covering.cover(examples, list(map(features, examples)), seen))
            for number, (example, new) in enumerate(picks):
                self.add_case(last_rank * number / len(picks), Case(example.text, new))
                picked.append(example)
        for example in picked:
            if example.is_plain:
                text, whole = with_words_alike(example), example.occurrences[0]
                case = Case(text, whole, "every word the same")
                self.add_case(_WORDS_ALIKE * self.random(), case)
        if not picked:  # the rule has no choices
            self.add_case(0, Case(examples[0].text, examples[0].occurrences[1]))

    def edit_next(self, hosts: Iterator[Occurrence], rank: float) -> None:
        """Queue the edits of a site's next occurrence."""
        if (at := next(hosts, None)) is None:
            return
        weight = self.weight_at(at)
        self.add(rank + _NEXT_HOST / weight, partial(self.edit_next, hosts))
        for edit in edits(at, self.alternatives[at.site]):
            kind = at.site, edit.what
            surroundings = kind, at.callers[:2]
            is_new = self.made[kind] and surroundings not in self.met
            share = (_NEW_SURROUNDINGS if is_new else 1) / weight
            turn = self.made[kind] + share * self.random()
            self.add(edit.rarity * turn, partial(self.make, at, edit))
            self.made[kind] += share
            self.met.add(surroundings)

    def make(self, at: Occurrence, edit: Edit, rank: float) -> Case | None:
        case = Case(edit.applied(at), at, edit.what)
        if self.keeps_case and edit.is_respelling and self.verdict(case.text):
            return None
        if edit.is_slip and self.verdict(case.text):
            self.add_case(rank * _HARMLESS + 1, case)
            return None
        return case

    def weight_at(self, at: Occurrence | None) -> float:
        """That of the innermost rule around it that has one."""
        while self.weights and at:
            if at.site.rule in self.weights:
                return self.weights[at.site.rule]
            at = at.parent
        return 1


def _alternatives(examples: list[Example]) -> defaultdict[Site, dict[int, str]]:
    """For each alternation, a short text of each of its branches, by number."""
    found: defaultdict[Site, dict[int, str]] = defaultdict(dict)
    for example in examples:
        for each in example.occurrences:
            if isinstance(each.piece.expr, Alternation):
                found[each.site].setdefault(each.piece.parts[0].path[-1], each.matched)
    return found


def _by_site(examples: list[Example]) -> dict[Site, list[Occurrence]]:
    """The occurrences of each site: first those in surroundings that are new."""
    ranked = defaultdict(list)
    seen: Counter[Hashable] = Counter()
    for example in examples:
        for each in example.occurrences:
            times = []
            for surroundings in _surroundings(each):
                times.append(seen[key := (each.site, len(times), surroundings)])
                seen[key] += 1
            staleness = times.index(0) if 0 in times else len(times) + times[-1]
            if times[0] and not example.is_plain:
                staleness += _WILD_HOST
            ranked[each.site].append((staleness, each))
    return {
        site: [each for _, each in sorted(pairs, key=lambda pair: pair[0])]
        for site, pairs in ranked.items()
    }


def _surroundings(at: Occurrence) -> list[Hashable]:
    """What may make a parser treat it differently, the likeliest first."""
    is_last = at.piece.end == len(at.text)
    return [None, at.callers[:1], is_last, at.callers[:2], at.callers[:3]]
