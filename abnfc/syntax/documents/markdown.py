"""The rules in Markdown, with the additions of kramdown-rfc."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from abnfc.syntax.documents import marked
from abnfc.syntax.documents.pages import Line
from abnfc.syntax.documents.sections import Found, Numbering

_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*?\n(?=---|\.\.\.)", re.DOTALL)
_PART = re.compile(r"^--- (abstract|middle|back|note\w*)[ \t]*$", re.MULTILINE)
_NUMBER = re.compile(
    r"(?:Appendix|Annex)\s+([A-Z](?:\.\d+)*)\b"
    r"|(?:Section\s+)?(\d{1,3}(?:\.\d+)*|[A-Z](?:\.\d+)+|[A-Z](?=\.))[.:)]?\s"
)
_UNNUMBERED = re.compile(r"""numbered=["']?(?:no|false)|unnumbered|\{-\}""")
_LANGUAGE = re.compile(r"""(?:\.language-|\b(?:type|lang)=["']?)([\w-]+)""")


def read(file: str, text: str) -> Found:
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    rows = text.split("\n")
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    found = Found()
    for token, section in _in_sections(tokens, rows):
        found.sections.add(section)
        assert token.map
        first = token.map[0] + 1 + (token.type == "fence")
        lines = [
            Line(number, line.rstrip(), section)
            for number, line in enumerate(token.content.rstrip().split("\n"), first)
        ]
        language = token.info.strip().lstrip("{. ")
        if not language and (given := _LANGUAGE.search(_attributes(token, rows))):
            language = given[1]
        if marked.is_abnf(language) and token.type in ("fence", "code_block"):
            marked.add_abnf(found, file, lines)
        elif language in ("", "text", "txt") and not token.content.startswith("<!--"):
            marked.add_unmarked(found, file, lines, "it is not in a fence marked abnf")
    return found


def _attributes(token: Token, rows: list[str]) -> str:
    """kramdown's `{: ...}` on the line before a block, or after it."""
    assert token.map
    start, end = token.map
    around = rows[max(start - 1, 0) : start] + rows[end : end + 1]
    return " ".join(row for row in around if row.lstrip().startswith("{:"))


def _in_sections(tokens: list[Token], rows: list[str]) -> Iterator[tuple[Token, str]]:
    """Headings give their own numbers, or else are numbered as they come."""
    titles = {
        index: tokens[index + 1].content
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    }
    levels = [tokens[index].tag for index in titles]
    is_draft = any(_PART.search(t.content) for t in tokens if t.type == "inline")
    numbered = sum(bool(_own_number(title)) for title in titles.values())
    has_numbers = not is_draft and 4 * numbered >= len(titles)
    if not is_draft and levels[1:] and levels[0] < min(levels[1:]):
        del titles[min(titles)]  # the document's title
    numbering, in_front = Numbering(), False
    open_: list[tuple[str, str, bool]] = []  # tag, label, and whether that is its own
    for index, token in enumerate(tokens):
        if index in titles:
            open_ = [each for each in open_ if each[0] < token.tag]
            _, parent, counts = open_[-1] if open_ else ("", "", not in_front)
            if has_numbers:
                label = _own_number(titles[index])
            elif _UNNUMBERED.search(titles[index] + _attributes(token, rows)):
                label = ""
            else:
                label = numbering.next(parent) if counts else ""
            open_.append((token.tag, label or parent, bool(label)))
        elif token.content:
            yield token, open_[-1][1] if open_ else ""
            for part in _PART.findall(token.content) if token.type == "inline" else ():
                open_, in_front = [], part not in ("middle", "back")
                numbering.in_back = part == "back"


def _own_number(title: str) -> str:
    match = _NUMBER.match(title.lstrip("*_"))
    return match[1] or match[2] if match else ""
