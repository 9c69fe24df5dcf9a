"""Rows that hold the profiles against hand-written parsers of their protocols.

Both sides read the same fields, and a row fails unless they get the same values.
"""

import re
from functools import partial
from importlib import import_module

from tests.benchmarks import protocol_traffic
from tests.benchmarks.measuring import best, fresh, speed_up, timing
from tests.differential.peers import NotInstalled

_COUNT = 3000
_ROUNDS = 5
_PIECE = 1 << 16


def _peer(name):
    try:
        return import_module(name)
    except ImportError:
        raise NotInstalled(f"the module {name} is not installed") from None


def _row(work, against, profile, ours, theirs):
    assert ours(fresh(profile)) == theirs(), f"{against} reads other values"
    return speed_up(
        work, against, timing(profile, ours, _ROUNDS), best(theirs, _ROUNDS)
    )


def _messages(module, rule, keep, stream):
    reader = module.Reader(rule, keep=keep)
    for start in range(0, len(stream), _PIECE):
        yield from reader.feed(stream[start : start + _PIECE])
    yield from reader.close()


def read_requests(stream, module):
    keep, found = ["method", "request-target", "field-line", "message-body"], []
    for tree in _messages(module, "HTTP-message", keep, stream):
        method, target, *lines, body = [node.text for node in tree.children]
        fields = [line.partition(b":") for line in lines]
        fields = [(name.lower(), value.strip()) for name, _, value in fields]
        found.append((method, target, fields, body))
    return found


def http_requests(scratch):
    """h11 gets a connection for each request, which spares it writing the responses."""
    h11, requests = _peer("h11"), protocol_traffic.http_requests(_COUNT)

    def theirs():
        found = []
        for request in requests:
            connection = h11.Connection(h11.SERVER)
            connection.receive_data(request)
            head, body, _ = (connection.next_event() for _ in range(3))
            found.append((head.method, head.target, list(head.headers), body.data))
        return found

    ours = partial(read_requests, b"".join(requests))
    work = "3,000 HTTP requests with bodies; method, target, fields and body read"
    yield _row(work, "h11", "http", ours, theirs)


def _string(node):
    """The value of an IMAP string that has no backslash."""
    text = node.text
    return text[1:-1] if text[:1] == b'"' else text.partition(b"\r\n")[2]


def read_envelopes(stream, module):
    keep = ["uniqueid", "env-subject", "env-from", "env-to"]
    keep, found = [*keep, "addr-name", "addr-mailbox", "addr-host"], []
    for tree in _messages(module, "response-data", keep, stream):
        parts = tree["env-from"].children + tree["env-to"].children
        strings = [_string(part) for part in parts]
        people = list(zip(strings[::3], strings[1::3], strings[2::3], strict=True))
        found.append((int(tree["uniqueid"].text), _string(tree["env-subject"]), people))
    return found


def imap_envelopes(scratch):
    """IMAPClient gets the responses already cut up, as imaplib hands them over."""
    parser = _peer("imapclient.response_parser")
    responses, parts = protocol_traffic.imap_envelopes(_COUNT), []
    for response in responses:
        line = response[2:-2].replace(b" FETCH", b"", 1)
        if literal := re.match(rb"(.*\{(\d+)\})\r\n(.*)", line):
            head, size, rest = literal[1], int(literal[2]), literal[3]
            parts += [(head, rest[:size]), rest[size:]]
        else:
            parts.append(line)

    def theirs():
        found = []
        for uid, items in parser.parse_fetch_response(parts).items():
            envelope = items[b"ENVELOPE"]
            people = [(a.name, a.mailbox, a.host) for a in envelope.from_ + envelope.to]
            found.append((uid, envelope.subject, people))
        return found

    ours = partial(read_envelopes, b"".join(responses))
    work = "3,000 IMAP envelopes; UID, subject, sender and recipients read"
    yield _row(work, "IMAPClient", "imap", ours, theirs)


def read_events(text, module):
    keep = ["eventc", "uid", "dtstart", "summary", "description"]
    return [
        [line.text.partition(b":")[2][:-2] for line in event.children]
        for event in module.parse("icalstream", text, keep=keep).children
    ]


def calendar_events(scratch):
    icalendar, text = _peer("icalendar"), protocol_traffic.calendar(_COUNT)

    def theirs():
        return [
            [
                event["UID"].encode(),
                event["DTSTART"].to_ical(),
                event["SUMMARY"].encode(),
                event["DESCRIPTION"].encode(),
            ]
            for event in icalendar.Calendar.from_ical(text).walk("VEVENT")
        ]

    work = "a calendar of 3,000 events; UID, start, summary and description read"
    yield _row(work, "icalendar", "icalendar", partial(read_events, text), theirs)
