"""Find what one rule accepts and another does not, or prove that there is nothing."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from abnfc._progress import Progress, no_progress
from abnfc.compare import proofs, sampled_witnesses
from abnfc.compare.product_search import Explored, explore
from abnfc.compare.proofs import NO_LEMMAS, Lemmas
from abnfc.compare.recognizer_view import RecognizerView, SearchBudget, SharedAlphabet
from abnfc.compile import in_memory
from abnfc.grammar.analysis import reachable
from abnfc.grammar.model import Grammar
from abnfc.grammar.pruning import pruned, unknowns
from abnfc.protocols import Module

MAX_STEPS = 1_000_000
COUNT = 1000


@dataclass(frozen=True)
class Witness:
    """A string that one side accepts and the other rejects, whatever the unknowns mean."""

    text: str
    cleared: int  # no shorter string than this is a witness, or could become one
    unknowns: tuple[str, ...] = ()  # those that keep `cleared` low


@dataclass(frozen=True)
class Proof:
    how: str


@dataclass(frozen=True)
class Open:
    cleared: int | None  # no shorter string is a sure witness; None if none is
    generated: int
    doubt: str | None  # a string that may be a witness, depending on `unknowns`
    unknowns: tuple[str, ...]


Finding = Witness | Proof | Open


class Side:
    """One of the two rules. Rules of one grammar can share its `compiled` module."""

    def __init__(
        self, grammar: Grammar, key: str, compiled: Module | None = None
    ) -> None:
        self._whole, self.key, self._compiled = grammar, key, compiled

    @cached_property
    def grammar(self) -> Grammar:
        return reachable(self._whole, [self.key])

    @cached_property
    def live(self) -> Grammar:
        return pruned(self.grammar, self.key)

    @cached_property
    def module(self) -> Module:
        return self._compiled or in_memory.load(self.grammar)

    def verdict(self, text: str) -> bool | None:
        with suppress(self.module.Undecided):
            return bool(self.module.accepts(self.key, text))
        return None


def compare(
    old: Side,
    new: Side,
    max_steps: int = MAX_STEPS,
    count: int = COUNT,
    progress: Progress = no_progress,
) -> tuple[Finding, Finding]:
    """What only the old rule accepts, and what only the new one does."""
    for one, other in (old, new), (new, old):
        if proofs.identical(one.live, one.key, other.live, other.key):
            return (Proof("by identical rules"),) * 2
    directions = {"old": (old, new), "new": (new, old)}
    only_old, only_new = (
        Direction(*directions[side], max_steps).finding(count)
        for side in progress(list(directions), "Searching both ways")
    )
    return only_old, only_new


def is_included(one: Side, other: Side, max_steps: int) -> bool:
    """Whether it can be proved that `other` accepts all that `one` does."""
    return isinstance(Direction(one, other, max_steps).finding(count=0), Proof)


class Direction:
    """The question of what `one` accepts and `other` does not."""

    def __init__(self, one: Side, other: Side, max_steps: int) -> None:
        self.one, self.other, self.steps = one, other, max_steps or 1 << 62

    @cached_property
    def unknowns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(unknowns(self.one.live) + unknowns(self.other.live)))

    @cached_property
    def alphabet(self) -> SharedAlphabet:
        return SharedAlphabet(self.one.module, self.other.module)

    def automata(self, certain: bool) -> tuple[RecognizerView, RecognizerView]:
        """Both automata. If `certain`, a witness holds whatever the unknowns mean."""
        return (
            RecognizerView(self.one.module, self.one.key, self.alphabet, not certain),
            RecognizerView(self.other.module, self.other.key, self.alphabet, certain),
        )

    def is_witness(self, text: str) -> bool:
        return self.other.verdict(text) is False and self.one.verdict(text) is True

    def finding(self, count: int, lemmas: Lemmas = NO_LEMMAS) -> Finding:
        automata = self.automata(certain=False)
        # Most differences are short, so a brief search comes before any proof.
        possible = explore(*automata, SearchBudget(min(self.steps, MAX_STEPS) // 20))
        is_open = possible.witness is None or not self.is_witness(possible.witness)
        if is_open and possible.cleared is not None and self.is_provable(lemmas):
            return Proof("by induction on the rules")
        if _is_cut_short(possible):
            possible = explore(*automata, SearchBudget(self.steps))
        if possible.cleared is None:
            return Proof("by exploring every state")
        sure, doubt = possible, None
        if possible.witness is not None and not self.is_witness(possible.witness):
            doubt, automata = possible.witness, self.automata(certain=True)
            sure = explore(*automata, SearchBudget(self.steps))
        text, tried = sure.witness, 0
        if _is_cut_short(sure):
            if self.unknowns and doubt is None:
                automata = self.automata(certain=True)
            sampler = sampled_witnesses.Sampler(*automata, self.steps)
            text = sampler.find(
                sampled_witnesses.generated(self.one.module, self.one.key, count)
            )
            tried = sampler.tried
        unknowns = self.unknowns if doubt is not None else ()
        if text is not None and self.is_witness(text):
            return Witness(text, possible.cleared, unknowns)
        return Open(sure.cleared, tried, doubt, unknowns)

    def improved(self, known: Witness) -> Witness:
        """A shortest witness if the search reaches one, else `known`, shrunk."""
        if len(known.text) == known.cleared:
            return known
        possible = explore(*self.automata(certain=False), SearchBudget(self.steps))
        if possible.witness is not None and self.is_witness(possible.witness):
            return Witness(possible.witness, len(possible.witness))
        sampler = sampled_witnesses.Sampler(*self.automata(certain=True), self.steps)
        text = sampler.shrunk(self.alphabet.spelled(known.text))
        return Witness(
            text if self.is_witness(text) else known.text,
            max(known.cleared, possible.cleared or 0),
            () if possible.witness is None else self.unknowns,
        )

    def is_provable(self, lemmas: Lemmas) -> bool:
        one, other = self.one, self.other
        # The proof gets a limited share, so that steps are left for the search.
        budget = SearchBudget(min(self.steps, 20 * MAX_STEPS))
        return proofs.by_induction(
            one.live, one.key, other.live, other.key, budget, lemmas
        )


def _is_cut_short(result: Explored) -> bool:
    return result.witness is None and result.cleared is not None
