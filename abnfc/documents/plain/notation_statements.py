"""What the sentences of a document say about the notation of its rules."""

import re
from collections.abc import Iterable, Sequence

from abnfc.documents import line_shapes
from abnfc.documents.pages import Line
from abnfc.syntax.source import Block, Conventions, Notation

_CITES_ABNF = re.compile(r"(?:RFC ?|\[)(?:5234|4234|2234)\b|Syntax Specifications")
_CITES: dict[Notation, re.Pattern[str]] = {
    "RFC 2616": re.compile(r"RFC[ -]?(?:2616|2068|1945)\b"),
    "RFC 822": re.compile(r"RFC[ -]?#?822\b"),
}
_CITES_MIME = re.compile(r"RFC[ -]?(?:2045|1521)\b")
_TAKES_HTTP_NOTATION = re.compile(
    r"implied (?:\*LWS|linear white)"
    r"|BNF\b[^.]{0,60}\b(?:in|of|as) \[?(?:RFC ?(?:2616|2068)|HTTP/1\.1)"
)
_SPACE = r"(?:LWS|[Ww]hite[- ]?space)"
_FORBIDS_SPACE = re.compile(
    rf"{_SPACE}\)?(?: characters)?(?: and comments)?"
    r" (?i:must not|(?:is |are )?not (?:allowed|permitted))"
    rf"|MUST NOT (?:\w+ ){{0,3}}{_SPACE}"
    rf"|\b[Nn]o (?:linear )?{_SPACE}(?: \(LWS\))? (?:is )?(?:allowed|permitted)"
)


def stated(lines: list[Line], rules: Sequence[Block]) -> list[Block]:
    """Each rule's block, with the conventions that hold for it."""
    text = _flowed(line.text for line in lines)
    older = next((name for name in _CITES if _CITES[name].search(text)), None)
    cites_abnf = bool(_CITES_ABNF.search(text))
    bans = _bans_by_section(lines, rules)
    whole = Conventions(
        basis=None if cites_abnf else older,
        is_abnf_only=cites_abnf and not older and not _CITES_MIME.search(text),
        implies_space=bool(_TAKES_HTTP_NOTATION.search(text)),
    )
    return [
        rule._replace(
            conventions=whole._replace(ban=bans[rule.section], has_own_ban=bool(own))
        )
        for rule, own in zip(rules, map(_ban, _comments(rules)), strict=True)
    ]


def _bans_by_section(
    lines: list[Line], rules: Sequence[Block]
) -> dict[str, frozenset[str]]:
    """For each section with rules, the words of its sentences that forbid white space."""
    in_rules = {number for rule in rules for number, _ in rule.lines}
    texts: dict[str, list[str]] = {rule.section: [] for rule in rules}
    for line in lines:
        if line.section in texts and line.number not in in_rules:
            texts[line.section].append(line.text)
    return {
        section: frozenset(re.findall(r"[\w-]+", _ban(_flowed(text)).lower()))
        for section, text in texts.items()
    }


def _comments(rules: Sequence[Block]) -> list[str]:
    """The comments of each rule. A comment right below a rule belongs to that rule."""
    own: list[list[str]] = [[] for _ in rules]
    last, owner = -1, 0
    for index, rule in enumerate(rules):
        for number, text in rule.lines:
            if number != last + 1 or not line_shapes.is_comment(text):
                owner = index
            if ";" in text:
                own[owner].append(line_shapes.comment(text).lstrip(";"))
            last = number
    return list(map(_flowed, own))


def _ban(text: str) -> str:
    """The sentences that forbid white space."""
    if "LWS" not in text and "space" not in text:
        return ""
    return " ".join(filter(_FORBIDS_SPACE.search, re.split(r"\. |\n", text)))


def _flowed(lines: Iterable[str]) -> str:
    """Each paragraph on one line."""
    return " ".join(line.strip() or "\n" for line in lines)
