import pytest

from abnfc.diagnostics import Span
from abnfc.infer import prose_meanings
from abnfc.syntax import printer, tree
from abnfc.syntax.parser import parse
from abnfc.syntax.source import plain

RULES = """\
token = 1*ALPHA
specials = "(" / ")" / ("a" / %x5B-5D)
LWS = [CRLF] 1*WSP
TEXT = <any OCTET except CTLs, but including LWS>
CHAR = <defined in [ABNF]>
CR = <US-ASCII CR, carriage return (13)>
pair = "a" "b"
loop = pool / "x"
pool = loop
broken = (
"""
BODIES = {d.name.lower(): d.branches for d in parse(plain("", RULES)).definitions}


def scope(name):
    found = name.lower() in BODIES
    return prose_meanings.Defined(BODIES[name.lower()], scope) if found else None


def meaning(text, rule="rule"):
    found = prose_meanings.meaning(tree.Prose(Span("g"), text), scope, rule)
    return found and printer.element(found.node)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("token", "token"),
        ("CRLF", "%x0D.0A"),
        ("DIGIT definition from RFC 5234", "%x30-39"),
        ('any CHAR except CTLs or ";"', "(%x20-3A / %x3C-7E)"),
        ("any CHAR except CR and LF", "(%x01-09 / %x0B-0C / %x0E-7F)"),
        ("any ALPHA except specials", "(%x42-5A / %x62-7A)"),
        ('any DIGIT, but not "0"', "%x31-39"),
        ('any TEXT except <">', "(%x09 / %x20-21 / %x23-7E / %x80-FF / LWS)"),
        ("TEXT, excluding CR, LF", "(%x09 / %x20-7E / %x80-FF)"),
        ("any 8-bit sequence of data", "%x00-FF"),
        ("any US-ASCII character (octets 0 - 127)", "%x00-7F"),
        ('any US-ASCII uppercase letter "A".."Z"', "%x41-5A"),
        ("any control character (octets 0 - 31) and DEL (127)", "(%x00-1F / %x7F)"),
        ("any CHAR except control characters (0-31 inclusive)", "%x20-7F"),
        ("any octet with decimal value of 33 through 60, and 62", "(%x21-3C / %x3E)"),
        ("US-ASCII HT, horizontal-tab (9)", "%x09"),
        ("%d48-%d58, except DIGIT", "%x3A"),
        ("ASCII CR, carriage return, 0x0D", "%x0D"),
        ('any CHAR between "!" (33) and "+" inclusive, except for "+"', "%x21-2A"),
        ('ASCII "+" followed by two decimal digits', '("+" 2(%x30-39))'),
        ("any 7-bit US-ASCII character except NUL, 0x01 - 0x7f", "%x01-7F"),
        ("any DIGIT except 0x30, 0x31", "%x32-39"),
        ("A-Z / a-z as per [RFC5234]", "(%x41-5A / %x61-7A)"),
        ("any Unicode scalar value except U+0000..U+001F", "%x20-10FFFF"),
        (
            "any UTF-8 character except NUL",
            "(%x01-7F / (%x80-10FFFF) <which may not be meant>)",
        ),
        ("any VCHAR except colon and semicolon", "(%x21-39 / %x3C-7E)"),
        ("DOT", "%x2E"),
        ("any one of the ten digits 0 through 9", "%x30-39"),
        ("the empty string", '""'),
        ('ALPHA or "-"', "(%x2D / %x41-5A / %x61-7A)"),
        ("any printable ASCII character other than SP", "%x21-7E"),
        (
            "any printable ASCII character",
            "(%x21-7E / (%x20) <which may not be meant>)",
        ),
        ('the characters in token, followed by "*"', '(token "*")'),
        ("An extension token defined by an RFC and registered with IANA.", "token"),
    ],
)
def test_prose_with_one_meaning(text, expected):
    assert meaning(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "unspecified",
        "196",
        "CR LF",
        "CR and LF",
        "ASCII characters",
        "carriage return (10)",
        "any CHAR except mystery",
        "any CHAR except pair",
        "any CHAR except loop",
        "any CHAR except broken",
        "any token except specials",
        "any TEXT except SP",
        "any CHAR except CR when LF follows",
        "any CHAR except CTLs, including SP",
        'DIGIT, and any ALPHA except "0"',
        "any DIGIT except DIGIT",
        "%x39-30",
        "any CHAR except / and SP",
        "any CHAR except SP, / or DIGIT",
        "DIGIT / ALPHA DIGIT",
        "a string that matches the rule token",
        "DIGIT definition from RFC 9999",
        "a token that is not registered with IANA",
        "any " * 1000 + "DIGIT",
    ],
    ids=lambda text: text[:40],
)
def test_prose_in_doubt_has_none(text):
    assert meaning(text) is None


def test_a_rule_does_not_mean_itself():
    assert meaning("token", rule="Token") is None
    assert meaning("ASCII CR, carriage return", rule="CR") == "%x0D"
