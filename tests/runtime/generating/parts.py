"""The generate part of a compiled grammar, opened up for its unit tests."""

from collections import Counter
from functools import cache

import abnfc

load = cache(abnfc.loads)


def entry(grammar, rule="r", **restrictions):
    """The entry to a rule, in the plan for these restrictions."""
    module = load(grammar)
    plan = module._plan_for(module._GRAMMAR, module._Restrictions(**restrictions))
    return plan.entries[module._GRAMMAR.named(rule).produce]


def strings(grammar, count=500, **options):
    generator = load(grammar).Generator(**options)
    return [generator.generate("r") for _ in range(count)]


def shares(grammar, count=2000, **options):
    counts = Counter(strings(grammar, count, **options))
    return {text: times / count for text, times in counts.items()}
