"""Cut pieces out of an example for as long as it stays one."""

from collections.abc import Callable
from itertools import combinations
from typing import TypeVar

_Word = TypeVar("_Word", str, list[int])
_SHORT = 64  # every stretch up to this long is tried


def shortened(
    word: _Word, is_example: Callable[[_Word], bool], is_spent: Callable[[], bool]
) -> _Word:
    """Cut stretches and pairs out of an example, until none can go or `is_spent`."""
    before = None
    while word != before:
        before = word
        word = _without_stretches(word, is_example, is_spent)
        word = _without_pair(word, is_example, is_spent)
    return word


def _without_stretches(
    word: _Word, is_example: Callable[[_Word], bool], is_spent: Callable[[], bool]
) -> _Word:
    width = len(word)
    while width:
        at, is_long = 0, width > _SHORT
        while at + width <= len(word) and not is_spent():
            if is_example(shorter := word[:at] + word[at + width :]):
                word = shorter
            else:
                at += width // 2 if is_long else 1
        width = max(width // 2, _SHORT) if is_long else width - 1
    return word


def _without_pair(
    word: _Word, is_example: Callable[[_Word], bool], is_spent: Callable[[], bool]
) -> _Word:
    """Cut two characters at once, since a bracket cannot go without its partner."""
    for a, b in combinations(range(len(word)), 2):
        if is_spent():
            break
        if is_example(shorter := word[:a] + word[a + 1 : b] + word[b + 1 :]):
            return shorter
    return word
