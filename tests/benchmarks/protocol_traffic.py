"""Seeded traffic of three protocols, as common clients and servers write it."""

import json
import random
from datetime import datetime, timedelta
from email.utils import format_datetime
from string import ascii_lowercase

_AGENTS = (
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "curl/8.5.0",
    "python-requests/2.32.3",
)


def _word(rng):
    return "".join(rng.choices(ascii_lowercase, k=rng.randint(3, 9)))


def _words(rng, low, high):
    return " ".join(_word(rng) for _ in range(rng.randint(low, high))).capitalize()


def _time(rng):
    return datetime(2024, 1, 1) + timedelta(minutes=rng.randrange(500_000))


def _request(rng):
    body = json.dumps(
        {_word(rng): _words(rng, 1, 8) for _ in range(rng.randint(1, 12))}
    )
    lines = [
        f"{rng.choice(['POST', 'PUT'])} /{_word(rng)}/{rng.randrange(10**5)}"
        f"?{_word(rng)}={_word(rng)} HTTP/1.1",
        f"Host: {_word(rng)}.example.com",
        f"User-Agent: {rng.choice(_AGENTS)}",
        "Accept: application/json, */*;q=0.8",
        "Accept-Encoding: gzip, deflate",
        "Content-Type: application/json",
        f"Content-Length: {len(body)}",
        f"X-Request-Id: {rng.getrandbits(64):016x}",
        "Connection: keep-alive",
    ]
    return "\r\n".join([*lines, "", body]).encode()


def http_requests(count):
    """Each has eight fields and a JSON body."""
    rng = random.Random(1)
    return [_request(rng) for _ in range(count)]


def _addresses(rng, most):
    return "({})".format(
        "".join(
            f'("{_words(rng, 2, 2)}" NIL "{_word(rng)}" "{_word(rng)}.example")'
            for _ in range(rng.randint(1, most))
        )
    )


def _fetch_response(rng, number):
    subject, sender = _words(rng, 2, 9), _addresses(rng, 1)
    subject = f'"{subject}"' if number % 10 else f"{{{len(subject)}}}\r\n{subject}"
    envelope = (
        f'"{format_datetime(_time(rng))}" {subject} {sender} {sender} {sender}'
        f' {_addresses(rng, 3)} NIL NIL NIL "<{rng.getrandbits(64):x}@mail.example>"'
    )
    items = rf"UID {number + 4000} FLAGS (\Seen) ENVELOPE ({envelope})"
    return f"* {number} FETCH ({items})\r\n".encode()


def imap_envelopes(count):
    """One subject in ten is a literal."""
    rng = random.Random(2)
    return [_fetch_response(rng, number + 1) for number in range(count)]


def _event(rng):
    start = _time(rng)
    return [
        "BEGIN:VEVENT",
        f"UID:{rng.getrandbits(64):x}@calendar.example",
        f"DTSTAMP:{_time(rng):%Y%m%dT%H%M%SZ}",
        f"DTSTART:{start:%Y%m%dT%H%M%SZ}",
        f"DTEND:{start + timedelta(hours=1):%Y%m%dT%H%M%SZ}",
        f"SUMMARY:{_words(rng, 2, 6)}",
        f"DESCRIPTION:{_words(rng, 3, 25)}",
        f"LOCATION:{_words(rng, 1, 3)}",
        f"ORGANIZER;CN={_words(rng, 2, 2)}:mailto:{_word(rng)}@calendar.example",
        "STATUS:CONFIRMED",
        "END:VEVENT",
    ]


def calendar(events):
    """Its lines are folded at 75 octets."""
    rng = random.Random(3)
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Example//Calendar//EN"]
    for _ in range(events):
        lines += _event(rng)
    return "".join(
        "\r\n ".join(line[at : at + 74] for at in range(0, len(line), 74)) + "\r\n"
        for line in [*lines, "END:VCALENDAR"]
    ).encode()
