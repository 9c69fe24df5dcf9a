"""Prose that points at a rule of another grammar."""

import re
from typing import NamedTuple

from abnfc.grammar.core_rules import CORE
from abnfc.syntax import tree

# How the parser marks `host` in RFC 2616's rule Host, which is not that rule itself.
ELSEWHERE = ", defined elsewhere"

_POINTER = r"(?:as\s+)?(?:see|per|from|imported|defined|specified|described|given)\b"
_NAMED = re.compile(
    rf"(?:the\s+)?([a-z][\w-]*)(?:\s+(?:rule|production))?"
    rf"(?:\s*[,;:(]\s*|\s+)(?:{_POINTER}|(?:in\s+)?(?=\[|RFC\W?\d))",
    re.IGNORECASE,
)
_UNNAMED = re.compile(
    rf"{_POINTER}|(?:as\s+)?(?:in\s+)?(?:\[|RFC\W?\d+(?![\w-]))", re.IGNORECASE
)
# Prose that qualifies what it cites means something else than the cited rule.
_QUALIFIED = re.compile(
    r"\b(?:except|excluding|but|without|not|only|unless|minus|plus|restricted|limited|encoded)\b",
    re.IGNORECASE,
)
# These are read under --follow only, where the cited RFC can bear them out.
_RULE_WITHIN = re.compile(
    r"(?:(?:as\s+)?defined\s+(?:as|for|by\s+the)|as\s+the"
    r"|a\s+string\s+that\s+matches\s+the\s+rule|the\s+rule|rule)"
    r"\s+['\"]?([a-z][\w-]*)['\"]?(?:\s+(?:rule|production|element))?,?"
    r"\s+(?:as\s+defined\s+)?(?:in|by|from|of)\s+(?:Section|Appendix|\[|RFC)",
    re.IGNORECASE,
)
_DEFINITION_FROM = re.compile(
    r"(?:the\s+)?['\"]?([a-z][\w-]*)['\"]?"
    r"(?:\s+(?:definition|ABNF|syntax|element|rule|production))?"
    r"(?:,|(?:\s+is)?\s+(?:from|in|of|(?:as\s+)?(?:defined|specified)\s+in))"
    r"\s+(?:Section|Appendix|\[|RFC)",
    re.IGNORECASE,
)
_ONLY_A_PLACE = re.compile(r"(?:Section|Appendix)\s+[\w.]+\s+of\s+(?:\[|RFC)", re.I)
_DESCRIBED = re.compile(
    r"[\w\s-]{1,60}?,?\s(?:as\s+(?:per|(?:defined|specified)\s+(?:in|by))|defined\s+in)\s",
    re.IGNORECASE,
)
_SPELT_OUT = re.compile(r"(\w+(?: \w+){1,2}?),? (?:as )?(?:defined|specified|per)\b")
_CORE_LABELS = frozenset({"5234", "4234", "2234", "abnf", "std68"})


class Reference(NamedTuple):
    name: str
    cites: frozenset[str]  # RFC numbers and bracketed labels, in lower case

    @property
    def is_core(self) -> bool:
        return self.name.lower() in CORE and bool(self.cites & _CORE_LABELS)


def reference(prose: str, whole_of: str | None) -> Reference | None:
    """Read `<host, see [URI]>`, or `<Defined in RFC 5322>` as the whole of a rule."""
    cites = _cites(prose)
    if _QUALIFIED.search(prose):
        return None
    if _UNNAMED.match(prose):
        return Reference(whole_of, cites) if whole_of and cites else None
    if named := _NAMED.match(prose):
        return Reference(named[1], cites)
    if whole_of and prose.lower() == whole_of.lower():
        return Reference(whole_of, cites)
    return None


def followed_reference(prose: str, whole_of: str | None) -> Reference | None:
    """Also `<defined as absolute-URI by RFC 2396>` and `<quoted string as per [RFC2822]>`."""
    if _QUALIFIED.search(prose):
        return None
    if within := _RULE_WITHIN.match(prose):
        return Reference(within[1], _cites(prose))
    if wanted := reference(prose, whole_of):
        return wanted
    named = None if _UNNAMED.match(prose) else _DEFINITION_FROM.match(prose)
    if named and _cites(prose):
        return Reference(named[1], _cites(prose))
    is_unnamed = _DESCRIBED.match(prose) or _ONLY_A_PLACE.match(prose)
    if whole_of and is_unnamed and _cites(prose):
        return Reference(whole_of, _cites(prose))
    return None


def described_names(prose: str) -> list[str]:
    """`<Feature tag, as defined in RFC 2506>` may spell out the name `Feature-tag`."""
    words = _SPELT_OUT.match(prose)
    return [words[1].replace(" ", "-")] if words else []


def placeholder(definition: tree.Definition) -> tree.Prose | None:
    """The prose, if the rule only says where a rule of its name is defined."""
    match definition.branches:
        case [tree.Prose(text=text) as prose] if not definition.incremental:
            if wanted := reference(text, definition.name):
                return prose if wanted.name.lower() == definition.name.lower() else None
            if _UNNAMED.match(text) and not _QUALIFIED.search(text):
                return prose
    return None


def cite_apart(*placeholders: tree.Definition) -> bool:
    """Whether they point at different RFCs."""
    cited = (_cites(p.text) for p in map(placeholder, placeholders) if p)
    numbers = {frozenset(filter(str.isdigit, each)) for each in cited}
    return len(numbers - {frozenset()}) > 1


def _cites(prose: str) -> frozenset[str]:
    numbers = re.findall(r"RFC\W?0*(\d+)(?!\d|-[a-z])", prose, re.IGNORECASE)
    labels = re.findall(r"\[(?!rfc\W?\d)([\w./-]+)\]", prose.lower())
    return frozenset(numbers + labels)
