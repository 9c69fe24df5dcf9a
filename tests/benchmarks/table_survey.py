"""python -m tests.benchmarks.table_survey: how many rules of the RFCs get a table.

Each table is also held against the full module, on generated strings and near misses.
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from abnfc.compile import in_memory
from abnfc.compile.module_kind import ModuleKind
from abnfc.compile.module_object import instance
from abnfc.compile.table_module import table_draft
from abnfc.compile.table_plan import table_plan
from abnfc.diagnostics import GrammarError
from abnfc.grammar.analysis import reachable, reaching_unknowns
from abnfc.link import Options, check_files
from tests.rfcs import corpus

TEXTS = 3  # strings for each rule, and as many near misses
_CAUSE = re.compile(r"it (?!uses)([^;]*);")


class Outcome(NamedTuple):
    tabled: int = 0  # of the RFC's own rules that reach no unknown
    refused: dict = {}  # the reasons for the rest, by key
    texts: int = 0
    disagreements: list = []


def outcome(number, folder):
    try:
        checked = check_files([f"rfc{number}"], Options(rfc_dirs=(str(folder),)))
    except GrammarError:
        return Outcome()
    open_ended = reaching_unknowns(checked.grammar)
    rules = [r for r in checked.grammar.rules.values() if not r.origin]
    rules = [rule for rule in rules if rule.key not in open_ended]
    if not rules:
        return Outcome()
    plan = table_plan(checked.grammar, rules, ModuleKind(tables=True))
    keys = [rule.key for rule in plan.rules]
    if not keys:
        return Outcome(refused=plan.refused)
    tables = instance([compile(table_draft(plan), "tables", "exec")])
    parts = "match", "explain", "generate"
    full = in_memory.load(reachable(checked.grammar, keys), parts)
    cases = list(_cases(full, keys))
    disagreements = [
        (key, text)
        for key, text in cases
        if tables.accepts(key, text) != full.accepts(key, text)
        or tables.explain(key, text) != full.explain(key, text)
    ]
    return Outcome(len(keys), plan.refused, len(cases), disagreements)


def _cases(full, keys):
    generator = full.Generator(depth=10, max_output_len=2000)
    for key in keys:
        for make in generator.generate, generator.near_miss:
            with suppress(full.CannotGenerate):
                yield from ((key, make(key)) for _ in range(TEXTS))


@click.command()
@click.argument("numbers", nargs=-1, type=int)
@click.option("--rfc-dir", metavar="DIR", help="RFCs other than the public data's.")
@click.option("--sample", type=int, metavar="N", help="Draw only this many RFCs.")
@click.option("--tsv", type=click.File("w"), help="Write a line for each RFC.")
def main(numbers, rfc_dir, sample, tsv):
    """Survey these RFCs, or all of the public data that have ABNF."""
    numbers = list(numbers) or corpus.with_abnf()
    numbers = random.Random(0).sample(numbers, sample) if sample else numbers
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = rfc_dir or corpus.unpack(Path(scratch))
        for number in numbers:
            start = time.process_time()
            outcomes.append(found := outcome(number, folder))
            seconds = f"{time.process_time() - start:.1f}"
            for key, text in found.disagreements:
                print(f"rfc{number} {key}: the modules disagree on {text!a}")
            if tsv:
                print(number, seconds, *found, sep="\t", file=tsv, flush=True)
    _summarize(outcomes)
    sys.exit(int(any(each.disagreements for each in outcomes)))


def _summarize(outcomes):
    reasons = [reason for each in outcomes for reason in each.refused.values()]
    tabled = sum(each.tabled for each in outcomes)
    rules = tabled + len(reasons)
    print(f"{tabled:,} of {rules:,} rules ({tabled / rules:.1%}) get a table")
    for cause, count in Counter(_CAUSE.search(r)[1] for r in reasons).most_common():
        print(f"{count:5}  {cause}")
    wrong = sum(len(each.disagreements) for each in outcomes)
    print(f"{wrong} disagreements in {sum(each.texts for each in outcomes):,} texts")


if __name__ == "__main__":
    main()
