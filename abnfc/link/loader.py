"""Read what a user names, and each RFC that it leads to, into namespaces."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from abnfc.diagnostics import Span, error, refusal
from abnfc.documents import bundled_grammars, text_files
from abnfc.documents.grammar_text import file_text, read_text
from abnfc.link import patches, profiles
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Entry, Namespace
from abnfc.options import Options
from abnfc.rfcs.applied_errata import Corrector
from abnfc.rfcs.library import Library, number_of
from abnfc.rfcs.provenance import Document
from abnfc.syntax.parser import parse


class Named(NamedTuple):
    """What an argument stands for."""

    document: Document
    sections: tuple[str, ...] = ()


def split_section(argument: str) -> tuple[str, tuple[str, ...]]:
    """Split `rfc3339#5.6` at the `#`, unless a file has that whole name."""
    name, _, section = argument.rpartition("#")
    if name and section and os.sep not in section and not os.path.exists(argument):
        return name, (section,)
    return argument, ()


def rfc_number(name: str) -> int | None:
    """The number, if the name is an RFC's and neither a file nor a bundled standard."""
    is_file = os.path.exists(name) and not os.path.isdir(name)
    return None if is_file or bundled_grammars.find(name) else number_of(name)


def is_following(arguments: Sequence[str], options: Options) -> bool:
    """Whether citations are followed: --follow is given, or an RFC is named by number."""
    named = (*arguments, *options.imports, *options.overrides)
    return options.follow or any(rfc_number(split_section(each)[0]) for each in named)


def _bundled(grammar: bundled_grammars.Bundled) -> Named:
    path, number = str(grammar.path), number_of(grammar.name)
    return Named(Document(path, file_text(path), True, filed_as=number))


class Loader:
    def __init__(self, options: Options, arguments: Sequence[str]) -> None:
        self.options = options
        self.library = Library(options.rfc_dirs, options.fetch)
        self.corrector = Corrector(self.library, options.errata)
        self.is_following = is_following(arguments, options)
        self.readings: list[GrammarFile] = []
        self.spaces: list[Namespace] = []  # all but the grammar's own
        # These are called for each file that is read into one of those namespaces.
        self.on_load: list[Callable[[GrammarFile], None]] = []
        self._by_file: dict[str, GrammarFile] = {}
        self._imported: dict[tuple[str, tuple[str, ...]], GrammarFile] = {}
        self._whole_rfcs: dict[int, GrammarFile] = {}
        self._cited: dict[int, GrammarFile | None] = {}
        self._lowered: dict[int, str] = {}

    def find(self, argument: str) -> Named:
        name, sections = split_section(argument)
        standard = bundled_grammars.find(name)
        # A bundled standard has no sections, so those have to come from the RFC.
        is_part = standard and sections and not os.path.isfile(name)
        if number := number_of(name) if is_part else rfc_number(name):
            return Named(self.required(number, name), sections)
        if standard:
            return _bundled(standard)
        document = Document(name, file_text(name))
        if document.number and name != text_files.STDIN and os.path.isfile(name):
            document = replace(document, published=text_files.bytes_of(name))
        return Named(document, sections)

    def required(self, number: int, name: str) -> Document:
        if document := self.library.rfc(number):
            return document
        raise refusal(
            Span(name),
            f"RFC {number} is not at hand: {self.library.cure()};"
            f" the bundled grammars are {', '.join(bundled_grammars.names())}",
        )

    def read(
        self, named: Named, space: Namespace, *, may_be_empty: bool = False
    ) -> GrammarFile:
        """Read one grammar. The caller adds its definitions to `space`."""
        reading = self._read(named, space, may_be_empty)
        document, is_whole = reading.document, not named.sections
        if reading.is_profile:
            self._inherit(reading, {})
        elif reading.source.is_document and not is_whole:
            whole = Named(document)
            reading.read_whole = lambda: self._import(whole, may_be_empty=True)
        elif document.number and (reading.source.is_document or document.is_bundled):
            self._whole_rfcs.setdefault(document.number, reading)
        return reading

    def _inherit(self, profile: GrammarFile, known: dict[str, GrammarFile]) -> None:
        """Give a profile the rules of its bases. A base in `known` is not read again."""
        inherited = []
        for name in bundled_grammars.named(profile.source.file).bases:
            if name not in known:
                named = _bundled(bundled_grammars.named(name))
                base = known[name] = self._read(named, profile.space)
                base.is_base = True
                self._inherit(base, known)
                inherited.append(base.definitions)
        profile.definitions = profiles.with_inherited(profile.definitions, inherited)

    def _read(
        self, named: Named, space: Namespace, may_be_empty: bool = False
    ) -> GrammarFile:
        document, sections = named
        follow = self.is_following if document.filed_as else self.options.follow
        is_standard = document.is_bundled and space.origin
        strict = self.options.strict and not is_standard and not self._is_cited(space)
        name = text_files.name_of(document.path)
        if document.is_bundled:
            name = Path(name).stem
        is_published = follow and not document.is_bundled
        patch = patches.for_rfc(document.number) if is_published else None
        may_be_empty |= bool(patch and patch.definitions and not sections)
        source = read_text(
            name,
            document.text,
            sections,
            follow,
            unmarked=self.options.unmarked,
            may_be_empty=may_be_empty,
        )
        definitions, found = parse(source, strict)
        if not (
            definitions or may_be_empty or any(d.severity == "error" for d in found)
        ):
            found.append(error(Span(name), "it has no rules", code="no-rules"))
        reading = GrammarFile(
            document, source, definitions, found, follow, space, sections
        )
        reading.definitions, reading.applied = self.corrector.corrected(
            document.number, reading.definitions
        )
        if patch:
            _patch(reading, patch)
        self.readings.append(reading)
        changes = [*reading.applied, *([patch.document] if patch else [])]
        for file in name, *source.included, *(each.title for each in changes):
            self._by_file.setdefault(file, reading)
        return reading

    def _is_cited(self, space: Namespace) -> bool:
        return any(f"rfc{number}" == space.origin for number in self._cited)

    def imported(self, argument: str) -> GrammarFile:
        return self._import(self.find(argument))

    def standards(self, reading: GrammarFile) -> list[Namespace]:
        """What a bundled standard imports."""
        if not reading.document.is_bundled:
            return []
        own = bundled_grammars.with_bases(reading.source.file)
        wanted = (bundled_grammars.named(n) for each in own for n in each.imports)
        imported = (self._import(_bundled(g)).space for g in wanted if g not in own)
        return list(dict.fromkeys(imported))

    def _import(self, named: Named, *, may_be_empty: bool = False) -> GrammarFile:
        key = os.path.realpath(named.document.path), named.sections
        if key not in self._imported:
            space = self._namespace(named.document)
            reading = self.read(named, space, may_be_empty=may_be_empty)
            self._imported[key] = reading
            space.add(reading.definitions)
            space.imports = self.standards(reading)
            for hook in self.on_load:
                hook(reading)
        return self._imported[key]

    def _namespace(self, document: Document) -> Namespace:
        words = re.findall("[a-z0-9]+", Path(document.name).stem.lower())
        origin = "-".join(words) or "import"
        while any(space.origin == origin for space in self.spaces):
            origin += "-2"
        numbers = re.findall("[1-9][0-9]{2,4}", origin)
        if document.is_bundled:
            numbers += map(str, bundled_grammars.named(Path(document.path).stem).rfcs)
        known = {f"rfc{number}" for number in numbers}.intersection(
            bundled_grammars.names()
        )
        labels = [origin, *words, *numbers]
        labels += [
            label for name in known for label in bundled_grammars.named(name).labels
        ]
        self.spaces.append(Namespace(origin, frozenset(map(str.lower, labels))))
        return self.spaces[-1]

    def is_inherited(self, entry: Entry) -> bool:
        """Whether a profile has taken the rule over from a base, and left it alone."""
        return all(self.reading_at(each.span).is_base for each in entry.definitions)

    def reading_at(self, span: Span) -> GrammarFile:
        return self._by_file.get(span.file) or self.readings[0]

    def cited(self, number: int, name: str = "") -> GrammarFile | None:
        """An RFC's rules, or None if it is not at hand.

        A bundled standard may leave out an appendix; for a `name` that it lacks, the
        RFC itself is asked.
        """
        if number not in self._cited:
            self._cited[number] = None
            self._cited[number] = self._whole_rfcs.get(number) or self._first_cited(
                number
            )
        reading = self._cited[number]
        if not (name and reading and reading.document.is_bundled):
            return reading
        is_known = name in reading.space.entries or name in reading.uses
        document = None if is_known else self.library.rfc(number)
        if document and _has_head(document.text.lower(), name):
            return self._import(Named(document), may_be_empty=True)
        return reading

    def _first_cited(self, number: int) -> GrammarFile | None:
        if f"rfc{number}" in bundled_grammars.names():
            return self._import(_bundled(bundled_grammars.named(f"rfc{number}")))
        document = self.library.rfc(number)
        return self._import(Named(document), may_be_empty=True) if document else None

    def is_at_hand(self, number: int) -> bool:
        is_known = (
            number in self._whole_rfcs or f"rfc{number}" in bundled_grammars.names()
        )
        return is_known or bool(self.library.rfc(number))

    def may_define(self, number: int, name: str) -> bool:
        """Whether an RFC may define the name. Searching its text is faster than parsing it."""
        if reading := self._whole_rfcs.get(number):
            return name in reading.space.entries
        return _has_head(self._lowered_text(number), name)

    def may_mention(self, number: int, name: str) -> bool:
        return name in self._lowered_text(number)

    def _lowered_text(self, number: int) -> str:
        if number not in self._lowered:
            if reading := self._whole_rfcs.get(number):
                text = reading.document.text
            elif f"rfc{number}" in bundled_grammars.names():
                text = bundled_grammars.named(f"rfc{number}").path.read_text("utf-8")
            else:
                document = self.library.rfc(number)
                text = document.text if document else ""
                if document and (patch := patches.for_rfc(number)):
                    text += f"\n{patch.document.text}"
            self._lowered[number] = text.lower()
        return self._lowered[number]

    def inputs(self) -> Iterable[str]:
        """The files that were read and the folders that were searched."""
        for reading in self.readings:
            yield reading.document.path
            yield from reading.source.included
        yield from self.library.consulted


def _patch(reading: GrammarFile, patch: patches.Patch) -> None:
    """Apply the patch, except to the rules that a requested erratum has changed."""
    errata, before = {each.title for each in reading.applied}, reading.definitions
    corrected = {each.name.lower() for each in before if each.span.file in errata}
    after = patch.applied(before, corrected, is_whole=not reading.sections)
    stale = {w for d in before for w in d.warnings} - {
        w for d in after for w in d.warnings
    }
    reading.diagnostics = [each for each in reading.diagnostics if each not in stale]
    reading.definitions, reading.patch = after, patch
    reading.added = {d.name.lower() for d in after} - {d.name.lower() for d in before}


def _has_head(lowered: str, name: str) -> bool:
    """Whether a rule of that name may start somewhere in the text."""
    for found in re.finditer(rf"{re.escape(name)}>?\s*:{{0,2}}=", lowered):
        before = lowered[max(found.start() - 100, 0) : found.start()]
        if not re.split(r"[\n>\[<]", before)[-1].strip():
            return True
    return False
