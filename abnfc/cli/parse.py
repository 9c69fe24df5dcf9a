import sys

import click

from abnfc.cli.options import grammar_argument, grammar_options
from abnfc.cli.oracle import (
    chosen,
    input_options,
    load_rule,
    read_input,
    rule_option,
    undecided_fails,
)
from abnfc.options import Options
from abnfc.tools import trees


@click.command("parse")
@grammar_argument
@rule_option
@input_options
@click.option("--json", "as_json", is_flag=True, help="Print the tree as JSON.")
@grammar_options
def command(
    paths: tuple[str, ...],
    rule: str,
    given: str | None,
    file: str | None,
    octets: bool,
    max_steps: int | None,
    max_depth: int | None,
    as_json: bool,
    options: Options,
) -> None:
    """Show the parse tree of an input.

    Of several trees, the one is shown where, from left to right, the earlier
    alternative wins and repetition is greedy.
    """
    if (given is None) == (file is None):
        raise click.UsageError("give exactly one of --input and --file")
    oracle = load_rule(paths, rule, options)
    limits = chosen(max_steps=max_steps, max_depth=max_depth)
    try:
        with undecided_fails(oracle):
            root = oracle.parse(rule, read_input(given, file, octets), **limits)
    except oracle.ParseError as error:
        click.echo(f"rejected at {error}", err=True)
        sys.exit(1)
    click.echo(
        "".join(trees.as_json(root)) if as_json else "\n".join(trees.indented(root))
    )
