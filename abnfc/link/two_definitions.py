"""What happens when one name has two definitions.

1. Definitions that match the same texts agree, and the first is used.
2. In a user's grammar, definitions that differ are an error.
3. Within a published RFC, one definition may yield to another by its place in the
   document. If none does, each section's definition gets a name of its own.
4. Between RFCs, the later one's definition wins.
"""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import count

from abnfc.diagnostics import Diagnostic, error, warning
from abnfc.infer.prose_references import placeholder
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Entry, restates
from abnfc.syntax import printer, tree
from abnfc.syntax.restatements import matches_the_same

_ASIDE = re.compile(
    r"example|non-?standard|non-?normative|informative|changes|differences|IANA"
    r"|registration|compatibility|historic",
    re.IGNORECASE,
)
_COLLECTED = re.compile(r"formal|collected|complete|normative|\bA?BNF|grammar", re.I)

_Variant = list[tree.Definition]  # definitions that agree


def agree(first: tree.Definition, other: tree.Definition, entry: Entry) -> bool:
    """Whether two definitions of `entry` surely match the same texts."""
    if restates(first, other, entry.increments):
        return True
    if placeholder(first) or placeholder(other):
        return False

    def look_up(key: str) -> Sequence[tree.Node] | None:
        if not (named := entry.home.entries.get(key)):
            return None
        is_plain = len(named.bases) == 1 and named.is_defined and not named.head.errors
        return named.branches if is_plain and named is not entry else ()

    return matches_the_same(first, other, entry.increments, look_up)


def problems(entry: Entry, strict: bool) -> list[Diagnostic]:
    """Errors within an entry's definitions, and between them."""
    found = [each for definition in entry.definitions for each in definition.errors]
    if found or len(entry.bases) < 2:
        return found
    first, *others = entry.bases
    for other in others:
        note = first.span, f"{first.name} is first defined here"
        is_restated_elsewhere = (  # as in an appendix that collects the rules
            other.span.file == first.span.file
            and other.span.section != first.span.section
        )
        if not agree(first, other, entry):
            message = _conflict(first, other)
            found.append(error(other.span, message, note, code="two-definitions"))
        elif placeholder(first) or first.rewritten and other.rewritten:
            continue
        elif not is_restated_elsewhere:
            how = "identically" if restates(first, other) else "to match the same texts"
            message = f"not standard ABNF: rule {other.name} is defined again, {how}"
            report = error if strict else warning
            found.append(report(other.span, message, note, code="defined-again"))
    return found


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


def settle_within(rfc: GrammarFile, by_user: Set[str]) -> None:
    """Settle each name that a published RFC defines in several ways.

    `by_user` are the names, in lower case, that --override or --bind decides. A
    conflict that is left makes the rule an unknown.
    """
    for key, entry in list(rfc.space.entries.items()):
        bases = entry.bases
        if len(bases) < 2 or any(d.span.file != rfc.source.file for d in bases):
            continue
        variants = _variants(entry)
        if len(variants) == 1 or _prefer_one(entry, variants, rfc):
            continue
        if not (entry.increments or key in by_user or any(d.errors for d in bases)):
            _name_apart(entry, variants, rfc)


def _prefer_one(entry: Entry, variants: list[_Variant], rfc: GrammarFile) -> bool:
    """Drop the definitions that yield to another; false if that leaves a conflict."""
    reasons_to_yield: dict[str, Callable[[tree.Definition], bool]] = {
        "is only prose": lambda each: [*map(type, each.branches)] == [tree.Prose],
        "stands in an example or an aside": lambda each: any(
            map(_ASIDE.search, rfc.headings(each.span))
        ),
        "stands outside the formal grammar": lambda each: not any(
            map(_COLLECTED.search, rfc.headings(each.span))
        ),
    }
    best = entry.bases
    for why, yields in reasons_to_yield.items():
        best = [each for each in best if not yields(each)] or best
        if any(all(each in variant for each in best) for variant in variants):
            other = next(d for d in entry.bases if all(d is not b for b in best))
            message = f"rule {best[0].name} has two different definitions; this one is taken, as the other {why}"
            note = other.span, "the other is here"
            doubt = warning(best[0].span, message, note, code="two-definitions")
            winner = replace(best[0], warnings=(*best[0].warnings, doubt))
            increments = [each for each in entry.definitions if each.incremental]
            entry.definitions = [winner, *increments]
            return True
    return False


def _name_apart(entry: Entry, variants: list[_Variant], rfc: GrammarFile) -> None:
    """Make `att-value-1`, `att-value-2` and so on. A use means its own section's.

    If all uses mean the same definition, that one keeps the name.
    """
    name, space = entry.head.name, rfc.space
    meant = _meant_by_section(name.lower(), variants, rfc)
    in_use = set(meant.values())
    keeper = in_use.pop() if len(in_use) == 1 else None
    taken = space.entries.keys() | rfc.uses.keys()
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
        renamed = replace(first, name=each, warnings=(*first.warnings, doubt))
        space.entries.setdefault(each.lower(), Entry(space)).definitions = [renamed]
    if keeper is None:
        entry.variants = {
            section: space.entries[names[index].lower()]
            for section, index in meant.items()
            if index is not None
        }


def _variants(entry: Entry) -> list[_Variant]:
    """Group the definitions that agree. Proving that is slow, so it is done once."""
    variants: list[_Variant] = []
    for each in sorted(entry.bases, key=lambda each: each.span.line):
        if same := next((v for v in variants if agree(v[0], each, entry)), None):
            same.append(each)
        else:
            variants.append([each])
    return variants


def _meant_by_section(
    key: str, variants: list[_Variant], rfc: GrammarFile
) -> dict[str, int | None]:
    """For each section that uses the name, the index of its variant, if that is sure."""
    meant: dict[str, int | None] = {}
    for section in {use.span.section for use in rfc.uses.get(key, ())}:
        here = [
            index
            for index, variant in enumerate(variants)
            if any(each.span.section == section for each in variant)
        ]
        meant[section] = here[0] if section and len(here) == 1 else None
    # A rule that is stated in two sections cannot mean something else in each.
    users: dict[str, set[int | None]] = {}
    for each in rfc.definitions:
        if key in map(str.lower, tree.names_in(each)) and not each.incremental:
            users.setdefault(each.name.lower(), set()).add(meant.get(each.span.section))
    is_torn = any(len(indexes) > 1 for indexes in users.values())
    return dict.fromkeys(meant) if is_torn else meant


def add_together(readings: list[GrammarFile]) -> Iterator[Diagnostic]:
    """Add the definitions of files that are given together to their one namespace.

    Of two RFCs that define a name, the later wins. A draft is later than any RFC.
    """
    rivals = [r for r in readings if r.follow and (r.number or r.source.is_document)]
    definers: dict[str, dict[GrammarFile, tree.Definition]] = {}
    for reading in rivals if len(rivals) > 1 else ():
        for each in reading.definitions:
            if not each.incremental and not _points_among(each, reading, rivals):
                definers.setdefault(each.name.lower(), {}).setdefault(reading, each)
    beaten = set()
    for key, bases in definers.items():
        winner = max(bases, key=_recency)
        for reading, base in bases.items():
            if reading.number and reading.number != winner.number:
                beaten.add((reading, key))
                if not restates(base, new := bases[winner]):
                    message = f"this definition of {new.name} replaces that of rfc{reading.number}"
                    note = base.span, "the earlier one is here"
                    yield warning(new.span, message, note, code="redefined")
    for reading in readings:
        kept = (
            d for d in reading.definitions if (reading, d.name.lower()) not in beaten
        )
        reading.space.add(kept)


def _recency(reading: GrammarFile) -> float:
    return reading.number or float("inf")


def is_later(reading: GrammarFile, base: GrammarFile) -> bool:
    return _recency(reading) > (base.number or 0)


def _points_among(
    definition: tree.Definition, reading: GrammarFile, given: list[GrammarFile]
) -> bool:
    """Whether it is a placeholder that cites one of the given RFCs, or none at all."""
    if not (pointer := placeholder(definition)):
        return False
    numbers = reading.citations.numbers(pointer.text)
    return not numbers or any(each.number in numbers for each in given)


def is_new_edition(old: Entry, new: Entry, is_update: bool) -> bool:
    """Whether an RFC means its rule to replace that of an RFC which it extends.

    The name alone proves nothing. The new rule must have all the parts of the old one,
    or at least one of them if the RFC says that it updates the other.
    """
    before, after = _parts(old), _parts(new)
    is_wider = len(before) > 1 and before <= after
    is_like = is_wider or is_update and not before.isdisjoint(after)
    return is_like and not restates(old.head, new.head)


def _parts(entry: Entry) -> set[str]:
    nodes = (node for branch in entry.branches for node in tree.walk(branch))
    leaves = (n for n in nodes if isinstance(n, tree.Name | tree.String | tree.Number))
    return {printer.element(leaf).lower() for leaf in leaves}
