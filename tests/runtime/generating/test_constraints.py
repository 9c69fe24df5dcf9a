"""Generated strings keep to constraints. They are checked here without the recognizer too."""

import re

import pytest

from tests.runtime.generating.parts import load, strings

NET = 'r = n ":" <n octets of *OCTET> ","\n'
OPTIONS = [
    {},
    {"style": "plain"},
    {"coverage": True},
    {"octets": True},
    {"depth": 0},
    {"size": 200},
    {"weights": {"n": 2}},
]


def is_counted(text, base=10):
    count, _, rest = text.partition(":")
    return int(count, base) == len(rest) - 1


def accepted(grammar, count=60, **options):
    texts = strings(grammar, count, **options)
    assert [text for text in texts if not load(grammar).accepts("r", text)] == []
    return texts


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(
    "count, pattern",
    [
        ("1*DIGIT", "[0-9]+"),
        ("%x31-39 *DIGIT", "[1-9][0-9]*"),
        ("3DIGIT", "[0-9]{3}"),
        ("DIGIT", "[0-9]"),
        ('"16" / "32"', "16|32"),
    ],
)
def test_a_count_is_right_and_matches_its_rule(count, pattern, options):
    for text in accepted(f"{NET}n = {count}", 20, **options):
        assert is_counted(text) and re.fullmatch(pattern, text.partition(":")[0])


def test_a_count_in_hexadecimal_keeps_to_its_letter_case():
    grammar = 'r = n ":" <hex n octets of 10*20"."> ","\nn = 1*(DIGIT / %x41-46)'
    texts = accepted(grammar)
    assert all(is_counted(text, 16) for text in texts)
    assert {"A", "B", "14"} <= {text.partition(":")[0] for text in texts}


def test_a_count_also_fits_utf_8_unless_the_string_is_octets():
    grammar = f"{NET}n = 1*DIGIT"
    assert "".join(accepted(grammar)).isascii()
    assert max("".join(accepted(grammar, octets=True))) == "\xff"


def test_a_count_far_before_its_stretch_is_repeated_alike():
    grammar = 'r = n *("," <same n>) *"-" ":" <n octets of *ALPHA> ","\nn = 1*DIGIT'
    texts = accepted(grammar)
    assert any("," in text.partition(":")[0] for text in texts)
    for text in texts:
        [count] = set(re.findall("[0-9]+", text))
        assert int(count) == len(text.partition(":")[2]) - 1


def test_one_count_serves_two_stretches():
    grammar = 'r = n ":" <n octets of *"."> "," <n octets of *("--")>\nn = 1*DIGIT'
    texts = accepted(grammar)
    assert all(t.count(".") == t.count("-") == int(t.split(":")[0]) for t in texts)
    assert len(set(texts)) > 3


def test_stretches_nest():
    grammar = 'r = n ":" <n octets of *(r / "-")> ","\nn = 1*DIGIT'
    texts = accepted(grammar, depth=5)
    assert all(map(is_counted, texts)) and max(text.count(":") for text in texts) > 3


@pytest.mark.parametrize("options", [{}, {"depth": 0}, {"coverage": True}], ids=str)
def test_an_optional_count_is_there_when_it_is_needed(options):
    grammar = 'r = [n] ":" <n octets of *"."> ","\nn = 1*DIGIT'
    assert all(map(is_counted, accepted(grammar, 20, **options)))


def test_coverage_passes_over_a_branch_that_breaks_a_constraint():
    grammar = 'r = <("a" / "b" / ";") up to ";"> ";"'
    generator = load(grammar).Generator(coverage=True, preserve_case=True)
    texts = set()
    while generator.uncovered("r"):
        texts.add(generator.generate("r"))
    assert texts == {"a;", "b;"}


def test_an_override_of_the_count_is_kept():
    texts = accepted(f"{NET}n = 1*DIGIT", overrides={"n": ["007"]})
    assert all(text.startswith("007:") and is_counted(text) for text in texts)


@pytest.mark.parametrize(
    "grammar, why",
    [
        ('s = n r\nr = <n octets of *".">\nn = DIGIT', "needs an earlier n"),
        ('r = n <n octets of 20".">\nn = DIGIT', "is the length of what it counts"),
        ('r = <1*";" up to ";"> ";"', "holds its delimiter"),
    ],
)
def test_why_there_is_no_string(grammar, why):
    with pytest.raises(load(grammar).CannotGenerate, match=why):
        strings(grammar, 1)


def test_the_same_text_in_the_same_or_any_case():
    pairs = [
        text.split("/")
        for text in accepted('r = n "/" <same n> "/" <same n in any case>\nn = 2*ALPHA')
    ]
    assert all(a == b and a.lower() == c.lower() for a, b, c in pairs)
    assert any(a != c for a, _, c in pairs)


def test_a_part_does_not_hold_or_run_into_its_delimiter():
    grammar = 'r = n ":" <*("-" / BIT) up to "--" same n> "--" <same n>\nn = BIT'
    for text in accepted(grammar, 200, spread=8):
        assert text.index(f"--{text[0]}") == len(text) - 3


def test_a_delimiter_that_the_grammar_leaves_open_is_added():
    assert all(";" in text for text in accepted('r = <*ALPHA up to ";"> *VCHAR'))


def test_ignored_text_is_sometimes_put_in():
    texts = accepted('r = <(3*DIGIT ".") ignoring 1*"_">')
    assert all(re.fullmatch(r"[0-9]{3,}\.", text.replace("_", "")) for text in texts)
    assert 10 < sum("_" in text for text in texts) < 50


def near_misses(grammar, count):
    module = load(grammar)
    generator = module.Generator()
    misses = {generator.near_miss("r") for _ in range(count)}
    assert not any(module.accepts("r", text) for text in misses)
    return misses


def test_near_misses_have_wrong_counts():
    misses = near_misses('r = n ":" <n octets of 5"."> ","\nn = %x31-39 *DIGIT', 1500)
    counts = {text.removesuffix(":.....,") for text in misses}
    assert counts >= {"4", "6", "+5", "-5", "zz", str(2**32 + 5), str(2**64 + 5)}


def test_near_misses_have_a_wrong_back_reference():
    misses = near_misses('r = n "/" <same n>\nn = %s"abc" / %s"xyz"', 300)
    assert misses & {"abc/abd", "abc/abb", "xyz/xyy"}


def test_only_ascii_letters_change_their_case():
    """Working out the exception joins "a" and %xE0 into one string."""
    texts = accepted(
        'r = <("a" (%xE0 / "b")) except "ab"> n <same n in any case>\nn = %xE9'
    )
    assert set(texts) == {"a\xe0\xe9\xe9", "A\xe0\xe9\xe9"}


def test_near_misses_of_a_stretch_that_calls_rules():
    misses = near_misses('r = n ":" <n octets of 2s>\nn = 1*DIGIT\ns = %s"x"', 300)
    assert {"1:xx", "3:xx"} <= misses
