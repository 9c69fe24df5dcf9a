"""Read older spellings, and published typos that have one possible meaning, as ABNF.

What could mean two things is left for the parser to refuse. A typo that fewer than
three documents have is mended by a patch in `grammars/patches`, not here.
"""

import re
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from abnfc.diagnostics import Span
from abnfc.syntax.tokens import Token

_OLDER = {"|": ("/", "/"), ":=": ("defined", "="), "::=": ("defined", "=")}
_ENGLISH = re.compile(r"a|an|and|any|as|by|from|in|is|of|see|that|the|to|which")
_CITATION = re.compile(r"\b(?:from|in|by|see) (?:[Ss]ection \d|RFC ?\d|\[)")
_COMMENT = re.compile(r";.*")
_DECIMAL_RANGE = re.compile(r"\d+\.\.\d+")
# A long list of strings (s), in which one pair has a line break (n) and no "/".
_GAPPED_LIST = re.compile(r"((?:s/n?){3,}s)ns(?:/n?s){2,}")


class Repair(NamedTuple):
    span: Span
    what: str  # such as "'/=' is read as '=/'"


class Mended(NamedTuple):
    tokens: list[Token]
    repairs: list[Repair]


class _TokenEdit(NamedTuple):
    start: int
    end: int
    tokens: list[Token]  # to stand in place of rule[start:end]
    what: str


def respelt(rule: list[Token]) -> list[Token]:
    """With ABNF's own operators in place of `|`, `:=` and `::=`."""
    return [
        _as(token, *_OLDER[token.text]) if token.text in _OLDER else token
        for token in rule
    ]


def repaired(
    rule: list[Token], after: str, defined: Set[str], is_faulty: bool
) -> Mended | None:
    """The rule as it was meant, or None if it is sound ABNF as it stands.

    `after` is the white space and comments that follow the rule.
    """
    comment = _comment_in(after)
    return (
        _as_prose(rule, comment, defined)
        or _trailing_slash(rule, comment)
        or _missing_slash(rule)
        or (_mended(rule) if is_faulty else None)
    )


def _comment_in(after: str) -> str:
    """The words of the comments, up to the first blank line."""
    comments = _COMMENT.findall(re.split(r"\n\s*\n", after)[0])
    return " ".join(each.lstrip("; ") for each in comments).strip()


def _mended(rule: list[Token]) -> Mended:
    repairs = []
    for find in _REPAIRS:
        kept, done = [], 0
        for edit in find(rule):
            if edit.start >= done:
                repairs.append(Repair(rule[edit.start].span, edit.what))
                kept += rule[done : edit.start] + edit.tokens
                done = edit.end
        rule = kept + rule[done:]
    return Mended(rule, repairs)


def _as_prose(rule: list[Token], comment: str, defined: Set[str]) -> Mended | None:
    """The rule with a prose value, if it is defined in words that have no `< >`."""
    head, body = rule[:2], rule[2:]
    if not body:
        text, what = comment, "a rule with nothing but a comment is read as that prose"
    elif _is_words(body, defined):
        text, what = _text(body).strip("/{}. "), "these words are read as a prose value"
    else:
        return None
    if not text.strip():
        return None
    place = (body or head)[0]
    return Mended([*head, _prose(text, place.span)], [Repair(place.span, what)])


def _prose(text: str, span: Span) -> Token:
    return Token("prose", f"<{re.sub('[<>]', '', text)}>", span, " ", None)


def _trailing_slash(rule: list[Token], comment: str) -> Mended | None:
    """`a = "x" / ; empty`. Without a comment, the last alternative is an unknown."""
    if not rule[3:] or rule[-1].kind != "/":
        return None
    last = _prose(comment or "an alternative that may be missing", rule[-1].span)
    what = f"the '/' at the end is taken to be followed by {last.text}"
    return Mended([*rule, last], [Repair(last.span, what)])


def _missing_slash(rule: list[Token]) -> Mended | None:
    """A long list of strings that lacks its `/` at one line break, though that is ABNF."""
    shape = "".join(map(_shape, rule[2:])).removeprefix("n")
    if not (found := _GAPPED_LIST.fullmatch(shape)):
        return None
    at = 2 + len(found[1].replace("n", ""))
    slash = Token("/", "/", rule[at].span, " ", None)
    repair = Repair(slash.span, "a '/' is taken to be missing before this line")
    return Mended([*rule[:at], slash, *rule[at:]], [repair])


def _shape(token: Token) -> str:
    """The token as `_GAPPED_LIST` sees it."""
    if token.kind == "string" or token.text == '<">':
        return "s" if token.indent is None else "ns"
    return "/" if token.kind == "/" else "?"


def _is_words(body: list[Token], defined: Set[str]) -> bool:
    kinds = {token.kind for token in body}
    names = [token.text for token in body if token.kind == "name"]
    english = [n for n in names if _ENGLISH.fullmatch(n) and n not in defined]
    if "number" in kinds or "string" in kinds and ("/" in kinds or len(names) < 6):
        return False
    if not english:
        return len(body) == 4 and bool(_DECIMAL_RANGE.fullmatch(_text(body)))
    if any(token.kind == "repeat" and not token.text.isdigit() for token in body):
        return False
    is_long = len(names) > 3 and sum(n.lower() in defined for n in names) < 2
    return is_long or body[0].text == "{" or bool(_CITATION.search(_text(body)))


def _text(tokens: list[Token]) -> str:
    return " ".join("".join(" " * bool(t.gap) + t.text for t in tokens).split())


def _as(token: Token, kind: str, text: str) -> Token:
    return token._replace(kind=kind, text=text)


def _reread(
    rule: list[Token], start: int, end: int, kind: str, text: str
) -> _TokenEdit:
    what = f"{_text(rule[start:end])} is read as {text}"
    return _TokenEdit(start, end, [_as(rule[start], kind, text)], what)


def _doubled_operator(rule: list[Token]) -> Iterator[_TokenEdit]:
    """An `=` that ends the first line, and one that starts the next."""
    if rule[3:] and rule[1].text == rule[2].text == "=" and rule[2].indent is not None:
        yield _reread(rule, 1, 3, "defined", "=")


def _swapped_operator(rule: list[Token]) -> Iterator[_TokenEdit]:
    """`verb /= "PUT"`"""
    if rule[1].text == "/=":
        yield _reread(rule, 1, 2, "defined", "=/")


def _misquoted_string(rule: list[Token]) -> Iterator[_TokenEdit]:
    r"""A string in TeX's quotes or as `\"x\"`, or a double quote between two others."""
    for index, token in enumerate(rule):
        if token.text == '"""':
            yield _reread(rule, index, index + 1, "number", "%x22")
        elif token.kind == "misquoted":
            value = token.text[1] if token.text[0] == "`" else token.text[2:-2]
            yield _reread(rule, index, index + 1, "string", f'"{value}"')


def _unclosed_prose(rule: list[Token]) -> Iterator[_TokenEdit]:
    """`a = <any text`. Wherever the `>` belongs, the rule is an unknown."""
    if len(rule) == 3 and rule[2].kind == "prose" and ">" not in rule[2].text:
        closed = _as(rule[2], "prose", f"{rule[2].text}>")
        yield _TokenEdit(2, 3, [closed], "a '>' is taken to end the rule")


def _spaced_count(rule: list[Token]) -> Iterator[_TokenEdit]:
    """`year = 4 DIGIT`. Elsewhere, and for 0 or 1, it may be a digit without quotes."""
    match rule[2:]:
        case [count, element, *rest] if count.text.isdigit() and element.gap:
            is_alone = not rest or element.kind == "(" and len(rest) == 2
            if is_alone and count.text.lstrip("0") not in ("", "1"):
                what = f"{count.text} is read as a repeat count"
                yield _TokenEdit(2, 4, [count, element._replace(gap="")], what)


def _spare_parenthesis(rule: list[Token]) -> Iterator[_TokenEdit]:
    """`"a" / "b")` or `"a" "b")`, which means the same wherever the `(` was to stand."""
    if rule[-1].kind != ")":
        return
    outer, depth = "", 0
    for token in rule[2:-1]:
        if not depth:
            outer += {"/": "/", "repeat": "*"}.get(token.kind, "e")
        depth += (token.kind in ("(", "[")) - (token.kind in (")", "]"))
        if depth < 0:
            return
    # In `*a b)` it matters: the `(` may have stood after the `*`.
    if not depth and re.fullmatch(r"(?:(?:e/)*|e*)\*?e", outer):
        what = "the ')' that closes nothing is left out"
        yield _TokenEdit(len(rule) - 1, len(rule), [], what)


_REPAIRS: tuple[Callable[[list[Token]], Iterator[_TokenEdit]], ...] = (
    _swapped_operator,
    _misquoted_string,
    _unclosed_prose,
    _spaced_count,
    _spare_parenthesis,
    _doubled_operator,
)
