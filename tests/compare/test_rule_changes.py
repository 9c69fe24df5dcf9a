import random

import pytest

from abnfc import compare
from abnfc._progress import no_progress
from abnfc.compare import Open, Proof, Witness
from abnfc.compare.rule_changes import compare_grammars
from abnfc.link import Options, check_text
from tests import reference
from tests.compare.test_rule_comparison import edited, verdicts

COMMENT = '\nc = "(" *(c / "[" *c "]" / "{" *c "}") ")"'


def changes(old, new, max_steps=5000):
    grammars = (check_text(text + "\n", Options()).grammar for text in (old, new))
    return compare_grammars(*grammars, no_progress, max_steps, count=8)


def names(rules):
    return [rule.name for rule in rules]


def witnesses(result):
    """By rule, what only the old and only the new accepts, and which rule is to blame."""

    def shown(finding, cause):
        if isinstance(finding, Witness):
            assert len(finding.text) == finding.cleared
            return finding.text, cause and cause.name
        assert isinstance(finding, Proof)

    return {
        c.new.name: (shown(*c.only_old), shown(*c.only_new)) for c in result.changed
    }


def test_each_kind_of_change():
    result = changes(
        'top = a b c d\na = "a"\nb = 1*"b"\nc = "c"\nd = "d"\ngone = "g"',
        'top = a b see d\na = %x41 / %x61\nb = "b" *"b"\nsee = "c"\nd = 1*"d"\ncome = "n"',
    )
    assert (names(result.added), names(result.removed)) == (["come"], ["gone"])
    assert [names(pair) for pair in result.renamed] == [["c", "see"]]
    assert (names(result.rewritten), names(result.unchanged)) == (["b"], ["a"])
    assert list(witnesses(result).items()) == [
        ("d", (None, ("dd", None))),
        ("top", (None, ("Abcdd", "d"))),
    ]


@pytest.mark.parametrize(
    "old, new, renamed",
    [
        ('a = "(" b ")"\nb = *a', 'x = "(" y ")"\ny = *x', ["a x", "b y"]),
        ("r = a SP b\na = CR\nb = CR", "r = y SP x\nx = CR\ny = CR", ["a y", "b x"]),
        ('a = 1*"a"', 'x = *"a" "a"', ["a x"]),
        ("a = b <c>\nb = CR", "x = y <c>\ny = CR", ["b y"]),
        ("a = b SP\nb = CR", "x = y SP\ny = LF", []),
        ('a = 1*"a"', 'x = 1*9"a"', []),
    ],
)
def test_renaming(old, new, renamed):
    result = changes(old, new)
    assert sorted(" ".join(names(pair)) for pair in result.renamed) == renamed
    assert not result.changed and not result.undecided


def test_a_change_that_the_caller_absorbs():
    result = changes('r = a / ALPHA\na = "a"', 'r = a / ALPHA\na = "b"')
    assert (list(witnesses(result)), names(result.unchanged)) == (["a"], ["r"])


def test_blame_passes_through_a_new_rule_to_the_innermost():
    old = 'r = "<" m ">"\nm = i i\ni = "0"'
    new = 'r = "<" m ">"\nm = pair\npair = i i\ni = "0" / "1"'
    assert {k: v[1][1] for k, v in witnesses(changes(old, new)).items()} == {
        "i": None,
        "m": "i",
        "r": "i",
    }


def test_a_rule_that_is_no_longer_used_is_not_blamed():
    result = changes('r = a\na = "0"', 'r = "1"\na = "2"')
    assert witnesses(result)["r"] == (("0", None), ("1", None))


def test_an_unknown_that_stays_hides_nothing():
    result = changes("r = 1*h\nh = <host>", "r = h *h\nh = <host>")
    assert (names(result.rewritten), names(result.unchanged)) == (["r"], ["h"])
    result = changes("r = 1*h\nh = <host>", "r = 1*h\nh = <port>")
    assert [change.new.name for change in result.undecided] == ["r", "h"]


def test_a_witness_beyond_the_search_is_known_to_be_shortest():
    old, new = (f"r = 8c a\na = {a}{COMMENT}" for a in ('"0"', '"0" / "1"'))
    assert witnesses(changes(old, new))["r"] == (None, ("()" * 8 + "1", "a"))
    old, new = (f"r = 8c {a}{COMMENT}" for a in ('"0"', '("0" / "1")'))
    assert witnesses(changes(old, new))["r"] == (None, ("()" * 8 + "1", None))


def test_only_rewritten_rules_are_searched(monkeypatch):
    searches, explore = [], compare.explore
    monkeypatch.setattr(
        compare, "explore", lambda *a: searches.append(a) or explore(*a)
    )
    chain = "".join(f'r{n} = "a" r{n + 1}\n' for n in range(100))
    result = changes(chain + 'r100 = "b"', chain + 'r100 = "b" / "c"')
    assert witnesses(result)["r0"] == (None, ("a" * 100 + "c", "r100"))
    assert len(searches) == 2


def check_against_the_reference(seed):
    rng = random.Random(seed)
    old = reference.random_grammar(rng, prose=False)
    new = edited(rng, old, prose=False)
    result = changes(reference.to_abnf(old), reference.to_abnf(new), 2000)
    found = {
        change.new.name: (change.only_old.finding, change.only_new.finding)
        for change in result.changed + result.undecided
    }
    for name in old:
        # The reference starts at a rule named r.
        a, b = ({"r": ("rule", f"x{name}"), **_prefixed(each)} for each in (old, new))
        said = {
            t: (verdicts(a, t)[0], verdicts(b, t)[0]) for t in reference.all_texts(3)
        }
        pair = found.get(name, (Proof(""), Proof("")))
        for finding, wanted in zip(pair, [(True, False), (False, True)], strict=True):
            lengths = [len(text) for text, each in said.items() if each == wanted]
            match finding:
                case Proof():
                    assert not lengths, (seed, name)
                case Witness(cleared=cleared) | Open(cleared=cleared):
                    assert all(cleared <= each for each in lengths), (seed, name)
            if isinstance(finding, Witness) and len(text := finding.text) < 10:
                assert (verdicts(a, text)[0], verdicts(b, text)[0]) == wanted, seed
    return result


def _prefixed(grammar):
    def renamed(expr):
        if expr[0] == "rule":
            return "rule", f"x{expr[1]}"
        return tuple(renamed(e) if isinstance(e, tuple) else e for e in expr)

    return {f"x{name}": renamed(body) for name, body in grammar.items()}


def test_against_the_reference():
    results = [check_against_the_reference(seed) for seed in range(30)]
    assert any(r.rewritten for r in results) and any(r.changed[1:] for r in results)
