"""python -m tests.benchmarks.export_sweep: many more exports than the tests can afford.

Each is run by its real consumer, and must give the module's or the reference's verdicts.
"""

import sys
import tempfile
from pathlib import Path

import click
import pytest

from tests.benchmarks.measuring import checked
from tests.export import cases, compilers, consumers

CONSUMERS = {
    each.__name__.replace("_", "-"): each
    for each in [*compilers.LANGUAGES, *consumers.NOTATIONS, *consumers.ENGINES]
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CONSUMERS)))
@click.option("--random", "count", default=500, help="How many random grammars.")
@click.option("--every", default=5, help="Take every Nth rule of each standard.")
def main(names, count, every):
    """Print a Markdown table of all consumers, or of those that are named."""
    given = [*cases.awkward(), *cases.standards(count=50), *cases.random_cases(count)]
    for name, _, octets in cases.STANDARDS:
        own = [key for key, rule in checked(name).rules.items() if not rule.origin]
        given += [cases.standard(name, key, octets) for key in own[::every]]
    print("| Consumer | Exported | Refused | Texts | Wrong |\n|---|---|---|---|---|")
    wrong = []
    for name in names or CONSUMERS:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                kept, verdicts = CONSUMERS[name](given, Path(scratch))
            except pytest.skip.Exception as why:
                print(f"| {name} | not run: {why} | | | |")
                continue
        found = cases.disagreements(kept, verdicts)
        figures = len(kept), len(given) - len(kept), sum(map(len, verdicts)), len(found)
        print(f"| {name} | {' | '.join(f'{n:,}' for n in figures)} |", flush=True)
        wrong += [(name, *each) for each in found]
    for each in wrong:
        print(*map(ascii, each))
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
