import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

import click

from abnfc.cli.generation_flags import Steering, steering_options
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.process import ENDINGS
from abnfc.cli.progress_bar import progress
from abnfc.cli.rule_runner import chosen, count_option, load_rule, rule_option
from abnfc.cli.semantics_flag import semantics_option, with_semantics
from abnfc.options import Options
from abnfc.testgen.fuzz.campaign import DEFAULT_COUNT, Campaign, Settings
from abnfc.testgen.fuzz.command_subjects import BatchCommand, Command
from abnfc.testgen.fuzz.function_subjects import Function, imported
from abnfc.testgen.fuzz.fuzz_model import TITLES, FuzzError, Oracle
from abnfc.testgen.fuzz.fuzz_report import Report, prepare_files, write_files
from abnfc.testgen.fuzz.served_subjects import ServeCommand
from abnfc.testgen.fuzz.subject_pool import Subject, SubjectSettings

_PROGRAMS: dict[str, Callable[[str, SubjectSettings], Subject]] = {
    "program": Command,
    "batch": BatchCommand,
    "served": ServeCommand,
}
_SUBJECT_FLAGS = "python", *_PROGRAMS


@click.command("fuzz")
@grammar_argument
@rule_option
@click.option(
    "--python",
    multiple=True,
    metavar="MODULE:CALLABLE",
    help="A function. It rejects by returning False or raising ValueError.",
)
@click.option(
    "--serve-command",
    "served",
    multiple=True,
    metavar="CMD",
    help="A program that keeps running. For each line of hexadecimal digits on stdin,"
    " it prints ACCEPT, REJECT or ERROR.",
)
@click.option(
    "--command",
    "program",
    multiple=True,
    metavar="CMD",
    help="A program, given the input on stdin or as {}. Exit 0 yes, 1 no, 2 undecided.",
)
@click.option(
    "--batch-command",
    "batch",
    multiple=True,
    metavar="CMD",
    help="A program, given a folder last or as {}. It answers as `match --dir` does.",
)
@click.option(
    "--rejects",
    multiple=True,
    metavar="EXCEPTION",
    help="With --python: an exception that means rejection, in place of ValueError.",
)
@count_option(
    "--count",
    f"How many inputs to generate; half are invalid. Without --time, {DEFAULT_COUNT}.",
)
@click.option(
    "--time", type=float, metavar="SECONDS", help="Go on for this long, then report."
)
@click.option(
    "--seed", default=0, show_default=True, help="The same seed gives the same run."
)
@click.option("--corpus", metavar="DIR", help="Also send each file below this folder.")
@click.option(
    "--vectors",
    multiple=True,
    metavar="FILE",
    help="Also send the inputs of this suite.",
)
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
    "--jobs",
    default=1,
    show_default=True,
    metavar="N",
    help="Copies of each subject to run at once.",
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
    """Find inputs on which parsers and the grammar disagree.

    Sends valid strings and near misses to each subject, then shrinks and groups what
    differs. Give several subjects to compare them with each other too. Exit status:
    0 nothing new, 1 a new finding, 2 a subject accepted nothing or decided under half,
    or the run was interrupted or could not be made.
    """
    if not any(flags[name] for name in _SUBJECT_FLAGS):
        raise click.UsageError(
            "give a subject: --python, --serve-command, --command or --batch-command"
        )
    if flags["rejects"] and not flags["python"]:
        raise click.UsageError("--rejects goes with --python")
    module = load_rule(paths, rule, options)
    module = with_semantics(module, flags["semantics"], paths, rule, options)
    oracle = Oracle(module, rule, flags["octets"])
    generator = {
        **steering.keywords(module, paths, rule, options, flags["octets"]),
        **chosen(size=flags["size"]),
    }
    try:
        settings = Settings(
            count=flags["count"],
            seconds=flags["time"],
            seed=flags["seed"],
            corpus=flags["corpus"],
            vectors=flags["vectors"],
            known=flags["known"],
            generator=generator,
            only=flags["only"],
        )
        subjects = list(_subjects(oracle, flags))
        prepare_files(out, None if report == "-" else report)
        campaign = Campaign(oracle, subjects, settings, progress)
        try:
            with ExitStack() as stack:
                for subject in subjects:
                    stack.enter_context(closing(subject))
                campaign.run()
        except ENDINGS:
            _publish(campaign.report(), out, report)
            raise
    except FuzzError as error:
        raise Failure(str(error)) from None
    _publish(result := campaign.report(), out, report)
    if result.inconclusive:
        raise Failure(result.inconclusive)
    sys.exit(0 if result.ok else 1)


def _subjects(oracle: Oracle, flags: dict[str, Any]) -> Iterator[Subject]:
    # Click lists the flags in the order in which each was first given.
    given = [(f, name) for f in flags if f in _SUBJECT_FLAGS for name in flags[f]]
    settings = SubjectSettings(oracle, flags["timeout"], flags["jobs"], len(given) > 1)
    for flag, name in given:
        if flag == "python":
            load = partial(imported, name, flags["rejects"] or ["ValueError"])
            yield Function(name, settings, load)
        else:
            yield _PROGRAMS[flag](name, settings)


def _publish(result: Report, out: str | None, report: str | None) -> None:
    try:
        click.echo(result, err=report == "-")
        if report == "-":
            click.echo(result.to_json(), nl=False)
    finally:  # Ctrl-C also ends the reader of a pipe, and the files must still be written
        write_files(result, out, None if report == "-" else report)
