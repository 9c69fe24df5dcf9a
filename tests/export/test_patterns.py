import itertools
import random
import re
import warnings

import pytest

import abnfc
from abnfc.export.exactness import NoExport
from abnfc.export.regex import regex
from abnfc.export.regex.dialects import DIALECTS
from abnfc.link import Options, check_files, check_text
from tests import reference

MAX_NESTING = DIALECTS["python"].max_nesting


def of(text):
    grammar = check_text(text + "\n", Options()).grammar
    return regex(grammar, next(iter(grammar.rules)))


def compiled(result):
    assert re.fullmatch("[!-~]+", result.pattern)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return re.compile(result.pattern)


@pytest.mark.parametrize(
    "body, pattern",
    [
        ('"k.1" %s"k"', r"[Kk]\.1k"),
        ('1*(ALPHA / DIGIT / "-") SP', r"[\-0-9A-Za-z]+\x20"),
        ("2DIGIT 2*4BIT 3*CR *5LF", r"[0-9]{2}[01]{2,4}\r{3,}\n{0,5}"),
        ("%x20-21 / %x23-10FFFF", r'[^\x00-\x1f"]'),
        ("%x0-10FFFF %x2028", r"[\x00-\U0010ffff]\u2028"),
        ('"12" / "3" / ""', "(?:12|3)?"),
        ('[1*"1"]', "(?:1+)?"),
        ('1000000000["1"]', "1{0,1000000000}"),
        ('""', "(?:)"),
        ('"1" r', "(?!)"),
        ('"1" 0r 0<prose>', "1"),
        ('"1" / r dead / [<prose> dead]\ndead = dead "2"', "1?"),
    ],
)
def test_patterns(body, pattern):
    assert compiled(of(f"r = {body}")).pattern == pattern


def test_only_ascii_letters_fold():
    pattern = compiled(of('r = "ks"'))
    assert pattern.fullmatch("Ks") and not pattern.fullmatch("\u212a\u017f")


def test_every_special_character_alone_and_in_sets():
    special = [*map(ord, "&-[\\]^|~")]
    sets = [{code} for code in range(0x81)]
    sets += [{*range(c + a, c + b)} for c in special for a, b in [(0, 3), (-2, 1)]]
    sets += [{a, b} for a, b in itertools.combinations(special, 2)]
    for codes in sets:
        pattern = compiled(of("r = " + " / ".join(f"%d{code}" for code in codes)))
        assert {c for c in range(0x90) if pattern.fullmatch(chr(c))} == codes


@pytest.mark.parametrize(
    "text, why",
    [
        (
            'r = a\na = "(" b ")"\nb = [c]\nc = a',
            "recursive: a -> b -> c -> a; use --max-nesting",
        ),
        ('r = "a" [r]', "recursive: r -> r;"),
        ('r = "a" / s\ns = <more>', "<more> in rule s"),
        ("r = %x110000", "%x110000 in rule r"),
        ("r = %xD800-DBFF", "%xD800-DBFF in rule r"),
        ('r = 4294967295"a"', "count in rule r is too large"),
        (
            "".join(f"r{n} = r{n + 1} r{n + 1}\n" for n in range(99)) + 'r99 = "a"',
            "1,000,000 characters",
        ),
        (
            "".join(f'r{n} = "a" [r{(n + 1) % 2000}]\n' for n in range(2000)),
            r"r9 -> \(1,986 more\) -> r1996",
        ),
    ],
    ids=range(8),
)
def test_refusals(text, why):
    with pytest.raises(NoExport, match=why):
        of(text)


def chain(length, body):
    rules = (f"r{n} = {body.format(f'r{n + 1}')}\n" for n in range(length))
    return "".join(rules) + f'r{length} = "3"'


def test_deep_rules():
    result = of("r = *r0\n" + chain(1100, '{} "1"'))
    assert result.pattern == f"(?:3{'1' * 1100})*" and not result.warning
    pattern = compiled(of(chain(MAX_NESTING, '"1" / "2" {}')))
    assert pattern.fullmatch("2" * MAX_NESTING + "3")
    with pytest.raises(NoExport, match="nest too deep"):
        of(chain(MAX_NESTING + 1, '"1" / "2" {}'))


@pytest.mark.parametrize(
    "body, text",
    [
        ('1*(1*ALPHA ["-"]) "."', "aa"),
        ('*("a" / "aa")', "aa"),
        ('*("ab" / "a" / "b")', "ab"),
        ("*(1*3DIGIT)", "00"),
        ('1*63("1" / "11")', "11"),
        ('*(*"1" *"1" ",")', "1,"),
        ('*((*"1" / *"2") ",")', ","),
        ('*(*(["1"] ["2"]) ",")', "12"),
        ('*(*(["1"] *"2" "3" / *"4") ",")', "44"),
        ('*(2*3(["1"] *("2" "2")) ",")', ","),
        ('*(7"1" / 5"1")', "1" * 12),
    ],
)
def test_exponential_backtracking_is_reported(body, text):
    assert (
        f'rule s matches "{text}" in two ways' in of(f'r = s "!"\ns = {body}').warning
    )


@pytest.mark.parametrize(
    "body",
    [
        '1*ALPHA *("-" 1*ALPHA)',
        "*(64HEXDIG)",
        '*(1*1000000DIGIT ".")',
        '*(ALPHA / "a")',
        '*("1" / "12" / "22")',
        '*"a" *"a" *"a"',
        '4("a" / "aa")',
        '*(*["1"] ",")',
    ],
)
def test_no_warning_without_an_ambiguous_loop(body):
    assert of(f"r = {body}").warning is None


def test_an_analysis_that_gives_up_says_so(monkeypatch):
    monkeypatch.setattr("abnfc.export.regex.backtracking._MAX_STEPS", 1000)
    assert "too large to analyse" in of('r = *(1000000"a")').warning


def test_a_repeated_choice_is_reported_just_when_its_words_are_no_code():
    rng = random.Random(0)
    for _ in range(100):
        words = rng.sample(list(reference.all_texts(3, "12"))[1:], rng.randint(2, 4))
        # Sardinas and Patterson's test.
        rests = [b[len(a) :] for a in words for b in words if b != a == b[: len(a)]]
        for rest in rests:
            for a, b in [p for w in words for p in [(w, rest), (rest, w)]]:
                if b.startswith(a) and b[len(a) :] not in rests:
                    rests.append(b[len(a) :])
        result = of("r = *(" + " / ".join(f'"{word}"' for word in words) + ")")
        assert bool(result.warning) == ("" in rests), words


def check_random_grammar(seed):
    grammar = reference.random_grammar(random.Random(seed), prose=seed % 4 == 0)
    try:
        pattern = compiled(of(reference.to_abnf(grammar)))
    except NoExport:
        return False
    for text in reference.all_texts(4):
        for prose in False, True:
            expected = len(text) in reference.end_positions(grammar, text, prose)
            assert bool(pattern.fullmatch(text)) == expected, (seed, text)
    return True


def test_against_the_reference():
    assert sum(map(check_random_grammar, range(200))) > 50


@pytest.mark.parametrize(
    "name, rule",
    [
        ("rfc3986", "uri-reference"),
        ("rfc3987", "iri"),
        ("rfc3339", "date-time"),
        ("rfc5646", "language-tag"),
        ("rfc8259", "string"),
    ],
)
def test_against_the_recognizer(name, rule):
    result = regex(check_files([name], Options()).grammar, rule)
    pattern, generator = compiled(result), abnfc.load(name).Generator(coverage=True)
    assert result.warning is None
    for _ in range(150):
        assert pattern.fullmatch(generator.generate(rule))
        assert not pattern.fullmatch(generator.near_miss(rule))
