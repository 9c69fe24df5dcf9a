"""The grammars that come with abnfc: RFCs as they are printed, and profiles.

Each opens with its title in a comment. These comments may follow:

    ; Imports: rfc3986       the grammars that supply the names it borrows
    ; Cited as: URI          the labels that other RFCs give it
    ; Based on: rfc9112      the grammars whose rules a profile starts from
    ; Profile of: 9110 9112  the RFCs that make up a profile's protocol
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from abnfc._resources import folder

_FIELD = re.compile(r"^; (Imports|Cited as|Based on|Profile of): (.*)", re.MULTILINE)
_RFC_ARGUMENT = re.compile(r"rfc0*(\d{1,5})(?:\.(?:txt|xml)(?:\.gz)?)?(?:#.*)?", re.I)


class Bundled(NamedTuple):
    name: str
    path: Path
    title: str
    imports: list[str]
    labels: list[str]
    bases: list[str]
    rfcs: list[int]  # of a profile


@cache
def names() -> list[str]:
    """The names of the bundled RFCs."""
    return sorted(path.stem for path in folder("grammars").glob("*.abnf"))


@cache
def profile_names() -> list[str]:
    return sorted(path.stem for path in folder("grammars").glob("profiles/*.abnf"))


@cache
def named(name: str) -> Bundled:
    within = "profiles" if name in profile_names() else ""
    path = folder("grammars") / within / f"{name}.abnf"
    text = path.read_text("utf-8")
    fields: dict[str, list[str]] = {}
    for field, values in _FIELD.findall(text):
        fields.setdefault(field, []).extend(values.split())
    return Bundled(
        name,
        path,
        title=text.partition("\n")[0].lstrip("; "),
        imports=fields.get("Imports", []),
        labels=fields.get("Cited as", []),
        bases=fields.get("Based on", []),
        rfcs=[int(number) for number in fields.get("Profile of", [])],
    )


def find(argument: str) -> Bundled | None:
    """The bundled grammar that a user means. A file of the same name goes first."""
    path = Path(argument)
    if path.stem.lower() not in [*names(), *profile_names()]:
        return None
    grammar = named(path.stem.lower())
    if path.is_file():
        return grammar if path.samefile(grammar.path) else None
    return grammar if argument.lower() == grammar.name else None


def with_bases(name: str) -> list[Bundled]:
    """The grammar, and all those that it is based on, each once."""
    found = [named(name)]
    for grammar in found:  # which grows
        found += [base for base in map(named, grammar.bases) if base not in found]
    return found


def profile_hint(arguments: Sequence[str]) -> str:
    """A line that names the profiles of the RFCs among a command's arguments, or ""."""
    found = (_RFC_ARGUMENT.fullmatch(Path(each).name) for each in arguments)
    numbers = [int(each[1]) for each in found if each]
    if not numbers or any(each.lower() in profile_names() for each in arguments):
        return ""
    for number in numbers:
        if profiles := [p for p in profile_names() if number in named(p).rfcs]:
            return (
                f"note: rfc{number} is only what that RFC's ABNF says; for the protocol"
                f" as it is spoken, name the profile {' or '.join(profiles)} instead"
            )
    return ""


def defining(rule: str) -> list[str]:
    """The bundled grammars that define a rule by more than a reference, likeliest first."""
    definition = re.compile(
        rf"^({re.escape(rule)}) *= *[^ <]", re.MULTILINE | re.IGNORECASE
    )
    grammars = list(map(named, names()))
    imported = [name for grammar in grammars for name in grammar.imports]
    ranks = {
        grammar.name: (found[1] != rule, -imported.count(grammar.name))
        for grammar in grammars
        if (found := definition.search(grammar.path.read_text("utf-8")))
    }
    return sorted(ranks, key=lambda name: ranks[name])


def cited_as(text: str) -> list[int]:
    """The numbers of the bundled standards whose usual labels, such as [URI], it has."""
    return [
        int(name.removeprefix("rfc"))
        for name in names()
        if any(f"[{label}]".lower() in text.lower() for label in named(name).labels)
    ]
