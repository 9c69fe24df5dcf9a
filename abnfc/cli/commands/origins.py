from dataclasses import replace

import click

from abnfc._showing import masked
from abnfc.cli.grammar_flags import grammar_argument, grammar_options
from abnfc.infer.rule_caveats import Caveat
from abnfc.link import CheckedGrammar, Options, check_files
from abnfc.link.link_report import Origin
from abnfc.link.patches import Patch
from abnfc.options import file_names


@click.command("origins")
@grammar_argument
@click.option(
    "--start", multiple=True, metavar="RULE", help="Only for what these rules reach."
)
@grammar_options
def command(paths: tuple[str, ...], start: tuple[str, ...], options: Options) -> None:
    """Show where each borrowed name comes from, and the evidence.

    Then come the prose that was understood, what is still unknown, the comments that
    narrow or widen a rule, the patches used, and the errata.
    """
    checked = check_files(paths, replace(options, start=start), may_be_faulty=True)
    known = [_known(each) for each in checked.origins if each.target]
    unknown = [_unknown(each) for each in checked.origins if not each.target]
    patches = [each.document.title for each in checked.patches]
    titles = [each.title for each in checked.documents if each.title]
    parts = {
        "Bound and understood": known,
        "Still unknown": unknown,
        "Comments that may narrow or widen a rule": [*map(_caveat, checked.caveats)],
        "Patches that are applied": [*map(_patch, checked.patches)],
        "Errata that are applied": [each for each in titles if each not in patches],
        "Verified errata that touch the grammar": _errata(checked),
    }
    for heading, lines in parts.items():
        if lines:
            click.echo(f"{heading}:")
            click.echo("\n".join(f"  {masked(line)}" for line in lines))
    if not known and not unknown:
        click.echo("The grammar borrows no name and has no unknown.")
    if sentence := checked.unknowns_sentence:
        click.echo(sentence)
    for fault in checked.faults or checked.errata_unchecked:
        click.echo(fault, err=True)


def _place(origin: Origin) -> str:
    return f"{file_names([origin.span.file])[0]}:{origin.line or origin.span.line}"


def _known(origin: Origin) -> str:
    return f"{origin.subject} = {origin.target}  ({_place(origin)}: {origin.reason})"


def _unknown(origin: Origin) -> str:
    return f"{origin.subject}  ({_place(origin)}: {origin.reason})"


def _caveat(caveat: Caveat) -> str:
    place = f"{file_names([caveat.span.file])[0]}:{caveat.span.line}"
    return f"{caveat.rule}  ({place}: {caveat.comment})"


def _patch(patch: Patch) -> str:
    """The rules that it defines are shown among the bindings, each with its reason."""
    dropped = ", ".join(each.name for each in patch.drops)
    return patch.document.title + (f"  (drops {dropped})" if dropped else "")


def _errata(checked: CheckedGrammar) -> list[str]:
    return [
        f"rfc{erratum.rfc}: {', '.join(names)}  (--errata {erratum.id})"
        for found in checked.errata.values()
        for erratum, _, names in found
    ]
