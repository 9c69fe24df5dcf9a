"""Cut plain text into candidates: lines that start like a rule, with their further lines."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from abnfc.documents import line_shapes
from abnfc.documents.pages import Line
from abnfc.syntax.source import Block

_LONE_NAME = re.compile(r"\s*[A-Za-z][\w-]*\s*(?:;.*)?")
_GOES_ON = re.compile(r'/(?:$|[\s"%(\[<])|[)\]]')
_ONLY_TOKENS = re.compile(r'(?:[\w\s*#/()\[\]"<>%-]|\\(?=")|(?<=[0-9A-Fa-f])\.(?=\w))*')
_END_TAG = re.compile(r"\s*</[\w:-]+>")
_WORDS = re.compile(r"[A-Za-z]+(?: +[A-Za-z]+)*")
_PHRASE = re.compile(r"[A-Za-z]+(?:(?: +|/)[A-Za-z]+)+")
_BREAKS_OFF = re.compile(
    r" (?:an?|and|as|be|by|except|for|in|is|of|on|or|the|to|with)$"
)
_BREAKS_OFF_CITING = re.compile(r" (?:by|from|in|of|per|see)$")
_CITATION = re.compile(r"\s*\[(?:RFC ?)?\d+\]\.?")
_EXAMPLES = re.compile(r"\b(?:Examples?|Test Vectors?)\b", re.IGNORECASE)
_MAX_INTRODUCTION = 1000  # characters; it is searched once for each candidate
_PAGE_WIDTH = 68  # a full line of an RFC has between this many and 72 columns


@dataclass(eq=False)
class Candidate:
    head: Line
    name: str  # in lower case
    operator: str
    is_tight: bool  # `a=b`, as in a protocol's messages
    introduction: str  # the paragraph that leads up to its run of candidates
    is_under_examples: bool  # a heading above it announces examples
    previous: "Candidate | None"  # the one before it, if no text is between
    lines: list[Line]  # from the comments before it to those after it
    body: list[str] = field(default_factory=list)  # `line_shapes.code` of each line
    columns: set[int] = field(default_factory=set)  # where those lines start
    depth: int = 0
    doubts: list[tuple[Line, str]] = field(default_factory=list)
    left_out: Line | None = None  # the next line, if it may belong to this rule

    @property
    def block(self) -> Block:
        lines = [(line.number, line.text) for line in self.lines]
        return Block(lines, self.head.indent, self.head.section)

    @property
    def code(self) -> str:
        return " ".join(self.body)

    @property
    def in_prose_value(self) -> bool:
        return bool(self.body) and self.body[-1].endswith("<")

    @property
    def is_unfinished(self) -> bool:
        return not self.body or self.depth > 0 or self.body[-1][-1] in "/|<"

    @property
    def stands_alone(self) -> bool:
        """Whether a blank line, a comment or a page break is above it."""
        return self.lines[0] != self.head or self.head.opens_page

    def doubt(self, line: Line, message: str) -> None:
        self.doubts.append((line, message))

    def extend(self, text: str) -> None:
        if code := line_shapes.code("<" * self.in_prose_value + text):
            self.body.append(code)
            self.columns.add(line_shapes.indent(text))
            self.depth += sum(map(code.count, "([")) - sum(map(code.count, ")]"))


def defined(lines: list[Line]) -> set[str]:
    """The names that may be rules."""
    heads = (_head(lines, index) for index in range(len(lines)))
    return {head[1].lower() for head in heads if head} | line_shapes.CORE_NAMES


def scan(
    file: str, lines: list[Line], known: Set[str], introduction: str = ""
) -> Iterator[Candidate | Line]:
    """Yield the candidates and the lines of other text, in order."""
    current: Candidate | None = None
    pending: list[Line] = []  # blank lines and comments
    before, skip = _Preamble([introduction]), -1
    for index, line in enumerate(lines):
        if index == skip:
            continue
        in_value = current and not pending and current.in_prose_value
        if not line.text or line_shapes.is_comment(line.text) and not in_value:
            pending.append(line)
        elif head := _head(lines, index):
            if current:
                _keep_comments(current, pending, before_rule=True)
                yield current
            else:
                before.introduce()
            own = [line]
            if head.end() > len(line.text):
                own.append(lines[skip := index + 1])
            current = _start(head, [*pending, *own], line, before, current)
            pending = []
        elif current and _continues(current, line, pending, known):
            line = _as_continuation(file, current, line, pending, known)
            current.lines += [*pending, line]
            current.extend(line.text)
            pending = []
        else:
            if current:
                if _may_continue(current, line, known):
                    current.left_out = line
                _keep_comments(current, pending, before_rule=False)
                yield current
            before.add(line, opens_paragraph=bool(pending))
            current, pending = None, []
            yield line
    if current:
        _keep_comments(current, pending, before_rule=False)
        yield current


@dataclass
class _Preamble:
    """The text that leads up to a run of candidates."""

    paragraph: list[str]
    introduction: str = ""
    examples: str | None = None  # the current section, if its title announces examples

    def add(self, line: Line, opens_paragraph: bool) -> None:
        # In a listing that a colon introduces, a lone word such as `[admin]` may come first.
        is_label = (
            len(line.text.split()) == 1 and "".join(self.paragraph[-1:])[-1:] == ":"
        )
        if opens_paragraph and not is_label or line.is_heading:
            self.paragraph = []
        self.paragraph.append(line.text)
        if line.is_heading and not line.section.startswith(f"{self.examples}."):
            self.examples = line.section if _EXAMPLES.search(line.text) else None

    def introduce(self) -> None:
        """Take the paragraph as the introduction, unless it is only "and" or "or"."""
        text = " ".join(each.strip() for each in self.paragraph[-8:])
        if text.rstrip(":,") not in ("and", "or"):
            self.introduction = text[-_MAX_INTRODUCTION:]
        self.paragraph = []


def _head(lines: list[Line], index: int) -> re.Match[str] | None:
    """A long name may have its '=' on the next line."""
    text = lines[index].text
    may_go_on = index + 1 < len(lines) and "=" in lines[index + 1].text
    if may_go_on and _LONE_NAME.fullmatch(text):
        name = text.partition(";")[0].ljust(len(text))
        return line_shapes.HEAD.match(f"{name}\n{lines[index + 1].text}")
    return line_shapes.HEAD.match(text) if "=" in text else None


def _start(
    head: re.Match[str],
    lines: list[Line],
    line: Line,
    before: _Preamble,
    previous: Candidate | None,
) -> Candidate:
    text = lines[-1].text
    rest = head.string[head.end() :]
    is_tight = head.end(1) == head.start(2) and not rest[:1].isspace()
    candidate = Candidate(
        head=line,
        name=head[1].lower(),
        operator=head[2],
        is_tight=is_tight,
        introduction=before.introduction,
        is_under_examples=before.examples is not None,
        previous=previous,
        lines=lines,
    )
    candidate.extend(" " * len(text[: len(text) - len(rest)].expandtabs()) + rest)
    return candidate


def _keep_comments(rule: Candidate, pending: list[Line], before_rule: bool) -> None:
    """Move the comments that are about `rule` out of `pending`."""
    count = 0
    for index, line in enumerate(pending):
        if line.text and before_rule and line.indent <= rule.head.indent:
            break
        if line.text:
            count = index + 1
    rule.lines += pending[:count]
    del pending[:count]


def _continues(
    rule: Candidate, line: Line, pending: list[Line], known: Set[str]
) -> bool:
    if line.is_heading or _END_TAG.fullmatch(line.text):
        return False
    after_blank = any(not each.text for each in pending)
    touches = not after_blank and not line.opens_page
    is_deeper = line.indent > rule.head.indent
    is_aligned = is_deeper and line.indent in rule.columns
    if touches and is_deeper or rule.in_prose_value and is_deeper and not after_blank:
        return True
    if line_shapes.is_english(line.text, known):
        return False
    code = line_shapes.code(line.text)
    if not code or _GOES_ON.match(code):
        return True
    if touches or rule.is_unfinished:
        # A typo in such a line has to be an error, not a shorter rule.
        return _is_grammar(code, known) or bool(
            _ONLY_TOKENS.fullmatch(code.replace("|", "/"))
        )
    if is_aligned and _ONLY_TOKENS.fullmatch(code) and not _is_title(code, known):
        return True
    past_name = line.indent > rule.head.indent + len(rule.name)
    is_placed = is_aligned or past_name or is_deeper and not after_blank
    return is_placed and _is_grammar(code, known)


def _may_continue(rule: Candidate, line: Line, known: Set[str]) -> bool:
    if (
        line.is_heading
        or line_shapes.is_comment(line.text)
        or _END_TAG.fullmatch(line.text)
    ):
        return False
    code = line_shapes.code(line.text)
    if line_shapes.is_english(line.text, known):
        is_aligned = line.indent > rule.head.indent + 3 and line.indent in rule.columns
        return code[0] == "/" or is_aligned and bool(_ONLY_TOKENS.fullmatch(code))
    if _is_title(code, known):
        return False
    if line.indent > rule.head.indent and (
        code[0] in '"([' or line.indent in rule.columns or _ONLY_TOKENS.fullmatch(code)
    ):
        return True
    names_rule = len(code.split()) < 6 and not known.isdisjoint(line_shapes.names(code))
    return names_rule or _is_grammar(code, known)


def _is_grammar(code: str, known: Set[str]) -> bool:
    if line_shapes.has_abnf(code):
        return True
    names = line_shapes.names(code)
    if not names:
        return code.lstrip("([ ")[:1] in ('"', "<")
    return 2 * sum(name in known for name in names) > len(names) - ('"' in code)


def _is_title(code: str, known: Set[str]) -> bool:
    """Whether it is a few plain words, as an unnumbered caption is."""
    words = code.split()
    is_plain = all(word.replace("-", "").isalnum() for word in words)
    return (
        is_plain
        and len(words) > 1
        and code[0].isupper()
        and not _is_grammar(code, known)
    )


def _as_continuation(
    file: str, rule: Candidate, line: Line, pending: list[Line], known: Set[str]
) -> Line:
    """Restore the ';' or the indentation that a further line of a rule has lost."""
    above = (pending or rule.lines)[-1]
    code = line_shapes.code(line.text)
    may_be_words = (
        not rule.is_unfinished
        and line_shapes.NAME.match(code)
        and not code[0].isdigit()
    )
    is_cited = _CITATION.fullmatch(line.text) and _BREAKS_OFF_CITING.search(
        line_shapes.comment(above.text)
    )
    if is_cited or (may_be_words and _is_wrapped_comment(rule, line, above, known)):
        rule.doubt(line, "taken as the rest of the comment above it; it has no ';'")
        return line.prefixed(file, "; ")
    if not may_be_words:
        return line
    if _BREAKS_OFF.search(line_shapes.comment(above.text)) and _WORDS.fullmatch(code):
        rule.doubt(
            line,
            f"taken as part of the rule {rule.name}, but it may be the rest of the comment above it",
        )
    elif line.indent <= rule.head.indent and line_shapes.names(code)[0] in known:
        # A rule that had lost its '=' would not have a name that is defined elsewhere.
        rule.doubt(line, f"taken as part of the rule {rule.name}; it is not indented")
    else:
        return line
    return line.prefixed(file, " " * max(rule.head.indent + 2 - line.indent, 0))


def _is_wrapped_comment(
    rule: Candidate, line: Line, above: Line, known: Set[str]
) -> bool:
    """Whether the line is the rest of the comment above it, which ran out of room."""
    comment, code = line_shapes.comment(above.text), line_shapes.code(line.text)
    if not comment:
        return False
    is_words = bool(_WORDS.fullmatch(code))
    if is_words and comment.endswith((" a", " an", " the")):
        return True
    if code.split()[0].lower() in known or line_shapes.has_abnf(code) or '"' in code:
        return False
    if line_shapes.is_wordy(code, known) and not _is_grammar(code, known):
        return True
    is_phrase = _PHRASE.fullmatch(code) and known.isdisjoint(line_shapes.names(code))
    if _BREAKS_OFF.search(comment) and (is_phrase or not _ONLY_TOKENS.fullmatch(code)):
        return True
    is_full = len(above.text) + len(code.split()[0]) >= _PAGE_WIDTH
    is_aligned = 0 <= line.indent - above.indent <= 3
    is_under_comment = line_shapes.is_comment(above.text) and is_aligned
    is_misplaced = line.indent <= rule.head.indent or line.indent not in rule.columns
    return is_words and is_full and is_under_comment and is_misplaced
