"""Facts about one published RFC, kept as data in `grammars/patches/rfcN.abnf`.

A patch is standard ABNF, and a comment before each change gives the reason:

    ; Section 3.1 leaves out the closing bracket.
    list = item *("," item)

    ; Section 7 is pseudocode.
    ; Drops: counter limit

A rule with `=` takes the place of all that the RFC says of that name, or is added.
A rule with `=/` adds to the RFC's rule. `Drops:` removes what only looks like a rule.
"""

import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from abnfc._resources import folder
from abnfc.diagnostics import Diagnostic, GrammarError, Span
from abnfc.rfcs.provenance import Document
from abnfc.syntax import tree
from abnfc.syntax.parser import parse
from abnfc.syntax.source import numbered_lines, plain

_DROPS = re.compile(r";\s*Drops:(.*)")
_is_on = ContextVar("patches", default=True)


@dataclass(frozen=True)
class Patch:
    document: Document
    definitions: list[tree.Definition]
    drops: list[tree.Name]
    reasons: dict[int, str]  # by line: the last comment before it

    def applied(
        self, published: Sequence[tree.Definition], keep: Set[str], is_whole: bool
    ) -> list[tree.Definition]:
        """The RFC's definitions as the patch changes them.

        The rules in `keep` are left alone. If only some sections were read, so that
        `is_whole` is false, the patch changes their rules and adds no others.
        """
        changes: dict[str, list[tree.Definition]] = {}
        for each in self.definitions:
            changes.setdefault(each.name.lower(), []).append(each)
        gone = {each.name.lower() for each in self.definitions if not each.incremental}
        gone |= {each.name.lower() for each in self.drops}
        last = {each.name.lower(): index for index, each in enumerate(published)}
        result = []
        for index, each in enumerate(published):
            key = each.name.lower()
            if key in keep or key not in gone:
                result.append(each)
            # A new rule stands where the old one did, and a new `=/` after the others.
            if key not in keep and (key in gone or index == last[key]):
                result += changes.pop(key, [])
        added = (d for key in changes if key not in last for d in changes[key])
        return [*result, *added] if is_whole else result


@contextmanager
def switched_off() -> Iterator[None]:
    """Read RFCs without their patches, to measure what the general methods achieve."""
    token = _is_on.set(False)
    try:
        yield
    finally:
        _is_on.reset(token)


def for_rfc(number: int | None) -> Patch | None:
    path = folder("grammars") / "patches" / f"rfc{number}.abnf"
    return read(path) if _is_on.get() and path.is_file() else None


@cache
def read(path: Path) -> Patch:
    title, text = f"patches/{path.name}", path.read_text("utf-8")
    definitions, found = parse(plain(title, text))
    faults: list[Diagnostic] = [each for each in found if each.severity == "error"]
    if faults := faults + [fault for each in definitions for fault in each.errors]:
        raise GrammarError(faults)
    drops, reasons = [], {}
    comment, is_open = list[str](), False
    for number, line in numbered_lines(text):
        dropped = _DROPS.match(line)
        if line.startswith(";") and not dropped:
            comment = [*comment, line] if is_open else [line]
        else:
            reasons[number] = " ".join(each.lstrip("; ") for each in comment).strip()
        is_open = line.startswith(";") and not dropped
        names = dropped[1].replace(",", " ").split() if dropped else ()
        drops += [tree.Name(Span(title, number), name) for name in names]
    return Patch(Document(str(path), text, title=title), definitions, drops, reasons)
