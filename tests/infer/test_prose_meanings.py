import pytest

import abnfc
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
        ("empty", '""'),
        ("DIGIT definition from RFC 5234", "%x30-39"),
        ("any 8-bit sequence of data", "%x00-FF"),
        ("any 0-255 octet value", "%x00-FF"),
        ("any US-ASCII character (octets 0 - 127)", "%x00-7F"),
        ('any US-ASCII uppercase letter "A".."Z"', "%x41-5A"),
        ("any control character (octets 0 - 31) and DEL (127)", "(%x00-1F / %x7F)"),
        ("any octet with decimal value of 33 through 60, and 62", "(%x21-3C / %x3E)"),
        ("US-ASCII HT, horizontal-tab (9)", "%x09"),
        ("A-Z / a-z as per [RFC5234]", "(%x41-5A / %x61-7A)"),
        ('ALPHA or "-"', "(%x41-5A / %x61-7A / %x2D)"),
        ("any ALPHA except specials", "<%x41-5A / %x61-7A except specials>"),
    ],
)
def test_prose_with_one_meaning(text, expected):
    assert meaning(text) == expected


@pytest.mark.parametrize(
    "text, accepted, rejected",
    [
        ('any CHAR except CTLs or ";"', [" ", ":", "~"], [";", "\t", "\x7f"]),
        ("any CHAR except CR and LF", ["\x01", "\x0c"], ["\r", "\n", "\x80"]),
        ("any ALPHA except specials", ["b", "Z"], ["a", "A", "("]),
        ('any DIGIT, but not "0"', ["1"], ["0", "11"]),
        ('any TEXT except <">', ["a", "\xff", "\r\n "], ['"', "\r"]),
        ("TEXT, excluding CR, LF", ["a", "\t"], ["\r\n ", "\n"]),
        ("any CHAR except control characters (0-31 inclusive)", ["\x7f"], ["\x1f"]),
        ("any (US-ASCII) TEXT except DIGIT", ["a"], ["1", "\xff"]),
        ("any Unicode scalar value except U+0000..U+001F", ["\U0010ffff"], ["\x1f"]),
        ("any VCHAR except colon and semicolon", ["9", "<"], [":", ";"]),
    ],
)
def test_exceptions(text, accepted, rejected):
    rules = RULES.replace("broken = (\n", "")
    module = abnfc.loads(f"rule = <{text}>\n{rules}", follow=True, start="rule")
    assert [t for t in accepted + rejected if module.accepts("rule", t)] == accepted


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
        "any CHAR except TEXT",
        "any CHAR except CRLF",
        "any printable ASCII character",
        "any UTF-8 character except NUL",
        "any letter",
        "any 0-255",
        "any CHAR except CR when LF follows",
        "any CHAR except CTLs, including SP",
        'DIGIT, and any ALPHA except "0"',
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
