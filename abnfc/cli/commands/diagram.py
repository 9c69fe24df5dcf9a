from dataclasses import replace
from pathlib import PurePath

import click

from abnfc._files import replacing
from abnfc._showing import counted
from abnfc.cli.check_formats import warn_of_unread
from abnfc.cli.grammar_flags import grammar_argument, grammar_options
from abnfc.export.railroad import page, picture
from abnfc.link import Options, check_files


@click.command("diagram")
@grammar_argument
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="The page to write, or with .svg the picture.",
)
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="RULE",
    help="Draw these rules; on a page, with what they reach.",
)
@click.option(
    "--start", multiple=True, metavar="RULE", help="Show only what these rules reach."
)
@grammar_options
def command(
    paths: tuple[str, ...],
    output: str,
    rules: tuple[str, ...],
    start: tuple[str, ...],
    options: Options,
) -> None:
    """Draw railroad diagrams, as an HTML page or an SVG picture."""
    if rules and start:
        raise click.UsageError("give only one of --rule and --start")
    suffix = PurePath(output).suffix.lower()
    if suffix not in (".html", ".htm", ".svg"):
        raise click.UsageError(
            "diagrams are written only as HTML or SVG: name the output FILE.html or"
            " FILE.svg"
        )
    checked = check_files(paths, replace(options, start=rules or start))
    warn_of_unread(checked.unread)
    grammar = checked.narrowed
    shown = list(grammar.rules.values())
    if suffix == ".svg":
        shown = checked.start if rules else shown
        text = picture(grammar, shown)
    else:
        text = page(grammar, ", ".join(PurePath(path).name for path in paths))
    with replacing(output, text, checked.inputs):
        pass
    count = counted(len(shown), "rule")
    click.echo(f"wrote {click.format_filename(output)}: {count}")
