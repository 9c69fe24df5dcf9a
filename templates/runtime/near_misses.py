"""Near misses: a valid string is drawn with notes on its parts, then given one slip."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import floor
from typing import NamedTuple

from .choices import _Calls, _ChoicePoint, _Chooser
from .draw import _Draw, _Settings

# Unicode's digit tests or case folding take these for ASCII, or a reader would.
_LOOK_ALIKES = dict(
    zip("1skiaeo-", "\xb9\u017f\u212a\u0131\u0430\u0435\u03bf\u2212", strict=True)
)
_MAX_ADDED_ROUNDS = 2000


class _Slip(NamedTuple):
    """Replace `out[start:stop]` of a draw with one of some strings."""

    start: int
    stop: int
    replacements: Sequence[str]


class _NotedDraw(_Draw):
    """It adds the strings that it writes to `literals`, which outlives it."""

    def __init__(
        self, settings: _Settings, start: _ChoicePoint, literals: dict[str, None]
    ) -> None:
        super().__init__(settings, start)
        self.expand = self._expand
        self.shortcuts = None  # they would leave no notes
        self.literals = literals
        self.rule_spans: list[range] = []  # in `out`
        self.slips: dict[str, list[_Slip]] = (
            {}
        )  # those that the grammar suggests, by kind

    def _note(self, kind: str, start: int, replacements: Sequence[str]) -> None:
        slip = _Slip(start, len(self.out), replacements or [""])
        self.slips.setdefault(kind, []).append(slip)

    def _expand(self, entry: _ChoicePoint, draw: _Chooser) -> _Calls:
        start = len(self.out)
        expand = self.style.expand
        yield from (expand(entry, draw) if expand else entry.produce(draw)) or ()
        self.rule_spans.append(range(start, len(self.out)))

    def repeat(self, number: int, low: int, high: int | None) -> Iterator[None]:
        starts = []
        for _ in range(self.rounds(self.points[number])):
            starts.append(len(self.out))
            yield None
        if low:
            self._note("too few", starts[low - 1], [""])
        if starts and high and high - len(starts) < _MAX_ADDED_ROUNDS:
            last = "".join(self.out[starts[-1] :])
            self._note("too many", starts[-1], [last * (high - len(starts) + 2)])

    def text(self, text: str, any_case: bool = False) -> None:
        super().text(text, any_case)
        self.literals[text] = None
        if not any_case and text != text.swapcase():
            self._note("case", len(self.out) - 1, [text.swapcase(), text.title()])

    def char(self, *specs: str) -> None:
        super().char(*specs)
        beyond = [code for s in specs for code in (ord(s[0]) - 1, ord(s[-1]) + 1)]
        chars = [chr(code) for code in beyond if 0 <= code <= 0x10FFFF]
        self._note("range", len(self.out) - 1, chars)


def _slipped(draw: _NotedDraw, other_literals: Sequence[str]) -> Iterator[str]:
    """Run the draw, then give endless strings that are one slip away from its string."""
    text, out, pick = draw.run(), draw.out, draw.style.pick
    spans = draw.rule_spans + [range(n, n + 1) for n in range(len(out))]
    literals = [*draw.literals, *other_literals]
    while True:
        span = pick(spans or [range(0)])
        end_of_next = pick(
            [s.stop for s in spans if s.start == span.stop] or [span.stop]
        )
        offset = floor(draw.style.random() * len(text))
        kinds = [
            *_slips_of_element(out, span, end_of_next, literals),
            *([_Slip(0, len(out), texts)] for texts in _slips_of_text(text, offset)),
            *draw.slips.values(),
        ]
        slip = pick(pick(kinds))
        yield "".join([*out[: slip.start], pick(slip.replacements), *out[slip.stop :]])


def _slips_of_element(
    out: list[str], span: range, end_of_next: int, literals: list[str]
) -> list[list[_Slip]]:
    start, stop = span.start, span.stop
    element, following = "".join(out[start:stop]), "".join(out[stop:end_of_next])
    missing = [_Slip(start, stop, [""])]
    doubled = [_Slip(start, stop, [element * 2])]
    swapped = [_Slip(start, end_of_next, [following + element])]
    misplaced = [
        _Slip(start, stop, literals),
        _Slip(start, start, literals),
        _Slip(stop, stop, literals),
    ]
    return [missing, doubled, swapped, misplaced]


def _slips_of_text(text: str, offset: int) -> list[list[str]]:
    before, char, after = text[:offset], text[offset : offset + 1], text[offset + 1 :]
    truncated = [before, text[:-1]]
    padded = [text + "\n", text + "\n", text + " ", " " + text]
    disguised = [before + twin + after for twin in _twins(char)]
    return [truncated, padded, disguised]


def _twins(char: str) -> list[str]:
    """Its look-alike, its full-width form, and the Arabic-Indic digit."""
    twins = [_LOOK_ALIKES.get(char.lower(), char)]
    if "!" <= char <= "~":
        twins.append(chr(ord(char) + 0xFEE0))
    if "0" <= char <= "9":
        twins.append(chr(0x660 + int(char)))
    return twins
