"""Tables that read bytes: each as one character, or as UTF-8."""

from collections.abc import Iterable

from abnfc.grammar.model import MAX_CODE_POINT, merged
from abnfc.grammar.tables import Table, TableMove, TableState

# For each length of sequence: the bits that mark its first byte, the number of bytes that
# follow, and code points that it encodes. Surrogates have no encoding.
_SEQUENCES = [
    (0x00, 0, 0x00, 0x7F),
    (0xC0, 1, 0x80, 0x7FF),
    (0xE0, 2, 0x800, 0xD7FF),
    (0xE0, 2, 0xE000, 0xFFFF),
    (0xF0, 3, 0x10000, MAX_CODE_POINT),
]
_CONTINUATION = 0x80

_Outcome = tuple[int, int | None]  # a move's target and push
_Span = tuple[int, int, _Outcome]  # the lowest and highest value that have an outcome


def over_octets(table: Table) -> Table:
    """The table without its characters above %xFF."""
    states = (
        _state(_within(_spans(state), 0, 0xFF), state.accepts) for state in table.states
    )
    return Table(tuple(states), table.starts)


def over_utf8(table: Table) -> Table:
    """A table of bytes that accepts just the well-formed UTF-8 of the texts that match.

    The states keep their numbers. Those within a character are added after them.
    """
    inside: dict[tuple[int, tuple[_Span, ...]], int] = {}
    added: list[TableState] = []

    def byte_spans(spans: list[_Span], mark: int, following: int) -> list[_Span]:
        """For a byte with this mark, which has the top bits of the values in `spans`."""
        if not following:
            return [(mark | low, mark | high, outcome) for low, high, outcome in spans]
        shift, found = 6 * following, list[_Span]()
        tops = {
            t
            for low, high, _ in spans
            for t in range(low >> shift, (high >> shift) + 1)
        }
        for top in sorted(tops):
            first = top << shift
            below = _within(spans, first, first + (1 << shift) - 1)
            rest = [(low - first, high - first, each) for low, high, each in below]
            key = following, tuple(rest)
            if key not in inside:
                state = _state(byte_spans(rest, _CONTINUATION, following - 1), False)
                inside[key] = len(table.states) + len(added)
                added.append(state)
            found.append((mark | top, mark | top, (inside[key], None)))
        return found

    states = []
    for state in table.states:
        by_first_byte: dict[tuple[int, int], list[_Span]] = {}
        for mark, following, low, high in _SEQUENCES:
            spans = _within(_spans(state), low, high)
            by_first_byte.setdefault((mark, following), []).extend(spans)
        firsts = (
            s for key, each in by_first_byte.items() for s in byte_spans(each, *key)
        )
        states.append(_state(firsts, state.accepts))
    return Table((*states, *added), table.starts)


def _spans(state: TableState) -> list[_Span]:
    return sorted(
        (low, high, (move.target, move.push))
        for move in state.moves
        for low, high in move.ranges
    )


def _within(spans: list[_Span], first: int, last: int) -> list[_Span]:
    return [
        (max(low, first), min(high, last), outcome)
        for low, high, outcome in spans
        if low <= last and high >= first
    ]


def _state(spans: Iterable[_Span], accepts: bool) -> TableState:
    by_outcome: dict[_Outcome, list[tuple[int, int]]] = {}
    for low, high, outcome in spans:
        by_outcome.setdefault(outcome, []).append((low, high))
    moves = (TableMove(merged(ranges), *each) for each, ranges in by_outcome.items())
    return TableState(tuple(moves), accepts)
