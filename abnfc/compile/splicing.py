"""Splice the files of templates/runtime into one namespace."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from abnfc._resources import folder
from abnfc.compile import module_parts, runtime_files
from abnfc.compile.runtime_files import (
    Import,
    RuntimeDefinition,
    RuntimeFile,
    SpliceError,
)
from abnfc.grammar.analysis import closure

# The file that stands in for the compiled grammar.
STAND_IN = "compiled"
# A file that abnfc's own tools load too. A module gets only the definitions that it uses.
_CATALOGUE = "mutations"
# Names that the templates define.
_RESERVED_PREFIXES = ("match_", "generate_", "_match_", "_generate_")
_RESERVED = ("RULES", "Unpack")


@dataclass(frozen=True)
class Runtime:
    imports: frozenset[Import]
    public_names: list[str]
    interface: str  # the public definitions, and what it takes to define them
    before_grammar: str
    after_grammar: str
    stand_in: str  # takes the grammar's place in a shared runtime
    files: list[RuntimeFile]


def heading(text: str) -> str:
    comment = textwrap.indent(text, "# ", lambda _: True).replace("# \n", "#\n")
    return f"# {'-' * 86}\n{comment}\n"


@cache
def runtime(wanted: module_parts.Parts) -> Runtime:
    names = [name for part in wanted for name in module_parts.FILES[part]]
    return spliced(folder("templates") / "runtime", names)


def spliced(package: Path, names: Iterable[str]) -> Runtime:
    """The named files and all that they import."""
    files = _in_order(_with_imports(package, names))
    files = [_used_part(f, files) if f.name == _CATALOGUE else f for f in files]
    _check_names(files)
    interface = _interface(files)
    sections = {file.name: _section(file, interface) for file in files}
    at = list(sections).index(STAND_IN)
    before, after = [*sections.values()][:at], [*sections.values()][at + 1 :]
    return Runtime(
        imports=frozenset(each for file in files for each in file.imports),
        public_names=list(dict.fromkeys(d.name for d in interface if d.is_public)),
        interface=_joined(interface, files),
        before_grammar="\n\n".join(filter(None, before)),
        after_grammar="\n\n".join(filter(None, after)),
        stand_in=sections[STAND_IN],
        files=files,
    )


def _used_part(catalogue: RuntimeFile, files: list[RuntimeFile]) -> RuntimeFile:
    others = (d for file in files if file is not catalogue for d in file.definitions)
    mentions = {each.name: each.mentions for each in catalogue.definitions}
    wanted = mentions.keys() & {name for each in others for name in each.mentions}
    used = closure(wanted, lambda name: mentions.get(name, ()))
    return replace(
        catalogue,
        imports=[each for each in catalogue.imports if each.binds in used],
        definitions=[each for each in catalogue.definitions if each.name in used],
    )


def _with_imports(package: Path, names: Iterable[str]) -> dict[str, RuntimeFile]:
    """Those that the first name needs come first."""
    files: dict[str, RuntimeFile] = {}
    for root in names:
        todo = [root]
        for name in todo:
            if name not in files:
                files[name] = runtime_files.read(package / f"{name}.py")
                todo += files[name].uses
    return files


def _in_order(files: dict[str, RuntimeFile]) -> list[RuntimeFile]:
    """Each after those that it imports, and the files of one part together."""
    sorter = TopologicalSorter({name: file.uses for name, file in files.items()})
    try:
        sorter.prepare()
    except CycleError as error:
        raise SpliceError(f"imports go in a circle: {error.args[1]}") from None
    ordered, ready = [], list[str]()
    while ready := sorted([*ready, *sorter.get_ready()], key=list(files).index):
        ordered.append(files[ready[0]])
        sorter.done(ready.pop(0))
    return ordered


def _check_names(files: list[RuntimeFile]) -> None:
    owners: dict[str, str] = {}
    for name, owner in _bindings(files):
        if name in _RESERVED or name.startswith(_RESERVED_PREFIXES):
            raise SpliceError(f"{name}, from {owner}, is a name for the templates")
        if owners.setdefault(name, owner) != owner:
            raise SpliceError(f"{name} comes from both {owners[name]} and {owner}")


def _bindings(files: list[RuntimeFile]) -> Iterator[tuple[str, str]]:
    for file in files:
        for each in file.imports:
            yield each.binds, each.module if each.name else "an import"
        for definition in file.definitions:
            if not definition.is_overload:
                yield definition.name, f"{file.name}.py:{definition.node.lineno}"


def _interface(files: list[RuntimeFile]) -> list[RuntimeDefinition]:
    definitions = [each for file in files for each in file.definitions]
    needed, chosen = set[str](), []
    for definition in reversed(definitions):
        if definition.is_public or definition.name in needed:
            needed |= definition.needs
            chosen.append(definition)
    return chosen[::-1]


def _section(file: RuntimeFile, interface: list[RuntimeDefinition]) -> str:
    rest = [each for each in file.definitions if each not in interface]
    return heading(file.heading) + _joined(rest, [file]) if rest else ""


def _joined(definitions: list[RuntimeDefinition], files: list[RuntimeFile]) -> str:
    """With the blank lines that black wants, also before the first."""
    follows = {
        after: before
        for file in files
        for before, after in zip(file.definitions, file.definitions[1:], strict=False)
    }
    texts, previous = [], None
    for each in definitions:
        if previous and follows.get(each) is previous:
            texts.append(each.text)
        else:
            gap = 2 if each.is_block or previous and previous.is_block else 1
            texts.append("\n" * gap + each.text.lstrip("\n"))
        previous = each
    return "".join(texts)


def import_lines(imports: Iterable[Import]) -> list[str]:
    """As isort orders them; `__future__` is left to the template."""
    by_module: dict[str, list[str]] = {}
    whole = []
    for module, name in set(imports):
        if not name:
            whole.append(f"import {module}")
        elif module != "__future__":
            by_module.setdefault(module, []).append(name)
    return sorted(whole) + [
        f"from {module} import {', '.join(sorted(names, key=by_kind))}"
        for module, names in sorted(by_module.items())
    ]


def by_kind(name: str) -> tuple[bool, bool, str]:
    """Constants, then classes, then the rest."""
    return not name.isupper(), not name[0].isupper(), name.lower()
