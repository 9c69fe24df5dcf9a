"""A document's grammar as a grammar file: its own layout and comments, each rule once."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from abnfc.diagnostics import Diagnostic
from abnfc.documents import line_shapes
from abnfc.link.namespace import Namespace, restates
from abnfc.link.two_definitions import problems
from abnfc.syntax.parser import parse
from abnfc.syntax.source import Block, Source
from abnfc.syntax.tokens import rules, tokens
from abnfc.syntax.tree import Definition


class Extract(NamedTuple):
    text: str
    warnings: list[Diagnostic]


def extract(source: Source) -> Extract:
    """The rules as a grammar file. Faulty ones stay, with warnings, for the user to mend."""
    lines: list[str] = []
    firsts: dict[str, Definition] = {}
    comments: set[str] = set()
    space, found, section = Namespace(), list(source.warnings), ""
    last = 0
    for block in source.blocks:
        for piece in _pieces(source.file, block):
            definitions, diagnostics = parse(Source(source.file, [piece]))
            found += [each for each in diagnostics if each.severity == "error"]
            space.add(definitions)
            text, remarks = _dedented(piece), _comments(piece)
            if _is_restatement(definitions, firsts):
                if remarks <= comments:
                    continue
                text = [
                    f"; {line}" if line_shapes.code(line) else line for line in text
                ]
            comments |= remarks
            if block.section != section:
                section = block.section
                lines += ["", _heading(section), ""]
            elif piece.lines[0][0] > last + 1:
                lines.append("")
            lines += text
            last = piece.lines[-1][0]
    for entry in space.entries.values():
        found += [each for each in problems(entry, False) if each.severity == "error"]
    kept = [
        line for line, above in zip(lines, ["", *lines], strict=False) if line or above
    ]
    warnings = [
        replace(each, severity="warning", code=each.code or "faulty-rule")
        for each in found
    ]
    return Extract(
        "\n".join(kept).rstrip() + "\n", sorted(warnings, key=lambda w: w.line)
    )


def _pieces(file: str, block: Block) -> Iterator[Block]:
    """A block for each rule, with the comments around it."""
    # Rows are numbered afresh, as XML can have several on one line of its file.
    texts = [str(text) for _, text in block.lines]
    heads = [r[0] for r in rules(tokens(file, Block(list(enumerate(texts)))))]
    starts = [0]
    for head in heads[1:]:
        row = head.span.line
        while not (above := texts[row - 1]).strip() or (
            line_shapes.is_comment(above)
            and line_shapes.indent(above) <= (head.indent or 0)
        ):
            row -= 1
        starts.append(row)
    for head, start, end in zip(heads, starts, [*starts[1:], None], strict=False):
        yield Block(block.lines[start:end], head.indent or 0, block.section)


def _dedented(piece: Block) -> list[str]:
    lines, least = [], 0
    for _, line in piece.lines:
        is_code = bool(line_shapes.code(line))
        indent = max(line_shapes.indent(line) - piece.margin, least if is_code else 0)
        lines.append((" " * indent + line.lstrip()).rstrip())
        least = least or is_code
    return lines


def _comments(piece: Block) -> set[str]:
    return {
        comment for _, line in piece.lines if (comment := line_shapes.comment(line))
    }


def _is_restatement(
    definitions: list[Definition], firsts: dict[str, Definition]
) -> bool:
    match definitions:
        case [each] if not each.incremental:
            first = firsts.setdefault(each.name.lower(), each)
            return first is not each and restates(first, each)
    return False


def _heading(section: str) -> str:
    if not section:
        return "; Outside the numbered sections"
    return f"; {'Section' if section[0].isdigit() else 'Appendix'} {section}"
