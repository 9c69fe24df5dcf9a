"""What to tell a user about a name that has no rule."""

from abnfc.diagnostics import Span
from abnfc.documents import bundled_grammars
from abnfc.grammar.core_rules import CORE
from abnfc.link.namespace import Namespace
from abnfc.link.resolver import Resolution, Resolver
from abnfc.syntax import tree


def near(name: str, *spaces: Namespace) -> str:
    from difflib import get_close_matches

    names = {key: rule.name for key, rule in CORE.items()}
    for space in spaces:
        names |= {key: entry.head.name for key, entry in space.entries.items()}
    names.pop(name.lower(), None)
    close = get_close_matches(name.lower()[:100], names, n=1, cutoff=0.7)
    return f"; did you mean {names[close[0]]}?" if close else ""


def why_unbound(name: str, span: Span, found: Resolution, resolver: Resolver) -> str:
    """Under --follow: what the evidence came to, and what would settle it."""
    text = found.reason + f" (line {found.line})" * (found.line not in (0, span.line))
    if found.missing:
        from abnfc.infer.source_evidence import rfcs

        text += f"; for {rfcs(found.missing)}, {resolver.loader.library.cure()}"
    if found.rivals:
        text += f"; settle it with {binds(name, found, resolver)}"
    return text


def binds(name: str, found: Resolution, resolver: Resolver) -> str:
    readings = (resolver.loader.reading_at(each.head.span) for each in found.rivals)
    numbers = dict.fromkeys(reading.number for reading in readings)
    return " or ".join(f"--bind {name}=rfc{number}" for number in numbers)


def where_defined(use: tree.Name, resolver: Resolver) -> str:
    """Without --follow: by what the file says, and only then by the name alone."""
    from abnfc.infer.source_claims import ClaimKind

    reading = resolver.loader.reading_at(use.span)
    standards = bundled_grammars.defining(use.name)
    evidence = resolver.binder(reading).evidence
    for kind in ClaimKind.NAMED, ClaimKind.BLANKET:
        leads = evidence.leads(kind, use)
        for lead in leads.near + leads.far:
            if names := [f"rfc{number}" for number in lead.numbers]:
                imports = [
                    f"--import {name} or " for name in names if name in standards
                ]
                flags = "".join(imports[:1] if len(names) == 1 else []) + "--follow"
                return f"; {lead.reason} (line {lead.line}): pass {flags}"
    if evidence.cited and reading.source.is_document:
        return "; pass --follow to look for it in the RFCs that are cited"
    if not standards:
        return ""
    imports = [f"--import {name}" for name in standards]
    return f"; it is defined in {' and '.join(standards)} ({' or '.join(imports)})"
