import sys
from dataclasses import replace

import click

from abnfc._showing import by_value, counted, some
from abnfc.building import build
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.progress_bar import progress
from abnfc.compile.build_report import BuildError
from abnfc.compile.module_kind import ModuleKind, UnfitOptions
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
@click.option(
    "--tables",
    is_flag=True,
    help="Write a small module that only matches and explains.",
)
@click.option(
    "--avoid",
    multiple=True,
    metavar="GLOB",
    help="With --tables, let these rules match nothing.",
)
@click.option(
    "--max-nesting",
    type=int,
    metavar="N",
    help="With --tables, follow recursion only this deep.",
)
@click.option(
    "--runtime",
    metavar="FILE",
    help="Put the fixed runtime in this file, which modules share.",
)
@grammar_options
def command(
    paths: tuple[str, ...],
    output: str,
    start: tuple[str, ...],
    check: bool,
    parts: str | None,
    tables: bool,
    avoid: tuple[str, ...],
    max_nesting: int | None,
    runtime: str | None,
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
        kind = ModuleKind(wanted, runtime, tables, avoid, max_nesting)
        report = build(paths, output, options, check, progress, kind)
    except UnfitOptions as error:
        raise click.UsageError(str(error)) from None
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
    for why, rules in by_value(report.untried).items():
        click.echo(f"not tried: {some(rules)}: {why}")
    for remark in report._remarks:
        click.echo(remark)
    rules_made = counted(report.rules, "rule")
    trips = counted(report.round_trips, "round trip")
    click.echo(f"wrote {name}: {rules_made}, {trips}")
