"""The bundled semantics give the verdicts of their standards' words."""

from datetime import date
from email.utils import parsedate_to_datetime
from functools import cache

import pytest

import abnfc
from abnfc.testgen.semantics import specify
from tests.shared_data import read_jsonl

POST = "POST / HTTP/1.1\r\nHost: a\r\n"
CHUNKED = POST + "Transfer-Encoding: chunked\r\n\r\n"
TO_HEAD = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n"

# By grammar and rule: valid texts, then texts that only the words forbid.
VERDICTS = {
    ("rfc3339", "date-time"): (
        [
            "1985-04-12T23:20:50.52Z",
            "1990-12-31T23:59:60Z",
            "1990-12-31T15:59:60-08:00",
            "1991-01-01T05:29:60+05:30",
            "2000-02-29t00:00:00z",
            "0000-02-29T00:00:00+23:59",
        ],
        [
            "2023-09-31T00:00:00Z",
            "1900-02-29T00:00:00Z",
            "2023-00-01T00:00:00Z",
            "2023-13-01T00:00:00Z",
            "2023-01-00T00:00:00Z",
            "2023-01-01T24:00:00Z",
            "2023-01-01T00:60:00Z",
            "2023-01-01T00:00:00+24:00",
            "1990-12-31T23:59:61Z",
            "1990-12-30T23:59:60Z",
            "1990-12-31T23:59:60-08:00",
        ],
    ),
    ("rfc5322", "date-time"): (
        [
            "Fri, 21 Nov 1997 09:55:06 -0600",
            "Fri, 21 Nov 97 09:55:06 GMT",
            "Sat, 1 Jan 00 00:00 Z",
            "Sat, 1 Jan 100 00:00 Z",
            "Thu,\r\n 13 Feb (a 1:1 \\) (b)) 1969 23:32 -0330 (Newfoundland Time)",
            "31 Dec 1998 23:59:60 +9959",
        ],
        [
            "Thu, 21 Nov 1997 09:55:06 -0600",
            "31 Sep 1997 09:55 GMT",
            "29 Feb 1900 00:00 +0000",
            "0 Jan 2000 00:00 +0000",
            "1 Jan 1899 00:00 +0000",
            "1 Jan 2000 24:00 +0000",
            "1 Jan 2000 00:00:61 +0000",
            "1 Jan 2000 00:00 +0060",
        ],
    ),
    ("rfc5646", "Language-Tag"): (
        [
            "sl-rozaj-biske-1994",
            "en-a-myext-b-another",
            "en-a-bbb-x-a-ccc",
            "de-1901-a-1901",
            "x-a-a",
            "zh-cmn-Hans-CN",
            "zh-min-nan",
        ],
        ["de-DE-1901-1901", "sl-rozaj-ROZAJ", "ar-a-aaa-b-bbb-A-ccc", "zh-cmn-yue"],
    ),
    ("rfc9051", "command"): (
        [
            "a LOGIN {4}\r\nuser {4+}\r\npass\r\n",
            "a LOGIN {4}\r\nuser {3}\r\na b\r\n",
            "a SEARCH BODY {1}\r\nx SEEN\r\n",
            "a SELECT {0}\r\n\r\n",
            "a FETCH 4294967295 ALL\r\n",
        ],
        [
            "a SELECT {4}\r\nINBOX\r\n",
            "a SELECT {6}\r\nINBOX\r\n",
            "a FETCH 4294967296 ALL\r\n",
            "a SEARCH LARGER 9223372036854775808\r\n",
        ],
    ),
    ("rfc9112", "chunked-body"): (
        ['A;a="b"\r\n0123456789\r\n00\r\nA: b\r\n\r\n', "5\r\n0\r\n\r\n\r\n0\r\n\r\n"],
        ["4\r\nhello\r\n0\r\n\r\n", "1\r\na\r\n6\r\nhello\r\n0\r\n\r\n"],
    ),
    ("rfc9112", "HTTP-message"): (
        [
            POST + "\r\n",
            POST + "content-length: 005 \r\n\r\nhello",
            CHUNKED + "1\r\na\r\n0\r\n\r\n",
            POST + "Transfer-Encoding: gzip, Chunked\r\n\r\n0\r\n\r\n",
            "HTTP/1.1 200 OK\r\n\r\nto the end",
            TO_HEAD,
        ],
        [
            POST + "\r\nhello",
            POST + "Content-Length: 4\r\n\r\nhello",
            POST + "Content-Length: 6\r\n\r\nhello",
            POST + "Content-Length: +5\r\n\r\nhello",
            POST + "Content-Length: 5, 5\r\n\r\nhello",
            POST + "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
            POST + "Transfer-Encoding: gzip\r\n\r\n",
            CHUNKED + "2\r\na\r\n0\r\n\r\n",
            POST + "Transfer-Encoding: chunked, chunked\r\n\r\n0\r\n\r\n",
            "GET : HTTP/1.1\r\nHost: a\r\n\r\n",
            "HTTP/1.1 204 \r\n\r\na",
        ],
    ),
}


@cache
def bundled(name):
    return specify(abnfc.load(name), name)


@pytest.mark.parametrize("name, rule", VERDICTS)
def test_verdicts(name, rule):
    specification, (valid, invalid) = bundled(name), VERDICTS[name, rule]
    assert [t for t in valid if not specification.accepts(rule, t)] == []
    assert [t for t in invalid if not specification.module.accepts(rule, t)] == []
    assert [t for t in invalid if specification.accepts(rule, t)] == []


@pytest.mark.parametrize("name, rule", VERDICTS)
def test_what_is_generated_has_the_verdict_that_it_should(name, rule):
    specification = bundled(name)
    generator = specification.Generator(0, octets=True)
    for _ in range(25):
        assert specification.accepts(rule, generator.generate(rule))
        assert not specification.accepts(rule, generator.near_miss(rule))


def test_the_calendar_is_pythons():
    for year in 1900, 2000, 2023, 2024:
        for month in range(14):
            for day in 0, 1, 28, 29, 30, 31, 32:
                text = f"{year}-{month:02}-{day:02}"
                if bundled("rfc3339").accepts("full-date", text):
                    date.fromisoformat(text)
                else:
                    pytest.raises(ValueError, date.fromisoformat, text)


def test_generated_mail_dates_are_real():
    generator = bundled("rfc5322").Generator(0, style="plain")
    for text in (generator.generate("date") for _ in range(40)):
        assert parsedate_to_datetime(f"{text} 00:00 +0000").year >= 1900


@pytest.mark.parametrize(
    "head, valid",
    [
        ("Date: Fri, 21 Nov 1997\r\n 09:55:06 -0600 (31 Sep)", True),
        ("Date: 31 Sep 1997 09:55 GMT", False),
        ("DATE : Thu, 21 Nov 1997 09:55 GMT", False),
        ("Date: soon", False),
        ("Date: 21 Nov 2010 9:55:06 -0600", False),
        ("Date: 1 Jan 2000 00:00 Z\r\nReceived: by a; 30 Feb 2000 00:00 Z", False),
        ("Date: 1 Jan 2000 00:00 Z\r\nX-Date: 30 Feb 2000 00:00 Z", True),
        ("Date: 1 Jan 2000 00:00 Z\r\n\r\nDate: 30 Feb 2000 00:00 Z", True),
    ],
)
def test_a_wrong_date_does_not_pass_as_an_optional_field(head, valid):
    message = f"From: a@b\r\n{head}\r\n"
    assert bundled("rfc5322").module.accepts("message", message)
    assert bundled("rfc5322").accepts("message", message) == valid


def test_the_timestamps_of_a_public_suite():
    cases = [c for c in read_jsonl("suites/formats.jsonl") if c["rule"] == "date-time"]
    assert cases
    for case in cases:
        valid = bundled("rfc3339").accepts("date-time", case["input"])
        assert valid == (case["verdict"] == "accept"), case["name"]


@pytest.mark.parametrize(
    "profile, name, rule",
    [
        ("http", "rfc9112", "HTTP-message"),
        ("imap", "rfc9051", "command"),
        ("mail", "rfc5322", "date-time"),
    ],
)
def test_a_profile_takes_the_semantics_of_its_rfc(profile, name, rule):
    specification = specify(abnfc.load(profile), name)
    valid, invalid = VERDICTS[name, rule]
    assert [t for t in valid if not specification.accepts(rule, t)] in ([], [TO_HEAD])
    assert [t for t in invalid if specification.accepts(rule, t)] == []
    generator = specification.Generator(0, octets=True)
    assert all(specification.accepts(rule, generator.generate(rule)) for _ in range(9))


def test_an_extension_that_the_profile_lacks_may_have_literals(tmp_path):
    (mine := tmp_path / "mine.abnf").write_text('command-any =/ "NEW" SP literal\n')
    specification = specify(abnfc.load("rfc9051", overrides=mine), "rfc9051")
    assert specification.accepts("command", "a NEW {2}\r\nhi\r\n")
    assert not specification.accepts("command", "a NEW {3}\r\nhi\r\n")


@pytest.mark.parametrize(
    "text, tolerated",
    [
        ("GET / HTTP/1.1\nHost: a\n\n", True),
        ("\r\nGET  /\tHTTP/1.1 \r\n\r\n", True),
        ("HTTP/1.1 200\r\n\r\n", True),
        (POST + "A: b\r\n c\0\r\n\r\n", True),
        (POST + "Content-Length: 1, 1\r\n\r\na", True),
        (CHUNKED + "0\r\nA: b\n\n", True),
        (
            POST + "Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
            True,
        ),
        (POST + "Content-Length: 1, 2\r\n\r\na", False),
        (POST + "Content-Length: 2\n\na", False),
        (POST + "A : b\r\n\r\n", False),
        (CHUNKED + "1\na\r\n0\r\n\r\n", False),
        ("GET / HTTP/1.1\r\n", False),
        ("", False),
    ],
)
def test_what_an_http_recipient_may_take(text, tolerated):
    assert not bundled("rfc9112").accepts("HTTP-message", text)
    assert bundled("rfc9112").tolerates("HTTP-message", text) == tolerated
