import pytest

import abnfc
from abnfc.link import Options, check_files
from tests.shared_data import data_path


def path(name):
    return str(data_path(f"documents/{name}"))


@pytest.mark.parametrize(
    "name, section, count, undefined",
    [
        ("rfc3986.txt", None, 36, False),
        ("rfc5322.txt", None, 133, False),
        ("rfc5646.txt", None, 24, False),
        ("rfc8259.txt", None, 30, False),
        ("rfc9051.txt", None, 232, False),
        ("rfc9110-to-be.xml", None, 142, False),
        ("rfc9112-to-be.xml", None, 42, False),
        ("rfc3339.txt", "5.6", 13, False),
        ("rfc5234.txt", "4", 21, False),
        ("rfc7405.txt", "2.2", 4, False),
        ("rfc3261.txt", "25", 282, True),
        ("draft-ietf-cbor-cddl.md", None, 20, True),
    ],
)
def test_it_loads_and_so_does_its_extract(
    run, tmp_path, name, section, count, undefined
):
    options = Options(sections=(section,) if section else (), allow_undefined=undefined)
    rules = check_files([path(name)], options).grammar.rules
    assert len(rules) == count
    result = run("extract", path(name), *(["--section", section] if section else []))
    (tmp_path / "g.abnf").write_text(result.stdout, "utf-8")
    extracted = check_files(["g.abnf"], Options(allow_undefined=undefined))
    assert list(extracted.grammar.rules.items()) == list(rules.items())


@pytest.mark.parametrize(
    "name, grammar",
    [
        ("rfc8259.txt", "json-rfc8259.abnf"),
        ("rfc3986.txt", "uri-rfc3986-bap.abnf"),
    ],
)
def test_it_agrees_with_a_grammar_that_others_cut_out(name, grammar):
    def bodies(file):
        rules = check_files([file], Options()).grammar.rules
        return {key: rule.body for key, rule in rules.items()}

    theirs = bodies(str(data_path(f"grammars/{grammar}")))
    ours = bodies(path(name))
    assert ours == {key: theirs[key] for key in ours}


def test_one_document_imports_another():
    http = abnfc.load(
        path("rfc9110-to-be.xml"), imports=path("rfc3986.txt"), start="Host"
    )
    assert http.accepts("Host", "example.com:80")
    assert not http.accepts("Host", "example.com:http")


def test_two_grammars_in_one_document_conflict():
    with pytest.raises(abnfc.GrammarError, match="sections 5.6 and A; choose with"):
        abnfc.load(path("rfc3339.txt"))
