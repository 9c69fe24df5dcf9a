"""What `check` found, for people, for programs and for GitHub."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import click

from abnfc._showing import counted, masked, some
from abnfc.diagnostics import UNREAD, Diagnostic, as_record, with_code

if TYPE_CHECKING:
    from abnfc.lint.ambiguity import Ambiguity

# GitHub's workflow commands escape these in a message, and two more in a property.
_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


@dataclass
class CheckOutcome:
    """What `check` found. The rules of a grammar with an error are not counted."""

    diagnostics: list[Diagnostic] = field(default_factory=list)
    rules: int = 0
    depend_on_unknown: list[str] = field(default_factory=list)
    ambiguities: list["Ambiguity"] = field(default_factory=list)
    strings_tried: int | None = None  # None without a search for ambiguity

    @property
    def errors(self) -> int:
        return sum(each.severity == "error" for each in self.diagnostics)

    @property
    def warnings(self) -> int:
        return len(self.diagnostics) - self.errors


def warn_of_unread(found: Iterable[Diagnostic]) -> None:
    """Show the warnings that rules may be missing. All commands but `check` use this."""
    for each in found:
        if each.code in UNREAD:
            warnings.warn(f"{each.file}:{each.line}: {each.message}", stacklevel=2)


def _text(outcome: CheckOutcome) -> None:
    for each in outcome.diagnostics:
        click.echo(with_code(each), err=bool(outcome.errors))
    _summary(outcome)


def _github(outcome: CheckOutcome) -> None:
    for each in outcome.diagnostics:
        click.echo(annotation(each))
    _summary(outcome)


def _json(outcome: CheckOutcome) -> None:
    whole = {
        "rules": outcome.rules,
        "errors": outcome.errors,
        "warnings": outcome.warnings,
        "diagnostics": [as_record(each) for each in outcome.diagnostics],
        "depend_on_unknown": outcome.depend_on_unknown,
    }
    if outcome.strings_tried is not None:
        whole["ambiguities"] = [
            {"rule": each.rule, "text": each.text} for each in outcome.ambiguities
        ]
    click.echo(json.dumps(whole, indent=2))


FORMATS: dict[str, Callable[[CheckOutcome], None]] = {
    "text": _text,
    "json": _json,
    "github": _github,
}


format_option = click.option(
    "--format",
    "form",
    type=click.Choice([*FORMATS]),
    default="text",
    show_default=True,
    help="For people, for programs, or as GitHub annotations.",
)


def annotation(diagnostic: Diagnostic) -> str:
    record = as_record(diagnostic)
    properties = {
        "file": record["file"],
        "line": record["line"],
        "col": record["column"],
        "endColumn": record["end_column"],
        "title": record["code"],
    }
    where = ",".join(
        f"{name}={masked(str(value)).translate(_PROPERTY)}"
        for name, value in properties.items()
        if value
    )
    notes = (f"{n['file']}:{n['line'] or 1}: {n['message']}" for n in record["notes"])
    message = "\n".join(map(masked, [*diagnostic.message.split("\n"), *notes]))
    return f"::{diagnostic.severity} {where}::{message.translate(_MESSAGE)}"


def _summary(outcome: CheckOutcome) -> None:
    if outcome.strings_tried is not None:
        click.echo("\n".join(_ambiguities(outcome)))
    if outcome.errors:
        return
    if names := outcome.depend_on_unknown:
        verb = "depends" if len(names) == 1 else "depend"
        rules = counted(outcome.rules, "rule")
        click.echo(f"{len(names)} of {rules} {verb} on an unknown: {some(names)}")
    counts = counted(outcome.rules, "rule"), counted(outcome.warnings, "warning")
    click.echo(", ".join(counts))


def _ambiguities(outcome: CheckOutcome) -> Iterator[str]:
    from abnfc.cli import tree_printing

    for each in outcome.ambiguities:
        yield f"ambiguous: {each.rule} matches {each.text!r} in two ways"
        for number, tree in enumerate(each.trees, 1):
            for index, line in enumerate(tree_printing.indented(tree)):
                yield f"     {line}" if index else f"  {number}. {line}"
    yield (
        f"{'no other' if outcome.ambiguities else 'no'} ambiguity found in"
        f" {outcome.strings_tried:,} short strings; that is no proof that there is none"
    )
