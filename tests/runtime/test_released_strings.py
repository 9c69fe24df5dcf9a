"""A seed gives the strings that it gave in release 0.1.0.

tests/cases/released-strings.json is what this file prints when it is run with that release.
"""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path

import pytest

import abnfc
from tests.shared_data import data_path

RULES = {
    "rfc3339": "date-time",
    "rfc3986": "URI",
    "rfc8259": "JSON-text",
    "email-rfc5322-nodeabnf.abnf": "address-list",
    "toml.abnf": "toml",
}
OPTIONS = [
    {},
    {"seed": 7, "depth": 4, "spread": 16},
    {"depth": 2, "preserve_case": True},
    {"coverage": True, "depth": 3},
    {"size": 100},
    {"octets": True, "avoid": ["*fws", "*frac", "IP*"], "max_steps": 4000},
]
RELEASED = Path(__file__).parent.parent / "cases" / "released-strings.json"


@cache
def load(grammar):
    return abnfc.load(data_path(f"grammars/{grammar}") if "." in grammar else grammar)


def digests(grammar):
    """For each set of options, of the strings and near misses in a row."""
    rule, found = RULES[grammar], []
    for options in OPTIONS:
        generator = load(grammar).Generator(**options)
        made = [generator.generate(rule) for _ in range(60)]
        made += [
            generator.uncovered(rule),
            *(generator.near_miss(rule) for _ in range(5)),
        ]
        found.append(sha256(ascii(made).encode()).hexdigest()[:12])
    return found


@pytest.mark.filterwarnings("ignore:nothing to avoid")
@pytest.mark.parametrize("grammar", RULES)
def test_the_same_strings(grammar):
    assert digests(grammar) == json.loads(RELEASED.read_text())[grammar]


if __name__ == "__main__":
    print(json.dumps({grammar: digests(grammar) for grammar in RULES}, indent=2))
