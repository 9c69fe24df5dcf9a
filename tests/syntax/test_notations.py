import pytest

import abnfc
from abnfc.syntax import printer
from abnfc.syntax.parser import parse
from abnfc.syntax.source import Dialect, plain
from tests.documents.test_plain_text import document, errors

HTTP = """\
Accept  = "Accept" ":" #( type "/" type *( ";" param ) )
Via     = "Via" ":" 1#2( token token [ comment ] )
Server  = "Server" ":" 1*( token | comment )
Agent   = "Agent" ":" 1*( product | comment )
product = token [ "/" token ]
Relay   = "Relay" ":" token ( host | token )
Auth    = "Auth" ":" "Digest" params
params  = #param
host    = token
Age     = "Age" ":" 1*DIGIT [ "." 1*DIGIT ]
Time    = "Time" ":" 2DIGIT ":" 2DIGIT
Tag     = "Tag" ":" [ "W/" ] <"> 1*ALPHA *( "-" 1*ALPHA ) <">
Link    = "Link" ":" web-URL
web-URL = "web:" "//" token [ ":" 1*DIGIT ]
line    = token SP token CRLF
param   = token "=" ( token | quoted-string )
type    = token
token   = 1*ALPHA
comment = "(" *ALPHA ")"
quoted-string = <"> *ALPHA <">
<">     = <US-ASCII double-quote mark (34)>
"""
MIME = """\
content := "Content-Type" ":" token "/" token *(";" token "=" token)
stamp   := "Stamp" ":" date time CRLF
date    := 1*2DIGIT "May" 2DIGIT
time    := 2DIGIT ":" 2DIGIT
octet-code := "=" 2DIGIT *TAB
copies  := "To" ":" token / "cc" ":" token
key     := "Key" ":" 1*(key-char / "\\.")
key-char := <ALPHA or "-">
codes   := 1*DIGIT *("," 1*DIGIT)
other   := token "=" token
token   := 1*ALPHA
"""


def verdict(module, rule, text):
    try:
        return module.accepts(rule, text)
    except module.Undecided:
        return None


@pytest.fixture(scope="module")
def http():
    return abnfc.loads(HTTP, follow=True)


@pytest.fixture(scope="module")
def mime():
    return abnfc.loads(document(MIME), follow=True)


@pytest.mark.parametrize(
    "rule, text, expected",
    [
        ("Accept", "Accept:a/b", True),
        ("Accept", 'Accept: a/b ; q = "x",\r\n c/d ', True),
        ("Accept", "Accept: ,a/b,,c/d,", True),
        ("Accept", "Accept:", True),
        ("Accept", "Accept: a b/c", False),
        ("Accept", "Accept: a/b,\r\nc/d", False),
        ("Accept", " Accept: a/b", False),
        ("Accept", "Accept: a/b (comment)", False),
        ("Via", "Via: a b(c),,d e,", True),
        ("Via", "Via: ab", False),
        ("Via", "Via: ,", False),
        ("Via", "Via: a b, c d, e f", False),
        ("Server", "Server: a (b) c", True),
        ("Agent", "Agent: a/bc d/e(f)(g) h i", True),
        ("Agent", "Agent: (f)a/b", True),
        ("Agent", "Agent: a/bc/d", False),
        ("Relay", "Relay: ab", False),
        ("Auth", "Auth: Digest a=b", True),
        ("Auth", "Auth: Digesta=b", False),
        ("Age", "Age: 12.5", True),
        ("Age", "Age: 1 2", False),
        ("Age", "Age: 1 .5", False),
        ("Time", "Time: 08:12", True),
        ("Time", "Time: 08 : 12", None),
        ("Time", "Time: 8:12", False),
        ("Tag", 'Tag: W/"a-b"', True),
        ("Tag", 'Tag: " a"', False),
        ("Link", "Link: web://a:80", True),
        ("Link", "Link: web://a : 80", False),
        ("line", "a b\r\n", True),
        ("line", "a  b\r\n", False),
        ("param", " a=b", False),
        ("comment", "( a)", False),
    ],
)
def test_rfc_2616_implies_white_space_between_words(http, rule, text, expected):
    assert verdict(http, rule, text) is expected


@pytest.mark.parametrize(
    "rule, text, expected",
    [
        ("content", "Content-Type: a/b; c=d (plain (text))", True),
        ("content", "Content-Type : a (x) / b", True),
        ("content", "Content-Type: a/b (open", False),
        ("content", "Content-Type: a", False),
        ("stamp", "Stamp: 1 May 20 08:12 (UT)\r\n", True),
        ("stamp", "Stamp: 1 May 2 0 08:12\r\n", False),
        ("octet-code", "=20\t", True),
        ("octet-code", "= 20", False),
        ("copies", "cc: a (A)", True),
        ("key", "Key: a\\.b", True),
        ("key", "Key: a b", False),
        ("key", "Key: a \\.", False),
        ("codes", "1, 2", None),
        ("other", "a=b", True),
        ("other", "a = b", None),  # no header field uses it
    ],
)
def test_rfc_822_implies_comments_too(mime, rule, text, expected):
    assert verdict(mime, rule, text) is expected


@pytest.mark.parametrize("text", [HTTP, MIME])
def test_what_is_written_out_is_standard_abnf(text):
    definitions = parse(plain("", text, Dialect.AS_PUBLISHED)).definitions
    printed = "\n".join(printer.rule(d.name, d.branches) for d in definitions)
    assert parse(plain("", printed), strict=True) == (definitions, [])


@pytest.mark.parametrize("text", [HTTP, MIME, document(MIME), 'a = "x"\na /= "y"'])
def test_only_follow_reads_them_and_strict_never(text):
    assert errors(text) and errors(text, follow=True, strict=True)


@pytest.mark.parametrize(
    "body, text",
    [
        ('a = "x" | "y" ";" "zz"', "y ;zz"),  # bars alone
        ('It uses RFC 5234:\n\na = 1#("yy" ";" "zz" | "x")', "yy ;zz"),
        ('It uses RFC 5234:\n\na := "Aa" ":" 1*DIGIT', "Aa:(b)1"),
        ('As in RFC 822:\n\na = "Aa" ":" SP "bb" ";" "cc"', "Aa: bb ;cc"),
        ('As in RFC 5234 and RFC 822:\n\na = "Aa" ":" "bb" ";" "cc"', "Aa: bb;cc"),
    ],
)
def test_other_grammars_imply_no_white_space(body, text):
    assert not abnfc.loads(document(body), follow=True).accepts("a", text)


def test_a_document_may_say_which_notation_it_takes():
    body = 'It uses the augmented BNF of RFC 2616:\n\na = 1#"bb" ";" "cc"'
    assert abnfc.loads(document(body), follow=True).accepts("a", "bb ; cc")


@pytest.mark.parametrize(
    "ban, expected",
    [
        ("White space MUST NOT be used between the type and subtype.", False),
        ("White space is not allowed in some places.", None),
        ("White space is nice.", True),
    ],
)
def test_a_section_that_forbids_white_space(ban, expected):
    rules = 'Kind = "Kind" ":" type "/" subtype *(";" type)\ntype = "aa" | "bb"\nsubtype = type'
    module = abnfc.loads(document(f"{rules}\n\n{ban}"), follow=True)
    assert module.accepts("Kind", "Kind: aa/bb; aa")
    assert verdict(module, "Kind", "Kind: aa / bb") is expected


@pytest.mark.parametrize(
    "comment, expected",
    [
        ("White-space characters and comments are NOT allowed within a tag", False),
        ('No LWS allowed between "[", name and "]"', False),
        ("LWS is welcome", True),
    ],
)
def test_a_comment_forbids_white_space_in_its_own_rule(comment, expected):
    rules = f"""Tags = "Tags" ":" 1#(tag | list)
tag = "[" name "]"
; {comment}
list = "(" name ")"
name = "aa" | "bb"
"""
    module = abnfc.loads(document(rules), follow=True)
    assert verdict(module, "Tags", "Tags: [aa], ( bb )") is True
    assert verdict(module, "Tags", "Tags: [ aa ]") is expected


def test_a_borrowed_host_is_a_token():
    text = 'Via = "Via" ":" 1#("aa" (host | "bb"))'
    assert (
        verdict(
            abnfc.loads(text, follow=True, allow_undefined=True), "Via", "Via: aabb"
        )
        is False
    )


def test_a_list_in_bnf_stays_undecided():
    module = abnfc.loads('a ::= "(" #"x" ")" / "NIL"', follow=True)
    assert [verdict(module, "a", text) for text in ("(x x)", "NIL", "x")] == [
        None,
        True,
        False,
    ]


def followed(text):
    definitions, found = parse(plain("", text, Dialect.AS_PUBLISHED))
    rule = definitions[0]
    written = rule.branches and printer.rule(rule.name, rule.branches, rule.incremental)
    return written and " ".join(written.split()), [each.code for each in found]


@pytest.mark.parametrize(
    "text, meant",
    [
        ('a /= "x"', 'a =/ "x"'),
        ("a = `(' b", 'a = "(" b'),
        ('a = \\"{\\" b', 'a = "{" b'),
        ('a = """ b', "a = %x22 b"),
        ("a = 4 DIGIT", "a = 4DIGIT"),
        ('a = any CHAR of the set except "+"', 'a = <any CHAR of the set except "+">'),
        ('a =\n  = "x"', 'a = "x"'),
        ('a = "x" / "y")', 'a = "x" / "y"'),
        ("a = <any text", "a = <any text>"),
        ("a = ; As defined in [iCAL].\n\n; More", "a = <As defined in [iCAL].>"),
        ("a = // as specified in RFC2396", "a = <as specified in RFC2396>"),
        ("a = b from Section 5 of RFC 2608", "a = <b from Section 5 of RFC 2608>"),
        ("a = name of the mechanism", "a = <name of the mechanism>"),
        ("a = 0..255", "a = <0..255>"),
        ('a = "x" / ; empty', 'a = "x" / <empty>'),
        ('a = "x" /', 'a = "x" / <an alternative that may be missing>'),
        (
            'a = "1" / "2" / "3" / <">\n "5" / "6" / "7"',
            'a = "1" / "2" / "3" / %x22 / "5" / "6" / "7"',
        ),
    ],
)
def test_a_slip_with_one_meaning_is_repaired_with_a_warning(text, meant):
    written, codes = followed(text)
    assert (written, codes[0]) == (meant, "repaired")


@pytest.mark.parametrize(
    "text",
    [
        "a = 0 b",
        "a = [-] b",
        "a = b 2 c",
        "a = 2 * (b)",
        "a = %20",
        'a = "A".."Z"',
        "a = b c / d)",
        "a = *(b c",
        "a = *b c)",
        "a = b *\n  (c)",
        "a = 1*b / c)",
        "a = b , c",
        'a = "x"\n = "y"',
        'a = "x" <y\n  / "z"',
        "a =",
    ],
)
def test_a_slip_with_two_meanings_or_few_cases_stays_an_error(text):
    [definition] = parse(plain("", text, Dialect.AS_PUBLISHED)).definitions
    assert definition.errors and not definition.branches


@pytest.mark.parametrize(
    "body", ['"1" / "2"\n "3" / "4"', '"1" / "2" / "3" / "4" "5" / "6" / "7"']
)
def test_two_strings_in_a_short_list_or_on_one_line_stay_a_sequence(body):
    assert followed(f"a = {body}") == (" ".join(f"a = {body}".split()), [])


def test_prose_may_hold_marks_and_comments():
    text = 'a = <any CHAR except <">,    ; => folded\n     ">" and <b>> c'
    assert followed(text)[0] == 'a = <any CHAR except <">, ">" and <b>> c'


def test_two_halves_of_a_sentence_are_one_prose_value():
    assert (
        followed("a = <a text that matches>\n <b>")[0] == "a = <a text that matches b>"
    )
    assert followed("a = <the first> <b>")[0] == "a = <the first> <b>"


@pytest.mark.parametrize(
    "text, words",
    [('<"> = <quote>', "DQUOTE"), ('<a> = "x"', "no < >"), ('a /= "x"', "write '=/'")],
)
def test_errors_quote_only_what_is_there(text, words):
    message = " ".join(each.message for each in errors(f'a = "y"\n{text}'))
    assert words in message and "::=" not in message
