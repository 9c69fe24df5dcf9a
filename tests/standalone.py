"""python tests/standalone.py MODULE...: try every part of modules, with nothing installed.

A table module, NAME_tables.py, is held against the full module NAME.py beside it.
"""

import platform
import runpy
import sys
from types import SimpleNamespace


def try_rule(module, generator, rule):
    text = generator.generate(rule)
    assert module.accepts(rule, text) and len(text) in module.end_positions(rule, text)
    assert (
        module.parse(rule, text).text
        == module.captures(rule, text, [rule])[rule]
        == text
    )
    assert module.is_ambiguous(rule, text) in (True, False)
    near_miss, matcher = generator.near_miss(rule), module.Matcher(rule)
    for char in near_miss:
        matcher.feed(char)
    assert not matcher.complete and matcher.explain() == module.explain(rule, near_miss)


def try_table(tables, full, generator, rule):
    text, near_miss = generator.generate(rule), generator.near_miss(rule)
    assert tables.accepts(rule, text) and not tables.accepts(rule, near_miss)
    assert tables.explain(rule, near_miss) == full.explain(rule, near_miss)


def load(path):
    return SimpleNamespace(**runpy.run_path(path))


def main(paths):
    for path in paths:
        module = full = load(path)
        if path.endswith("_tables.py"):
            full = load(path.removesuffix("_tables.py") + ".py")
        for style in "wild", "plain":
            generator = full.Generator(size=40, style=style)
            for rule in getattr(module, "RULES", ()):  # a shared runtime has none
                if module is full:
                    try_rule(module, generator, rule)
                else:
                    try_table(module, full, generator, rule)
    print(f"{len(paths)} modules work on Python {platform.python_version()}")


if __name__ == "__main__":
    main(sys.argv[1:])
