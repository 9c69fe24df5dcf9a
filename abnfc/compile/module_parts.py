"""The parts that a module can have."""

from collections.abc import Iterable

# For each, the files of templates/runtime that have its public names.
FILES = {
    "match": ("verdicts",),
    "explain": ("mismatch", "matcher"),
    "parse": ("trees",),
    "generate": ("generator",),
}
Parts = tuple[str, ...]
ALL: Parts = tuple(FILES)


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
