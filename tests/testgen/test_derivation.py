import pytest

import abnfc
from abnfc.grammar.model import Alternation, Chars, Repetition, Text
from abnfc.link import Options, check_files
from abnfc.testgen.abnf_derivation import derive, shunned_rules


def pieces(tmp_path, grammar, text):
    (path := tmp_path / "g.abnf").write_text(grammar)
    checked = check_files([str(path)], Options()).grammar
    return list(derive(checked, "r", text, abnfc.load(path).parse("r", text)).walk())


def test_it_finds_the_branch_and_the_rounds(tmp_path):
    found = pieces(tmp_path, 'r = *("a" / s / "ab") "b!"\ns = DIGIT', "A1abb!")
    [loop] = [p for p in found if isinstance(p.expr, Repetition)]
    assert [(p.start, p.end) for p in loop.parts] == [(0, 1), (1, 2), (2, 4)]
    taken = [p.parts[0].path[-1] for p in found if isinstance(p.expr, Alternation)]
    assert taken == [0, 1, 2]


@pytest.mark.parametrize("name, rule", [("rfc3986", "URI"), ("rfc5322", "mailbox")])
def test_the_leaves_spell_the_text(name, rule):
    module, grammar = abnfc.load(name), check_files([name], Options()).grammar
    generator = module.Generator(depth=6, spread=2)
    for text in (generator.generate(rule) for _ in range(30)):
        root = derive(grammar, rule, text, module.parse(rule, text))
        leaves = [p for p in root.walk() if isinstance(p.expr, Chars | Text)]
        assert "".join(text[p.start : p.end] for p in leaves) == text


def test_shunned_rules():
    grammar = check_files(["rfc5322"], Options()).grammar
    assert shunned_rules(grammar, avoid=["C?WS"], weights={"day": 0, "year": 2}) == {
        "cfws",
        "day",
    }
    assert "obs-fws" in shunned_rules(grammar, style="plain")
