import sys
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

import click

from abnfc.cli.generation_flags import Steering, steering_options
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.progress_bar import progress
from abnfc.cli.rule_runner import chosen, count_option, load_rule, rule_option
from abnfc.cli.semantics_flag import semantics_option, with_semantics
from abnfc.options import Options
from abnfc.testgen.fuzz import campaign, fuzz_report
from abnfc.testgen.fuzz.command_subjects import BatchCommand, Command, split
from abnfc.testgen.fuzz.function_subjects import Function, imported
from abnfc.testgen.fuzz.fuzz_model import TITLES, FuzzError, Oracle, Subject
from abnfc.testgen.fuzz.subject_pool import check_limits


@click.command("fuzz")
@grammar_argument
@rule_option
@click.option(
    "--python",
    metavar="MODULE:CALLABLE",
    help="A function. It rejects by returning False or raising ValueError.",
)
@click.option(
    "--command",
    "program",
    metavar="CMD",
    help="A program, given the input on stdin or as {}. Exit 0 yes, 1 no, 2 undecided.",
)
@click.option(
    "--batch-command",
    "batch",
    metavar="CMD",
    help="A program, given a folder last or as {}. It answers as `match --dir` does.",
)
@click.option(
    "--rejects",
    multiple=True,
    metavar="EXCEPTION",
    help="With --python: an exception that means rejection, in place of ValueError.",
)
@count_option("--count", "How many inputs to generate; half are invalid.", default=1000)
@click.option(
    "--seed", default=0, show_default=True, help="The same seed gives the same run."
)
@click.option("--corpus", metavar="DIR", help="Also send each file below this folder.")
@click.option("--known", metavar="FILE", help="Disagreements to accept, as JSON.")
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(list(TITLES)),
    metavar="KIND",
    help=f"Report only this kind of finding: {', '.join(TITLES)}.",
)
@semantics_option
@steering_options
@count_option("--size", "The length of input to aim at.")
@click.option("--bytes", "octets", is_flag=True, help="Send octets, not text.")
@click.option(
    "--timeout",
    default=5.0,
    show_default=True,
    metavar="SECONDS",
    help="The time for one call or one run of the subject.",
)
@click.option(
    "--jobs", default=1, show_default=True, metavar="N", help="Subjects to run at once."
)
@click.option("--out", metavar="DIR", help="Write each new finding as a .txt file.")
@click.option("--report", metavar="FILE", help="Write a JSON report; - is stdout.")
@grammar_options
def command(
    paths: tuple[str, ...],
    rule: str,
    out: str | None,
    report: str | None,
    steering: Steering,
    options: Options,
    **flags: Any,
) -> None:
    """Find inputs on which a parser and the grammar disagree.

    Sends valid strings and near misses to the subject, then shrinks and groups what
    differs. Exit status: 0 nothing new, 1 a new finding, 2 the subject accepted
    nothing or decided under half, or the run could not be made.
    """
    if [flags["python"], flags["program"], flags["batch"]].count(None) != 2:
        raise click.UsageError(
            "give exactly one of --python, --command and --batch-command"
        )
    if flags["rejects"] and flags["python"] is None:
        raise click.UsageError("--rejects goes with --python")
    module = load_rule(paths, rule, options)
    module = with_semantics(module, flags["semantics"], paths, rule, options)
    oracle = Oracle(module, rule, flags["octets"])
    generator = {
        **steering.keywords(module, paths, rule, options, flags["octets"]),
        **chosen(size=flags["size"]),
    }
    settings = campaign.Settings(
        flags["count"],
        flags["seed"],
        flags["corpus"],
        flags["known"],
        generator,
        flags["only"],
    )
    report_file = None if report == "-" else report
    try:
        with ExitStack() as stack:
            subject = _subject(oracle, flags, stack)
            fuzz_report.prepare_files(out, report_file)
            result = campaign.run(oracle, subject, settings, progress)
    except FuzzError as error:
        raise Failure(str(error)) from None
    click.echo(result, err=report == "-")
    if report == "-":
        click.echo(result.to_json(), nl=False)
    fuzz_report.write_files(result, out, report_file)
    if result.inconclusive:
        raise Failure(result.inconclusive)
    sys.exit(0 if result.ok else 1)


def _subject(oracle: Oracle, flags: dict[str, Any], stack: ExitStack) -> Subject:
    limits = flags["timeout"], flags["jobs"]
    check_limits(*limits)
    if flags["program"] is not None:
        return Command(split(flags["program"]), oracle, *limits)
    if flags["batch"] is not None:
        return BatchCommand(split(flags["batch"]), oracle, *limits)
    load = partial(imported, flags["python"], flags["rejects"] or ["ValueError"])
    return stack.enter_context(closing(Function(load, oracle, *limits)))
