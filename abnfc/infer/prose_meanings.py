"""Prose values that have one meaning, such as `<CRLF>` or `<any CHAR except ";">`.

Every word has to be understood. Prose with a word that has several meanings, such as
"printable", stays an unknown.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from abnfc.grammar.core_rules import CORE
from abnfc.grammar.model import MAX_CODE_POINT, Chars, Ranges, Text, merged, spellings
from abnfc.syntax import tree
from abnfc.syntax.parser import parse
from abnfc.syntax.source import plain

# What a name means where the prose stands; None for a core rule or an undefined name.
Scope = Callable[[str], "Defined | None"]

_MAX_LENGTH = 1000  # characters of prose
_MAX_LOOKUPS = 200  # of rules, for one prose value
_UPPER, _LOWER = (0x41, 0x5A), (0x61, 0x7A)
_ANY_TEXT = f"*%x0-{MAX_CODE_POINT:X}"

# Longer phrases go first. A single word is tried as the name of a rule before these.
_NOUNS: dict[str, Ranges] = {
    r"8-bit (?:sequence of data|byte|octet)|octet value|byte": ((0x00, 0xFF),),
    r"(?:7-bit )?(?:US-)?ASCII character": ((0x00, 0x7F),),
    r"Unicode (?:character|code ?point|scalar value)": ((0, MAX_CODE_POINT),),
    r"(?:US-)?ASCII upper-? ?case letter": (_UPPER,),
    r"(?:US-)?ASCII lower-? ?case letter": (_LOWER,),
    r"(?:US-)?ASCII (?:alphabetic character|letter)": (_UPPER, _LOWER),
    r"control characters?": ((0x00, 0x1F), (0x7F, 0x7F)),
    r"NULL?(?: character)?": ((0x00, 0x00),),
    r"(?:horizontal[ -])?tab(?: character)?|HT": ((0x09, 0x09),),
    r"line ?feed": ((0x0A, 0x0A),),
    r"carriage return": ((0x0D, 0x0D),),
    r"space(?: character)?": ((0x20, 0x20),),
    r"double[ -]quot(?:e|ation)(?: mark)?(?: character)?": ((0x22, 0x22),),
    r"comma(?: character)?": ((0x2C, 0x2C),),
    r"colon(?: character)?": ((0x3A, 0x3A),),
    r"semi-?colon(?: character)?": ((0x3B, 0x3B),),
    r"backslash": ((0x5C, 0x5C),),
    r"DEL": ((0x7F, 0x7F),),
}
_NOUN = "|".join(f"(?P<noun{index}>{noun})" for index, noun in enumerate(_NOUNS))
_BASE = r"%[dx]|0x|[Uu]\+"
_WORD = rf"""(?ix)
      (?P<filler> with\ (?:decimal\ )?values?\ of\b | octets\b(?=\ \d)
                | (?:any|all|one\ of|the|TELNET|decimal|code|inclusive)\b(?!-) | [()] )
    | (?-x:{_NOUN}) (?![\w-])
    | (?P<ascii>  (?:US[-\ ])?ASCII (?![\w-]) )
    | (?P<joint>  [,&] | (?<=\w-\w\ )/(?=\ \w-\w) | (?:and|n?or) (?![\w-]) )
    | (?P<span>   "."\ ?(?:\.\.|-|through)\ ?"." | \w-\w (?![\w-]) )
    | (?P<quoted> <"> | "[^"]" | '.' )
    | (?P<value>  (?:{_BASE})[\da-f]+ (?:\ ?(?:-|\.\.)\ ?(?:{_BASE})?[\da-f]+)? \b )
    | (?P<codes>  \d+ (?:\ ?(?:--?|through|to)\ ?\d+)? (?![\w-]) )
    | '? (?P<name> [a-z][\w-]* ) (?:'s\b|')?
    | (?P<other>  \S )
    """
_EXCEPT = (
    r"(?i),? (?:except(?:ing| for)?|excluding|other than|but not|not in(?:cluding)?) "
)
_INCLUDING = r"(?i),? (?:but|and|&) including (?=[a-z][\w-]*$)"
_IS_CHOICE = r"(?i)\b(?:any|or)\b|\w-\w(?:,| /)"
_CITES_ABNF = (
    r"(?i),?(?: core)?(?: definition| rule)?,? (?:as )?(?:defined |imported )?"
    r"(?:from|in|of|per|see) \[?(?:RFC ?(?:5234|4234|2234)|ABNF)\]?"
    r"(?:,? (?:section|appendix) [\w.]+)?$"
)


class Defined(NamedTuple):
    branches: Sequence[tree.Node]
    scope: Scope  # where the names in the branches are looked up


class Meaning(NamedTuple):
    node: tree.Node  # ABNF to stand in the prose's place
    evidence: str  # such as "it is the name of a rule"


class _Unclear(Exception):
    """The prose is not a set of characters, or not one that is understood."""


def meaning(prose: tree.Prose, scope: Scope, rule: str) -> Meaning | None:
    """What `prose`, which stands in the rule named `rule`, means, if that is certain."""
    text, scope = prose.text, _without(rule, scope)
    if len(text) > _MAX_LENGTH:
        return None
    if re.fullmatch(r"[A-Za-z][\w-]*", text) and scope(text):
        return Meaning(tree.Name(prose.span, text), "it is the name of a rule")
    if text in ("empty", "nothing"):
        return Meaning(_parsed('""', prose), "it stands for no text")
    if core := CORE.get(_bare(text).lower()):
        # It is written out, since the grammar may give the name another meaning.
        abnf = core.text.partition(" = ")[2]
        return Meaning(_parsed(abnf, prose), "it names a core rule of RFC 5234")
    try:
        abnf = _SetReader().read(text, scope)
    except _Unclear:
        return None
    return Meaning(_parsed(abnf, prose), "it describes a set of characters")


def _without(rule: str, scope: Scope) -> Scope:
    """In `CR = <ASCII CR>`, the second CR is not the rule that is being defined."""
    return lambda name: None if name.lower() == rule.lower() else scope(name)


def _bare(text: str) -> str:
    return re.sub(_CITES_ABNF, "", text.removesuffix(".")).removeprefix("the ")


def _parsed(abnf: str, prose: tree.Prose) -> tree.Node:
    """The ABNF as one element, in the place of `prose`."""
    [definition] = parse(plain("", f"rule = ({abnf})")).definitions
    [group] = definition.branches
    assert isinstance(group, tree.Group)
    is_compound = isinstance(group.body, tree.Choice | tree.Sequence | tree.Repeat)
    return tree.placed(group if is_compound else group.body, prose.span)


class _Term(NamedTuple):
    """Some characters, or the name of a rule."""

    ranges: Ranges = ()
    name: str = ""
    is_literal: bool = (
        False  # a number or a string, which may explain the noun before it
    )

    def __str__(self) -> str:
        return self.name or " / ".join(
            f"%x{low:02X}" + f"-{high:02X}" * (high > low) for low, high in self.ranges
        )


class _SetReader:
    """Translates a description of a set of characters into ABNF."""

    def __init__(self) -> None:
        self.lookups = 0
        # Whether a set has longer texts too, as in `<any OCTET but including LWS>`.
        self.has_longer_texts = False

    def read(self, text: str, scope: Scope) -> str:
        text, *included = re.split(_INCLUDING, _bare(text))
        base, *exceptions = re.split(_EXCEPT, text, maxsplit=1)
        terms = self.terms(base, scope, is_plural=False)
        members = list(dict.fromkeys(map(str, terms)))
        # `CR and LF` may be a sequence, and `A and B except C` may except from B only.
        if members[1:] and (exceptions or not re.search(_IS_CHOICE, base)):
            raise _Unclear
        abnf = " / ".join(members)
        had_longer_texts, self.has_longer_texts = self.has_longer_texts, False
        excluded = [t for e in exceptions for t in self.terms(e, scope, is_plural=True)]
        if self.has_longer_texts or not all(map(scope, included)):
            raise _Unclear
        if "ASCII" in base and terms[0].name:
            excluded.append(_Term(((0x80, MAX_CODE_POINT),)))
        if others := " / ".join(map(str, excluded)):
            if had_longer_texts:
                others = f"{_ANY_TEXT} ({others}) {_ANY_TEXT}"
            abnf = f"<{abnf} except {others}>"
        self.has_longer_texts = had_longer_texts or bool(included)
        return " / ".join([abnf, *included])

    def terms(self, text: str, scope: Scope, is_plural: bool) -> list[_Term]:
        """The members of a list such as `CTLs, SPACE or ":"`."""
        groups: list[list[_Term]] = [[]]
        for word in re.finditer(_WORD, text):
            if word.lastgroup == "joint":
                groups.append([])
            elif word.lastgroup not in ("filler", "ascii"):
                groups[-1].append(self.term(word, scope, is_plural))
        # A bare number, as in `<196>` or `<any 0-255>`, may be meant in digits.
        if not any(groups) or re.fullmatch(r"(?:any )?[\d ,-]+|\d+ .*", text):
            raise _Unclear
        return [_glossed(group) for group in groups if group]

    def term(self, word: re.Match[str], scope: Scope, is_plural: bool) -> _Term:
        kind = str(word.lastgroup)
        text = word[kind]
        if kind.startswith("noun") and (" " in text or not scope(text)):
            if text.endswith("s") and not is_plural:
                raise _Unclear  # it may mean any number of them
            return _Term(list(_NOUNS.values())[int(kind.removeprefix("noun"))])
        if kind.startswith(("noun", "name")):
            is_inflected = is_plural and not scope(text)
            return self.named(text.removesuffix("s") if is_inflected else text, scope)
        return _Term(_literal(kind, text), is_literal=True)

    def named(self, name: str, scope: Scope) -> _Term:
        """The rule must be a set of characters itself."""
        self.lookups += 1
        if self.lookups > _MAX_LOOKUPS:
            raise _Unclear
        if not (defined := scope(name)):
            return _Term(_core(name))
        leaves = [leaf for each in defined.branches for leaf in _alternatives(each)]
        if not leaves:
            raise _Unclear  # it has a syntax error
        inner = _without(name, defined.scope)
        for leaf in leaves:
            match leaf:
                case tree.Name():
                    self.named(leaf.name, inner)
                case tree.Prose() if _bare(f"{name} {leaf.text}") != name:
                    self.read(leaf.text, inner)
                case tree.Prose():  # CHAR = <defined in [ABNF]>
                    return _Term(_core(name))
                case tree.String() if len(leaf.value) == 1:
                    pass
                case tree.Number() if leaf.is_range or len(leaf.values) == 1:
                    pass
                case _:
                    raise _Unclear
        return _Term(name=name)


def _alternatives(node: tree.Node) -> Iterator[tree.Node]:
    match node:
        case tree.Group(body=body, optional=False):
            yield from _alternatives(body)
        case tree.Choice(branches=branches):
            for branch in branches:
                yield from _alternatives(branch)
        case _:
            yield node


def _glossed(terms: list[_Term]) -> _Term:
    """In `control character (0 - 31)`, the values say which of them are meant."""
    noun, *glosses = terms
    for gloss in glosses:
        is_within = merged(noun.ranges + gloss.ranges) == noun.ranges
        if not (gloss.is_literal and is_within or str(gloss) == str(noun)):
            raise _Unclear
    return _Term(merged([r for g in glosses for r in g.ranges])) if glosses else noun


def _core(name: str) -> Ranges:
    rule = CORE.get(name.lower())
    match rule and rule.body:
        case Chars(ranges):
            return ranges
        case Text(value) if len(value) == 1:
            return ((ord(value), ord(value)),)
    raise _Unclear


def _literal(kind: str, text: str) -> Ranges:
    if kind == "quoted":
        return merged(spellings(Text(text[1], fold=True))[0])
    if kind == "span":
        ends = [*map(ord, (text[1], text[-2]) if text[0] == '"' else text[::2])]
    elif kind in ("value", "codes"):
        base = 16 if text[1:2].lower() in ("x", "+") else 10
        digits = re.findall(
            r"[\da-f]+", re.sub(f"{_BASE}|through|to", " ", text.lower())
        )
        if base == 10 and not all(map(str.isdigit, digits)):
            raise _Unclear
        ends = [int(each, base) for each in digits]
    else:
        raise _Unclear
    if not ends[0] <= ends[-1] <= MAX_CODE_POINT:
        raise _Unclear
    return ((ends[0], ends[-1]),)
