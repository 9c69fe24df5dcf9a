"""Gather definitions by name: `=/`, repeated definitions and overrides."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from abnfc.check.lowering import either, lower
from abnfc.check.model import Call, Expr, Unknown
from abnfc.check.shapes import shape
from abnfc.diagnostics import Diagnostic, error, warning
from abnfc.syntax import tree


@dataclass(eq=False)
class Entry:
    """All the definitions of one name."""

    home: "Namespace"  # where the names that it uses are looked up
    definitions: list[tree.Definition] = field(default_factory=list)

    @property
    def bases(self) -> list[tree.Definition]:
        return [each for each in self.definitions if not each.incremental]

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
        """A document's appendix may restate an increment, or fold it into the base."""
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

    def override(
        self, definitions: list[tree.Definition], imported: Iterable["Namespace"]
    ) -> None:
        """Replace own rules, or else imported ones; add the rest."""
        replaced = {each.name.lower() for each in definitions if not each.incremental}
        borrowed = replaced - self.entries.keys()
        for name in replaced - borrowed:
            self.entries[name].definitions.clear()
        self.add(definitions)
        for other in imported:
            for name in borrowed & other.entries.keys():
                other.entries[name] = self.entries[name]


def problems(entry: Entry, strict: bool) -> list[Diagnostic]:
    """Errors within an entry's definitions, and between them."""
    found = [each for definition in entry.definitions for each in definition.errors]
    if found or len(entry.bases) < 2:
        return found
    first, *others = entry.bases
    increments = entry.increments
    meaning = _meaning([*first.branches, *increments])
    for other in others:
        here, there = other.span.section, first.span.section
        note = first.span, f"{first.name} is first defined here"
        if _meaning([*other.branches, *increments]) != meaning:
            found.append(error(other.span, _conflict(first, other), note))
        elif here == there or other.span.file != first.span.file:
            message = (
                f"not standard ABNF: rule {other.name} is defined again, identically"
            )
            found.append((error if strict else warning)(other.span, message, note))
    return found


def restates(first: tree.Definition, other: tree.Definition) -> bool:
    """Whether the second of two definitions of a name adds nothing to the first."""
    if first.errors or other.errors:
        return False
    return _meaning([*first.branches]) == _meaning([*other.branches])


def _meaning(branches: list[tree.Node]) -> Hashable:
    def resolve(node: tree.Name | tree.Prose) -> Expr:
        return (
            Call(node.name.lower())
            if isinstance(node, tree.Name)
            else Unknown(node.text)
        )

    return shape(either(lower(branch, resolve, Call("ows")) for branch in branches))


def _conflict(first: tree.Definition, other: tree.Definition) -> str:
    message = f"rule {other.name} has two different definitions"
    if first.name != other.name:
        message += f" (names ignore case, so it is the same as {first.name})"
    if first.span.file != other.span.file:
        return f"{message}; to keep two grammars apart use --import, and to replace a rule use --override"
    here, there = other.span.section, first.span.section
    if here != there:
        sections = f"sections {there} and {here}"
        if not (here and there):
            sections = f"section {here or there} and outside the numbered sections"
        return f"{message}, in {sections}; choose with --section"
    if here:
        return f"{message}; leave out section {here} with --section, or settle it with --override"
    return f"{message}; to add alternatives, write '=/'"
