import json
from pathlib import Path
from typing import Any

import click

from abnfc.cli.options import Failure, grammar_argument, grammar_options
from abnfc.cli.oracle import chosen, count_option, load_rule, rule_option
from abnfc.options import Options


@click.command("gen")
@grammar_argument
@rule_option
@click.option(
    "--seed", default=0, show_default=True, help="The same seed gives the same strings."
)
@count_option("--count", "How many strings.", default=1)
@click.option("--coverage", is_flag=True, help="Take a new branch with each string.")
@count_option(
    "--depth", "Below this many nested rules, take the shortest way.", default=16
)
@count_option("--spread", "Repeats to consider beyond the minimum.", default=3)
@count_option("--size", "The length to aim at.")
@click.option("--preserve-case", is_flag=True, help="Keep quoted strings as written.")
@count_option("--max-output-len", "Give up on a longer string; 0 is no limit.")
@count_option("--max-steps", "Give up after this much work; 0 is no limit.")
@click.option("--avoid", multiple=True, metavar="GLOB", help="Keep out of these rules.")
@click.option(
    "--invalid", is_flag=True, help="Make near misses, which the rule rejects."
)
@click.option("--bytes", "octets", is_flag=True, help="Write octets, not UTF-8.")
@click.option(
    "--out", metavar="DIR", help="Write 0000.txt, 0001.txt, ... with nothing added."
)
@click.option("--jsonl", is_flag=True, help="Print each string as JSON.")
@grammar_options
def command(
    paths: tuple[str, ...],
    rule: str,
    count: int,
    invalid: bool,
    out: str | None,
    jsonl: bool,
    max_output_len: int | None,
    max_steps: int | None,
    options: Options,
    **settings: Any,
) -> None:
    """Generate strings that match a rule, one per line.

    Use --jsonl or --out if the strings can hold line breaks.
    """
    if out is not None and jsonl:
        raise click.UsageError("give only one of --out and --jsonl")
    oracle = load_rule(paths, rule, options)
    limits = chosen(max_output_len=max_output_len, max_steps=max_steps)
    generator = oracle.Generator(**settings, **limits)
    make = generator.near_miss if invalid else generator.generate
    encoding = "latin-1" if settings["octets"] else "utf-8"
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
    for number in range(count):
        try:
            text = make(rule)
        except oracle.CannotGenerate as error:
            raise Failure(str(error)) from None
        if out is not None:
            Path(out, f"{number:04}.txt").write_bytes(text.encode(encoding))
        else:
            click.echo((json.dumps(text) if jsonl else text).encode(encoding))
    if settings["coverage"]:
        left = generator.uncovered(rule)
        click.echo(f"{count} strings, {left} coverage units remaining", err=True)
