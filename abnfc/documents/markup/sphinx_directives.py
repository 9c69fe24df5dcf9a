"""Sphinx's directives for code, which reStructuredText and MyST share."""

import re
from functools import partial

from abnfc.diagnostics import Span
from abnfc.documents.markup.document_parts import Code, Include, Reader
from abnfc.documents.markup.includes import line_ranges

CODE = ("code", "code-block", "sourcecode", "parsed-literal")
OPTION = re.compile(r"\s*:([\w-]+):(?:\s|$)(.*)")
_UNSUPPORTED = ("pyobject", "diff", "prepend", "append", "parser")


def included(
    name: str,
    target: str,
    options: dict[str, str],
    span: Span,
    reader: Reader,
    language: str = "",
) -> Include | Code:
    """What `include` or `literalinclude` brings: markup for `reader`, or code."""
    obstacles = (f":{o}: is not supported" for o in _UNSUPPORTED if o in options)
    selection = partial(_selected, options)
    include = Include(target, span, selection=selection, obstacle=next(obstacles, ""))
    if name == "include" and options.keys().isdisjoint(["code", "literal"]):
        return include._replace(reader=reader)
    return Code([include], options.get("code") or options.get("language") or language)


def _selected(options: dict[str, str], rows: list[str]) -> list[int]:
    """The rows that an include's options ask for; none if they name a missing one."""
    kept = list(range(len(rows)))
    try:
        low, high = (options.get(name) for name in ("start-line", "end-line"))
        kept = kept[int(low) if low else None : int(high) if high else None]
        for name in "start-after", "start-at", "end-before", "end-at":
            if name in options:
                at = [options[name] in rows[index] for index in kept].index(True)
                at += name in ("start-after", "end-at")
                kept = kept[at:] if name.startswith("start") else kept[:at]
    except ValueError:
        return []
    if "lines" in options:
        return [kept[i] for i in line_ranges(options["lines"])([""] * len(kept))]
    return kept
