"""How to read a grammar.

Each field of `Options` describes its own flag. The commands, the Python keywords and
the command in a module's header are all made from that.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar

AnyPath = str | os.PathLike[str]
_Value = TypeVar("_Value")


class Flag(NamedTuple):
    spelling: str
    help: str = ""  # without it, each command that has the flag declares it
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    names_files: bool = False
    is_local: bool = False  # says where things lie on this machine, not what they mean


def _option(default: _Value, spelling: str, help: str = "", **more: Any) -> _Value:
    return field(default=default, metadata={"flag": Flag(spelling, help, **more)})


@dataclass(frozen=True)
class Options:
    start: tuple[str, ...] = _option((), "--start")
    imports: tuple[str, ...] = _option(
        (),
        "--import",
        "Supply undefined names and prose references.",
        metavar="GRAMMAR",
        names_files=True,
    )
    overrides: tuple[str, ...] = _option(
        (),
        "--override",
        "Replace rules with those of this file.",
        metavar="FILE",
        names_files=True,
    )
    sections: tuple[str, ...] = _option(
        (), "--section", "Read only this section of a document.", metavar="N"
    )
    unmarked: bool = _option(
        False, "--unmarked", "Also read a document's blocks that only look like ABNF."
    )
    lists: str = _option(
        "sender",
        "--lists",
        "Which form of HTTP's # lists.",
        choices=("sender", "recipient"),
    )
    strict: bool = _option(
        False, "--strict", "Take only RFC 5234 and RFC 7405 notation."
    )
    allow_undefined: bool = _option(
        False, "--allow-undefined", "Take an undefined rule as an unknown."
    )
    follow: bool = _option(
        False, "--follow", "Follow citations and includes, and read plain prose."
    )
    bind: tuple[str, ...] = _option(
        (), "--bind", "Say where a name comes from.", metavar="NAME=rfcN[.RULE]"
    )
    errata: tuple[str, ...] = _option(
        (), "--errata", "Apply this erratum, or all that are 'verified'.", metavar="ID"
    )
    rfc_dirs: tuple[str, ...] = _option(
        (), "--rfc-dir", "Look for RFCs in this folder.", metavar="DIR", is_local=True
    )
    fetch: bool = _option(
        False, "--fetch", "Download the RFCs that are missing.", is_local=True
    )

    def __post_init__(self) -> None:
        if self.lists not in FLAGS["lists"].choices:
            raise ValueError(
                f"lists must be 'sender' or 'recipient', not {self.lists!r}"
            )


FLAGS: dict[str, Flag] = {each.name: each.metadata["flag"] for each in fields(Options)}
DEFAULTS: dict[str, Any] = {each.name: each.default for each in fields(Options)}


class Keywords(TypedDict, total=False):
    """The options as Python callers give them."""

    start: str | Iterable[str]
    imports: AnyPath | Iterable[AnyPath]
    overrides: AnyPath | Iterable[AnyPath]
    sections: str | int | Iterable[str | int]
    unmarked: bool
    lists: Literal["sender", "recipient"]
    strict: bool
    allow_undefined: bool
    follow: bool
    bind: str | Iterable[str] | Mapping[str, str]
    errata: str | int | Iterable[str | int]
    rfc_dirs: AnyPath | Iterable[AnyPath]
    fetch: bool


def strings(values: Any) -> tuple[str, ...]:
    """One value or several, as strings. A mapping gives `key=value` for each item."""
    if isinstance(values, (str, int, os.PathLike)):
        values = [values]
    elif isinstance(values, Mapping):
        values = [f"{key}={value}" for key, value in values.items()]
    return tuple(
        os.fspath(v) if isinstance(v, os.PathLike) else str(v) for v in values or ()
    )


def from_keywords(keywords: Keywords) -> Options:
    values: dict[str, Any] = dict(keywords)
    for name, value in values.items():
        if DEFAULTS.get(name) == ():
            values[name] = strings(value)
    return Options(**values)


def file_names(paths: Iterable[str]) -> list[str]:
    """Without folders, so that the bytes do not depend on where a build runs."""
    names = (PurePath(path).name for path in paths)
    return ["".join(c if c.isprintable() else "?" for c in name) for name in names]


def as_flags(options: Options) -> list[str]:
    """The flags that decide what a grammar means, alike on every machine."""
    words = []
    for name, flag in FLAGS.items():
        value = getattr(options, name)
        if flag.is_local or value == DEFAULTS[name]:
            continue
        if isinstance(DEFAULTS[name], bool):
            words.append(flag.spelling)
            continue
        for each in file_names(value) if flag.names_files else strings(value):
            words += [flag.spelling, each]
    return words
