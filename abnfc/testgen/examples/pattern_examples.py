"""A document's own examples, which a regular expression picks out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import unescape
from itertools import accumulate

from abnfc.documents import line_folding, line_shapes, pages, text_files
from abnfc.documents.file_kinds import Format, document_format
from abnfc.documents.markup import markup_rules
from abnfc.documents.markup.document_parts import File
from abnfc.documents.markup.includes import OpeningAssembly
from abnfc.syntax.source import numbered_lines
from abnfc.testgen.examples.example import Example

_HAS_REFERENCES = ("xml", "html", "bikeshed")
_VERBATIM = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<xmp\b.*?(?:</xmp>|\Z)", re.DOTALL)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_END_OF_CODE = re.compile(
    r"\s*(?:```|~~~|----|\.\.\.\.|\]\]>|</(?:pre|xmp|sourcecode|artwork))"
)


class Searchable:
    """A file's text without page breaks and folds, and the line of each offset."""

    def __init__(self, file: File, form: Format | None) -> None:
        lines = numbered_lines(file.text)
        if form == "text":
            lines = [(line.number, line.text) for line in pages.lines(file.text)]
        whole = list(
            line_folding.unfolded(file.name, lines, lambda i: _ends_code(lines, i))
        )
        self.name = file.name
        self.text = "\n".join(text for _, text in whole)
        self.numbers = [lines[index][0] for index, _ in whole] or [1]
        self.starts = list(accumulate(len(text) + 1 for _, text in whole))
        # Where references such as &lt; stop and start to count, by turns.
        self.verbatim = [0]
        if form in _HAS_REFERENCES:
            self.verbatim = [
                at for m in _VERBATIM.finditer(self.text) for at in m.span()
            ]

    def examples(self, rule: str, pattern: re.Pattern[str]) -> Iterator[Example]:
        group = min(pattern.groups, 1)
        for found in pattern.finditer(self.text):
            text, start = found[group], found.start(group)
            if text is None:
                continue
            if bisect_right(self.verbatim, start) % 2 == 0:
                text = _REFERENCE.sub(lambda reference: unescape(reference[0]), text)
            number = self.numbers[bisect_right(self.starts, start)]
            yield Example(rule, text, True, self.name, number)


def searchable(name: str, text: str, follow: bool) -> list[Searchable]:
    """A document and, with `follow`, all the files that it includes."""
    assembly = OpeningAssembly(name, text_files.normalized(text))
    assembly.all_code = True
    form = document_format(name, assembly.document.text)
    if follow and form and form != "text":
        markup_rules.parts(assembly, form)
    files = [assembly.document, *assembly.read.values()]
    return [Searchable(each, document_format(each.name, each.text)) for each in files]


def _ends_code(lines: list[tuple[int, str]], index: int) -> bool:
    """At the markup that closes a block, or at a paragraph of running text."""
    above, text = lines[index - 1][1], lines[index][1]
    is_prose = not above.strip() and line_shapes.is_english(text, set())
    return bool(_END_OF_CODE.match(text)) or is_prose and not text.endswith("\\")
