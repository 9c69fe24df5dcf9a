"""Gather definitions by name: `=/`, repeated definitions and overrides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from abnfc.infer.prose_references import cite_apart, placeholder
from abnfc.syntax import tree
from abnfc.syntax.restatements import has_list, says_the_same


@dataclass(eq=False)
class Entry:
    """All the definitions of one name."""

    home: "Namespace"  # where the names that it uses are looked up
    definitions: list[tree.Definition] = field(default_factory=list)
    extends: "Entry | None" = None  # another grammar's rule, which its `=/` adds to
    replacement: "Entry | None" = None  # the override or extension that stands for it
    # If its definitions differ and were named apart: the one that each section means.
    variants: "dict[str, Entry] | None" = None

    @property
    def current(self) -> "Entry":
        """This entry, or the override or extension that has replaced it."""
        entry = self
        while entry.replacement:
            entry = entry.replacement
        return entry

    def meant_in(self, section: str) -> "Entry":
        return self if self.replacement else (self.variants or {}).get(section, self)

    def replace_by(self, other: "Entry") -> None:
        if self.current is not other.current:
            self.current.replacement = other

    @property
    def bases(self) -> list[tree.Definition]:
        """The definitions with `=`. A `#` list comes before its expanded copy.

        Placeholders are left out if there is a real definition.
        """
        bases = [each for each in self.definitions if not each.incremental]
        if len(bases) < 2:
            return bases
        bases = [each for each in bases if not placeholder(each)] or bases
        return sorted(bases, key=lambda each: not has_list(each.branches))

    @property
    def is_defined(self) -> bool:
        """Whether it has a definition with `=` that is not a placeholder."""
        return any(not placeholder(each) for each in self.bases)

    @property
    def increments(self) -> list[tree.Node]:
        """The branches that `=/` adds."""
        return [b for d in self.definitions if d.incremental for b in d.branches]

    @property
    def head(self) -> tree.Definition:
        return (self.bases or self.definitions)[0]

    @property
    def key(self) -> str:
        name = self.head.name.lower()
        return f"{self.home.origin}.{name}" if self.home.origin else name

    @property
    def branches(self) -> list[tree.Node]:
        """Its alternatives, each once, although an appendix may restate those of `=/`."""
        branches = [branch for base in self.bases[:1] for branch in base.branches]
        increments = self.increments
        known = set(branches) if increments else set()
        return branches + [b for b in dict.fromkeys(increments) if b not in known]


@dataclass(eq=False)
class Namespace:
    origin: str | None = None  # an import's name
    labels: frozenset[str] = frozenset()  # by which prose may cite it: "3986", "uri"
    entries: dict[str, Entry] = field(default_factory=dict)
    imports: list["Namespace"] = field(default_factory=list)

    def add(self, definitions: Iterable[tree.Definition]) -> None:
        for each in definitions:
            self.entries.setdefault(each.name.lower(), Entry(self)).definitions.append(
                each
            )


def restates(
    first: tree.Definition,
    other: tree.Definition,
    increments: Sequence[tree.Node] = (),
) -> bool:
    """Whether the second of two definitions of a name adds nothing to the first."""
    if placeholder(first) and placeholder(other):
        return not cite_apart(first, other)
    return says_the_same(first, other, increments)
