"""Which findings of fuzz_side_by_side.py show a departure from the standard. Model-labelled.

A finding does if the standard forbids the answer of at least one parser, whether or not the
parser gives that answer on purpose. Where the standard leaves room for both answers, it does
not. The first label that fits counts, and a finding that no label fits counts as no departure.
The labels were written from the findings of seeds 0 to 3.
"""

from tests.benchmarks.libraries.labels import ACCEPTED, REFUSED, Label

BAD_CHUNK_SIZE = Label(
    ACCEPTED,
    r"\A(?![0-9A-Fa-f]+[ \t]*[;\r\n])",
    "a chunk size that is no hexadecimal number",
    True,
)
LABELS = {
    "chunked": [
        Label(REFUSED, r"[ \t];", "space before an extension (RFC 9110, 5.6.3)", True),
        BAD_CHUNK_SIZE,
        Label(ACCEPTED, r"\r(?!\n)", "a bare CR, which may be read as a space", False),
        Label(ACCEPTED, r"\A[^\r\n]+\n", "a bare LF after a chunk size", True),
        Label(ACCEPTED, r"\A0+\r\n[^:\r\n]+\r\n", "a trailer with no colon", True),
        Label(ACCEPTED, r"(?s)\A1\r\n.(?!\r\n)", "no CRLF after a chunk's data", True),
        Label(ACCEPTED, r"\r\n\n\Z", "a bare LF after fields, which is allowed", False),
    ],
    "date-time": [
        Label(REFUSED, "[tz]", "lower-case t and z", True),
        Label(ACCEPTED, r"\n\Z", "a trailing newline", True),
        Label(ACCEPTED, r"[+-](24:..|..:60)\Z", "an offset that is out of range", True),
        Label(ACCEPTED, "T[0-9]:", "an hour of one digit", True),
        Label(ACCEPTED, r"[+-][0-9]{2}\Z", "an offset with no minutes", True),
    ],
    "uri": [
        Label(REFUSED, r"\Aa:([?#]|\Z)", "an empty path", True),
        Label(REFUSED, "//@", "empty user information", True),
        Label(REFUSED, "//%", "an encoded ASCII host, which none may send", False),
        Label(
            REFUSED, r"(?i)\[v", "an unknown IP version, which may be refused", False
        ),
        Label(ACCEPTED, r"#.*\n", "LF in a fragment", True),
        Label(ACCEPTED, r"\[.*[:.]0[0-9]", "a leading zero in an IP literal", True),
        Label(ACCEPTED, r"\[.*[:.][3-9][0-9]{2}[].]", "an octet above 255", True),
        Label(ACCEPTED, r"\][0-9]", "a port without its colon", True),
        Label(ACCEPTED, "//[^/?#]*@[^/?#]*@", "two @ in an authority", True),
        Label(ACCEPTED, "//@?:[^0-9/?#]", "a port that is no number", True),
        Label(ACCEPTED, "#.*#", "a # in a fragment", True),
        Label(ACCEPTED, r'\Aa:["%]\Z', "any character in a rootless path", True),
    ],
}
