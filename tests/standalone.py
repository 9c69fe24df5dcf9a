"""python tests/standalone.py MODULE...: try every part of modules, with nothing installed."""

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


def main(paths):
    for path in paths:
        module = SimpleNamespace(**runpy.run_path(path))
        for style in "wild", "plain":
            generator = module.Generator(size=40, style=style)
            for rule in module.RULES:
                try_rule(module, generator, rule)
    print(f"{len(paths)} modules work on Python {platform.python_version()}")


if __name__ == "__main__":
    main(sys.argv[1:])
