"""IMAP: a literal has the length that it declares, and numbers fit their bits.

RFC 9051, sections 4.3 and 9. A character counts as one octet. To the rules of RFC 9051 a
literal can end anywhere, so their tree may be wrong about a text that has one. The `imap`
profile knows the lengths, and has the last word on such a text.
"""

import re
from functools import lru_cache
from random import Random

from abnfc.protocols import Node
from abnfc.testgen.semantics.bundled_modules import bundled_module

_BITS = {"number": 32, "nz-number": 32, "number64": 63, "nz-number64": 63}
_MESSAGES = "command", "response", "response-data"
_LITERAL_START = re.compile(r"\{[0-9]+\+?\}\r\n")
# Some of these hold what a parser might take for the end of a literal, or the start of another.
_CONTENTS = ["", "a", "INBOX", "two words", '"', "a\r\nb", "(a)", "{1}", "a" * 100]


def _fits(number: Node[str]) -> bool:
    # Python refuses to read thousands of digits, and 21 are enough to tell.
    return int(number.text.lstrip("0")[:21] or "0") < 1 << _BITS[number.rule]


def _literal(random: Random) -> str:
    content = random.choice(_CONTENTS)
    return f"{{{len(content)}}}\r\n{content}"


def _literal8(random: Random) -> str:
    content = random.choice([*_CONTENTS, "\0"])
    return f"~{{{len(content)}}}\r\n{content}"


@lru_cache(maxsize=1)  # each node of a tree may ask about the same root
def _is_valid_in_the_profile(rule: str, text: str) -> bool:
    imap = bundled_module("imap")
    try:
        tree = imap.parse(rule, text, keep=_BITS)
    except (KeyError, imap.ParseError):  # the rule may be one that a user has added
        return False
    return all(_fits(number) for name in _BITS for number in tree.find_all(name))


def _number_fits(node: Node[str], root: Node[str]) -> bool:
    """Digits that the tree takes for a number may really be part of a literal."""
    if _fits(node):
        return True
    has_literal = _LITERAL_START.search(root.text)
    return bool(has_literal) and _is_valid_in_the_profile(root.rule, root.text)


def _has_its_length(node: Node[str], root: Node[str]) -> bool:
    is_right = bundled_module("imap").accepts(node.rule, node.text)
    return is_right or _is_valid_in_the_profile(root.rule, root.text)


def _has_sound_literals(node: Node[str], root: Node[str]) -> bool:
    """Reads only the text of the root, so that a rejection holds for every tree."""
    rule, text = root.rule, root.text
    return (
        not _LITERAL_START.search(text)
        or _is_valid_in_the_profile(rule, text)
        # A text that uses an extension of the user's own is left to the checks above.
        or rule not in _MESSAGES
        or not bundled_module("rfc9051").accepts(rule, text)
    )


VALUES = {"literal": _literal, "literal8": _literal8}

CHECKS = {
    "literal": _has_its_length,
    "literal8": _has_its_length,
    **dict.fromkeys(_BITS, _number_fits),
    **dict.fromkeys(_MESSAGES, _has_sound_literals),
}
