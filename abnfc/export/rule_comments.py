"""A rule's definition as its author wrote it, for the sake of its comments."""

import textwrap
from collections.abc import Sequence
from itertools import takewhile

from abnfc.diagnostics import Span
from abnfc.documents.line_shapes import HEAD, comment, indent, is_comment
from abnfc.syntax.source import Source

_Place = tuple[Sequence[str], int]  # the lines of a block, and the index of one


class CommentedDefinitions:
    def __init__(self) -> None:
        # For each source, by `id`: where a rule begins, by line number and name.
        self._heads: dict[int, dict[tuple[int, str], _Place]] = {}

    def text(self, source: Source, name: Span) -> str | None:
        """The definition whose name stands at `name`, or None if it has no comment."""
        if id(source) not in self._heads:
            self._heads[id(source)] = _heads(source)
        place = self._heads[id(source)].get((name.line, name.marked))
        lines = _definition(*place) if place else []
        if not any(map(comment, lines)):
            return None
        return textwrap.dedent("\n".join(lines)).rstrip()


def _heads(source: Source) -> dict[tuple[int, str], _Place]:
    heads: dict[tuple[int, str], _Place] = {}
    for block in source.blocks:
        lines = [text.expandtabs().rstrip() for _, text in block.lines]
        for row, (number, _) in enumerate(block.lines):
            if head := HEAD.match(lines[row]):
                heads[number, head[1]] = lines, row
    return heads


def _definition(lines: Sequence[str], row: int) -> list[str]:
    """A comment belongs to the rule below it, unless it is indented further."""
    margin, first = indent(lines[row]), row
    while first and is_comment(above := lines[first - 1]) and indent(above) <= margin:
        first -= 1

    def continues(index: int) -> bool:
        line = lines[index]
        if is_comment(line):
            return indent(line) > margin or _is_followed_by_more(lines, index)
        return not HEAD.match(line)

    rest = takewhile(continues, range(row + 1, len(lines)))
    return list(lines[first : max(rest, default=row) + 1])


def _is_followed_by_more(lines: Sequence[str], index: int) -> bool:
    """Whether the rule goes on after the comment in this line."""
    later = (lines[each] for each in range(index, len(lines)))
    code = next((line for line in later if line and not is_comment(line)), None)
    return code is not None and not HEAD.match(code)
