"""What to say about notation that is not ABNF: the cause, and the cure."""

import unicodedata

from abnfc.syntax.tokens import Token

_QUOTES = 'curly quotes come from a word processor or a web page: use straight ones (")'
_DASHES = "this dash comes from a word processor or a web page: use a hyphen (-)"
_BRACES = (
    "braces are not ABNF: remove a weight such as abnfgen's {5},"
    " and write a repetition as *( ... ) or 2*5( ... )"
)
_BNF = "this is BNF, not ABNF: define a rule as `name = ...`, with no < > around names"
_ADVICE = {
    "|": (
        "'|' is the notation of RFC 2616 and BNF: write '/' between alternatives."
        " A grammar in RFC 2616's notation also implies white space between words,"
        " which ABNF has to spell out; --follow reads it so"
    ),
    "::=": f"'::=': {_BNF}",
    ":=": "':=' is the notation of MIME and BNF: write '=', or pass --follow",
    "/=": "to add alternatives to a rule, write '=/', not '/='",
    "{": _BRACES,
    "}": _BRACES,
    "+": "ABNF has no '+': write 1*x for one or more",
    "?": "ABNF has no '?': write [x] for an option",
    ",": 'ABNF joins elements with a space; for a comma in the text, write ","',
    "\0": "a NUL character: the file is binary or UTF-16; save it as UTF-8",
    **dict.fromkeys("\u2018\u2019\u201a\u201c\u201d\u201e\xab\xbb", _QUOTES),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", _DASHES),
}


def bracketed_name(name: Token, operator: Token) -> str:
    if name.text == '<">':
        return "<\"> is the older notations' name for DQUOTE: remove its rule, or pass --follow"
    return advice(operator.text) or "a rule's name has no < > around it in ABNF"


def character(char: str) -> str:
    if " " < char <= "~":
        return f"'{char}'"
    return f"U+{ord(char):04X} {unicodedata.name(char, '')}".rstrip()


def advice(text: str) -> str | None:
    return _ADVICE.get(text)


def unexpected(token: Token, wanted: str) -> str:
    if token.kind == "end":
        return f"expected {wanted}, found the end of the rule"
    found = character(token.text) if len(token.text) == 1 else repr(token.text[:40])
    return advice(token.text) or f"expected {wanted}, found {found}"
