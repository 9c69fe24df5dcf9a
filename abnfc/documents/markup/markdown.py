"""The parts of Markdown, with the additions of kramdown-rfc, mmark, MyST and MkDocs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from abnfc.diagnostics import refusal
from abnfc.documents.markup import (
    block_languages,
    html,
    sphinx_directives,
    table_columns,
)
from abnfc.documents.markup.document_parts import (
    Code,
    Comment,
    File,
    Heading,
    Include,
    Paragraph,
    Part,
    SectionEnd,
)
from abnfc.documents.markup.includes import line_ranges
from abnfc.documents.pages import Line
from abnfc.documents.sections import MARKUP, Doubt

MAX_DEPTH = 200  # a list and its item count as two
MAX_CONTAINERS = 16  # directives and admonitions inside one another
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:(?:#[^\n]*|[ \t]*)\n)*[\w-]+:.*?\n(?=---|\.\.\.)|(%%%|\+\+\+)[ \t]*\n.*?\n\1",
    re.DOTALL,
)
_MATTER = re.compile(
    r"(?:--- (abstract|middle|back|note\w*)|\{(front|main|back)matter\})[ \t]*$"
)
# The includes of mmark and MkDocs. In kramdown-rfc, {{name}} is a reference instead.
_OTHER_INCLUDE = re.compile(
    r"""\s*(?:<?\{\{([^\s{}]+\.(?:md|mkd|abnf))\}\}(\S*)|--8<-- +["']([^"']+)["'])\s*$"""
)
# The indented lines after these are Markdown: admonitions, footnotes and definitions.
_CONTAINER = re.compile(r"""!!! |\?\?\?\+? |===\+? "|\[\^[^\]]+\]:|:(?: {3}|\t)""")
_DIRECTIVE = re.compile(r"\{([A-Za-z][\w:-]*)\}\s*(.*)")
_ABNF_FENCE = re.compile(r"^ *(`{3,}|~{3,}) *abnf", re.IGNORECASE | re.MULTILINE)
_INCLUDE = re.compile(r"\s*\{::include((?:-[\w.]+)*)\s([^}]*)\}")
# The flags that say which files and lines to include, or change only their layout.
_INCLUDE_FLAGS = re.compile(r"(?:-(?:all|last|nested|dedent|fold\w*|lines[\d.]*))*")
_LINES = re.compile(r"-lines(\d{0,9})\.\.(\.?)(\d{0,9})")
_ATTRIBUTES = re.compile(r"\{:(?![:/]).*\}\s*$")
_UNNUMBERED = re.compile(r"""numbered=["']?(?:no|false)|unnumbered|\{-\}""")
_LANGUAGE = re.compile(r"""(?:\.language-|\b(?:type|lang)=["']?|\.(?=abnf))([\w/-]+)""")
_COMMENT = re.compile(r"\{::comment[^/}]*\}")
_COMMENT_END = re.compile(r"\{:/(?:comment)?\}")
# MyST's and MDX's comments of one line, and the link definition that serves as one.
_LINE_COMMENT = re.compile(
    r"(?:%|\{/\*|\[(?://|comment)\]: (?:#|<>) [(\"'])\s*(abnfc\b.*?)(?:\*/\}|[)\"'])?$"
)
_INLINE_COMMENT = re.compile(r"(`{1,9})[^`]{1,2000}\1|<!--(.{0,2000}?)-->", re.DOTALL)
_ASIDE = re.compile(r"^[ \t]*A> ?", re.MULTILINE)  # mmark's
_OPAQUE = re.compile(
    r"(?<!`)<(?:!--|(sourcecode|artwork|pre|xmp|script|style)(?=[\s>]|$)(?![^<>]*/>))",
    re.IGNORECASE,
)
_MAY_HOLD_CODE = re.compile(r"<(?:!--|pre|xmp|code|sourcecode|artwork|table)", re.I)
_OPEN_TAG = re.compile(r"<[a-z][^<>]*$")
_TAG_LINE = re.compile(r"</?[A-Za-z][\w-]*(?:[\s/>].*)?(?<=>)\s*$")
_LINE_KINDS = [
    ("matter", _MATTER),
    ("include", _INCLUDE),
    ("include", _OTHER_INCLUDE),
    ("attributes", _ATTRIBUTES),
    ("line_comment", _LINE_COMMENT),
]


def parts(file: File) -> Iterator[Part]:
    return _MarkdownReader().parts(file)


@dataclass
class _MarkdownReader:
    matter: str = ""  # the division of a kramdown-rfc draft, such as "back"

    def parts(self, file: File) -> Iterator[Part]:
        text = file.text
        if front := _FRONT_MATTER.match(text):
            text = "\n" * front[0].count("\n") + text[front.end() :]
        return self.blocks(file, text, 0, 0)

    def blocks(self, file: File, text: str, offset: int, depth: int) -> Iterator[Part]:
        """The parts of `text`, which starts after `offset` rows, inside `depth` containers."""
        if depth > MAX_CONTAINERS:
            message = f"blocks nest too deep: the limit is {MAX_CONTAINERS}"
            raise refusal(file.row_span(max(offset, 1)), message)
        tokens = _parser().parse(text)
        for token in tokens:
            token.map = token.map and [row + offset for row in token.map]
        for index, token in enumerate(tokens):
            if not token.map:
                continue
            first, last = token.map[0] + 1, token.map[1]
            if token.level >= MAX_DEPTH - 1:
                message = (
                    f"lists and quotes nest too deep: the limit is {MAX_DEPTH // 2 - 1}"
                )
                raise refusal(file.row_span(first), message)
            match token.type:
                case "matter":
                    self.matter = _matter(token.content)
                    yield SectionEnd(0)
                case "heading_open":
                    attributes = _attributes(tokens, index, index + 2)
                    yield self.heading(token, tokens[index + 1].content, attributes)
                case "container":
                    yield Paragraph(token.content)
                    yield from self.blocks(file, token.meta["body"], first, depth + 1)
                case "aside":
                    body = token.meta["body"]
                    yield from self.blocks(file, body, first - 1, depth + 1)
                case "comment":
                    rows = "\n".join(file.rows[first - 1 : last])
                    yield Comment(_COMMENT_END.sub("", _COMMENT.sub("", rows)), first)
                case "line_comment":
                    yield Comment(_LINE_COMMENT.sub(r"\1", token.content), first)
                case "fence" if directive := _DIRECTIVE.match(token.info.strip()):
                    yield from self.directive(file, token, directive, depth)
                case "fence" | "code_block":
                    yield _code(file, token, _attributes(tokens, index, index))
                    yield from _swallowed(file, token)
                case "include" if include := _include(file, first, token.content):
                    yield include._replace(reader=self.parts)
                case "raw":
                    start, end = file.row_offsets[first - 1], file.row_offsets[last]
                    if _MAY_HOLD_CODE.search(file.text, start, end):
                        yield from html.embedded(file, start, end - 1)
                case "inline" if tokens[index - 1].type == "paragraph_open":
                    yield from _paragraph(file, first, token.content)

    def directive(
        self, file: File, token: Token, head: re.Match[str], depth: int
    ) -> Iterator[Part]:
        """MyST writes Sphinx's directives as fences."""
        assert token.map
        name, argument, rows = head[1].lower(), head[2], token.content.split("\n")
        found = list(takewhile(bool, map(sphinx_directives.OPTION.match, rows)))
        options = {each[1]: each[2].strip() for each in found if each}
        offset, body = token.map[0] + 1 + len(found), "\n".join(rows[len(found) :])
        if name in ("include", "literalinclude"):
            span = file.row_span(token.map[0] + 1)
            yield sphinx_directives.included(name, argument, options, span, self.parts)
        elif name in sphinx_directives.CODE or block_languages.is_abnf(name):
            language = argument if name in sphinx_directives.CODE else name
            yield Code(_lines(file, offset + 1, body), language)
        elif "abnf" in body.lower():  # else it may be mathematics or a drawing
            yield from self.blocks(file, body, offset, depth + 1)

    def heading(self, token: Token, title: str, attributes: str) -> Heading:
        is_numbered = not _UNNUMBERED.search(title + attributes)
        return Heading(
            int(token.tag[1:]),
            "" if self.matter else title,  # a draft numbers its sections by position
            is_numbered and self.matter in ("", "middle", "back"),
            is_appendix=self.matter == "back",
        )


def _paragraph(file: File, first: int, text: str) -> Iterator[Part]:
    if "|" in text and (table := table_columns.of_markdown(file, first, text)):
        yield table
    lines = _lines(file, first, text) if "=" in text else []
    yield Paragraph(" ".join(text.split()), lines)
    number, counted_to = first, 0
    for found in _INLINE_COMMENT.finditer(text) if "<!--" in text else ():
        number += text.count("\n", counted_to, found.start())
        counted_to = found.start()
        if found[2]:
            yield Comment(found[2], number)


def _code(file: File, token: Token, attributes: str) -> Code:
    assert token.map
    language = token.info.strip().lstrip("{. ")  # Pandoc writes {.abnf}
    if block_languages.is_unmarked(language) and (
        given := _LANGUAGE.search(attributes)
    ):
        language = given[1]
    first = token.map[0] + 1 + (token.type == "fence")
    lines = enumerate(_lines(file, first, token.content), first)
    return Code([_include(file, n, line.text) or line for n, line in lines], language)


def _matter(row: str) -> str:
    found = _MATTER.match(row)
    assert found
    return found[1] or found[2].replace("main", "middle")


def _swallowed(file: File, token: Token) -> Iterator[Doubt]:
    """A fence that is not closed ends with the next block, and so hides it."""
    assert token.map
    for found in _ABNF_FENCE.finditer(token.content) if token.markup else ():
        if found[1].startswith(token.markup):
            number = token.map[0] + 2 + token.content.count("\n", 0, found.start())
            message = f"left out, as the fence on line {token.map[0] + 1} is still open"
            yield Doubt(file.row_span(number), message, MARKUP)
            return


def _lines(file: File, first: int, content: str) -> list[Line]:
    rows = content.rstrip().split("\n") if content.strip() else []
    return [file.within_row(number, row) for number, row in enumerate(rows, first)]


def _include(file: File, number: int, text: str) -> Include | None:
    if found := _OTHER_INCLUDE.match(text):
        obstacle = "a part of a file is not supported here" if found[2] else ""
        span = file.row_span(number)
        return Include(found[1] or found[3], span, _includes, obstacle=obstacle)
    if not (found := _INCLUDE.match(text)):
        return None
    include = Include(
        found[2].strip(), file.row_span(number), _includes, from_root=True
    )
    flags = found[1].split("-")
    if not _INCLUDE_FLAGS.fullmatch(found[1]):
        include = include._replace(obstacle=f"include{found[1]} is not supported")
    if "all" in flags or "last" in flags:
        include = include._replace(matches=slice(-1 if "last" in flags else 0, None))
    if lines := _LINES.search(found[1]):
        low, is_exclusive, high = lines.groups()
        high = high and str(int(high) - bool(is_exclusive))
        return include._replace(selection=line_ranges(f"{low}-{high}"))
    return include


def _includes(file: File) -> Iterator[Include]:
    """The includes in a file of code."""
    for number, row in enumerate(file.rows, 1):
        if include := _include(file, number, row):
            yield include


def _attributes(tokens: list[Token], first: int, last: int) -> str:
    """A block's `{: ...}` lines. A line between two blocks belongs to the upper one."""

    def touches(above: Token, below: Token) -> bool:
        return bool(above.map and below.map and above.map[1] == below.map[0])

    found, below = [], tokens[first]
    index = first - 1
    while (
        index >= 0
        and tokens[index].type == "attributes"
        and touches(tokens[index], below)
    ):
        below = tokens[index]
        found.append(below.content)
        index -= 1
    if found and not below.meta["stands_apart"]:
        found = []
    above, index = tokens[first], last + 1
    while (
        index < len(tokens)
        and tokens[index].type == "attributes"
        and touches(above, tokens[index])
    ):
        above = tokens[index]
        found.append(above.content)
        index += 1
    return " ".join(found)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH})
    parser.disable(["inline", "html_block"])
    for rule in _kramdown_line, _kramdown_comment, _raw_markup, _container, _aside:
        interrupts = ["paragraph", "reference", "blockquote"]
        parser.block.ruler.before("fence", rule.__name__, rule, {"alt": interrupts})
    return parser


def _row(state: StateBlock, index: int) -> str:
    return state.src[state.bMarks[index] + state.tShift[index] : state.eMarks[index]]


def _push(state: StateBlock, kind: str, start: int, end: int) -> None:
    token = state.push(kind, "", 0)
    token.map, token.content, state.line = [start, end], _row(state, start), end
    token.meta["stands_apart"] = not start or state.isEmpty(start - 1)


def _kramdown_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    row = _row(state, start)
    kind = next((kind for kind, pattern in _LINE_KINDS if pattern.match(row)), None)
    if kind and not silent:
        _push(state, kind, start, start + 1)
    return bool(kind)


def _kramdown_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not _COMMENT.match(_row(state, start)):
        return False
    ends = (n for n in range(start, end) if _COMMENT_END.search(_row(state, n)))
    # A comment that never ends is text. Remember that, so as to search only once.
    last = None if state.env.get("unended") == end else next(ends, None)
    if last is None:
        state.env["unended"] = end
    elif not silent:
        _push(state, "comment", start, last + 1)
    return last is not None


def _container(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """An admonition, a footnote or a definition, if it holds ABNF or an instruction."""
    if not _CONTAINER.match(_row(state, start)):
        return False
    inner, last = state.sCount[start] + 4, start + 1
    while last < end and (state.isEmpty(last) or state.sCount[last] >= inner):
        last += 1
    body = state.getLines(start + 1, last, inner, True)
    if not (_ABNF_FENCE.search(body) or "abnfc:" in body):
        return False
    if not silent:
        _push(state, "container", start, last)
        state.tokens[-1].meta["body"] = body
    return True


def _aside(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Lines that start with `A>` hold Markdown, as those of a quote do."""
    if not _ASIDE.match(_row(state, start)):
        return False
    if not silent:
        rows = (_row(state, index) for index in range(start, end))
        aside = list(takewhile(_ASIDE.match, rows))
        _push(state, "aside", start, start + len(aside))
        state.tokens[-1].meta["body"] = _ASIDE.sub("", "\n".join(aside))
    return True


def _raw_markup(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Lines of HTML or RFC XML.

    Unlike CommonMark's, they go on across a blank line in code and end before a fence.
    """
    row = _row(state, start)
    if not (_TAG_LINE.match(row) or row.startswith("<") and _OPAQUE.search(row)):
        return False
    if silent:
        return True
    index, closer = start, ""
    while index < end and (closer or _row(state, index).startswith("<")):
        if closer == ">" and state.isEmpty(index):
            break
        closer = _still_open(_row(state, index), closer)
        index += 1
    _push(state, "raw", start, index)
    return True


def _still_open(row: str, closer: str) -> str:
    """What has to come to end the comment, element or tag that is open after this row."""
    row, at = row.lower(), 0
    while (at := row.find(closer, at)) >= 0:
        if not (opener := _OPAQUE.search(row, at + len(closer))):
            return ">" if _OPEN_TAG.search(row, at) else ""
        closer, at = f"</{opener[1]}" if opener[1] else "-->", opener.end()
    return closer
