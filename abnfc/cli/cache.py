"""Keep compiled rules between runs of the command, as Python keeps .pyc files.

Compiling takes longer than all the rest of a typical `abnfc match`. An entry is used
only if everything that went into it is unchanged, abnfc's own files included.
"""

import marshal
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from zlib import crc32

from abnfc._resources import MAX_FILE_SIZE, folder
from abnfc.options import Options

Code = tuple[CodeType, ...]
_SLOTS = 64  # an entry replaces whatever had its slot, which bounds the folder's size


def cached(paths: tuple[str, ...], options: Options, make: Callable[[], Code]) -> Code:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    where = os.environ.get("ABNFC_CACHE_DIR", os.path.join(home, "abnfc"))
    if not where or where.startswith("~") or not (key := _key(paths, options)):
        return make()
    entry = Path(where, f"{crc32(key) % _SLOTS:02}.abnfc")
    with suppress(OSError):
        data = entry.read_bytes()
        payload = data[len(key) + 4 :]
        if data == _sealed(key, payload):
            return tuple(marshal.loads(payload))
    code = make()
    if _key(paths, options) == key:
        with suppress(OSError):
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            entry.write_bytes(_sealed(key, marshal.dumps(code)))
    return code


def _sealed(key: bytes, payload: bytes) -> bytes:
    """The checksum exposes an entry that is damaged or half written."""
    return key + crc32(payload, crc32(key)).to_bytes(4, "big") + payload


def _key(paths: tuple[str, ...], options: Options) -> bytes | None:
    """All that the code depends on; None if a grammar cannot be read twice, as from a pipe."""
    facts: list[object] = [sys.version, paths, options, *_own_files()]
    for path in map(Path, (*paths, *options.imports, *options.overrides)):
        try:
            if str(path) == "-" or options.follow:
                return None
            if not path.exists():
                facts.append(None)  # a bundled grammar
            elif path.is_file() and path.stat().st_size <= MAX_FILE_SIZE:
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
