from dataclasses import replace
from pathlib import PurePath

import click

from abnfc._files import replacing
from abnfc._showing import counted
from abnfc.cli.check_formats import warn_of_unread
from abnfc.cli.grammar_flags import grammar_argument, grammar_options
from abnfc.export.diagram_page import page
from abnfc.export.railroad import picture
from abnfc.link import Options, check_files
from abnfc.options import file_names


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
@click.option(
    "--try",
    "with_try_boxes",
    is_flag=True,
    help="Give each rule on the page a box in which to try inputs.",
)
@grammar_options
def command(
    paths: tuple[str, ...],
    output: str,
    rules: tuple[str, ...],
    start: tuple[str, ...],
    with_try_boxes: bool,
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
    if with_try_boxes and suffix == ".svg":
        raise click.UsageError("--try needs a page: name the output FILE.html")
    checked = check_files(paths, replace(options, start=rules or start))
    warn_of_unread(checked.unread)
    shown = list(checked.narrowed.rules.values())
    if suffix == ".svg":
        shown = checked.start if rules else shown
        text = picture(checked, shown)
    else:
        text = page(checked, ", ".join(file_names(paths)), with_try_boxes)
    with replacing(output, text, checked.inputs):
        pass
    count = counted(len(shown), "rule")
    click.echo(f"wrote {click.format_filename(output)}: {count}")
