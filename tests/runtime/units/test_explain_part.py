"""mismatch. tests/runtime/test_matcher.py has the rest of the part."""

from templates.runtime.cursor import _Expected
from templates.runtime.mismatch import _Excerpt, _set_in_words


def test_classes_in_words(grammar):
    assert _set_in_words(grammar.alphabet, _Expected(0b1110), 0x100) == [
        '"("',
        '")"',
        '"a"',
    ]
    assert _set_in_words(grammar.alphabet, _Expected(0b1111), 0x100) == ["%x00 to %xFF"]


def test_an_excerpt_counts_all_and_keeps_little():
    excerpt = _Excerpt()
    excerpt.add("one\ntwo\n" + "x" * 9000, taken=9008)
    excerpt.add(b"y" + b"z" * 9000, taken=1)
    assert (excerpt.line, excerpt.column) == (3, 9002)
    assert (excerpt.before, excerpt.after) == ("x" * 49 + "y", "z" * 25)
