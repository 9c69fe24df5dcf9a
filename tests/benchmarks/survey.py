"""python -m tests.benchmarks.survey: how many RFCs work by their number alone."""

import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click

from abnfc.diagnostics import GrammarError
from abnfc.grammar.analysis import reaching_unknowns
from abnfc.link import Options, check_files, patches
from abnfc.link.loader import Loader
from abnfc.link.namespace import Namespace
from tests.benchmarks.measuring import Row, ms
from tests.rfcs import corpus

TIMED = 40  # RFCs
# The cause of an unknown, by the code of its warning.
CAUSES = {
    "two-definitions": "two different definitions in one RFC",
    "missing-rfc": "a rule from an RFC that is not in the folder",
    "undefined": "a name that no evidence binds, or a false citation",
}


class Outcome(NamedTuple):
    number: int
    loads: bool
    is_complete: bool  # no rule reaches an unknown
    causes: set[str]
    details: list[str]
    bindings: list[str]


def outcome(number, folder):
    try:
        checked = check_files([f"rfc{number}"], Options(rfc_dirs=(str(folder),)))
    except GrammarError as failure:
        errors = [each for each in failure.diagnostics if each.severity == "error"]
        has_rules = errors[0].code != "no-rules"
        cause = f"does not load: it has {'an error' if has_rules else 'no rules'}"
        details = [f"{Path(e.file).name}:{e.line}: {e.message}" for e in errors]
        return Outcome(number, False, False, {cause}, details, [])
    is_complete = not reaching_unknowns(checked.grammar)
    unknown = [each for each in checked.origins if not each.target and not is_complete]
    codes = {each.code for each in checked.warnings_with(())} if unknown else ()
    causes = {CAUSES[code] for code in codes if code in CAUSES}
    if unknown and not causes:
        causes = {"only prose that does not have one meaning, or white space in doubt"}
    bindings = [_shown(o) for o in checked.origins if o.target.startswith("rfc")]
    return Outcome(number, True, is_complete, causes, [*map(_shown, unknown)], bindings)


def _shown(origin):
    place = f"{Path(origin.span.file).name}:{origin.span.line}"
    target = f" = {origin.target}" if origin.target else ""
    evidence = f" (line {origin.line})" if origin.line else ""
    return f"{place}: {origin.subject}{target}: {origin.reason}{evidence}"


def shares(outcomes):
    loading = sum(each.loads for each in outcomes)
    complete = sum(each.is_complete for each in outcomes)
    counts = {"load": loading, "have no rule that reaches an unknown": complete}
    for what, count in counts.items():
        yield f"{count} of {len(outcomes)} RFCs ({count / len(outcomes):.1%}) {what}"


def resolving(folder, numbers):
    """Reading a file is finding and parsing its rules; the rest is the cost of following."""
    options = Options(rfc_dirs=(str(folder),), follow=True)
    pairs = []
    for number in numbers:
        try:
            checked = check_files([f"rfc{number}"], options)
        except GrammarError:
            continue
        paths = [each.path for each in checked.documents]
        whole = _cpu(check_files, [f"rfc{number}"], options)
        pairs.append((whole, _cpu(_read, paths, options)))
    ratios = [whole / reading for whole, reading in pairs]
    whole, reading = map(statistics.median, zip(*pairs, strict=True))
    detail = (
        f"median of {len(pairs)} RFCs: {ms(whole)} against {ms(reading)};"
        f" nine in ten within {statistics.quantiles(ratios, n=10)[-1]:.1f}×"
    )
    against = "reading the rules of the files that it uses"
    return Row(
        "Resolving an RFC", against, statistics.median(ratios), detail, is_cost=True
    )


def _read(paths, options):
    loader = Loader(options, paths)
    for path in paths:
        loader.read(loader.find(path), Namespace(), may_be_empty=True)


def _cpu(job, *arguments):
    def once():
        start = time.process_time()
        job(*arguments)
        return time.process_time() - start

    return min(once() for _ in range(3))


def _drawn(numbers):
    return random.Random(0).sample(numbers, min(TIMED, len(numbers)))


def rfcs_by_number(scratch):
    """The row for the table of all benchmarks."""
    yield resolving(corpus.unpack(scratch), _drawn(corpus.with_abnf()))


@click.command()
@click.argument("numbers", nargs=-1, type=int)
@click.option("--rfc-dir", metavar="DIR", help="RFCs other than the public data's.")
@click.option("--tsv", type=click.File("w"), help="Write a line for each RFC.")
@click.option("--bindings", type=click.File("w"), help="Write them all, shuffled.")
@click.option("--seed", default=0, help="For the order of the bindings.")
@click.option("--timed/--untimed", default=True, help="Also time a sample.")
def main(numbers, rfc_dir, tsv, bindings, seed, timed):
    """Survey these RFCs, or all of the public data that have ABNF.

    The figures are given without patches and with them. The files are for the latter.
    """
    numbers = list(numbers) or corpus.with_abnf()
    with tempfile.TemporaryDirectory() as scratch:
        folder = rfc_dir or corpus.unpack(Path(scratch))
        with patches.switched_off():
            _report("Without patches", [outcome(each, folder) for each in numbers])
        outcomes = [outcome(number, folder) for number in numbers]
        _report("With patches", outcomes)
        _write(outcomes, tsv, bindings, seed)
        if timed:
            print(resolving(folder, _drawn(numbers)))


def _report(title, outcomes):
    print(f"{title}:", *shares(outcomes), sep="\n")
    causes = Counter(cause for each in outcomes for cause in each.causes)
    for cause, count in causes.most_common():
        print(f"{count:5}  {cause}")


def _write(outcomes, tsv, bindings, seed):
    for each in outcomes if tsv else ():
        state = "complete" if each.is_complete else "unknown" if each.loads else "error"
        causes = "; ".join(sorted(each.causes))
        print(each.number, state, causes, *each.details, sep="\t", file=tsv, flush=True)
    if bindings:
        distinct = sorted({line for each in outcomes for line in each.bindings})
        random.Random(seed).shuffle(distinct)
        print(*distinct, sep="\n", file=bindings, flush=True)


if __name__ == "__main__":
    main()
