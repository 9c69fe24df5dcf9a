"""Which RFC a name is taken from. RFCs 101 and 102 disagree on `token` and `host`."""

from pathlib import Path

import pytest

from abnfc import GrammarError
from abnfc.link import Options, check_files

BOTH = [("SIP", 101), ("7", 102)]


@pytest.fixture(autouse=True)
def sources(publish):
    common = 'digits = 1*DIGIT\nhost = token *("." token)\n'
    publish(101, f'{common}token = 1*ALPHA\nHCOLON = *WSP ":"')
    publish(102, f'{common}token = 1*(ALPHA / "|")\nlist-item = token ";"')


@pytest.fixture
def origins(publish):
    """What RFC 200, with this text, takes each name for; else why it does not."""

    def of(body, cites=BOTH, options=None, **front):
        publish(200, body, cites=cites, **front)
        checked = check_files(["rfc200"], Options(**options or {}))
        own = (each for each in checked.origins if "rfc200" in each.span.file)
        return {each.subject: each.target or each.reason for each in own}

    return of


FROM_102 = {
    "prose": "token = <token, see [7], Section 3>",
    "prose without the name": "token = <Defined in RFC 102>",
    "prose on a definition": "token = <token definition from RFC 102>",
    "comment on the rule": "other = token ; token is from [7]",
    "comment that only cites": "b = token ; see RFC 102",
    "comment above": "; The token rule is imported from [7].\n\nother = 1*DIGIT",
    "sentence": 'The "token" rule is defined in Section 2 of [7].',
    "two sources": 'In this ABNF, "host" is from [SIP], and "token" is from [7].',
    "list": "These rules are imported from [7]:\n\no  digits\n\no  token",
    "all the rest": "Rules that are not defined here are taken from [7].",
    "other names": "other = list-item",
    "grammar": "This extends the grammar of [7].",
}


@pytest.mark.parametrize("kind", FROM_102)
def test_each_kind_of_evidence(origins, kind):
    user = "" if kind == "comment that only cites" else 'pair = token "=" 1*DIGIT'
    assert origins(f"{FROM_102[kind]}\n\n{user}")["token"] == "rfc102.token"


@pytest.mark.parametrize(
    "words",
    [
        "The grammar below borrows token from [7] and host from [SIP].",
        "This ABNF imports host from [SIP].  Other rules are from [7].",
        "From [SIP], the ABNF imports host; from [7], it imports token.",
        "[7] defines token; [SIP] defines host.",
        "Where token is defined in [7] and host is defined in [SIP].",
        "See [7] for the definition of token.  host is from [SIP].",
        "These rules are used:\n\ntoken:  Section 5 of [7]\n\nhost:  [SIP]",
        "; [SIP] host\n; [7] token",
        "token = <Section 5 of [7]>\nhost = <host, Section 2 of [SIP]>",
    ],
)
def test_each_name_goes_with_its_own_citation(origins, words):
    found = origins(f'{words}\n\npair = token "=" 1*host')
    assert found == {"token": "rfc102.token", "host": "rfc101.host"}


@pytest.mark.parametrize(
    "words",
    [
        'The "token" syntax is similar to that of [SIP].',
        "An access token, as defined in [SIP], is sent in the field.",
        "The token is obtained as specified in [SIP].",
    ],
)
def test_words_that_are_no_evidence(origins, words):
    assert "--bind" in origins(f'{words}\n\npair = token "=" 1*DIGIT')["token"]


def test_what_a_document_updates(origins):
    assert origins('pair = token "="', updates=[102])["token"] == "rfc102.token"


def test_rivals_are_left_unbound_with_the_flags_that_settle_it(origins):
    body = 'pair = token "=" digits'
    found = origins(body)
    assert "--bind token=rfc101 or --bind token=rfc102" in found["token"]
    assert found["digits"] == "rfc101.digits"  # on which they agree
    assert origins(body, options={"bind": ("token=rfc102",)})["token"] == "rfc102.token"


def test_rules_that_are_written_alike_may_differ_below(origins):
    assert "--bind host=" in origins('pair = host ":"')["host"]


def test_nearer_and_plainer_evidence_goes_first(origins):
    found = origins("""
        Rules that are not defined here are taken from [SIP].  The "token"
        rule is defined in [7].

        pair = token HCOLON host ";"
        """)
    assert (found["token"], found["host"]) == ("rfc102.token", "rfc101.host")


def test_bind_outranks_the_text_and_can_rename(origins):
    found = origins(
        "pair = token word ; token is from [SIP]",
        options={"bind": ("token=rfc102", "WORD=rfc101.host")},
    )
    assert found == {"token": "rfc102.token", "word": "rfc101.host"}


@pytest.mark.parametrize(
    "bind, message",
    [
        ("token", "write NAME=rfcN"),
        ("token=rfc999", "--fetch"),
        ("token=rfc101.nothing", "rfc101 does not define nothing"),
        ("tokn=rfc101.token", "does not use the name tokn"),
    ],
)
def test_a_wrong_bind(origins, bind, message):
    with pytest.raises(GrammarError, match=message):
        origins('pair = token "="', options={"bind": (bind,)})


def test_a_false_citation_is_said_to_be_false(origins):
    found = origins('The "HCOLON" rule is defined in [7].\n\npair = "a" HCOLON')
    assert "cites rfc102, which does not define it" in found["HCOLON"]
    assert "--bind HCOLON=rfc101" in found["HCOLON"]


def test_a_false_citation_yields_to_what_is_said_of_all_names(run, publish):
    body = """
        The "HCOLON" rule is defined in [7].  Rules that are not defined here
        are taken from [SIP].

        pair = "a" HCOLON
        """
    publish(200, body, cites=BOTH)
    (line,) = run("origins", "rfc200").stdout.splitlines()[1:]
    assert "rfc101.HCOLON" in line and "rfc102, which does not define it" in line


def test_the_cited_version_is_kept(origins, publish):
    publish(103, "token = 1*DIGIT\nhost = token", obsoletes=[102])
    assert origins('pair = token "="', cites=[102])["token"] == "rfc102.token"


def test_what_a_document_replaces_supplies_nothing(origins):
    assert origins('pair = token "="', obsoletes=[101])["token"] == "rfc102.token"


def test_a_second_hop_goes_before_a_namesake(origins, publish):
    publish(103, "next-hop = token ; token is from [RFC102]", cites=[102])
    found = origins("pair = token next-hop", cites=[101, 103])
    assert found["token"] == "rfc102.token"


def test_a_plain_word_is_not_taken_from_an_rfc_on_something_else(origins, publish):
    publish(103, 'line = 1*VCHAR ";"')
    body = "This extends the grammar of [RFC103].\n\npair = token"
    assert "--bind token=rfc101" in origins(body, cites=[101, 103])["token"]
    body = 'This adds a value for "token" to the header of [RFC103].\n\ntoken =/ "!"'
    assert "--bind token=rfc101" in origins(body, cites=[101, 103])["token"]
    found = origins('pair = token "="', cites=[103], informative=[101])
    assert "--bind token=rfc101" in found["token"]


def test_a_word_in_prose_is_not_looked_for_in_every_cited_rfc(origins):
    prose = "<any CHAR except list-item>"
    assert origins(f'pair = 1*{prose} "="') == {prose: "it is prose"}
    assert origins('pair = <list-item> "="')["list-item"] == "rfc102.list-item"


def test_a_comment_at_one_use_holds_for_the_next(origins):
    found = origins('a = "x" / token ; see RFC 102\nb = HCOLON token')
    assert found["token"] == "rfc102.token"


def test_prose_that_names_no_rule_and_is_only_a_part_of_one(origins):
    prose = "<as defined in RFC 102>"
    assert origins(f'token = "t=" {prose}') == {prose: "it is prose"}


def test_a_remark_on_future_values_is_no_source(origins):
    body = 'hash = "md5" / token ; others can come from updates to RFC 101'
    assert origins(body, updates=[102])["token"] == "rfc102.token"


def test_a_missing_source_is_not_replaced_by_one_at_hand(origins):
    with pytest.raises(GrammarError, match="for rfc999, pass --fetch"):
        origins("pair = token ; token is from [RFC999]", cites=[101, 999])


def test_a_name_that_is_nowhere_is_an_unknown_with_what_may_help(run, publish):
    publish(200, 'a = "=" first-nam\nfirst-name = 1*ALPHA', cites=[101, 999])
    result = run("check", "rfc200")
    hints = "(--fetch would get 1 more); did you mean first-name?"
    assert result.exit_code == 0 and hints in result.output


def test_rfcs_that_cite_each_other(origins, publish):
    publish(103, 'loop = <loop, see [RFC200]>\nother = loop "a"', cites=[200])
    origins('loop = <loop, see [RFC103]>\npair = loop "="', cites=[103])
    checked = check_files(["rfc200"], Options())
    assert checked.unknowns_sentence == "2 of 2 rules depend on an unknown"


def test_only_faults_in_borrowed_rules_matter(origins, publish):
    publish(103, 'word = 1*ALPHA\nbroken = 5*2word\nlost = nowhere "a"')
    assert origins('pair = word "="', cites=[103]) == {"word": "rfc103.word"}
    with pytest.raises(GrammarError, match="rfc103.txt"):
        origins('pair = broken "="', cites=[103])


def test_origins_shows_the_evidence_and_the_rest(run, publish, report):
    body = """
        The "token" rule is defined in [7].

        pair  = token "=" value end
        value = <whatever the server likes>
        end   = <CRLF>
        """
    publish(200, body, cites=BOTH)
    report(9, 102, "", "token = 1*VCHAR")
    assert run("origins", "rfc200").stdout.splitlines() == [
        "Bound and understood:",
        "  token = rfc102.token  (rfc200.txt:8: a sentence names it and cites rfc102)",
        "  <CRLF> = %x0D.0A  (rfc200.txt:12: it names a core rule of RFC 5234)",
        "Still unknown:",
        "  <whatever the server likes>  (rfc200.txt:11: it is prose)",
        "Verified errata that touch the grammar:",
        "  rfc102: token  (--errata 9)",
        "2 of 4 rules depend on an unknown",
    ]


@pytest.mark.parametrize(
    "body, hint",
    [
        ("a = token ; token is from [RFC9110]", "pass --import rfc9110 or --follow"),
        ("a = quoted-string ; quoted-string is from [7]", "(line 8): pass --follow"),
        ('a = "=" quoted-string', "pass --follow to look for it"),
    ],
)
def test_hints_without_follow_rest_on_the_same_evidence(run, text_of_rfc, body, hint):
    Path("draft.txt").write_text(text_of_rfc(200, body, cites=[*BOTH, 9110]))
    result = run("rules", "draft.txt")
    assert result.exit_code == 2 and hint in result.stderr
    assert "rfc5322" not in result.stderr


DRAFTS = {
    "draft.xml": """<rfc><middle><section><name>Syntax</name>
        <t>The <tt>token</tt> rule is defined in <xref target="B" section="2"/>.</t>
        <sourcecode type="abnf">pair = token "="</sourcecode></section></middle>
        <back><references><name>Normative References</name>
        <reference anchor="A"><seriesInfo name="RFC" value="101"/></reference>
        <reference anchor="B"><seriesInfo name="RFC" value="102"/></reference>
        </references></back></rfc>""",
    "group.xml": """<rfc><sourcecode type="abnf">pair = token "="
token = &lt;token, see [STD9]&gt;</sourcecode><references>
        <referencegroup anchor="STD9">
        <reference anchor="RFC102"><seriesInfo name="RFC" value="102"/></reference>
        </referencegroup>
        <reference anchor="A"><seriesInfo name="RFC" value="101"/></reference>
        </references></rfc>""",
    "draft.md": "---\nnormative:\n  A: RFC101\n  B: RFC102\n--- middle\n\n# Syntax\n\n"
    'The `token` rule is defined in {{B}}.\n\n~~~ abnf\npair = token "="\n~~~\n',
    "draft.abnf": '; token is from RFC 102\npair = token "="\n',
}


@pytest.mark.parametrize("name", DRAFTS)
def test_following_from_other_formats(run, name):
    Path(name).write_text(DRAFTS[name])
    assert "rfc102" not in run("origins", name).stdout
    assert "token = rfc102.token" in run("origins", name, "--follow").stdout


def test_a_comment_at_the_use_goes_before_a_distant_one(origins):
    body = """
        first = HCOLON ";" ; token is from [SIP]

        = 2.  Pairs

        pair = token "=" 1*DIGIT
            ; All parts except for "token" remain unchanged from
            ; the definition in RFC 102.
        """
    assert origins(body)["token"] == "rfc102.token"


def test_an_informative_reference_does_not_supply_the_names_around_it(origins):
    found = origins("pair = token HCOLON", cites=[102], informative=[101])
    assert found["token"] == "rfc102.token" and "--bind" in found["HCOLON"]


@pytest.mark.parametrize(
    "words",
    [
        '"token" is defined in Section 3 of [7], as modified by [RFC103].',
        '"token" is as defined in [7], with "digits" updated as specified in [RFC103].',
    ],
)
def test_a_citation_with_changes_leaves_an_unknown(publish, verdicts, words):
    publish(200, f'pair = "=" token\n\n{words}', cites=[*BOTH, 103])
    assert verdicts("rfc200", "pair", "=a|", "=1", "a") == "y?n"


@pytest.mark.parametrize(
    "prose",
    [
        "a string that matches the rule token in RFC 102",
        "token, see RFC 102, with revisions from RFC 103",
        "given by RFC 102, using UTF-8 encoding",
        "token, see [7], in lower case",
        "list of words as defined in RFC 102",
    ],
)
def test_prose_that_says_more_than_where_is_an_unknown(origins, prose):
    assert origins(f'pair = "=" token\ntoken = <{prose}>') == {
        f"<{prose}>": "it is prose"
    }


def test_a_citation_in_an_aside_is_no_source(origins):
    words = "The `token' rule is defined according to [7] (which references [SIP])."
    assert origins(f'pair = token "="\n\n{words}')["token"] == "rfc102.token"


def test_a_sentence_that_introduces_rules_does_not_reach_past_them(origins):
    body = """
        In the BNF of [SIP], it is defined as follows:

        pair = token "=" 1*DIGIT

        NOTE ON TOKEN LENGTHS: they vary.  The "token" rule is defined in [7].
        """
    assert origins(body)["token"] == "rfc102.token"


@pytest.mark.parametrize(
    "comment, expected", [("char is from RFC 103", "yn"), ("see RFC 103", "ny")]
)
def test_a_name_that_is_cited_beats_a_core_rule(publish, verdicts, comment, expected):
    publish(103, 'char = %x80-FF / "-"\nword = 1*char')
    publish(200, f'name = "=" 1*char ; {comment}', cites=[103])
    assert verdicts("rfc200", "name", "=\xe9", "=a") == expected


@pytest.mark.parametrize(
    "comment, expected",
    [("defined in [7]", "yn"), ("defined in [7], as relaxed by RFC 103", "y?")],
)
def test_a_comment_on_prose_says_whose_name_it_is(publish, verdicts, comment, expected):
    publish(103, "other = 1*DIGIT")
    publish(200, f'pair = "=" entry\nentry = <token> ; {comment}', cites=BOTH)
    assert verdicts("rfc200", "pair", "=a|", "=1") == expected


def test_a_word_of_a_description_is_not_another_rfcs_rule(publish, verdicts):
    publish(103, 'SPACE = "_"\nother-name = "x"')
    rules = "pair = other-name gap\ngap = <US-ASCII space (32)>"
    publish(200, f"Rules not defined here are in [RFC103].\n\n{rules}", cites=[103])
    assert verdicts("rfc200", "pair", "x ", "x_") == "yn"


def test_a_comment_binds_a_name_that_stands_in_angle_brackets(publish, verdicts):
    publish(103, 'domain = "a"\nother-name = "x"')
    publish(104, 'domain = "b"')
    rules = "pair = other-name <domain>\n; -- domain is defined in RFC 104"
    publish(200, rules, cites=[103, 104])
    assert verdicts("rfc200", "pair", "xb", "xa") == "yn"
