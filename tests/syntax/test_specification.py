"""The strict parser against the compiled grammar of ABNF itself."""

import random
import re

import pytest

import abnfc
from abnfc.syntax.parser import parse
from abnfc.syntax.source import plain
from tests.shared_data import ROOT, data_path

# Faults of meaning and stated limits, which the grammar of ABNF cannot express.
BEYOND_SYNTAX = re.compile("backwards|above its maximum")
PIECES = [*" \t=/*#()[]<>\"';%-._|1axsb\xa0\f", "\r\n", "\r\n ", "=/", "%x", "%s"]


@pytest.fixture(scope="module")
def specification():
    return abnfc.load("rfc5234")


def faults(text, strict=True):
    definitions, found = parse(plain("", text), strict)
    found += [error for each in definitions for error in each.errors]
    return [
        e.message
        for e in found
        if e.severity == "error" and not BEYOND_SYNTAX.search(e.message)
    ]


def with_crlf(text):
    return re.sub(r"\r\n|\r|\n", "\r\n", text).removesuffix("\r\n") + "\r\n"


def files():
    paths = [*(ROOT / "grammars").glob("*.abnf"), *data_path("grammars").iterdir()]
    return [with_crlf(path.read_text("utf-8-sig")) for path in sorted(paths)]


def mutations(texts, count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        lines = rng.choice(texts).splitlines(keepends=True)
        start = rng.randrange(len(lines))
        text = "".join(lines[start : start + 3])
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text) + 1)
            text = (
                text[:at] + rng.choice(["", *PIECES]) + text[at + rng.randint(0, 2) :]
            )
        yield with_crlf(text)


def generated(specification, count):
    generator = specification.Generator(coverage=True, depth=12)
    texts = [generator.generate("rulelist") for _ in range(count)]
    assert generator.uncovered("rulelist") == 0
    return texts


def test_they_agree_on_files_and_mutations(specification):
    texts = files()
    texts += [
        *mutations(texts, 5000, 1),
        *mutations(generated(specification, 200), 5000, 2),
    ]
    verdicts = []
    for text in texts:
        found = faults(text)
        if not any("2^64" in fault for fault in found):
            assert specification.match_rulelist(text) == (not found), (text, found)
            verdicts.append(not found)
        if not found:
            assert parse(plain("", text), True) == parse(plain("", text), False)
    assert min(verdicts.count(True), verdicts.count(False)) > 1000


def test_generated_grammars_parse(specification):
    for text in generated(specification, 500):
        assert faults(text) == [], text
        rules = specification.parse("rulelist", text).find_all("rule")
        names = [each.name for each in parse(plain("", text), True).definitions]
        assert names == [rule.find("rulename").text for rule in rules]


def test_any_text_gives_diagnostics_or_a_working_module(specification):
    rng, worked = random.Random(3), 0
    texts = [*mutations(files(), 1200, 3), *generated(specification, 150)]
    texts += [
        "r = " + "".join(rng.choices(PIECES, k=rng.randint(1, 8))) for _ in range(400)
    ]
    for text in texts:
        try:
            module = abnfc.loads(text, allow_undefined=True)
        except abnfc.GrammarError as error:
            assert "error: " in str(error)
            continue
        for rule in module.RULES:
            try:
                sample = module.Generator(max_output_len=500).generate(rule)
            except module.CannotGenerate:
                continue
            assert module.accepts(rule, sample), text
            worked += 1
    assert worked > 100
