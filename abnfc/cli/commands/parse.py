from collections.abc import Iterable, Iterator
from typing import Any, cast

import click

from abnfc.cli import tree_printing
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.match_input import check_stdin, read_input, stream_input
from abnfc.cli.rule_runner import (
    chosen,
    exit_rejected,
    input_options,
    load_rule,
    rule_option,
    undecided_fails,
)
from abnfc.options import Options
from abnfc.protocols import LoadedModule, Node, Reader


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
@click.option(
    "--stream",
    is_flag=True,
    help="Cut the input into messages, and print each tree as its message ends.",
)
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
    stream: bool,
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
    try:
        with undecided_fails(oracle):
            if stream:
                reader = cast(LoadedModule, oracle).Reader(rule, keep=kept, **limits)
                for tree in _messages(reader, stream_input(file, octets, given)):
                    _print(tree, as_json)
            else:
                text = read_input(given, file, octets)
                _print(oracle.parse(rule, text, keep=kept, **limits), as_json)
    except KeyError as error:
        raise Failure(f"--keep: within {rule}, {error.args[0]}") from None
    except oracle.ParseError as error:
        for tree in error.messages:
            _print(tree, as_json)
        exit_rejected(error)


def _messages(reader: Reader, pieces: Iterable[str | bytes]) -> Iterator[Node[Any]]:
    """A `feed` that returns trees holds back its error, so an empty one follows."""
    for piece in pieces:
        yield from reader.feed(piece)
        reader.feed(piece[:0])
    yield from reader.close()


def _print(root: Node[Any], as_json: bool) -> None:
    click.echo(
        "".join(tree_printing.as_json(root))
        if as_json
        else "\n".join(tree_printing.indented(root))
    )
