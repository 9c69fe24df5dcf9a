"""Prose that points at a rule of another grammar."""

import re
from typing import NamedTuple

from abnfc.check.core import CORE

_POINTER = r"(?:as\s+)?(?:see|per|from|imported|defined|specified|described|given)\b"
_NAMED = re.compile(
    rf"(?:the\s+)?([a-z][\w-]*)(?:\s+(?:rule|production))?"
    rf"(?:\s*[,;:(]\s*|\s+)(?:{_POINTER}|(?:in\s+)?(?=\[|RFC\W?\d))",
    re.IGNORECASE,
)
_UNNAMED = re.compile(rf"{_POINTER}|(?:as\s+)?(?:in\s+)?(?:\[|RFC\W?\d)", re.IGNORECASE)
# Prose that qualifies what it cites means something else than the cited rule.
_QUALIFIED = re.compile(
    r"\b(?:except|excluding|but|without|not|only|unless|minus|plus|restricted|limited|encoded)\b",
    re.IGNORECASE,
)
_CORE_LABELS = frozenset({"5234", "4234", "2234", "abnf", "std68"})


class Reference(NamedTuple):
    name: str
    cites: frozenset[str]  # RFC numbers and bracketed labels, in lower case

    @property
    def is_core(self) -> bool:
        return self.name.lower() in CORE and bool(self.cites & _CORE_LABELS)


def reference(prose: str, whole_of: str | None) -> Reference | None:
    """Read `<host, see [URI]>`, or `<Defined in RFC 5322>` as the whole of a rule."""
    numbers = re.findall(r"RFC\W?0*(\d+)", prose, re.IGNORECASE)
    labels = re.findall(r"\[(?!rfc\W?\d)([\w./-]+)\]", prose.lower())
    cites = frozenset(numbers + labels)
    if _QUALIFIED.search(prose):
        return None
    if _UNNAMED.match(prose):
        return Reference(whole_of, cites) if whole_of and cites else None
    if named := _NAMED.match(prose):
        return Reference(named[1], cites)
    if whole_of and prose.lower() == whole_of.lower():
        return Reference(whole_of, cites)
    return None
