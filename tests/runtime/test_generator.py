import statistics
from unittest import mock

import pytest

import abnfc
from abnfc.documents import bundled_grammars
from tests.shared_data import data_path

BUNDLED = bundled_grammars.names()


def samples(grammar, count=200, **options):
    generator = abnfc.loads(grammar).Generator(**options)
    return [generator.generate("r") for _ in range(count)]


def cover(module, rule, **options):
    """Hold the generator to its guarantee; the number of units that there were."""
    generator = module.Generator(coverage=True, **options)
    units = left = generator.uncovered(rule)
    while left:
        assert module.accepts(rule, generator.generate(rule))
        before, left = left, generator.uncovered(rule)
        assert left < before
    return units


@pytest.mark.parametrize("depth", [0, 2, 16])
@pytest.mark.parametrize(
    "grammar, units",
    [
        ('a = b / c\nb = "z" a\nc = "x" / "y"', 4),
        ('a = a d / "q"\nd = "x" / "y"', 4),
        ('a = *("-" *(b))\nb = "x" / ["y"]', 4),
        ('a = "p" / 0("x" / "y") / ("x" / "y") never\nnever = never', 2),
        ('a = "p" / <prose> ("x" / "y")', 1),
        (
            "".join(f'a{"x" * n} = "-" a{"x" * (n + 1)} / "."\n' for n in range(40))
            + f'a{"x" * 40} = ""',
            80,
        ),
    ],
)
def test_coverage_guarantee(grammar, units, depth):
    assert cover(abnfc.loads(grammar), "a", depth=depth, spread=depth // 2) == units


def test_coverage_guarantee_on_dhall():
    assert (
        cover(
            abnfc.load(data_path("grammars/dhall.abnf")), "complete-dhall-file", depth=2
        )
        > 400
    )


@pytest.mark.parametrize("name", BUNDLED)
def test_round_trips_and_coverage_on_bundled_grammars(name):
    module = abnfc.load(name)
    generator = module.Generator(depth=5, spread=2)
    usable = []
    for rule in module.RULES:
        try:
            generator.generate(rule)
        except module.CannotGenerate as error:
            assert "it needs <" in str(error)
        else:
            usable.append(rule)
            cover(module, rule, depth=2)
    for rule in usable:
        for _ in range(100_000 // len(BUNDLED) // len(usable) + 1):
            text = generator.generate(rule)
            assert module.accepts(rule, text), (rule, text)


def test_a_failed_call_covers_nothing():
    module = abnfc.loads('r = "a" / ("b" / "c") 50"x"')
    generator = module.Generator(coverage=True, max_output_len=10, preserve_case=True)
    assert generator.generate("r") == "a"
    with pytest.raises(module.CannotGenerate, match="max_output_len"):
        generator.generate("r")
    assert generator.uncovered("r") == 3


def test_seeds():
    grammar = 'r = 5*ALPHA ("a" / "b")'
    assert samples(grammar, seed=0) == samples(grammar) != samples(grammar, seed=1)
    module = abnfc.loads(grammar)
    assert module.generate_r(0) == module.generate_r(0)
    assert len({module.generate_r() for _ in range(5)}) > 1


def test_case():
    assert set(samples('r = "ab" %s"c"')) == {"abc", "aBc", "Abc", "ABc"}
    assert set(samples('r = "aB"', preserve_case=True)) == {"aB"}


def test_ends_are_favoured():
    chars = samples("r = %x100-FFFFF")
    assert min(chars.count("\u0100"), chars.count("\U000fffff")) > 10
    assert all(not "\ud800" <= c <= "\udfff" for c in samples("r = %xD7FF-E000"))
    assert set(map(len, samples('r = 2*60"a"'))) == {2, 3, 4, 5, 60}
    assert set(map(len, samples('r = 2*"a"', spread=1))) == {2, 3}
    assert set(map(len, samples('r = 2*60"a"', spread=0))) == {2}


def test_it_always_ends():
    assert max(map(len, samples('r = r r r r / "x"', 20, depth=500))) <= 4096
    assert set(samples('r = r r r r / ""', 2, depth=500, max_steps=20_000)) == {""}
    assert set(samples('r = s / "x"\ns = r / "y"', depth=0, preserve_case=True)) == {
        "x"
    }
    assert max(map(len, samples('r = 1000000000*["a"]'))) <= 3
    assert set(samples('r = %s"a" / 1000000000"b"')) == {"a"}


@pytest.mark.parametrize("size", [50, 2000])
@pytest.mark.parametrize(
    "grammar, rule",
    [("rfc8259", "JSON-text"), ("rfc3986", "URI"), ("rfc5322", "address-list")],
)
def test_size(grammar, rule, size):
    generator = abnfc.load(grammar).Generator(size=size)
    lengths = [len(generator.generate(rule)) for _ in range(10)]
    assert 0.9 * size <= statistics.mean(lengths) <= max(lengths) <= size


def test_size_by_recursion_alone_and_out_of_reach():
    assert min(map(len, samples('r = "(" r ")" / "x"', 5, size=1000))) >= 900
    assert set(map(len, samples("r = 2*4DIGIT", 5, size=1000))) == {4}
    assert set(map(len, samples("r = 9*DIGIT", 5, size=2))) == {9}


def test_avoid():
    grammar = 'r = "1" / obs-a / "2" *OBS-b / "3" obs-b\nobs-a = "8"\nOBS-b = "9"'
    assert set(samples(grammar, avoid=["Obs-*"])) == {"1", "2"}
    assert cover(abnfc.loads(grammar), "r", avoid="obs-*") == 2


def test_overrides():
    grammar = 'r = month "-" note\nmonth = 2DIGIT\nnote = <any words>'
    overrides = {"MONTH": ["01", "12"], "note": lambda rng: rng.choice("xy")}
    assert set(samples(grammar, overrides=overrides)) == {
        "01-x",
        "01-y",
        "12-x",
        "12-y",
    }
    assert set(samples(grammar, overrides={"month": lambda: "07", "note": "hi"})) == {
        "07-hi"
    }
    for wrong in ["1"], lambda: "1", lambda: 12, []:
        with pytest.raises(ValueError, match="month"):
            samples(grammar, overrides={"month": wrong, "note": "hi"})


def test_octets():
    assert set(samples("r = %xFE-200 / %x3B1", octets=True)) == {"\xfe", "\xff"}


@pytest.mark.parametrize(
    "grammar, options, reason",
    [
        ('r = "a" r', {}, "matches nothing"),
        ('r = "a" s\ns = <a name>', {}, "needs <a name> in rule s"),
        ('r = "a" s\ns = "b"', {"avoid": ["s"]}, "avoided rule s"),
        ("r = %x100", {"octets": True}, "not an octet"),
        ('r = 1000000000*"a"', {}, "max_output_len"),
        ('r = 1000000000*"a"', {"max_output_len": 0}, "max_steps"),
        ('r = 99(99(99s))\ns = ""', {"max_steps": 1000}, "max_steps"),
    ],
)
def test_cannot_generate(grammar, options, reason):
    module = abnfc.loads(grammar)
    with pytest.raises(module.CannotGenerate, match=reason):
        module.generate_r(**options)


def test_near_misses_use_the_grammar():
    module = abnfc.loads('r = %s"id" sep 2*3%x32-37 end\nsep = "="\nend = "."')
    generator = module.Generator(overrides={"sep": "="})
    misses = {generator.near_miss("r") for _ in range(4000)}
    assert not any(map(module.match_r, misses))
    shapes = {text.translate(dict.fromkeys(b"234567", "n")) for text in misses}
    assert shapes >= {
        *("id=1n.", "id=n8."),  # past a range
        *("id=n.", "id=nnnn."),  # too few, too many
        *("idnn.", "id==nn.", "idn=n."),  # missing, doubled, swapped
        *("id=nnid", "ID=nn.", "id=", "id=nn.\n"),
        *("id=\u0662n.", "\u0131d=nn."),  # look-alikes
    }


def test_no_near_miss_of_a_rule_that_accepts_everything():
    module = abnfc.loads("r = *%x00-10FFFF\ns = *OCTET")
    with pytest.raises(module.CannotGenerate, match="accept everything"):
        module.Generator().near_miss("r")
    assert not module.match_s(module.Generator().near_miss("s"))
    with pytest.raises(module.CannotGenerate, match="accept everything"):
        module.Generator(octets=True).near_miss("s")


def test_one_long_undecided_slip_is_enough_for_a_string():
    module = abnfc.loads('r = 200"a" / <more>')
    generator = module.Generator()
    verdict = module._verdict = mock.Mock(wraps=module._verdict)
    with pytest.raises(module.CannotGenerate):
        generator.near_miss("r")
    texts = [call.args[1] for call in verdict.call_args_list]
    assert 0 < sum(len(t) > 100 and t.lower() != "a" * 200 for t in texts) <= 200


@pytest.mark.parametrize("grammar", ['s = 1*DIGIT *("," s)', 's = s s s / s s / "a"'])
def test_a_rule_that_calls_itself_often_gives_strings_that_are_cheap_to_judge(grammar):
    module = abnfc.loads(grammar)
    generator = module.Generator()
    assert max(len(generator.generate("s")) for _ in range(50)) < 2000
    for _ in range(5):
        assert not module.accepts("s", generator.near_miss("s"), max_steps=1_000_000)
