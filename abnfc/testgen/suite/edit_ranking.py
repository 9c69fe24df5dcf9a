"""All the edits of all the examples, the most telling first.

An edit's rank is its rarity, times about how often it has been made at the same site, and
the lowest comes first. So every beginning of the sequence is spread evenly over the
grammar, and over the kinds of edit.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from random import Random

from abnfc.grammar.avoided_rules import rules_like
from abnfc.grammar.model import Alternation
from abnfc.testgen.suite.edit_sites import Hosts
from abnfc.testgen.suite.edits import SuiteCase, SuiteEdit, edits
from abnfc.testgen.suite.suite_request import SuiteRequest
from abnfc.testgen.suite.valid_examples import Occurrence

_NEXT_HOST = 0.2  # how much later the edits of a site's next occurrence are considered
_NEW_SURROUNDINGS = 0.4  # how much an edit counts as made, if its callers are new
_HARMLESS = 4  # how many times later a slip comes if the text stays valid

Verdict = Callable[[str], bool | None]
# What to do when a rank is reached: give a case, or add to the queue.
_Step = Callable[[float], SuiteCase | None]


class EditQueue:
    def __init__(
        self,
        hosts: Hosts,
        request: SuiteRequest,
        verdict: Verdict,
    ) -> None:
        self.heap: list[tuple[float, int, _Step]] = []
        self.verdict, self.random = verdict, Random(request.seed).random
        self.order = count()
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
        for edit in edits(at, self.alternatives[at.site]):
            kind = at.site, edit.what
            surroundings = kind, at.callers[:2]
            is_new = self.made[kind] and surroundings not in self.met
            share = (_NEW_SURROUNDINGS if is_new else 1) / weight
            turn = self.made[kind] + share * self.random()
            self.add(edit.rarity * turn, partial(self.make, at, edit))
            self.made[kind] += share
            self.met.add(surroundings)

    def make(self, at: Occurrence, edit: SuiteEdit, rank: float) -> SuiteCase | None:
        case = edit.applied(at)
        if self.keeps_case and edit.is_respelling and self.verdict(case.text):
            return None
        if edit.is_slip and self.verdict(case.text):
            self.add(rank * _HARMLESS + 1, lambda _: case)
            return None
        return case

    def weight_at(self, at: Occurrence | None) -> float:
        """That of the innermost rule around it that has one."""
        while self.weights and at:
            if at.site.rule in self.weights:
                return self.weights[at.site.rule]
            at = at.parent
        return 1


def _alternatives(occurrences: list[Occurrence]) -> dict[int, str]:
    """If they are of an alternation, a text of each of its branches, by number."""
    found: dict[int, str] = {}
    for each in occurrences:
        if isinstance(each.piece.expr, Alternation):
            found.setdefault(each.piece.parts[0].path[-1], each.matched)
    return found
