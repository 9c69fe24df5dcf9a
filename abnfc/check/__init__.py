"""From what a user names to a checked grammar, or to every reason why not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from abnfc.check.analysis import reachable, reaching_unknowns
from abnfc.check.linking import Linker
from abnfc.check.lint import lint
from abnfc.check.model import Grammar, Rule
from abnfc.check.namespace import Namespace
from abnfc.diagnostics import Diagnostic, GrammarError, Span, error
from abnfc.options import Options
from abnfc.rfcs.provenance import Document
from abnfc.syntax import bundled, files
from abnfc.syntax.parser import parse
from abnfc.syntax.reading import file_text, read_text
from abnfc.syntax.source import Source
from abnfc.syntax.tree import Definition

__all__ = ["Checked", "Options", "check_files", "check_text"]


@dataclass(frozen=True)
class Checked:
    grammar: Grammar
    main: Namespace
    _start: tuple[str, ...]
    _found: list[Diagnostic]
    documents: tuple[Document, ...]  # every file that was read

    @cached_property
    def start(self) -> list[Rule]:
        """The rules that the options name; the linker has made sure of each."""
        return [rule for name in self._start if (rule := self.grammar.find(name))]

    @cached_property
    def narrowed(self) -> Grammar:
        """Only what the start rules reach, if any are named."""
        keys = [rule.key for rule in self.start]
        return reachable(self.grammar, keys) if keys else self.grammar

    @property
    def unknowns_sentence(self) -> str:
        """How many of the rules that are kept depend on an unknown; "" if none does."""
        count = len(reaching_unknowns(self.narrowed))
        verb = "depends" if count == 1 else "depend"
        total = len(self.narrowed.rules)
        return f"{count} of {total} rules {verb} on an unknown" if count else ""

    @cached_property
    def warnings(self) -> tuple[Diagnostic, ...]:
        linted = lint(self.main, self.grammar, self.start, self._start, self.narrowed)
        return _in_order([*self._found, *linted])


def check_files(
    paths: Sequence[str],
    options: Options,
    *,
    every_fault: bool = False,
    allow_empty: bool = False,
) -> Checked:
    """Files given together are one namespace."""
    if not paths:
        raise TypeError("name at least one grammar")
    checker = _Checker(options)
    sources = [checker.read(path, options.sections) for path in dict.fromkeys(paths)]
    own = [name for path in paths if (b := bundled.find(path)) for name in b.imports]
    return checker.check(sources, own)


def check_text(text: str, options: Options) -> Checked:
    return _Checker(options).check([read_text("<grammar>", text, options.sections)], [])


class _Checker:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.diagnostics: list[Diagnostic] = []
        self.imported: dict[Path, Namespace] = {}
        self.documents: list[Document] = []

    def read(self, argument: str, sections: Sequence[str] = ()) -> Source:
        standard, text = bundled.find(argument), file_text(argument)
        path = str(standard.path) if standard else argument
        self.documents.append(Document(path, text, bool(standard)))
        return read_text(files.name_of(argument), text, sections, self.options.follow)

    def check(self, sources: list[Source], standards: list[str]) -> Checked:
        main, file = Namespace(), sources[0].file
        if self.options.sections and not any(source.is_document for source in sources):
            self.diagnostics.append(
                error(
                    Span(file),
                    "--section needs a document, and this is a plain grammar",
                )
            )
        for source in sources:
            main.add(self.definitions(source, self.options.strict))
        given = list(dict.fromkeys(map(self.load, self.options.imports)))
        main.imports = list(dict.fromkeys([*given, *map(self.standard, standards)]))
        for argument in self.options.imports:
            if not bundled.find(argument):  # what it borrows, the other imports supply
                space = self.load(argument)
                space.imports = [other for other in given if other is not space]
        for path in self.options.overrides:
            main.override(
                self.definitions(self.read(path), self.options.strict),
                self.imported.values(),
            )
        linker = Linker(main, self.options)
        grammar = linker.link(file)
        found = self.diagnostics + linker.diagnostics
        if errors := [each for each in found if each.severity == "error"]:
            # What was left out of a document may be why a rule is undefined.
            errors += [each for source in sources for each in source.warnings]
            raise GrammarError(_in_order(errors))
        return Checked(grammar, main, self.options.start, found, tuple(self.documents))

    def definitions(
        self, source: Source, strict: bool, quiet: bool = False
    ) -> list[Definition]:
        definitions, found = parse(source, strict, self.options.follow)
        if not definitions and not any(each.severity == "error" for each in found):
            found.append(error(Span(source.file), "it has no rules"))
        self.diagnostics += [d for d in found if d.severity == "error" or not quiet]
        return definitions

    def standard(self, name: str) -> Namespace:
        return self.load(str(bundled.named(name).path))

    def load(self, argument: str) -> Namespace:
        """An import's namespace. Its warnings are its own author's business."""
        standard = bundled.find(argument)
        path = (standard.path if standard else Path(argument)).resolve()
        if path not in self.imported:
            words = re.findall("[a-z0-9]+", Path(argument).stem.lower())
            origin = "-".join(words) or "import"
            while any(space.origin == origin for space in self.imported.values()):
                origin += "-2"
            numbers = re.findall("[1-9][0-9]{2,4}", origin)
            known = {f"rfc{number}" for number in numbers}.intersection(bundled.names())
            labels = [origin, *words, *numbers]
            labels += [label for name in known for label in bundled.named(name).labels]
            space = self.imported[path] = Namespace(
                origin, frozenset(map(str.lower, labels))
            )
            strict = self.options.strict and not standard
            space.add(self.definitions(self.read(argument), strict, quiet=True))
            space.imports = (
                [self.standard(name) for name in standard.imports] if standard else []
            )
        return self.imported[path]


def _in_order(diagnostics: list[Diagnostic]) -> tuple[Diagnostic, ...]:
    files = list(dict.fromkeys(each.file for each in diagnostics))
    return tuple(
        sorted(
            dict.fromkeys(diagnostics),
            key=lambda d: (files.index(d.file), d.line, d.column),
        )
    )
