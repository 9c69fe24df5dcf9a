"""Hold abnfc against the other ABNF tools: python -m tests.differential"""

import json
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import click

import abnfc
from abnfc.documents import bundled_grammars
from abnfc.testgen.fuzz.fuzz_model import Oracle, one_line
from tests.differential import naive, peers
from tests.differential.comparing import (
    VERDICTS,
    Seat,
    Specimen,
    Tally,
    compare,
    reduce,
)
from tests.shared_data import DATA, read_jsonl

PEERS = "python-abnf", "go-abnf", "abnf-oracle"


@dataclass
class Results:
    tallies: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    explained: list = field(default_factory=list)
    unexplained: list = field(default_factory=list)

    def include(self, other):
        for name, own in vars(self).items():
            own += vars(other)[name]

    def judge(self, case, count, thirds, reason=None):
        """A listed disagreement stands only while every third opinion is ours."""
        opinions = {name: v for name, v in thirds.items() if v is not None}
        did = "generated" if case.only_generated else VERDICTS[not case.ours]
        said = ", ".join(f"{name} {VERDICTS[v]}" for name, v in opinions.items())
        line = (
            f"{case.peer} {did} {json.dumps(case.input)} for {case.rule}"
            f" of {case.grammar} ({count} seen); abnfc {VERDICTS[case.ours]},"
            f" {said or 'no third opinion'}"
        )
        if reason and set(opinions.values()) == {case.ours}:
            self.explained.append(f"{line}: {reason}")
        else:
            self.unexplained.append(line)

    def status(self, required):
        ran = {tally.peer for tally in self.tallies if tally.compared}
        if not ran >= set(required) or not ran & set(PEERS):
            return 2
        return 1 if self.unexplained else 0


def known_reason(specimen, case):
    """An entry of known.json covers the rules that reach one of those in `through`."""
    for entry in json.loads((peers.HERE / "known.json").read_text("utf-8")):
        is_there = (entry["peer"], entry["grammar"]) == (case.peer, case.grammar)
        if is_there and specimen.reaches(case.rule, entry["through"]):
            return entry["reason"]
    return None


def json_corpus():
    folders = [
        DATA / "suites" / "json" / name for name in ("accept", "reject", "either")
    ]
    files = [file for folder in folders for file in sorted(folder.iterdir())]
    return [("JSON-text", file.read_bytes().decode()) for file in files]


def run_grammar(argument, folder, installed, count, seed, depth):
    results, specimen, seats = Results(), Specimen(argument, folder), []
    cases = specimen.cases(count, seed, depth=depth, spread=2)
    cases += json_corpus() if argument == "rfc8259" and DATA.is_dir() else []
    for peer in installed:
        try:
            seats.append(seat := Seat(peer, specimen))
        except peers.CannotLoad as error:
            results.unexplained.append(
                f"{peer.name} cannot load {specimen.name}: {one_line(str(error))}"
            )
            continue
        if seat.refusal:
            results.notes.append(
                f"{peer.name} cannot load {specimen.name} as written, and got it"
                f" flattened: {one_line(seat.refusal, 120)}"
            )
    for seat in seats:
        results.tallies.append(tally := compare(seat, cases, -(-count // 3)))
        reduced = Counter(reduce(seat, case) for case in tally.differing)
        for case, seen in reduced.items():
            others = [other for other in seats if other is not seat]
            thirds = {o.peer.name: o.verdict(case.rule, case.input) for o in others}
            thirds["reference"] = naive.verdict(specimen.grammar, case.rule, case.input)
            results.judge(case, seen, thirds, known_reason(specimen, case))
    click.echo(specimen.name, err=True)
    return results


def run_abnfgen(results):
    """Its strings were recorded, from grammar files of the public data."""
    tally, modules = Tally("abnfgen", "recorded"), {}
    for case in read_jsonl("suites/abnfgen.jsonl"):
        if (name := case["grammar"]) not in modules:
            modules[name] = abnfc.load(DATA / "grammars" / name)
        tally.add(Oracle(modules[name], case["rule"]), case["input"], True)
    results.tallies.append(tally)
    for case in tally.differing:
        results.judge(case, 1, {})


def table(tallies):
    """Markdown, as docs/explanation/measurements.md has it."""
    names = list(dict.fromkeys(tally.peer for tally in tallies))

    def row(label, chosen):
        cells = [label]
        for name in names:
            own = [tally for tally in chosen if tally.peer == name]
            counts = [(t.compared, t.agreed, t.undecided.total()) for t in own]
            cells.append(
                " / ".join(f"{sum(c):,}" for c in zip(*counts, strict=True)) or "-"
            )
        return cells

    rows = [["Compared / agreed / undecided", *names], ["---"] + ["---:"] * len(names)]
    for grammar in dict.fromkeys(tally.grammar for tally in tallies):
        rows.append(row(grammar, [t for t in tallies if t.grammar == grammar]))
    rows.append(row("all", tallies))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def summary(results):
    reasons = Counter()
    for tally in results.tallies:
        for why, count in tally.undecided.items():
            reasons[f"{tally.peer}: {one_line(why, 60)}"] += count
    compared = sum(tally.compared for tally in results.tallies)
    return "\n".join(
        [
            table(results.tallies),
            "",
            *results.notes,
            *(f"undecided, {n} times: {why}" for why, n in reasons.most_common(12)),
            *(f"known: {line}" for line in results.explained),
            *(f"UNEXPLAINED: {line}" for line in results.unexplained),
            f"{compared:,} verdicts compared; {len(results.explained)} known and"
            f" {len(results.unexplained)} unexplained disagreements",
        ]
    )


@click.command()
@click.argument("grammars", nargs=-1)
@click.option(
    "--short",
    is_flag=True,
    help="For CI: few strings; needs and runs python-abnf, go-abnf and the public data.",
)
@click.option(
    "--count",
    type=click.IntRange(1),
    help="Our strings for each rule.  [default: 60; short: 6]",
)
@click.option("--seed", default=0)
@click.option(
    "--peer",
    "chosen",
    multiple=True,
    type=click.Choice(PEERS),
    help="Run these peers, and fail if one cannot run.",
)
@click.option(
    "--go-abnf", "version", metavar="VERSION", help="In place of that in go.mod."
)
def main(grammars, short, count, seed, chosen, version):
    """Compare verdicts on GRAMMARS; by default, the bundled ones and those of this folder.

    Exit status: 1 for an unexplained disagreement, 2 if a required peer did not run.
    """
    required = [*(chosen or PEERS[:2] * short)]
    count, limit = count or (6 if short else 60), 0.25 if short else 1.0
    results, installed = Results(), []
    with tempfile.TemporaryDirectory() as folder:
        makers = {
            "python-abnf": lambda: peers.python_abnf(limit),
            "go-abnf": lambda: peers.go_abnf(
                folder, version, limit, ["-repeat=4", "-length=200"]
            ),
            "abnf-oracle": peers.abnf_oracle,
        }
        for name in required or PEERS:
            try:
                installed.append(peer := makers[name]())
                results.notes.append(f"{name} {peer.version}")
            except peers.NotInstalled as error:
                results.notes.append(f"{name}: NOT RUN, {error}")
        everything = [
            *bundled_grammars.names(),
            *map(str, sorted(peers.HERE.glob("*.abnf"))),
        ]
        # Deeper strings mostly run the peers into their time limit.
        settings = {"count": count, "seed": seed, "depth": 6 if short else 10}
        job = partial(run_grammar, folder=folder, installed=installed, **settings)
        with ProcessPoolExecutor() as pool:
            for part in pool.map(job, (grammars or everything) if installed else ()):
                results.include(part)
    if not DATA.is_dir():
        results.notes.append("abnfgen and the JSON corpus: NOT RUN, no ../shared/data")
    elif not grammars:
        run_abnfgen(results)
    click.echo(summary(results))
    sys.exit(results.status(required + ["abnfgen"] * (short and not grammars)))


if __name__ == "__main__":
    main()
