from dataclasses import replace

import click

from abnfc.cli.check_formats import warn_of_unread
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.rule_runner import rule_option
from abnfc.export.regex import NoPattern, regex
from abnfc.link import Options, check_files


@click.command("regex")
@grammar_argument
@rule_option
@grammar_options
def command(paths: tuple[str, ...], rule: str, options: Options) -> None:
    """Print an exact regular expression for a rule without recursion.

    It is for Python's re.fullmatch, with no flags. If it can backtrack exponentially,
    a warning goes to stderr.
    """
    checked = check_files(paths, replace(options, start=(rule,)))
    warn_of_unread(checked.unread)
    (start,) = checked.start
    try:
        result = regex(checked.grammar, start.key)
    except NoPattern as error:
        raise Failure(f"no pattern for {start.name}: {error}") from None
    click.echo(result.pattern)
    if result.warning:
        click.echo(f"warning: {result.warning}", err=True)
