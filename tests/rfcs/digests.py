"""python -m tests.rfcs.digests: has the reading of any surveyed RFC changed?

digests.tsv has a line for each RFC: its number, whether it loads and is free of unknowns,
a digest of its rules, and a digest of where its borrowed names come from. After a change
that is meant, record the new digests with --update.
"""

import hashlib
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

from abnfc.diagnostics import GrammarError
from abnfc.grammar.analysis import reaching_unknowns
from abnfc.link import Options, check_files
from tests.rfcs import corpus

RECORD = Path(__file__).with_suffix(".tsv")


class Digests(NamedTuple):
    state: str  # complete, unknown or error
    rules: str
    bindings: str


def _digest(lines):
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def of_rfc(number, folder):
    try:
        checked = check_files([f"rfc{number}"], Options(rfc_dirs=(str(folder),)))
    except GrammarError:
        return Digests("error", "-", "-")
    rules = [f"{key} {rule.body}" for key, rule in checked.grammar.rules.items()]
    bindings = {f"{each.subject} {each.target}" for each in checked.origins}
    state = "unknown" if reaching_unknowns(checked.grammar) else "complete"
    return Digests(state, _digest(sorted(rules)), _digest(sorted(bindings)))


def recorded():
    rows = (line.split("\t") for line in RECORD.read_text().splitlines())
    return {int(number): Digests(*digests) for number, *digests in rows}


def changes(before, now):
    """A line for each RFC of `now` whose digests differ from those in `before`."""
    for number, new in now.items():
        old = before.get(number, Digests("new", "", ""))
        if old != new:
            parts = [
                f for f in ("rules", "bindings") if getattr(old, f) != getattr(new, f)
            ]
            yield f"rfc{number}: {old.state} -> {new.state}, with other {' and '.join(parts)}"


@click.command()
@click.argument("numbers", nargs=-1, type=int)
@click.option("--rfc-dir", metavar="DIR", help="The public data's RFCs, unpacked.")
@click.option("--update", is_flag=True, help="Record the digests that are found.")
def main(numbers, rfc_dir, update):
    """Check these RFCs, or all of the public data that have ABNF."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = rfc_dir or corpus.unpack(Path(scratch))
        now = {n: of_rfc(n, folder) for n in numbers or corpus.with_abnf()}
    before = recorded()
    changed = list(changes(before, now))
    print(*changed, f"{len(changed)} of {len(now)} RFCs changed", sep="\n")
    if update:
        rows = sorted((before | now).items())
        RECORD.write_text("".join("\t".join([str(n), *d]) + "\n" for n, d in rows))
    sys.exit(bool(changed) and not update)


if __name__ == "__main__":
    main()
