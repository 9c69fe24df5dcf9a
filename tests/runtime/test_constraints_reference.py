"""Constraints in the emitted module against the naive reference, on random grammars."""

import random
from collections import Counter

import pytest

import abnfc
from tests import reference, reference_constraints
from tests.reference_constraints import ALPHABET, Reference


def grammars(seed, count):
    rng = random.Random(seed)
    while count:
        grammar = reference_constraints.random_grammar(rng)
        try:
            module = abnfc.loads(reference.to_abnf(grammar))
        except abnfc.GrammarError:  # such as an `except` that leaves nothing
            continue
        if answer(module, module.accepts, "r", "0") == "limit":
            continue  # it recurses through constraints without reading anything
        count -= 1
        yield grammar, module, rng


def texts(module, rng, count):
    """Short texts, grown so that most of them can begin a match."""
    found = set()
    for _ in range(count):
        text = ""
        for _ in range(rng.randint(1, 6)):
            for char in rng.sample(ALPHABET, 3):
                mismatch = answer(module, module.explain, "r", text + char)
                if mismatch is None or mismatch == "limit" or mismatch.found is None:
                    break
            text += char
        found.add(text)
    return sorted(found)


def answer(module, question, *arguments, **options):
    try:
        return question(*arguments, **options)
    except module.Undecided as error:
        return error.reason


def plain(node):
    span = (node.start, node.end) if node.end > node.start else (None, None)
    return node.rule, *span, node.text, tuple(map(plain, node.children))


def only(tree, names):
    below = [only(child, names) for child in tree[4]]
    return *tree[:4], tuple(
        node for child in below for node in ([child] if child[0] in names else child[4])
    )


def refuse_threads(module):
    module._FINDERS[-1].run_class.finish = lambda run: False


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_and_trees(seed):
    seen = Counter()
    for number, (grammar, module, rng) in enumerate(grammars(seed, 25)):
        if number % 3 == 0:
            refuse_threads(module)
        if number % 4 == 0:
            module._AUTOMATON.window, module._AUTOMATON.cache.limit = 3, 300_000
        naive = Reference(grammar)
        for text in texts(module, rng, 12):
            where = reference.to_abnf(grammar), text
            verdict = answer(module, module.accepts, "r", text.encode())
            seen[verdict] += 1
            if verdict == "limit":
                continue
            trees = naive.trees(text)
            assert verdict == bool(trees), where
            if not trees:
                with pytest.raises(module.ParseError):
                    module.parse("r", text)
                continue
            tree = plain(module.parse("r", text))
            assert plain(module.parse("r", text, keep="n")) == only(tree, "n"), where
            if len(trees) > 1:
                assert answer(module, module.is_ambiguous, "r", text), where
            try:
                expected = trees[0] if len(trees) == 1 else naive.first_tree(text)
            except reference.Endless:
                continue
            assert tree == expected, where
            seen["one tree" if len(trees) == 1 else "preferred tree"] += 1
    assert min(seen[True], seen[False], seen["one tree"]) > 20, seen
    assert seen["preferred tree"] and seen["limit"] < 15, seen


def cuttings(text):
    for cuts in range(2 ** max(len(text) - 1, 0)):
        ends = [n + 1 for n in range(len(text) - 1) if cuts >> n & 1]
        yield [text[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]


def messages(module, pieces):
    reader, found = module.Reader("r"), []
    try:
        for piece in pieces:
            found += map(plain, reader.feed(piece))
        found += map(plain, reader.close())
    except module.ParseError as error:
        found += map(plain, error.messages)
        # Where nothing at all can come, the error need not wait to see what does come.
        is_dead_end = error.mismatch.expected in ((), ("a larger count",))
        found.append(error.mismatch[: 5 if is_dead_end else 6])
    return found


@pytest.mark.parametrize("seed", range(2))
def test_every_cutting_gives_the_answers_for_the_whole(seed):
    several = 0
    for grammar, module, rng in grammars(seed + 100, 15):
        naive = Reference(grammar, keep=1)
        for text in texts(module, rng, 4):
            where = reference.to_abnf(grammar), text
            whole = answer(module, module.explain, "r", text)
            if whole == "limit":
                continue
            ends = {end for end in range(len(text) + 1) if naive.trees(text[:end])}
            assert module.end_positions("r", text) == ends, where
            read = answer(module, messages, module, [text])
            if max(ends, default=0) and read != "limit":
                assert read[0] == plain(module.parse("r", text[: max(ends)])), where
            several += len(read) > 1
            for pieces in cuttings(text):
                matcher = module.Matcher("r", record_ends=len(pieces) % 2)
                for piece in pieces:
                    matcher = matcher.copy()
                    matcher.feed(piece)
                assert matcher.explain() == whole, (where, pieces)
                assert answer(module, messages, module, pieces) == read, (where, pieces)
    assert several > 2
