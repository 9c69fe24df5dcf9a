import errno
import os
import re
import sys

import click

from abnfc._files import replacing
from abnfc._showing import printable
from abnfc.cli.options import settings
from abnfc.diagnostics import GrammarError, Span, refusal
from abnfc.options import FLAGS
from abnfc.syntax import files
from abnfc.syntax.reading import file_text, read_text
from abnfc.syntax.source import Source, numbered_lines
from abnfc.tools.fmt import Style, formatted


@click.command("fmt")
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--check", is_flag=True, help="Write nothing; exit 1 if a file would change."
)
@click.option(
    "--width",
    type=click.IntRange(20),
    default=Style.width,
    show_default=True,
    metavar="N",
    help="The longest line.",
)
@click.option("--sort", is_flag=True, help="Put the rules in order of name.")
@click.option("--expand-lists", is_flag=True, help="Write HTTP's # lists out.")
@click.option("--lists", help="Which form --expand-lists writes.", **settings("lists"))
@click.option(
    "--section", "sections", help=FLAGS["sections"].help, **settings("sections")
)
def command(
    paths: tuple[str, ...],
    check: bool,
    width: int,
    sort: bool,
    expand_lists: bool,
    lists: str,
    sections: tuple[str, ...],
) -> None:
    """Lay grammar files out afresh, keeping their comments.

    A grammar file is rewritten in place. The rules of a document, of a bundled grammar
    or of standard input (-) are printed.
    """
    style = Style(width, sort, expand_lists, recipient=lists == "recipient")
    status = 0
    for path in dict.fromkeys(paths):
        try:
            status = max(status, _format(path, style, sections, check))
        except GrammarError as error:
            click.echo(error, err=True)
            status = 2
    sys.exit(status)


def _format(path: str, style: Style, sections: tuple[str, ...], check: bool) -> int:
    name, before = files.name_of(path), file_text(path)
    source = read_text(name, before, sections)
    if sections and not source.is_document:
        raise refusal(
            Span(name), "--section needs a document, and this is a plain grammar"
        )
    if check and source.is_document:
        raise refusal(
            Span(name), "--check needs a grammar file, and this is a document"
        )
    after, warnings = formatted(source, style)
    for warning in warnings:
        click.echo(warning, err=True)
    if not source.is_document and re.match(r"[^\r\n]*\r\n", before):
        after = after.replace("\n", "\r\n")
    if check:
        if after != before:
            click.echo(f"would reformat {printable(name)}")
        return int(after != before)
    if not _is_rewritable(path, before, source):
        # As bytes, because grammar files are UTF-8 whatever the locale is.
        click.echo(after.encode(), nl=False)
    elif after != before:
        _rewrite(path, after)
        click.echo(f"reformatted {printable(name)}")
    return 0


def _is_rewritable(path: str, text: str, source: Source) -> bool:
    """Whether it is a file that holds the grammar as it was read: not packed or folded."""
    if source.is_document or path == files.STDIN or path.lower().endswith(".gz"):
        return False
    lines = [line for block in source.blocks for line in block.lines]
    return os.path.isfile(path) and len(lines) == len(numbered_lines(text))


def _rewrite(path: str, text: str) -> None:
    try:
        if not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        with replacing(path, text, inputs=()):
            pass
    except OSError as error:
        raise refusal(Span(path), f"cannot write it: {error.strerror}") from None
