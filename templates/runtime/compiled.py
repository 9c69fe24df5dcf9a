"""The compiled grammar. In an emitted module, the real one stands in this file's place."""

from __future__ import annotations

from .alphabet import _Alphabet
from .automaton import _Automaton
from .rules import _Grammar

_GRAMMAR = _Grammar(_Alphabet("\0", "\0"), [])
_AUTOMATON = _Automaton(_GRAMMAR)
