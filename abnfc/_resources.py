"""Where the data folders are."""

from pathlib import Path


def folder(name: str) -> Path:
    """`templates` or `grammars`: inside an installed package, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
