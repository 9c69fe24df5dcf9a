import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from abnfc._showing import printable
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.match_input import check_stdin, read_input, stream_input
from abnfc.cli.rejection_notes import rejection_notes
from abnfc.cli.rule_runner import (
    avoid_option,
    chosen,
    exit_rejected,
    input_options,
    load_rule,
    rule_option,
    undecided_fails,
)
from abnfc.cli.semantics_flag import semantics_option, with_semantics
from abnfc.compile.module_parts import ALL, Parts
from abnfc.options import Options
from abnfc.protocols import Module


@click.command("match")
@grammar_argument
@rule_option
@input_options
@click.option(
    "--dir", "folder", metavar="DIR", help="A folder of inputs, one per file."
)
@avoid_option
@semantics_option
@grammar_options
def command(
    paths: tuple[str, ...],
    rule: str,
    given: str | None,
    file: str | None,
    folder: str | None,
    octets: bool,
    max_steps: int | None,
    max_depth: int | None,
    avoid: tuple[str, ...],
    semantics: tuple[str, ...],
    options: Options,
) -> None:
    """Decide whether input matches a rule.

    Input is taken exactly as it is, final newline included. Exit status: 0 accepted,
    1 rejected, 2 undecided. With --dir, prints ACCEPT, REJECT or ERROR for each file.
    """
    if [given, file, folder].count(None) != 2:
        raise click.UsageError("give exactly one of --input, --file and --dir")
    check_stdin(file, paths, options)
    parts = ALL if semantics else ("match", "explain")
    module = _load(paths, rule, avoid, options, parts)
    oracle = with_semantics(module, semantics, paths, rule, options)
    limits = chosen(max_steps=max_steps, max_depth=max_depth)

    def explain(file: str | None) -> object:
        if file is None or semantics:  # whose checks need the tree of the whole text
            return oracle.explain(rule, read_input(given, file, octets), **limits)
        matcher = module.Matcher(rule, **limits)
        # To the end even after a mismatch, as a file that is not UTF-8 has no verdict.
        for piece in stream_input(file, octets):
            matcher.feed(piece)
        return matcher.explain()

    if folder is not None:
        sys.exit(_match_folder(Path(folder), explain, oracle.Undecided))
    with undecided_fails(oracle):
        mismatch = explain(file)
    if mismatch:
        load = partial(_load, paths, rule, avoid, parts=parts)
        notes = rejection_notes(paths, rule, options, load, given, file, octets)
        exit_rejected(mismatch, notes)


def _load(
    paths: tuple[str, ...],
    rule: str,
    avoid: tuple[str, ...],
    options: Options,
    parts: Parts,
) -> Module:
    if not avoid:
        return load_rule(paths, rule, options, parts)
    from abnfc.cli.check_formats import warn_of_unread
    from abnfc.compile import in_memory
    from abnfc.grammar.avoided_rules import avoiding
    from abnfc.link import check_files

    checked = check_files(paths, replace(options, start=(rule,)))
    warn_of_unread(checked.unread)
    return in_memory.load(avoiding(checked.grammar, avoid, checked.start), parts)


def _match_folder(
    folder: Path, explain: Callable[[str], object], undecided: type[Exception]
) -> int:
    names = sorted(path.name for path in folder.iterdir() if not path.is_dir())
    if not names:
        raise Failure(f"{folder} has no files")
    status, width = 0, max(map(len, names))
    for name in names:
        try:
            code = 1 if explain(str((folder / name).absolute())) else 0
            verdict = ("ACCEPT", "REJECT")[code]
        except (undecided, Failure, OSError) as error:
            code, verdict = 2, f"ERROR {error}"
        click.echo(f"{printable(name):{width}}  {verdict}")
        status = max(status, code)
    return status
