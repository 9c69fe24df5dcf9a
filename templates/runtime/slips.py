"""Near misses: a string is drawn with notes on how it could go slightly wrong."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from .compiled import _GRAMMAR
from .drawing import _Draw
from .rules import _Rule

_T = TypeVar("_T")
# Unicode's digit tests or case folding take these for ASCII, or a reader would.
_LOOK_ALIKES = dict(
    zip("1skiaeo-", "\xb9\u017f\u212a\u0131\u0430\u0435\u03bf\u2212", strict=True)
)


class _Slip(_Draw):
    def __init__(self, owner: Any, rule: _Rule) -> None:
        super().__init__(owner, rule)
        # By kind of slip: replace out[start:stop] with one of these.
        self.edits: dict[str, list[tuple[int, int, Sequence[str]]]] = {}
        self.elements: list[tuple[int, int]] = []

    def pick(self, choices: Sequence[_T]) -> _T:
        return choices[int(self.random() * len(choices))]

    def note(self, kind: str, start: int, choices: Sequence[str]) -> None:
        self.edits.setdefault(kind, []).append((start, len(self.out), choices))

    def calls(self, rule: _Rule) -> Iterator[Any]:
        start = len(self.out)
        yield from rule.produce and rule.produce(self) or ()
        self.elements.append((start, len(self.out)))

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[int]:
        starts = []
        for count in super().repeat(number, low, high):
            starts.append(len(self.out))
            yield count
        if low:
            self.note("too few", starts[low - 1], [""])
        if starts and high and high - len(starts) < 2000:
            last = "".join(self.out[starts[-1] :])
            self.note("too many", starts[-1], [last * (high - len(starts) + 2)])

    def text(self, text: str, any_case: bool = False) -> None:
        super().text(text, any_case)
        self.owner._literals[text] = None
        if not any_case and text != text.swapcase():
            self.note("case", len(self.out) - 1, [text.swapcase(), text.title()])

    def char(self, *specs: str) -> None:
        super().char(*specs)
        ends = [code for s in specs for code in (ord(s[0]) - 1, ord(s[-1]) + 1)]
        self.note(
            "range", len(self.out) - 1, [chr(c) for c in ends if 0 <= c < 0x110000]
        )

    def variants(self) -> Iterator[str]:
        """Endless strings that are one slip away from a valid one."""
        text, out = self.run(self.calls), self.out
        self.elements += [(index, index + 1) for index in range(len(out))]
        literals = [*self.owner._literals, *_GRAMMAR.alphabet.samples]
        while True:
            start, stop = self.pick(self.elements or [(0, 0)])
            after = self.pick([b for a, b in self.elements if a == stop] or [stop])
            element, following = "".join(out[start:stop]), "".join(out[stop:after])
            cut = int(self.random() * len(text))
            char = text[cut : cut + 1]
            twins = [_LOOK_ALIKES.get(char.lower(), char)]
            twins += [chr(ord(char) + 0xFEE0)] if "!" <= char <= "~" else []
            twins += [chr(0x660 + int(char))] if "0" <= char <= "9" else []
            kinds: list[list[tuple[int, int, Sequence[str]]]] = [
                [(start, stop, [""])],
                [(start, stop, [element * 2])],
                [(start, after, [following + element])],
                [
                    (start, stop, literals),
                    (start, start, literals),
                    (stop, stop, literals),
                ],
                [(0, len(out), [text[:cut], text[:-1]])],
                [(0, len(out), [text + "\n", text + "\n", text + " ", " " + text])],
                [
                    (
                        0,
                        len(out),
                        [text[:cut] + twin + text[cut + 1 :] for twin in twins],
                    )
                ],
                *self.edits.values(),
            ]
            start, stop, choices = self.pick(self.pick(kinds))
            yield "".join([*out[:start], self.pick(choices or [""]), *out[stop:]])
