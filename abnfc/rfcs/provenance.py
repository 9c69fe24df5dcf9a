"""Which file a grammar came from, and whose it is."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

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

    @property
    def name(self) -> str:
        """Alike wherever the file lies, and whether or not it is packed."""
        return file_names([self.path])[0].removesuffix(".gz")

    @cached_property
    def sha256(self) -> str:
        """Of an RFC as published. Other files count with LF and no byte-order mark,
        so that a checkout on Windows builds the same module."""
        data = self.published
        if data is None:
            data = re.sub("\r\n?", "\n", self.text).encode(errors="replace")
        return hashlib.sha256(data).hexdigest()

    @cached_property
    def number(self) -> int | None:
        """Which RFC it says that it is."""
        found = _TITLE_BLOCK.search(self.text[:_TITLE_BLOCK_SIZE])
        return int(found[1] or found[2]) if found else None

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
