"""What a document says about where the names in its rules come from."""

import re
from collections.abc import Iterator, Set
from enum import Enum, auto
from typing import NamedTuple

from abnfc.rfcs.citations import NOTATION, Citation, Citations
from abnfc.rfcs.passages import Passage, Sentence, passages, sentences, without_bullet
from abnfc.syntax.source import Source


class Kind(Enum):
    NAMED = auto()  # "host and port are defined in [RFC3986]"
    REMARK = auto()  # "; see RFC 3986", in a rule
    BLANKET = auto()  # "Rules not defined here are taken from [RFC3501]"
    MENTION = auto()  # "This extends the xr-format attribute that [RFC3611] has"
    GENERAL = auto()  # "This extends the grammar of [RFC3261]"


class Claim(NamedTuple):
    kind: Kind
    numbers: tuple[int, ...]  # none if what is cited is no RFC
    line: int
    section: str
    is_comment: bool
    rule_line: int  # where the rule starts that it is a comment on, or 0
    name: str = ""  # in lower case


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WORD = re.compile(r"[A-Za-z][\w-]*")
_CITES = re.compile(r"\[|rfc", re.IGNORECASE)
_ABOUT_GRAMMAR = re.compile(
    r"\b(?:a?bnf|backus|grammars?|syntax|syntactic|productions?|non-?terminals?|rules?"
    r"|tokens|imported)\b",
    re.IGNORECASE,
)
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
    rf"{_ABOUT_GRAMMAR.pattern}|\b(?:terms|elements?|definitions|constructs|symbols)\b",
    re.IGNORECASE,
)
_PLACE = r"(?:sections?|sec\.|appendix|appendices|§)\s*[\dA-Z][\d.]*(?:\s*(?:,|and)\s*[\d.]+)*"
_PLACES = re.compile(_PLACE, re.IGNORECASE)
_JOINS_CITATIONS = re.compile(rf"(?:{_PLACE}|[\s,()/]|and|or|in|of|STD \d+)*", re.I)
_GOVERNS_WHAT_FOLLOWS = re.compile(
    rf"(?:{_PLACE}|[\s,)])*(?::|(?:also\s+)?(?:defines|describes|specifies|provides)\b"
    r"|for\s+(?=(?:the|a)\s+(?:definitions?|ABNF|syntax)\s+of\b))",
    re.I,
)
_FRONTED = re.compile(rf"(?:^|;|,\s+and)\s*from\s+(?:{_PLACE}\s+of\s+)?$", re.I)
_THE_REST = re.compile(r"\b(?:other|remaining|rest)\b", re.IGNORECASE)
_COMPARES = re.compile(r"\b(?:similar|unlike|differs?|different|analogous)\b", re.I)
_ASIDE = re.compile(r"\([^()]*\)|\"[^\"\s]*\"|<[^<>\s]*>")
_CUE = re.compile(
    r"\b(?:(?:defined|specified|described|given|found|imported|taken|borrowed|extended)"
    r"\s+(?:in|by|from|within)|from|see|per|refer to|according to|as in)\b",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"\b(?:not|unlike|similar|differs?|than|instead|derived|based|like|except)\b", re.I
)
# As in "more values can come from updates to RFC 3279".
_ABOUT_THE_FUTURE = re.compile(
    r"\b(?:updates to|future|regist(?:ry|ered)|IANA)\b", re.I
)
_TAKES = _words("adopts borrows defines imports includes reuses takes use uses using")
# What may stand in a list of names, and between it and its citation.
_FILLER = _words(
    """a abnf all also an and are as be below bnf both can come comes construct constructs
    construction constructions definition definitions each element elements extend
    extending extends for formally grammar here import imports in is its modifies name
    names non-terminal non-terminals nonterminal nonterminals note of or production
    productions rule rules symbol symbols syntax term terms that the their these token
    tokens used uses where which with it"""
).union(_TAKES)
_MAX_TITLE = 8  # words between "defined in" and the citation
_SPECIFICATION = re.compile(r"[A-Z].*|specification|document|protocol|standard|formal")


def claims(citations: Citations, source: Source, names: Set[str]) -> list[Claim]:
    """`names`, in lower case, are all that the rules define or use."""
    starts = {block.lines[0][0] for block in source.blocks if block.lines}
    sections = {line.section for line in citations.lines if line.number in starts}
    reader = _Reader(citations, names, sections)
    return [
        claim
        for passage in passages(citations.lines, source.blocks)
        if _CITES.search(passage.introduction)
        or any(_CITES.search(line.text) for line in passage.lines)
        for claim in reader.claims(passage)
    ]


def is_distinctive(name: str) -> bool:
    """Whether it could not be taken for a word of English."""
    return not (name.isalpha() and (name.islower() or name.istitle()))


class _Reader:
    def __init__(
        self, citations: Citations, names: Set[str], sections: Set[str]
    ) -> None:
        self.citations, self.names = citations, names
        self.sections = sections  # those that have rules

    def claims(self, passage: Passage) -> Iterator[Claim]:
        is_technical = passage.is_comment or any(
            _ABOUT_GRAMMAR.search(text)
            for text in [passage.introduction, *(line.text for line in passage.lines)]
        )
        introduction, earlier = passage.introduction, list[Citation]()
        for sentence in sentences(passage):
            text = without_bullet(sentence.text)
            cited = self.cited(text)
            if not cited and (opening := self.cited(introduction)):
                cited = [opening[-1]._replace(start=0, end=0)]
            elif not cited and earlier and (that := _THAT_DOCUMENT.search(text)):
                cited = [Citation(*that.span(), earlier[0].numbers)]
            introduction, earlier = "", cited
            if cited:
                sentence = sentence._replace(text=text)
                yield from self.of_sentence(sentence, cited, is_technical)

    def cited(self, text: str) -> list[Citation]:
        """Citations that stand together count as one."""
        runs: list[Citation] = []
        for each in self.citations.within(text):
            if runs and _JOINS_CITATIONS.fullmatch(text, runs[-1].end, each.start):
                last = runs.pop()
                numbers = tuple(dict.fromkeys(last.numbers + each.numbers))
                each = Citation(last.start, each.end, numbers)
            runs.append(each)
        return runs

    def of_sentence(
        self, sentence: Sentence, cited: list[Citation], is_technical: bool
    ) -> Iterator[Claim]:
        text, passage = sentence.text, sentence.passage

        def claim(
            kind: Kind, numbers: tuple[int, ...], at: int, name: str = ""
        ) -> Claim:
            line = sentence.line + text.count("\n", 0, at)
            numbers = tuple(number for number in numbers if number not in NOTATION)
            place = line, sentence.section, passage.is_comment, passage.rule_line
            return Claim(kind, numbers, *place, name)

        has_named = False
        for word in _WORD.finditer(text):
            if found := self.of_name(word, cited, passage, is_technical):
                kind, citation = found
                has_named |= kind is Kind.NAMED
                yield claim(kind, citation.numbers, word.start(), word[0].lower())
        numbers = tuple(dict.fromkeys(n for each in cited for n in each.numbers))
        flat = " ".join(text.split())
        if NOTATION.issuperset(numbers) or not cited[0].end:
            return
        is_of_the_rest = (
            not has_named or _THE_REST.search(flat) or _UNDEFINED.search(flat)
        )
        is_general = passage.is_comment or _ABOUT_GRAMMAR.search(text)
        if is_of_the_rest and self.is_blanket(flat, passage):
            yield claim(Kind.BLANKET, numbers, 0)
        elif passage.rule_line and not has_named and not _DENIES.search(text):
            if not _ABOUT_THE_FUTURE.search(flat):
                yield claim(Kind.REMARK, numbers, 0)
        elif is_general and not _COMPARES.search(flat):
            yield claim(Kind.GENERAL, numbers, 0)

    def of_name(
        self,
        word: re.Match[str],
        cited: list[Citation],
        passage: Passage,
        is_technical: bool,
    ) -> tuple[Kind, Citation] | None:
        """What a sentence says about one of its words, if that is a rule's name."""
        is_in_citation = any(c.start <= word.start() < c.end for c in cited)
        if word[0].lower() not in self.names or is_in_citation:
            return None
        citation, is_firm = self.source_of(word, cited, passage.is_comment)
        if citation.numbers and NOTATION.issuperset(citation.numbers):
            return None
        is_name = _is_marked(word) or is_distinctive(word[0])
        if is_firm and (is_name or is_technical and self.stands_alone(word)):
            return Kind.NAMED, citation
        if _COMPARES.search(word.string, word.end(), citation.start):
            return None
        is_near_rules = passage.lines[0].section in self.sections
        if is_firm and is_near_rules and self.stands_alone(word):
            return Kind.MENTION, citation
        return (Kind.MENTION, citation) if is_name or passage.is_comment else None

    def is_blanket(self, text: str, passage: Passage) -> bool:
        """Whether it says where the names come from, without naming them."""
        if not _ABOUT_NAMES.search(text):
            return False
        is_near_rules = passage.is_comment or passage.lines[0].section in self.sections
        if _UNDEFINED.search(text):
            return is_near_rules or bool(_ABOUT_GRAMMAR.search(text))
        is_of_abnf = any(_ABOUT_ABNF.search(line.text) for line in passage.lines)
        return bool(_BORROWED.search(text)) and (is_of_abnf or passage.is_comment)

    def source_of(
        self, word: re.Match[str], cited: list[Citation], is_comment: bool
    ) -> tuple[Citation, bool]:
        """The citation that goes with a name, and whether the wording leaves no doubt."""
        text = word.string
        before = next((c for c in reversed(cited) if c.end <= word.start()), None)
        after = next((c for c in cited if c.start >= word.end()), None)
        if after and not _governed(text, after):
            gap = text[word.end() : after.start]
            if self.leads_to_citation(gap):
                return after, not _DENIES.search(text[: word.start()][-30:])
        if before:
            start = _governed(text, before)
            gap = text[start or before.end : word.start()]
            if start or ":" in gap or not before.end:
                return before, self.is_list(gap.rpartition(":")[2].rstrip("\"<'"))
            is_alone_on_line = after and "\n" in text[word.end() : after.start]
            if is_comment and is_alone_on_line and "\n" not in gap:
                return before, False
        return after or cited[-1], False

    def leads_to_citation(self, gap: str) -> bool:
        """As in `, port and path are defined in Section 3 of the URI specification `."""
        gap = _PLACES.sub("", gap.lstrip("\">'"))
        cue = _CUE.search(_ASIDE.sub(lambda aside: " " * len(aside[0]), gap))
        if not cue and re.fullmatch(r":\s+(?:of\s+)?", gap):  # a list of definitions
            return True
        if not cue:
            is_bare = _FILLER.issuperset(_WORD.findall(gap)) and not re.search(
                "[,;]", gap
            )
            return is_bare and bool(_ABOUT_GRAMMAR.search(gap))
        title = _WORD.findall(_ASIDE.sub("", gap[cue.end() :]))
        return (
            self.is_list(gap[: cue.start()].rstrip("( \n"))
            and len(title) <= _MAX_TITLE
            and all(w in _FILLER or _SPECIFICATION.fullmatch(w) for w in title)
        )

    def is_list(self, text: str) -> bool:
        text = _ASIDE.sub("", text)
        return not {"(", ")"}.intersection(text) and all(
            word.lower() in _FILLER
            or word.lower() in self.names
            or is_distinctive(word)
            for word in _WORD.findall(text)
        )

    def stands_alone(self, word: re.Match[str]) -> bool:
        """As against "the Via parameter", where the word is only English."""
        last = re.search(r"([\w-]+)[\">']?\s+$", word.string[: word.start()])
        if last and last[1].lower() in _TAKES:
            return True
        if last and (last[1].lower() in self.names or word[0].lower() in _FILLER):
            return last[1].lower() in ("and", "or", "the", "where", "of", "for")
        return not last or last[1].lower() in _FILLER


def _governed(text: str, citation: Citation) -> int:
    """Where the names start, if the citation comes before those that it is for; else 0."""
    if governs := _GOVERNS_WHAT_FOLLOWS.match(text, citation.end):
        return governs.end()
    is_fronted = (
        _FRONTED.search(text, 0, citation.start) and text[citation.end :][:1] == ","
    )
    return citation.end + 1 if is_fronted else 0


def _is_marked(word: re.Match[str]) -> bool:
    text = word.string
    around = text[word.start() - 1 : word.start()] + text[word.end() : word.end() + 1]
    return around in ('""', "<>", "''", "||", "`'")
