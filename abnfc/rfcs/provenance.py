"""A file that was read: its name, checksum, RFC number and copyright notice."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

from abnfc.documents.file_kinds import document_format
from abnfc.options import file_names

_TITLE_BLOCK = re.compile(
    r"^ *(?:Request [Ff]or Comments?|RFC)(?::? *| #)(\d{1,5})\b(?:  |\s*$)"
    r"|<rfc\s[^<>]*?\bnumber=[\"'](\d{1,5})[\"']",
    re.MULTILINE,
)
_TITLE_BLOCK_SIZE = 3000
_COPYRIGHT = re.compile(
    r"Copyright\s+\([Cc]\)\s+(?:The\s+(?:Internet\s+Society|IETF\s+Trust),?\s+\(?\d{4}\)?"
    r"|\d{4}\s+IETF\s+Trust(?:\s+and\s+the\s+persons[a-z\s]{1,80}authors)?)"
)
_LICENCE = re.compile(r"(?:Simplified|Revised)\s+BSD\s+License")
_COMMENTED_NOTICE = re.compile(r"^; (Copyright .*(?:\n;  .*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    """A file that was read."""

    path: str
    text: str
    is_bundled: bool = False
    published: bytes | None = None  # an RFC's bytes, if they may not be `text` in UTF-8
    filed_as: int | None = None  # the number under which it was found
    title: str = ""  # the name of an erratum or a patch

    @property
    def name(self) -> str:
        """The file's name without its folder and without `.gz`."""
        return self.title or file_names([self.path])[0].removesuffix(".gz")

    @property
    def is_plain_grammar(self) -> bool:
        """A user's grammar file, as against a document, an erratum or a standard."""
        is_published = self.is_bundled or self.title
        return not is_published and not document_format(self.path, self.text)

    @cached_property
    def sha256(self) -> str:
        """The checksum of an RFC's bytes as published.

        For other files, line ends count as LF and a byte-order mark is left out, so
        that a checkout on Windows builds the same module.
        """
        data = self.published
        if data is None:
            data = re.sub("\r\n?", "\n", self.text).encode(errors="replace")
        return hashlib.sha256(data).hexdigest()

    @cached_property
    def number(self) -> int | None:
        """Which RFC it is."""
        if self.filed_as:
            return self.filed_as
        if self.title or self.path.endswith(".abnf"):
            return None
        found = _TITLE_BLOCK.search(self.text[:_TITLE_BLOCK_SIZE])
        return int(found[1] or found[2]) if found else None

    @cached_property
    def updates(self) -> list[int]:
        return self._related("updates")

    @cached_property
    def obsoletes(self) -> list[int]:
        return self._related("obsoletes")

    def _related(self, word: str) -> list[int]:
        """The RFCs listed after `word` in a title block, <rfc> element or front matter."""
        numbers = r"(?:RFCs? ?|\d+|,(?:(?:  .*)?\r?\n +)?| (?! ))+"
        pattern = rf"(?:^{word}:? *\[?|\s{word}=[\"'])({numbers})"
        head = self.text[:_TITLE_BLOCK_SIZE]
        found = re.search(pattern, head, re.MULTILINE | re.IGNORECASE)
        listed = re.sub(r",  .*", ",", found[1]) if found else ""
        return [int(number) for number in re.findall(r"(?<!\d)\d{1,5}\b", listed)]

    @cached_property
    def notice(self) -> str:
        """An RFC's copyright notice, in brief."""
        if self.is_bundled:
            notices = _COMMENTED_NOTICE.findall(self.text)
            return " ".join(" ".join(notices).replace("\n;", "").split())
        holder = _COPYRIGHT.search(self.text) if self.number else None
        if not holder:
            return ""
        licence = _LICENCE.search(self.text, holder.end(), holder.end() + 2000)
        parts = [found[0] for found in (holder, licence) if found]
        return " ".join(f"{'. '.join(parts)}.".split())
