"""IMAP: a literal has the length that it declares, and numbers fit their bits.

RFC 9051, sections 4.3 and 9. A character counts as one octet.
"""

import re
from collections.abc import Callable
from random import Random
from typing import Any

from abnfc.protocols import Node

_DECLARATION = re.compile(r"\{([0-9]+)\+?\}\r\n")
# With what a parser might take for the end of a literal, or the start of another.
_CONTENTS = ["", "a", "INBOX", "two words", '"', "a\r\nb", "(a)", "{1}", "a" * 100]


def _number(digits: str) -> int:
    """Exact up to 64 bits. Python refuses to read thousands of digits."""
    return int(digits.lstrip("0")[:21] or "0")


def _fits(bits: int) -> Callable[[Any], bool]:
    return lambda node: _number(node.text) < 1 << bits


def _literal(random: Random) -> str:
    content = random.choice(_CONTENTS)
    return f"{{{len(content)}}}\r\n{content}"


def _literal8(random: Random) -> str:
    content = random.choice([*_CONTENTS, "\0"])
    return f"~{{{len(content)}}}\r\n{content}"


def _has_its_length(node: Node[str]) -> bool:
    declared = _DECLARATION.search(node.text)
    assert declared
    return len(node.text) - declared.end() == _number(declared[1])


def _literals_end_in_time(node: Node[str]) -> bool:
    """Whatever its tree, a command goes on to a CRLF after its last literal."""
    text, offset = node.text, 0
    while declared := _DECLARATION.search(text, offset):
        offset = declared.end() + _number(declared[1])
        if offset > len(text) - 2:
            return False
    return True


VALUES = {"literal": _literal, "literal8": _literal8}

CHECKS = {
    "literal": _has_its_length,
    "literal8": _has_its_length,
    "command": _literals_end_in_time,
    "number": _fits(32),
    "nz-number": _fits(32),
    "number64": _fits(63),
    "nz-number64": _fits(63),
}
