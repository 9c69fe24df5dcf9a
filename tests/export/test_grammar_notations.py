import re

import pytest

from abnfc.export.exactness import NoExport
from abnfc.export.export_job import ExportJob
from abnfc.export.formats import export
from abnfc.link import Options, check_text
from tests.export import cases, consumers

NOTATIONS = ["gbnf", "lark", "antlr", "ebnf"]


def of(abnf, format_name, *keys, **settings):
    grammar = check_text(abnf + "\n", Options()).grammar
    return export(ExportJob(grammar, keys or ("r",), **settings), format_name)


@pytest.mark.parametrize("consumer", consumers.NOTATIONS, ids=lambda f: f.__name__)
def test_the_real_consumer_gives_the_right_verdicts(consumer, tmp_path):
    given = [*cases.awkward(), *cases.standards(), *cases.random_cases(40)]
    kept, verdicts = consumer(given, tmp_path)
    assert cases.disagreements(kept, verdicts) == []
    for case in given:
        is_high = case.octets and consumer is consumers.llguidance
        assert case in kept or is_high or not any(case.verdicts.values()), case.name


@pytest.mark.parametrize(
    "format_name, lines",
    [
        ("gbnf", ["root ::= r", 'r ::= [Oo] [Nn] ("," My-Item){1,2}', "My-Item ::= [0-9]+"]),
        ("lark", ["start: r", 'r: /[Oo][Nn]/ ("," my_item)~1..2', "my_item: /[0-9]/+"]),
        ("antlr", ["grammar R;", "start : r EOF ;", "r_part : ',' my_item ;", "O : [Oo] ;"]),
        ("ebnf", ["r ::= [Oo] [Nn] r-part r-part?", "My-Item ::= [0-9]+"]),
    ],
)  # fmt: skip
def test_names_and_structure_are_kept(format_name, lines):
    text = of('r = "on" 1*2("," My-Item)\nMy-Item = 1*DIGIT\nunused = "x"', format_name)
    assert set(lines) <= set(text.splitlines()) and "unused" not in text


@pytest.mark.parametrize("format_name", NOTATIONS)
@pytest.mark.parametrize(
    "abnf, why",
    [
        ('r = "a" / s\ns = <more>', "<more> in rule s, which the grammar leaves open"),
        ("r = %xD800", "%xD800 in rule r"),
        ('r = "a" r', "rule r matches no text"),
        (
            'r = n ":" s\nn = 1*DIGIT\ns = <n octets of *OCTET>',
            r"<n octets of \*OCTET> in rule s, which only the full module can check",
        ),
    ],
)
def test_a_refusal_names_the_rule(format_name, abnf, why):
    with pytest.raises(NoExport, match=why):
        of(abnf, format_name)


def test_gbnf_has_no_octets_beyond_ascii():
    assert "r ::= [A-Za-z]" in of("r = ALPHA / %x100", "gbnf", octets=True)
    with pytest.raises(NoExport, match="rule s matches octets above %x7F"):
        of("r = s\ns = OCTET", "gbnf", octets=True)


def test_only_unsafe_tokens_are_cut_for_llguidance():
    lines = export(cases.standard("rfc8259", "JSON-text").job(), "gbnf").splitlines()
    assert "string ::= quotation-mark char* quotation-mark" in lines
    assert "frac ::= decimal-point [0-9]+ no-token" in lines
    assert "no-token" not in export(cases.standard("rfc3987", "IRI").job(), "gbnf")


def test_several_rules_are_all_starts():
    abnf = 'a = "1"\nb = "2"\nc = "3"'
    assert "root ::= c | a\n" in of(abnf, "gbnf", "c", "a")
    assert "start : c EOF | a EOF ;" in of(abnf, "antlr", "c", "a")


@pytest.mark.parametrize("format_name", NOTATIONS)
def test_the_output_grows_with_the_digits_of_a_count(format_name):
    assert len(of('r = 123456789*18446744073709551615("a" "b")', format_name)) < 50_000


def test_a_long_cycle_of_left_recursion():
    rules = "".join(f'r{n} = r{(n + 1) % 300} "a" / "b"\n' for n in range(300))
    assert len(of(rules, "antlr", "r0")) < 100_000


def test_too_many_helper_rules_are_refused(monkeypatch):
    monkeypatch.setattr("abnfc.export.notation.grammar_draft.MAX_HELPERS", 2)
    with pytest.raises(NoExport, match="rule s needs too many helper rules"):
        of('r = s\ns = 1000"a"', "ebnf")


def test_an_antlr_grammar_has_the_name_of_its_file():
    assert "grammar Time_1;" in of('r = "a"', "antlr", file_stem="Time_1")
    for stem in "date-time", "grammar":
        with pytest.raises(NoExport, match=f"{stem} cannot be its name"):
            of('r = "a"', "antlr", file_stem=stem)


def entries(text):
    lines = [line for line in text.splitlines() if line and line[0] != "#"]
    assert all(
        re.fullmatch(r'"([ !#-\[\]-~]|\\x[0-9A-F]{2})+"', line) for line in lines
    )
    return [line[1:-1].encode().decode("unicode_escape") for line in lines]


def test_a_dictionary_has_each_string_once():
    abnf = (
        f'r = "GET" s / "GET" CRLF <more> / "{"x" * 70}"\ns = %x22.5C.E9 / %x100 / ""'
    )
    common = ["GET", "\r\n", "x" * 64, "x" * 6]
    assert entries(of(abnf, "dictionary")) == [*common, '"\\\xc3\xa9', "\xc4\x80"]
    assert entries(of(abnf, "dictionary", octets=True)) == [*common, '"\\\xe9']
