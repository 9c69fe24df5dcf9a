"""What `test` found, for people, for programs and for GitHub."""

import json
import textwrap
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import click

from abnfc._showing import printable
from abnfc.cli.check_formats import annotation
from abnfc.diagnostics import Diagnostic, Span, as_record, error, warning
from abnfc.testgen.examples.example import Example, Outcome

_MAX_LISTED = 100  # unused rules, for people


@dataclass
class ExampleReport:
    counts: Counter[str] = field(default_factory=Counter)  # of each `Outcome.result`
    about_files: list[Diagnostic] = field(default_factory=list)
    about_examples: list[Diagnostic] = field(default_factory=list)
    unused_rules: list[str] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        self.counts[outcome.result] += 1
        if outcome.result != "passed":
            span = Span(outcome.example.file, outcome.example.line)
            self.about_examples.append(
                error(span, outcome.message, code=outcome.result)
            )

    def add_catch_all(self, example: Example, catch_all: str) -> None:
        message = f"{example.shown} passes only through the catch-all {catch_all}"
        self._add_note(example, message, "catch-all")

    def add_counted_line_end(self, example: Example) -> None:
        message = f"{example.shown} passes only if a count includes its last line end"
        self._add_note(example, message, "counted-line-end")

    def _add_note(self, example: Example, message: str, kind: str) -> None:
        span = Span(example.file, example.line)
        self.about_examples.append(warning(span, message, code=kind))

    @property
    def status(self) -> int:
        if self.counts["undecided"] or not self.counts:
            return 2
        if self.counts["failed"]:
            return 1
        # An instruction without effect may have hidden an example that fails.
        return 2 if any(each.code == "instruction" for each in self.about_files) else 0


def _text(report: ExampleReport) -> None:
    for each in report.about_files:
        if each.severity == "error":
            click.echo(each, err=True)
        else:
            message = f"warning: {each.file}:{each.line}: {each.message}"
            click.echo(printable(message), err=True)
    for each in report.about_examples:
        kind = "note" if each.severity == "warning" else each.code
        first, *details = each.message.split("\n")
        click.echo(printable(f"{each.file}:{each.line}: {kind}: {first}"))
        for row in filter(None, details):
            click.echo(printable(f"  {row}"))
    _summary(report)


def _github(report: ExampleReport) -> None:
    for each in report.about_files + report.about_examples:
        click.echo(annotation(each))
    _summary(report)


def _json(report: ExampleReport) -> None:
    whole = {
        **{each: report.counts[each] for each in ("passed", "failed", "undecided")},
        "diagnostics": [*map(as_record, report.about_files + report.about_examples)],
        "unused_rules": report.unused_rules,
    }
    click.echo(json.dumps(whole, indent=2))


FORMATS: dict[str, Callable[[ExampleReport], None]] = {
    "text": _text,
    "json": _json,
    "github": _github,
}


def _summary(report: ExampleReport) -> None:
    if not report.counts:
        return
    if names := report.unused_rules:
        text = f"rules that no example uses: {', '.join(names[:_MAX_LISTED])}"
        if rest := names[_MAX_LISTED:]:
            text += f" and {len(rest):,} more; --format json lists them all"
        click.echo(
            textwrap.fill(text, 100, subsequent_indent="  ", break_on_hyphens=False)
        )
    shown = ["passed", "failed", *["undecided"] * bool(report.counts["undecided"])]
    click.echo(", ".join(f"{report.counts[each]} {each}" for each in shown))
