"""Finding and fetching RFCs; their errata."""

import os
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from pathlib import Path

MAX_ERRATA_SIZE = 64 << 20

# Lets a command show downloads: (pieces, what is being done) -> the same pieces.
download_progress: ContextVar[Callable[[Iterable[bytes], str], Iterable[bytes]]] = (
    ContextVar("download_progress", default=lambda pieces, label: pieces)
)


def cache_folder() -> Path | None:
    """Where downloads and compiled rules are kept, if anywhere."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    where = os.environ.get("ABNFC_CACHE_DIR", os.path.join(home, "abnfc"))
    return Path(where) if where and not where.startswith("~") else None
