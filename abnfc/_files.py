"""Write a file without ever damaging what is there."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: str, text: str, inputs: Iterable[str]) -> Iterator[Path]:
    """A temporary file holding `text`, which replaces `target` if the block succeeds."""
    path = Path(os.path.realpath(target))
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "the output must be a regular file", target)
    if path.exists() and any(os.path.exists(i) and path.samefile(i) for i in inputs):
        raise OSError(errno.EINVAL, "the output would overwrite a grammar", target)
    if not path.parent.is_dir():
        raise OSError(errno.ENOENT, "the output's folder does not exist", target)
    with tempfile.TemporaryDirectory(prefix=".abnfc-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_text(text, encoding="utf-8", newline="\n")
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
