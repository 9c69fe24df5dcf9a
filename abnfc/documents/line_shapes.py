"""What a line looks like: the head of a rule, a piece of one, or English."""

import re
from collections.abc import Set

HEAD = re.compile(r"""\s*([A-Za-z_][\w-]*|<">)\s*(=/(?!/)|/=|=(?![=>])|::?=)""")
NAME = re.compile(r"(?<![\w%.-])\d*([A-Za-z][\w-]*)")
# CR, LF, SP, BIT, CHAR and OCTET are left out: other notations have them too.
_CORE = "ALPHA|CRLF|CTL|DIGIT|DQUOTE|HEXDIG|HTAB|LWSP|VCHAR|WSP"
CORE_NAMES = frozenset(f"{_CORE}|CR|LF|SP|BIT|CHAR|OCTET".lower().split("|"))
# These two patterns are for the result of `code`.
ONLY_ABNF = re.compile(
    rf"""
      (?<!\w) %(?: x[0-9A-Fa-f] | d\d | b[01] | [si]"" )
    | (?<![A-Za-z_-]) (?:{_CORE}) (?![\w-])
    | (?<![^\s(\[/=]) (?: 1\*\d*[A-Za-z("<\[] | [01]?\#[a-z(] | \*\( )
    """,
    re.VERBOSE,
)
LIKE_ABNF = re.compile(r'""\s*[/|]|[/|]\s*""|(?<![^\s(\[/=])\d*\*\d*[A-Za-z("\[]')

_OPAQUE = re.compile(r"""("[^"]*")|(['`][^']')|(<(?:<">|[^>])*>?)|;.*""")
_CAPTION = re.compile(r"\s*(?:Figure|Fig\.|Table) [A-Z]?[\d.-]+(?:[:.\s]|$)")
_PUNCTUATED = re.compile(r"[A-Za-z][A-Za-z)\]][.,:](?:\s|$)")
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """a all an and any are as at be but by can each for from has have if in is it
        its may must not of on or see shall should than that the then there these this
        to used when where which will with""",
    )
)


def indent(line: str) -> int:
    if "\t" in line:
        line = line.expandtabs()
    return len(line) - len(line.lstrip())


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(";")


def is_caption(line: str) -> bool:
    return bool(_CAPTION.match(line))


def code(line: str) -> str:
    """The line without its comment, and with its strings and prose values emptied."""

    def emptied(match: re.Match[str]) -> str:
        if match[3]:
            return "<>" if match[3].endswith(">") else "<"
        return '""' if match[1] or match[2] else ""

    return _OPAQUE.sub(emptied, line).strip()


def comment(line: str) -> str:
    """The line's comment with its ';', or "" if it has none."""
    return next((m[0] for m in _OPAQUE.finditer(line) if m[0][0] == ";"), "").rstrip()


def names(code: str) -> list[str]:
    return [name.lower() for name in NAME.findall(code)]


def has_abnf(code: str) -> bool:
    return bool(ONLY_ABNF.search(code) or LIKE_ABNF.search(code))


def is_english(line: str, rules: Set[str]) -> bool:
    """A sentence, a piece of one or a caption. `rules` are not counted as words."""
    if is_caption(line):
        return True
    text = code(line)
    words = [word for word in text.lower().split() if word not in rules]
    common = sum(word in _ENGLISH for word in words)
    punctuated = bool(_PUNCTUATED.search(text))
    if has_abnf(text) or text[:1] == "/":
        return common + punctuated >= 2
    if punctuated:
        return common > 0 or text[0].isupper()
    return common > 0 and len(words) > 2


def is_wordy(code: str, rules: Set[str]) -> bool:
    """Whether it has a word that is plainly English rather than a rule's name."""
    return any(word in _ENGLISH and word not in rules for word in code.lower().split())
