"""Where RFCs and their errata lie: in the user's folders, or among earlier downloads."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from abnfc.diagnostics import Span, refusal
from abnfc.documents import text_files
from abnfc.rfcs import cache_folder
from abnfc.rfcs.provenance import Document

ERRATA = "errata.json"
_NAME = re.compile(r"rfc ?0*([1-9]\d{0,4})", re.IGNORECASE | re.ASCII)
_SUFFIXES = ".txt", ".txt.gz", ".xml", ".xml.gz"  # in order of preference
_FIRST_WITH_XML = 8650


def number_of(name: str) -> int | None:
    """6376 for `rfc6376`."""
    found = _NAME.fullmatch(name)
    return int(found[1]) if found else None


class Library:
    def __init__(self, folders: Sequence[str], fetch: bool) -> None:
        variable = os.environ.get("ABNFC_RFC_DIR", "").split(os.pathsep)
        self.folders = [os.path.expanduser(f) for f in (*folders, *variable) if f]
        self.fetch = fetch
        self.consulted: list[str] = []  # the files and folders that answers rest on
        self._indexes: dict[str, dict[str, str]] = {}
        self._documents: dict[int, Document | None] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def rfc(self, number: int) -> Document | None:
        if number not in self._documents:
            path = self._find([f"rfc{number}{suffix}" for suffix in _SUFFIXES])
            path = path or self._download(f"rfc/rfc{number}.txt")
            if not path and number >= _FIRST_WITH_XML:
                path = self._download(f"rfc/rfc{number}.xml")
            self._documents[number] = _read(path, number) if path else None
        return self._documents[number]

    def errata(self, afresh: bool = False) -> str | None:
        """The path of the errata. With `afresh`, a download replaces an earlier one."""
        path = None if afresh else self._find([ERRATA, f"{ERRATA}.gz"])
        return path or self._download(ERRATA)

    def cure(self) -> str:
        """What to do about a file that is missing."""
        if self.fetch:
            return "the server does not have it, so --fetch could not download it"
        return "pass --fetch to download it, or --rfc-dir with a folder that has it"

    def _find(self, names: list[str]) -> str | None:
        for folder in self.folders:
            if not os.path.isdir(folder):
                raise refusal(Span(folder), "there is no such folder of RFCs")
        downloads = cache_folder()
        for folder in [
            *self.folders,
            *([str(downloads / "rfcs")] if downloads else []),
        ]:
            if path := self._within(folder, names):
                self.consulted.append(path)
                return path
        return None

    def _within(self, folder: str, names: list[str]) -> str | None:
        likeliest = os.path.join(folder, names[0])
        if os.path.isfile(likeliest):
            return likeliest
        if folder not in self._indexes:
            self._indexes[folder] = self._index(folder)
        paths = filter(None, map(self._indexes[folder].get, names))
        return next(filter(os.path.isfile, paths), None)

    def _index(self, top: str) -> dict[str, str]:
        index: dict[str, str] = {}
        self.consulted.append(top)
        for folder, inner, names in os.walk(top):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            self.consulted.append(folder)
            prefix = os.path.join(folder, "")
            for name in names:
                index.setdefault(name.lower().replace("rfc0", "rfc"), prefix + name)
        return index

    def _download(self, resource: str) -> str | None:
        if not self.fetch:
            return None
        from abnfc.rfcs.download import download

        folder = cache_folder()
        if not folder:  # there is no cache, so use a temporary folder
            self._scratch = self._scratch or tempfile.TemporaryDirectory()
            folder = Path(self._scratch.name)
        target = folder / "rfcs" / resource.rpartition("/")[2]
        if not download(resource, target):
            return None
        self.consulted.append(str(target))
        return str(target)


def _read(path: str, number: int) -> Document:
    try:
        data = text_files.bytes_of(path)
    except OSError as failure:
        raise refusal(Span(path), f"cannot read it: {failure.strerror}") from None
    text_files.check_size(path, len(data))
    # Some old RFCs have an author's name in Latin-1, which must not make them unreadable.
    text = data.decode("utf-8-sig", errors="replace")
    return Document(path, text, published=data, filed_as=number)
