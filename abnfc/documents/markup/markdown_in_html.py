"""The Markdown that Bikeshed and ReSpec allow anywhere in HTML, at any indentation.

That is not CommonMark, to which HTML is opaque and an indented line is code.
"""

import re

from abnfc.documents.markup.document_parts import Code, File, Heading, Part

_MARKDOWN = re.compile(
    r"""
      (?P<opaque> <!-- (?s:.*?) (?:-->|\Z)
        | <(?P<tag>pre|xmp|script|style)[\s>] (?s:.*?) (?:</(?P=tag)|\Z) )
    | ^[ \t]* (?P<fence>`{3,}(?!`)|~{3,}(?!~)) (?P<language>[^`\n]*) \n
        (?P<code>(?s:.*?)) (?: ^[ \t]* (?P=fence) [`~]* [ \t]*$ | \Z )
    | ^[ \t]* (?P<hashes>\#{1,6}) [ \t] (?P<title>.*)
    | ^(?P<underlined>[ \t]*[^\s<].*) \n [ \t]* (?P<line>={3,}|-{3,}) [ \t]*$
    | (?<![`\\]) (?P<ticks>``?) (?!`) [^\n]{1,300}? (?P=ticks)
    | \\<
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def markdown_in(file: File) -> tuple[str, list[tuple[int, Part]]]:
    """The text with all that HTML must not see blanked, and the parts with their offsets."""
    parts: list[tuple[int, Part]] = []

    def taken(found: re.Match[str]) -> str:
        if found["opaque"]:
            return found[0]
        if found["fence"]:
            first = file.span_at(found.start("code")).line
            numbers = range(first, first + len(re.findall(".+\n?|\n", found["code"])))
            code = Code([file.row(number) for number in numbers], found["language"])
            parts.append((found.start(), code))
        elif found["hashes"] or found["line"]:
            parts.append((found.start(), _heading(found)))
        return re.sub(".", " ", found[0])

    return _MARKDOWN.sub(taken, file.text), parts


def _heading(found: re.Match[str]) -> Heading:
    """The first level is that of <h2>, as <h1> is the title."""
    if found["hashes"]:
        return Heading(len(found["hashes"]) + 1, found["title"].strip())
    return Heading(2 if "=" in found["line"] else 3, found["underlined"].strip())
