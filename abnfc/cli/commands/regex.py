import sys
from dataclasses import replace

import click

from abnfc.cli.check_formats import warn_of_unread
from abnfc.cli.commands.export import max_nesting_option
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.rule_runner import avoid_option, rule_option
from abnfc.export.exactness import NoExport
from abnfc.export.export_job import narrowed, nesting_note
from abnfc.export.regex import regex
from abnfc.export.regex.dialects import DIALECTS
from abnfc.link import Options, check_files


@click.command("regex")
@grammar_argument
@rule_option
@click.option(
    "--dialect",
    type=click.Choice(list(DIALECTS)),
    default="python",
    show_default=True,
    help="The engine that will run it; re2 also serves Go and Rust.",
)
@click.option(
    "--groups",
    multiple=True,
    metavar="A,B",
    help="Capture these rules in named groups.",
)
@avoid_option
@max_nesting_option
@grammar_options
def command(
    paths: tuple[str, ...],
    rule: str,
    dialect: str,
    groups: tuple[str, ...],
    avoid: tuple[str, ...],
    max_nesting: int | None,
    options: Options,
) -> None:
    """Print an exact regular expression for a rule without recursion.

    The python dialect is for re.fullmatch with no flags, and javascript is for the u
    flag and JSON Schema. If it can backtrack exponentially, a warning goes to stderr.
    """
    checked = check_files(paths, replace(options, start=(rule,)))
    warn_of_unread(checked.unread)
    (start,) = checked.start
    grammar = narrowed(checked, avoid, max_nesting)
    captured = [name for each in groups for name in each.replace(",", " ").split()]
    try:
        result = regex(grammar, start.key, DIALECTS[dialect], captured)
    except NoExport as error:
        raise Failure(f"no pattern for {start.name}: {error}") from None
    if sys.stdout.isatty() and any(map(_is_control, result.pattern)):
        raise Failure(
            f"the pattern holds control characters, for which {dialect} has no escapes;"
            " redirect it to a file"
        )
    click.echo(result.pattern.encode())
    if max_nesting is not None:
        click.echo(f"note: {nesting_note(max_nesting)}", err=True)
    if result.warning:
        click.echo(f"warning: {result.warning}", err=True)


def _is_control(char: str) -> bool:
    return char < " " or "\x7f" <= char <= "\x9f"
