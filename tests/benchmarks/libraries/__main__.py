"""Fuzz six libraries, and count the findings that are worth reporting.

pip install -r tests/benchmarks/libraries/requirements.txt
python -m tests.benchmarks.libraries [SEED]...
"""

import json
import os
import shlex
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import click

from tests.benchmarks.libraries.labels import LABELS, label_of

HERE = Path(__file__).parent
ENVIRONMENT = os.environ | {"PYTHONPATH": str(HERE.parents[1] / "subjects")}
RUNS = {
    "rfc3339-validator": "rfc3339 --rule date-time --semantics rfc3339"
    " --python rfc3339_validator:validate_rfc3339",
    "rfc3986": "rfc3986 --rule URI --semantics host.py --python parsers:uri",
    "icalendar": "duration.abnf --rule dur-value --preserve-case"
    " --python icalendar:vDuration.from_ical",
    "langcodes": "rfc5646 --rule Language-Tag --semantics rfc5646"
    " --python langcodes:tag_is_valid",
    "email-validator": "mailbox.abnf --import rfc5322 --import rfc3986 --rule Mailbox"
    " --python wrappers:mailbox",
    "h11": "rfc9112 --rule HTTP-message --semantics rfc9112 --bytes"
    " --python wrappers:message",
}


def known_file(library):
    path = HERE / "known" / f"{library}.json"
    return path if path.exists() else None


@cache
def findings(library, seed, known):
    command = ["abnfc", "fuzz", *shlex.split(RUNS[library]), f"--seed={seed}"]
    if known:
        command += ["--known", known]
    done = subprocess.run(
        [*command, "--report=-"], cwd=HERE, env=ENVIRONMENT, capture_output=True
    )
    if done.returncode not in (0, 1):
        raise click.ClickException(f"{library}: {done.stderr.decode()}")
    return json.loads(done.stdout)["findings"]


def judged(library, found):
    """(cause, worth reporting) for each finding of a run. A cause is worth one."""
    seen = set()
    for finding in found:
        label = label_of(finding, LABELS[library])
        if label in seen:
            yield f"again in one run: {label.cause}", False
        else:
            seen.add(label)
            yield label.cause, label.counts


@click.command(help=__doc__)
@click.argument("seeds", nargs=-1, type=int)
def main(seeds):
    seeds = seeds or range(200, 210)
    for with_known in False, True:
        tally = Counter(
            (library, *each)
            for library in RUNS
            for seed in seeds
            for known in [known_file(library) if with_known else None]
            for each in judged(library, findings(library, seed, known))
        )
        click.echo(f"\n{'With' if with_known else 'Without'} the known files")
        for (library, cause, worth), count in sorted(tally.items()):
            mark = "worth reporting" if worth else "noise"
            click.echo(f"{library:18} {count:3}  {mark:16} {cause}")
        good = sum(count for (*_, worth), count in tally.items() if worth)
        share = f"{good} of {tally.total()} findings ({good / tally.total():.0%})"
        click.echo(f"{share} in {len(seeds)} seeds are worth reporting")


main()
