from pytest import approx

from tests.runtime.generating.parts import load, shares, strings

CHOICE = 'r = one / two / "3"\none = "1"\ntwo = "2"'


def test_branches_have_even_odds():
    assert shares(CHOICE) == approx(dict.fromkeys("123", 1 / 3), abs=0.04)


def test_a_weight_multiplies_the_odds():
    found = shares(CHOICE, weights={"one": 6, "two": 3})
    assert found == approx({"1": 0.6, "2": 0.3, "3": 0.1}, abs=0.04)
    assert set(shares(CHOICE, weights={"t*": 0})) == {"1", "3"}


def test_a_weight_multiplies_the_repeats():
    grammar = 'r = *dot\ndot = "."'
    usual, many = (len("".join(strings(grammar, weights={"dot": n}))) for n in (1, 4))
    assert many / usual == approx(4, abs=0.5)


def test_options_are_typed_keywords():
    module = load(CHOICE)
    hint = module.generate_r.__annotations__["options"]
    keywords = {
        name for name in module.Generator.__init__.__kwdefaults__ if name[0] != "_"
    }
    assert hint == "Unpack[_GeneratorOptions]"
    assert set(module._GeneratorOptions.__annotations__) == keywords
