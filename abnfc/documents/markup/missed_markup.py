"""Warn of ABNF and instructions that the reader of a file has passed over.

No reader knows every extension of its markup. So the file's raw text is searched for
what marks ABNF, in any markup, and each find has to be among the reader's parts.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from abnfc.documents import instructions, line_shapes
from abnfc.documents.markup import block_languages
from abnfc.documents.markup.document_parts import (
    Code,
    Comment,
    File,
    Include,
    Part,
)
from abnfc.documents.sections import MARKUP, Doubt

_ABNF = r"abnf\d*(?![\w-])"
_MARK = re.compile(
    rf"""
      [^`]{{0,20}}? (?:`{{3,9}}|~{{3,9}}|:{{3,9}}) [ {{.]{{0,3}} (?:code[\w-]*\}}[ ]?)? {_ABNF} [^`]*$
    | [^\w`]* \.\.[ ]+ (?:code|code-block|sourcecode)::[ ]* {_ABNF}
    | [^\w`]* \[source [^\],]{{0,80}} ,[ ]* {_ABNF}
    | [^\w`]* \{{[%{{] [^`]{{0,200}}? (?: (?:highlight|code\w*)[ ]+ | \w\. ) {_ABNF}
    | [^`]*? <(?:pre|xmp|sourcecode|artwork)\s [^<>]{{0,200}}?
        \b(?:type|class|highlight) = ["']? (?:language-)? {_ABNF}
    """,
    re.VERBOSE | re.IGNORECASE,
)
# The tags of Liquid and Jinja, with which a site's generator may drop a part of a page.
_TEMPLATE_TAG = re.compile(r"\{%-? *(end)?(?:if|unless|comment)\b")


def missed(file: File, parts: Sequence[Part], comment_form: str) -> Iterator[Doubt]:
    """`parts` are all that the reader found. `comment_form` shows a comment."""
    seen: set[int] = set()  # the rows that the reader has accounted for
    quoted: set[int] = set()  # those of comments, and of code in another language
    starts: list[int] = []  # the first row of each block of ABNF
    for part in parts:
        if isinstance(part, Comment):
            quoted.update(part.rows)
        elif isinstance(part, Doubt | Include):
            seen.add(part.span.line)
        elif isinstance(part, Code):
            rows = _rows(file, part)
            seen.update(rows)
            if block_languages.is_abnf(part.language):
                starts += rows[:1]
            elif not block_languages.is_unmarked(part.language):
                quoted.update(rows)
    starts.sort()
    yield from _lost_blocks(file, starts, seen | quoted)
    yield from _conditional_blocks(file, starts, seen | quoted)
    quoted.update(n for n in seen if line_shapes.is_comment(file.rows[n - 1]))
    cure = f"write it as {comment_form}, on a line of its own before the block"
    yield from instructions.misplaced(file.name, file.rows, quoted, cure)


def _rows(file: File, code: Code) -> list[int]:
    return [
        each.span.line if isinstance(each, Include) else each.span(file.name).line
        for each in code.lines
        if isinstance(each, Include) or each.text
    ]


def _has_start(starts: list[int], first: int, end: int) -> bool:
    return bisect_left(starts, first) < bisect_left(starts, end)


def _lost_blocks(file: File, starts: list[int], seen: set[int]) -> Iterator[Doubt]:
    marks = [
        number
        for number, row in enumerate(file.rows, 1)
        if "abnf" in row.lower() and _MARK.match(row)
    ]
    for mark, following in zip(marks, [*marks[1:], len(file.rows) + 1], strict=False):
        if mark not in seen and not _has_start(starts, mark, following):
            message = (
                "no rules were read from this block:"
                " it is empty, or abnfc does not handle this markup here"
            )
            yield Doubt(file.row_span(mark), message, MARKUP)


def _conditional_blocks(
    file: File, starts: list[int], seen: set[int]
) -> Iterator[Doubt]:
    open_tags: list[int] = []
    for tag in _TEMPLATE_TAG.finditer(file.text):
        if (number := file.span_at(tag.start()).line) in seen:
            continue
        if not tag[1]:
            open_tags.append(number)
        elif open_tags and _has_start(starts, first := open_tags.pop(), number):
            message = "this tag is not worked out, and the ABNF within it was read"
            yield Doubt(file.row_span(first), message, "condition")
