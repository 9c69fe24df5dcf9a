"""One file as it was read: its rules, and what it says about them."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from abnfc.diagnostics import Diagnostic, Span
from abnfc.infer.prose_references import ELSEWHERE
from abnfc.link.namespace import Namespace
from abnfc.link.patches import Patch
from abnfc.rfcs.provenance import Document
from abnfc.syntax import tree
from abnfc.syntax.source import Source

if TYPE_CHECKING:
    from abnfc.infer.citations import Citations
    from abnfc.infer.source_claims import Claim


@dataclass(eq=False)
class GrammarFile:
    document: Document
    source: Source
    definitions: list[tree.Definition]
    diagnostics: list[Diagnostic]  # besides those that definitions hold
    follow: bool
    space: Namespace
    sections: tuple[str, ...] = ()
    # If only some sections were read, this reads the whole document.
    read_whole: Callable[[], "GrammarFile"] | None = None
    applied: list[Document] = field(default_factory=list)  # errata
    patch: Patch | None = None
    bases: list["GrammarFile"] = field(default_factory=list)  # of a profile
    is_base: bool = False  # it was read for a profile, which has its definitions

    @property
    def number(self) -> int | None:
        return self.document.number

    @property
    def label(self) -> str:
        return f"rfc{self.number}" if self.number else self.document.name

    @property
    def is_published(self) -> bool:
        """An RFC under --follow: what it leaves open, no user can go and correct."""
        return self.follow and bool(self.number) and not self.document.is_bundled

    @property
    def is_profile(self) -> bool:
        return self.document.is_bundled and not self.number

    def is_patched_at(self, span: Span) -> bool:
        return bool(self.patch and span.file == self.patch.document.title)

    @property
    def is_classic(self) -> bool:
        """Its rules are in classic BNF."""
        return any(block.conventions.is_classic for block in self.source.blocks[:1])

    @cached_property
    def whole(self) -> "GrammarFile":
        return self.read_whole() if self.read_whole else self

    @cached_property
    def citations(self) -> "Citations":
        from abnfc.infer import citations

        if self.whole is not self:
            return self.whole.citations
        return citations.read(self.source.file, self.document.text)

    @cached_property
    def claims(self) -> "list[Claim]":
        from abnfc.infer.source_claims import claims

        if self.whole is not self:
            return self.whole.claims
        names = {each.name.lower() for each in self.definitions} | self.uses.keys()
        return claims(self.citations, self.source, names)

    @cached_property
    def uses(self) -> dict[str, list[tree.Name]]:
        """Where each name is referred to, or added to with `=/`."""
        uses: dict[str, list[tree.Name]] = {}
        for each in self.definitions:
            nodes = [node for branch in each.branches for node in tree.walk(branch)]
            for node in [tree.Name(each.span, each.name)] * each.incremental + nodes:
                if isinstance(node, tree.Prose) and node.text.endswith(ELSEWHERE):
                    node = tree.Name(node.span, node.text.removesuffix(ELSEWHERE))
                if isinstance(node, tree.Name):
                    uses.setdefault(node.name.lower(), []).append(node)
        return uses

    def rule_line(self, span: Span) -> int:
        """Where the rule starts that `span` lies in; 0 if it lies in another file."""
        index = bisect_right(self._rule_lines, span.line)
        is_here = index and span.file == self.source.file
        return self._rule_lines[index - 1] if is_here else 0

    def comments_at(self, span: Span) -> str:
        """Those of the rule that `span` lies in, in lower case."""
        return self._comments.get(self.rule_line(span), "")

    def comments_on(self, use: tree.Name) -> bool:
        """Whether a comment in the same rule has the name and may cite something."""
        comments = self.comments_at(use.span)
        return use.name.lower() in comments and ("[" in comments or "rfc" in comments)

    def section(self, span: Span) -> str:
        """As the claims call it."""
        lines = self._written_lines
        index = bisect_right(lines, span.line, key=lambda line: line[0])
        return lines[index - 1][1] if index and span.file == self.source.file else ""

    def headings(self, span: Span) -> list[str]:
        """Of the section that `span` lies in, and of those around it."""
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
    def _comments(self) -> dict[int, str]:
        comments: dict[int, list[str]] = {}
        for number, text in (ln for block in self.source.blocks for ln in block.lines):
            if ";" in text:
                rule_line = self.rule_line(Span(self.source.file, number))
                comments.setdefault(rule_line, []).append(text.partition(";")[2])
        return {line: " ".join(texts).lower() for line, texts in comments.items()}

    @cached_property
    def _written_lines(self) -> list[tuple[int, str]]:
        return [(ln.number, ln.section) for ln in self.citations.lines if ln.text]
