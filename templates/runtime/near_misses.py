"""Near misses: a valid string is drawn with notes on its parts, then mutated once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import floor
from typing import NamedTuple

from .choices import _Calls, _ChoicePoint
from .draw import _Draw, _Settings
from .mutations import (
    _cut_short,
    _disguised,
    _doubled,
    _in_another_case,
    _left_out,
    _MutationSite,
    _Mutator,
    _other_after,
    _other_before,
    _other_instead,
    _outside_range,
    _padded,
    _swapped,
    _too_few_rounds,
    _too_many_rounds,
)


class _Opening(NamedTuple):
    """A mutator, and a site at which it can be used."""

    mutator: _Mutator
    site: _MutationSite


class _NotedDraw(_Draw):
    """A draw that notes where mutations fit. Its positions are indexes into `out`.

    It adds the strings that it writes to `literals`, which outlives it.
    """

    def __init__(
        self, settings: _Settings, start: _ChoicePoint, literals: dict[str, None]
    ) -> None:
        super().__init__(settings, start)
        self.expand = self._expand
        self.shortcuts = None  # they would leave no notes
        self.literals = literals
        self.rule_spans: list[range] = []
        self.openings: list[_Opening] = []

    def note(self, mutator: _Mutator, site: _MutationSite) -> None:
        if next(mutator(site), None):
            self.openings.append(_Opening(mutator, site))

    def site_since(self, start: int) -> _MutationSite:
        return _MutationSite("", start, len(self.out))

    def _expand(self, entry: _ChoicePoint) -> _Calls:
        start = len(self.out)
        yield from entry.produce(self) or ()
        self.rule_spans.append(range(start, len(self.out)))

    def repeat(self, number: int, low: int, high: int | None) -> Iterator[None]:
        starts = []
        for _ in range(self.rounds(self.points[number])):
            starts.append(len(self.out))
            yield None
        if starts:
            site = self.site_since(starts[0])._replace(
                rounds=starts, low=low, high=high
            )
            self.note(_too_few_rounds, site)
            self.note(_too_many_rounds, site)

    def text(self, text: str, any_case: bool = False) -> None:
        super().text(text, any_case)
        self.literals[text] = None
        if not any_case and text != text.swapcase():
            self.note(_in_another_case, self.site_since(len(self.out) - 1))

    def char(self, *specs: str) -> None:
        super().char(*specs)
        ranges = [(ord(spec[0]), ord(spec[-1])) for spec in specs]
        site = self.site_since(len(self.out) - 1)._replace(ranges=ranges)
        self.openings.append(_Opening(_outside_range, site))


def _mutated(draw: _NotedDraw, other_literals: Sequence[str]) -> Iterator[str]:
    """Run the draw, then give endless strings that are one mutation away from its string."""
    text, pick = draw.run(), draw.style.pick
    offsets = [0, *accumulate(map(len, draw.out))]
    spans = draw.rule_spans + [range(n, n + 1) for n in range(len(draw.out))]
    literals = [*draw.literals, *other_literals]
    noted: dict[_Mutator, list[_Opening]] = {}
    for mutator, site in draw.openings:
        start, end, *rounds = (offsets[n] for n in (site.start, site.end, *site.rounds))
        site = site._replace(text=text, start=start, end=end, rounds=rounds)
        noted.setdefault(mutator, []).append(_Opening(mutator, site))
    while True:
        span = pick(spans or [range(0)])
        after = pick([s.stop for s in spans if s.start == span.stop] or [span.stop])
        start, end, next_end = offsets[span.start], offsets[span.stop], offsets[after]
        part = _MutationSite(text, start, end, next_end, others=literals)
        offset = floor(draw.style.random() * len(text))
        char = _MutationSite(text, offset, offset + 1)
        kinds = [
            *([_Opening(each, part)] for each in (_left_out, _doubled, _swapped)),
            [
                _Opening(each, part)
                for each in (_other_instead, _other_before, _other_after)
            ],
            [_Opening(_cut_short, char)],
            [_Opening(_padded, _MutationSite(text, 0, len(text)))],
            [_Opening(_disguised, char)],
            *noted.values(),
        ]
        mutator, site = pick(pick(kinds))
        yield pick([*mutator(site)] or [*_left_out(site)]).applied(text)
