import pytest

import abnfc
from tests.counting import calls

JSON = abnfc.load("rfc8259")


def made(has_shortcuts, count=300, **options):
    generator = JSON.Generator(**options)
    if not has_shortcuts:
        generator._settings = generator._settings._replace(shortcuts=None)
    texts = [generator.generate("JSON-text") for _ in range(count)]
    return texts, generator.uncovered("JSON-text")


@pytest.mark.parametrize("depth", [0, 2, 3, 5])
@pytest.mark.parametrize(
    "options",
    [{}, {"max_steps": 400}, {"max_output_len": 30}, {"overrides": {"char": "x"}}],
)
def test_they_change_nothing(depth, options):
    options |= {"depth": depth, "spread": 16, "count": 100}
    assert made(True, **options) == made(False, **options)


def test_json_takes_few_calls_for_each_character():
    texts, _ = made(True, depth=5, spread=16)
    work = calls(lambda: made(True, depth=5, spread=16))
    assert work < 7 * len("".join(texts))
    assert work < 0.55 * calls(lambda: made(False, depth=5, spread=16))
