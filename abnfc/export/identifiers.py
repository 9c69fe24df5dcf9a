"""Names for rules in a language with other rules for names than ABNF's."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from abnfc.grammar.model import Rule


def snake_case(name: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", name.lower()))


def kebab_case(name: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", name)


def camel_case(name: str) -> str:
    """`date-time` is `DateTime`, and `IPv6address` stays as it is."""
    words = re.findall("[A-Za-z0-9]+", name)
    return "".join(word[0].upper() + word[1:] for word in words)


def identifiers(
    rules: Iterable[Rule],
    spell: Callable[[str], str],
    reserved: Iterable[str] = (),
    compare_as: Callable[[str], str] = str,
) -> dict[str, str]:
    """A distinct identifier for each rule, by key.

    A borrowed rule is named with its origin only if its name is ambiguous. A reserved
    word gets the suffix `rule`, and a name that is taken gets a number.
    """
    rules, reserved = list(rules), set(reserved)
    namesakes = Counter(rule.name.lower() for rule in rules)
    stems = {}
    # Helpers have no ABNF text. They come last, so that the grammar's names are kept.
    for rule in sorted(rules, key=lambda rule: not rule.text):
        stem = rule.title if namesakes[rule.name.lower()] > 1 else rule.name
        if not re.match("[A-Za-z]", stem):
            stem = f"rule-{stem}"
        is_reserved = compare_as(spell(stem)) in reserved
        stems[rule.key] = f"{stem}-rule" if is_reserved else stem
    # Adding a number must not produce the plain name of another rule.
    natural = {compare_as(spell(stem)) for stem in stems.values()}
    taken: set[str] = set()
    numbers: Counter[str] = Counter()
    names = {}
    for key, stem in stems.items():
        name, is_free = spell(stem), compare_as(spell(stem)) not in taken
        while not is_free:
            numbers[stem] += 1
            name = spell(f"{stem}-{numbers[stem] + 1}")
            is_free = compare_as(name) not in taken and compare_as(name) not in natural
        taken.add(compare_as(name))
        names[key] = name
    return names
