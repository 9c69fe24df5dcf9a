"""Look for a witness among generated strings, where a search by length cannot reach."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from abnfc.compare.recognizer_view import RecognizerView, SearchBudget, State
from abnfc.compare.shortening import shortened
from abnfc.protocols import Module

_MAX_LENGTH = 20_000
_SIZES = (None, None, None, 30, None, None, None, 300)


def generated(module: Module, key: str, count: int) -> Iterator[str]:
    """Strings of the rule: most take a new branch while one is left, and some are long."""
    limits = {"max_output_len": _MAX_LENGTH, "max_steps": 20 * _MAX_LENGTH}
    covering = module.Generator(0, coverage=True, **limits)
    sized = {n: module.Generator(1, size=n, depth=24, **limits) for n in _SIZES if n}
    for number in range(count):
        size = _SIZES[number % len(_SIZES)]
        with suppress(module.CannotGenerate):
            yield (sized[size] if size else covering).generate(key)


class Sampler:
    """Tries strings on two automata, which unlike `accepts` can share one budget."""

    def __init__(self, one: RecognizerView, other: RecognizerView, steps: int) -> None:
        self.one, self.other, self.steps = one, other, steps
        self.seen: set[tuple[State, State, State]] = set()
        self.tried = 0

    def find(self, texts: Iterable[str]) -> str | None:
        """A short string that `one` accepts and `other` does not, if any turns up."""
        plain, varied = SearchBudget(2 * self.steps), SearchBudget(self.steps)
        for text in texts:
            word = self.one.alphabet.spelled(text)
            # One long and very ambiguous string must not use up the others' share.
            share = SearchBudget(given := min(plain.steps, self.steps // 8))
            if self.is_witness(word, share):
                return self.shrunk(word)
            self.tried += share.steps > 0
            plain.steps -= given - share.steps
            if plain.steps <= 0:
                break
            for variant in self.variants(word, varied) if share.steps > 0 else ():
                if self.is_witness(variant, varied):
                    return self.shrunk(variant)
        return None

    def is_witness(self, word: list[int], budget: SearchBudget) -> bool:
        """Whether only `one` accepts the text. It is also false if the budget runs out."""
        a, b = self.one.start, self.other.start
        budget.steps -= 1 + len(word) // 8
        for letter in word:
            if a is None or budget.steps <= 0:
                return False
            a, b = self.one.step(a, letter, budget), self.other.step(b, letter, budget)
        return self.one.accepts(a) and not self.other.accepts(b)

    def variants(self, word: list[int], budget: SearchBudget) -> Iterator[list[int]]:
        """Try other characters of each range, since a generator picks only one of them.

        So change a letter wherever that matters to `other` and not to `one`.
        """
        a, b = self.one.start, self.other.start
        for at, letter in enumerate(word):
            if budget.steps <= 0:
                return
            rows = self.one.row(a, budget), self.other.row(b, budget)
            place, a, b = (a, b), rows[0][letter], rows[1][letter]
            if (*place, a) not in self.seen:
                self.seen.add((*place, a))
                met = {b}
                for change, (mine, theirs) in enumerate(zip(*rows, strict=True)):
                    if mine is a and theirs not in met:
                        met.add(theirs)
                        yield [*word[:at], change, *word[at + 1 :]]

    def shrunk(self, word: list[int]) -> str:
        budget, before = SearchBudget(self.steps), None
        while word != before:
            before = word
            word = shortened(
                self.inner(word, budget),
                lambda shorter: self.is_witness(shorter, budget),
                lambda: budget.steps <= 0,
            )
        return "".join(self.one.letters[letter] for letter in word)

    def inner(self, word: list[int], budget: SearchBudget) -> list[int]:
        """The last stretch that is a witness by itself, without the nesting around it."""
        for start in reversed(range(len(word))):
            a, b = self.one.start, self.other.start
            for end in range(start, len(word)):
                a = self.one.step(a, word[end], budget)
                b = self.other.step(b, word[end], budget)
                if self.one.accepts(a) and not self.other.accepts(b):
                    return word[start : end + 1]
                if a is None or budget.steps <= 0:
                    break
            budget.steps -= 1 + (end - start) // 8
        return word
