from dataclasses import replace

import click

from abnfc.check import Options, check_files
from abnfc.check.model import Grammar
from abnfc.cli.options import grammar_argument, grammar_options
from abnfc.cli.progress import progress


@click.command("check")
@grammar_argument
@click.option(
    "--start",
    multiple=True,
    metavar="RULE",
    help="Warn of rules that these do not reach.",
)
@click.option(
    "--ambiguity", is_flag=True, help="Search for short strings with two trees."
)
@grammar_options
def command(
    paths: tuple[str, ...], start: tuple[str, ...], ambiguity: bool, options: Options
) -> None:
    """Report a grammar's errors and warnings.

    Ambiguity is legal, so finding some does not change the exit status.
    """
    checked = check_files(paths, replace(options, start=start))
    for warning in checked.warnings:
        click.echo(warning)
    if ambiguity:
        _report_ambiguity(checked.narrowed)
    own = [rule for rule in checked.grammar.rules.values() if not rule.origin]
    click.echo(f"{len(own)} rules, {len(checked.warnings)} warnings")


def _report_ambiguity(grammar: Grammar) -> None:
    from abnfc.tools import ambiguity, trees

    found, tried = ambiguity.search(grammar, progress)
    for each in found:
        click.echo(f"ambiguous: {each.rule} matches {each.text!r} in two ways")
        for number, tree in enumerate(each.trees, 1):
            for index, line in enumerate(trees.indented(tree)):
                click.echo(f"     {line}" if index else f"  {number}. {line}")
    click.echo(
        f"{'no other' if found else 'no'} ambiguity found in {tried:,} short strings;"
        " that is no proof that there is none"
    )
