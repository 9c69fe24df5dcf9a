"""The rules among the parts of a document that is written in a markup language."""

import pkgutil
import re
from collections.abc import Iterable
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
from abnfc.documents.markup.marked_blocks import MarkedBlocks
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
    comment: str = "<!-- abnfc: ... -->"


_MARKUP: dict[Format, _Markup] = {
    "xml": _Markup("rfcxml:parts", 'its element does not have type="abnf"'),
    "markdown": _Markup("markdown:parts", "it is not in a fence marked abnf", 6),
    "html": _Markup("html:parts", 'it is not in a <pre class="abnf">', 1),
    "bikeshed": _Markup(
        "html:bikeshed_parts", "it is not in a <pre highlight=abnf>", 1
    ),
    "rst": _Markup(
        "rst:parts", "it is not in a code-block:: abnf", 6, "'.. abnfc: ...'"
    ),
    "asciidoc": _Markup(
        "asciidoc:parts", "it is not in a [source,abnf] block", 0, "'// abnfc: ...'"
    ),
}


def parts(assembly: Assembly, form: Format) -> list[Part]:
    reader: Reader = pkgutil.resolve_name(f"{__package__}.{_MARKUP[form].reader}")
    assembly.comment_form = _MARKUP[form].comment
    return list(assembly.parts(reader))


def read(
    assembly: Assembly, form: Format, dialect: Dialect, with_unmarked: bool = False
) -> Found:
    """The blocks that are marked as ABNF, and the rules in unmarked ones.

    Those rules are left out if any block is marked, unless `with_unmarked` is given.
    """
    file, markup = assembly.document.name, _MARKUP[form]
    found, introduction = Found(), ""
    marked: list[CodeBlock] = []
    unmarked: list[CodeBlock] = []
    unread: list[CodeBlock] = []  # paragraphs and programs
    placed = section_numbers.in_sections(parts(assembly, form), markup.title_level)
    for part, section in MarkedBlocks(file, found).rest(placed):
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
                marked.append(CodeBlock(_code(file, part.lines, section)))
                _add_marked(found, marked[-1].lines)
            case Code() if block_languages.is_unmarked(part.language):
                lines = _code(file, part.lines, section)
                kind = unread if _is_program(lines) else unmarked
                kind.append(CodeBlock(lines, introduction))
    judged = _judged(file, unmarked, marked, dialect)
    if with_unmarked or not marked:
        found.blocks = sorted(found.blocks + judged.blocks, key=lambda b: b.lines[0][0])
        found.asides = judged.asides
        found.doubts += judged.doubts
        found.sections |= judged.sections
    else:
        cure = f"{markup.cure}; mark it, or pass --unmarked"
        _leave_out(found, file, unmarked, judged.blocks, cure)
    for each in unread:
        if any("=" in line.text for line in each.lines):
            rules = plain_rules.among(file, [each], Dialect.ABNF).blocks
            _leave_out(found, file, [each] if rules else [], rules, markup.cure)
    found.included = list(assembly.read)
    return found


def _judged(
    file: str, unmarked: list[CodeBlock], marked: list[CodeBlock], dialect: Dialect
) -> Found:
    """The rules in the unmarked blocks. The marked ones tell which names are rules."""
    if not marked:
        return plain_rules.among(file, _unpaginated(unmarked), dialect)
    own = {line.number for block in unmarked for line in block.lines if line.text}
    if not any("=" in line.text for block in unmarked for line in block.lines):
        return Found()
    blocks = sorted((b for b in marked + unmarked if b.lines), key=lambda b: b.lines[0])
    judged = plain_rules.among(file, blocks, dialect)
    places = {line.span(file)[:2] for block in unmarked for line in block.lines}
    return Found(
        [block for block in judged.blocks if block.lines[0][0] in own],
        [doubt for doubt in judged.doubts if doubt.span[:2] in places],
        asides=[aside for aside in judged.asides if aside.block.lines[0][0] in own],
    )


def _leave_out(
    found: Found, file: str, blocks: list[CodeBlock], rules: list[Block], cure: str
) -> None:
    """Warn once of each block that has some of the rules, and note what it defines."""
    numbers = {number for rule in rules for number, _ in rule.lines}
    message = f"this looks like ABNF, but was left out: {cure}"
    for block in blocks:
        code = [line for line in block.lines if line_shapes.code(line.text)]
        if first := next((line for line in code if line.number in numbers), None):
            found.doubts.append(Doubt(first.span(file), message, "unmarked"))
        for line in code:
            if head := line_shapes.HEAD.match(line.text):
                found.unmarked.setdefault(head[1].lower(), line.span(file))


def _code(file: str, lines: Iterable[Line | Include], section: str) -> list[Line]:
    placed = [e._replace(section=section) for e in lines if isinstance(e, Line)]
    return pages.without_markers(file, placed)


def _is_program(lines: list[Line]) -> bool:
    """Whether it is code in which `name = "text"` is an assignment and not a rule."""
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
