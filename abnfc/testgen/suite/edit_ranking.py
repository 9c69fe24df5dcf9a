"""All the mutations of all the examples, the most telling first.

A mutation's rank is its rarity times the number of times that it has been made at the same
site, and the lowest rank comes first. So every beginning of the sequence is spread evenly
over the grammar, and over the kinds of mutation.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from random import Random

from abnfc.grammar.avoided_rules import rules_like
from abnfc.grammar.model import Alternation, Chars, Concatenation, Repetition, Text
from abnfc.testgen.mutations import Mutation, MutationSite, mutations
from abnfc.testgen.suite.suite_request import SuiteRequest
from abnfc.testgen.suite.valid_examples import EditSite, Occurrence, ValidExample
from abnfc.testgen.suite.vector_names import SuiteCase, mutated

_ODD_HOST = 4  # how much later an occurrence comes, for each step away from plain looks
_NEXT_HOST = 0.2  # how much later the edits of a site's next occurrence are considered
_NEW_SURROUNDINGS = 0.4  # how much an edit counts as made, if its callers are new
_HARMLESS = 4  # how many times later a slip comes if the text stays valid

Hosts = dict[EditSite, list[Occurrence]]
Verdict = Callable[[str], bool | None]
# What to do when a rank is reached: give a case, or add to the queue.
_Step = Callable[[float], SuiteCase | None]


def by_site(examples: list[ValidExample]) -> Hosts:
    """The occurrences of each site. Those in new surroundings come first."""
    ranked = defaultdict(list)
    seen: Counter[Hashable] = Counter()
    for example in examples:
        for each in example.occurrences:
            times: list[int] = []
            for surroundings in _surroundings(each):
                times.append(seen[key := (each.site, len(times), surroundings)])
                seen[key] += 1
            staleness = times.index(0) if 0 in times else len(times) + times[-1]
            if times[0]:
                staleness += _ODD_HOST * example.looks
            ranked[each.site].append((staleness, each))
    return {
        site: [each for _, each in sorted(pairs, key=lambda pair: pair[0])]
        for site, pairs in ranked.items()
    }


def _surroundings(at: Occurrence) -> list[Hashable]:
    """What may make a parser treat an occurrence differently, the likeliest first."""
    is_last = at.piece.end == len(at.text)
    return [None, at.callers[:1], is_last, at.callers[:2], at.callers[:3]]


class EditQueue:
    def __init__(
        self,
        hosts: Hosts,
        request: SuiteRequest,
        verdict: Verdict,
    ) -> None:
        self.heap: list[tuple[float, int, _Step]] = []
        self.verdict, self.random = verdict, Random(request.seed).random
        self.request, self.order = request, count()
        self.alternatives = {site: _alternatives(each) for site, each in hosts.items()}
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
        for occurrences in hosts.values():
            self.add(0, partial(self.edit_next, iter(occurrences)))

    def add(self, rank: float, step: _Step) -> None:
        heappush(self.heap, (rank, next(self.order), step))

    def cases(self) -> Iterator[SuiteCase]:
        while self.heap:
            rank, _, step = heappop(self.heap)
            if case := step(rank):
                yield case

    def edit_next(self, hosts: Iterator[Occurrence], rank: float) -> None:
        """Queue the edits of a site's next occurrence."""
        if (at := next(hosts, None)) is None:
            return
        weight = self.weight_at(at)
        self.add(rank + _NEXT_HOST / weight, partial(self.edit_next, hosts))
        for edit in _mutations_at(at, self.alternatives[at.site]):
            kind = at.site, edit.what, edit.new if "{new}" in edit.what else ""
            surroundings = kind, at.callers[:2]
            is_new = self.made[kind] and surroundings not in self.met
            share = (_NEW_SURROUNDINGS if is_new else 1) / weight
            turn = self.made[kind] + share * self.random()
            self.add(edit.rarity * turn, partial(self.make, at, edit))
            self.made[kind] += share
            self.met.add(surroundings)

    def make(self, at: Occurrence, edit: Mutation, rank: float) -> SuiteCase | None:
        case = mutated(self.request, at, edit)
        is_respelling = case.text.lower() == at.text.lower()
        if self.keeps_case and is_respelling and self.verdict(case.text):
            return None
        if edit.is_slip and self.verdict(case.text):
            self.add(rank * _HARMLESS + 1, lambda _: case)
            return None
        return case

    def weight_at(self, at: Occurrence | None) -> float:
        """The weight of the innermost weighted rule around an occurrence."""
        while self.weights and at:
            if at.site.rule in self.weights:
                return self.weights[at.site.rule]
            at = at.parent
        return 1


def _alternatives(occurrences: list[Occurrence]) -> list[str]:
    """If the site is an alternation, a text of each of its branches."""
    found: dict[int, str] = {}
    for each in occurrences:
        if isinstance(each.piece.expr, Alternation):
            found.setdefault(each.piece.parts[0].path[-1], each.matched)
    return [*found.values()]


def _mutations_at(at: Occurrence, alternatives: list[str]) -> list[Mutation]:
    """Those that the catalogue has for this kind of expression, in this position."""
    piece, parent = at.piece, at.parent
    site, kinds = MutationSite(at.text, piece.start, piece.end), []
    match piece.expr:
        case Alternation():
            site, kinds = site._replace(others=alternatives), ["alternation"]
        case Chars(ranges):
            site, kinds = site._replace(ranges=ranges), ["character"]
        case Text() if at.matched:
            kinds = ["string"]
        case Repetition(_, low, high) if at.matched:
            rounds = [part.start for part in piece.parts]
            site, kinds = site._replace(rounds=rounds, low=low, high=high), ["loop"]
    if parent is None:
        kinds.append("whole")
    elif isinstance(parent.piece.expr, Concatenation) and at.matched:
        later = (p.end for p in parent.piece.parts[at.index + 1 :] if p.end > p.start)
        site = site._replace(next_end=next(later, piece.end))
        kinds.append("item")
    if piece.parts and not (parent and parent.matched == at.matched):
        kinds.append("number")  # only for the outermost piece of a number
    return mutations(site, *kinds)
