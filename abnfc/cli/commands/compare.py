import json
import sys
import time
from collections.abc import Callable, Iterator, Sized
from dataclasses import replace
from typing import Any

import click

from abnfc import compare
from abnfc._showing import some
from abnfc.cli.check_formats import warn_of_unread
from abnfc.cli.grammar_flags import SHARED, Failure, grammar_options, settings
from abnfc.cli.progress_bar import progress
from abnfc.cli.rule_runner import chosen, count_option
from abnfc.compare import Finding, Open, Proof, Side, Witness, rule_changes
from abnfc.grammar.analysis import constraints
from abnfc.link import CheckedGrammar, Options, check_files
from abnfc.lint.rule_warnings import warnings_of
from abnfc.options import FLAGS

_QUIET_SECONDS = 3
_SIDES = "old", "new"
_SIDED = [name for name in SHARED if not FLAGS[name].is_local]


def _side_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes `old_imports`, `new_imports` and so on; each is falsy unless given."""
    for name in reversed(_SIDED):
        spelling = FLAGS[name].spelling
        for side in reversed(_SIDES):
            command = click.option(
                f"--{side}-{spelling.removeprefix('--')}",
                f"{side}_{name}",
                hidden=True,
                **{k: v for k, v in settings(name).items() if k != "default"},
            )(command)
    return command


def _of_side(side: str, options: Options, given: dict[str, Any]) -> Options:
    """A repeatable flag adds to what both sides have; another takes its place."""
    changes = {
        name: getattr(options, name) + value if isinstance(value, tuple) else value
        for name in _SIDED
        if (value := given[f"{side}_{name}"])
    }
    return replace(options, **changes)


@click.command(
    "compare",
    epilog="To read one side differently, put --old- or --new- before the name of a"
    " flag for reading a grammar, as in --new-override FILE.",
)
@click.argument("old")
@click.argument("new")
@click.option("--rule", metavar="RULE", help="Compare this rule, not every rule.")
@click.option("--new-rule", metavar="RULE", help="Its name in NEW, if that differs.")
@count_option(
    "--max-steps",
    "End each search after this much work; 0 is no limit."
    f"  [default: {rule_changes.MAX_STEPS}; with --rule, {compare.MAX_STEPS}]",
)
@count_option(
    "--count",
    "Strings to generate if a search ends early."
    f"  [default: {rule_changes.COUNT}; with --rule, {compare.COUNT}]",
)
@grammar_options
@_side_options
def command(
    old: str,
    new: str,
    rule: str | None,
    new_rule: str | None,
    max_steps: int | None,
    count: int | None,
    options: Options,
    **sided: Any,
) -> None:
    """Show what changed between two grammars.

    OLD and NEW are each a grammar file, a document or an RFC. A changed rule comes with
    the shortest string that only one side accepts, as JSON. Exit status: 0 proved the
    same, 1 different, 2 no difference found but no proof.
    """
    if rule is None and new_rule is not None:
        raise click.UsageError("--new-rule needs --rule")
    old_options, new_options = (_of_side(side, options, sided) for side in _SIDES)
    if (old, old_options) == (new, new_options) and new_rule is None:
        click.echo(
            "note: OLD and NEW are one grammar with the same flags; to see what a flag"
            " changes, give it for one side, as in --new-override",
            err=True,
        )
    limits = chosen(max_steps=max_steps, count=count)
    if rule is None:
        before = _checked(old, old_options).grammar
        after = _checked(new, new_options).grammar
        changes = rule_changes.compare_grammars(before, after, _progress, **limits)
        sys.exit(_report_grammars(changes))
    one = _side(old, rule, old_options)
    other = _side(new, new_rule or rule, new_options)
    sys.exit(_report_rules(*compare.compare(one, other, progress=_progress, **limits)))


def _progress(items: list[str], label: str) -> Iterator[str]:
    """A bar on a terminal. A log gets a line every few seconds instead."""
    reported = time.monotonic()
    for done, item in enumerate(progress(items, label)):
        if not sys.stderr.isatty() and time.monotonic() > reported + _QUIET_SECONDS:
            click.echo(f"{label}: {done} of {len(items)} done", err=True)
            reported = time.monotonic()
        yield item


def _checked(path: str, options: Options) -> CheckedGrammar:
    checked = check_files([path], options)
    warn_of_unread(warnings_of(checked))
    for rule, constraint in constraints(checked.narrowed)[:1]:
        raise Failure(
            f"compare cannot handle the constraint {constraint.label} in rule"
            f" {rule.name}; name a rule that does not reach one with --rule"
        )
    return checked


def _side(path: str, rule: str, options: Options) -> Side:
    checked = _checked(path, replace(options, start=(rule,)))
    return Side(checked.grammar, checked.start[0].key)


_UNDECIDED = "undecided: no difference found, and no proof"


def _report_rules(only_old: Finding, only_new: Finding) -> int:
    click.echo(f"only old accepts: {_in_words(only_old)}")
    click.echo(f"only new accepts: {_in_words(only_new)}")
    match only_old, only_new:
        case Proof(), Proof():
            status, verdict = 0, "same"
        case Proof(), Witness():
            status, verdict = 1, "different: new accepts all that old does, and more"
        case Witness(), Proof():
            status, verdict = 1, "different: old accepts all that new does, and more"
        case (Witness(), _) | (_, Witness()):
            status, verdict = 1, "different"
        case _:
            status, verdict = 2, _UNDECIDED
    click.echo(verdict)
    return status


def _report_grammars(changes: rule_changes.Changes) -> int:
    listed = {
        "added": [rule.name for rule in changes.added],
        "removed": [rule.name for rule in changes.removed],
        "renamed": [f"{old.name} -> {new.name}" for old, new in changes.renamed],
        "rewritten but equal": [rule.name for rule in changes.rewritten],
    }
    explained = {"changed": changes.changed, "undecided": changes.undecided}
    # If no edited rule differs, the others have to show what does.
    folds = any(each.is_edited for each in changes.changed + changes.undecided)
    shown = {
        kind: [each for each in group if each.is_edited or not folds]
        for kind, group in explained.items()
    }
    for kind, group in shown.items():
        for change in group:
            click.echo("\n".join(_explained(kind, change)))
    for kind, names in listed.items():
        if names:
            click.echo(f"{kind}: {', '.join(names)}")
    for kind, group in explained.items() if folds else ():
        for line in _folded(kind, [each for each in group if not each.is_edited]):
            click.echo(line)
    groups: dict[str, Sized] = {**listed, **explained, "unchanged": changes.unchanged}
    click.echo(", ".join(f"{len(g)} {kind}" for kind, g in groups.items() if g))
    if changes.changed or changes.has_other_roots:
        status, verdict = 1, "different"
    else:
        status, verdict = (2, _UNDECIDED) if changes.undecided else (0, "same")
    click.echo(verdict)
    return status


def _folded(kind: str, changes: list[rule_changes.Change]) -> Iterator[str]:
    """The rules that were not edited themselves, in one line for each cause."""
    by_cause: dict[str, list[str]] = {}
    for change in changes:
        causes = " and ".join(dict.fromkeys(rule.title for rule in change.causes))
        by_cause.setdefault(causes, []).append(change.new.title)
    for causes, names in by_cause.items():
        through = causes or "the rules that they use"
        yield f"{kind} only because of {through}: {', '.join(names)}"


def _explained(kind: str, change: rule_changes.Change) -> Iterator[str]:
    yield f"{kind}: {change.new.title}"
    for side, blamed in zip(_SIDES, (change.only_old, change.only_new), strict=True):
        because = f", because of {blamed.cause.title}" if blamed.cause else ""
        yield f"  only {side} accepts: {_in_words(blamed.finding)}{because}"


def _in_words(finding: Finding) -> str:
    match finding:
        case Proof(how):
            return f"nothing (proved {how})"
        case Witness(text, cleared, unknowns):
            if len(text) == cleared:
                note = "shortest"
            elif unknowns:
                note = f"whether there is a shorter one depends on unknowns: {some(unknowns)}"
            else:
                note = f"generated; there is none of length under {cleared:,}"
            return f"{json.dumps(text)} ({note})"
        case Open(cleared, generated, doubt, unknowns):
            notes = ["searched every length"]
            if cleared is not None:
                notes = [
                    f"searched every length under {cleared:,} and tried {generated:,}"
                    " generated strings; raise --max-steps or --count to look further"
                ]
            if doubt is not None and unknowns:
                notes += [f"{json.dumps(doubt)} depends on unknowns: {some(unknowns)}"]
            return f"none found ({'; '.join(notes)})"
