import sys
from dataclasses import replace

import click

from abnfc.cli.check_formats import FORMATS, CheckOutcome, format_option
from abnfc.cli.grammar_flags import grammar_argument, grammar_options
from abnfc.cli.progress_bar import progress
from abnfc.diagnostics import (
    CODES,
    Diagnostic,
    GrammarError,
    codes_that_ignore,
    folded,
    in_order,
)
from abnfc.documents.bundled_grammars import profile_hint
from abnfc.grammar.analysis import reaching_unknowns
from abnfc.link import CheckedGrammar, Options, check_files
from abnfc.lint.rule_warnings import warnings_of


@click.command("check")
@grammar_argument
@click.option(
    "--start",
    multiple=True,
    metavar="RULE",
    help="Warn of rules that these do not reach.",
)
@click.option(
    "--ambiguity", is_flag=True, help="Search for short strings with two trees."
)
@click.option(
    "--pedantic",
    is_flag=True,
    help="Also warn of what is easy to misread, and list every warning singly.",
)
@click.option(
    "--ignore",
    multiple=True,
    type=click.Choice(CODES),
    metavar="CODE",
    help="Leave out the warnings with this code.",
)
@click.option("--fail-on-warning", is_flag=True, help="Exit 1 if there is a warning.")
@format_option
@click.option("--allow-empty", is_flag=True, help="A file without rules is no error.")
@click.option("--each", is_flag=True, help="Take each file as a grammar of its own.")
@grammar_options
def command(
    paths: tuple[str, ...],
    start: tuple[str, ...],
    ambiguity: bool,
    pedantic: bool,
    ignore: tuple[str, ...],
    fail_on_warning: bool,
    form: str,
    allow_empty: bool,
    each: bool,
    options: Options,
) -> None:
    """Report a grammar's errors and warnings.

    Exit status: 0 sound, 1 a warning under --fail-on-warning, 2 an error. Ambiguity is
    legal, so finding some does not change it.
    """
    options = replace(options, start=start)
    outcome, found = CheckOutcome(), list[Diagnostic]()
    for files in [(path,) for path in dict.fromkeys(paths)] if each else [paths]:
        try:
            checked = check_files(
                files,
                options,
                every_fault=True,
                allow_empty=allow_empty,
                may_be_faulty=True,
            )
        except GrammarError as failure:
            faults = failure.diagnostics
        else:
            faults = checked.faults
            found += warnings_of(checked)
            found += _pedantic(checked, ignore) if pedantic else []
        if faults:
            is_excused = allow_empty and len(files) == 1  # else others went unchecked
            found += [_excused(d) if is_excused else d for d in faults]
            continue
        _count(checked, outcome)
        if ambiguity:
            _search(checked, outcome)
    found = [
        each
        for each in in_order(found)
        if each.severity == "error" or codes_that_ignore(each.code).isdisjoint(ignore)
    ]
    outcome.diagnostics = found if pedantic else folded(found)
    FORMATS[form](outcome)
    if hint := profile_hint(paths):
        click.echo(hint, err=True)
    sys.exit(2 if outcome.errors else 1 if fail_on_warning and found else 0)


def _excused(fault: Diagnostic) -> Diagnostic:
    """With --allow-empty, it is no error that all rules may lie in unread includes."""
    return replace(fault, severity="warning") if fault.code == "not-included" else fault


def _pedantic(checked: CheckedGrammar, ignore: tuple[str, ...]) -> list[Diagnostic]:
    from abnfc.lint.covered_alternatives import covered
    from abnfc.lint.pedantic import pedantic

    found = list(pedantic(checked))
    # This is the only one that takes time, and it has to run the grammar.
    if "covered-alternative" not in ignore and not checked.faults:
        found += covered(checked.main, checked.grammar, progress)
    return [*checked.shown(found)]


def _count(checked: CheckedGrammar, outcome: CheckOutcome) -> None:
    own = [rule for rule in checked.grammar.rules.values() if not rule.origin]
    open_ended = reaching_unknowns(checked.grammar)
    outcome.rules += len(own)
    outcome.depend_on_unknown += [rule.name for rule in own if rule.key in open_ended]


def _search(checked: CheckedGrammar, outcome: CheckOutcome) -> None:
    from abnfc.lint import ambiguity

    found, tried = ambiguity.search(checked.narrowed, progress)
    outcome.ambiguities += found
    outcome.strings_tried = (outcome.strings_tried or 0) + tried
