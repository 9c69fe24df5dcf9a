"""Which of a sentence's citations a name goes with, to judge by the words between."""

import re
from collections.abc import Set

from abnfc.infer.citations import Citation, Citations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


WORD = re.compile(r"[A-Za-z][\w-]*")
ABOUT_GRAMMAR = re.compile(
    r"\b(?:a?bnf|backus|grammars?|syntax|syntactic|productions?|non-?terminals?|rules?"
    r"|tokens|imported)\b",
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
_ASIDE = re.compile(r"\([^()]*\)|\"[^\"\s]*\"|<[^<>\s]*>")
# As in "[RFC 2045] (which references [RFC 822])".
_OPENS_ASIDE = re.compile(r"\s*\((?:which|that|as|itself)\b[^()]*")
_CUE = re.compile(
    r"\b(?:(?:defined|specified|described|given|found|imported|taken|borrowed|extended)"
    r"\s+(?:in|by|from|within|according\s+to)|from|see|per|refer to|according to|as in)\b",
    re.IGNORECASE,
)
DENIES = re.compile(
    r"\b(?:not|unlike|similar|differs?|than|instead|derived|based|like|except)\b", re.I
)
_TAKES = _words("adopts borrows defines imports includes reuses takes use uses using")
# What may stand in a list of names, and between it and its citation.
_FILLER = _TAKES | _words(
    """a abnf all also an and are as be below bnf both can come comes construct
    construction constructions constructs definition definitions each element elements
    extend extending extends for formally grammar here import in is it its lexical
    modifies name names non-terminal non-terminals nonterminal nonterminals note of or
    production productions rule rules symbol symbols syntax term terms that the their
    these token tokens used where which with"""
)
_MAX_TITLE = 8  # words between "defined in" and the citation
_SPECIFICATION = re.compile(r"[A-Z].*|specification|document|protocol|standard|formal")
# As in "[MAIL], as modified by [RFC6531]" or "[MIME], with quoted-string updated as in".
_MODIFIES = re.compile(
    rf"(?:{_PLACE}|[\s,(])*(?:(?:as|and|but|with)\s+(?:\S+\s+)?)?"
    r"(?:(?:modifi|updat|amend|extend|enhanc|relax|revis)ed|revisions)"
    r"\s+(?:as\s+\w+\s+)?(?:by|in|from|per)\b",
    re.IGNORECASE,
)


def is_distinctive(name: str) -> bool:
    """Whether it could not be taken for a word of English."""
    return not (name.isalpha() and (name.islower() or name.istitle()))


def citations_in(text: str, citations: Citations) -> list[Citation]:
    """Citations that stand together count as one. One in an aside on another is left out."""
    runs: list[Citation] = []
    for each in citations.within(text):
        if runs and _OPENS_ASIDE.fullmatch(text, runs[-1].end, each.start):
            continue
        if runs and _JOINS_CITATIONS.fullmatch(text, runs[-1].end, each.start):
            last = runs.pop()
            numbers = tuple(dict.fromkeys(last.numbers + each.numbers))
            each = Citation(last.start, each.end, numbers)
        runs.append(each)
    return runs


def is_modified(text: str, citation: Citation) -> bool:
    """Whether the words after a citation say that another document changes the rule."""
    return bool(citation.end and _MODIFIES.match(text, citation.end))


class Wording:
    def __init__(self, names: Set[str]) -> None:
        self.names = names  # of the rules, in lower case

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
                return after, not DENIES.search(text[: word.start()][-30:])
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
        """Whether the words between a name and a citation say that it is defined there."""
        gap = _PLACES.sub("", gap.lstrip("\">'"))
        cue = _CUE.search(_ASIDE.sub(lambda aside: " " * len(aside[0]), gap))
        if not cue and re.fullmatch(r":\s+(?:of\s+)?", gap):  # a list of definitions
            return True
        if not cue:
            is_bare = _FILLER.issuperset(WORD.findall(gap)) and set(gap).isdisjoint(
                ",;"
            )
            return is_bare and bool(ABOUT_GRAMMAR.search(gap))
        title = WORD.findall(_ASIDE.sub("", gap[cue.end() :]))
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
            for word in WORD.findall(text)
        )

    def stands_alone(self, word: re.Match[str]) -> bool:
        """Whether the word is used as a name, unlike "parameter" in "the Via parameter"."""
        last = re.search(r"(\w[\w-]*)[\">']?\s+$", word.string[: word.start()])
        if last and last[1].lower() in _TAKES:
            return True
        if last and (last[1].lower() in self.names or word[0].lower() in _FILLER):
            return last[1].lower() in ("and", "or", "the", "where", "of", "for")
        return not last or last[1].lower() in _FILLER


def _governed(text: str, citation: Citation) -> int:
    """Where the names start in "[RFC3986] defines host and port"; 0 for other wordings."""
    if governs := _GOVERNS_WHAT_FOLLOWS.match(text, citation.end):
        return governs.end()
    if _FRONTED.search(text, 0, citation.start) and text.startswith(",", citation.end):
        return citation.end + 1
    return 0


def is_marked(word: re.Match[str]) -> bool:
    text = word.string
    around = text[word.start() - 1 : word.start()] + text[word.end() : word.end() + 1]
    return around in ('""', "<>", "''", "||", "`'")
