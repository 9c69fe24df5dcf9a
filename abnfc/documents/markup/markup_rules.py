"""The rules among the parts of a document that is written in a markup language."""

import pkgutil
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from abnfc.documents import line_shapes, pages
from abnfc.documents.file_kinds import Format
from abnfc.documents.markup import block_languages, section_numbers
from abnfc.documents.markup.document_parts import (
    Code,
    Heading,
    Include,
    Paragraph,
    Part,
    Reader,
)
from abnfc.documents.markup.includes import Assembly
from abnfc.documents.pages import Line
from abnfc.documents.plain import plain_rules
from abnfc.documents.plain.plain_rules import CodeBlock
from abnfc.documents.sections import Doubt, Found
from abnfc.syntax.source import FOOTER, Block, Dialect

# A brace, a call, or one of Python's constants.
_PROGRAM = re.compile(r"[{}]$|^[\w.]+\(|= *(?:True|False|None)$")


class _Markup(NamedTuple):
    reader: str  # a function in this folder, imported on demand as parsers load slowly
    cure: str  # for a block that is not marked as ABNF
    title_level: int = 0  # the deepest heading that may be the title


_MARKUP: dict[Format, _Markup] = {
    "xml": _Markup("rfcxml:parts", 'its element does not have type="abnf"'),
    "markdown": _Markup("markdown:parts", "it is not in a fence marked abnf", 6),
    "html": _Markup("html:parts", 'it is not in a <pre class="abnf">', 1),
    "bikeshed": _Markup(
        "html:bikeshed_parts", "it is not in a <pre highlight=abnf>", 1
    ),
    "rst": _Markup("rst:parts", "it is not in a code-block:: abnf", 6),
    "asciidoc": _Markup("asciidoc:parts", "it is not in a [source,abnf] block"),
}


def parts(assembly: Assembly, form: Format) -> list[Part]:
    reader: Reader = pkgutil.resolve_name(f"{__package__}.{_MARKUP[form].reader}")
    return list(assembly.parts(reader(assembly.document)))


def read(assembly: Assembly, form: Format, dialect: Dialect) -> Found:
    """The blocks that are marked as ABNF or, if none is, the rules in unmarked ones."""
    file, (_, cure, title_level) = assembly.document.name, _MARKUP[form]
    found, has_marks, introduction = Found(), False, ""
    unmarked: list[CodeBlock] = []
    unread: list[CodeBlock] = []  # paragraphs and programs
    for part, section in section_numbers.in_sections(
        parts(assembly, form), title_level
    ):
        found.sections.add(section)
        match part:
            case Doubt(span=span):
                found.doubts.append(part._replace(span=span._replace(section=section)))
            case Heading():
                introduction = part.title
            case Paragraph():
                introduction = part.text
                unread.append(CodeBlock(_code(file, part.lines, section)))
            case Code() if block_languages.is_abnf(part.language):
                has_marks = True
                _add_marked(found, _code(file, part.lines, section))
            case Code():
                lines = _code(file, part.lines, section)
                kind = unread if _is_program(lines) else unmarked
                kind.append(CodeBlock(lines, introduction))
    if has_marks:
        unread += unmarked
    else:
        judged = plain_rules.among(file, _unpaginated(unmarked), dialect)
        found.blocks, found.asides = judged.blocks, judged.asides
        found.doubts += judged.doubts
        found.sections |= judged.sections
    found.doubts += [doubt for each in unread for doubt in _left_out(file, each, cure)]
    found.included = list(assembly.read)
    return found


def _code(file: str, lines: Iterable[Line | Include], section: str) -> list[Line]:
    placed = [e._replace(section=section) for e in lines if isinstance(e, Line)]
    return pages.without_markers(file, placed)


def _is_program(lines: list[Line]) -> bool:
    """In which `name = "text"` is an assignment."""
    codes = [
        (line_shapes.code(line.text), line_shapes.comment(line.text)) for line in lines
    ]
    if _has_pages(lines) or any(line_shapes.has_abnf(code) for code, _ in codes):
        return False
    statements = sum(bool(code) and comment == ";" for code, comment in codes)
    return statements > 1 or any(_PROGRAM.search(code) for code, _ in codes)


def _add_marked(found: Found, lines: list[Line]) -> None:
    while lines and not lines[-1].text:
        lines.pop()
    code = [line for line in lines if line_shapes.code(line.text)]
    numbered = [(line.number, line.text) for line in lines]
    # A rule may be explained one alternative at a time, or have its examples apart.
    if found.blocks and (not code or code[0].text.lstrip().startswith("/")):
        earlier = found.blocks[-1].lines
        assert isinstance(earlier, list)
        earlier += numbered
    elif code:
        heads = [line for line in code if line_shapes.HEAD.match(line.text)] or code
        margin = min(line.indent for line in [code[0], *heads])
        found.blocks.append(Block(numbered, margin, code[0].section))


def _left_out(file: str, block: CodeBlock, cure: str) -> Iterator[Doubt]:
    """A warning, if a piece that is not read has rules."""
    if not any("=" in line.text for line in block.lines):
        return
    for rule in plain_rules.among(file, [block], Dialect.ABNF).blocks[:1]:
        number, text = next(line for line in rule.lines if line_shapes.code(line[1]))
        span = Line(number, text, rule.section).span(file)
        yield Doubt(span, f"this looks like ABNF, but was left out: {cure}", "unmarked")


def _has_pages(lines: list[Line]) -> bool:
    return any(FOOTER.match(line.text) for line in lines)


def _unpaginated(blocks: list[CodeBlock]) -> list[CodeBlock]:
    """An RFC's plain text may be put into HTML a page to a block. Rules cross pages."""
    lines = [line for block in blocks for line in block.lines]
    if not _has_pages(lines):
        return blocks
    whole = []
    for line in pages.lines("\n".join(line.text for line in lines)):
        source = lines[line.number - 1]
        text = source.text if source.text == line.text else line.text
        whole.append(line._replace(number=source.number, text=text))
    return [CodeBlock(whole)]
