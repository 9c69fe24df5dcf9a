import random

import pytest

from abnfc.compare import Open, Proof, Side, Witness, compare, proofs
from abnfc.compare.recognizer_view import SearchBudget
from abnfc.link import Options, check_text
from tests import reference

IDENTICAL = Proof("by identical rules")
EXPLORED = Proof("by exploring every state")
INDUCTION = Proof("by induction on the rules")


def side(text):
    grammar = check_text(text + "\n", Options()).grammar
    return Side(grammar, next(iter(grammar.rules)))


def findings(old, new, max_steps=20_000, count=100):
    return compare(side(old), side(new), max_steps, count)


def shortest(text):
    return Witness(text, len(text))


@pytest.mark.parametrize(
    "old, new, only_old, only_new",
    [
        ('r = *"a"', 'r = 1*"a" / "b"', shortest(""), shortest("b")),
        ('r = "a"', 'r = %s"a"', shortest("A"), EXPLORED),
        ("r = 1*300DIGIT", "r = 1*301DIGIT", EXPLORED, shortest("0" * 301)),
        ('r = "a" *("b" "a")', 'r = *("a" "b") "a"', EXPLORED, EXPLORED),
        ("r = %x80-10FFFF", "r = %x80-10FFFE", shortest("\U0010ffff"), EXPLORED),
        ("r = %x80-FFFF", "r = %x80-D7FF", shortest("\ue000"), EXPLORED),
        ("r = %x80-FFFF", "r = %x80-D7FF / %xE000-FFFF", EXPLORED, EXPLORED),
        ('r = r "a" / "a"', 'r = 1*"a"', EXPLORED, EXPLORED),
        ('r = r "a"', 'r = "a"', EXPLORED, shortest("a")),
        ('r = "(" [r] ")"', 'r = "(" *r ")"', INDUCTION, shortest("(()())")),
        ('r = "(" *r ")"', 'r = "(" [1*r] ")"', INDUCTION, INDUCTION),
        ('r = "(" *r ")" / "x"', 's = %x58 / %x78 / "(" *s ")"', IDENTICAL, IDENTICAL),
        ('r = "(" a ")"\na = *r', 'r = "(" b ")"\nb = *r', IDENTICAL, IDENTICAL),
        ('r = "(" a ")"\na = *r', 'r = "(" *r ")"', INDUCTION, INDUCTION),
        ('r = a\na = "x"', 'r = a\na = "y"', shortest("x"), shortest("y")),
        ('r = "a" <b>', 'r = "a" <b>', IDENTICAL, IDENTICAL),
        ('r = "a" 0<b>', 'r = "a" / "A"', IDENTICAL, IDENTICAL),
    ],
)
def test_findings(old, new, only_old, only_new):
    assert findings(old, new) == (only_old, only_new)
    assert findings(new, old) == (only_new, only_old)


@pytest.mark.parametrize(
    "old, new",
    [
        ("r = <a>", "r = <b>"),
        ('r = "a" <b>', 'r = "ab"'),
        ('r = 2("a") <b>', 'r = "aa" <b>'),
        ("r = host\nhost = <see above>", "r = port\nport = <see above>"),
        ('r = "a" / %x110000', 'r = "a"'),
        ("r = %x41-D7FF / %xD800-DFFF", "r = %x41-DFFF"),
        ('r = "(" *r ")" / "a" <b>', 'r = "(" [1*r] ")" / "a" <b>'),
    ],
)
def test_an_unknown_proves_nothing(old, new):
    result = findings(old, new)
    assert not any(isinstance(each, Witness) for each in result)
    assert isinstance(result[0], Open) and result[0].unknowns


def test_a_witness_beside_an_unknown_is_not_called_shortest():
    only_old, _ = findings('r = "a" <x> / "bbb"', 'r = "c"')
    assert only_old == Witness("bbb", 1, ("<x> in rule r",))


def test_a_limit_says_how_far_the_search_got():
    only_old, only_new = findings('r = *100000"a"', 'r = *100001"a"', count=5)
    for each in only_old, only_new:
        assert isinstance(each, Open)
        assert 100 < each.cleared < 100_000 and each.generated == 5


@pytest.mark.parametrize(
    "last, fewer, char",
    [('("x" / "yz")', '"x"', "z"), ("%x30-7A", "(%x30-4C / %x4E-7A)", "M")],
)
def test_generation_finds_and_shrinks_what_lies_too_deep(last, fewer, char):
    rule = 'r = "(" *r ")" / "[" *r "]" / "{" *r "}" / 40%s"-" '
    only_old, only_new = findings(rule + last, rule + fewer)
    assert only_old.text.upper().endswith(char.upper())
    assert only_old.cleared < 40 < len(only_old.text) <= 42
    assert only_new == INDUCTION


def test_induction_against_a_rule_that_matches_nothing():
    one, other = side('r = "(" *r ")"'), side('r = "a" r')
    assert not proofs.by_induction(one.live, "r", other.live, "r", SearchBudget(10_000))


def test_long_chains():
    """Longer than Python's limit on recursion."""
    chain = "".join(f'r{n} = "a" r{n + 1}\n' for n in range(1100))
    old, new = chain + 'r1100 = "b"', chain + 'r1100 = "b" / "c"'
    assert findings(old, new, 10**6) == (EXPLORED, shortest("a" * 1100 + "c"))


def edited(rng, grammar, prose):
    """The grammar with one part replaced, widened or spelled another way."""

    def edit(expr):
        first = {"all": 1, "any": 1, "repeat": 3}.get(expr[0])
        if first and rng.random() < 0.7:
            at = rng.randrange(first, len(expr))
            return (*expr[:at], edit(expr[at]), *expr[at + 1 :])
        leaf = ("prose",) if prose else ("text", rng.choice(["a", "b", "", "ab"]))
        either = ("any", expr, ("all", expr, ("repeat", 0, 1, ("text", ""))))
        return rng.choice([leaf, ("any", expr, leaf), ("repeat", 1, 2, expr), either])

    name = rng.choice(list(grammar))
    return {**grammar, name: edit(grammar[name])}


def verdicts(grammar, text):
    """Whether it surely matches, and whether it may."""
    return [len(text) in reference.end_positions(grammar, text, p) for p in (0, 1)]


def check_pair(seed):
    rng = random.Random(seed)
    old = reference.random_grammar(rng, prose=seed % 5 == 0)
    new = edited(rng, old, prose=seed % 10 == 0)
    sides = [side(reference.to_abnf(each)) for each in (old, new)]
    results = compare(*sides, 3000, 8)
    texts = list(reference.all_texts(4))
    for result, (one, other) in zip(results, [(old, new), (new, old)], strict=True):
        if result == IDENTICAL:
            assert all(verdicts(one, t) == verdicts(other, t) for t in texts), seed
            continue
        pairs = {text: (verdicts(one, text), verdicts(other, text)) for text in texts}
        possible = [len(t) for t, (a, b) in pairs.items() if a[1] and not b[0]]
        certain = [len(t) for t, (a, b) in pairs.items() if a[0] and not b[1]]
        match result:
            case Proof():
                assert not possible, seed
            case Witness(text, cleared):
                assert min(possible, default=cleared) >= cleared, seed
                if len(text) < 12:
                    assert verdicts(one, text)[0] and not verdicts(other, text)[1], seed
            case Open(cleared):
                assert all(cleared is not None and n >= cleared for n in certain), seed
    # The search hides most false inclusions from the proof, so try it on its own.
    if proofs.by_induction(sides[0].live, "r", sides[1].live, "r", SearchBudget(3000)):
        assert not isinstance(results[0], Witness), seed
    return results


def test_against_the_reference():
    results = [each for seed in range(40) for each in check_pair(seed)]
    assert {type(each) for each in results} == {Proof, Witness, Open}
    assert {IDENTICAL, EXPLORED, INDUCTION} <= set(results)
