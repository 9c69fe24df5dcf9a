"""The bundled standards, against their sources and on examples (model-labelled)."""

import re
from functools import cache

import pytest

import abnfc
from abnfc.documents import bundled_grammars
from abnfc.documents.grammar_text import read_file
from abnfc.grammar.model import Call, Repetition, Unknown
from abnfc.link.namespace import Namespace
from abnfc.syntax import tree
from abnfc.syntax.lowering import either, lower
from abnfc.syntax.parser import parse
from tests.shared_data import ROOT, data_path, read_jsonl

NAMES = bundled_grammars.names()

# A file of the public data, then the sections that hold the grammar.
SOURCES = {
    "rfc3261": ["documents/rfc3261.txt", "25.1"],
    "rfc3339": ["documents/rfc3339.txt", "5.6"],
    "rfc3629": ["grammars/utf8-rfc3629-kgt.abnf"],
    "rfc3966": ["grammars/tel-rfc3966-bap.abnf"],
    "rfc3986": ["documents/rfc3986.txt"],
    "rfc3987": ["grammars/iri-rfc3987-aas.abnf"],
    "rfc5234": ["documents/rfc5234.txt", "4"],
    "rfc5322": ["documents/rfc5322.txt"],
    "rfc5646": ["documents/rfc5646.txt", "2.1"],
    "rfc8259": ["documents/rfc8259.txt"],
    "rfc9051": ["documents/rfc9051.txt", "9"],
    "rfc9110": ["documents/rfc9110-to-be.xml"],
    "rfc9112": ["documents/rfc9112-to-be.xml"],
}

# Each rule that differs from its source, or is added: (accepted, rejected).
DIFFERENCES = {
    "rfc3261": {
        "digest-uri-value": (["sip:bob@example.com", "tel:+1"], ["*", "/index"]),
        "srvr": (["u@[::1]", "a.b:5060", ""], ["u@@[::1]"]),
        "IPv4address": (["192.0.2.255"], ["444.555.666.777", "192.0.2.01"]),
        "IPv6address": (["2001:db8::192.0.2.1", "::"], ["2001:db8:::192.0.2.1", "1"]),
        "dec-octet": (["0", "199", "255"], ["256", "00"]),
        "h16": (["0", "fFfF"], ["", "12345"]),
        "ls32": (["a:b", "192.0.2.1"], ["a", "a:b:c"]),
        "telephone-subscriber": (
            ["+1-212-555-0101;ext=7", "*31%23;phone-context=example.com"],
            ["5550101", "*31#;phone-context=example.com", "bob"],
        ),
        "tel-local-digits": (["555-01AB", "%2331"], ["-", "#31", "%41"]),
        "tel-par": ([";isub=a/b", ";x=%5B", ";x"], [";isub=a@b", ";x=[", ";x=a:b"]),
    },
    "rfc3966": {"isdn-subaddress": ([";isub=a/b"], [";isub=a@b", ";isub=a;ext=1"])},
    "rfc5234": {
        "rulelist": (["a = b\r\n ; note\r\n\r\n"], ["a = b", "a = b\n", " a = b\r\n"]),
        "elements": (["a / b \t"], ["a\r\n ", "a ; note\r\n "]),
        "char-val": (['"a"', '%s"a"', '%I"a"'], ['%x"a"', "'a'"]),
        "case-insensitive-string": (['"a"', '%i"a"'], ['%s"a"']),
        "case-sensitive-string": (['%s"a"'], ['"a"', '%s "a"']),
        "quoted-string": (['""', '"a b"'], ['"""', '"\t"']),
    },
    "rfc5322": {
        "obs-unstruct": (["a\r\n b", "\n\ra\r", "\0"], ["a\r\nb", "\r\n"]),
        "obs-FWS": (["\r\n \r\n ", " \r\n\t"], ["", " \r\n", "\r\n\r\n "]),
        "received": (
            [
                f"Received:{x}; 1 May 2024 12:00 GMT\r\n"
                for x in ("", " ", " (a)", " b")
            ],
            ["Received: (a)\r\n"],
        ),
        "obs-received": (["Received : (a)\r\n", "Received:\r\n"], ["Received: ;\r\n"]),
        "zone": ([" GMT", "GMT", " +0100"], ["+0100", " J"]),
    },
    "rfc9051": {
        "ATOM-CHAR": (["a", "[", "}"], ["]", "{", " "]),
        "TEXT-CHAR": (["\t", "\x7f"], ["\r", "\0", "\x80"]),
        "QUOTED-CHAR": (["a", '\\"', "é".encode()], ['"', "\\a", b"\xe9"]),
        "resp-text-code": (["X-NEW a [b"], ["X-NEW a]", "X-NEW "]),
        "tag": (["A001", "a]"], ["a+", "*", ""]),
    },
    "rfc9110": {
        "ranges-specifier": (["bytes= 0-999, 4500-5499, -1000"], ["bytes =0-1"]),
    },
}

SIP_REQUEST = (
    "OPTIONS sip:kim@example.com SIP/2.0\r\n"
    "Via: SIP/2.0/UDP 192.0.2.4:5060;branch=z9hG4bK1\r\n"
    "CSeq: 1 OPTIONS\r\n\r\n"
)

EXAMPLES = {
    "rfc3261": {
        "SIP-message": ([SIP_REQUEST, "SIP/2.0 200 OK\r\n\r\n"], [SIP_REQUEST[:-2]]),
        "SIP-URI": (
            ["sip:+1-212-555-0101:pw@example.com;user=phone", "sip:[2001:db8::1]:5060"],
            ["sip:@example.com", "sip:#1;phone-context=a@example.com"],
        ),
        "Authorization": (['Authorization: Digest uri="sip:a.b"'], ["Authorization:"]),
    },
    "rfc3339": {
        "date-time": (
            ["2024-02-29T23:59:60.5+01:00", "2024-13-01t00:00:00z"],
            ["2024-02-29 12:00:00Z", "2024-02-29T12:00:00"],
        ),
    },
    "rfc3629": {
        "UTF8-octets": (
            ["aé€\U0010ffff".encode()],
            [b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82"],
        ),
    },
    "rfc3966": {
        "telephone-uri": (
            ["tel:+1-212-555-0101;ext=7", "tel:*31#;phone-context=example.com"],
            ["tel:5550101", "tel:+1 212"],
        ),
    },
    "rfc3986": {
        "URI": (["http://[::1]:80/a?b#c", "a:"], ["//a", "http://a/%zz", "a:é"]),
        "URI-reference": (["", "../a"], ["1:a"]),
    },
    "rfc3987": {
        "IRI": (["http://例え.test/é?\ue000", "a:"], ["a:\ue000", "é:a", "a:\ufffe"]),
    },
    "rfc4647": {
        "language-range": (["*", "de-CH-1996"], ["de-*", "1a", "de-abcdefghi"]),
        "extended-language-range": (["*-CH", "de-*-1996"], ["de-", "d*", "1a"]),
    },
    "rfc5234": {"rulelist": (['a = 1*b\r\n  / %s"c"\r\n'], ["a = b | c\r\n"])},
    "rfc5322": {
        "message": (["From: a@example.com\r\n\r\nHello\r\n"], ["Hello\r\n"]),
        "subject": (["Subject: a\r\n b\r\n"], ["Subject: a\r\nb\r\n"]),
        "addr-spec": (['"a b"@[192.0.2.1]', "a(x(y))@b"], ["a..b@c", "a@", "a b@c"]),
        "date-time": (["Thu, 29 Feb 2024 12:00 +0100"], ["2024-02-29T12:00:00Z"]),
    },
    "rfc5646": {
        "Language-Tag": (
            ["zh-Hant-TW", "de-CH-1996-u-co-phonebk-x-a", "i-klingon"],
            ["en_GB", "en-a", "i-unknown"],
        ),
    },
    "rfc8259": {"JSON-text": (['{"a": [-1.5e3, "\\u00e9"]}'], ["[1,]", "01", "True"])},
    "rfc9051": {
        "command": (
            ["a1 UID FETCH 1:* (FLAGS BODY.PEEK[HEADER]<0.99>)\r\n"],
            ["a1 FETCH 0 FLAGS\r\n", "a1  NOOP\r\n"],
        ),
        "response": (
            ['* LIST (\\Noselect) "/" "Entwürfe"\r\na1 OK done\r\n'.encode()],
            ["* 3 EXISTS\r\n"],
        ),
    },
    "rfc9110": {
        "Host": (["example.com:80", "[::1]"], ["example.com:http", "a@b"]),
        "Allow": (["", "GET, PUT"], ["GET,,PUT"]),
        "Accept-Language": (["da, en-GB;q=0.8, *;q=0"], ["en;q=2", "en_GB"]),
        "Content-Language": (["mi, zh-Hant"], ["*"]),
        "From": (["Kim <kim@example.com>"], ["kim"]),
        "Date": (["Thu, 29 Feb 2024 12:00:00 GMT"], ["thu, 29 Feb 2024 12:00:00 GMT"]),
        # HTTP and email both have a rule of this name.
        "quoted-string": (['"\xe9"'], [' "a"']),
        "mailbox": ([' "a"@b'], ['"\xe9"@b']),
    },
    "rfc9112": {
        "HTTP-message": (
            ["GET /a?b HTTP/1.1\r\nHost: a\r\n\r\n", b"HTTP/1.1 200 \r\n\r\n\xff"],
            ["GET / HTTP/1.1\r\nHost : a\r\n\r\n", "GET / http/1.1\r\n\r\n"],
        ),
        "authority-form": (["example.com:443"], ["example.com", "a:1:2"]),
        "chunked-body": (["2;a=b\r\nhi\r\n0\r\n\r\n"], ["2\r\nhi\r\n"]),
    },
}


@cache
def module_of(name):
    return abnfc.load(name)


def rules_of(path, *sections, prefix=""):
    """Expressions by name. Layout and notation do not count, but order does."""

    def resolve(node):
        if isinstance(node, tree.Prose):
            return Unknown(node.text)
        return Call(node.name.removeprefix(prefix))

    space = Namespace()
    space.add(parse(read_file(str(path), sections), False)[0])
    return {
        entry.head.name.removeprefix(prefix): either(
            lower(branch, resolve, Call("OWS")) for branch in entry.branches
        )
        for entry in space.entries.values()
        if entry.head.name.startswith(prefix)
    }


def published(name):
    file, *sections = SOURCES[name]
    # Two of the copies depart from their RFC: one prefixes every name, and the
    # other drops the brackets of a prose value.
    prefix = "TEL-" if name == "rfc3966" else ""
    rules = rules_of(data_path(file), *sections, prefix=prefix)
    if name == "rfc3987":
        assert rules["ipath-empty"] == Repetition(Call("ipchar"), 0, 0)
        rules["ipath-empty"] = Repetition(Unknown("ipchar"), 0, 0)
    return rules


def test_every_grammar_is_covered():
    assert sorted(EXAMPLES) == NAMES
    assert sorted([*SOURCES, "rfc4647"]) == NAMES  # the data has no copy of that one


@pytest.mark.parametrize("name", SOURCES)
def test_only_the_named_rules_differ_from_the_source(name):
    ours, theirs = rules_of(name), published(name)
    differing = {rule for rule in ours | theirs if ours.get(rule) != theirs.get(rule)}
    assert differing == set(DIFFERENCES.get(name, ()))


def test_sip_addresses_are_those_of_rfc3986():
    sip, uri = rules_of("rfc3261"), rules_of("rfc3986")
    for rule in "IPv4address", "IPv6address", "dec-octet", "h16", "ls32":
        assert sip[rule] == uri[rule]


@pytest.mark.parametrize("name", NAMES)
def test_a_grammar_has_a_notice_and_terms_for_each_of_its_rfcs(name):
    text = bundled_grammars.named(name).path.read_text("utf-8")
    notices = re.findall(r"^; Copyright \([cC]\) ", text.partition("\n\n")[0], re.M)
    terms = re.findall(r"^; The terms of RFC (\d+)$", text, re.M)
    assert f"rfc{terms[0]}" == name and len(notices) == len(terms)


def test_strings_are_those_of_rfc7405():
    update = rules_of(data_path("documents/rfc7405.txt"), "2.2")
    assert len(update) == 4
    assert update.items() <= rules_of("rfc5234").items()


@pytest.mark.parametrize("name", NAMES)
def test_the_manual_lists_it_and_its_file_names_the_differences(name):
    header = bundled_grammars.named(name).path.read_text("utf-8").partition("\n\n")[0]
    manual = (ROOT / "docs" / "reference" / "standards.md").read_text("utf-8")
    assert f"| `{name}` |" in manual
    listed = header.partition("; Differences")[2]
    assert bool(listed) == (name in DIFFERENCES)
    for rule in DIFFERENCES.get(name, ()):
        assert rule in re.findall(r"[\w-]+", listed)


@pytest.mark.parametrize(
    "name, rule, accepted, rejected",
    [
        pytest.param(name, rule, *cases, id=f"{name}-{rule}")
        for table in (DIFFERENCES, EXAMPLES)
        for name, rules in table.items()
        for rule, cases in rules.items()
    ],
)
def test_examples(name, rule, accepted, rejected):
    accepts = module_of(name).accepts
    assert [text for text in accepted + rejected if accepts(rule, text)] == accepted


def test_imap_character_sets_are_what_the_prose_says():
    def octets(rule, before=b""):
        accepts = module_of("rfc9051").accepts
        return {n for n in range(256) if accepts(rule, before + bytes([n]))}

    char, text = octets("CHAR"), octets("TEXT-CHAR")
    assert char == set(range(1, 128))
    assert text == char - set(b"\r\n")
    assert octets("ATOM-CHAR") == char - octets("atom-specials")
    assert octets("QUOTED-CHAR") == text - octets("quoted-specials")
    assert octets("resp-text-code", b"X ") == text - set(b"]")
    assert octets("tag") == octets("ASTRING-CHAR") - set(b"+")


def test_a_sip_telephone_subscriber_is_a_user_and_a_telephone_number():
    sip, tel = module_of("rfc3261"), module_of("rfc3966")
    generator = sip.Generator(seed=1, coverage=True)
    for _ in range(200):
        text = generator.generate("telephone-subscriber")
        digits, semicolon, parameters = text.partition(";")
        assert sip.match_user(text)
        unescaped = digits.replace("%23", "#") + semicolon + parameters
        assert tel.match_telephone_subscriber(unescaped)


def test_the_abnf_errata_take_away_ambiguity():
    text = "a = b\r\n ; note\r\n"
    document = abnfc.load(data_path("documents/rfc5234.txt"), sections="4")
    assert document.is_ambiguous("rulelist", text)
    assert not module_of("rfc5234").is_ambiguous("rulelist", text)


def test_public_format_cases():
    cases = read_jsonl("suites/formats.jsonl")
    assert cases
    for case in cases:
        module = module_of(re.search(r"rfc\d+", case["grammar"])[0])
        verdict = module.accepts(case["rule"], case["input"])
        assert verdict == (case["verdict"] == "accept"), case["name"]


@pytest.mark.parametrize("name", NAMES)
def test_every_rule_is_decidable(run, name):
    result = run("rules", name)
    assert result.exit_code == 0
    assert not re.search("an unknown|matches nothing", result.stdout)


@pytest.mark.parametrize("name", NAMES)
def test_only_http_needs_more_than_standard_abnf(run, name):
    result = run("check", name, "--strict")
    has_lists = name in ("rfc9110", "rfc9112")
    assert result.exit_code == (2 if has_lists else 0)
    assert ("'#' list" in result.stderr) == has_lists


@pytest.mark.parametrize("name", NAMES)
def test_every_grammar_passes_its_round_trip(run, tmp_path, name):
    assert run("build", name, "-o", "oracle.py").exit_code == 0
    assert (tmp_path / "oracle.py").is_file()


def test_list(run):
    lines = run("list").stdout.splitlines()
    profiles = bundled_grammars.profile_names()
    assert [line.split()[0] for line in lines] == [*NAMES, *profiles]
    assert "rfc9112  HTTP/1.1 messages (imports rfc9110, rfc3986)" in lines


def test_recipient_lists_take_empty_elements():
    http = abnfc.load("rfc9110", start="Allow", lists="recipient")
    assert http.match_allow("GET,,PUT")


def test_an_import_brings_its_own_imports():
    module = abnfc.loads('origin = "https://" Host', imports="rfc9110")
    assert module.match_origin("https://example.com:80")
    assert not module.match_origin("https://example.com:http")


@pytest.mark.parametrize(
    "label, accepted, rejected",
    [("[URI]", "a%20b", "a b"), ("[SIP]", "a.b", "a%20b"), ("RFC 3261", "a", "a_b")],
)
def test_a_citation_chooses_between_imports(label, accepted, rejected):
    module = abnfc.loads(f"h = <host, see {label}>", imports=["rfc3986", "rfc3261"])
    assert module.match_h(accepted)
    assert not module.match_h(rejected)
