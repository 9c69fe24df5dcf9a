import pytest

from abnfc.export.exactness import NoExport
from abnfc.export.export_job import ExportJob
from abnfc.export.formats import export
from abnfc.export.identifiers import camel_case, identifiers
from abnfc.export.validator_plan import MAX_DEPTH
from abnfc.link import Options, check_text
from tests.export import cases, compilers

MALFORMED = [
    *(b"\x80", b"\xc2", b"\xc2A", b"\xe2\x82", b"\xf0\x9f\x98", b"\xff"),
    *(b"\xc0\x80", b"\xc1\xbf", b"\xe0\x9f\xbf", b"\xf0\x8f\xbf\xbf"),  # overlong
    *(b"\xed\xa0\x80", b"\xed\xbf\xbf", b"\xf4\x90\x80\x80", b"\xf5\x80\x80\x80"),
]


def grammar_of(abnf):
    return check_text(abnf + "\n", Options()).grammar


def edge_cases():
    edges = "\0\x7f\x80\u07ff\u0800\ud7ff\ue000\ufeff\uffff\U00010000\U0010ffff"
    encodings = {each.decode(errors="surrogateescape"): False for each in MALFORMED}
    depths = {
        "(" * MAX_DEPTH + ")" * MAX_DEPTH: True,
        "(" * MAX_DEPTH + ")" * (MAX_DEPTH - 1): False,
        "(" * (MAX_DEPTH + 2) + ")" * (MAX_DEPTH + 2): "too deep",
        "(" * 100_000: "too deep",
        "(" + "()" * 100_000 + ")": True,
        "())": False,
    }
    anything = grammar_of("r = *%x0-10FFFF")
    return [
        cases.Case("UTF-8", anything, "r", encodings | dict.fromkeys(edges, True)),
        cases.Case("depth", grammar_of('r = "(" *r ")"'), "r", depths),
        cases.written("empty", 'r = ""', ["", "a"]),
        cases.written("nothing", 'r = "a" r', ["", "a"]),
    ]


@pytest.mark.parametrize("language", compilers.LANGUAGES, ids=lambda f: f.__name__)
def test_the_compiled_validator_gives_the_right_verdicts(language, tmp_path):
    required = [*edge_cases(), *cases.standards()]
    given = [*required, *cases.awkward(), *cases.random_cases(20)]
    kept, verdicts = language(given, tmp_path)
    assert cases.disagreements(kept, verdicts) == []
    assert kept[: len(required)] == required and len(kept) > len(required) + 15


def of(abnf, format_name, *keys, **settings):
    return export(ExportJob(grammar_of(abnf), keys or ("r",), **settings), format_name)


@pytest.mark.parametrize(
    "format_name, signatures",
    [
        ("c", ["bool match_date_time(const char *text, size_t length)", "match_a1("]),
        ("go", ["func MatchDateTime(text []byte) bool", "MatchA1(", "MatchA12("]),
        ("rust", ["pub fn match_date_time(text: &[u8]) -> bool", "match_a_1("]),
        ("javascript", ["export function matchDateTime(text)", "matchA12("]),
    ],
)
def test_each_rule_has_a_function_of_its_own_under_its_abnf(format_name, signatures):
    abnf = 'date-time = a1 / a-1\na1 = "x"\na-1 = "y"'
    text = of(abnf, format_name, "date-time", "a1", "a-1")
    assert all(each in text for each in [*signatures, "date-time = a1 / a-1"])
    assert "deep" not in text.replace("ABNFC_TOO_DEEP", "")


def test_a_state_is_one_line_under_a_text_that_leads_to_it():
    assert "// 1: \"0\"\n    (true, &[(b'a', b'z', 2)]),\n" in of(
        "r = DIGIT [%x61-7A]", "rust"
    )


@pytest.mark.parametrize(
    "abnf, why",
    [
        ('r = "a" s\ns = <more>', "uses s, and there it depends on <more>"),
        (
            "r = n s\nn = DIGIT\ns = <same n>",
            "uses s, and there it depends on <same n>",
        ),
        ('r = "a" r "a" / "b" r "b" / ""', "rule r has no table.*--max-nesting"),
    ],
)
def test_a_refusal_names_the_rule(abnf, why):
    with pytest.raises(NoExport, match=why):
        of(abnf, "c")


@pytest.mark.parametrize("package", ["", "func", "a-b", "a\nimport x", "_"])
def test_a_go_package_needs_a_name(package):
    with pytest.raises(NoExport, match="a Go package cannot be named"):
        of('r = "a"', "go", package=package)


def test_a_numbered_name_is_not_the_name_of_another_rule():
    grammar = check_text('a-b1 = "1"\na-b-1 = "2"\na-b12 = "3"', Options()).grammar
    names = identifiers(grammar.rules.values(), camel_case)
    assert names == {"a-b1": "AB1", "a-b-1": "AB13", "a-b12": "AB12"}
