"""Where the data folders are, and how much of a file is read."""

from pathlib import Path

MAX_FILE_SIZE = 8 << 20


def folder(name: str) -> Path:
    """`templates` or `grammars`: inside an installed package, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
