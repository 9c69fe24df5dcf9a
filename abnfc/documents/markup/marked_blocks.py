"""The rules among the parts of a document that is written in a markup language."""

import re
from collections.abc import Iterable, Iterator

from abnfc.documents import line_shapes, pages
from abnfc.documents.markup import block_languages
from abnfc.documents.markup.document_parts import (
    Code,
    Heading,
    Include,
    Paragraph,
    Part,
)
from abnfc.documents.pages import Line
from abnfc.documents.plain import plain_rules
from abnfc.documents.plain.plain_rules import CodeBlock
from abnfc.documents.sections import Doubt, Found
from abnfc.syntax.source import FOOTER, Block

# A brace, a call, or one of Python's constants.
_PROGRAM = re.compile(r"[{}]$|^[\w.]+\(|= *(?:True|False|None)$")


def rules_in(
    file: str, parts: Iterable[tuple[Part, str]], cure: str, follow: bool
) -> Found:
    """The blocks that are marked as ABNF or, if none is, the rules in unmarked ones.

    `parts` come with their sections, and `cure` says how to mark a block.
    """
    found, has_marks, introduction = Found(), False, ""
    unmarked: list[CodeBlock] = []
    unread: list[CodeBlock] = []  # paragraphs and programs
    for part, section in parts:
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
        judged = plain_rules.among_blocks(file, _unpaginated(unmarked), follow)
        found.blocks, found.yielding = judged.blocks, judged.yielding
        found.doubts += judged.doubts
        found.sections |= judged.sections
    found.doubts += [doubt for each in unread for doubt in _left_out(file, each, cure)]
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
    for rule in plain_rules.among(file, block.lines).blocks[:1]:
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
