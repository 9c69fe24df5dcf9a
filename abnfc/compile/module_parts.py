"""The parts that a module can have."""

from collections.abc import Iterable

from abnfc.grammar.analysis import constraints
from abnfc.grammar.model import Grammar

# For each, the files of templates/runtime that have its public names.
FILES = {
    "match": ("verdicts",),
    "explain": ("mismatch", "matcher"),
    "parse": ("trees", "reader"),
    "generate": ("generator",),
}
Parts = tuple[str, ...]
ALL: Parts = tuple(FILES)

# What a part needs in addition if the grammar has a constraint such as <N octets of A>.
_CONSTRAINT_FILES: dict[str, tuple[str, ...]] = {
    "match": ("constrained_cursor",),
    "parse": ("constrained_trees",),
    "generate": ("generating_constraints",),
}
FILES |= {f"{part}+constraints": files for part, files in _CONSTRAINT_FILES.items()}


def with_constraints(parts: Parts, grammar: Grammar) -> Parts:
    """The parts, and the code for constraints if the grammar has any."""
    if not constraints(grammar):
        return parts
    more = [f"{part}+constraints" for part in parts if part in _CONSTRAINT_FILES]
    return tuple(dict.fromkeys([*more, *parts]))


def chosen(names: str | Iterable[str] | None) -> Parts:
    """The parts that are named, perhaps with commas, and those that they need."""
    if names is None:
        return ALL
    listed = names if isinstance(names, str) else ",".join(names)
    wanted = {name.strip() for name in listed.split(",")}
    if strange := sorted(wanted.difference(ALL)):
        raise ValueError(f"no part is named {strange[0]!r}; there are {', '.join(ALL)}")
    wanted |= {"match", "explain"} if "parse" in wanted else {"match"}
    return tuple(part for part in ALL if part in wanted)
