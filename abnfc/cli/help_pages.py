"""What `--help` shows: the commands by the user's job, and each one with an example."""

import inspect
from typing import NamedTuple

import click

from abnfc.cli.grammar_flags import SHARED


class HelpPage(NamedTuple):
    example: str
    everyday_flags: tuple[str, ...] = ()


# Each command is `command` in the module of its name in `abnfc.cli.commands`.
JOBS = {
    "Put a grammar into your program": {
        "build": HelpPage(
            "abnfc build rfc3339 --tables --start date-time -o timestamp.py",
            ("--output", "--start", "--tables"),
        ),
        "export": HelpPage(
            "abnfc export rfc3986 --rule URI --to go -o uri.go",
            ("--rule", "--to", "--output"),
        ),
        "regex": HelpPage(
            "abnfc regex rfc3339 --rule date-time --dialect javascript",
            ("--rule", "--dialect"),
        ),
    },
    "Try an input": {
        "match": HelpPage(
            "abnfc match rfc3986 --rule URI --input https://example.com/",
            ("--rule", "--input", "--file", "--bytes"),
        ),
        "parse": HelpPage(
            "abnfc parse rfc3986 --rule URI --input https://example.com/ --keep host",
            ("--rule", "--input", "--file", "--bytes", "--keep", "--stream"),
        ),
    },
    "Test a parser": {
        "fuzz": HelpPage(
            "abnfc fuzz rfc3986 --rule IPv4address --python ipaddress:IPv4Address",
            ("--rule", "--python", "--serve-command", "--count", "--time", "--known"),
        ),
        "gen": HelpPage(
            "abnfc gen rfc3986 --rule URI --count 5 --style plain",
            ("--rule", "--count", "--style", "--invalid", "--seed"),
        ),
        "suite": HelpPage(
            "abnfc suite rfc3339 --rule date-time --count 200 -o vectors.jsonl",
            ("--rule", "--count", "--output"),
        ),
    },
    "Write a specification": {
        "check": HelpPage(
            "abnfc check draft.md",
            ("--start", "--ignore", "--fail-on-warning", "--format"),
        ),
        "test": HelpPage("abnfc test draft.md", ("--crlf", "--format")),
        "compare": HelpPage("abnfc compare old.abnf new.abnf", ("--rule",)),
        "fmt": HelpPage("abnfc fmt new.abnf", ("--check",)),
        "diagram": HelpPage(
            "abnfc diagram draft.md --try -o grammar.html", ("--output", "--try")
        ),
    },
    "Look into a grammar": {
        "list": HelpPage("abnfc list"),
        "rules": HelpPage("abnfc rules rfc3339"),
        "extract": HelpPage("abnfc extract draft.md"),
        "origins": HelpPage("abnfc origins rfc9112"),
    },
}
PAGES = {name: page for pages in JOBS.values() for name, page in pages.items()}


class CommandWithExample(click.Command):
    """A command whose help opens with an example, and lists everyday flags first."""

    def __init__(self, command: click.Command, page: HelpPage) -> None:
        super().__init__(
            command.name,
            callback=command.callback,
            params=command.params,
            help=command.help,
            epilog=command.epilog,
        )
        self._page = page

    def format_help_text(
        self, ctx: click.Context, formatter: click.HelpFormatter
    ) -> None:
        with formatter.section("Example"):
            # Not wrapped, so that it can be copied.
            formatter.write(f"  {self._page.example}\n")
        formatter.write_paragraph()
        formatter.write_text(inspect.cleandoc(self.help or ""))

    def format_options(
        self, ctx: click.Context, formatter: click.HelpFormatter
    ) -> None:
        flags = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        everyday = [
            flag
            for spelling in self._page.everyday_flags
            for flag in flags
            if spelling in flag.opts
        ]
        reading = [flag for flag in flags if flag.name in SHARED]
        others = [flag for flag in flags if flag not in everyday + reading]
        sections = {
            "Everyday options": everyday,
            "More options" if everyday else "Options": others,
            "Options for reading a grammar": reading,
        }
        for title, group in sections.items():
            if records := [r for flag in group if (r := flag.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)
