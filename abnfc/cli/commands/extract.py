import shlex
from dataclasses import replace

import click

from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.diagnostics import Diagnostic, folded
from abnfc.documents import bundled_grammars
from abnfc.export.extracted_text import extract
from abnfc.export.self_contained import pinned
from abnfc.link import check_files, read_files
from abnfc.link.loader import is_following
from abnfc.lint.rule_warnings import warnings_of
from abnfc.options import Options, as_flags, file_names


@click.command("extract")
@grammar_argument
@click.option(
    "--start", multiple=True, metavar="RULE", help="Keep only what these rules reach."
)
@grammar_options
def command(paths: tuple[str, ...], start: tuple[str, ...], options: Options) -> None:
    """Print the grammar that is in a document.

    One document is printed in its own layout. Whatever looks like a rule but was left
    out gets a warning on standard error.

    With --follow, an RFC's number, a profile, several grammars or any flag that changes
    the rules, the result is one grammar file that needs nothing else.
    """
    options = replace(options, start=start)
    changes_rules = as_flags(replace(options, sections=(), unmarked=False))
    is_profile = any(g and g.rfcs for g in map(bundled_grammars.find, paths))
    if len(paths) > 1 or changes_rules or is_profile or is_following(paths, options):
        text, warnings = _pinned(paths, options)
    else:
        text, warnings = _as_written(paths[0], options)
    for warning in warnings:
        click.echo(warning, err=True)
    # As bytes, because grammar files are UTF-8 whatever the locale is.
    click.echo(text.encode(), nl=False)


def _pinned(paths: tuple[str, ...], options: Options) -> tuple[str, list[Diagnostic]]:
    checked = check_files(paths, options)
    command = shlex.join(["abnfc", "extract", *file_names(paths), *as_flags(options)])
    warnings = [each for each in warnings_of(checked) if each.code != "unreferenced"]
    if checked.extended_rules and not options.start:
        # What an extension is for, such as IMAP's `command`, lies in the RFC that it
        # extends. A fault there is an unknown: it is not in what was asked for.
        own = [key for key, rule in checked.grammar.rules.items() if not rule.origin]
        start = *own, *checked.extended_rules
        checked = check_files(paths, replace(options, start=start), may_be_faulty=True)
    return pinned(checked, command), folded(warnings)


def _as_written(path: str, options: Options) -> tuple[str, list[Diagnostic]]:
    (reading,) = read_files([path], options)
    if reading.sections and not reading.source.is_document:
        raise Failure("--section needs a document, and this is a plain grammar")
    text, warnings = extract(reading.source)
    if not text.strip():
        raise Failure(f"{click.format_filename(path)} has no rules")
    return text, warnings
