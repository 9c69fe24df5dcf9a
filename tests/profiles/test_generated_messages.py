"""Widely used parsers accept plain-style messages, or refuse them for a known reason.

A profile judges syntax, so the reasons are mostly ranges of numbers and required fields.
Run this file to print the counts for 200 messages of each kind.
"""

import email.policy
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import h11
import icalendar
import pytest
from pyang import context, error, repository, yang_parser

import abnfc


class Refused(Exception):
    pass


class Reason(NamedTuple):
    why: str
    complaint: str  # a pattern for the parser's message
    cause: str  # a pattern for what the text must have


class Trial(NamedTuple):
    profile: str
    rule: str
    read: Callable[[str], None]
    reasons: list[Reason]
    options: dict = {}


def read_http(text):
    is_response = text.startswith("HTTP/")
    connection = h11.Connection(h11.CLIENT if is_response else h11.SERVER)
    if is_response:
        connection.send(h11.Request(method="GET", target="/", headers=[("Host", "a")]))
        connection.send(h11.EndOfMessage())
    connection.receive_data(text.encode("latin-1"))
    connection.receive_data(b"")
    try:
        event = connection.next_event()
        while not isinstance(event, h11.EndOfMessage | h11.InformationalResponse):
            assert isinstance(event, h11.Request | h11.Response | h11.Data)
            event = connection.next_event()
    except h11.RemoteProtocolError as refusal:
        raise Refused(refusal) from None
    assert connection.trailing_data[0] == b""


def read_field(text):
    if defects := email.policy.default.header_factory(*text.split(":", 1)).defects:
        raise Refused(defects)


def read_mail(text):
    message = email.message_from_string(text, policy=email.policy.default)
    of_fields = [defect for value in message.values() for defect in value.defects]
    if defects := message.defects + of_fields:
        raise Refused(defects)


def read_multipart(text):
    """It must also find the same number of parts."""
    tree = load("mime", "multipart-body").parse("multipart-body", text)
    head = f'Content-Type: multipart/mixed; boundary="{tree.find("boundary").text}"'
    message = email.message_from_string(f"{head}\r\n\r\n{text}")
    if message.defects:
        raise Refused(message.defects)
    assert len(message.get_payload()) == len(tree.find_all("body-part"))


def read_calendar(text):
    try:
        calendars = icalendar.Calendar.from_ical(text, multiple=True)
    except (ValueError, TypeError) as refusal:
        raise Refused(refusal) from None
    if errors := [e for each in calendars for part in each.walk() for e in part.errors]:
        raise Refused(errors)


def read_yang(text):
    found = context.Context(repository.FileRepository(use_env=False))
    if yang_parser.YangParser().parse(found, "text", text) is None or found.errors:
        raise Refused([error.err_to_str(*each[1:]) for each in found.errors])


HTTP = [
    Reason("the status is below 100", "status_code should be", r"^HTTP/... 0"),
    Reason("HTTP/1.1 needs one Host", "Host: header", r"^\S+ \S+ HTTP/"),
    Reason("no upgrade was asked for", "_SWITCH_UPGRADE", r"^HTTP/... 101"),
    Reason(
        "h11 has no other coding than chunked",
        "Only Transfer-Encoding: chunked|multiple Transfer-Encoding",
        r"Transfer-Encoding:(?!\s*chunked\s*\r)",
    ),
]
MIME = [
    Reason(
        "the sections of a parameter do not count from 0",
        "duplicate parameter name|inconsistent RFC2231 parameter numbering",
        r"\*[1-9]",
    ),
    Reason(
        "email allows no comment after the number of a section",
        "invalid parameter",
        r"\*[0-9]+\*?\s*\(",
    ),
]
CALENDAR = [
    Reason(
        "only one end of a period is in UTC",
        "offset-naive and offset-aware",
        r"[0-9]Z/[0-9T]{15}(?!Z)|[0-9]/[0-9T]{15}Z",
    ),
    Reason(
        "icalendar allows no parameter on the TZID of a time zone",
        "unsupported TZID parm",
        r"\nTZID;",
    ),
    Reason("a period ends before it starts", "Start time is greater", r"[0-9]Z?/"),
    Reason(
        "a property has a VALUE that its text does not fit",
        "Expected|Wrong",
        r"(?i);VALUE=",
    ),
]
OUT_OF_RANGE = Reason(
    "a date, time or offset is out of range",
    r"Wrong \w+ format|Expected period format|Offset must be less",
    r"[0-9]{4}",
)
REAL_DATES = {
    "date-fullyear": ["1999", "2024"],
    "date-month": ["01", "12"],
    "date-mday": ["01", "28"],
    "time-hour": ["01", "23"],
    "time-minute": ["00", "59"],
    "time-second": ["00", "59"],
}
YANG = [
    Reason(
        "only YANG 1.0 allows a quote within an unquoted string",
        "unterminated statement definition.*looking at [\"']",
        r"""\s[^\s"';{}]+["']""",
    ),
]
WITH_CHUNKS = {"weights": {"chunked-rest": 300, "counted-rest": 10}}

TRIALS = {
    "http": Trial("http", "HTTP-message", read_http, HTTP),
    "http with bodies": Trial("http", "HTTP-message", read_http, HTTP, WITH_CHUNKS),
    "mail": Trial("mail", "message", read_mail, []),
    "mime field": Trial("mime", "content", read_field, MIME),
    "mime multipart": Trial("mime", "multipart-body", read_multipart, []),
    "icalendar": Trial(
        "icalendar", "icalstream", read_calendar, [OUT_OF_RANGE, *CALENDAR]
    ),
    "icalendar with real dates": Trial(
        "icalendar", "icalstream", read_calendar, CALENDAR, {"overrides": REAL_DATES}
    ),
    "yang": Trial("yang", "module-stmt", read_yang, YANG),
}


@cache
def load(profile, rule):
    return abnfc.load(profile, start=[rule])


def outcome(trial, text):
    try:
        trial.read(text)
    except Refused as refusal:
        unfolded = text.replace("\r\n ", "")
        for why, complaint, cause in trial.reasons:
            if re.search(complaint, str(refusal)) and re.search(cause, unfolded):
                return why
        return f"unexplained: {refusal} in {text!r}"
    return "accepted"


def outcomes(trial, count):
    module = load(trial.profile, trial.rule)
    generator = module.Generator(style="plain", **trial.options)
    return Counter(outcome(trial, generator.generate(trial.rule)) for _ in range(count))


@pytest.mark.parametrize("name", TRIALS)
def test_each_refusal_is_explained(name):
    found = outcomes(TRIALS[name], 30)
    assert [each for each in found if each.startswith("unexplained")] == []
    assert found["accepted"] >= (3 if OUT_OF_RANGE in TRIALS[name].reasons else 15)


if __name__ == "__main__":
    for name, trial in TRIALS.items():
        print(name, dict(outcomes(trial, 200)))
