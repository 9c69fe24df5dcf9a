"""A module's recognizer, seen as an automaton over letters that modules share."""

from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase, digits, punctuation

from abnfc.engine import Engine
from abnfc.engine import State as EngineState
from abnfc.protocols import Module

State = EngineState | None  # None is the state that nothing leads out of

READABLE = digits + ascii_lowercase + ascii_uppercase + punctuation + " \t\n\r"


@dataclass
class SearchBudget:
    steps: int  # that are left


class SharedAlphabet:
    """One letter for all characters that no module tells apart, readable ones first."""

    def __init__(self, *modules: Module, surrogates: bool = False) -> None:
        self._engines = [Engine(module) for module in modules]
        starts = {
            "\ue000",
            *(char for each in self._engines for char in each.range_starts),
        }
        letters: dict[tuple[int, ...], str] = {}
        for char in [*READABLE, *sorted(starts)]:
            if surrogates or not "\ud800" <= char <= "\udfff":
                letters.setdefault(self._classes(char), char)
        self.letters = "".join(letters.values())
        self._numbers = {classes: number for number, classes in enumerate(letters)}

    def _classes(self, char: str) -> tuple[int, ...]:
        return tuple(each.class_of(char) for each in self._engines)

    def spelled(self, text: str) -> list[int]:
        """The number of the letter that stands for each character."""
        numbers = {char: self._numbers[self._classes(char)] for char in set(text)}
        return [numbers[char] for char in text]


class RecognizerView:
    """A rule as a deterministic automaton, built on demand. Recursion makes it infinite.

    If `lenient`, each unknown stands for any text, and otherwise for none.
    """

    def __init__(
        self, module: Module, key: str, alphabet: SharedAlphabet, lenient: bool
    ):
        self.alphabet, self.letters = alphabet, alphabet.letters
        self._engine = Engine(module)
        self._classes = [self._engine.class_of(letter) for letter in self.letters]
        # By state: sets of classes, one bit for each, and where they lead.
        self._moves: dict[State, list[tuple[int, State]]] = {}
        self._rows: dict[State, list[State]] = {}
        self.start: State = self._engine.start(key, lenient=lenient)

    @staticmethod
    def accepts(state: State) -> bool:
        return state is not None and state.ends

    def step(self, state: State, letter: int, budget: SearchBudget) -> State:
        if state is None:
            return None
        cls, moves = self._classes[letter], self._moves.setdefault(state, [])
        for alike, after in moves:
            if alike >> cls & 1:
                return after
        after, alike, work = self._engine.step(state, cls)
        moves.append((alike, after))
        budget.steps -= work
        return moves[-1][1]

    def row(self, state: State, budget: SearchBudget) -> list[State]:
        """The state after each letter."""
        if state not in self._rows:
            letters = range(len(self.letters))
            self._rows[state] = [self.step(state, each, budget) for each in letters]
            budget.steps -= len(letters) // 8
        return self._rows[state]
