import json
from pathlib import Path

import pytest

GRAMMAR = r"""
line = date / other  ; valid: "DAY:07", "X:"
  ; invalid: "DAY" (no colon) ; VALID: "\u0041:\t"
date = "DAY:" 2DIGIT
       ; invalid: "DAY:7"
       / ";valid: " DQUOTE

; valid: ";valid: \""

other = 1*ALPHA ":" *(VCHAR / HTAB)
"""


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


def vector(rule, text, valid, **more):
    return json.dumps({"rule": rule, "input": text, "valid": valid, **more}) + "\n"


def outcome(result):
    return result.exit_code, result.stdout.splitlines()[-1]


def test_comments_belong_to_the_rule_above(run):
    result = run("test", write("g.abnf", GRAMMAR))
    assert outcome(result) == (0, "6 passed, 0 failed")


def test_each_failure_has_its_place(run):
    text = 'a = "x"\n; valid: "xy"\n; valid: "x"\n; invalid: "X"\n'
    result = run("test", write("g.abnf", text))
    headings = [row for row in result.stdout.splitlines() if row[0] != " "]
    assert result.exit_code == 1
    assert headings == [
        "g.abnf:2: failed: 'xy' should be a valid a",
        "g.abnf:4: failed: 'X' should be an invalid a",
        "1 passed, 2 failed",
    ]
    assert "rejected at" in result.stdout


@pytest.mark.parametrize(
    "name, text, place",
    [
        ("d.md", '```abnf\na = "<"\n```\nText.\n```abnf\n; invalid: "<"\n```', 6),
        ("d.html", '\n<pre class=abnf><b>a</b> = "&lt;"\n; invalid: "&lt;"</pre>', 3),
        ("d.txt", '1.  Syntax\n\n   a = %x3C\n   ; invalid: "<"\n\n   b = 1*a\n', 4),
    ],
)
def test_comments_in_documents(run, name, text, place):
    result = run("test", write(name, text))
    assert result.stdout.startswith(
        f"{name}:{place}: failed: '<' should be an invalid a"
    )


def test_comments_in_an_included_file(run):
    write("a.abnf", '\na = "x" ; valid: "y"')
    write("d.md", "~~~ abnf\n{::include a.abnf}\n~~~")
    assert run("test", "d.md", "--follow").stdout.startswith("a.abnf:2: failed")


def test_a_grammar_on_standard_input(run):
    result = run("test", "-", input='a = "x" ; valid: "x" ; valid: "y"')
    assert result.stdout.startswith("<stdin>:1: failed: 'y'")
    assert outcome(result) == (1, "1 passed, 1 failed")


@pytest.mark.parametrize(
    "text, message",
    [
        ('a = "x"', "nothing to test"),
        ('a = "x" ; valid: x', "g.abnf:1: not tested"),
        ('; valid: "x"\na = "x"', "1:10: error: put this example in or under its rule"),
        ('a = "x" ; valid: "x', "1:18: error: this example has no closing quote"),
        ('a = "x" ; valid: "\\d"', "not a JSON string"),
        ("a = \"x\" ; valid: 'x'", "as a JSON string"),
        ('a = "x" ; valid: \u201cx\u201d', "as a JSON string"),
        ('a = "x" ; valid: "x" or "y"', "1:25: error: a stray quote"),
        ('a = "x" ; valid: "say "x""', "a stray quote"),
        ('a = "x ; valid: "x"\nb = ( ; valid: "x"', "error"),
    ],
)
@pytest.mark.filterwarnings("always")
def test_what_cannot_be_run_exits_2(run, text, message):
    result = run("test", write("g.abnf", text))
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("claim", ["valid", "invalid"])
def test_undecided_is_neither_a_pass_nor_a_failure(run, claim):
    result = run("test", write("g.abnf", f'a = <in words> ; {claim}: "x"'))
    assert result.stdout.startswith("g.abnf:1: undecided")
    assert outcome(result) == (2, "0 passed, 0 failed, 1 undecided")


def test_avoid_keeps_a_catch_all_from_passing_an_example(run):
    write(
        "d.md",
        f"```abnf{GRAMMAR.replace('valid:', 'was')}```\n\nDAY:01\nDAY:banana\n".replace(
            "VALID:", ""
        ),
    )
    command = "test", "d.md", "--examples", "line=^DAY:.*"
    assert outcome(run(*command)) == (0, "2 passed, 0 failed")
    result = run(*command, "--avoid", "oth*")
    assert result.stdout.startswith("d.md:14: failed: 'DAY:banana'")
    assert outcome(result) == (1, "1 passed, 1 failed")


def test_examples_are_taken_as_the_reader_sees_them(run):
    text = """<rfc><sourcecode type="abnf">tag = "&lt;" 1*ALPHA ">"</sourcecode>
<t>Tag: &lt;a></t><artwork><![CDATA[
== NOTE: '\\' line wrapping per RFC 8792 ==

Tag: <very\\
   long>
Tag: &lt;b>
]]></artwork></rfc>"""
    result = run("test", write("d.xml", text), "--examples", "tag=Tag: (.*?>)")
    assert result.stdout.startswith("d.xml:7: failed: '&lt;b>'")
    assert outcome(result) == (1, "2 passed, 1 failed")


def test_examples_of_several_lines_and_in_included_files(run):
    text = "~~~ abnf\nlines = 1*(ALPHA CRLF)\n~~~\n~~~ http\n{::include e.http}\n~~~\n"
    write("e.http", "; first\r\na\r\nb\r\n")
    command = "test", write("d.md", text), "--follow", "--examples", r"lines=^a\nb\n"
    assert run(*command).stdout.startswith("e.http:2: failed: 'a\\nb\\n'")
    assert outcome(run(*command, "--crlf")) == (0, "1 passed, 0 failed")


@pytest.mark.parametrize(
    "given, message",
    [
        ("line", "takes RULE=REGEX"),
        ("line=(", "bad expression"),
        ("line=^absent", "finds no text"),
        ("lime=DAY", "lime"),
    ],
)
def test_bad_examples(run, given, message):
    result = run("test", write("g.abnf", GRAMMAR), "--examples", given)
    assert result.exit_code == 2 and message in result.stderr


def test_stored_vectors_run(run):
    stored = Path(__file__).parents[1] / "cases" / "vectors-version-1.jsonl"
    write("g.abnf", 'pair = key "=" %x80-FF [weight]\nkey = ALPHA\nweight = DIGIT')
    assert outcome(run("test", "g.abnf", "--vectors", stored)) == (
        0,
        "3 passed, 0 failed",
    )


def test_vectors_with_semantics(run):
    days = vector("full-date", "2023-02-28", True) + "\n"
    write("v.jsonl", days + vector("FULL-DATE", "2023-02-30", False, why="no such day"))
    command = "test", "rfc3339", "--vectors", "v.jsonl"
    assert run(*command).stdout.startswith(
        "v.jsonl:3: failed: '2023-02-30' should be an invalid FULL-DATE (no such day)"
    )
    assert outcome(run(*command, "--semantics", "rfc3339")) == (0, "2 passed, 0 failed")


def test_a_vector_may_name_a_borrowed_rule(run):
    write("g.abnf", "a = host")
    write("v.jsonl", vector("rfc3986.host", "x", True) + vector("host", "[", False))
    result = run("test", "g.abnf", "--import", "rfc3986", "--vectors", "v.jsonl")
    assert outcome(result) == (0, "2 passed, 0 failed")


@pytest.mark.parametrize(
    "text, message", [("", "has no vectors"), ("\n{", "v.jsonl:2: not one JSON")]
)
def test_bad_vectors(run, text, message):
    result = run("test", write("g.abnf", GRAMMAR), "--vectors", write("v.jsonl", text))
    assert result.exit_code == 2 and message in result.stderr


def test_control_characters_do_not_reach_the_terminal(run):
    write("v.jsonl", vector("line", "\x1b[2J", True, why="\x1b"))
    result = run("test", write("g.abnf", GRAMMAR), "--vectors", "v.jsonl")
    assert result.exit_code == 1 and "\x1b" not in result.output


def test_a_section_and_an_override(run):
    write(
        "d.md",
        '# A\n```abnf\na = "x" ; valid: "y"\n```\n# B\n```abnf\nb = a ; valid: ""\n```',
    )
    write("o.abnf", 'a = "y" ; invalid: "x"')
    result = run("test", "d.md#1", "--override", "o.abnf")
    assert outcome(result) == (0, "2 passed, 0 failed")


@pytest.mark.filterwarnings("always")
def test_an_include_that_is_not_followed_is_named(run):
    write("d.md", '~~~ abnf\na = "x" ; valid: "x"\n{::include more.abnf}\n~~~')
    assert "d.md:3: what this includes was not read" in run("test", "d.md").stderr


@pytest.mark.parametrize(
    "comments, counts",
    [
        ('; valid: "x",\n  ;  "y", "z"\n  ; "X" (capital)', "2 passed, 2 failed"),
        ('; invalid:\n  ; "y"\n  ; "x" ; valid: "x"', "2 passed, 1 failed"),
        ('; valid: "x"\n  ; "y" is reserved\n  ; "z"', "1 passed, 0 failed"),
        ('; valid: "x"\n  / %x41 ; "A"', "1 passed, 0 failed"),
        ('; valid "y"', "0 passed, 1 failed"),
    ],
)
def test_examples_as_people_type_them(run, comments, counts):
    result = run("test", write("g.abnf", f'a = "x" {comments}\n'))
    assert (outcome(result)[1], result.stderr) == (counts, "")


def test_an_example_above_a_rule_is_pointed_out(run):
    result = run("test", write("g.abnf", 'a = "x"\n\n; invalid: "y"\nb = "y"\n'))
    assert "g.abnf:3: this is tested against a; if it is for b," in result.stderr


def marked(grammar, *examples):
    """A draft. Each example is the words of its instruction, and its text."""
    blocks = (f"<!-- abnfc: {how} -->\n~~~\n{text}\n~~~\n" for how, text in examples)
    return write("d.md", f"~~~ abnf\n{grammar}\n~~~\n{''.join(blocks)}")


@pytest.mark.parametrize(
    "rule", ['"a" LF "b"', '"a" CRLF "b" CRLF', "1*(ALPHA CRLF) CRLF"]
)
def test_a_marked_example_may_have_either_line_end(run, rule):
    draft = marked(f"r = {rule}", ("valid r", "a\nb"), ("invalid r", "a\nb"))
    result = run("test", draft)
    assert result.stdout.startswith("d.md:11: failed: 'a")
    assert outcome(result) == (1, "1 passed, 1 failed")


def test_a_failure_is_shown_with_the_line_ends_that_get_furthest(run):
    draft = marked("r = 1*(ALPHA CRLF)", ("valid r", "a\nb\n3"))
    assert "rejected at line 3, column 1" in run("test", draft).stdout


def test_crlf_rules_out_lf(run):
    draft = marked("r = ALPHA LF ALPHA", ("valid r", "a\nb"))
    assert (run("test", draft).exit_code, run("test", draft, "--crlf").exit_code) == (
        0,
        1,
    )


def test_an_invalid_example_is_undecided_if_any_of_its_forms_is(run):
    draft = marked('r = "a" CRLF <more>', ("invalid r", "a"))
    assert outcome(run("test", draft)) == (2, "0 passed, 0 failed, 1 undecided")


def test_examples_may_stand_in_another_file_than_the_rules(run):
    write("e.md", "<!-- abnfc: valid each r -->\n\n    a\n    1\n")
    result = run("test", write("g.abnf", "r = ALPHA"), "e.md")
    assert result.stdout.startswith("e.md:4: failed: '1'")


def test_an_example_of_no_rule_has_its_place(run):
    result = run("test", marked("date = DIGIT", ("valid dat", "1")))
    assert result.exit_code == 2 and "d.md:4: this example cannot" in result.stderr


def test_a_mistyped_instruction_is_shown(run):
    result = run("test", marked("r = DIGIT", ("valid r", "1"), ("vaild r", "x")))
    assert "warning: d.md:8: this instruction has no effect" in result.stderr
    assert result.exit_code == 2


@pytest.mark.parametrize(
    "grammar, catch_all",
    [
        (
            'r = other / day\nday = "DAY:" DIGIT\nother = 1*ALPHA ":" *VCHAR',
            "other in r",
        ),
        ('r = "DAY:" DIGIT / 1*ALPHA ":" *VCHAR', "in r"),
        ('r = n ":" *VCHAR\nn = "DAY" / "YEAR" / w\nw = 1*ALPHA', None),
        ('r = "DAY:" DIGIT / 1*ALPHA ":" ALPHA "-" / "DAY:x"', None),
        ('r = "DAY" DIGIT / 1*ALPHA ":" VCHAR', None),
        ('r = "NIL" / q\nq = "D" 1*VCHAR', None),
    ],
)
def test_an_example_that_needs_a_catch_all_is_pointed_out(run, grammar, catch_all):
    result = run("test", marked(grammar, ("valid each r", "DAY:1\nDAY:x")))
    notes = [row for row in result.stdout.splitlines() if ": note: " in row]
    expected = f"note: 'DAY:x' passes only through the catch-all {catch_all}"
    assert [row.split(": ", 1)[1] for row in notes] == [expected] * bool(catch_all)
    assert outcome(result) == (0, "2 passed, 0 failed")


def test_the_rules_that_no_example_uses_are_listed(run):
    grammar = (
        'r = A / b / <c except d>\nA = "a"\nb = "b"\nc = DIGIT\nd = "0"\ne = f\nf = "f"'
    )
    draft = marked(grammar, ("valid each r", "a\n1"), ("invalid e", "x"))
    assert "rules that no example uses: b, f\n" in run("test", draft).stdout


def test_formats_for_programs(run):
    grammar = 'r = "ab" / 1*ALPHA\nspare = r'
    draft = marked(grammar, ("valid each r", "abc\n%"), ("vaild r", "x"))
    result = run("test", draft, "--format", "json")
    whole = json.loads(result.stdout)
    found = [(d["severity"], d["code"], d["line"]) for d in whole.pop("diagnostics")]
    assert found == [
        ("warning", "instruction", 10),
        ("warning", "catch-all", 7),
        ("error", "failed", 8),
    ]
    counts = {"passed": 1, "failed": 1, "undecided": 0, "unused_rules": ["spare"]}
    assert (result.exit_code, whole) == (1, counts)
    write("abnfc.toml", 'format = "github"')
    annotation = "::error file=d.md,line=8,title=failed::'%25' should be a valid r%0A"
    assert annotation in run("test", draft).stdout


def test_a_faulty_grammar_is_reported_in_the_format_too(run):
    result = run("test", marked("r = s", ("valid r", "x")), "--format", "json")
    (found,) = json.loads(result.stdout)["diagnostics"]
    assert (result.exit_code, found["line"], found["column"]) == (2, 2, 5)


def test_a_count_that_takes_in_an_added_line_end_gets_a_note(run):
    grammar = 'r = n ":" <n octets of *OCTET> / "=" CRLF\nn = 1*DIGIT'
    result = run("test", marked(grammar, ("valid each r", "3:abc\n4:abc\n=")))
    (note,) = [line for line in result.stdout.splitlines() if "note:" in line]
    assert "'4:abc\\n' passes only if a count includes its last line end" in note
