"""Real RFCs, by their numbers."""

import pytest

from tests.rfcs import corpus, digests
from tests.shared_data import DATA, data_path, read_jsonl

CASES = read_jsonl("rfc-verdicts.jsonl") if DATA.is_dir() else []


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    return str(corpus.unpack(tmp_path_factory.mktemp("rfcs")))


def test_the_cases_are_there(mirror):
    assert CASES


def test_every_surveyed_rfc_has_digests():
    assert sorted(digests.recorded()) == sorted(corpus.with_abnf())


@pytest.mark.parametrize("number", sorted(digests.recorded())[::12])
def test_rules_and_bindings_are_as_recorded(mirror, number):
    assert digests.of_rfc(number, mirror) == digests.recorded()[number]


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: "-".join([*case["grammar"], case["rule"]])
)
def test_verdicts(run, mirror, case):
    command = ["match", *case["grammar"], "--rfc-dir", mirror, "--rule", case["rule"]]
    for status, texts in enumerate([case["accept"], case["reject"]]):
        for text in texts:
            result = run(*command, "--input", text)
            assert result.exit_code == status, f"{text!r}: {result.output}"


SIEVE = (
    'require ["a", "b"];\r\nif anyof (not size :over 1K, true) { # c\r\n keep; }\r\n'
)
YANG = 'prefix p; /* a */ namespace "urn:a"; yang-version 1.1; // b\n'
AUTHRES = "Authentication-Results: mx.example; spf=pass smtp.mailfrom={}@a.example\r\n"
DATE, FROM, TO = "Date: 1 Jan 99 10:00 -0500\r\n", "From: a@b.c\r\n", "To: d@e.f\r\n"
PATCHED = [
    ("rfc822", "fields", {DATE + FROM + TO: "y", TO + DATE + FROM: "y", "To": "n"}),
    ("rfc2616", "token", {"a-b": "y", "a b": "n"}),
    ("rfc6455", "Sec-WebSocket-Key", {"AAAAAA==": "y", "AAAAAA ==": "n"}),
    ("rfc9271", "command", {"LIST UPS": "y", "PASSWORD a": "y", "sekret": "n"}),
    ("rfc3081", "ackno", {"0": "y", "4294967295": "y", "4294967296": "n", "": "n"}),
    ("rfc3081", "window", {"2147483647": "y", "999999999": "y", "2147483650": "n"}),
    ("rfc5228", "start", {SIEVE: "y", 'fileinto "x";': "y", 'fileinto "x"': "n"}),
    ("rfc6020", "status-stmt", {"status /* a */ current;": "?", "status;": "n"}),
    ("rfc7950", "module-header-stmts", {YANG: "?"}),
    ("rfc6265", "domain-value", {"1st.example": "y", "a-.example": "n"}),
    ("rfc6350", "mediatype", {'a/b;c="d e"': "y", "a/b;c=d e": "n"}),
    ("rfc6455", "ws-frame", {"\x81\x02hi": "?", "\x81": "n"}),
    ("rfc6797", "Host", {"Host: a.example": "y", "Host: Host: a": "n"}),
    ("rfc3464", "arrival-date-field", {"Arrival-Date: 7 Jul 1994 17:15 -0400": "y"}),
    ("rfc7208", "ip6", {"ip6:2001:db8::/32": "y", "ip6:2001:::/32": "n"}),
    ("rfc8089", "file-URI", {"file://[fe80::1%25en0]/a": "y", "file://a b/": "n"}),
    (
        "rfc8601 --bytes",
        "authres-header-field",
        {AUTHRES.format("jörg"): "y", AUTHRES.format("a b"): "n"},
    ),
]


@pytest.mark.parametrize("rfc, rule, expected", PATCHED, ids=[c[0] for c in PATCHED])
def test_patched_verdicts(verdicts, mirror, rfc, rule, expected):
    arguments = f"{rfc} --rfc-dir {mirror} --rfc-dir {data_path('rfcs-more')}"
    assert verdicts(arguments, rule, *expected) == "".join(expected.values())
