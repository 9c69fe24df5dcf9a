"""Which findings are worth reporting to a library's maintainers. Model-labelled.

One is if the standard is clear, the fault can do harm, and neither the library's
documentation nor its source says that it departs on purpose. The first label that fits
a finding counts.
"""

import json
import re
from typing import NamedTuple

ACCEPTED, REFUSED, FIELD = "invalid-accepted", "valid-refused", "wrong-field"


class Label(NamedTuple):
    kind: str
    pattern: str  # searched for in the shrunk input
    cause: str
    counts: bool  # towards the share that the study measures


def label_of(finding, labels):
    """The first label that fits. A finding that has none does not count."""
    kind, text = finding["kind"], finding["input"]
    fitting = (x for x in labels if x.kind == kind and re.search(x.pattern, text))
    return next(fitting, Label(kind, "", f"no label: {kind} {json.dumps(text)}", False))


LABELS = {
    "rfc3339-validator": [
        Label(ACCEPTED, r"\n\Z", "a trailing newline", True),
        Label(REFUSED, "[tz]", "lower-case t and z", True),
    ],
    "rfc3986": [
        Label(REFUSED, r"\[V", "upper-case V in a future IP version", True),
        Label(REFUSED, "//@", "empty user information", True),
        Label(ACCEPTED, r"\][0-9]", "a port without its colon", True),
        Label(ACCEPTED, r"#.*\n", "what follows LF in a fragment is dropped", True),
        Label(ACCEPTED, r"\[.*[:.]0[0-9]", "a leading zero in an IP literal", True),
        Label(FIELD, r"//\Z", "an empty host is dropped, as in file:///a", True),
    ],
    "icalendar": [
        Label(ACCEPTED, r"[^\0-\x7f]", "digits that are not ASCII", True),
        Label(ACCEPTED, r"P\Z", "a duration with no amount", True),
        Label(ACCEPTED, "W.", "more after the weeks", True),
        Label(ACCEPTED, r"T\Z", "a T with no time", True),
        Label(ACCEPTED, "H[0-9]+S", "no minutes, as ISO 8601 allows", False),
    ],
    "langcodes": [
        Label(ACCEPTED, "_", "underscores, on purpose", False),
        Label(ACCEPTED, r"(?a)^[A-Za-z]{2,3}(-\w{3}){2}", "a second extlang", True),
        Label(ACCEPTED, "\u212a", "the Kelvin sign for k", True),
        Label(ACCEPTED, "^[0-9]", "a region or variant in place of the language", True),
    ],
    "email-validator": [
        Label(REFUSED, '^""@', "an empty local part, which has an option", False),
        Label(REFUSED, "--", "reserved labels, on purpose", False),
        Label(ACCEPTED, r"@.*[^\0-\x7f]", "internationalized domains", False),
    ],
    "h11": [
        Label(
            ACCEPTED,
            r"^HTTP/.*[\x0e-\x1f\x7f]",
            "control characters, on purpose",
            False,
        ),
        Label(
            ACCEPTED, r"^\S+ \S+ HTTP/...\r\n\r\n\Z", "any target, on purpose", False
        ),
    ],
}
