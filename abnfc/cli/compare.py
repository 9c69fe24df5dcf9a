import json
import sys
from dataclasses import replace

import click

from abnfc._showing import some
from abnfc.check import Options, check_files
from abnfc.cli.options import grammar_options
from abnfc.cli.oracle import count_option, rule_option
from abnfc.tools.compare import (
    COUNT,
    MAX_STEPS,
    Finding,
    Open,
    Proof,
    Side,
    Witness,
    compare,
)


@click.command("compare")
@click.argument("old")
@click.argument("new")
@rule_option
@click.option("--new-rule", metavar="RULE", help="Its name in NEW, if that differs.")
@count_option(
    "--max-steps",
    "End each search after this much work; 0 is no limit.",
    default=MAX_STEPS,
)
@count_option("--count", "Strings to generate if a search ends early.", default=COUNT)
@grammar_options
def command(
    old: str,
    new: str,
    rule: str,
    new_rule: str | None,
    max_steps: int,
    count: int,
    options: Options,
) -> None:
    """Find the shortest strings that only one of two grammars accepts.

    OLD and NEW are each a grammar file, a document or a bundled grammar. Strings are
    printed as JSON. Exit status: 0 proved the same, 1 different, 2 no difference found
    but no proof.
    """
    sides = _side(old, rule, options), _side(new, new_rule or rule, options)
    only_old, only_new = compare(*sides, max_steps, count)
    click.echo(f"only old accepts: {_in_words(only_old)}")
    click.echo(f"only new accepts: {_in_words(only_new)}")
    match only_old, only_new:
        case Proof(), Proof():
            status, verdict = 0, "same"
        case Proof(), Witness():
            status, verdict = 1, "different: new accepts all that old does, and more"
        case Witness(), Proof():
            status, verdict = 1, "different: old accepts all that new does, and more"
        case (Witness(), _) | (_, Witness()):
            status, verdict = 1, "different"
        case _:
            status, verdict = 2, "undecided: no difference found, and no proof"
    click.echo(verdict)
    sys.exit(status)


def _side(path: str, rule: str, options: Options) -> Side:
    checked = check_files([path], replace(options, start=(rule,)))
    return Side(checked.grammar, checked.start[0].key)


def _in_words(finding: Finding) -> str:
    match finding:
        case Proof(how):
            return f"nothing (proved {how})"
        case Witness(text, cleared, unknowns):
            if len(text) == cleared:
                note = "shortest"
            elif unknowns:
                note = f"whether there is a shorter one depends on unknowns: {some(unknowns)}"
            else:
                note = f"generated; there is none of length under {cleared:,}"
            return f"{json.dumps(text)} ({note})"
        case Open(cleared, generated, doubt, unknowns):
            notes = ["searched every length"]
            if cleared is not None:
                notes = [
                    f"searched every length under {cleared:,} and tried {generated:,}"
                    " generated strings; raise --max-steps or --count to look further"
                ]
            if doubt is not None and unknowns:
                notes += [f"{json.dumps(doubt)} depends on unknowns: {some(unknowns)}"]
            return f"none found ({'; '.join(notes)})"
