from dataclasses import replace

import click

from abnfc.check import Options, check_files
from abnfc.cli.options import grammar_argument, grammar_options


@click.command("check")
@grammar_argument
@click.option(
    "--start",
    multiple=True,
    metavar="RULE",
    help="Warn of rules that these do not reach.",
)
@grammar_options
def command(paths: tuple[str, ...], start: tuple[str, ...], options: Options) -> None:
    """Report a grammar's errors and warnings."""
    checked = check_files(paths, replace(options, start=start))
    for warning in checked.warnings:
        click.echo(warning)
    own = [rule for rule in checked.grammar.rules.values() if not rule.origin]
    click.echo(f"{len(own)} rules, {len(checked.warnings)} warnings")
