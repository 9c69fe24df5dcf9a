"""Rows for `abnfc build`: large grammars, and large counts."""

import time

import abnfc
from tests.benchmarks.measuring import Row, ms

# Each gives one rule of a grammar, from its number and how many there are.
SHAPES = {
    "a chain": lambda n, _: f'rule-{n} = "a" rule-{n + 1} / "b{n}" [rule-{n + 1}]',
    "a chain of first calls": lambda n, _: f'rule-{n} = ["a{n}"] rule-{n + 1} *"b"',
    "a left-recursive ring": lambda n, size: (
        f'rule-{n} = "k{n}" / "(" rule-{n * 7 % size} ")" / rule-{(n + 1) % size} "x"'
    ),
}
LARGE_COUNTS = '1000000"a"', '1*65535(1*255ALPHA [" "])'
SMALL_COUNTS = '1*3(1*2ALPHA [" "])'


def grammar_of(shape, size):
    rules = [SHAPES[shape](number, size) for number in range(size)]
    return "\n".join([*rules, f'rule-{size} = "z"\n'])


def builder(scratch, text):
    """A job that builds this grammar."""
    (scratch / "built.abnf").write_text(text)
    return lambda: abnfc.build(scratch / "built.abnf", output=scratch / "built.py")


def _seconds(scratch, text):
    job, times = builder(scratch, text), []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def many_rules(scratch):
    for shape in SHAPES:
        few, many = (_seconds(scratch, grammar_of(shape, n)) for n in (250, 1000))
        work = f"`build` of 1,000 rules in {shape}"
        yield Row(work, "250 rules", many / few, ms(many), is_cost=True)


def large_counts(scratch):
    small = _seconds(scratch, f"r = {SMALL_COUNTS}\n")
    for body in LARGE_COUNTS:
        large = _seconds(scratch, f"r = {body}\n")
        work, against = f"`build` of `{body}`", f"`{SMALL_COUNTS}`"
        yield Row(work, against, large / small, ms(large), is_cost=True)
