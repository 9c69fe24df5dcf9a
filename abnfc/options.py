"""How to read a grammar."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, TypedDict

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Options:
    start: tuple[str, ...] = ()
    strict: bool = False
    imports: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()
    allow_undefined: bool = False
    lists: str = "sender"
    sections: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.lists not in ("sender", "recipient"):
            raise ValueError(
                f"lists must be 'sender' or 'recipient', not {self.lists!r}"
            )


class Keywords(TypedDict, total=False):
    """The options as Python callers give them."""

    start: str | Iterable[str]
    strict: bool
    imports: AnyPath | Iterable[AnyPath]
    overrides: AnyPath | Iterable[AnyPath]
    allow_undefined: bool
    lists: Literal["sender", "recipient"]
    sections: str | int | Iterable[str | int]


def strings(values: Any) -> tuple[str, ...]:
    """One value or several, as strings."""
    if isinstance(values, (str, int, os.PathLike)):
        values = [values]
    return tuple(
        os.fspath(v) if isinstance(v, os.PathLike) else str(v) for v in values or ()
    )


def from_keywords(keywords: Keywords) -> Options:
    values: dict[str, Any] = dict(keywords)
    for name in values.keys() & {"start", "imports", "overrides", "sections"}:
        values[name] = strings(values[name])
    return Options(**values)


def file_names(paths: Iterable[str]) -> list[str]:
    """Without folders, so that the bytes do not depend on where a build runs."""
    names = (PurePath(path).name for path in paths)
    return ["".join(c if c.isprintable() else "?" for c in name) for name in names]


def as_flags(options: Options) -> list[str]:
    values = {
        "--start": options.start,
        "--import": file_names(options.imports),
        "--override": file_names(options.overrides),
        "--section": options.sections,
        "--lists": [] if options.lists == "sender" else [options.lists],
    }
    switches = {
        "--strict": options.strict,
        "--allow-undefined": options.allow_undefined,
    }
    flags = [word for flag, each in values.items() for v in each for word in (flag, v)]
    return flags + [flag for flag, is_on in switches.items() if is_on]
