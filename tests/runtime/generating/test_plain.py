import re

import pytest

import abnfc
from tests.runtime.generating.parts import load, shares, strings

MAIL = abnfc.load("rfc5322")


def plain(module, rule, count=300):
    generator = module.Generator(style="plain")
    return [generator.generate(rule) for _ in range(count)]


def test_addresses_look_real():
    addresses = plain(MAIL, "addr-spec")
    assert all(map(MAIL.match_addr_spec, addresses))
    real = [a for a in addresses if re.fullmatch(r"[\w.]{3,40}@[\w.]{3,40}", a)]
    assert len(real) > 0.65 * len(addresses)


@pytest.mark.parametrize("name, rule", [("rfc3986", "URI"), ("rfc5646", "langtag")])
def test_mostly_letters_and_digits(name, rule):
    text = "".join(plain(abnfc.load(name), rule))
    assert sum(map(str.isalnum, text)) > 0.7 * len(text) and text.isprintable()


def test_no_obsolete_form_unless_it_is_asked_for():
    grammar = 'r = "1" / obs-two / "3" [Obsolete-4]\nobs-two = "2"\nObsolete-4 = "4"'
    assert set(strings(grammar, style="plain")) == {"1", "3"}
    assert set(strings(grammar, style="plain", coverage=True)) == {"1", "3"}
    assert "2" in strings(grammar, style="plain", weights={"obs-two": 1})
    assert load(grammar).generate_obs_two(style="plain") == "2"


def test_literals_are_as_written_and_words_are_short():
    for text in strings('r = "Get-" 1*ALPHA', style="plain"):
        assert re.fullmatch("Get-[A-Za-z]{3,7}", text)


def test_a_word_is_likelier_than_a_single_letter():
    words = strings('r = ALPHA / ALPHA *(ALPHA / "-") ALPHA', style="plain")
    assert sum(len(word) == 1 for word in words) < len(words) / 5


def test_optional_white_space_and_extra_digits_are_rare():
    assert shares('r = *WSP "." [SP]', style="plain")["."] > 0.85
    assert shares('r = 4*"1"', style="plain")["1111"] > 0.85


def test_a_range_without_printable_characters_still_works():
    assert set(strings("r = %x1-2 / %x100-101", style="plain")) <= set(
        "\1\2\u0100\u0101"
    )


def test_an_unknown_style():
    with pytest.raises(ValueError, match='"wild" or "plain"'):
        MAIL.Generator(style="tame")
