"""The standards that come with abnfc.

Each opens with its title in a comment. Among the comments that follow may be
`; Imports: rfc3986 ...` and `; Cited as: URI ...`, the labels other RFCs give it.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from abnfc._resources import folder


class Bundled(NamedTuple):
    name: str
    path: Path
    title: str
    imports: list[str]
    labels: list[str]


@cache
def names() -> list[str]:
    return sorted(path.stem for path in folder("grammars").glob("*.abnf"))


@cache
def named(name: str) -> Bundled:
    path = folder("grammars") / f"{name}.abnf"
    text = path.read_text("utf-8")
    fields = dict(re.findall(r"^; (Imports|Cited as): (.*)", text, re.MULTILINE))
    imports, labels = (fields.get(key, "").split() for key in ("Imports", "Cited as"))
    return Bundled(name, path, text.partition("\n")[0].lstrip("; "), imports, labels)


def find(argument: str) -> Bundled | None:
    """The bundled grammar that a user means. A file of the same name goes first."""
    path = Path(argument)
    if path.stem.lower() not in names():
        return None
    grammar = named(path.stem.lower())
    if path.is_file():
        return grammar if path.samefile(grammar.path) else None
    return grammar if argument.lower() == grammar.name else None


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
