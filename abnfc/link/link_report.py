"""What linking has to tell: errors, warnings, and where each name came from."""

from typing import NamedTuple

from abnfc.diagnostics import Diagnostic, Span, error, warning
from abnfc.grammar.core_rules import CORE
from abnfc.infer.prose_references import Reference, reference
from abnfc.link import undefined_hints
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Namespace
from abnfc.link.resolver import Resolution, Resolver
from abnfc.syntax import printer, tree

# Looking for a near name takes time in proportion to the whole grammar.
_MAX_SUGGESTIONS = 50


class Origin(NamedTuple):
    """What a name or a prose value was taken for, and why."""

    span: Span
    subject: str  # the name, or the prose in its brackets
    target: str  # such as rfc7230.token; "" if it stays unknown
    reason: str
    line: int = 0  # of the evidence


class LinkReport:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.loader = resolver, resolver.loader
        self.options = self.loader.options
        self.diagnostics: list[Diagnostic] = []
        self.origins: dict[tuple[str, str, str], Origin] = {}
        self._undefined: set[tuple[Namespace, str]] = set()

    def undefined(self, use: tree.Name, found: Resolution, home: Namespace) -> None:
        if (home, use.name.lower()) in self._undefined:
            return
        self._undefined.add((home, use.name.lower()))
        if found.is_imported:
            self.rival_imports(use.name, use.span, found)
            return
        why = undefined_hints.why_unbound(use.name, use.span, found, self.resolver)
        self.note(use.span, use.name, "", why or "it is not defined")
        # The user can supply a missing RFC, but cannot fill a gap in a published one.
        is_gap = self.resolver.is_published(use.span) and not found.needs_missing
        if self.options.allow_undefined or is_gap:
            message = f"undefined rule {use.name} is taken as an unknown"
            message += f": {why}" if why else ""
            message += undefined_hints.in_unmarked_block(use, self.resolver)
            if is_gap and not found.rivals and len(self._undefined) <= _MAX_SUGGESTIONS:
                message += undefined_hints.near(use.name, home)
            self.diagnostics.append(_unknown(use.span, message, found))
        else:
            cure = self.cure(use, found, home)
            cure = cure or "; define it, or pass --import or --allow-undefined"
            self.fault(use.span, f"undefined rule {use.name}{cure}")

    def cure(self, use: tree.Name, found: Resolution, home: Namespace) -> str:
        if unmarked := undefined_hints.in_unmarked_block(use, self.resolver):
            return unmarked
        if len(self._undefined) > _MAX_SUGGESTIONS:
            return ""
        near = undefined_hints.near(use.name, *home.imports, home)
        if not found.reason:
            return undefined_hints.where_defined(use, self.resolver) + near
        why = undefined_hints.why_unbound(use.name, use.span, found, self.resolver)
        return f": {why}" + ("" if found.missing else near)

    def rival_imports(self, name: str, span: Span, found: Resolution) -> None:
        origins = " and ".join(str(entry.home.origin) for entry in found.rivals)
        cure = f"say which with a rule such as {name} = <{name}, see [{found.rivals[0].home.origin}]>"
        notes = [(entry.head.span, "defined here") for entry in found.rivals]
        message = f"{name} could come from {origins}: {cure}"
        self.diagnostics.append(error(span, message, *notes))

    def pointer(
        self, node: tree.Prose, wanted: Reference, found: Resolution, home: Namespace
    ) -> None:
        """Say why prose that points at a rule leads nowhere."""
        cited = [space for space in home.imports if space.labels & wanted.cites]
        if found.is_imported and found.rivals:
            self.rival_imports(wanted.name, node.span, found)
            return
        if found.reason and not found.entry:
            why = undefined_hints.why_unbound(
                wanted.name, node.span, found, self.resolver
            )
        elif cited and not home.origin:
            why = f"it cites {cited[0].origin}, which does not define {wanted.name}"
            why += undefined_hints.near(wanted.name, cited[0])
        else:
            return
        message = f"this prose is taken as an unknown: {why}"
        self.diagnostics.append(_unknown(node.span, message, found))

    def near_constraint(self, node: tree.Prose, home: Namespace) -> None:
        """Warn of prose that was probably meant as a constraint."""
        if len(self.diagnostics) > _MAX_SUGGESTIONS:
            return
        if slip := undefined_hints.constraint_slip(node, home, self.resolver):
            span, why = slip
            message = f"this prose is taken as an unknown: {why}"
            self.diagnostics.append(warning(span, message, code="undefined"))

    def doubt_import(self, node: tree.Node, found: Resolution, home: Namespace) -> None:
        if not (isinstance(node, tree.Prose) and found.is_imported and found.entry):
            return
        wanted, space = reference(node.text, "own"), found.entry.home
        if not wanted or home.origin or space.labels & wanted.cites:
            return
        if all(any(map(str.isdigit, each)) for each in (wanted.cites, space.labels)):
            name = found.entry.head.name
            message = (
                f"{name} is taken from {space.origin}, which is not the RFC cited here"
            )
            self.diagnostics.append(warning(node.span, message, code="other-rfc"))

    def record(self, node: tree.Name | tree.Prose, found: Resolution) -> None:
        if not (found.reason and found.is_found):
            return
        target = CORE[found.core].name if found.core else ""
        if entry := found.entry:
            source = entry.home.origin or self.loader.reading_at(entry.head.span).label
            target = f"{source}.{entry.head.name}"
        span, reading = node.span, self.loader.reading_at(node.span)
        if found.line and reading.is_patched_at(span):  # the evidence is in the RFC
            span = Span(reading.source.file, found.line)
        self.note(span, printer.element(node), target, found.reason, found.line)

    def patched(self, definition: tree.Definition, reading: GrammarFile) -> None:
        if reading.patch and reading.is_patched_at(span := definition.span):
            target = f"{reading.label}.{definition.name}, patched"
            self.note(span, definition.name, target, reading.patch.reasons[span.line])

    def note(
        self, span: Span, subject: str, target: str, reason: str, line: int = 0
    ) -> None:
        origin = Origin(span, subject, target, reason, line)
        self.origins.setdefault((span.file, subject.lower(), target), origin)

    def fault(self, span: Span, message: str) -> None:
        self.diagnostics.append(error(span, message))


def _unknown(span: Span, message: str, found: Resolution) -> Diagnostic:
    if found.missing:
        return warning(span, message, code="missing-rfc")
    return warning(span, message, code="undefined")
