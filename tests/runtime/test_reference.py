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


def answer(module, question, *arguments, **limits):
    try:
        return question(*arguments, **limits)
    except module.Undecided as error:
        return error.reason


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
        # As shipped; evicting at every miss; spilling from the third level on.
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
def test_spilling_changes_no_verdict(seed):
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
            assert reference.is_derivation(grammar, text, tree), where
            try:
                expected = (
                    trees[0] if len(trees) == 1 else reference.first_tree(grammar, text)
                )
            except reference.Endless:
                continue
            assert tree == expected, where
            compared += 1
    assert compared > 50


@pytest.mark.parametrize("seed", range(2))
def test_trees_where_a_rule_can_derive_itself(seed):
    rng, checked = random.Random(seed), 0
    for _ in range(100):
        grammar = reference.random_grammar(rng)
        for name, body in grammar.items():
            other = "rule", rng.choice(list(grammar))
            way_back = rng.choice(
                [other, ("repeat", 0, None, other), ("all", other, other)]
            )
            grammar[name] = "any", *rng.sample([body, way_back], 2)
        module = abnfc.loads(reference.to_abnf(grammar))
        for text in filter(module.match_r, TEXTS[:15]):
            where, tree = (reference.to_abnf(grammar), text), plain(
                module.parse("r", text)
            )
            assert tree[:3] == ("r", 0, len(text)), where
            assert reference.is_derivation(grammar, text, tree), where
            assert not reference.goes_round(tree), where
            assert plain(module.parse("r", text, keep="r")) == reference.only(tree, "r")
            checked += 1
    assert checked > 300


def test_threads_search_and_keep_give_one_tree(monkeypatch):
    rng, by_threads = random.Random(0), 0
    for grammar, module in grammars(500, 60):
        finish = module._Run.finish

        def refuse(run):
            return False

        def counted(run, finish=finish):
            nonlocal by_threads
            by_threads += (has_finished := finish(run))
            return has_finished

        module._AUTOMATON.cache.limit = rng.choice([20_000, 1 << 30])
        for text in filter(module.match_r, TEXTS[:31]):
            keep, results = [name for name in grammar if rng.random() < 0.5], []
            for method in counted, refuse:
                monkeypatch.setattr(module._Run, "finish", method)
                tree = plain(module.parse("r", text))
                kept = plain(module.parse("r", text, keep=keep))
                assert kept == reference.only(tree, keep), (
                    reference.to_abnf(grammar),
                    text,
                )
                results.append((tree, module.is_ambiguous("r", text)))
            assert results[0] == results[1], (reference.to_abnf(grammar), text)
    assert by_threads > 100


def test_any_cutting_gives_the_answers_for_the_whole():
    rng, seen = random.Random(0), set()
    for grammar, module in grammars(600, 80, prose=True):
        module._AUTOMATON.window = 3
        for _ in range(12):
            text = "".join(rng.choices("ab", [3, 1], k=rng.randrange(12)))
            limits = rng.choice([{}, {}, {"max_steps": 6}, {"max_depth": 2}])
            matcher = module.Matcher("r", **limits)
            cuts = sorted(rng.choices(range(len(text) + 1), k=3))
            for start, end in zip([0, *cuts], [*cuts, None], strict=True):
                matcher = matcher.copy()
                matcher.feed(text[start:end])
            whole = answer(module, module.explain, "r", text, **limits)
            assert answer(module, matcher.explain) == whole, (grammar, text, limits)
            seen.add(whole if isinstance(whole, str) else bool(whole))
    assert seen == {True, False, "unknown", "limit"}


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
