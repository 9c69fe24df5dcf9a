"""Write a finite automaton back as an expression in the normal form.

States are removed one by one, the cheapest first, and the edges through each are replaced
by edges that carry expressions. Removing the states of a keyword would nest one level for
each letter, as in `"a" (x / "b" (y / "c" z))`, so a string is instead carried into the
branches that follow it: `"a" x / "ab" y / "abc" z`.
"""

from collections.abc import Hashable, Iterable
from heapq import heapify, heappop, heappush
from itertools import chain, groupby
from string import ascii_lowercase

from abnfc.grammar.automata import FiniteAutomaton
from abnfc.grammar.automaton_states import TooLarge
from abnfc.grammar.characters import is_surrogate
from abnfc.grammar.model import (
    Alternation,
    Chars,
    Concatenation,
    Expr,
    Ranges,
    Repetition,
    Text,
    merged,
    parts,
    spellings,
)

MAX_SIZE = 100_000  # characters and sets in the result
MAX_DEPTH = 48  # alternations, concatenations and repetitions inside one another
# A string is carried into at most this many branches, since a parser follows them all.
_MAX_CARRIED = 16

_Branch = tuple[Expr, ...]  # items in a row
_Edge = list[_Branch]  # alternatives
_ENTRY, _EXIT = -1, -2
_BOTH_CASES = {spellings(Text(char, True))[0]: char for char in ascii_lowercase}


def expression(automaton: FiniteAutomaton) -> Expr:
    """An expression with no calls that matches the same texts. Raises `TooLarge`.

    An empty automaton gives an alternation with no branches.
    """
    if automaton.is_empty:
        return Alternation(())
    graph = _EdgeGraph(automaton)
    weights = {state: graph.weight(state) for state in range(len(automaton.states))}
    queue = [(weight, -state) for state, weight in weights.items()]
    heapify(queue)
    while queue:
        weight, state = heappop(queue)
        if weights.get(-state) != weight:
            continue
        del weights[-state]
        for neighbour in graph.remove(-state) & weights.keys():
            weights[neighbour] = graph.weight(neighbour)
            heappush(queue, (weights[neighbour], -neighbour))
    terms = graph.terms
    return _with_strings(terms.row(terms.grouped(graph.edges[_ENTRY][_EXIT])))


class _EdgeGraph:
    """An automaton whose edges carry expressions."""

    def __init__(self, automaton: FiniteAutomaton) -> None:
        self.terms = _Terms()
        states = [_ENTRY, _EXIT, *range(len(automaton.states))]
        self.edges: dict[int, dict[int, _Edge]] = {state: {} for state in states}
        # The size of each edge by target and then by source, and their sum by target.
        self.sizes: dict[int, dict[int, int]] = {state: {} for state in states}
        self.size_into = dict.fromkeys(states, 0)
        self.add(_ENTRY, 0, [()])
        for state in automaton.accepting:
            self.add(state, _EXIT, [()])
        for state, moves in enumerate(automaton.states):
            for ranges, target in moves:
                self.add(state, target, [(self.terms.chars(ranges),)])

    def add(self, source: int, target: int, edge: _Edge) -> None:
        if target in self.edges[source]:
            edge = self.terms.either(self.take(source, target) + edge)
        size = self.terms.size_of(chain.from_iterable(edge))
        self.edges[source][target], self.sizes[target][source] = edge, size
        self.size_into[target] += size
        self.terms.size_in_use(size)

    def take(self, source: int, target: int) -> _Edge:
        size = self.sizes[target].pop(source)
        self.size_into[target] -= size
        self.terms.size_in_use(-size)
        return self.edges[source].pop(target)

    def weight(self, state: int) -> int:
        """How much larger the edges become if the state goes (Delgado and Morais)."""
        loop = self.sizes[state].get(state, 0)
        sources = len(self.sizes[state]) - bool(loop)
        targets = len(self.edges[state]) - bool(loop)
        size_out = sum(self.sizes[target][state] for target in self.edges[state])
        return (
            (self.size_into[state] - loop) * (targets - 1)
            + (size_out - loop) * (sources - 1)
            + loop * (sources * targets - 1)
        )

    def remove(self, state: int) -> set[int]:
        """Returns the neighbours of the state."""
        terms = self.terms
        loop: _Edge = [()]
        if state in self.edges[state]:
            body = terms.row(terms.grouped(self.take(state, state)))
            loop = [(terms.repeat(body, 0, None),)]
        into = {each: self.take(each, state) for each in list(self.sizes[state])}
        out = {each: self.take(state, each) for each in list(self.edges[state])}
        for source, before in into.items():
            before = terms.then(before, loop)
            for target, after in out.items():
                self.add(source, target, terms.then(before, after))
        return into.keys() | out.keys()


class _Terms:
    """Makes each expression once, so that `is` compares them, and enforces the limits."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Expr] = {}
        self._sizes: dict[int, int] = {}  # by `id`, as are the depths
        self._depths: dict[int, int] = {}
        self._in_use = 0

    def _once(self, expr: Expr, *details: Hashable) -> Expr:
        inner = tuple(map(id, parts(expr)))
        made = self._made.setdefault((type(expr).__name__, inner, details), expr)
        if made is expr:
            self._sizes[id(expr)] = self.size_of(parts(expr)) or 1
            depth = max((self._depths[each] + 1 for each in inner), default=0)
            self._depths[id(expr)] = depth
            if depth > MAX_DEPTH:
                raise TooLarge(f"an expression more than {MAX_DEPTH} levels deep")
        return made

    def size_of(self, items: Iterable[Expr]) -> int:
        return sum(map(self._sizes.__getitem__, map(id, items)))

    def size_in_use(self, change: int) -> None:
        self._in_use += change
        if self._in_use > MAX_SIZE:
            raise TooLarge(f"an expression of more than {MAX_SIZE:,} elements")

    def chars(self, ranges: Ranges) -> Expr:
        return self._once(Chars(ranges), ranges)

    def row(self, items: _Branch) -> Expr:
        return items[0] if len(items) == 1 else self._once(Concatenation(items))

    def repeat(self, body: Expr, low: int, high: int | None) -> Expr:
        if (low, high) == (1, 1):
            return body
        return self._once(Repetition(body, low, high), low, high)

    def grouped(self, edge: _Edge) -> _Branch:
        """Alternatives as one branch."""
        if len(edge) == 1:
            return edge[0]
        branches = tuple(self.row(branch) for branch in edge if branch)
        body = branches[0] if len(branches) == 1 else self._once(Alternation(branches))
        if () not in edge:
            return (body,)
        if isinstance(body, Repetition) and body.low <= 1:
            return (self.repeat(body.body, 0, body.high),)
        return (self.repeat(body, 0, 1),)

    def either(self, edge: _Edge) -> _Edge:
        """The alternatives with `a / b` as one set, and with `x / 2*5x` as `1*5x`."""
        result: _Edge = []
        repeats: dict[int, int] = {}  # where in `result` an expression is repeated
        for branch in edge:
            if count := _as_repetition(branch):
                index = repeats.setdefault(id(count.body), len(result))
                known = _as_repetition(result[index]) if index < len(result) else None
                if known and (both := self._either_count(known, count)):
                    result[index] = (both,)
                    continue
            result.append(branch)
        sets = [b[0] for b in result if len(b) == 1 and isinstance(b[0], Chars)]
        if len(sets) < 2:
            return result
        union = self.chars(merged([r for each in sets for r in each.ranges]))
        others = [b for b in result if len(b) != 1 or not isinstance(b[0], Chars)]
        return [(union,), *others]

    def _either_count(self, one: Repetition, other: Repetition) -> Expr | None:
        first, second = (one, other) if one.low <= other.low else (other, one)
        if first.high is not None and first.high + 1 < second.low:
            return None
        high = first.high and second.high and max(first.high, second.high)
        return self.repeat(first.body, first.low, high)

    def then(self, before: _Edge, after: _Edge) -> _Edge:
        if before == [()] or after == [()]:
            return before if after == [()] else after
        is_string = len(before) == 1 and all(map(_letter, before[0]))
        if is_string and len(after) <= _MAX_CARRIED:
            return self.either([self._joined(before[0], branch) for branch in after])
        return [self._joined(self.grouped(before), self.grouped(after))]

    def _joined(self, left: _Branch, right: _Branch) -> _Branch:
        """Two branches in a row, with `x *x` as `1*x` where they meet."""
        while left and right:
            first = _counted(right[0])
            inner = first.body.items if isinstance(first.body, Concatenation) else ()
            taken = len(inner) if _ends_with(left, inner) else 1
            last = _counted(self.row(left[-taken:]))
            if left[-1] is first.body:
                last = Repetition(first.body, 1, 1)
            if last.body is not first.body or _letter(left[-1]) and _letter(right[0]):
                break
            high = first.high and last.high and first.high + last.high
            left = left[:-taken]
            right = (self.repeat(first.body, first.low + last.low, high), *right[1:])
            if not left and len(right) > 1:
                left, right = right[:1], right[1:]
        return left + right


def _ends_with(items: _Branch, end: _Branch) -> bool:
    return 0 < len(end) <= len(items) and all(
        one is other for one, other in zip(items[-len(end) :], end, strict=True)
    )


def _counted(expr: Expr) -> Repetition:
    return expr if isinstance(expr, Repetition) else Repetition(expr, 1, 1)


def _as_repetition(branch: _Branch) -> Repetition | None:
    if len(branch) == 1:
        return _counted(branch[0])
    if branch and branch[0] is branch[-1] and len(set(map(id, branch))) == 1:
        return Repetition(branch[0], len(branch), len(branch))
    return None


def _letter(expr: Expr) -> str:
    """The character that a string would have for this set: one, or a letter in any case."""
    if not isinstance(expr, Chars) or len(expr.ranges) > 2:
        return ""
    low, high = expr.ranges[0][0], expr.ranges[-1][1]
    if low == high:
        return "" if is_surrogate(expr) else chr(low)
    return _BOTH_CASES.get(expr.ranges, "")


def _with_strings(expr: Expr) -> Expr:
    """The expression with its runs of single characters as strings, and with labels."""
    match expr:
        case Alternation(branches):
            return Alternation(tuple(map(_with_strings, branches)))
        case Repetition(body, low, high):
            return Repetition(_with_strings(body), low, high)
        case Chars(ranges) if not _letter(expr):
            each = [f"%x{a:02X}" + (f"-{b:02X}" if b > a else "") for a, b in ranges]
            return Chars(ranges, f"({' / '.join(each)})" if each[1:] else each[0])
    items: list[Expr] = []
    row = expr.items if isinstance(expr, Concatenation) else (expr,)
    for is_string, group in groupby(row, lambda item: bool(_letter(item))):
        run = list(group)
        items += _strings(run) if is_string else map(_with_strings, run)
    if len(items) > 1:
        return Concatenation(tuple(items))
    return items[0] if items else _string("", False)


def _strings(letters: Iterable[Expr]) -> list[Text]:
    """A new string begins wherever case begins or ceases to matter."""
    found: list[Text] = []
    value, fold = "", None
    for letter in letters:
        char = _letter(letter)
        if char.isascii() and char.isalpha():
            is_folded = isinstance(letter, Chars) and len(letter.ranges) == 2
            if fold not in (None, is_folded):
                found.append(_string(value, bool(fold)))
                value = ""
            fold = is_folded
        value += char
    return [*found, _string(value, bool(fold))]


def _string(value: str, fold: bool) -> Text:
    pieces = []
    for is_quoted, run in groupby(
        value, lambda char: " " <= char <= "~" and char != '"'
    ):
        text = "".join(run)
        if not is_quoted:
            pieces.append("%x" + ".".join(f"{ord(char):02X}" for char in text))
        else:
            pieces.append(
                f'"{text}"' if fold or text == text.swapcase() else f'%s"{text}"'
            )
    return Text(value, fold, " ".join(pieces) or '""')
