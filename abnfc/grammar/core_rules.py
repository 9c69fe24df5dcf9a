"""The core rules of RFC 5234 appendix B.1, which no grammar's own rules can affect."""

from abnfc.grammar.model import (
    Alternation,
    Chars,
    Concatenation,
    Expr,
    Repetition,
    Rule,
    Text,
)

_WSP = Chars(((0x09, 0x09), (0x20, 0x20)), "WSP")
_CRLF = Text("\r\n", False, "CRLF")


def _rule(name: str, text: str, body: Expr) -> tuple[str, Rule]:
    return name.lower(), Rule(name.lower(), name, body, f"{name} = {text}")


def _chars(name: str, *ranges: tuple[int, int]) -> tuple[str, Rule]:
    text = " / ".join(f"%x{low:02X}-{high:02X}" for low, high in ranges)
    return _rule(name, text, Chars(ranges, name))


def _char(name: str, char: str) -> tuple[str, Rule]:
    return _rule(name, f"%x{ord(char):02X}", Text(char, False, name))


CORE = dict(
    [
        _chars("ALPHA", (0x41, 0x5A), (0x61, 0x7A)),
        _chars("BIT", (0x30, 0x31)),
        _chars("CHAR", (0x01, 0x7F)),
        _char("CR", "\r"),
        _rule("CRLF", "%x0D.0A", _CRLF),
        _rule("CTL", "%x00-1F / %x7F", Chars(((0x00, 0x1F), (0x7F, 0x7F)), "CTL")),
        _chars("DIGIT", (0x30, 0x39)),
        _char("DQUOTE", '"'),
        _chars("HEXDIG", (0x30, 0x39), (0x41, 0x46), (0x61, 0x66)),
        _char("HTAB", "\t"),
        _char("LF", "\n"),
        _rule(
            "LWSP",
            "*(WSP / CRLF WSP)",
            Repetition(Alternation((_WSP, Concatenation((_CRLF, _WSP)))), 0, None),
        ),
        _chars("OCTET", (0x00, 0xFF)),
        _char("SP", " "),
        _chars("VCHAR", (0x21, 0x7E)),
        _rule("WSP", "%x20 / %x09", _WSP),
    ]
)

# RFC 9110's optional white space, for `#` lists.
OWS = Repetition(_WSP, 0, None)
