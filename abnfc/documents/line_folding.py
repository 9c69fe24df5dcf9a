"""Undo the folding of long lines that RFC 8792 describes."""

import re
from collections.abc import Callable, Iterator, Sequence

from abnfc.syntax.excerpts import Excerpt, excerpt

# Drafts from before the RFC had its number cite it as "BCP XXX".
_HEADER = re.compile(r"NOTE: '(\\\\?)' line wrapping per (?:RFC|BCP)")
_CONTENT = re.compile(r'[\w")\]]')


def unfolded(
    file: str,
    lines: Sequence[tuple[int, str]],
    ends: Callable[[int], bool] = lambda index: False,
) -> Iterator[tuple[int, str]]:
    """Each whole line, with the index of its first part.

    Folding starts at its header, and stops before a line whose index `ends` it.
    """
    mark, index = "", 0
    while index < len(lines):
        first, text = index, lines[index][1]
        index += 1
        if header := _HEADER.search(text):
            mark = header[1]
            # The header's line goes, unless it has markup or a part of a rule too.
            if "<" not in text and not _CONTENT.search(text, 0, header.start()):
                index += index < len(lines) and not lines[index][1].strip()
                continue
        elif mark and ends(first):
            mark = ""
        while mark and index < len(lines) and _is_folded(lines, index, mark):
            index += 1
        yield first, _joined(file, lines[first:index], mark)


def _is_folded(lines: Sequence[tuple[int, str]], index: int, mark: str) -> bool:
    """Whether the line at `index` is the rest of the one before it."""
    above, line = lines[index - 1][1], lines[index][1]
    return above.rstrip().endswith("\\") and line.lstrip().startswith(mark[1:])


def _joined(file: str, parts: Sequence[tuple[int, str]], mark: str) -> str:
    if len(parts) == 1:
        return parts[0][1]
    runs = []
    for index, (number, text) in enumerate(parts):
        start = len(text) - len(text.lstrip()) + len(mark[1:]) if index else 0
        end = len(text.rstrip()) - 1 if index + 1 < len(parts) else len(text)
        runs += excerpt(file, number, text).cut(start, end).runs
    return Excerpt.of(runs)
