"""Older spellings and published typos that have one possible meaning, as ABNF.

Each repair takes the tokens of a rule, and changes only tokens that could not stand so
in ABNF, or that name nothing. What could mean two things is left for the parser to refuse.
"""

import re
from collections.abc import Callable, Iterator, Set
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from abnfc.diagnostics import Span
from abnfc.syntax.tokens import Token

_OLDER = {"|": ("/", "/"), ":=": ("defined", "="), "::=": ("defined", "=")}
_ENGLISH = re.compile(r"a|an|and|any|as|by|from|in|is|of|see|that|the|to|which")
_CITATION = re.compile(r"\b(?:from|in|by|see) (?:[Ss]ection \d|RFC ?\d|\[)")
_COMMENT = re.compile(r";.*")
_DECIMAL_RANGE = re.compile(r"\d+\.\.\d+")
_COUNTED_BY_NAME = re.compile(r"(?:[\w-]+-)?(?:size|length|count)\([\w-]+\)")
_C_VALUE = re.compile(r"0x([\da-f]{2})(?:(?:-|\.\.)0x([\da-f]{2}))?", re.IGNORECASE)
_MIN_CHARACTER_LIST = 8


class Repair(NamedTuple):
    span: Span
    what: str  # such as "'/=' is read as '=/'"


class Mended(NamedTuple):
    tokens: list[Token]
    repairs: list[Repair]


class _Repair(NamedTuple):
    start: int
    end: int
    tokens: list[Token]  # to stand in place of rule[start:end]
    what: str


_Finder = Callable[[list[Token]], Iterator[_Repair]]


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
    found = as_prose(rule, after, defined)
    return found or (
        mended(rule, after, defined) if is_faulty else rejoined(rule, defined)
    )


def mended(rule: list[Token], after: str, defined: Set[str]) -> Mended:
    """`after` is the white space and comments that follow the rule."""
    remark = after.partition("\n")[0].lstrip("; \t").lower()
    remarked = partial(_as_remarked, remark)
    return _edited(rule, [partial(_broken_name, defined), remarked, *_REPAIRS])


def rejoined(rule: list[Token], defined: Set[str]) -> Mended | None:
    """A rule that is good ABNF, if a line break has cut one of its names in two."""
    edited = _edited(rule, [partial(_broken_name, defined)])
    return edited if edited.repairs else None


def _edited(rule: list[Token], finders: list[_Finder]) -> Mended:
    repairs = []
    for find in finders:
        kept, done = [], 0
        for edit in find(rule):
            if edit.start >= done:
                repairs.append(Repair(rule[edit.start].span, edit.what))
                kept += rule[done : edit.start] + edit.tokens
                done = edit.end
        rule = kept + rule[done:]
    return Mended(rule, repairs)


def as_prose(rule: list[Token], after: str, defined: Set[str]) -> Mended | None:
    """The rule with a prose value, if it is defined in words that have no `< >`.

    `after` is the white space and comments that follow it.
    """
    head, body = rule[:2], rule[2:]
    if not body:
        comments = _COMMENT.findall(re.split(r"\n\s*\n", after)[0])
        text = " ".join(each.lstrip("; ") for each in comments)
        what = "a rule with nothing but a comment is read as that prose"
    elif _COUNTED_BY_NAME.fullmatch(_text(body[:5])):
        text, what = _text(body), "a repeat whose count is a name is read as prose"
    elif _is_words(body, defined):
        text, what = _text(body).strip("/{}. "), "these words are read as a prose value"
    else:
        return None
    if not text.strip():
        return None
    place = (body or head)[0]
    prose = Token("prose", f"<{re.sub('[<>]', '', text)}>", place.span, " ", None)
    return Mended([*head, prose], [Repair(place.span, what)])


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


def _reread(rule: list[Token], start: int, end: int, kind: str, text: str) -> _Repair:
    what = f"{_text(rule[start:end])} is read as {text}"
    return _Repair(start, end, [_as(rule[start], kind, text)], what)


def _as_remarked(remark: str, rule: list[Token]) -> Iterator[_Repair]:
    """What the comment at the rule's end settles."""
    end = len(rule)
    if rule[-1].kind == "/" and remark.startswith("empty"):
        empty = _as(rule[-1], "string", '""')
        yield _Repair(
            end - 1, end, [rule[-1], empty], 'the empty alternative is read as ""'
        )
    if _text(rule[2:7]).upper() == '"A".."Z"' and remark.startswith("case insensitive"):
        yield _reread(rule, 2, end, "prose", "<any ASCII letter>")


def _broken_name(defined: Set[str], rule: list[Token]) -> Iterator[_Repair]:
    """`time-` at the end of a line, and `second` on the next."""
    for index, (one, other) in enumerate(pairwise(rule)):
        if other.indent is not None and one.text.endswith("-"):
            name = one.text + other.text
            if name.lower() in defined and one.text.lower() not in defined:
                yield _reread(rule, index, index + 2, "name", name)


def _idle_operator(rule: list[Token]) -> Iterator[_Repair]:
    """Further lines that have an `=` and nothing but a comment."""
    end = len(rule)
    while end > 3 and rule[end - 1].text == "=" and rule[end - 1].indent is not None:
        end -= 1
    if end < len(rule):
        yield _Repair(end, len(rule), [], "an '=' with nothing after it is left out")


def _doubled_operator(rule: list[Token]) -> Iterator[_Repair]:
    """An `=` that ends the first line, and one that starts the next."""
    if rule[3:] and rule[1].text == rule[2].text == "=" and rule[2].indent is not None:
        yield _reread(rule, 1, 3, "defined", "=")


def _repeat_at_line_end(rule: list[Token]) -> Iterator[_Repair]:
    """`1*`, whose group is on the next line. A lone `*` may belong to what precedes it."""
    for index, (count, group) in enumerate(pairwise(rule)):
        if count.text == "1*" and group.kind == "(" and group.indent is not None:
            joined = [count, group._replace(gap="", indent=None)]
            yield _Repair(
                index, index + 2, joined, "1* is taken to repeat the next line"
            )


def _lost_alternative(rule: list[Token]) -> Iterator[_Repair]:
    """A `/` at the end. It may be spare, or what followed it may be lost."""
    if len(rule) > 3 and rule[-1].kind == "/":
        unknown = _as(rule[-1], "prose", "<an alternative that may be missing>")
        what = "nothing follows the last '/', so an unknown stands there"
        yield _Repair(len(rule) - 1, len(rule), [rule[-1], unknown], what)


def _slash_after_bracket(rule: list[Token]) -> Iterator[_Repair]:
    """`[ / [ path ] ]`. It may be spare, or have lost its quotes."""
    for index, (one, other) in enumerate(pairwise(rule), 1):
        if (one.kind, other.kind) == ("[", "/"):
            unknown = _as(other, "prose", "<a slash that may be meant as text>")
            what = "no alternative stands before this '/', so it is an unknown"
            yield _Repair(index, index + 1, [unknown], what)


def _plus_in_name(rule: list[Token]) -> Iterator[_Repair]:
    """`gopher+_string`"""
    for index in range(2, len(rule) - 2):
        text = _text(rule[index : index + 3])
        if re.fullmatch(r"[A-Za-z][\w-]*\+[_-][\w-]+", text):
            yield _reread(rule, index, index + 3, "prose", f"<{text}>")


def _swapped_operator(rule: list[Token]) -> Iterator[_Repair]:
    """`verb /= "PUT"`"""
    if rule[1].text == "/=":
        yield _reread(rule, 1, 2, "defined", "=/")


def _increment_without_name(rule: list[Token]) -> Iterator[_Repair]:
    """A further line that starts with `=/`."""
    for index, token in enumerate(rule[3:], 3):
        if token.text == "=/" and token.indent is not None:
            yield _reread(rule, index, index + 1, "/", "/")


def _misquoted_string(rule: list[Token]) -> Iterator[_Repair]:
    """In TeX's quotes, in escaped ones, or a double quote between two others."""
    for index, token in enumerate(rule):
        if token.text == '"""':
            yield _reread(rule, index, index + 1, "number", "%x22")
        elif token.kind == "misquoted":
            value = token.text[1] if token.text[0] == "`" else token.text[2:-2]
            yield _reread(rule, index, index + 1, "string", f'"{value}"')


def _unquoted_sign(rule: list[Token]) -> Iterator[_Repair]:
    """`[-]`"""
    for index in range(3, len(rule) - 1):
        if _text(rule[index - 1 : index + 2]) in ("[-]", "[+]"):
            yield _reread(rule, index, index + 1, "string", f'"{rule[index].text}"')


def _escaped_list(rule: list[Token]) -> Iterator[_Repair]:
    """A `#` with TeX's backslash before it."""
    for index in range(2, len(rule) - 2):
        if _text(rule[index : index + 3]) == "1\\#":
            yield _reread(rule, index, index + 3, "repeat", "1#")


def _doubled_slash(rule: list[Token]) -> Iterator[_Repair]:
    """One that ends a line, and one that starts the next."""
    for index, (one, other) in enumerate(pairwise(rule)):
        if one.kind == other.kind == "/" and other.indent is not None:
            yield _reread(rule, index, index + 2, "/", "/")


def _leading_slash(rule: list[Token]) -> Iterator[_Repair]:
    """Alternatives in a column, each with a `/` before it."""
    slashes = [token for token in rule[2:] if token.kind == "/"]
    in_column = sum(token.indent is not None for token in slashes)
    if in_column > 1 and rule[2] is slashes[0]:
        yield _Repair(2, 3, [], "the '/' before the first alternative is left out")


def _range_of_digits(rule: list[Token]) -> Iterator[_Repair]:
    """`"0".."9"`. With letters, it would be open whether their case matters."""
    for index in (i for i, token in enumerate(rule) if token.kind == "string"):
        if ends := re.fullmatch(r'"(\d)"\.\."(\d)"', _text(rule[index : index + 4])):
            yield _reread(rule, index, index + 4, "number", f"%x3{ends[1]}-3{ends[2]}")


def _unclosed_prose(rule: list[Token]) -> Iterator[_Repair]:
    """It is all of the rule, so wherever it ends the rule is an unknown."""
    if len(rule) == 3 and rule[2].kind == "prose" and ">" not in rule[2].text:
        closed = _as(rule[2], "prose", f"{rule[2].text}>")
        yield _Repair(2, 3, [closed], "a '>' is taken to end the rule")


def _value_as_in_c(rule: list[Token]) -> Iterator[_Repair]:
    """`0x0B` and `0x01..0x09`"""
    for index in (i for i, token in enumerate(rule) if token.text == "0"):
        for end in (index + 6, index + 2):
            found = _C_VALUE.fullmatch(_text(rule[index:end]))
            if found and end <= len(rule):
                text = "%x" + "-".join(filter(None, found.groups()))
                yield _reread(rule, index, end, "number", text)


def _range_with_two_bases(rule: list[Token]) -> Iterator[_Repair]:
    """`%x21-%x2D` and `%x01..%xFF`"""
    for index, (low, high) in enumerate(pairwise(rule)):
        both = re.fullmatch(r"(%[bdx]?)(\w+)(?:-|\.\.)\1(\w+)", low.text + high.text)
        if both and low.kind == high.kind == "number" and not high.gap:
            text = f"{both[1]}{both[2]}-{both[3]}"
            yield _reread(rule, index, index + 2, "number", text)


def _value_without_base(rule: list[Token]) -> Iterator[_Repair]:
    """`%0A`, which only base 16 can have."""
    for index, token in enumerate(rule):
        digits = token.text[1:].upper()
        is_value = re.fullmatch(r"\d[\dA-F](?:-[\dA-F]{2})?", digits)
        if token.kind == "number" and is_value and re.search("[A-F]", digits):
            yield _reread(rule, index, index + 1, "number", f"%x{digits}")


def _spaced_one_or_more(rule: list[Token]) -> Iterator[_Repair]:
    """`1 * x`. With another number it may be meant as a product."""
    for index, (count, star) in enumerate(pairwise(rule)):
        if (count.text, star.text) == ("1", "*") and star.indent is None:
            yield _reread(rule, index, index + 2, "repeat", "1*")


def _spaced_count(rule: list[Token]) -> Iterator[_Repair]:
    """`year = 4 DIGIT`. Elsewhere, and for 0 or 1, it may be a digit without quotes."""
    match rule[2:]:
        case [count, element, *rest] if count.text.isdigit() and element.gap:
            is_alone = not rest or element.kind == "(" and len(rest) == 2
            if is_alone and count.text.lstrip("0") not in ("", "1"):
                what = f"{count.text} is read as a repeat count"
                yield _Repair(2, 4, [count, element._replace(gap="")], what)


def _full_stop(rule: list[Token]) -> Iterator[_Repair]:
    """A rule that ends a sentence."""
    if rule[-1].text == "." and rule[-2].kind in (")", "]"):
        yield _Repair(len(rule) - 1, len(rule), [], "the full stop is left out")


def _spare_parenthesis(rule: list[Token]) -> Iterator[_Repair]:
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
        yield _Repair(len(rule) - 1, len(rule), [], what)


def _lost_slash(rule: list[Token]) -> Iterator[_Repair]:
    """A long list of punctuation marks that has no `/` where its line breaks."""
    marks = [token for token in rule[2:] if token.kind != "/"]
    if len(marks) < _MIN_CHARACTER_LIST or not all(
        re.fullmatch(r'"\W"|<">', token.text) for token in marks
    ):
        return
    joints = [
        index
        for index, (one, other) in enumerate(pairwise(rule[2:]), 3)
        if "/" not in (one.kind, other.kind)
    ]
    if len(joints) == 1 and (token := rule[joints[0]]).indent is not None:
        what = f"a '/' is taken to be missing before {token.text}"
        yield _Repair(joints[0], joints[0] + 1, [_as(token, "/", "/"), token], what)


_REPAIRS: tuple[_Finder, ...] = (
    _swapped_operator,
    _increment_without_name,
    _misquoted_string,
    _unquoted_sign,
    _escaped_list,
    _doubled_slash,
    _leading_slash,
    _range_of_digits,
    _unclosed_prose,
    _value_as_in_c,
    _range_with_two_bases,
    _value_without_base,
    _spaced_one_or_more,
    _spaced_count,
    _full_stop,
    _spare_parenthesis,
    _lost_slash,
    _idle_operator,
    _doubled_operator,
    _repeat_at_line_end,
    _lost_alternative,
    _slash_after_bracket,
    _plus_in_name,
)
