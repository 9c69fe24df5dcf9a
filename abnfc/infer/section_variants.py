"""Give each of an RFC's several meanings of a name a rule of its own.

RFCs define `att-value` anew for each attribute, or narrow a general rule for one use.
A reader takes a name to mean the definition in the same section.
"""

import re
from collections.abc import Set
from dataclasses import replace
from itertools import count

from abnfc.diagnostics import warning
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Entry, restates
from abnfc.syntax import tree

# Words before a definition that would make it the one for other sections too.
_SUPERSEDES = re.compile(
    r"\b(?:replac|redefin|updat|correct|amend|chang|supersed|revis|modif|new\b)", re.I
)
_LINES_BEFORE = 6

_Variant = list[tree.Definition]  # definitions that agree


def separate(reading: GrammarFile, settled: Set[str]) -> None:
    """`settled` are the names, in lower case, that the user has decided."""
    for key, entry in list(reading.space.entries.items()):
        if len(entry.bases) < 2 or entry.increments or key in settled:
            continue
        if all(
            d.span.file == reading.source.file and not d.errors for d in entry.bases
        ):
            variants = _variants(entry)
            if len(variants) > 1:
                _split(entry, variants, reading)


def _variants(entry: Entry) -> list[_Variant]:
    variants: list[_Variant] = []
    for each in sorted(entry.bases, key=lambda each: each.span.line):
        if same := next((v for v in variants if restates(v[0], each)), None):
            same.append(each)
        else:
            variants.append([each])
    return variants


def _split(entry: Entry, variants: list[_Variant], reading: GrammarFile) -> None:
    name, space = entry.head.name, reading.space
    meant = _meant(name.lower(), variants, reading)
    in_use = set(meant.values())
    keeper = in_use.pop() if len(in_use) == 1 else None
    taken = space.entries.keys() | reading.uses.keys()
    free = (f"{name}-{n}" for n in count(1) if f"{name}-{n}".lower() not in taken)
    names = [next(free) for _ in variants]
    if keeper is not None:
        names[keeper] = name
    listed = ", ".join(
        f"{each} at line {variant[0].span.line}"
        for each, variant in zip(names, variants, strict=True)
    )
    message = f"rule {name} has {len(variants)} different definitions, which are named apart: {listed}"
    doubt = warning(variants[0][0].span, message, code="two-definitions")
    for each, (first, *_) in zip(names, variants, strict=True):
        warnings = *first.warnings, doubt
        renamed = replace(first, name=each, warnings=warnings)
        space.entries.setdefault(each.lower(), Entry(space)).definitions = [renamed]
    if keeper is None:
        entry.variants = {
            section: space.entries[names[index].lower()]
            for section, index in meant.items()
            if index is not None
        }


def _meant(
    key: str, variants: list[_Variant], reading: GrammarFile
) -> dict[str, int | None]:
    """For each section that uses the name, which variant it means, if that is sure."""
    sections = {use.span.section for use in reading.uses.get(key, ())}
    meant = {section: _alone_in(section, variants) for section in sections}
    is_superseded = any(_supersedes(each[0], reading) for each in variants[1:])
    if is_superseded or _has_torn_user(key, meant, reading):
        return dict.fromkeys(sections)
    return meant


def _alone_in(section: str, variants: list[_Variant]) -> int | None:
    here = [
        index
        for index, variant in enumerate(variants)
        if any(each.span.section == section for each in variant)
    ]
    return here[0] if section and len(here) == 1 else None


def _supersedes(definition: tree.Definition, reading: GrammarFile) -> bool:
    end = definition.span.line
    above = [ln.text for ln in reading.citations.lines if ln.number < end and ln.text]
    return any(map(_SUPERSEDES.search, above[-_LINES_BEFORE:]))


def _has_torn_user(
    key: str, meant: dict[str, int | None], reading: GrammarFile
) -> bool:
    """Whether a rule is stated in two sections, and would mean something else in each."""
    users: dict[str, set[int | None]] = {}
    for each in reading.definitions:
        if key in map(str.lower, tree.names_in(each)) and not each.incremental:
            users.setdefault(each.name.lower(), set()).add(meant.get(each.span.section))
    return any(len(indexes) > 1 for indexes in users.values())
