"""What to tell a user about a name that has no rule."""

import re

from abnfc.diagnostics import Span
from abnfc.documents import bundled_grammars
from abnfc.grammar.core_rules import CORE
from abnfc.infer.name_binder import rfcs
from abnfc.link.namespace import Namespace
from abnfc.link.resolver import Resolution, Resolver
from abnfc.syntax import tree

# The word by which each form of constraint is known, and the words that go with them.
_KEYWORDS = {
    "except": tree.Form.EXCEPT,
    "octets": tree.Form.OCTETS,
    "same": tree.Form.SAME,
    "up": tree.Form.UP_TO,
    "upto": tree.Form.UP_TO,
    "ignoring": tree.Form.IGNORING,
}
_SMALL_WORDS = {"hex", "of", "to", "in", "case"}


def near(name: str, *spaces: Namespace) -> str:
    from difflib import get_close_matches

    names = {key: rule.name for key, rule in CORE.items()}
    for space in spaces:
        names |= {key: entry.head.name for key, entry in space.entries.items()}
    names.pop(name.lower(), None)
    close = get_close_matches(name.lower()[:100], names, n=1, cutoff=0.7)
    return f"; did you mean {names[close[0]]}?" if close else ""


def constraint_slip(
    node: tree.Prose, home: Namespace, resolver: Resolver
) -> tuple[Span, str] | None:
    """The place and the reason, if one slip keeps prose from being a constraint.

    Prose that has more than one strange word is taken to be English.
    """
    from difflib import get_close_matches

    spaces = *home.imports, home
    text = re.sub(r'["“][^"”]*["”]|%[\w.-]+|in any case', " ", node.text)
    words = re.findall(r"[A-Za-z][\w-]*|[^\s\d()[\]/*#]", text)
    rules = [
        word
        for word in words
        if word.lower() in CORE or any(word.lower() in s.entries for s in spaces)
    ]
    others = [w.lower() for w in words if w not in rules]
    strange = [w for w in others if w not in _KEYWORDS and w not in _SMALL_WORDS]
    if len(strange) > 1 or strange and not strange[0][0].isalpha():
        return None
    if node.constraint:
        names = tree.operand_names(node)
        name = next(each for each in names if not resolver.is_rule(each, home))
        if name.name.lower() in _KEYWORDS:
            return name.span, "constraints do not nest; give one of them its own rule"
        hint = near(name.name, *spaces)
        if not (rules or hint) or name.name.lower() in ("any", "a", "an", "the", "all"):
            return None
        form = node.constraint.form.value
        return name.span, f"it reads as {form}, but no rule is named {name.name}{hint}"
    meant = [
        _KEYWORDS[keyword]
        for word in words
        if word not in rules or word.lower() == "octet" and "of" in others
        for keyword in get_close_matches(word.lower()[:20], _KEYWORDS, 1, cutoff=0.8)
    ]
    if not meant or not rules or strange == ["any"]:
        return None
    cure = f"the form is {meant[0].value}"
    if "“" in node.text:
        cure = 'write its strings with straight quotes (")'
    return node.span, f"if it is meant as a constraint, {cure}"


def why_unbound(name: str, span: Span, found: Resolution, resolver: Resolver) -> str:
    """Say why following the citations found no rule, and which flag would settle it."""
    text = found.reason + f" (line {found.line})" * (found.line not in (0, span.line))
    if found.missing:
        text += f"; for {rfcs(found.missing)}, {resolver.loader.library.cure()}"
    if found.rivals:
        text += f"; settle it with {binds(name, found, resolver)}"
    return text


def binds(name: str, found: Resolution, resolver: Resolver) -> str:
    readings = (resolver.loader.reading_at(each.head.span) for each in found.rivals)
    numbers = dict.fromkeys(reading.number for reading in readings)
    return " or ".join(f"--bind {name}=rfc{number}" for number in numbers)


def in_unmarked_block(use: tree.Name, resolver: Resolver) -> str:
    """Point at a definition that was not read as its block is not marked, if any."""
    source = resolver.loader.reading_at(use.span).source
    if not (span := source.unmarked.get(use.name.lower())):
        return ""
    place = f"line {span.line}" + f" of {span.file}" * (span.file != use.span.file)
    flag = "" if resolver.loader.options.unmarked else ", or pass --unmarked"
    return f"; {place} defines it in an unmarked block: mark that as ABNF{flag}"


def where_defined(use: tree.Name, resolver: Resolver) -> str:
    """Suggest a source for a name: the RFC that the file cites, or else a bundled one."""
    reading = resolver.loader.reading_at(use.span)
    standards = bundled_grammars.defining(use.name)
    binder = resolver.binder(reading)
    if claim := binder.best_claim(use):
        names = [f"rfc{number}" for number in claim.missing]
        can_import = len(names) == 1 and names[0] in standards
        flags = f"--import {names[0]} or --follow" if can_import else "--follow"
        return f"; {claim.reason} (line {claim.line}): pass {flags}"
    if any(each.code == "not-included" for each in reading.source.warnings):
        return "; pass --follow to look for it in the files that are included"
    if binder.evidence.cited and reading.source.is_document:
        return "; pass --follow to look for it in the RFCs that are cited"
    if not standards:
        return ""
    imports = [f"--import {name}" for name in standards]
    return f"; it is defined in {' and '.join(standards)} ({' or '.join(imports)})"
