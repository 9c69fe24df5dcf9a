"""Keep compiled rules between runs of the command, as Python keeps .pyc files.

Compiling takes longer than all the rest of a typical `abnfc match`. An entry is used
only if everything that went into it is unchanged, abnfc's own files included. What the
arguments name is in its key; the RFCs and includes that they led to are listed in it.
"""

import marshal
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, TypeVar, cast
from zlib import crc32

from abnfc._resources import MAX_FILE_SIZE, folder
from abnfc.options import Options
from abnfc.rfcs import cache_folder

if TYPE_CHECKING:
    from abnfc.link import CheckedGrammar

Code = tuple[CodeType, ...]
_Value = TypeVar("_Value", Code, list[str])  # what marshal can store
_SLOTS = 64  # an entry replaces whatever had its slot, which bounds the folder's size


def cached(
    paths: tuple[str, ...],
    options: Options,
    *,
    parts: tuple[str, ...] = (),
) -> Code:
    """The code of what the start rules reach; without `parts`, with all of them."""

    def compiled(checked: "CheckedGrammar") -> Code:
        from abnfc.cli.check_formats import warn_of_unread
        from abnfc.compile import in_memory

        warn_of_unread(checked.unread)
        grammar = checked.narrowed
        return in_memory.code(grammar, parts) if parts else in_memory.code(grammar)

    return _kept(paths, options, parts, compiled)


def pending_errata(paths: tuple[str, ...], options: Options) -> list[str]:
    """The numbers of the verified errata that would change a rule in use."""

    def numbers(checked: "CheckedGrammar") -> list[str]:
        return [each.erratum.id for found in checked.errata.values() for each in found]

    return _kept(paths, options, "errata", numbers)


def can_be_read_again(path: str) -> bool:
    """False for standard input or a pipe. A bundled grammar or an RFC has no file here."""
    if path.partition("#")[0] == "-":
        return False
    return os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path)


def _kept(
    paths: tuple[str, ...],
    options: Options,
    wanted: object,
    make: Callable[["CheckedGrammar"], _Value],
) -> _Value:
    """The result of `make`, from the cache if it is there. `wanted` is part of the key."""
    where, key = cache_folder(), _key(paths, options, wanted)
    entry = where / f"{crc32(key) % _SLOTS:02}.abnfc" if where and key else None
    if entry and key:
        with suppress(OSError):
            data = entry.read_bytes()
            payload = data[len(key) + 4 :]
            if data == _sealed(key, payload):
                stamps, stored = marshal.loads(payload)
                if all(_stamp(path) == stamp for path, stamp in stamps.items()):
                    return cast(_Value, stored)
    from abnfc.link import check_files

    started = time.time_ns()
    checked = check_files(paths, options)
    value = make(checked)
    if entry and key and not checked.unread:
        with suppress(OSError):
            stamps = {path: _stamp(path) for path in checked.inputs}
            files = filter(os.path.isfile, stamps)
            is_settled = all(os.stat(path).st_ctime_ns < started for path in files)
            if is_settled and _key(paths, options, wanted) == key:
                entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                entry.write_bytes(_sealed(key, marshal.dumps((stamps, value))))
    return value


def _stamp(path: str) -> int | None:
    """A checksum of a file's bytes, or of the names in a folder."""
    if os.path.isdir(path):
        return crc32(ascii(sorted(os.listdir(path))).encode())
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise OSError("it cannot be read twice")
    return crc32(Path(path).read_bytes())


def _sealed(key: bytes, payload: bytes) -> bytes:
    """An entry's bytes, with a checksum that exposes damage or an unfinished write."""
    return key + crc32(payload, crc32(key)).to_bytes(4, "big") + payload


def _key(paths: tuple[str, ...], options: Options, wanted: object) -> bytes | None:
    """The key of an entry. None if a grammar cannot be read twice, as from a pipe."""
    facts: list[object] = [sys.version, paths, options, wanted, *_own_files()]
    facts.append(os.environ.get("ABNFC_RFC_DIR"))
    for path in map(Path, (*paths, *options.imports, *options.overrides)):
        try:
            if not can_be_read_again(str(path)):
                return None
            if not path.is_file():
                facts.append(None)  # a bundled grammar, a profile, an RFC or a section
            elif path.stat().st_size <= MAX_FILE_SIZE:
                facts.append((path.resolve(), path.read_bytes()))
            else:
                return None
        except OSError:
            return None
    return ascii(facts).encode()


def _own_files() -> Iterator[tuple[str, int, int]]:
    package, data = Path(__file__).parents[1], map(folder, ("templates", "grammars"))
    todo = [str(package), *(str(each) for each in data if each.parent != package)]
    while todo:
        for item in os.scandir(todo.pop()):
            if item.is_file():
                yield item.path, item.stat().st_mtime_ns, item.stat().st_size
            elif item.name != "__pycache__":
                todo.append(item.path)
