import errno
import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Any

import click

from abnfc._files import replacing
from abnfc._showing import printable
from abnfc.cli.grammar_flags import settings
from abnfc.diagnostics import GrammarError, Span, refusal
from abnfc.documents import text_files
from abnfc.documents.grammar_text import read_text
from abnfc.export.fmt import LayoutStyle, formatted
from abnfc.link.loader import Loader
from abnfc.options import FLAGS, Options
from abnfc.syntax.source import Source, numbered_lines


def _shared(name: str) -> Callable[[Any], Any]:
    """One of the flags for reading a grammar."""
    flag = FLAGS[name]
    return click.option(flag.spelling, name, help=flag.help, **settings(name))


@click.command("fmt")
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--check", is_flag=True, help="Write nothing; exit 1 if a file would change."
)
@click.option(
    "--width",
    type=click.IntRange(20),
    default=LayoutStyle.width,
    show_default=True,
    metavar="N",
    help="Break lines that are longer than this.",
)
@click.option("--sort", is_flag=True, help="Put the rules in order of name.")
@click.option(
    "--expand-lists", is_flag=True, help="Replace HTTP's # lists with standard ABNF."
)
@click.option("--lists", help="Which form --expand-lists writes.", **settings("lists"))
@click.option("--follow", is_flag=True, help="Read what a document includes.")
@_shared("sections")
@_shared("unmarked")
@_shared("rfc_dirs")
@_shared("fetch")
def command(
    paths: tuple[str, ...],
    check: bool,
    width: int,
    sort: bool,
    expand_lists: bool,
    **reading: Any,
) -> None:
    """Format grammar files, keeping their comments.

    A grammar file is rewritten in place. The rules of a document, of an RFC or of
    standard input (-) are printed.
    """
    options = Options(**reading)
    style = LayoutStyle(
        width, sort, expand_lists, recipient=options.lists == "recipient"
    )
    status = 0
    for path in dict.fromkeys(paths):
        try:
            status = max(status, _format(path, style, options, check))
        except GrammarError as error:
            click.echo(error, err=True)
            status = 2
    sys.exit(status)


def _format(path: str, style: LayoutStyle, options: Options, check: bool) -> int:
    before, source = _read(path, options)
    is_plain = not source.is_document and not _is_folded(before, source)
    if check and not is_plain:
        kind = "is a document" if source.is_document else "has folded lines"
        message = f"--check needs a plain grammar file, and this {kind}"
        raise refusal(Span(source.file), message)
    after, warnings = formatted(source, style)
    for warning in warnings:
        click.echo(warning, err=True)
    if not source.is_document and re.match(r"[^\r\n]*\r\n", before):
        after = after.replace("\n", "\r\n")
    if check:
        if after != before:
            click.echo(f"would reformat {printable(source.file)}")
        return int(after != before)
    if not (is_plain and _is_unpacked_file(path)):
        # As bytes, because grammar files are UTF-8 whatever the locale is.
        click.echo(after.encode(), nl=False)
    elif after != before:
        _rewrite(path, after)
        click.echo(f"reformatted {printable(source.file)}")
    return 0


def _read(path: str, options: Options) -> tuple[str, Source]:
    """All the text, and the grammar in it."""
    document, sections = Loader(options, [path]).find(path)
    name = path if document.is_bundled else text_files.name_of(document.path)
    sections = sections or options.sections
    source = read_text(
        name, document.text, sections, options.follow, unmarked=options.unmarked
    )
    if sections and not source.is_document:
        message = "--section needs a document, and this is a plain grammar"
        raise refusal(Span(name), message)
    return document.text, source


def _is_folded(text: str, source: Source) -> bool:
    return sum(len(block.lines) for block in source.blocks) < len(numbered_lines(text))


def _is_unpacked_file(path: str) -> bool:
    is_file = path != text_files.STDIN and os.path.isfile(path)
    return is_file and not path.lower().endswith(".gz")


def _rewrite(path: str, text: str) -> None:
    try:
        if not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        has_mark = text_files.bytes_of(path).startswith(BOM_UTF8)
        with replacing(path, "\ufeff" * has_mark + text, inputs=()):
            pass
    except OSError as error:
        raise refusal(Span(path), f"cannot write it: {error.strerror}") from None
