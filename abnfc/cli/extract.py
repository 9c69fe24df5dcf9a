import click

from abnfc.cli.options import Failure
from abnfc.syntax.reading import read_file
from abnfc.tools.extract import extract


@click.command("extract")
@click.argument("document")
@click.option(
    "--section",
    "sections",
    multiple=True,
    metavar="N",
    help="Read only this section, with its subsections.",
)
def command(document: str, sections: tuple[str, ...]) -> None:
    """Print the grammar that is in a document.

    DOCUMENT is an RFC's plain text, RFC XML or Markdown. Whatever looks like a rule but
    was left out gets a warning on standard error.
    """
    source = read_file(document, sections)
    if sections and not source.is_document:
        raise Failure("--section needs a document, and this is a plain grammar")
    text, warnings = extract(source)
    if not text.strip():
        raise Failure(f"{click.format_filename(document)} has no rules")
    for warning in warnings:
        click.echo(warning, err=True)
    # As bytes, because grammar files are UTF-8 whatever the locale is.
    click.echo(text.encode(), nl=False)
