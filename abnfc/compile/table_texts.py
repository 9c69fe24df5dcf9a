"""A shortest text that leads to each state of a table, which tells a reader what it is."""

from heapq import heappop, heappush
from string import ascii_letters, digits, punctuation
from typing import NamedTuple

from abnfc.grammar.model import Ranges
from abnfc.grammar.tables import POP, Table

_SHOWN = 32  # characters at the end of a text
_PREFERRED = [ord(char) for char in ascii_letters + digits + punctuation + " "]


class _Ending(NamedTuple):
    """A text, of which only the end is kept."""

    length: int
    end: str

    def then(self, other: "_Ending") -> "_Ending":
        return _Ending(self.length + other.length, (self.end + other.end)[-_SHOWN:])


def shortest_texts(table: Table) -> list[str]:
    """For each state, a text that leads there from the first rule that can reach it.

    A long text is given as "..." and its end.
    """
    sets = {move.ranges for state in table.states for move in state.moves}
    samples = {ranges: _Ending(1, _sample(ranges)) for ranges in sets}
    closing = _closing_texts(table, samples)
    found: dict[int, _Ending] = {}
    for start in table.starts.values():
        queue = [(_Ending(0, ""), start)]
        while queue:
            text, state = heappop(queue)
            if found.setdefault(state, text) is not text:
                continue
            for ranges, target, push in table.states[state].moves:
                longer = text.then(samples[ranges])
                if target != POP and target not in found:
                    heappush(queue, (longer, target))
                if push is not None and target in closing:
                    heappush(queue, (longer.then(closing[target]), push))
    texts = (found.get(state, _Ending(0, "")) for state in range(len(table.states)))
    return ["..." * (text.length > _SHOWN) + text.end for text in texts]


def _closing_texts(table: Table, samples: dict[Ranges, _Ending]) -> dict[int, _Ending]:
    """For each state within a nest, a shortest text that closes the nest (Knuth)."""
    waiting: dict[int, list[tuple[int, _Ending, list[int]]]] = {}
    queue: list[tuple[_Ending, int]] = []
    for state, (moves, _) in enumerate(table.states):
        for ranges, target, push in moves:
            if target == POP:
                heappush(queue, (samples[ranges], state))
            else:
                needs = [target] if push is None else [target, push]
                for each in needs:
                    waiting.setdefault(each, []).append((state, samples[ranges], needs))
    found: dict[int, _Ending] = {}
    while queue:
        text, state = heappop(queue)
        if state in found:
            continue
        found[state] = text
        for user, whole, needs in waiting.get(state, ()):
            if all(each in found for each in needs):
                for each in needs:
                    whole = whole.then(found[each])
                heappush(queue, (whole, user))
    return found


def _sample(ranges: Ranges) -> str:
    has = (c for c in _PREFERRED if any(low <= c <= high for low, high in ranges))
    return chr(next(has, ranges[0][0]))
