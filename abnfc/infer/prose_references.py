"""Prose that points at a rule of another grammar."""

import re
from typing import NamedTuple

from abnfc.grammar.core_rules import CORE
from abnfc.syntax import tree

_NAME = r"['\"]?(?P<name>[a-z][\w-]*)['\"]?"
_KIND = r"(?:\s+(?:rule|production|element|definition|ABNF|syntax))?"
_VERB = (
    r"(?:is\s+)?(?:as\s+)?(?:see|per|from|imported|defined|specified|described|given)\b"
)
_SOURCE = r"(?=Section|Appendix|\[|RFC\W?\d+(?![\w-]))"
# The ways in which a pointer opens. The first that fits counts. Without a group `name`,
# the rule is the one whose whole body the prose is.
_OPENINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # defined as absolute-URI by RFC 2396
        rf"(?:(?:as\s+)?defined\s+(?:as|for|by\s+the)|as\s+the|(?:the\s+)?rule)\s+{_NAME}"
        rf"{_KIND},?\s+(?:as\s+defined\s+)?(?:in|by|from|of)\s+{_SOURCE}",
        # Defined in RFC 5322
        rf"{_VERB}|(?:as\s+)?(?:in\s+)?{_SOURCE}",
        # host, see [URI]
        rf"(?:the\s+)?{_NAME}{_KIND}(?:\s*[,;:(]\s*|\s+)(?:{_VERB}|(?:(?:in|of)\s+)?{_SOURCE})",
        # folding white space as per [RFC5322]
        r"(?P<description>[\w\s-]{1,60}?),?\s"
        r"(?:as\s+(?:per|(?:defined|specified)\s+(?:in|by))|defined\s+in)\s",
    )
]
# What may follow the opening: citations, places in them, titles and small words.
_ONLY_CITES = re.compile(
    r"""(?: \[[^][]*\] | "[^"]*" | (?:RFC|STD|BCP)\W?\d+ | [A-Z0-9][\w.-]* | \W
          | (?i: sections? | sec | appendix | rfc\d+ | in | of | by | from | and | the
               | also | see | defined | specification | document ) \b
        )""",
    re.VERBOSE,
)
# Words that change what is cited, as in `<a token, without dots, as per [RFC7230]>`.
_QUALIFIES = re.compile(
    r"\b(?:except|excluding|but|with|without|not|only|unless|minus|plus|restricted"
    r"|limited|encoded|encoding|that|which)\b",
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
    """Read `<host, see [URI]>`, or `<Defined in RFC 5322>` as the whole of a rule.

    Prose that says anything more, such as `<see RFC 3986, in lower case>`, is only
    partly understood, and so is no reference.
    """
    cites = _cites(prose)
    if whole_of and prose.lower() == whole_of.lower():
        return Reference(whole_of, cites)
    if not (pointer := _pointer(prose)):
        return None
    if name := pointer.groupdict().get("name"):
        return Reference(name, cites)
    return Reference(whole_of, cites) if whole_of and cites else None


def _pointer(prose: str) -> re.Match[str] | None:
    """The opening, if the prose does nothing but point somewhere."""
    opening = next(filter(None, (each.match(prose) for each in _OPENINGS)), None)
    if not opening:
        return None
    rest = prose[opening.end() :]
    description = opening.groupdict().get("description", "")
    if " of " in description or _QUALIFIES.search(f"{description} {rest}"):
        return None
    return None if _ONLY_CITES.sub("", rest) else opening


def placeholder(definition: tree.Definition) -> tree.Prose | None:
    """The prose, if the rule only says where a rule of its name is defined."""
    match definition.branches:
        case [tree.Prose(text=text) as prose] if not definition.incremental:
            pointer = _pointer(text)
            name = pointer.groupdict().get("name", definition.name) if pointer else text
            return prose if name.lower() == definition.name.lower() else None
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
