"""Sets of characters that prose describes: `<any CHAR except CTLs or separators>`.

Every word has to be understood. A word with several meanings, such as "printable",
gives the characters that it surely has and those that it may have.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from abnfc.grammar.core_rules import CORE
from abnfc.grammar.model import MAX_CODE_POINT, Chars, Ranges, Text, merged, spellings
from abnfc.syntax import tree

# What a name means where the prose stands; None for a core rule or an undefined name.
Scope = Callable[[str], "Defined | None"]

CITES_ABNF = (
    r"(?i:(?:from|in|of|per|see) \[?(?:RFC ?(?:5234|4234|2234)|ABNF)\]?"
    r"(?:,? (?:section|appendix) [\w.]+)?\.?)"
)
_MAX_LOOKUPS = 500
_MAX_DEPTH = 20
_DOUBT = "<which may not be meant>"


class Defined(NamedTuple):
    branches: Sequence[tree.Node]
    scope: Scope  # where the names in the branches are looked up


class _Unclear(Exception):
    """The prose is not a set of characters, or not one that is understood."""


def _without(ranges: Ranges, others: Ranges) -> Ranges:
    kept = []
    for low, high in ranges:
        for start, end in others:
            if start <= high and end >= low:
                kept += [(low, start - 1)] * (start > low)
                low = end + 1
        kept += [(low, high)] * (low <= high)
    return tuple(kept)


class _Set(NamedTuple):
    surely: Ranges = ()
    perhaps: Ranges = ()  # those too
    folding: frozenset[str] = frozenset()  # rules for white space that may be folded

    def plus(self, other: "_Set") -> "_Set":
        return _Set(
            merged(self.surely + other.surely),
            merged(self.perhaps + other.perhaps),
            self.folding | other.folding,
        )

    def minus(self, other: "_Set") -> "_Set":
        if other.folding or self.folding and other.meets(_BLANKS):
            raise _Unclear
        return _Set(
            _without(self.surely, other.perhaps),
            _without(self.perhaps, other.surely),
            frozenset() if other.meets(_LINE_ENDS) else self.folding,
        )

    def meets(self, other: "_Set") -> bool:
        return _without(self.perhaps, other.perhaps) != self.perhaps


def _exactly(*ranges: tuple[int, int]) -> _Set:
    return _Set(merged(ranges), merged(ranges))


def _one(code: int) -> _Set:
    return _exactly((code, code))


_BLANKS = _exactly((0x09, 0x09), (0x20, 0x20))
_LINE_ENDS = _exactly((0x0A, 0x0A), (0x0D, 0x0D))
_BEYOND_ASCII = (0x80, MAX_CODE_POINT)
_UPPER, _LOWER = (0x41, 0x5A), (0x61, 0x7A)
_FOLDING_RULES = ("lws", "linear-white-space")


def _letters(*ranges: tuple[int, int]) -> _Set:
    return _Set(ranges, (*ranges, _BEYOND_ASCII))


# Longer phrases go first. A single word is tried as the name of a rule before these.
_NOUNS = {
    r"8-bit (?:sequence of data|byte|octet)|byte": _exactly((0x00, 0xFF)),
    r"(?:one of the 128 |7-bit )?(?:US-)?ASCII characters?": _exactly((0x00, 0x7F)),
    r"Unicode (?:character|code ?point|scalar value)": _exactly((0, MAX_CODE_POINT)),
    # Beyond ASCII, that is one character to some grammars and several octets to others.
    r"UTF-?8(?:[ -]encoded)? character": _Set(((0x00, 0x7F),), ((0, MAX_CODE_POINT),)),
    r"upper-? ?case letter": _letters(_UPPER),
    r"lower-? ?case letter": _letters(_LOWER),
    r"(?:upper or lowercase )?alphabetic character|letter": _letters(_UPPER, _LOWER),
    r"control characters?": _exactly((0x00, 0x1F), (0x7F, 0x7F)),
    r"printable (?:US-)?ASCII character": _Set(((0x21, 0x7E),), ((0x20, 0x7E),)),
    r"printable character": _Set(((0x21, 0x7E),), ((0x20, 0x7E), _BEYOND_ASCII)),
    r"NULL?(?: character)?": _one(0x00),
    r"(?:horizontal[ -])?tab(?: character)?|HT": _one(0x09),
    r"line ?feed": _one(0x0A),
    r"carriage return": _one(0x0D),
    r"space(?: character)?|blank": _one(0x20),
    r"double[ -]quot(?:e|ation)(?: mark)?(?: character)?": _one(0x22),
    r"comma(?: character)?": _one(0x2C),
    r"dot|period|full stop": _one(0x2E),
    r"colon(?: character)?": _one(0x3A),
    r"semi-?colon(?: character)?": _one(0x3B),
    r"backslash": _one(0x5C),
    r"DEL": _one(0x7F),
    r"character": _Set(((0x20, 0x7E),), ((0x00, MAX_CODE_POINT),)),
}
_NOUN = "|".join(f"(?P<noun{index}>{noun})" for index, noun in enumerate(_NOUNS))
_BASE = r"%[dx]|0x|[Uu]\+"
_WORD = rf"""(?ix)
      (?P<filler> with\ (?:decimal\ )?values?\ of\b | octets\b(?=\ \d)
                | (?:any|all|one\ of(?!\ the\ 128)|the|TELNET|decimal|code|inclusive)\b(?!-) | [()] )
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
_BETWEEN = r'between (".")(?: \(\d+\))? and (".")(?: \(\d+\))?(?= inclusive)'
_AS_IN_ABNF = rf",? (?:as )?(?:defined )?{CITES_ABNF}$"
# `<any ASCII character except NUL, 0x01 - 0x7f>` ends with the values of the whole.
_VALUES_OF_WHOLE = r"(?:, 0x[\da-fA-F]+(?: ?- ?0x[\da-fA-F]+)?)+$"
_INCLUDING = r"(?i),? (?:but|and|&) including "
_BARE_LINE_ENDS = (
    r"(?i), including bare CR (?:&|and|and/or) bare LF, but not including CRLF$"
)


def described(text: str, scope: Scope) -> str | None:
    """The set as ABNF, if `text` describes one."""
    try:
        found = _CharacterProseReader().prose(text, scope, 0)
    except _Unclear:
        return None
    if not found.surely or not all(map(scope, found.folding)):
        return None
    branches = [_abnf(found.surely), *sorted(found.folding)]
    if doubtful := _without(found.perhaps, found.surely):
        branches.append(f"({_abnf(doubtful)}) {_DOUBT}")
    return " / ".join(branches)


def _abnf(ranges: Ranges) -> str:
    return " / ".join(
        f"%x{low:02X}" + f"-{high:02X}" * (high > low) for low, high in ranges
    )


class _ProseWord(NamedTuple):
    characters: _Set
    is_literal: bool  # a value, which may say what the noun before it means


class _CharacterProseReader:
    def __init__(self) -> None:
        self.lookups = 0

    def prose(self, text: str, scope: Scope, depth: int) -> _Set:
        text = re.sub(_AS_IN_ABNF, "", text.removesuffix("."))
        if values := re.search(_VALUES_OF_WHOLE, text):
            whole = _union(self.items(values[0], scope, depth, is_plural=True))
            with suppress(_Unclear):
                if self.prose(text[: values.start()], scope, depth) == whole:
                    return whole
        if bare := re.search(_BARE_LINE_ENDS, text):
            # Whether a CR is bare depends on what follows it.
            whole = self.prose(text[: bare.start()], scope, depth)
            return whole.minus(_Set((), ((0x0D, 0x0D),)))
        text = re.sub(_BETWEEN, r"\1..\2", text)
        text, *included = re.split(_INCLUDING, text, maxsplit=1)
        base, *excluded = re.split(_EXCEPT, text, maxsplit=1)
        items = self.items(base, scope, depth, is_plural=False)
        is_choice = excluded or re.search(r"(?i)\b(?:any|or)\b|\w-\w(?:,| /)", base)
        if not is_choice and len(set(items)) > 1:
            raise _Unclear  # `CR and LF` may be one after the other
        found = _union(items)
        for part in excluded:
            others = _union(self.items(part, scope, depth, is_plural=True))
            if _union(items[:-1]).meets(others):
                raise _Unclear  # the exception may be to the last item alone
            found = found.minus(others)
        for part in included:
            found = found.plus(_union(self.items(part, scope, depth, is_plural=True)))
        return found

    def items(self, text: str, scope: Scope, depth: int, is_plural: bool) -> list[_Set]:
        """The members of a list such as `CTLs, SPACE or ":"`."""
        groups: list[list[_ProseWord]] = [[]]
        is_ascii = False
        for match in re.finditer(_WORD, text):
            if match.lastgroup == "joint":
                groups.append([])
            elif match.lastgroup == "ascii":
                is_ascii = True
            elif match.lastgroup != "filler":
                groups[-1].append(self.word(match, scope, depth, is_plural))
        items = [_apposition(words) for words in groups if words]
        if not items or re.match(r"\d+\b(?!-bit)", text):
            raise _Unclear
        if is_ascii and not is_plural:
            items[0] = items[0].minus(_exactly(_BEYOND_ASCII))
        return items

    def word(
        self, match: re.Match[str], scope: Scope, depth: int, is_plural: bool
    ) -> _ProseWord:
        kind = str(match.lastgroup)
        text = match[kind]
        if kind.startswith("noun"):
            if " " not in text and scope(text):
                return _ProseWord(self.name(text, scope, depth), False)
            if text.endswith("s") and not is_plural and not text.startswith("one of"):
                raise _Unclear  # it may mean any number of them
            return _ProseWord(
                list(_NOUNS.values())[int(kind.removeprefix("noun"))], False
            )
        if kind == "name":
            if is_plural and not scope(text):
                text = text.removesuffix("s")
            return _ProseWord(self.name(text, scope, depth), False)
        return _ProseWord(_literal(kind, text), True)

    def name(self, name: str, scope: Scope, depth: int) -> _Set:
        self.lookups += 1
        if self.lookups > _MAX_LOOKUPS or depth > _MAX_DEPTH:
            raise _Unclear
        defined = scope(name)
        if not defined or _points_at_core(defined):
            return _core(name)
        if name.lower() in _FOLDING_RULES:
            return _BLANKS._replace(folding=frozenset([name]))

        def others(other: str) -> Defined | None:
            return None if other.lower() == name.lower() else defined.scope(other)

        leaves = [leaf for each in defined.branches for leaf in _alternatives(each)]
        if not leaves:
            raise _Unclear  # it has a syntax error
        return _union([self.leaf(each, others, depth + 1) for each in leaves])

    def leaf(self, node: tree.Node, scope: Scope, depth: int) -> _Set:
        match node:
            case tree.Name(name=name):
                return self.name(name, scope, depth)
            case tree.Prose(text=text):
                return self.prose(text, scope, depth)
            case tree.String(value=value) if len(value) == 1:
                return _exactly(*spellings(Text(value, not node.sensitive))[0])
            case tree.Number(values=values) if node.is_range or len(values) == 1:
                return _range(values[0], values[-1])
        raise _Unclear


def _points_at_core(defined: Defined) -> bool:
    """`CHAR = <defined in [ABNF]>`"""
    match defined.branches:
        case [tree.Prose(text=text)]:
            return bool(re.fullmatch(rf"(?:[\w-]+,? ){{0,4}}{CITES_ABNF}", text))
    return False


def _alternatives(node: tree.Node) -> Iterator[tree.Node]:
    match node:
        case tree.Group(body=body, optional=False):
            yield from _alternatives(body)
        case tree.Choice(branches=branches):
            for branch in branches:
                yield from _alternatives(branch)
        case _:
            yield node


def _union(sets: Sequence[_Set]) -> _Set:
    return _Set(
        merged([each for one in sets for each in one.surely]),
        merged([each for one in sets for each in one.perhaps]),
        frozenset().union(*(one.folding for one in sets)),
    )


def _apposition(words: list[_ProseWord]) -> _Set:
    """`control character (0 - 31)`: the values say which of them are meant."""
    noun, *glosses = words
    for gloss in glosses:
        is_within = not _without(gloss.characters.perhaps, noun.characters.perhaps)
        if not (gloss.is_literal and is_within or gloss.characters == noun.characters):
            raise _Unclear
    return _union([word.characters for word in glosses or words])


def _core(name: str) -> _Set:
    rule = CORE.get(name.lower())
    match rule and rule.body:
        case Chars(ranges):
            return _exactly(*ranges)
        case Text(value) if len(value) == 1:
            return _one(ord(value))
    raise _Unclear


def _literal(kind: str, text: str) -> _Set:
    if kind == "quoted":
        return _exactly(*spellings(Text(text[1], fold=True))[0])
    if kind == "span":
        ends = (text[1], text[-2]) if text[0] == '"' else (text[0], text[-1])
        return _range(*map(ord, ends))
    if kind not in ("value", "codes"):
        raise _Unclear
    base = 16 if text[1:2].lower() in ("x", "+") else 10
    digits = re.findall(r"[\da-f]+", re.sub(f"{_BASE}|through|to", " ", text.lower()))
    try:
        return _range(int(digits[0], base), int(digits[-1], base))
    except ValueError:
        raise _Unclear from None


def _range(low: int, high: int) -> _Set:
    if not low <= high <= MAX_CODE_POINT:
        raise _Unclear
    return _exactly((low, high))
