import sys
from dataclasses import replace

import click

from abnfc.building import build
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.progress_bar import progress
from abnfc.compile.build_report import BuildError
from abnfc.compile.module_parts import ALL, chosen
from abnfc.diagnostics import folded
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
@click.option(
    "--parts",
    metavar="A,B",
    help=f"Only these of {', '.join(ALL)}, and what they need.",
)
@grammar_options
def command(
    paths: tuple[str, ...],
    output: str,
    start: tuple[str, ...],
    check: bool,
    parts: str | None,
    options: Options,
) -> None:
    """Compile a grammar to a standalone Python module.

    The output is replaced only after the new module has accepted strings that it
    generated from every branch of every rule.
    """
    try:
        wanted = chosen(parts)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--parts") from None
    options = replace(options, start=start)
    try:
        report = build(paths, output, options, check, progress, wanted)
    except BuildError as error:
        raise Failure(
            f"{error}\n{output} was left as it was; this is a bug in abnfc"
        ) from None
    name = click.format_filename(output)
    if check:
        click.echo(f"{name} is {'up to date' if report.up_to_date else 'out of date'}")
        sys.exit(0 if report.up_to_date else 1)
    for warning in folded(report.warnings):
        click.echo(warning, err=True)
    for rule, why in report.untried.items():
        click.echo(f"not tried: {rule}: {why}")
    if report._unknowns:
        click.echo(report._unknowns)
    click.echo(f"wrote {name}: {report.rules} rules, {report.round_trips} round trips")
