"""The number of the section that each part of a document is in."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abnfc.documents.markup.document_parts import Heading, Part, SectionEnd

_NUMBER = re.compile(
    r"(?:Appendix|Annex)\s+([A-Z](?:\.\d+)*)\b"
    r"|(?:Section\s+)?(\d{1,3}(?:\.\d+)*|[A-Z](?:\.\d+)+|[A-Z](?=\.))[.:)]?\s"
)


class _OpenSection(NamedTuple):
    level: int
    label: str  # an unnumbered section counts as a part of the one around it
    is_numbered: bool


class _Numbering:
    """Labels by position: 1, 1.1, 2 in the body and A, A.1, B in the back."""

    def __init__(self) -> None:
        self.in_back = False
        self.counts: dict[tuple[str, bool], int] = {}

    def next(self, parent: str) -> str:
        key = parent, self.in_back and not parent
        count = self.counts[key] = self.counts.get(key, 0) + 1
        if parent:
            return f"{parent}.{count}"
        return _letters(count) if self.in_back else str(count)


def _letters(count: int) -> str:
    before, last = divmod(count - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def in_sections(parts: Sequence[Part], title_level: int) -> Iterator[tuple[Part, str]]:
    """Headings give their own numbers, or else are numbered as they come.

    A first heading that outranks all others is the title, if `title_level` allows it.
    """
    headings = [part for part in parts if isinstance(part, Heading)]
    numbered = sum(bool(_own_number(each)) for each in headings)
    has_numbers = numbered > 0 and 4 * numbered >= len(headings)
    title = _title(headings, title_level)
    numbering, open_ = _Numbering(), [_OpenSection(0, "", True)]
    for part in parts:
        if isinstance(part, Heading | SectionEnd):
            while len(open_) > 1 and open_[-1].level >= part.level:
                open_.pop()
        if isinstance(part, Heading) and part is not title:
            parent, label = open_[-1], ""
            if has_numbers:
                label = _own_number(part)
            elif part.is_numbered and parent.is_numbered:
                numbering.in_back |= part.is_appendix and not parent.label
                position = numbering.next(parent.label)
                label = part.label or position
            open_.append(_OpenSection(part.level, label or parent.label, bool(label)))
        yield part, open_[-1].label


def _title(headings: list[Heading], level: int) -> Heading | None:
    """A heading without words belongs to markup that keeps its title elsewhere."""
    if headings[1:] and headings[0].title and headings[0].level <= level:
        first, *rest = headings
        return first if first.level < min(each.level for each in rest) else None
    return None


def _own_number(heading: Heading) -> str:
    match = _NUMBER.match(heading.title.lstrip("*_"))
    return match[1] or match[2] if match else ""
