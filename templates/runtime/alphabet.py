"""The alphabet: characters that no rule tells apart are one class, with one number."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

_Text = str | bytes | bytearray | memoryview
_CHUNK = 4096  # a long text is read in pieces of this size, and so is never copied
_LONG_CHUNK = 16 * _CHUNK

_UTF8_CONTINUATIONS = bytes(range(0x80, 0xC0))
_MIXED = 0xFF  # in place of a class, for a first byte of UTF-8 that does not settle it


def _checked(text: _Text) -> _Text:
    """The text, as a sequence of code points or of octets."""
    if isinstance(text, (str, bytes, bytearray)):
        return text
    if isinstance(text, memoryview):
        return text.cast("B") if text.c_contiguous and text.nbytes else text.tobytes()
    raise TypeError(f"the text must be str or bytes, not {type(text).__name__}")


def _as_str(text: _Text) -> str:
    return text if isinstance(text, str) else str(text, "latin-1")


def _classes_in(classes: int) -> list[int]:
    """The numbers of the bits that are set, in a time that depends on how many there are."""
    found = []
    while classes:
        found.append(classes.bit_length() - 1)
        classes ^= 1 << found[-1]
    return found[::-1]


class _Alphabet:
    """Unicode in ranges: where each starts, and the first character of its class.

    A set of classes is an int, with one bit for each.
    """

    def __init__(self, starts: str, samples: str) -> None:
        self.starts = starts
        self.samples = list(dict.fromkeys(samples))  # one character of each class
        self.size = len(self.samples)
        self.everything = (1 << self.size) - 1
        numbers = {sample: number for number, sample in enumerate(self.samples)}
        self.by_range = [numbers[sample] for sample in samples]
        self.by_octet = bytes(self.class_of(chr(octet)) for octet in range(256))
        self.octets = self.set_of(["\x00-\xff"])
        self.by_first_byte = self.by_octet[:0x80] + bytes(
            map(self._class_of_first_byte, range(0x80, 0x100))
        )

    def class_of(self, char: str) -> int:
        return self.by_range[bisect_right(self.starts, char) - 1]

    def _classes_between(self, low: str, high: str) -> list[int]:
        first, stop = bisect_right(self.starts, low), bisect_right(self.starts, high)
        return self.by_range[first - 1 : stop]

    def _class_of_first_byte(self, byte: int) -> int:
        """The class of all characters whose UTF-8 begins with this byte, if they share one."""
        if not 0xC2 <= byte <= 0xF4:
            return _MIXED
        more = 1 if byte < 0xE0 else 2 if byte < 0xF0 else 3
        low = (byte & 0x3F >> more) << 6 * more
        high = min(low + 64**more - 1, 0x10FFFF)
        first, *others = set(self._classes_between(chr(low), chr(high)))
        return _MIXED if others else min(first, _MIXED)

    def set_of(self, specs: Sequence[str]) -> int:
        """The classes of characters that are given as "a" or as "a-z"."""
        classes = 0
        for spec in specs:
            if len(spec) == 1:
                classes |= 1 << self.class_of(spec)
            else:
                for cls in self._classes_between(spec[0], spec[-1]):
                    classes |= 1 << cls
        return classes

    def classify(self, text: _Text) -> Sequence[int]:
        """The class of each character, worked out in bulk."""
        if not isinstance(text, str):
            return bytes(text).translate(self.by_octet)
        if text.isascii():
            return text.encode().translate(self.by_octet)
        utf8 = text.encode("utf-8", "surrogatepass")
        rough = utf8.translate(self.by_first_byte, _UTF8_CONTINUATIONS)
        at = rough.find(_MIXED)
        if at < 0:
            return rough
        classes = list(rough)
        while at >= 0:
            classes[at] = self.class_of(text[at])
            at = rough.find(_MIXED, at + 1)
        return classes
