"""The files of the runtime, imported as a package, on a grammar that is written out.

nest = "(" *nest ")" / word
word = 1*3"a"
sum  = sum "a" / word
open = "(" <more>
"""

import pytest

from templates.runtime.alphabet import _Alphabet
from templates.runtime.automaton import _Automaton
from templates.runtime.rules import _END, _Grammar, _Rule


def nest(step, place):
    if place == 0:
        step.char("(", then=1)
        step.call(word, then=_END)
    else:
        step.call(nest, then=1)
        step.char(")", then=_END)


def word(step, place):
    if place == 0:
        step.repeat(1, 3, body=1, then=_END)
    else:
        step.char("a", then=0)


def total(step, place):
    if place == 0:
        step.call(total, then=1)
        step.call(word, then=_END)
    else:
        step.char("a", then=_END)


def left_open(step, place):
    if place == 0:
        step.char("(", then=1)
    else:
        step.unknown("<more>", then=_END)


@pytest.fixture
def grammar():
    """Its classes are 0 for the rest, 1 for "(", 2 for ")" and 3 for "a"."""
    rules = [
        _Rule("nest", nest),
        _Rule("other.word", word),
        _Rule("sum", total),
        _Rule("open", left_open, reaches_unknown=True),
    ]
    return _Grammar(_Alphabet("\0()*ab", "\0()\0a\0"), rules)


@pytest.fixture
def automaton(grammar):
    return _Automaton(grammar)
