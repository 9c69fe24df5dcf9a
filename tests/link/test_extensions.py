"""RFCs that extend, replace and restate rules; and what `extract` makes of them."""

from pathlib import Path

import pytest

import abnfc
from abnfc.link import Options, check_files

BASE = """
    command = tag SP (noop / fetch)
    tag     = 1*DIGIT
    noop    = "NOOP"
    fetch   = "FETCH" SP item
    item    = "FLAGS" / "SIZE"
    """
EXTENSION = """
    Rules that are not defined here are taken from [RFC101].

    item =/ "MODSEQ" [tag]
    """


def answers(grammar, rule, *texts, **options):
    loaded = abnfc.load(*grammar.split(), start=rule, **options)

    def answer(text):
        try:
            return "y" if loaded.accepts(rule, text) else "n"
        except loaded.Undecided:
            return "?"

    return "".join(map(answer, texts))


@pytest.fixture(autouse=True)
def base(publish):
    publish(101, BASE)
    publish(102, EXTENSION, cites=[101])


@pytest.mark.parametrize(
    "grammar, rule",
    [("rfc102", "command"), ("rfc102", "rfc101.command"), ("rfc102 rfc101", "command")],
)
def test_the_rules_of_the_base_see_an_extension(grammar, rule):
    texts = "1 FETCH MODSEQ2", "1 FETCH SIZE", "1 FETCH BODY"
    assert answers(grammar, rule, *texts) == "yyn"


def test_a_rule_of_a_missing_base_names_the_cure(run, folder):
    (folder / "rfc101.txt").unlink()
    for rule in "command", "rfc101.command":
        result = run("match", "rfc102", "--rule", rule, "--input", "")
        assert "it may be in rfc101: pass --fetch" in result.stderr


def test_an_update_that_defines_a_rule_anew_says_so(run, publish):
    publish(103, 'noop = "NOOP" [SP tag]', cites=[101], updates=[101])
    assert answers("rfc103", "command", "1 NOOP 2") == "y"
    shown = run("origins", "rfc103", "--start", "command").stdout
    assert "rfc101.noop = rfc103.noop" in shown


def test_extensions_build_on_one_another(publish):
    body = 'item =/ "BODY" ; item is from [RFC102]'
    publish(103, body, cites=[101, 102])
    texts = "1 FETCH MODSEQ", "1 FETCH BODY", "1 FETCH SIZE", "1 FETCH X"
    assert answers("rfc103", "command", *texts) == "yyyn"


@pytest.mark.parametrize("grammar", ["rfc101 rfc103", "rfc103 rfc101"])
def test_the_later_rfc_wins_and_its_placeholder_erases_nothing(run, publish, grammar):
    publish(103, "tag = 1*ALPHA\nnoop = <defined in RFC 101>")
    assert answers(grammar, "command", "a NOOP", "1 NOOP") == "yn"
    output = run("check", *grammar.split()).output
    assert "this definition of tag replaces that of rfc101" in output
    assert "of noop" not in output


def test_a_placeholder_in_an_override_erases_nothing(run):
    Path("mend").write_text("noop = <defined in RFC 101>")
    assert answers("rfc101", "command", "1 NOOP", overrides="mend") == "y"


def test_an_override_reaches_into_a_cited_rfc(run):
    Path("mend").write_text("tag = 1*ALPHA")
    assert answers("rfc102", "command", "a NOOP", "1 NOOP", overrides="mend") == "yn"


def test_a_fault_that_is_not_reached_stops_only_check(run, publish, verdicts):
    publish(103, 'good = 1*DIGIT "."\nbad = 5*2good')
    assert verdicts("rfc103", "good", "1.") == "y"
    build = "build", "rfc103", "--parts", "match", "-o", "out.py"
    assert run(*build, "--start", "good").exit_code == 0
    assert run(*build).exit_code == 2
    assert run("check", "rfc103", "--start", "good").exit_code == 2


def test_check_and_build_count_what_depends_on_an_unknown(run, publish):
    publish(103, 'a = b "."\nb = <whatever is wanted>\nc = 1*DIGIT')
    assert "2 of 3 rules depend on an unknown" in run("check", "rfc103").output
    result = run("build", "rfc103", "--parts", "match", "-o", "out.py")
    assert "2 of 3 rules depend on an unknown" in result.output


@pytest.mark.parametrize(
    "written_out",
    [
        'tag *( OWS "," OWS tag )',
        '*( "," OWS ) tag *( OWS "," [ OWS tag ] )',
    ],
    ids=["sender", "recipient"],
)
def test_a_body_agrees_with_its_collected_appendix(run, publish, written_out):
    rest = "tag = 1*DIGIT\nOWS = *( SP / HTAB )"
    appendix = f"= Appendix A.  Collected ABNF\n\ntags = {written_out}\n{rest}"
    publish(103, f"tags = 1#tag\n{rest}\n\n{appendix}")
    assert "definitions" not in run("check", "rfc103").output
    assert answers("rfc103", "tags", "1, 2", "1,,2") == "yn"
    assert answers("rfc103", "tags", "1,,2", lists="recipient") == "y"


def test_the_formal_grammar_outranks_a_sketch(run, publish):
    publish(103, 'id = 1*DIGIT "."\n\n= 2.  Formal Syntax\n\nid = 1*ALPHA "."')
    assert answers("rfc103", "id", "a.", "1.") == "yn"
    assert "stands outside the formal grammar" in run("check", "rfc103").output


TWICE = """
    first = "a=" value
    value = 1*DIGIT

    = 2.  The Second Attribute

    {words}

    value = 1*ALPHA
    {user}
    """


def test_each_section_means_its_own_definition(run, publish):
    publish(103, TWICE.format(words="It is this:", user='second = "b=" value'))
    loaded = abnfc.load("rfc103")
    for rule, text in ("first", "a=1"), ("second", "b=x"), ("value-2", "x"):
        assert loaded.accepts(rule, text)
    assert not loaded.accepts("first", "a=x") and not loaded.accepts("second", "b=1")
    assert "value-1 at line 9, value-2 at line 15" in run("check", "rfc103").output
    assert answers("rfc103", "value", "1") == "?"
    Path("mend").write_text('value = "!"')
    assert answers("rfc103", "second", "b=!", "b=x", overrides="mend") == "yn"


def test_the_one_definition_in_use_keeps_the_name(publish):
    publish(103, TWICE.format(words="A special case is:", user=""))
    assert answers("rfc103", "value", "1", "x") == "yn"


def test_a_use_that_may_mean_either_is_undecided(publish):
    publish(103, TWICE.format(words="It is this:", user='first = "a=" value'))
    assert answers("rfc103", "first", "a=1", "a=x", "b") == "??n"


def test_extract_needs_nothing_else_and_gives_the_same_verdicts(
    run, publish, folder, monkeypatch
):
    body = """
        Rules that are not defined here are taken from [RFC101].

        item  =/ "TAGS" SP 1#tag / "NOTE" SP note / "RUN" SP fetch-too
        tag   = <any CHAR except CTLs or ",">
        note  = <whatever is wanted>
        fetch-too = fetch
        """
    publish(103, body, cites=[101])
    texts = ["1 FETCH TAGS a, b", "a NOOP", "1 FETCH NOTE x", "1 FETCH RUN FETCH SIZE"]
    assert answers("rfc103", "command", *texts) == "yn?y"
    whole, part = (run("extract", "rfc103", *f) for f in ([], ["--start", "command"]))
    assert "; rfc101.txt\n;   sha256 " in whole.stdout
    monkeypatch.delenv("ABNFC_RFC_DIR")
    for result in whole, part:
        Path("pinned.abnf").write_text(result.stdout)
        assert answers("pinned.abnf", "command", *texts, strict=True) == "yn?y"


def test_the_rules_that_an_extension_bears_on_need_no_start_rule(publish, tmp_path):
    publish(101, f'{BASE}item    =/ <anything>\n    other   = "x"')
    options = Options()
    checked = check_files(["rfc102"], options, with_extended=True)
    assert "rfc101.command" in checked.grammar.rules
    assert "rfc101.other" not in checked.grammar.rules
    assert "2 of the 3 rules that come with" in checked.unknowns_sentence
    assert "rfc101.command" not in check_files(["rfc102"], options).grammar.rules
    assert abnfc.load("rfc102").accepts("command", "1 NOOP")
    abnfc.build("rfc102", output=tmp_path / "imap.py")
    assert "def match_rfc101__command(" in (tmp_path / "imap.py").read_text("utf-8")


def test_a_fault_beside_an_extension_is_an_unknown(publish):
    publish(101, BASE.replace('"NOOP"', '( "NOOP" 1*DIGIT'))
    loaded = abnfc.loads("item =/ 2DIGIT ; item is from RFC 101", follow=True)
    assert loaded.accepts("command", "1 FETCH 12")
    with pytest.raises(loaded.Undecided):
        loaded.accepts("command", "1 NOOP")
