"""An emitted module's recognizer, seen as an automaton.

This is the only file of `compare` that uses the module's private names.
"""

from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase, digits, punctuation
from types import ModuleType
from typing import Any

State = Any  # interned by the module, so that the same situation is the same object

_READABLE = digits + ascii_lowercase + ascii_uppercase + punctuation + " \t\n\r"


@dataclass
class Budget:
    steps: int  # that are left


class Alphabet:
    """One letter for all characters that no module tells apart, readable ones first."""

    def __init__(self, *modules: ModuleType, surrogates: bool = False) -> None:
        self._modules = modules
        starts = {"\ue000", *(char for each in modules for char in each._RANGE_STARTS)}
        letters: dict[tuple[int, ...], str] = {}
        for char in [*_READABLE, *sorted(starts)]:
            if surrogates or not "\ud800" <= char <= "\udfff":
                letters.setdefault(self._classes(char), char)
        self.letters = "".join(letters.values())
        self._numbers = {classes: number for number, classes in enumerate(letters)}

    def _classes(self, char: str) -> tuple[int, ...]:
        return tuple(each._class_of(char) for each in self._modules)

    def spelled(self, text: str) -> list[int]:
        """The number of the letter that stands for each character."""
        numbers = {char: self._numbers[self._classes(char)] for char in set(text)}
        return [numbers[char] for char in text]


class Automaton:
    """Deterministic and built on demand; under recursion it has no end of states.

    If `lenient`, each unknown stands for any text, and otherwise for none. None is the
    state that nothing leads out of.
    """

    def __init__(self, module: ModuleType, key: str, alphabet: Alphabet, lenient: bool):
        self.alphabet, self.letters = alphabet, alphabet.letters
        self._successor = module._successor
        self._classes = [module._class_of(letter) for letter in self.letters]
        # By state: sets of classes, one bit for each, and where they lead.
        self._moves: dict[State, list[tuple[int, State | None]]] = {None: [(-1, None)]}
        self._rows: dict[State, list[State | None]] = {}
        unknowns = None if lenient else frozenset[tuple[str, str]]()
        self.start: State = module._start(module._rule_named(key), unknowns)

    @staticmethod
    def accepts(state: State | None) -> bool:
        return state is not None and state.ends

    def step(self, state: State | None, letter: int, budget: Budget) -> State | None:
        cls, moves = self._classes[letter], self._moves.setdefault(state, [])
        for alike, after in moves:
            if alike >> cls & 1:
                return after
        after, alike, work = self._successor(state, cls)
        moves.append((alike, after if after and after.items else None))
        budget.steps -= work
        return moves[-1][1]

    def row(self, state: State | None, budget: Budget) -> list[State | None]:
        """The state after each letter."""
        if state not in self._rows:
            letters = range(len(self.letters))
            self._rows[state] = [self.step(state, each, budget) for each in letters]
            budget.steps -= len(letters) // 8
        return self._rows[state]
