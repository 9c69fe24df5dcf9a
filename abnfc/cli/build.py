import sys
from dataclasses import replace

import click

from abnfc.cli.options import Failure, grammar_argument, grammar_options
from abnfc.cli.progress import progress
from abnfc.compile.build import build
from abnfc.compile.report import BuildError
from abnfc.options import Options


@click.command("build")
@grammar_argument
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="The module to write."
)
@click.option(
    "--start", multiple=True, metavar="RULE", help="Keep only what these rules reach."
)
@click.option(
    "--check", is_flag=True, help="Write nothing; exit 1 if the module is out of date."
)
@grammar_options
def command(
    paths: tuple[str, ...],
    output: str,
    start: tuple[str, ...],
    check: bool,
    options: Options,
) -> None:
    """Compile a grammar to a standalone Python module.

    The output is replaced only after the new module has accepted strings that it
    generated from every branch of every rule.
    """
    try:
        report = build(paths, output, replace(options, start=start), check, progress)
    except BuildError as error:
        raise Failure(
            f"{error}\n{output} was left as it was; this is a bug in abnfc"
        ) from None
    name = click.format_filename(output)
    if check:
        click.echo(f"{name} is {'up to date' if report.up_to_date else 'out of date'}")
        sys.exit(0 if report.up_to_date else 1)
    for warning in report.warnings:
        click.echo(warning, err=True)
    for rule, why in report.untried.items():
        click.echo(f"not tried: {rule}: {why}")
    click.echo(f"wrote {name}: {report.rules} rules, {report.round_trips} round trips")
