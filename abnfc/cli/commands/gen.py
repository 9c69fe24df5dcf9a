import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from abnfc import styles
from abnfc._showing import printable
from abnfc.cli.generation_flags import Steering, steering_options
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.rule_runner import chosen, count_option, load_rule, rule_option
from abnfc.cli.semantics_flag import semantics_option, with_semantics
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
    "--depth", "Rules nested deeper than this take their shortest form.", default=16
)
@count_option("--spread", "Repeats to consider beyond the minimum.", default=3)
@count_option("--size", "The length to aim at.")
@count_option("--max-output-len", "Give up on a longer string; 0 is no limit.")
@count_option("--max-steps", "Give up after this much work; 0 is no limit.")
@steering_options
@semantics_option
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
    steering: Steering,
    semantics: tuple[str, ...],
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
    module = load_rule(paths, rule, options)
    oracle = with_semantics(module, semantics, paths, rule, options)
    settings |= chosen(max_output_len=max_output_len, max_steps=max_steps)
    settings |= steering.keywords(oracle, paths, rule, options, settings["octets"])
    if semantics:
        generator = oracle.Generator(**settings)
    else:
        generator = styles.generator(module, **settings)
    make = generator.near_miss if invalid else generator.generate
    texts = (make(rule) for _ in range(count))
    encoding = "latin-1" if settings["octets"] else "utf-8"
    try:
        if out is not None:
            _write_files(Path(out), (text.encode(encoding) for text in texts))
        else:
            for text in texts:
                click.echo((json.dumps(text) if jsonl else text).encode(encoding))
    except oracle.CannotGenerate as error:
        raise Failure(str(error)) from None
    if settings["coverage"]:
        left = generator.uncovered(rule)
        click.echo(f"{count} strings, {left} coverage units remaining", err=True)


def _write_files(folder: Path, contents: Iterable[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    older = {path for path in folder.glob("????*.txt") if path.stem.isdecimal()}
    replaced = 0
    try:
        for number, content in enumerate(contents):
            path = folder / f"{number:04}.txt"
            path.write_bytes(content)
            replaced += path in older
    finally:
        if replaced:
            message = (
                f"warning: replaced {replaced} file{'s' * (replaced > 1)} in {folder}"
            )
            if left := len(older) - replaced:
                message += f", and left {left} of an earlier run"
            click.echo(printable(message), err=True)
