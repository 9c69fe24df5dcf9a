"""What a document says about where the names in its rules come from."""

import re
from collections.abc import Iterator, Set
from enum import Enum, auto
from typing import NamedTuple

from abnfc.infer.citation_wording import (
    ABOUT_GRAMMAR,
    DENIES,
    WORD,
    Wording,
    citations_in,
    is_distinctive,
    is_marked,
    is_modified,
)
from abnfc.infer.citations import NOTATION, Citation, Citations
from abnfc.infer.passages import Passage, Sentence, passages, sentences, without_bullet
from abnfc.syntax.source import Source


class ClaimKind(Enum):
    NAMED = auto()  # "host and port are defined in [RFC3986]"
    REMARK = auto()  # "; see RFC 3986", in a rule
    BLANKET = auto()  # "Rules not defined here are taken from [RFC3501]"
    MENTION = auto()  # "This extends the xr-format attribute that [RFC3611] has"
    GENERAL = auto()  # "This extends the grammar of [RFC3261]"


class Claim(NamedTuple):
    kind: ClaimKind
    numbers: tuple[int, ...]  # none if what is cited is no RFC
    line: int
    section: str
    is_comment: bool
    rule_line: int  # if it is a comment on a rule, that rule's first line; else 0
    name: str = ""  # in lower case
    is_modified: bool = False  # the text goes on, "as modified by" some other RFC


_CITES = re.compile(r"\[|rfc", re.IGNORECASE)
_UNDEFINED = re.compile(
    r"\b(?:not (?:\w+ ){0,2}(?:defined|specified|given|listed)|undefined)\b", re.I
)
_BORROWED = re.compile(
    r"\b(?:(?:remaining|other|additional|basic|all|some|the following|uses(?: the)?)"
    r"(?: [\w-]+){0,2} (?:rules|productions|non-?terminals|terms|tokens|elements"
    r"|definitions|constructs)|import(?:s|ed)|borrow(?:s|ed)|re-?use[sd])\b",
    re.IGNORECASE,
)
_ABOUT_ABNF = re.compile(r"\b(?:a?bnf|grammar|productions?|non-?terminals?)\b", re.I)
_THAT_DOCUMENT = re.compile(r"\bthat\s+(?:specification|document|RFC|memo)\b")
_ABOUT_NAMES = re.compile(
    rf"{ABOUT_GRAMMAR.pattern}|\b(?:terms|elements?|definitions|constructs|symbols)\b",
    re.IGNORECASE,
)
_THE_REST = re.compile(r"\b(?:other|remaining|rest)\b", re.IGNORECASE)
_COMPARES = re.compile(r"\b(?:similar|unlike|differs?|different|analogous)\b", re.I)
# As in "more values can come from updates to RFC 3279".
_ABOUT_THE_FUTURE = re.compile(
    r"\b(?:updates to|future|regist(?:ry|ered)|IANA)\b", re.I
)


def claims(citations: Citations, source: Source, names: Set[str]) -> list[Claim]:
    """`names`, in lower case, are all that the rules define or use."""
    starts = {block.lines[0][0] for block in source.blocks if block.lines}
    sections = {line.section for line in citations.lines if line.number in starts}
    reader = _ClaimReader(citations, names, sections)
    return [
        claim
        for passage in passages(citations.lines, source.blocks)
        if _CITES.search(passage.introduction)
        or any(_CITES.search(line.text) for line in passage.lines)
        for claim in reader.claims(passage)
    ]


class _ClaimReader:
    def __init__(
        self, citations: Citations, names: Set[str], sections: Set[str]
    ) -> None:
        self.citations, self.names = citations, names
        self.wording = Wording(names)
        self.sections = sections  # those that have rules

    def claims(self, passage: Passage) -> Iterator[Claim]:
        is_technical = passage.is_comment or any(
            ABOUT_GRAMMAR.search(text)
            for text in [passage.introduction, *(line.text for line in passage.lines)]
        )
        introduction, earlier = passage.introduction, list[Citation]()
        for sentence in sentences(passage):
            text = without_bullet(sentence.text)
            cited = citations_in(text, self.citations)
            if not cited and (opening := citations_in(introduction, self.citations)):
                cited = [opening[-1]._replace(start=0, end=0)]
            elif not cited and earlier and (that := _THAT_DOCUMENT.search(text)):
                cited = [Citation(*that.span(), earlier[0].numbers)]
            introduction, earlier = "", cited
            if cited:
                sentence = sentence._replace(text=text)
                yield from self.of_sentence(sentence, cited, is_technical)

    def of_sentence(
        self, sentence: Sentence, cited: list[Citation], is_technical: bool
    ) -> Iterator[Claim]:
        text, passage = sentence.text, sentence.passage

        def claim(
            kind: ClaimKind, numbers: tuple[int, ...], at: int, name: str = ""
        ) -> Claim:
            line = sentence.line + text.count("\n", 0, at)
            numbers = tuple(number for number in numbers if number not in NOTATION)
            place = line, sentence.section, passage.is_comment, passage.rule_line
            return Claim(kind, numbers, *place, name)

        has_named = False
        for word in WORD.finditer(text):
            if found := self.of_name(word, cited, passage, is_technical):
                kind, citation = found
                has_named |= kind is ClaimKind.NAMED
                named = claim(kind, citation.numbers, word.start(), word[0].lower())
                yield named._replace(is_modified=is_modified(text, citation))
        numbers = tuple(dict.fromkeys(n for each in cited for n in each.numbers))
        if NOTATION.issuperset(numbers) or not cited[0].end:
            return
        if whole := self.of_whole(" ".join(text.split()), passage, has_named):
            modified = any(is_modified(text, each) for each in cited)
            is_remark = whole is ClaimKind.REMARK
            yield claim(whole, numbers, 0)._replace(is_modified=is_remark and modified)

    def of_whole(
        self, text: str, passage: Passage, has_named: bool
    ) -> ClaimKind | None:
        """The claim that a sentence makes about names which it does not mention."""
        is_of_the_rest = _THE_REST.search(text) or _UNDEFINED.search(text)
        if (is_of_the_rest or not has_named) and self.is_blanket(text, passage):
            return ClaimKind.BLANKET
        if passage.rule_line and not has_named and not DENIES.search(text):
            return None if _ABOUT_THE_FUTURE.search(text) else ClaimKind.REMARK
        is_general = passage.is_comment or ABOUT_GRAMMAR.search(text)
        return ClaimKind.GENERAL if is_general and not _COMPARES.search(text) else None

    def of_name(
        self,
        word: re.Match[str],
        cited: list[Citation],
        passage: Passage,
        is_technical: bool,
    ) -> tuple[ClaimKind, Citation] | None:
        """What a sentence says about one of its words, if that is a rule's name."""
        is_in_citation = any(c.start <= word.start() < c.end for c in cited)
        if word[0].lower() not in self.names or is_in_citation:
            return None
        citation, is_firm = self.wording.source_of(word, cited, passage.is_comment)
        if citation.numbers and NOTATION.issuperset(citation.numbers):
            return None
        is_name = is_marked(word) or is_distinctive(word[0])
        if is_firm and (is_name or is_technical and self.wording.stands_alone(word)):
            return ClaimKind.NAMED, citation
        if _COMPARES.search(word.string, word.end(), citation.start):
            return None
        is_near_rules = passage.lines[0].section in self.sections
        if is_firm and is_near_rules and self.wording.stands_alone(word):
            return ClaimKind.MENTION, citation
        return (ClaimKind.MENTION, citation) if is_name or passage.is_comment else None

    def is_blanket(self, text: str, passage: Passage) -> bool:
        """Whether it says where the names come from, without naming them."""
        if not _ABOUT_NAMES.search(text):
            return False
        is_near_rules = passage.is_comment or passage.lines[0].section in self.sections
        if _UNDEFINED.search(text):
            return is_near_rules or bool(ABOUT_GRAMMAR.search(text))
        is_of_abnf = any(_ABOUT_ABNF.search(line.text) for line in passage.lines)
        return bool(_BORROWED.search(text)) and (is_of_abnf or passage.is_comment)
