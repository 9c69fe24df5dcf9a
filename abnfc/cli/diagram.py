from dataclasses import replace
from pathlib import PurePath

import click

from abnfc._files import replacing
from abnfc.check import Options, check_files
from abnfc.cli.options import grammar_argument, grammar_options
from abnfc.tools.diagram import page


@click.command("diagram")
@grammar_argument
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="The page to write."
)
@click.option(
    "--start", multiple=True, metavar="RULE", help="Show only what these rules reach."
)
@grammar_options
def command(
    paths: tuple[str, ...], output: str, start: tuple[str, ...], options: Options
) -> None:
    """Draw a grammar as one self-contained HTML page of railroad diagrams."""
    grammar = check_files(paths, replace(options, start=start)).narrowed
    html = page(grammar, ", ".join(PurePath(path).name for path in paths))
    with replacing(output, html, [*paths, *options.imports, *options.overrides]):
        pass
    click.echo(f"wrote {click.format_filename(output)}: {len(grammar.rules)} rules")
