"""Core rules, warnings, and grammars that are given together, imported or overridden."""

import pytest

import abnfc
from abnfc.infer.prose_references import reference
from abnfc.link import Options, check_text
from abnfc.lint.rule_warnings import warnings_of
from tests.shared_data import data_path


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**texts):
        for name, text in texts.items():
            (tmp_path / name).write_text(text)

    return write


def warnings(text, **options):
    return [
        (w.line, w.message) for w in warnings_of(check_text(text, Options(**options)))
    ]


def test_core_rules_are_hygienic():
    text = 'r = DIGIT HEXDIG\ndigit = "x"'
    module = abnfc.loads(text)
    assert module.RULES == ("r", "digit")
    assert (
        module.match_r("x7") and not module.match_r("77") and not module.match_r("xx")
    )
    assert [line for line, message in warnings(text) if "shadows" in message] == [2]


def test_a_restated_core_rule_is_silent():
    text = """
        r = ALPHA HEXDIG LWSP CHAR
        ALPHA = %x61-7A / %d65-90
        HEXDIG = DIGIT / "A" / "B" / "C" / "D" / "E" / "F"
        CRLF = CR LF
        LWSP = *(WSP / CRLF WSP)
        CHAR = <Defined in RFC 5234>
    """
    assert warnings(text) == []


def test_core_rules_are_those_of_the_rfc():
    published = abnfc.load(data_path("documents/rfc5234.txt"), sections="B.1")
    texts = [*map(chr, range(300)), "", "\r\n", "\r\n ", " \t\r\n\t", " \r\n"]
    assert len(published.RULES) == 16
    for name in published.RULES:
        ours = abnfc.loads('r = "a"', start=name)
        assert [ours.accepts(name, t) for t in texts] == [
            published.accepts(name, t) for t in texts
        ]


def test_warnings():
    text = 'r = "a" / "b" never\nnever = "x" never\norphan = part\npart = "p"'
    assert [
        (line, message.split(":")[0]) for line, message in warnings(text, start=("r",))
    ] == [
        (1, "this alternative of r matches nothing"),
        (2, "rule never matches nothing"),
        (3, "unreferenced rule orphan"),
        (4, "rule part is unreachable from r"),
    ]
    assert len(warnings(text)) == 3


@pytest.mark.parametrize(
    "text, options, message",
    [
        (
            'r = "a"\nR = "b"',
            {},
            r"(?s)2:1: error: .*two different.*1:1: note: r is first",
        ),
        ('r = "a"\nr = %s"a"', {}, "two different"),
        ('r =/ "a"', {}, "no base definition"),
        ("r = host", {}, r"defined in rfc3986.*--import rfc3986"),
        ('rule = "a"', {"start": "rul"}, "no rule is named rul; did you mean rule"),
        (
            "r = comment",
            {"imports": ["rfc5322", "rfc9110"]},
            "could come from rfc5322 and rfc9110",
        ),
        ('r = "a"', {"imports": "rfc1"}, "the bundled grammars are"),
        ('r = "a"', {"sections": 4}, "--section needs a document"),
    ],
)
def test_errors(text, options, message):
    with pytest.raises(abnfc.GrammarError, match=message):
        abnfc.loads(text, **options)


def test_undefined_rules_as_unknowns():
    module = abnfc.loads('r = "a" / "b" mystery\ns =/ "c"', allow_undefined=True)
    assert module.match_r("a") and not module.match_r("c") and module.match_s("c")
    for rule in "r", "s":
        with pytest.raises(module.Undecided):
            module.accepts(rule, "b")


def test_files_together_are_one_namespace(files):
    files(base='r = 1*verb VCHAR\nverb = "a"', more='VERB =/ "b"\nVCHAR =/ %xE9')
    for order in ("base", "more"), ("more", "base"):
        assert abnfc.load(*order).match_r("ab\xe9")


def test_imports_keep_their_own_names(files):
    files(lib='pair = item item\nitem = "x"\nunused = missing')
    module = abnfc.loads('r = pair item\nitem = "y"', imports="lib")
    assert module.RULES == ("r", "item")
    assert module.match_r("xxy") and not module.match_r("yyy")
    assert "from lib" in module.match_lib__item.__doc__
    with pytest.raises(
        abnfc.GrammarError, match="lib:3:10: error: undefined rule missing"
    ):
        abnfc.loads("r = unused", imports="lib")


def test_prose_references():
    text = """
        Host = uri-host [":" port]
        uri-host = <host, see [URI], Section 3.2.2>
        port = <port, see [URI], Section 3.2.3>
        comment = <Defined in RFC 5322>
    """
    module = abnfc.loads(text, imports=["rfc9110", "rfc3986", "rfc5322"])
    assert module.match_host("example.com:80") and not module.match_host("a:1:2")
    assert [node.text for node in module.parse("Host", "a:80").find_all("port")] == [
        "80"
    ]
    assert module.match_comment("(a\r\n b)")  # mail folds lines; HTTP does not
    alone = abnfc.loads(text)
    with pytest.raises(alone.Undecided):
        alone.match_host("example.com")
    assert (
        "not the RFC cited"
        in warnings("r = <port, see RFC 2396>", imports=("rfc3986",))[0][1]
    )


@pytest.mark.parametrize(
    "prose, name",
    [
        ("host, see [URI], Section 3.2.2", "host"),
        ("Language-Tag, defined in [RFC5646]", "Language-Tag"),
        ("URI as defined in RFC 3986", "URI"),
        ("URI from RFC3986", "URI"),
        ("Defined in Section 4 of RFC 3629", "own"),
        ("own", "own"),
        ("see section 4", None),
        ("text", None),
        ("any CHAR except CR", None),
        ("host, see RFC 3986, but without IPvFuture", None),
        ("base64 of a digest as per RFC 1864", None),
    ],
)
def test_which_prose_is_a_reference(prose, name):
    found = reference(prose, "own")
    assert (found and found.name) == name


def test_imports_supply_each_other(files):
    files(a="x = y\nz = <z, see [B]>", b='y = "1" [x]\nz = <z, see [A]>')
    module = abnfc.loads("r = x", imports=["a", "b"])
    assert module.match_r("111")
    documents = [
        data_path(f"documents/{n}")
        for n in ("rfc9112-to-be.xml", "rfc9110-to-be.xml", "rfc3986.txt")
    ]
    assert abnfc.load(documents[0], imports=documents[1:]).match_authority_form(
        "a.b:80"
    )
    circular = abnfc.loads("r = z", imports=["a", "b"])
    with pytest.raises(circular.Undecided):
        circular.match_r("1")


def test_extending_an_imported_rule_changes_only_the_copy():
    module = abnfc.loads(
        'r = port\nport =/ "*"', imports="rfc3986", start=["r", "authority"]
    )
    assert module.match_r("*") and module.match_r("80")
    assert not module.accepts("authority", "a:*")


def test_overrides(files):
    files(
        base='r = a b c URI\na = <a letter>\nb = "1"\nb =/ "2"\nc = (',
        fix='a = letter\nletter = ALPHA\nb = "3"\nc = ""\nport = 2DIGIT\nr =/ "!"',
    )
    module = abnfc.load("base", overrides="fix", imports="rfc3986")
    texts = ["x3s://h:80", "!", "x2s://h:80", "x3s://h:8"]
    assert [module.match_r(text) for text in texts] == [True, True, False, False]


UNDEFINED = {"sip-rfc3261-bap", "smtp-duesee", "gser-rfc3641-softlib", "fountain"}
REFUSED = {
    "http-rfc2616-bap": "RFC 2616",
    "tap-abnfgen": "weight",
    "irc-kgt": r"(?s)abnf:9:12: error.*abnf:27:\d+: error",
    "flint": r"abnf:186:\d+: error",
    "vcard-rfc6350-softlib": r"abnf:53:63: error",
    "sip-rfc3261-gosip": "(?s)same as Request-URI.*note: Request-URI is first",
}


def test_published_grammar_files():
    paths = sorted(data_path("grammars").iterdir())
    assert len(paths) > 30
    for path in paths:
        if path.stem in UNDEFINED or path.stem in REFUSED:
            with pytest.raises(
                abnfc.GrammarError, match=REFUSED.get(path.stem, "undefined rule")
            ):
                abnfc.load(path)
        if path.stem not in REFUSED:
            assert abnfc.load(path, allow_undefined=path.stem in UNDEFINED).RULES
