"""One document, indexed for the questions that are asked about its English."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from abnfc.diagnostics import Span
from abnfc.documents.file_kinds import document_format
from abnfc.documents.pages import Line
from abnfc.documents.text_files import normalized
from abnfc.infer import citations
from abnfc.infer.citations import Citations
from abnfc.infer.source_claims import Claim, claims
from abnfc.rfcs.provenance import Document
from abnfc.syntax import tree
from abnfc.syntax.source import Source, numbered_lines


@dataclass(eq=False)
class DocumentText:
    document: Document
    source: Source
    definitions: list[tree.Definition]

    @cached_property
    def whole(self) -> "DocumentText":
        """All of the document, even if only some of its sections were read."""
        return self

    @cached_property
    def citations(self) -> Citations:
        if self.whole is not self:
            return self.whole.citations
        text = self.document.text
        form = document_format(self.source.file, text)
        if form is None:
            return Citations([Line(*each) for each in numbered_lines(text)])
        if form == "text":
            return citations.of_plain_text(text)
        from abnfc.infer import markup_text  # its parsers are slow to load

        return markup_text.read(self.source.file, normalized(text), form)

    @cached_property
    def claims(self) -> list[Claim]:
        if self.whole is not self:
            return self.whole.claims
        names = {each.name.lower() for each in self.definitions} | self.uses.keys()
        nodes = (node for each in self.definitions for node in tree.nodes_in(each))
        # A prose value may be just a name, as in `host = <domain>`.
        names |= {node.text.lower() for node in nodes if isinstance(node, tree.Prose)}
        return claims(self.citations, self.source, names)

    @cached_property
    def uses(self) -> dict[str, list[tree.Name]]:
        """Where each name, in lower case, is referred to or added to with `=/`."""
        uses: dict[str, list[tree.Name]] = {}
        for each in self.definitions:
            extended = [tree.Name(each.span, each.name)] if each.incremental else []
            for node in [*extended, *tree.nodes_in(each)]:
                if isinstance(node, tree.Name):
                    uses.setdefault(node.name.lower(), []).append(node)
        return uses

    def rule_line(self, span: Span) -> int:
        """The first line of the rule that contains `span`; 0 if that is in another file."""
        index = bisect_right(self._rule_lines, span.line)
        is_here = index and span.file == self.source.file
        return self._rule_lines[index - 1] if is_here else 0

    def section(self, span: Span) -> str:
        """The label that `Claim.section` has for the same place."""
        lines = self._written_lines
        index = bisect_right(lines, span.line, key=lambda line: line.number)
        is_here = index and span.file == self.source.file
        return lines[index - 1].section if is_here else ""

    def headings(self, span: Span) -> list[str]:
        """The headings of the section that `span` lies in, and of those around it."""
        parts = self.section(span).split(".")
        labels = (".".join(parts[: depth + 1]) for depth in range(len(parts)))
        return [self._headings.get(label, "") for label in labels]

    @cached_property
    def _headings(self) -> dict[str, str]:
        return {ln.section: ln.text for ln in self.citations.lines if ln.is_heading}

    @cached_property
    def _rule_lines(self) -> list[int]:
        spans = (each.span for each in self.definitions)
        return sorted(span.line for span in spans if span.file == self.source.file)

    @cached_property
    def _written_lines(self) -> list[Line]:
        return [line for line in self.citations.lines if line.text]
