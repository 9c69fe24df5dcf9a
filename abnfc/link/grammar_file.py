"""One file as it was read: its rules, and what it says about them."""

from collections.abc import Callable, Set
from dataclasses import dataclass, field
from functools import cached_property

from abnfc.diagnostics import Diagnostic, Span
from abnfc.infer.document_text import DocumentText
from abnfc.link.namespace import Namespace
from abnfc.link.patches import Patch
from abnfc.rfcs.provenance import Document


@dataclass(eq=False)
class GrammarFile(DocumentText):
    diagnostics: list[Diagnostic]  # besides those that definitions hold
    follow: bool  # the loader has decided that --follow applies to this file
    space: Namespace
    sections: tuple[str, ...] = ()
    # If only some sections were read, this reads the whole document.
    read_whole: Callable[[], "GrammarFile"] | None = None
    applied: list[Document] = field(default_factory=list)  # errata
    patch: Patch | None = None
    added: Set[str] = frozenset()  # the names, in lower case, that only its patch has
    is_base: bool = False  # it was read for a profile, which has its definitions

    @property
    def number(self) -> int | None:
        return self.document.number

    @property
    def label(self) -> str:
        return f"rfc{self.number}" if self.number else self.document.name

    @property
    def binds_by_citations(self) -> bool:
        """Whether its English decides where names come from. Bundled files have imports."""
        return self.follow and not self.document.is_bundled

    @property
    def is_published(self) -> bool:
        """Whether it is a followed RFC, whose gaps are unknowns since no user can mend it."""
        return self.binds_by_citations and bool(self.number)

    @property
    def is_profile(self) -> bool:
        return self.document.is_bundled and not self.number

    def is_patched_at(self, span: Span) -> bool:
        return bool(self.patch and span.file == self.patch.document.title)

    @cached_property
    def whole(self) -> "GrammarFile":
        return self.read_whole() if self.read_whole else self
