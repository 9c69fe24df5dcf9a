import sys
from typing import Any

import click

from abnfc.cli import tree_printing
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.match_input import check_stdin, read_input
from abnfc.cli.rule_runner import (
    chosen,
    input_options,
    load_rule,
    rule_option,
    undecided_fails,
)
from abnfc.options import Options
from abnfc.protocols import Node


@click.command("parse")
@grammar_argument
@rule_option
@input_options
@click.option(
    "--keep",
    multiple=True,
    metavar="A,B",
    help="Show only the root and the nodes of these rules.",
)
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
    keep: tuple[str, ...],
    as_json: bool,
    options: Options,
) -> None:
    """Show the parse tree of an input.

    Of several trees, the one is shown where, from left to right, the earlier
    alternative wins and repetition is greedy.
    """
    if (given is None) == (file is None):
        raise click.UsageError("give exactly one of --input and --file")
    check_stdin(file, paths, options)
    oracle = load_rule(paths, rule, options, ("match", "explain", "parse"))
    limits = chosen(max_steps=max_steps, max_depth=max_depth)
    kept = [name.strip() for names in keep for name in names.split(",")] or None
    text = read_input(given, file, octets)
    try:
        with undecided_fails(oracle):
            root: Node[Any] = oracle.parse(rule, text, keep=kept, **limits)
    except KeyError as error:
        raise Failure(f"--keep: within {rule}, {error.args[0]}") from None
    except oracle.ParseError as error:
        click.echo(f"rejected at {error}", err=True)
        sys.exit(1)
    click.echo(
        "".join(tree_printing.as_json(root))
        if as_json
        else "\n".join(tree_printing.indented(root))
    )
