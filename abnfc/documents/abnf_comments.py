"""Carry out the instructions that stand in a grammar's own `;` comments."""

import re
from collections.abc import Iterator

from abnfc.documents import line_shapes
from abnfc.documents.instructions import (
    ExampleMark,
    IgnoreMark,
    Instruction,
    instruction,
    unheeded,
)
from abnfc.documents.pages import Line
from abnfc.documents.sections import Doubt, Found
from abnfc.syntax.source import Block, Dialect
from abnfc.syntax.tokens import rules, tokens

# A quick test, which spares nearly all lines the closer look.
_MAY_INSTRUCT = re.compile("abnfc|valid|ignore", re.IGNORECASE)


def carry_out(found: Found, file: str, dialect: Dialect) -> None:
    """Add to `found` the examples, the ignored warnings and the doubts."""
    for block in found.blocks:
        if not any(";" in t and _MAY_INSTRUCT.search(t) for _, t in block.lines):
            continue
        lines = [Line(number, text, block.section) for number, text in block.lines]
        given = dict(_instructions(file, lines))
        has_ignores = any(isinstance(each, IgnoreMark) for each in given.values())
        rule_rows = _rule_rows(lines, heads(block, dialect)) if has_ignores else {}
        ignored: set[tuple[str, range]] = set()  # a code, and the lines of a rule
        for row, each in given.items():
            if isinstance(each, Doubt):
                found.doubts.append(each)
            elif isinstance(each, ExampleMark):
                _add_examples(found, file, each, _comments_below(file, lines, row))
            elif row in rule_rows:
                ignored.update((code, rule_rows[row]) for code in each.codes)
            else:
                why = "put it in a rule, or right above one"
                found.doubts.append(unheeded(each.span, why))
        for code, rows in ignored:
            found.ignore(code, file, (lines[row] for row in rows))


def heads(block: Block, dialect: Dialect) -> dict[int, str]:
    """The name of each rule, by the index of its first line."""
    rows = [(row, str(line)) for row, (_, line) in enumerate(block.lines)]
    found = rules(tokens("", block._replace(lines=rows), dialect))
    return {
        rule[0].span.line: rule[0].text.strip("<>")
        for rule in found
        if rule[1:] and rule[1].kind in ("defined", "foreign")
    }


def _instructions(
    file: str, lines: list[Line]
) -> Iterator[tuple[int, Instruction | Doubt]]:
    """Each with the index of its line. It may follow other words, after another `;`."""
    for row, line in enumerate(lines):
        for words in line_shapes.comment(line.text).split(";"):
            if given := instruction(words, line.span(file)):
                yield row, given
                break


def _rule_rows(lines: list[Line], names: dict[int, str]) -> dict[int, range]:
    """For each line of a rule, all the lines of that rule.

    Comments right above a rule count as its lines, unless they are indented further.
    """
    starts = []
    for head in names:
        start = head
        while start and line_shapes.is_comment(lines[start - 1].text):
            if lines[start - 1].indent > lines[head].indent:
                break
            start -= 1
        starts.append(start)
    extents = map(range, starts, [*starts[1:], len(lines)])
    return {row: extent for extent in extents for row in extent}


def _comments_below(file: str, lines: list[Line], row: int) -> list[Line]:
    """The text of the comment lines after `row`, up to the next instruction."""
    below: list[Line] = []
    for index in range(row + 1, len(lines)):
        line = lines[index]
        if not line_shapes.is_comment(line.text) or any(_instructions(file, [line])):
            break
        below.append(line.edited(file, 0, line.text.index(";") + 1))
    return below


def _add_examples(
    found: Found, file: str, mark: ExampleMark, lines: list[Line]
) -> None:
    if examples := mark.examples(file, lines):
        found.examples += examples
    else:
        why = "write the example in the comment lines right below it"
        found.doubts.append(unheeded(mark.span, why))
