"""Fuzz three parsers for each of three formats, and count the real departures.

\b
pip install -r tests/benchmarks/libraries/requirements.txt
(cd tests/subjects && npm install && go build parsers.go)
python -m tests.benchmarks.fuzz_side_by_side [SEED]...
"""

import json
import shlex
import subprocess
from collections import Counter

import click

from tests.benchmarks.fuzz_departures import BAD_CHUNK_SIZE, LABELS
from tests.benchmarks.libraries.labels import label_of
from tests.shared_data import ROOT

RUNS = {
    "chunked": "http --rule chunked-body --bytes --avoid field-line --count 300",
    "date-time": "rfc3339 --rule date-time --semantics rfc3339",
    "uri": "rfc3986 --rule URI",
}


def findings(name, seed):
    """Those on which the subjects differ, in the order of the report."""
    command = [
        *("abnfc", "fuzz", *shlex.split(RUNS[name]), f"--seed={seed}", "--report=-"),
        f"--python=parsers:{name.replace('-', '_')}",
        f"--serve-command=./parsers {name}",
        f"--serve-command=node parsers.js {name}",
    ]
    done = subprocess.run(command, cwd=ROOT / "tests/subjects", capture_output=True)
    if done.returncode not in (0, 1):
        raise click.ClickException(f"{name}: {done.stderr.decode()}")
    found = json.loads(done.stdout)["findings"]
    return [f for f in found if len({s["answer"] for s in f["subjects"]}) > 1]


@click.command(help=__doc__)
@click.argument("seeds", nargs=-1, type=int)
def main(seeds):
    every, distinct, places = Counter(), Counter(), []
    for name in RUNS:
        for seed in seeds or range(100, 105):
            labels = [label_of(each, LABELS[name]) for each in findings(name, seed)]
            every.update((name, label) for label in labels)
            distinct.update((name, label) for label in set(labels))
            if name == "chunked":
                is_found = BAD_CHUNK_SIZE in labels
                places.append(labels.index(BAD_CHUNK_SIZE) + 1 if is_found else None)
    for (name, label), count in sorted(every.items()):
        mark = "departure" if label.counts else "-"
        click.echo(f"{name:10} {count:3}  {mark:10} {label.cause}")
    for what, tally in ("all findings", every), ("each cause once in a run", distinct):
        real = sum(count for (_, label), count in tally.items() if label.counts)
        click.echo(f"{what}: {real} of {tally.total()} ({real / tally.total():.0%})")
    click.echo(f"the place of the bad chunk size among each run's findings: {places}")


if __name__ == "__main__":
    main()
