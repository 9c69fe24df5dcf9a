"""The emitted module against the naive reference, on random grammars."""

import random

import pytest

import abnfc
from tests import reference

TEXTS = list(reference.all_texts(5))


def grammars(seed, count, prose=False):
    rng = random.Random(seed)
    for _ in range(count):
        grammar = reference.random_grammar(rng, prose)
        yield grammar, abnfc.loads(reference.to_abnf(grammar))


def verdict(module, text):
    try:
        return module.match_r(text)
    except module.Undecided:
        return None


def language(grammar, prose=False):
    """Which of TEXTS match; each is a prefix of one of the longest."""
    return {
        text[:end]
        for text in TEXTS[-32:]
        for end in reference.end_positions(grammar, text, prose)
    }


def plain(node):
    return node.rule, node.start, node.end, tuple(map(plain, node.children))


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_with_any_cache(seed):
    for grammar, module in grammars(seed, 50):
        expected = language(grammar)
        # As shipped; evicting at every miss; setting aside from the third level on.
        for limit, window in (
            (module._AUTOMATON.cache.limit, module._AUTOMATON.window),
            (0, 3),
            (9000, 3),
        ):
            module._AUTOMATON.cache.clear()
            module._AUTOMATON.cache.limit, module._AUTOMATON.window = limit, window
            for convert in str, str.encode:
                found = {text for text in TEXTS if module.match_r(convert(text))}
                assert found == expected, reference.to_abnf(grammar)


@pytest.mark.parametrize("seed", range(2))
def test_setting_nesting_aside_changes_no_verdict(seed):
    rng = random.Random(seed)
    for grammar, module in grammars(seed + 50, 100):
        texts = ["".join(rng.choices("ab", k=12)) for _ in range(3)]
        texts += ["a" * 6 + "b" * 6, "a" * 12]
        module._AUTOMATON.window = 3
        for text in texts:
            expected = reference.end_positions(grammar, text)
            assert module.end_positions("r", text) == expected, reference.to_abnf(
                grammar
            )


@pytest.mark.parametrize("seed", range(2))
def test_three_answers(seed):
    seen = set()
    for grammar, module in grammars(seed + 100, 40, prose=True):
        certain, possible = language(grammar), language(grammar, prose=True)
        for text in TEXTS:
            expected = True if text in certain else None if text in possible else False
            assert verdict(module, text) is expected, (reference.to_abnf(grammar), text)
            seen.add(expected)
    assert seen == {True, False, None}


def test_explain_points_at_the_longest_viable_prefix():
    for grammar, module in grammars(200, 60):
        words = language(grammar)
        for text in TEXTS[:15]:
            if mismatch := module.explain("r", text):
                beyond = text[: mismatch.offset + 1]
                if mismatch.offset < len(text):
                    assert not any(word.startswith(beyond) for word in words)
                # What it says could come next does lead on.
                prefix = text[: mismatch.offset]
                for char in "ab":
                    after = module.explain("r", prefix + char)
                    leads_on = not after or after.offset > len(prefix)
                    assert (f'"{char}"' in mismatch.expected) == leads_on
                    assert leads_on or not any(
                        w.startswith(prefix + char) for w in words
                    )
                assert ("end of input" in mismatch.expected) == (prefix in words)
                assert mismatch.expected or mismatch.offset == 0


@pytest.mark.parametrize("seed", range(4))
def test_trees_and_ambiguity(seed):
    compared = 0
    for grammar, module in grammars(seed + 300, 100):
        for text in TEXTS[:15]:
            where = reference.to_abnf(grammar), text
            trees = reference.trees(grammar, text)["r", 0].get(len(text), [])
            assert module.is_ambiguous("r", text) == (len(trees) > 1), where
            if not trees:
                continue
            tree = plain(module.parse("r", text))
            assert tree[:3] == ("r", 0, len(text))
            try:
                expected = (
                    trees[0] if len(trees) == 1 else reference.first_tree(grammar, text)
                )
            except reference.Endless:
                continue
            assert tree == expected, where
            compared += 1
    assert compared > 50


def test_generated_strings_match_and_near_misses_do_not():
    for grammar, module in grammars(400, 150):
        generator = module.Generator(coverage=True, size=4)
        try:
            generator.generate("r")
        except module.CannotGenerate:
            assert not language(grammar)
            continue
        while left := generator.uncovered("r"):
            text = generator.generate("r")
            assert generator.uncovered("r") < left
            assert len(text) > 12 or len(text) in reference.end_positions(grammar, text)
        text = generator.near_miss("r")
        assert len(text) > 12 or len(text) not in reference.end_positions(grammar, text)
