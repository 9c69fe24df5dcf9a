"""Which RFCs a document cites, and by which labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from abnfc.documents import pages
from abnfc.documents.pages import Line

# These RFCs are cited for their notation. Their example rules, such as `foo` and `option`,
# must not be taken for the rules that a document borrows.
NOTATION = frozenset({2119, 2234, 4234, 5234, 7405, 8174})

_RFC = re.compile(
    r"(?<![A-Za-z])RFC[\s.:#-]{0,3}0*([1-9]\d{0,4})(?!\d|-[a-z])", re.IGNORECASE
)
_CITATION = re.compile(rf"\[([^\[\]]{{1,60}})\]|{_RFC.pattern}", re.IGNORECASE)
_ENTRY = re.compile(r" {0,8}\[([^\[\]]{1,60})\](?:\s|$)")
_REFERENCES = re.compile(
    r"\s*(?:Appendix\s+)?(?:[\dA-Z][\d.]*[.:]?\s+)?(?:-+\s+)?"
    r"((?:(?:non-?)?normative|informati\w+|other|additional)\s+)?(?:references?|bibliography)"
    r"(\s*[(:-]?\s*(?:normative|informative)\)?)?:?\s*$"
    r"|\s*[\dA-Z][\d.]+\s+(normative|informative)\s*$",
    re.IGNORECASE,
)
_TITLE = re.compile(r'"[^"]*"')


class Citation(NamedTuple):
    start: int
    end: int
    numbers: tuple[int, ...]  # none if what is cited is no RFC


@dataclass
class Citations:
    lines: list[Line]  # the document as plain text, with citations as [label]
    # The RFCs that each label, in lower case, stands for.
    labels: dict[str, tuple[int, ...]] = field(default_factory=dict)
    informative: set[int] = field(default_factory=set)

    def within(self, text: str) -> Iterator[Citation]:
        for found in _CITATION.finditer(text):
            if found[2]:
                yield Citation(*found.span(), (int(found[2]),))
            elif (numbers := self._bracketed(found[1])) is not None:
                yield Citation(*found.span(), numbers)

    def numbers(self, text: str) -> list[int]:
        return list(dict.fromkeys(n for c in self.within(text) for n in c.numbers))

    def cited(self) -> list[int]:
        """The RFCs in the list of references or, if there is no list, in the text."""
        listed = [number for numbers in self.labels.values() for number in numbers]
        named = listed or self.numbers("\n".join(line.text for line in self.lines))
        return list(dict.fromkeys(named))

    def _bracketed(self, inside: str) -> tuple[int, ...] | None:
        """None for brackets that are no citation."""
        labels = [part.strip() for part in inside.lower().split(",")]
        known = [self.labels[label] for label in labels if label in self.labels]
        numbers = [number for each in known for number in each] or rfc_numbers(inside)
        return tuple(numbers) if known or numbers else None


def rfc_numbers(text: str) -> list[int]:
    return [int(number) for number in _RFC.findall(text)]


def of_plain_text(text: str) -> Citations:
    """Read the list of references in an RFC or a draft that is plain text."""
    citations = Citations(pages.lines(text))
    normative: set[int] = set()
    for label, entry, is_informative in _entries(citations.lines):
        # An RFC that is named in the quoted title is not the cited document.
        numbers = rfc_numbers(label) or rfc_numbers(_TITLE.sub("", entry))
        if not re.match("(?:STD|BCP) ?\\d", label):
            numbers = numbers[:1]
        citations.labels.setdefault(label.lower(), tuple(dict.fromkeys(numbers)))
        (citations.informative if is_informative else normative).update(numbers)
    citations.informative -= normative
    return citations


def _entries(lines: list[Line]) -> Iterator[tuple[str, str, bool]]:
    """The label and text of each reference, and whether it is only informative."""
    is_listing = is_informative = False
    for index, line in enumerate(lines):
        if len(line.text) < 60 and (heading := _REFERENCES.match(line.text)):
            kind = "".join(filter(None, heading.groups())).lower()
            is_listing, is_informative = True, "inform" in kind or "non" in kind
        elif line.is_heading:
            is_listing = is_listing and bool(re.search("(?i)referen", line.text))
        elif entry := _ENTRY.match(line.text):
            text = " ".join(" ".join(_entry(lines, index)).split())
            if is_listing or _opens_paragraph(lines, index) and _is_reference(text):
                yield entry[1].strip(), text.partition("]")[2], is_informative


def _opens_paragraph(lines: list[Line], index: int) -> bool:
    return lines[index].opens_page or not lines[index - 1].text


def _is_reference(text: str) -> bool:
    """Whether the text has an author's initial, a title and a year."""
    return all(re.search(sign, text) for sign in (r"\b[A-Z]\.", '"', r" (?:19|20)\d\d"))


def _entry(lines: list[Line], index: int) -> Iterator[str]:
    first = lines[index]
    yield first.text
    for before, line in zip(
        lines[index : index + 40], lines[index + 1 : index + 41], strict=False
    ):
        is_outdented = line.text and not before.text and line.indent <= first.indent
        if _ENTRY.match(line.text) or line.is_heading or is_outdented:
            return
        yield line.text
