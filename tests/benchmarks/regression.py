"""python -m tests.benchmarks.regression COMMIT: this checkout's modules against a commit's."""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from abnfc.compile.module_object import instance
from tests.benchmarks import inputs
from tests.benchmarks.inputs import ADDRESS_LIST, DHALL, JSON, TOML
from tests.benchmarks.measuring import Row, accepting, cold_and_warm, ms, visiting
from tests.shared_data import ROOT


def _generating(rule):
    def job(module):
        generator = module.Generator(depth=4, spread=16)
        return [generator.generate(rule) for _ in range(1000)]

    return job


def _jobs():
    uri, mailbox = ("rfc3986", "URI"), ("rfc5322", "mailbox")
    for work, (grammar, rule), texts in (
        ("URIs", uri, inputs.uris()),
        ("mail addresses", mailbox, inputs.mailboxes()),
        ("address lists", ADDRESS_LIST, inputs.address_lists()),
        ("Dhall's Prelude", DHALL, inputs.dhall_prelude()),
        ("TOML", TOML, [inputs.toml(1_000_000)]),
        ("nested JSON", JSON, [inputs.nested_json(1_000_000)]),
        ("deep JSON", JSON, ["[" * 100_000 + "]" * 100_000]),
    ):
        yield work, grammar, accepting(rule, texts)
    yield "trees of URIs", uri[0], visiting(uri[1], inputs.uris(500))
    yield "trees of mail addresses", mailbox[0], visiting(
        mailbox[1], inputs.mailboxes(500)
    )
    yield "generating URIs", uri[0], _generating(uri[1])
    yield "generating JSON", JSON[0], _generating(JSON[1])


def _built(checkout, grammar, output):
    program = "import abnfc, sys; abnfc.build(sys.argv[1], output=sys.argv[2])"
    subprocess.run(
        [sys.executable, "-c", program, grammar, output], cwd=checkout, check=True
    )
    return output.read_text()


@click.command()
@click.argument("commit")
@click.option("--rounds", default=9, show_default=True)
def main(commit, rounds):
    """Print the best cold times of both, which take turns, as a Markdown table."""
    print("| Work | Against | Ratio | Measured |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as other:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=other, check=True)
        for work, grammar, job in _jobs():
            sources = [
                _built(at, grammar, Path(other, "built.py")) for at in (ROOT, other)
            ]
            passes = [[], []]
            for _ in range(rounds):
                for source, times in zip(sources, passes, strict=True):
                    module = instance([compile(source, work, "exec")])
                    times.append(cold_and_warm(module, job))
            ours, theirs = ([*map(min, zip(*times, strict=True))] for times in passes)
            detail = "; theirs ".join(
                f"cold {ms(c)}, warm {ms(w)}" for c, w in (ours, theirs)
            )
            print(
                Row(work, commit, ours[0] / theirs[0], detail, is_cost=True), flush=True
            )


if __name__ == "__main__":
    main()
